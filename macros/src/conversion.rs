//! A conversion: the closure after `from`, which makes a value from drawn parts.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Pat, Type};

use crate::code::{Code, at, without_parens};
use crate::collect::CollectVec;
use crate::model::types::with_lifetimes;

/// As many as a tuple that implements `Input` can have.
const MAX_PARTS: usize = 12;

#[derive(Clone)]
pub(crate) struct Conversion {
    pub(crate) code: Code,
    pub(crate) types: Vec<Type>,
    /// Empty unless each parameter is a plain name.
    labels: Vec<String>,
}

impl Conversion {
    pub(crate) fn new(code: Code) -> syn::Result<Self> {
        let Expr::Closure(closure) = without_parens(&code.expr) else {
            let message =
                "`from` takes a closure whose parameters are drawn, as in `|a: u8, b: u8| Pair::new(a, b)`";
            return Err(syn::Error::new_spanned(code, message));
        };
        let (mut types, mut labels) = (Vec::new(), Vec::new());
        for parameter in &closure.inputs {
            let Pat::Type(typed) = parameter else {
                return Err(syn::Error::new_spanned(
                    parameter,
                    "give this parameter a type, so that it can be drawn",
                ));
            };
            types.push(with_lifetimes(&typed.ty, "'static"));
            labels.push(if let Pat::Ident(name) = &*typed.pat {
                Some(name.ident.unraw().to_string())
            } else {
                None
            });
        }
        if types.len() > MAX_PARTS {
            let message = format!("`from` takes at most {MAX_PARTS} parameters; put some of them in a tuple");
            return Err(syn::Error::new_spanned(&closure.inputs, message));
        }
        Ok(Self { types, labels: labels.into_iter().collect::<Option<_>>().unwrap_or_default(), code })
    }

    /// Whether the closure uses this name other than for a parameter of its own.
    pub(crate) fn reads(&self, name: &str) -> bool {
        let Expr::Closure(closure) = without_parens(&self.code.expr) else { return false };
        let mut patterns =
            closure.inputs.iter().map(|input| if let Pat::Type(typed) = input { &*typed.pat } else { input });
        crate::code::mention(&closure.body, name).is_some()
            && patterns.all(|pattern| crate::code::mention(pattern, name).is_none())
    }

    pub(crate) fn parts_type(&self) -> TokenStream {
        let types = &self.types;
        quote!((#(#types,)*))
    }

    /// An expression of type `FromParts`, whose seeds are saved under `name`. `closure` is the user's code, and `text` what a
    /// printed test calls. Without a `target`, an `Option` or a `Result` that the closure returns is taken to hold the value.
    pub(crate) fn expand(
        &self,
        name: &str,
        closure: &dyn ToTokens,
        text: &str,
        target: Option<&dyn ToTokens>,
    ) -> TokenStream {
        let (labels, count, parts, span) =
            (&self.labels, self.types.len(), self.parts_type(), at(self.code.span()));
        let names = (0..count).map(|part| format_ident!("__part{part}")).collect_vec();
        let call = quote_spanned!(span=> (#closure)(#(#names),*));
        let made = if let Some(ty) = target {
            quote_spanned!(span=> __private::convert::Outcome::<#ty>::made(#call))
        } else {
            quote!(__private::OutcomeProbe(#call).probed())
        };
        let abilities = target.map(|ty| {
            let probe = quote!(__private::MadeProbe::<#ty>(::core::marker::PhantomData));
            quote!(use __private::MadeFallback as _; __parts.equal = #probe.equality(); __parts.codec = #probe.codec();)
        });
        let (callee, site) = (format!("({text})"), format!("{name} {}", self.code.text));
        quote_spanned!(span=> ({
            const __SHAPE: __private::derived::Variant = __private::derived::Variant { name: #name, labels: &[#(#labels),*], fields: #count };
            let mut __parts = __private::convert::FromParts::new(
                &__SHAPE,
                const { __private::stable_hash(0, #site) },
                |__parts: &#parts| __private::call_code(#callee, __parts),
                |(#(#names,)*): #parts| #made,
            );
            #abilities
            __parts
        }))
    }
}
