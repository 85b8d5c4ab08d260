//! Linked into each program that `fuzz` and `reach` build. Forwards each block and comparison to the morphcheck
//! library.
#![cfg(target_os = "linux")]
#![allow(unsafe_code, missing_docs, reason = "these are the functions that LLVM calls")]

use std::ffi::c_int;
use std::slice;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

type OnBlock = extern "C" fn(u32);
type OnNumbers = extern "C" fn(u64, u64, u32);
type OnBytes = unsafe extern "C" fn(*const u8, *const u8, usize);

static LIBRARY: OnceLock<(OnBlock, OnNumbers, OnBytes)> = OnceLock::new();
static BLOCKS: AtomicU32 = AtomicU32::new(0);

/// The morphcheck library calls this to register its callbacks. Returns the number of blocks.
#[unsafe(no_mangle)]
pub extern "C" fn morphcheck_trace_1(block: OnBlock, numbers: OnNumbers, bytes: OnBytes) -> u32 {
    LIBRARY.get_or_init(|| (block, numbers, bytes));
    BLOCKS.load(Relaxed)
}

/// # Safety
/// `start..end` must be the array of guards, as it is when LLVM's constructor calls this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __sanitizer_cov_trace_pc_guard_init(start: *mut u32, end: *mut u32) {
    // SAFETY: the caller guarantees the range, and no instrumented code has run yet.
    let guards = unsafe { slice::from_raw_parts_mut(start, (end.addr() - start.addr()) / 4) };
    BLOCKS.store(guards.len() as u32, Relaxed);
    guards.iter_mut().zip(0..).for_each(|(guard, number)| *guard = number);
}

#[unsafe(no_mangle)]
pub extern "C" fn __sanitizer_cov_trace_pc_guard(guard: &u32) {
    if let Some((on_block, ..)) = LIBRARY.get() {
        on_block(*guard);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn __sanitizer_cov_pcs_init(_start: *const usize, _end: *const usize) {}

#[unsafe(no_mangle)]
pub extern "C" fn __sanitizer_cov_cfs_init(_start: *const usize, _end: *const usize) {}

fn compared(a: u64, b: u64, width: u32) {
    if let Some((_, on_numbers, _)) = LIBRARY.get() {
        on_numbers(a, b, width);
    }
}

macro_rules! comparisons {
    ($($plain:ident $constant:ident $t:ty;)*) => {$(
        #[unsafe(no_mangle)]
        pub extern "C" fn $plain(a: $t, b: $t) {
            compared(a.into(), b.into(), <$t>::BITS);
        }

        #[unsafe(no_mangle)]
        pub extern "C" fn $constant(a: $t, b: $t) {
            $plain(a, b);
        }
    )*};
}

comparisons! {
    __sanitizer_cov_trace_cmp1 __sanitizer_cov_trace_const_cmp1 u8;
    __sanitizer_cov_trace_cmp2 __sanitizer_cov_trace_const_cmp2 u16;
    __sanitizer_cov_trace_cmp4 __sanitizer_cov_trace_const_cmp4 u32;
    __sanitizer_cov_trace_cmp8 __sanitizer_cov_trace_const_cmp8 u64;
}

/// # Safety
/// `table` must hold the number of cases, their width, and then the cases, as it does when LLVM passes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn __sanitizer_cov_trace_switch(value: u64, table: *const u64) {
    // SAFETY: the caller guarantees the layout of `table`.
    let (width, cases) = unsafe { (*table.add(1), slice::from_raw_parts(table.add(2), *table as usize)) };
    // The cases are sorted. Reporting the nearest one on each side is enough to guide the search to the rest.
    let above = cases.partition_point(|&case| case <= value);
    for case in [cases.get(above), cases[..above].iter().rfind(|&&case| case < value)] {
        compared(value, *case.unwrap_or(&value), width.clamp(1, 64) as u32);
    }
}

macro_rules! wrap {
    ($($wrapper:ident $real:ident;)*) => {$(
        unsafe extern "C" {
            fn $real(a: *const u8, b: *const u8, length: usize) -> c_int;
        }

        /// # Safety
        /// The requirements of `memcmp` apply.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $wrapper(a: *const u8, b: *const u8, length: usize) -> c_int {
            // SAFETY: the caller guarantees that both pointers are valid for `length` bytes.
            unsafe {
                if let (Some((.., on_bytes)), 1..) = (LIBRARY.get(), length) {
                    on_bytes(a, b, length);
                }
                $real(a, b, length)
            }
        }
    )*};
}

wrap! {
    __wrap_memcmp __real_memcmp;
    __wrap_bcmp __real_bcmp;
}
