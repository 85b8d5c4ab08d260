//! Emitting the call of one method.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{FnArg, Ident, ImplItem, Type, Visibility};

use super::guard::cannot_borrow;
use super::method::{Access, Call, Returns};
use crate::code::compact;
use crate::collect::CollectVec;
use crate::domain::Domain;
use crate::emit::{self, RouteItems, blocking_call, outside_impl};
use crate::model::signature::Argument;
use crate::model::stated::Cover;

/// The variable that holds what was drawn for an argument.
fn value(argument: &Argument) -> Ident {
    format_ident!("__value{}", argument.index)
}

/// A reference to what was drawn for an argument.
pub(super) fn drawn(argument: &Argument) -> TokenStream {
    let value = value(argument);
    quote!(&#value)
}

impl Call<'_> {
    /// An expression of type `__private::Method`.
    pub(super) fn expand(&self) -> TokenStream {
        let (name, clauses) = (self.name(), &self.method.clauses);
        let objects = self.objects().map(|(argument, _)| argument);
        let parameters = objects.chain(self.values()).map(|argument| &argument.name);
        let access = self.objects().map(|(_, object)| format_ident!("{}", format!("{:?}", object.access)));
        let slots = self.objects().map(|(_, object)| object.slot());
        let all_ops = self.values().map(|argument| self.probe(argument));
        let mut routes = RouteItems::default();
        self.values().for_each(|argument| argument.add_routes(&mut routes, false));
        let (routes, has_clauses, compared) = (routes.items, !clauses.words.is_empty(), self.compared());
        let is_public =
            self.owner.block.trait_.is_some() || matches!(self.method.item.vis, Visibility::Public(_));
        let (count, returns) = (self.values().count(), format_ident!("{}", format!("{:?}", self.returns())));
        let weight = clauses.weight.as_ref().map_or(quote!(1), ToTokens::to_token_stream);
        let panics = self.panics();
        let (aliases, describe, call) = (&self.instance.aliases, self.describe(), self.call());
        let draws = self.values().map(|argument| self.draw(argument));
        let requires = clauses.requires.iter().map(|condition| {
            let (bind, code) = (self.bind(condition, usize::MAX), outside_impl(condition));
            quote!({ #bind if (#code) {} else { return ::core::result::Result::Err(__private::Call::ILLEGAL); } })
        });
        let examples =
            emit::examples(clauses, &self.values().collect_vec(), &|argument| self.probe(argument));
        let (labels, covers) =
            (clauses.labels.iter().map(|label| &label.text), clauses.covers.iter().map(Cover::description));
        let method = self.if_bounds_hold(quote! {
            __private::Method {
                name: #name,
                objects: &[#(__private::Access::#access),*],
                parameters: &[#(#parameters),*],
                values: #count,
                returns: __private::Returns::#returns,
                weight: #weight,
                #panics
                survey: |__survey| { #((#all_ops.survey)(__survey);)* },
                skipped: ::core::option::Option::None,
                has_clauses: #has_clauses,
                is_public: #is_public,
                compared: __private::Compared::#compared,
                examples: #examples,
                labels: &[#(#labels),*],
                covers: &[#(#covers),*],
                run: |__call, __objects| {
                    let [#(#slots,)* ..] = __objects else { ::core::unreachable!() };
                    #(#draws)*
                    if __call.describing { #describe }
                    __call.checking(__private::Phase::Requires);
                    #(#requires)*
                    #call
                    ::core::result::Result::Ok(())
                },
            }
        });
        quote!({ #aliases #routes #method })
    }

    /// The method, or one that is skipped if a guessed type does not meet its bounds.
    fn if_bounds_hold(&self, method: TokenStream) -> TokenStream {
        let (name, bounds) = (self.name(), &self.instance.bounds);
        if !(self.instance.is_guessed || self.owner.instance.is_guessed)
            || !self.method.clauses.words.is_empty()
        {
            return method;
        }
        quote! {
            struct __Fit;
            impl __Fit where #(#bounds,)* {
                fn method() -> __private::Method { #method }
            }
            trait __Unfit {
                fn method() -> __private::Method { __private::Method::unfit(#name) }
            }
            impl __Unfit for __Fit {}
            __Fit::method()
        }
    }

    /// The fields of a `__private::Method` that say which of its panics are expected.
    fn panics(&self) -> TokenStream {
        let clauses = &self.method.clauses;
        let causes = if clauses.requires.is_empty() { self.method.documented_causes() } else { 0 };
        let lines = self.method.opening_checks().take(causes).map(|line| format!(":{line}:"));
        let domains = self.values().filter_map(|argument| clauses.domain(argument));
        let limits = domains
            .filter(|domain| self.objects().any(|(object, _)| object.pattern_for(&domain.0).is_some()));
        let (may_panic, is_kept_legal) = (causes > 0, causes > 0 && limits.count() >= causes);
        quote! {
            may_panic: #may_panic,
            opening_checks: &[#(::core::concat!(::core::file!(), #lines)),*],
            is_kept_legal: #is_kept_legal,
        }
    }

    /// The argument's `ArgumentOps`. If its type does not implement `Input`, the method is skipped, without an error.
    fn probe(&self, argument: &Argument) -> TokenStream {
        let is_sampled = self.method.clauses.domain(argument).is_some_and(Domain::is_opaque);
        let (ty, probe) = (
            argument.stored.stored_type(),
            if is_sampled { quote!(StrategyProbe) } else { quote!(InputProbe) },
        );
        quote!(__private::#probe::<#ty>(::core::marker::PhantomData).ops())
    }

    fn draw(&self, argument: &Argument) -> TokenStream {
        let (value, ops, probe) = (value(argument), argument.ops(), self.probe(argument));
        let (bind, domain) =
            self.method.clauses.domain(argument).map_or((quote!(), quote!(None)), |domain| {
                let domain_ref = argument.domain_ref(domain);
                (self.bind(&domain.0, argument.index), quote!(Some(&#domain_ref)))
            });
        quote! {
            let #ops = #probe;
            let #value = { #bind let __value = __call.argument(&#ops, ::core::option::Option::#domain); __value? };
        }
    }

    /// Binds what `code` mentions: the objects, and the other arguments among the first `count`.
    pub(super) fn bind(&self, code: &dyn ToTokens, count: usize) -> TokenStream {
        let objects = self.objects().filter_map(|(argument, object)| {
            let (pattern, slot) = (argument.pattern_for(code)?, object.slot());
            Some(quote!(let #pattern: &__Self = __private::borrowed::<__Self>(#slot);))
        });
        let values = self.values().filter(|argument| argument.index < count);
        objects.chain(values.filter_map(|argument| argument.bind(code, drawn(argument)))).collect()
    }

    /// Statements that call the method, check its `ensures`, and pass what it returns on to later calls.
    fn call(&self) -> TokenStream {
        let passed = self.arguments().map(|(argument, object)| {
            let Some(object) = object else { return argument.lend(drawn(argument), "__passed") };
            let slot = object.slot();
            let taken = match object.access {
                Access::Shared => quote!(&*__private::borrowed::<__Self>(#slot)),
                Access::Unique => quote!(__private::borrowed::<__Self>(#slot)),
                Access::Owned => quote!(__private::consumed::<__Self>(#slot)),
            };
            (quote!(), taken)
        });
        let (lending, passed): (TokenStream, Vec<TokenStream>) = passed.unzip();
        let (callee, ensures) = (&self.instance.callee, &self.method.clauses.ensures);
        let call = blocking_call(quote!(#callee(#(#passed),*)), &self.method.item.sig, self.owner.clauses);
        let notes = self.method.clauses.notes();
        let mentioned = emit::out_binding(&quote!(#(#ensures;)* #(#notes;)*), &self.instance.arguments);
        let only_reads = self.objects().all(|(_, object)| object.access == Access::Shared)
            && self.returns() == Returns::Other;
        let is_needed = mentioned.is_some();
        let iterate = (only_reads && !is_needed && !self.compares_result())
            .then(|| quote!(__private::IteratorProbe(&mut __out).run(__call);));
        let out = mentioned.unwrap_or_else(|| format_ident!("__out"));
        let ((before, after), offer, adopt) = (self.ensures(&out), self.offer(&out), self.adopt(&out));
        let notes = self.notes();
        let [before_ensures, after_adoption] = self.follow(&out, is_needed);
        quote! {
            #before
            #lending
            __call.begin()?;
            let mut #out = #call;
            __call.returned(__private::DebugProbe(&#out).probed());
            #iterate
            #offer
            #before_ensures
            #after
            #notes
            #adopt
            #after_adoption
        }
    }

    /// Statements that evaluate each `label` and `cover`, after the call.
    fn notes(&self) -> TokenStream {
        let clauses = &self.method.clauses;
        let labels = clauses.labels.iter().enumerate().map(|(nth, label)| {
            let (bind, value) = (self.bind(label, usize::MAX), emit::label_value(label));
            quote!(__call.label(#nth, &mut |__count| { #bind __count(#value); });)
        });
        let covers = clauses.covers.iter().enumerate().map(|(nth, cover)| {
            let (bind, miss) = (self.bind(&cover.condition, usize::MAX), cover.miss());
            quote!(__call.cover(#nth, &mut || { #bind let __miss = #miss; __miss });)
        });
        labels.chain(covers).collect()
    }

    /// A statement that adds a returned object to the pool.
    fn adopt(&self, out: &Ident) -> Option<TokenStream> {
        let object = match self.returns() {
            Returns::Object => quote!(::core::option::Option::Some(#out)),
            Returns::Option => quote!(#out),
            Returns::Result => quote!(#out.ok()),
            Returns::Nothing | Returns::Other => return None,
        };
        Some(quote!(__call.adopt::<__Self>(#object);))
    }

    /// A statement that offers a returned value to later calls, unless it is an object.
    fn offer(&self, out: &Ident) -> Option<TokenStream> {
        let (ty, wrapper) = self.output().filter(|_| self.returns() == Returns::Other)?;
        let value = match wrapper {
            Returns::Option => quote!(#out.as_ref()),
            Returns::Result => quote!(#out.as_ref().ok()),
            _ => quote!(::core::option::Option::Some(&#out)),
        };
        (cannot_borrow(ty) || self.is_argument_type(ty))
            .then(|| quote!(__call.offer(#value, &__private::InputProbe::<#ty>(::core::marker::PhantomData).ops());))
    }

    /// Whether a method of the block takes an argument of this type, such as a handle. The type is then known not to
    /// borrow.
    fn is_argument_type(&self, ty: &Type) -> bool {
        let methods = self
            .owner
            .block
            .items
            .iter()
            .filter_map(|item| if let ImplItem::Fn(method) = item { Some(method) } else { None });
        let mut inputs = methods.flat_map(|method| &method.sig.inputs);
        let name = compact(ty);
        let takes = |input: &FnArg| matches!(input, FnArg::Typed(typed) if compact(&typed.ty).trim_start_matches('&') == name);
        !name.contains(['&', '\'', ' ']) && inputs.any(takes)
    }
}
