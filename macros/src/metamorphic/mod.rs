//! `#[metamorphic]`: finding the annotated functions of an item, and handing each to the later stages.
//!
//! Whatever goes wrong, the item itself is emitted, so that no other errors follow and an IDE keeps working.

mod expand;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{ImplItem, Item, ItemFn, ItemImpl};

use crate::code::mention;
use crate::errors::Errors;
use crate::model::bounds::Guesser;
use crate::model::clauses::{self, Clauses, Context};
use crate::model::signature::Setting;
use crate::model::{Annotated, signature, surroundings, take_attributes, validate};

pub(crate) fn expand(clauses: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let expanded = match syn::parse2(item.clone()) {
        Ok(Item::Fn(function)) => function_item(clauses, function, &mut errors),
        Ok(Item::Impl(block)) => impl_item(clauses, block, &mut errors),
        Ok(Item::Trait(_)) => {
            let message = "a trait has no one type to test; annotate the method in an `impl`, or a function that calls it";
            errors.at_span(proc_macro2::Span::call_site(), message);
            item
        }
        Ok(_) => {
            let message = "`#[metamorphic]` goes on a function with a body, or on an `impl` that holds some";
            errors.at_span(proc_macro2::Span::call_site(), message);
            item
        }
        Err(error) => {
            errors.add(error);
            item
        }
    };
    let errors = errors.into_tokens();
    quote!(#expanded #errors)
}

fn function_item(clauses: TokenStream, mut function: ItemFn, errors: &mut Errors) -> TokenStream {
    let mut lists = vec![clauses];
    let conditions = take_attributes("metamorphic", &mut function.attrs, &mut lists);
    if let Some(span) = method_token(&function) {
        let message = "the `impl` of this function needs a bare `#[metamorphic]` too, as tests cannot be declared inside it";
        errors.at_span(span, message);
        return function.into_token_stream();
    }
    let before = errors.count();
    let clauses = Clauses::parse(lists, Context::Function, errors);
    let annotated =
        Annotated { signature: &function.sig, body: &function.block, owner: None, conditions, clauses };
    let (tests, guard) = annotated.tests(before, errors);
    let function =
        expand::guarded(&function.attrs, &function.vis, &function.sig, &function.block, guard.as_ref());
    quote!(#function #tests)
}

/// The span of a token which shows that the function is inside an `impl`.
fn method_token(function: &ItemFn) -> Option<proc_macro2::Span> {
    let has_items =
        ["impl", "trait", "struct", "enum"].iter().any(|keyword| mention(&function.block, keyword).is_some());
    (function.sig.receiver().map(|receiver| receiver.self_token.span))
        .or_else(|| mention(&function.sig, "Self"))
        .or_else(|| mention(&function.block, "Self").filter(|_| !has_items))
        .or_else(|| Some(function.sig.ident.span()).filter(|&name| surroundings::is_in_impl(name)))
}

fn impl_item(clauses: TokenStream, mut block: ItemImpl, errors: &mut Errors) -> TokenStream {
    let shared = errors.check(syn::parse::Parser::parse2(clauses::only_crate, clauses)).flatten();
    let mut methods = Vec::new();
    for (index, item) in block.items.iter_mut().enumerate() {
        let ImplItem::Fn(method) = item else { continue };
        let mut lists = Vec::new();
        let conditions = take_attributes("metamorphic", &mut method.attrs, &mut lists);
        if !lists.is_empty() {
            methods.push((index, lists, conditions));
        }
    }
    if methods.is_empty() && errors.count() == 0 {
        errors.at(
            &block.self_ty,
            "no method of this `impl` has `#[metamorphic(...)]`, so there would be no tests",
        );
    }
    let mut tests = TokenStream::new();
    for (index, lists, conditions) in methods {
        let ImplItem::Fn(method) = &block.items[index] else { continue };
        let before = errors.count();
        let mut clauses = Clauses::parse(lists, Context::Function, errors);
        clauses.krate = clauses.krate.or_else(|| shared.clone());
        let (more, guard) = Annotated {
            signature: &method.sig,
            body: &method.block,
            owner: Some(&block),
            conditions,
            clauses,
        }
        .tests(before, errors);
        tests.extend(more);
        block.items[index] = ImplItem::Verbatim(expand::guarded(
            &method.attrs,
            &method.vis,
            &method.sig,
            &method.block,
            guard.as_ref(),
        ));
    }
    quote!(#block #tests)
}

impl Annotated<'_> {
    /// The tests and the guard for real calls. Both are empty if there are now more errors than `before`.
    fn tests(mut self, before: usize, errors: &mut Errors) -> (TokenStream, Option<expand::CallGuard>) {
        // The outputs are only known to be comparable if a relation already compares them.
        let compares = self.clauses.compares_outputs();
        self.clauses.discover |= surroundings::is_discovering() && compares && self.clauses.samples.is_none();
        let guesser = Guesser { krate: &self.clauses.krate(), tries_anything: false };
        let setting = Setting { owner: self.owner, guesser, keeps_objects: false };
        let mut instances = signature::instances(self.signature, setting, &self.clauses.types, errors);
        instances.iter_mut().for_each(|instance| instance.choose_routes(&self.clauses));
        if let Some(instance) = instances.first() {
            validate::validate(&mut self.clauses, &instance.arguments, self.signature, errors);
        }
        if errors.count() > before { (TokenStream::new(), None) } else { expand::tests(&self, &instances) }
    }
}
