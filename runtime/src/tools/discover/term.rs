//! Arithmetic that can be both evaluated on a case and written as Rust, with the same result.

use std::borrow::Cow;

use super::types::USIZE;
use super::{Allowance, Execution, IntOrFloat, NoResult, NumberType, Variable};
use crate::support::CollectVec;
use crate::value::{Int, Value, WideInt};

/// An expression of one number type. A `NumberType` in a variant is the type that its value is cast from.
#[derive(Clone, Debug)]
pub(super) enum Term {
    /// The old output, or a leaf or an element of it.
    Old,
    /// The output for the appended elements alone.
    Appended,
    Operand(NumberType),
    AbsoluteOperand(NumberType),
    /// The operand to the power of the target's length.
    OperandPower(NumberType),
    OperandLength,
    TargetLength,
    Variable(usize, NumberType),
    Literal(usize),
    Negated(Box<Term>),
    Absolute(Box<Term>),
    /// An operator, or a method such as `min`.
    Binary(&'static str, Box<[Term; 2]>),
}

/// What terms stand for in one case.
#[derive(Clone, Copy)]
pub(super) struct TermValues<'a> {
    pub(super) old: &'a Value,
    pub(super) appended: Option<&'a Value>,
    pub(super) target: Option<&'a Value>,
    pub(super) variables: &'a [Variable],
    pub(super) execution: &'a Execution,
    pub(super) allowance: Allowance,
}

impl<'a> TermValues<'a> {
    #[inline]
    pub(super) fn variable(&self, at: usize) -> Option<Cow<'a, Value>> {
        self.variables[at].value(self.execution)
    }
}

/// How terms are written in one clause.
#[derive(Default)]
pub(super) struct TermNames<'a> {
    pub(super) old: &'a str,
    pub(super) appended: &'a str,
    pub(super) target: &'a str,
    pub(super) variables: &'a [Variable],
    pub(super) operand: &'a str,
    /// An unused name, for an element.
    pub(super) each: &'a str,
}

/// How tightly an expression binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Sum,
    Product,
    CastOrSign,
    Primary,
}

/// What `len()` returns for the value.
#[inline]
pub(super) fn length(value: &Value) -> usize {
    let bytes = |c: &Value| if let Value::Char(c) = c { c.len_utf8() } else { 1 };
    if value.is_text() { value.children().iter().map(bytes).sum() } else { value.children().len() }
}

impl Term {
    /// The variables that are numbers, and can be cast to `ty`.
    #[inline]
    pub(super) fn variables(variables: &[Variable], ty: NumberType) -> Vec<Self> {
        let numbers =
            variables.iter().enumerate().filter_map(|(at, variable)| Some((at, variable.number_type()?)));
        numbers.filter(|(_, from)| from.casts_to(ty)).map(|(at, from)| Self::Variable(at, from)).collect_vec()
    }

    #[inline]
    pub(super) fn join(&self, operator: &'static str, other: &Self) -> Self {
        Self::Binary(operator, Box::new([self.clone(), other.clone()]))
    }

    /// Whether `new` is the value of this term.
    #[inline]
    pub(super) fn gives(
        &self,
        new: &Value,
        values: &TermValues<'_>,
        ty: NumberType,
    ) -> Result<bool, NoResult> {
        values.allowance.is_same_number(IntOrFloat::of(new, ty)?, self.value(values, ty)?)
    }

    #[inline]
    fn value(&self, values: &TermValues<'_>, ty: NumberType) -> Result<IntOrFloat, NoResult> {
        let cast = |value: Option<&Value>| IntOrFloat::of(value.ok_or(NoResult::Invalid)?, ty);
        let count = |n: usize| IntOrFloat::of(&Value::position(n, n + 1), ty);
        let length_of = |list: Option<&Value>| list.map(length).ok_or(NoResult::Invalid);
        let apply = |a: IntOrFloat, operator, b| a.apply(operator, b, ty).ok_or(NoResult::Discarded);
        let operand = values.execution.operand.as_ref();
        match self {
            Self::Old => cast(Some(values.old)),
            Self::Appended => cast(values.appended),
            Self::Operand(_) => cast(operand),
            Self::AbsoluteOperand(_) => match operand {
                Some(Value::Int(n)) => {
                    cast(Some(&Value::Int(Int { value: WideInt::unsigned(n.value.magnitude), ..*n })))
                }
                Some(Value::Float(x)) => Ok(IntOrFloat::Float(x.value.abs())),
                _ => Err(NoResult::Invalid),
            },
            Self::OperandPower(_) => (0..length_of(values.target)?)
                .try_fold(count(1)?, |power, _| apply(power, "*", cast(operand)?)),
            Self::OperandLength => count(length_of(operand)?),
            Self::TargetLength => count(length_of(values.target)?),
            Self::Variable(at, _) => cast(values.variable(*at).as_deref()),
            Self::Literal(n) => count(*n),
            Self::Negated(term) => apply(count(0)?, "-", term.value(values, ty)?),
            Self::Absolute(term) => {
                let value = term.value(values, ty)?;
                apply(value, "max", apply(count(0)?, "-", value)?)
            }
            Self::Binary(operator, terms) => {
                apply(terms[0].value(values, ty)?, operator, terms[1].value(values, ty)?)
            }
        }
    }

    #[inline]
    pub(super) fn text(&self, names: &TermNames<'_>, ty: NumberType) -> String {
        self.text_within(Precedence::Sum, names, ty)
    }

    /// The text, in brackets if it binds less tightly than `context`.
    #[inline]
    fn text_within(&self, context: Precedence, names: &TermNames<'_>, ty: NumberType) -> String {
        use Precedence::{CastOrSign, Primary, Product, Sum};
        let cast = |text: String, from: NumberType| {
            if from == ty { (text, Primary) } else { (format!("{text} as {}", ty.0), CastOrSign) }
        };
        let part = |term: &Self, context| term.text_within(context, names, ty);
        let TermNames { operand, target, .. } = *names;
        let (text, precedence) = match self {
            Self::Old => (names.old.to_owned(), Primary),
            Self::Appended => (names.appended.to_owned(), Primary),
            Self::Operand(from) => cast(operand.to_owned(), *from),
            Self::AbsoluteOperand(from) => cast(format!("{operand}.abs()"), *from),
            Self::OperandPower(from) => {
                let (method, exponent) = if ty.is_float() { ("powi", "i32") } else { ("pow", "u32") };
                let base = part(&Self::Operand(*from), Primary);
                (format!("{base}.{method}({target}.len() as {exponent})"), Primary)
            }
            Self::OperandLength => cast(format!("{operand}.len()"), USIZE),
            Self::TargetLength => cast(format!("{target}.len()"), USIZE),
            Self::Variable(at, from) => cast(names.variables[*at].text.clone(), *from),
            Self::Literal(n) => (format!("{n}{}", if ty.is_float() { ".0" } else { "" }), Primary),
            Self::Negated(term) => (format!("-{}", part(term, Primary)), CastOrSign),
            Self::Absolute(term) => (format!("{}.abs()", part(term, Primary)), Primary),
            Self::Binary(operator, terms) => match (*operator, &**terms) {
                ("+" | "-", [a, b]) => (format!("{} {operator} {}", part(a, Sum), part(b, Product)), Sum),
                ("*" | "/" | "%", [a, b]) => {
                    (format!("{} {operator} {}", part(a, Product), part(b, CastOrSign)), Product)
                }
                (method, [a, b]) => (format!("{}.{method}({})", part(a, Primary), part(b, Sum)), Primary),
            },
        };
        if precedence < context { format!("({text})") } else { text }
    }
}
