//! How one leaf of the new output may follow from the old: checking that in a case, and writing it in a clause.

use std::cmp::Ordering;

use super::compare::all_pairs;
use super::term::length;
use super::types::USIZE;
use super::{Leaf, NoResult, NumberType, Term, TermNames, TermValues};
use crate::input::Drawable;
use crate::support::sort_by;
use crate::value::{Int, Value, WideInt};

/// The variants before `Permuted` are *equations*, which say what the new leaf is. The others only constrain it.
#[derive(Clone, Debug)]
pub(super) enum LeafRule {
    Same,
    Number(Term, NumberType),
    /// `!old`, `old && appended` or `old || appended`.
    Logic(&'static str),
    /// The old elements, each mapped by the term if there is one. The flag reverses their order.
    Each(Option<(Term, NumberType)>, bool),
    /// The old elements, followed by the output for the appended ones.
    Concatenated,
    /// The old elements, in any order.
    Permuted,
    /// The term gives the new measure from the old measure.
    Measured(Measure, Term),
    /// The leaf, or its length, moves only in this direction. The flag says that it always moves.
    Monotonic(Ordering, bool),
    /// The leaf, or its length, moves by at most one.
    WithinOne,
    ContainsOperand,
}

/// A number that summarises a collection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Measure {
    Length,
    Sum(NumberType),
    Product(NumberType),
}

impl Measure {
    #[inline]
    pub(super) fn number_type(self) -> NumberType {
        if let Self::Sum(ty) | Self::Product(ty) = self { ty } else { USIZE }
    }

    #[inline]
    fn of(self, list: &Value) -> Result<Value, NoResult> {
        let (start, combine): (_, fn(WideInt, WideInt) -> Option<WideInt>) = match self {
            Self::Length => return Ok(length(list).encode()),
            Self::Sum(_) => (WideInt::ZERO, WideInt::plus),
            Self::Product(_) => (WideInt::ONE, WideInt::times),
        };
        let add = |total, item: &Value| if let Value::Int(n) = item { combine(total, n.value) } else { None };
        let [min, max] = self.number_type().limits();
        let total = list.children().iter().try_fold(start, add).filter(|total| (min..=max).contains(total));
        total.map(|value| Value::Int(Int { value, min, max, bounded: false })).ok_or(NoResult::Discarded)
    }

    #[inline]
    fn text(self, list: &str) -> String {
        match self {
            Self::Length => format!("{list}.len()"),
            Self::Sum(ty) => format!("{list}.iter().sum::<{}>()", ty.0),
            Self::Product(ty) => format!("{list}.iter().product::<{}>()", ty.0),
        }
    }
}

impl LeafRule {
    #[inline]
    pub(super) fn is_equation(&self) -> bool {
        matches!(self, Self::Same | Self::Number(..) | Self::Logic(_) | Self::Each(..) | Self::Concatenated)
    }

    /// Whether a later rule about the same leaf adds nothing to this one.
    #[inline]
    pub(super) fn covers(&self, later: &Self) -> bool {
        match (self, later) {
            (Self::Measured(own, _), Self::Measured(other, _)) => own == other,
            (Self::Measured(Measure::Length, _), Self::Monotonic(..) | Self::WithinOne)
            | (Self::Monotonic(..), Self::Monotonic(..))
            | (Self::Permuted, _) => true,
            _ => self.is_equation(),
        }
    }

    #[inline]
    pub(super) fn holds(&self, new: &Value, values: &TermValues<'_>) -> Result<bool, NoResult> {
        let (old, appended) = (values.old, values.appended.ok_or(NoResult::Invalid));
        let is_same = |old: &Value, new: &Value| values.allowance.is_same(old, new);
        let is_true = |value: &Value| *value == Value::Bool(true);
        match self {
            Self::Same => is_same(old, new),
            Self::Number(term, ty) => term.gives(new, values, *ty),
            Self::Logic("!") => Ok(is_true(new) != is_true(old)),
            Self::Logic("&&") => Ok(is_true(new) == (is_true(appended?) && is_true(old))),
            Self::Logic(_) => Ok(is_true(new) == (is_true(appended?) || is_true(old))),
            Self::Each(term, is_reversed) => {
                let (items, last) = (old.children(), old.children().len().wrapping_sub(1));
                let items = (0..items.len()).map(|at| &items[if *is_reversed { last - at } else { at }]);
                all_pairs(items, new.children(), |old, new| match term {
                    Some((term, ty)) => term.gives(new, &TermValues { old, ..*values }, *ty),
                    None => is_same(old, new),
                })
            }
            Self::Concatenated => {
                let (old, more) = (old.children(), appended?.children());
                let (start, end) = new.children().split_at_checked(old.len()).ok_or(NoResult::Invalid)?;
                Ok(all_pairs(old.iter(), start, is_same)? && all_pairs(more.iter(), end, is_same)?)
            }
            Self::Permuted => {
                let [mut old, mut new] = [old, new].map(|list| Vec::from_iter(list.children()));
                sort_by(&mut old, &|a, b| a.natural(b));
                sort_by(&mut new, &|a, b| a.natural(b));
                Ok(old == new)
            }
            Self::Measured(measure, term) => {
                let values = TermValues { old: &measure.of(old)?, ..*values };
                term.gives(&measure.of(new)?, &values, measure.number_type())
            }
            Self::Monotonic(direction, is_strict) => {
                let order = match old {
                    Value::List(..) => length(new).cmp(&length(old)),
                    _ => values.allowance.compare(new, old)?,
                };
                Ok(order == *direction || (order.is_eq() && !is_strict))
            }
            Self::WithinOne => Ok(match (old, new) {
                (Value::Int(a), Value::Int(b)) => {
                    b.value.minus(a.value).is_some_and(|gap| gap.magnitude <= 1)
                }
                _ => length(new).abs_diff(length(old)) <= 1,
            }),
            Self::ContainsOperand => {
                Ok(values.execution.operand.as_ref().is_some_and(|x| new.children().contains(x)))
            }
        }
    }

    /// For an equation: an expression for the new leaf.
    #[inline]
    pub(super) fn expression(&self, leaf: Leaf, names: &TermNames<'_>) -> String {
        let TermNames { old, appended, each, .. } = *names;
        match self {
            Self::Number(term, ty) => term.text(names, *ty),
            Self::Logic("!") => format!("!{old}"),
            Self::Logic(operator) => format!("{old} {operator} {appended}"),
            Self::Each(..) if leaf == Leaf::String => format!("{old}.chars().rev().collect::<String>()"),
            Self::Each(term, is_reversed) => {
                let mapped =
                    term.as_ref().map(|(term, ty)| term.text(&TermNames { old: each, ..*names }, *ty));
                let map = mapped.map_or(String::new(), |mapped| format!(".map(|{each}| {mapped})"));
                let reverse = if *is_reversed { ".rev()" } else { "" };
                format!("{old}.into_iter(){reverse}{map}.collect::<Vec<_>>()")
            }
            Self::Concatenated if leaf == Leaf::String => format!("{old} + &{appended}"),
            Self::Concatenated => format!("{old}.into_iter().chain({appended}).collect::<Vec<_>>()"),
            _ => old.to_owned(),
        }
    }

    /// A condition on the new leaf, whose name is `new`.
    #[inline]
    pub(super) fn condition(&self, leaf: Leaf, names: &TermNames<'_>, new: &str) -> String {
        let TermNames { old, operand, .. } = *names;
        let len = if leaf.is_scalar() { "" } else { ".len()" };
        match self {
            Self::Permuted => format!(
                "{{ let (mut a, mut b) = ({old}.clone(), {new}.clone()); a.sort(); b.sort(); a == b }}"
            ),
            Self::Measured(measure, term) => {
                let expected =
                    term.text(&TermNames { old: &measure.text(old), ..*names }, measure.number_type());
                format!("{} == {expected}", measure.text(new))
            }
            Self::Monotonic(direction, is_strict) => {
                let operator = if direction.is_gt() { ">" } else { "<" };
                format!("{new}{len} {operator}{} {old}{len}", if *is_strict { "" } else { "=" })
            }
            Self::WithinOne => format!("{new}{len}.abs_diff({old}{len}) <= 1"),
            Self::ContainsOperand if leaf == Leaf::String => format!("{new}.contains({operand})"),
            Self::ContainsOperand => format!("{new}.contains(&{operand})"),
            Self::Logic("&&" | "||") => format!("{new} == ({})", self.expression(leaf, names)),
            _ => format!("{new} == {}", self.expression(leaf, names)),
        }
    }
}
