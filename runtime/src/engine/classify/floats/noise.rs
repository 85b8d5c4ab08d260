//! Whether a difference between floats is the function's own rounding.
//!
//! A relative bound alone raises false alarms where terms cancel, and an absolute one hides bugs in tiny
//! outputs. So the noise is measured: both sides are evaluated again along a few short lines through the input.
//! An output that drifts or flickers along a line is noisy. One that steps once or twice has a jump there.

use super::{Classifier, FloatMismatch, Gap, Nudged, has_floats, has_large_ints, holds_value, numbers_at};
use crate::engine::nudge::Nudge;
use crate::engine::tolerance::{Tolerance, gaps};
use crate::engine::{Cause, Warn};
use crate::support::{CollectVec, sort_by};
use crate::value::{Case, Tokens, Value};

/// A difference within this multiple of the noise is excused.
const NOISE_MULTIPLE: f64 = 4.0;
/// A difference within this many rounding errors of the source's output, or of a usual output, is excused.
const MAX_ROUNDINGS: f64 = 64.0;
/// An error is large if it exceeds this share of the output, so that it leaves under two digits.
const LARGE_SHARE: f64 = 1e-2;

/// How far a line goes from the input.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// By no more than a few rounding errors.
    Near,
    /// Further, to catch rare changes, and outputs that move in wide steps.
    Wide,
    /// So far that the output really changes, and only the unevenness of its steps counts.
    Far,
}

impl Classifier<'_> {
    /// The excuse, if rounding explains every gap.
    pub(super) fn rounding(&self, mismatch: &FloatMismatch<'_>) -> Option<(Cause, Warn)> {
        let FloatMismatch { case, sides, out, places, .. } = mismatch;
        let mut gaps: Vec<Gap> = places.iter().map(|&at| self.gap(case, sides, at)).collect_vec();
        let largest_out = out.floats().filter(|x| x.is_finite()).fold(0.0, |largest, x| x.abs().max(largest));
        gaps.retain(|gap| {
            // An expectation like `1.0 - out` can be no more precise than `out` is.
            let same_place =
                out.is_shaped_like(&sides[0]).then(|| out.number(gap.at)).filter(|x| x.is_finite());
            let scale = same_place.map_or(largest_out, f64::abs).max(gap.median);
            let [expected, new] = sides.each_ref().map(|side| side.number(gap.at));
            gap.size > MAX_ROUNDINGS * gap.epsilon * scale
                && !Tolerance::new(None, gap.is_single()).matches(expected, new)
        });
        let (single, double) = gaps.iter().partition(|gap| gap.is_single());
        if !(self.is_noise(mismatch, single) && self.is_noise(mismatch, double)) {
            return None;
        }
        Some(match gaps.iter().find(|gap| gap.size > LARGE_SHARE * gap.high || gap.size.is_infinite()) {
            Some(gap) if self.flips(mismatch, gap) => (Cause::LargeRounding, Warn::Always),
            Some(_) => (Cause::LargeRounding, Warn::IfCommon),
            None => (Cause::Rounding, Warn::Never),
        })
    }

    /// Whether the noise covers these gaps, which all have one precision.
    fn is_noise(&self, mismatch: &FloatMismatch<'_>, mut open: Vec<&Gap>) -> bool {
        let (case, mut seen) = (mismatch.case, 0.0_f64);
        let Some(epsilon) = open.first().map(|gap| gap.epsilon) else { return true };
        let mut last_reach = Reach::Near;
        for (reach, line) in lines(case, epsilon) {
            // Most differences are plain bugs: large, and far beyond anything that the near lines showed.
            let is_plain_bug = |gap: &&Gap| gap.size > (1e6 * seen).max(1e-4 * gap.high);
            let ends_near_lines =
                (std::mem::replace(&mut last_reach, reach), reach) == (Reach::Near, Reach::Wide);
            if open.is_empty() || (ends_near_lines && !has_large_ints(case) && open.iter().any(is_plain_bug))
            {
                break;
            }
            let points: Vec<Nudged> =
                line.into_iter().filter_map(|nudge| self.point(case, nudge)).collect_vec();
            open.retain(|gap| match gap.size {
                f64::INFINITY => reach != Reach::Near || !is_only_noise(&points, mismatch, gap),
                _ => !covers(&points, reach == Reach::Far, mismatch.sides, gap, &mut seen),
            });
        }
        // Where a huge term absorbs a small one, the same digits are lost all along each of those lines.
        let is_negligible = open.iter().all(|gap| gap.size <= gap.negligible());
        // A constant that is rounded, as in the sine of π, errs by the same share of an input everywhere.
        let is_lost_in_an_input = |gap: &&Gap| {
            holds_value(
                case,
                &|value| matches!(value, Value::Float(x) if gap.size <= MAX_ROUNDINGS * gap.epsilon * x.value.abs()),
            )
        };
        open.is_empty()
            || (is_negligible && (open.iter().all(is_lost_in_an_input) || self.holds_far_away(case)))
    }

    /// Whether the case passes somewhere once its floats are moved by some percent. A small bias never would.
    fn holds_far_away(&self, case: &Case) -> bool {
        let holds = |line, step: i32| {
            self.nudged(case, Nudge::Floats { line, step: step.into(), rate: 0.001_618 }).stop.is_none()
        };
        has_floats(case) && (1..=16).any(|step| [1, 3, 5].into_iter().any(|line| holds(line, step)))
    }

    /// Whether rounding decides between a few outputs that lie far apart, as a comparison of two sums does. That may be
    /// a bug, where terms that cancel and `0 / 0` only show that the input was ill-conditioned.
    fn flips(&self, FloatMismatch { case, sides, .. }: &FloatMismatch<'_>, gap: &Gap) -> bool {
        let size = if gap.size.is_finite() { gap.size } else { gap.high };
        if size <= LARGE_SHARE * self.local_scale(case, &sides[1], gap.at) {
            return false;
        }
        let along =
            |line| (-4..=4).map(move |step| Nudge::Floats { line, step: step.into(), rate: gap.epsilon });
        let points: Vec<Nudged> =
            [1, 3, 5].into_iter().flat_map(along).filter_map(|nudge| self.point(case, nudge)).collect_vec();
        (0..2).all(|side| {
            let values = numbers_at(points.iter().map(|point| &point.sides[side]), &sides[side], gap.at);
            let mut levels: Vec<i64> = values.iter().map(|x| (x / size * 16.0).round() as i64).collect_vec();
            sort_by(&mut levels, &Ord::cmp);
            levels.dedup();
            levels.len() <= 3
        })
    }

    /// The magnitude of a float in the outputs for other inputs of the same size, where terms do not cancel.
    fn local_scale(&self, case: &Case, like: &Tokens, at: usize) -> f64 {
        let nudge = |line| {
            if has_floats(case) {
                Nudge::Floats { line, step: 1.0, rate: 0.1 }
            } else {
                Nudge::Ints { line, step: 1, epsilon: 0.05 }
            }
        };
        let points: Vec<Nudged> =
            [1, 3, 5].into_iter().filter_map(|line| self.point(case, nudge(line))).collect_vec();
        let values = numbers_at(points.iter().map(|point| &point.sides[1]), like, at);
        values.into_iter().filter(|x| x.is_finite()).fold(0.0, |largest, x| x.abs().max(largest))
    }

    /// Whether two outputs of identical calls differ by no more than adding in another order could make them.
    pub(in super::super) fn differ_only_by_rounding(&self, case: &Case, outputs: &[Tokens; 2]) -> bool {
        let is_rounding = |at| {
            let gap = self.gap(case, outputs, at);
            let [a, b] = outputs.each_ref().map(|output| output.number(at));
            Tolerance::new(None, gap.is_single()).matches(a, b)
                || gap.size <= gap.negligible()
                || gap.size <= MAX_ROUNDINGS * gap.epsilon * self.local_scale(case, &outputs[1], at)
        };
        let places = gaps(&outputs[0], &outputs[1], None, &|single| Tolerance::new(None, single));
        places.is_some_and(|places| places.into_iter().all(is_rounding))
    }
}

/// The lines to look along, cheap ones first.
fn lines(case: &Case, epsilon: f64) -> Vec<(Reach, Vec<Nudge>)> {
    let mut lines = Vec::new();
    if has_floats(case) {
        let (wide, far) = if epsilon > f64::EPSILON { (3, 211) } else { (37, 10_000_019) };
        let mut add = |reach, line, steps: i32, stride: i32| {
            let nudge = |step: i32| Nudge::Floats { line, step: (step * stride).into(), rate: epsilon };
            lines.push((reach, (-steps..=steps).map(nudge).collect_vec()));
        };
        // Three odd lines, which separate equal numbers, come early, as two may happen to move a pair alike.
        (0..4).for_each(|line| add(Reach::Near, line, 4, 1));
        add(Reach::Near, 5, 8, wide);
        add(Reach::Wide, 4, 24, 1);
        add(Reach::Wide, 6, 24, wide);
        add(Reach::Far, 7, 12, far);
    }
    if has_large_ints(case) {
        let along =
            |line| (Reach::Near, (0..7).map(|step| Nudge::Ints { line, step, epsilon }).collect_vec());
        lines.extend([1, 3, 5, 0].map(along));
    }
    lines
}

/// The finite values of one side along a line.
fn finite_values(points: &[Nudged], sides: &[Tokens; 2], side: usize, at: usize) -> Vec<f64> {
    let mut values = numbers_at(points.iter().map(|point| &point.sides[side]), &sides[side], at);
    values.retain(|x| x.is_finite());
    values
}

/// Whether a finite output that faces NaN or infinity is nothing but noise, as a correlation of constant data is.
fn is_only_noise(points: &[Nudged], mismatch: &FloatMismatch<'_>, gap: &Gap) -> bool {
    let Some(Nudged { exaggeration, .. }) = points.first() else { return false };
    let is_finite = |side: usize| mismatch.sides[side].number(gap.at).is_finite();
    let magnitude =
        (0..2).find(|&side| is_finite(side)).map_or(0.0, |side| mismatch.sides[side].number(gap.at).abs());
    // A step that rounded may have made the follow-up's data constant.
    (0..2).filter(|&side| is_finite(side) || (side == 1 && mismatch.has_rounded_step)).any(|side| {
        let values = finite_values(points, mismatch.sides, side, gap.at);
        spread(&values) / exaggeration[side] > LARGE_SHARE * magnitude.max(gap.median)
    })
}

/// Whether the noise along one line explains a gap. `seen` rises to the widest spread, including jumps.
fn covers(points: &[Nudged], is_far: bool, sides: &[Tokens; 2], gap: &Gap, seen: &mut f64) -> bool {
    let Some(Nudged { exaggeration, .. }) = points.first() else { return false };
    let mut total = 0.0;
    for (side, exaggeration) in exaggeration.iter().enumerate() {
        let mut values = finite_values(points, sides, side, gap.at);
        if is_far {
            values = values.windows(2).map(|pair| pair[1] - pair[0]).collect_vec();
        }
        *seen = seen.max(if values.len() < 3 { f64::INFINITY } else { spread(&values) });
        // A negligible step does not count as a jump.
        total += noise(&values, gap.negligible()) / exaggeration;
    }
    gap.size <= NOISE_MULTIPLE * total
}

/// The distance from the least value to the greatest. It is negative if there is none.
fn spread(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::MIN, f64::max) - values.iter().copied().fold(f64::MAX, f64::min)
}

/// The spread of the values along a line, without the jumps among them.
fn noise(values: &[f64], negligible: f64) -> f64 {
    let spread = spread(values);
    let steps = values.windows(2).map(|pair| (pair[1] - pair[0]).abs());
    let (large, small): (Vec<_>, Vec<_>) = steps.partition(|&step| step > spread / (4 * values.len()) as f64);
    if large.len() > 2 || (0.0..=negligible).contains(&spread) { spread } else { small.iter().sum() }
}

#[cfg(test)]
mod tests {
    use super::noise;

    #[test]
    fn drift_and_flicker_are_noise_and_a_jump_is_not() {
        assert_eq!(noise(&[0.0, 1.0, 2.0, 3.0, 4.0], 0.0), 4.0);
        assert_eq!(noise(&[0.0, 1.0, 0.0, 0.0, 1.0], 0.0), 1.0);
        assert_eq!(noise(&[0.0, 0.0, 1.0, 1.0, 1.0], 0.0), 0.0);
        assert_eq!(noise(&[-1.0, -1.0, 0.0, 1.0, 1.0], 0.0), 0.0);
        assert_eq!(noise(&[0.0, 0.25, 100.0, 100.25], 0.0), 0.5);
        assert_eq!(noise(&[], 1.0), 0.0);
    }
}
