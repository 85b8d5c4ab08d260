//! Measuring a real argument, and copying it into its stored form.

use proc_macro2::TokenStream;
use quote::quote;

use super::field;
use crate::model::route::needs_route;
use crate::model::stored::StoredForm;
use crate::model::types::name_and_types;

/// `Some` with the reference `from`, unless its type hides a lifetime.
fn gated(ty: &syn::Type, from: &TokenStream) -> TokenStream {
    if !needs_route(ty) {
        return quote!(::core::option::Option::Some(#from));
    }
    let hides = quote!(<__private::Routes<fn(&()) -> __private::Box<#ty>>>::HIDES_LIFETIME);
    quote!(<__private::Gate<{ #hides }>>::pass::<_, #ty>(#from))
}

impl StoredForm {
    fn is_map(&self) -> bool {
        matches!(self, Self::Collection(path, _) if name_and_types(path).0.ends_with("Map"))
    }

    /// An expression that adds the argument at the reference `from` to `__size`, and says whether it may be copied.
    pub(crate) fn measured(&self, from: &TokenStream) -> TokenStream {
        let inner = |part: usize, from: TokenStream| self.parts()[part].measured(&from);
        let each = |ty: TokenStream, part: TokenStream| quote!(__size.each::<#ty, _>((#from).iter(), |__size, __part| #part));
        let element = || each(self.parts()[0].stored_type(), inner(0, quote!(__part)));
        match self {
            Self::AsDeclared(ty) => {
                let value = gated(ty, from);
                quote!(__size.part(#value.and_then(|__value| __private::SizeProbe(__value).probed())))
            }
            Self::Closure(_) | Self::Routed(..) => unreachable!("no real argument has this form"),
            Self::Str => quote!(__size.leaves(1 + (#from).len())),
            Self::NamedPath(_) => {
                quote!(__size.part(__private::SizeProbe(&__private::ToOwned::to_owned(#from)).probed()))
            }
            Self::Shared { .. } | Self::Unique(_) | Self::Iterator(_) => inner(0, quote!(&**#from)),
            Self::Option(_) => {
                let part = inner(0, quote!(__part));
                quote!(::core::option::Option::as_ref(#from).is_none_or(|__part| #part))
            }
            Self::Tuple(parts) => {
                let parts = (0..parts.len()).map(|part| inner(part, field(from, part)));
                quote!((true #(&& #parts)*))
            }
            Self::Collection(_, parts) if self.is_map() => {
                let (key, value) = (inner(0, quote!(__part.0)), inner(1, quote!(__part.1)));
                let types = parts.iter().map(Self::stored_type);
                let entries = each(quote!((#(#types,)*)), quote!(#key && #value));
                quote!((__size.rebuilt((#from).len()) && #entries))
            }
            Self::Slice(_) | Self::Collection(..) => element(),
            Self::Array(..) => {
                let (ty, elements) = (self.stored_type(), element());
                quote!(__size.nested::<#ty>(&mut |__size| #elements))
            }
        }
    }

    /// An expression that copies the argument at the reference `from` into its stored form. It returns `None` from the
    /// enclosing closure if a part cannot be copied.
    pub(crate) fn copied(&self, from: &TokenStream) -> TokenStream {
        let inner = |part: usize, from: TokenStream| self.parts()[part].copied(&from);
        let each = |ty: TokenStream, part: TokenStream| quote!((#from).iter().map(|__part| ::core::option::Option::Some(#part)).collect::<::core::option::Option<#ty>>()?);
        match (self, self.parts()) {
            (Self::AsDeclared(ty), _) => {
                let value = gated(ty, from);
                quote!(__private::CopyProbe(#value?).probed()?)
            }
            (Self::Slice(_), [Self::AsDeclared(item)]) => {
                let items = gated(&syn::parse_quote!([#item]), from);
                quote!(__private::SliceProbe(#items?).probed()?)
            }
            (Self::Closure(_) | Self::Routed(..), _) => unreachable!("no real argument has this form"),
            (Self::Str | Self::NamedPath(_), _) => quote!(__private::ToOwned::to_owned(#from)),
            (Self::Shared { .. } | Self::Unique(_) | Self::Iterator(_), _) => inner(0, quote!(&**#from)),
            (Self::Option(_), _) => {
                let part = inner(0, quote!(__part));
                quote!(match #from { ::core::option::Option::Some(__part) => ::core::option::Option::Some(#part), _ => ::core::option::Option::None })
            }
            (Self::Tuple(_), parts) => {
                let parts = (0..parts.len()).map(|part| inner(part, field(from, part)));
                quote!((#(#parts,)*))
            }
            _ if self.is_map() => {
                let (key, value) = (inner(0, quote!(__part.0)), inner(1, quote!(__part.1)));
                each(self.stored_type(), quote!((#key, #value)))
            }
            (Self::Slice(_) | Self::Collection(..), _) => each(self.stored_type(), inner(0, quote!(__part))),
            (Self::Array(..), _) => {
                let (ty, items) =
                    (self.stored_type(), each(quote!(__private::Vec<_>), inner(0, quote!(__part))));
                quote!(<#ty as ::core::convert::TryFrom<__private::Vec<_>>>::try_from(#items).ok()?)
            }
        }
    }
}
