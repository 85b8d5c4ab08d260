//! The invariants of a type with `#[sequences]`, around real calls of its methods.

use super::sampling::SharedState;
use super::violation;
use crate::report::{Failure, FailureKind};
use crate::support::catch;

/// A type whose invariants are checked around real calls.
pub trait Invariants {
    /// The text of the first invariant that is false.
    fn broken(&self) -> Option<&'static str>;
}

/// Finds the invariant that an object breaks. It is a probe, as a `part` cannot know whether its type has invariants.
pub struct InvariantProbe<'a, T>(pub &'a T);

impl<T: Invariants> InvariantProbe<'_, T> {
    pub fn probed(self) -> Option<&'static str> {
        catch(&mut || self.0.broken()).unwrap_or(Some("..., which panicked"))
    }
}

/// Reports an invariant that a real call of `method` has broken. By default, that panics.
#[track_caller]
pub fn report_broken(shared: &SharedState, method: &str, invariant: Option<&str>) {
    if let Some(invariant) = invariant.filter(|_| shared.silenced() == 0) {
        let message = format!("`invariant({invariant})` does not hold after a real call of `{method}`");
        violation::report(&Failure::without_input(FailureKind::Invariant, message), &|| shared.silence(1));
    }
}
