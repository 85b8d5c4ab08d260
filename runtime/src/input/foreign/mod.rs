//! `Input` for the types of other crates, each under a feature of its name, and for those of `std` that are made in the same way.
//!
//! Each is a row of `from_parts!` or `drawn_as!`, with a function that draws its edges.

#[cfg(feature = "num-bigint")]
mod bigint;
#[cfg(any(feature = "chrono", feature = "jiff", feature = "time"))]
mod calendar;
#[cfg(feature = "chrono")]
mod chrono;
mod containers;
#[cfg(feature = "rust_decimal")]
mod decimal;
#[cfg(feature = "jiff")]
mod jiff;
#[cfg(feature = "serde_json")]
mod json;
#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(feature = "rand")]
mod rng;
mod system;
#[cfg(feature = "time")]
mod time;
#[cfg(feature = "url")]
mod url;
#[cfg(feature = "uuid")]
mod uuid;

use std::fmt;
use std::ops::{Bound, RangeBounds};

#[cfg(feature = "rand")]
pub use rng::SeededRng;

use super::domain::{Domain, Ends};
use super::{Drawable, Input};
use crate::draw::Chooser;
use crate::value::{Value, WideInt};

/// A part whose draws lie in a range. A value from elsewhere may lie outside it.
#[derive(Clone, Copy)]
pub(super) struct Within<const MIN: i64, const MAX: i64>(pub(super) i64);

impl<const MIN: i64, const MAX: i64> Within<MIN, MAX> {
    fn of(n: impl Into<i64>) -> Self {
        Self(n.into())
    }

    fn get<T: TryFrom<i64>>(self) -> Option<T> {
        self.0.try_into().ok()
    }
}

impl<const MIN: i64, const MAX: i64> fmt::Debug for Within<MIN, MAX> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<const MIN: i64, const MAX: i64> Drawable for Within<MIN, MAX> {
    fn draw(chooser: &mut Chooser) -> Self {
        Self((MIN..=MAX).draw(chooser).unwrap_or(MIN))
    }

    fn encode(&self) -> Value {
        Domain::encode(&(MIN.min(self.0)..=MAX.max(self.0)), &self.0)
    }

    fn decode(value: &Value) -> Option<Self> {
        i64::decode(value).map(Self)
    }
}

type Nanos = Within<0, 999_999_999>;

/// Most times have no fraction of a second, or only milliseconds.
fn draw_nanos(chooser: &mut Chooser) -> Nanos {
    let any = Nanos::draw(chooser).0;
    Within(chooser.favour(&[0, 0, 0, 0, any, any - any % 1_000_000], 4))
}

/// A type's values as integers in the same order, so that a range of them can be drawn from.
struct Scale<T> {
    to: fn(&T) -> i128,
    from: fn(i128) -> Option<T>,
    /// What a draw is rounded to. The first is 1.
    units: &'static [i128],
}

impl<T: Input + PartialOrd> Scale<T> {
    fn draw(&self, ends: Ends<'_, T>, chooser: &mut Chooser) -> Option<T> {
        let end = |end| if let Bound::Included(end) | Bound::Excluded(end) = end { Some(end) } else { None };
        let (start, stop) = (end(ends.0), end(ends.1));
        // A default draw has the type's edges, and says how far an open range goes.
        let usual = (start.is_none() || stop.is_none() || chooser.sometimes(2)).then(|| T::draw(chooser));
        if usual.as_ref().is_some_and(|usual| ends.contains(usual)) {
            return usual;
        }
        let [low, high, usual] = [start, stop, usual.as_ref()].map(|end| end.map(self.to));
        let mirrored = |end: Option<i128>| Some(end?.saturating_add(end?.saturating_sub(usual?)));
        let (low, high) = (low.or(mirrored(high))?, high.or(mirrored(low))?);
        let drawn = chooser.integer_in(WideInt::signed(low), WideInt::signed(high.max(low))).bits() as i128;
        let round = drawn - drawn.rem_euclid(chooser.favour(self.units, 0));
        let candidates = [round, drawn, drawn - 1].into_iter().filter_map(self.from);
        candidates.chain(start.cloned()).find(|value| ends.contains(value))
    }
}

/// Makes the ranges of a type domains, given the fields of its [`Scale`].
macro_rules! ranged {
    ($($t:ty: $to:expr, $from:expr, $units:expr;)*) => {$(
        impl $crate::input::domain::Ranged for $t {
            #[inline]
            fn draw_in(ends: $crate::input::domain::Ends<'_, Self>, chooser: &mut Chooser) -> Option<Self> {
                super::Scale::<Self> { to: $to, from: $from, units: $units }.draw(ends, chooser)
            }
        }
    )*};
}
use ranged;

const SECOND: i128 = 1_000_000_000;
/// The units of a [`Scale`] of nanoseconds.
const TIME_UNITS: &[i128] = &[1, SECOND, SECOND, 60 * SECOND, 86_400 * SECOND];
