//! Writing what an experiment found as a clause that compiles.

use std::fmt;

use super::experiment::{ALL_CASES, SUBSET};
use super::types::{STRING, vec_element};
use super::{
    Candidate, Experiment, FixedOperand, Hypothesis, Leaf, LeafHypothesis, LeafRule, Measure, NumberType,
    Passed, StepKind, TermNames, Transformation,
};
use crate::input::listed;
use crate::support::CollectVec;
use crate::value::Value;

pub(super) struct Clause<'a> {
    pub(super) transformation: &'a Transformation,
    step: String,
    pub(super) guards: Vec<String>,
    /// Empty if the output stays the same.
    pub(super) expectation: String,
    /// Whether the expectation says exactly what the output is.
    pub(super) is_equation: bool,
    /// Whether the expected output is a constant.
    pub(super) is_constant: bool,
}

impl fmt::Display for Clause<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keyword = if self.guards.is_empty() { "" } else { " if " };
        let arrow = if self.expectation.is_empty() { "" } else { " => " };
        write!(f, "{}{keyword}{}{arrow}{}", self.step, self.guards.join(" && "), self.expectation)
    }
}

impl Experiment<'_> {
    /// The strongest clause that holds in all cases, and a stronger one for operands above zero if there is one.
    #[inline]
    pub(super) fn clauses(&self) -> Vec<Clause<'_>> {
        if let Some(formulas) = self.confirmed_formulas() {
            let (expectation, is_constant) = (formulas.text(&self.variables), formulas.is_constant());
            return vec![Clause { expectation, is_constant, ..self.bare_clause(ALL_CASES) }];
        }
        let strongest = |set: usize| {
            let mut chosen: Vec<&Candidate> = Vec::new();
            for candidate in self.candidates.iter().filter(|candidate| candidate.counts[set].is_confirmed()) {
                let hypothesis = &candidate.hypothesis;
                let is_shadowed = matches!(hypothesis, Hypothesis::Leaf(_)) && self.info.has_parameter("out");
                if !is_shadowed && !chosen.iter().any(|known| known.hypothesis.covers(hypothesis)) {
                    chosen.push(candidate);
                }
            }
            self.clause(&chosen, set)
        };
        match (strongest(ALL_CASES), self.can_guard().then(|| strongest(SUBSET)).flatten()) {
            (Some(all), Some(some)) if !all.is_equation && some.expectation != all.expectation => {
                vec![all, some]
            }
            (all, some) => all.or(some).into_iter().collect_vec(),
        }
    }

    /// The clause for a candidate that nearly holds.
    #[inline]
    pub(super) fn near_miss_clause(&self, candidate: &Candidate) -> Option<Clause<'_>> {
        let mut clause = self.clause(&[candidate], ALL_CASES)?;
        if candidate.failed_at_zero > 0 {
            clause.guards.insert(0, self.compared_with_zero("!="));
        }
        Some(clause)
    }

    #[inline]
    pub(super) fn operand(&self) -> String {
        let target = self.transformation.target().type_name;
        match (&self.transformation.fixed, self.kind()) {
            (Some(FixedOperand::Literal(value)), _) => match value {
                Value::List(..) if target == STRING => "String::new()".to_owned(),
                Value::List(..) if vec_element(target).is_some() => "vec![]".to_owned(),
                Value::List(..) => "Default::default()".to_owned(),
                _ => value.to_string(),
            },
            (Some(FixedOperand::Argument(number)), kind) => match &self.info.parameters[*number] {
                other if kind == StepKind::Additive && other.type_name != target => {
                    format!("{} as {target}", other.name)
                }
                other if other.passed == Passed::Unique => format!("{}.to_owned()", other.name),
                other => other.name.to_owned(),
            },
            (None, StepKind::Additive) => self.info.unused_name("c"),
            (None, StepKind::Multiplicative) => self.info.unused_name("k"),
            (None, StepKind::Inclusive | StepKind::Exclusive) => self.info.unused_name("x"),
            (None, StepKind::Compositional) => self.info.unused_name("ys"),
            _ => String::new(),
        }
    }

    #[inline]
    fn compared_with_zero(&self, operator: &str) -> String {
        let zero = if self.operand_type().is_some_and(NumberType::is_float) { "0.0" } else { "0" };
        format!("{} {operator} {zero}", self.operand())
    }

    #[inline]
    fn step(&self) -> String {
        let (Transformation { places, operand_type, .. }, operand) = (&*self.transformation, self.operand());
        let targets: Vec<String> = places.iter().map(|place| place.text.clone()).collect_vec();
        let target = if targets.len() > 1 { listed("(", targets.clone(), ")") } else { targets.concat() };
        match self.kind() {
            StepKind::OutputAsInput => format!("transform({target} = out)"),
            StepKind::Assignment => format!("transform({target} = {operand})"),
            StepKind::StrMethod(method) => format!("transform({target} = {target}.{method}())"),
            StepKind::Swap => {
                let swaps = targets.chunks(2).map(|pair| listed("swap(", pair.to_vec(), ")")).collect_vec();
                swaps.join(" + ")
            }
            StepKind::DrawnElements(count) => {
                let names = || self.variables[..count].iter().map(|variable| variable.text.clone());
                let is_string = places[0].type_name == STRING;
                let (open, close) = if is_string { ("String::from_iter([", "])") } else { ("vec![", "]") };
                // A type that is not primitive may have another name in the user's module, so it is left to be inferred.
                let is_primitive = operand_type.chars().all(char::is_alphanumeric);
                let drawn =
                    names().map(|name| if is_primitive { format!("{name}: {operand_type}") } else { name });
                format!("transform({target} = {}{}", listed(open, names(), close), listed(", ", drawn, ")"))
            }
            kind => {
                let comma = if operand.is_empty() { "" } else { ", " };
                format!("{}({target}{comma}{operand})", format!("{kind:?}").to_lowercase())
            }
        }
    }

    /// A clause with the step, and the guards that keep it to this set of cases and within any ranges.
    #[inline]
    fn bare_clause(&self, set: usize) -> Clause<'_> {
        let (transformation, operand) = (&*self.transformation, self.operand());
        let mut guards = Vec::from_iter((set == SUBSET).then(|| self.compared_with_zero(">")));
        for place in &transformation.places {
            let Some(range) = self.info.parameters[place.argument].range else { continue };
            let changed = match transformation.kind {
                StepKind::Additive => format!("({} + {operand})", place.text),
                StepKind::Multiplicative => format!("({} * {operand})", place.text),
                StepKind::Invertive => format!("-{}", place.text),
                _ => continue,
            };
            guards.push(format!("({range}).contains(&{changed})"));
        }
        let (step, expectation) = (self.step(), String::new());
        Clause { transformation, step, guards, expectation, is_equation: true, is_constant: false }
    }

    /// The clause for candidates that hold in this set of cases: either one about the whole output, or some about leaves.
    #[inline]
    fn clause(&self, candidates: &[&Candidate], set: usize) -> Option<Clause<'_>> {
        let (target, mut clause) = (&self.transformation.target().text, self.bare_clause(set));
        if candidates.iter().any(|candidate| candidate.needs_elements) {
            clause.guards.push(format!("!{target}.is_empty()"));
        }
        let mut leaves = Vec::new();
        for Candidate { hypothesis, .. } in candidates {
            let expectation = match hypothesis {
                Hypothesis::Same => String::new(),
                Hypothesis::Involution => format!("{target}.to_owned()"),
                Hypothesis::IsSome => "|new| new.is_some()".to_owned(),
                Hypothesis::Leaf(leaf) => {
                    leaves.push(leaf);
                    continue;
                }
            };
            return Some(Clause { expectation, is_equation: hypothesis.is_equation(), ..clause });
        }
        let is_whole =
            leaves.len() == self.output.leaves.len() && leaves.iter().all(|leaf| leaf.rule.is_equation());
        let is_unchanged = leaves.iter().all(|leaf| leaf.is_unchanged());
        if is_whole && !self.became_none[set] && (!is_unchanged || self.became_some[set]) {
            clause.guards.extend(self.became_some[set].then(|| "out.is_some()".to_owned()));
            let expectation = if is_unchanged { String::new() } else { self.equation(&leaves) };
            return Some(Clause { expectation, ..clause });
        }
        if is_whole && is_unchanged && !self.output.is_optional {
            return None;
        }
        let expectation = self.bound(&leaves, set).or_else(|| self.closure(&leaves))?;
        Some(Clause { expectation, is_equation: false, ..clause })
    }

    /// The name of the old output, once it is taken out of any `Option`.
    #[inline]
    fn old_name(&self) -> String {
        if self.output.is_optional { self.info.unused_name("old") } else { "out".to_owned() }
    }

    /// What follows an output's name to select one of its leaves.
    #[inline]
    fn selector(&self, leaf: usize) -> String {
        if self.output.is_tuple { format!(".{leaf}") } else { String::new() }
    }

    /// Calls `write` with the names for a rule that starts from leaf number `from` of the old output.
    #[inline]
    fn with_names(&self, from: usize, write: &dyn Fn(&TermNames<'_>) -> String) -> String {
        let (operand, target) = (&self.operand(), &self.transformation.target().text);
        let arguments = self.info.parameters.iter().map(|parameter| {
            let name = if parameter.name == target { operand } else { parameter.name };
            // Each field of a tuple makes the call again, so the call must not consume anything.
            let is_moved = parameter.passed == Passed::Owned && NumberType::of(parameter.type_name).is_none();
            format!("{name}{}", if self.output.is_tuple && is_moved { ".clone()" } else { "" })
        });
        let (callee, selector) = (self.info.callee.unwrap_or(""), self.selector(from));
        let appended = &format!("{callee}{}{selector}", listed("(", arguments, ")"));
        let (old, each) = (&(self.old_name() + &selector), &self.info.unused_name("each"));
        write(&TermNames { old, appended, target, variables: &self.variables, operand, each })
    }

    /// An expression for the new output, from an equation for each leaf.
    #[inline]
    fn equation(&self, leaves: &[&LeafHypothesis]) -> String {
        let parts =
            leaves.iter().map(|own| self.with_names(own.from, &|names| own.rule.expression(own.leaf, names)));
        let whole = if self.output.is_tuple { listed("(", parts, ")") } else { parts.collect() };
        if self.output.is_optional { format!("out.map(|{}| {whole})", self.old_name()) } else { whole }
    }

    /// `>= out` or `<= out`, if that is all that the hypotheses say.
    #[inline]
    fn bound(&self, leaves: &[&LeafHypothesis], set: usize) -> Option<String> {
        let [LeafHypothesis { leaf, rule: LeafRule::Monotonic(order, false), .. }] = leaves else {
            return None;
        };
        // `None` is less than any `Some`.
        let (bound, is_broken) =
            if order.is_gt() { (">= out", self.became_none) } else { ("<= out", self.became_some) };
        (leaf.is_scalar() && !is_broken[set] && !self.output.is_tuple).then(|| bound.to_owned())
    }

    /// A closure that checks as many of the hypotheses as a closure can. `None` if it can check none.
    #[inline]
    fn closure(&self, leaves: &[&LeafHypothesis]) -> Option<String> {
        let (old, new) = (self.old_name(), self.info.unused_name("new"));
        // A closure has no tolerance, so it must not compare floats, nor values that may differ in more than their text.
        let is_exact = |LeafHypothesis { at, leaf, rule, .. }: &LeafHypothesis| match rule {
            LeafRule::Measured(Measure::Length, _) => true,
            LeafRule::Monotonic(..) | LeafRule::WithinOne if !matches!(leaf, Leaf::Number(_)) => true,
            _ => {
                *leaf != Leaf::Other
                    && !["f32", "f64"].iter().any(|float| self.output.leaves[*at].1.contains(float))
            }
        };
        let leaves = leaves.iter().filter(|leaf| is_exact(leaf)).collect_vec();
        let conditions = leaves.iter().map(|own| {
            let new = format!("{new}{}", self.selector(own.at));
            let text = self.with_names(own.from, &|names| own.rule.condition(own.leaf, names, &new));
            if leaves.len() > 1 && text.starts_with('{') { format!("({text})") } else { text }
        });
        let mut body = conditions.reduce(|all, next| format!("{all} && {next}"))?;
        if self.output.is_optional {
            body = format!("out.zip({new}).is_none_or(|({old}, {new})| {body})");
        }
        Some(format!("|{new}| {body}"))
    }
}
