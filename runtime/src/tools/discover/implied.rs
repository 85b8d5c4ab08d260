//! Leaving out the clauses that others imply.

use super::{Clause, FixedOperand, NumberType, StepKind, Transformation, ValuePlace};
use crate::support::{CollectVec, sort_by};
use crate::value::Value;

impl Clause<'_> {
    #[inline]
    pub(super) fn is_implied(&self, all: &[Self]) -> bool {
        self.is_implied_by_parts(all)
            || self.is_implied_by_step(all)
            || self.is_implied_by_operand(all)
            || self.is_implied_by_symmetry(all)
    }

    /// Whether it says that the output never changes.
    #[inline]
    fn is_invariance(&self) -> bool {
        self.expectation.is_empty() && self.guards.is_empty()
    }

    /// The parts of its expectation that `&&` joins.
    #[inline]
    fn conditions(&self) -> impl Iterator<Item = &str> {
        let parts = self.expectation.trim_start_matches("|new| ").split(" && ");
        parts.map(|part| part.trim_start_matches("new "))
    }

    /// Whether `other` has no guard, and expects all that this clause does.
    #[inline]
    fn is_part_of(&self, other: &Self) -> bool {
        other.guards.is_empty() && self.conditions().all(|own| other.conditions().any(|part| part == own))
    }

    /// Whether its step is of this kind, and has no fixed operand.
    #[inline]
    fn is_general(&self, kind: StepKind) -> bool {
        self.transformation.kind == kind && self.transformation.fixed.is_none()
    }

    /// Whether `accepts` holds for a clause with a general step of this kind on the same target.
    #[inline]
    fn has_sibling(&self, all: &[Self], kind: StepKind, accepts: &dyn Fn(&Self) -> bool) -> bool {
        let places = &self.transformation.places;
        all.iter()
            .any(|other| other.is_general(kind) && other.transformation.places == *places && accepts(other))
    }

    /// Whether it follows from applying the same step to each part of its target in turn.
    #[inline]
    fn is_implied_by_parts(&self, all: &[Self]) -> bool {
        let Transformation { kind, places, .. } = self.transformation;
        let mut left: Vec<&ValuePlace> = places.iter().collect_vec();
        // If the other parts change nothing, one part may account for all of the change.
        let mut is_explained = false;
        for other in all.iter().filter(|other| other.is_general(*kind)) {
            let part = &other.transformation.places;
            let is_part = part.len() < places.len() && part.iter().all(|place| left.contains(&place));
            let explains =
                !is_explained && other.expectation == self.expectation && other.guards == self.guards;
            if is_part && (other.is_invariance() || explains || (!self.is_equation && self.is_part_of(other)))
            {
                is_explained |= !other.is_invariance();
                left.retain(|place| !part.contains(place));
            }
        }
        left.is_empty()
    }

    /// Whether it follows from another step on the same target.
    #[inline]
    fn is_implied_by_step(&self, all: &[Self]) -> bool {
        use StepKind::{Additive, DrawnElements, Inclusive, Multiplicative};
        let by = |kind, accepts: &dyn Fn(&Self) -> bool| self.has_sibling(all, kind, accepts);
        let says_as_much = |other: &Self| self.is_part_of(other);
        // Multiplying or negating a single number is the same as adding something to it.
        let places = &self.transformation.places[..];
        let is_number =
            matches!(places, [place] if place.is_single() && NumberType::of(place.type_name).is_some());
        match self.transformation.kind {
            StepKind::Reversed => by(StepKind::Permutative, &says_as_much),
            StepKind::Compositional => by(Inclusive, &says_as_much),
            StepKind::Exclusive => {
                by(Inclusive, &|other| other.is_equation || (other.guards.is_empty() && !self.is_equation))
            }
            Multiplicative | StepKind::Invertive if is_number && by(Additive, &Self::is_invariance) => true,
            Multiplicative => is_number && !self.is_equation && by(Additive, &says_as_much),
            StepKind::Invertive => by(Multiplicative, &|other| other.is_equation && other.guards.is_empty()),
            // The smallest base case that is not constant is enough.
            DrawnElements(2) => by(DrawnElements(1), &|other| !other.is_constant),
            _ => false,
        }
    }

    /// Whether it follows from the same step with any operand, or from adding a divisor of its own amount.
    #[inline]
    fn is_implied_by_operand(&self, all: &[Self]) -> bool {
        let Transformation { kind, places, fixed, .. } = self.transformation;
        let amount = |clause: &Self| match (clause.transformation.kind, &clause.transformation.fixed) {
            (StepKind::Additive, Some(FixedOperand::Literal(Value::Int(n)))) => Some(n.value.magnitude),
            _ => None,
        };
        let is_period = |other: &Self| {
            let divides = amount(self)
                .zip(amount(other))
                .is_some_and(|(own, period)| own > period && own % period == 0);
            divides && other.transformation.places == *places && other.is_invariance()
        };
        let is_general_form = |other: &Self| other.is_equation || self.is_part_of(other);
        fixed.is_some() && (self.has_sibling(all, *kind, &is_general_form) || all.iter().any(is_period))
    }

    /// Whether two arguments can be swapped, and swapping them gives the same clause about earlier arguments.
    #[inline]
    fn is_implied_by_symmetry(&self, all: &[Self]) -> bool {
        let Transformation { kind, places, fixed, .. } = self.transformation;
        let arguments_after_swap = |a: usize, b: usize| {
            let operand = if let Some(FixedOperand::Argument(number)) = fixed { Some(*number) } else { None };
            let used = places.iter().map(|place| place.argument).chain(operand);
            let mut used: Vec<usize> =
                used.map(|own| if own == a || own == b { a + b - own } else { own }).collect_vec();
            // Setting either of two arguments to the other says the same.
            if fixed.is_none() || *kind == StepKind::Assignment {
                sort_by(&mut used, &Ord::cmp);
            }
            used
        };
        let mut swaps = all.iter().filter(|other| other.is_general(StepKind::Swap) && other.is_invariance());
        *kind != StepKind::Swap
            && swaps.any(|swap| match &swap.transformation.places[..] {
                [a, b] if a.is_whole() => {
                    arguments_after_swap(a.argument, b.argument) < arguments_after_swap(0, 0)
                }
                _ => false,
            })
    }
}
