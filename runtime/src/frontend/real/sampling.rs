//! Which real calls are checked, and for how long.
//!
//! In a test, the first calls are checked and no clock is read, so that the verdict is the same in each run. In a
//! program, all checks draw on one account of time, and each is followed by a pause in proportion to what it cost.

use std::cell::Cell;
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use super::{Site, Unchecked};
use crate::engine::FOLLOW_UPS;

/// How many of a function's calls are checked on each thread of a test.
const CALLS_IN_A_TEST: u32 = 100;
/// The values of those calls, each counted once for each follow-up of a relation, add up to at most this.
const VALUES_IN_A_TEST: u64 = 4_000_000;

/// The account opens with this many nanoseconds, and gains one part in `INCOME` of the program's time. The promise is
/// 100 ms and one in 20, which leaves room for wrong estimates, the guards, and the caches that a check disturbs.
const ALLOWANCE: u64 = 70_000_000;
const INCOME: u64 = 30;
/// The pauses alone keep checks to one part in this many, so that the account fills again for a function that is new.
const SHARE: u64 = 50;

/// A thread reads the clock about once in this many nanoseconds, and at least once in `MAX_STRIDE` calls.
const CLOCK_EVERY: u64 = 200_000;
const MAX_STRIDE: u32 = 1024;
/// So many of a thread's first calls are counted one by one.
const COUNTED_SINGLY: u32 = 1000;

static SPENT: AtomicU64 = AtomicU64::new(0);
/// How many functions share the account.
static FUNCTIONS: AtomicU64 = AtomicU64::new(0);

/// Nanoseconds since the clock was first read.
fn now() -> u64 {
    static START: OnceLock<Instant> = OnceLock::new();
    START.get_or_init(Instant::now).elapsed().as_nanos() as u64
}

/// Whether this is a test binary or a doctest. A library is built without `cfg(test)` for the tests of other targets.
fn is_test_binary() -> bool {
    static IS_TEST: OnceLock<bool> = OnceLock::new();
    *IS_TEST.get_or_init(|| std::env::current_exe().is_ok_and(|exe| names_a_test(&exe)))
}

/// Cargo runs a test under a name that ends in a hash, wherever it keeps it, and a program under its plain name.
fn names_a_test(exe: &Path) -> bool {
    let name = exe.file_stem().unwrap_or_default().to_string_lossy();
    let is_hash = |text: &str| text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    name == "rust_out" || name.rsplit_once('-').is_some_and(|(_, end)| is_hash(end))
}

/// When a function may be checked again in a program.
pub(super) struct Pause {
    /// `u64::MAX` while a check runs.
    until: AtomicU64,
    shares_account: AtomicBool,
}

impl Pause {
    pub(super) const fn new() -> Self {
        Self { until: AtomicU64::new(0), shares_account: AtomicBool::new(false) }
    }
}

/// One thread's calls of one function.
pub(super) struct Sample {
    /// The calls that were considered.
    calls: Cell<u32>,
    stride: Cell<u32>,
    clock_read_at: Cell<u64>,
    /// In a test, these stand in for the account and for `Site::stopped`, so that no test depends on another.
    values_left: Cell<u64>,
    stopped: Cell<u64>,
}

impl Sample {
    pub(super) const fn new() -> Self {
        Self {
            calls: Cell::new(0),
            stride: Cell::new(0),
            clock_read_at: Cell::new(0),
            values_left: Cell::new(VALUES_IN_A_TEST),
            stopped: Cell::new(0),
        }
    }

    /// Whether to check this call, and how many calls to skip after it.
    pub(super) fn permit(&self, site: &'static Site) -> (Option<Permit<'_>>, u32) {
        let calls = self.calls.get().saturating_add(1);
        self.calls.set(calls);
        let permit = |since| Permit { site, sample: self, since: Cell::new(since), spent: Cell::new(0) };
        let (permit, skip) = if site.is_in_test || is_test_binary() {
            ((calls <= CALLS_IN_A_TEST).then(|| permit(None)), MAX_STRIDE)
        } else {
            let (now, until) = (now(), site.pause.until.load(Relaxed));
            let is_hot = now - self.clock_read_at.replace(now) < CLOCK_EVERY;
            let stride =
                if is_hot { (self.stride.get() * 2 + 1).min(MAX_STRIDE) } else { self.stride.get() / 2 };
            self.stride.set(stride);
            let is_due =
                now >= until && site.pause.until.compare_exchange(until, u64::MAX, Relaxed, Relaxed).is_ok();
            // The clock's low digits keep the stride from falling into step with a loop of the program's.
            (is_due.then(|| permit(Some(now))), stride / 2 + (now / 16 % u64::from(stride / 2 + 1)) as u32)
        };
        (permit, if calls < COUNTED_SINGLY { 0 } else { skip })
    }
}

/// Permission to check one call. Dropping it starts the pause.
pub(super) struct Permit<'a> {
    pub(super) site: &'static Site,
    sample: &'a Sample,
    /// When time was last accounted for. `None` in a test.
    since: Cell<Option<u64>>,
    spent: Cell<u64>,
}

impl Permit<'_> {
    pub(super) fn is_timed(&self) -> bool {
        self.since.get().is_some()
    }

    /// Ends a stretch of time that was the program's own, and returns its length.
    pub(super) fn lap(&self) -> Duration {
        let Some(since) = self.since.get() else { return Duration::ZERO };
        let now = now();
        self.since.set(Some(now));
        Duration::from_nanos(now - since)
    }

    /// Ends a stretch of time that went into checking.
    pub(super) fn charge(&self) {
        self.charge_extra(self.lap());
    }

    pub(super) fn charge_extra(&self, time: Duration) {
        if self.is_timed() {
            SPENT.fetch_add(time.as_nanos() as u64, Relaxed);
            self.spent.set(self.spent.get() + time.as_nanos() as u64);
        }
    }

    /// Ends a stretch of time that went into a violation. It lengthens this function's pause, and costs no other a check.
    pub(super) fn charge_violation(&self) {
        self.spent.set(self.spent.get() + self.lap().as_nanos() as u64);
    }

    /// What is in the account, if the current stretch is charged to it. There is no limit in a test.
    pub(super) fn time_left(&self) -> Duration {
        let Some(since) = self.since.get() else { return Duration::MAX };
        let now = now();
        Duration::from_nanos((ALLOWANCE + now / INCOME).saturating_sub(SPENT.load(Relaxed) + (now - since)))
    }

    /// Which follow-ups of each relation to try, for a call whose arguments hold this many values.
    pub(super) fn rounds(&self, values: usize) -> Result<Range<u64>, Unchecked> {
        if self.is_timed() {
            let earlier = self.site.counts.checked();
            return Ok(if earlier == 0 { 0..FOLLOW_UPS } else { earlier..earlier + 1 });
        }
        // No call takes more than half of what is left, so that smaller ones after it are still checked.
        let (left, values) = (self.sample.values_left.get(), values.max(1) as u64);
        let rounds = FOLLOW_UPS.min(left / 2 / values);
        self.sample.values_left.set(left - rounds * values);
        if rounds == 0 { Err(Unchecked::TooLarge) } else { Ok(0..rounds) }
    }

    /// A bit for each claim that is not to be tried.
    pub(super) fn stopped(&self) -> u64 {
        self.site.stopped() | self.sample.stopped.get()
    }

    /// Stops trying a claim: in a program for good, and in a test on this thread.
    pub(super) fn stop(&self, claim: usize, text: &str, cause: Unchecked) {
        if self.is_timed() {
            self.site.stop(claim);
        } else {
            self.sample.stopped.set(self.sample.stopped.get() | super::site::bit(claim));
        }
        self.site.counts.stopped(text, cause);
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        if self.is_timed() {
            self.charge();
            let pause = &self.site.pause;
            if !pause.shares_account.swap(true, Relaxed) {
                FUNCTIONS.fetch_add(1, Relaxed);
            }
            let length = self.spent.get().saturating_mul(SHARE * FUNCTIONS.load(Relaxed) - 1);
            pause.until.store(now().saturating_add(length), Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_known_by_its_name_in_any_folder() {
        for test in
            ["debug/deps/it-0123456789abcdef", "build/a/0f/out/a_b-0123456789abcdef.exe", "tmp/rust_out"]
        {
            assert!(names_a_test(Path::new(test)), "{test}");
        }
        for program in ["debug/my-server", "deps/server", "examples/a-1", "0123456789abcdef"] {
            assert!(!names_a_test(Path::new(program)), "{program}");
        }
    }
}
