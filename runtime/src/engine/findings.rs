//! Grouping failing cases by kind, and keeping the simplest of each.

use std::time::Duration;

use super::shrink::is_simpler;
use super::{Classifier, Counterexample, Observer, Policy, SHRINK_TIME, Stop, Until};

/// How many cases of one kind are shrunk, in case a later one shrinks further.
const SHRINKS_OF_A_KIND: usize = 4;
/// How many kinds of failure are enough, and how many cases are if they are not grouped.
const ENOUGH_KINDS: usize = 8;
const ENOUGH_UNGROUPED: usize = 50;

#[derive(Default)]
pub(super) struct Findings {
    /// The simplest case of each kind, and how many of that kind have been shrunk.
    pub(super) kinds: Vec<(Counterexample, usize)>,
    /// The time that went into failures, which the budget does not count.
    pub(super) time_spent: Duration,
}

impl Findings {
    pub(super) fn has_one_like(&self, failure: &Counterexample) -> bool {
        self.kinds.iter().any(|(known, _)| known.is_like(failure))
    }

    pub(super) fn are_enough(&self, policy: Policy) -> bool {
        let enough = if policy.shrink_time.is_some() { ENOUGH_KINDS } else { ENOUGH_UNGROUPED };
        self.kinds.len() >= enough || self.time_spent > 2 * SHRINK_TIME
    }

    pub(super) fn add(
        &mut self,
        failure: Counterexample,
        policy: Policy,
        classifier: &Classifier<'_>,
        observers: &mut [&mut dyn Observer],
    ) {
        if policy.until == Until::BudgetIsSpent {
            return self.kinds.extend(self.kinds.is_empty().then_some((failure, 0)));
        }
        // Once a function is known to be flaky, that explains any other failure too.
        let explains = |(known, _): &(Counterexample, _)| {
            known.is_like(&failure) || matches!(known.stop, Stop::Flaky(_))
        };
        let nth =
            self.kinds.iter().position(explains).filter(|_| policy.shrink_time.is_some()).unwrap_or_else(
                || {
                    observers.iter_mut().for_each(|observer| observer.found(&failure));
                    self.kinds.push((failure.clone(), 0));
                    self.kinds.len() - 1
                },
            );
        let (best, shrinks) = &mut self.kinds[nth];
        let Some(limit) = policy.shrink_time.filter(|_| *shrinks < SHRINKS_OF_A_KIND) else { return };
        let shrunk = classifier.shrink(failure, limit);
        if *shrinks == 0 || is_simpler(&shrunk.evidence.case, &best.evidence.case) {
            *best = shrunk.in_place_of(best);
            observers.iter_mut().for_each(|observer| observer.shrunk(nth, best));
        }
        *shrinks += 1;
    }
}
