//! Drawing integers.

use super::Chooser;
use crate::value::WideInt;

/// The part of an integer type that default draws use.
#[derive(Clone, Copy, Debug)]
pub(super) struct Width {
    pub(super) signed: bool,
    /// The bits of the largest magnitude, at most 127.
    pub(super) bits: u32,
    pub(super) max: i128,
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
    pub(super) full: Width,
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

impl Chooser {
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
        self.note_integer(n.bits() as i128);
        n
    }
}
