//! The expectations that are tried for one leaf of the output, the simplest first.

use std::cmp::Ordering;

use super::compare::{Allowance, all};
use super::moves::Kind;
use super::shape::{Leaf, Numeric, STRING, USIZE};
use super::term::{Lack, Number, Term, Values, Words, length};
use crate::input::Drawable;
use crate::value::{Int, Value, Wide};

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
    fn numeric(self) -> Numeric {
        match self {
            Self::Length => USIZE,
            Self::Sum(own) | Self::Product(own) => own,
        }
    }

    fn of(self, list: &Value) -> Result<Value, Lack> {
        let (start, combine): (_, fn(Wide, Wide) -> Option<Wide>) = match self {
            Self::Length => return Ok(length(list).encode()),
            Self::Sum(_) => (Wide::ZERO, Wide::plus),
            Self::Product(_) => (Wide::ONE, Wide::times),
        };
        let add = |total, item: &Value| if let Value::Int(n) = item { combine(total, n.value) } else { None };
        let [min, max] = self.numeric().limits();
        let total = list.children().iter().try_fold(start, add).filter(|total| (min..=max).contains(total));
        total.map(|value| Value::Int(Int { value, min, max, bounded: false })).ok_or(Lack::Overflow)
    }

    fn text(self, list: &str) -> String {
        match self {
            Self::Length => format!("{list}.len()"),
            Self::Sum(own) => format!("{list}.iter().sum::<{}>()", own.0),
            Self::Product(own) => format!("{list}.iter().product::<{}>()", own.0),
        }
    }
}

/// What a law may refer to.
pub(super) struct Context {
    pub(super) kind: Kind,
    /// The name of the operand's type.
    pub(super) operand: &'static str,
    /// Whether the operand is one that is not drawn.
    pub(super) is_given: bool,
    /// Whether the target has a length.
    pub(super) is_list: bool,
    /// Whether the function can be called on what was appended.
    pub(super) can_call: bool,
    /// The atoms that are numbers.
    pub(super) others: Vec<(usize, Numeric)>,
}

fn terms(context: &Context, own: Numeric) -> Vec<Term> {
    let old = |operator, other: &Term| Term::Old.join(operator, other.clone());
    let both = |amount: Term| [old("+", &amount), old("-", &amount)];
    let mut terms = Vec::from_iter(own.is_signed().then(|| Term::Negated(Box::new(Term::Old))));
    if context.is_given {
        terms.extend(both(Term::Literal(1)).into_iter().chain([old("*", &Term::Literal(2))]));
        return terms;
    }
    let operand = Numeric::of(context.operand).filter(|from| own.is_float() || !from.is_float());
    match (context.kind, operand.map(|from| (from, Term::Operand(from)))) {
        (Kind::Additive, Some((_, c))) => {
            let others = context.others.iter().filter(|(_, from)| own.is_float() || !from.is_float());
            let factors = others.map(|&(at, from)| Term::Atom(at, from));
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
    let appends = context.kind == Kind::Compositional && context.can_call && !context.is_given;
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
            let own = Numeric::of(element);
            let terms = own
                .filter(|_| context.kind.is_arithmetic())
                .into_iter()
                .flat_map(|own| terms(context, own).into_iter().map(move |term| (term, own)));
            laws.push(Law::Each(None, true));
            laws.extend(
                terms.flat_map(|term| [false, true].map(|reversed| Law::Each(Some(term.clone()), reversed))),
            );
            laws.extend(appends.then_some(Law::Concatenated));
            let is_ordered = own.map_or(matches!(element, "char" | "bool" | STRING), |own| !own.is_float());
            laws.extend(is_ordered.then_some(Law::Permuted));
        }
        Leaf::Counted => {}
        Leaf::Other => return laws,
    }
    laws.extend(weaker_laws(leaf, context));
    laws
}

/// Those that only say something about the leaf.
fn weaker_laws(leaf: Leaf, context: &Context) -> Vec<Law> {
    let mut laws = Vec::new();
    let context = &Context { can_call: false, others: Vec::new(), ..*context };
    let measured = |measure: Measure| {
        let terms = [Term::Old].into_iter().chain(terms(context, measure.numeric()));
        terms.map(move |term| Law::Measured(measure, term))
    };
    let item = match leaf {
        Leaf::List(element) => element,
        Leaf::String => "char",
        _ => "",
    };
    if !matches!(leaf, Leaf::Number(_) | Leaf::Bool) {
        laws.extend(measured(Measure::Length));
    }
    // These need a closure, which does not allow for rounding.
    let is_exact = !matches!(leaf, Leaf::Bool | Leaf::Number(Numeric("f32" | "f64")));
    for is_strict in [true, false].into_iter().filter(|&is_strict| is_exact || !is_strict) {
        laws.extend(
            [Ordering::Greater, Ordering::Less].map(|direction| Law::Monotonic(direction, is_strict)),
        );
    }
    if context.kind == Kind::Inclusive {
        laws.extend(is_exact.then_some(Law::Near));
        laws.extend((item == context.operand).then_some(Law::Contains));
    }
    if let Some(own) = Numeric::of(item).filter(|own| !own.is_float()) {
        laws.extend(measured(Measure::Sum(own)));
        let factor = Numeric::of(context.operand).filter(|_| context.kind == Kind::Multiplicative);
        laws.extend(
            factor.map(|k| Law::Measured(Measure::Product(own), Term::Old.join("*", Term::Operand(k)))),
        );
    }
    laws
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
                    items.sort_by(|a, b| a.natural(b));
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
