//! Whether floats explain a mismatch that is beyond the tolerance.
//!
//! Each excuse needs evidence of its own cause, which comes from running the case again with its numbers moved: `noise`
//! measures rounding, and `range` looks for overflow. `usual` says what is large or small for this function, and `text`
//! how far its `Debug` text can be trusted.

mod hint;
mod noise;
mod range;
mod text;
mod usual;

pub(super) use usual::UsualOutputs;

use super::{Classifier, Verdict, holds_value};
use crate::engine::nudge::{MAX_SMALL_INT, Nudge};
use crate::engine::tolerance::{Tolerance, gaps};
use crate::engine::{Cause, Expectation, Mode, Trial, Warn};
use crate::support::CollectVec;
use crate::value::{Case, Tokens, Value};

/// How long the runs that look into one mismatch may take.
const MEASURING_TIME: std::time::Duration = std::time::Duration::from_secs(4);

/// Two outputs that differ only in floats.
struct FloatMismatch<'a> {
    case: &'a Case,
    /// What was expected, and the follow-up's output.
    sides: &'a [Tokens; 2],
    /// The source's output.
    out: Tokens,
    /// The tokens at which the sides differ.
    places: Vec<usize>,
    /// Whether a step rounded, so that the follow-up is not quite what the relation means.
    has_rounded_step: bool,
}

/// One float that differs by more than the tolerance.
struct Gap {
    at: usize,
    /// Infinite if either side is NaN or infinite.
    size: f64,
    /// The precision of the arithmetic behind this float.
    epsilon: f64,
    /// The median magnitude of this float in ordinary cases.
    median: f64,
    /// A high magnitude for ordinary cases, or the float's own if that is higher.
    high: f64,
}

impl Gap {
    fn is_single(&self) -> bool {
        self.epsilon > f64::EPSILON
    }

    /// A few times the error that one rounding causes in a square root.
    fn negligible(&self) -> f64 {
        self.epsilon.sqrt() * 8.0 * if self.is_single() { self.median } else { self.high }
    }
}

/// Both sides of a nudged case.
struct Nudged {
    sides: [Tokens; 2],
    exaggeration: [f64; 2],
}

impl Classifier<'_> {
    /// The verdict on a mismatch, or `None` if it is a failure.
    pub(super) fn excuse_floats(&self, trial: &mut Trial) -> Option<Verdict> {
        if self.clock.is_hasty.get() && self.is_wide(trial) {
            return None;
        }
        match self.within(MEASURING_TIME, &mut || self.measure(trial)) {
            (None, true) if !self.is_wide(trial) => {
                Some(Verdict::excused(Cause::Unmeasured, Warn::Always, trial))
            }
            (verdict, _) => verdict,
        }
    }

    /// Whether the outputs differ in more than floats, or in floats by far more than rounding usually explains.
    fn is_wide(&self, trial: &mut Trial) -> bool {
        let evidence = &*trial.evidence();
        let Some(sides) = evidence.sides.as_ref().map(|printed| printed.each_ref().map(Tokens::of)) else {
            return true;
        };
        let is_wide = |at: usize| {
            let gap = self.gap(&evidence.case, &sides, at);
            gap.size > if gap.is_single() { 1e-2 } else { 1e-4 } * gap.high
        };
        self.places(&sides).is_none_or(|places| places.is_empty() || places.into_iter().any(is_wide))
    }

    fn measure(&self, trial: &mut Trial) -> Option<Verdict> {
        let has_rounded_step = trial.draws.rounded;
        let evidence = &*trial.evidence();
        let (case, printed) = (&evidence.case, evidence.sides.as_ref()?);
        let (sides, tolerance) = (&self.tokens(case, printed), self.runner.spec.options.tolerance);
        let (places, doubt) = (self.places(sides), text::doubt(case, printed, sides, tolerance));
        let is_finite = places.as_ref().is_none_or(|places| are_finite(sides, places));
        let excuse = match places {
            Some(places) if places.is_empty() && doubt.is_none() => return Some(Verdict::Pass),
            Some(places) if places.is_empty() => Some((Cause::Rounding, Warn::Never)),
            Some(places) => {
                let out = Tokens::of_text(evidence.out.as_deref().unwrap_or(""));
                let mismatch = &FloatMismatch { case, sides, out, places, has_rounded_step };
                let out_of_range =
                    if is_finite { self.float_underflow(mismatch) } else { self.float_overflow(mismatch) };
                match out_of_range {
                    Some(warn) => Some((Cause::FloatOverflow, warn)),
                    None if tolerance.is_some() || !self.is_steady(evidence) => return None,
                    None => self.rounding(mismatch),
                }
            }
            None => None,
        };
        let behind_the_text = || {
            let may_be = tolerance != Some(0.0)
                && text::prints_alike(printed, sides)
                && self.depends_on_last_digits(case);
            may_be.then_some((Cause::HiddenOutput, Warn::Always))
        };
        // Where the step itself rounded, the true follow-up may lie on the other side of a jump. And a real
        // call, with no usual outputs to compare with, gets the benefit of any doubt.
        let across_a_jump = || {
            let is_in_doubt = tolerance.is_none() && (self.runner.is_real || (has_rounded_step && is_finite));
            (is_in_doubt && self.holds_nearby(case)).then_some((Cause::Rounding, Warn::Never))
        };
        let (cause, warn) = match (excuse.or_else(behind_the_text).or_else(across_a_jump)?, doubt) {
            ((Cause::Rounding | Cause::LargeRounding, _), Some(doubt)) => (doubt, Warn::Always),
            (excuse, _) => excuse,
        };
        Some(Verdict::excused(cause, warn, trial))
    }

    /// The places where floats differ by more than the tolerance, or `None` if something else differs.
    fn places(&self, [expected, new]: &[Tokens; 2]) -> Option<Vec<usize>> {
        let bound =
            if let Expectation::Bound(bound, _) = self.runner.claim.expectation { Some(bound) } else { None };
        gaps(expected, new, bound, &|single| Tolerance::new(self.runner.spec.options.tolerance, single))
    }

    /// Runs the case with its numbers moved.
    fn nudged(&self, case: &Case, nudge: Nudge) -> Trial {
        let mode = Mode { nudge: Some(nudge), ..Mode::OUTPUTS };
        if !self.runner.is_sequence() {
            return self.replay(case, mode);
        }
        // A sequence has no follow-up, so its case is moved as a whole.
        let (case, exaggeration) = nudge.apply_to_case(case);
        let mut trial = self.replay(&case, mode);
        trial.evidence().exaggeration = [exaggeration; 2];
        trial
    }

    fn point(&self, case: &Case, nudge: Nudge) -> Option<Nudged> {
        let mut trial = self.nudged(case, nudge);
        Some(Nudged { sides: sides_of(&mut trial)?, exaggeration: trial.evidence().exaggeration })
    }

    /// Whether the case passes once its floats are moved by a few ulps.
    fn holds_nearby(&self, case: &Case) -> bool {
        self.holds_along(case, &[0, 1, 2, 3, 4, 5], 1.0, 0.0)
    }

    /// Whether the last digits of its floats decide if the case passes. Rounding treats equal numbers alike, so they
    /// stay equal.
    fn depends_on_last_digits(&self, case: &Case) -> bool {
        // With few bits, most arithmetic is exact.
        let holds_if_short =
            |bits| self.replay(&Nudge::Shorten { bits }.apply_to_case(case).0, Mode::OUTPUTS).stop.is_none();
        self.holds_along(case, &[0, 2, 4, 6], 1.0, 0.0)
            // A large term absorbs the last digits of a small one.
            || self.holds_along(case, &[0, 2, 4, 6], 37.0, 1e-12)
            || (has_floats(case) && [20, 14, 8].into_iter().any(holds_if_short))
    }

    fn holds_along(&self, case: &Case, lines: &[u64], stride: f64, rate: f64) -> bool {
        let holds = |line, step: i32| {
            self.nudged(case, Nudge::Floats { line, step: f64::from(step) * stride, rate }).stop.is_none()
        };
        has_floats(case) && lines.iter().any(|&line| (-4..=4).any(|step| holds(line, step)))
    }
}

fn sides_of(trial: &mut Trial) -> Option<[Tokens; 2]> {
    Some(trial.evidence().sides.as_ref()?.each_ref().map(Tokens::of))
}

fn are_finite(sides: &[Tokens; 2], places: &[usize]) -> bool {
    sides.iter().all(|side| places.iter().all(|&at| side.number(at).is_finite()))
}

/// The number at token `at` of each output that has the same shape as `like`.
fn numbers_at<'a>(outputs: impl Iterator<Item = &'a Tokens>, like: &Tokens, at: usize) -> Vec<f64> {
    outputs.filter(|output| output.is_shaped_like(like)).map(|alike| alike.number(at)).collect_vec()
}

fn has_floats(case: &Case) -> bool {
    holds_value(case, &|value| matches!(value, Value::Float(_)))
}

fn has_large_ints(case: &Case) -> bool {
    holds_value(case, &|value| matches!(value, Value::Int(n) if n.value.magnitude > MAX_SMALL_INT))
}
