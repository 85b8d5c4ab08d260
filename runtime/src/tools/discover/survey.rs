//! Keeping count of how each expectation fares under one step.

use std::rc::Rc;

use super::atom::Atom;
use super::compare::{Allowance, differs};
use super::expectation::{Expectation, expectations};
use super::family::Context;
use super::formula::Guess;
use super::judge::{Observation, Outputs};
use super::moves::Kind;
use super::place::Place;
use super::shape::{Leaf, Numeric, is_collection};
use super::variation::Variation;
use super::{Passed, Plan, Sighting};
use crate::engine::Recipe;
use crate::value::Value;

/// How many cases must hold, in which the expectation could well have failed.
const TELLING: u64 = 30;
/// An expectation is a near miss if it fails in at most one of this many such cases.
const NEARLY: u64 = 10;
/// The same for the order of one collection. A slip of one place shows in most short ones, so only longer ones count.
const NEARLY_FOR_ORDER: u64 = 4;
const LONG: usize = 6;
/// Telling cases are slow to count, and so many are enough for any purpose.
const PLENTY: u64 = 1000;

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

pub(super) struct Candidate {
    pub(super) expectation: Expectation,
    /// Over all cases; and over those with an operand above zero, or with a long collection to permute.
    pub(super) counts: [Count; 2],
    /// A case in which it failed, other than by a factor of zero.
    pub(super) counterexample: Option<Recipe>,
    /// How many of its failures had a factor of zero. That erases the target, so they are no sign of a bug.
    pub(super) failed_at_zero: u64,
    /// Whether it failed on an empty target. That is not counted, as a guard can rule it out.
    pub(super) needs_elements: bool,
}

/// The search for a formula that gives the new output without the old.
enum Base {
    Unseen,
    /// With the number of cases in which the old output was another.
    Open(Guess, u64),
    Closed,
}

pub(super) struct Survey<'a> {
    pub(super) variation: Rc<Variation>,
    pub(super) outputs: &'a Outputs,
    pub(super) atoms: Vec<Atom>,
    pub(super) candidates: Vec<Candidate>,
    base: Base,
    /// How often an output that was there went missing, and the reverse. Both by `Candidate::counts`' two sets.
    pub(super) vanished: [u64; 2],
    pub(super) appeared: [u64; 2],
    /// How many cases it was given, and how many of those were not discarded.
    pub(super) drawn: u64,
    pub(super) cases: u64,
    /// Whether a clause can ask for the target's length.
    is_list: bool,
    /// Whether a clause can keep to the second set of cases.
    pub(super) has_guard: bool,
    pub(super) last_output: Option<Value>,
}

impl<'a> Survey<'a> {
    pub(super) fn new(plan: &Plan, places: &[Place], variation: Variation, outputs: &'a Outputs) -> Self {
        let (target, atoms) = (&variation.places[0], Atom::all(plan, places, &variation));
        let is_list = target.is_single()
            && is_collection(target.type_name)
            && plan.parameters[target.argument].passed != Passed::Iterator;
        let context = Context {
            kind: variation.kind,
            operand: variation.operand,
            is_given: variation.given.is_some(),
            is_list,
            can_call: plan.callee.is_some() && !outputs.shape.is_optional,
            others: atoms.iter().enumerate().filter_map(|(at, atom)| Some((at, atom.numeric()?))).collect(),
        };
        let candidate = |expectation| Candidate {
            expectation,
            counts: Default::default(),
            counterexample: None,
            failed_at_zero: 0,
            needs_elements: false,
        };
        Self {
            candidates: expectations(plan, &variation, outputs, &context)
                .into_iter()
                .map(candidate)
                .collect(),
            base: if variation.is_base_case() || variation.inserts_argument() {
                Base::Unseen
            } else {
                Base::Closed
            },
            has_guard: Numeric::of(variation.operand).is_some()
                && variation.kind != Kind::Transform
                && !context.is_given,
            variation: Rc::new(variation),
            outputs,
            atoms,
            vanished: [0; 2],
            appeared: [0; 2],
            drawn: 0,
            cases: 0,
            is_list,
            last_output: None,
        }
    }

    fn is_order(&self) -> bool {
        self.variation.kind == Kind::Permutative && self.variation.places.len() == 1
    }

    fn seeks_near_misses(&self) -> bool {
        // An output that may hold the field itself often hides a change of its order, but not always.
        let is_scalar = |leaf: &(Leaf, _)| matches!(leaf.0, Leaf::Number(_) | Leaf::Bool);
        self.variation.is_typed() || (self.is_order() && self.outputs.shape.leaves.iter().all(is_scalar))
    }

    pub(super) fn is_near_miss(&self, candidate: &Candidate) -> bool {
        let (count, nearly) = if self.is_order() {
            (candidate.counts[1], NEARLY_FOR_ORDER)
        } else {
            (candidate.counts[0], NEARLY)
        };
        self.seeks_near_misses()
            && candidate.counts[0].failed > candidate.failed_at_zero
            && count.telling >= TELLING
            && count.failed * (nearly - 1) <= count.telling
    }

    /// Whether the step multiplied by a drawn zero.
    pub(super) fn is_by_zero(&self, sighting: &Sighting) -> bool {
        self.variation.kind == Kind::Multiplicative
            && self.has_guard
            && sighting.operand.as_ref().and_then(Value::number) == Some(0.0)
    }

    /// The formula of the base case, if it is confirmed.
    pub(super) fn formula(&self) -> Option<&Guess> {
        if let Base::Open(guess, TELLING..) = &self.base { Some(guess) } else { None }
    }

    /// A case that the step left unchanged tells nothing, but a test checks it all the same.
    pub(super) fn add(&mut self, mut observation: Observation, recipe: &Recipe) {
        let (sighting, shape) = (&observation.sighting, &self.outputs.shape);
        let [old, new] = &sighting.outputs[..] else { return };
        self.cases += 1;
        self.refine(sighting, old, new);
        let length =
            self.variation.places[0].get(&sighting.source).map_or(0, |target| target.children().len());
        let is_positive =
            sighting.operand.as_ref().and_then(Value::number).is_some_and(|operand| operand > 0.0);
        let sets = 1 + usize::from(is_positive || (self.is_order() && length >= LONG));
        let (had, has) = (shape.split(old).is_some(), shape.split(new).is_some());
        for set in 0..sets {
            self.vanished[set] += u64::from(had && !has);
            self.appeared[set] += u64::from(has && !had);
        }
        let mut candidates = std::mem::take(&mut self.candidates);
        let allowance = if candidates.is_empty() { Allowance::NONE } else { self.allowance(sighting) };
        candidates.retain_mut(|candidate| {
            let Some(holds) = self.judge(&candidate.expectation, &observation, allowance) else {
                return true;
            };
            if holds {
                let is_known =
                    candidate.counts[..sets].iter().all(|count| count.telling > PLENTY && count.failed == 0);
                let is_telling =
                    sighting.is_changed && !is_known && self.is_telling(&candidate.expectation, old, new);
                for count in &mut candidate.counts[..sets] {
                    count.held += sighting.is_changed as u64;
                    count.telling += is_telling as u64;
                }
                return true;
            }
            if self.is_list && length == 0 && candidate.expectation.is_equation() {
                candidate.needs_elements = true;
                return true;
            }
            candidate.counts[..sets].iter_mut().for_each(|count| count.failed += 1);
            if self.is_by_zero(sighting) {
                candidate.failed_at_zero += 1;
            } else {
                candidate.counterexample.get_or_insert_with(|| recipe.clone());
            }
            let may_be_near = candidate.expectation.is_equation() && self.seeks_near_misses();
            let is_lost = |count: &Count| if may_be_near { count.is_hopeless() } else { count.failed > 0 };
            !candidate.counts[..=usize::from(self.has_guard || self.is_order())].iter().all(is_lost)
        });
        self.candidates = candidates;
        self.last_output = Some(observation.sighting.outputs.swap_remove(0));
    }

    fn refine(&mut self, sighting: &Sighting, old: &Value, new: &Value) {
        let (mut guess, telling) = match std::mem::replace(&mut self.base, Base::Closed) {
            _ if matches!(new, Value::Sample(_)) => return,
            Base::Closed => return,
            Base::Unseen => (Guess::new(self.outputs.type_name, new, &self.atoms), 0),
            Base::Open(guess, telling) => (guess, telling),
        };
        let allowance = Allowance { tolerance: self.outputs.tolerance, noise: 0.0 };
        if guess.refine(new, &self.values(sighting, old), allowance) {
            self.base = Base::Open(guess, telling + u64::from(telling < TELLING && differs(old, new)));
        }
    }

    /// Forgets the weak expectations that a confirmed one covers, and what has failed and is no near miss.
    pub(super) fn prune(&mut self) {
        let mut kept: Vec<Candidate> = Vec::new();
        for candidate in std::mem::take(&mut self.candidates) {
            let covers = |known: &Candidate| {
                known.counts[0].is_confirmed()
                    && !known.needs_elements
                    && known.expectation.covers(&candidate.expectation)
            };
            let may_hold =
                candidate.counts[..=usize::from(self.has_guard)].iter().any(|count| count.failed == 0);
            if !kept.iter().any(covers) && (may_hold || self.is_order() || self.is_near_miss(&candidate)) {
                kept.push(candidate);
            }
        }
        self.candidates = kept;
    }

    /// No clause with this step can hold.
    pub(super) fn abandon(&mut self) {
        (self.candidates, self.base) = (Vec::new(), Base::Closed);
    }

    pub(super) fn is_alive(&self) -> bool {
        !self.candidates.is_empty() || !matches!(self.base, Base::Closed)
    }

    pub(super) fn has_confirmed(&self) -> bool {
        let is_confirmed = |candidate: &Candidate| candidate.counts.iter().any(|count| count.is_confirmed());
        self.formula().is_some() || self.candidates.iter().any(is_confirmed)
    }

    /// Whether more cases could confirm or refute anything.
    pub(super) fn is_open(&self) -> bool {
        let may_hold = |count: &Count| count.failed == 0 && count.telling > 0;
        matches!(self.base, Base::Open(_, 1..))
            || self
                .candidates
                .iter()
                .any(|candidate| candidate.counts.iter().any(may_hold) || self.is_order())
    }
}
