//! Choosing which case runs next.

mod adaptive;
mod examples;
mod feedback;
mod given;
mod large;
mod random;

use std::rc::Rc;

pub(crate) use adaptive::{Adaptive, CANDIDATES};
pub use examples::ExampleList;
pub(crate) use examples::Stated;
pub(crate) use feedback::Feedback;
pub(crate) use given::{FOLLOW_UPS, Given};
pub(crate) use large::Large;
pub(crate) use random::Random;

use super::{Mode, Trial, Verdict};
use crate::draw::Choices;
use crate::value::Case;

/// How to make one case.
#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    /// The values that are fixed beforehand.
    pub(crate) given: Option<Rc<Case>>,
    /// Where all other values come from.
    pub(crate) choices: Choices,
}

impl Recipe {
    pub(crate) fn replay(case: &Case) -> Self {
        Self { given: Some(Rc::new(case.clone())), choices: Choices::Simplest }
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

    /// How the last case was made, in a word.
    fn origin(&self) -> &'static str {
        "random"
    }

    /// Whether recent cases have shown something new, so that more are worth their time.
    fn is_learning(&self) -> bool {
        false
    }

    /// Whether its cases existed before the search, so that they are reported without a number.
    fn is_replay(&self) -> bool {
        false
    }
}
