//! The generator for inputs that already exist: real calls, and saved regressions.

use super::{Generator, Recipe};
use crate::value::Case;

/// How many follow-ups bring each element of a short input to each end.
pub(crate) const SWEEP: u64 = 12;

/// One source with several follow-ups.
pub(crate) struct Given {
    case: Case,
    rounds: std::ops::Range<u64>,
}

impl Given {
    /// The case's own operands, if it has any, serve in the first round.
    pub(crate) fn new(case: Case, rounds: std::ops::Range<u64>) -> Self {
        Self { case, rounds }
    }
}

impl Generator for Given {
    fn next(&mut self) -> Option<Recipe> {
        let given = Case {
            arguments: self.case.arguments.clone(),
            operands: std::mem::take(&mut self.case.operands),
        };
        Some(Recipe { given: Some(given), index: Some(self.rounds.next()?), foreign: true })
    }

    fn drew_nothing(&mut self) {
        self.rounds.end = 0;
    }
}
