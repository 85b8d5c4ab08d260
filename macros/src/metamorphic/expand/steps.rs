//! Steps, as calls of `morphcheck::relations`.

use std::borrow::Cow;

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Ident, Index};

use super::condition::Condition;
use super::scope::{Drawn, Scope};
use crate::code::{at, without_parens};
use crate::collect::CollectVec;
use crate::emit::{into_owned, outside_impl};
use crate::model::relation::{Operand, Place, Segment, Step, Takes};
use crate::model::stored::StoredForm;

/// The place of the value itself, given one that may hold its stored form.
fn value_at(place: &TokenStream, is_routed: bool) -> TokenStream {
    if is_routed { quote!((*__private::PlaceProbe(&mut #place).value())) } else { place.clone() }
}

/// Runs `leaf` on the place of each value that the segments lead to from `base`.
fn walk(
    base: &TokenStream,
    segments: &[Segment],
    is_routed: bool,
    leaf: &dyn Fn(&TokenStream) -> TokenStream,
) -> TokenStream {
    let Some((first, rest)) = segments.split_first() else { return leaf(base) };
    let (inside, base) = (|| walk(&quote!((*__element)), rest, is_routed, leaf), value_at(base, is_routed));
    match first {
        Segment::Field(member) => walk(&quote!(#base.#member), rest, is_routed, leaf),
        Segment::Each(span) => {
            let inside = inside();
            quote_spanned!(at(*span)=> __private::each(&mut #base, |__element| { #inside });)
        }
        Segment::Nth(index, span) => {
            let inside = inside();
            quote_spanned!(at(*span)=> __private::nth(&mut #base, #index, |__element| { #inside });)
        }
    }
}

/// The stored form of an operand of `transform` whose type may not be an `Input`.
pub(super) fn typed_form(step: &Step, operand: &Operand) -> Option<StoredForm> {
    let ty =
        operand.ty.as_ref().filter(|_| step.kind.takes == Takes::Assignments && operand.domain.is_none())?;
    let form = StoredForm::of_argument(&syn::parse2(outside_impl(ty)).ok()?).ok()?.routed();
    let is_whole = operand.drawn.as_ref().is_some_and(|names| names.len() == 1);
    (is_whole && (form.has_closure() || !form.routes().is_empty())).then_some(form)
}

/// Whether a built-in step is the same in each case, as it has none of the user's expressions in it.
fn is_constant(step: &Step) -> bool {
    step.kind.takes != Takes::Assignments
        && step.operands.iter().all(|operand| operand.drawn.is_some() && operand.domain.is_none())
}

fn step_cell(index: usize) -> Ident {
    format_ident!("__step{index}")
}

/// Declares where the constant steps of a relation are kept between its cases.
pub(super) fn step_cells(steps: &[Step]) -> TokenStream {
    let cells =
        steps.iter().enumerate().filter(|(_, step)| is_constant(step)).map(|(index, _)| step_cell(index));
    quote!(#(let #cells = ::core::cell::OnceCell::new();)*)
}

impl<'a> Scope<'a> {
    fn is_routed(&self, place: &Place) -> bool {
        !self.instance.arguments[place.argument].stored.routes().is_empty()
    }

    fn walk_place(
        &self,
        input: &str,
        place: &Place,
        leaf: &dyn Fn(&TokenStream) -> TokenStream,
    ) -> TokenStream {
        let span = at(place.root.span());
        let (input, field) = (Ident::new(input, span), Index { index: place.argument as u32, span });
        walk(&quote!(#input.#field), &place.segments, self.is_routed(place), leaf)
    }

    /// With `as_stored`, a step sees the stored form at the place, and not the value.
    fn place(&self, place: &Place, as_stored: bool) -> TokenStream {
        let visit = self.walk_place("__input", place, &|value| {
            let value = value_at(value, !as_stored && self.is_routed(place));
            quote!(__found(&mut #value);)
        });
        quote_spanned!(at(place.root.span())=> __private::visiting(|__input: &mut __Arguments, __found| { #visit }))
    }

    pub(super) fn target(&self, places: &[Place]) -> TokenStream {
        let span = at(places[0].root.span());
        let places: Vec<TokenStream> = places.iter().map(|place| self.place(place, false)).collect_vec();
        if let [one] = &places[..] { one.clone() } else { quote_spanned!(span=> (#(#places),*)) }
    }

    fn stored(&self, argument: usize, value: TokenStream) -> TokenStream {
        self.instance.arguments[argument].stored_from(value)
    }

    /// Statements that change `__follow_up`. The operands that the step draws are added to `drawn`.
    pub(super) fn step(
        &self,
        index: usize,
        step: &Step,
        drawn: &mut Vec<Drawn<'a>>,
        guard: &mut Condition<'_>,
    ) -> TokenStream {
        let statements = if step.kind.takes == Takes::Assignments {
            self.transform(index, step, drawn, guard)
        } else {
            self.built_in(index, step, drawn)
        };
        let copy = (index == 0 && !self.replaces_all(step))
            .then(|| quote!(let __follow_up = __function.follow(__source, __follow_up);));
        quote!(#copy #statements __function.stepped(__trial, __follow_up);)
    }

    /// Whether the step assigns each argument whole, so that a copy of the source would be wasted.
    fn replaces_all(&self, step: &Step) -> bool {
        let count = self.instance.arguments.len();
        let is_replaced = |argument| {
            step.assignments.iter().any(|(place, _)| place.argument == argument && place.segments.is_empty())
        };
        count > 0 && step.assignments.len() == count && (0..count).all(is_replaced)
    }

    fn built_in(&self, index: usize, step: &Step, drawn: &mut Vec<Drawn<'a>>) -> TokenStream {
        let (name, span, operand) = (step.kind.name, at(step.ident.span()), step.operands.first());
        let mut target = self.target(&step.places);
        let is_element =
            matches!(name, "inclusive" | "exclusive" | "noise") && self.is_routed(&step.places[0]);
        let is_tuple =
            operand.is_some_and(|operand| matches!(without_parens(&operand.code.expr), Expr::Tuple(_)));
        if step.places.len() > 1 && matches!(name, "inclusive" | "noise") && !is_tuple {
            target = quote_spanned!(span=> __private::TargetsProbe(#target).probed());
        }
        let function = Ident::new(name, span);
        let value = match operand {
            Some(Operand { domain: Some(domain), .. }) => {
                let domain = domain.of_operand(None);
                Some(quote_spanned!(span=> __relations::drawn_from(#domain)))
            }
            Some(Operand { drawn: None, code, .. }) => {
                let value = match (into_owned(&code.expr), &step.places[..]) {
                    (value, [_]) if is_element => quote!(__private::ElementProbe(&#target).stored(#value)),
                    (value, [place]) if name == "compositional" && place.segments.is_empty() => {
                        let route = self.instance.arguments[place.argument].stored.route();
                        if route.is_some_and(|route| !route.parts.is_empty()) {
                            self.stored(place.argument, value)
                        } else {
                            value
                        }
                    }
                    (value, _) => value,
                };
                Some(quote_spanned!(at(code.span())=> __private::given(#value)))
            }
            _ => None,
        };
        let built = match (step.kind.takes, value) {
            (Takes::TwoPlaces, _) => {
                let places = step.places.iter().map(|place| {
                    self.place(
                        place,
                        step.places.iter().all(|place| place.segments.len() == step.places[0].segments.len()),
                    )
                });
                quote_spanned!(span=> __relations::#function(#(#places),*))
            }
            (_, Some(value)) if name == "exclusive" => {
                quote_spanned!(span=> __private::exclusive_of(#target, #value))
            }
            (takes, None) if takes == Takes::Target || name == "exclusive" => {
                quote_spanned!(span=> __relations::#function(#target))
            }
            (_, value) => {
                let value = value.unwrap_or(quote_spanned!(span=> __relations::drawn()));
                quote_spanned!(span=> __relations::#function(#target, #value))
            }
        };
        let code = operand.map(|operand| operand.domain.as_ref().map_or(&operand.code, |domain| &domain.0));
        let code = code
            .filter(|_| operand.is_some_and(|operand| operand.domain.is_some() || operand.drawn.is_none()));
        let bind = self.bind_with_out(&code, drawn, &quote!(Step));
        let result = format_ident!("__operand{index}");
        let ty = operand.and_then(|operand| operand.ty.as_ref()).map(|ty| quote!(: #ty));
        let recorded = match (operand.map(|operand| operand.drawn.as_deref()), step.kind.takes) {
            (None | Some(Some([])), Takes::Optional(name)) => record_operand(name, &quote!(#result)),
            (Some(Some(names)), _) => {
                // What is appended to a whole argument is lent as that argument is.
                let whole =
                    name == "compositional" && step.places.iter().all(|place| place.segments.is_empty());
                let forms = step
                    .places
                    .iter()
                    .filter(|_| whole)
                    .map(|place| &self.instance.arguments[place.argument])
                    // A step sees the value of a type that is no container of stored forms.
                    .map(|whole| {
                        if whole.stored.route().is_some_and(|route| route.parts.is_empty()) {
                            &whole.form
                        } else {
                            &whole.stored
                        }
                    })
                    .map(Cow::Borrowed)
                    .collect_vec();
                name_operand(names, &result, &forms, is_element, drawn)
            }
            _ => TokenStream::new(),
        };
        let built = if is_constant(step) {
            let cell = step_cell(index);
            quote!(#cell.get_or_init(|| #built))
        } else {
            built
        };
        quote! {
            let #result #ty = { #bind let __step = #built; __step.apply(__follow_up, &mut __trial.draws)? };
            #recorded
        }
    }

    /// Draws the operands, tries the parts of the guard that read them, and assigns.
    fn transform(
        &self,
        index: usize,
        step: &Step,
        drawn: &mut Vec<Drawn<'a>>,
        guard: &mut Condition<'_>,
    ) -> TokenStream {
        let (mut statements, mut are_typed) = (TokenStream::new(), true);
        for (i, operand) in step.operands.iter().enumerate() {
            let result = format_ident!("__operand{index}_{i}");
            let (form, stated) = (typed_form(step, operand), operand.ty.as_ref().map(outside_impl));
            let ty = form.as_ref().map(StoredForm::stored_type).or(stated.clone()).unwrap_or(quote!(_));
            let span = at(operand.code.span());
            let bind =
                self.bind_with_out(&operand.domain.as_ref().map(|domain| &domain.0), drawn, &quote!(Step));
            let draw =
                operand.domain.as_ref().map_or(quote_spanned!(span=> __trial.draws.any::<#ty>()), |domain| {
                    let domain = domain.of_operand(stated.as_ref().map(|ty| ty as _));
                    quote_spanned!(span=> __trial.draws.within::<#ty>(&(#domain)))
                });
            statements.extend(quote!(let #result = { #bind let __value = #draw; __value? };));
            let forms = form.into_iter().map(Cow::Owned).collect_vec();
            statements.extend(name_operand(
                operand.drawn.as_deref().unwrap_or(&[]),
                &result,
                &forms,
                false,
                drawn,
            ));
            are_typed &= operand.ty.is_some();
            if are_typed {
                statements.extend(guard.early(drawn));
            }
        }
        let (check, assignments) = (guard.early(drawn), self.assignments(index, step, drawn));
        // The guard may need the type of an operand, and only the assignments may tell it.
        let inference = (!check.is_empty()).then(|| quote!(if false { #assignments }));
        quote!(#statements #inference #check #assignments)
    }

    fn assignments(&self, index: usize, step: &Step, drawn: &[Drawn<'a>]) -> TokenStream {
        let mut statements = TokenStream::new();
        let (is_rebuilt, part) =
            (index == 0 && self.replaces_all(step), |i: usize| format_ident!("__part{i}"));
        for (place, code) in &step.assignments {
            let (bind, value) = (self.bind_with_out(code, drawn, &quote!(Step)), into_owned(&code.expr));
            statements.extend(if is_rebuilt {
                let (part, ty, value) = (
                    part(place.argument),
                    self.stored_type(place.argument),
                    self.stored(place.argument, value),
                );
                quote!(let #part: #ty; { #bind #part = #value; })
            } else {
                let assign = self.walk_place("__follow_up", place, &|target| match &place.segments[..] {
                    [] => {
                        let value = self.stored(place.argument, value.clone());
                        quote!(#target = #value;)
                    }
                    _ if self.is_routed(place) => quote!(__private::PlaceProbe(&mut #target).assign(#value);),
                    _ => quote!(#target = #value;),
                });
                quote!({ #bind #assign })
            });
        }
        if is_rebuilt {
            let parts = (0..step.assignments.len()).map(part);
            statements.extend(quote!(let __follow_up = __follow_up.insert((#(#parts,)*));));
        }
        statements
    }
}

fn record_operand(name: &str, value: &TokenStream) -> TokenStream {
    quote!(__trial.operand(#name, __private::DebugProbe(&#value).probed());)
}

/// Adds the operand in `result` to `drawn`, under one name or one for each of its parts. The statements record it for
/// reports.
fn name_operand<'a>(
    names: &[Ident],
    result: &Ident,
    forms: &[Cow<'a, StoredForm>],
    is_element: bool,
    drawn: &mut Vec<Drawn<'a>>,
) -> TokenStream {
    let mut statements = TokenStream::new();
    for (part, name) in names.iter().enumerate() {
        let field = Index::from(part);
        let (value, forms) = match names {
            [_] => (quote!(#result), forms.to_vec()),
            _ => (quote!(#result.#field), forms.get(part).cloned().into_iter().collect_vec()),
        };
        statements.extend(record_operand(&name.unraw().to_string(), &value));
        drawn.push(Drawn { name: name.clone(), value, forms, is_element });
    }
    statements
}
