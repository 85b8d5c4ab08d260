//! Computing with numbers and comparing values, as a pasted clause would.

use std::cmp::Ordering;

use super::NumberType;
use crate::engine::Tolerance;
use crate::value::{Value, WideInt};

/// Why a computation or a comparison has no result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum NoResult {
    /// A test would discard the case, or excuse the difference as rounding.
    Discarded,
    /// The clause would not mean what it says, as when a cast wraps. That refutes it.
    Invalid,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum IntOrFloat {
    Int(WideInt),
    Float(f64),
}

impl IntOrFloat {
    /// The value as a number of this type, unless a cast would change it.
    #[inline]
    pub(super) fn of(value: &Value, ty: NumberType) -> Result<Self, NoResult> {
        match value {
            _ if ty.is_float() => value.number().map(Self::Float).ok_or(NoResult::Invalid),
            Value::Int(n) if n.value.magnitude <= ty.limits()[!n.value.negative as usize].magnitude => {
                Ok(Self::Int(n.value))
            }
            _ => Err(NoResult::Invalid),
        }
    }

    /// Applies an operator, or a method such as `min`. A float that overflows `ty` has no result.
    ///
    /// Integers stay exact. A test would discard a case that overflows, but a clause that is false there is not a relation.
    #[inline]
    pub(super) fn apply(self, operator: &str, other: Self, ty: NumberType) -> Option<Self> {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Some(Self::Int(match operator {
                "+" => a.plus(b)?,
                "-" => a.minus(b)?,
                "*" => a.times(b)?,
                "/" => WideInt::new(a.negative != b.negative, a.magnitude.checked_div(b.magnitude)?),
                "%" => WideInt::new(a.negative, a.magnitude.checked_rem(b.magnitude)?),
                "saturating_sub" => a.minus(b)?.max(WideInt::ZERO),
                "abs_diff" => WideInt::unsigned(a.minus(b)?.magnitude),
                "min" => a.min(b),
                _ => a.max(b),
            })),
            (Self::Float(a), Self::Float(b)) => {
                let result = match operator {
                    "+" => a + b,
                    "-" => a - b,
                    "*" => a * b,
                    "/" => a / b,
                    "%" => a % b,
                    "min" => a.min(b),
                    _ => a.max(b),
                };
                let overflows = result.is_infinite() || (ty.0 == "f32" && (result as f32).is_infinite());
                (!overflows).then_some(Self::Float(result))
            }
            _ => None,
        }
    }
}

/// How far apart floats may be, in one case.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// Floats this close are equal.
    pub(super) tolerance: Tolerance,
    /// The largest absolute difference that rounding may explain. A case with such a difference is discarded.
    pub(super) rounding: f64,
}

impl Allowance {
    pub(super) const NONE: Self = Self { tolerance: Tolerance::new(Some(0.0), false), rounding: 0.0 };

    #[inline]
    fn compare_floats(self, a: f64, b: f64) -> Result<Ordering, NoResult> {
        match (a - b).abs() {
            _ if !a.is_finite() && !b.is_finite() => Err(NoResult::Discarded),
            // Infinity beside a huge number is overflow. Beside an ordinary one, a test would fail on it.
            f64::INFINITY if a.abs().min(b.abs()) > f32::MAX.sqrt().into() => Err(NoResult::Discarded),
            f64::INFINITY => a.partial_cmp(&b).ok_or(NoResult::Invalid),
            _ if self.tolerance.matches(a, b) => Ok(Ordering::Equal),
            gap if gap <= self.rounding => Err(NoResult::Discarded),
            _ => a.partial_cmp(&b).ok_or(NoResult::Invalid),
        }
    }

    /// Orders floats with the allowance, and all other values exactly.
    #[inline]
    pub(super) fn compare(self, a: &Value, b: &Value) -> Result<Ordering, NoResult> {
        match (a, b) {
            (Value::Float(a), Value::Float(b)) => self.compare_floats(a.value, b.value),
            _ => Ok(a.natural(b)),
        }
    }

    #[inline]
    pub(super) fn is_same_number(self, a: IntOrFloat, b: IntOrFloat) -> Result<bool, NoResult> {
        match (a, b) {
            (IntOrFloat::Int(a), IntOrFloat::Int(b)) => Ok(a == b),
            (IntOrFloat::Float(a), IntOrFloat::Float(b)) => Ok(self.compare_floats(a, b)?.is_eq()),
            _ => Err(NoResult::Invalid),
        }
    }

    #[inline]
    pub(super) fn is_same(self, a: &Value, b: &Value) -> Result<bool, NoResult> {
        match (a, b) {
            (Value::Float(a), Value::Float(b)) if a.value.is_nan() && b.value.is_nan() => Ok(true),
            (Value::Float(a), Value::Float(b)) => Ok(self.compare_floats(a.value, b.value)?.is_eq()),
            (Value::Int(a), Value::Int(b)) => Ok(a.value == b.value),
            _ if a.is_scalar() || matches!(a, Value::Sample(_)) => Ok(a == b),
            _ if a.variant() != b.variant() => Ok(false),
            _ => all_pairs(a.children().iter(), b.children(), |a, b| self.is_same(a, b)),
        }
    }
}

/// Whether two lists have the same length, and `holds` accepts each pair of their elements.
pub(super) fn all_pairs<'a>(
    mut old: impl ExactSizeIterator<Item = &'a Value>,
    new: &[Value],
    holds: impl Fn(&Value, &Value) -> Result<bool, NoResult>,
) -> Result<bool, NoResult> {
    let (mut is_alike, mut at) = (old.len() == new.len(), 0);
    while is_alike && let Some(old) = old.next() {
        is_alike = holds(old, &new[at])?;
        at += 1;
    }
    Ok(is_alike)
}

/// Unlike `!=`, this tells apart variants that were parsed from a text.
#[inline]
pub(super) fn differs(a: &Value, b: &Value) -> bool {
    Allowance::NONE.is_same(a, b) != Ok(true)
}

/// The largest magnitude of any number in the values.
#[inline]
pub(super) fn largest(mut values: &[Value]) -> f64 {
    let mut most = 0.0;
    // Unoptimised, this is several times faster than a fold.
    while let [value, rest @ ..] = values {
        most = value.number().map_or_else(|| largest(value.children()), f64::abs).max(most);
        values = rest;
    }
    most
}
