//! The one statement that goes before an annotated function's body.
//!
//! Every call in a debug build pays for `enter` and for the drop, so they touch the thread-local once and through
//! a plain pointer: unoptimised, each `Cell` or `LocalKey` method is a chain of calls. The guard is small, as each
//! level of a recursion holds one.
#![allow(unsafe_code)]

use std::cell::{Cell, UnsafeCell};
use std::mem::ManuallyDrop;
use std::ptr;
use std::thread::LocalKey;

use super::call::{self, Claims, Copier, Measurer, Prepared};
use super::invariants::{self, Invariants};
use super::sampling::{Permit, Sample};
use super::{Runtime, Site, Unchecked, interrupt, stats};
use crate::frontend::{RuntimeMode, RuntimeSettings};
use crate::support::is_in_case;

/// A check of a real call must also be able to catch panics.
const CAN_CHECK: bool = crate::support::CAN_RUN && cfg!(panic = "unwind");

/// What one thread knows of one function. It has no destructor, and so lasts for as long as the thread runs any code.
pub struct ThreadState {
    flags: UnsafeCell<Flags>,
    /// How many calls were to be skipped when a call was last considered.
    skipped: Cell<u32>,
    sample: Sample,
    /// The check that waits for the running call to return. The guard always takes it out again.
    waiting: ManuallyDrop<Cell<Option<Waiting>>>,
}

struct Flags {
    /// Whether the function is running. Recursive calls are not checked.
    is_inside: bool,
    /// Whether a check is running, which is then what calls the function.
    is_checking: bool,
    has_waiting: bool,
    /// How many calls go by before the next is considered.
    skip: u32,
}

/// A check that goes on once the body has run.
struct Waiting {
    permit: Permit<'static>,
    /// `None` for invariants.
    call: Option<Prepared>,
}

impl ThreadState {
    #[allow(clippy::new_without_default, reason = "only generated code makes one")]
    pub const fn new() -> Self {
        let flags =
            UnsafeCell::new(Flags { is_inside: false, is_checking: false, has_waiting: false, skip: 0 });
        Self {
            flags,
            skipped: Cell::new(0),
            sample: Sample::new(),
            waiting: ManuallyDrop::new(Cell::new(None)),
        }
    }

    fn set(&self, change: impl FnOnce(&mut Flags)) {
        // SAFETY: the state is this thread's own. No reference to the flags lasts while any other code runs.
        change(unsafe { &mut *self.flags.get() });
    }

    /// Counts this call, and gives permission to check it if it is in the sample.
    fn permit(&'static self, site: &'static Site) -> Option<Permit<'static>> {
        if is_in_case() || std::thread::panicking() {
            return None;
        }
        let settings =
            CAN_CHECK.then(RuntimeSettings::get).filter(|settings| settings.mode != RuntimeMode::Off);
        let Some(settings) = settings else {
            self.set(|flags| flags.skip = u32::MAX);
            return None;
        };
        site.list();
        let (permit, mut skip) = self.sample.permit(site);
        if settings.prints_stats {
            stats::print_at_exit();
            skip = 0;
        }
        self.set(|flags| flags.skip = skip);
        site.counts.saw(1 + u64::from(self.skipped.replace(skip)));
        if site.runtime == Runtime::TakesLock && permit.is_some() {
            site.counts.ended(Err(Unchecked::TakesLock));
            return None;
        }
        permit
    }

    fn wait(&self, permit: Permit<'static>, call: Option<Prepared>) {
        permit.charge();
        self.waiting.set(Some(Waiting { permit, call }));
        self.set(|flags| flags.has_waiting = true);
    }

    fn take_waiting(&self) -> Option<Waiting> {
        self.set(|flags| flags.has_waiting = false);
        self.waiting.take()
    }

    /// Runs a check, and then reports what it found. By default, a violation panics.
    fn check(&self, permit: Permit<'_>, run: impl FnOnce(&Permit<'_>) -> call::Findings) {
        self.set(|flags| flags.is_checking = true);
        let (findings, site) = (run(&permit), permit.site);
        self.set(|flags| flags.is_checking = false);
        drop(permit);
        findings.report(site);
    }
}

/// Lives for as long as one call of the function.
pub struct CallGuard {
    /// Null in a recursive call. The pointer also keeps the guard on its thread.
    state: *const ThreadState,
    /// Whether the call is to be considered for a check.
    pub due: bool,
}

impl CallGuard {
    pub fn enter(local: &'static LocalKey<ThreadState>) -> Self {
        let Ok(state) = local.try_with(|local| &raw const *local) else {
            return Self { state: ptr::null(), due: false };
        };
        // SAFETY: as in `ThreadState::set`. The reference is not used once `poll` is called.
        let flags = unsafe { &mut *(*state).flags.get() };
        if flags.is_inside {
            if flags.is_checking {
                interrupt::poll();
            }
            return Self { state: ptr::null(), due: false };
        }
        flags.is_inside = true;
        if flags.skip == 0 {
            return Self { state, due: true };
        }
        flags.skip -= 1;
        Self { state, due: false }
    }

    fn state(&self) -> Option<&'static ThreadState> {
        // SAFETY: the state lasts as long as this thread, and no reference to it can reach another, as it is not `Sync`.
        unsafe { self.state.as_ref() }
    }

    /// Checks the claims of a function on this call, now or when it returns, if it is in the sample.
    pub fn consider(
        &self,
        site: &'static Site,
        claims: &'static Claims,
        measure: &Measurer<'_>,
        copy: &Copier<'_>,
    ) {
        let Some(state) = self.state() else { return };
        let Some(permit) = state.permit(site) else { return };
        let plan = match call::plan(&permit, claims, measure) {
            Ok(plan) => plan,
            Err(cause) => return site.counts.ended(Err(cause)),
        };
        #[cfg(unix)]
        if site.runtime == Runtime::Isolated {
            return state.check(permit, |permit| super::isolated::check_claims(permit, &plan, copy));
        }
        match plan.copy(copy) {
            Ok(call) if call.waits_for_body() => state.wait(permit, Some(call)),
            Ok(call) => state.check(permit, |permit| call.check(permit, None)),
            Err(cause) => site.counts.ended(Err(cause)),
        }
    }

    /// Call this before a method with the object, and before a constructor with `None`.
    pub fn before(&self, site: &'static Site, object: Option<&dyn Invariants>) {
        let Some(state) = self.state() else { return };
        let Some(permit) = state.permit(site) else { return };
        match invariants::hold_before(&permit, object) {
            Ok(()) => state.wait(permit, None),
            Err(cause) => site.counts.ended(Err(cause)),
        }
    }

    /// Checks the invariants of the object, if [`Self::before`] chose to.
    pub fn after(&self, object: Option<&dyn Invariants>) {
        let Some(state) = self.state() else { return };
        if let (Some(Waiting { permit, .. }), Some(object)) = (state.take_waiting(), object) {
            permit.lap();
            state.check(permit, |permit| invariants::check_after(permit, object));
        }
    }

    /// Runs the check that has waited for the body, and ends the call even if that panics.
    #[cold]
    fn finish(&self) {
        let _ends_the_call = Self { state: self.state, due: false };
        let Some(state) = self.state() else { return };
        let Some(Waiting { permit, call }) = state.take_waiting() else { return };
        let body = permit.lap();
        match call {
            Some(call) if !std::thread::panicking() => {
                state.check(permit, |permit| call.check(permit, Some(body)));
            }
            _ => permit.site.counts.ended(Err(Unchecked::Panicked)),
        }
    }
}

impl Drop for CallGuard {
    #[inline(always)]
    fn drop(&mut self) {
        if self.state as usize != 0 {
            // SAFETY: as in `ThreadState::set`. The reference is not used once `finish` is called.
            let flags = unsafe { &mut *(*self.state).flags.get() };
            if flags.has_waiting { self.finish() } else { flags.is_inside = false }
        }
    }
}

/// Declares what a function needs for its guard.
#[doc(hidden)]
#[macro_export]
macro_rules! __guard_statics {
    ($name:expr, $line:expr, $runtime:ident) => {
        static __MORPHCHECK_SITE: $crate::__private::Site = $crate::__private::Site::new(
            $name,
            (::core::file!(), $line),
            $crate::__private::Runtime::$runtime,
            ::core::cfg!(test),
            |failure| ::core::panic!("{}\n", failure),
        );
        $crate::__private::thread_local! {
            static __MORPHCHECK_LOCAL: $crate::__private::ThreadState = const { $crate::__private::ThreadState::new() };
        }
    };
}
pub use __guard_statics as guard_statics;
