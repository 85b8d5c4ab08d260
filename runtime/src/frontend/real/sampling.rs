//! Which real calls are checked.
//!
//! In a test, the first calls are checked, so that the verdict is the same in each run. In a program, each check is
//! followed by a pause in proportion to what it cost. All functions and threads share that budget.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use crate::engine::FOLLOW_UPS;

/// How many of a function's calls are checked on each thread of a test.
const CALLS_IN_A_TEST: u32 = 100;
/// Checks take at most one part in this many of a program's time. The promise is one in 20, which leaves room
/// for the guards and for the caches that a check disturbs.
const SHARE: u64 = 50;
/// A thread reads the clock about once in this many nanoseconds, and at least once in `MAX_STRIDE` calls.
const CLOCK_EVERY: u64 = 200_000;
const MAX_STRIDE: u32 = 1024;

/// How many functions share the budget.
static FUNCTIONS: AtomicU64 = AtomicU64::new(0);

/// What all threads know of one function.
pub struct SharedState {
    /// When the next check may start. `u64::MAX` while one runs.
    next: AtomicU64,
    checks: AtomicU64,
    /// A bit for each claim whose violation has been logged.
    silenced: AtomicU64,
}

/// How often one thread calls one function.
#[derive(Clone, Copy)]
pub(super) struct CallRate {
    calls: u32,
    stride: u32,
    clock_read_at: u64,
}

impl CallRate {
    pub(super) const START: Self = Self { calls: 0, stride: 0, clock_read_at: 0 };
}

/// Permission to check one call. Dropping it starts the pause.
pub struct Permit<'a> {
    pub(super) rounds: Range<u64>,
    /// The function and the time at which its check began. `None` in a test.
    timed: Option<(&'a SharedState, u64)>,
}

/// Nanoseconds since the clock was first read.
fn now() -> u64 {
    static START: OnceLock<Instant> = OnceLock::new();
    START.get_or_init(Instant::now).elapsed().as_nanos() as u64
}

/// Whether this is a test binary or a doctest. A library is built without `cfg(test)` for the tests of other targets.
fn is_test_binary() -> bool {
    static IS_TEST: OnceLock<bool> = OnceLock::new();
    *IS_TEST.get_or_init(|| {
        let exe = std::env::current_exe().unwrap_or_default();
        exe.parent().is_some_and(|folder| folder.ends_with("deps"))
            || exe.file_stem().is_some_and(|name| name == "rust_out")
    })
}

impl SharedState {
    #[allow(clippy::new_without_default, reason = "only generated code makes one")]
    pub const fn new() -> Self {
        Self { next: AtomicU64::new(0), checks: AtomicU64::new(0), silenced: AtomicU64::new(0) }
    }

    /// Whether to check this call, and how many calls to skip after it.
    pub(super) fn permit(&self, rate: &mut CallRate, in_test: bool) -> (Option<Permit<'_>>, u32) {
        if in_test || is_test_binary() {
            rate.calls = rate.calls.saturating_add(1);
            let permit =
                (rate.calls <= CALLS_IN_A_TEST).then_some(Permit { rounds: 0..FOLLOW_UPS, timed: None });
            return (permit, if rate.calls < CALLS_IN_A_TEST { 0 } else { u32::MAX });
        }
        let (now, next) = (now(), self.next.load(Relaxed));
        let is_hot = now - std::mem::replace(&mut rate.clock_read_at, now) < CLOCK_EVERY;
        rate.stride = if is_hot { (rate.stride * 2 + 1).min(MAX_STRIDE) } else { rate.stride / 2 };
        // The clock's low digits keep the stride from falling into step with a loop of the program's.
        let skip = rate.stride / 2 + (now / 16 % u64::from(rate.stride / 2 + 1)) as u32;
        if now < next || self.next.compare_exchange(next, u64::MAX, Relaxed, Relaxed).is_err() {
            return (None, skip);
        }
        let rounds = match self.checks.fetch_add(1, Relaxed) {
            0 => {
                FUNCTIONS.fetch_add(1, Relaxed);
                0..FOLLOW_UPS
            }
            earlier => earlier..earlier + 1,
        };
        (Some(Permit { rounds, timed: Some((self, now)) }), skip)
    }

    pub(super) fn silenced(&self) -> u64 {
        self.silenced.load(Relaxed)
    }

    /// Stops further checks of a claim. Returns whether it had not been silenced before.
    pub(super) fn silence(&self, claim: u64) -> bool {
        self.silenced.fetch_or(claim, Relaxed) & claim == 0
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        if let Some((shared, started)) = self.timed {
            let pause = (now() - started).saturating_mul(SHARE * FUNCTIONS.load(Relaxed));
            shared.next.store(started.saturating_add(pause), Relaxed);
        }
    }
}
