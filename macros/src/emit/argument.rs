//! The code for one argument: its `ArgumentOps`, its domain, and the names under which the user's expressions see it.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::{RouteItems, Undrawable, binding_for, outside_impl};
use crate::code::{at, mention};
use crate::domain::Domain;
use crate::model::signature::Argument;
use crate::model::stored::StoredForm;

impl Argument {
    /// The variable that holds the argument's `ArgumentOps`.
    pub(crate) fn ops(&self) -> Ident {
        format_ident!("__ops{}", self.index)
    }

    /// The argument's domain, as a `DomainRef`. The variables that the domain reads must already be bound.
    pub(crate) fn domain_ref(&self, domain: &Domain) -> TokenStream {
        let (ty, span, mut code) = (self.stored.stored_type(), domain.0.span(), outside_impl(&domain.0));
        if domain.is_opaque() && domain.1.is_none() && !domain.is_one_of() && self.form.is_text() {
            code = quote_spanned!(span=> __private::texts(#code));
        }
        let domain = match self.stored.route() {
            Some(route) => {
                let (alias, of_values) =
                    (route.alias(), domain.of_type(&code, &route.item("Type"), &self.ops()));
                quote!(<#alias as __private::FromRoute<_>>::domain(#of_values))
            }
            None => domain.of_type(&code, &ty, &self.ops()),
        };
        quote_spanned!(at(span)=> __private::DomainRef::<#ty>::new(&(#domain)))
    }

    /// Adds the routes of the argument.
    pub(crate) fn add_routes(&self, items: &mut RouteItems, is_required: bool) {
        let (tests, clause) = (quote!(test), format!("{} from |a: A, b: B| ...", self.name));
        let undrawable = if is_required { Undrawable::Refused(&tests, &clause) } else { Undrawable::Allowed };
        self.stored.routes().into_iter().for_each(|route| items.add(route, undrawable));
    }

    /// An expression of type `String`: the Rust code for the argument whose stored form is at the reference `from`.
    pub(crate) fn code(&self, from: &TokenStream) -> TokenStream {
        if self.stored.route().is_none_or(|route| route.conversion.is_none()) {
            return self.form.code(from);
        }
        let (open, close) = match &self.form {
            StoredForm::Iterator(_) => ("", ".into_iter()"),
            form => (form.prefix(), ""),
        };
        quote!(__private::listed(#open, [__private::CodeProbe(#from).operand_code(::core::option::Option::None)], #close))
    }

    /// Statements that lend the argument from the stored form at the reference `from`, and the expression to pass.
    /// The names of their variables begin with `prefix`.
    pub(crate) fn lend(&self, from: TokenStream, prefix: &str) -> (TokenStream, TokenStream) {
        let ops = self.ops();
        self.stored.lend(from, &quote!((#ops.copy)), &format_ident!("{prefix}{}", self.index))
    }

    /// The pattern that binds the argument's names, if `code` mentions any.
    pub(crate) fn pattern_for(&self, code: &dyn ToTokens) -> Option<TokenStream> {
        let mut names = self.bindings.iter().map(|(name, _)| name);
        let (name, span) = names.find_map(|name| Some((name, mention(code, &name.unraw().to_string())?)))?;
        Some(self.pattern.as_ref().map_or_else(|| binding_for(name, span), outside_impl))
    }

    /// Statements that let `code` see the value at the reference `from`, if it mentions the argument.
    pub(crate) fn bind(&self, code: &dyn ToTokens, from: TokenStream) -> Option<TokenStream> {
        let pattern = self.pattern_for(code)?;
        let (lending, value) = self.lend(from, "__lent");
        Some(quote!(#lending let #pattern = #value;))
    }
}
