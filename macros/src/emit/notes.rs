//! The code for `label` and `cover`, which both attributes have.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprLit, Lit};

use super::outside_impl;
use crate::code::{Code, at, compares, conjuncts, without_parens};
use crate::model::stated::Cover;

/// A reference to the value of a label, as a `&dyn Debug`.
pub(crate) fn label_value(label: &Code) -> TokenStream {
    let code = outside_impl(label);
    quote_spanned!(at(label.span())=> &(#code))
}

fn is_number(expr: &Expr) -> bool {
    match without_parens(expr) {
        Expr::Unary(unary) => is_number(&unary.expr),
        other => matches!(other, Expr::Lit(ExprLit { lit: Lit::Int(_) | Lit::Float(_), .. })),
    }
}

impl Cover {
    /// An expression of type `__private::Cover`.
    pub(crate) fn description(&self) -> TokenStream {
        let (text, share) = (&self.condition.text, self.share.as_ref().map_or(quote!(0.0), outside_impl));
        quote!(__private::Cover { text: #text, share: (#share) as ::core::primitive::f64 })
    }

    /// An expression of type `__private::Miss`: how near the case comes to meeting the condition.
    pub(crate) fn miss(&self) -> TokenStream {
        let parts = conjuncts(&self.condition.expr);
        let checks = parts.iter().zip((1..=parts.len()).rev()).map(|(part, left_to_check)| {
            let missed = |sides| quote!(break '__cover __private::Miss::new(#left_to_check, #sides););
            match without_parens(part) {
                // Other equalities may need their sides in place, to infer their types.
                Expr::Binary(ExprBinary { left, op, right, .. })
                    if compares(op) && (!matches!(op, BinOp::Eq(_)) || is_number(left) || is_number(right)) =>
                {
                    let (left, right) = (outside_impl(left), outside_impl(right));
                    let missed = missed(quote!([__private::DebugProbe(&__left).probed(), __private::DebugProbe(&__right).probed()]));
                    quote_spanned!(at(part.span())=> match (&(#left), &(#right)) { (__left, __right) => if *__left #op *__right {} else { #missed } })
                }
                _ => {
                    let (code, missed) = (outside_impl(part), missed(quote!([::core::option::Option::None; 2])));
                    quote_spanned!(at(part.span())=> if (#code) {} else { #missed })
                }
            }
        });
        quote!('__cover: { #(#checks)* __private::Miss::NONE })
    }
}
