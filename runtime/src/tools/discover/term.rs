//! Arithmetic that can be both tried on a case and written as Rust, with the same result.

use std::borrow::Cow;

use super::Sighting;
use super::atom::Atom;
use super::shape::{Numeric, USIZE};
use crate::value::{Value, WideInt};

/// A number of the output's type.
#[derive(Clone, Debug)]
pub(super) enum Term {
    /// The source's output, or a part or an element of it.
    Old,
    /// The same for what was appended.
    Appended,
    Operand(Numeric),
    Atom(usize, Numeric),
    /// The length of the target, and that of what was appended to it.
    Length,
    AppendedLength,
    Literal(usize),
    Negated(Box<Term>),
    Absolute(Box<Term>),
    /// Only of the operand.
    Magnitude(Numeric),
    /// An operator, or a method such as `min`.
    Joined(&'static str, Box<[Term; 2]>),
    /// The operand to the power of the target's length.
    Power(Numeric),
}

/// What the terms stand for in one case.
#[derive(Clone, Copy)]
pub(super) struct Values<'a> {
    pub(super) old: &'a Value,
    pub(super) appended: Option<&'a Value>,
    pub(super) sighting: &'a Sighting,
    pub(super) atoms: &'a [Atom],
    pub(super) target: Option<&'a Value>,
}

impl<'a> Values<'a> {
    pub(super) fn atom(&self, at: usize) -> Option<Cow<'a, Value>> {
        self.atoms[at].value(self.sighting)
    }
}

/// The same in a clause.
pub(super) struct Words<'a> {
    pub(super) old: &'a str,
    pub(super) appended: &'a str,
    pub(super) operand: &'a str,
    pub(super) atoms: &'a [Atom],
    pub(super) target: &'a str,
    /// A free name for an element.
    pub(super) each: &'a str,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Number {
    Int(WideInt),
    Float(f64),
}

/// Why a term has no value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Lack {
    /// A test would discard the case, or put the difference down to rounding.
    Discarded,
    /// The clause would not mean what it says, as when a cast wraps.
    Wrong,
}

/// What `len()` gives.
pub(super) fn length(value: &Value) -> usize {
    let bytes = |c: &Value| if let Value::Char(c) = c { c.len_utf8() } else { 1 };
    if value.is_text() { value.children().iter().map(bytes).sum() } else { value.children().len() }
}

impl Number {
    /// The value as this type, unless a cast would change it.
    pub(super) fn of(value: &Value, own: Numeric) -> Result<Self, Lack> {
        match value {
            Value::Int(n) if !own.is_float() => Self::Int(n.value).within(own).or(Err(Lack::Wrong)),
            _ => value.number().filter(|_| own.is_float()).map(Self::Float).ok_or(Lack::Wrong),
        }
    }

    fn within(self, own: Numeric) -> Result<Self, Lack> {
        let fits = match self {
            Self::Int(n) => n.magnitude <= own.limits()[!n.negative as usize].magnitude,
            Self::Float(x) => {
                if own.0 == "f32" {
                    !(x as f32).is_infinite()
                } else {
                    !x.is_infinite()
                }
            }
        };
        if fits { Ok(self) } else { Err(Lack::Discarded) }
    }

    fn joined(self, operator: &str, other: Self) -> Option<Self> {
        Some(match (self, other) {
            (Self::Int(a), Self::Int(b)) => Self::Int(match operator {
                "+" => a.plus(b)?,
                "-" => a.minus(b)?,
                "*" => a.times(b)?,
                "/" => WideInt::new(a.negative != b.negative, a.magnitude.checked_div(b.magnitude)?),
                "%" => WideInt::new(a.negative, a.magnitude.checked_rem(b.magnitude)?),
                "saturating_sub" => a.minus(b)?.max(WideInt::ZERO),
                "abs_diff" => WideInt::unsigned(a.minus(b)?.magnitude),
                "min" => a.min(b),
                _ => a.max(b),
            }),
            (Self::Float(a), Self::Float(b)) => Self::Float(match operator {
                "+" => a + b,
                "-" => a - b,
                "*" => a * b,
                "/" => a / b,
                "%" => a % b,
                "min" => a.min(b),
                _ => a.max(b),
            }),
            _ => return None,
        })
    }
}

impl Term {
    pub(super) fn join(self, operator: &'static str, other: Self) -> Self {
        Self::Joined(operator, Box::new([self, other]))
    }

    pub(super) fn value(&self, values: &Values<'_>, own: Numeric) -> Result<Number, Lack> {
        let of = |value: Option<&Value>| Number::of(value.ok_or(Lack::Wrong)?, own);
        let count = |n: usize| of(Some(&Value::position(n, n + 1)));
        let operand = values.sighting.operand.as_ref();
        // Integers are exact. A test would discard a case that overflows, but one that is false there is no relation.
        let joined = |a: Number, operator, b| match a.joined(operator, b).ok_or(Lack::Discarded)? {
            float @ Number::Float(_) => float.within(own),
            exact @ Number::Int(_) => Ok(exact),
        };
        match self {
            Self::Old => of(Some(values.old)),
            Self::Appended => of(values.appended),
            Self::Operand(_) => of(operand),
            Self::Atom(at, _) => of(values.atom(*at).as_deref()),
            Self::Length => count(length(values.target.ok_or(Lack::Wrong)?)),
            Self::AppendedLength => count(length(operand.ok_or(Lack::Wrong)?)),
            Self::Literal(n) => count(*n),
            Self::Negated(term) => joined(count(0)?, "-", term.value(values, own)?),
            Self::Absolute(term) => {
                let value = term.value(values, own)?;
                joined(value, "max", joined(count(0)?, "-", value)?)
            }
            Self::Magnitude(_) => match operand {
                Some(Value::Int(n)) => of(Some(&Value::Int(crate::value::Int {
                    value: WideInt::unsigned(n.value.magnitude),
                    ..*n
                }))),
                other => other.and_then(Value::number).map(|x| Number::Float(x.abs())).ok_or(Lack::Wrong),
            },
            Self::Joined(operator, terms) => {
                joined(terms[0].value(values, own)?, operator, terms[1].value(values, own)?)
            }
            Self::Power(_) => (0..length(values.target.ok_or(Lack::Wrong)?))
                .try_fold(count(1)?, |power, _| joined(power, "*", of(operand)?)),
        }
    }

    /// Its text, and how tightly that binds: 0 for a sum, 1 a product, 2 a cast or a sign, 3 anything else.
    fn written(&self, words: &Words<'_>, own: Numeric) -> (String, u8) {
        let cast = |text: String, from: Numeric| {
            if from == own { (text, 3) } else { (format!("{text} as {}", own.0), 2) }
        };
        let part = |term: &Self, least| match term.written(words, own) {
            (text, binding) if binding < least => format!("({text})"),
            (text, _) => text,
        };
        match self {
            Self::Old => (words.old.to_owned(), 3),
            Self::Appended => (words.appended.to_owned(), 3),
            Self::Operand(from) => cast(words.operand.to_owned(), *from),
            Self::Atom(at, from) => cast(words.atoms[*at].text.clone(), *from),
            Self::Length => cast(format!("{}.len()", words.target), USIZE),
            Self::AppendedLength => cast(format!("{}.len()", words.operand), USIZE),
            Self::Literal(n) => (format!("{n}{}", if own.is_float() { ".0" } else { "" }), 3),
            Self::Negated(term) => (format!("-{}", part(term, 3)), 2),
            Self::Absolute(term) => (format!("{}.abs()", part(term, 3)), 3),
            Self::Magnitude(from) => cast(format!("{}.abs()", words.operand), *from),
            Self::Joined(name, terms) if name.len() > 1 => {
                (format!("{}.{name}({})", part(&terms[0], 3), part(&terms[1], 0)), 3)
            }
            Self::Joined(operator, terms) => {
                let binding = u8::from(matches!(*operator, "*" | "/" | "%"));
                (format!("{} {operator} {}", part(&terms[0], binding), part(&terms[1], binding + 1)), binding)
            }
            Self::Power(from) => {
                let (method, exponent) = if own.is_float() { ("powi", "i32") } else { ("pow", "u32") };
                (
                    format!(
                        "{}.{method}({}.len() as {exponent})",
                        part(&Self::Operand(*from), 3),
                        words.target
                    ),
                    3,
                )
            }
        }
    }

    pub(super) fn text(&self, words: &Words<'_>, own: Numeric) -> String {
        self.written(words, own).0
    }
}
