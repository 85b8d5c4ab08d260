//! The last stage: telling the user, and other programs, what happened.

mod diff;
mod json;
mod message;

use std::fmt;
use std::io::Write;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

pub(crate) use message::Subject;

use crate::classify::{Cause, Fault};
use crate::run::{Phase, Runner, stable_hash};

/// What one test did and found.
#[derive(Clone, Debug)]
#[must_use]
#[non_exhaustive]
pub struct Report {
    /// The test's name, as `cargo test` lists it.
    pub test: String,
    /// The seed that repeats the run.
    pub seed: u64,
    /// How many cases were checked.
    pub cases: u64,
    /// How many were not.
    pub discarded: u64,
    /// How long it took.
    pub seconds: f64,
    /// What is worth a look, but is no failure.
    pub warnings: Vec<String>,
    /// Empty if the test passed.
    pub failures: Vec<Failure>,
}

/// One way in which a test failed. `Display` gives the whole message.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// What went wrong.
    pub kind: FailureKind,
    /// The number of the case that first showed it.
    pub found_at: u64,
    /// The name and `Debug` text of each argument of the shrunk source.
    pub source: Vec<(String, String)>,
    /// The same for the follow-up, if there was one.
    pub follow_up: Vec<(String, String)>,
    /// The same for the named operands.
    pub operands: Vec<(String, String)>,
    message: String,
}

/// The kinds of [`Failure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FailureKind {
    /// A relation does not hold.
    Relation,
    /// An `ensures` does not hold.
    Ensures,
    /// A legal input panicked.
    Panic,
    /// The function gave two answers for one input.
    Flaky,
    /// The test checked nothing.
    Vacuous,
}

impl fmt::Display for FailureKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl Failure {
    /// `size` is that of the case before it was shrunk.
    pub(crate) fn new(
        subject: &Subject<'_>,
        fault: &Fault,
        found_at: u64,
        size: usize,
        report: &Report,
    ) -> Self {
        let kind = match (&fault.cause, fault.phase) {
            (Cause::Flaky(_), _) => FailureKind::Flaky,
            (_, Phase::Ensures(_)) => FailureKind::Ensures,
            (_, Phase::Expectation) => FailureKind::Relation,
            _ => FailureKind::Panic,
        };
        let evidence = &fault.evidence;
        let named = |values: &[String]| {
            subject
                .spec
                .arguments
                .iter()
                .zip(values)
                .map(|(argument, value)| (argument.name.to_owned(), value.clone()))
                .collect()
        };
        let shrunk = if size > evidence.case.size() {
            format!(", shrunk from {size} elements")
        } else {
            String::new()
        };
        Self {
            kind,
            found_at,
            source: named(&evidence.source),
            follow_up: named(evidence.follow_up.as_deref().unwrap_or(&[])),
            operands: evidence
                .operands
                .iter()
                .map(|(name, value)| ((*name).to_owned(), value.clone()))
                .collect(),
            message: format!(
                "{}\n\n  found at case {found_at}{shrunk}\n  {}",
                subject.describe(fault),
                report.again()
            ),
        }
    }

    pub(crate) fn vacuous(subject: &Subject<'_>, cause: &str, report: &Report) -> Self {
        let message = format!("{}\n\n  {}", subject.vacuous(cause), report.again());
        Self {
            kind: FailureKind::Vacuous,
            found_at: 0,
            source: Vec::new(),
            follow_up: Vec::new(),
            operands: Vec::new(),
            message,
        }
    }
}

impl Report {
    pub(crate) fn new(runner: &Runner<'_>, seed: u64) -> Self {
        // libtest names a test's thread after it.
        let thread = std::thread::current();
        let test = match runner.claim.test {
            Some(path) => path.split_once("::").map_or(path, |(_crate, test)| test),
            None => thread.name().filter(|name| *name != "main").unwrap_or(""),
        };
        Self {
            test: test.replace("r#", ""),
            seed,
            cases: 0,
            discarded: 0,
            seconds: 0.0,
            warnings: Vec::new(),
            failures: Vec::new(),
        }
    }

    fn again(&self) -> String {
        format!("again: MORPHCHECK_SEED={} cargo test {}", self.seed, self.test).trim_end().to_owned()
    }

    pub(crate) fn warn(&mut self, subject: &Subject<'_>, text: &str) {
        self.warnings.push(subject.warning(text));
    }

    pub(crate) fn warn_of_overflow(&mut self, subject: &Subject<'_>, fault: &Fault) {
        self.warnings.push(subject.overflow_warning(fault));
    }

    pub(crate) fn warn_of_rounding(&mut self, subject: &Subject<'_>, fault: &Fault) {
        self.warnings.push(subject.rounding_warning(fault));
    }

    pub(crate) fn finish(&mut self, cases: u64, discarded: u64, elapsed: Duration) {
        (self.cases, self.discarded, self.seconds) = (cases, discarded, elapsed.as_secs_f64());
    }

    /// Writes the JSON file. If it cannot, the test fails, but not in place of a failure that it found.
    pub(crate) fn write_to(&self, folder: &Path, runner: &Runner<'_>) {
        let (spec, claim) = (runner.spec, runner.claim);
        let name: String = self
            .test
            .replace("::", ".")
            .chars()
            .filter(|c| c.is_alphanumeric() || "._".contains(*c))
            .take(60)
            .collect();
        // Tests of several targets share the folder, and one test may check several subjects.
        let whole = format!(
            "{} {} {}:{} {}",
            claim.test.unwrap_or(&self.test),
            spec.name,
            spec.file,
            spec.line,
            claim.text
        );
        let path = folder.join(format!("{name}-{:08x}.json", stable_hash(0, &whole) as u32));
        if let Err(error) =
            std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, self.to_json()))
        {
            let problem = format!("MORPHCHECK_REPORT: cannot write {}: {error}", path.display());
            assert!(!self.failures.is_empty(), "{problem}");
            eprintln!("{problem}");
        }
    }

    /// Ends a test: shows the warnings, and fails if there are failures.
    #[doc(hidden)]
    pub fn conclude(self) {
        for warning in &self.warnings {
            show_once(warning);
        }
        if !self.failures.is_empty() {
            let message = self.failures.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n\n");
            eprintln!("\n{message}\n");
            // Not `panic!`: a backtrace through this crate would bury the message and say nothing.
            std::panic::resume_unwind(Box::new(message));
        }
    }
}

/// Shows a warning unless one with the same first line was, as each test of a function finds the same overflow.
fn show_once(warning: &str) {
    static SHOWN: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let headline = warning.lines().next().unwrap_or("").to_owned();
    let mut shown = SHOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if !shown.contains(&headline) {
        shown.push(headline);
        // Past libtest's capture, which would hide it from a passing test.
        let _ = std::io::stderr().write_all(format!("\nwarning: {warning}\n\n").as_bytes());
    }
}
