//! When a test has run enough.

use std::time::{Duration, Instant};

/// By default a test runs `USUAL_CASES`, and then more until `MIN_TIME`, or until `LEARNING_TIME` while they show
/// something new. It stops at `MAX_TIME` if it has `FEW_CASES`, and at `SLOW_TIME` if it has any.
pub(crate) const USUAL_CASES: u64 = 2000;
pub(crate) const FEW_CASES: u64 = 100;
const MIN_TIME: Duration = Duration::from_millis(50);
const LEARNING_TIME: Duration = Duration::from_millis(250);
const MAX_TIME: Duration = Duration::from_secs(1);
pub(crate) const SLOW_TIME: Duration = Duration::from_secs(10);
/// A test goes on for this many cases, or until `SLOW_TIME`, before it fails for a `cover`.
const MAX_STEERED_CASES: u64 = 100_000;
/// A test gives up when it discards this many cases for each that it checks.
const MAX_DISCARDS: u64 = 1000;
/// The checked cases that a test is credited with at the start, so that early discards do not end it.
const CREDIT: u64 = 30;
/// A test that discards `MANY_DISCARDS` slow cases for each checked one gives up after this many seconds for each, or
/// before the first.
pub(crate) const MANY_DISCARDS: u64 = 20;
const MAX_DISCARD_SECONDS: u64 = 10;

/// What more cases could still give.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Appetite {
    Sated,
    Learning,
    /// A `cover` has not been met.
    Unmet,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    /// With neither limit, the number of cases follows their cost.
    pub(crate) cases: Option<u64>,
    pub(crate) time: Option<Duration>,
    pub(crate) started: Instant,
    /// It counts as spent at this many cases, whatever the limits are.
    pub(crate) pause: u64,
}

impl Budget {
    pub(crate) fn new(cases: Option<u64>, time: Option<Duration>, started: Instant) -> Self {
        Self { cases, time, started, pause: u64::MAX }
    }

    pub(crate) fn is_default(&self) -> bool {
        self.cases.is_none() && self.time.is_none()
    }

    /// `uncharged` is the time since the start that does not count.
    #[inline(always)]
    pub(super) fn is_spent(
        &self,
        cases: u64,
        discarded: u64,
        uncharged: &Duration,
        appetite: &dyn Fn() -> Appetite,
    ) -> bool {
        self.is_spent_after(cases, discarded, &|| self.started.elapsed().saturating_sub(*uncharged), appetite)
    }

    /// `elapsed` is only called where it matters, as reading the clock is a large part of the cost of a cheap case.
    #[inline(always)]
    fn is_spent_after(
        &self,
        cases: u64,
        discarded: u64,
        elapsed: &dyn Fn() -> Duration,
        appetite: &dyn Fn() -> Appetite,
    ) -> bool {
        if discarded >= MAX_DISCARDS * (cases + CREDIT) || cases >= self.pause {
            return true;
        }
        if discarded > MANY_DISCARDS * (cases + 1) && elapsed().as_secs() / (cases + 1) >= MAX_DISCARD_SECONDS
        {
            return true;
        }
        match (self.cases, self.time) {
            (Some(limit), _) if cases >= limit => true,
            (_, Some(limit)) => cases > 0 && elapsed() >= limit,
            (Some(_), None) => false,
            (None, None) => (cases < USUAL_CASES || cases % 16 == 0) && is_enough(cases, elapsed(), appetite),
        }
    }
}

fn is_enough(cases: u64, elapsed: Duration, appetite: &dyn Fn() -> Appetite) -> bool {
    let least = match cases {
        0 => return false,
        1..FEW_CASES => SLOW_TIME,
        FEW_CASES..USUAL_CASES => MAX_TIME,
        _ => MIN_TIME,
    };
    elapsed >= least
        && match appetite() {
            Appetite::Sated => true,
            Appetite::Learning => elapsed >= LEARNING_TIME,
            Appetite::Unmet => elapsed >= SLOW_TIME || cases >= MAX_STEERED_CASES,
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The cases that run if each takes `micros`, and follows `discards` discarded ones.
    fn cases_run(budget: Budget, micros: u64, discards: u64, appetite: Appetite) -> u64 {
        let spent = |&n: &u64| {
            budget.is_spent_after(n, n * discards, &|| Duration::from_micros(n * micros), &|| appetite)
        };
        (0..1_000_000).find(spent).unwrap()
    }

    #[test]
    fn the_default_follows_the_cost_of_a_case_and_what_more_could_give() {
        let run = |appetite| {
            [5, 100, 5000, 50_000, 1_000_000]
                .map(|micros| cases_run(Budget::new(None, None, Instant::now()), micros, 0, appetite))
        };
        assert_eq!(run(Appetite::Sated), [10_000, 2000, 200, 100, 10]);
        assert_eq!(run(Appetite::Learning), [50_000, 2512, 200, 100, 10]);
        assert_eq!(run(Appetite::Unmet), [100_000, 100_000, 2000, 200, 10]);
    }

    #[test]
    fn an_explicit_limit_is_used_in_full() {
        let budget = |cases, time| Budget::new(cases, time, Instant::now());
        assert_eq!(cases_run(budget(Some(50_000), None), 1_000_000, 500, Appetite::Unmet), 50_000);
        assert_eq!(cases_run(budget(None, Some(Duration::from_secs(2))), 1000, 0, Appetite::Sated), 2000);
    }
}
