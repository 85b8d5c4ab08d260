//! The module of tests.
//!
//! All checks of an item go in one hidden constant beside it, where the user's expressions see the same names as the
//! item does. Each `#[test]` only calls that.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Ident;

use crate::code::{allow_lints, at};
use crate::model::surroundings;

/// How the label of a test begins. The library's `protocol::TestInfo` reads it.
const LABEL: &str = "\u{1}morphcheck test 1";

pub(crate) struct TestModule<'a> {
    pub(crate) name: Ident,
    /// The name and kind of each test, in the order of the numbers by which the checks know them.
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
    /// The name of the constant. `level` is the module that a `types(...)` adds.
    pub(crate) fn checks(&self, level: Option<&Ident>) -> Ident {
        format_ident!("__{}{}", self.name, level.map_or(String::new(), |level| format!("_{level}")))
    }

    /// The attributes of an item that goes with the tests.
    pub(crate) fn attributes(&self, only_in_tests: bool) -> TokenStream {
        let (test, conditions, allow) =
            (only_in_tests.then(|| quote!(test,)), self.conditions, allow_lints());
        quote!(#[cfg(all(#test #(#conditions),*))] #allow)
    }

    /// The constant itself. Its body serves `__request`.
    pub(crate) fn define_checks(
        &self,
        level: Option<&Ident>,
        only_in_tests: bool,
        body: &TokenStream,
    ) -> TokenStream {
        let (attributes, checks, krate) = (self.attributes(only_in_tests), self.checks(level), self.krate);
        quote!(#attributes const #checks: #krate::__private::Checks = |__request| { #body };)
    }

    /// The module itself, with the tests of each instance.
    pub(crate) fn define(&self, levels: &[Option<Ident>]) -> TokenStream {
        let tests = levels.iter().map(|level| {
            let tests = self.test_functions(level.as_ref());
            match level {
                Some(level) => quote!(mod #level { use super::*; #tests }),
                None => tests,
            }
        });
        let (attributes, name) = (self.attributes(true), &self.name);
        quote!(#attributes mod #name { use super::*; #(#tests)* })
    }

    fn test_functions(&self, level: Option<&Ident>) -> TokenStream {
        let (checks, krate, span) = (self.checks(level), self.krate, self.span);
        let subject = level.map_or(self.subject.clone(), |level| format!("{}::{level}", self.subject));
        let tests = self.tests.iter().enumerate().map(|(number, (name, kind))| {
            let (label, name_in_path) = (format!("{LABEL}|{kind}|{subject}|"), format!("::{name}"));
            let path = quote!(::core::module_path!(), #name_in_path);
            quote! {
                #[::core::prelude::v1::test]
                fn #name() {
                    __run(#number, ::core::concat!(#path), ::core::concat!(#label, #path, "\u{1}"));
                }
            }
        });
        // A module cannot see into the function that encloses it. `Nested` is then all that the name can mean, and
        // it comes with an explanation.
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
