//! The parts of an input that a clause can change or read.

use std::borrow::Cow;

use super::term::length;
use super::types::{STRING, is_collection, tuple_fields, vec_element};
use super::{Execution, FunctionInfo, NumberType, Passed, Transformation};
use crate::input::Drawable;
use crate::support::CollectVec;
use crate::value::Value;

/// How deep in an argument fields are looked for, and how many of them are kept.
const MAX_DEPTH: usize = 3;
const MAX_FIELDS: usize = 12;

/// An argument or a part of one, as a path through untyped values.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct ValuePlace {
    pub(super) argument: usize,
    /// The positions that lead to the part. `None` stands for every element.
    pub(super) path: Vec<Option<usize>>,
    /// The place as a clause writes it, such as `points[_].x`.
    pub(super) text: String,
    pub(super) type_name: &'static str,
}

impl ValuePlace {
    #[inline]
    pub(super) fn is_whole(&self) -> bool {
        self.path.is_empty()
    }

    /// Whether it is a single value, so that an expression can read it.
    #[inline]
    pub(super) fn is_single(&self) -> bool {
        !self.path.contains(&None)
    }

    /// The type of its number, or of the numbers in its `Vec`.
    #[inline]
    pub(super) fn numbers(&self) -> Option<NumberType> {
        NumberType::of(vec_element(self.type_name).unwrap_or(self.type_name))
    }

    /// Its value, if it is a single one.
    #[inline]
    pub(super) fn get<'a>(&self, arguments: &'a [Value]) -> Option<&'a Value> {
        self.path.iter().try_fold(&arguments[self.argument], |value, at| value.children().get((*at)?))
    }

    /// Calls `found` with each of its values.
    #[inline]
    pub(super) fn visit(&self, arguments: &mut [Value], found: &mut dyn FnMut(&mut Value)) {
        #[inline]
        fn walk(value: &mut Value, path: &[Option<usize>], found: &mut dyn FnMut(&mut Value)) {
            let Some((at, rest)) = path.split_first() else { return found(value) };
            let Some(parts) = value.children_mut() else { return };
            match at {
                Some(at) => walk(&mut parts[*at], rest, found),
                None => parts.iter_mut().for_each(|part| walk(part, rest, found)),
            }
        }
        walk(&mut arguments[self.argument], &self.path, found);
    }

    #[inline]
    fn child(&self, at: Option<usize>, suffix: &str, type_name: &'static str) -> Self {
        let path = [&self.path[..], &[at]].concat();
        Self { argument: self.argument, path, text: format!("{}{suffix}", self.text), type_name }
    }

    /// The fields below it that are visible in `module`. It takes sample values, as only a value describes its struct.
    #[inline]
    pub(super) fn fields(&self, samples: &[&Value], module: &str) -> Vec<Self> {
        if self.path.len() == MAX_DEPTH {
            return Vec::new();
        }
        if let Some(element) = vec_element(self.type_name) {
            let elements: Vec<&Value> = samples.iter().flat_map(|list| list.children()).collect_vec();
            return self.child(None, "[_]", element).fields(&elements, module);
        }
        let mut found = Vec::new();
        let mut add = |at: usize, name: &str, type_name| {
            let field = self.child(Some(at), &format!(".{name}"), type_name);
            let values: Vec<&Value> = samples.iter().map(|sample| &sample.children()[at]).collect_vec();
            let deeper = field.fields(&values, module);
            found.extend([field].into_iter().chain(deeper));
        };
        match samples.first() {
            // A `Box` or an `Rc` is encoded as what it holds, but its fields cannot be targets.
            Some(Value::Record(record)) => (record.ty.iter())
                .filter(|ty| ty.type_name == self.type_name)
                .flat_map(|ty| (ty.fields)())
                .filter(|field| field.is_visible_in(module))
                .for_each(|field| add(field.position, field.name, field.type_name)),
            Some(Value::Tuple(_)) => (tuple_fields(self.type_name).into_iter().flatten().enumerate())
                .for_each(|(at, type_name)| add(at, &at.to_string(), type_name)),
            _ => {}
        }
        found.truncate(MAX_FIELDS);
        found
    }
}

/// Something other than the outputs that an expectation can read, such as `width` or `name.len()`.
pub(super) struct Variable {
    origin: VariableOrigin,
    pub(super) text: String,
    pub(super) type_name: &'static str,
    /// Whether `text` has that type. If not, it is a reference.
    pub(super) is_owned: bool,
}

enum VariableOrigin {
    Place(ValuePlace),
    Length(ValuePlace),
    CharCount(ValuePlace),
    /// One of the elements that `StepKind::DrawnElements` draws.
    Element(usize),
}

impl Variable {
    /// The elements that the transformation draws, and then the places that it leaves unchanged, with their lengths.
    #[inline]
    pub(super) fn all(info: &FunctionInfo, places: &[ValuePlace], step: &Transformation) -> Vec<Self> {
        let mut all = Vec::new();
        let mut add =
            |origin, text, type_name, is_owned| all.push(Self { origin, text, type_name, is_owned });
        for (at, name) in ["x", "y"].into_iter().take(step.drawn_elements()).enumerate() {
            add(VariableOrigin::Element(at), info.unused_name(name), step.operand_type, true);
        }
        let is_changed = |place: &ValuePlace| {
            let overlaps = |target: &ValuePlace| place.path.iter().zip(&target.path).all(|(a, b)| a == b);
            step.places.iter().any(|target| target.argument == place.argument && overlaps(target))
        };
        for place in places.iter().filter(|place| place.is_single() && !is_changed(place)) {
            let (text, parameter) = (&place.text, &info.parameters[place.argument]);
            if parameter.can_be_owned() {
                let is_owned = parameter.passed == Passed::Owned || !place.is_whole();
                add(VariableOrigin::Place(place.clone()), text.clone(), place.type_name, is_owned);
            }
            if parameter.passed != Passed::Iterator && is_collection(place.type_name) {
                add(VariableOrigin::Length(place.clone()), format!("{text}.len()"), "usize", true);
                if place.type_name == STRING {
                    let count = format!("{text}.chars().count()");
                    add(VariableOrigin::CharCount(place.clone()), count, "usize", true);
                }
            }
        }
        all
    }

    #[inline]
    pub(super) fn number_type(&self) -> Option<NumberType> {
        NumberType::of(self.type_name).filter(|_| self.is_owned)
    }

    #[inline]
    pub(super) fn value<'a>(&self, execution: &'a Execution) -> Option<Cow<'a, Value>> {
        let Execution { source, operand, .. } = execution;
        Some(match &self.origin {
            VariableOrigin::Place(place) => Cow::Borrowed(place.get(source)?),
            VariableOrigin::Length(place) => Cow::Owned(length(place.get(source)?).encode()),
            VariableOrigin::CharCount(place) => Cow::Owned(place.get(source)?.children().len().encode()),
            VariableOrigin::Element(at) => Cow::Borrowed(operand.as_ref()?.children().get(*at)?),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Debug, crate::Input)]
    #[input(crate = crate)]
    pub(crate) struct Parcel {
        pub r#type: u8,
        pub(crate) corners: Vec<(i8, i8)>,
        pub(super) inner: std::rc::Rc<(u8, u8)>,
        secret: u8,
        #[input(fixed)]
        pub id: u8,
    }

    #[test]
    fn only_fields_that_a_clause_can_name_are_found() {
        let parcel = Parcel { r#type: 0, corners: vec![(1, 2)], inner: (3, 4).into(), secret: 5, id: 6 };
        let type_name = std::any::type_name::<Parcel>();
        let whole = ValuePlace { argument: 0, path: Vec::new(), text: String::new(), type_name };
        let found = |module: &str| {
            let fields = whole.fields(&[&parcel.encode()], module);
            fields.into_iter().map(|field| field.text).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(found("morphcheck_user"), ".r#type");
        assert_eq!(found("morphcheck::engine"), ".r#type .corners .corners[_].0 .corners[_].1");
        assert!(found("morphcheck::tools::discover::place").ends_with("[_].1 .inner"));
        assert!(found(module_path!()).ends_with(".inner .secret"));
    }
}
