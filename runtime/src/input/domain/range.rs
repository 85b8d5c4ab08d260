//! Ranges as domains.

use std::num::NonZero;
use std::ops::{Bound, Range, RangeBounds, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};
use std::time::Duration;

use super::Domain;
use crate::draw::Chooser;
use crate::input::{Drawable, Input, Integer};
use crate::value::{Int, Value, WideInt};

pub(in crate::input) type Ends<'a, T> = (Bound<&'a T>, Bound<&'a T>);

/// A type whose ranges are domains.
pub trait Ranged: Input + PartialOrd + Sync {
    fn draw_in(ends: Ends<'_, Self>, chooser: &mut Chooser) -> Option<Self>;

    fn encode_in(&self, _ends: Ends<'_, Self>) -> Value {
        self.encode()
    }
}

macro_rules! ranges {
    ($($range:ident)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Ranged> Domain<T> for $range<T> {
            fn draw(&self, chooser: &mut Chooser) -> Option<T> {
                T::draw_in((self.start_bound(), self.end_bound()), chooser)
            }

            fn as_sync(&self) -> Option<&(dyn Domain<T> + Sync)> {
                Some(self)
            }

            fn contains(&self, value: &T) -> bool {
                RangeBounds::contains(self, value)
            }

            fn encode(&self, value: &T) -> Value {
                value.encode_in((self.start_bound(), self.end_bound()))
            }

            fn decode(&self, value: &Value) -> Option<T> {
                T::decode(value)
            }
        }
    )*};
}

ranges!(Range RangeInclusive RangeFrom RangeTo RangeToInclusive);

/// The first and last integer of a range, or `None` if it is empty.
fn closed<T>(
    (start, end): Ends<'_, T>,
    wide: fn(&T) -> WideInt,
    limits: (WideInt, WideInt),
) -> Option<(WideInt, WideInt)> {
    let min = if let Bound::Included(start) = start { wide(start) } else { limits.0 };
    let max = match end {
        Bound::Included(end) => wide(end),
        Bound::Excluded(end) => wide(end).minus(WideInt::ONE)?,
        Bound::Unbounded => limits.1,
    };
    (min <= max).then_some((min, max))
}

macro_rules! integers {
    ($($t:ident)*) => {$(
        integers!(@one $t, $t, |n| n.wide(), Some);
        integers!(@one NonZero<$t>, $t, |n| n.get().wide(), |n| NonZero::new(if n == 0 { 1 } else { n }));
    )*};
    (@one $t:ty, $base:ident, $wide:expr, $wrap:expr) => {
        impl Ranged for $t {
            #[inline]
            fn draw_in(ends: Ends<'_, Self>, chooser: &mut Chooser) -> Option<Self> {
                let (min, max) = closed(ends, $wide, (<$base as Integer>::MIN, <$base as Integer>::MAX))?;
                $base::narrow(chooser.integer_in(min, max)).and_then($wrap)
            }

            #[inline]
            fn encode_in(&self, ends: Ends<'_, Self>) -> Value {
                let wide: fn(&Self) -> WideInt = $wide;
                let value = wide(self);
                let (min, max) = closed(ends, wide, (<$base as Integer>::MIN, <$base as Integer>::MAX)).unwrap_or((value, value));
                Value::Int(Int { value, min, max, bounded: true })
            }
        }
    };
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! floats {
    ($($t:ident $single:literal)*) => {$(
        impl Ranged for $t {
            #[inline]
            fn draw_in((start, end): Ends<'_, Self>, chooser: &mut Chooser) -> Option<Self> {
                // A missing end is as far out as default draws go, and an infinite end is the largest finite float.
                let (low, high) = (bound(start), bound(end));
                let min = low.unwrap_or_else(|| high.map_or(-1e6, |high| (high * 2.0).min(0.0) - 1e6)).max(Self::MIN);
                let max = high.unwrap_or((min * 2.0).max(0.0) + 1e6).min(Self::MAX);
                let open = matches!(end, Bound::Excluded(&end) if end == max);
                if min > max || (open && min == max) {
                    return None;
                }
                let x = chooser.float_in(min.into(), max.into(), $single) as Self;
                // This stays clear of the excluded end, as the first rounding would carry its neighbour onto it.
                let inside = max - (max / 1024.0 - min / 1024.0);
                Some(if x < max || !open { x } else if inside < max { inside } else { min })
            }

            #[inline]
            fn encode_in(&self, (start, end): Ends<'_, Self>) -> Value {
                let mut value = self.encode();
                if let Value::Float(x) = &mut value {
                    x.min = bound(start).map_or(x.min, f64::from).min(x.value);
                    x.max = bound(end).map_or(x.max, f64::from).max(x.value);
                }
                value
            }
        }
    )*};
}

floats!(f32 true f64 false);

fn bound<T: Copy>(end: Bound<&T>) -> Option<T> {
    match end {
        Bound::Included(x) | Bound::Excluded(x) => Some(*x),
        Bound::Unbounded => None,
    }
}

impl Ranged for char {
    #[inline]
    fn draw_in(ends: Ends<'_, Self>, chooser: &mut Chooser) -> Option<Self> {
        let code = |c: &char| u32::from(*c).wide();
        let (min, max) = closed(ends, code, (WideInt::ZERO, code(&char::MAX)))?;
        if let Some(themed) = chooser.themed_character(&|c| RangeBounds::<Self>::contains(&ends, &c), 2) {
            return Some(themed);
        }
        // A surrogate is not a char, so it is replaced by the start of the range.
        Self::from_u32(chooser.integer_in(min, max).magnitude as u32).or(Self::from_u32(min.magnitude as u32))
    }
}

impl Ranged for Duration {
    #[inline]
    fn draw_in(ends: Ends<'_, Self>, chooser: &mut Chooser) -> Option<Self> {
        let nanos = |duration: &Self| WideInt::unsigned(duration.as_nanos());
        let (min, max) = closed(ends, nanos, (WideInt::ZERO, nanos(&Self::MAX)))?;
        let drawn = chooser.integer_in(min, max).magnitude;
        let unit = chooser.favour(&[1, 1_000_000, 1_000_000_000], 0);
        let round = drawn - drawn % unit;
        let nanos = round.max(min.magnitude);
        Some(Self::new((nanos / 1_000_000_000) as u64, (nanos % 1_000_000_000) as u32))
    }
}
