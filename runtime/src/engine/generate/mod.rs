//! Choosing which case runs next.

mod adaptive;
mod given;
mod random;

pub(crate) use adaptive::{Adaptive, CANDIDATES};
pub(crate) use given::{FOLLOW_UPS, Given};
pub(crate) use random::Random;

use super::{Mode, Trial, Verdict};
use crate::draw::Choices;
use crate::value::Case;

/// How to make one case.
#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    /// The values that are fixed beforehand.
    pub(crate) given: Option<Case>,
    /// Where all other values come from.
    pub(crate) choices: Choices,
}

impl Recipe {
    pub(crate) fn replay(case: &Case) -> Self {
        Self { given: Some(case.clone()), choices: Choices::Simplest }
    }

    /// The random case with this number.
    pub(crate) fn drawn(index: u64) -> Self {
        Self { given: None, choices: Choices::Random(index) }
    }
}

/// Supplies the cases of a [`Search`](super::Search). For each case, its methods are called in this order.
pub(crate) trait Generator {
    /// The next case, or `None` when there are no more. `mode` is [`Mode::FAST`], unless the generator needs more.
    fn next(&mut self, mode: &mut Mode) -> Option<Recipe>;

    /// A verdict in place of the classifier's, for a generator that is not looking for ordinary failures.
    fn judge(&mut self, _recipe: &Recipe, _trial: &mut Trial) -> Option<Verdict> {
        None
    }

    /// Lets the generator learn from the case.
    fn feedback(&mut self, _recipe: Recipe, _trial: &mut Trial, _verdict: &Verdict) {}

    /// Whether its cases existed before the search, so that they are reported without a number.
    fn is_replay(&self) -> bool {
        false
    }
}
