//! Drawing floats. Only exact and correctly rounded operations are used, so every machine draws alike.

use super::Chooser;
use super::chooser::MAX_RECENT;
use super::theme::Signs;

/// A way to draw floats.
#[derive(Clone, Copy, Debug)]
pub(crate) enum FloatStyle {
    /// 0, 1 or 2.
    Tiny,
    /// Whole numbers up to 12.
    Whole,
    /// Quarters up to 8, which add without rounding.
    Quarters,
    /// One or two decimal places, which do not.
    Decimal,
    /// Below 1.
    Unit,
    /// Below 100 or 1,000.
    Uniform,
    /// Any everyday order of magnitude.
    Scaled,
    /// Powers of ten, right angles and the like.
    Round,
    /// Literals in the function's source code.
    Constant,
    /// Close together, far from zero.
    Cluster,
}

impl FloatStyle {
    /// Common styles are listed more than once. The earliest cases use only the first four.
    pub(super) const ALL: &[Self] = {
        use FloatStyle::{Cluster, Constant, Decimal, Quarters, Round, Scaled, Tiny, Uniform, Unit, Whole};
        &[
            Tiny, Whole, Whole, Quarters, Whole, Decimal, Decimal, Unit, Uniform, Uniform, Scaled, Round,
            Constant, Cluster,
        ]
    };
}

const SCALES: [f64; 10] = [1e-3, 1e-2, 1e-1, 1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6];
const ROUND: [f64; 16] =
    [0.0, 0.1, 0.5, 1.0, 2.0, 10.0, 16.0, 45.0, 90.0, 100.0, 180.0, 255.0, 256.0, 360.0, 1000.0, 1024.0];

/// A fraction below 1, from the high bits of a draw.
#[inline(always)]
fn unit(r: u64) -> f64 {
    (r >> 12) as f64 / (1_u64 << 52) as f64
}

impl Chooser {
    /// A default draw: an everyday float, unless the theme has extremes.
    #[inline(always)]
    pub(crate) fn any_float(&mut self, single: bool) -> f64 {
        if self.theme.extremes > 0 && self.next() & 15 < self.theme.extremes {
            return self.extreme_float(single);
        }
        self.float(single)
    }

    /// An edge of the type, or any bits at all.
    fn extreme_float(&mut self, single: bool) -> f64 {
        macro_rules! of {
            ($t:ident, $bits:expr) => {{
                let (any, subnormal) = ($t::from_bits($bits), $t::from_bits($bits >> 12));
                let edges = [
                    $t::NAN,
                    $t::NAN,
                    $t::INFINITY,
                    $t::MAX,
                    $t::MIN_POSITIVE,
                    $t::from_bits(1),
                    $t::EPSILON,
                ];
                let others = [0.0, 2.0 / $t::EPSILON, subnormal, any, any];
                let at = self.below(edges.len() + others.len());
                f64::from(if at < edges.len() { edges[at] } else { others[at - edges.len()] })
            }};
        }
        let bits = self.next();
        let x = if single { of!(f32, bits as u32) } else { of!(f64, bits) };
        // The text of a case has no room for the payload of a NaN.
        (if x.is_nan() { f64::NAN } else { x }).copysign(if self.one_in(3) { -1.0 } else { 1.0 })
    }

    /// A finite float of everyday magnitude. An `f32`, with its seven digits, gets a narrower spread.
    pub(crate) fn float(&mut self, single: bool) -> f64 {
        let r = self.next();
        let (roll, rest) = (r >> 8 & 7, r >> 16);
        let scales = if single { 7 } else { 10 };
        let x = if r >> 2 & 15 < self.theme.repeats && self.float_count > 0 {
            let known = if self.float_count < MAX_RECENT { self.float_count } else { MAX_RECENT };
            let earlier = self.floats[rest as usize % known];
            match roll {
                0 => earlier * if single { 1.01 } else { 1.0001 },
                1 => 0.0 - earlier,
                _ => earlier,
            }
        } else {
            let style = self.theme.floats[(r & 3) as usize];
            let magnitude = match style {
                FloatStyle::Tiny => (rest % 3) as f64,
                FloatStyle::Whole => (rest % 13) as f64,
                FloatStyle::Quarters => (rest % 33) as f64 / 4.0,
                FloatStyle::Decimal if roll < 4 => (rest % 101) as f64 / 10.0,
                FloatStyle::Decimal => (rest % 10_001) as f64 / 100.0,
                FloatStyle::Unit => 0.001 + 0.999 * unit(r),
                FloatStyle::Uniform => {
                    0.001 + unit(r) * if self.theme.shared & 1 == 0 { 100.0 } else { 1000.0 }
                }
                FloatStyle::Scaled => (1.0 + 9.0 * unit(r)) * SCALES[self.below(scales - 1)],
                FloatStyle::Round if roll < 3 => SCALES[rest as usize % scales],
                FloatStyle::Round => ROUND[rest as usize % ROUND.len()],
                FloatStyle::Constant => self.float_constant(roll, rest as usize),
                FloatStyle::Cluster => {
                    SCALES[4 + self.theme.shared as usize % (scales - 4)] + (rest % 17) as f64 / 4.0
                }
            };
            let negative = match self.theme.signs {
                Signs::Positive => false,
                Signs::Negative => true,
                Signs::Mixed => r & 64 != 0 && !matches!(style, FloatStyle::Cluster),
            };
            if negative { 0.0 - magnitude } else { magnitude }
        };
        self.floats[self.float_count % MAX_RECENT] = x;
        self.float_count += 1;
        x
    }

    fn float_constant(&self, roll: u64, pick: usize) -> f64 {
        let (floats, integers) = (self.hints.constants.floats, self.hints.constants.integers);
        let constant = if !floats.is_empty() {
            floats[pick % floats.len()]
        } else if !integers.is_empty() {
            integers[pick % integers.len()] as f64
        } else {
            0.0
        };
        // An epsilon or a sentinel in the source code is not an everyday value.
        if !(1e-6..=1e9).contains(&constant) {
            return ROUND[pick % ROUND.len()];
        }
        constant * [0.5, 2.0, 0.99, 1.01, 1.0, 1.0, 1.0, 1.0][roll as usize]
    }

    /// A float from `min` to `max`, both finite. The ends and round numbers are favoured.
    pub(crate) fn float_in(&mut self, min: f64, max: f64, single: bool) -> f64 {
        if self.is_simplest() {
            return 0.0_f64.clamp(min, max);
        }
        let r = self.next();
        // A weighted sum of the ends, because `max - min` may overflow.
        let between = |t: f64| min * (1.0 - t) + max * t;
        let uniform = between(unit(r));
        let x = match self.range_style(r) {
            0 => min,
            1 => max,
            2 => between(((r >> 4) % 8) as f64 / 8.0),
            3 => uniform.round(),
            4 => (uniform * 100.0).round() / 100.0,
            5 => {
                // Any order of magnitude that a very wide range holds.
                let (low, high) = (min.abs().min(max.abs()), min.abs().max(max.abs()));
                let low = if min <= 0.0 && 0.0 <= max { high.min(1.0) * 1e-3 } else { low };
                let bits = low.to_bits() + self.next() % (high.to_bits() - low.to_bits() + 1);
                f64::from_bits(bits).copysign(uniform)
            }
            6..=9 => self.float(single),
            _ => uniform,
        };
        let x = if min <= x && x <= max { x + 0.0 } else { uniform.clamp(min, max) };
        self.floats[self.float_count % MAX_RECENT] = if x.abs() <= 1e6 { x } else { 0.0 };
        self.float_count += 1;
        x
    }
}
