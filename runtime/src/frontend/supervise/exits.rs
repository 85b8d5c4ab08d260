//! Keeping a call of `exit`, on any thread, from looking like a passing run.
//!
//! The exiting thread is paused in a handler. If it is not one that runs cases, nothing says which test started it. But
//! that test's call most likely waits for it, and so stands still while the other tests go on.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_int;
use std::io::Write;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, TryLockError};
use std::time::Duration;
use std::{io, ptr, thread};

use super::{Watch, signals};
use crate::support::{CollectVec, lock};

// These stand in for signal numbers.
/// The function called `exit`.
pub(super) const IN_CALL: c_int = -1;
/// Another thread called `exit`, and only this test stood still.
pub(super) const DURING_CALL: c_int = -2;
/// Another thread called `exit`, and no input can be blamed.
pub(super) const DURING_TEST: c_int = -3;

/// Whether a call stands still is judged in turns of this length. More turns are taken while several calls do.
const TURN: Duration = Duration::from_millis(200);
const MAX_TURNS: usize = 10;

/// The tests that are being watched. An exit keeps the lock until the process ends, so none can finish meanwhile.
static RUNNING: Mutex<Vec<&'static Watch>> = Mutex::new(Vec::new());
static IS_LIBTEST: AtomicBool = AtomicBool::new(false);

thread_local!(static IS_OURS: Cell<bool> = const { Cell::new(false) });

/// Notes that the process is a test binary. Its harness exits only from the main thread.
pub(super) fn expect_libtest() {
    IS_LIBTEST.store(true, SeqCst);
}

/// Lets this thread exit in peace.
pub(super) fn allow() {
    IS_OURS.set(true);
}

pub(super) fn begin_test(watch: &'static Watch) {
    lock(&RUNNING).push(watch);
}

/// Returns when the test may finish, or its watch shows a crash.
pub(super) fn end_test(watch: &Watch) {
    while watch.crash().is_none() {
        match RUNNING.try_lock() {
            Ok(mut running) => return running.retain(|other| !ptr::eq(*other, watch)),
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(1)),
            Err(TryLockError::Poisoned(_)) => RUNNING.clear_poison(),
        }
    }
}

pub(super) extern "C" fn on_exit() {
    if IS_OURS.get() || signals::is_forked() {
        return;
    }
    if signals::pause_if_watched(IN_CALL) {
        fail();
    }
    let is_main = is_main_thread();
    if is_main == Some(true) {
        return;
    }
    let running = lock(&RUNNING);
    if !running.is_empty() {
        match standing_still(&running)[..] {
            [] => signals::pause(&running, DURING_TEST),
            [one] => signals::pause(&[one], DURING_CALL),
            ref several => signals::pause(several, DURING_TEST),
        }
        fail();
    }
    if is_main == Some(false) && IS_LIBTEST.load(SeqCst) {
        let _ =
            io::stderr().write_all(b"\nmorphcheck: a thread called `exit` before the tests had finished\n");
        fail();
    }
}

fn standing_still(running: &[&'static Watch]) -> Vec<&'static Watch> {
    let mut still = running.iter().map(|&watch| (watch, watch.state())).collect_vec();
    for _ in 0..MAX_TURNS {
        thread::sleep(TURN);
        still.retain(|&(watch, state)| watch.state() == state && !super::watch::is_idle(state));
        if still.len() <= 1 {
            break;
        }
    }
    still.into_iter().map(|(watch, _)| watch).collect_vec()
}

/// Ends the process as a failed test does. A handler cannot learn the status that `exit` was given.
fn fail() -> ! {
    // SAFETY: `_exit` has no preconditions, and unlike `exit` it may be called from a handler of `exit`.
    unsafe { libc::_exit(101) }
}

/// `None` on a system that does not tell.
#[allow(unreachable_code, clippy::unnecessary_wraps, reason = "each system uses one of the three answers")]
fn is_main_thread() -> Option<bool> {
    #[cfg(any(target_os = "linux", target_os = "android"))]
    // SAFETY: these calls take no arguments, and only read the IDs of the thread and the process.
    return Some(unsafe { libc::syscall(libc::SYS_gettid) == libc::c_long::from(libc::getpid()) });
    #[cfg(target_vendor = "apple")]
    // SAFETY: the call takes no arguments, and only reads a flag of the thread.
    return Some(unsafe { libc::pthread_main_np() } == 1);
    None
}
