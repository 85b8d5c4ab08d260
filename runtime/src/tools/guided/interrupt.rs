//! Ctrl-C ends a slice of `fuzz` as if its time were up, so that it still reports what it found.
#![allow(unsafe_code)]

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

static HAS_COME: AtomicBool = AtomicBool::new(false);

/// To be called in each process of a test: with `isolate`, the one that waits must outlive the one that searches.
pub(crate) fn catch_interrupt() {
    #[cfg(unix)]
    {
        extern "C" fn on_signal(_: std::ffi::c_int) {
            HAS_COME.store(true, Relaxed);
        }
        // SAFETY: the handler has the right type, and only stores to an atomic.
        unsafe { libc::signal(libc::SIGINT, on_signal as *const () as libc::sighandler_t) };
    }
}

pub(super) fn is_interrupted() -> bool {
    HAS_COME.load(Relaxed)
}
