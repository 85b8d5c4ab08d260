//! The *stored form* of an argument: what a case owns for it. `&[&str]` is stored as `Vec<String>`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Expr, Path, PathArguments, Type, parse_quote_spanned};

use super::bounds::{is_rng, nameable};
use super::closure::Closure;
use super::route::Route;
use super::types::{
    closure_bound, conversion, is_plain, name_and_types, name_of, ungrouped, with_lifetimes, words_in,
};
use crate::collect::CollectVec;

const LISTS_AND_SETS: [&str; 6] = ["Vec", "VecDeque", "LinkedList", "BTreeSet", "HashSet", "BinaryHeap"];
const UNSIZED: [&str; 5] = ["Path", "OsStr", "CStr", "ArrayRef1", "ArrayRef2"];

/// How an argument is stored. The variants follow the syntax of its declared type.
#[derive(Clone)]
pub(crate) enum StoredForm {
    /// A type that holds no borrow, and is its own stored form.
    AsDeclared(Type),
    Str,
    /// A type called `Path` or the like, which may be the unsized one of `std` or the user's own.
    NamedPath(Type),
    Slice(Box<StoredForm>),
    /// `&T`. For `&'static T`, a copy is leaked.
    Shared {
        inner: Box<StoredForm>,
        leaked: bool,
    },
    /// `&mut T`, only as a whole argument.
    Unique(Box<StoredForm>),
    /// `impl Iterator`, only as a whole argument. It is stored as a `Vec`.
    Iterator(Box<StoredForm>),
    /// A standard collection, with the stored forms of its element, or of its key and value.
    Collection(Path, Vec<StoredForm>),
    Array(Box<StoredForm>, Expr),
    Option(Box<StoredForm>),
    Tuple(Vec<StoredForm>),
    Closure(Box<Closure>),
    /// A form without borrows, which is stored as its route says.
    Routed(Box<Route>, Box<StoredForm>),
}

fn undrawable(ty: &Type) -> syn::Error {
    let hint = match ungrouped(ty) {
        Type::ImplTrait(open) if is_rng(&open.bounds.iter().collect_vec()) => {
            "turn on morphcheck's feature `rand`"
        }
        Type::ImplTrait(open) if closure_bound(&open.bounds).is_some() => {
            "it cannot draw what this closure returns"
        }
        Type::ImplTrait(_) => {
            "give the type a parameter `T` and state `types(T = ...)`, or annotate a test-only wrapper"
        }
        _ => "annotate a test-only wrapper that takes plain data",
    };
    syn::Error::new_spanned(ty, format!("morphcheck cannot draw an argument of this type; {hint}"))
}

impl StoredForm {
    pub(crate) fn of_argument(ty: &Type) -> syn::Result<Self> {
        match ungrouped(ty) {
            Type::Reference(reference) if reference.mutability.is_some() => match &reference.lifetime {
                Some(lifetime) if lifetime.ident == "static" => Err(undrawable(ty)),
                _ => Ok(Self::Unique(Box::new(
                    Self::iterator(&reference.elem).unwrap_or_else(|| Self::of(&reference.elem))?,
                ))),
            },
            _ => Self::iterator(ty).unwrap_or_else(|| Self::of(ty)),
        }
    }

    /// `None` unless the type is `impl Iterator`.
    fn iterator(ty: &Type) -> Option<syn::Result<Self>> {
        let Type::ImplTrait(open) = ungrouped(ty) else { return None };
        let (_, item) = conversion(&open.bounds)
            .filter(|(name, _)| name.ends_with("Iterator") && name != "IntoIterator")?;
        Some(Self::of(item).map(|item| Self::Iterator(Box::new(Self::Slice(Box::new(item))))))
    }

    fn of(ty: &Type) -> syn::Result<Self> {
        let boxed = |ty| Self::of(ty).map(Box::new);
        if let Some(closure) = Closure::of(ty) {
            return Ok(Self::Closure(Box::new(closure)));
        }
        Ok(match ungrouped(ty) {
            Type::Path(path) if path.path.is_ident("str") => Self::Str,
            _ if UNSIZED.contains(&&*name_of(ty)) => Self::NamedPath(with_lifetimes(ty, "'static")),
            Type::Slice(slice) => Self::Slice(boxed(&slice.elem)?),
            _ if is_plain(ty) => Self::AsDeclared(with_lifetimes(ty, "'static")),
            Type::Reference(reference) if reference.mutability.is_none() => {
                let leaked = reference.lifetime.as_ref().is_some_and(|lifetime| lifetime.ident == "static");
                Self::Shared { inner: boxed(&reference.elem)?, leaked }
            }
            Type::Array(array) => Self::Array(boxed(&array.elem)?, array.len.clone()),
            Type::Tuple(tuple) => Self::Tuple(tuple.elems.iter().map(Self::of).collect::<syn::Result<_>>()?),
            Type::ImplTrait(bounds) => match conversion(&bounds.bounds).ok_or_else(|| undrawable(ty))? {
                (name, item) if name == "IntoIterator" => Self::Slice(boxed(item)?),
                // `String` and `Vec` are `AsRef` of what they own, but most types are not `AsRef` of themselves.
                (name, inner)
                    if (name == "AsRef" || name == "Deref")
                        && matches!(Self::of(inner)?, Self::AsDeclared(_)) =>
                {
                    Self::Shared { inner: boxed(inner)?, leaked: false }
                }
                (name, _) if name.ends_with("Iterator") => Self::named(ty)?,
                (_, inner) => Self::of(inner)?,
            },
            Type::Path(path) => match name_and_types(&path.path) {
                (name, types) if name == "Option" && types.len() == 1 => Self::Option(boxed(types[0])?),
                (name, types)
                    if (LISTS_AND_SETS.contains(&name.as_str()) && types.len() == 1)
                        || (matches!(name.as_str(), "BTreeMap" | "HashMap") && types.len() == 2) =>
                {
                    let mut path = path.path.clone();
                    path.segments.iter_mut().for_each(|segment| segment.arguments = PathArguments::None);
                    Self::Collection(path, types.into_iter().map(Self::of).collect::<syn::Result<_>>()?)
                }
                _ => Self::named(ty)?,
            },
            Type::TraitObject(object) if closure_bound(&object.bounds).is_none() => {
                let object = with_lifetimes(ungrouped(ty), "'static");
                Self::AsDeclared(parse_quote_spanned!(ty.span()=> ::std::boxed::Box<#object>))
            }
            // Only a strategy or a conversion can give one.
            Type::FnPtr(_) => Self::AsDeclared(ty.clone()),
            _ => return Err(undrawable(ty)),
        })
    }

    /// The form of a type that holds borrows out of the macro's reach, and so is drawn with `'static` ones.
    fn named(ty: &Type) -> syn::Result<Self> {
        let named = with_lifetimes(&nameable(ty), "'static");
        let is_drawable = !words_in(&named).iter().any(|word| word == "impl" || word == "mut");
        if is_drawable { Ok(Self::AsDeclared(named)) } else { Err(undrawable(ty)) }
    }

    /// The same form around other parts.
    pub(super) fn with_parts(&self, change: &dyn Fn(&Self) -> Self) -> Self {
        let mut form = self.clone();
        match &mut form {
            Self::AsDeclared(_) | Self::Str | Self::NamedPath(_) | Self::Closure(_) | Self::Routed(..) => {}
            Self::Collection(_, parts) | Self::Tuple(parts) => {
                parts.iter_mut().for_each(|part| *part = change(part));
            }
            Self::Slice(inner)
            | Self::Shared { inner, .. }
            | Self::Unique(inner)
            | Self::Iterator(inner)
            | Self::Array(inner, _)
            | Self::Option(inner) => **inner = change(inner),
        }
        form
    }

    /// Whether this is the `Box` that stands for a `dyn Trait`, and so must be looked through when it is lent.
    pub(crate) fn is_boxed_object(&self) -> bool {
        match self {
            Self::Routed(_, inner) => inner.is_boxed_object(),
            Self::AsDeclared(ty) => crate::code::compact(ty).starts_with("::std::boxed::Box<dyn "),
            _ => false,
        }
    }

    pub(crate) fn has_closure(&self) -> bool {
        matches!(self, Self::Closure(_)) || self.parts().iter().any(Self::has_closure)
    }

    pub(crate) fn parts(&self) -> &[Self] {
        match self {
            Self::AsDeclared(_) | Self::Str | Self::NamedPath(_) | Self::Closure(_) | Self::Routed(..) => &[],
            Self::Collection(_, parts) | Self::Tuple(parts) => parts,
            Self::Slice(inner)
            | Self::Shared { inner, .. }
            | Self::Unique(inner)
            | Self::Iterator(inner)
            | Self::Array(inner, _)
            | Self::Option(inner) => std::slice::from_ref(inner),
        }
    }

    /// The type that a case owns.
    pub(crate) fn stored_type(&self) -> TokenStream {
        let parts = self.parts().iter().map(Self::stored_type);
        match self {
            Self::AsDeclared(ty) => ty.to_token_stream(),
            Self::Str => quote!(__private::String),
            Self::NamedPath(ty) => quote!(<#ty as __private::ToOwned>::Owned),
            Self::Slice(_) => quote!(__private::Vec<#(#parts)*>),
            Self::Shared { .. } | Self::Unique(_) | Self::Iterator(_) => quote!(#(#parts)*),
            Self::Collection(path, _) => quote!(#path<#(#parts),*>),
            Self::Array(_, length) => quote!([#(#parts)*; #length]),
            Self::Option(_) => quote!(::core::option::Option<#(#parts)*>),
            Self::Tuple(_) => quote!((#(#parts,)*)),
            Self::Closure(closure) if closure.is_order() => quote!(__private::closures::Ranking),
            Self::Closure(closure) => {
                let (result, count) = (closure.result.stored_type(), closure.inputs.len());
                quote!(__private::closures::Table<#result, #count>)
            }
            Self::Routed(route, _) => {
                let alias = route.alias();
                quote!(<#alias as __private::convert::Route>::Stored)
            }
        }
    }

    /// Whether the stored form is a `String` that stands for a `str`.
    pub(crate) fn is_text(&self) -> bool {
        matches!(self, Self::Str) || (matches!(self, Self::Shared { .. }) && self.parts()[0].is_text())
    }

    /// What a report puts before the stored form to make it look like the argument.
    pub(crate) fn prefix(&self) -> &'static str {
        match self {
            Self::Unique(_) => "&mut ",
            Self::Shared { .. } if !self.is_text() => "&",
            _ => "",
        }
    }
}
