//! Pausing a thread that crashes, until its input has been reported.
//!
//! A signal handler can do almost nothing safely. This one stores a number for the watching thread and sleeps.
//! Then the process ends as it would have.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_int;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::{mem, process, ptr};

use super::{Watch, exits};
use crate::engine::CrashKind;

/// Where x86 traps with `SIGILL`, Arm does with `SIGTRAP`.
const SIGNALS: [c_int; 6] =
    [libc::SIGABRT, libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGTRAP, libc::SIGFPE];
/// The most sleeps of 10 ms in the handler. The watcher may be stuck on a lock that the crashed thread holds.
const MAX_SLEEPS: u32 = 500;

thread_local!(static WATCH: Cell<Option<&'static Watch>> = const { Cell::new(None) });

/// The ID of the process that installed the handlers.
static PROCESS: AtomicU32 = AtomicU32::new(0);

/// The handlers that ours replaced.
static PREVIOUS: OnceLock<[libc::sigaction; SIGNALS.len()]> = OnceLock::new();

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
        PROCESS.store(process::id(), SeqCst);
        // SAFETY: the callback has the right type, and touches nothing that is gone by the time of `exit`.
        unsafe { libc::atexit(exits::on_exit) };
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

/// Whether this is a forked child, which has the handlers but not the watchers.
pub(super) fn is_forked() -> bool {
    PROCESS.load(SeqCst) != process::id()
}

/// Returns whether this thread is watched.
pub(super) fn pause_if_watched(signal: c_int) -> bool {
    let Ok(Some(watch)) = WATCH.try_with(Cell::take) else { return false };
    pause(&[watch], signal);
    true
}

/// Tells these watchers of a crash, and waits until they have reported it.
pub(super) fn pause(watches: &[&Watch], signal: c_int) {
    watches.iter().for_each(|watch| watch.signal.store(signal, SeqCst));
    for _ in 0..MAX_SLEEPS {
        if watches.iter().all(|watch| watch.crash().is_none()) {
            break;
        }
        // SAFETY: with no descriptors, `poll` only sleeps; and unlike `sleep` it may be called in a handler.
        unsafe { libc::poll(ptr::null_mut(), 0, 10) };
    }
}

extern "C" fn on_signal(signal: c_int, _: *mut libc::siginfo_t, _: *mut libc::c_void) {
    if !is_forked() {
        pause_if_watched(signal);
    }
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

/// How a process ended, given its signal.
pub(super) fn crash(signal: c_int) -> (CrashKind, String) {
    let (kind, how) = match signal {
        exits::IN_CALL => (CrashKind::Exit, "it called `exit`"),
        exits::DURING_CALL => (CrashKind::Exit, "another thread called `exit` during this call"),
        exits::DURING_TEST => (
            CrashKind::Exit,
            "another thread called `exit` during this test; another test may have started it",
        ),
        libc::SIGSEGV | libc::SIGBUS => (CrashKind::BadAccess, "a stack overflow, or a bad memory access"),
        libc::SIGABRT => (CrashKind::Other, "an abort (SIGABRT)"),
        libc::SIGILL => (CrashKind::Other, "a trap, or an illegal instruction (SIGILL)"),
        libc::SIGTRAP => (CrashKind::Other, "a trap (SIGTRAP)"),
        libc::SIGKILL => (CrashKind::Other, "it was killed (SIGKILL), perhaps for lack of memory"),
        _ => return (CrashKind::Other, format!("signal {signal}")),
    };
    (kind, how.to_owned())
}
