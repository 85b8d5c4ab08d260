//! The invariants of a type with `#[sequences]`, around real calls of its methods.

use super::call::Findings;
use super::claim::Ending;
use super::sampling::Permit;
use super::{Runtime, Unchecked, stack};
use crate::report::{Failure, FailureKind};
use crate::support::catch;

/// A type whose invariants are checked around real calls.
pub trait Invariants {
    /// Where they are checked. A `part` cannot know that, so it is asked of the type.
    fn runtime(&self) -> Runtime;

    /// The text of the first invariant that is false.
    fn broken(&self) -> Option<&'static str>;
}

/// The text of the invariant that the object breaks, found in this process.
pub(super) fn broken(object: &dyn Invariants) -> Result<Option<String>, Unchecked> {
    match catch(&mut || object.broken()) {
        Ok(broken) => Ok(broken.map(str::to_owned)),
        Err(panic) if panic.is_borrow_conflict() => Err(Unchecked::TakesLock),
        Err(panic) if panic.is_poison() => Err(Unchecked::Panicked),
        Err(_) => Ok(Some("..., which panicked".to_owned())),
    }
}

/// As [`broken`], in the place that the type and the method's own block allow.
fn evaluate(permit: &Permit<'_>, object: &dyn Invariants) -> Result<Option<String>, Unchecked> {
    if permit.stopped() != 0 {
        return Err(Unchecked::Stopped);
    }
    if permit.time_left().is_zero() {
        return Err(Unchecked::NoTime);
    }
    stack::room().ok_or(Unchecked::LowStack)?;
    match (object.runtime(), permit.site.runtime) {
        #[cfg(unix)]
        (Runtime::Isolated, _) | (_, Runtime::Isolated) => super::isolated::broken_invariant(permit, object),
        (Runtime::InProcess, Runtime::InProcess) => broken(object),
        _ => Err(Unchecked::TakesLock),
    }
}

/// It is an error unless the call can be blamed if an invariant is false after it.
pub(super) fn hold_before(permit: &Permit<'_>, object: Option<&dyn Invariants>) -> Result<(), Unchecked> {
    let broken = object.map_or(Ok(None), |object| evaluate(permit, object))?;
    broken.map_or(Ok(()), |_| Err(Unchecked::AlreadyBroken))
}

pub(super) fn check_after(permit: &Permit<'_>, object: &dyn Invariants) -> Findings {
    let ending = match evaluate(permit, object) {
        Ok(None) => Ending::Held,
        Ok(Some(invariant)) => {
            let message =
                format!("`invariant({invariant})` does not hold after a real call of `{}`", permit.site.name);
            Ending::Violated(Box::new(Failure::without_input(FailureKind::Invariant, message)))
        }
        Err(cause) => Ending::PassedOver(cause),
    };
    let mut findings = Findings::default();
    findings.add(permit, 0, TEXT, ending);
    findings
}

/// What the invariants are called where they count as one claim.
pub(super) const TEXT: &str = "the invariants";
