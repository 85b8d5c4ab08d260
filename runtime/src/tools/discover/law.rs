//! What is expected of one leaf of the output: whether it holds in a case, and how a clause says it.

use std::cmp::Ordering;

use super::compare::{Allowance, all};
use super::shape::{Leaf, Numeric, USIZE};
use super::term::{Lack, Number, Term, Values, Words, length};
use crate::input::Drawable;
use crate::support::sort_by;
use crate::value::{Int, Value, WideInt};

/// How a leaf of the follow-up's output follows from one of the source's.
#[derive(Clone, Debug)]
pub(super) enum Law {
    Same,
    Number(Term, Numeric),
    /// `!`, or `&&` or `||` with the output for what was appended.
    Logic(&'static str),
    /// Each element follows by the term, if there is one; and the order is reversed, if the flag is set.
    Each(Option<(Term, Numeric)>, bool),
    /// The output for what was appended is appended.
    Concatenated,
    /// The same elements, in any order.
    Permuted,
    /// A number that sums it up follows by the term.
    Measured(Measure, Term),
    /// It, or its length, never moves the other way; and never stays, if the flag is set.
    Monotonic(Ordering, bool),
    /// It, or its length, moves by at most one.
    Near,
    /// It holds the operand.
    Contains,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Measure {
    Length,
    Sum(Numeric),
    Product(Numeric),
}

impl Measure {
    pub(super) fn numeric(self) -> Numeric {
        match self {
            Self::Length => USIZE,
            Self::Sum(own) | Self::Product(own) => own,
        }
    }

    fn of(self, list: &Value) -> Result<Value, Lack> {
        let (start, combine): (_, fn(WideInt, WideInt) -> Option<WideInt>) = match self {
            Self::Length => return Ok(length(list).encode()),
            Self::Sum(_) => (WideInt::ZERO, WideInt::plus),
            Self::Product(_) => (WideInt::ONE, WideInt::times),
        };
        let add = |total, item: &Value| if let Value::Int(n) = item { combine(total, n.value) } else { None };
        let [min, max] = self.numeric().limits();
        let total = list.children().iter().try_fold(start, add).filter(|total| (min..=max).contains(total));
        total.map(|value| Value::Int(Int { value, min, max, bounded: false })).ok_or(Lack::Discarded)
    }

    fn text(self, list: &str) -> String {
        match self {
            Self::Length => format!("{list}.len()"),
            Self::Sum(own) => format!("{list}.iter().sum::<{}>()", own.0),
            Self::Product(own) => format!("{list}.iter().product::<{}>()", own.0),
        }
    }
}

impl Law {
    /// Whether it says what the leaf is, and not only something about it.
    pub(super) fn is_equation(&self) -> bool {
        !matches!(
            self,
            Self::Permuted | Self::Measured(..) | Self::Monotonic(..) | Self::Near | Self::Contains
        )
    }

    /// Whether a later law of the same leaf adds nothing to this one.
    pub(super) fn covers(&self, later: &Self) -> bool {
        match (self, later) {
            (Self::Measured(own, _), Self::Measured(other, _)) => own == other,
            (Self::Measured(Measure::Length, _), Self::Monotonic(..) | Self::Near)
            | (Self::Monotonic(..), Self::Monotonic(..))
            | (Self::Permuted, _) => true,
            _ => self.is_equation(),
        }
    }

    pub(super) fn holds(&self, values: &Values<'_>, new: &Value, allowance: Allowance) -> Result<bool, Lack> {
        let old = values.old;
        let follows = |term: &Term, own, old: &Value, new: &Value| {
            Ok(allowance
                .compare(Number::of(new, own)?, term.value(&Values { old, ..*values }, own)?)?
                .is_eq())
        };
        match self {
            Self::Same => allowance.is_same(old, new),
            Self::Number(term, own) => follows(term, *own, old, new),
            Self::Logic(operator) => {
                let is_true = |value: &Value| *value == Value::Bool(true);
                let appended = || values.appended.map(is_true).ok_or(Lack::Wrong);
                let expected = match *operator {
                    "!" => !is_true(old),
                    "&&" => appended()? && is_true(old),
                    _ => appended()? || is_true(old),
                };
                Ok(is_true(new) == expected)
            }
            Self::Each(term, reversed) => {
                let (items, last) = (old.children(), old.children().len().wrapping_sub(1));
                let items = (0..items.len()).map(|at| &items[if *reversed { last - at } else { at }]);
                all(items, new.children(), |old, new| match term {
                    Some((term, own)) => follows(term, *own, old, new),
                    None => allowance.is_same(old, new),
                })
            }
            Self::Concatenated => {
                let (old, more) = (old.children(), values.appended.ok_or(Lack::Wrong)?.children());
                let (start, end) = new.children().split_at_checked(old.len()).ok_or(Lack::Wrong)?;
                let is_same = |old: &Value, new: &Value| allowance.is_same(old, new);
                Ok(all(old.iter(), start, is_same)? && all(more.iter(), end, is_same)?)
            }
            Self::Permuted => {
                let [old, new] = [old, new].map(|list| {
                    let mut items: Vec<&Value> = list.children().iter().collect();
                    sort_by(&mut items, &|a, b| a.natural(b));
                    items
                });
                Ok(old == new)
            }
            Self::Measured(measure, term) => {
                follows(term, measure.numeric(), &measure.of(old)?, &measure.of(new)?)
            }
            Self::Near => Ok(match (old, new) {
                (Value::Int(old), Value::Int(new)) => {
                    new.value.minus(old.value).is_some_and(|gap| gap.magnitude <= 1)
                }
                _ => length(new).abs_diff(length(old)) <= 1,
            }),
            Self::Contains => {
                Ok(new.children().contains(values.sighting.operand.as_ref().ok_or(Lack::Wrong)?))
            }
            Self::Monotonic(direction, is_strict) => {
                let order = match (old, new) {
                    (Value::Float(old), Value::Float(new)) => {
                        allowance.compare(Number::Float(new.value), Number::Float(old.value))?
                    }
                    (Value::List(..), _) => length(new).cmp(&length(old)),
                    _ => new.natural(old),
                };
                Ok(order == *direction || (order.is_eq() && !is_strict))
            }
        }
    }

    /// For an equation, an expression for the new leaf.
    pub(super) fn expression(&self, leaf: Leaf, words: &Words<'_>) -> String {
        let Words { old, appended, each, .. } = words;
        match self {
            Self::Number(term, own) => term.text(words, *own),
            Self::Logic("!") => format!("!{old}"),
            Self::Logic(operator) => format!("{old} {operator} {appended}"),
            Self::Each(..) if leaf == Leaf::String => format!("{old}.chars().rev().collect::<String>()"),
            Self::Each(term, reversed) => {
                let map = term.as_ref().map(|(term, own)| {
                    format!(".map(|{each}| {})", term.text(&Words { old: each, ..*words }, *own))
                });
                format!(
                    "{old}.into_iter(){}{}.collect::<Vec<_>>()",
                    if *reversed { ".rev()" } else { "" },
                    map.unwrap_or_default()
                )
            }
            Self::Concatenated if leaf == Leaf::String => format!("{old} + &{appended}"),
            Self::Concatenated => format!("{old}.into_iter().chain({appended}).collect::<Vec<_>>()"),
            _ => (*old).to_owned(),
        }
    }

    /// A condition on the new leaf.
    pub(super) fn condition(&self, leaf: Leaf, words: &Words<'_>, new: &str) -> String {
        let old = words.old;
        let size = |value: &str| {
            if matches!(leaf, Leaf::Number(_) | Leaf::Bool) {
                value.to_owned()
            } else {
                Measure::Length.text(value)
            }
        };
        match self {
            Self::Permuted => format!(
                "{{ let (mut a, mut b) = ({old}.clone(), {new}.clone()); a.sort(); b.sort(); a == b }}"
            ),
            Self::Measured(measure, term) => {
                let expected = term.text(&Words { old: &measure.text(old), ..*words }, measure.numeric());
                format!("{} == {expected}", measure.text(new))
            }
            Self::Monotonic(direction, is_strict) => {
                let operator = if direction.is_gt() { ">" } else { "<" };
                format!("{} {operator}{} {}", size(new), if *is_strict { "" } else { "=" }, size(old))
            }
            Self::Near => format!("{}.abs_diff({}) <= 1", size(new), size(old)),
            Self::Contains => {
                format!("{new}.contains({}{})", if leaf == Leaf::String { "" } else { "&" }, words.operand)
            }
            Self::Logic("&&" | "||") => format!("{new} == ({})", self.expression(leaf, words)),
            _ => format!("{new} == {}", self.expression(leaf, words)),
        }
    }
}
