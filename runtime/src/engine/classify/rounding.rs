//! Whether a difference between floats is the function's own rounding.
//!
//! A relative bound alone raises false alarms where terms cancel, and an absolute one hides bugs in tiny
//! outputs. So the noise is measured: both sides are evaluated again along a few short lines through the input.
//! An output that drifts or flickers along a line is noisy. One that steps once or twice has a jump there.

use super::Classifier;
use crate::engine::nudge::Nudge;
use crate::engine::tolerance::gaps;
use crate::engine::{Counterexample, Expectation, Mode, Recipe, Stop, Trial};
use crate::support::sort_by;
use crate::value::{Case, Tokens, Value};

/// A difference within this multiple of the noise is excused.
const MULTIPLE: f64 = 4.0;
/// So is one within this many roundings of the source's output, or of a usual output.
const ROUNDINGS: f64 = 64.0;
/// An excused difference above this share of a large usual output gets a warning.
const WORTH_A_WARNING: f64 = 1e-2;
/// This line goes so far that the output really changes, so only the unevenness of its steps counts.
const FAR_LINE: usize = 7;
/// How many ordinary cases show what is usual.
const USUAL_CASES: usize = 48;

pub(super) enum Rounding {
    /// It does not explain the difference.
    No,
    /// It does.
    Slight,
    /// It does, but the difference is large.
    Large,
    /// One side turned infinite.
    Overflow,
}

/// One float that differs by more than the tolerance.
struct Gap {
    at: usize,
    /// NaN if one side is.
    size: f64,
    epsilon: f64,
    /// The median magnitude of this float in ordinary cases; and a high one, or its own if that is higher.
    usual: (f64, f64),
}

impl Gap {
    /// A few times what a square root makes of one rounding.
    fn negligible(&self) -> f64 {
        let scale = if self.epsilon > f64::EPSILON { self.usual.0 } else { self.usual.1 };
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
        let sides = [Tokens::of(&sides[0]), Tokens::of(&sides[1])];
        let stated = self.runner.spec.options.tolerance;
        let bound =
            if let Expectation::Bound(bound, _) = self.runner.claim.expectation { Some(bound) } else { None };
        let places = gaps(&sides[0], &sides[1], bound, stated);
        if places.as_ref().is_some_and(Vec::is_empty) {
            return Rounding::Slight;
        }
        let out = Tokens::of_text(evidence.out.as_deref().unwrap_or(""));
        if places.as_ref().is_some_and(|places| self.overflowed(&evidence.case, &sides, &out, places)) {
            return Rounding::Overflow;
        }
        if stated.is_some() {
            return Rounding::No;
        }
        if let Some(verdict) = places.and_then(|places| self.measure(&evidence.case, &sides, &out, &places)) {
            return verdict;
        }
        // Where the step itself rounded, the true follow-up may lie on the other side of a jump. And a real
        // call, with no usual outputs to compare with, gets the benefit of any doubt.
        if (rounded || self.runner.is_real) && self.holds_nearby(&evidence.case) {
            Rounding::Slight
        } else {
            Rounding::No
        }
    }

    fn overflowed(&self, case: &Case, sides: &[Tokens; 2], out: &Tokens, places: &[usize]) -> bool {
        let at_places = |test: fn(f64) -> bool| {
            sides.iter().any(|side| places.iter().any(|&at| side.tokens[at].number.is_some_and(test)))
        };
        if !at_places(f64::is_nan) {
            return at_places(f64::is_infinite);
        }
        let infinite = |reading: &Tokens| reading.floats().any(f64::is_infinite);
        infinite(out) || self.point(case, Nudge::Zeros).is_some_and(|point| point.sides.iter().any(infinite))
    }

    /// `None` if the noise does not cover every gap.
    fn measure(&self, case: &Case, sides: &[Tokens; 2], out: &Tokens, places: &[usize]) -> Option<Rounding> {
        let all: Vec<Gap> = places.iter().map(|&at| self.gap(sides, at)).collect();
        let is_large = all.iter().any(|gap| gap.size.is_nan() || gap.size > WORTH_A_WARNING * gap.usual.1);
        let largest_out = out.floats().filter(|x| x.is_finite()).fold(0.0, |largest, x| x.abs().max(largest));
        let mut open: Vec<&Gap> = all.iter().collect();
        open.retain(|gap| {
            // An expectation like `1.0 - out` can be no more precise than `out` is.
            let same_place = out.is_shaped_like(&sides[0]).then(|| out.tokens[gap.at].number).flatten();
            let scale = same_place.map_or(largest_out, f64::abs).max(gap.usual.0);
            gap.size.is_nan() || gap.size > ROUNDINGS * gap.epsilon * scale
        });
        let mut seen = 0.0_f64;
        for (done, line) in lines(case, all[0].epsilon).into_iter().enumerate() {
            // Most differences are plain bugs: large, and far beyond anything that the first lines showed.
            if open.is_empty()
                || (done == 5
                    && !has_ints(case)
                    && open.iter().any(|gap| gap.size > (1e6 * seen).max(1e-4 * gap.usual.1)))
            {
                break;
            }
            let points: Vec<Nudged> = line.into_iter().filter_map(|nudge| self.point(case, nudge)).collect();
            let is_far = done == FAR_LINE && has_floats(case);
            open.retain(|gap| !covers(&points, is_far, sides, gap, &mut seen));
        }
        // Where a huge term absorbs a small one, the same digits are lost all along each of those lines.
        if !open.is_empty()
            && open.iter().all(|gap| gap.size <= gap.negligible())
            && self.holds_afar(case, all[0].epsilon)
        {
            open.clear();
        }
        open.is_empty().then_some(if is_large { Rounding::Large } else { Rounding::Slight })
    }

    fn gap(&self, [expected, new]: &[Tokens; 2], at: usize) -> Gap {
        let (a, b) = (&expected.tokens[at], &new.tokens[at]);
        let size = (a.number.unwrap_or(0.0) - b.number.unwrap_or(0.0)).abs();
        let epsilon = if a.single || b.single { f32::EPSILON.into() } else { f64::EPSILON };
        let usual = self.usual.get_or_init(|| self.usual_outputs());
        let counts = |x: &f64| x.is_normal();
        let alike = usual.iter().filter(|reading| reading.is_shaped_like(new));
        let mut magnitudes: Vec<f64> =
            alike.filter_map(|reading| reading.tokens[at].number).filter(counts).collect();
        if magnitudes.len() < 8 {
            magnitudes = usual.iter().flat_map(|reading| reading.floats().filter(counts).take(8)).collect();
        }
        sort_by(&mut magnitudes, &|a, b| a.abs().total_cmp(&b.abs()));
        let quantile =
            |tenths: usize| magnitudes.get(magnitudes.len() * tenths / 10).map_or(0.0, |x| x.abs());
        Gap { at, size, epsilon, usual: (quantile(5), quantile(8).max(b.number.map_or(0.0, f64::abs))) }
    }

    fn usual_outputs(&self) -> Vec<Tokens> {
        if self.runner.is_real {
            return Vec::new();
        }
        let started = std::time::Instant::now();
        let outputs = (1..USUAL_CASES as u64 * 8)
            .take_while(|&n| n < 16 || started.elapsed().as_millis() < 500)
            .filter_map(|n| {
                let mut trial =
                    self.runner.run(&Recipe::drawn(n * 3), Mode { unbounded: false, ..Mode::OUTPUTS });
                trial.evidence().out.as_deref().map(Tokens::of_text)
            });
        outputs.take(USUAL_CASES).collect()
    }

    fn nudged(&self, case: &Case, nudge: Nudge) -> Trial {
        self.runner.replay(case, Mode { nudge: Some(nudge), ..Mode::OUTPUTS })
    }

    fn point(&self, case: &Case, nudge: Nudge) -> Option<Nudged> {
        let mut trial = self.nudged(case, nudge);
        let evidence = trial.evidence();
        let [expected, new] = evidence.sides.as_ref()?;
        Some(Nudged { sides: [Tokens::of(expected), Tokens::of(new)], exaggeration: evidence.exaggeration })
    }

    /// Whether the case passes once its floats are moved by a few ulps.
    fn holds_nearby(&self, case: &Case) -> bool {
        let holds = |line, step| self.nudged(case, Nudge::Floats { line, step }).stop.is_none();
        has_floats(case) && (0..6).any(|line| (-4..=4).any(|step| holds(line, step)))
    }

    /// Whether the case passes somewhere once its floats are moved by some percent. A small bias never would.
    fn holds_afar(&self, case: &Case, epsilon: f64) -> bool {
        let stride = (0.001_618 / epsilon) as i64;
        let holds =
            |line, step: i64| self.nudged(case, Nudge::Floats { line, step: step * stride }).stop.is_none();
        has_floats(case) && (1..=16).any(|step| [1, 3, 5].into_iter().any(|line| holds(line, step)))
    }

    /// Notes on a failure that is about to be reported whether rounding may be its cause.
    pub(crate) fn explained(&self, mut failure: Counterexample) -> Counterexample {
        if matches!(failure.stop, Stop::Mismatch | Stop::Rejected)
            && self.runner.spec.options.samples.is_none()
        {
            let evidence = &failure.evidence;
            let outputs =
                [&evidence.out, &evidence.new].map(|output| Tokens::of_text(output.as_deref().unwrap_or("")));
            let inexact =
                |output: &Tokens| output.tokens.iter().any(|token| token.is_float && token.text.len() > 16);
            let exact_judge = matches!(failure.stop, Stop::Rejected) && !has_floats(&evidence.case);
            failure.may_be_rounding =
                self.holds_nearby(&evidence.case) || (exact_judge && outputs.iter().any(inexact));
        }
        failure
    }
}

/// The lines to look along, cheap ones first. The long ones catch rare flickers and wide stairs.
fn lines(case: &Case, epsilon: f64) -> Vec<Vec<Nudge>> {
    let mut lines = Vec::new();
    if has_floats(case) {
        let (wide, far) = if epsilon > f64::EPSILON { (3, 211) } else { (37, 10_000_019) };
        let shapes = [(4, 1), (4, 1), (4, 1), (4, 1), (8, wide), (24, 1), (24, wide), (12, far)];
        let along = |(line, (reach, stride)): (u64, (i64, i64))| {
            (-reach..=reach).map(|step| Nudge::Floats { line, step: step * stride }).collect()
        };
        // Three that part equal numbers come early, as two may happen to move a pair alike.
        lines.extend([0, 1, 2, 3, 5, 4, 6, 7].into_iter().zip(shapes).map(along));
    }
    if has_ints(case) {
        lines.extend(
            [1, 3, 5, 0].map(|line| (0..7).map(|step| Nudge::Ints { line, step, epsilon }).collect()),
        );
    }
    lines
}

fn has_floats(case: &Case) -> bool {
    has(case, |value| matches!(value, Value::Float(_)))
}

/// Small integers convert and add without loss.
fn has_ints(case: &Case) -> bool {
    has(case, |value| matches!(value, Value::Int(n) if n.value.magnitude > 16))
}

/// Whether the case holds such a value, within samples too.
fn has(case: &Case, wanted: fn(&Value) -> bool) -> bool {
    fn found(value: &Value, wanted: fn(&Value) -> bool) -> bool {
        value.any(&|node| match node {
            Value::Sample(sample) => sample.plain.as_ref().is_some_and(|plain| found(plain, wanted)),
            _ => wanted(node),
        })
    }
    case.arguments.iter().chain(&case.operands).any(|value| found(value, wanted))
}

/// Whether the noise along one line explains a gap. `seen` rises to the widest spread, jumps and all.
fn covers(points: &[Nudged], is_far: bool, sides: &[Tokens; 2], gap: &Gap, seen: &mut f64) -> bool {
    let mut total = 0.0;
    for (side, reading) in sides.iter().enumerate() {
        let alike = points.iter().filter(|point| point.sides[side].is_shaped_like(reading));
        let mut values: Vec<f64> =
            alike.filter_map(|point| point.sides[side].tokens[gap.at].number).collect();
        let Some(first) = points.first() else { return false };
        let exaggeration = first.exaggeration[side];
        if gap.size.is_nan() {
            // Rounding decides whether it is a number at all.
            if exaggeration == 1.0
                && !is_far
                && values.iter().any(|x| x.is_nan())
                && values.iter().any(|x| !x.is_nan())
            {
                return true;
            }
            continue;
        }
        values.retain(|x| x.is_finite());
        if is_far {
            values = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
        }
        *seen = seen.max(if values.len() < 3 { f64::INFINITY } else { noise(&values, f64::INFINITY) });
        // Steps that are negligible are no jump either.
        total += noise(&values, gap.negligible()) / exaggeration;
    }
    gap.size <= MULTIPLE * total
}

/// The spread of the values along a line, less the jumps among them.
fn noise(values: &[f64], negligible: f64) -> f64 {
    let spread =
        values.iter().fold(f64::MIN, |a, &b| a.max(b)) - values.iter().fold(f64::MAX, |a, &b| a.min(b));
    let steps = values.windows(2).map(|pair| (pair[1] - pair[0]).abs());
    let (large, small): (Vec<f64>, Vec<f64>) =
        steps.partition(|&step| step > spread / (4 * values.len()) as f64);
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
