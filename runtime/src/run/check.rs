//! The loop of one test: generate, run, classify, reduce, report.

use std::time::Instant;

use super::budget::Budget;
use super::coverage::Coverage;
use super::findings::Findings;
use super::{Claim, Mode, Outcome, Overflow, Property, Runner, Settings, Spec, Stop, Task, Test};
use crate::classify::{Classifier, Fault, Overflows, Tally, Verdict};
use crate::discover;
use crate::generate::{Adaptive, Generator, Given, Random, SWEEP, Source};
use crate::guided::Guided;
use crate::regressions::Regressions;
use crate::relations::Skip;
use crate::report::{Failure, Report, Topic};
use crate::supervise::Watch;
use crate::symbolic::{Solved, Tapes, Wish};
use crate::value::Case;

/// How many cases a slice of a search must draw before it can be vacuous.
const TELLING: u64 = 2000;

pub(crate) struct Check<'a> {
    runner: &'a Runner<'a>,
    classifier: &'a Classifier<'a>,
    regressions: Option<&'a Regressions>,
    tally: Tally,
    report: Report,
    started: Instant,
    warned_of_rounding: bool,
    overflows: Overflows,
    findings: Findings<'a>,
    /// If it is recorded, a failure does not end the test: faults are located by comparing many cases.
    coverage: Option<Coverage>,
    task: Option<&'static Task>,
}

impl<'a> Check<'a> {
    /// Runs a whole test. Only a generated one has regressions and a watchdog.
    pub(crate) fn test(
        property: &dyn Property,
        spec: &Spec<'_>,
        claim: &Claim<'_>,
        seed: u64,
        generated: Option<(&Test, &'static Watch)>,
    ) -> Report {
        let settings = Settings::get();
        let mut runner = Runner::new(property, spec, claim, seed);
        runner.watch = generated.map(|(_, watch)| watch);
        if let Some(plan) = property.plan() {
            let (mut report, started) = (Report::new(generated.map(|(test, _)| test), seed), Instant::now());
            let (cases, discarded) = discover::search(&runner, plan, &mut report);
            report.finish(&runner, cases, discarded, started.elapsed());
            return report;
        }
        let classifier = &Classifier::new(&runner);
        let regressions = generated.map(|(test, _)| Regressions::of(test, &runner, settings.save));
        let mut check = Check {
            runner: &runner,
            classifier,
            regressions: regressions.as_ref(),
            tally: Tally::new(claim),
            report: Report::new(generated.map(|(test, _)| test), seed),
            started: Instant::now(),
            warned_of_rounding: false,
            overflows: Overflows::default(),
            findings: Findings::new(&runner, classifier, regressions.as_ref()),
            task: generated.and(settings.task.as_ref()),
            coverage: generated.and_then(|_| Coverage::find()),
        };
        match check.task.and_then(|_| Tapes::get()) {
            Some(tapes) => check.follow(tapes),
            None => check.explore(generated.map(|(test, _)| test), seed),
        }
        check.findings.add_to(&mut check.report);
        property.add_to(&mut check.report, &|text| Topic::of(&runner).warning(text));
        check.report.finish(&runner, check.tally.cases, check.tally.discarded, check.started.elapsed());
        check.report
    }

    /// Runs the saved regressions, and then the cases of a generator.
    fn explore(&mut self, test: Option<&Test>, seed: u64) {
        let runner = self.runner;
        if self.task.is_none_or(Task::reports) {
            self.replay();
        }
        if !self.findings.is_empty() && !self.goes_on() {
            return;
        }
        self.tally = Tally::new(runner.claim);
        let budget = Budget::new(Settings::get(), runner.spec.options.cases);
        if let Some((task, test)) = self.task.zip(test) {
            let mut guided = Guided::new(runner, test, task, seed);
            self.search(&mut guided, budget, None);
            guided.finish(&mut self.report);
        } else if runner.spec.options.adaptive && !runner.is_sequence() {
            self.search(&mut Adaptive::new(runner), budget, None);
        } else {
            self.search(&mut Random::new(!runner.spec.has_domains), budget, None);
        }
        // A slice of a search may be too short to tell whether the test checks anything.
        let drawn = self.tally.cases + self.tally.discarded;
        if self.task.is_none_or(|task| task.reports() && drawn >= TELLING) {
            self.fail_if_vacuous();
            if self.findings.is_empty() && self.report.failures.is_empty() {
                self.report.warnings.extend(self.tally.thin().map(|cause| Topic::of(runner).warning(&cause)));
            }
        }
    }

    /// Runs the cases that the interpreter has found.
    fn follow(&mut self, tapes: &Tapes) {
        if tapes.inquiry.wish == Wish::Tests {
            self.report.notes = Solved::new(tapes).tests(self.runner);
            return;
        }
        self.overflows.is_thorough = true;
        self.search(&mut Solved::new(tapes), Budget::NO_LIMIT, None);
        if tapes.inquiry.wish == Wish::Substance {
            self.fail_if_vacuous();
        }
    }

    fn fail_if_vacuous(&mut self) {
        if self.findings.is_empty()
            && let Some(cause) = self.tally.vacuous(self.runner.claim)
        {
            self.report.failures.push(Failure::vacuous(&self.topic(), &cause, &self.report));
        }
    }

    /// Whether a failure does not end the test.
    fn goes_on(&self) -> bool {
        self.coverage.is_some() || self.task == Some(&Task::Fuzz)
    }

    /// Runs the saved regressions, whatever the budget.
    fn replay(&mut self) {
        let Some((saved, warnings)) = self.regressions.map(Regressions::load) else { return };
        self.report.warnings.extend(warnings);
        for entry in saved {
            let misfit =
                self.search(&mut Given::new(entry.case, 0..SWEEP + 1), Budget::NO_LIMIT, Some(entry.line));
            if let (true, Some(regressions)) = (misfit, self.regressions) {
                self.report
                    .warnings
                    .push(regressions.problem(entry.line, "a value no longer fits the type of its argument"));
            }
            if self.is_over() {
                return;
            }
        }
    }

    /// Runs cases until one fails, or the generator or the budget is spent. `line` is that of the regression
    /// being replayed, and the result says whether it did not fit.
    fn search(&mut self, generator: &mut dyn Generator, budget: Budget, line: Option<usize>) -> bool {
        let traced = generator.is_traced();
        let mut trial = self.runner.trial(Source::simplest(), Mode::FAST, self.tally.progress);
        while !budget.is_spent(self.tally.cases, self.tally.discarded, &|| {
            self.started.elapsed().saturating_sub(self.findings.shrinking)
        }) {
            let Some(recipe) = generator.next() else { break };
            if let Some(watch) = self.runner.watch {
                watch.count(if line.is_some() { 0 } else { self.tally.cases + 1 });
            }
            let mode = Mode {
                follow_up: generator.wants_follow_up(),
                unbounded: recipe.foreign,
                traced,
                ..Mode::FAST
            };
            let progress = self.tally.progress;
            match self.coverage {
                None => self.runner.run_in(&mut trial, &recipe, mode, progress),
                Some(coverage) => coverage.record(|| self.runner.run_in(&mut trial, &recipe, mode, progress)),
            }
            if recipe.foreign && !trial.draws.used {
                generator.drew_nothing();
            }
            let verdict = match trial.outcome {
                Outcome::Held if self.runner.spec.options.samples.is_none() => Verdict::Pass,
                Outcome::Stopped(Stop::Skip(Skip::MISFIT)) if line.is_some() => return true,
                Outcome::Panicked(_) | Outcome::Stopped(Stop::Mismatch | Stop::Rejected)
                    if !self.task.is_none_or(Task::reports) =>
                {
                    Verdict::Discard("the case failed".into())
                }
                _ => self.classifier.first_sight(&recipe, &mut trial),
            };
            let has_passed = matches!(verdict, Verdict::Pass | Verdict::Excused(_));
            if let (Some(coverage), true) = (self.coverage, has_passed) {
                coverage.verdict(true);
            }
            if traced {
                generator.ran(recipe, has_passed);
            }
            match verdict {
                Verdict::Pass => {
                    self.tally.passed(&trial, self.runner.claim);
                    if mode.follow_up
                        && let Some(arguments) = trial.evidence().follow_up_values.take()
                    {
                        generator.passed(Case { arguments, operands: Vec::new() });
                    }
                }
                Verdict::Excused(fault) => {
                    self.tally.passed(&trial, self.runner.claim);
                    if !std::mem::replace(&mut self.warned_of_rounding, true) {
                        self.report.warnings.push(self.topic().rounding_warning(&fault));
                    }
                }
                Verdict::Discard(reason) => self.tally.discard(&reason),
                Verdict::Fail(fault) => match self.unless_large_overflow(*fault) {
                    Some(fault) => {
                        self.tally.cases += 1;
                        match self.coverage {
                            None => self.findings.add(fault, self.tally.cases, line),
                            Some(coverage) => self.findings.cover(fault, self.tally.cases, coverage),
                        }
                        if self.is_over() {
                            break;
                        }
                    }
                    None => self.tally.discard(
                        "the source overflowed, on numbers beyond the square root of their type's limit",
                    ),
                },
            }
        }
        false
    }

    fn topic(&self) -> Topic<'a> {
        Topic::of(self.runner)
    }

    /// The fault, unless it is overflow that needs large default draws.
    fn unless_large_overflow(&mut self, fault: Fault) -> Option<Fault> {
        let policy = self.runner.spec.options.overflow;
        if policy == Overflow::Fail || self.findings.has(&fault) {
            return Some(fault);
        }
        let fault = self.overflows.unless_large(fault, self.classifier);
        if let (Some(large), Overflow::Warn) = (self.overflows.first.take(), policy) {
            self.report.warnings.push(self.topic().overflow_warning(&large));
        }
        fault
    }

    fn is_over(&self) -> bool {
        let wants_more = self.goes_on() || (self.runner.is_sequence() && self.task != Some(&Task::First));
        self.coverage.is_none() && !self.findings.is_empty() && (self.findings.are_enough() || !wants_more)
    }
}
