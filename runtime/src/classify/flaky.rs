//! Telling a function that gives two answers for one input from one that breaks a relation.

use std::time::{Duration, Instant};

use super::reading::Reading;
use super::tolerance::gaps;
use super::{Cause, Classifier, Fault};
use crate::run::{Mode, Outcome, Phase, Runner, Stop, Trial};
use crate::value::Case;

/// How often a case is repeated. Two answers with even odds go unseen once in 2^31 times.
const REPEATS: usize = 32;
/// Slow cases are repeated less often.
const TIME: Duration = Duration::from_secs(1);

impl Classifier<'_> {
    /// The fault as a flaky one, if its case does not always end alike.
    pub(super) fn flaky(&self, fault: &Fault) -> Option<Fault> {
        if self.runner.spec.options.samples.is_some() || matches!(fault.cause, Cause::Flaky(_)) {
            return None;
        }
        let (case, mode) = (&fault.evidence.case, Mode { unbounded: fault.unbounded, ..Mode::FULL });
        let passes = repeats().any(|()| matches!(self.runner.replay(case, mode).outcome, Outcome::Held));
        // A panic or a false `ensures` that always recurs is a fault, whatever else varies.
        if !passes && fault.phase != Phase::Expectation {
            return None;
        }
        unsteady(self.runner, case, mode).or_else(|| {
            let first = match &fault.cause {
                Cause::Panic(panic) => format!("a panic: {}", panic.message),
                _ => "a failed check".to_owned(),
            };
            let phase = if fault.phase == Phase::FollowUp { Phase::FollowUp } else { Phase::Source };
            passes.then(|| Fault {
                cause: Cause::Flaky([first, "no failure".to_owned()]),
                phase,
                ..fault.clone()
            })
        })
    }
}

fn repeats() -> impl Iterator<Item = ()> {
    let started = Instant::now();
    (0..REPEATS).take_while(move |&done| done < 2 || started.elapsed() < TIME).map(drop)
}

/// A fault, if the function answers the source or the follow-up in two ways.
pub(super) fn unsteady(runner: &Runner<'_>, case: &Case, mode: Mode) -> Option<Fault> {
    let mut first = runner.replay(case, mode);
    if matches!(first.outcome, Outcome::Stopped(Stop::Skip(_))) {
        return None;
    }
    let known = answers(&mut first);
    let (side, texts) = repeats().find_map(|()| {
        let again = answers(&mut runner.replay(case, mode));
        (0..2).find_map(|side| {
            let (a, b) = (known[side].as_ref()?, again[side].as_ref()?);
            differ(a, b, runner.spec.options.tolerance).then(|| (side, [a.clone(), b.clone()]))
        })
    })?;
    first.phase = [Phase::Source, Phase::FollowUp][side];
    Some(Fault::new(Cause::Flaky(texts), &mut first))
}

/// What the function made of the source and of the follow-up.
fn answers(trial: &mut Trial) -> [Option<String>; 2] {
    let mut answers = [trial.evidence().out.clone(), trial.evidence().new.clone()];
    if let (Outcome::Panicked(panic), Phase::Source | Phase::FollowUp) = (&trial.outcome, trial.phase) {
        answers[usize::from(trial.phase == Phase::FollowUp)] = Some(format!("a panic: {}", panic.message));
    }
    answers
}

/// Whether two outputs differ by more than the order of a map's entries and the tolerance.
pub(crate) fn differ(a: &str, b: &str, tolerance: Option<f64>) -> bool {
    // The native replay will see whether order or floats explain it.
    if a == b || crate::symbolic::is_interpreted() {
        return a != b;
    }
    let (a, b) = (Reading::of_text(a), Reading::of_text(b));
    a.text() != b.text() && gaps(&a, &b, None, tolerance).is_none_or(|gaps| !gaps.is_empty())
}
