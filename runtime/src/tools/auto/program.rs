//! A sequence of calls before it runs, and as a case that the engine can shrink.

use std::fmt::Write;

use super::messages::MAX_PRODUCTS;
use crate::value::{Case, ListKind, Record, Value, WideInt};

/// A number of 32 bits or more is large beyond this, and a number in a text from this many digits on.
const MAX_SMALL: u128 = 4096;
const LARGE_DIGITS: usize = 5;

/// A call to make.
#[derive(Clone, Debug, Default)]
pub(super) struct Statement {
    pub(super) call: usize,
    /// It names the call's products, and stays the same when other calls are deleted.
    pub(super) label: usize,
    /// The names of the objects to pass.
    pub(super) objects: Vec<usize>,
    pub(super) values: Vec<Value>,
}

/// The name of a product of the statement with this label.
pub(super) fn name_of(label: usize, product: usize) -> usize {
    label * MAX_PRODUCTS + product
}

impl Statement {
    /// All but the values goes into the record's name, where neither the shrinker nor a mutation changes it.
    fn into_value(self) -> Value {
        let mut name = format!("c{}_{}", self.call, self.label);
        self.objects.iter().for_each(|object| _ = write!(name, "_{object}"));
        Value::Record(Box::new(Record {
            name: name.into(),
            labels: Vec::new(),
            fields: self.values,
            ty: None,
        }))
    }

    /// The statement without its values, which are the children of `value`.
    pub(super) fn head(value: &Value) -> Option<Self> {
        let Value::Record(record) = value else { return None };
        let mut numbers = record.name.strip_prefix('c')?.split('_').map(|number| number.parse().ok());
        let (call, label) = (numbers.next()??, numbers.next()??);
        Some(Self { call, label, objects: numbers.collect::<Option<_>>()?, values: Vec::new() })
    }

    pub(super) fn is_large(&self) -> bool {
        self.values.iter().any(is_large)
    }
}

pub(super) fn to_case(program: Vec<Statement>) -> Case {
    Case::of(vec![Value::List(ListKind::Items, program.into_iter().map(Statement::into_value).collect())])
}

/// The statements of a case, as values.
pub(super) fn records(case: &Case) -> &[Value] {
    case.arguments.first().map_or(&[], Value::children)
}

pub(super) fn from_case(case: &Case) -> Vec<Statement> {
    let whole =
        |value: &Value| Some(Statement { values: value.children().to_vec(), ..Statement::head(value)? });
    records(case).iter().filter_map(whole).collect()
}

fn is_digit(value: &Value) -> bool {
    matches!(value, Value::Char('0'..='9'))
}

fn is_large_number(value: &Value) -> bool {
    match value {
        // A `usize` has the bounds of its default draws.
        Value::Int(n) => n.value.magnitude > MAX_SMALL && (n.bounded || n.max.magnitude > u16::MAX.into()),
        Value::Float(x) => x.value != 0.0 && !(1e-6..=1e6).contains(&x.value.abs()),
        _ => false,
    }
}

/// Whether the value holds a number that may well overflow, or make a loop or an allocation huge.
pub(super) fn is_large(value: &Value) -> bool {
    value.any(&|node| match node {
        Value::List(ListKind::Text, text) => text.windows(LARGE_DIGITS).any(|run| run.iter().all(is_digit)),
        _ => is_large_number(node),
    })
}

/// Changes the value so that it is not large.
pub(super) fn make_small(value: &mut Value) {
    let is_large = is_large_number(value);
    match value {
        Value::Int(n) if is_large => n.value = WideInt::new(n.value.negative, n.value.magnitude % 64 + 1),
        Value::Float(x) if is_large => x.value = 1.0,
        Value::List(ListKind::Text, text) => {
            let mut digits = 0;
            text.retain(|c| {
                digits = if is_digit(c) { digits + 1 } else { 0 };
                digits <= 3
            });
        }
        _ => value.parts_mut().iter_mut().for_each(make_small),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Drawable;

    type Drawn = (String, Vec<i64>, Option<f64>, u16, usize);

    #[crate::metamorphic(crate = crate, cases = 500, extremes, ensures(!is_large(&out) && Drawn::decode(&out).is_some()))]
    fn a_value_that_was_made_small_still_fits_its_type(drawn: &Drawn) -> Value {
        let mut value = drawn.encode();
        make_small(&mut value);
        value
    }

    #[crate::metamorphic(crate = crate, cases = 300, ensures(out == *calls))]
    fn a_program_is_read_back_from_its_text(
        calls: &Vec<(usize, usize, Vec<usize>, Vec<String>)>,
    ) -> Vec<(usize, usize, Vec<usize>, Vec<String>)> {
        let statement = |(call, label, objects, texts): (_, _, _, Vec<String>)| Statement {
            call,
            label,
            objects,
            values: texts.iter().map(Drawable::encode).collect(),
        };
        let text = to_case(calls.iter().cloned().map(statement).collect()).to_text().unwrap();
        let read = from_case(&Case::from_root(&Value::parse(&text).unwrap())).into_iter();
        read.map(|s| (s.call, s.label, s.objects, s.values.iter().filter_map(String::decode).collect()))
            .collect()
    }
}
