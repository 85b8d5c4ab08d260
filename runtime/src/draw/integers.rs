//! Drawing integers.

use super::Chooser;
use super::chooser::MAX_RECENT;
use super::theme::Signs;
use crate::value::WideInt;

/// A way to draw integers.
#[derive(Clone, Copy, Debug)]
pub(crate) enum IntStyle {
    /// Any magnitude below this.
    Below(u16),
    /// Powers of two and ten, their multiples and their neighbours.
    Round,
    /// Literals in the function's source code, their multiples and their neighbours.
    Constant,
    /// At or near the type's limits.
    Limit,
    /// Any number of bits.
    Bits,
    /// Anywhere in the type.
    Uniform,
    /// Close together, far from zero.
    Cluster,
}

impl IntStyle {
    pub(super) const TINY: Self = Self::Below(3);
    pub(super) const SMALL: Self = Self::Below(13);
    pub(super) const MEDIUM: Self = Self::Below(101);

    /// Common styles are listed more than once. The earliest cases use only the first four.
    pub(super) const ALL: &[Self] = {
        use IntStyle::{Below, Bits, Cluster, Constant, Limit, Round, Uniform};
        let (tiny, small, medium) = (Self::TINY, Self::SMALL, Self::MEDIUM);
        let (large, larger) = (Below(301), Below(1001));
        &[
            tiny, small, small, tiny, small, small, medium, large, larger, Round, Round, Constant, Constant,
            Limit, Bits, Bits, Uniform, Cluster,
        ]
    };
}

/// The part of an integer type that default draws use.
#[derive(Clone, Copy, Debug)]
pub(super) struct Width {
    signed: bool,
    /// The bits of the largest magnitude, at most 127.
    pub(super) bits: u32,
    max: i128,
}

impl Width {
    const fn new(signed: bool, bits: u32) -> Self {
        Self { signed, bits, max: i128::MAX >> (127 - bits) }
    }
}

/// What the draws need to know about an integer type.
#[derive(Debug)]
#[cfg_attr(not(feature = "_tools"), allow(dead_code))]
pub(crate) struct IntType {
    /// The bits of the whole type, with any sign.
    pub(super) bits: u32,
    pub(super) signed: bool,
    /// The square root of its largest value.
    pub(super) root: u128,
    /// Whether it is `usize` or `isize`.
    pub(super) is_size: bool,
    full: Width,
    /// Half of the bits, which are used where overflow would go unnoticed.
    pub(super) narrow: Width,
}

impl IntType {
    /// Sizes and offsets stay below 2^13, because code uses them to allocate and to loop.
    pub(crate) const SIZE_BITS: u32 = 13;

    pub(crate) const fn new(signed: bool, bits: u32, is_size: bool) -> Self {
        let (full, narrow) = match bits - signed as u32 {
            _ if is_size => (Self::SIZE_BITS, Self::SIZE_BITS),
            128 => (127, 64),
            magnitude => (magnitude, magnitude / 2),
        };
        let root = (u128::MAX >> (128 - bits + signed as u32)).isqrt();
        let (full, narrow) = (Width::new(signed, full), Width::new(signed, narrow));
        Self { bits, signed, root, is_size, full, narrow }
    }

    /// Whether its draws fit an `i64`.
    pub(crate) const fn is_short(&self) -> bool {
        self.full.bits < 64
    }
}

static POWERS_OF_TEN: [i128; 39] = {
    let (mut powers, mut i) = ([1; 39], 1);
    while i < powers.len() {
        powers[i] = powers[i - 1] * 10;
        i += 1;
    }
    powers
};

/// How a repeated number changes, as bits to flip and a step to add: plus one, minus one, negated, or not at all.
static REPEATS: [(i8, i8); 8] = [(0, 1), (0, -1), (-1, 1), (0, 0), (0, 0), (0, 0), (0, 0), (0, 0)];

/// Defines a method that draws an integer, and does its arithmetic in `$t`, which must hold the whole width.
macro_rules! integer {
    ($name:ident, $t:ident) => {
        fn $name(&mut self, width: &Width) -> $t {
            let (r, max) = (self.next(), width.max as $t);
            let rest = r >> 16;
            let mut n = if r >> 2 & 15 < self.theme.repeats && self.int_count > 0 {
                let known = if self.int_count < MAX_RECENT { self.int_count } else { MAX_RECENT };
                let earlier = self.ints[((rest as usize & 0xFFFF) * known) >> 16] as $t;
                let (flip, step) = REPEATS[(r >> 8 & 7) as usize];
                let n = (earlier ^ flip as $t).wrapping_add(step as $t);
                if n < 0 && !width.signed { !n } else { n }
            } else {
                let style = self.theme.ints[(r & 3) as usize];
                let magnitude = match style {
                    IntStyle::Below(count) => (((rest & 0xFFFF_FFFF) * count as u64) >> 32) as $t,
                    IntStyle::Limit => max - if r >> 8 & 7 < 5 { 0 } else { (rest % 3) as $t },
                    IntStyle::Uniform | IntStyle::Bits => {
                        let bits = width.bits;
                        let random = if bits > 40 { self.many_bits() as $t } else { rest as $t };
                        let dropped =
                            if let IntStyle::Bits = style { ((r >> 56) as u32 * bits) >> 8 } else { 0 };
                        (random & max) >> dropped
                    }
                    IntStyle::Cluster => {
                        let dropped = ((self.theme.shared & 255) as u32 * width.bits) >> 8;
                        ((self.theme.shared >> 8) as $t & max >> dropped) ^ (rest & 7) as $t
                    }
                    IntStyle::Round | IntStyle::Constant => {
                        self.round_or_constant(style, width.bits, r >> 8 & 7, rest) as $t & $t::MAX
                    }
                };
                // All ones to negate. A branch here would be mispredicted half of the time.
                let sign = match self.theme.signs {
                    _ if !width.signed => 0,
                    Signs::Positive => 0,
                    Signs::Negative => -1,
                    Signs::Mixed if matches!(style, IntStyle::Cluster) => {
                        ((self.theme.shared << 55) as i64 >> 63) as $t
                    }
                    Signs::Mixed => ((r << 57) as i64 >> 63) as $t,
                };
                if let IntStyle::Limit = style { magnitude ^ sign } else { (magnitude ^ sign) - sign }
            };
            if n > max || n < !max {
                n &= max;
            }
            self.ints[self.int_count & (MAX_RECENT - 1)] = n as i128;
            self.int_count += 1;
            n
        }
    };
}

impl Chooser {
    integer!(themed_i128, i128);
    // Most types fit, and a machine word takes far fewer instructions.
    integer!(themed_i64, i64);

    /// An integer of a type for which [`IntType::is_short`] holds.
    #[inline(always)]
    pub(crate) fn short_integer(&mut self, ty: &IntType) -> i64 {
        if_solved!(self, self.any_integer(ty) as i64);
        self.themed_i64(if self.hints.narrow { &ty.narrow } else { &ty.full })
    }

    /// The bits of an integer of any type.
    #[inline(always)]
    pub(crate) fn integer(&mut self, ty: &IntType) -> i128 {
        if_solved!(self, self.any_integer(ty));
        let n = self.themed_i128(if self.hints.narrow { &ty.narrow } else { &ty.full });
        // An `i128` cannot hold the top half of `u128`, so that bit is set separately.
        if !ty.signed && n >> 126 == 1 && self.one_in(2) { n | i128::MIN } else { n }
    }

    /// An operand of at most 10 in size, or `None` if the operand is to be drawn as any other integer is.
    pub(crate) fn small_operand(&mut self, ty: &IntType) -> Option<i128> {
        let must_be_small = self.hints.narrow || ty.is_size;
        if_solved!(self, must_be_small.then(|| self.any_small_operand(ty)));
        let r = self.next();
        let n = ((r >> 8) % 11) as i128;
        if r & 1 == 0 || must_be_small { Some(if ty.signed && r & 2 != 0 { -n } else { n }) } else { None }
    }

    fn many_bits(&mut self) -> i128 {
        (self.next() as i128) << 63 ^ self.next() as i128
    }

    /// A round number or a literal from the source code, or a multiple or neighbour of one.
    fn round_or_constant(&self, style: IntStyle, bits: u32, roll: u64, rest: u64) -> i128 {
        let constants = self.hints.constants.integers;
        let pick = (rest >> 12) as u32;
        // Small powers matter most, so half of the draws stay below 2^17.
        let bits = if rest & 256 == 0 && bits > 17 { 17 } else { bits };
        let base = match style {
            IntStyle::Constant if !constants.is_empty() => {
                constants[pick as usize % constants.len()] as i128 & i128::MAX
            }
            _ if rest & 512 == 0 => 1 << (pick % bits),
            _ => POWERS_OF_TEN[(pick % (bits * 3 / 10 + 1)) as usize],
        };
        match roll {
            0 if base > 0 => base - 1,
            1 if base < i128::MAX => base + 1,
            2 | 3 if base < 1 << 120 => base * (2 + (rest & 255) % 9) as i128,
            _ => base,
        }
    }

    /// An integer from `min` to `max`, which must be in order. The ends and round numbers are favoured.
    pub(crate) fn integer_in(&mut self, min: WideInt, max: WideInt) -> WideInt {
        if_solved!(self, self.any_integer_in(min, max));
        if self.is_simplest() {
            return WideInt::ZERO.clamp(min, max);
        }
        let span = max.bits().wrapping_sub(min.bits());
        let r = self.next();
        let near = (u128::from(r >> 8) % 4).min(span);
        let offset = match self.range_style(r) {
            0 => 0,
            1 => span,
            2 => near,
            3 => span - near,
            roll => {
                if roll < 10 {
                    let bits = (128 - min.magnitude.max(max.magnitude).leading_zeros()).clamp(1, 127);
                    let themed = WideInt::signed(self.themed_i128(&Width::new(min.negative, bits)));
                    if min <= themed && themed <= max {
                        return themed;
                    }
                }
                let random = u128::from(self.next()) << 64 | u128::from(self.next());
                let offset = span.checked_add(1).map_or(random, |count| random % count);
                if roll == 10 { offset >> ((r >> 16) % 64) } else { offset }
            }
        };
        let n = min.plus(WideInt::unsigned(offset)).unwrap_or(max);
        self.ints[self.int_count % MAX_RECENT] = n.bits() as i128;
        self.int_count += 1;
        n
    }
}
