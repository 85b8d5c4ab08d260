//! Slow functions and slow follow-ups. A busy machine makes checks rarer, so no assertion here depends on one.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::sleep;
use std::time::Duration;

use morphcheck::{Unchecked, metamorphic};

use crate::{expect, is_test, stats};

crate::programs!(a_slow_first_call a_slow_follow_up a_follow_up_that_never_ends a_function_with_state);

static CALLS: AtomicU32 = AtomicU32::new(0);

#[metamorphic(swap(a, b))]
fn slow_sum(a: u8, b: u8) -> u8 {
    CALLS.fetch_add(1, Relaxed);
    sleep(Duration::from_millis(100));
    a + b
}

fn a_slow_first_call() {
    assert_eq!(slow_sum(1, 2), 3);
    assert_eq!(CALLS.load(Relaxed), if is_test() { 3 } else { 1 });
}

#[metamorphic(additive(millis, 200) => >= out, ensures(out == millis))]
fn wait(millis: u64) -> u64 {
    CALLS.fetch_add(u32::from(millis > 0), Relaxed);
    sleep(Duration::from_millis(millis));
    millis
}

fn a_slow_follow_up() {
    if !is_test() {
        while CALLS.load(Relaxed) == 0 {
            wait(0);
        }
        let stopped = ("relation `additive(millis, 200) => >= out`".to_owned(), Unchecked::SlowFollowUp);
        assert!(stats("wait").stopped.contains(&stopped) && CALLS.load(Relaxed) == 1);
    }
}

#[metamorphic(multiplicative(n, 10) => >= out)]
fn fibonacci(n: u32) -> u128 {
    if n < 2 { n.into() } else { fibonacci(n - 1) + fibonacci(n - 2) }
}

fn a_follow_up_that_never_ends() {
    assert!(is_test() || fibonacci(10) == 55);
}

#[metamorphic(swap(a, b))]
fn ticket(a: u8, b: u8) -> u32 {
    CALLS.fetch_add(1, Relaxed) + u32::from(a ^ b)
}

fn a_function_with_state() {
    assert!(ticket(1, 2) < ticket(1, 2) && CALLS.load(Relaxed) < 200);
    expect("ticket", 0, &[(Unchecked::Flaky, 1), (Unchecked::Stopped, 1)]);
}
