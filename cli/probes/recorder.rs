//! Linked into each instrumented program to count how often each basic block runs.
//!
//! If `MORPHCHECK_COVERAGE` names a folder, the program writes three files there, which `src/coverage/trace.rs` reads.
//! `<key>.program` holds the program's path. `<key>.counts` is memory-mapped, so it survives however the process ends.
//! `<key>.log` holds records of 32-bit words: a tag, a length, and that many words of data.
#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

use std::ffi::{c_int, c_ulong, c_void};
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicUsize};
use std::{env, ptr, slice};

/// Record tag: the return addresses on the stack at a panic, abort or hang, innermost first.
const STACK: u32 = 1;
/// Record tag: a generated case begins, and the counts were reset.
const BEGIN: u32 = 2;
/// Record tag: a generated case has ended. The data is each block that it ran, with its count.
const END: u32 = 3;
/// Record tag: whether the last generated case passed.
const VERDICT: u32 = 4;

const MAX_FRAMES: usize = 96;
const SIGABRT: c_int = 6;
/// The signal that the subcommand sends to a test that hangs.
const SIGXCPU: c_int = 24;

unsafe extern "C" {
    static __ehdr_start: u8;
    fn _Unwind_Backtrace(each: extern "C" fn(*mut c_void, *mut c_void) -> c_int, data: *mut c_void) -> c_int;
    fn _Unwind_GetIP(frame: *mut c_void) -> usize;
    fn mmap(at: *mut c_void, len: usize, access: c_int, flags: c_int, file: c_int, from: i64) -> *mut c_void;
    safe fn getauxval(key: c_ulong) -> c_ulong;
    safe fn pause() -> c_int;
    safe fn raise(signal: c_int) -> c_int;
    fn signal(signal: c_int, handler: Option<extern "C" fn(c_int)>) -> usize;
}

unsafe extern "C-unwind" {
    fn __real__Unwind_RaiseException(exception: *mut c_void) -> c_int;
}

struct Recorder {
    counts: &'static [AtomicU32],
    /// The blocks with a non-zero count, so that a case does not have to scan all blocks.
    touched: &'static [AtomicU32],
    log: File,
}

static RECORDER: OnceLock<Recorder> = OnceLock::new();
/// A raw pointer to `Recorder::counts`, because the per-block callback must be fast.
static COUNTS: AtomicPtr<AtomicU32> = AtomicPtr::new(ptr::null_mut());
static TOUCHED: AtomicUsize = AtomicUsize::new(0);

fn image_base() -> usize {
    (&raw const __ehdr_start).addr()
}

impl Recorder {
    fn open(folder: &Path, blocks: usize) -> Option<Self> {
        let program = env::current_exe().ok()?;
        let key = BuildHasherDefault::<DefaultHasher>::default().hash_one(&program);
        let path = |extension: &str| folder.join(format!("{key:x}.{extension}"));
        let counts = File::options().read(true).append(true).create(true).open(path("counts")).ok()?;
        counts.set_len(blocks as u64 * 4).ok()?;
        let log = File::options().append(true).create(true).open(path("log")).ok()?;
        fs::write(path("program"), program.as_os_str().as_bytes()).ok()?;
        // SAFETY: this asks for a new, shared, writable mapping of a file that is long enough.
        let mapped = unsafe { mmap(ptr::null_mut(), blocks * 4, 3, 1, counts.as_raw_fd(), 0) };
        // SAFETY: the mapping is aligned, holds `blocks` words, and is never removed.
        let counts =
            (mapped.addr() != usize::MAX).then(|| unsafe { slice::from_raw_parts(mapped.cast(), blocks) })?;
        Some(Self { counts, touched: (0..blocks).map(|_| AtomicU32::new(0)).collect::<Vec<_>>().leak(), log })
    }

    /// Writes a record with a single `write`, so that records from different threads or processes do not interleave.
    fn write(&self, record: &[u32]) {
        // SAFETY: any initialised words can be read as bytes.
        let bytes = unsafe { slice::from_raw_parts(record.as_ptr().cast(), size_of_val(record)) };
        let _ = (&self.log).write_all(bytes);
    }

    fn touched(&self) -> impl Iterator<Item = u32> {
        self.touched.iter().take(TOUCHED.load(Relaxed)).map(|block| block.load(Relaxed))
    }
}

/// Numbers the blocks from 1. A block whose guard stays 0 is not counted.
///
/// # Safety
/// `start..end` must be the array of guards, as it is when LLVM's constructor calls this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __sanitizer_cov_trace_pc_guard_init(start: *mut u32, end: *mut u32) {
    // Skip shared libraries: each has its own copy of this probe, and the subcommand does not read their tables.
    let is_program = (getauxval(3) as usize).wrapping_sub(image_base()) < 4096;
    if RECORDER.get().is_some() || !is_program {
        return;
    }
    // SAFETY: the caller guarantees the range, and no instrumented code has run yet.
    let guards = unsafe { slice::from_raw_parts_mut(start, (end.addr() - start.addr()) / 4) };
    let folder = env::var_os("MORPHCHECK_COVERAGE");
    let Some(recorder) = folder.and_then(|folder| Recorder::open(folder.as_ref(), guards.len())) else {
        return;
    };
    COUNTS.store(RECORDER.get_or_init(|| recorder).counts.as_ptr().cast_mut(), Relaxed);
    for (guard, number) in guards.iter_mut().zip(1..) {
        *guard = number;
    }
    // SAFETY: the handlers only walk the stack and write to a file.
    unsafe {
        signal(SIGABRT, Some(on_abort));
        signal(SIGXCPU, Some(on_hang));
    }
}

/// Counts a block, except during a panic, when it only runs to format the message or to drop values.
#[unsafe(no_mangle)]
pub extern "C" fn __sanitizer_cov_trace_pc_guard(guard: &u32) {
    if *guard == 0 || std::thread::panicking() {
        return;
    }
    // SAFETY: a guard is only non-zero once `COUNTS` has an element for it.
    let count = unsafe { &*COUNTS.load(Relaxed).add(*guard as usize - 1) };
    // Racing threads may lose increments, but a count never goes back to zero.
    let before = count.load(Relaxed);
    count.store(before.saturating_add(1), Relaxed);
    if before == 0 {
        touch(*guard - 1);
    }
}

#[cold]
fn touch(block: u32) {
    if let Some(slot) =
        RECORDER.get().and_then(|recorder| recorder.touched.get(TOUCHED.fetch_add(1, Relaxed)))
    {
        slot.store(block, Relaxed);
    }
}

/// Does nothing, because the subcommand reads the table of blocks from the executable.
#[unsafe(no_mangle)]
pub extern "C" fn __sanitizer_cov_pcs_init(_start: *const usize, _end: *const usize) {}

/// Does nothing, because the subcommand reads the control flow table from the executable.
#[unsafe(no_mangle)]
pub extern "C" fn __sanitizer_cov_cfs_init(_start: *const usize, _end: *const usize) {}

/// Logs the call stack, to show which blocks only ran in part. Signal handlers call this, so it must not allocate.
fn log_stack() {
    extern "C" fn each(frame: *mut c_void, record: *mut c_void) -> c_int {
        // SAFETY: the unwinder passes a live frame, and the pointer to `record` from the call below.
        let (address, record) =
            unsafe { (_Unwind_GetIP(frame), &mut *record.cast::<[u32; MAX_FRAMES + 2]>()) };
        if let Ok(offset) = u32::try_from(address.wrapping_sub(image_base())) {
            record[2 + record[1] as usize] = offset;
            record[1] += 1;
        }
        c_int::from(record[1] as usize == MAX_FRAMES)
    }
    let Some(recorder) = RECORDER.get() else { return };
    let mut record = [0; MAX_FRAMES + 2];
    record[0] = STACK;
    // SAFETY: `each` casts the pointer back to the type of `record`.
    unsafe { _Unwind_Backtrace(each, (&raw mut record).cast()) };
    recorder.write(&record[..2 + record[1] as usize]);
}

/// Logs the stack before unwinding starts. The linker's `--wrap` redirects calls here.
///
/// # Safety
/// The requirements of `_Unwind_RaiseException` apply.
#[unsafe(no_mangle)]
pub unsafe extern "C-unwind" fn __wrap__Unwind_RaiseException(exception: *mut c_void) -> c_int {
    log_stack();
    // SAFETY: the caller meets the requirements of the real function.
    unsafe { __real__Unwind_RaiseException(exception) }
}

extern "C" fn on_abort(number: c_int) {
    log_stack();
    // SAFETY: this restores the default action.
    unsafe { signal(number, None) };
    raise(number);
}

/// Logs the stack and never returns, so the signal stays blocked in this thread and the next one reaches another
/// thread.
extern "C" fn on_hang(_: c_int) {
    log_stack();
    loop {
        pause();
    }
}

/// The morphcheck library calls this when a generated case begins (0), ends (1), has passed (2) or has failed (3).
#[unsafe(no_mangle)]
pub extern "C" fn morphcheck_case_1(event: u32) {
    static HAS_BEGUN: AtomicBool = AtomicBool::new(false);
    let Some(recorder) = RECORDER.get() else { return };
    match event {
        0 => {
            // Before the first case, clear all counts: another process may have written to the same file.
            if !HAS_BEGUN.swap(true, Relaxed) {
                recorder.counts.iter().for_each(|count| count.store(0, Relaxed));
            }
            recorder.touched().for_each(|block| recorder.counts[block as usize].store(0, Relaxed));
            TOUCHED.store(0, Relaxed);
            recorder.write(&[BEGIN, 0]);
        }
        1 => {
            let mut record = vec![END, 0];
            record.extend(
                recorder.touched().flat_map(|block| [block, recorder.counts[block as usize].load(Relaxed)]),
            );
            record[1] = record.len() as u32 - 2;
            recorder.write(&record);
        }
        _ => recorder.write(&[VERDICT, 1, u32::from(event == 2)]),
    }
}
