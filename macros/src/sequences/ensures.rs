//! Emitting the `ensures` of a method, with its `old(...)`.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Ident;
use syn::spanned::Spanned;

use super::method::{Access, Call};
use crate::code::{at, mention, text};
use crate::emit::outside_impl;
use crate::errors::Errors;

/// The condition with a variable in place of each `old(...)`, whose contents go to `found`.
fn without_old(tokens: TokenStream, prefix: &str, found: &mut Vec<(Ident, TokenStream)>) -> TokenStream {
    let mut result: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let is_dot = |back: usize| result.iter().nth_back(back).is_some_and(|token| token.to_string() == ".");
        // One dot comes before a method, and two are a range.
        let is_old =
            matches!(&result[..], [.., TokenTree::Ident(name)] if name == "old") && (!is_dot(1) || is_dot(2));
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
    pub(super) fn ensures(&self, out: &Ident) -> (TokenStream, TokenStream) {
        let (mut before, mut after) = (TokenStream::new(), TokenStream::new());
        let conditions = &self.method.clauses.ensures;
        let reads_out =
            out == "out" && conditions.iter().any(|condition| mention(condition, "out").is_some());
        let mut shown = Vec::from_iter(reads_out.then(|| ("out".to_owned(), out.clone())));
        for (number, condition) in conditions.iter().enumerate() {
            let mut old = Vec::new();
            let code = without_old(condition.to_token_stream(), &format!("__old{number}"), &mut old);
            let (written, texts) = (&condition.text, old.iter().map(|(_, expr)| text(expr.clone())));
            let announce = quote!(__call.ensuring(#written, &[#(#texts),*]););
            before.extend((!old.is_empty()).then(|| announce.clone()));
            for (name, expr) in &old {
                // A clause sees an object by reference, which could not outlast the call.
                let is_object = self.objects().any(|(object, _)| expr.to_string() == object.name);
                let (bind, mut expr) = (self.bind(expr, usize::MAX), outside_impl(expr));
                if is_object {
                    expr = quote_spanned!(at(expr.span())=> <__Self as ::core::clone::Clone>::clone(#expr));
                }
                before.extend(quote!(let #name = { #bind let __value = #expr; __value };));
            }
            shown.extend(
                old.iter().map(|(name, expr)| (format!("old({})", text(expr.clone())), name.clone())),
            );
            let (bind, code) = (self.bind(&code, usize::MAX), outside_impl(code));
            after.extend(quote!({
                #announce
                #bind
                if (#code) {} else { return ::core::result::Result::Err(__private::Stop::Rejected); }
            }));
        }
        // The values are shown first, as a condition may move them.
        let (labels, values): (Vec<_>, Vec<_>) = shown.into_iter().unzip();
        let show = quote!(#(if __call.describing { __call.show(#labels, __private::DebugProbe(&#values).probed()); })*);
        (before, quote!(#show #after))
    }
}
