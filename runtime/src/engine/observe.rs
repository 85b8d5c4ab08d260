//! The two ways to follow a search without changing its course.

use std::fmt::Debug;

use super::{Classifier, Counterexample, Recipe};

/// Is told when the cases of a [`Search`](super::Search) run and how they end, on the thread that runs them.
///
/// It gets the values of failing cases only, as a passing case records none.
pub(crate) trait Observer {
    /// A case from the generator is about to run.
    fn before_case(&mut self) {}

    /// The case has run, and has not been classified yet.
    fn after_case(&mut self) {}

    fn passed(&mut self) {}

    /// The case has failed. The time that this takes is not charged to the budget.
    fn failed(&mut self, _failure: &Counterexample, _classifier: &Classifier<'_>) {}

    /// A new kind of failure has been found, and is about to be shrunk, which may hang or crash.
    fn found(&mut self, _failure: &Counterexample) {}

    /// There is a simpler case of the `nth` kind of failure that was found.
    fn shrunk(&mut self, _nth: usize, _failure: &Counterexample) {}
}

/// Is told whose code is running in every run of a case, also while shrinking, so that it can notice one that never ends.
pub(crate) trait Monitor: Debug {
    /// The number of the case that the search has reached.
    fn count_cases(&self, number: u64);

    /// A run begins, with [`Activity::Drawing`]. `ignores_domains` comes from the run's [`Mode`](super::Mode).
    fn begin(&self, recipe: &Recipe, ignores_domains: bool);

    fn enter(&self, activity: Activity);

    /// The number of the call that a sequence has reached.
    fn count_calls(&self, number: u64);
}

/// A coarser [`Phase`](super::Phase): just enough to know how far a case can safely be run again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Activity {
    /// morphcheck's own code, between cases.
    Idle,
    Drawing,
    Clause,
    Source,
    FollowUp,
}
