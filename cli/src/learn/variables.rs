//! The variables that properties can mention, with their values in each sample.

use morphcheck::__private::Value;
use morphcheck::__private::cli::{Bindings, Formula, RecordedCall};
use rustc_hash::FxHashSet;

/// How many levels of nested fields become variables.
const MAX_FIELD_DEPTH: usize = 2;
/// How many fields of one struct become variables.
const MAX_FIELDS: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Number,
    Flag,
    List,
    /// An enum, a char or a string.
    Other,
}

/// How a variable is derived from the state or the call, from most to least informative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// A field, a getter, an argument or a result.
    Direct,
    Length,
    Sum,
    /// One element of a list, or the keys or values of a map.
    Element,
}

#[derive(Clone, Debug)]
pub(super) struct Variable {
    pub(super) text: String,
    pub(super) kind: Kind,
    pub(super) origin: Origin,
    /// The variable's formatted value in each sample, or `None` where it has no value.
    pub(super) texts: Vec<Option<String>>,
    pub(super) numbers: Vec<Option<f64>>,
}

pub(super) fn formula(text: &str) -> Option<Formula> {
    Formula::parse(text).ok()
}

impl Variable {
    /// Evaluates the expression `text` in each scene. Returns `None` if it does not parse or never has a value.
    pub(super) fn of(text: String, origin: Origin, scenes: &[Bindings<'_>]) -> Option<(Self, Vec<Value>)> {
        let formula = formula(&text)?;
        let values: Vec<Option<Value>> = scenes
            .iter()
            .map(|bindings| formula.value(bindings).ok().map(std::borrow::Cow::into_owned))
            .collect();
        let first = values.iter().flatten().next()?;
        let kind = match first {
            Value::Int(_) | Value::Float(_) => Kind::Number,
            Value::Bool(_) => Kind::Flag,
            _ if first.items().is_some() && !first.is_text() => Kind::List,
            _ => Kind::Other,
        };
        let variable = Self {
            text,
            kind,
            origin,
            texts: values.iter().map(|value| value.as_ref().map(Value::to_string)).collect(),
            numbers: values.iter().map(|value| value.as_ref()?.number()).collect(),
        };
        Some((variable, values.into_iter().flatten().collect()))
    }

    /// Whether the variable has a value in every sample. One that does not is usually an element rather than a size or
    /// a limit.
    pub(super) fn is_always_present(&self) -> bool {
        !self.texts.contains(&None)
    }

    /// If this variable is `list.min()` or `list.max()`, returns `list`.
    pub(super) fn extreme_of(&self) -> Option<&str> {
        self.text
            .strip_suffix(".min()")
            .or(self.text.strip_suffix(".max()"))
            .filter(|_| self.origin == Origin::Element)
    }

    pub(super) fn distinct_count(&self) -> usize {
        self.texts.iter().flatten().collect::<FxHashSet<_>>().len()
    }

    /// The indices of the samples with the smallest and the largest value.
    fn extreme_rows(&self) -> Option<[usize; 2]> {
        let rows = || {
            (0..self.numbers.len())
                .filter_map(|row| Some((row, self.numbers[row].filter(|number| number.is_finite())?)))
        };
        Some([rows().min_by(|a, b| a.1.total_cmp(&b.1))?.0, rows().max_by(|a, b| a.1.total_cmp(&b.1))?.0])
    }

    pub(super) fn range(&self) -> Option<[f64; 2]> {
        self.extreme_rows().and_then(|[low, high]| Some([self.numbers[low]?, self.numbers[high]?]))
    }

    pub(super) fn range_texts(&self) -> Option<[&str; 2]> {
        self.extreme_rows()
            .and_then(|[low, high]| Some([self.texts[low].as_deref()?, self.texts[high].as_deref()?]))
    }

    /// Whether this variable is `whole` or is derived from `whole`.
    pub(super) fn is_part_of(&self, whole: &Self) -> bool {
        self.text.strip_prefix(&whole.text).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }
}

/// The variables reachable from the expression `text`: its value, its fields, and summaries of lists such as `len()`.
pub(super) fn gather(text: &str, scenes: &[Bindings<'_>]) -> Vec<Variable> {
    let mut found = Vec::new();
    walk(text, Origin::Direct, 0, scenes, &mut found);
    found.sort_by_key(|variable| variable.origin);
    found
}

fn walk(text: &str, origin: Origin, depth: usize, scenes: &[Bindings<'_>], found: &mut Vec<Variable>) {
    let Some((variable, values)) = Variable::of(text.to_owned(), origin, scenes) else { return };
    let part = |name: &str, origin, found: &mut Vec<Variable>| {
        walk(&format!("{text}.{name}"), origin, depth + 1, scenes, found);
    };
    if origin == Origin::Direct && depth > 0 && !variable.is_always_present() {
        let flag = Variable::of(format!("{text}.is_some()"), origin, scenes).map(|(flag, _)| flag);
        found.extend(flag.filter(|flag| flag.distinct_count() == 2));
    }
    let members = values[0].members();
    if !members.is_empty() && values.iter().all(|value| value.variant() == values[0].variant()) {
        members
            .iter()
            .take(if depth <= MAX_FIELD_DEPTH { MAX_FIELDS } else { 0 })
            .for_each(|(name, _)| part(name, origin, found));
        return;
    }
    if origin == Origin::Direct && values[0].items().is_some() {
        part("len()", Origin::Length, found);
    }
    let element =
        values.iter().filter(|_| variable.kind == Kind::List).find_map(|list| list.items()?.first());
    found.push(variable);
    match element {
        Some(number) if number.number().is_some() => {
            part("sum()", Origin::Sum, found);
            ["first()", "last()", "min()", "max()"]
                .into_iter()
                .for_each(|name| part(name, Origin::Element, found));
        }
        Some(Value::Tuple(pair)) if pair.len() == 2 && origin == Origin::Direct => {
            ["keys()", "values()"].into_iter().for_each(|name| part(name, Origin::Element, found));
        }
        _ => {}
    }
}

pub(super) fn numbers<'a>(
    variables: impl IntoIterator<Item = &'a Variable>,
    max_origin: Origin,
) -> Vec<&'a Variable> {
    variables
        .into_iter()
        .filter(|variable| variable.kind == Kind::Number && variable.origin <= max_origin)
        .collect()
}

pub(super) fn pairs<T: Copy>(items: &[T]) -> impl Iterator<Item = (T, T)> {
    (0..items.len()).flat_map(move |b| (0..b).map(move |a| (items[a], items[b])))
}

/// Whether the ranges of `a` and `b` overlap. If they do not, an ordering between them follows from their bounds.
pub(super) fn overlap(a: &Variable, b: &Variable) -> bool {
    a.range().zip(b.range()).is_some_and(|(a, b)| a[0] <= b[1] && b[0] <= a[1])
}

pub(super) fn arguments(sample: &RecordedCall, scenes: &[Bindings<'_>]) -> Vec<Variable> {
    let names = sample.values[1].as_ref().map_or(Vec::new(), Value::members);
    names.iter().flat_map(|(name, _)| gather(name, scenes)).collect()
}

/// Evaluates each state variable in `scenes`, with its expression rewritten by `name`, and pairs it with the original.
pub(super) fn in_scenes<'a>(
    state: &'a [Variable],
    name: impl Fn(&str) -> String,
    scenes: &[Bindings<'_>],
) -> Vec<(Variable, &'a Variable)> {
    state
        .iter()
        .filter_map(|overall| Some((Variable::of(name(&overall.text), overall.origin, scenes)?.0, overall)))
        .collect()
}
