//! Whether a difference between floats is the function's own rounding.
//!
//! A relative bound alone raises false alarms where terms cancel, and an absolute one hides bugs in tiny
//! outputs. So the noise is measured: both sides are evaluated again along a few short lines through the input.
//! An output that drifts or flickers along a line is noisy. One that steps once or twice has a jump there.

use super::Classifier;
use crate::engine::nudge::Nudge;
use crate::engine::tolerance::gaps;
use crate::engine::{Counterexample, Evidence, Expectation, Mode, Recipe, Stop, Trial};
use crate::support::sort_by;
use crate::value::{Case, Tokens, Value};

/// A difference within this multiple of the noise is excused.
const NOISE_MULTIPLE: f64 = 4.0;
/// A difference within this many rounding errors of the source's output, or of a usual output, is excused.
const MAX_ROUNDINGS: f64 = 64.0;
/// An excused difference above this share of a large usual output gets a warning.
const MAX_SILENT_SHARE: f64 = 1e-2;
/// This line goes so far that the output really changes, so only the unevenness of its steps counts.
const FAR_LINE: usize = 7;
/// How many ordinary cases show what is usual.
const USUAL_CASES: usize = 48;

/// Whether rounding explains a difference, and if so how large the difference is.
pub(super) enum Rounding {
    No,
    Slight,
    Large,
    /// One side turned infinite.
    Overflow,
}

/// One float that differs by more than the tolerance.
struct Gap {
    at: usize,
    /// NaN if either side is NaN.
    size: f64,
    epsilon: f64,
    /// The median magnitude of this float in ordinary cases.
    median: f64,
    /// A high magnitude for ordinary cases, or the float's own if that is higher.
    high: f64,
}

impl Gap {
    /// A few times the error that one rounding causes in a square root.
    fn negligible(&self) -> f64 {
        let scale = if self.epsilon > f64::EPSILON { self.median } else { self.high };
        scale * self.epsilon.sqrt() * 8.0
    }
}

/// Both sides of a nudged case.
struct Nudged {
    sides: [Tokens; 2],
    exaggeration: [f64; 2],
}

impl Classifier<'_> {
    pub(super) fn rounding(&self, trial: &mut Trial) -> Rounding {
        let rounded = trial.draws.rounded;
        let evidence = trial.evidence();
        let Some(sides) = &evidence.sides else { return Rounding::No };
        let sides = sides.each_ref().map(Tokens::of);
        let (tolerance, expectation) = (self.runner.spec.options.tolerance, self.runner.claim.expectation);
        let bound = if let Expectation::Bound(bound, _) = expectation { Some(bound) } else { None };
        let places = gaps(&sides[0], &sides[1], bound, tolerance);
        if places.as_ref().is_some_and(Vec::is_empty) {
            return Rounding::Slight;
        }
        let out = tokens_of(evidence.out.as_deref());
        if places.as_ref().is_some_and(|places| self.overflowed(&evidence.case, &sides, &out, places)) {
            return Rounding::Overflow;
        }
        if tolerance.is_some() {
            return Rounding::No;
        }
        if let Some(verdict) = places.and_then(|places| self.measure(&evidence.case, &sides, &out, &places)) {
            return verdict;
        }
        // Where the step itself rounded, the true follow-up may lie on the other side of a jump. And a real
        // call, with no usual outputs to compare with, gets the benefit of any doubt.
        let is_excused = (rounded || self.runner.is_real) && self.holds_nearby(&evidence.case);
        if is_excused { Rounding::Slight } else { Rounding::No }
    }

    fn overflowed(&self, case: &Case, sides: &[Tokens; 2], out: &Tokens, places: &[usize]) -> bool {
        let at_places = |test: fn(f64) -> bool| {
            sides.iter().any(|side| places.iter().any(|&at| side.tokens[at].number.is_some_and(test)))
        };
        if !at_places(f64::is_nan) {
            return at_places(f64::is_infinite);
        }
        let infinite = |output: &Tokens| output.floats().any(f64::is_infinite);
        infinite(out) || self.point(case, Nudge::Zeros).is_some_and(|point| point.sides.iter().any(infinite))
    }

    /// `None` if the noise does not cover every gap.
    fn measure(&self, case: &Case, sides: &[Tokens; 2], out: &Tokens, places: &[usize]) -> Option<Rounding> {
        let all: Vec<Gap> = places.iter().map(|&at| self.gap(sides, at)).collect();
        let is_large = all.iter().any(|gap| gap.size.is_nan() || gap.size > MAX_SILENT_SHARE * gap.high);
        let largest_out = out.floats().filter(|x| x.is_finite()).fold(0.0, |largest, x| x.abs().max(largest));
        let mut open: Vec<&Gap> = all.iter().collect();
        open.retain(|gap| {
            // An expectation like `1.0 - out` can be no more precise than `out` is.
            let same_place = out.is_shaped_like(&sides[0]).then(|| out.tokens[gap.at].number).flatten();
            let scale = same_place.map_or(largest_out, f64::abs).max(gap.median);
            gap.size.is_nan() || gap.size > MAX_ROUNDINGS * gap.epsilon * scale
        });
        let mut seen = 0.0_f64;
        for (done, line) in lines(case, all[0].epsilon).into_iter().enumerate() {
            // Most differences are plain bugs: large, and far beyond anything that the first lines showed.
            let is_plain_bug = |gap: &&Gap| gap.size > (1e6 * seen).max(1e-4 * gap.high);
            if open.is_empty() || (done == 5 && !has_ints(case) && open.iter().any(is_plain_bug)) {
                break;
            }
            let points: Vec<Nudged> = line.into_iter().filter_map(|nudge| self.point(case, nudge)).collect();
            let is_far = done == FAR_LINE && has_floats(case);
            open.retain(|gap| !covers(&points, is_far, sides, gap, &mut seen));
        }
        // Where a huge term absorbs a small one, the same digits are lost all along each of those lines.
        let is_negligible = open.iter().all(|gap| gap.size <= gap.negligible());
        let is_noise = open.is_empty() || (is_negligible && self.holds_far_away(case, all[0].epsilon));
        is_noise.then_some(if is_large { Rounding::Large } else { Rounding::Slight })
    }

    fn gap(&self, [expected, new]: &[Tokens; 2], at: usize) -> Gap {
        let (a, b) = (&expected.tokens[at], &new.tokens[at]);
        let size = (a.number.unwrap_or(0.0) - b.number.unwrap_or(0.0)).abs();
        let epsilon = if a.single || b.single { f32::EPSILON.into() } else { f64::EPSILON };
        let usual = self.usual.get_or_init(|| self.usual_outputs());
        let counts = |x: &f64| x.is_normal();
        let mut magnitudes: Vec<f64> = numbers_at(usual.iter(), new, at).into_iter().filter(counts).collect();
        if magnitudes.len() < 8 {
            magnitudes = usual.iter().flat_map(|output| output.floats().filter(counts).take(8)).collect();
        }
        sort_by(&mut magnitudes, &|a, b| a.abs().total_cmp(&b.abs()));
        let decile = |nth: usize| magnitudes.get(magnitudes.len() * nth / 10).map_or(0.0, |x| x.abs());
        Gap { at, size, epsilon, median: decile(5), high: decile(8).max(b.number.map_or(0.0, f64::abs)) }
    }

    fn usual_outputs(&self) -> Vec<Tokens> {
        if self.runner.is_real {
            return Vec::new();
        }
        let (started, mode) = (std::time::Instant::now(), Mode { outputs: true, ..Mode::FAST });
        let has_time = |&n: &u64| n < 16 || started.elapsed().as_millis() < 500;
        let output = |n| self.runner.run(&Recipe::drawn(n * 3), mode).evidence().out.take();
        let outputs = (1..USUAL_CASES as u64 * 8).take_while(has_time).filter_map(output);
        outputs.take(USUAL_CASES).map(|text| Tokens::of_text(&text)).collect()
    }

    fn nudged(&self, case: &Case, nudge: Nudge) -> Trial {
        self.runner.replay(case, Mode { nudge: Some(nudge), ..Mode::OUTPUTS })
    }

    fn point(&self, case: &Case, nudge: Nudge) -> Option<Nudged> {
        let mut trial = self.nudged(case, nudge);
        let evidence = trial.evidence();
        let sides = evidence.sides.as_ref()?.each_ref().map(Tokens::of);
        Some(Nudged { sides, exaggeration: evidence.exaggeration })
    }

    /// Whether the case passes once its floats are moved by a few ulps.
    fn holds_nearby(&self, case: &Case) -> bool {
        let holds = |line, step| self.nudged(case, Nudge::Floats { line, step }).stop.is_none();
        has_floats(case) && (0..6).any(|line| (-4..=4).any(|step| holds(line, step)))
    }

    /// Whether the case passes somewhere once its floats are moved by some percent. A small bias never would.
    fn holds_far_away(&self, case: &Case, epsilon: f64) -> bool {
        let stride = (0.001_618 / epsilon) as i64;
        let holds = |line, step| self.nudged(case, Nudge::Floats { line, step }).stop.is_none();
        has_floats(case) && (1..=16).any(|step| [1, 3, 5].into_iter().any(|line| holds(line, step * stride)))
    }

    /// Sets `may_be_rounding` on a failure that is about to be reported.
    pub(in crate::engine) fn note_rounding(&self, mut failure: Counterexample) -> Counterexample {
        let Evidence { case, out, new, .. } = &failure.evidence;
        let is_inexact = |output: &Option<String>| {
            tokens_of(output.as_deref()).tokens.iter().any(|token| token.is_float && token.text.len() > 16)
        };
        failure.may_be_rounding = match failure.stop {
            _ if self.runner.spec.options.samples.is_some() => false,
            // No float can be moved, but the condition may have compared inexact outputs exactly.
            Stop::Rejected if !has_floats(case) => is_inexact(out) || is_inexact(new),
            Stop::Mismatch | Stop::Rejected => self.holds_nearby(case),
            _ => false,
        };
        failure
    }
}

/// The tokens of an output, or none if it was not recorded.
pub(super) fn tokens_of(output: Option<&str>) -> Tokens {
    Tokens::of_text(output.unwrap_or(""))
}

/// The number at token `at` of each output that has the same shape as `like`.
fn numbers_at<'a>(outputs: impl Iterator<Item = &'a Tokens>, like: &Tokens, at: usize) -> Vec<f64> {
    outputs.filter(|output| output.is_shaped_like(like)).filter_map(|alike| alike.tokens[at].number).collect()
}

/// The lines to look along, cheap ones first. The long ones catch rare changes, and outputs that move in wide steps.
fn lines(case: &Case, epsilon: f64) -> Vec<Vec<Nudge>> {
    let mut lines = Vec::new();
    if has_floats(case) {
        let (wide, far) = if epsilon > f64::EPSILON { (3, 211) } else { (37, 10_000_019) };
        let shapes = [(4, 1), (4, 1), (4, 1), (4, 1), (8, wide), (24, 1), (24, wide), (12, far)];
        let along = |(line, (reach, stride)): (u64, (i64, i64))| {
            (-reach..=reach).map(|step| Nudge::Floats { line, step: step * stride }).collect()
        };
        // Three lines that separate equal numbers come early, as two lines may happen to move a pair alike.
        lines.extend([0, 1, 2, 3, 5, 4, 6, 7].into_iter().zip(shapes).map(along));
    }
    if has_ints(case) {
        let along = |line| (0..7).map(|step| Nudge::Ints { line, step, epsilon }).collect();
        lines.extend([1, 3, 5, 0].map(along));
    }
    lines
}

fn has_floats(case: &Case) -> bool {
    has(case, |value| matches!(value, Value::Float(_)))
}

/// Small integers do not count, as they convert and add without loss.
fn has_ints(case: &Case) -> bool {
    has(case, |value| matches!(value, Value::Int(n) if n.value.magnitude > 16))
}

/// Whether the case holds a wanted value, also within the values of strategies.
fn has(case: &Case, wanted: fn(&Value) -> bool) -> bool {
    fn found(value: &Value, wanted: fn(&Value) -> bool) -> bool {
        value.any(&|node| match node {
            Value::Sample(sample) => sample.plain.as_ref().is_some_and(|plain| found(plain, wanted)),
            _ => wanted(node),
        })
    }
    case.arguments.iter().chain(&case.operands).any(|value| found(value, wanted))
}

/// Whether the noise along one line explains a gap. `seen` rises to the widest spread, including jumps.
fn covers(points: &[Nudged], is_far: bool, sides: &[Tokens; 2], gap: &Gap, seen: &mut f64) -> bool {
    let Some(Nudged { exaggeration, .. }) = points.first() else { return false };
    let mut total = 0.0;
    for (side, output) in sides.iter().enumerate() {
        let mut values = numbers_at(points.iter().map(|point| &point.sides[side]), output, gap.at);
        if gap.size.is_nan() {
            // Rounding may decide whether the output is a number at all.
            let is_mixed = values.iter().any(|x| x.is_nan()) && values.iter().any(|x| !x.is_nan());
            if is_mixed && exaggeration[side] == 1.0 && !is_far {
                return true;
            }
            continue;
        }
        values.retain(|x| x.is_finite());
        if is_far {
            values = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
        }
        *seen = seen.max(if values.len() < 3 { f64::INFINITY } else { noise(&values, f64::INFINITY) });
        // A negligible step does not count as a jump.
        total += noise(&values, gap.negligible()) / exaggeration[side];
    }
    gap.size <= NOISE_MULTIPLE * total
}

/// The spread of the values along a line, without the jumps among them.
fn noise(values: &[f64], negligible: f64) -> f64 {
    let all = || values.iter().copied();
    let spread = all().fold(f64::MIN, f64::max) - all().fold(f64::MAX, f64::min);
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
