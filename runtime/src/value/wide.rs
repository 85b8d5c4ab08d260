//! An integer wide enough for every primitive one.
#![allow(clippy::needless_bitwise_bool, reason = "`&&` is a branch")]

use std::cmp::Ordering;
use std::fmt;

/// Sign and magnitude, so that `u128::MAX` and `i128::MIN` both fit. Zero is never negative.
///
/// Nothing here branches on a sign, as that would double, for each number, the paths that a proof must cover.
#[derive(Clone, Copy, Debug, Eq, Hash)]
#[allow(clippy::derived_hash_with_manual_eq, reason = "`eq` is the derived one without its branch")]
pub struct WideInt {
    pub(crate) negative: bool,
    pub(crate) magnitude: u128,
}

#[inline(always)]
const fn negated_if(condition: bool, bits: u128) -> u128 {
    let mask = -(condition as i128) as u128;
    (bits ^ mask).wrapping_sub(mask)
}

impl WideInt {
    pub(crate) const ZERO: Self = Self::unsigned(0);
    pub(crate) const ONE: Self = Self::unsigned(1);

    #[inline(always)]
    pub(crate) const fn new(negative: bool, magnitude: u128) -> Self {
        Self { negative: negative & (magnitude != 0), magnitude }
    }

    #[inline(always)]
    pub(crate) const fn unsigned(magnitude: u128) -> Self {
        Self { negative: false, magnitude }
    }

    #[inline(always)]
    pub(crate) const fn signed(n: i128) -> Self {
        Self { negative: n < 0, magnitude: negated_if(n < 0, n as u128) }
    }

    /// The low 128 bits in two's complement, which `as` narrows to any type that holds the number.
    #[inline(always)]
    pub(crate) const fn bits(self) -> u128 {
        negated_if(self.negative, self.magnitude)
    }

    pub(crate) const fn negated(self) -> Self {
        Self::new(!self.negative, self.magnitude)
    }

    pub(crate) fn plus(self, other: Self) -> Option<Self> {
        if (self.magnitude | other.magnitude) >> 126 == 0 {
            return Some(Self::signed(self.bits().wrapping_add(other.bits()) as i128));
        }
        Some(if self.negative == other.negative {
            Self { negative: self.negative, magnitude: self.magnitude.checked_add(other.magnitude)? }
        } else if self.magnitude >= other.magnitude {
            Self::new(self.negative, self.magnitude - other.magnitude)
        } else {
            Self::new(other.negative, other.magnitude - self.magnitude)
        })
    }

    pub(crate) fn minus(self, other: Self) -> Option<Self> {
        self.plus(other.negated())
    }

    pub(crate) fn times(self, other: Self) -> Option<Self> {
        if (self.magnitude | other.magnitude) >> 63 == 0 {
            return Some(Self::signed(self.bits().wrapping_mul(other.bits()) as i128));
        }
        Some(Self::new(self.negative != other.negative, self.magnitude.checked_mul(other.magnitude)?))
    }

    pub(crate) fn to_f64(self) -> f64 {
        f64::from_bits((self.magnitude as f64).to_bits() | (self.negative as u64) << 63)
    }

    /// Rounds towards zero, and saturates.
    pub(crate) fn from_f64(x: f64) -> Self {
        Self::new(x < 0.0, x.abs() as u128)
    }
}

impl PartialEq for WideInt {
    fn eq(&self, other: &Self) -> bool {
        (self.negative == other.negative) & (self.bits() == other.bits())
    }
}

impl Ord for WideInt {
    fn cmp(&self, other: &Self) -> Ordering {
        let is_less = |a: &Self, b: &Self| {
            (a.negative & !b.negative) | ((a.negative == b.negative) & (a.bits() < b.bits()))
        };
        u8::from(is_less(other, self)).cmp(&u8::from(is_less(self, other)))
    }
}

impl PartialOrd for WideInt {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for WideInt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.negative { "-" } else { "" }, self.magnitude)
    }
}

#[cfg(test)]
mod tests {
    use super::WideInt;

    #[crate::metamorphic(crate = crate, ensures(out))]
    fn agrees_with_i128(a: i64, b: i64) -> bool {
        let (a, b) = (i128::from(a), i128::from(b));
        let (x, y) = (WideInt::signed(a), WideInt::signed(b));
        x.plus(y) == Some(WideInt::signed(a + b))
            && x.minus(y) == Some(WideInt::signed(a - b))
            && x.times(y) == Some(WideInt::signed(a * b))
            && x.cmp(&y) == a.cmp(&b)
            && x.bits() as i128 == a
    }
}
