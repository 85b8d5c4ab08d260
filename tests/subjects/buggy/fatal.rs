//! Calls that never return.

use std::hint::black_box;

use morphcheck::metamorphic;

fn spin() -> u8 {
    loop {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
}

fn overflow_the_stack(depth: u64) -> u64 {
    if black_box(false) { 0 } else { black_box(overflow_the_stack(depth + 1)) + 1 }
}

#[metamorphic(n in 0..100, timeout = 0.3)]
fn hangs(n: u8) -> u8 {
    if n > 40 { spin() } else { n }
}

#[metamorphic(n in 0..40, additive(n, 100), timeout = 0.3)]
fn follow_up_hangs(n: u8) -> u8 {
    if n > 40 { spin() } else { 0 }
}

#[metamorphic(n in 0..100)]
fn aborts(n: u8) -> u8 {
    if n > 40 { std::process::abort() } else { n }
}

#[metamorphic(n in 0..100)]
fn recurses(n: u8) -> u64 {
    if n > 40 { overflow_the_stack(0) } else { 0 }
}

#[metamorphic(n in 0..100)]
fn exits(n: u8) -> u8 {
    if n > 40 { std::process::exit(0) } else { n }
}

/// Runs the instruction that the compiler emits for a trap.
#[cfg(unix)]
#[allow(unsafe_code)]
#[metamorphic(n in 0..100)]
fn traps(n: u8) {
    if n > 40 {
        // SAFETY: the instruction only raises a signal.
        #[cfg(target_arch = "aarch64")]
        unsafe {
            std::arch::asm!("brk #1")
        };
        // SAFETY: `raise` has no preconditions.
        unsafe { libc::raise(libc::SIGTRAP) };
    }
}

/// Fails on most inputs, and hangs on the one that shrinking tries first.
#[metamorphic(n in 0..1_000_000_000, ensures(out < 1000), timeout = 0.3)]
fn stalls_while_shrinking(n: u32) -> u32 {
    static HAS_FAILED: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);
    if HAS_FAILED.fetch_or(n >= 1000, std::sync::atomic::Ordering::Relaxed) && n == 0 {
        spin().into()
    } else {
        n
    }
}

mod isolated {
    use super::*;

    #[metamorphic(isolate, timeout = 0.3)]
    fn hangs(flags: &[bool]) -> u8 {
        if flags.len() > 1 { spin() } else { 0 }
    }

    #[metamorphic(isolate)]
    fn aborts_on_another_thread(text: &str) {
        if text.contains('b') {
            std::thread::spawn(|| std::process::abort()).join().unwrap();
        }
    }

    #[metamorphic(n in 0..40, additive(n, c in 0..100), isolate, cases = 200)]
    fn follow_up_recurses(n: u8) -> u64 {
        if n > 60 { overflow_the_stack(0) } else { 0 }
    }

    #[metamorphic(ensures(out < 7), isolate)]
    fn merely_wrong(n: u8) -> u8 {
        n
    }

    #[metamorphic(invertive(n), isolate, cases = 200)]
    fn right(n: i8) -> u8 {
        n.unsigned_abs()
    }
}

/// Writes its process ID to a file for the test to read, and then keeps running.
#[metamorphic(isolate, timeout = 600)]
fn lingers(_: u8) {
    std::fs::write(std::env::var("PID_FILE").unwrap(), format!("{}\n", std::process::id())).unwrap();
    spin();
}
