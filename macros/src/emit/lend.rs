//! Converting between an argument and its stored form.
//!
//! Lending goes in stages, each borrowing from the result of the one before, so that an output may borrow from any
//! of them.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::field;
use crate::model::closure::Holder;
use crate::model::route::Route;
use crate::model::stored::StoredForm;

impl StoredForm {
    /// How many stages lending takes: one for each borrow, and for each value that has to be made.
    fn stages(&self) -> usize {
        usize::from(matches!(self, Self::Shared { .. } | Self::Routed(..) | Self::Closure(_)))
            + self.parts().iter().map(Self::stages).max().unwrap_or(0)
    }

    /// The expression for the stage that `later` others follow. `from` is a reference to the result of the previous one.
    /// All parts end together, as what has been made cannot always be copied.
    fn stage(&self, later: usize, from: &TokenStream) -> TokenStream {
        let inner = |part: usize, from: TokenStream| self.parts()[part].stage(later, &from);
        let copy = quote!(::core::clone::Clone::clone(#from));
        let by_route = |route: &Route, function: TokenStream, argument: &TokenStream| {
            let alias = route.alias();
            quote!(<#alias as __private::convert::Route>::#function(#argument))
        };
        match self {
            _ if later >= self.stages() => copy,
            Self::Routed(route, _) => by_route(route, quote!(make), &copy),
            Self::Closure(closure) => closure.made(from),
            Self::Shared { inner, leaked } => match (&**inner, later) {
                (Self::Routed(route, _), 1) if *leaked => {
                    let value = by_route(route, quote!(make), &copy);
                    quote!(&*__private::Box::leak(__private::Box::new(#value)))
                }
                (Self::Routed(route, _), 1) => by_route(route, quote!(lend), from),
                (Self::Routed(_, inner), 0) => inner.borrowed(quote!(&**#from)),
                (_, 0) => inner.borrowed(if *leaked { quote!(__private::leak(#from)) } else { from.clone() }),
                _ => inner.stage(later - 1, from),
            },
            Self::Slice(_) | Self::Collection(..) => {
                let (path, placeholders) = match self {
                    Self::Collection(path, parts) => (path.to_token_stream(), vec![quote!(_); parts.len()]),
                    _ => (quote!(__private::Vec), vec![quote!(_)]),
                };
                let map = if placeholders.len() == 1 {
                    inner(0, quote!(__part))
                } else {
                    let (key, value) = (inner(0, quote!(__part.0)), inner(1, quote!(__part.1)));
                    quote!((#key, #value))
                };
                quote!((#from).iter().map(|__part| #map).collect::<#path<#(#placeholders),*>>())
            }
            Self::Array(..) | Self::Option(_) => {
                let (refs, map) = (
                    if matches!(self, Self::Option(_)) { quote!(as_ref) } else { quote!(each_ref) },
                    inner(0, quote!(__part)),
                );
                quote!((#from).#refs().map(|__part| #map))
            }
            Self::Tuple(parts) => {
                let parts = (0..parts.len()).map(|part| inner(part, field(from, part)));
                quote!((#(#parts,)*))
            }
            _ => inner(0, from.clone()),
        }
    }

    /// The reference that a function takes, given one to the owned value.
    fn borrowed(&self, owned: TokenStream) -> TokenStream {
        match self {
            Self::Str => quote!(__private::String::as_str(#owned)),
            Self::Slice(_) => quote!(__private::Vec::as_slice(#owned)),
            Self::NamedPath(ty) => quote!(::core::borrow::Borrow::<#ty>::borrow(#owned)),
            Self::Closure(closure) if matches!(closure.holder, Holder::Dyn(None, _)) => quote!(&**#owned),
            _ if self.is_boxed_object() => quote!(&**#owned),
            _ => owned,
        }
    }

    /// Statements that lend the argument from the stored form at the reference `from`, and the expression to pass. A
    /// value that the call moves or changes is first copied by `copy`, into the variable `name`.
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
            value = self.stage(self.stages() - 1 - stage, &from);
        }
        let passed = match (self, self.parts()) {
            (Self::Unique(_), [Self::Str]) => quote!(#name.as_mut_str()),
            (Self::Unique(_), [Self::Slice(_)]) => quote!(#name.as_mut_slice()),
            (Self::Unique(_), [Self::Routed(_, inner)]) if matches!(**inner, Self::Slice(_)) => {
                quote!(#name.as_mut_slice())
            }
            (Self::Unique(_), [Self::Closure(closure)]) if matches!(closure.holder, Holder::Dyn(None, _)) => {
                quote!(&mut *#name)
            }
            (Self::Unique(_), [inner]) if inner.is_boxed_object() => quote!(&mut *#name),
            (Self::Unique(_), [Self::Iterator(_)]) => {
                value = quote!(#value.into_iter());
                quote!(&mut #name)
            }
            (Self::Unique(_), _) => quote!(&mut #name),
            (Self::Iterator(_), _) => quote!(#name.into_iter()),
            _ => quote!(#name),
        };
        (quote!(#statements let mut #name = #value;), passed)
    }
}
