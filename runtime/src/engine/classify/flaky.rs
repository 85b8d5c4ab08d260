//! Finding out whether a function gives two answers for one input, and not the same wrong one.

use std::time::{Duration, Instant};

use super::Classifier;
use crate::engine::{Counterexample, Evidence, Mode, Phase, Stop, Trial, differ};
use crate::support::CollectVec;
use crate::value::{Case, Printed, Tokens};

/// How often a case is repeated. Two answers with even odds go unseen once in 2^31 times.
const MAX_REPEATS: usize = 32;
/// Slow cases are repeated less often.
const MAX_TIME: Duration = Duration::from_secs(1);
/// A float that moves the same way this often drifts. Rounding in a random order does so once in 10^13 times.
const MIN_DRIFT: usize = 16;

impl Classifier<'_> {
    /// The failure as a flaky one, if its case does not always end in the same way.
    pub(crate) fn flaky(&self, failure: &Counterexample) -> Option<Counterexample> {
        if self.runner.spec.options.samples.is_some() || matches!(failure.stop, Stop::Flaky(_)) {
            return None;
        }
        let (case, mode) =
            (&failure.evidence.case, Mode { ignores_domains: failure.ignores_domains, ..Mode::FULL });
        let passes = repeats().any(|()| self.runner.replay(case, mode).stop.is_none());
        // A panic or a false `ensures` that always recurs is a failure, whatever else varies.
        if !passes && failure.phase != Phase::Expectation {
            return None;
        }
        self.two_answers(case, mode).or_else(|| {
            let first = match &failure.stop {
                Stop::Panic(panic) => format!("a panic: {}", panic.message),
                _ => "a failed check".to_owned(),
            };
            let phase = if failure.phase == Phase::FollowUp { Phase::FollowUp } else { Phase::Source };
            let stop = Stop::Flaky([first, "no failure".to_owned()].into());
            passes.then(|| Counterexample { stop, phase, ..failure.clone() })
        })
    }

    /// Whether the case gives these outputs again, but for rounding. If not, its state could pass for noise.
    pub(super) fn is_steady(&self, evidence: &Evidence) -> bool {
        let (case, mode) = (&evidence.case, Mode { ignores_domains: true, ..Mode::FULL });
        let again = answers(&mut self.runner.replay(case, mode));
        let pairs = [&evidence.out, &evidence.new].into_iter().zip(&again);
        let changed =
            pairs.filter_map(|(a, b)| a.as_ref().zip(b.as_ref())).filter(|(a, b)| a != b).collect_vec();
        let is_rounding = |&(a, b): &(&String, &String)| {
            !differ(a, b, None)
                || self.differ_only_by_rounding(case, &[a, b].map(|text| tokens(evidence, text)))
        };
        changed.is_empty() || (changed.iter().all(is_rounding) && self.two_answers(case, mode).is_none())
    }

    /// A failure, if the function answers the source or the follow-up in two ways.
    pub(super) fn two_answers(&self, case: &Case, mode: Mode) -> Option<Counterexample> {
        let mut first = self.runner.replay(case, mode);
        if matches!(first.stop, Some(Stop::Skip(_))) {
            return None;
        }
        let (known, tolerance) = (answers(&mut first), self.runner.spec.options.tolerance);
        let (evidence, mut series) = (&*first.evidence(), [Vec::new(), Vec::new()]);
        let (side, texts) = repeats().find_map(|()| {
            let again = answers(&mut self.runner.replay(case, mode));
            (0..2).find_map(|side| {
                let (a, b) = (
                    known[side].as_ref()?,
                    again[side].as_ref().filter(|b| known[side].as_ref() != Some(b))?,
                );
                let outputs = [a, b].map(|text| tokens(evidence, text));
                series[side].push(outputs[1].floats().collect_vec());
                let is_rounding = || {
                    tolerance.is_none()
                        && !drifts(&series[side])
                        && self.differ_only_by_rounding(case, &outputs)
                };
                (differ(a, b, tolerance) && !is_rounding()).then(|| (side, [a.clone(), b.clone()]))
            })
        })?;
        first.phase = [Phase::Source, Phase::FollowUp][side];
        Some(Counterexample::new(Stop::Flaky(texts.into()), &mut first))
    }
}

fn repeats() -> impl Iterator<Item = ()> {
    let started = Instant::now();
    (0..MAX_REPEATS).take_while(move |&done| done == 0 || started.elapsed() < MAX_TIME).map(drop)
}

/// The output or panic for the source, and for the follow-up.
fn answers(trial: &mut Trial) -> [Option<String>; 2] {
    let mut answers = [trial.evidence().out.clone(), trial.evidence().new.clone()];
    if let (Some(Stop::Panic(panic)), Phase::Source | Phase::FollowUp) = (&trial.stop, trial.phase) {
        answers[usize::from(trial.phase == Phase::FollowUp)] = Some(format!("a panic: {}", panic.message));
    }
    answers
}

/// An answer as tokens. The comparison in `evidence` says whether its floats are `f32`.
fn tokens(evidence: &Evidence, text: &str) -> Tokens {
    let single = evidence.sides.as_ref().is_some_and(|[expected, _]| expected.single);
    Tokens::of(&Printed { text: text.to_owned(), exact: None, single })
}

/// Whether some float only rose, or only fell, over many answers. State does that, and rounding does not.
fn drifts(answers: &[Vec<f64>]) -> bool {
    let moves = |at: usize, way| {
        answers.windows(2).all(|pair| pair[0].get(at).partial_cmp(&pair[1].get(at)) == Some(way))
    };
    answers.len() >= MIN_DRIFT
        && (0..answers[0].len())
            .any(|at| moves(at, std::cmp::Ordering::Less) || moves(at, std::cmp::Ordering::Greater))
}
