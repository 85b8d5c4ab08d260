//! The things that properties can be about, and the value of each in each sample.

use morphcheck::__private::Value;
use morphcheck::__private::cli::{Formula, Sample, Scene};
use rustc_hash::FxHashSet;

/// How deep into fields of fields to look, and at how many of each.
const DEEPEST: usize = 2;
const WIDEST: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Number,
    Flag,
    List,
    /// An enum, a char or a string.
    Other,
}

/// Where a variable comes from. Those that say most come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// A field, an observer, an argument or a result.
    Own,
    Length,
    Sum,
    /// One of a list's elements, or a list of parts of them.
    Element,
}

#[derive(Clone, Debug)]
pub(super) struct Variable {
    pub(super) text: String,
    pub(super) kind: Kind,
    pub(super) origin: Origin,
    /// Its text in each sample, where it has a value.
    pub(super) texts: Vec<Option<String>>,
    pub(super) numbers: Vec<Option<f64>>,
}

pub(super) fn formula(text: &str) -> Option<Formula> {
    Formula::parse(text).ok()
}

impl Variable {
    /// `None` if it does not fit the samples, or never has a value.
    pub(super) fn of(text: String, origin: Origin, scenes: &[Scene<'_>]) -> Option<(Self, Vec<Value>)> {
        let formula = formula(&text)?;
        let values: Vec<Option<Value>> =
            scenes.iter().map(|scene| formula.value(scene).ok().map(std::borrow::Cow::into_owned)).collect();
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

    /// Whether it always has a value. One that may lack it is mostly an element, and no size or limit.
    pub(super) fn is_total(&self) -> bool {
        !self.texts.contains(&None)
    }

    /// The list that it is the least or the greatest of.
    pub(super) fn extreme_of(&self) -> Option<&str> {
        self.text
            .strip_suffix(".min()")
            .or(self.text.strip_suffix(".max()"))
            .filter(|_| self.origin == Origin::Element)
    }

    /// How many different values it takes.
    pub(super) fn variety(&self) -> usize {
        self.texts.iter().flatten().collect::<FxHashSet<_>>().len()
    }

    /// The samples with its least and its greatest value.
    fn ends(&self) -> Option<[usize; 2]> {
        let rows = || {
            (0..self.numbers.len())
                .filter_map(|row| Some((row, self.numbers[row].filter(|number| number.is_finite())?)))
        };
        Some([rows().min_by(|a, b| a.1.total_cmp(&b.1))?.0, rows().max_by(|a, b| a.1.total_cmp(&b.1))?.0])
    }

    pub(super) fn range(&self) -> Option<[f64; 2]> {
        self.ends().and_then(|[low, high]| Some([self.numbers[low]?, self.numbers[high]?]))
    }

    pub(super) fn range_texts(&self) -> Option<[&str; 2]> {
        self.ends().and_then(|[low, high]| Some([self.texts[low].as_deref()?, self.texts[high].as_deref()?]))
    }

    /// Whether it is this one, or is derived from it.
    pub(super) fn is_part_of(&self, whole: &Self) -> bool {
        self.text.strip_prefix(&whole.text).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }
}

/// The variables in what `text` names: itself, its members, and what a list's methods give.
pub(super) fn gather(text: &str, scenes: &[Scene<'_>]) -> Vec<Variable> {
    let mut found = Vec::new();
    walk(text, Origin::Own, 0, scenes, &mut found);
    found.sort_by_key(|variable| variable.origin);
    found
}

fn walk(text: &str, origin: Origin, depth: usize, scenes: &[Scene<'_>], found: &mut Vec<Variable>) {
    let Some((variable, values)) = Variable::of(text.to_owned(), origin, scenes) else { return };
    let part = |name: &str, origin, found: &mut Vec<Variable>| {
        walk(&format!("{text}.{name}"), origin, depth + 1, scenes, found);
    };
    if origin == Origin::Own && depth > 0 && !variable.is_total() {
        let flag = Variable::of(format!("{text}.is_some()"), origin, scenes).map(|(flag, _)| flag);
        found.extend(flag.filter(|flag| flag.variety() == 2));
    }
    let members = values[0].members();
    if !members.is_empty() && values.iter().all(|value| value.variant() == values[0].variant()) {
        members
            .iter()
            .take(if depth <= DEEPEST { WIDEST } else { 0 })
            .for_each(|(name, _)| part(name, origin, found));
        return;
    }
    if origin == Origin::Own && values[0].items().is_some() {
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
        Some(Value::Tuple(pair)) if pair.len() == 2 && origin == Origin::Own => {
            ["keys()", "values()"].into_iter().for_each(|name| part(name, Origin::Element, found));
        }
        _ => {}
    }
}

pub(super) fn numbers<'a>(
    variables: impl IntoIterator<Item = &'a Variable>,
    widest: Origin,
) -> Vec<&'a Variable> {
    variables
        .into_iter()
        .filter(|variable| variable.kind == Kind::Number && variable.origin <= widest)
        .collect()
}

pub(super) fn pairs<T: Copy>(items: &[T]) -> impl Iterator<Item = (T, T)> {
    (0..items.len()).flat_map(move |b| (0..b).map(move |a| (items[a], items[b])))
}

/// Whether the ranges alone do not settle which is the greater.
pub(super) fn overlap(a: &Variable, b: &Variable) -> bool {
    a.range().zip(b.range()).is_some_and(|(a, b)| a[0] <= b[1] && b[0] <= a[1])
}

pub(super) fn arguments(sample: &Sample, scenes: &[Scene<'_>]) -> Vec<Variable> {
    let names = sample.values[1].as_ref().map_or(Vec::new(), Value::members);
    names.iter().flat_map(|(name, _)| gather(name, scenes)).collect()
}

/// The variables of the state in these scenes, under another name, each beside itself over all states.
pub(super) fn in_scenes<'a>(
    state: &'a [Variable],
    name: impl Fn(&str) -> String,
    scenes: &[Scene<'_>],
) -> Vec<(Variable, &'a Variable)> {
    state
        .iter()
        .filter_map(|overall| Some((Variable::of(name(&overall.text), overall.origin, scenes)?.0, overall)))
        .collect()
}
