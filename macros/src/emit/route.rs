//! The type aliases through which the compiler picks the route of each type.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::outside_impl;
use crate::code::at;
use crate::model::route::Route;

/// Gathers the items of some routes, each once.
#[derive(Default)]
pub(crate) struct RouteItems {
    names: Vec<syn::Ident>,
    pub(crate) items: TokenStream,
}

/// When a type that cannot be drawn is an error.
#[derive(Clone, Copy)]
pub(crate) enum Undrawable<'a> {
    /// Never. The caller finds out from the stored form.
    Allowed,
    /// In the builds that meet this `cfg` condition. The text is how to state a conversion in this place.
    Refused(&'a TokenStream, &'a str),
}

impl RouteItems {
    pub(crate) fn add(&mut self, route: &Route, undrawable: Undrawable<'_>) {
        if self.names.contains(&route.alias()) {
            return;
        }
        self.names.push(route.alias());
        route.parts.iter().for_each(|part| self.add(part, undrawable));
        let (alias, name, ty) = (route.alias(), route.item("Type"), &route.ty);
        self.items.extend(quote!(type #name = <fn(&'static ()) -> #ty as __private::Named>::Type;));
        let parts = route.parts.iter().map(Route::alias);
        let through = quote!(__private::convert::Through<#name, (#(#parts,)*)>);
        // A constant that panics makes its type an error, about which the compiler says nothing more.
        let refusal = match undrawable {
            Undrawable::Refused(builds, clause) if route.conversion.is_none() => {
                let message = route.error(clause).replace('{', "{{").replace('}', "}}");
                quote_spanned!(at(route.span)=> #[cfg(#builds)] ::core::panic!(#message);)
            }
            _ => TokenStream::new(),
        };
        let first = quote!(<__private::Select<{ __private::first_route!(#name, #through, { #refusal }) }> as __private::Selected<#name, #through>>::Route);
        let Some(from) = &route.conversion else { return self.items.extend(quote!(type #alias = #first;)) };
        // Like any domain, a conversion may name what only tests have.
        let (conversion, parts) = (
            route.item("From"),
            from.expand("from", &outside_impl(&from.code), &from.code.text, Some(&name)),
        );
        self.items.extend(quote! {
            #[cfg(not(test))]
            type #alias = #first;
            #[cfg(test)]
            type #alias = <__private::Select<{
                use __private::{NoRoute as _, Routes};
                if <Routes<#name>>::INPUT { 0 } else { 10 + <Routes<#name>>::COPIES as ::core::primitive::u8 }
            }> as __private::Selected<#name, #conversion>>::Route;
            #[cfg(test)]
            struct #conversion;
            #[cfg(test)]
            impl __private::convert::Conversion for #conversion {
                type Target = #name;

                __private::convert::conversion_from_parts!(#parts);
            }
        });
    }
}
