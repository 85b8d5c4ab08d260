//! Deciding what a case that did not pass means: a failure, a discarded case, or an excused one.

mod clock;
mod distribution;
mod flaky;
mod floats;
mod overflow;
mod poison;

use std::cell::OnceCell;
use std::fmt;
use std::time::{Duration, Instant};

use clock::Clock;
use floats::UsualOutputs;
pub(super) use overflow::ExcusedOverflow;
pub(crate) use overflow::is_clause_overflow;
#[cfg(feature = "_tools")]
pub(crate) use overflow::{Huge, is_source_overflow};

use super::Expectation::{Bound, Discover, Equal, Same};
use super::shrink::is_simpler;
use super::{Cause, Counterexample, Excuse, Mode, Phase, Recipe, Runner, Stop, Trial, Warn, shrink};
use crate::input::closures::tabulated;
use crate::value::{Case, Value};

/// A case that takes longer than this is shrunk in haste.
const SLOW_CASE: Duration = Duration::from_millis(5);

pub(crate) enum Verdict {
    Pass,
    Excused(Excuse),
    Discard(Discard),
    /// The generator takes the case back, as it was a repeat or no value of its type. It is not counted at all.
    Void,
    /// The search may yet excuse it, if it is an overflow that shrinks to a huge input or a panic on a poisoned lock.
    Fail(Box<Counterexample>),
}

impl Verdict {
    fn excused(cause: Cause, warn: Warn, trial: &mut Trial) -> Self {
        let stop = trial.stop.clone().unwrap_or(Stop::Mismatch);
        Self::Excused(Excuse { cause, warn, case: Box::new(Counterexample::new(stop, trial)) })
    }

    /// Whether the case counts as checked, and the claim held but for rounding.
    #[inline(always)]
    pub(crate) fn has_passed(&self) -> bool {
        match self {
            Self::Pass => true,
            Self::Excused(excuse) => excuse.cause.discard_reason().is_none(),
            _ => false,
        }
    }
}

/// Why a case does not count.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Discard {
    pub(crate) reason: &'static str,
    /// The message of the panic behind it, if the user should see it.
    panic: Option<Box<str>>,
}

impl Discard {
    pub(crate) const fn because(reason: &'static str) -> Self {
        Self { reason, panic: None }
    }
}

impl fmt::Display for Discard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.reason)?;
        self.panic.as_ref().map_or(Ok(()), |message| write!(f, ": {message}"))
    }
}

/// Judges the trials of one test.
pub(crate) struct Classifier<'a> {
    pub(crate) runner: &'a Runner<'a>,
    usual: OnceCell<UsualOutputs>,
    clock: Clock,
}

impl<'a> Classifier<'a> {
    pub(crate) fn new(runner: &'a Runner<'a>) -> Self {
        Self { runner, usual: OnceCell::new(), clock: Clock::default() }
    }

    /// Judges a trial that recorded nothing. Where that is not enough, the case is run again.
    #[inline(always)]
    pub(crate) fn classify_new_case(&self, recipe: &Recipe, trial: &mut Trial) -> Verdict {
        match (&trial.stop, &self.runner.spec.options.samples) {
            (None, None) => Verdict::Pass,
            _ => self.record_and_judge(recipe, trial),
        }
    }

    fn record_and_judge(&self, recipe: &Recipe, trial: &mut Trial) -> Verdict {
        if let Some(reason) = self.discarded(trial) {
            return Verdict::Discard(reason);
        }
        let mode = Mode { ignores_domains: trial.mode.ignores_domains, ..Mode::FULL };
        // A sequence knows its calls already, and to draw it again might not give the same ones.
        let mut recorded = if self.runner.is_sequence() {
            self.runner.replay(&trial.evidence().case, mode)
        } else {
            self.runner.run(recipe, mode)
        };
        let ending = |trial: &Trial| trial.stop.as_ref().map(|stop| matches!(stop, Stop::Panic(_)));
        let is_poison = |trial: &Trial| trial.stop.as_ref().is_some_and(Stop::is_poison);
        let has_poisoned = is_poison(&recorded) && !is_poison(trial);
        if ending(&recorded) != ending(trial) || has_poisoned || self.discarded(&mut recorded).is_some() {
            // The second run ended differently, but it is the first run that needs explaining.
            (recorded.stop, recorded.phase) = (trial.stop.clone(), trial.phase);
            let sides = trial.evidence().sides.take();
            let evidence = recorded.evidence();
            (evidence.out, evidence.new) = (None, sides.as_ref().map(|[_, new]| new.text.clone()));
            (evidence.sides, evidence.left_domain, evidence.has_poisoned) = (sides, false, has_poisoned);
        }
        self.judge(&mut recorded)
    }

    /// Judges a trial that recorded everything.
    fn judge(&self, trial: &mut Trial) -> Verdict {
        if let Some(reason) = self.discarded(trial) {
            return Verdict::Discard(reason);
        }
        let fail = |stop, trial: &mut Trial| Verdict::Fail(Box::new(Counterexample::new(stop, trial)));
        let compares = matches!(self.runner.claim.expectation, Same | Equal(_) | Bound(..) | Discover);
        match (trial.stop.clone(), self.runner.spec.options.samples) {
            (Some(Stop::Panic(panic)), _) if is_clause_overflow(&panic, trial.phase) => {
                self.excuse_clause_overflow(trial).unwrap_or_else(|| fail(Stop::Panic(panic), trial))
            }
            (Some(stop @ (Stop::Panic(_) | Stop::Rejected)), _) => fail(stop, trial),
            (_, Some(samples)) if compares => {
                match distribution::compare(self.runner, &trial.evidence().case, samples) {
                    Ok(None) => Verdict::Pass,
                    Ok(Some(difference)) => fail(Stop::Distribution(difference.into()), trial),
                    Err(mut sample) => {
                        // One of the samples panicked or was skipped, and the case is judged by that.
                        (trial.stop, trial.phase) = (sample.stop.take(), sample.phase);
                        trial.evidence().left_domain = sample.evidence().left_domain;
                        self.judge(trial)
                    }
                }
            }
            (Some(Stop::Mismatch), _) => {
                self.excuse_floats(trial).unwrap_or_else(|| fail(Stop::Mismatch, trial))
            }
            _ => Verdict::Pass,
        }
    }

    /// The simplest case that fails in the same way, or that shows the function to be flaky.
    pub(crate) fn shrink(&self, failure: Counterexample, limit: Duration) -> Counterexample {
        let started = Instant::now();
        let first = self.flaky(&failure).unwrap_or(failure);
        let (case, mode) = (&first.evidence.case, Mode { ignores_domains: true, ..Mode::FAST });
        let with_tables = tabulated(case, &mut || drop(self.runner.replay(case, mode)));
        let first = with_tables
            .and_then(|case| self.fails_like(&case, &first))
            .map_or(first.clone(), |new| new.in_place_of(&first));
        let is_hasty = matches!(first.stop, Stop::Mismatch) && {
            let before = Instant::now();
            self.runner.replay(&first.evidence.case, mode);
            before.elapsed() > SLOW_CASE
        };
        let left = limit.saturating_sub(started.elapsed()).max(limit / 2);
        self.clock.is_hasty.set(is_hasty);
        let (shrunk, _) =
            self.within(left, &mut || shrink(first.clone(), left, &mut |case| self.fails_like(case, &first)));
        self.clock.is_hasty.set(false);
        let has_shrunk = is_simpler(&shrunk.evidence.case, &first.evidence.case);
        if is_hasty
            && has_shrunk
            && self.within(limit / 5, &mut || self.fails_like(&shrunk.evidence.case, &first)).0.is_none()
        {
            return first;
        }
        // A function that is only now and then flaky may not have shown it on the larger input.
        if is_hasty && !has_shrunk { shrunk } else { self.flaky(&shrunk).unwrap_or(shrunk) }
    }

    fn discarded(&self, trial: &mut Trial) -> Option<Discard> {
        // A real call whose source panics is about to panic by itself. Its follow-up may have left an unknown domain.
        let may_panic = matches!(trial.phase, Phase::Source | Phase::Requires)
            || (trial.phase == Phase::FollowUp && self.runner.spec.has_domains);
        if self.runner.is_real && may_panic && matches!(trial.stop, Some(Stop::Panic(_))) {
            return Some(Discard::because("a real call panicked"));
        }
        discarded(trial)
    }

    /// The failure of `case`, if it is of the same kind as `failure`.
    pub(crate) fn fails_like(&self, case: &Case, failure: &Counterexample) -> Option<Counterexample> {
        let mode = Mode { ignores_domains: failure.ignores_domains, ..Mode::FULL };
        let tries = match failure.stop {
            Stop::Flaky(_) => return self.two_answers(case, mode),
            Stop::Distribution(_) => 1,
            // A random function may need a few tries to fail again.
            _ => self.runner.spec.options.samples.unwrap_or(1),
        };
        (0..tries).find_map(|_| self.replayed_failure(case, mode).filter(|found| found.is_like(failure)))
    }

    fn replayed_failure(&self, case: &Case, mode: Mode) -> Option<Counterexample> {
        let verdict = self.judge(&mut self.runner.replay(case, mode));
        if let Verdict::Fail(found) = verdict { Some(*found) } else { None }
    }
}

/// The reason to discard the trial, if there is one.
pub(crate) fn discarded(trial: &mut Trial) -> Option<Discard> {
    let panic = match &trial.stop {
        Some(Stop::Skip(skip)) => return Some(Discard::because(skip.0)),
        Some(Stop::Panic(panic)) => panic.clone(),
        _ => return None,
    };
    let left_domain = trial.evidence().left_domain;
    let with_message = |reason| Some(Discard { reason, panic: Some(panic.message.as_str().into()) });
    Some(Discard::because(match trial.phase {
        _ if panic.is_poison() => return None,
        Phase::Domain => return with_message("drawing an argument panicked"),
        Phase::Source if left_domain && !trial.mode.ignores_domains => {
            "the function panicked where the collections of a tuple target had different lengths"
        }
        Phase::FollowUp if panic.is_overflow() => "the follow-up overflowed",
        Phase::FollowUp if left_domain => {
            return with_message("the follow-up left a stated domain and panicked");
        }
        _ if !panic.is_overflow() => return None,
        Phase::Requires => "a `requires` overflowed",
        Phase::Step => "a step overflowed",
        Phase::Guard => "the guard overflowed",
        _ => return None,
    }))
}

/// Whether the case holds a wanted value, also in its operands and within the values of strategies.
pub(crate) fn holds_value(case: &Case, wanted: &dyn Fn(&Value) -> bool) -> bool {
    fn found(value: &Value, wanted: &dyn Fn(&Value) -> bool) -> bool {
        value.any(&|node| match node {
            Value::Sample(sample) => sample.plain.as_ref().is_some_and(|plain| found(plain, wanted)),
            _ => wanted(node),
        })
    }
    case.arguments.iter().chain(&case.operands).any(|value| found(value, wanted))
}
