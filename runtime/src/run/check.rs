//! The loop of one test: generate, run, classify, reduce, report.

use std::time::{Duration, Instant};

use super::budget::Budget;
use super::coverage::Coverage;
use super::{Claim, Mode, Outcome, Overflow, Property, Runner, Settings, Spec, Stop, Task, Test};
use crate::classify::{Cause, Classifier, Fault, Tally, Verdict};
use crate::discover;
use crate::generate::{Adaptive, Generator, Given, Random, SWEEP};
use crate::guided::Guided;
use crate::reduce::{is_simpler, reduce};
use crate::regressions::{Added, Regressions};
use crate::relations::Skip;
use crate::report::{Failure, Report, Subject};
use crate::supervise::Watch;
use crate::symbolic::{Solved, Tapes, Wish};
use crate::value::Case;

/// How long a failure may take to shrink.
pub(crate) const SHRINK_TIME: Duration = Duration::from_secs(10);
/// The same for an overflow that seems to need large numbers.
const GLANCE: Duration = Duration::from_millis(200);
/// How many overflows at one place are shrunk, to see whether they need large numbers.
const OVERFLOW_SHRINKS: usize = 3;
/// How many cases of one fault in a sequence are shrunk, and how many distinct faults are enough.
const SEQUENCE_SHRINKS: usize = 4;
const SEQUENCE_FAULTS: usize = 8;
/// How many failing sequences are reported if they are neither grouped nor shrunk.
const UNREDUCED: usize = 50;
/// While coverage is recorded: how many failing cases are shrunk, each for a glance.
const COVERED_SHRINKS: usize = 5;
/// How many cases a slice of a search must draw before it can be vacuous.
const TELLING: u64 = 2000;

pub(crate) struct Check<'a> {
    runner: &'a Runner<'a>,
    classifier: Classifier<'a>,
    regressions: Option<Regressions>,
    tally: Tally,
    report: Report,
    started: Instant,
    /// The time that went into shrinking, which the budget does not count.
    shrinking: Duration,
    /// The place of each overflow that turned out to need large numbers.
    excused_overflows: Vec<Option<String>>,
    warned_of_rounding: bool,
    /// One for each distinct fault. Only sequences go on after the first.
    found: Vec<Found>,
    /// If it is recorded, a failure does not end the test: faults are located by comparing many cases.
    coverage: Option<Coverage>,
    task: Option<&'static Task>,
}

/// The simplest case so far of one fault.
struct Found {
    fault: Fault,
    /// The number of the case that first showed it, and its size.
    first: (u64, usize),
    shrinks: usize,
    /// What to say of the regression file, and the line that was added to it.
    saved: (Option<String>, Option<Added>),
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
        let mut check = Check {
            runner: &runner,
            classifier: Classifier::new(&runner),
            regressions: generated.map(|(test, _)| Regressions::of(test, &runner, settings.save)),
            tally: Tally::new(claim),
            report: Report::new(generated.map(|(test, _)| test), seed),
            started: Instant::now(),
            shrinking: Duration::ZERO,
            excused_overflows: Vec::new(),
            warned_of_rounding: false,
            found: Vec::new(),
            task: generated.and(settings.task.as_ref()),
            coverage: generated.and_then(|_| Coverage::find()),
        };
        if let Some(tapes) = check.tapes() {
            if tapes.plan.wish == Wish::Tests {
                check.report.notes = Solved::new(tapes).tests(&runner);
            }
            check.search(&mut Solved::new(tapes), Budget::NO_LIMIT, None);
            return check.finish();
        }
        if check.task.is_none_or(Task::reports) {
            check.replay();
        }
        if !check.found.is_empty() && !check.goes_on() {
            return check.finish();
        }
        check.tally = Tally::new(claim);
        let budget = Budget::new(settings, spec.options.cases);
        if let (Some(task), Some((test, _))) = (check.task, generated) {
            let mut guided = Guided::new(&runner, test, task, seed);
            check.search(&mut guided, budget, None);
            guided.finish(&mut check.report);
        } else if spec.options.adaptive && !runner.is_sequence() {
            check.search(&mut Adaptive::new(&runner), budget, None);
        } else {
            check.search(&mut Random::new(!spec.has_domains), budget, None);
        }
        check.finish()
    }

    /// The cases that the interpreter has found, if those are the ones to run.
    fn tapes(&self) -> Option<&'static Tapes> {
        self.task.and_then(|_| Tapes::get())
    }

    /// Whether a failure does not end the test.
    fn goes_on(&self) -> bool {
        self.coverage.is_some() || self.task == Some(&Task::Fuzz)
    }

    /// Runs the saved regressions, whatever the budget.
    fn replay(&mut self) {
        let Some((saved, warnings)) = self.regressions.as_ref().map(Regressions::load) else { return };
        self.report.warnings.extend(warnings);
        for entry in saved {
            let misfit =
                self.search(&mut Given::new(entry.case, 0..SWEEP + 1), Budget::NO_LIMIT, Some(entry.line));
            if let (true, Some(regressions)) = (misfit, &self.regressions) {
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
        while !budget.is_spent(self.tally.cases, self.tally.discarded, &|| {
            self.started.elapsed().saturating_sub(self.shrinking)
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
            let mut trial = match self.coverage {
                None => self.runner.run(&recipe, mode, self.tally.progress),
                Some(coverage) => coverage.record(|| self.runner.run(&recipe, mode, self.tally.progress)),
            };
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
                        self.report.warnings.push(self.subject().rounding_warning(&fault));
                    }
                }
                Verdict::Discard(reason) => self.tally.discard(&reason),
                Verdict::Fail(fault) => match self.unless_large_overflow(*fault) {
                    Some(fault) => {
                        self.tally.cases += 1;
                        match self.coverage {
                            None => self.fail(fault, line),
                            Some(coverage) => self.cover_failure(fault, coverage),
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

    fn subject(&self) -> Subject<'a> {
        Subject::of(self.runner)
    }

    /// The fault, unless it is overflow that needs large default draws.
    fn unless_large_overflow(&mut self, fault: Fault) -> Option<Fault> {
        let policy = self.runner.spec.options.overflow;
        let Some(place) =
            fault.overflow().filter(|_| policy != Overflow::Fail).map(|panic| panic.location.clone())
        else {
            return Some(fault);
        };
        if self.found.iter().any(|found| found.fault.is_like(&fault)) {
            return Some(fault);
        }
        // Large draws overflow often, so only small ones earn another look.
        let known = self.excused_overflows.iter().filter(|known| **known == place).count();
        // A proof rests on each one.
        let most = if self.tapes().is_some() { usize::MAX } else { OVERFLOW_SHRINKS };
        if known >= if fault.has_large_draw() { 1 } else { most } {
            return None;
        }
        // A passing test should not take seconds. If this is too hasty, small draws will meet the overflow too.
        let mut shrunk = self.classifier.shrink(fault, GLANCE);
        if !shrunk.has_large_draw() {
            shrunk = self.classifier.shrink(shrunk, SHRINK_TIME);
        }
        let mut large = shrunk.clone();
        if !large.has_large_draw() && large.has_nearly_large_draw() {
            // A sum of squares overflows in its `+` just short of where it would in its `*`.
            large = reduce(large, SHRINK_TIME, &mut |case| self.classifier.overflowing(case));
        }
        if large.overflow().is_none() || !large.has_large_draw() {
            return Some(shrunk);
        }
        if self.excused_overflows.is_empty() && policy == Overflow::Warn {
            self.report.warnings.push(self.subject().overflow_warning(&large));
        }
        self.excused_overflows.push(place);
        None
    }

    fn is_over(&self) -> bool {
        let most = if Settings::get().reduce { SEQUENCE_FAULTS } else { UNREDUCED };
        let is_enough = self.found.len() >= most || self.shrinking > 2 * SHRINK_TIME;
        let wants_more = self.goes_on() || (self.runner.is_sequence() && self.task != Some(&Task::First));
        self.coverage.is_none() && !self.found.is_empty() && (is_enough || !wants_more)
    }

    /// Saves and shrinks a fault, and keeps it if it is new or the simplest of its kind.
    fn fail(&mut self, fault: Fault, line: Option<usize>) {
        let regressions = self.regressions.as_ref().filter(|_| line.is_none());
        let save = |fault: &Fault, replacing: Option<&Added>| {
            regressions.map_or((None, None), |file| file.save(&fault.evidence.case, replacing))
        };
        let is_known =
            |found: &Found| found.fault.is_like(&fault) || matches!(found.fault.cause, Cause::Flaky(_));
        let reduces = Settings::get().reduce;
        let at = self.found.iter().position(is_known).filter(|_| reduces).unwrap_or_else(|| {
            // Shrinking may hang, crash or be killed, so the failure is made safe first.
            let replayed = line
                .zip(self.regressions.as_ref())
                .map(|(line, file)| format!("replayed from {}:{line}", file.shown));
            let saved = if replayed.is_some() { (replayed, None) } else { save(&fault, None) };
            if let Some(watch) = self.runner.watch {
                watch.hold(&Subject::of(self.runner).describe(&fault));
            }
            let first = (if line.is_some() { 0 } else { self.tally.cases }, fault.evidence.case.size());
            self.found.push(Found { fault: fault.clone(), first, shrinks: 0, saved });
            self.found.len() - 1
        });
        let found = &mut self.found[at];
        if found.shrinks == SEQUENCE_SHRINKS || !reduces {
            return;
        }
        let started = Instant::now();
        let shrunk = self.classifier.shrink(fault, SHRINK_TIME);
        if found.shrinks == 0 || is_simpler(&shrunk.evidence.case, &found.fault.evidence.case) {
            if line.is_none() {
                found.saved = save(&shrunk, found.saved.1.as_ref());
            }
            found.fault = shrunk;
        }
        found.shrinks += 1;
        self.shrinking += started.elapsed();
    }

    /// Records a failing case, and for the first few the shrunk one too: it covers little that is beside the point.
    fn cover_failure(&mut self, fault: Fault, coverage: Coverage) {
        coverage.verdict(false);
        if self.found.is_empty() {
            let first = (self.tally.cases, 0);
            self.found.push(Found { fault: fault.clone(), first, shrinks: 0, saved: (None, None) });
        }
        if self.found[0].shrinks < COVERED_SHRINKS {
            self.found[0].shrinks += 1;
            let started = Instant::now();
            let shrunk = self.classifier.shrink(fault, GLANCE);
            let mode = Mode { unbounded: shrunk.unbounded, ..Mode::FAST };
            coverage.record(|| self.runner.replay(&shrunk.evidence.case, mode));
            coverage.verdict(false);
            self.shrinking += started.elapsed();
        }
    }

    fn finish(mut self) -> Report {
        for Found { fault, first: (found_at, size), saved, .. } in std::mem::take(&mut self.found) {
            let footer = self.report.footer(
                found_at,
                if fault.evidence.case.size() < size { size } else { 0 },
                saved.0,
            );
            self.report.failures.push(Failure::new(
                &self.subject(),
                &self.classifier.explained(fault),
                found_at,
                &footer,
            ));
        }
        // A slice of a search may be too short to tell whether the test checks anything.
        let is_telling = match self.tapes() {
            Some(tapes) => tapes.plan.wish == Wish::Substance,
            None => self
                .task
                .is_none_or(|task| task.reports() && self.tally.cases + self.tally.discarded >= TELLING),
        };
        if self.report.failures.is_empty() && is_telling {
            if let Some(cause) = self.tally.vacuous(self.runner.claim) {
                let failure = Failure::vacuous(&self.subject(), &cause, &self.report);
                self.report.failures.push(failure);
            } else if let Some(cause) = self.tally.thin().filter(|_| self.tapes().is_none()) {
                self.report.warnings.push(self.subject().warning(&cause));
            }
        }
        let subject = self.subject();
        self.runner.property.add_to(&mut self.report, &|text| subject.warning(text));
        self.report.finish(self.runner, self.tally.cases, self.tally.discarded, self.started.elapsed());
        self.report
    }
}
