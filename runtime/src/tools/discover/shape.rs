//! The shape of an output, from the name of its type. A clause must be written for that type to compile.

use crate::input::Drawable;
use crate::value::{Value, WideInt};

/// A primitive number type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Numeric(pub(super) &'static str);

pub(super) const USIZE: Numeric = Numeric("usize");
pub(super) const STRING: &str = "alloc::string::String";

impl Numeric {
    pub(super) fn of(name: &'static str) -> Option<Self> {
        let width = name.strip_prefix(['i', 'u', 'f'])?;
        ["8", "16", "32", "64", "128", "size"].contains(&width).then_some(Self(name))
    }

    pub(super) fn is_float(self) -> bool {
        self.0.as_bytes()[0] == b'f'
    }

    pub(super) fn is_signed(self) -> bool {
        self.0.as_bytes()[0] != b'u'
    }

    /// The least and the greatest integer.
    pub(super) fn limits(self) -> [WideInt; 2] {
        // This runs for each number of each case, where parsing would be slow.
        let width = match self.0.as_bytes() {
            [_, b'8'] => 8,
            [_, b'1', b'6'] => 16,
            [_, b'3', _] => 32,
            [_, b'6', _] => 64,
            [_, b'1', ..] => 128,
            _ => usize::BITS,
        };
        let bits = width - self.is_signed() as u32;
        let greatest = u128::MAX >> (128 - bits);
        [WideInt::new(true, if self.is_signed() { greatest + 1 } else { 0 }), WideInt::unsigned(greatest)]
    }

    /// Whether every number of the other type is one of this.
    pub(super) fn holds(self, other: Self) -> bool {
        let ([least, most], [min, max]) = (self.limits(), other.limits());
        self == other || (!self.is_float() && !other.is_float() && least <= min && max <= most)
    }

    /// The number, if it is one of this type.
    pub(super) fn literal(self, n: u128) -> Option<Value> {
        if self.is_float() {
            Some((n as f64).encode())
        } else {
            (n <= self.limits()[1].magnitude).then(|| n.encode())
        }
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

pub(super) fn inside(name: &'static str, open: &str, close: char) -> Option<&'static str> {
    name.strip_prefix(open)?.strip_suffix(close)
}

/// The types in a list of them.
pub(super) fn parts(names: &'static str) -> Vec<&'static str> {
    let mut depth = 0;
    let is_between = |c| {
        depth += i32::from("<([".contains(c)) - i32::from(">)]".contains(c));
        c == ',' && depth == 0
    };
    names.split(is_between).map(str::trim).collect()
}

/// The parts of a tuple, if it has several.
pub(super) fn tuple(name: &'static str) -> Option<Vec<&'static str>> {
    inside(name, "(", ')').filter(|names| !names.is_empty() && !names.ends_with(',')).map(parts)
}

/// The element of a `Vec`.
pub(super) fn element(name: &'static str) -> Option<&'static str> {
    inside(name, "alloc::vec::Vec<", '>')
}

pub(super) fn is_sequence(name: &'static str) -> bool {
    name == STRING || element(name).is_some()
}

/// Whether it has `len` and `is_empty`.
pub(super) fn is_collection(name: &'static str) -> bool {
    is_sequence(name) || leaf(name) == Leaf::Counted
}

fn leaf(name: &'static str) -> Leaf {
    match name {
        "bool" => Leaf::Bool,
        STRING => Leaf::String,
        _ if ["&str", "&[", "std::collections::", "alloc::collections::"]
            .iter()
            .any(|start| name.starts_with(start)) =>
        {
            Leaf::Counted
        }
        _ => element(name).map(Leaf::List).or(Numeric::of(name).map(Leaf::Number)).unwrap_or(Leaf::Other),
    }
}

impl Shape {
    pub(super) fn of(name: &'static str) -> Self {
        let optional = inside(name, "core::option::Option<", '>');
        let name = optional.unwrap_or(name);
        let (is_tuple, names) = tuple(name).map_or((false, vec![name]), |names| (true, names));
        let leaves = names.into_iter().map(|name| (leaf(name), name)).collect();
        Self { is_optional: optional.is_some(), is_tuple, leaves }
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
        assert_eq!(Numeric("i8").limits(), [WideInt::signed(-128), WideInt::signed(127)]);
    }
}
