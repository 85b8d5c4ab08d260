//! Whether an infinity or a NaN comes from floats that left their range, and not from a bug.
//!
//! Scaling by a power of two changes no rounding, so a mismatch that it removes was one of magnitude.

use super::{Classifier, FloatMismatch, are_finite, has_floats, has_large_ints, holds_value, sides_of};
use crate::engine::nudge::Nudge;
use crate::engine::{Mode, Trial, Warn};
use crate::value::{Tokens, Value};

/// Numbers are not scaled below two to the minus this, where a product of them would underflow and hide anything.
const MAX_SMALLNESS: f64 = 32.0;
/// How often to bisect on the way to the scale at which the mismatch begins.
const BISECTIONS: usize = 8;

/// What scaling a case down has shown.
struct Scaled {
    has_vanished: bool,
    /// Whether an output came near the limit of its type on the way.
    has_huge_output: bool,
}

impl Classifier<'_> {
    /// `None` unless the mismatch is taken for overflow. The warning is for when nothing huge was seen.
    pub(super) fn float_overflow(&self, mismatch: &FloatMismatch<'_>) -> Option<Warn> {
        let FloatMismatch { case, sides, out, places, .. } = mismatch;
        let is_in_expectation = out.floats().chain(sides[1].floats()).all(f64::is_finite);
        let floats =
            (has_floats(case) && self.lasts_nearby(mismatch)).then(|| self.scale_down(mismatch, false));
        if let Some(Scaled { has_vanished: true, has_huge_output }) = floats {
            let is_infinite = |side: &Tokens| side.floats().any(f64::is_infinite);
            let is_nan = |side: &Tokens| places.iter().any(|&at| side.number(at).is_nan());
            let is_infinity_times_zero = || {
                sides.iter().any(is_nan)
                    && self.point(case, Nudge::Zeros).is_some_and(|point| point.sides.iter().any(is_infinite))
            };
            let is_certain = has_huge_output || is_in_expectation || is_infinity_times_zero();
            return Some(if is_certain { Warn::Never } else { Warn::Always });
        }
        // Integers may be indices or keys, so scaling them is not evidence by itself.
        let ints = has_large_ints(case).then(|| self.scale_down(mismatch, true));
        if ints.is_some_and(|scaled| scaled.has_vanished && (scaled.has_huge_output || is_in_expectation)) {
            return Some(Warn::Never);
        }
        // With no finite number on either side, as for the two signs of `1 / 0`, neither is plainly wrong.
        let has_no_number = places.iter().all(|&at| sides.iter().all(|side| !side.number(at).is_finite()));
        has_no_number.then_some(Warn::Always)
    }

    /// Whether a trial still sets NaN or infinity against something else. `None` if it compared nothing.
    fn is_non_finite(&self, trial: &mut Trial) -> Option<bool> {
        let sides = sides_of(trial)?;
        Some(trial.stop.is_some() && self.places(&sides).is_none_or(|places| !are_finite(&sides, &places)))
    }

    /// Overflow covers a region, where a division by zero or the edge of a square root's domain does not.
    fn lasts_nearby(&self, mismatch: &FloatMismatch<'_>) -> bool {
        let nudges = [(1, 8.0), (1, -8.0), (3, 8.0), (3, -8.0)].map(|(line, step)| Nudge::Floats {
            line,
            step,
            rate: 0.0,
        });
        nudges
            .into_iter()
            .all(|nudge| self.is_non_finite(&mut self.nudged(mismatch.case, nudge)) != Some(false))
    }

    fn scale_down(
        &self,
        FloatMismatch { case, sides, out, places, .. }: &FloatMismatch<'_>,
        ints: bool,
    ) -> Scaled {
        let is_single = self.gap(case, sides, places[0]).is_single();
        let limit = if is_single { f32::MAX.into() } else { f64::MAX };
        // The limit itself is more likely a sentinel.
        let is_huge =
            |output: &Tokens| output.floats().any(|x| (limit.sqrt()..limit * 0.999_999).contains(&x.abs()));
        let has_huge_output = std::cell::Cell::new(is_huge(out) || sides.iter().any(is_huge));
        let vanishes = |halvings: f64| {
            let (scaled, _) = Nudge::Scale { factor: (-halvings).exp2(), ints }.apply_to_case(case);
            let mut trial = self.runner.replay(&scaled, Mode::OUTPUTS);
            let out = Tokens::of_text(trial.evidence().out.as_deref().unwrap_or(""));
            if is_huge(&out) || sides_of(&mut trial).is_some_and(|sides| sides.iter().any(is_huge)) {
                has_huge_output.set(true);
            }
            self.is_non_finite(&mut trial) == Some(false)
        };
        let stays_in_range = |halvings: &f64| {
            let least = (halvings - MAX_SMALLNESS).exp2();
            holds_value(case, &|value| {
                matches!(value, Value::Float(_) | Value::Int(_))
                    && value.number().is_some_and(|x| x.abs() >= least)
            })
        };
        let enough = (0..10)
            .map(|n| f64::from(1 << n))
            .take_while(stays_in_range)
            .find(|&halvings| vanishes(halvings));
        if let Some(mut high) = enough {
            let mut low = 0.0;
            for _ in (0..BISECTIONS).take_while(|_| !has_huge_output.get()) {
                let middle = f64::midpoint(low, high);
                if vanishes(middle) { high = middle } else { low = middle }
            }
        }
        Scaled { has_vanished: enough.is_some(), has_huge_output: has_huge_output.get() }
    }
}
