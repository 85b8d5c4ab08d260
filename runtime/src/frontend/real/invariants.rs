//! The invariants of a type with `#[sequences]`, around real calls of its methods.

use super::sampling::SharedState;
use super::violation;
use crate::report::{Failure, FailureKind};
use crate::support::catch;

/// A type whose invariants are checked around real calls.
pub trait Invariants {
    /// The text of the first that is false.
    fn broken(&self) -> Option<&'static str>;
}

/// Asks whether an object breaks an invariant. A part cannot know whether its type has any.
#[derive(Debug)]
pub struct InvariantProbe<'a, T>(pub &'a T);

impl<T: Invariants> InvariantProbe<'_, T> {
    /// It has some.
    pub fn probed(self) -> Option<&'static str> {
        catch(&mut || self.0.broken()).unwrap_or(Some("..., which panicked"))
    }
}

/// Reports an invariant that a real call of `method` has broken.
///
/// # Panics
/// Unless the program has asked for something else.
#[track_caller]
pub fn report_broken(site: &SharedState, method: &str, invariant: Option<&str>) {
    if let Some(invariant) = invariant.filter(|_| site.settled() == 0) {
        let message = format!("`invariant({invariant})` does not hold after a real call of `{method}`");
        violation::report(&Failure::without_input(FailureKind::Invariant, message), &|| site.settle(1));
    }
}
