//! The loop of one test: generate, run, classify, reduce, report.

use std::time::{Duration, Instant};

use super::budget::Budget;
use super::settings::fresh_seed;
use super::{Claim, Mode, Outcome, Overflow, Property, Runner, Settings, Spec};
use crate::classify::{Classifier, Fault, Tally, Verdict};
use crate::generate::{Generator, Random};
use crate::reduce::reduce;
use crate::report::{Failure, Report, Subject};
use crate::value::Case;

/// How long a failure may take to shrink.
const SHRINK_TIME: Duration = Duration::from_secs(10);
/// How many overflows at one place are shrunk, to see whether they need large numbers.
const OVERFLOW_SHRINKS: usize = 3;

pub(super) fn check(property: &dyn Property, spec: &Spec<'_>, claim: &Claim<'_>) -> Report {
    let settings = Settings::from_env().unwrap_or_else(|error| panic!("{error}"));
    let seed = spec.options.seed.or(settings.seed).unwrap_or_else(fresh_seed);
    let runner = Runner::new(property, spec, claim, seed);
    let mut check = Check::new(&runner, seed);
    let budget = Budget::new(&settings, spec.options.cases);
    check.search(&mut Random::new(!spec.has_domains), budget);
    let report = check.finish();
    if let Some(folder) = &settings.report {
        report.write_to(folder, &runner);
    }
    report
}

struct Check<'a> {
    runner: &'a Runner<'a>,
    classifier: Classifier<'a>,
    tally: Tally,
    report: Report,
    started: Instant,
    /// The place of each overflow that turned out to need large numbers.
    excused_overflows: Vec<Option<String>>,
    warned_of_rounding: bool,
}

impl<'a> Check<'a> {
    fn new(runner: &'a Runner<'a>, seed: u64) -> Self {
        Self {
            runner,
            classifier: Classifier::new(runner),
            tally: Tally::new(runner.claim),
            report: Report::new(runner, seed),
            started: Instant::now(),
            excused_overflows: Vec::new(),
            warned_of_rounding: false,
        }
    }

    /// Runs cases until one fails, or the generator or the budget is spent.
    fn search(&mut self, generator: &mut dyn Generator, budget: Budget) {
        let started = self.started;
        let exact = self.runner.spec.options.samples.is_none();
        while !budget.is_spent(self.tally.cases, self.tally.discarded, &|| started.elapsed()) {
            let Some(recipe) = generator.next() else { return };
            let mode = Mode { follow_up: generator.wants_follow_up(), ..Mode::FAST };
            let mut trial = self.runner.run(&recipe, mode, self.tally.progress);
            let verdict = match trial.outcome {
                Outcome::Held if exact => Verdict::Pass,
                _ => self.classifier.first_sight(&recipe, &mut trial),
            };
            match verdict {
                Verdict::Pass => {
                    self.tally.passed(&trial);
                    if mode.follow_up
                        && let Some(arguments) = trial.evidence().follow_up_values.take()
                    {
                        generator.passed(Case { arguments, operands: Vec::new() });
                    }
                }
                Verdict::Excused(fault) => {
                    self.tally.passed(&trial);
                    if !std::mem::replace(&mut self.warned_of_rounding, true) {
                        self.report.warn_of_rounding(&self.subject(), &fault);
                    }
                }
                Verdict::Discard(reason) => self.tally.discard(&reason),
                Verdict::Fail(fault) => {
                    if self.fails(*fault) {
                        return;
                    }
                }
            }
        }
    }

    fn subject(&self) -> Subject<'a> {
        Subject { spec: self.runner.spec, claim: self.runner.claim }
    }

    /// Shrinks and reports a fault. False if it is only overflow on large default draws.
    fn fails(&mut self, fault: Fault) -> bool {
        const LARGE: &str = "the source overflowed, on numbers beyond the square root of their type's limit";
        let policy = self.runner.spec.options.overflow;
        let overflow =
            fault.overflow().filter(|_| policy != Overflow::Fail).map(|panic| panic.location.clone());
        if let Some(place) = &overflow {
            let known = self.excused_overflows.iter().filter(|known| *known == place).count();
            // Large draws overflow often, so only small ones earn another look.
            if known >= if fault.has_large_draw() { 1 } else { OVERFLOW_SHRINKS } {
                self.tally.discard(LARGE);
                return false;
            }
        }
        let size = fault.evidence.case.size();
        let mut fault = self.shrink(fault);
        if overflow.is_some() && !fault.has_large_draw() && fault.has_nearly_large_draw() {
            // A sum of squares overflows in its `+` just short of where it would in its `*`.
            let anywhere = reduce(fault.clone(), SHRINK_TIME, &mut |case| self.classifier.overflowing(case));
            if anywhere.has_large_draw() {
                fault = anywhere;
            }
        }
        if let Some(place) = overflow.filter(|_| fault.overflow().is_some() && fault.has_large_draw()) {
            if self.excused_overflows.is_empty() && policy == Overflow::Warn {
                self.report.warn_of_overflow(&self.subject(), &fault);
            }
            self.excused_overflows.push(place);
            self.tally.discard(LARGE);
            return false;
        }
        self.tally.cases += 1;
        let failure = Failure::new(
            &self.subject(),
            &self.classifier.explained(fault),
            self.tally.cases,
            size,
            &self.report,
        );
        self.report.failures.push(failure);
        true
    }

    fn shrink(&self, fault: Fault) -> Fault {
        let classifier = &self.classifier;
        let fault = classifier.flaky(&fault).unwrap_or(fault);
        let first = fault.clone();
        let fault = reduce(fault, SHRINK_TIME, &mut |case| classifier.again(case, &first));
        // A function that is only now and then unsteady may not have shown it on the larger input.
        classifier.flaky(&fault).unwrap_or(fault)
    }

    fn finish(mut self) -> Report {
        if self.report.failures.is_empty() {
            if let Some(cause) = self.tally.vacuous(self.runner.claim) {
                let failure = Failure::vacuous(&self.subject(), &cause, &self.report);
                self.report.failures.push(failure);
            } else if let Some(cause) = self.tally.thin() {
                self.report.warn(&self.subject(), &cause);
            }
        }
        self.report.finish(self.tally.cases, self.tally.discarded, self.started.elapsed());
        self.report
    }
}
