//! The third stage: what the outcome of a case means.

mod distribution;
mod flaky;
mod overflow;
mod reading;
mod rounding;
mod tally;
mod tolerance;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::time::Duration;

pub(crate) use flaky::differ;
pub(crate) use overflow::{Overflows, is_source_overflow};
pub(crate) use reading::Reading;
use rounding::Rounding;
pub(crate) use tally::Tally;
pub(crate) use tolerance::nearly_equal;

use crate::generate::Recipe;
use crate::reduce::reduce;
use crate::run::{Evidence, Expectation, Mode, Outcome, Panic, Phase, Progress, Runner, Stop, Trial};
use crate::value::Case;

/// What went wrong in a case.
#[derive(Clone, Debug)]
pub(crate) enum Cause {
    /// The outputs do not compare as they should.
    Mismatch,
    /// Their distributions do not. The text says how.
    Distribution(String),
    /// A closure or an `ensures` was false.
    Rejected,
    Panic(Panic),
    /// One input gave two results. The texts are those, and the phase says which input.
    Flaky([String; 2]),
    /// A call did not return within this time.
    Hang(Duration),
    /// The process ended. The text says how.
    Crash(String),
}

/// A case that failed.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub(crate) cause: Cause,
    pub(crate) phase: Phase,
    pub(crate) evidence: Evidence,
    /// Whether the input lies outside a stated domain, so that shrinking need not keep to it.
    pub(crate) unbounded: bool,
    /// Whether rounding may be the cause.
    pub(crate) fragile: bool,
}

impl Fault {
    pub(crate) fn without_input(cause: Cause) -> Self {
        Self { cause, phase: Phase::Domain, evidence: Evidence::default(), unbounded: false, fragile: false }
    }

    pub(crate) fn new(cause: Cause, trial: &mut Trial) -> Self {
        let (phase, unbounded) = (trial.phase, trial.mode.unbounded);
        Self { cause, phase, evidence: std::mem::take(trial.evidence()), unbounded, fragile: false }
    }

    /// Whether two cases fail in the same way, so that one may stand for the other.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        match (&self.cause, &other.cause) {
            (Cause::Panic(a), Cause::Panic(b)) => {
                a.location == b.location && a.is_overflow() == b.is_overflow()
            }
            (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b) && self.phase == other.phase,
        }
    }
}

pub(crate) enum Verdict {
    Pass,
    /// Rounding explains the difference, but it is large enough to mention.
    Excused(Box<Fault>),
    Discard(Cow<'static, str>),
    Fail(Box<Fault>),
}

/// Judges the trials of one test.
pub(crate) struct Classifier<'a> {
    runner: &'a Runner<'a>,
    /// Some ordinary outputs, to tell small from large.
    usual: OnceCell<Vec<Reading>>,
}

impl<'a> Classifier<'a> {
    pub(crate) fn new(runner: &'a Runner<'a>) -> Self {
        Self { runner, usual: OnceCell::new() }
    }

    /// Judges a trial that recorded nothing. Where that is not enough, the case is run again.
    pub(crate) fn first_sight(&self, recipe: &Recipe, trial: &mut Trial) -> Verdict {
        if let Some(reason) = self.discarded(trial) {
            return Verdict::Discard(reason);
        }
        // A sequence knows its calls already, and to make it anew might not give the same ones.
        let replay = self
            .runner
            .is_sequence()
            .then(|| Recipe { foreign: recipe.foreign, ..Recipe::replay(&trial.evidence().case) });
        let recipe = replay.as_ref().unwrap_or(recipe);
        let mut recorded =
            self.runner.run(recipe, Mode { unbounded: trial.mode.unbounded, ..Mode::FULL }, Progress::DONE);
        if std::mem::discriminant(&recorded.outcome) != std::mem::discriminant(&trial.outcome)
            || self.discarded(&mut recorded).is_some()
        {
            // It went another way this time, but what happened first is what needs explaining.
            (recorded.outcome, recorded.phase) = (trial.outcome.clone(), trial.phase);
            let sides = trial.evidence().sides.take();
            let evidence = recorded.evidence();
            (evidence.out, evidence.new) = (None, sides.as_ref().map(|[_, new]| new.text.clone()));
            (evidence.sides, evidence.strayed) = (sides, false);
        }
        self.judge(&mut recorded)
    }

    /// Judges a trial that recorded everything.
    fn judge(&self, trial: &mut Trial) -> Verdict {
        if let Some(reason) = self.discarded(trial) {
            return Verdict::Discard(reason);
        }
        let fail = |cause, trial: &mut Trial| Verdict::Fail(Box::new(Fault::new(cause, trial)));
        let compares = !matches!(
            self.runner.claim.expectation,
            Expectation::Contract | Expectation::Sequences | Expectation::Closure(_)
        );
        match (trial.outcome.clone(), self.runner.spec.options.samples) {
            (Outcome::Panicked(panic), _) => fail(Cause::Panic(panic), trial),
            (Outcome::Stopped(Stop::Rejected), _) => fail(Cause::Rejected, trial),
            (_, Some(samples)) if compares => {
                match distribution::compare(self.runner, &trial.evidence().case, samples) {
                    Ok(None) => Verdict::Pass,
                    Ok(Some(difference)) => fail(Cause::Distribution(difference), trial),
                    Err(mut stopped) => self.judge_stop(&mut stopped, trial),
                }
            }
            (Outcome::Stopped(Stop::Mismatch), _) => match self.rounding(trial) {
                Rounding::Slight => Verdict::Pass,
                Rounding::Large => Verdict::Excused(Box::new(Fault::new(Cause::Mismatch, trial))),
                Rounding::Overflow => Verdict::Discard("a float turned infinite".into()),
                Rounding::No => fail(Cause::Mismatch, trial),
            },
            _ => Verdict::Pass,
        }
    }

    /// Judges a case by one of its samples, which panicked or was skipped.
    fn judge_stop(&self, stopped: &mut Trial, recorded: &mut Trial) -> Verdict {
        (recorded.outcome, recorded.phase) = (stopped.outcome.clone(), stopped.phase);
        recorded.evidence().strayed = stopped.evidence().strayed;
        self.judge(recorded)
    }

    /// The simplest case that fails as this one does, or that shows the function to be flaky.
    pub(crate) fn shrink(&self, fault: Fault, limit: Duration) -> Fault {
        let first = self.flaky(&fault).unwrap_or(fault);
        let fault = reduce(first.clone(), limit, &mut |case| self.again(case, &first));
        // A function that is only now and then unsteady may not have shown it on the larger input.
        self.flaky(&fault).unwrap_or(fault)
    }

    fn discarded(&self, trial: &mut Trial) -> Option<Cow<'static, str>> {
        // The real call is about to panic by itself. And with its domain unknown, a follow-up may have left it.
        let has_domains = self.runner.spec.has_domains;
        let is_excused = trial.phase == Phase::Source
            || trial.phase == Phase::Requires
            || (trial.phase == Phase::FollowUp && has_domains);
        if self.runner.real && is_excused && matches!(trial.outcome, Outcome::Panicked(_)) {
            return Some("a real call panicked".into());
        }
        discarded(trial)
    }

    /// How `case` fails, if it does so in the way of `fault`.
    fn again(&self, case: &Case, fault: &Fault) -> Option<Fault> {
        let mode = Mode { unbounded: fault.unbounded, ..Mode::FULL };
        if let Cause::Flaky(_) = fault.cause {
            return flaky::unsteady(self.runner, case, mode);
        }
        // A random function may need a few tries to fail again.
        let tries = if let Cause::Distribution(_) = fault.cause {
            1
        } else {
            self.runner.spec.options.samples.unwrap_or(1)
        };
        (0..tries).find_map(|_| match self.judge(&mut self.runner.replay(case, mode)) {
            Verdict::Fail(found) if found.is_like(fault) => Some(*found),
            _ => None,
        })
    }
}

/// Why the trial does not count, if it does not.
pub(crate) fn discarded(trial: &mut Trial) -> Option<Cow<'static, str>> {
    let panic = match &trial.outcome {
        Outcome::Stopped(Stop::Skip(skip)) => return Some(skip.0.into()),
        Outcome::Panicked(panic) => panic.clone(),
        _ => return None,
    };
    let strayed = trial.evidence().strayed;
    Some(match trial.phase {
        Phase::Domain => format!("drawing an argument panicked: {}", panic.message).into(),
        Phase::Source if strayed && !trial.mode.unbounded => {
            "the function panicked where the collections of a tuple target had different lengths".into()
        }
        Phase::FollowUp if panic.is_overflow() => "the follow-up overflowed".into(),
        Phase::FollowUp if strayed => {
            format!("the follow-up left a stated domain and panicked: {}", panic.message).into()
        }
        Phase::Requires if panic.is_overflow() => "a `requires` overflowed".into(),
        Phase::Step if panic.is_overflow() => "a step overflowed".into(),
        Phase::Guard if panic.is_overflow() => "the guard overflowed".into(),
        Phase::Expectation if panic.is_overflow() => "the expectation overflowed".into(),
        Phase::Ensures(_) if panic.is_overflow() => "an `ensures` overflowed".into(),
        _ => return None,
    })
}
