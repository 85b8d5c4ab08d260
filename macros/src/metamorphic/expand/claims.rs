//! The body of each test: a relation, or the contract.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, ExprBinary, ExprCall, Pat, ReturnType, Token};

use super::condition::Condition;
use super::scope::{Drawn, Scope};
use super::steps::step_cells;
use crate::code::{Code, at, compares, plain_name, text, without_parens};
use crate::emit::outside_impl;
use crate::model::relation::{Expectation, Relation};

/// Stops the case with `stop` unless the condition holds.
pub(super) fn unless(condition: &TokenStream, stop: &TokenStream) -> TokenStream {
    quote! {
        let __holds: ::core::primitive::bool = #condition;
        if !__holds {
            return ::core::result::Result::Err(__private::Stop::#stop);
        }
    }
}

fn is_close(function: &Expr) -> bool {
    matches!(function, Expr::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == "close"))
}

/// One side of an `ensures` that is a comparison. If it is a call or an operation, a failure shows its value.
///
/// Other sides stay as they are: a place must not be moved, and `Some(&text)` needs the type that it is compared with.
fn recorded_side(side: &Expr) -> TokenStream {
    let is_function = |callee: &Expr| {
        let name = if let Expr::Path(callee) = callee { callee.path.segments.last() } else { None };
        name.is_some_and(|name| name.ident.to_string().starts_with(char::is_lowercase))
    };
    let code = outside_impl(side);
    match without_parens(side) {
        Expr::MethodCall(_) | Expr::Binary(_) => {}
        Expr::Call(call) if is_function(&call.func) => {}
        _ => return code,
    }
    let text = text(side.to_token_stream());
    quote_spanned!(at(side.span())=> (match #code {
        __term => {
            __trial.term(#text, __private::DebugProbe(&__term).probed());
            __term
        }
    }))
}

/// Whether an `ensures` is nothing but a test that the output is `None` or an `Err`.
fn expects_absence(condition: &Expr) -> bool {
    let is_named = |expr: &Expr, name: &str| plain_name(expr).is_some_and(|ident| ident == name);
    match without_parens(condition) {
        Expr::MethodCall(call) => {
            is_named(&call.receiver, "out") && (call.method == "is_err" || call.method == "is_none")
        }
        Expr::Binary(ExprBinary { left, op: BinOp::Eq(_), right, .. }) if is_named(left, "out") => {
            is_named(right, "None")
                || matches!(without_parens(right), Expr::Call(call) if is_named(&call.func, "Err"))
        }
        Expr::Macro(call) if call.mac.path.is_ident("matches") => {
            let parts = |input: ParseStream<'_>| {
                let (value, _, pattern) =
                    (input.parse::<Expr>()?, input.parse::<Token![,]>()?, Pat::parse_multi(input)?);
                input.parse::<TokenStream>().map(|_guard| (value, pattern))
            };
            matches!(call.mac.parse_body_with(parts), Ok((value, Pat::TupleStruct(pattern)))
                if is_named(&value, "out") && pattern.path.is_ident("Err"))
        }
        _ => false,
    }
}

/// A statement that answers `__request` for one claim.
fn serve(claim: &TokenStream, body: &TokenStream) -> TokenStream {
    quote!(__function.serve(__request, &__spec, &#claim, &|__function, __trial, __source, __follow_up| { #body }))
}

impl Scope<'_> {
    /// Statements that check each claim that `__request` asks for.
    pub(super) fn claims(&self) -> TokenStream {
        let clauses = &self.function.clauses;
        let relations =
            clauses.relations.iter().map(|relation| (self.relation(relation), !relation.needs_strategy()));
        let discover = clauses.discover.then(|| (self.discover(), false));
        let claims =
            relations.chain([(self.contract(), !clauses.ensures.is_empty())]).chain(discover).enumerate();
        let served = claims.map(|(number, (claim, at_run_time))| {
            let only_in_tests = (!at_run_time).then(|| quote!(#[cfg(test)]));
            quote!(#only_in_tests if __request.wants(#number, #at_run_time) { #claim; })
        });
        served.collect()
    }

    fn contract(&self) -> TokenStream {
        let call = self.call_source();
        let checks = self.function.clauses.ensures.iter().map(|condition| {
            let (text, bind, code) = (&condition.text, self.bind(condition, &[]), outside_impl(condition));
            let out = self.out(condition).map(|out| quote!(let #out = __out;));
            let check = match without_parens(&condition.expr) {
                Expr::Closure(_) => unless(
                    &quote_spanned!(at(condition.span())=> __private::apply(__out, #code)),
                    &quote!(Rejected),
                ),
                Expr::Binary(ExprBinary { left, op, right, .. }) if compares(op) => {
                    let (left, right) = (recorded_side(left), recorded_side(right));
                    [out.unwrap_or_default(), unless(&quote!(#left #op #right), &quote!(Rejected))]
                        .into_iter()
                        .collect()
                }
                Expr::Call(ExprCall { func, args, .. }) if is_close(func) => {
                    let (close, sides) = (outside_impl(func), args.iter().map(recorded_side));
                    let check = unless(
                        &quote_spanned!(at(condition.span())=> #close(#(#sides),*)),
                        &quote!(Rejected),
                    );
                    quote!(#out #check)
                }
                _ => [out.unwrap_or_default(), unless(&code, &quote!(Rejected))].into_iter().collect(),
            };
            let expects_absence = expects_absence(&condition.expr);
            quote!({
                #call
                __trial.ensuring(#text, #expects_absence);
                #bind
                #check
            })
        });
        let body = if checks.len() == 0 { call.clone() } else { checks.collect() };
        let claim = quote!(__private::Claim::new("contract", __private::Expectation::Contract));
        serve(&claim, &quote!(#body ::core::result::Result::Ok(())))
    }

    fn relation(&self, relation: &Relation) -> TokenStream {
        let (mut drawn, mut guard, mut steps) =
            (Vec::new(), Condition::new(self, relation), TokenStream::new());
        for (index, step) in relation.steps.iter().enumerate() {
            steps.extend(guard.early(&drawn));
            steps.extend(self.step(index, step, &mut drawn, &mut guard));
        }
        let body = self.relation_body(
            &steps,
            &guard.late(&drawn),
            &self.compare_outputs(&relation.expectation, &drawn),
        );
        let expects_constant = match &relation.expectation {
            Expectation::Equal(code) | Expectation::Bound(_, code) => {
                self.out(code).is_none() && self.bind(code, &drawn).is_empty()
            }
            _ => false,
        };
        let expectation = match &relation.expectation {
            Expectation::Same => quote!(Same),
            Expectation::Equal(Code { text, .. }) => quote!(Equal(#text)),
            Expectation::Bound(comparison, Code { text, .. }) => {
                quote!(Bound(__private::Comparison::#comparison, #text))
            }
            Expectation::Closure(_, Code { text, .. }) => quote!(Closure(#text)),
        };
        let (text, steps) = (&relation.text, relation.steps.iter().map(|step| &step.text));
        let is_guarded = relation.guard.is_some();
        let claim = quote!(__private::Claim {
            text: #text,
            steps: &[#(#steps),*],
            expectation: __private::Expectation::#expectation,
            expects_constant: #expects_constant,
            is_guarded: #is_guarded,
        });
        [step_cells(&relation.steps), serve(&claim, &body)].into_iter().collect()
    }

    /// The code for one case of a relation. The library's `relation_body!` decides the order of its parts.
    pub(super) fn relation_body(
        &self,
        steps: &TokenStream,
        guard: &TokenStream,
        expectation: &TokenStream,
    ) -> TokenStream {
        let (source, follow_up) = (self.call_source(), self.call_follow_up());
        quote!(__private::relation_body! {
            __function, __trial, __source, __follow_up;
            steps { #steps } guard { #guard } calls { #source #follow_up } expectation { #expectation }
        })
    }

    /// A statement that requires `__out` and `__new` to be the same.
    pub(super) fn same(&self) -> TokenStream {
        self.compare_outputs(&Expectation::Same, &[])
    }

    /// Statements that compare `__out` and `__new`.
    fn compare_outputs(&self, expectation: &Expectation, drawn: &[Drawn<'_>]) -> TokenStream {
        // If the outputs cannot be compared, the error points at `observe` or at the return type.
        let signature = self.function.signature;
        let span = match (&self.function.clauses.observe, &signature.output) {
            (Some(observe), _) => observe.span(),
            (None, ReturnType::Type(_, ty)) => ty.span(),
            (None, ReturnType::Default) => signature.ident.span(),
        };
        let span = at(span);
        let (Expectation::Equal(code) | Expectation::Bound(_, code) | Expectation::Closure(_, code)) =
            expectation
        else {
            return quote_spanned!(span=> __private::same(__trial, &__out, &__new)?;);
        };
        let user = match (expectation, without_parens(&code.expr)) {
            (Expectation::Equal(_), Expr::Binary(ExprBinary { left, op: op @ BinOp::Sub(_), right, .. })) => {
                let (left, right) = (outside_impl(left), outside_impl(without_parens(right)));
                quote_spanned!(at(code.span())=> #left #op __trial.subtracting(#right))
            }
            _ => outside_impl(code),
        };
        let bind = self.bind(code, drawn);
        let out = self.out(code).map(|out| quote!(let #out = __out;)).into_token_stream();
        let at = at(code.span());
        let expected = quote_spanned!(at=> #out let __expected = __private::expected_like(&__new, #user););
        let check = match expectation {
            Expectation::Bound(comparison, _) => {
                quote_spanned!(span=> #expected __private::bounded(__trial, __private::Comparison::#comparison, &__expected, &__new)?;)
            }
            Expectation::Closure(1, _) => {
                [out, unless(&quote_spanned!(at=> __private::apply(__new, #user)), &quote!(Rejected))]
                    .into_iter()
                    .collect()
            }
            Expectation::Closure(..) => {
                unless(&quote_spanned!(at=> __private::judge_both(__out, __new, #user)), &quote!(Rejected))
            }
            _ => quote_spanned!(span=> #expected __private::same(__trial, &__expected, &__new)?;),
        };
        quote!(#bind #check)
    }
}
