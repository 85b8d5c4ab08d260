//! The settings that both attributes have.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::outside_impl;
use crate::location;
use crate::model::clauses::{Clauses, Runtime};
use crate::model::conditional;

/// The fields of a `Spec` that hold the settings, and the file and line of `span`.
pub(crate) fn options(clauses: &Clauses, span: proc_macro2::Span) -> TokenStream {
    let line = location::line(span);
    let values = [
        ("cases", &clauses.cases),
        ("timeout", &clauses.timeout),
        ("samples", &clauses.samples),
        ("tolerance", &clauses.tolerance),
    ];
    let values = values.into_iter().filter_map(|(name, value)| {
        let (name, value) = (quote::format_ident!("{name}"), value.as_ref()?);
        Some(quote_spanned!(value.span()=> #name: ::core::option::Option::Some((#value) as _),))
    });
    let (isolate, extremes) = (clauses.isolate, clauses.extremes);
    let (adaptive, only_examples) = (clauses.has_generator("adaptive"), clauses.has_generator("examples"));
    let overflow =
        clauses.overflow.clone().or_else(|| extremes.then(|| quote::format_ident!("Fail"))).into_iter();
    outside_impl(quote! {
        file: ::core::file!(),
        line: #line,
        options: __private::Options { isolate: #isolate, adaptive: #adaptive, only_examples: #only_examples, extremes: #extremes, #(#values)* #(overflow: __Overflow::#overflow,)* ..__private::Options::DEFAULT },
        checks_overflow: || {
            static __KNOWN: __private::OnceLock<::core::primitive::bool> = __private::OnceLock::new();
            __private::checks_overflow(&__KNOWN, |__n| __n + 1)
        },
    })
}

/// The call. If the function is `async`, `executor` or else `block_on` runs it to completion.
pub(crate) fn blocking_call(call: TokenStream, signature: &syn::Signature, clauses: &Clauses) -> TokenStream {
    match (&signature.asyncness, &clauses.executor) {
        (None, _) => call,
        (Some(_), None) => quote!(__private::block_on(#call)),
        (Some(_), Some(executor)) => quote_spanned!(executor.span()=> __private::apply(#call, #executor)),
    }
}

/// The variant of `Runtime` for an item called `own`, whose checks are made of `code`.
pub(crate) fn runtime(clauses: &Clauses, own: &str, code: &str) -> TokenStream {
    match clauses.runtime {
        Some(Runtime::Isolate) => quote!(Isolated),
        None if conditional::takes_lock(own, code) => quote!(TakesLock),
        _ => quote!(InProcess),
    }
}
