//! The expectations that are tried for one leaf of the output, the simplest first.

use std::cmp::Ordering;

use super::moves::Kind;
use super::shape::{Leaf, Numeric, USIZE};
use super::term::{Lack, Number, Term, Values, Words, length};
use crate::input::Drawable;
use crate::value::Value;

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
    Length(Term),
    /// It, or its length, never moves the other way.
    Monotonic(Ordering),
}

/// What a law may refer to.
pub(super) struct Context {
    pub(super) kind: Kind,
    pub(super) operand: Option<Numeric>,
    /// Whether the target has a length.
    pub(super) is_list: bool,
    /// Whether the function can be called on what was appended.
    pub(super) can_call: bool,
    /// The arguments that are numbers, and stay as they are.
    pub(super) others: Vec<(usize, Numeric)>,
}

fn terms(context: &Context, own: Numeric) -> Vec<Term> {
    let old = |operator, other: &Term| Term::Old.join(operator, other.clone());
    let both = |amount: Term| [old("+", &amount), old("-", &amount)];
    let mut terms = Vec::from_iter(own.is_signed().then(|| Term::Negated(Box::new(Term::Old))));
    let operand = context.operand.filter(|from| own.is_float() || !from.is_float());
    match (context.kind, operand.map(|from| (from, Term::Operand(from)))) {
        (Kind::Additive, Some((_, c))) => {
            let factors = context.others.iter().map(|&(number, from)| Term::Argument(number, from));
            let factors = factors.chain(context.is_list.then_some(Term::Length)).chain([Term::Literal(2)]);
            terms.extend(
                both(c.clone())
                    .into_iter()
                    .chain(factors.flat_map(|factor| both(c.clone().join("*", factor)))),
            );
        }
        (Kind::Multiplicative, Some((from, k))) => {
            let square = old("*", &k).join("*", k.clone());
            terms.extend([old("*", &k), square.clone(), square.join("*", k.clone())]);
            terms.extend(from.is_signed().then(|| old("*", &Term::Magnitude(from))));
            terms.extend(context.is_list.then(|| old("*", &Term::Power(from))));
            terms.extend(own.is_float().then(|| old("/", &k)));
        }
        (Kind::Inclusive | Kind::Exclusive, x) => {
            terms.extend(both(Term::Literal(1)));
            if let Some((from, x)) = x {
                let amounts = [x.clone(), x.clone().join("*", x.clone())]
                    .into_iter()
                    .chain(from.is_signed().then_some(Term::Magnitude(from)));
                terms.extend(
                    amounts.flat_map(both).chain(["*", "min", "max"].map(|operator| old(operator, &x))),
                );
            }
        }
        (Kind::Compositional, _) => {
            terms.push(old("+", &Term::AppendedLength));
            terms.extend(
                ["+", "*", "min", "max"]
                    .into_iter()
                    .filter(|_| context.can_call)
                    .map(|operator| old(operator, &Term::Appended)),
            );
        }
        _ if context.is_list => {
            terms.extend([
                Term::Length.join("-", Term::Old),
                Term::Length.join("-", Term::Literal(1)).join("-", Term::Old),
            ]);
        }
        _ => {}
    }
    terms
}

pub(super) fn laws(leaf: Leaf, context: &Context) -> Vec<Law> {
    let appends = context.kind == Kind::Compositional && context.can_call;
    let mut laws = vec![Law::Same];
    match leaf {
        Leaf::Number(own) => laws.extend(terms(context, own).into_iter().map(|term| Law::Number(term, own))),
        Leaf::Bool => laws.extend(
            ["!", "&&", "||"][..if appends { 3 } else { 1 }].iter().map(|operator| Law::Logic(operator)),
        ),
        Leaf::String => {
            laws.extend([Law::Each(None, true)].into_iter().chain(appends.then_some(Law::Concatenated)));
        }
        Leaf::List(element) => {
            let is_arithmetic =
                matches!(context.kind, Kind::Additive | Kind::Multiplicative | Kind::Invertive);
            let own = Numeric::of(element);
            let terms = own
                .filter(|_| is_arithmetic)
                .into_iter()
                .flat_map(|own| terms(context, own).into_iter().map(move |term| (term, own)));
            laws.push(Law::Each(None, true));
            laws.extend(
                terms.flat_map(|term| [false, true].map(|reversed| Law::Each(Some(term.clone()), reversed))),
            );
            laws.extend(appends.then_some(Law::Concatenated));
            let is_ordered = own
                .map_or(matches!(element, "char" | "bool" | "alloc::string::String"), |own| !own.is_float());
            laws.extend(is_ordered.then_some(Law::Permuted));
        }
        Leaf::Counted => {}
        Leaf::Other => return laws,
    }
    if !matches!(leaf, Leaf::Number(_) | Leaf::Bool) {
        let context = Context { can_call: false, others: Vec::new(), ..*context };
        laws.extend([Term::Old].into_iter().chain(terms(&context, USIZE)).map(Law::Length));
    }
    laws.extend([Ordering::Greater, Ordering::Less].map(Law::Monotonic));
    laws
}

/// How far apart floats may be, in one case.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// Relatively, for a test to pass.
    pub(super) relative: f64,
    /// Absolutely, for it to be put down to rounding. Such a case says nothing.
    pub(super) noise: f64,
}

impl Allowance {
    fn compare(self, new: Number, expected: Number) -> Result<Ordering, Lack> {
        match (new, expected) {
            (Number::Int(a), Number::Int(b)) => Ok(a.cmp(&b)),
            (Number::Float(a), Number::Float(b)) => match (a - b).abs() {
                _ if a.is_nan() && b.is_nan() => Err(Lack::Overflow),
                _ if a.is_infinite() || b.is_infinite() => Err(Lack::Overflow),
                gap if gap <= self.relative * a.abs().max(b.abs()) => Ok(Ordering::Equal),
                gap if gap <= self.noise => Err(Lack::Overflow),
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
            _ if a.is_scalar() => Ok(a == b),
            _ => Ok(a.variant() == b.variant()
                && all(a.children().iter(), b.children(), |a, b| self.is_same(a, b))?),
        }
    }
}

/// Whether the lists are as long as each other, and each pair of elements holds.
fn all<'a>(
    old: impl Iterator<Item = &'a Value>,
    new: &[Value],
    holds: impl Fn(&Value, &Value) -> Result<bool, Lack>,
) -> Result<bool, Lack> {
    let old: Vec<&Value> = old.collect();
    old.iter().zip(new).try_fold(old.len() == new.len(), |all, (old, new)| Ok(all && holds(old, new)?))
}

impl Law {
    /// Whether it says what the leaf is, and not only something about it.
    pub(super) fn is_equation(&self) -> bool {
        !matches!(self, Self::Permuted | Self::Length(_) | Self::Monotonic(_))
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
                let items = old.children().iter().chain(values.appended.ok_or(Lack::Wrong)?.children());
                all(items, new.children(), |old, new| allowance.is_same(old, new))
            }
            Self::Permuted => {
                let [old, new] = [old, new].map(|list| {
                    let mut items: Vec<&Value> = list.children().iter().collect();
                    items.sort_by(|a, b| a.natural(b));
                    items
                });
                Ok(old == new)
            }
            Self::Length(term) => follows(term, USIZE, &length(old).encode(), &length(new).encode()),
            Self::Monotonic(direction) => {
                let order = match (old, new) {
                    (Value::Float(old), Value::Float(new)) => {
                        allowance.compare(Number::Float(new.value), Number::Float(old.value))?
                    }
                    (Value::List(..), _) => length(new).cmp(&length(old)),
                    _ => new.natural(old),
                };
                Ok(order != direction.reverse())
            }
        }
    }

    /// For an equation, an expression for the new leaf.
    pub(super) fn expression(&self, leaf: Leaf, words: &Words<'_>) -> String {
        let Words { old, appended, .. } = words;
        match self {
            Self::Number(term, own) => term.text(words, *own),
            Self::Logic("!") => format!("!{old}"),
            Self::Logic(operator) => format!("{old} {operator} {appended}"),
            Self::Each(..) if leaf == Leaf::String => format!("{old}.chars().rev().collect::<String>()"),
            Self::Each(term, reversed) => {
                let map = term.as_ref().map(|(term, own)| {
                    format!(".map(|each| {})", term.text(&Words { old: "each", ..*words }, *own))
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
        let (old, length) = (words.old, format!("{}.len()", words.old));
        match self {
            Self::Permuted => format!(
                "{{ let (mut a, mut b) = ({old}.clone(), {new}.clone()); a.sort(); b.sort(); a == b }}"
            ),
            Self::Length(term) => {
                format!("{new}.len() == {}", term.text(&Words { old: &length, ..*words }, USIZE))
            }
            Self::Monotonic(direction) => {
                let (operator, is_scalar) = (
                    if direction.is_gt() { ">=" } else { "<=" },
                    matches!(leaf, Leaf::Number(_) | Leaf::Bool),
                );
                if is_scalar {
                    format!("{new} {operator} {old}")
                } else {
                    format!("{new}.len() {operator} {length}")
                }
            }
            Self::Logic("&&" | "||") => format!("{new} == ({})", self.expression(leaf, words)),
            _ => format!("{new} == {}", self.expression(leaf, words)),
        }
    }
}
