//! Finding out whether a function gives two answers for one input, and not the same wrong one.

use std::time::{Duration, Instant};

use super::Classifier;
use crate::engine::{Counterexample, Mode, Phase, Runner, Stop, Trial, differ};
use crate::value::Case;

/// How often a case is repeated. Two answers with even odds go unseen once in 2^31 times.
const MAX_REPEATS: usize = 32;
/// Slow cases are repeated less often.
const MAX_TIME: Duration = Duration::from_secs(1);

impl Classifier<'_> {
    /// The failure as a flaky one, if its case does not always end in the same way.
    pub(super) fn flaky(&self, failure: &Counterexample) -> Option<Counterexample> {
        if self.runner.spec.options.samples.is_some() || matches!(failure.stop, Stop::Flaky(_)) {
            return None;
        }
        let (case, mode) = (&failure.evidence.case, Mode { unbounded: failure.unbounded, ..Mode::FULL });
        let passes = repeats().any(|()| self.runner.replay(case, mode).stop.is_none());
        // A panic or a false `ensures` that always recurs is a failure, whatever else varies.
        if !passes && failure.phase != Phase::Expectation {
            return None;
        }
        two_answers(self.runner, case, mode).or_else(|| {
            let first = match &failure.stop {
                Stop::Panic(panic) => format!("a panic: {}", panic.message),
                _ => "a failed check".to_owned(),
            };
            let phase = if failure.phase == Phase::FollowUp { Phase::FollowUp } else { Phase::Source };
            let stop = Stop::Flaky([first, "no failure".to_owned()].into());
            passes.then(|| Counterexample { stop, phase, ..failure.clone() })
        })
    }
}

fn repeats() -> impl Iterator<Item = ()> {
    let started = Instant::now();
    (0..MAX_REPEATS).take_while(move |&done| done < 2 || started.elapsed() < MAX_TIME).map(drop)
}

/// A failure, if the function answers the source or the follow-up in two ways.
pub(super) fn two_answers(runner: &Runner<'_>, case: &Case, mode: Mode) -> Option<Counterexample> {
    let mut first = runner.replay(case, mode);
    if matches!(first.stop, Some(Stop::Skip(_))) {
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
    Some(Counterexample::new(Stop::Flaky(texts.into()), &mut first))
}

/// The output or panic for the source, and for the follow-up.
fn answers(trial: &mut Trial) -> [Option<String>; 2] {
    let mut answers = [trial.evidence().out.clone(), trial.evidence().new.clone()];
    if let (Some(Stop::Panic(panic)), Phase::Source | Phase::FollowUp) = (&trial.stop, trial.phase) {
        answers[usize::from(trial.phase == Phase::FollowUp)] = Some(format!("a panic: {}", panic.message));
    }
    answers
}
