//! Wording what a survey found, as a clause that compiles.

use super::expectation::Expectation;
use super::law::{Law, Measure};
use super::moves::Kind;
use super::shape::{Leaf, Numeric, STRING, element};
use super::survey::{Candidate, Survey};
use super::term::Words;
use super::variation::{Given, Variation};
use super::{Passed, Plan};
use crate::value::Value;

pub(super) struct Clause<'a> {
    pub(super) variation: &'a Variation,
    step: String,
    pub(super) guards: Vec<String>,
    /// Empty for the same output.
    pub(super) expectation: String,
    /// Whether it says what the output is.
    pub(super) is_equation: bool,
    /// Whether that is always the same.
    pub(super) is_constant: bool,
}

impl std::fmt::Display for Clause<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let guard =
            if self.guards.is_empty() { String::new() } else { format!(" if {}", self.guards.join(" && ")) };
        write!(
            f,
            "{}{guard}{}{}",
            self.step,
            if self.expectation.is_empty() { "" } else { " => " },
            self.expectation
        )
    }
}

/// The leaf `at` of the new output follows by a law from the leaf `from` of the old.
struct LeafLaw<'a> {
    at: usize,
    leaf: Leaf,
    from: usize,
    law: &'a Law,
}

/// Words the clauses of one survey.
pub(super) struct Writer<'a> {
    pub(super) plan: &'a Plan,
    pub(super) survey: &'a Survey<'a>,
}

impl<'a> Writer<'a> {
    fn operand(&self) -> String {
        let (variation, plan) = (&self.survey.variation, self.plan);
        let target = variation.places[0].type_name;
        match (&variation.given, variation.kind) {
            (Some(Given::Literal(Value::List(..))), _) if target == STRING => "String::new()".to_owned(),
            (Some(Given::Literal(Value::List(..))), _) if element(target).is_some() => "vec![]".to_owned(),
            (Some(Given::Literal(Value::List(..))), _) => "Default::default()".to_owned(),
            (Some(Given::Literal(value)), _) => value.to_string(),
            (Some(Given::Argument(number)), kind) => match &plan.parameters[*number] {
                other if kind == Kind::Additive && other.type_name != target => {
                    format!("{} as {target}", other.name)
                }
                other if other.passed == Passed::Unique => format!("{}.to_owned()", other.name),
                other => other.name.to_owned(),
            },
            (None, Kind::Additive) => plan.fresh("c"),
            (None, Kind::Multiplicative) => plan.fresh("k"),
            (None, Kind::Inclusive | Kind::Exclusive) => plan.fresh("x"),
            (None, Kind::Compositional) => plan.fresh("ys"),
            _ => String::new(),
        }
    }

    fn zero(&self) -> &'static str {
        if Numeric::of(self.survey.variation.operand).is_some_and(Numeric::is_float) { "0.0" } else { "0" }
    }

    fn targets(&self) -> Vec<String> {
        self.survey.variation.places.iter().map(|place| place.text(&self.plan.names)).collect()
    }

    fn step(&self) -> String {
        let (variation, operand, targets) = (&self.survey.variation, self.operand(), self.targets());
        let target = if targets.len() > 1 { format!("({})", targets.join(", ")) } else { targets.concat() };
        match variation.kind {
            Kind::Transform => format!("transform({target} = out)"),
            Kind::Assignment => format!("transform({target} = {operand})"),
            Kind::Rewritten(method) => format!("transform({target} = {target}.{method}())"),
            Kind::Swap => targets
                .chunks(2)
                .map(|pair| format!("swap({})", pair.join(", ")))
                .collect::<Vec<_>>()
                .join(" + "),
            Kind::Few(count) => {
                let names: Vec<&str> = self.survey.atoms[..count].iter().map(|atom| &*atom.text).collect();
                // Any other type may go by another name here, so it is left to be inferred.
                let ty = Some(variation.operand).filter(|ty| ty.chars().all(char::is_alphanumeric));
                let drawn: Vec<String> = names
                    .iter()
                    .map(|name| ty.map_or((*name).to_owned(), |ty| format!("{name}: {ty}")))
                    .collect();
                let (names, drawn) = (names.join(", "), drawn.join(", "));
                if variation.places[0].type_name == STRING {
                    format!("transform({target} = String::from_iter([{names}]), {drawn})")
                } else {
                    format!("transform({target} = vec![{names}], {drawn})")
                }
            }
            kind => {
                let name = format!("{kind:?}").to_lowercase();
                if operand.is_empty() {
                    format!("{name}({target})")
                } else {
                    format!("{name}({target}, {operand})")
                }
            }
        }
    }

    /// The step, for the cases in one of the survey's two sets.
    fn bare(&self, set: usize) -> Clause<'a> {
        let (variation, operand, targets) = (&*self.survey.variation, self.operand(), self.targets());
        let in_range = variation.places.iter().zip(&targets).filter_map(|(place, name)| {
            let moved = match variation.kind {
                Kind::Additive => format!("({name} + {operand})"),
                Kind::Multiplicative => format!("({name} * {operand})"),
                Kind::Invertive => format!("-{name}"),
                _ => return None,
            };
            Some(format!("({}).contains(&{moved})", self.plan.parameters[place.argument].range?))
        });
        let guards =
            (set == 1).then(|| format!("{operand} > {}", self.zero())).into_iter().chain(in_range).collect();
        let (step, expectation) = (self.step(), String::new());
        Clause { variation, step, guards, expectation, is_equation: true, is_constant: false }
    }

    /// Gives `write` the words for a leaf that follows from the leaf `from` of `old`.
    fn with_words(&self, old: &str, from: usize, write: impl FnOnce(&Words<'_>) -> String) -> String {
        let is_tuple = self.survey.outputs.shape.is_tuple;
        let part = if is_tuple { format!(".{from}") } else { String::new() };
        let (operand, target) = (self.operand(), &self.targets()[0]);
        // The parts of a tuple each make the call, so it must not consume anything.
        let passed = self.plan.parameters.iter().map(|parameter| {
            let is_moved =
                is_tuple && parameter.passed == Passed::Owned && Numeric::of(parameter.type_name).is_none();
            format!(
                "{}{}",
                if parameter.name == target { &operand } else { parameter.name },
                if is_moved { ".clone()" } else { "" }
            )
        });
        let passed: Vec<String> = passed.collect();
        let appended = format!("{}({}){part}", self.plan.callee.unwrap_or(""), passed.join(", "));
        write(&Words {
            old: &format!("{old}{part}"),
            appended: &appended,
            operand: &operand,
            atoms: &self.survey.atoms,
            each: &self.plan.fresh("each"),
            target,
        })
    }

    /// The clause for candidates that each hold in this set: one on the whole, or some on the leaves.
    pub(super) fn clause(&self, candidates: &[&Candidate], set: usize) -> Option<Clause<'a>> {
        let (survey, shape, mut clause) = (self.survey, &self.survey.outputs.shape, self.bare(set));
        if candidates.iter().any(|candidate| candidate.needs_elements) {
            clause.guards.push(format!("!{}.is_empty()", self.targets()[0]));
        }
        let mut laws = Vec::new();
        for candidate in candidates {
            let (expectation, is_equation) = match &candidate.expectation {
                Expectation::Same => (String::new(), true),
                Expectation::Restored => (format!("{}.to_owned()", self.targets()[0]), true),
                Expectation::Present => ("|new| new.is_some()".to_owned(), false),
                Expectation::Leaf { leaf, from, law } => {
                    laws.push(LeafLaw { at: *leaf, leaf: shape.leaves[*leaf].0, from: *from, law });
                    continue;
                }
            };
            return Some(Clause { expectation, is_equation, ..clause });
        }
        let is_whole = laws.len() == shape.leaves.len() && laws.iter().all(|own| own.law.is_equation());
        let is_unchanged = laws.iter().all(|own| own.at == own.from && matches!(own.law, Law::Same));
        if is_whole && survey.vanished[set] == 0 && !(is_unchanged && survey.appeared[set] == 0) {
            clause.guards.extend((survey.appeared[set] > 0).then(|| "out.is_some()".to_owned()));
            let expectation = if is_unchanged { String::new() } else { self.equation(&laws) };
            return Some(Clause { expectation, ..clause });
        }
        if is_whole && is_unchanged && !shape.is_optional {
            return None;
        }
        let expectation = self.bound(&laws, set).or_else(|| self.closure(&laws))?;
        Some(Clause { expectation, is_equation: false, ..clause })
    }

    /// The clause for a candidate that nearly holds.
    pub(super) fn near_miss(&self, candidate: &Candidate) -> Option<Clause<'a>> {
        let mut clause = self.clause(&[candidate], 0)?;
        if candidate.failed_at_zero > 0 {
            clause.guards.insert(0, format!("{} != {}", self.operand(), self.zero()));
        }
        Some(clause)
    }

    /// The name of the source's output, taken out of any `Option`.
    fn old(&self) -> String {
        if self.survey.outputs.shape.is_optional { self.plan.fresh("old") } else { "out".to_owned() }
    }

    /// The new output, from an equation for each leaf.
    fn equation(&self, laws: &[LeafLaw<'_>]) -> String {
        let (shape, old) = (&self.survey.outputs.shape, self.old());
        let part =
            |own: &LeafLaw<'_>| self.with_words(&old, own.from, |words| own.law.expression(own.leaf, words));
        let parts: Vec<String> = laws.iter().map(part).collect();
        let whole = if shape.is_tuple { format!("({})", parts.join(", ")) } else { parts.concat() };
        if shape.is_optional { format!("out.map(|{old}| {whole})") } else { whole }
    }

    /// `>= out` or `<= out`, if that is all that the laws say.
    fn bound(&self, laws: &[LeafLaw<'_>], set: usize) -> Option<String> {
        let [LeafLaw { leaf: Leaf::Number(_) | Leaf::Bool, law: Law::Monotonic(direction, false), .. }] =
            laws
        else {
            return None;
        };
        // `None` is less than any `Some`.
        let (bound, contrary) = if direction.is_gt() {
            (">= out", self.survey.vanished)
        } else {
            ("<= out", self.survey.appeared)
        };
        (contrary[set] == 0 && !self.survey.outputs.shape.is_tuple).then(|| bound.to_owned())
    }

    /// A closure for those of the laws that one can state, if any.
    fn closure(&self, laws: &[LeafLaw<'_>]) -> Option<String> {
        let (shape, old, new) = (&self.survey.outputs.shape, self.old(), self.plan.fresh("new"));
        // A closure is exact, so it must not compare floats; nor what may differ in more than its text.
        let is_exact = |&&LeafLaw { at, leaf, law, .. }: &&LeafLaw<'_>| {
            let is_length = matches!(law, Law::Measured(Measure::Length, _))
                || (matches!(law, Law::Monotonic(..) | Law::Near) && !matches!(leaf, Leaf::Number(_)));
            is_length
                || !(leaf == Leaf::Other
                    || ["f32", "f64"].iter().any(|float| shape.leaves[at].1.contains(float)))
        };
        let laws: Vec<&LeafLaw<'_>> = laws.iter().filter(is_exact).collect();
        let condition = |own: &&LeafLaw<'_>| {
            let new = if shape.is_tuple { format!("{new}.{}", own.at) } else { new.clone() };
            let text = self.with_words(&old, own.from, |words| own.law.condition(own.leaf, words, &new));
            if laws.len() > 1 && text.starts_with('{') { format!("({text})") } else { text }
        };
        let all = laws.iter().map(condition).collect::<Vec<_>>().join(" && ");
        (!laws.is_empty()).then(|| {
            if shape.is_optional {
                format!("|{new}| out.zip({new}).is_none_or(|({old}, {new})| {all})")
            } else {
                format!("|{new}| {all}")
            }
        })
    }

    /// The strongest clause that holds of all cases; and a stronger one for operands above zero, if there is one.
    pub(super) fn confirmed(&self) -> Vec<Clause<'a>> {
        if let Some(guess) = self.survey.formula() {
            let (expectation, is_constant) = (guess.text(&self.survey.atoms), guess.is_constant());
            return vec![Clause { expectation, is_constant, ..self.bare(0) }];
        }
        let of_set = |set: usize| {
            let mut chosen: Vec<&Candidate> = Vec::new();
            for candidate in
                self.survey.candidates.iter().filter(|candidate| candidate.counts[set].is_confirmed())
            {
                let is_hidden = matches!(candidate.expectation, Expectation::Leaf { .. })
                    && self.plan.names.contains(&"out");
                if !is_hidden && !chosen.iter().any(|known| known.expectation.covers(&candidate.expectation))
                {
                    chosen.push(candidate);
                }
            }
            self.clause(&chosen, set)
        };
        match (of_set(0), self.survey.has_guard.then(|| of_set(1)).flatten()) {
            (Some(all), Some(some)) if !all.is_equation && some.expectation != all.expectation => {
                vec![all, some]
            }
            (all, some) => all.or(some).into_iter().collect(),
        }
    }
}
