//! `#[sequences]`: reading a block, and deciding which of its methods are called.

mod block;
mod call;
mod describe;
mod effect;
mod ensures;
mod guard;
mod hasher;
mod laws;
mod learning;
mod method;
mod panics;
mod reference;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Ident, ImplItem, ImplItemFn, Item, ItemImpl, ReceiverKind, ReturnType, Visibility};

use crate::errors::Errors;
use crate::model::clauses::{Clauses, Context};
use crate::model::surroundings::is_learning;
use crate::model::take_attributes;
use crate::model::validate::numbers;

/// A method that sequences may call.
struct Method {
    item: ImplItemFn,
    /// The position among the block's items.
    index: usize,
    conditions: Vec<TokenStream>,
    clauses: Clauses,
}

pub(crate) fn expand(clauses: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let expanded = if let Ok(Item::Impl(block)) = syn::parse2(item.clone()) {
        impl_item(clauses, block, &mut errors)
    } else {
        let message = "`#[sequences]` goes on an `impl`; on a method it only adds to the one on its block";
        errors.at_span(proc_macro2::Span::call_site(), message);
        item
    };
    let errors = errors.into_tokens();
    quote!(#expanded #errors)
}

fn impl_item(clauses: TokenStream, mut block: ItemImpl, errors: &mut Errors) -> TokenStream {
    let mut lists = vec![clauses];
    let conditions = take_attributes("sequences", &mut block.attrs, &mut lists);
    let is_part = lists.iter().flat_map(Clone::clone).any(|token| token.to_string() == "part");
    let mut clauses = Clauses::parse(lists, Context::Block, errors);
    // After an error, the clauses that follow it are not read.
    clauses.part |= is_part && errors.count() > 0;
    if let Some(word) = clauses.words.iter().find(|word| {
        clauses.part
            && !["part", "types", "reference", "crate", "executor", "runtime"]
                .iter()
                .any(|known| word == known)
    }) {
        errors.at(word, format!("`{word}` belongs on the type's main block, not on a `part`"));
    }
    let mut methods = Vec::new();
    for (index, item) in block.items.iter_mut().enumerate() {
        let ImplItem::Fn(item) = item else { continue };
        let mut lists = Vec::new();
        let conditions = take_attributes("sequences", &mut item.attrs, &mut lists);
        methods.push(Method {
            item: item.clone(),
            index,
            conditions,
            clauses: Clauses::parse(lists, Context::Method, errors),
        });
    }
    for clauses in methods.iter().map(|method| &method.clauses).chain([&clauses]) {
        numbers(clauses, errors);
    }
    for second in methods.iter().filter_map(|method| method.clauses.types.get(1)) {
        errors.at(&second.keyword, "a method is called in one instance only, so it takes one `types`");
    }
    if errors.count() > 0 {
        return with_stand_in(&block, &clauses);
    }
    let is_private = |method: &Method| matches!(method.item.vis, Visibility::Inherited);
    let all_private = methods.iter().all(is_private);
    // A private method with clauses of its own is clearly meant to be called.
    methods.retain(|method| {
        !method.clauses.skip && (all_private || !is_private(method) || !method.clauses.words.is_empty())
    });
    let (tests, recordings) = block::expand(&block, &clauses, &conditions, &methods, errors);
    if errors.count() > 0 {
        return with_stand_in(&block, &clauses);
    }
    if is_learning() {
        for (method, recordings) in methods.iter().zip(recordings) {
            if let (Some(body), ImplItem::Fn(item)) =
                (learning::recorded(method, &recordings, &clauses.krate()), &mut block.items[method.index])
            {
                item.block = body;
            }
        }
        return quote!(#block #tests);
    }
    let invariants = guard::add(&mut block, &clauses, &methods);
    quote!(#block #invariants #tests)
}

/// The block after an error, with a description of its type, so that its parts and its users get no errors of their own.
fn with_stand_in(block: &ItemImpl, clauses: &Clauses) -> TokenStream {
    let (krate, ty, (params, _, conditions)) =
        (clauses.krate(), &block.self_ty, block.generics.split_for_impl());
    let predicates = conditions.iter().flat_map(|clause| &clause.predicates);
    let description = (!clauses.part && block.trait_.is_none()).then(|| {
        quote! {
            #[cfg(test)]
            impl #params #krate::__private::Sequences for #ty where Self: 'static, #(#predicates),* {
                fn block() -> #krate::__private::Block { ::core::unreachable!() }
            }
        }
    });
    quote!(#block #description)
}

impl Method {
    fn name(&self) -> &Ident {
        &self.item.sig.ident
    }

    /// The return type, as written.
    fn output(&self) -> TokenStream {
        if let ReturnType::Type(_, ty) = &self.item.sig.output { ty.to_token_stream() } else { quote!(()) }
    }

    /// Whether the method takes `&mut self`.
    fn changes_self(&self) -> bool {
        self.item
            .sig
            .receiver()
            .is_some_and(|receiver| matches!(receiver.kind, ReceiverKind::Reference(_, _, Some(_))))
    }
}
