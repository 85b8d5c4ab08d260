//! What the name of a type says about it. A clause must be written for the exact types in order to compile.

use super::Execution;
use crate::engine::{Tolerance, has_only_f32};
use crate::input::Drawable;
use crate::support::CollectVec;
use crate::value::{Value, WideInt};

/// A primitive number type, by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct NumberType(pub(super) &'static str);

pub(super) const USIZE: NumberType = NumberType("usize");
pub(super) const STRING: &str = "alloc::string::String";

impl NumberType {
    #[inline]
    pub(super) fn of(name: &'static str) -> Option<Self> {
        let width = name.strip_prefix(['i', 'u', 'f'])?;
        ["8", "16", "32", "64", "128", "size"].contains(&width).then_some(Self(name))
    }

    #[inline]
    pub(super) fn is_float(self) -> bool {
        self.0.as_bytes()[0] == b'f'
    }

    #[inline]
    pub(super) fn is_signed(self) -> bool {
        self.0.as_bytes()[0] != b'u'
    }

    /// The least and the greatest integer.
    #[inline]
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
        let greatest = u128::MAX >> (128 - width + self.is_signed() as u32);
        [WideInt::new(true, if self.is_signed() { greatest + 1 } else { 0 }), WideInt::unsigned(greatest)]
    }

    /// Whether every number of the other type is also one of this type.
    #[inline]
    pub(super) fn contains(self, other: Self) -> bool {
        let ([least, most], [min, max]) = (self.limits(), other.limits());
        self == other || (!self.is_float() && !other.is_float() && least <= min && max <= most)
    }

    /// Whether a clause may cast to the other type. It never casts a float to an integer.
    #[inline]
    pub(super) fn casts_to(self, other: Self) -> bool {
        other.is_float() || !self.is_float()
    }

    /// `n` as a value of this type, if it fits.
    #[inline]
    pub(super) fn literal(self, n: u128) -> Option<Value> {
        if self.is_float() {
            return Some((n as f64).encode());
        }
        (n <= self.limits()[1].magnitude).then(|| n.encode())
    }
}

/// The kind of an output, or of one field of a tuple output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Leaf {
    Number(NumberType),
    Bool,
    String,
    /// A `Vec`, with the name of its elements' type.
    List(&'static str),
    /// Any other collection. Only its length is used.
    Collection,
    Other,
}

impl Leaf {
    #[inline]
    fn of(name: &'static str) -> Self {
        const COLLECTIONS: [&str; 4] = ["&str", "&[", "std::collections::", "alloc::collections::"];
        match name {
            "bool" => Self::Bool,
            STRING => Self::String,
            _ if COLLECTIONS.iter().any(|start| name.starts_with(start)) => Self::Collection,
            _ => vec_element(name)
                .map(Self::List)
                .or(NumberType::of(name).map(Self::Number))
                .unwrap_or(Self::Other),
        }
    }

    #[inline]
    pub(super) fn is_scalar(self) -> bool {
        matches!(self, Self::Number(_) | Self::Bool)
    }
}

/// The types that a name lists between `open` and `close`.
#[inline]
pub(super) fn types_inside(name: &'static str, open: &str, close: char) -> Option<Vec<&'static str>> {
    let mut depth = 0;
    let is_separator = |c| {
        depth += i32::from("<([".contains(c)) - i32::from(">)]".contains(c));
        c == ',' && depth == 0
    };
    Some(name.strip_prefix(open)?.strip_suffix(close)?.split(is_separator).map(str::trim).collect_vec())
}

/// `None` unless the type is a tuple of at least two fields.
#[inline]
pub(super) fn tuple_fields(name: &'static str) -> Option<Vec<&'static str>> {
    types_inside(name, "(", ')').filter(|names| !names.contains(&""))
}

#[inline]
pub(super) fn option_content(name: &'static str) -> Option<&'static str> {
    name.strip_prefix("core::option::Option<")?.strip_suffix('>')
}

#[inline]
pub(super) fn vec_element(name: &'static str) -> Option<&'static str> {
    name.strip_prefix("alloc::vec::Vec<")?.strip_suffix('>')
}

/// The element type of a `Vec` or a `String`.
#[inline]
pub(super) fn sequence_element(name: &'static str) -> Option<&'static str> {
    if name == STRING { Some("char") } else { vec_element(name) }
}

/// Whether the type has `len` and `is_empty`.
#[inline]
pub(super) fn is_collection(name: &'static str) -> bool {
    matches!(Leaf::of(name), Leaf::String | Leaf::List(_) | Leaf::Collection)
}

/// What is known about the outputs before any transformation is tried.
#[allow(clippy::struct_excessive_bools, reason = "these are independent facts")]
pub(super) struct OutputType {
    pub(super) name: &'static str,
    pub(super) is_optional: bool,
    pub(super) is_tuple: bool,
    /// The kind of each leaf, and the name of its type.
    pub(super) leaves: Vec<(Leaf, &'static str)>,
    pub(super) has_floats: bool,
    pub(super) tolerance: Tolerance,
    /// Whether a test would also excuse a larger difference that rounding explains.
    pub(super) excuses_rounding: bool,
}

impl OutputType {
    #[inline]
    pub(super) fn new(name: &'static str, samples: &[Execution], tolerance: Option<f64>) -> Self {
        let inner = option_content(name).unwrap_or(name);
        let names = tuple_fields(inner).unwrap_or(vec![inner]);
        let mut outputs = samples.iter().flat_map(|sample| &sample.outputs);
        let has_floats = outputs.any(|output| output.any(&|part| matches!(part, Value::Float(_))));
        Self {
            name,
            is_optional: inner != name,
            is_tuple: names.len() > 1,
            leaves: names.into_iter().map(|name| (Leaf::of(name), name)).collect_vec(),
            has_floats,
            tolerance: Tolerance::new(tolerance, has_only_f32(name)),
            excuses_rounding: has_floats && tolerance.is_none(),
        }
    }

    /// The value of each leaf, unless the output is `None`.
    #[inline]
    pub(super) fn split<'a>(&self, output: &'a Value) -> Option<&'a [Value]> {
        let inner = if self.is_optional { output.children().first()? } else { output };
        let leaves = if self.is_tuple { inner.children() } else { std::slice::from_ref(inner) };
        (leaves.len() == self.leaves.len()).then_some(leaves)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, HashSet};

    use super::*;

    #[test]
    fn the_names_of_types_are_read_as_this_compiler_writes_them() {
        use Leaf::{Collection, List, Number, Other};
        type Fields = (u8, Vec<(i8, i8)>, BTreeMap<u8, u8>, HashSet<u8>, String, Option<HashSet<u8>>);
        let output = OutputType::new(std::any::type_name::<Option<Fields>>(), &[], None);
        let leaves: Vec<Leaf> = output.leaves.iter().map(|leaf| leaf.0).collect();
        assert!(output.is_optional && output.is_tuple);
        assert_eq!(
            leaves,
            [Number(NumberType("u8")), List("(i8, i8)"), Collection, Collection, Leaf::String, Other]
        );
        assert_eq!(NumberType("i8").limits(), [WideInt::signed(-128), WideInt::signed(127)]);
    }
}
