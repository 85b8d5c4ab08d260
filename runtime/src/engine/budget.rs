//! When a test has run enough.

use std::time::{Duration, Instant};

/// By default a test runs `USUAL_CASES`. It runs more until `MIN_TIME`, and stops at `MAX_TIME` if it has `MIN_CASES`.
const USUAL_CASES: u64 = 2000;
const MIN_TIME: Duration = Duration::from_millis(50);
const MAX_TIME: Duration = Duration::from_secs(1);
const MIN_CASES: u64 = 20;
/// A test gives up when it discards this many cases for each that it checks.
const MAX_DISCARDS: u64 = 1000;
/// The checked cases that a test is credited with at the start, so that early discards do not end it.
const CREDIT: u64 = 30;
/// A test that discards slow cases gives up after this many seconds for each checked case, or before the first.
const MAX_DISCARD_SECONDS: u64 = 10;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    /// With neither limit, the number of cases follows their cost.
    pub(crate) cases: Option<u64>,
    pub(crate) time: Option<Duration>,
    pub(crate) started: Instant,
}

impl Budget {
    /// `uncharged` is the time since the start that does not count.
    #[inline(always)]
    pub(super) fn is_spent(&self, cases: u64, discarded: u64, uncharged: &Duration) -> bool {
        self.is_spent_after(cases, discarded, &|| self.started.elapsed().saturating_sub(*uncharged))
    }

    /// `elapsed` is only called where it matters, as reading the clock is a large part of the cost of a cheap case.
    #[inline(always)]
    fn is_spent_after(&self, cases: u64, discarded: u64, elapsed: &dyn Fn() -> Duration) -> bool {
        if discarded >= MAX_DISCARDS * (cases + CREDIT) {
            return true;
        }
        if discarded > MIN_CASES * (cases + 1) && elapsed().as_secs() / (cases + 1) >= MAX_DISCARD_SECONDS {
            return true;
        }
        match (self.cases, self.time) {
            (Some(limit), _) if cases >= limit => true,
            (_, Some(limit)) => cases > 0 && elapsed() >= limit,
            (Some(_), None) => false,
            (None, None) if cases >= USUAL_CASES => cases.is_multiple_of(16) && elapsed() >= MIN_TIME,
            (None, None) => cases >= MIN_CASES && elapsed() >= MAX_TIME,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The cases that run if each takes `micros`, and follows `discards` discarded ones.
    fn cases_run(cases: Option<u64>, time: Option<Duration>, micros: u64, discards: u64) -> u64 {
        let budget = Budget { cases, time, started: Instant::now() };
        let spent = |&n: &u64| budget.is_spent_after(n, n * discards, &|| Duration::from_micros(n * micros));
        (0..1_000_000).find(spent).unwrap()
    }

    #[test]
    fn the_default_follows_the_cost_of_a_case() {
        let cases = [5, 100, 10_000, 1_000_000].map(|micros| cases_run(None, None, micros, 0));
        assert_eq!(cases, [10_000, 2000, 100, 20]);
    }

    #[test]
    fn an_explicit_limit_is_used_in_full() {
        assert_eq!(cases_run(Some(50_000), None, 1_000_000, 500), 50_000);
        assert_eq!(cases_run(None, Some(Duration::from_secs(2)), 1000, 0), 2000);
    }
}
