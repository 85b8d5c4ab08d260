//! Pausing a thread that crashes, until its input has been reported.
//!
//! A signal handler can do almost nothing safely. This one stores a number for the watching thread and sleeps.
//! Then the process ends as it would have.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_int;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::{mem, ptr};

use super::Watch;

const SIGNALS: [c_int; 5] = [libc::SIGABRT, libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE];
/// Stands in for a signal number when the function called `exit`.
const EXITED: c_int = -1;
/// The most sleeps of 10 ms in the handler. The watcher may be stuck on a lock that the crashed thread holds.
const MAX_SLEEPS: u32 = 500;

thread_local!(static WATCH: Cell<Option<&'static Watch>> = const { Cell::new(None) });

/// The handlers that ours replaced.
static PREVIOUS: OnceLock<[libc::sigaction; 5]> = OnceLock::new();

/// While this lives, a crash of its thread waits for the watcher. It holds the watch that it replaced.
pub(super) struct Reporting(Option<&'static Watch>);

impl Reporting {
    pub(super) fn to(watch: &'static Watch) -> Self {
        install_handlers();
        Self(WATCH.replace(Some(watch)))
    }
}

impl Drop for Reporting {
    fn drop(&mut self) {
        WATCH.set(self.0);
    }
}

fn install_handlers() {
    PREVIOUS.get_or_init(|| {
        // SAFETY: the callback has the right type, and touches nothing that is gone by the time of `exit`.
        unsafe { libc::atexit(on_exit) };
        SIGNALS.map(|signal| {
            // SAFETY: all zeros is a valid `sigaction`, both pointers are to live values, and the handler has the
            // type that `SA_SIGINFO` asks for.
            unsafe {
                let [mut ours, mut previous]: [libc::sigaction; 2] = mem::zeroed();
                ours.sa_sigaction = on_signal as *const () as libc::sighandler_t;
                // The standard library gives each thread a spare stack, for when its own has overflowed.
                ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
                libc::sigaction(signal, &raw const ours, &raw mut previous);
                previous
            }
        })
    });
}

/// Returns whether this thread is watched.
fn wait_for_watcher(signal: c_int) -> bool {
    let Ok(Some(watch)) = WATCH.try_with(Cell::take) else { return false };
    watch.signal.store(signal, SeqCst);
    for _ in 0..MAX_SLEEPS {
        if watch.crash().is_none() {
            break;
        }
        // SAFETY: with no descriptors, `poll` only sleeps; and unlike `sleep` it may be called in a handler.
        unsafe { libc::poll(ptr::null_mut(), 0, 10) };
    }
    true
}

extern "C" fn on_signal(signal: c_int, _: *mut libc::siginfo_t, _: *mut libc::c_void) {
    wait_for_watcher(signal);
    let previous =
        PREVIOUS.get().zip(SIGNALS.iter().position(|&known| known == signal)).map(|(all, at)| &all[at]);
    // SAFETY: these calls are async-signal-safe, and the action is one that the system gave for this signal. On
    // return the bad access recurs, or `abort` raises the signal again, and meets that action.
    unsafe {
        match previous {
            Some(previous) => _ = libc::sigaction(signal, previous, ptr::null_mut()),
            None => _ = libc::signal(signal, libc::SIG_DFL),
        }
        // A bad access must recur by itself, or the standard library could not recognise a stack overflow.
        if !matches!(signal, libc::SIGSEGV | libc::SIGBUS) {
            libc::raise(signal);
        }
    }
}

extern "C" fn on_exit() {
    if wait_for_watcher(EXITED) {
        // SAFETY: `_exit` ends the process at once. An `exit(0)` must not look like a passing run.
        unsafe { libc::_exit(101) }
    }
}

/// Describes how a process ended, given its signal.
pub(super) fn describe(signal: c_int) -> String {
    match signal {
        EXITED => "it called `exit`".to_owned(),
        libc::SIGABRT => "an abort (SIGABRT)".to_owned(),
        libc::SIGSEGV | libc::SIGBUS => "a stack overflow, or a bad memory access".to_owned(),
        libc::SIGKILL => "it was killed (SIGKILL), perhaps for lack of memory".to_owned(),
        _ => format!("signal {signal}"),
    }
}
