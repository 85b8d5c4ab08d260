//! The guard of a relation, whose parts are tried as early as they can be, so that they protect the steps.
//!
//! An early try may panic, as a part can rely on the parts before it, or on a step having applied. That decides
//! nothing: the whole guard is then evaluated after the steps.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Expr, Ident};

use super::claims::unless;
use super::scope::{Drawn, Scope};
use crate::code::{conjuncts, mention};
use crate::collect::CollectVec;
use crate::emit::outside_impl;
use crate::model::relation::Relation;

pub(super) struct Condition<'a> {
    scope: &'a Scope<'a>,
    /// The operands of `&&`.
    parts: Vec<&'a Expr>,
    /// The parts that have not been tried yet.
    waiting: Vec<&'a Expr>,
    /// The names that the relation's steps draw.
    operands: Vec<&'a Ident>,
}

impl<'a> Condition<'a> {
    pub(super) fn new(scope: &'a Scope<'a>, relation: &'a Relation) -> Self {
        let parts = relation.guard.as_ref().map_or(Vec::new(), |guard| conjuncts(&guard.expr));
        let operands = relation.steps.iter().flat_map(|step| &step.operands);
        let operands = operands.flat_map(|operand| operand.drawn.iter().flatten()).collect_vec();
        Self { scope, waiting: parts.clone(), parts, operands }
    }

    /// A statement that tries the waiting parts that read no operand beyond those `drawn`. It is empty if there are none.
    pub(super) fn early(&mut self, drawn: &[Drawn<'_>]) -> TokenStream {
        let (is_first, later) = (self.waiting.len() == self.parts.len(), &self.operands[drawn.len()..]);
        let is_due =
            |part: &mut &Expr| later.iter().all(|name| mention(*part, &name.unraw().to_string()).is_none());
        let due = self.waiting.extract_if(.., is_due).collect_vec();
        if due.is_empty() {
            return TokenStream::new();
        }
        let (check, earlier) = (self.check(&due, drawn), (!is_first).then(|| quote!(&__has_held)));
        quote!(let __has_held = __private::holds_early(&mut || { #check ::core::result::Result::Ok(()) })? #earlier;)
    }

    /// The statement for after the last step, which settles what the early tries have not.
    pub(super) fn late(&self, drawn: &[Drawn<'_>]) -> TokenStream {
        let whole = self.check(&self.parts, drawn);
        if self.waiting.len() == self.parts.len() {
            return whole;
        }
        let rest = self.check(&self.waiting, drawn);
        quote!(if __has_held { #rest } else { #whole })
    }

    fn check(&self, parts: &[&Expr], drawn: &[Drawn<'_>]) -> TokenStream {
        if parts.is_empty() {
            return TokenStream::new();
        }
        let code = quote!(#(#parts)&&*);
        let bind = self.scope.bind_with_out(&code, drawn, &quote!(Guard));
        let check = unless(&outside_impl(&code), &quote!(GUARD));
        quote!({ #bind #check })
    }
}
