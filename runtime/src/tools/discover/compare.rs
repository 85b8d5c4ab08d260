//! Comparing values as a test would.

use std::cmp::Ordering;

use super::term::{Lack, Number};
use crate::engine::Tolerance;
use crate::value::Value;

/// How far apart floats may be, in one case.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// For a test to pass.
    pub(super) tolerance: Tolerance,
    /// Absolutely, for it to be put down to rounding. Such a case says nothing.
    pub(super) noise: f64,
}

impl Allowance {
    pub(super) const NONE: Self = Self { tolerance: Tolerance::new(Some(0.0), false), noise: 0.0 };

    pub(super) fn compare(self, new: Number, expected: Number) -> Result<Ordering, Lack> {
        match (new, expected) {
            (Number::Int(a), Number::Int(b)) => Ok(a.cmp(&b)),
            (Number::Float(a), Number::Float(b)) => match (a - b).abs() {
                _ if a.is_nan() && b.is_nan() => Err(Lack::Discarded),
                _ if a.is_infinite() || b.is_infinite() => Err(Lack::Discarded),
                _ if self.tolerance.matches(a, b) => Ok(Ordering::Equal),
                gap if gap <= self.noise => Err(Lack::Discarded),
                _ => a.partial_cmp(&b).ok_or(Lack::Wrong),
            },
            _ => Err(Lack::Wrong),
        }
    }

    pub(super) fn is_same(self, a: &Value, b: &Value) -> Result<bool, Lack> {
        match (a, b) {
            (Value::Float(a), Value::Float(b)) if a.value.is_nan() && b.value.is_nan() => Ok(true),
            (Value::Float(a), Value::Float(b)) => {
                self.compare(Number::Float(a.value), Number::Float(b.value)).map(Ordering::is_eq)
            }
            (Value::Int(a), Value::Int(b)) => Ok(a.value == b.value),
            _ if a.is_scalar() || matches!(a, Value::Sample(_)) => Ok(a == b),
            _ => Ok(a.variant() == b.variant()
                && all(a.children().iter(), b.children(), |a, b| self.is_same(a, b))?),
        }
    }
}

/// Whether the lists are as long as each other, and each pair of elements holds.
pub(super) fn all<'a>(
    mut old: impl ExactSizeIterator<Item = &'a Value>,
    new: &[Value],
    holds: impl Fn(&Value, &Value) -> Result<bool, Lack>,
) -> Result<bool, Lack> {
    let (mut is_alike, mut at) = (old.len() == new.len(), 0);
    while is_alike && let Some(old) = old.next() {
        is_alike = holds(old, &new[at])?;
        at += 1;
    }
    Ok(is_alike)
}

/// Unlike `!=`, it tells apart variants that were read from a text.
pub(super) fn differs(a: &Value, b: &Value) -> bool {
    Allowance::NONE.is_same(a, b) != Ok(true)
}

/// The largest magnitude of any number in it.
pub(super) fn largest(value: &Value) -> f64 {
    match value {
        Value::Float(x) => x.value.abs(),
        Value::Int(n) => n.value.magnitude as f64,
        _ => {
            let (parts, mut most, mut at) = (value.children(), 0.0, 0);
            // Unoptimised, this is several times faster than a fold.
            while at < parts.len() {
                most = largest(&parts[at]).max(most);
                at += 1;
            }
            most
        }
    }
}
