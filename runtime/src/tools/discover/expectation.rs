//! What may be expected of a whole output under one step.

use super::Plan;
use super::family::{Context, laws};
use super::judge::Outputs;
use super::law::Law;
use super::moves::Kind;
use super::shape::{Leaf, Numeric};
use super::variation::Variation;

/// What is expected of the output.
#[derive(Clone)]
pub(super) enum Expectation {
    /// It stays the same, as its own `==` has it.
    Same,
    /// It is the argument that it took the place of.
    Restored,
    /// It is `Some`.
    Present,
    /// A leaf follows from the leaf `from` of the source's, where both are there.
    Leaf { leaf: usize, from: usize, law: Law },
}

impl Expectation {
    pub(super) fn is_equation(&self) -> bool {
        match self {
            Self::Leaf { law, .. } => law.is_equation(),
            other => !matches!(other, Self::Present),
        }
    }

    /// Whether a later expectation adds nothing to this one.
    pub(super) fn covers(&self, later: &Self) -> bool {
        match (self, later) {
            (Self::Leaf { leaf, law, .. }, Self::Leaf { leaf: other, law: later, .. }) => {
                leaf == other && law.covers(later)
            }
            _ => matches!(self, Self::Same | Self::Restored),
        }
    }
}

/// Those that are tried, the strongest first.
pub(super) fn expectations(
    plan: &Plan,
    variation: &Variation,
    outputs: &Outputs,
    context: &Context,
) -> Vec<Expectation> {
    let (kind, shape) = (variation.kind, &outputs.shape);
    let is_rounded = kind.is_arithmetic() && Numeric::of(variation.operand).is_some_and(Numeric::is_float);
    match kind {
        Kind::Transform if plan.parameters[variation.places[0].argument].passed.is_plain() => {
            return vec![Expectation::Same, Expectation::Restored];
        }
        Kind::Transform | Kind::Rewritten(_) => return vec![Expectation::Same],
        // Rounding would now and then tip an output that has no floats to allow for it in.
        _ if variation.is_base_case() || (is_rounded && !outputs.has_floats) => return Vec::new(),
        _ => {}
    }
    // A weak law of a narrow step says little, and is apt to fail only in rare cases.
    let is_narrow = context.is_given
        || (!variation.is_typed() && !matches!(kind, Kind::Additive | Kind::Exclusive | Kind::Permutative));
    let mut expectations = vec![Expectation::Same];
    for (leaf, &(own, name)) in shape.leaves.iter().enumerate() {
        // A part of a tuple may follow from another of its type, as when a minimum becomes a maximum.
        let alike = (0..shape.leaves.len())
            .filter(|&from| from != leaf && shape.leaves[from].1 == name && matches!(own, Leaf::Number(_)));
        let (equations, weaker): (Vec<Law>, Vec<Law>) =
            laws(own, context).into_iter().partition(Law::is_equation);
        for from in [leaf].into_iter().chain(alike) {
            expectations.extend(equations.iter().map(|law| Expectation::Leaf {
                leaf,
                from,
                law: law.clone(),
            }));
        }
        expectations.extend(weaker.into_iter().filter(|_| !is_narrow).map(|law| Expectation::Leaf {
            leaf,
            from: leaf,
            law,
        }));
    }
    expectations.extend((shape.is_optional && variation.inserts_argument()).then_some(Expectation::Present));
    expectations
}
