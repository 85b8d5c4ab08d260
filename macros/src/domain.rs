//! A domain: the range, regex or proptest strategy that follows `in`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Lit};

use crate::code::{Code, at, without_parens};
use crate::emit::outside_impl;

#[derive(Clone)]
pub(crate) struct Domain(pub(crate) Code);

impl Parse for Domain {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        input.parse::<syn::Token![in]>()?;
        input.parse().map(Self)
    }
}

impl Domain {
    pub(crate) fn is_range(&self) -> bool {
        matches!(without_parens(&self.0.expr), Expr::Range(_))
    }

    fn is_regex(&self) -> bool {
        matches!(without_parens(&self.0.expr), Expr::Lit(ExprLit { lit: Lit::Str(_), .. }))
    }

    /// Ranges and regexes are recognised by their syntax, and handled without proptest.
    pub(crate) fn is_strategy(&self) -> bool {
        !self.is_range() && !self.is_regex()
    }

    /// An expression that implements `Domain<ty>`. `code` is the user's expression, and `ops` the `ArgumentOps` of `ty`.
    pub(crate) fn of_type(&self, code: &dyn ToTokens, ty: &dyn ToTokens, ops: &dyn ToTokens) -> TokenStream {
        let (span, site) = (self.0.span(), &self.0.text);
        if self.is_strategy() {
            quote_spanned!(span=> __private::sampled(#code, #site, #ops.codec))
        } else if self.is_regex() {
            quote_spanned!(at(span)=> __private::RegexProbe::<#ty>(#code, ::core::marker::PhantomData).probed())
        } else {
            code.to_token_stream()
        }
    }

    /// An expression that implements `Domain` for an operand, whose type is inferred.
    pub(crate) fn of_operand(&self) -> TokenStream {
        let (code, site) = (outside_impl(&self.0), &self.0.text);
        if !self.is_strategy() {
            return code;
        }
        quote_spanned! {self.0.span()=> {
            let __strategy = #code;
            let __codec = __private::probe_values(&__strategy).ops().codec;
            __private::sampled(__strategy, #site, __codec)
        }}
    }
}
