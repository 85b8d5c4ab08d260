//! What follows `in`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Lit};

use crate::code::{Code, peeled};

#[derive(Clone)]
pub(crate) struct Domain(pub(crate) Code);

impl Parse for Domain {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        input.parse::<syn::Token![in]>()?;
        input.parse().map(Self)
    }
}

impl Domain {
    /// Ranges and regexes are told by their syntax, and handled without proptest.
    pub(crate) fn is_strategy(&self) -> bool {
        !matches!(peeled(&self.0.expr), Expr::Range(_) | Expr::Lit(ExprLit { lit: Lit::Str(_), .. }))
    }

    /// An expression whose type implements `Domain`. `code` stands for the user's, and `kit` is the `Kit` of the
    /// values where their type is known.
    pub(crate) fn expand(&self, code: &dyn ToTokens, kit: Option<TokenStream>) -> TokenStream {
        let (span, site) = (self.0.span(), &self.0.text);
        if !self.is_strategy() {
            return code.to_token_stream();
        }
        if let Some(kit) = kit {
            return quote_spanned!(span=> __private::sampled(#code, #site, #kit.codec));
        }
        quote_spanned! {span=> {
                let __strategy = #code;
                let __codec = __private::probe_values(&__strategy).kit().codec;
                __private::sampled(__strategy, #site, __codec)
        }}
    }
}
