//! The pieces of generated code that `#[metamorphic]` and `#[sequences]` share.

mod argument;
mod closure;
pub(crate) mod constants;
mod copy;
mod examples;
mod lend;
mod module;
pub(crate) mod names;
mod notes;
mod route;
mod scope;
mod settings;
mod write;

use proc_macro2::TokenStream;
use quote::quote;

pub(crate) use examples::{examples, into_owned};
pub(crate) use module::TestModule;
pub(crate) use notes::label_value;
pub(crate) use route::{RouteItems, Undrawable};
pub(crate) use scope::{binding_for, out_binding, outside_impl, self_binding};
pub(crate) use settings::{blocking_call, options, runtime};

/// A reference to a part of the tuple at the reference `from`.
fn field(from: &TokenStream, part: usize) -> TokenStream {
    let index = syn::Index::from(part);
    quote!(&(#from).#index)
}
