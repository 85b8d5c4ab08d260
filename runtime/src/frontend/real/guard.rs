//! The one statement that goes before an annotated function's body.
//!
//! Every call in a debug build pays for `enter` and for the drop, so they touch the thread-local once and through
//! a plain pointer: unoptimised, each `Cell` or `LocalKey` method is a chain of calls.
#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::ptr;
use std::thread::LocalKey;

use super::sampling::{CallRate, Permit, SharedState};
use super::{find_violation, violation};
use crate::frontend::{Checks, Request, RuntimeMode, Settings};
use crate::support::is_in_case;
use crate::value::Value;

/// What one thread knows of one function.
#[derive(Debug)]
pub struct ThreadState(UnsafeCell<Counters>);

#[derive(Clone, Copy, Debug)]
struct Counters {
    /// Whether the function is running. Recursive calls are not checked.
    inside: bool,
    /// How many calls go by before the next is considered.
    skip: u32,
    pace: CallRate,
}

impl ThreadState {
    /// A thread that has not called the function.
    #[allow(clippy::new_without_default, reason = "only generated code makes one")]
    pub const fn new() -> Self {
        Self(UnsafeCell::new(Counters { inside: false, skip: 0, pace: CallRate::START }))
    }
}

/// Lives for as long as one call of the function.
#[derive(Debug)]
pub struct CallGuard {
    /// Null in a recursive call. The pointer also keeps the guard on its thread.
    state: *mut Counters,
    /// Whether `consider` should be called.
    pub due: bool,
}

impl CallGuard {
    /// Begins a call.
    pub fn enter(local: &'static LocalKey<ThreadState>) -> Self {
        let Ok(state) = local.try_with(|local| local.0.get()) else {
            return Self { state: ptr::null_mut(), due: false };
        };
        // SAFETY: the state is this thread's own, and no reference to it lasts beyond a block like this one.
        let known = unsafe { &mut *state };
        if known.inside {
            return Self { state: ptr::null_mut(), due: false };
        }
        known.inside = true;
        if known.skip == 0 {
            return Self { state, due: true };
        }
        known.skip -= 1;
        Self { state, due: false }
    }

    /// Leave to check the call, if it is one of those to check. `in_test` is `cfg!(test)` of the function's crate.
    pub fn turn<'a>(&self, site: &'a SharedState, in_test: bool) -> Option<Permit<'a>> {
        if self.state.is_null() || is_in_case() || std::thread::panicking() {
            return None;
        }
        // A check must be able to catch the panics of its follow-ups.
        let is_on = cfg!(panic = "unwind") && Settings::runtime_mode() != RuntimeMode::Off;
        // SAFETY: as in `enter`; the state is copied out, and written back before any user code runs.
        let mut state = unsafe { *self.state };
        let (turn, skip) = if is_on { site.turn(&mut state.pace, in_test) } else { (None, u32::MAX) };
        // SAFETY: as above.
        unsafe { *self.state = Counters { skip, ..state } };
        turn
    }

    /// Checks the claims of a function on this call, if it is its turn.
    ///
    /// # Panics
    /// On a violation, unless the program has asked for something else.
    #[track_caller]
    pub fn consider(
        &self,
        site: &SharedState,
        in_test: bool,
        checks: Checks,
        arguments: &dyn Fn() -> Option<Vec<Value>>,
    ) {
        let Some(turn) = self.turn(site, in_test) else { return };
        let Some(arguments) = arguments() else { return };
        let (settled, mut bits, mut violations) = (site.settled(), 1_u64, Vec::new());
        Request::send(checks, None, &mut |check| {
            // Each of the first 64 claims has a bit.
            let claim = bits;
            bits <<= 1;
            if settled & claim == 0 {
                violations.extend(
                    find_violation(check, &arguments, turn.rounds.clone()).map(|found| (claim, found)),
                );
            }
        });
        for (claim, failure) in &violations {
            violation::report(failure, &|| site.settle(*claim));
        }
    }
}

impl Drop for CallGuard {
    #[inline(always)]
    fn drop(&mut self) {
        if self.state as usize != 0 {
            // SAFETY: as in `enter`. A thread-local outlives every call on its thread, and the guard ends with one.
            unsafe { (*self.state).inside = false };
        }
    }
}

/// Declares what a function needs for its guard.
#[doc(hidden)]
#[macro_export]
macro_rules! __guard_statics {
    () => {
        static __MORPHCHECK_SITE: $crate::__private::SharedState = $crate::__private::SharedState::new();
        $crate::__private::thread_local! {
            static __MORPHCHECK_LOCAL: $crate::__private::ThreadState = const { $crate::__private::ThreadState::new() };
        }
    };
}
pub use __guard_statics as guard_statics;
