//! When a test has run enough.

use std::time::Duration;

use super::Settings;

const USUAL_CASES: u64 = 2000;
const CHEAP_TIME: Duration = Duration::from_millis(50);
const SLOW_TIME: Duration = Duration::from_secs(1);
const FEWEST_CASES: u64 = 20;
/// A test gives up when it discards this many cases for each that it checks.
const DISCARD_RATIO: u64 = 1000;
/// The checked cases that it is credited with at the start, so that a slow beginning is not the end.
const CREDIT: u64 = 30;
/// The same for slow cases: the time that may pass for each checked case, and before the first.
const DISCARD_TIME: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    cases: Option<u64>,
    time: Option<Duration>,
}

impl Budget {
    pub(super) const NO_LIMIT: Self = Self { cases: Some(u64::MAX), time: None };

    /// Either variable overrides the stated number of cases.
    pub(super) fn new(settings: &Settings, stated: Option<u64>) -> Self {
        Self {
            cases: if settings.time.is_some() { settings.cases } else { settings.cases.or(stated) },
            time: settings.time,
        }
    }

    /// `elapsed` is only asked where it matters, as reading the clock is a good part of a cheap case.
    #[inline(always)]
    pub(super) fn is_spent(self, cases: u64, discarded: u64, elapsed: &dyn Fn() -> Duration) -> bool {
        if discarded >= DISCARD_RATIO * (cases + CREDIT) {
            return true;
        }
        if discarded > FEWEST_CASES * (cases + 1)
            && elapsed().as_secs() / (cases + 1) >= DISCARD_TIME.as_secs()
        {
            return true;
        }
        match (self.cases, self.time) {
            (Some(limit), _) if cases >= limit => true,
            (_, Some(limit)) => cases > 0 && elapsed() >= limit,
            (Some(_), None) => false,
            (None, None) if cases >= USUAL_CASES => cases.is_multiple_of(16) && elapsed() >= CHEAP_TIME,
            (None, None) => cases >= FEWEST_CASES && elapsed() >= SLOW_TIME,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The cases that run if each takes `micros`, and follows `discards` discarded ones.
    fn cases_run(budget: Budget, micros: u64, discards: u64) -> u64 {
        let spent = |&n: &u64| budget.is_spent(n, n * discards, &|| Duration::from_micros(n * micros));
        (0..1_000_000).find(spent).unwrap()
    }

    #[test]
    fn the_default_follows_the_cost_of_a_case() {
        let default = Budget::new(&Settings::default(), None);
        assert_eq!(cases_run(default, 5, 0), 10_000);
        assert_eq!(cases_run(default, 100, 0), 2000);
        assert_eq!(cases_run(default, 10_000, 0), 100);
        assert_eq!(cases_run(default, 1_000_000, 0), 20);
    }

    #[test]
    fn stated_cases_run_in_full_unless_a_variable_is_set() {
        assert_eq!(cases_run(Budget::new(&Settings::default(), Some(50_000)), 1_000_000, 500), 50_000);
        assert_eq!(
            cases_run(Budget::new(&Settings { cases: Some(7), ..Settings::default() }, Some(50)), 1, 0),
            7
        );
        let time = Settings { time: Some(Duration::from_secs(2)), ..Settings::default() };
        assert_eq!(cases_run(Budget::new(&time, Some(50)), 1000, 0), 2000);
    }
}
