//! One argument: its kit, its domain, and the names under which the user's expressions see it.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::{outside_impl, visible};
use crate::code::{at, mention};
use crate::domain::Domain;
use crate::model::signature::Argument;

impl Argument {
    /// The variable that holds its `ArgumentOps`.
    pub(crate) fn ops(&self) -> Ident {
        format_ident!("__kit{}", self.index)
    }

    /// Its domain, as a `DomainRef`. What that reads must already be bound.
    pub(crate) fn stated(&self, domain: &Domain) -> TokenStream {
        let (ty, span, mut code) = (self.form.owned(), domain.0.span(), outside_impl(&domain.0));
        if domain.is_strategy() && self.form.is_text() {
            code = quote_spanned!(span=> __private::texts(#code));
        }
        let domain = domain.of_type(&code, &ty, &self.ops());
        quote_spanned!(at(span)=> __private::DomainRef::<#ty>::new(&(#domain)))
    }

    /// Statements that lend the value at the reference `from`, and the expression to pass. Their variables begin
    /// with `prefix`.
    pub(crate) fn lend(&self, from: TokenStream, prefix: &str) -> (TokenStream, TokenStream) {
        let ops = self.ops();
        self.form.lend(from, &quote!((#ops.copy)), &format_ident!("{prefix}{}", self.index))
    }

    /// The pattern that binds its names, if `code` mentions any.
    pub(crate) fn pattern_for(&self, code: &dyn ToTokens) -> Option<TokenStream> {
        let mut names = self.bindings.iter().map(|(name, _)| name);
        let (name, span) = names.find_map(|name| Some((name, mention(code, &name.unraw().to_string())?)))?;
        Some(self.pattern.as_ref().map_or_else(|| visible(name, span), outside_impl))
    }

    /// Statements that let `code` see the value at the reference `from`, if it mentions the argument.
    pub(crate) fn bind(&self, code: &dyn ToTokens, from: TokenStream) -> Option<TokenStream> {
        let pattern = self.pattern_for(code)?;
        let (lending, value) = self.lend(from, "__lent");
        Some(quote!(#lending let #pattern = #value;))
    }
}
