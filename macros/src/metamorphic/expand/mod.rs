//! Emitting the tests.
//!
//! All checks of a function go in one hidden constant beside it, where the user's expressions see the same names
//! as the function does. Each `#[test]` only calls that.

mod claims;
mod discover;
mod function;
mod guard;
pub(crate) mod names;
mod scope;
mod steps;

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::Ident;

use crate::code::{allow_lints, at};
use crate::model::Annotated;
use crate::model::signature::Instance;
pub(crate) use function::options;
pub(super) use guard::{Guard, guarded};
use scope::Scope;
pub(crate) use scope::{outside_impl, visible};

pub(super) fn tests(function: &Annotated<'_>, instances: &[Instance]) -> (TokenStream, Option<Guard>) {
    let module = names::module(function);
    let tests = names::tests(&function.clauses);
    let (conditions, allow) = (&function.conditions, allow_lints());
    let krate = function.clauses.krate();
    let mut items = TokenStream::new();
    let (mut modules, mut guard) = (TokenStream::new(), None);
    for (instance, level) in instances.iter().zip(names::levels(instances)) {
        let suffix = level.as_ref().map_or(String::new(), |level| format!("_{level}"));
        let checks = format_ident!("__{module}{suffix}");
        let body = Scope { function, instance }.checks(&krate);
        guard = Guard::new(function, instance, &checks, &krate);
        // In release builds too, where it is dead code: imports that only clauses use stay used.
        let only_in_tests = guard.is_none().then(|| quote!(test,));
        items.extend(quote! {
            #[cfg(all(#only_in_tests #(#conditions),*))] #allow
            const #checks: #krate::__private::Checks = |__request| { #body };
        });
        let tests = test_functions(&tests, &checks, &krate, function.signature.ident.span());
        modules.extend(match level {
            Some(level) => quote!(mod #level { use super::*; #tests }),
            None => tests,
        });
    }
    let items = quote! {
        #items
        #[cfg(all(test, #(#conditions),*))] #allow
        mod #module { use super::*; #modules }
    };
    (items, guard)
}

pub(crate) fn test_functions(
    names: &[Ident],
    checks: &Ident,
    krate: &TokenStream,
    span: proc_macro2::Span,
) -> TokenStream {
    let numbers = 0..names.len();
    let paths = names.iter().map(|name| format!("::{name}"));
    // A module cannot see into the function that encloses it. `Nested` is then all that the name can mean, and
    // it comes with an explanation.
    let found = Ident::new(&checks.to_string(), span);
    let call = quote_spanned!(at(span)=> __Testable::test(#found, __test));
    let target = crate::model::surroundings::target();
    quote! {
        use #krate::__private::{Nested as #checks, Test as __Test, Testable as __Testable};

        fn __run(__number: ::core::primitive::usize, __path: &'static ::core::primitive::str) {
            let __test = __Test { number: __number, path: __path, target: #target, package: ::core::option_env!("CARGO_MANIFEST_DIR") };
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
