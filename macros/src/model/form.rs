//! How an argument is kept, and how it is lent to the function.
//!
//! A case owns its arguments: `&[&str]` is kept as `Vec<String>`. Lending goes in stages, each borrowing from the
//! result of the one before, so that an output may borrow from any of them.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{Expr, GenericArgument, Lifetime, Path, PathArguments, Type, TypeParamBound};

const SEQUENCES: [&str; 6] = ["Vec", "VecDeque", "LinkedList", "BTreeSet", "HashSet", "BinaryHeap"];

pub(crate) enum Form {
    /// Holds no borrow, and is kept as declared.
    Owned(Type),
    Str,
    /// A type called `Path`, which may be the unsized one of `std` or the user's own.
    Named(Type),
    Slice(Box<Form>),
    /// `&T`; for `&'static T` a copy is leaked.
    Shared {
        inner: Box<Form>,
        leaked: bool,
    },
    /// `&mut T`, only as a whole argument.
    Unique(Box<Form>),
    /// `impl Iterator`, only as a whole argument. It holds the form of a `Vec`.
    Iterator(Box<Form>),
    /// A standard collection, with the forms of its element, or of its key and value.
    Collection(Path, Vec<Form>),
    Array(Box<Form>, Expr),
    Option(Box<Form>),
    Tuple(Vec<Form>),
}

pub(crate) fn undrawable(ty: impl ToTokens) -> syn::Error {
    let message = "morphcheck cannot draw an argument of this type; annotate a test-only wrapper that takes plain data:\n\n    \
                   #[cfg(test)]\n    #[metamorphic(permutative(xs))]\n    \
                   fn checked(xs: &[i32], limit: i32) -> usize { function(xs, |x| x < limit) }\n";
    syn::Error::new_spanned(ty, message)
}

/// Gives every lifetime one name, and notes whether the type holds something that cannot be kept as declared.
struct Lifetimes(&'static str, bool);

impl VisitMut for Lifetimes {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        *lifetime = Lifetime::new(self.0, lifetime.span());
    }

    fn visit_type_mut(&mut self, ty: &mut Type) {
        self.1 |= matches!(
            ty,
            Type::Reference(_) | Type::ImplTrait(_) | Type::TraitObject(_) | Type::FnPtr(_) | Type::Ptr(_)
        );
        if let Type::Path(path) = ty
            && let Some(last) = path.path.segments.last_mut().filter(|last| last.ident == "Cow")
            && let PathArguments::AngleBracketed(arguments) = &mut last.arguments
            && arguments.args.len() == 1
        {
            arguments.args.insert(0, syn::parse_quote!('_));
        }
        if let Type::Reference(reference) = ty {
            reference.lifetime = Some(Lifetime::new(self.0, reference.and_token.span));
        }
        syn::visit_mut::visit_type_mut(self, ty);
    }
}

/// The type with each lifetime replaced by `'static` or `'_`.
pub(crate) fn with_lifetimes(ty: &Type, name: &'static str) -> Type {
    let mut ty = ty.clone();
    Lifetimes(name, false).visit_type_mut(&mut ty);
    ty
}

fn is_plain(ty: &Type) -> bool {
    let mut visitor = Lifetimes("'static", false);
    visitor.visit_type_mut(&mut ty.clone());
    !visitor.1
}

pub(crate) fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        Type::Paren(paren) => ungrouped(&paren.elem),
        _ => ty,
    }
}

/// The last name of a path, and the types in its angle brackets.
pub(crate) fn name_and_types(path: &Path) -> (String, Vec<&Type>) {
    let Some(last) = path.segments.last() else { return (String::new(), Vec::new()) };
    let PathArguments::AngleBracketed(arguments) = &last.arguments else {
        return (last.ident.to_string(), Vec::new());
    };
    let types = arguments.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        GenericArgument::AssocType(item) => Some(&item.ty),
        _ => None,
    });
    (last.ident.to_string(), types.collect())
}

/// The conversion among these bounds that says what to draw, with its type.
pub(crate) fn conversion<'a>(
    bounds: impl IntoIterator<Item = &'a TypeParamBound>,
) -> Option<(String, &'a Type)> {
    bounds.into_iter().find_map(|bound| {
        let TypeParamBound::Trait(bound) = bound else { return None };
        let (name, types) = name_and_types(&bound.path);
        let known = matches!(name.as_str(), "AsRef" | "Borrow" | "Into" | "IntoIterator")
            || name.ends_with("Iterator");
        known.then_some((name, *types.first()?))
    })
}

impl Form {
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
            _ if name_of(ty) == "Path" => Self::Named(with_lifetimes(ty, "'static")),
            Type::Slice(slice) => Self::Slice(boxed(&slice.elem)?),
            _ if is_plain(ty) => Self::Owned(with_lifetimes(ty, "'static")),
            Type::Reference(reference) if reference.mutability.is_none() => {
                let leaked = reference.lifetime.as_ref().is_some_and(|lifetime| lifetime.ident == "static");
                Self::Shared { inner: boxed(&reference.elem)?, leaked }
            }
            Type::Array(array) => Self::Array(boxed(&array.elem)?, array.len.clone()),
            Type::Tuple(tuple) => Self::Tuple(tuple.elems.iter().map(Self::of).collect::<syn::Result<_>>()?),
            Type::ImplTrait(bounds) => match conversion(&bounds.bounds).ok_or_else(|| undrawable(ty))? {
                (name, item) if name == "IntoIterator" => Self::Slice(boxed(item)?),
                // `String` and `Vec` are `AsRef` of what they own, but most types are not `AsRef` of themselves.
                (name, inner) if name == "AsRef" && matches!(Self::of(inner)?, Self::Owned(_)) => {
                    Self::Shared { inner: boxed(inner)?, leaked: false }
                }
                (name, _) if name.ends_with("Iterator") => return Err(undrawable(ty)),
                (_, inner) => Self::of(inner)?,
            },
            Type::Path(path) => match name_and_types(&path.path) {
                (name, types) if name == "Option" && types.len() == 1 => Self::Option(boxed(types[0])?),
                (name, types)
                    if SEQUENCES.contains(&name.as_str())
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

    fn parts(&self) -> &[Self] {
        match self {
            Self::Owned(_) | Self::Str | Self::Named(_) => &[],
            Self::Collection(_, parts) | Self::Tuple(parts) => parts,
            Self::Slice(inner)
            | Self::Shared { inner, .. }
            | Self::Unique(inner)
            | Self::Iterator(inner)
            | Self::Array(inner, _)
            | Self::Option(inner) => std::slice::from_ref(inner),
        }
    }

    /// The type that a case keeps.
    pub(crate) fn owned(&self) -> TokenStream {
        let parts = self.parts().iter().map(Self::owned);
        match self {
            Self::Owned(ty) => ty.to_token_stream(),
            Self::Str => quote!(__private::String),
            Self::Named(ty) => quote!(<#ty as __private::ToOwned>::Owned),
            Self::Slice(_) => quote!(__private::Vec<#(#parts)*>),
            Self::Shared { .. } | Self::Unique(_) | Self::Iterator(_) => quote!(#(#parts)*),
            Self::Collection(path, _) => quote!(#path<#(#parts),*>),
            Self::Array(_, length) => quote!([#(#parts)*; #length]),
            Self::Option(_) => quote!(::core::option::Option<#(#parts)*>),
            Self::Tuple(_) => quote!((#(#parts,)*)),
        }
    }

    /// Whether the kept value is a `String` that stands for a `str`.
    pub(crate) fn is_text(&self) -> bool {
        matches!(self, Self::Str) || (matches!(self, Self::Shared { .. }) && self.parts()[0].is_text())
    }

    /// What a report puts before the kept value to make it look like the argument.
    pub(crate) fn prefix(&self) -> &'static str {
        match self {
            Self::Unique(_) => "&mut ",
            Self::Shared { .. } if !self.is_text() => "&",
            _ => "",
        }
    }

    /// An expression that copies a real argument, at the reference `from`, into its kept form. It leaves with
    /// `None` at a part that cannot be copied.
    pub(crate) fn copied(&self, from: &TokenStream) -> TokenStream {
        let inner = |part: usize, from: TokenStream| self.parts()[part].copied(&from);
        let each = |items: TokenStream, part: TokenStream| quote!(#items.map(|__part| ::core::option::Option::Some(#part)).collect::<::core::option::Option<__private::Vec<_>>>()?);
        match self {
            Self::Owned(_) => quote!(__private::Copies(#from).probed()?),
            Self::Str | Self::Named(_) => quote!(__private::ToOwned::to_owned(#from)),
            Self::Shared { .. } | Self::Unique(_) | Self::Iterator(_) => inner(0, quote!(&**#from)),
            Self::Option(_) => {
                let part = inner(0, quote!(__part));
                quote!(match #from { ::core::option::Option::Some(__part) => ::core::option::Option::Some(#part), _ => ::core::option::Option::None })
            }
            Self::Tuple(parts) => {
                let parts = (0..parts.len())
                    .map(|i| (i, syn::Index::from(i)))
                    .map(|(i, index)| inner(i, quote!(&(#from).#index)));
                quote!((#(#parts,)*))
            }
            // All lists have the same values, so a `Vec` stands for each of them.
            Self::Collection(_, parts) if parts.len() == 2 => {
                let (key, value) = (inner(0, quote!(__part.0)), inner(1, quote!(__part.1)));
                each(quote!((#from).iter()), quote!((#key, #value)))
            }
            Self::Slice(_) | Self::Array(..) | Self::Collection(..) => {
                each(quote!((#from).iter()), inner(0, quote!(__part)))
            }
        }
    }

    /// Whether the type may be one with `#[sequences]`, or a borrow of one.
    pub(crate) fn may_be_built(&self) -> bool {
        match (self, self.parts()) {
            (Self::Owned(ty), _)
            | (Self::Shared { leaked: false, .. } | Self::Unique(_), [Self::Owned(ty)]) => {
                let name = name_of(ty);
                name.starts_with(char::is_uppercase)
                    && !matches!(name.as_str(), "Vec" | "String" | "Option" | "Box")
            }
            _ => false,
        }
    }

    /// An expression for a `String` that writes the kept value, at the reference `from`, as the argument in Rust.
    pub(crate) fn code(&self, from: &TokenStream) -> TokenStream {
        let inner = |part: usize, from: TokenStream| self.parts()[part].code(&from);
        let around = |open: &str, code: TokenStream, close: &str| {
            quote!(__private::format!("{}{}{}", #open, #code, #close))
        };
        let list = |open: &str, part: TokenStream, close: &str| quote!(__private::listed(#open, (#from).iter().map(|__part| #part), #close));
        match (self, self.parts()) {
            (Self::Owned(_) | Self::Named(_), _) => {
                quote!(__private::Writes(#from).code(__private::Shows(#from).probed()))
            }
            (Self::Str, _) | (Self::Shared { .. }, [Self::Str]) => quote!(__private::format!("{:?}", #from)),
            (Self::Unique(_), [Self::Str]) => around("&mut String::from(", inner(0, from.clone()), ")"),
            (Self::Shared { .. } | Self::Unique(_), [Self::Slice(element)]) => {
                list(&format!("{}[", self.prefix()), element.code(&quote!(__part)), "]")
            }
            (Self::Shared { .. } | Self::Unique(_), _) => around(self.prefix(), inner(0, from.clone()), ""),
            (Self::Iterator(_), _) => around("", inner(0, from.clone()), ".into_iter()"),
            (Self::Slice(_), _) => list("vec![", inner(0, quote!(__part)), "]"),
            (Self::Array(..), _) => list("[", inner(0, quote!(__part)), "]"),
            (Self::Collection(..), [_]) => list("FromIterator::from_iter([", inner(0, quote!(__part)), "])"),
            (Self::Collection(..), _) => {
                let (key, value) = (inner(0, quote!(__part.0)), inner(1, quote!(__part.1)));
                list("FromIterator::from_iter([", quote!(__private::listed("(", [#key, #value], ")")), "])")
            }
            (Self::Option(_), _) => {
                let some = around("Some(", inner(0, quote!(__part)), ")");
                quote!((#from).as_ref().map_or(__private::String::from("None"), |__part| #some))
            }
            (Self::Tuple(_), parts) => {
                let parts = (0..parts.len())
                    .map(|i| (i, syn::Index::from(i)))
                    .map(|(i, index)| inner(i, quote!(&(#from).#index)));
                quote!(__private::listed("(", [#(#parts),*], ",)"))
            }
        }
    }

    /// How many stages lending takes: the depth of its borrows.
    fn stages(&self) -> usize {
        usize::from(matches!(self, Self::Shared { .. }))
            + self.parts().iter().map(Self::stages).max().unwrap_or(0)
    }

    /// One stage, applied to a reference to the result of the one before.
    fn stage(&self, stage: usize, from: &TokenStream) -> TokenStream {
        let inner = |part: usize, from: TokenStream| self.parts()[part].stage(stage, &from);
        match self {
            _ if stage >= self.stages() => quote!(::core::clone::Clone::clone(#from)),
            Self::Shared { inner, leaked } if stage == inner.stages() => {
                let from = if *leaked { quote!(__private::leak(#from)) } else { from.clone() };
                match **inner {
                    Self::Str => quote!(__private::String::as_str(#from)),
                    Self::Slice(_) => quote!(__private::Vec::as_slice(#from)),
                    Self::Named(ref ty) => quote!(::core::borrow::Borrow::<#ty>::borrow(#from)),
                    _ => from,
                }
            }
            Self::Slice(_) | Self::Collection(..) => {
                let (path, holes) = match self {
                    Self::Collection(path, parts) => (path.to_token_stream(), vec![quote!(_); parts.len()]),
                    _ => (quote!(__private::Vec), vec![quote!(_)]),
                };
                let map = if holes.len() == 1 {
                    inner(0, quote!(__part))
                } else {
                    let (key, value) = (inner(0, quote!(__part.0)), inner(1, quote!(__part.1)));
                    quote!((#key, #value))
                };
                quote!((#from).iter().map(|__part| #map).collect::<#path<#(#holes),*>>())
            }
            Self::Array(..) | Self::Option(_) => {
                let (refs, map) = (
                    if matches!(self, Self::Option(_)) { quote!(as_ref) } else { quote!(each_ref) },
                    inner(0, quote!(__part)),
                );
                quote!((#from).#refs().map(|__part| #map))
            }
            Self::Tuple(parts) => {
                let parts = (0..parts.len())
                    .map(|i| (i, syn::Index::from(i)))
                    .map(|(i, index)| inner(i, quote!(&(#from).#index)));
                quote!((#(#parts,)*))
            }
            _ => inner(0, from.clone()),
        }
    }

    /// Statements that lend the value at the reference `from`, and the expression to pass. A value that is
    /// taken or changed is first copied by `copy`, into the variable `name`.
    pub(crate) fn lend(
        &self,
        from: TokenStream,
        copy: &TokenStream,
        name: &Ident,
    ) -> (TokenStream, TokenStream) {
        let (mut statements, mut from) = (TokenStream::new(), from);
        let mut value = quote!(#copy(#from));
        for stage in 0..self.stages() {
            if stage > 0 {
                let held = format_ident!("{name}_{stage}");
                statements.extend(quote!(let #held = #value;));
                from = quote!(&#held);
            }
            value = self.stage(stage, &from);
        }
        if self.may_be_built() {
            value = quote!(__private::Unbuilt(#value).probed());
        }
        let passed = match (self, self.parts()) {
            (Self::Unique(_), [Self::Str]) => quote!(#name.as_mut_str()),
            (Self::Unique(_), [Self::Slice(_)]) => quote!(#name.as_mut_slice()),
            (Self::Unique(_), _) => quote!(&mut #name),
            (Self::Iterator(_), _) => quote!(#name.into_iter()),
            _ => quote!(#name),
        };
        (quote!(#statements let mut #name = #value;), passed)
    }
}

fn name_of(ty: &Type) -> String {
    if let Type::Path(path) = ungrouped(ty) { name_and_types(&path.path).0 } else { String::new() }
}
