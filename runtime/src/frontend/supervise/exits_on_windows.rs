//! Keeping a call of `exit`, on any thread, from looking like a passing run.
//!
//! Windows ends all other threads before it tells a program of an exit, so no watcher is left to name the input.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::fs::File;
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::os::windows::io::{AsRawHandle, FromRawHandle};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

use super::Watch;

const DLL_PROCESS_DETACH: u32 = 0;
const DLL_PROCESS_ATTACH: u32 = 1;
const DLL_THREAD_ATTACH: u32 = 2;
const MESSAGE: &[u8] =
    b"\nmorphcheck: a thread called `exit` before the tests had finished; `isolate` names the input\n";

#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn GetCurrentProcess() -> *mut c_void;
    safe fn GetCurrentThreadId() -> u32;
    fn TerminateProcess(process: *mut c_void, status: u32) -> i32;
    safe fn FlsAlloc(destructor: extern "system" fn(*const c_void)) -> u32;
    fn FlsSetValue(slot: u32, value: *const c_void) -> i32;
}

#[link(name = "ntdll")]
unsafe extern "system" {
    safe fn RtlDllShutdownInProgress() -> u8;
}

/// The loader calls each function in these sections when the process or a thread starts or ends.
#[unsafe(link_section = ".CRT$XLM")]
#[used]
static CALLBACK: extern "system" fn(*mut c_void, u32, *mut c_void) = on_event;

/// Wine does not tell that callback of an exit. It does run the destructor of this slot, for the thread that exits.
static SLOT: OnceLock<u32> = OnceLock::new();
static MAIN_THREAD: AtomicU32 = AtomicU32::new(0);
static RUNNING: AtomicUsize = AtomicUsize::new(0);
static IS_LIBTEST: AtomicBool = AtomicBool::new(false);
static IS_OURS: AtomicBool = AtomicBool::new(false);

/// Notes that the process is a test binary. Its harness exits only from the main thread.
pub(super) fn expect_libtest() {
    IS_LIBTEST.store(true, SeqCst);
}

/// Lets the process exit in peace.
pub(super) fn allow() {
    IS_OURS.store(true, SeqCst);
}

pub(super) fn begin_test(_: &'static Watch) {
    // A linker may drop a section that nothing refers to.
    std::hint::black_box(&CALLBACK);
    SLOT.get_or_init(|| FlsAlloc(on_thread_end));
    fill_slot();
    RUNNING.fetch_add(1, SeqCst);
}

pub(super) fn end_test(_: &Watch) {
    RUNNING.fetch_sub(1, SeqCst);
}

fn fill_slot() {
    if let Some(&slot) = SLOT.get() {
        // SAFETY: the slot is ours, or else an invalid one, which the call refuses. Its destructor ignores the value.
        unsafe { FlsSetValue(slot, std::ptr::dangling()) };
    }
}

extern "system" fn on_event(_: *mut c_void, reason: u32, _: *mut c_void) {
    match reason {
        DLL_PROCESS_ATTACH => MAIN_THREAD.store(GetCurrentThreadId(), SeqCst),
        DLL_THREAD_ATTACH => fill_slot(),
        DLL_PROCESS_DETACH => on_exit(),
        _ => {}
    }
}

extern "system" fn on_thread_end(_: *const c_void) {
    if RtlDllShutdownInProgress() != 0 {
        on_exit();
    }
}

fn on_exit() {
    let is_early = RUNNING.load(SeqCst) > 0 || IS_LIBTEST.load(SeqCst);
    let is_main = MAIN_THREAD.load(SeqCst) == GetCurrentThreadId();
    if is_early && !is_main && !IS_OURS.load(SeqCst) {
        // SAFETY: the handle is only borrowed, as the file is never dropped. A thread that is gone may hold the lock of
        // `stderr`, which this avoids.
        let mut stderr = ManuallyDrop::new(unsafe { File::from_raw_handle(io::stderr().as_raw_handle()) });
        let _ = stderr.write_all(MESSAGE);
        // SAFETY: the handle is that of this process, which is ending anyway.
        unsafe { TerminateProcess(GetCurrentProcess(), 101) };
    }
}
