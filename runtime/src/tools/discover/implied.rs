//! Leaving out the clauses that others imply.

use super::clause::Clause;
use super::moves::Kind;
use super::place::Place;
use super::shape::Numeric;
use super::variation::Given;
use crate::support::sort_by;
use crate::value::Value;

/// Whether a clause of this kind on these places, whose operand is drawn, `says` so.
fn any(all: &[Clause<'_>], kind: Kind, places: &[Place], says: &dyn Fn(&Clause<'_>) -> bool) -> bool {
    all.iter().any(|other| {
        other.variation.kind == kind
            && other.variation.given.is_none()
            && other.variation.places == places
            && says(other)
    })
}

impl Clause<'_> {
    fn is_same(&self) -> bool {
        self.expectation.is_empty() && self.guards.is_empty()
    }

    fn says_all(&self) -> bool {
        self.is_equation && self.guards.is_empty()
    }

    /// What its expectation says, part by part.
    fn conditions(&self) -> impl Iterator<Item = &str> {
        self.expectation
            .trim_start_matches("|new| ")
            .split(" && ")
            .map(|part| part.trim_start_matches("new "))
    }

    /// Whether the other, which has no guard, expects all that this one does.
    fn agrees(&self, other: &Clause<'_>) -> bool {
        other.guards.is_empty() && self.conditions().all(|own| other.conditions().any(|stated| stated == own))
    }

    /// Whether the others say all that it does.
    pub(super) fn is_implied(&self, all: &[Self]) -> bool {
        self.is_implied_by_parts(all)
            || self.is_implied_by_step(all)
            || self.is_implied_by_operand(all)
            || self.is_mirrored(all)
    }

    /// By the same step on each part of its target in turn.
    fn is_implied_by_parts(&self, all: &[Self]) -> bool {
        let mut left: Vec<&Place> = self.variation.places.iter().collect();
        // If the rest changes nothing, one part may account for all of the change.
        let mut is_explained = false;
        for other in all
            .iter()
            .filter(|other| other.variation.kind == self.variation.kind && other.variation.given.is_none())
        {
            let part = &other.variation.places;
            let is_part =
                part.len() < self.variation.places.len() && part.iter().all(|place| left.contains(&place));
            let explains =
                !is_explained && other.expectation == self.expectation && other.guards == self.guards;
            if is_part && (other.is_same() || explains || (!self.is_equation && self.agrees(other))) {
                is_explained |= !other.is_same();
                left.retain(|place| !part.contains(place));
            }
        }
        left.is_empty()
    }

    /// By another step on the same target.
    fn is_implied_by_step(&self, all: &[Self]) -> bool {
        let places = &self.variation.places[..];
        let by = |kind, says: &dyn Fn(&Clause<'_>) -> bool| any(all, kind, places, says);
        let agrees = |other: &Clause<'_>| self.agrees(other);
        // To multiply one number is to add to it.
        let is_number =
            matches!(places, [place] if place.is_single() && Numeric::of(place.type_name).is_some());
        let is_ignored = || is_number && by(Kind::Additive, &|other| other.is_same());
        match self.variation.kind {
            Kind::Reversed => by(Kind::Permutative, &agrees),
            Kind::Compositional => by(Kind::Inclusive, &agrees),
            Kind::Exclusive => by(Kind::Inclusive, &|other| {
                other.is_equation || (other.guards.is_empty() && !self.is_equation)
            }),
            Kind::Multiplicative => {
                is_ignored() || (is_number && !self.is_equation && by(Kind::Additive, &agrees))
            }
            Kind::Invertive => is_ignored() || by(Kind::Multiplicative, &|other| other.says_all()),
            // The smallest case that is not constant is enough.
            Kind::Few(2) => by(Kind::Few(1), &|other| !other.is_constant),
            _ => false,
        }
    }

    /// By the same step with any operand, or with a term that divides its own.
    fn is_implied_by_operand(&self, all: &[Self]) -> bool {
        let (kind, places) = (self.variation.kind, &self.variation.places[..]);
        let term = |clause: &Self| match &clause.variation.given {
            Some(Given::Literal(Value::Int(n))) if clause.variation.kind == Kind::Additive => {
                Some(n.value.magnitude)
            }
            _ => None,
        };
        let is_period = |other: &Self| {
            let divides =
                term(self).zip(term(other)).is_some_and(|(own, period)| own > period && own % period == 0);
            divides && other.variation.places == places && other.is_same()
        };
        self.variation.given.is_some()
            && (any(all, kind, places, &|other| other.is_equation || self.agrees(other))
                || all.iter().any(is_period))
    }

    /// By a clause that has earlier arguments in their places, where the two can be swapped.
    fn is_mirrored(&self, all: &[Self]) -> bool {
        if self.variation.kind == Kind::Swap {
            return false;
        }
        let arguments = |image: &dyn Fn(usize) -> usize| {
            let mut targets: Vec<usize> =
                self.variation.places.iter().map(|place| image(place.argument)).collect();
            if let Some(Given::Argument(number)) = self.variation.given {
                targets.push(image(number));
            }
            // To set either of two arguments to the other says the same.
            if self.variation.given.is_none() || self.variation.kind == Kind::Assignment {
                sort_by(&mut targets, &Ord::cmp);
            }
            targets
        };
        all.iter().any(|swap| match &swap.variation.places[..] {
            [a, b] if swap.variation.kind == Kind::Swap && a.is_whole() && swap.is_same() => {
                let (a, b) = (a.argument, b.argument);
                arguments(&|own| {
                    if own == a {
                        b
                    } else if own == b {
                        a
                    } else {
                        own
                    }
                }) < arguments(&|own| own)
            }
            _ => false,
        })
    }
}
