//! Emitting the `ensures` of a method, with its `old(...)`.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::Ident;

use super::method::{Access, Call};
use crate::code::{mention, text};
use crate::emit::outside_impl;
use crate::errors::Errors;

/// The condition with a variable in place of each `old(...)`, whose contents go to `found`.
fn without_old(tokens: TokenStream, prefix: &str, found: &mut Vec<(Ident, TokenStream)>) -> TokenStream {
    let mut result: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let is_old = matches!(&result[..], [.., TokenTree::Ident(name)] if name == "old")
            && !matches!(&result[..], [.., dot, _] if dot.to_string() == ".");
        match token {
            TokenTree::Group(group) if is_old && group.delimiter() == Delimiter::Parenthesis => {
                let name = format_ident!("{prefix}_{}", found.len());
                result.pop();
                result.push(name.clone().into());
                found.push((name, group.stream()));
            }
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), without_old(group.stream(), prefix, found));
                inner.set_span(group.span());
                result.push(inner.into());
            }
            other => result.push(other),
        }
    }
    result.into_iter().collect()
}

impl Call<'_> {
    pub(super) fn forbid_consumed(&self, errors: &mut Errors) {
        for (argument, _) in self.objects().filter(|(_, object)| object.access == Access::Owned) {
            let name = &argument.name;
            if let Some(span) = self.method.clauses.notes().find_map(|note| mention(note, name)) {
                errors.at_span(
                    span,
                    format!("the call consumes `{name}`, and a `label` or `cover` comes after it"),
                );
            }
            for condition in &self.method.clauses.ensures {
                let afterwards = without_old(condition.to_token_stream(), "old", &mut Vec::new());
                if let Some(span) = mention(afterwards, &argument.name) {
                    errors.at_span(
                        span,
                        format!("the call consumes `{name}`; look at it beforehand, with `old({name}...)`"),
                    );
                }
            }
        }
    }

    /// Statements that go before the call, and those that go after it.
    pub(super) fn ensures(&self) -> (TokenStream, TokenStream) {
        let (mut before, mut after) = (TokenStream::new(), TokenStream::new());
        for (number, condition) in self.method.clauses.ensures.iter().enumerate() {
            let mut old = Vec::new();
            let code = without_old(condition.to_token_stream(), &format!("__old{number}"), &mut old);
            let (written, texts) = (&condition.text, old.iter().map(|(_, expr)| text(expr.clone())));
            let announce = quote!(__call.ensuring(#written, &[#(#texts),*]););
            before.extend((!old.is_empty()).then(|| announce.clone()));
            for (name, expr) in &old {
                let (bind, expr) = (self.bind(expr, usize::MAX), outside_impl(expr));
                before.extend(quote!(let #name = { #bind let __value = #expr; __value };));
            }
            let (bind, code) = (self.bind(&code, usize::MAX), outside_impl(code));
            after.extend(quote!({
                #announce
                #bind
                if (#code) {} else { return ::core::result::Result::Err(__private::Stop::Rejected); }
            }));
        }
        (before, after)
    }
}
