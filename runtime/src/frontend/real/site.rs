//! What all threads know of one annotated function.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Once, OnceLock};

use super::sampling::Pause;
use super::stats::Counts;
use crate::report::Failure;

/// Where the checks of a function run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    InProcess,
    /// `runtime = isolate`
    Isolated,
    /// Nowhere, as a clause takes a lock that the caller may hold.
    TakesLock,
}

pub struct Site {
    pub(super) name: &'static str,
    pub(super) place: (&'static str, u32),
    pub(super) runtime: Runtime,
    /// `cfg!(test)` in the function's crate.
    pub(super) is_in_test: bool,
    /// Panics with a violation, so that the panic's location is the function's.
    pub(super) panic: fn(&Failure) -> !,
    pub(super) pause: Pause,
    pub(super) counts: Counts,
    /// A bit for each claim that is no longer tried.
    stopped: AtomicU64,
    listed: Once,
    next: OnceLock<&'static Site>,
}

/// The functions that have been called, as a linked list. It does not allocate, as an allocator may be among them.
static FIRST: OnceLock<&'static Site> = OnceLock::new();

impl Site {
    pub const fn new(
        name: &'static str,
        place: (&'static str, u32),
        runtime: Runtime,
        is_in_test: bool,
        panic: fn(&Failure) -> !,
    ) -> Self {
        Self {
            name,
            place,
            runtime,
            is_in_test,
            panic,
            pause: Pause::new(),
            counts: Counts::new(),
            stopped: AtomicU64::new(0),
            listed: Once::new(),
            next: OnceLock::new(),
        }
    }

    /// Adds the function to [`Self::all`], once.
    pub(super) fn list(&'static self) {
        self.listed.call_once(|| {
            let mut link = &FIRST;
            while link.set(self).is_err() {
                link = &link.wait().next;
            }
        });
    }

    pub(super) fn all() -> impl Iterator<Item = &'static Self> {
        std::iter::successors(FIRST.get().copied(), |site| site.next.get().copied())
    }

    pub(super) fn stopped(&self) -> u64 {
        self.stopped.load(Relaxed)
    }

    /// Stops further checks of a claim. Returns whether it had not been stopped before.
    pub(super) fn stop(&self, claim: usize) -> bool {
        self.stopped.fetch_or(bit(claim), Relaxed) & bit(claim) == 0
    }
}

/// Claims from the 64th on share a bit.
pub(super) fn bit(claim: usize) -> u64 {
    1 << claim.min(63)
}
