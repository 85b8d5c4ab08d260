//! The module of tests.
//!
//! All checks of an item go in one hidden constant beside it, where the user's expressions see the same names as the
//! item does. Each `#[test]` only calls that constant.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Ident;

use crate::code::{allow_lints, at};
use crate::model::surroundings;

/// How the label of a test begins. The library's `protocol::TestInfo` reads it.
const LABEL: &str = "\u{1}morphcheck test 1";

pub(crate) struct TestModule<'a> {
    pub(crate) name: Ident,
    /// The name and kind of each test. The checks identify a test by its index here.
    pub(crate) tests: Vec<(Ident, &'static str)>,
    /// The function or type in snake case.
    pub(crate) subject: String,
    /// The `cfg` conditions of the item.
    pub(crate) conditions: &'a [TokenStream],
    pub(crate) krate: &'a TokenStream,
    /// Where an error points if the item is not at module level.
    pub(crate) span: Span,
}

impl TestModule<'_> {
    /// The name of the constant that holds the checks. Each `types(...)` has a `submodule` of its own.
    pub(crate) fn checks(&self, submodule: Option<&Ident>) -> Ident {
        format_ident!(
            "__{}{}",
            self.name,
            submodule.map_or(String::new(), |submodule| format!("_{submodule}"))
        )
    }

    /// The `cfg` and `allow` attributes for a generated item.
    pub(crate) fn attributes(&self, only_in_tests: bool) -> TokenStream {
        let (test, conditions, allow) =
            (only_in_tests.then(|| quote!(test,)), self.conditions, allow_lints());
        quote!(#[cfg(all(#test #(#conditions),*))] #allow)
    }

    /// Defines the constant that holds the checks. `body` answers `__request`.
    pub(crate) fn define_checks(
        &self,
        submodule: Option<&Ident>,
        only_in_tests: bool,
        body: &TokenStream,
    ) -> TokenStream {
        let (attributes, checks, krate) =
            (self.attributes(only_in_tests), self.checks(submodule), self.krate);
        quote!(#attributes const #checks: #krate::__private::Checks = |__request| { #body };)
    }

    /// Defines the module, with the tests of each instance.
    pub(crate) fn define(&self, submodules: &[Option<Ident>]) -> TokenStream {
        let tests = submodules.iter().map(|submodule| {
            let tests = self.test_functions(submodule.as_ref());
            match submodule {
                Some(submodule) => quote!(mod #submodule { use super::*; #tests }),
                None => tests,
            }
        });
        let (attributes, name) = (self.attributes(true), &self.name);
        quote!(#attributes mod #name { use super::*; #(#tests)* })
    }

    fn test_functions(&self, submodule: Option<&Ident>) -> TokenStream {
        let (checks, krate, span) = (self.checks(submodule), self.krate, self.span);
        let subject =
            submodule.map_or(self.subject.clone(), |submodule| format!("{}::{submodule}", self.subject));
        let tests = self.tests.iter().enumerate().map(|(number, (name, kind))| {
            let (label, name_in_path) = (format!("{LABEL}|{kind}|{subject}|"), format!("::{name}"));
            let path = quote!(::core::module_path!(), #name_in_path);
            quote! {
                #[::core::prelude::v1::test]
                #[cfg_attr(any(miri, target_family = "wasm"), ignore = "morphcheck does not run under Miri or on wasm")]
                fn #name() {
                    __run(#number, ::core::concat!(#path), ::core::concat!(#label, #path, "\u{1}"));
                }
            }
        });
        // A module inside a function cannot see that function's items. The constant's name then resolves to `Nested`,
        // whose compile error explains the problem.
        let found = Ident::new(&checks.to_string(), span);
        let call = quote_spanned!(at(span)=> __Testable::test(#found, __test));
        let target = surroundings::target();
        quote! {
            use #krate::__private::{Nested as #checks, TestId as __TestId, Testable as __Testable};

            fn __run(__number: ::core::primitive::usize, __path: &'static ::core::primitive::str, __label: &'static ::core::primitive::str) {
                let __test = __TestId { number: __number, path: __path, label: __label, target: #target, package: ::core::option_env!("CARGO_MANIFEST_DIR") };
                use super::*;
                #call;
            }

            #(#tests)*
        }
    }
}
