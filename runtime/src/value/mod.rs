//! Inputs as untyped trees.
//!
//! The per-case loop works on users' own types. Everything slower (shrinking, varying, measuring) works on
//! a [`Value`], so it is written once and compiled once.

mod distance;
mod members;
mod order;
pub(crate) mod text;
mod walk;
mod wide;

use std::any::{Any, type_name};
use std::borrow::Cow;
use std::cell::Cell;
use std::fmt::Debug;
use std::rc::Rc;

use crate::support::CollectVec;

pub(crate) use distance::Point;
pub(crate) use order::{char_at_rank, char_rank, decimal_places};
pub(crate) use text::{Printed, StrategyText, Token, Tokens, ValueReader};
pub(crate) use walk::{Outline, mix};
pub use wide::WideInt;

const HOLE: &str = "__Drawn";

/// An input, or a part of one.
#[derive(Debug)]
pub enum Value {
    Bool(bool),
    Char(char),
    Int(Int),
    Float(Float),
    List(ListKind, Vec<Value>),
    Tuple(Vec<Value>),
    Record(Box<Record>),
    Sample(Box<StrategyValue>),
}

/// An integer of any type, and its bounds.
#[derive(Clone, Copy, Debug)]
pub struct Int {
    pub(crate) value: WideInt,
    pub(crate) min: WideInt,
    pub(crate) max: WideInt,
    /// Whether the bounds are narrower than the type's, as for a range or a position.
    pub(crate) bounded: bool,
}

/// An `f32` (if `single`) or an `f64`, and its bounds.
#[derive(Clone, Copy, Debug)]
pub struct Float {
    pub(crate) value: f64,
    pub(crate) single: bool,
    pub(crate) min: f64,
    pub(crate) max: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListKind {
    /// A collection that can grow and shrink.
    Items,
    /// The chars of a string.
    Text,
    /// An array, whose length is part of its type.
    Array,
}

/// A struct, or a variant of an enum.
#[derive(Debug)]
pub struct Record {
    pub(crate) name: Cow<'static, str>,
    /// Empty if the fields have no names.
    pub(crate) labels: Vec<Cow<'static, str>>,
    pub(crate) fields: Vec<Value>,
    pub(crate) ty: Option<RecordType>,
}

/// The type that a record belongs to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RecordType {
    pub(crate) type_name: &'static str,
    /// The index of the record's variant.
    pub(crate) rank: usize,
    pub(crate) variants: usize,
    /// Draws a value of the variant with this rank. Call it through `Chooser::redraw`, which passes the chooser.
    pub(crate) draw_variant: fn(usize, &mut dyn Any) -> Value,
    pub(crate) fields: fn() -> Vec<Field>,
}

/// A field of a derived struct, as source code would name it.
#[derive(Debug)]
pub struct Field {
    pub(crate) position: usize,
    pub(crate) name: &'static str,
    pub(crate) type_name: &'static str,
    /// The module in which, and below which, the field is visible. Empty for a `pub` field.
    scope: &'static str,
}

impl Field {
    /// `visibility` is as written, without spaces. `module` is that of the struct.
    pub fn new<T>(position: usize, name: &'static str, visibility: &str, module: &'static str) -> Self {
        let scope = match visibility {
            "pub" => "",
            "pub(crate)" => module.split_once("::").map_or(module, |(root, _)| root),
            "pub(super)" => module.rsplit_once("::").map_or(module, |(parent, _)| parent),
            _ => module,
        };
        Self { position, name, type_name: type_name::<T>(), scope }
    }

    pub(crate) fn is_visible_in(&self, module: &str) -> bool {
        self.scope.is_empty()
            || module.strip_prefix(self.scope).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
    }
}

/// A value from a proptest strategy. Only the strategy knows which other values are in its domain.
#[derive(Clone, Debug, Default)]
#[cfg_attr(not(feature = "proptest"), allow(dead_code))]
pub struct StrategyValue {
    pub(crate) origin: Option<StrategySeed>,
    /// The encoded value, if its type implements `Input`.
    pub(crate) plain: Option<Value>,
    /// A copy of the value, whatever its type.
    pub(crate) held: Option<Rc<dyn Any>>,
    /// Its `Debug` text.
    pub(crate) text: String,
}

/// How to get a sample from its strategy again.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "proptest"), allow(dead_code))]
pub(crate) struct StrategySeed {
    pub(crate) seed: u64,
    /// `true` for each `simplify`, `false` for each `complicate`.
    pub(crate) moves: Vec<bool>,
    /// Set when the strategy refuses the last move, which is how shrinking learns that it is done.
    pub(crate) refused: Rc<Cell<bool>>,
}

impl StrategySeed {
    pub(crate) fn new(seed: u64, moves: Vec<bool>) -> Self {
        Self { seed, moves, refused: Rc::default() }
    }
}

/// The arguments of a call, and the operands that its steps drew.
#[derive(Clone, Debug, Default)]
pub(crate) struct Case {
    pub(crate) arguments: Vec<Value>,
    pub(crate) operands: Vec<Value>,
}

impl Int {
    /// Whether this is a default draw beyond the square root of its type's limit.
    pub(crate) fn is_large(&self) -> bool {
        self.exceeds_root(1)
    }

    /// Whether this is a default draw beyond `1 / divisor` of the square root of its type's limit.
    pub(crate) fn exceeds_root(&self, divisor: u128) -> bool {
        // Squaring is much cheaper than taking the root.
        let scaled = self.value.magnitude.saturating_mul(divisor);
        !self.bounded && scaled.checked_mul(scaled).is_none_or(|square| square > self.max.magnitude)
    }
}

impl Value {
    /// A position below `count`.
    pub(crate) fn position(at: usize, count: usize) -> Self {
        let (value, max) =
            (WideInt::unsigned(at as u128), WideInt::unsigned(count.saturating_sub(1) as u128));
        Self::Int(Int { value, min: WideInt::ZERO, max, bounded: true })
    }

    pub(crate) fn text(text: &str) -> Self {
        Self::List(ListKind::Text, text.chars().map(Self::Char).collect_vec())
    }

    /// Stands in a case for an argument that is to be drawn. After the calls of a sequence, it stands for more calls.
    pub fn hole() -> Self {
        Self::named(HOLE, &[], Vec::new())
    }

    pub(crate) fn is_hole(&self) -> bool {
        matches!(self, Self::Record(record) if record.ty.is_none() && record.name == HOLE)
    }

    /// A value of which only the `Debug` text is known.
    pub(crate) fn opaque(text: String) -> Self {
        Self::Sample(Box::new(StrategyValue { text, ..StrategyValue::default() }))
    }

    /// A value that has no tree. It can be given back to its type, but neither shrunk nor saved.
    pub(crate) fn holding<T: Any + Clone + Debug>(value: &T) -> Self {
        let (held, text) = (Some(Rc::new(value.clone()) as Rc<dyn Any>), format!("{value:?}"));
        Self::Sample(Box::new(StrategyValue { held, text, ..StrategyValue::default() }))
    }

    /// What [`Self::holding`] was given.
    pub(crate) fn held<T: Any>(&self) -> Option<&T> {
        if let Self::Sample(sample) = self { sample.held.as_ref()?.downcast_ref() } else { None }
    }

    /// A record that belongs to no type, and so keeps its name when it is shrunk. `labels` may be empty.
    pub(crate) fn named(name: &'static str, labels: &[&'static str], fields: Vec<Self>) -> Self {
        let labels = labels.iter().map(|&label| label.into()).collect_vec();
        Self::Record(Box::new(Record { name: name.into(), labels, fields, ty: None }))
    }

    /// `None` unless this is a record that was encoded, as a parsed one has no type.
    pub(crate) fn record_type(&self) -> Option<&RecordType> {
        if let Self::Record(record) = self { record.ty.as_ref() } else { None }
    }

    pub(crate) fn children(&self) -> &[Value] {
        match self {
            Self::List(_, items) | Self::Tuple(items) => items,
            Self::Record(record) => &record.fields,
            _ => &[],
        }
    }

    pub(crate) fn children_mut(&mut self) -> Option<&mut Vec<Value>> {
        match self {
            Self::List(_, items) | Self::Tuple(items) => Some(items),
            Self::Record(record) => Some(&mut record.fields),
            _ => None,
        }
    }

    /// The descendant that these child indices lead to.
    pub(crate) fn at(&self, path: &[usize]) -> Option<&Value> {
        path.iter().try_fold(self, |node, &i| node.children().get(i))
    }

    pub(crate) fn at_mut(&mut self, path: &[usize]) -> Option<&mut Value> {
        path.iter().try_fold(self, |node, &i| node.children_mut()?.get_mut(i))
    }

    /// The paths of the nodes that `wanted` accepts, parents first.
    pub(crate) fn paths(&self, wanted: &dyn Fn(&Value) -> bool) -> Vec<Vec<usize>> {
        fn walk(node: &Value, path: &mut Vec<usize>, found: &mut dyn FnMut(&Value, &[usize])) {
            found(node, path);
            for (i, child) in node.children().iter().enumerate() {
                path.push(i);
                walk(child, path, found);
                path.pop();
            }
        }
        let mut paths = Vec::new();
        walk(self, &mut Vec::new(), &mut |node, path| {
            if wanted(node) {
                paths.push(path.to_vec());
            }
        });
        paths
    }

    /// Whether `wanted` accepts this node or one below it.
    pub(crate) fn any(&self, wanted: &dyn Fn(&Value) -> bool) -> bool {
        wanted(self) || self.children().iter().any(|child| child.any(wanted))
    }

    pub(crate) fn is_scalar(&self) -> bool {
        matches!(self, Self::Bool(_) | Self::Char(_) | Self::Int(_) | Self::Float(_))
    }

    /// Whether this is a list that may change its length.
    pub(crate) fn is_resizable(&self) -> bool {
        matches!(self, Self::List(ListKind::Items | ListKind::Text, _))
    }

    pub fn items(&self) -> Option<&[Value]> {
        match self {
            Self::List(_, items) => Some(items),
            _ => None,
        }
    }
}

impl Case {
    /// A source whose steps draw their own operands.
    pub(crate) fn of(arguments: Vec<Value>) -> Self {
        Self { arguments, operands: Vec::new() }
    }

    /// The case as one value: its arguments, then its operands.
    pub(crate) fn to_root(&self) -> Value {
        Value::Tuple(vec![Value::Tuple(self.arguments.clone()), Value::Tuple(self.operands.clone())])
    }

    pub(crate) fn from_root(root: &Value) -> Self {
        let part = |at| root.at(&[at]).map_or(Vec::new(), |part| part.children().to_vec());
        Self { arguments: part(0), operands: part(1) }
    }

    /// How many elements and nested values the arguments hold.
    pub(crate) fn size(&self) -> usize {
        self.arguments.iter().map(Value::size).sum()
    }
}
