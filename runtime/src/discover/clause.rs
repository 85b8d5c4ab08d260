//! Wording what a survey found, as a clause that compiles.

use super::Plan;
use super::family::Law;
use super::moves::Kind;
use super::shape::{Leaf, Numeric};
use super::survey::{Claim, Survey};
use super::term::Words;

pub(super) struct Clause {
    kind: Kind,
    arguments: &'static [usize],
    step: String,
    guards: Vec<String>,
    /// Empty for the same output.
    expectation: String,
    /// Whether it says what the output is.
    pub(super) is_equation: bool,
}

impl std::fmt::Display for Clause {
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

/// Words the clauses of one survey.
pub(super) struct Writer<'a> {
    pub(super) plan: &'a Plan,
    pub(super) names: &'a [&'a str],
    pub(super) survey: &'a Survey<'a>,
}

impl Writer<'_> {
    fn operand(&self) -> String {
        let mut name = match self.survey.variation.kind {
            Kind::Additive => "c",
            Kind::Multiplicative => "k",
            Kind::Inclusive | Kind::Exclusive => "x",
            Kind::Compositional => "ys",
            _ => "",
        }
        .to_owned();
        while self.names.contains(&name.as_str()) || self.plan.callee == Some(&name) {
            name.push('2');
        }
        name
    }

    fn targets(&self) -> Vec<&str> {
        self.survey.variation.arguments.iter().map(|&number| self.names[number]).collect()
    }

    /// The step, for the cases in one of the survey's two sets.
    fn bare(&self, set: usize) -> Clause {
        let (variation, operand, targets) = (self.survey.variation, self.operand(), self.targets());
        let (kind, list) = (variation.kind, targets.join(", "));
        let target = if targets.len() > 1 && kind != Kind::Swap { format!("({list})") } else { list };
        let step = match kind {
            Kind::Transform => format!("transform({target} = out)"),
            _ => format!(
                "{}({target}{}{operand})",
                format!("{kind:?}").to_lowercase(),
                if operand.is_empty() { "" } else { ", " }
            ),
        };
        let zero = if Numeric::of(variation.operand).is_some_and(Numeric::is_float) { "0.0" } else { "0" };
        let in_range = variation.arguments.iter().zip(&targets).filter_map(|(&number, name)| {
            let moved = match kind {
                Kind::Additive => format!("({name} + {operand})"),
                Kind::Multiplicative => format!("({name} * {operand})"),
                _ => format!("-{name}"),
            };
            Some(format!("({}).contains(&{moved})", self.plan.parameters[number].range?))
        });
        let guards = (set == 1).then(|| format!("{operand} > {zero}")).into_iter().chain(in_range).collect();
        Clause {
            kind,
            arguments: variation.arguments,
            step,
            guards,
            expectation: String::new(),
            is_equation: true,
        }
    }

    /// Gives `write` the words for a leaf that follows from the leaf `from` of `old`.
    fn with_words(&self, old: &str, from: usize, write: impl FnOnce(&Words<'_>) -> String) -> String {
        let part = if self.survey.shape.is_tuple { format!(".{from}") } else { String::new() };
        let (operand, target) = (self.operand(), self.targets()[0]);
        // The parts of a tuple each make the call, so it must not consume anything.
        let passed = self.names.iter().zip(&self.plan.parameters).map(|(&name, parameter)| {
            let is_moved = self.survey.shape.is_tuple
                && parameter.is_owned
                && Numeric::of(parameter.type_name).is_none();
            format!(
                "{}{}",
                if name == target { &operand } else { name },
                if is_moved { ".clone()" } else { "" }
            )
        });
        let passed: Vec<String> = passed.collect();
        let appended = format!("{}({}){part}", self.plan.callee.unwrap_or(""), passed.join(", "));
        write(&Words {
            old: &format!("{old}{part}"),
            appended: &appended,
            operand: &operand,
            arguments: self.names,
            target,
        })
    }

    /// The clause for claims that each hold in this set: one on the whole, or at most one for each leaf.
    pub(super) fn clause(&self, claims: &[&Claim], set: usize) -> Option<Clause> {
        let (survey, shape, mut clause) = (self.survey, self.survey.shape, self.bare(set));
        let mut laws = Vec::new();
        for claim in claims {
            match claim {
                Claim::Same => return Some(clause),
                Claim::Restored => {
                    return Some(Clause {
                        expectation: format!("{}.to_owned()", self.targets()[0]),
                        ..clause
                    });
                }
                Claim::Leaf { leaf, from, law } => laws.push((*leaf, shape.leaves[*leaf].0, *from, law)),
            }
        }
        let is_whole = laws.len() == shape.leaves.len() && laws.iter().all(|(.., law)| law.is_equation());
        let is_unchanged = laws.iter().all(|(leaf, _, from, law)| leaf == from && matches!(law, Law::Same));
        if is_whole && survey.vanished[set] == 0 && !(is_unchanged && survey.appeared[set] == 0) {
            let old = if shape.is_optional { "old" } else { "out" };
            let parts: Vec<String> = laws
                .iter()
                .map(|&(_, kind, from, law)| self.with_words(old, from, |words| law.expression(kind, words)))
                .collect();
            let whole = if shape.is_tuple { format!("({})", parts.join(", ")) } else { parts.concat() };
            clause.guards.extend((survey.appeared[set] > 0).then(|| "out.is_some()".to_owned()));
            clause.expectation = match () {
                () if is_unchanged => String::new(),
                () if shape.is_optional => format!("out.map(|old| {whole})"),
                () => whole,
            };
            return Some(clause);
        }
        clause.is_equation = false;
        if let ([(_, Leaf::Number(_) | Leaf::Bool, _, Law::Monotonic(direction))], false) =
            (&laws[..], shape.is_optional || shape.is_tuple)
        {
            return Some(Clause {
                expectation: if direction.is_gt() { ">= out" } else { "<= out" }.to_owned(),
                ..clause
            });
        }
        // A closure is exact, so it must not compare floats; nor what may differ in more than its text.
        laws.retain(|&(leaf, kind, _, law)| {
            let is_length = matches!(law, Law::Length(_))
                || (matches!(law, Law::Monotonic(_)) && !matches!(kind, Leaf::Number(_)));
            is_length
                || !(kind == Leaf::Other
                    || ["f32", "f64"].iter().any(|float| shape.leaves[leaf].1.contains(float)))
        });
        let old = if shape.is_optional { "old" } else { "out" };
        let condition = |&(leaf, kind, from, law): &(usize, Leaf, usize, &Law)| {
            let new = if shape.is_tuple { format!("new.{leaf}") } else { "new".to_owned() };
            self.with_words(old, from, |words| law.condition(kind, words, &new))
        };
        let conditions = laws
            .iter()
            .map(condition)
            .map(|text| if laws.len() > 1 && text.starts_with('{') { format!("({text})") } else { text });
        let all = conditions.collect::<Vec<_>>().join(" && ");
        clause.expectation = if shape.is_optional {
            format!("|new| out.zip(new).is_none_or(|(old, new)| {all})")
        } else {
            format!("|new| {all}")
        };
        (!(laws.is_empty() || is_whole && is_unchanged && !shape.is_optional)).then_some(clause)
    }

    /// The strongest clause that holds of all cases; and a stronger one for operands above zero, if there is one.
    pub(super) fn confirmed(&self) -> Vec<Clause> {
        let of_set = |set: usize| {
            let confirmed = || {
                self.survey
                    .candidates
                    .iter()
                    .filter(|candidate| candidate.counts[set].is_confirmed())
                    .map(|candidate| &candidate.claim)
            };
            let of_leaf = |wanted: usize| {
                let mut own = confirmed()
                    .filter(move |claim| matches!(claim, Claim::Leaf { leaf, .. } if *leaf == wanted));
                own.clone()
                    .find(|claim| matches!(claim, Claim::Leaf { law, .. } if law.is_equation()))
                    .or_else(|| own.next())
            };
            let whole = confirmed().find(|claim| !matches!(claim, Claim::Leaf { .. }));
            let leaves = (0..self.survey.shape.leaves.len())
                .filter_map(of_leaf)
                .filter(|_| !self.names.contains(&"out"));
            self.clause(&whole.map_or_else(|| leaves.collect(), |whole| vec![whole]), set)
        };
        match (of_set(0), self.survey.has_guard().then(|| of_set(1)).flatten()) {
            (Some(all), Some(some)) if !all.is_equation && some.expectation != all.expectation => {
                vec![all, some]
            }
            (all, some) => all.or(some).into_iter().collect(),
        }
    }
}

impl Clause {
    fn is_same(&self) -> bool {
        self.expectation.is_empty() && self.guards.is_empty()
    }

    /// Whether the others say all that it does.
    pub(super) fn is_implied(&self, all: &[Self]) -> bool {
        let any = |kind: Kind, arguments: &[usize], says: &dyn Fn(&Self) -> bool| {
            all.iter().any(|other| other.kind == kind && other.arguments == arguments && says(other))
        };
        let agrees = |other: &Self| other.expectation == self.expectation && other.guards.is_empty();
        let by_step = match self.kind {
            Kind::Reversed => any(Kind::Permutative, self.arguments, &agrees),
            Kind::Compositional => any(Kind::Inclusive, self.arguments, &agrees),
            Kind::Exclusive => any(Kind::Inclusive, self.arguments, &|other| {
                other.is_equation || (other.guards.is_empty() && !self.is_equation)
            }),
            Kind::Invertive => any(Kind::Multiplicative, self.arguments, &|other| {
                other.is_equation && other.guards.is_empty()
            }),
            _ => false,
        };
        let by_parts = self.arguments.len() > 1
            && self.arguments.iter().all(|&part| {
                any(self.kind, &[part], &|other| other.is_same() || (!self.is_equation && agrees(other)))
            });
        let by_symmetry = matches!(self.arguments, &[second] if (0..second).any(|first| any(Kind::Swap, &[first, second], &Self::is_same)));
        by_step || by_parts || by_symmetry
    }
}
