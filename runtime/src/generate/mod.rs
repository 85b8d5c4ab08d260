//! The first stage: making cases.
//!
//! A [`Source`] holds the randomness and the [`Theme`] of one case, and draws scalars and lengths. [`Draws`]
//! sits on top of it, and can replay and record. A [`Generator`] says which case comes next.

mod adaptive;
mod draws;
mod floats;
mod given;
mod integers;
mod random;
mod source;
mod text;
mod theme;
mod vary;

pub(crate) use adaptive::{Adaptive, CANDIDATES};
pub use draws::Draws;
pub(crate) use given::{Given, SWEEP};
pub(crate) use integers::Width;
pub(crate) use random::Random;
pub use source::Source;
pub use theme::Constants;
pub(crate) use theme::{Hints, Order, Theme};

use crate::value::Case;

/// How to make one case.
#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    /// What is fixed beforehand.
    pub(crate) given: Option<Case>,
    /// The number of the random case that supplies the rest. Without one, the rest is as simple as can be.
    pub(crate) index: Option<u64>,
    /// Whether the arguments come from outside the test, and so may lie outside their domains. The index then
    /// counts follow-ups, which are small and take each position in turn.
    pub(crate) foreign: bool,
}

impl Recipe {
    /// Exactly this case.
    pub(crate) fn replay(case: &Case) -> Self {
        Self { given: Some(case.clone()), index: None, foreign: false }
    }

    /// The random case with this number.
    pub(crate) fn drawn(index: u64) -> Self {
        Self { given: None, index: Some(index), foreign: false }
    }
}

/// Chooses the cases of a test.
pub(crate) trait Generator {
    /// The next case, or `None` when there are no more.
    fn next(&mut self) -> Option<Recipe>;

    /// Whether the generator would like to see the follow-up of the case that it just gave.
    fn wants_follow_up(&self) -> bool {
        false
    }

    /// Whether it learns from what the function executes.
    fn is_traced(&self) -> bool {
        false
    }

    /// If so: says that the case that it just gave has run.
    fn ran(&mut self, _recipe: Recipe, _has_passed: bool) {}

    /// Says that the steps drew nothing for a foreign case, so that another round would be the same.
    fn drew_nothing(&mut self) {}

    /// Hands over that follow-up, which passed.
    fn passed(&mut self, _follow_up: Case) {}
}
