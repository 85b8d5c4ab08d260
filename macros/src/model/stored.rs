//! The *stored form* of an argument: what a case owns for it. `&[&str]` is stored as `Vec<String>`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, Path, PathArguments, Type};

use super::types::{conversion, is_plain, name_and_types, name_of, ungrouped, with_lifetimes};

const LISTS_AND_SETS: [&str; 6] = ["Vec", "VecDeque", "LinkedList", "BTreeSet", "HashSet", "BinaryHeap"];

/// How an argument is stored. The variants follow the syntax of its declared type.
pub(crate) enum StoredForm {
    /// A type that holds no borrow, and is its own stored form.
    AsDeclared(Type),
    Str,
    /// A type called `Path`, which may be the unsized one of `std` or the user's own.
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
}

pub(crate) fn undrawable(ty: impl ToTokens) -> syn::Error {
    let message = "morphcheck cannot draw an argument of this type; annotate a test-only wrapper that takes plain data:\n\n    \
                   #[cfg(test)]\n    #[metamorphic(permutative(xs))]\n    \
                   fn checked(xs: &[i32], limit: i32) -> usize { function(xs, |x| x < limit) }\n";
    syn::Error::new_spanned(ty, message)
}

impl StoredForm {
    pub(crate) fn of_argument(ty: &Type) -> syn::Result<Self> {
        match ungrouped(ty) {
            Type::Reference(reference) if reference.mutability.is_some() => {
                Ok(Self::Unique(Box::new(Self::of(&reference.elem)?)))
            }
            Type::ImplTrait(bounds) => match conversion(&bounds.bounds) {
                Some((name, item)) if name.ends_with("Iterator") && name != "IntoIterator" => {
                    Ok(Self::Iterator(Box::new(Self::Slice(Box::new(Self::of(item)?)))))
                }
                _ => Self::of(ty),
            },
            _ => Self::of(ty),
        }
    }

    fn of(ty: &Type) -> syn::Result<Self> {
        let boxed = |ty| Self::of(ty).map(Box::new);
        Ok(match ungrouped(ty) {
            Type::Path(path) if path.path.is_ident("str") => Self::Str,
            _ if name_of(ty) == "Path" => Self::NamedPath(with_lifetimes(ty, "'static")),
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
                (name, inner) if name == "AsRef" && matches!(Self::of(inner)?, Self::AsDeclared(_)) => {
                    Self::Shared { inner: boxed(inner)?, leaked: false }
                }
                (name, _) if name.ends_with("Iterator") => return Err(undrawable(ty)),
                (_, inner) => Self::of(inner)?,
            },
            Type::Path(path) => match name_and_types(&path.path) {
                (name, types) if name == "Option" && types.len() == 1 => Self::Option(boxed(types[0])?),
                (name, types)
                    if LISTS_AND_SETS.contains(&name.as_str())
                        || matches!(name.as_str(), "BTreeMap" | "HashMap") =>
                {
                    let mut path = path.path.clone();
                    path.segments.iter_mut().for_each(|segment| segment.arguments = PathArguments::None);
                    Self::Collection(path, types.into_iter().map(Self::of).collect::<syn::Result<_>>()?)
                }
                _ => return Err(undrawable(ty)),
            },
            _ => return Err(undrawable(ty)),
        })
    }

    pub(crate) fn parts(&self) -> &[Self] {
        match self {
            Self::AsDeclared(_) | Self::Str | Self::NamedPath(_) => &[],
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

    /// Whether the type may be one with `#[sequences]`, or a borrow of one.
    pub(crate) fn may_have_sequences(&self) -> bool {
        match (self, self.parts()) {
            (Self::AsDeclared(ty), _)
            | (Self::Shared { leaked: false, .. } | Self::Unique(_), [Self::AsDeclared(ty)]) => {
                let name = name_of(ty);
                name.starts_with(char::is_uppercase)
                    && !matches!(name.as_str(), "Vec" | "String" | "Option" | "Box")
            }
            _ => false,
        }
    }
}
