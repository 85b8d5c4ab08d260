//! Trying one claim on the arguments of a real call, within the time that there is.

use std::cell::Cell;
use std::ops::Range;
use std::time::{Duration, Instant};

use super::sampling::Permit;
use super::{Runtime, Unchecked, interrupt};
use crate::draw::Choices;
use crate::engine::{
    Activity, Counterexample, Discard, Generator, Mode, Phase, Policy, Property, Recipe, Runner, Search,
    Stop, Trial, Vacuity, Verdict, holds_value,
};
use crate::frontend::Check;
use crate::report::{Failure, Topic};
use crate::support::note_after_poison;
use crate::value::{Tokens, Value};

/// A program is delayed by at most this to shrink a violation.
const SHRINK_TIME: Duration = Duration::from_secs(1);
/// A follow-up took far longer than its source if it took this many times as long, and more than a busy machine explains.
const FAR_LONGER: u32 = 20;
const NOTICEABLE: Duration = Duration::from_millis(50);
/// Only a case that has taken this long is interrupted, as the function may not expect to be unwound.
const STALLED: Duration = Duration::from_secs(1);
/// Follow-ups after a relation's first are tried only while this much would be left for other checks.
const RESERVE: Duration = Duration::from_millis(40);
/// Encoding and printing a value takes this many times as long as copying it.
const ENCODING: u32 = 20;

/// How the check of a claim ended.
pub(super) enum Ending {
    Held,
    Violated(Box<Failure>),
    PassedOver(Unchecked),
    /// It was passed over, and is not to be tried on later calls.
    Stopped(Unchecked),
}

/// How far the check of a claim has come. A child process tells its parent, in case it gets no further.
#[cfg_attr(not(unix), allow(dead_code))]
pub(super) enum CheckProgress {
    /// The source has returned after this time, and the follow-ups begin.
    SourceReturned(Duration),
    /// A case has failed, and is being run again.
    Suspected,
    /// The violation, before it is shrunk.
    Found(Box<Failure>),
    Ended(Ending),
}

/// What the claims of one call may spend.
pub(super) struct Limits<'a> {
    pub(super) permit: &'a Permit<'a>,
    pub(super) rounds: Range<u64>,
    /// How long the function takes on the call's arguments, once that is known.
    pub(super) body: Cell<Option<Duration>>,
    /// An estimate of the time that a copy of the arguments and a step take.
    pub(super) copying: Duration,
}

impl Limits<'_> {
    /// How long a case may take before its follow-up counts as far slower than its source.
    fn patience(&self) -> Option<Duration> {
        let usual = self.body.get().filter(|_| self.permit.is_timed())? + self.copying;
        Some(far_longer_than(usual))
    }
}

pub(super) fn far_longer_than(usual: Duration) -> Duration {
    (usual * FAR_LONGER).max(NOTICEABLE)
}

pub(super) fn check(check: &Check<'_>, limits: &Limits<'_>, tell: &mut dyn FnMut(CheckProgress)) -> Ending {
    if check.spec.lacks_consent {
        return Ending::PassedOver(Unchecked::NotAskedFor);
    }
    let cases = Cases { check, limits, ending: Cell::new(None), is_on_the_clock: Cell::new(false) };
    // The seed is fixed, so that a call gets the same verdict in each run.
    let mut runner = Runner::new(&cases, check.spec, check.claim, 0);
    runner.is_real = true;
    // Where the body has not run yet, only an extra call can tell what the source costs.
    if limits.permit.is_timed() || limits.permit.site.runtime == Runtime::Isolated {
        let body = limits.body.get().unwrap_or_else(|| time_source(&runner));
        limits.body.set(Some(body));
        tell(CheckProgress::SourceReturned(body));
    }
    let calls = if check.claim.steps.is_empty() { 1 } else { 2 };
    let estimate = limits.body.get().unwrap_or_default() * calls + limits.copying;
    if estimate > limits.permit.time_left() {
        return Ending::PassedOver(Unchecked::NoTime);
    }
    let mut search = Search::new(&runner, Policy { shrink_time: None, ..Policy::DEFAULT });
    search.tally.vacuity = Vacuity::DONE;
    let mut follow_ups =
        FollowUps { cases: &cases, rounds: limits.rounds.clone(), began: None, cause: Unchecked::RuledOut };
    search.run(&mut follow_ups, &mut [], None);
    match (search.first_failure(), cases.ending.take()) {
        (_, Some(Ending::PassedOver(_))) if search.tally.cases > u64::from(search.has_failed()) => {
            Ending::Held
        }
        (_, Some(ending)) => ending,
        (Some(found), None) => {
            cases.is_on_the_clock.set(false);
            tell(CheckProgress::Suspected);
            confirm(&search, found, limits.permit, tell)
        }
        (None, None) if search.tally.cases > 0 => Ending::Held,
        (None, None) => Ending::PassedOver(follow_ups.cause),
    }
}

/// How long a case takes up to its follow-up.
fn time_source(runner: &Runner<'_>) -> Duration {
    let started = Instant::now();
    runner.run(
        &Recipe { given: None, choices: Choices::Sweep(0) },
        Mode { stop_at: Some(Activity::FollowUp), ..Mode::FAST },
    );
    started.elapsed()
}

/// Shrinks a failure, unless the program may be correct in spite of it.
fn confirm(
    search: &Search<'_>,
    found: &Counterexample,
    permit: &Permit<'_>,
    tell: &mut dyn FnMut(CheckProgress),
) -> Ending {
    let (runner, classifier) = (search.runner, &search.classifier);
    // Without overflow checks, a follow-up of a large number could have wrapped around unnoticed.
    let is_large = |value: &Value| matches!(value, Value::Int(n) if n.is_large());
    if runner.hints.narrow && !runner.claim.steps.is_empty() && holds_value(&found.evidence.case, &is_large) {
        return Ending::PassedOver(Unchecked::Overflow);
    }
    // A function with state does not make its program wrong. Its tests will say that it is flaky.
    if classifier.flaky(found).is_some() {
        return Ending::Stopped(Unchecked::Flaky);
    }
    let topic = Topic::of(runner);
    let failure = |case: &Counterexample| {
        let mut failure = Box::new(Failure::new(&topic, case));
        failure.history = format!("found in the real call {}", topic.call(&found.evidence.source));
        failure
    };
    tell(CheckProgress::Found(failure(found)));
    let shrunk = classifier.note_rounding(classifier.shrink(found.clone(), SHRINK_TIME));
    if matches!(shrunk.stop, Stop::Flaky(_)) {
        return Ending::Stopped(Unchecked::Flaky);
    }
    permit.charge_violation();
    Ending::Violated(failure(&shrunk))
}

/// The claim, with an eye on each run of a case.
struct Cases<'a> {
    check: &'a Check<'a>,
    limits: &'a Limits<'a>,
    /// Set if the check cannot go on. Whatever the classifier made of the runs that were then refused is void.
    ending: Cell<Option<Ending>>,
    /// Whether runs are refused once the time is up. They are while rounding may yet explain a mismatch.
    is_on_the_clock: Cell<bool>,
}

impl Cases<'_> {
    const REFUSED: Stop = Stop::skip("the check had ended");

    fn has_ended(&self) -> bool {
        let ending = self.ending.take();
        let has_ended = ending.is_some();
        self.ending.set(ending);
        has_ended
    }

    /// Keeps the first reason to end.
    fn end(&self, ending: Ending) {
        self.ending.set(self.ending.take().or(Some(ending)));
    }
}

impl Property for Cases<'_> {
    fn run(&self, trial: &mut Trial) -> Result<(), Stop> {
        let Self { check, limits, .. } = self;
        if self.is_on_the_clock.get() && limits.permit.time_left().is_zero() {
            self.end(Ending::PassedOver(Unchecked::NoTime));
        }
        if self.has_ended() {
            return Err(Self::REFUSED);
        }
        let (is_replay, limit) =
            (trial.draws.is_strict(), limits.patience().map(|patience| patience.max(STALLED)));
        let (result, interruption) = interrupt::within(limit, || check.property.run(trial));
        if matches!((&result, trial.phase), (Err(Stop::Panic(_)), Phase::Source | Phase::FollowUp)) {
            note_after_poison(&|| poison_note(check));
        }
        if let Some(cause) = interruption {
            // An input that the shrinker made says nothing about the call.
            if !is_replay {
                self.end(if trial.phase == Phase::Source {
                    Ending::PassedOver(cause)
                } else {
                    Ending::Stopped(cause)
                });
            }
            return Err(Self::REFUSED);
        }
        let is_float = |value: &Value| matches!(value, Value::Float(_));
        if trial.mode.record && !is_replay && holds_value(&trial.evidence().case, &is_float) {
            self.is_on_the_clock.set(matches!(result, Err(Stop::Mismatch)));
        }
        result
    }
}

fn poison_note(check: &Check<'_>) -> String {
    let function = Topic { spec: check.spec, claim: check.claim }.function();
    format!(
        "note: a runtime check of morphcheck may have poisoned this lock: one of its extra calls of {function} panicked.\n      \
         Rule out such inputs with `requires`, or state `runtime = isolate` or `runtime = false` on that function."
    )
}

/// The follow-ups of the real call, for as long as they are safe and there is time.
struct FollowUps<'a> {
    cases: &'a Cases<'a>,
    rounds: Range<u64>,
    /// In a program, when the current case began.
    began: Option<Instant>,
    /// Why the last case was not judged.
    cause: Unchecked,
}

impl Generator for FollowUps<'_> {
    fn next(&mut self, _: &mut Mode) -> Option<Recipe> {
        let round = self.rounds.next().filter(|_| !self.cases.has_ended())?;
        self.cases.is_on_the_clock.set(false);
        self.began = self.cases.limits.permit.is_timed().then(Instant::now);
        Some(Recipe { given: None, choices: Choices::Sweep(round) })
    }

    fn judge(&mut self, _: &Recipe, trial: &mut Trial) -> Option<Verdict> {
        let (cases, limits) = (self.cases, self.cases.limits);
        let (took, left) =
            (self.began.map_or(Duration::ZERO, |began| began.elapsed()), limits.permit.time_left());
        if left < took + RESERVE {
            self.rounds.end = 0;
        }
        if !matches!(trial.stop, Some(Stop::Mismatch)) {
            let is_slow = limits.patience().is_some_and(|patience| took > patience);
            if is_slow && matches!(trial.stop, None | Some(Stop::Skip(_))) {
                cases.end(Ending::Stopped(Unchecked::SlowFollowUp));
            }
            return None;
        }
        let sides = trial.evidence().sides.as_ref();
        let may_be_rounding = sides.is_some_and(|[_, new]| Tokens::of(new).floats().next().is_some());
        cases.is_on_the_clock.set(may_be_rounding);
        (may_be_rounding && left < took + limits.copying * ENCODING).then(|| {
            cases.end(Ending::PassedOver(Unchecked::NoTime));
            Verdict::Discard(Discard::because("there was no time to measure rounding"))
        })
    }

    fn feedback(&mut self, _: Recipe, trial: &mut Trial, verdict: &Verdict) {
        match (&trial.stop, trial.phase, verdict) {
            (Some(Stop::Panic(panic)), Phase::FollowUp, _) if panic.is_poison() => {
                self.cases.end(Ending::Stopped(Unchecked::Panicked));
            }
            (Some(Stop::Panic(_)), Phase::FollowUp, Verdict::Discard(_)) => {
                self.cases.end(Ending::Stopped(Unchecked::Panicked));
            }
            (Some(Stop::Panic(_)), Phase::Source, _) => {
                self.cases.end(Ending::PassedOver(Unchecked::Panicked));
            }
            (Some(Stop::Panic(panic)), ..) if panic.is_borrow_conflict() => {
                self.cases.end(Ending::PassedOver(Unchecked::TakesLock));
            }
            (Some(Stop::Skip(_)), Phase::Domain, _) => self.cause = Unchecked::OutsideDomain,
            (Some(Stop::Panic(_) | Stop::Mismatch), ..) => self.cause = Unchecked::Overflow,
            _ => {}
        }
        // If the steps drew nothing, another round would be the same.
        if !trial.draws.used {
            self.rounds.end = 0;
        }
    }

    fn is_replay(&self) -> bool {
        true
    }
}
