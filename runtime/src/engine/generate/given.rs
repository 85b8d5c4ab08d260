//! The generator for saved regressions.

use std::ops::Range;

use super::{Generator, Recipe};
use crate::draw::Choices;
use crate::engine::{Mode, Stop, Trial, Verdict};
use crate::input::Skip;
use crate::value::Case;

/// How many follow-ups a given source gets. They are enough to move each element of a short list to its front and back.
pub(crate) const FOLLOW_UPS: u64 = 12;

/// One source with several follow-ups. The source may lie outside its domains.
pub(crate) struct Given {
    case: Case,
    rounds: Range<u64>,
    /// Set if a value does not fit the type of its argument.
    pub(crate) has_wrong_type: bool,
}

impl Given {
    /// The case's own operands, if it has any, are used in the first round.
    pub(crate) fn new(case: Case, rounds: Range<u64>) -> Self {
        Self { case, rounds, has_wrong_type: false }
    }
}

impl Generator for Given {
    fn next(&mut self, mode: &mut Mode) -> Option<Recipe> {
        let choices = Choices::Sweep(self.rounds.next()?);
        mode.ignores_domains = true;
        let operands = std::mem::take(&mut self.case.operands);
        Some(Recipe {
            given: Some(Case { arguments: self.case.arguments.clone(), operands }.into()),
            choices,
        })
    }

    fn feedback(&mut self, _: Recipe, trial: &mut Trial, _: &Verdict) {
        self.has_wrong_type = matches!(trial.stop, Some(Stop::Skip(Skip::WRONG_TYPE)));
        // If the steps drew nothing, another round would be the same.
        if self.has_wrong_type || !trial.draws.used {
            self.rounds.end = 0;
        }
    }

    fn origin(&self) -> &'static str {
        "regression"
    }

    fn is_replay(&self) -> bool {
        true
    }
}
