//! Evaluating a formula for one call.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::Formula;
use crate::engine::Tolerance;
use crate::input::Drawable;
use crate::value::{Int, ListKind, Value, WideInt};

/// Floats this close count as equal, relatively or absolutely. It allows for running sums of `f32`.
const TOLERANCE: Tolerance = Tolerance::new(Some(1e-4), true);

/// What the names in a formula stand for. An object is a record of its fields and observers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bindings<'a> {
    /// `self`
    pub this: Option<&'a Value>,
    /// `self` inside `old(...)`.
    pub old: Option<&'a Value>,
    /// A record of the arguments.
    pub arguments: Option<&'a Value>,
    pub out: Option<&'a Value>,
}

/// Why a formula has no value.
#[derive(Clone, Debug, PartialEq)]
pub enum EvalError {
    /// The formula looks into a `None` or an empty list, or overflows.
    Absent,
    /// The formula does not fit the type, for this reason.
    WrongType(String),
}

type Evaluated<'a> = Result<Cow<'a, Value>, EvalError>;

impl Formula {
    /// It is an error if the formula has no value here, or one that is not a `bool`.
    #[inline]
    pub fn holds(&self, bindings: &Bindings<'_>) -> Result<bool, EvalError> {
        match *self.value(bindings)? {
            Value::Bool(holds) => Ok(holds),
            _ => Err(EvalError::WrongType(format!("`{self}` is not a `bool`"))),
        }
    }

    /// The formula's value, taken out of any `Some` or `Ok`.
    #[inline]
    pub fn value<'a>(&'a self, bindings: &Bindings<'a>) -> Evaluated<'a> {
        part_of(self.wrapped(bindings)?, |value| value.unwrapped().ok_or(EvalError::Absent))
    }

    #[inline]
    pub(super) fn wrapped<'a>(&'a self, bindings: &Bindings<'a>) -> Evaluated<'a> {
        let wrong_type = || EvalError::WrongType(format!("`{self}` does not fit the types of its parts"));
        let flag = |holds| Ok(Cow::Owned(Value::Bool(holds)));
        let order = |a: &Value, b: &Value| compare(a, b).ok_or_else(wrong_type);
        match self {
            Self::Constant(value) => Ok(Cow::Borrowed(value)),
            Self::Name(name) => {
                match (name.as_str(), bindings.arguments.and_then(|arguments| arguments.member(name))) {
                    (_, Some(argument)) => Ok(Cow::Borrowed(argument)),
                    ("self", _) => bindings.this.map(Cow::Borrowed).ok_or(EvalError::Absent),
                    ("out", _) => bindings.out.map(Cow::Borrowed).ok_or(EvalError::Absent),
                    _ => Err(EvalError::WrongType(format!("there is no argument `{name}`"))),
                }
            }
            Self::Old(part) => part.wrapped(&Bindings { this: bindings.old, ..*bindings }),
            Self::Member(of, name)
                if name == "is_some()" && !matches!(&**of, Self::Name(name) if name == "self") =>
            {
                flag(of.wrapped(bindings)?.unwrapped().is_some())
            }
            Self::Member(of, name) => {
                let unknown = || EvalError::WrongType(format!("`{of}` has no `{name}`"));
                let value = of.value(bindings)?;
                match &*value {
                    text if name == "is_ascii()" && (text.is_text() || matches!(text, Value::Char(_))) => {
                        flag(!text.any(&|part| matches!(part, Value::Char(c) if !c.is_ascii())))
                    }
                    Value::List(kind, items) => {
                        of_list(*kind, items, name).ok_or_else(unknown)?.map(Cow::Owned)
                    }
                    _ => part_of(value, |value| value.member(name).ok_or_else(unknown)),
                }
            }
            Self::Contains(parts) => {
                let (list, wanted) = (parts[0].value(bindings)?, parts[1].value(bindings)?);
                let items = list.items().ok_or_else(wrong_type)?;
                flag(items.iter().filter_map(Value::unwrapped).any(|item| is_same(item, &wanted)))
            }
            Self::Not(part) => flag(!part.holds(bindings)?),
            Self::Between(parts) => {
                let [low, value, high] = parts.each_ref().map(|part| part.value(bindings));
                let (low, value, high) = (low?, value?, high?);
                flag(order(&low, &value)?.is_le() && order(&value, &high)?.is_le())
            }
            Self::Binary(operator, parts) => {
                let (a, b) = (parts[0].value(bindings)?, parts[1].value(bindings)?);
                let is_comparable = (a.number().is_some() && b.number().is_some())
                    || std::mem::discriminant(&*a) == std::mem::discriminant(&*b);
                match *operator {
                    "==" | "!=" if is_comparable => flag(is_same(&a, &b) == (*operator == "==")),
                    "<" => flag(order(&a, &b)?.is_lt()),
                    "<=" => flag(order(&a, &b)?.is_le()),
                    ">" => flag(order(&a, &b)?.is_gt()),
                    ">=" => flag(order(&a, &b)?.is_ge()),
                    _ => arithmetic(operator, &a, &b).ok_or_else(wrong_type)?.map(Cow::Owned),
                }
            }
        }
    }
}

fn part_of(whole: Cow<'_, Value>, part: impl Fn(&Value) -> Result<&Value, EvalError>) -> Evaluated<'_> {
    match whole {
        Cow::Borrowed(whole) => part(whole).map(Cow::Borrowed),
        Cow::Owned(whole) => part(&whole).cloned().map(Cow::Owned),
    }
}

/// `None` unless both are numbers.
#[inline]
fn arithmetic(operator: &str, a: &Value, b: &Value) -> Option<Result<Value, EvalError>> {
    type Both = (fn(WideInt, WideInt) -> Option<WideInt>, fn(f64, f64) -> f64);
    let (ints, floats): Both = match operator {
        "+" => (WideInt::plus, |a, b| a + b),
        "-" => (WideInt::minus, |a, b| a - b),
        "*" => (WideInt::times, |a, b| a * b),
        _ => return None,
    };
    Some(match (a, b) {
        (Value::Int(a), Value::Int(b)) => {
            ints(a.value, b.value).map(|value| Value::Int(Int { value, ..*a })).ok_or(EvalError::Absent)
        }
        _ => Ok(floats(a.number()?, b.number()?).encode()),
    })
}

/// `None` for values that have no order here.
#[inline]
fn compare(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Int(_), Value::Int(_))
        | (Value::Char(_), Value::Char(_))
        | (Value::Bool(_), Value::Bool(_)) => Some(a.natural(b)),
        (Value::List(_, a), Value::List(_, b)) | (Value::Tuple(a), Value::Tuple(b)) => {
            let first =
                a.iter().zip(b).map(|(a, b)| compare(a, b)).find(|order| *order != Some(Ordering::Equal));
            first.unwrap_or(Some(a.len().cmp(&b.len())))
        }
        _ => {
            let (a, b) = (a.number()?, b.number()?);
            Some(if TOLERANCE.matches(a, b) { Ordering::Equal } else { a.total_cmp(&b) })
        }
    }
}

#[inline]
fn is_same(a: &Value, b: &Value) -> bool {
    let (left, right) = (a.children(), b.children());
    let have_same_parts = || left.len() == right.len() && left.iter().zip(right).all(|(a, b)| is_same(a, b));
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => a.value == b.value,
        (Value::Record(x), Value::Record(y)) => x.name == y.name && have_same_parts(),
        (Value::List(..), Value::List(..)) | (Value::Tuple(_), Value::Tuple(_)) => have_same_parts(),
        _ => compare(a, b) == Some(Ordering::Equal),
    }
}

/// `None` if this list has no such method.
#[inline]
fn of_list(kind: ListKind, items: &[Value], method: &str) -> Option<Result<Value, EvalError>> {
    let element = |item: Option<&Value>| Some(item.cloned().ok_or(EvalError::Absent));
    let in_order = |wrong: Ordering| {
        let orders: Option<Vec<Ordering>> =
            items.windows(2).map(|pair| compare(&pair[0], &pair[1])).collect();
        orders.map(|orders| Ok(Value::Bool(!orders.contains(&wrong))))
    };
    let column = |at: usize| {
        let parts: Option<Vec<Value>> = items.iter().map(|pair| pair.children().get(at).cloned()).collect();
        parts.map(|parts| Ok(Value::List(ListKind::Items, parts)))
    };
    let bytes = |item: &Value| if let Value::Char(c) = item { c.len_utf8() } else { 0 };
    let is_repeat = |at: usize| items[..at].iter().any(|old| *old == items[at] && is_same(old, &items[at]));
    match method {
        "len()" if kind == ListKind::Text => Some(Ok(items.iter().map(bytes).sum::<usize>().encode())),
        "len()" => Some(Ok(items.len().encode())),
        "first()" => element(items.first()),
        "last()" => element(items.last()),
        "min()" => element(items.iter().min_by(|a, b| a.natural(b))),
        "max()" => element(items.iter().max_by(|a, b| a.natural(b))),
        "sum()" => items.iter().try_fold(Ok(0.encode()), |sum, item| {
            sum.map_or_else(|gap| Some(Err(gap)), |sum| arithmetic("+", &sum, item))
        }),
        "keys()" => column(0),
        "values()" => column(1),
        "is_sorted()" => in_order(Ordering::Greater),
        "is_descending()" => in_order(Ordering::Less),
        // The comparison is exact, as two floats that are close are still distinct.
        "is_distinct()" => Some(Ok(Value::Bool(!(1..items.len()).any(is_repeat)))),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(formula: &str) -> Result<bool, EvalError> {
        let [this, old, arguments] = [
            r#"S { items: [1, 2, 2], map: {"é": 0.1, "b": 0.2}, top: None, name: "é", mode: Fast }"#,
            "S { items: [1, 2], top: Some(2) }",
            "A { x: 2 }",
        ]
        .map(Value::parse);
        let (this, old, arguments) = (this.as_ref(), old.as_ref(), arguments.as_ref());
        Formula::parse(formula).unwrap().holds(&Bindings { this, old, arguments, out: None })
    }

    #[test]
    fn formulas_mean_what_they_say() {
        for formula in [
            "self.items.len() == old(self.items.len()) + 1",
            "self.items.sum() == 2 * x + 1",
            "self.items.is_sorted() != self.items.is_descending()",
            "old(self.items).is_distinct() != self.items.is_distinct()",
            "self.map.values().sum() == 0.3",
            "self.map.keys().contains(self.name)",
            "old(self.top) == self.items.max()",
            "!self.top.is_some()",
            "[Slow, Fast].contains(self.mode) != [Slow].contains(self.mode)",
            "-1 <= self.name.len() - x <= 0",
        ] {
            assert_eq!(holds(formula), Ok(true), "{formula}");
        }
    }

    #[test]
    fn what_is_absent_differs_from_what_does_not_fit() {
        assert_eq!(holds("self.top > 0"), Err(EvalError::Absent));
        assert_eq!(holds("out == 1"), Err(EvalError::Absent));
        for formula in
            ["self.gone == 1", "y == 1", "self.items == 1", "self.mode < 1", "x + 1", "self.name.sum() == 0"]
        {
            assert!(matches!(holds(formula), Err(EvalError::WrongType(_))), "{formula}");
        }
    }
}
