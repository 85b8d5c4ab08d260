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
pub struct ThreadState(UnsafeCell<Counters>);

#[derive(Clone, Copy)]
struct Counters {
    /// Whether the function is running. Recursive calls are not checked.
    inside: bool,
    /// How many calls go by before the next is considered.
    skip: u32,
    rate: CallRate,
}

impl ThreadState {
    #[allow(clippy::new_without_default, reason = "only generated code makes one")]
    pub const fn new() -> Self {
        Self(UnsafeCell::new(Counters { inside: false, skip: 0, rate: CallRate::START }))
    }
}

/// Lives for as long as one call of the function.
pub struct CallGuard {
    /// Null in a recursive call. The pointer also keeps the guard on its thread.
    state: *mut Counters,
    /// Whether `consider` should be called.
    pub due: bool,
}

impl CallGuard {
    pub fn enter(local: &'static LocalKey<ThreadState>) -> Self {
        let Ok(state) = local.try_with(|local| local.0.get()) else {
            return Self { state: ptr::null_mut(), due: false };
        };
        // SAFETY: the state is this thread's own, and no reference to it lasts beyond a block like this one.
        let counters = unsafe { &mut *state };
        if counters.inside {
            return Self { state: ptr::null_mut(), due: false };
        }
        counters.inside = true;
        if counters.skip == 0 {
            return Self { state, due: true };
        }
        counters.skip -= 1;
        Self { state, due: false }
    }

    /// Permission to check this call, if it is in the sample. `in_test` is `cfg!(test)` in the function's crate.
    pub fn permit<'a>(&self, shared: &'a SharedState, in_test: bool) -> Option<Permit<'a>> {
        if self.state.is_null() || is_in_case() || std::thread::panicking() {
            return None;
        }
        // A check must be able to catch the panics of its follow-ups.
        let is_on = cfg!(panic = "unwind") && Settings::runtime_mode() != RuntimeMode::Off;
        // SAFETY: as in `enter`; the state is copied out, and written back before any user code runs.
        let mut state = unsafe { *self.state };
        let (permit, skip) = if is_on { shared.permit(&mut state.rate, in_test) } else { (None, u32::MAX) };
        // SAFETY: as in `enter`.
        unsafe { *self.state = Counters { skip, ..state } };
        permit
    }

    /// Checks the claims of a function on this call, if it is in the sample. By default, a violation panics.
    #[track_caller]
    pub fn consider(
        &self,
        shared: &SharedState,
        in_test: bool,
        checks: Checks,
        arguments: &dyn Fn() -> Option<Vec<Value>>,
    ) {
        let Some(permit) = self.permit(shared, in_test) else { return };
        let Some(arguments) = arguments() else { return };
        let (silenced, mut bits, mut violations) = (shared.silenced(), 1_u64, Vec::new());
        Request::send(checks, None, &mut |check| {
            // Each of the first 64 claims has a bit.
            let claim = bits;
            bits <<= 1;
            if silenced & claim == 0
                && let Some(failure) = find_violation(check, &arguments, permit.rounds.clone())
            {
                violations.push((claim, failure));
            }
        });
        while !violations.is_empty() {
            let (claim, failure) = violations.remove(0);
            violation::report(&failure, &|| shared.silence(claim));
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
