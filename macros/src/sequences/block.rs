//! Emitting the items for one `impl` block: the list of its methods, the description of its type, and its tests.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, ItemImpl, parse_quote};

use super::describe::alias_texts;
use super::learning::Recording;
use super::method::{Call, MethodUse};
use super::{Method, hasher};
use crate::code::{at, compact};
use crate::collect::CollectVec;
use crate::emit::{TestModule, constants, label_value, names, options, outside_impl, self_binding};
use crate::errors::Errors;
use crate::location;
use crate::model::bounds::Guesser;
use crate::model::clauses::{Clauses, Types};
use crate::model::generics::parameter_names;
use crate::model::signature::{Instance, Setting, instances};
use crate::model::surroundings::is_learning;
use crate::model::types::in_expression;

/// One instance of the block.
pub(super) struct Owner<'a> {
    pub(super) block: &'a ItemImpl,
    pub(super) clauses: &'a Clauses,
    /// The index of this instance among the block's `types(...)`.
    pub(super) number: usize,
    pub(super) instance: &'a Instance,
    pub(super) krate: &'a TokenStream,
}

/// Returns the items, and for each method how its instances are recorded.
pub(super) fn expand(
    block: &ItemImpl,
    clauses: &Clauses,
    conditions: &[TokenStream],
    methods: &[Method],
    errors: &mut Errors,
) -> (TokenStream, Vec<Vec<Recording>>) {
    let krate = &clauses.krate();
    let instances = block_instances(block, clauses, methods, errors);
    let submodules = names::submodules(&instances);
    let subject = names::type_words(block).join("_");
    let module = TestModule {
        name: format_ident!("sequences_{subject}"),
        subject,
        tests: test_names(clauses),
        conditions,
        krate,
        span: block.self_ty.span(),
    };
    let (mut items, mut recordings) = (TokenStream::new(), vec![Vec::new(); methods.len()]);
    for (number, (instance, submodule)) in
        instances.iter().zip(submodules.iter().map(Option::as_ref)).enumerate()
    {
        let owner = Owner { block, clauses, number, instance, krate };
        let (prelude, part) = (owner.prelude(), owner.part(methods, &mut recordings, errors));
        let description = if clauses.part { owner.needs_main_block() } else { owner.description() };
        let attributes = module.attributes(true);
        items.extend(quote!(#attributes const _: () = { #prelude #part #description };));
        if clauses.part {
            continue;
        }
        let path =
            submodule.map_or(module.name.to_string(), |submodule| format!("{}::{submodule}", module.name));
        let (attributes, has_state_impl) =
            (module.attributes(!is_learning()), owner.has_state_impl(methods, &path));
        items.extend(quote!(#attributes const _: () = { #prelude #has_state_impl };));
        let checks = owner.checks(errors);
        items.extend(module.define_checks(submodule, true, &quote!(#prelude #checks)));
    }
    items.extend((!clauses.part).then(|| module.define(&submodules)));
    (items, recordings)
}

/// One instance for each `types(...)`. Those may also name the parameters of methods.
fn block_instances(
    block: &ItemImpl,
    clauses: &Clauses,
    methods: &[Method],
    errors: &mut Errors,
) -> Vec<Instance> {
    let guesser = Guesser { krate: &clauses.krate(), tries_anything: false };
    let (setting, own) =
        (Setting { owner: Some(block), guesser, keeps_objects: true }, parameter_names(&block.generics));
    let is_of_method = |name: &Ident| {
        methods.iter().any(|method| parameter_names(&method.item.sig.generics).contains(&name))
    };
    let (hasher, mut found) = (hasher::shared_default(block), Vec::new());
    let unstated = clauses
        .types
        .is_empty()
        .then(|| Types { keyword: Ident::new("types", block.generics.span()), values: Vec::new() });
    for stated in clauses.types.iter().chain(&unstated) {
        let mut types = stated.clone();
        types.values.retain(|(name, _)| own.contains(&name) || !is_of_method(name));
        types
            .values
            .extend(hasher.clone().filter(|(name, _)| stated.values.iter().all(|(known, _)| known != name)));
        // A method without generic parameters of its own has the same instances as its block.
        let Some(mut instance) = instances(&parse_quote!(fn block()), setting, &[types], errors).pop() else {
            return Vec::new();
        };
        instance.label =
            unstated.is_none().then(|| stated.values.iter().map(|(_, value)| quote!(#value,)).collect());
        found.push(instance);
    }
    found
}

fn test_names(clauses: &Clauses) -> Vec<(Ident, &'static str)> {
    let effects = (1..=clauses.same_effects.len())
        .map(|n| if n == 1 { format_ident!("same_effect") } else { format_ident!("same_effect_{n}") });
    [(format_ident!("explore"), "explore")]
        .into_iter()
        .chain(effects.map(|name| (name, "same_effect")))
        .collect_vec()
}

impl Owner<'_> {
    fn prelude(&self) -> TokenStream {
        let (krate, aliases) = (self.krate, &self.instance.aliases);
        let reference = self.clauses.reference_type.iter().map(outside_impl);
        quote! {
            use #krate::{Overflow as __Overflow, __private};
            use #krate::__private::{AbsentFallback as _, Fallback as _, IteratorFallback as _, TraitFallback as _, OpaqueFallback as _, CodeFallback as _};
            use #krate::__private::{DebugResult as _, EqualFallback as _, ResultFallback as _};
            #aliases
            #(type __Reference = #reference;)*
        }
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
            match Call::classify(self, method, errors) {
                MethodUse::Called(call) => {
                    recordings.extend(is_learning().then(|| call.recording()));
                    let value = call.expand();
                    called.push(quote!(#[cfg(all(#(#conditions),*))] __methods.push(#value);));
                }
                MethodUse::Skipped(reason) => {
                    let (name, reason) = (method.name().to_string(), format_ident!("{reason:?}"));
                    skipped.push(quote!((#name, __private::SkipReason::#reason)));
                }
                MethodUse::Unrelated => {}
            }
        }
        let constants =
            constants::of(methods.iter().map(|method| method.item.block.to_token_stream()).collect());
        let line = location::line(self.block.impl_token.span);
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

    /// A statement that compiles only if the type also has a block that is not a `part`.
    fn needs_main_block(&self) -> TokenStream {
        quote_spanned!(at(self.block.self_ty.span())=> let _ = <__Self as __private::Sequences>::block;)
    }

    fn description(&self) -> TokenStream {
        let invariants = self.clauses.invariants.iter().map(|condition| {
            let (text, code, this) = (&condition.text, outside_impl(condition), self_binding(condition));
            quote!((#text, |__object| { let #this: &__Self = __private::borrowed::<__Self>(__object); #code }))
        });
        let labels = self.clauses.labels.iter().map(|label| {
            let (text, value, this) = (&label.text, label_value(label), self_binding(label));
            quote!((#text, |__object, __count| { let #this: &__Self = __private::borrowed::<__Self>(__object); __count(#value); }))
        });
        let covers = self.clauses.covers.iter().map(|cover| {
            let (description, miss, this) = (cover.description(), cover.miss(), self_binding(&cover.condition));
            quote!((#description, |__object| { let #this: &__Self = __private::borrowed::<__Self>(__object); #miss }))
        });
        let word = names::type_words(self.block).swap_remove(0);
        let (path, variable) = (
            compact(self.instance.owner.as_ref().map(in_expression)),
            if word.ends_with(char::is_numeric) { word + "_" } else { word },
        );
        let aliases = alias_texts(self.instance);
        let steps = self.clauses.steps.as_ref().map_or(quote!(100), ToTokens::to_token_stream);
        let reference = self.reference();
        let asks_for_more = self.clauses.laws;
        let optional =
            if asks_for_more { super::laws::optional(self.block) } else { quote!(__private::Vec::new()) };
        let has = quote!(__private::TraitProbe::<__Self>(::core::marker::PhantomData));
        quote! {
            impl __private::Sequences for __Self {
                fn block() -> __private::Block {
                    __private::Block {
                        path: #path,
                        variable: #variable,
                        aliases: #aliases,
                        steps: #steps,
                        invariants: &[#(#invariants),*],
                        labels: &[#(#labels),*],
                        covers: &[#(#covers),*],
                        reference: #reference,
                        laws: __private::Laws {
                            eq: #has.equality(),
                            cmp: #has.order(),
                            hash: #has.digest(),
                            debug: #has.showing(),
                            clone: #has.cloning(),
                            default: #has.defaulting(),
                            optional: #optional,
                            asks_for_more: #asks_for_more,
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
