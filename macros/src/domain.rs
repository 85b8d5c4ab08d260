//! A domain: the range, list, regex or proptest strategy that follows `in`, or the conversion that follows `from`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Lit};

use crate::code::{Code, at, plain_name, without_parens};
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

    /// The call in `one_of(...)`, with a function of that name for it if the user's module has none.
    fn one_of(&self, code: &dyn ToTokens) -> Option<TokenStream> {
        let Ok(Expr::Call(mut call)) = syn::parse2(code.to_token_stream()) else { return None };
        let name = plain_name(&call.func).filter(|name| *name == "one_of" && self.1.is_none())?;
        *call.func = Expr::Verbatim(quote!(({
            #[allow(unused_imports)]
            use __private::one_of as #name;
            { #[allow(unused_imports)] use self::*; #name }
        })));
        Some(quote_spanned!(at(self.0.span())=> __private::OneOfProbe(#call)))
    }

    pub(crate) fn is_one_of(&self) -> bool {
        self.one_of(&self.0).is_some()
    }

    /// Whether it is a strategy, a list or a conversion. Those cannot say if they hold a value, whose type need not be an `Input`.
    pub(crate) fn is_opaque(&self) -> bool {
        !self.is_range() && !self.is_regex()
    }

    /// An expression that implements `Domain<ty>`. `code` is the user's expression, and `ops` the `ArgumentOps` of `ty`.
    pub(crate) fn of_type(&self, code: &dyn ToTokens, ty: &dyn ToTokens, ops: &dyn ToTokens) -> TokenStream {
        let (span, site) = (self.0.span(), &self.0.text);
        if let Some(conversion) = &self.1 {
            conversion.expand("from", code, site, Some(ty))
        } else if let Some(probe) = self.one_of(code) {
            quote_spanned!(at(span)=> { #[allow(unused_imports)] use __private::OneOfFallback as _; #probe.domain::<#ty>(#site, #ops.codec) })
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
        if let Some(probe) = self.one_of(&code) {
            // A list of string literals stands for `String`s, as a regex does.
            let is_text = site.replace([' ', '&'], "").starts_with("one_of([\"");
            let ty = ty.map(ToTokens::to_token_stream).or_else(|| is_text.then(|| quote!(__private::String)));
            let values = ty.map_or(
                quote!(__list.values()),
                |ty| quote!(__private::StrategyProbe::<#ty>(::core::marker::PhantomData)),
            );
            return quote_spanned! {at(self.0.span())=> {
                #[allow(unused_imports)]
                use __private::OneOfFallback as _;
                let __list = #probe;
                let __codec = #values.ops().codec;
                __list.domain(#site, __codec)
            }};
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
