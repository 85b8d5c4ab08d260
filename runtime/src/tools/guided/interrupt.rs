//! Ctrl-C ends a slice of `fuzz` as if its time were up, so that it still reports what it found.
#![allow(unsafe_code)]

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Each process of a test must call this: with `isolate`, the process that waits must outlive the one that searches.
pub(crate) fn catch_interrupt() {
    #[cfg(unix)]
    {
        extern "C" fn on_signal(_: std::ffi::c_int) {
            IS_INTERRUPTED.store(true, Relaxed);
        }
        // SAFETY: the handler has the right type, and only stores to an atomic.
        unsafe { libc::signal(libc::SIGINT, on_signal as *const () as libc::sighandler_t) };
    }
}

pub(super) fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Relaxed)
}
