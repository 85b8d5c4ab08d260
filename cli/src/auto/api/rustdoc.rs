//! The parts of rustdoc's JSON that are needed. Whatever else a format adds or changes is passed over.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde::de::IgnoredAny;

/// The formats that are known to have these parts in this shape.
pub const FORMATS: RangeInclusive<u32> = 53..=61;

pub type Id = u32;

#[derive(Deserialize)]
pub struct Crate {
    pub root: Id,
    pub index: HashMap<Id, Item>,
    pub paths: HashMap<Id, Summary>,
    pub external_crates: HashMap<u32, OtherCrate>,
    pub format_version: u32,
}

#[derive(Deserialize)]
pub struct OtherCrate {
    pub name: String,
}

impl Crate {
    /// A format that is not known is tried too, as most new ones change nothing that is read here.
    pub fn parse(json: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format_version: u32,
        }
        serde_json::from_str(json).or_else(|error| {
            let Version { format_version } = serde_json::from_str(json).context("rustdoc wrote no JSON")?;
            let (first, last) = FORMATS.into_inner();
            Err(error).context(format!(
                "cannot read format {format_version} of rustdoc's JSON. This release of morphcheck knows formats {first} \
                 to {last}: update it, or use the toolchain of Rust 1.95"
            ))
        })
    }
}

#[derive(Deserialize)]
pub struct Summary {
    pub crate_id: u32,
    pub path: Vec<String>,
    pub kind: String,
}

#[derive(Deserialize)]
pub struct Item {
    pub id: Id,
    pub crate_id: u32,
    pub name: Option<String>,
    pub span: Option<Span>,
    pub docs: Option<String>,
    /// Their form differs between formats.
    pub attrs: Vec<serde_json::Value>,
    pub inner: Inner,
}

#[derive(Deserialize)]
pub struct Span {
    pub filename: String,
    pub begin: (u32, u32),
}

/// One of these is set, unless the item is of no interest.
#[derive(Deserialize)]
pub struct Inner {
    pub module: Option<Box<Module>>,
    #[serde(rename = "use")]
    pub import: Option<Box<Import>>,
    #[serde(rename = "struct")]
    pub structure: Option<Box<Data>>,
    #[serde(rename = "enum")]
    pub enumeration: Option<Box<Data>>,
    pub union: Option<Box<Data>>,
    pub variant: Option<Box<Variant>>,
    pub struct_field: Option<Box<Type>>,
    pub function: Option<Box<Signature>>,
    #[serde(rename = "trait")]
    pub a_trait: Option<Box<Trait>>,
    #[serde(rename = "impl")]
    pub block: Option<Box<Impl>>,
    pub type_alias: Option<Box<Alias>>,
    pub constant: Option<Box<Typed>>,
    #[serde(rename = "static")]
    pub a_static: Option<Box<Typed>>,
    pub assoc_const: Option<Box<Typed>>,
    pub assoc_type: Option<Box<Typed>>,
}

impl Inner {
    pub fn data(&self) -> Option<&Data> {
        self.structure.as_deref().or(self.enumeration.as_deref()).or(self.union.as_deref())
    }
}

#[derive(Deserialize)]
pub struct Module {
    pub items: Vec<Id>,
    pub is_stripped: bool,
}

#[derive(Deserialize)]
pub struct Import {
    pub name: String,
    pub id: Option<Id>,
    pub is_glob: bool,
}

/// A struct, an enum or a union.
#[derive(Deserialize)]
pub struct Data {
    pub generics: Generics,
    pub kind: Option<Fields>,
    #[serde(default)]
    pub variants: Vec<Id>,
}

#[derive(Deserialize)]
pub struct Variant {
    pub kind: Fields,
}

/// A field that is not public is `None`, or left out.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Fields {
    Tuple {
        tuple: Vec<Option<Id>>,
    },
    Named {
        #[serde(alias = "struct")]
        plain: NamedFields,
    },
    Unit(IgnoredAny),
}

#[derive(Deserialize)]
pub struct NamedFields {
    pub fields: Vec<Id>,
    pub has_stripped_fields: bool,
}

#[derive(Deserialize)]
pub struct Signature {
    pub sig: Types,
    pub generics: Generics,
    pub header: Header,
    pub has_body: bool,
}

#[derive(Deserialize)]
pub struct Types {
    pub inputs: Vec<(String, Type)>,
    pub output: Option<Type>,
}

#[derive(Deserialize)]
pub struct Header {
    pub is_unsafe: bool,
    pub is_async: bool,
}

#[derive(Deserialize)]
pub struct Trait {
    pub items: Vec<Id>,
    pub generics: Generics,
}

#[derive(Deserialize)]
pub struct Impl {
    pub generics: Generics,
    #[serde(rename = "trait")]
    pub of_trait: Option<Path>,
    #[serde(rename = "for")]
    pub self_type: Type,
    pub items: Vec<Id>,
    pub is_negative: bool,
    pub is_synthetic: bool,
    #[serde(rename = "blanket_impl")]
    pub blanket: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub struct Alias {
    #[serde(rename = "type")]
    pub ty: Type,
    pub generics: Generics,
}

#[derive(Deserialize)]
pub struct Typed {
    #[serde(rename = "type")]
    pub ty: Option<Type>,
    /// Of a `static`.
    #[serde(default)]
    pub is_mutable: bool,
}

#[derive(Deserialize)]
pub struct Generics {
    pub params: Vec<Parameter>,
    pub where_predicates: Vec<Predicate>,
}

#[derive(Deserialize)]
pub struct Parameter {
    pub name: String,
    pub kind: ParameterKind,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ParameterKind {
    Lifetime(IgnoredAny),
    Type {
        bounds: Vec<Bound>,
        default: Option<Type>,
        is_synthetic: bool,
    },
    Const {
        #[serde(rename = "type")]
        ty: Type,
        default: Option<String>,
    },
}

#[derive(Deserialize)]
pub struct Predicate {
    pub bound_predicate: Option<BoundPredicate>,
}

#[derive(Deserialize)]
pub struct BoundPredicate {
    #[serde(rename = "type")]
    pub ty: Type,
    pub bounds: Vec<Bound>,
}

#[derive(Deserialize)]
pub struct Bound {
    #[serde(rename = "trait_bound")]
    pub of_trait: Option<TraitBound>,
}

#[derive(Deserialize)]
pub struct TraitBound {
    #[serde(rename = "trait")]
    pub path: Path,
    #[serde(default)]
    pub modifier: String,
}

#[derive(Deserialize)]
pub struct Path {
    #[serde(rename = "path")]
    pub written: String,
    pub id: Id,
    pub args: Option<Box<Arguments>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Arguments {
    AngleBracketed { args: Vec<Argument>, constraints: Vec<Constraint> },
    Parenthesized { inputs: Vec<Type>, output: Option<Type> },
    ReturnTypeNotation,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Argument {
    Lifetime(IgnoredAny),
    Type(Type),
    Const { expr: String },
    Infer,
}

#[derive(Deserialize)]
pub struct Constraint {
    pub name: String,
    pub binding: Binding,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Binding {
    Equality {
        #[serde(rename = "type")]
        ty: Option<Type>,
    },
    Constraint(Vec<Bound>),
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(clippy::enum_variant_names, reason = "the names are rustdoc's")]
pub enum Type {
    ResolvedPath(Path),
    DynTrait {
        traits: Vec<TraitBound>,
    },
    Generic(String),
    Primitive(String),
    FunctionPointer {
        sig: Box<Types>,
    },
    Tuple(Vec<Type>),
    Slice(Box<Type>),
    Array {
        #[serde(rename = "type")]
        ty: Box<Type>,
        len: String,
    },
    ImplTrait(Vec<Bound>),
    BorrowedRef {
        lifetime: Option<String>,
        is_mutable: bool,
        #[serde(rename = "type")]
        ty: Box<Type>,
    },
    QualifiedPath {
        name: String,
        self_type: Box<Type>,
        #[serde(rename = "trait")]
        of_trait: Option<Path>,
    },
    RawPointer(IgnoredAny),
    Pat(IgnoredAny),
    Infer,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_format_is_read_if_it_can_be_and_otherwise_named() {
        let same = r#"{"root": 0, "index": {}, "paths": {}, "external_crates": {}, "format_version": 99, "more": 1}"#;
        assert_eq!(Crate::parse(same).unwrap().format_version, 99);
        let error = Crate::parse(r#"{"items": [], "format_version": 99}"#).err().unwrap().to_string();
        assert!(error.starts_with("cannot read format 99 of rustdoc's JSON"), "{error}");
    }
}
