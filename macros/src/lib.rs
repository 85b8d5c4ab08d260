//! The macros of morphcheck. Depend on `morphcheck`, which re-exports and documents them.
//!
//! Each macro parses, validates and expands. What it expands to only calls `morphcheck`. The two attributes share
//! `model`, which parses and validates, and `emit`, which generates code.

mod code;
mod collect;
mod conversion;
mod derive;
mod domain;
mod emit;
mod errors;
mod location;
mod metamorphic;
mod model;
mod sequences;
#[cfg(test)]
mod snapshots;
mod sources;
mod walk;

use proc_macro::TokenStream;

#[allow(missing_docs, reason = "documented on the re-export")]
#[proc_macro_attribute]
pub fn metamorphic(clauses: TokenStream, item: TokenStream) -> TokenStream {
    metamorphic::expand(clauses.into(), item.into()).into()
}

#[allow(missing_docs, reason = "documented on the re-export")]
#[proc_macro_attribute]
pub fn sequences(clauses: TokenStream, item: TokenStream) -> TokenStream {
    sequences::expand(clauses.into(), item.into()).into()
}

#[allow(missing_docs, reason = "documented on the re-export")]
#[proc_macro_derive(Input, attributes(input))]
pub fn derive_input(item: TokenStream) -> TokenStream {
    derive::expand(&syn::parse_macro_input!(item)).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn __sources(_: TokenStream) -> TokenStream {
    sources::expand().into()
}
