//! Keeping count of how each expectation fares under one step.

use super::family::{Allowance, Context, Law, laws};
use super::moves::Kind;
use super::shape::{Leaf, Numeric, Shape};
use super::term::{Lack, Values};
use super::{Plan, Sighting, Variation};
use crate::generate::Recipe;
use crate::value::Value;

/// How many cases must hold, in which the expectation could well have failed.
const TELLING: u64 = 30;
/// An expectation is a near miss if it fails in at most one of this many such cases.
const NEARLY: u64 = 10;
/// The same for the order of one collection. A slip of one place shows in most short ones, so only longer ones count.
const NEARLY_FOR_ORDER: u64 = 4;
const LONG: usize = 6;

#[derive(Clone, Copy, Default)]
pub(super) struct Count {
    pub(super) held: u64,
    pub(super) failed: u64,
    telling: u64,
}

impl Count {
    pub(super) fn is_confirmed(self) -> bool {
        self.failed == 0 && self.telling >= TELLING
    }

    fn is_hopeless(self) -> bool {
        self.failed > 10 && self.failed * 2 > self.telling
    }
}

/// What is expected of the output.
#[derive(Clone)]
pub(super) enum Claim {
    /// It stays the same, as its own `==` has it.
    Same,
    /// It is the argument that it took the place of.
    Restored,
    /// A leaf follows from the leaf `from` of the source's, where both are there.
    Leaf { leaf: usize, from: usize, law: Law },
}

pub(super) struct Candidate {
    pub(super) claim: Claim,
    /// Over all cases; and over those with an operand above zero, or with a long collection to permute.
    pub(super) counts: [Count; 2],
    pub(super) counterexample: Option<Recipe>,
}

/// One case, with all that is needed to judge it.
pub(super) struct Observation {
    pub(super) sighting: Sighting,
    pub(super) is_same: bool,
    /// The output for what was appended.
    pub(super) appended: Option<Value>,
}

pub(super) struct Survey<'a> {
    pub(super) variation: &'a Variation,
    pub(super) shape: &'a Shape,
    pub(super) candidates: Vec<Candidate>,
    /// How often an output that was there went missing, and the reverse. Both by `Candidate::counts`' two sets.
    pub(super) vanished: [u64; 2],
    pub(super) appeared: [u64; 2],
    pub(super) cases: u64,
    pub(super) last_output: String,
    /// Whether the output may hold floats.
    has_floats: bool,
    tolerance: Option<f64>,
}

fn largest(value: &Value) -> f64 {
    value.children().iter().map(largest).fold(value.number().map_or(0.0, f64::abs), f64::max)
}

impl<'a> Survey<'a> {
    pub(super) fn new(
        plan: &Plan,
        variation: &'a Variation,
        shape: &'a Shape,
        has_floats: bool,
        tolerance: Option<f64>,
    ) -> Self {
        let others = plan
            .parameters
            .iter()
            .enumerate()
            .filter(|(number, other)| other.is_owned && !variation.arguments.contains(number));
        let target = &plan.parameters[variation.arguments[0]];
        let has_length = matches!(Shape::of(target.type_name), Shape { is_optional: false, is_tuple: false, leaves } if matches!(leaves[0].0, Leaf::String | Leaf::List(_) | Leaf::Counted));
        let context = Context {
            kind: variation.kind,
            operand: Numeric::of(variation.operand),
            is_list: target.may_have_length && has_length,
            can_call: plan.callee.is_some() && !shape.is_optional,
            others: others
                .filter_map(|(number, other)| Some((number, Numeric::of(other.type_name)?)))
                .collect(),
        };
        let mut claims = vec![Claim::Same];
        if variation.kind == Kind::Transform {
            claims.push(Claim::Restored);
        } else if Numeric::of(variation.operand).is_some_and(Numeric::is_float)
            && matches!(variation.kind, Kind::Additive | Kind::Multiplicative)
            && !has_floats
        {
            // Rounding would now and then tip an output that has no floats to allow for it in.
            claims.clear();
        } else {
            for (leaf, &(kind, name)) in shape.leaves.iter().enumerate() {
                // A part of a tuple may follow from another of its type, as when a minimum becomes a maximum.
                let alike = (0..shape.leaves.len()).filter(|&from| {
                    from != leaf && shape.leaves[from].1 == name && matches!(kind, Leaf::Number(_))
                });
                for from in [leaf].into_iter().chain(alike) {
                    let laws =
                        laws(kind, &context).into_iter().filter(|law| from == leaf || law.is_equation());
                    claims.extend(laws.map(|law| Claim::Leaf { leaf, from, law }));
                }
            }
        }
        let candidate = |claim| Candidate { claim, counts: Default::default(), counterexample: None };
        let candidates = claims.into_iter().map(candidate).collect();
        Self {
            variation,
            shape,
            candidates,
            vanished: [0; 2],
            appeared: [0; 2],
            cases: 0,
            last_output: String::new(),
            has_floats,
            tolerance,
        }
    }

    fn is_order(&self) -> bool {
        self.variation.kind == Kind::Permutative && self.variation.arguments.len() == 1
    }

    /// Whether a clause can keep to the second set of cases.
    pub(super) fn has_guard(&self) -> bool {
        Numeric::of(self.variation.operand).is_some() && self.variation.kind != Kind::Transform
    }

    pub(super) fn is_near_miss(&self, candidate: &Candidate) -> bool {
        let (count, nearly) = if self.is_order() {
            (candidate.counts[1], NEARLY_FOR_ORDER)
        } else {
            (candidate.counts[0], NEARLY)
        };
        candidate.counts[0].failed > 0
            && count.telling >= TELLING
            && count.failed * (nearly - 1) <= count.telling
    }

    /// Whether the claim holds, and whether that tells anything. `None` if a test would not count the case.
    pub(super) fn judge(&self, claim: &Claim, observation: &Observation) -> Option<(bool, bool)> {
        let Observation { sighting, is_same, appended } = observation;
        let is_single = self.shape.leaves.iter().any(|leaf| leaf.1.contains("f32"));
        let relative = self.tolerance.unwrap_or(if is_single { 1e-4 } else { 1e-9 });
        let scale = || {
            sighting
                .source
                .iter()
                .chain(&sighting.operand)
                .chain(sighting.outputs.iter().flatten())
                .map(largest)
                .fold(0.0, f64::max)
        };
        let allowance = Allowance {
            relative,
            noise: if self.has_floats && self.tolerance.is_none() { scale() * relative * 10.0 } else { 0.0 },
        };
        let target = &sighting.source[self.variation.arguments[0]];
        let (holds, is_telling) = match (claim, &sighting.outputs) {
            (Claim::Same, _) if *is_same => (Ok(true), sighting.is_varied),
            (Claim::Same, [Some(old), Some(new)]) => (
                allowance.is_same(old, new).map(|is_same| is_same && self.variation.kind == Kind::Transform),
                sighting.is_varied,
            ),
            (Claim::Restored, [_, Some(new)]) => (allowance.is_same(target, new), true),
            (Claim::Leaf { leaf, from, law }, [Some(old), Some(new)]) => {
                let (old, new) = (self.shape.split(old)?, &self.shape.split(new)?[*leaf]);
                let appended = appended
                    .as_ref()
                    .and_then(|appended| self.shape.split(appended))
                    .map(|leaves| &leaves[*from]);
                let values = Values {
                    old: &old[*from],
                    appended,
                    operand: sighting.operand.as_ref(),
                    arguments: &sighting.source,
                    target,
                };
                let is_telling = if matches!(law, Law::Same) && leaf == from {
                    sighting.is_varied
                } else {
                    old[*leaf] != *new
                };
                (law.holds(&values, new, allowance), is_telling)
            }
            _ => (Ok(false), false),
        };
        if holds == Err(Lack::Overflow) { None } else { Some((holds == Ok(true), is_telling)) }
    }

    pub(super) fn add(&mut self, observation: &Observation, recipe: &Recipe) {
        self.cases += 1;
        let is_long = self.is_order()
            && observation.sighting.source[self.variation.arguments[0]].children().len() >= LONG;
        let sets = 1
            + usize::from(is_long)
            + usize::from(
                observation
                    .sighting
                    .operand
                    .as_ref()
                    .and_then(Value::number)
                    .is_some_and(|operand| operand > 0.0),
            );
        if let [Some(old), Some(new)] = &observation.sighting.outputs {
            let [had, has] = [old, new].map(|output| self.shape.split(output).is_some());
            for set in 0..sets {
                self.vanished[set] += u64::from(had && !has);
                self.appeared[set] += u64::from(has && !had);
            }
        }
        let mut candidates = std::mem::take(&mut self.candidates);
        let has_two_sets = self.has_guard() || self.is_order();
        candidates.retain_mut(|candidate| {
            let Some((holds, is_telling)) = self.judge(&candidate.claim, observation) else { return true };
            for count in &mut candidate.counts[..sets] {
                *if holds { &mut count.held } else { &mut count.failed } += 1;
                count.telling += u64::from(holds && is_telling);
            }
            if !holds && candidate.counterexample.is_none() {
                candidate.counterexample = Some(recipe.clone());
            }
            let is_equation = !matches!(&candidate.claim, Claim::Leaf { law, .. } if !law.is_equation());
            let is_lost = |count: &Count| if is_equation { count.is_hopeless() } else { count.failed > 0 };
            !candidate.counts[..=usize::from(has_two_sets)].iter().all(is_lost)
        });
        self.candidates = candidates;
    }

    /// Whether more cases could confirm or refute anything.
    pub(super) fn is_open(&self) -> bool {
        let may_hold = |count: &Count| count.failed == 0 && count.telling > 0;
        self.candidates.iter().any(|candidate| candidate.counts.iter().any(may_hold) || self.is_order())
    }
}
