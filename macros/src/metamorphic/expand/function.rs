//! What all tests of a function share: its description, and how its arguments are drawn.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::Index;

use super::ranges::with_constants;
use super::scope::Scope;
use super::steps::typed_form;
use crate::code::{Code, at, compact, mention};
use crate::collect::CollectVec;
use crate::domain::Domain;
use crate::emit::{RouteItems, Undrawable, constants, examples, label_value, names, options, outside_impl};
use crate::model::relation::Step;
use crate::model::signature::Argument;
use crate::model::stated::Cover;
use crate::model::stored::StoredForm;
use crate::model::surroundings::is_writing_calls;

impl Scope<'_> {
    /// The body of the function that holds all checks.
    pub(super) fn checks(&self, krate: &TokenStream) -> TokenStream {
        let arguments = &self.instance.arguments;
        let types = (0..arguments.len()).map(|index| self.stored_type(index)).collect_vec();
        let all_ops = arguments.iter().map(Argument::ops).collect_vec();
        let fields = (0..arguments.len()).map(Index::from).collect_vec();
        let probes = (0..arguments.len()).map(|index| self.probe(index));
        let (aliases, spec, claims) = (&self.instance.aliases, self.spec(), self.claims());
        // A closure that would do nothing is left out, as each call of one counts in a cheap case.
        let closure = |statements: TokenStream, end: TokenStream| {
            if statements.is_empty() { quote!(None) } else { quote!(Some(&|__input| { #statements #end })) }
        };
        let (draw, within) = (self.draw(), closure(self.within(), quote!(true)));
        let requires = closure(self.requires(), quote!(::core::option::Option::None));
        let (code, routes, notes) = (self.code(), self.routes(), self.notes());
        let paired = self.paired_steps().map(|step| self.target(&step.places));
        quote! {
            use #krate::{Overflow as __Overflow, __private, relations as __relations};
            use #krate::__private::{AbsentFallback as _, ElementFallback as _, Fallback as _, OpaqueFallback as _, PlaceFallback as _};
            #aliases
            #routes
            type __Arguments = (#(#types,)*);
            #(
                #[cfg(test)]
                let #all_ops = #probes;
                #[cfg(not(test))]
                let #all_ops = __private::InputProbe::<#types>(::core::marker::PhantomData).ops();
            )*
            let __is_real = __request.is_real();
            let mut __survey = <__private::Survey as ::core::default::Default>::default();
            #((#all_ops.survey)(&mut __survey);)*
            let __spec = #spec;
            let __function = __private::Function::<__Arguments> {
                draw: &|__draws| {
                    #[cfg(test)]
                    if !__is_real {
                        return { #draw };
                    }
                    ::core::result::Result::Ok((#((#all_ops.draw)(__draws)?,)*))
                },
                copy: &|__input| match __survey.has_cells {
                    true => (#(#all_ops.unshared(&__input.#fields),)*),
                    false => (#((#all_ops.copy)(&__input.#fields),)*),
                },
                has_cells: __survey.has_cells,
                views: &|__input, __found| { #(__found((#all_ops.view)(&mut __input.#fields));)* },
                within: ::core::option::Option::#within,
                is_constrained: false #(|| #all_ops.is_constrained)*,
                is_real: __is_real,
                aligned: &|__input| true #(&& __private::is_aligned(&#paired, __input))*,
                code: ::core::option::Option::#code,
                requires: ::core::option::Option::#requires,
                notes: &|__function, __trial, __source| { #notes },
            };
            #claims
        }
    }

    /// The items that the routes of the arguments and operands need.
    fn routes(&self) -> TokenStream {
        let mut routes = RouteItems::default();
        self.instance.arguments.iter().for_each(|argument| argument.add_routes(&mut routes, true));
        let steps = self.function.clauses.relations.iter().flat_map(|relation| &relation.steps);
        for form in
            steps.flat_map(|step| step.operands.iter().filter_map(|operand| typed_form(step, operand)))
        {
            let undrawable = Undrawable::Refused(&quote!(test), "x from |a: A, b: B| ...");
            form.routes().into_iter().for_each(|route| routes.add(route, undrawable));
        }
        routes.items
    }

    /// `Some` with a closure that writes the call as Rust code, or `None` in a build that does not need it.
    fn code(&self) -> TokenStream {
        if !is_writing_calls() {
            return quote!(None);
        }
        let parts = self.instance.arguments.iter().enumerate().map(|(index, argument)| {
            let field = Index::from(index);
            let code = argument.code(&quote!(&__input.#field));
            // `impl Into<u64>` gives a literal no type.
            if mention(&self.function.signature.inputs[index], "impl").is_none()
                || !matches!(argument.form, StoredForm::AsDeclared(_))
            {
                return code;
            }
            let open = format!("std::convert::identity::<{}>(", compact(argument.form.stored_type()));
            quote!(__private::listed(#open, [#code], ")"))
        });
        let (callee, is_async) = (&self.instance.callee_text, self.function.signature.asyncness.is_some());
        let (open, close) = if is_async {
            (format!("morphcheck::block_on({callee}("), "))")
        } else {
            (format!("{callee}("), ")")
        };
        quote!(Some(&|__input| { use __private::CodeFallback as _; __private::listed(#open, __private::vec![#(#parts),*], #close) }))
    }

    pub(super) fn domain(&self, index: usize) -> Option<&Domain> {
        self.function.clauses.domain(&self.instance.arguments[index])
    }

    /// The type of an argument's stored form.
    pub(super) fn stored_type(&self, index: usize) -> TokenStream {
        self.instance.arguments[index].stored.stored_type()
    }

    /// The steps that change the elements of several collections together, which must then have equal lengths.
    fn paired_steps(&self) -> impl Iterator<Item = &Step> {
        let steps = self.function.clauses.relations.iter().flat_map(|relation| &relation.steps);
        steps.filter(|step| step.kind.on_elements && step.places.len() > 1)
    }

    fn probe(&self, index: usize) -> TokenStream {
        let argument = &self.instance.arguments[index];
        // Every token gets the span, so that an error points at the argument's type as written.
        let ty: TokenStream = (self.stored_type(index).into_iter())
            .map(|mut token| {
                token.set_span(token.span().located_at(argument.span));
                token
            })
            .collect();
        if self.domain(index).is_some_and(Domain::is_opaque) {
            quote_spanned!(at(argument.span)=> __private::StrategyProbe::<#ty>(::core::marker::PhantomData).ops())
        } else {
            quote_spanned!(at(argument.span)=> __private::input::<#ty>())
        }
    }

    fn spec(&self) -> TokenStream {
        let (function, clauses) = (self.function, &self.function.clauses);
        let name = names::display(function);
        let arguments = self.instance.arguments.iter().map(|argument| {
            let (name, prefix) = (&argument.name, argument.form.prefix());
            let limit = match self.domain(argument.index) {
                Some(domain) if domain.is_range() => quote!(Range),
                // The stored form of a conversion that reads no other argument is only ever made by it.
                Some(_) if argument.stored.route().is_none_or(|route| route.conversion.is_none()) => {
                    quote!(Redrawn)
                }
                _ => quote!(None),
            };
            quote!(__private::Argument { name: #name, prefix: #prefix, limit: __private::Limit::#limit })
        });
        let mut code = function.body.to_token_stream();
        code.extend(
            clauses
                .requires
                .iter()
                .chain(clauses.relations.iter().flat_map(|relation| &relation.guard))
                .chain(clauses.covers.iter().map(|cover| &cover.condition))
                .map(|condition| quote!(; #condition)),
        );
        let constants = constants::of(code);
        let (has_domains, paired) = (!clauses.domains.is_empty(), self.paired_steps().next().is_some());
        let (is_observed, is_unstated) = (clauses.observe.is_some(), clauses.runtime.is_none());
        let rest = options(clauses, function.signature.ident.span());
        let examples = examples(clauses, &self.instance.arguments.iter().collect_vec(), &|argument| {
            self.probe(argument.index)
        });
        let (labels, covers) =
            (clauses.labels.iter().map(|label| &label.text), clauses.covers.iter().map(Cover::description));
        quote! {
            __private::Spec {
                examples: #examples,
                labels: &[#(#labels),*],
                covers: &[#(#[cfg(test)] #covers),*],
                name: #name,
                arguments: &[#(#arguments),*],
                constants: &#constants,
                has_domains: #has_domains,
                paired: #paired,
                is_observed: #is_observed,
                lacks_consent: #is_unstated && __survey.is_new,
                #rest
            }
        }
    }

    /// Statements that bind what the argument's domain reads in `__input`, and the domain as a `DomainRef`.
    fn domain_ref(&self, index: usize, domain: &Domain) -> (TokenStream, TokenStream) {
        (
            self.bind_arguments(&domain.0, &quote!(__input), index),
            self.instance.arguments[index].domain_ref(domain),
        )
    }

    /// Draws the arguments. The tuple grows by one at a time, so that a domain can read the earlier arguments.
    fn draw(&self) -> TokenStream {
        let steps = self.instance.arguments.iter().map(|argument| {
            let (ops, earlier) = (argument.ops(), (0..argument.index).map(Index::from));
            let value = self.domain(argument.index).map_or(quote!((#ops.draw)(__draws)?), |domain| {
                let (bind, domain_ref) = self.domain_ref(argument.index, domain);
                quote!({ #bind let __value = #domain_ref.draw(__draws); __value? })
            });
            quote!(let __value = #value; let __input = (#(__input.#earlier,)* __value,);)
        });
        quote!(let __input = (); #(#steps)* ::core::result::Result::Ok(__input))
    }

    /// Statements that return `false` if an argument lies outside its domain. Only ranges bind a real call.
    fn within(&self) -> TokenStream {
        let checks = (0..self.instance.arguments.len()).filter_map(|index| {
            let domain = self.domain(index).filter(|domain| !domain.is_opaque())?;
            let contains = |domain: &Domain| {
                let ((bind, domain_ref), field) = (self.domain_ref(index, domain), Index::from(index));
                quote!({ #bind #domain_ref.contains(&__input.#field) })
            };
            let (in_tests, is_exempt) =
                (contains(domain), (!domain.is_range()).then(|| quote!(!__is_real &&)));
            let elsewhere = self.constants_in_range(domain).map(|constants| {
                let contains = contains(&with_constants(domain, &constants, &self.stored_type(index)));
                quote!(#[cfg(not(test))] if !('__range: #contains) { return false; })
            });
            Some(quote!(#[cfg(test)] if #is_exempt !(#in_tests) { return false; } #elsewhere))
        });
        checks.collect()
    }

    /// Statements that evaluate each `label` and `cover`.
    fn notes(&self) -> TokenStream {
        let clauses = &self.function.clauses;
        let noting = |code: &Code, note: TokenStream| {
            let bind = self.bind_with_out(code, &[], &quote!(Guard));
            quote!(__trial.noting(&mut |__trial| { #bind #note; ::core::result::Result::Ok(()) });)
        };
        let labels = clauses.labels.iter().enumerate().map(|(number, label)| {
            let value = label_value(label);
            let note = noting(label, quote!(__trial.notes.add_label(#number, #value)));
            quote!(if __trial.wants_labels() { #note })
        });
        let covers = clauses.covers.iter().enumerate().map(|(number, cover)| {
            let miss = cover.miss();
            noting(&cover.condition, quote!(__trial.notes.add_cover(#number, #miss)))
        });
        labels.chain(covers).map(|note| quote!(#[cfg(test)] { #note })).collect()
    }

    fn requires(&self) -> TokenStream {
        let checks = self.function.clauses.requires.iter().map(|condition| {
            let (bind, code) =
                (self.bind_arguments(condition, &quote!(__input), usize::MAX), outside_impl(condition));
            let reason = format!("`requires({})` was false", condition.text);
            quote!({ #bind if (#code) {} else { return ::core::option::Option::Some(#reason); } })
        });
        checks.collect()
    }
}
