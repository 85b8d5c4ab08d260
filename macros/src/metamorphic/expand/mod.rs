//! Emitting the tests.
//!
//! All checks of a function go in one hidden function beside it, where the user's expressions see the same names
//! as the function does. Each `#[test]` only calls that.

mod claims;
mod function;
mod names;
mod scope;
mod steps;

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::Ident;

use super::Annotated;
use super::signature::Instance;
use crate::code::{allow_lints, at};
use scope::Scope;

pub(super) fn tests(function: &Annotated<'_>, instances: &[Instance]) -> TokenStream {
    let module = names::module(function);
    let tests = names::tests(&function.clauses.relations);
    let (conditions, allow) = (&function.conditions, allow_lints());
    let krate = function.clauses.krate.as_ref().map_or(quote!(::morphcheck), |path| quote!(#path));
    let mut items = TokenStream::new();
    let mut modules = TokenStream::new();
    for (instance, level) in instances.iter().zip(names::levels(instances)) {
        let suffix = level.as_ref().map_or(String::new(), |level| format!("_{level}"));
        let checks = format_ident!("__{module}{suffix}");
        let body = Scope { function, instance }.checks(&krate);
        items.extend(quote! {
            #(#conditions)* #[cfg(test)] #allow
            fn #checks(__number: ::core::primitive::usize, __path: &'static ::core::primitive::str) { #body }
        });
        let tests = test_functions(&tests, &checks, &krate, &function.signature.ident);
        modules.extend(match level {
            Some(level) => quote!(mod #level { use super::*; #tests }),
            None => tests,
        });
    }
    quote! {
        #items
        #(#conditions)* #[cfg(test)] #allow
        mod #module { use super::*; #modules }
    }
}

fn test_functions(names: &[Ident], checks: &Ident, krate: &TokenStream, function: &Ident) -> TokenStream {
    let numbers = 0..names.len();
    let paths = names.iter().map(|name| format!("::{name}"));
    // A module cannot see into the function that encloses it. `Nested` is then all that the name can mean, and
    // it comes with an explanation.
    let found = Ident::new(&checks.to_string(), function.span());
    let call = quote_spanned!(at(function.span())=> __Checks::test(#found, __number, __path));
    quote! {
        use #krate::__private::{Checks as __Checks, Nested as #checks};

        fn __run(__number: ::core::primitive::usize, __path: &'static ::core::primitive::str) {
            use super::*;
            #call;
        }

        #(
            #[::core::prelude::v1::test]
            fn #names() {
                __run(#numbers, ::core::concat!(::core::module_path!(), #paths));
            }
        )*
    }
}
