//! Whether an infinity or a NaN comes from floats that left their range, and not from a bug.
//!
//! Scaling by a power of two changes no rounding, so a mismatch that it removes was one of magnitude.

use std::cell::Cell;
use std::ops::Range;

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
        let nearby = if has_floats(case) { self.lasts_nearby(mismatch) } else { Default::default() };
        let lasts = nearby == [[true; 2]; 2];
        let is_nan = |side: &Tokens| places.iter().any(|&at| side.number(at).is_nan());
        // Where overflow just begins, it lasts in one direction only.
        let is_at_the_edge = nearby.iter().all(|line| line.contains(&true)) && !sides.iter().any(is_nan);
        if (lasts || is_at_the_edge) && self.faces_huge_numbers(mismatch) {
            return Some(Warn::Never);
        }
        let floats = lasts.then(|| self.scale_down(mismatch, false));
        if let Some(Scaled { has_vanished: true, has_huge_output }) = floats {
            let is_infinite = |side: &Tokens| side.floats().any(f64::is_infinite);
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

    /// `None` unless a mismatch of finite floats is taken for underflow on the way, as in a long product.
    pub(super) fn float_underflow(
        &self,
        FloatMismatch { case, sides, places, .. }: &FloatMismatch<'_>,
    ) -> Option<Warn> {
        // It takes this many of the smallest default draws.
        let enough = if sides[1].tokens[places[0]].single { 13 } else { 100 };
        let count = Cell::new(0);
        let is_last_needed = |value: &Value| {
            count.set(
                count.get()
                    + usize::from(matches!(value, Value::Float(x) if x.value != 0.0 && x.value.abs() < 1.0)),
            );
            count.get() >= enough
        };
        // A power of two changes no rounding, but that of the few digits which a float has left near zero.
        let holds_if_scaled = |factor| {
            let (scaled, _) = Nudge::Scale { factor, ints: false }.apply_to_case(case);
            self.replay(&scaled, Mode::OUTPUTS).stop.is_none()
        };
        (holds_value(case, &is_last_needed) && [2.0, 4.0].into_iter().any(holds_if_scaled))
            .then_some(Warn::IfCommon)
    }

    /// Whether each finite side is huge, and computed and not a sentinel. No scale shows overflow in a power of a ratio.
    fn faces_huge_numbers(&self, mismatch: &FloatMismatch<'_>) -> bool {
        let FloatMismatch { case, sides, places, .. } = mismatch;
        let huge = self.huge_numbers(mismatch);
        let is_huge = |side: usize, at: usize| huge.contains(&sides[side].number(at).abs());
        let moves = |side: usize, at: usize| {
            let point = self.point(case, Nudge::Floats { line: 1, step: 8.0, rate: 0.0 });
            point.is_some_and(|point| point.sides[side].number(at) != sides[side].number(at))
        };
        places.iter().all(|&at| (0..2).any(|side| is_huge(side, at) && moves(side, at)))
    }

    /// The magnitudes beyond the square root of the type's limit. The limit itself is more likely a sentinel.
    fn huge_numbers(&self, FloatMismatch { case, sides, places, .. }: &FloatMismatch<'_>) -> Range<f64> {
        let limit = if self.gap(case, sides, places[0]).is_single() { f32::MAX.into() } else { f64::MAX };
        limit.sqrt()..limit * 0.999_999
    }

    /// Whether a trial still sets NaN or infinity against something else. `None` if it compared nothing.
    fn is_non_finite(&self, trial: &mut Trial) -> Option<bool> {
        let sides = sides_of(trial)?;
        Some(trial.stop.is_some() && self.places(&sides).is_none_or(|places| !are_finite(&sides, &places)))
    }

    /// Whether the mismatch lasts in each direction of two lines through the input. Overflow covers a region, where a division
    /// by zero or the edge of a square root's domain does not.
    fn lasts_nearby(&self, mismatch: &FloatMismatch<'_>) -> [[bool; 2]; 2] {
        let lasts = |line, step| {
            let mut trial = self.nudged(mismatch.case, Nudge::Floats { line, step, rate: 0.0 });
            self.is_non_finite(&mut trial) != Some(false)
        };
        [[lasts(1, 8.0), lasts(1, -8.0)], [lasts(3, 8.0), lasts(3, -8.0)]]
    }

    fn scale_down(&self, mismatch: &FloatMismatch<'_>, ints: bool) -> Scaled {
        let (FloatMismatch { case, sides, out, .. }, huge) = (mismatch, self.huge_numbers(mismatch));
        let is_huge = |output: &Tokens| output.floats().any(|x| huge.contains(&x.abs()));
        let has_huge_output = Cell::new(is_huge(out) || sides.iter().any(is_huge));
        let vanishes = |halvings: f64| {
            let (scaled, _) = Nudge::Scale { factor: (-halvings).exp2(), ints }.apply_to_case(case);
            let mut trial = self.replay(&scaled, Mode::OUTPUTS);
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
