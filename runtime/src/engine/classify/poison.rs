//! Telling a panic on a lock that was already poisoned from one that the case itself caused.

use super::Classifier;
use crate::engine::{Counterexample, Mode, Stop};
use crate::support::original_panics;

impl Classifier<'_> {
    /// Whether the case only met a lock that an earlier panic had poisoned, so that its input is not to blame.
    pub(in crate::engine) fn met_poison(&self, failure: &Counterexample) -> bool {
        // A case that poisons a lock of its own has to panic first, each time that it runs.
        let runs_without_a_panic_of_its_own = || {
            let before = original_panics();
            self.runner.replay(&failure.evidence.case, Mode::OUTPUTS);
            original_panics() == before
        };
        failure.stop.is_poison() && (0..3).any(|_| runs_without_a_panic_of_its_own())
    }
}

impl Stop {
    pub(super) fn is_poison(&self) -> bool {
        matches!(self, Self::Panic(panic) if panic.is_poison())
    }
}
