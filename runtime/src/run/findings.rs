//! The faults of one test: each is saved, shrunk and saved again, and the simplest of a kind is kept.

use std::time::{Duration, Instant};

use super::coverage::Coverage;
use super::{Mode, Runner, Settings};
use crate::classify::{Cause, Classifier, Fault};
use crate::reduce::is_simpler;
use crate::regressions::{Regressions, Whereabouts};
use crate::report::{Report, Topic};

/// How long a failure may take to shrink.
pub(crate) const SHRINK_TIME: Duration = Duration::from_secs(10);
/// The same for one that is unlikely to be reported.
pub(crate) const GLANCE: Duration = Duration::from_millis(200);
/// How many cases of one fault in a sequence are shrunk, and how many distinct faults are enough.
const SEQUENCE_SHRINKS: usize = 4;
const SEQUENCE_FAULTS: usize = 8;
/// How many failing sequences are reported if they are neither grouped nor shrunk.
const UNREDUCED: usize = 50;
/// While coverage is recorded: how many failing cases are shrunk, each for a glance.
const COVERED_SHRINKS: usize = 5;

pub(super) struct Findings<'a> {
    runner: &'a Runner<'a>,
    classifier: &'a Classifier<'a>,
    regressions: Option<&'a Regressions>,
    /// One for each distinct fault.
    found: Vec<Finding>,
    /// The time that went into shrinking, which the budget does not count.
    pub(super) shrinking: Duration,
}

/// The simplest case so far of one fault.
pub(crate) struct Finding {
    pub(crate) fault: Fault,
    /// The number of the case that first showed it, or 0 for a regression; and the size of that case.
    pub(crate) found_at: u64,
    pub(crate) first_size: usize,
    pub(crate) whereabouts: Whereabouts,
    shrinks: usize,
}

impl Finding {
    pub(crate) fn new(fault: Fault, found_at: u64) -> Self {
        let first_size = fault.evidence.case.size();
        Self { fault, found_at, first_size, whereabouts: Whereabouts::Nowhere, shrinks: 0 }
    }

    /// To be called before shrinking, which may hang, crash or be killed, and again after it.
    pub(crate) fn save(&mut self, regressions: Option<&Regressions>) {
        if let Some(regressions) = regressions {
            self.whereabouts = regressions.save(&self.fault.evidence.case, &self.whereabouts);
        }
    }
}

impl<'a> Findings<'a> {
    pub(super) fn new(
        runner: &'a Runner<'a>,
        classifier: &'a Classifier<'a>,
        regressions: Option<&'a Regressions>,
    ) -> Self {
        Self { runner, classifier, regressions, found: Vec::new(), shrinking: Duration::ZERO }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    pub(super) fn has(&self, fault: &Fault) -> bool {
        self.found.iter().any(|found| found.fault.is_like(fault))
    }

    /// Whether even a test that goes on after a failure should end.
    pub(super) fn are_enough(&self) -> bool {
        self.found.len() >= if Settings::get().reduce { SEQUENCE_FAULTS } else { UNREDUCED }
            || self.shrinking > 2 * SHRINK_TIME
    }

    /// Saves and shrinks the fault of the case with this number, or of the regression on this line.
    pub(super) fn add(&mut self, fault: Fault, case: u64, line: Option<usize>) {
        let is_known =
            |found: &Finding| found.fault.is_like(&fault) || matches!(found.fault.cause, Cause::Flaky(_));
        let reduces = Settings::get().reduce;
        let at = self.found.iter().position(is_known).filter(|_| reduces).unwrap_or_else(|| {
            let mut found = Finding::new(fault.clone(), if line.is_some() { 0 } else { case });
            match line.zip(self.regressions) {
                Some((line, regressions)) => found.whereabouts = regressions.whereabouts(line),
                None => found.save(self.regressions),
            }
            if let Some(watch) = self.runner.watch {
                watch.hold(&Topic::of(self.runner).describe(&fault));
            }
            self.found.push(found);
            self.found.len() - 1
        });
        let found = &mut self.found[at];
        if found.shrinks == SEQUENCE_SHRINKS || !reduces {
            return;
        }
        let started = Instant::now();
        let shrunk = self.classifier.shrink(fault, SHRINK_TIME);
        if found.shrinks == 0 || is_simpler(&shrunk.evidence.case, &found.fault.evidence.case) {
            found.fault = shrunk;
            found.save(self.regressions.filter(|_| line.is_none()));
        }
        found.shrinks += 1;
        self.shrinking += started.elapsed();
    }

    /// Records a failing case, and for the first few the shrunk one too: it covers little that is beside the point.
    pub(super) fn cover(&mut self, fault: Fault, case: u64, coverage: Coverage) {
        coverage.verdict(false);
        if self.found.is_empty() {
            self.found.push(Finding::new(fault.clone(), case));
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

    pub(super) fn add_to(self, report: &mut Report) {
        for found in self.found {
            let fault = self.classifier.explained(found.fault);
            report.add_failure(&Topic::of(self.runner), Finding { fault, ..found }, "");
        }
    }
}
