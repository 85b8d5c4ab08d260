//! Checking one real call of a function: measuring its arguments, copying them, and trying each claim on the copy.

use std::any::Any;
use std::cell::Cell;
use std::ops::Range;
use std::time::Duration;

use super::claim::{self, CheckProgress, Ending, Limits};
use super::sampling::Permit;
use super::site::bit;
use super::{Site, Unchecked, stack, violation};
use crate::frontend::{Checks, Request, Wanted};
use crate::input::{Obstacle, STACK_COPIES, Size};
use crate::report::{Failure, Topic};
use crate::support::catch;

/// The most stack that nested values may need, so that the same ones are checked on any thread with room for them.
const MAX_NESTING: usize = 1 << 20;
/// What it costs to copy a value and take a step on it, in an unoptimised build.
const PER_VALUE: Duration = Duration::from_nanos(150);

/// What generated code knows of a function's checks.
pub struct Claims {
    pub checks: Checks,
    /// The size of the returned type, if it can be named.
    pub output_size: usize,
    /// Whether the function can be called while the caller's own output lives, which holds no lock.
    pub allows_two_outputs: bool,
}

pub(super) type Measurer<'a> = dyn Fn(&mut Size) -> bool + 'a;
/// Gives `None` if a value breaks a condition of its type.
pub(super) type Copier<'a> = dyn Fn() -> Option<Box<dyn Any>> + 'a;

/// Gets the number of a claim, its text, and how far its check has come.
type Listener<'a> = dyn FnMut(usize, &dyn Fn() -> String, CheckProgress) + 'a;

/// The stored forms of a real call's arguments, as `Wanted::RealCall` holds them.
pub fn copies<A: 'static>(arguments: A) -> Box<dyn Any> {
    Box::new(Cell::new(Some(arguments)))
}

/// How to check a call whose arguments are small enough.
#[derive(Clone)]
pub(super) struct Plan {
    pub(super) claims: &'static Claims,
    values: usize,
    rounds: Range<u64>,
    waits_for_body: bool,
}

pub(super) fn plan(
    permit: &Permit<'_>,
    claims: &'static Claims,
    measure: &Measurer<'_>,
) -> Result<Plan, Unchecked> {
    let room = stack::room().and_then(|room| room.checked_sub(claims.output_size.checked_mul(STACK_COPIES)?));
    let room = room.ok_or(Unchecked::LowStack)?;
    let mut size = Size::within(room.min(MAX_NESTING));
    measure(&mut size);
    match size.obstacle {
        Some(Obstacle::TooLarge) => return Err(Unchecked::TooLarge),
        Some(Obstacle::TooDeep) if room < MAX_NESTING => return Err(Unchecked::LowStack),
        Some(Obstacle::TooDeep) => return Err(Unchecked::TooDeep),
        Some(Obstacle::NotAnInput) => return Err(Unchecked::NotAnInput),
        None if PER_VALUE * size.values as u32 > permit.time_left() => return Err(Unchecked::NoTime),
        None => {}
    }
    // Only the body can tell how long a check will take. But it would notice a copy that shares an `Rc` with its argument.
    let waits_for_body = permit.is_timed() && claims.allows_two_outputs && !size.is_shared;
    Ok(Plan { claims, values: size.values, rounds: permit.rounds(size.values)?, waits_for_body })
}

impl Plan {
    pub(super) fn copy(self, copy: &Copier<'_>) -> Result<Prepared, Unchecked> {
        let arguments = catch(&mut || copy()).map_err(|_| Unchecked::Panicked)?;
        Ok(Prepared { plan: self, arguments: arguments.ok_or(Unchecked::OutsideDomain)? })
    }
}

/// A call whose arguments have been copied.
pub(super) struct Prepared {
    plan: Plan,
    arguments: Box<dyn Any>,
}

impl Prepared {
    pub(super) fn waits_for_body(&self) -> bool {
        self.plan.waits_for_body
    }

    /// Checks the call in this process. `body` is how long it took, if it has run.
    pub(super) fn check(self, permit: &Permit<'_>, body: Option<Duration>) -> Findings {
        let mut findings = Findings::default();
        self.try_claims(permit, body, &mut |number, text, progress| {
            if let CheckProgress::Ended(ending) = progress {
                findings.add(permit, number, &text(), ending);
            }
        });
        findings
    }

    /// Tries each claim that has not been stopped.
    pub(super) fn try_claims(&self, permit: &Permit<'_>, body: Option<Duration>, tell: &mut Listener<'_>) {
        let Plan { claims, values, rounds, .. } = &self.plan;
        let copying = PER_VALUE * *values as u32;
        let limits = Limits { permit, rounds: rounds.clone(), body: Cell::new(body), copying };
        let (stopped, mut numbers, mut has_panicked) = (permit.stopped(), 0.., false);
        Request::send(claims.checks, Wanted::RealCall(&*self.arguments), &mut |check| {
            let number = numbers.next().unwrap_or(0);
            if stopped & bit(number) == 0 && !has_panicked {
                let text = || Topic { spec: check.spec, claim: check.claim }.claim();
                let ending = claim::check(check, &limits, &mut |progress| tell(number, &text, progress));
                // If the source panics for one claim, it would for each.
                has_panicked = matches!(ending, Ending::PassedOver(Unchecked::Panicked));
                tell(number, &text, CheckProgress::Ended(ending));
            }
        });
    }
}

/// What the claims of one call came to.
#[derive(Default)]
pub(super) struct Findings {
    is_checked: bool,
    /// Why the first claim that was not judged was not.
    cause: Option<Unchecked>,
    /// Each with the number and the text of its claim.
    violations: Vec<(usize, String, Failure)>,
}

impl Findings {
    pub(super) fn add(&mut self, permit: &Permit<'_>, number: usize, text: &str, ending: Ending) {
        match ending {
            Ending::Held => self.is_checked = true,
            Ending::Violated(failure) => {
                self.is_checked = true;
                self.violations.push((number, text.to_owned(), *failure));
            }
            Ending::PassedOver(cause) => _ = self.cause.get_or_insert(cause),
            Ending::Stopped(cause) => {
                permit.stop(number, text, cause);
                self.cause.get_or_insert(cause);
            }
        }
    }

    /// Counts the call, and reports each violation. By default, the first one panics.
    pub(super) fn report(self, site: &Site) {
        site.counts.ended(if self.is_checked {
            Ok(())
        } else {
            Err(self.cause.unwrap_or(Unchecked::Stopped))
        });
        for (number, text, failure) in self.violations {
            violation::report(site, number, &text, &failure);
        }
    }
}
