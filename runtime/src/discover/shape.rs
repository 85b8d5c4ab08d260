//! The shape of an output, from the name of its type. A clause must be written for that type to compile.

use crate::value::{Value, Wide};

/// A primitive number type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Numeric(pub(super) &'static str);

pub(super) const USIZE: Numeric = Numeric("usize");

impl Numeric {
    pub(super) fn of(name: &'static str) -> Option<Self> {
        let width = name.strip_prefix(['i', 'u', 'f'])?;
        ["8", "16", "32", "64", "128", "size"].contains(&width).then_some(Self(name))
    }

    pub(super) fn is_float(self) -> bool {
        self.0.starts_with('f')
    }

    pub(super) fn is_signed(self) -> bool {
        !self.0.starts_with('u')
    }

    /// The least and the greatest integer.
    pub(super) fn limits(self) -> [Wide; 2] {
        let bits = self.0[1..].parse().unwrap_or(usize::BITS) - u32::from(self.is_signed());
        let greatest = u128::MAX >> (128 - bits);
        [Wide::new(true, if self.is_signed() { greatest + 1 } else { 0 }), Wide::unsigned(greatest)]
    }
}

/// An output, or a part of a tuple.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Leaf {
    Number(Numeric),
    Bool,
    String,
    /// A `Vec`, with the name of its elements' type.
    List(&'static str),
    /// Another collection, of which only the length is of use.
    Counted,
    Other,
}

#[derive(Debug, PartialEq)]
pub(super) struct Shape {
    pub(super) is_optional: bool,
    pub(super) is_tuple: bool,
    pub(super) leaves: Vec<(Leaf, &'static str)>,
}

fn inside(name: &'static str, open: &str, close: char) -> Option<&'static str> {
    name.strip_prefix(open)?.strip_suffix(close)
}

fn leaf(name: &'static str) -> Leaf {
    match name {
        "bool" => Leaf::Bool,
        "alloc::string::String" => Leaf::String,
        _ if ["&str", "&[", "std::collections::", "alloc::collections::"]
            .iter()
            .any(|start| name.starts_with(start)) =>
        {
            Leaf::Counted
        }
        _ => inside(name, "alloc::vec::Vec<", '>')
            .map(Leaf::List)
            .or(Numeric::of(name).map(Leaf::Number))
            .unwrap_or(Leaf::Other),
    }
}

impl Shape {
    pub(super) fn of(name: &'static str) -> Self {
        let optional = inside(name, "core::option::Option<", '>');
        let name = optional.unwrap_or(name);
        let tuple = inside(name, "(", ')').filter(|parts| !parts.is_empty() && !parts.ends_with(','));
        let mut depth = 0;
        let is_between = |c| {
            depth += i32::from("<([".contains(c)) - i32::from(">)]".contains(c));
            c == ',' && depth == 0
        };
        let leaves =
            tuple.unwrap_or(name).split(is_between).map(|part| (leaf(part.trim()), part.trim())).collect();
        Self { is_optional: optional.is_some(), is_tuple: tuple.is_some(), leaves }
    }

    /// The value of each leaf. `None` for a `None`.
    pub(super) fn split<'a>(&self, output: &'a Value) -> Option<&'a [Value]> {
        let inner = if self.is_optional { output.children().first()? } else { output };
        Some(if self.is_tuple { inner.children() } else { std::slice::from_ref(inner) })
            .filter(|parts| parts.len() == self.leaves.len())
    }
}

#[cfg(test)]
mod tests {
    use std::any::type_name;
    use std::collections::{BTreeMap, HashSet};

    use super::*;

    #[test]
    fn the_names_of_types_are_read_as_this_compiler_writes_them() {
        let shape = Shape::of(type_name::<
            Option<(u8, Vec<(i8, i8)>, BTreeMap<u8, u8>, HashSet<u8>, String, Option<HashSet<u8>>)>,
        >());
        let leaves: Vec<Leaf> = shape.leaves.iter().map(|leaf| leaf.0).collect();
        assert!(shape.is_optional && shape.is_tuple);
        assert_eq!(
            leaves,
            [
                Leaf::Number(Numeric("u8")),
                Leaf::List("(i8, i8)"),
                Leaf::Counted,
                Leaf::Counted,
                Leaf::String,
                Leaf::Other
            ]
        );
        assert_eq!(Numeric("i8").limits(), [Wide::signed(-128), Wide::signed(127)]);
    }
}
