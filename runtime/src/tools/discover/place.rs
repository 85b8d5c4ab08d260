//! The arguments, and the fields in them that a clause can name.

use super::shape::{Numeric, element, tuple};
use crate::value::Value;

/// How deep in an argument fields are sought, and how many of them are kept.
const DEEPEST: usize = 3;
const MOST_FIELDS: usize = 12;

/// An argument, or a part of one.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Place {
    pub(super) argument: usize,
    /// The positions that lead to it. `None` is each element.
    pub(super) path: Vec<Option<usize>>,
    /// The same as a clause writes it, such as `[_].x`.
    pub(super) suffix: String,
    pub(super) type_name: &'static str,
}

impl Place {
    pub(super) fn whole(argument: usize, type_name: &'static str) -> Self {
        Self { argument, path: Vec::new(), suffix: String::new(), type_name }
    }

    pub(super) fn is_whole(&self) -> bool {
        self.path.is_empty()
    }

    /// Whether it is one value, which an expression can then read.
    pub(super) fn is_single(&self) -> bool {
        !self.path.contains(&None)
    }

    /// The type of its number, or of the numbers in its `Vec`.
    pub(super) fn numbers(&self) -> Option<Numeric> {
        Numeric::of(element(self.type_name).unwrap_or(self.type_name))
    }

    pub(super) fn text(&self, names: &[&str]) -> String {
        format!("{}{}", names[self.argument], self.suffix)
    }

    /// Its value, if it is single.
    pub(super) fn get<'a>(&self, arguments: &'a [Value]) -> Option<&'a Value> {
        self.path.iter().try_fold(&arguments[self.argument], |value, at| value.children().get((*at)?))
    }

    /// Hands over each of its values.
    pub(super) fn visit(&self, arguments: &mut [Value], found: &mut dyn FnMut(&mut Value)) {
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

    fn below(&self, at: Option<usize>, text: &str, type_name: &'static str) -> Self {
        let path = [&self.path[..], &[at]].concat();
        Self { argument: self.argument, path, suffix: format!("{}{text}", self.suffix), type_name }
    }

    /// The fields below it that `module` can see, by some of its values. Only a value knows its struct.
    pub(super) fn fields(&self, samples: &[&Value], module: &str) -> Vec<Self> {
        if self.path.len() == DEEPEST {
            return Vec::new();
        }
        if let Some(element) = element(self.type_name) {
            let elements: Vec<&Value> = samples.iter().flat_map(|list| list.children()).collect();
            return self.below(None, "[_]", element).fields(&elements, module);
        }
        let parts: Vec<(usize, String, &'static str)> = match samples.first() {
            // A `Box` or an `Rc` has the value of what it holds, but not its fields.
            Some(Value::Record(record)) => (record.ty.iter())
                .filter(|ty| ty.type_name == self.type_name)
                .flat_map(|ty| (ty.fields)())
                .filter(|field| field.is_visible_in(module))
                .map(|field| (field.position, format!(".{}", field.name), field.type_name))
                .collect(),
            Some(Value::Tuple(_)) => (tuple(self.type_name).into_iter().flatten().enumerate())
                .map(|(at, type_name)| (at, format!(".{at}"), type_name))
                .collect(),
            _ => Vec::new(),
        };
        let with_deeper = |(at, text, type_name): (usize, String, &'static str)| {
            let field = self.below(Some(at), &text, type_name);
            let values: Vec<&Value> = samples.iter().map(|sample| &sample.children()[at]).collect();
            let deeper = field.fields(&values, module);
            [field].into_iter().chain(deeper)
        };
        parts.into_iter().flat_map(with_deeper).take(MOST_FIELDS).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::any::type_name;

    use super::*;
    use crate::input::Drawable;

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
        let found = |module: &str| {
            let fields = Place::whole(0, type_name::<Parcel>()).fields(&[&parcel.encode()], module);
            fields.into_iter().map(|field| field.suffix).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(found("morphcheck_user"), ".r#type");
        assert_eq!(found("morphcheck::engine"), ".r#type .corners .corners[_].0 .corners[_].1");
        assert!(found("morphcheck::tools::discover::place").ends_with("[_].1 .inner"));
        assert!(found(module_path!()).ends_with(".inner .secret"));
    }
}
