//! Checking the clauses against the signature, and resolving the names in them.

use syn::ext::IdentExt;
use syn::{Expr, ExprLit, Ident, Lit, Signature, UnOp};

use super::clauses::Clauses;
use super::relation::{Expectation, Operand, Place, Relation, Takes};
use super::signature::{Argument, find};
use crate::code::{compares, mention, plain_name, without_parens};
use crate::collect::CollectVec;
use crate::errors::{Errors, suggest};

struct Validator<'a> {
    arguments: &'a [Argument],
    function: &'a Ident,
}

pub(crate) fn validate(
    clauses: &mut Clauses,
    arguments: &[Argument],
    signature: &Signature,
    errors: &mut Errors,
) {
    let validator = Validator { arguments, function: &signature.ident };
    validator.domains(clauses, errors);
    validator.examples(clauses, errors);
    needs_examples(clauses, !clauses.examples.is_empty(), errors);
    let mut names = Vec::new();
    for relation in &mut clauses.relations {
        validator.relation(relation, errors);
        let Some(name) = &relation.name else { continue };
        if name == "discover" {
            errors.at(name, "`discover` is the name of the test that looks for relations; choose another");
        } else if name == "contract" || names.contains(name) {
            errors.at(name, format!("there is already a test called `{name}`"));
        }
        names.push(name.clone());
    }
    for condition in &clauses.requires {
        validator.forbid(
            condition,
            "out",
            "`requires` is about the input; a condition on the output goes in `ensures`",
            errors,
        );
    }
    if let (Some(samples), true) = (&clauses.samples, clauses.discover) {
        errors
            .at(samples, "`discover` compares single outputs, so it cannot serve a function that is random");
    }
    if let (Some(executor), None) = (&clauses.executor, signature.asyncness) {
        errors.at(executor, "`executor` drives an `async fn`, and this function is not one");
    }
    numbers(clauses, errors);
}

/// Checks the settings that take a number.
pub(crate) fn numbers(clauses: &Clauses, errors: &mut Errors) {
    for (value, name, least) in [
        (&clauses.cases, "cases", 1.0),
        (&clauses.steps, "steps", 1.0),
        (&clauses.weight, "weight", 1.0),
        (&clauses.samples, "samples", 2.0),
        (&clauses.tolerance, "tolerance", 0.0),
        (&clauses.timeout, "timeout", 0.001),
    ] {
        if let Some(text @ Expr::Lit(ExprLit { lit: Lit::Str(_), .. })) = value {
            errors.at(text, format!("`{name}` takes a number"));
        }
        if let Some(value) = value.as_ref().filter(|value| literal(value).is_some_and(|n| n < least)) {
            errors.at(value, format!("`{name}` must be at least {least}"));
        }
    }
    for share in clauses.covers.iter().filter_map(|cover| cover.share.as_ref()) {
        if matches!(share, Expr::Binary(binary) if compares(&binary.op))
            || literal(share).is_some_and(|n| !(0.0..=1.0).contains(&n))
        {
            errors.at(
                share,
                "a share lies between 0 and 1, so 5% is `0.05`; another condition needs a `cover` of its own",
            );
        }
    }
}

pub(crate) fn needs_examples(clauses: &Clauses, has_examples: bool, errors: &mut Errors) {
    if let Some(generator) = clauses.generator.as_ref().filter(|word| *word == "examples" && !has_examples) {
        errors.at(generator, "there is no example to run; state `example(x = ...)` or `examples(x = ...)`");
    }
}

/// Checks only the domains and examples, for a method of a `#[sequences]` block.
pub(crate) fn domains(clauses: &Clauses, arguments: &[Argument], function: &Ident, errors: &mut Errors) {
    let validator = Validator { arguments, function };
    validator.domains(clauses, errors);
    validator.examples(clauses, errors);
}

fn literal(expr: &Expr) -> Option<f64> {
    match without_parens(expr) {
        Expr::Lit(ExprLit { lit: Lit::Int(n), .. }) => n.base10_parse().ok(),
        Expr::Lit(ExprLit { lit: Lit::Float(x), .. }) => x.base10_parse().ok(),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => literal(&unary.expr).map(|x| -x),
        _ => None,
    }
}

impl Validator<'_> {
    fn has(&self, name: &str) -> bool {
        find(self.arguments, name).is_some()
    }

    fn report_unknown(&self, name: &Ident, errors: &mut Errors) {
        let names: Vec<String> = self
            .arguments
            .iter()
            .flat_map(|argument| &argument.bindings)
            .map(|(name, _)| name.unraw().to_string())
            .collect_vec();
        let hint = suggest(&name.unraw().to_string(), "arguments", &names);
        errors.at(name, format!("`{}` has no argument `{name}`; {hint}", self.function));
    }

    /// Reports `message` if `code` uses `name`, unless an argument has that name.
    fn forbid(&self, code: &dyn quote::ToTokens, name: &str, message: &str, errors: &mut Errors) {
        // A closure or a `let` in the code may bind the name itself.
        let binds = code.to_token_stream().to_string().replace("||", "").contains('|')
            || mention(code, "let").is_some();
        if let Some(span) = mention(code, name).filter(|_| !self.has(name) && !binds) {
            errors.at_span(span, message);
        }
    }

    fn domains(&self, clauses: &Clauses, errors: &mut Errors) {
        for (i, (name, domain)) in clauses.domains.iter().enumerate() {
            let Some((index, path)) = find(self.arguments, &name.unraw().to_string()) else {
                self.report_unknown(name, errors);
                continue;
            };
            if !path.is_empty() {
                errors.at(
                    name,
                    format!(
                        "`{name}` is only part of an argument; use `requires`, or give the argument one name"
                    ),
                );
            }
            if clauses.domains[..i].iter().any(|(earlier, _)| earlier == name) {
                errors.at(name, format!("`{name}` already has a domain"));
            }
            // A strategy may use the name for a closure's parameter or a function, and a regex for its text.
            if !domain.is_range() {
                continue;
            }
            for (later, _) in self.arguments[index..].iter().flat_map(|argument| &argument.bindings) {
                if let Some(span) = mention(&domain.0, &later.unraw().to_string()) {
                    let message = format!(
                        "a domain may only read earlier arguments, and `{later}` is not drawn yet; use `requires`"
                    );
                    errors.at_span(span, message);
                }
            }
        }
    }

    fn examples(&self, clauses: &Clauses, errors: &mut Errors) {
        for example in &clauses.examples {
            for (i, name) in example.names().enumerate() {
                match find(self.arguments, &name.unraw().to_string()) {
                    None => self.report_unknown(name, errors),
                    Some((_, [_, ..])) => errors.at(
                        name,
                        format!("`{name}` is only part of an argument; give the argument one name"),
                    ),
                    Some(_) if example.names().take(i).any(|earlier| earlier == name) => {
                        errors.at(
                            name,
                            format!(
                                "`{name}` already has a value; another example needs a clause of its own"
                            ),
                        );
                    }
                    Some(_) => {}
                }
            }
        }
    }

    fn relation(&self, relation: &mut Relation, errors: &mut Errors) {
        let mut drawn: Vec<Ident> = Vec::new();
        for step in &mut relation.steps {
            for place in step.places.iter_mut().chain(step.assignments.iter_mut().map(|(place, _)| place)) {
                self.place(place, errors);
            }
            if step.kind.takes == Takes::TwoPlaces
                && step
                    .places
                    .iter()
                    .all(|place| place.segments.is_empty() && place.root == step.places[0].root)
            {
                errors.at(&step.places[1].root, "swapping an argument with itself changes nothing");
            }
            for operand in &mut step.operands {
                operand.drawn = self.fresh_names(operand, &drawn);
                drawn.extend(operand.drawn.iter().flatten().cloned());
                if operand.drawn.is_none() && (operand.domain.is_some() || operand.ty.is_some()) {
                    errors.at(&operand.code, "only a new lowercase name can be drawn, and this is not one");
                } else if operand.drawn.is_none() && step.kind.takes == Takes::Assignments {
                    errors.at(
                        &operand.code,
                        "expected an assignment (`n = n + k`) or a name to draw (`k in 1..5`)",
                    );
                }
            }
        }
        match &relation.expectation {
            Expectation::Equal(code) | Expectation::Bound(_, code) | Expectation::Closure(_, code)
                if relation.steps.iter().all(|step| step.kind.name == "equivalent") =>
            {
                errors.at(
                    code,
                    "`equivalent` says that the output stays the same, so it takes no `=>`; use `transform`",
                );
            }
            Expectation::Equal(code) | Expectation::Bound(_, code)
                if !drawn.iter().any(|name| name == "new") =>
            {
                self.forbid(
                    code,
                    "new",
                    "to judge the follow-up's output, use a closure: `=> |new| ...`",
                    errors,
                );
            }
            _ => {}
        }
    }

    fn place(&self, place: &mut Place, errors: &mut Errors) {
        match find(self.arguments, &place.root.unraw().to_string()) {
            Some((index, path)) => {
                place.argument = index;
                place.segments.splice(..0, path.iter().cloned());
            }
            None => self.report_unknown(&place.root, errors),
        }
    }

    /// The names of an operand that is `c`, `(x, y)` or `_`, unless one of them already means something.
    fn fresh_names(&self, operand: &Operand, drawn: &[Ident]) -> Option<Vec<Ident>> {
        let fresh = |expr| {
            let name = plain_name(expr)?;
            let text = name.unraw().to_string();
            let lowercase = !text.trim_start_matches('_').starts_with(char::is_uppercase);
            (lowercase && text != "out" && text != "self" && !self.has(&text) && !drawn.contains(name))
                .then(|| name.clone())
        };
        match without_parens(&operand.code.expr) {
            Expr::Infer(_) => Some(Vec::new()),
            Expr::Tuple(tuple) if tuple.elems.len() > 1 => tuple.elems.iter().map(fresh).collect(),
            other => fresh(other).map(|name| vec![name]),
        }
    }
}
