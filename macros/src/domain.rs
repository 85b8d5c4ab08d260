//! A domain: the range, regex or proptest strategy that follows `in`, or the conversion that follows `from`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Lit};

use crate::code::{Code, at, without_parens};
use crate::conversion::Conversion;
use crate::emit::outside_impl;

#[derive(Clone)]
pub(crate) struct Domain(pub(crate) Code, pub(crate) Option<Conversion>);

mod keyword {
    syn::custom_keyword!(from);
}

impl Parse for Domain {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        if input.parse::<Option<keyword::from>>()?.is_some() {
            return Self::conversion(input.parse()?);
        }
        input.parse::<syn::Token![in]>()?;
        Ok(Self(input.parse()?, None))
    }
}

impl Domain {
    pub(crate) fn is_next(input: ParseStream<'_>) -> bool {
        input.peek(syn::Token![in]) || input.peek(keyword::from)
    }

    pub(crate) fn conversion(code: Code) -> syn::Result<Self> {
        Ok(Self(code.clone(), Some(Conversion::new(code)?)))
    }

    pub(crate) fn is_range(&self) -> bool {
        matches!(without_parens(&self.0.expr), Expr::Range(_))
    }

    fn is_regex(&self) -> bool {
        matches!(without_parens(&self.0.expr), Expr::Lit(ExprLit { lit: Lit::Str(_), .. }))
    }

    /// Whether it is a strategy or a conversion. Those cannot say if they hold a value, whose type need not be an `Input`.
    pub(crate) fn is_opaque(&self) -> bool {
        !self.is_range() && !self.is_regex()
    }

    /// An expression that implements `Domain<ty>`. `code` is the user's expression, and `ops` the `ArgumentOps` of `ty`.
    pub(crate) fn of_type(&self, code: &dyn ToTokens, ty: &dyn ToTokens, ops: &dyn ToTokens) -> TokenStream {
        let (span, site) = (self.0.span(), &self.0.text);
        if let Some(conversion) = &self.1 {
            conversion.expand("from", code, site, Some(ty))
        } else if self.is_opaque() {
            quote_spanned!(span=> __private::sampled(#code, #site, #ops.codec))
        } else if self.is_regex() {
            quote_spanned!(at(span)=> __private::RegexProbe::<#ty>(#code, ::core::marker::PhantomData).probed())
        } else {
            code.to_token_stream()
        }
    }

    /// An expression that implements `Domain` for an operand, whose type may have to be inferred.
    pub(crate) fn of_operand(&self, ty: Option<&dyn ToTokens>) -> TokenStream {
        let (code, site) = (outside_impl(&self.0), &self.0.text);
        if let Some(conversion) = &self.1 {
            return conversion.expand("from", &code, site, ty);
        }
        if !self.is_opaque() {
            return code;
        }
        quote_spanned! {self.0.span()=> {
            let __strategy = #code;
            let __codec = __private::probe_values(&__strategy).ops().codec;
            __private::sampled(__strategy, #site, __codec)
        }}
    }
}
