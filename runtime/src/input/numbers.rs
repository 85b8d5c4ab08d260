//! `Input` for integers and floats.

use std::any::Any;
use std::num::NonZero;

use super::number_types::NumbersIn;
use super::{Drawable, Input, arrange_sorted};
use crate::draw::{Chooser, IntType, SortOrder, fill};
use crate::value::{Float, Int, Value, WideInt};

/// A number or bool of any type, as steps see it.
#[derive(Clone, Copy, Debug)]
pub enum Scalar {
    Int(WideInt),
    /// An `f32`, widened.
    Single(f64),
    Double(f64),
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

type OwnNumberMap<'a> = dyn FnMut(&mut dyn OwnNumber) -> bool + 'a;

/// Changes each number and bool of a value.
pub struct NumberMap<'a> {
    /// Gives a primitive its new value, or `None` if it has none.
    pub(crate) scalar: &'a mut dyn FnMut(Scalar) -> Option<Scalar>,
    /// Changes another crate's number, and returns whether the result fits. With `None`, those stay as they are.
    #[cfg_attr(not(any(feature = "rust_decimal", feature = "num-bigint")), allow(dead_code))]
    pub(crate) own: Option<&'a mut OwnNumberMap<'a>>,
}

impl<'a> NumberMap<'a> {
    #[inline(always)]
    pub(crate) fn of_scalars(scalar: &'a mut dyn FnMut(Scalar) -> Option<Scalar>) -> Self {
        Self { scalar, own: None }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
}

/// A number with arithmetic of its own, such as a decimal.
pub trait OwnNumber: Any {
    /// False if the result does not fit, or the operand has another type.
    fn apply(&mut self, operation: Operation, operand: &dyn Any) -> bool;

    /// False if the result does not fit.
    fn negate(&mut self) -> bool;

    fn is_negative(&self) -> bool;
}

/// The operand of a numeric step, with its type erased.
#[derive(Clone, Copy)]
pub enum Amount<'a> {
    Scalar(Scalar),
    Own(&'a dyn OwnNumber),
}

/// The type of a numeric step's operand: a [`Number`], or the `Decimal`, `BigInt` or `BigUint` of a Cargo feature.
pub trait Arithmetic: Input {
    #[doc(hidden)]
    fn amount(&self) -> Amount<'_>;

    #[doc(hidden)]
    fn draw_amount(chooser: &mut Chooser) -> Self;
}

#[diagnostic::do_not_recommend]
impl<N: Number> Arithmetic for N {
    #[inline(always)]
    fn amount(&self) -> Amount<'_> {
        Amount::Scalar(self.scalar())
    }

    #[inline(always)]
    fn draw_amount(chooser: &mut Chooser) -> Self {
        Self::draw_operand(chooser)
    }
}

/// A primitive integer or float.
pub trait Number: Input + Copy {
    #[doc(hidden)]
    fn scalar(self) -> Scalar;

    /// Draws an operand: small half of the time, and never so large that the follow-up is out of proportion.
    #[doc(hidden)]
    fn draw_operand(chooser: &mut Chooser) -> Self;
}

pub(crate) trait Integer: Number {
    const TYPE: IntType;
    const MIN: WideInt;
    const MAX: WideInt;
    fn wide(self) -> WideInt;
    fn narrow(wide: WideInt) -> Option<Self>;
}

/// `draw_many` and `draw_array` for numbers, whose own draws already repeat.
macro_rules! draw_many_numbers {
    () => {
        // `inline` compiles them only for the types that are used.
        #[inline]
        fn draw_many(chooser: &mut Chooser, count: usize) -> Vec<Self> {
            // A copy is quicker to get than zeroed memory, which bypasses the allocator's cache.
            let zeros: &[Self] = &[0 as Self; 64];
            let mut items =
                if count <= 64 { zeros.split_at(count).0.to_vec() } else { vec![0 as Self; count] };
            Self::draw_into(items.as_mut_slice(), chooser);
            items
        }

        #[inline]
        fn draw_array<const N: usize>(chooser: &mut Chooser) -> [Self; N] {
            let mut items = [0 as Self; N];
            Self::draw_into(&mut items, chooser);
            items
        }
    };
}

/// A primitive number, whose lists are drawn in place.
trait DrawnInto: Sized {
    fn draw_into(items: &mut [Self], chooser: &mut Chooser);
}

macro_rules! drawn_into {
    ($t:ident, |$items:ident, $chooser:ident| $fill:expr, $sort:expr) => {
        impl DrawnInto for $t {
            #[inline]
            fn draw_into($items: &mut [Self], $chooser: &mut Chooser) {
                if !$fill {
                    let mut undrawn = &mut *$items;
                    while let [item, rest @ ..] = undrawn {
                        *item = Self::draw($chooser);
                        undrawn = rest;
                    }
                }
                if !matches!($chooser.theme.order, SortOrder::Any) {
                    $sort;
                    arrange_sorted($items, $chooser);
                }
            }
        }
    };
}

/// Unoptimised, a plain Shell sort beats the standard one several times over.
macro_rules! shell_sort {
    ($items:ident) => {{
        let (count, mut gap) = ($items.len(), $items.len());
        while gap > 1 {
            gap = if gap < 8 { 1 } else { gap / 4 + 1 };
            let mut i = gap;
            while i < count {
                let (item, mut at) = ($items[i], i);
                while at >= gap {
                    let below = at - gap;
                    let other = $items[below];
                    if other > item { ($items[at], at) = (other, below) } else { break }
                }
                $items[at] = item;
                i += 1;
            }
        }
    }};
}

macro_rules! integers {
    ($is_size:literal: $($t:ident)*) => {$(
        impl Integer for $t {
            const TYPE: IntType = IntType::new($t::MIN != 0, $t::BITS, $is_size);
            const MIN: WideInt = WideInt::signed($t::MIN as i128);
            const MAX: WideInt = WideInt::unsigned($t::MAX as u128);

            #[inline(always)]
            fn wide(self) -> WideInt {
                if $t::MIN == 0 { WideInt::unsigned(self as u128) } else { WideInt::signed(self as i128) }
            }

            #[inline(always)]
            fn narrow(wide: WideInt) -> Option<Self> {
                // An unsigned type has no values below zero, and a signed type has one more below zero than above.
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

            fn draw_operand(chooser: &mut Chooser) -> Self {
                match chooser.small_operand(&Self::TYPE) {
                    Some(small) => small as Self,
                    None => Self::draw(chooser),
                }
            }
        }

        impl Drawable for $t {
            #[inline(always)]
            fn draw(chooser: &mut Chooser) -> Self {
                if $is_size && chooser.theme.extremes > 0 && chooser.next() & 15 < chooser.theme.extremes {
                    chooser.integer(&const { IntType::new($t::MIN != 0, $t::BITS, false) }) as Self
                } else if const { Self::TYPE.is_short() } {
                    chooser.short_integer(&Self::TYPE) as Self
                } else {
                    chooser.integer(&Self::TYPE) as Self
                }
            }

            fn encode(&self) -> Value {
                let bounded = $is_size;
                let max = if bounded { WideInt::unsigned(1 << IntType::SIZE_BITS) } else { <Self as Integer>::MAX };
                let min = if bounded && $t::MIN != 0 { max.negated() } else { <Self as Integer>::MIN };
                Value::Int(Int { value: self.wide(), min, max, bounded })
            }

            fn decode(value: &Value) -> Option<Self> {
                if let Value::Int(n) = value { Self::narrow(n.value) } else { None }
            }

            fn map_numbers(&mut self, map: &mut NumberMap<'_>) -> bool {
                let Some(Scalar::Int(wide)) = (map.scalar)(Scalar::Int(self.wide())) else { return false };
                let Some(n) = Self::narrow(wide) else { return false };
                *self = n;
                true
            }

            draw_many_numbers!();
        }

        drawn_into!(
            $t,
            |items, chooser| fill(items, chooser, &Self::TYPE),
            if cfg!(debug_assertions) { shell_sort!(items) } else { items.sort_unstable() }
        );

        impl<D> NumbersIn<D> for NonZero<$t> {
            type Found = $t;
        }

        impl Drawable for NonZero<$t> {
            fn draw(chooser: &mut Chooser) -> Self {
                Self::new($t::draw(chooser)).unwrap_or(const { Self::new(1).unwrap() })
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

integers!(false: u8 u16 u32 u64 u128 i8 i16 i32 i64 i128);
integers!(true: usize isize);

macro_rules! floats {
    ($($t:ident $variant:ident $single:literal;)*) => {$(
        impl Number for $t {
            fn scalar(self) -> Scalar {
                Scalar::$variant(self.into())
            }

            fn draw_operand(chooser: &mut Chooser) -> Self {
                let x = chooser.float($single);
                // Within this bound `x.exp()` is a normal number, so expectations may use it.
                let bound = if $single { 64.0 } else { 512.0 };
                (x % bound + 0.0) as Self
            }
        }

        impl Drawable for $t {
            #[inline(always)]
            fn draw(chooser: &mut Chooser) -> Self {
                chooser.any_float($single) as Self
            }

            fn encode(&self) -> Value {
                Value::Float(Float { value: (*self).into(), single: $single, min: f64::NEG_INFINITY, max: f64::INFINITY })
            }

            fn code(&self) -> String {
                let sign = if self.is_sign_negative() { "-" } else { "" };
                match self {
                    x if x.is_finite() => format!("{x:?}"),
                    x => format!("{sign}{}::{}", stringify!($t), if x.is_nan() { "NAN" } else { "INFINITY" }),
                }
            }

            fn decode(value: &Value) -> Option<Self> {
                match value {
                    Value::Float(x) => Some(x.value as Self),
                    Value::Int(n) => Some(n.value.to_f64() as Self),
                    _ => None,
                }
            }

            fn map_numbers(&mut self, map: &mut NumberMap<'_>) -> bool {
                let Some(Scalar::$variant(x)) = (map.scalar)(self.scalar()) else { return false };
                let overflowed = self.is_finite() && !(x as Self).is_finite();
                *self = x as Self;
                !overflowed
            }

            draw_many_numbers!();
        }

        drawn_into!($t, |items, chooser| false, shell_sort!(items));
    )*};
}

floats! { f32 Single true; f64 Double false; }
