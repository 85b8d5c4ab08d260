//! Ending a follow-up that recurses too deeply or for too long.
//!
//! A running function cannot be stopped from outside. But each recursive call passes its guard, which can unwind.

use std::cell::Cell;
use std::time::{Duration, Instant};

use super::{Unchecked, stack};

/// The clock is read once in this many calls.
const CLOCK_EVERY: u32 = 1024;

#[derive(Clone, Copy)]
struct Watchpoint {
    /// The lowest address that the stack may reach.
    floor: usize,
    deadline: Option<Instant>,
    calls: u32,
    cause: Option<Unchecked>,
}

thread_local!(static CURRENT: Cell<Option<Watchpoint>> = const { Cell::new(None) });

/// Runs a case, and also returns the cause if it was interrupted.
pub(super) fn within<T>(limit: Option<Duration>, case: impl FnOnce() -> T) -> (T, Option<Unchecked>) {
    let deadline = limit.map(|limit| Instant::now() + limit);
    CURRENT.set(Some(Watchpoint { floor: stack::floor(), deadline, calls: 0, cause: None }));
    let result = case();
    (result, CURRENT.take().and_then(|watchpoint| watchpoint.cause))
}

/// Unwinds if the running case has gone too far.
pub(super) fn poll() {
    let Some(mut watchpoint) = CURRENT.get() else { return };
    watchpoint.calls = (watchpoint.calls + 1) % CLOCK_EVERY;
    if stack::position() < watchpoint.floor {
        watchpoint.cause = Some(Unchecked::LowStack);
    } else if watchpoint.calls == 0 && watchpoint.deadline.is_some_and(|deadline| Instant::now() > deadline) {
        watchpoint.cause = Some(Unchecked::SlowFollowUp);
    }
    CURRENT.set(Some(watchpoint));
    if watchpoint.cause.is_some() && !std::thread::panicking() {
        // Not `panic!`, whose hook needs much stack and might print.
        std::panic::resume_unwind(Box::new("a runtime check of morphcheck was interrupted"));
    }
}
