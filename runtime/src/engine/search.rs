//! The loop.

use std::time::{Duration, Instant};

use super::classify::Overflows;
use super::findings::Findings;
use super::tally::Tally;
use super::{
    Budget, Classifier, Counterexample, Discard, Generator, Mode, Observer, Overflow, Runner, SHRINK_TIME,
    Verdict,
};

const LARGE_OVERFLOW: &str = "the source overflowed, on numbers beyond the square root of their type's limit";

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
    /// Until it has several kinds of failure, or has spent long on shrinking.
    EnoughFailures,
    /// No failure ends it. Only the first is kept, as it was found.
    #[cfg_attr(not(feature = "_tools"), allow(dead_code))]
    BudgetIsSpent,
}

/// The first case of its kind that was excused, though the user should hear of it.
pub(crate) enum Excuse {
    Rounding(Box<Counterexample>),
    Overflow(Box<Counterexample>),
}

/// The state of one claim's check. It may run several generators, one after another.
pub(crate) struct Search<'a> {
    pub(crate) runner: &'a Runner<'a>,
    pub(crate) policy: Policy,
    pub(crate) tally: Tally,
    /// For the front end to take and warn about.
    pub(crate) excuses: Vec<Excuse>,
    classifier: Classifier<'a>,
    findings: Findings,
    overflows: Overflows,
    has_excused_rounding: bool,
}

impl<'a> Search<'a> {
    pub(crate) fn new(runner: &'a Runner<'a>, policy: Policy) -> Self {
        Self {
            runner,
            policy,
            tally: Tally::new(runner.claim),
            excuses: Vec::new(),
            classifier: Classifier::new(runner),
            findings: Findings::default(),
            overflows: Overflows::default(),
            has_excused_rounding: false,
        }
    }

    /// Runs cases until the generator or the budget runs out, or the policy has the failures that it wants.
    pub(crate) fn run(
        &mut self,
        generator: &mut dyn Generator,
        observers: &mut [&mut dyn Observer],
        budget: Option<Budget>,
    ) {
        // Unoptimised, a slice pattern costs a fraction of what an iterator does.
        macro_rules! notify {
            ($event:ident) => {
                let mut rest = &mut *observers;
                while let [observer, later @ ..] = rest {
                    observer.$event();
                    rest = later;
                }
            };
        }
        let (runner, is_replay) = (self.runner, generator.is_replay());
        let mut trial = runner.new_trial();
        loop {
            if let Some(budget) = &budget
                && budget.is_spent(self.tally.cases, self.tally.discarded, &self.findings.time_spent)
            {
                return;
            }
            let mut mode = Mode::FAST;
            let Some(recipe) = generator.next(&mut mode) else { return };
            let number = if is_replay { 0 } else { self.tally.cases + 1 };
            if let Some(monitor) = runner.monitor {
                monitor.count_cases(number);
            }

            notify!(before_case);
            runner.run_in(&mut trial, &recipe, mode, self.tally.progress);
            notify!(after_case);

            let verdict = match generator.judge(&recipe, &mut trial) {
                Some(verdict) => verdict,
                None => self.classifier.classify_new_case(&recipe, &mut trial),
            };
            if let Verdict::Pass | Verdict::Rounded(_) = verdict {
                self.tally.passed(&trial, runner.claim);
                notify!(passed);
            }
            generator.feedback(recipe, &mut trial, &verdict);
            match verdict {
                Verdict::Pass => {}
                Verdict::Rounded(case) => self.excuse_rounding(case),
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

    fn excuse_rounding(&mut self, case: Box<Counterexample>) {
        if !std::mem::replace(&mut self.has_excused_rounding, true) {
            self.excuses.push(Excuse::Rounding(case));
        }
    }

    fn fail(&mut self, failure: Counterexample, number: u64, observers: &mut [&mut dyn Observer]) {
        let Some(mut failure) = self.unless_large_overflow(failure) else {
            return self.tally.discard(Discard::because(LARGE_OVERFLOW));
        };
        self.tally.cases += 1;
        failure.found_at = number;
        let started = Instant::now();
        for observer in &mut *observers {
            observer.failed(&failure, &self.classifier);
        }
        self.findings.add(failure, self.policy, &self.classifier, observers);
        self.findings.time_spent += started.elapsed();
    }

    /// The failure, unless it is overflow that needs large default draws.
    fn unless_large_overflow(&mut self, failure: Counterexample) -> Option<Counterexample> {
        let overflow = self.runner.spec.options.overflow;
        if overflow == Overflow::Fail || self.findings.has_one_like(&failure) {
            return Some(failure);
        }
        let failure =
            self.overflows.unless_large(failure, &self.classifier, self.policy.shrinks_every_overflow);
        if let (Some(first), Overflow::Warn) = (self.overflows.first.take(), overflow) {
            self.excuses.push(Excuse::Overflow(Box::new(first)));
        }
        failure
    }

    pub(crate) fn has_failed(&self) -> bool {
        !self.findings.kinds.is_empty()
    }

    /// Whether the policy has the failures that it wants.
    pub(crate) fn is_over(&self) -> bool {
        match self.policy.until {
            Until::FirstFailure => self.has_failed(),
            Until::EnoughFailures => self.has_failed() && self.findings.are_enough(self.policy),
            Until::BudgetIsSpent => false,
        }
    }

    /// Forgets how many cases were checked and what they showed, but not the failures.
    pub(crate) fn restart_tally(&mut self) {
        self.tally = Tally::new(self.runner.claim);
    }

    /// The simplest case of each kind of failure, in the order in which they were found.
    pub(crate) fn into_failures(self) -> Vec<Counterexample> {
        self.findings.kinds.into_iter().map(|(failure, _)| self.classifier.explained(failure)).collect()
    }
}
