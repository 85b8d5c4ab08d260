//! A `Deserializer` that reads a seed, and fills each of its holes with a draw of the kind that the type asks for.

use std::any::TypeId;
use std::borrow::Cow;
use std::fmt;

use serde::de::value::StrDeserializer;
use serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::repair::{self, MAP};
use crate::draw::Chooser;
use crate::input::Input;
use crate::value::{ListKind, Record, RecordType, Value};

/// A part that is yet to be drawn. It is also the seed of `()`.
pub(super) const HOLE: Value = Value::Tuple(Vec::new());
/// The record that stands for a variant by its number, with fields that are yet to be drawn.
const NUMBERED: &str = "variant";
/// From this depth on, collections are empty and options are `None`.
const DEEP: usize = 10;
/// A type does not say which of its variants end a recursion, so a draw is given up at these limits.
const MAX_DEPTH: usize = 32;
const MAX_VARIANTS: usize = 600;

fn is_hole(node: &Value) -> bool {
    matches!(node, Value::Tuple(parts) if parts.is_empty())
}

/// Why a type made no value.
#[derive(Debug)]
pub(super) enum FeedError {
    MissingField(&'static str),
    UnknownVariant(&'static [&'static str]),
    Other(String),
}

impl fmt::Display for FeedError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MissingField(name) => write!(f, "the field `{name}` is missing"),
            Self::UnknownVariant(names) => write!(f, "the variants are `{}`", names.join("`, `")),
            Self::Other(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for FeedError {}

impl de::Error for FeedError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::Other(message.to_string())
    }

    fn missing_field(name: &'static str) -> Self {
        Self::MissingField(name)
    }

    fn unknown_variant(_: &str, expected: &'static [&'static str]) -> Self {
        Self::UnknownVariant(expected)
    }
}

fn misfit(node: &Value) -> FeedError {
    FeedError::Other(format!("it has no place for `{node}`"))
}

/// What all parts of one value share.
pub(super) struct FeedState<'c> {
    chooser: &'c mut Chooser,
    /// The child indices that lead to the part that is being read.
    path: Vec<usize>,
    variants: usize,
    /// The path of the last outermost part whose kind the type left open.
    pub(super) untyped: Option<Vec<usize>>,
}

impl<'c> FeedState<'c> {
    pub(super) fn new(chooser: &'c mut Chooser) -> Self {
        Self { chooser, path: Vec::new(), variants: 0, untyped: None }
    }
}

pub(super) struct Feed<'a, 'c> {
    pub(super) node: &'a mut Value,
    pub(super) progress: &'a mut FeedState<'c>,
}

/// A name of serde's as one that a regression file can hold.
fn word(name: &'static str) -> Cow<'static, str> {
    let is_plain = |c: char| c.is_alphanumeric() || c == '_';
    if name.starts_with(char::is_alphabetic) && name.chars().all(is_plain) {
        name.into()
    } else {
        format!("_{}", name.replace(|c| !is_plain(c), "_")).into()
    }
}

fn enum_type(name: &'static str, rank: usize, variants: usize) -> RecordType {
    let draw_variant = |rank, _: &mut dyn std::any::Any| {
        let (fields, ty) = (vec![Value::position(rank, rank + 1)], Some(enum_type("", rank, 1)));
        Value::Record(Box::new(Record { name: NUMBERED.into(), labels: Vec::new(), fields, ty }))
    };
    RecordType { type_name: name, rank, variants, draw_variant, fields: Vec::new }
}

impl<'c> Feed<'_, 'c> {
    fn scalar<T: Input>(self) -> Result<T, FeedError> {
        let value =
            if is_hole(self.node) { Some(T::draw(self.progress.chooser)) } else { T::decode(self.node) };
        let value = value.ok_or_else(|| misfit(self.node))?;
        *self.node = value.encode();
        Ok(value)
    }

    /// Reads the child with this index.
    fn child<T>(
        &mut self,
        at: usize,
        read: impl FnOnce(Feed<'_, 'c>) -> Result<T, FeedError>,
    ) -> Result<T, FeedError> {
        if self.node.children().len() <= at || self.progress.path.len() > MAX_DEPTH {
            return Err(misfit(self.node));
        }
        self.progress.path.push(at);
        let node = self.node.at_mut(&[at]).expect("the child was just counted");
        let result = read(Feed { node, progress: self.progress });
        self.progress.path.pop();
        result
    }

    /// Makes the node a list. `kind` stands for the type of its elements.
    fn list(&mut self, kind: TypeId) -> Result<(), FeedError> {
        if is_hole(self.node) {
            let count = if self.progress.path.len() < DEEP { self.progress.chooser.length(kind) } else { 0 };
            *self.node = Value::List(ListKind::Items, vec![HOLE; count]);
        }
        if matches!(self.node, Value::List(ListKind::Items, _)) { Ok(()) } else { Err(misfit(self.node)) }
    }

    /// Makes the node a record with this name, unless it is one.
    fn record(&mut self, name: &'static str) -> Result<&mut Record, FeedError> {
        if is_hole(self.node) {
            *self.node = Value::Record(Box::new(Record {
                name: word(name),
                labels: vec![],
                fields: vec![],
                ty: None,
            }));
        }
        match &mut *self.node {
            Value::Record(record) => Ok(record),
            other => Err(misfit(other)),
        }
    }

    /// Makes the node a record of one of these variants, and returns its index.
    fn variant(&mut self, name: &'static str, variants: &'static [&'static str]) -> Result<usize, FeedError> {
        let by_name = variants.iter().position(|&variant| self.node.variant() == Some(&word(variant)));
        let rank = match (by_name, self.node.variant(), self.node.children()) {
            (Some(rank), ..) => rank,
            (None, Some(NUMBERED), [Value::Int(rank)]) => rank.value.magnitude as usize,
            _ if !is_hole(self.node) || variants.is_empty() => usize::MAX,
            _ if name == "Option" && self.progress.path.len() >= DEEP => 0,
            _ => self.progress.chooser.below(variants.len()),
        };
        self.progress.variants += usize::from(by_name.is_none());
        if rank >= variants.len() || self.progress.variants > MAX_VARIANTS {
            return Err(misfit(self.node));
        }
        if by_name.is_none() {
            *self.node = HOLE;
        }
        self.record(variants[rank])?.ty = Some(enum_type(name, rank, variants.len()));
        Ok(rank)
    }

    /// Gives the node this many children, if it has none yet.
    fn fields(&mut self, count: usize) -> Result<(), FeedError> {
        match self.node.children_mut() {
            Some(fields) if fields.is_empty() => *fields = vec![HOLE; count],
            Some(fields) if fields.len() == count => {}
            _ => return Err(misfit(self.node)),
        }
        Ok(())
    }

    fn in_order<'de, V: Visitor<'de>>(mut self, count: usize, visitor: V) -> Result<V::Value, FeedError> {
        self.fields(count)?;
        visitor.visit_seq(Parts { feed: self, next: 0 })
    }

    /// Reads a struct by position, as `labels` has the aliases of its fields too. Those are then left over.
    fn labelled<'de, V: Visitor<'de>>(
        mut self,
        labels: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, FeedError> {
        let labels: Vec<_> = labels.iter().map(|label| word(label)).collect();
        let by_name: Option<Vec<_>> = labels.iter().map(|label| self.node.member(label).cloned()).collect();
        let record = self.record("")?;
        match by_name {
            Some(fields) => record.fields = fields,
            None if record.labels.is_empty() => record.fields.resize(labels.len(), HOLE),
            None => return Err(misfit(self.node)),
        }
        record.labels.clear();
        let mut parts = Parts { feed: self, next: 0 };
        let value = visitor.visit_seq(&mut parts)?;
        let record = parts.feed.record("")?;
        record.fields.truncate(parts.next);
        if parts.next == labels.len() {
            record.labels = labels;
        }
        Ok(value)
    }

    /// Reads the children of a list as the elements of a collection.
    fn nested<T>(
        self,
        read: impl FnOnce(&mut Parts<'_, 'c>) -> Result<T, FeedError>,
    ) -> Result<T, FeedError> {
        let mut parts = Parts { feed: self, next: 0 };
        parts.feed.progress.chooser.nesting += 1;
        let result = read(&mut parts);
        parts.feed.progress.chooser.nesting -= 1;
        result
    }
}

macro_rules! scalars {
    ($($method:ident $visit:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FeedError> {
            visitor.$visit(self.scalar()?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Feed<'_, '_> {
    type Error = FeedError;

    scalars! {
        deserialize_bool visit_bool deserialize_char visit_char deserialize_f32 visit_f32 deserialize_f64 visit_f64
        deserialize_i8 visit_i8 deserialize_i16 visit_i16 deserialize_i32 visit_i32 deserialize_i64 visit_i64
        deserialize_u8 visit_u8 deserialize_u16 visit_u16 deserialize_u32 visit_u32 deserialize_u64 visit_u64
        deserialize_i128 visit_i128 deserialize_u128 visit_u128
        deserialize_str visit_string deserialize_string visit_string
        deserialize_bytes visit_byte_buf deserialize_byte_buf visit_byte_buf
    }

    fn deserialize_any<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, FeedError> {
        let FeedState { path, untyped, chooser, .. } = &mut *self.progress;
        if !untyped.as_ref().is_some_and(|outer| path.starts_with(outer)) {
            *untyped = Some(path.clone());
        }
        if is_hole(self.node) {
            let kind = chooser.below(repair::KINDS);
            *self.node = repair::of_kind(kind, chooser);
        }
        match (&*self.node, self.node.variant()) {
            (Value::Bool(_), _) => self.deserialize_bool(visitor),
            (Value::Int(_), _) => self.deserialize_i64(visitor),
            (Value::Float(_), _) => self.deserialize_f64(visitor),
            (Value::List(ListKind::Text, _), _) => self.deserialize_string(visitor),
            (Value::List(..), _) => self.deserialize_seq(visitor),
            (_, Some(MAP)) => self.child(0, |entries| entries.deserialize_map(visitor)),
            _ => visitor.visit_unit(),
        }
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FeedError> {
        self.deserialize_any(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, FeedError> {
        let rank = self.variant("Option", &["None", "Some"])?;
        self.fields(rank)?;
        if rank == 0 { visitor.visit_none() } else { self.child(0, |inner| visitor.visit_some(inner)) }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FeedError> {
        visitor.visit_unit()
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FeedError> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, FeedError> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        mut self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, FeedError> {
        self.record(name)?;
        self.fields(1)?;
        self.child(0, |inner| visitor.visit_newtype_struct(inner))
    }

    fn deserialize_seq<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, FeedError> {
        self.list(typeid::of::<V::Value>())?;
        self.nested(|parts| visitor.visit_seq(parts))
    }

    fn deserialize_map<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, FeedError> {
        self.list(typeid::of::<V::Value>())?;
        self.nested(|parts| visitor.visit_map(parts))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, count: usize, visitor: V) -> Result<V::Value, FeedError> {
        if let Value::List(kind, _) = self.node {
            *kind = ListKind::Array;
        }
        self.in_order(count, visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        mut self,
        name: &'static str,
        count: usize,
        visitor: V,
    ) -> Result<V::Value, FeedError> {
        self.record(name)?;
        self.in_order(count, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        mut self,
        name: &'static str,
        labels: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, FeedError> {
        self.record(name)?;
        self.labelled(labels, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        mut self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, FeedError> {
        let rank = self.variant(name, variants)?;
        visitor.visit_enum(Chosen(variants[rank], self))
    }
}

/// The children of a node, in turn.
struct Parts<'a, 'c> {
    feed: Feed<'a, 'c>,
    next: usize,
}

impl<'de> SeqAccess<'de> for Parts<'_, '_> {
    type Error = FeedError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, FeedError> {
        if self.next == self.feed.node.children().len() {
            return Ok(None);
        }
        self.next += 1;
        self.feed.child(self.next - 1, |element| seed.deserialize(element)).map(Some)
    }
}

impl<'de> MapAccess<'de> for Parts<'_, '_> {
    type Error = FeedError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, FeedError> {
        if self.next == self.feed.node.children().len() {
            return Ok(None);
        }
        self.next += 1;
        self.feed.child(self.next - 1, |mut entry| {
            entry.fields(2)?;
            entry.child(0, |key| seed.deserialize(key)).map(Some)
        })
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, FeedError> {
        self.feed
            .child(self.next.wrapping_sub(1), |mut entry| entry.child(1, |value| seed.deserialize(value)))
    }
}

/// The name of a variant, and its record.
struct Chosen<'a, 'c>(&'static str, Feed<'a, 'c>);

impl<'de, 'a, 'c> EnumAccess<'de> for Chosen<'a, 'c> {
    type Error = FeedError;
    type Variant = Feed<'a, 'c>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Feed<'a, 'c>), FeedError> {
        Ok((seed.deserialize(StrDeserializer::new(self.0))?, self.1))
    }
}

impl<'de> VariantAccess<'de> for Feed<'_, '_> {
    type Error = FeedError;

    fn unit_variant(mut self) -> Result<(), FeedError> {
        self.fields(0)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(mut self, seed: S) -> Result<S::Value, FeedError> {
        self.fields(1)?;
        self.child(0, |inner| seed.deserialize(inner))
    }

    fn tuple_variant<V: Visitor<'de>>(self, count: usize, visitor: V) -> Result<V::Value, FeedError> {
        self.in_order(count, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        labels: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, FeedError> {
        self.labelled(labels, visitor)
    }
}
