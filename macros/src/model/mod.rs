//! What `#[metamorphic]` and `#[sequences]` both read: clauses, signatures, and the build that they are in.

pub(crate) mod bounds;
pub(crate) mod clauses;
pub(crate) mod closure;
pub(crate) mod conditional;
pub(crate) mod effect;
pub(crate) mod generics;
pub(crate) mod relation;
pub(crate) mod route;
pub(crate) mod signature;
pub(crate) mod stated;
pub(crate) mod stored;
pub(crate) mod surroundings;
pub(crate) mod types;
pub(crate) mod validate;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Attribute, ItemImpl, Meta, Token};

use clauses::Clauses;

use crate::collect::CollectVec;

/// An annotated function, free or in an `impl`.
pub(crate) struct Annotated<'a> {
    pub(crate) signature: &'a syn::Signature,
    pub(crate) body: &'a syn::Block,
    pub(crate) owner: Option<&'a ItemImpl>,
    /// The `cfg` conditions that its tests must carry too.
    pub(crate) conditions: Vec<TokenStream>,
    pub(crate) clauses: Clauses,
}

/// Moves the clauses of each attribute with this name to `lists`, and returns the conditions under which they apply.
pub(crate) fn take_attributes(
    name: &str,
    attrs: &mut Vec<Attribute>,
    lists: &mut Vec<TokenStream>,
) -> Vec<TokenStream> {
    let mut conditions = Vec::new();
    let mut take = |meta: &Meta| {
        let ours = meta.path().segments.last().is_some_and(|last| last.ident == name);
        if ours {
            lists.push(meta.require_list().map(|list| list.tokens.clone()).unwrap_or_default());
        }
        ours
    };
    attrs.retain_mut(|attr| {
        if attr.path().is_ident("cfg") {
            conditions.extend(attr.meta.require_list().map(|list| list.tokens.clone()));
        }
        // Inside an `impl`, the compiler has not yet expanded `cfg_attr`.
        if attr.path().is_ident("cfg_attr")
            && let Ok(parts) = attr.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
            && let Some(condition) = parts.first()
        {
            let others: Vec<&Meta> = parts.iter().skip(1).filter(|meta| !take(meta)).collect_vec();
            if others.len() + 1 < parts.len() {
                conditions.push(condition.to_token_stream());
                *attr = syn::parse_quote!(#[cfg_attr(#condition, #(#others),*)]);
                return !others.is_empty();
            }
        }
        !take(&attr.meta)
    });
    conditions
}
