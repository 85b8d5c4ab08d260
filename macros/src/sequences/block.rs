//! Emitting what a block adds: its part, its description, and its tests.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Ident, ItemImpl, Signature, parse_quote};

use super::method::Expansion;
use super::observe::Recording;
use super::{Method, method};
use crate::code::{allow_lints, at, compact};
use crate::errors::Errors;
use crate::metamorphic::expand::{names, options, outside_impl, test_functions};
use crate::model::clauses::Clauses;
use crate::model::signature::{Instance, instances};
use crate::model::{Annotated, constants, surroundings};

/// One instance of the block.
pub(super) struct Owner<'a> {
    pub(super) block: &'a ItemImpl,
    pub(super) clauses: &'a Clauses,
    /// Its place among the block's `types(...)`.
    pub(super) number: usize,
    pub(super) instance: &'a Instance,
    pub(super) krate: TokenStream,
}

/// Returns the items, and for each method how its instances are recorded.
pub(super) fn expand(
    block: &ItemImpl,
    clauses: &Clauses,
    conditions: &[TokenStream],
    methods: &[Method],
    errors: &mut Errors,
) -> (TokenStream, Vec<Vec<Recording>>) {
    // The block's generic parameters are found as those of a method without any would be.
    let (signature, body): (Signature, Block) = (parse_quote!(fn block()), parse_quote!({}));
    let stated = Clauses { types: clauses.types.clone(), ..Clauses::default() };
    let instances = instances(
        &Annotated {
            signature: &signature,
            body: &body,
            owner: Some(block),
            conditions: Vec::new(),
            clauses: stated,
        },
        errors,
    );
    let (krate, allow) = (clauses.krate(), allow_lints());
    let module = format_ident!("sequences_{}", names::type_words(block).join("_"));
    let (mut items, mut modules) = (TokenStream::new(), TokenStream::new());
    let mut recordings = vec![Vec::new(); methods.len()];
    for (number, (instance, level)) in instances.iter().zip(names::levels(&instances)).enumerate() {
        let owner = Owner { block, clauses, number, instance, krate: krate.clone() };
        let (prelude, part) = (owner.prelude(), owner.part(methods, &mut recordings, errors));
        let description = if clauses.part { owner.needs_main_block() } else { owner.description() };
        items.extend(
            quote!(#[cfg(all(test, #(#conditions),*))] #allow const _: () = { #prelude #part #description };),
        );
        if clauses.part {
            continue;
        }
        let path = level.as_ref().map_or(module.to_string(), |level| format!("{module}::{level}"));
        let (stateful, only_in_tests) =
            (owner.stateful(methods, &path), (!surroundings::is_learning()).then(|| quote!(test,)));
        items.extend(
            quote!(#[cfg(all(#only_in_tests #(#conditions),*))] #allow const _: () = { #prelude #stateful };),
        );
        let checks =
            format_ident!("__{module}{}", level.as_ref().map_or(String::new(), |level| format!("_{level}")));
        let body = owner.checks(errors);
        items.extend(quote!(#[cfg(all(test, #(#conditions),*))] #allow const #checks: #krate::__private::Checks = |__request| { #prelude #body };));
        let effects = (1..=clauses.same_effects.len())
            .map(|n| if n == 1 { format_ident!("same_effect") } else { format_ident!("same_effect_{n}") });
        let tests: Vec<Ident> = [format_ident!("explore")].into_iter().chain(effects).collect();
        let tests = test_functions(&tests, &checks, &krate, block.self_ty.span());
        modules.extend(level.map_or(tests.clone(), |level| quote!(mod #level { use super::*; #tests })));
    }
    let module = (!clauses.part)
        .then(|| quote!(#[cfg(all(test, #(#conditions),*))] #allow mod #module { use super::*; #modules }));
    (quote!(#items #module), recordings)
}

impl Owner<'_> {
    fn prelude(&self) -> TokenStream {
        let (krate, aliases) = (&self.krate, &self.instance.aliases);
        quote! {
            use #krate::{Overflow as __Overflow, __private};
            use #krate::__private::{AbsentKit as _, Fallback as _, IsNoIterator as _, Lacks as _, OpaqueKit as _, WritesDebug as _};
            #aliases
        }
    }

    /// The type as a path in an expression.
    pub(super) fn path(&self) -> String {
        let ty = compact(&self.instance.owner);
        if ty.contains(['<', '[', '&', '(']) { format!("<{ty}>") } else { ty }
    }

    fn part(
        &self,
        methods: &[Method],
        recordings: &mut [Vec<Recording>],
        errors: &mut Errors,
    ) -> TokenStream {
        let (mut called, mut skipped) = (Vec::new(), Vec::new());
        for (method, recordings) in methods.iter().zip(recordings) {
            let conditions = &method.conditions;
            match method::expand(self, method, errors) {
                Expansion::Called(value, recording) => {
                    recordings.extend(recording);
                    called.push(quote!(#[cfg(all(#(#conditions),*))] __methods.push(#value);));
                }
                Expansion::Skipped => skipped.push(method.name().to_string()),
                Expansion::Unrelated => {}
            }
        }
        let constants =
            constants::of(methods.iter().map(|method| method.item.block.to_token_stream()).collect());
        let line = u32::try_from(self.block.impl_token.span.unwrap().line()).unwrap_or(0);
        quote! {
            fn __methods() -> __private::Vec<__private::Method> {
                let mut __methods = __private::Vec::new();
                #(#called)*
                __methods
            }

            __private::submit!(__private::Part {
                owner: ::core::any::TypeId::of::<__Self>,
                place: (::core::file!(), #line),
                methods: __methods,
                skipped: &[#(#skipped),*],
                constants: #constants,
            });
        }
    }

    fn needs_main_block(&self) -> TokenStream {
        quote_spanned!(at(self.block.self_ty.span())=> let _ = <__Self as __private::Sequences>::block;)
    }

    fn description(&self) -> TokenStream {
        let invariants = self.clauses.invariants.iter().map(|condition| {
            let (text, code, this) = (&condition.text, outside_impl(condition), method::this(condition));
            quote!((#text, |__object| { let #this: &__Self = __private::borrowed::<__Self>(__object); #code }))
        });
        let word = names::type_words(self.block).swap_remove(0);
        let (path, variable) =
            (self.path(), if word.ends_with(char::is_numeric) { word + "_" } else { word });
        let steps = self.clauses.steps.as_ref().map_or(quote!(100), ToTokens::to_token_stream);
        let has = quote!(__private::Has::<__Self>(::core::marker::PhantomData));
        quote! {
            impl __private::Sequences for __Self {
                fn block() -> __private::Block {
                    __private::Block {
                        path: #path,
                        variable: #variable,
                        steps: #steps,
                        invariants: &[#(#invariants),*],
                        laws: __private::Laws {
                            eq: #has.equality(),
                            cmp: #has.order(),
                            hash: #has.digest(),
                            clone: #has.cloning(),
                            default: #has.defaulting(),
                        },
                    }
                }
            }
        }
    }

    fn checks(&self, errors: &mut Errors) -> TokenStream {
        let (name, rest) = (compact(&self.instance.owner), options(self.clauses, self.block.impl_token.span));
        let effects = self.clauses.same_effects.iter().zip(1_usize..).filter_map(|(effect, number)| {
            let effect = errors.check(effect.expand(self))?;
            Some(quote! {
                if __request.wants(#number, false) {
                    __private::serve_sequences::<__Self>(__request, &__spec, ::core::option::Option::Some(&#effect));
                }
            })
        });
        quote! {
            let __spec = __private::Spec { name: #name, #rest ..__private::Spec::PLAIN };
            if __request.wants(0, false) {
                __private::serve_sequences::<__Self>(__request, &__spec, ::core::option::Option::None);
            }
            #(#effects)*
        }
    }
}
