//! Letting the user's expressions see `self`, `Self` and `out` inside the generated checks.

use proc_macro2::{Group, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::{Ident, Lit};

use crate::code::mention;
use crate::collect::CollectVec;
use crate::model::signature::{Argument, find};

/// Renames `self` and `Self` to `__self` and `__Self`, because the checks are outside the `impl`.
pub(crate) fn outside_impl(code: impl ToTokens) -> TokenStream {
    with_self_renamed(code.into_token_stream())
}

fn with_self_renamed(code: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = code.into_iter().collect_vec();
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

/// The identifier to bind, so that the use of `name` at `span` resolves to it.
pub(crate) fn binding_for(name: &Ident, span: Span) -> TokenStream {
    let mut name = name.clone();
    name.set_span(span);
    outside_impl(name)
}

/// The identifier to bind, so that `self` in `code` resolves to it outside the `impl`.
pub(crate) fn self_binding(code: &dyn ToTokens) -> Ident {
    Ident::new("__self", mention(code, "self").unwrap_or_else(Span::call_site))
}

/// The identifier to bind for `out` in `code`. `None` if `code` does not mention `out`, or an argument has that name.
pub(crate) fn out_binding(code: &dyn ToTokens, arguments: &[Argument]) -> Option<Ident> {
    mention(code, "out").filter(|_| find(arguments, "out").is_none()).map(|span| Ident::new("out", span))
}
