//! Letting the user's expressions see `self`, `Self` and `out` where the checks stand.

use proc_macro2::{Group, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::{Ident, Lit};

use crate::code::mention;
use crate::model::signature::{Argument, find};

/// The checks are not in the `impl`, so `self` and `Self` go by other names.
pub(crate) fn outside_impl(code: impl ToTokens) -> TokenStream {
    let tokens: Vec<TokenTree> = code.into_token_stream().into_iter().collect();
    let starts_path = |at: usize| {
        tokens.get(at + 1..at + 3).is_some_and(|next| next.iter().all(|token| token.to_string() == ":"))
    };
    let rename = |(at, token): (usize, &TokenTree)| {
        let mut renamed: TokenTree = match token {
            TokenTree::Group(group) => Group::new(group.delimiter(), outside_impl(group.stream())).into(),
            TokenTree::Ident(name) if name == "Self" || (name == "self" && !starts_path(at)) => {
                format_ident!("__{name}").into()
            }
            TokenTree::Literal(literal) => match Lit::new(literal.clone()) {
                Lit::Str(text) if mention(literal, "self").is_some() => {
                    Literal::string(&text.value().replace("{self", "{__self")).into()
                }
                _ => token.clone(),
            },
            _ => token.clone(),
        };
        renamed.set_span(token.span());
        renamed
    };
    tokens.iter().enumerate().map(rename).collect()
}

/// The name, to be bound so that its mention at `span` sees it.
pub(crate) fn visible(name: &Ident, span: Span) -> TokenStream {
    let mut name = name.clone();
    name.set_span(span);
    outside_impl(name)
}

/// `self`, as `code` sees it outside the `impl`.
pub(crate) fn this(code: &dyn ToTokens) -> Ident {
    Ident::new("__self", mention(code, "self").unwrap_or_else(Span::call_site))
}

/// `out` as `code` mentions it, unless it does not, or means an argument by it.
pub(crate) fn out(code: &dyn ToTokens, arguments: &[Argument]) -> Option<Ident> {
    mention(code, "out").filter(|_| find(arguments, "out").is_none()).map(|span| Ident::new("out", span))
}
