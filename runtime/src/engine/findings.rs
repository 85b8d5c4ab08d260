//! What a search does with failing cases: it groups them by kind, and keeps the simplest of each.

use std::time::Instant;

use super::shrink::is_simpler;
use super::{Counterexample, Observer, SHRINK_TIME, Search, Stop, Until};
use crate::support::CollectVec;

/// How many cases of one kind are shrunk, in case a later one shrinks further.
const MAX_SHRINKS: usize = 4;
/// [`Until::EnoughFailures`] ends at this many kinds of failure, or at this many cases if they are not grouped.
const MAX_KINDS: usize = 8;
const MAX_UNGROUPED: usize = 50;

type Observers<'a> = [&'a mut dyn Observer];

impl Search<'_> {
    /// Takes the failing case with this number. An overflow is shrunk first, and may then be excused.
    pub(super) fn fail(&mut self, case: Counterexample, number: u64, observers: &mut Observers<'_>) {
        if self.classifier.met_poison(&case) {
            // No observer hears of it, so that the innocent input is not saved. An earlier failure says enough.
            if !self.has_failed() && !self.runner.is_real {
                self.failures.push((Counterexample::without_input(case.stop), 0));
            }
            self.is_poisoned = true;
            return;
        }
        let mut failure = match self.unless_huge_overflow(case) {
            Ok(failure) => failure,
            Err(excuse) => return self.excuse(excuse),
        };
        self.tally.cases += 1;
        failure.found_at = number;
        let started = Instant::now();
        observers.iter_mut().for_each(|observer| observer.failed(&failure, &self.classifier));
        if self.policy.until != Until::BudgetIsSpent {
            self.group_and_shrink(failure, observers);
        } else if self.failures.is_empty() {
            self.failures.push((failure, 0));
        }
        self.failure_time += started.elapsed();
    }

    fn group_and_shrink(&mut self, failure: Counterexample, observers: &mut Observers<'_>) {
        // Once a function is known to be flaky, that explains any other failure too.
        let explains = |old: &Counterexample| old.is_like(&failure) || matches!(old.stop, Stop::Flaky(_));
        let known = self.policy.shrink_time.and(self.failures.iter().position(|(old, _)| explains(old)));
        let nth = known.unwrap_or(self.failures.len());
        if known.is_none() {
            observers.iter_mut().for_each(|observer| observer.found(&failure));
            self.failures.push((failure.clone(), 0));
        }
        let (best, shrinks) = &mut self.failures[nth];
        let Some(limit) = self.policy.shrink_time.filter(|_| *shrinks < MAX_SHRINKS) else { return };
        let started = Instant::now();
        let shrunk = self.classifier.shrink(failure, limit);
        if *shrinks == 0 || is_simpler(&shrunk.evidence.case, &best.evidence.case) {
            *best = shrunk.in_place_of(best);
            observers.iter_mut().for_each(|observer| observer.shrunk(nth, best));
        }
        // Another try seldom gains enough to be worth seconds.
        *shrinks = if started.elapsed() > limit / 5 { MAX_SHRINKS } else { *shrinks + 1 };
    }

    pub(crate) fn first_failure(&self) -> Option<&Counterexample> {
        self.failures.first().map(|(failure, _)| failure)
    }

    pub(crate) fn has_failed(&self) -> bool {
        !self.failures.is_empty()
    }

    /// Whether the policy has the failures that it wants.
    pub(crate) fn is_over(&self) -> bool {
        let enough = if self.policy.shrink_time.is_some() { MAX_KINDS } else { MAX_UNGROUPED };
        match self.policy.until {
            _ if self.is_poisoned => true,
            Until::FirstFailure => self.has_failed(),
            Until::EnoughFailures => self.failures.len() >= enough || self.failure_time > 2 * SHRINK_TIME,
            Until::BudgetIsSpent => false,
        }
    }

    /// The simplest case of each kind of failure, in the order in which they were found.
    pub(crate) fn into_failures(self) -> Vec<Counterexample> {
        self.failures.into_iter().map(|(failure, _)| self.classifier.note_rounding(failure)).collect_vec()
    }
}
