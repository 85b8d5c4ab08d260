//! `Input` for integers and floats.

use std::num::NonZero;

use super::{Drawable, Input, NumberMap, arrange_sorted};
use crate::generate::{Order, Source, Width};
use crate::value::{Float, Int, Value, Wide};

/// A number or bool of any type, as steps see it.
#[derive(Clone, Copy, Debug)]
pub enum Scalar {
    /// Any integer.
    Int(Wide),
    /// An `f32`, widened.
    Single(f64),
    /// An `f64`.
    Double(f64),
    /// A `bool`.
    Bool(bool),
}

impl Scalar {
    pub(crate) fn float(self) -> Option<f64> {
        match self {
            Self::Single(x) | Self::Double(x) => Some(x),
            _ => None,
        }
    }

    /// A float of the same width.
    pub(crate) fn with_float(self, x: f64) -> Self {
        if let Self::Single(_) = self { Self::Single(f64::from(x as f32)) } else { Self::Double(x) }
    }
}

/// A primitive integer or float: the type of a numeric step's operand.
pub trait Number: Input + Copy {
    #[doc(hidden)]
    fn scalar(self) -> Scalar;

    /// Draws an operand: small half of the time, and never so large that the follow-up is out of proportion.
    #[doc(hidden)]
    fn draw_operand(source: &mut Source) -> Self;
}

pub(crate) trait Integer: Number {
    const MIN: Wide;
    const MAX: Wide;
    fn wide(self) -> Wide;
    fn narrow(wide: Wide) -> Option<Self>;
}

/// Sizes and offsets stay below 2^13, as code allocates and loops by them.
const SIZE_BITS: u32 = 13;

/// `draw_many` for numbers, whose own draws already repeat.
macro_rules! draw_many_numbers {
    () => {
        // So that it is compiled only for the types that are used.
        #[inline]
        fn draw_many(source: &mut Source, count: usize) -> Vec<Self> {
            // A copy is quicker to get than zeroed memory, which passes by the allocator's cache.
            let zeros: &[Self] = &[0 as Self; 64];
            let mut result =
                if count <= 64 { zeros.split_at(count).0.to_vec() } else { vec![0 as Self; count] };
            let items = &mut result[..];
            let mut undrawn = &mut *items;
            while let [item, rest @ ..] = undrawn {
                *item = Self::draw(source);
                undrawn = rest;
            }
            if let Order::Any = source.theme.order {
                return result;
            }
            // Unoptimised, a plain Shell sort beats the standard one several times over.
            let mut gap = count;
            while gap > 1 {
                gap = if gap < 8 { 1 } else { gap / 4 + 1 };
                let mut i = gap;
                while i < count {
                    let (item, mut at) = (items[i], i);
                    while at >= gap && items[at - gap] > item {
                        items[at] = items[at - gap];
                        at -= gap;
                    }
                    items[at] = item;
                    i += 1;
                }
            }
            arrange_sorted(items, source);
            result
        }
    };
}

macro_rules! integers {
    ($($t:ident $bits:expr, $narrow:expr;)*) => {$(
        impl Integer for $t {
            const MIN: Wide = Wide::signed($t::MIN as i128);
            const MAX: Wide = Wide::unsigned($t::MAX as u128);

            #[inline(always)]
            fn wide(self) -> Wide {
                if $t::MIN == 0 { Wide::unsigned(self as u128) } else { Wide::signed(self as i128) }
            }

            #[inline(always)]
            fn narrow(wide: Wide) -> Option<Self> {
                // An unsigned type has no room below zero, and a signed one has one more than above.
                let fits = if $t::MIN == 0 {
                    !wide.negative & (wide.magnitude <= $t::MAX as u128)
                } else {
                    wide.magnitude <= $t::MAX as u128 + wide.negative as u128
                };
                if fits { Some(wide.bits() as Self) } else { None }
            }
        }

        impl Number for $t {
            fn scalar(self) -> Scalar {
                Scalar::Int(self.wide())
            }

            fn draw_operand(source: &mut Source) -> Self {
                let signed = $t::MIN != 0;
                let is_small = source.hints.narrow || $bits == SIZE_BITS;
                if source.is_symbolic && is_small {
                    source.note("the operand of a numeric step is at most 10 in size");
                    let least = Wide::signed(if signed { -10 } else { 0 });
                    return source.any_integer_in(least, Wide::signed(10)).bits() as Self;
                }
                let r = if source.is_symbolic { 1 } else { source.next() };
                if r & 1 == 0 || is_small {
                    let n = i128::from((r >> 8) % 11);
                    return if signed && r & 2 != 0 { -n as Self } else { n as Self };
                }
                Self::draw(source)
            }
        }

        impl Drawable for $t {
            #[inline(always)]
            fn draw(source: &mut Source) -> Self {
                if source.is_symbolic {
                    let bits = if source.hints.narrow || $bits == SIZE_BITS { $narrow + ($t::MIN != 0) as u32 } else { $t::BITS };
                    let root = const { if $bits == SIZE_BITS { None } else { Some($t::MAX.isqrt() as u128) } };
                    return source.any_integer($t::MIN != 0, bits, root) as Self;
                }
                let width = if source.hints.narrow {
                    const { &Width::new($t::MIN != 0, $narrow) }
                } else {
                    const { &Width::new($t::MIN != 0, $bits) }
                };
                if const { $bits < 64 } {
                    return source.short_integer(width) as Self;
                }
                let n = source.integer(width);
                // The top half of `u128` is out of an `i128`'s reach.
                if const { $t::MIN == 0 && $bits == 127 } && n >> 126 == 1 && source.one_in(2) {
                    (n | i128::MIN) as Self
                } else {
                    n as Self
                }
            }

            fn encode(&self) -> Value {
                let bounded = $bits == SIZE_BITS;
                let max = if bounded { Wide::unsigned(1 << SIZE_BITS) } else { <Self as Integer>::MAX };
                let min = if bounded && $t::MIN != 0 { max.negated() } else { <Self as Integer>::MIN };
                Value::Int(Int { value: self.wide(), min, max, bounded })
            }

            fn decode(value: &Value) -> Option<Self> {
                if let Value::Int(n) = value { Self::narrow(n.value) } else { None }
            }

            fn map_numbers(&mut self, map: &mut NumberMap<'_>) -> bool {
                let Some(Scalar::Int(wide)) = map(Scalar::Int(self.wide())) else { return false };
                let Some(n) = Self::narrow(wide) else { return false };
                *self = n;
                true
            }

            draw_many_numbers!();
        }

        impl Drawable for NonZero<$t> {
            fn draw(source: &mut Source) -> Self {
                Self::new($t::draw(source)).unwrap_or(const { Self::new(1).unwrap() })
            }

            fn encode(&self) -> Value {
                self.get().encode()
            }

            fn code(&self) -> String {
                format!("std::num::NonZero::new({self}).unwrap()")
            }

            fn decode(value: &Value) -> Option<Self> {
                Self::new($t::decode(value)?)
            }

            fn map_numbers(&mut self, map: &mut NumberMap<'_>) -> bool {
                let mut n = self.get();
                n.map_numbers(map) && Self::new(n).map(|n| *self = n).is_some()
            }
        }
    )*};
}

integers! {
        u8 8, 4; u16 16, 8; u32 32, 16; u64 64, 32; u128 127, 64; usize SIZE_BITS, SIZE_BITS;
        i8 7, 3; i16 15, 7; i32 31, 15; i64 63, 31; i128 127, 63; isize SIZE_BITS, SIZE_BITS;
}

macro_rules! floats {
    ($($t:ident $variant:ident $single:literal;)*) => {$(
        impl Number for $t {
            fn scalar(self) -> Scalar {
                Scalar::$variant(self.into())
            }

            fn draw_operand(source: &mut Source) -> Self {
                let x = source.float($single);
                // Within this bound `x.exp()` is a normal number, so expectations may use it.
                let bound = if $single { 64.0 } else { 512.0 };
                (x % bound + 0.0) as Self
            }
        }

        impl Drawable for $t {
            #[inline(always)]
            fn draw(source: &mut Source) -> Self {
                source.float($single) as Self
            }

            fn encode(&self) -> Value {
                Value::Float(Float { value: (*self).into(), single: $single, min: f64::NEG_INFINITY, max: f64::INFINITY })
            }

            fn decode(value: &Value) -> Option<Self> {
                match value {
                    Value::Float(x) => Some(x.value as Self),
                    Value::Int(n) => Some(n.value.to_f64() as Self),
                    _ => None,
                }
            }

            fn map_numbers(&mut self, map: &mut NumberMap<'_>) -> bool {
                let Some(Scalar::$variant(x)) = map(self.scalar()) else { return false };
                let overflowed = self.is_finite() && !(x as Self).is_finite();
                *self = x as Self;
                !overflowed
            }

            draw_many_numbers!();
        }
    )*};
}

floats! { f32 Single true; f64 Double false; }
