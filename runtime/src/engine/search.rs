//! The loop that runs a generator's cases and classifies each.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::budget::Appetite;
use super::classify::ExcusedOverflow;
use super::excuse::{Excuse, Excuses};
use super::tally::Tally;
use super::{
    Budget, Classifier, Counterexample, Discard, Generator, Mode, Observer, Runner, SHRINK_TIME, Vacuity,
    Verdict,
};

/// What a search does with failures.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Policy {
    pub(crate) until: Until,
    /// How long one failure may take to shrink. With `None`, failures are neither shrunk nor grouped.
    pub(crate) shrink_time: Option<Duration>,
    /// Whether every overflow that might not need large numbers is shrunk, and not only the first few at each place.
    pub(crate) shrinks_every_overflow: bool,
}

impl Policy {
    pub(crate) const DEFAULT: Self =
        Self { until: Until::FirstFailure, shrink_time: Some(SHRINK_TIME), shrinks_every_overflow: false };
}

/// When a search ends, if neither its generator nor its budget has run out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Until {
    FirstFailure,
    /// Several kinds of failure have been found, or shrinking has taken long.
    EnoughFailures,
    /// No failure ends the search. Only the first failure is kept, and it is not shrunk.
    #[cfg_attr(not(feature = "_tools"), allow(dead_code))]
    BudgetIsSpent,
}

/// The state of one claim's check. It may run several generators, one after another.
pub(crate) struct Search<'a> {
    pub(crate) runner: &'a Runner<'a>,
    pub(crate) policy: Policy,
    pub(crate) tally: Tally,
    pub(crate) excuses: Excuses,
    pub(crate) classifier: Classifier<'a>,
    /// The simplest case of each kind of failure, and how many cases of that kind have been shrunk.
    pub(super) failures: Vec<(Counterexample, usize)>,
    /// The time that went into failures, which the budget does not count.
    pub(super) failure_time: Duration,
    pub(super) overflows: Vec<ExcusedOverflow>,
    /// Whether a poisoned lock has made it useless to go on.
    pub(super) is_poisoned: bool,
}

impl<'a> Search<'a> {
    pub(crate) fn new(runner: &'a Runner<'a>, policy: Policy) -> Self {
        Self {
            runner,
            policy,
            tally: Tally::new(runner.claim),
            excuses: Excuses::default(),
            classifier: Classifier::new(runner),
            failures: Vec::new(),
            failure_time: Duration::ZERO,
            overflows: Vec::new(),
            is_poisoned: false,
        }
    }

    /// Runs cases until the generator or the budget runs out, or the policy has the failures that it wants.
    pub(crate) fn run(
        &mut self,
        generator: &mut dyn Generator,
        observers: &mut [&mut dyn Observer],
        budget: Option<Budget>,
    ) {
        let is_followed = observers.iter().any(|observer| observer.follows_each_case());
        macro_rules! notify {
            ($event:ident) => {
                if is_followed {
                    observers.iter_mut().for_each(|observer| observer.$event());
                }
            };
        }
        let (runner, is_replay) = (self.runner, generator.is_replay());
        let mut trial = runner.new_trial();
        trial.notes.has_clauses = !(runner.spec.covers.is_empty() && runner.spec.labels.is_empty());
        loop {
            if let Some(budget) = &budget
                && budget.is_spent(self.tally.cases, self.tally.discarded, &self.failure_time, &|| {
                    self.appetite(generator)
                })
            {
                return;
            }
            let mut mode = Mode::FAST;
            let Some(recipe) = generator.next(&mut mode) else { return };
            let number = if is_replay { 0 } else { self.tally.cases + 1 };
            if let Some(monitor) = &runner.monitor {
                monitor.progress.case.store(number, Relaxed);
            }

            notify!(before_case);
            runner.run_in(&mut trial, &recipe, mode, self.tally.vacuity);
            notify!(after_case);

            let verdict = match generator.judge(&recipe, &mut trial) {
                Some(verdict) => verdict,
                None => self.classifier.classify_new_case(&recipe, &mut trial),
            };
            if verdict.has_passed() {
                self.tally.passed(&trial, runner.claim);
                notify!(passed);
            }
            generator.feedback(recipe, &mut trial, &verdict);
            match verdict {
                Verdict::Pass | Verdict::Void => {}
                Verdict::Excused(excuse) => self.excuse(excuse),
                Verdict::Discard(discard) => self.tally.discard(discard),
                Verdict::Fail(failure) => {
                    self.fail(*failure, number, observers);
                    if self.is_over() {
                        return;
                    }
                }
            }
        }
    }

    fn appetite(&self, generator: &dyn Generator) -> Appetite {
        if self.tally.has_unmet_cover(self.runner.spec) {
            Appetite::Unmet
        } else if generator.is_learning() {
            Appetite::Learning
        } else {
            Appetite::Sated
        }
    }

    pub(super) fn excuse(&mut self, excuse: Excuse) {
        if let Some(reason) = excuse.cause.discard_reason() {
            self.tally.discard(Discard::because(reason));
        }
        self.excuses.add(excuse);
    }

    /// Runs cases that count only if one fails, so that the number of every other case stays the same without them.
    pub(crate) fn run_aside(&mut self, generator: &mut dyn Generator, observers: &mut [&mut dyn Observer]) {
        let mut aside = Tally::new(self.runner.claim);
        (aside.cases, aside.vacuity) = (self.tally.cases, Vacuity::DONE);
        let counted = std::mem::replace(&mut self.tally, aside);
        self.run(generator, observers, None);
        self.tally = counted;
        if let Some((failure, _)) = self.failures.first_mut() {
            self.tally.cases += 1;
            failure.found_at = self.tally.cases;
        }
    }

    /// Forgets how many cases were checked and what they showed, but not the failures.
    pub(crate) fn restart_tally(&mut self) {
        self.tally = Tally::new(self.runner.claim);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Claim, Expectation, Property, Recipe, Spec, Stop, Trial};
    use crate::input::Drawable;
    use crate::support::Panic;
    use crate::value::Case;

    /// Discards 0, and passes numbers below 10. Larger numbers panic, at one place for each ten.
    struct Tens;

    impl Property for Tens {
        fn run(&self, trial: &mut Trial) -> Result<(), Stop> {
            let n: u8 = trial.draws.any()?;
            trial.drew_source(&mut |_| {})?;
            let panic = Panic { message: String::new(), location: Some((n / 10).to_string()) };
            match n {
                0 => Err(Stop::GUARD),
                1..10 => Ok(()),
                _ => Err(Stop::Panic(Box::new(panic))),
            }
        }
    }

    impl Generator for std::slice::Iter<'_, u8> {
        fn next(&mut self, _: &mut Mode) -> Option<Recipe> {
            let arguments = vec![Iterator::next(self)?.encode()];
            Some(Recipe::replay(&Case { arguments, operands: Vec::new() }))
        }
    }

    fn show(failure: &Counterexample) -> String {
        format!("{}@{}", failure.evidence.case.arguments[0], failure.found_at)
    }

    /// Writes down the events.
    impl Observer for String {
        fn before_case(&mut self) {
            *self += "(";
        }

        fn after_case(&mut self) {
            *self += ")";
        }

        fn passed(&mut self) {
            *self += "passed";
        }

        fn failed(&mut self, _: &Counterexample, _: &Classifier<'_>) {
            *self += "failed";
        }

        fn found(&mut self, failure: &Counterexample) {
            self.extend([" found ", &show(failure)]);
        }

        fn shrunk(&mut self, nth: usize, failure: &Counterexample) {
            self.extend([format!(" shrunk #{nth} to {}", show(failure))]);
        }
    }

    /// The events; the checked and the discarded cases; and each failure with the number of its case.
    fn search(numbers: &[u8], until: Until, cases: Option<u64>) -> (String, [u64; 2], String) {
        let (spec, claim) = (Spec::PLAIN, Claim::new("", Expectation::Contract));
        let runner = Runner::new(&Tens, &spec, &claim, 0);
        let mut search = Search::new(&runner, Policy { until, ..Policy::DEFAULT });
        let mut events = String::new();
        let budget = cases.map(|_| Budget::new(cases, None, std::time::Instant::now()));
        search.run(&mut numbers.iter(), &mut [&mut events], budget);
        let counts = [search.tally.cases, search.tally.discarded];
        (events, counts, search.into_failures().iter().map(show).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn observers_are_told_each_event_in_order() {
        let (events, ..) = search(&[1, 0, 57, 58, 23], Until::EnoughFailures, None);
        let first = "()passed()()failed found 57@2 shrunk #0 to 50@2";
        assert_eq!(events, format!("{first}()failed()failed found 23@4 shrunk #1 to 20@4"));
    }

    #[test]
    fn the_policy_says_which_failure_ends_the_search() {
        let numbers = [1, 95, 96, 85, 75, 65, 55, 45, 35, 25, 15, 2];
        for (until, cases, expected) in [
            (Until::FirstFailure, 2, "90@2"),
            (Until::EnoughFailures, 10, "90@2 80@4 70@5 60@6 50@7 40@8 30@9 20@10"),
            (Until::BudgetIsSpent, 12, "95@2"),
        ] {
            let (_, counts, failures) = search(&numbers, until, None);
            assert_eq!((counts, &*failures), ([cases, 0], expected));
        }
    }

    #[test]
    fn a_budget_counts_checked_cases_and_limits_discarded_ones() {
        let counts = |numbers: &[u8], cases| search(numbers, Until::FirstFailure, cases).1;
        assert_eq!(counts(&[1, 0, 0, 2, 57], Some(2)), [2, 2]);
        let discards = vec![0; 30_001];
        assert_eq!([counts(&discards, Some(2)), counts(&discards, None)], [[0, 30_000], [0, 30_001]]);
    }
}
