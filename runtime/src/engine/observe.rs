//! Following a search without changing its course.

use super::{Classifier, Counterexample};

/// Is told when the cases of a [`Search`](super::Search) run and how they end, on the thread that runs them.
///
/// It gets the values of failing cases only, as a passing case records none.
pub(crate) trait Observer {
    /// False if it needs none of the next three events, which cost time in each case.
    fn follows_each_case(&self) -> bool {
        true
    }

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
