//! The last stage: telling the user, and other programs, what happened.

mod diff;
mod discovery;
mod json;
mod message;
mod sequence;

use std::fmt;
use std::io::Write;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

pub(crate) use discovery::NearMiss;
pub(crate) use message::Topic;

use crate::classify::{Cause, Fault};
use crate::input::Drawable;
use crate::regressions::Whereabouts;
use crate::run::{Finding, Phase, Runner, Settings, Test, stable_hash};
use crate::sequences::Script;
use crate::storage;
use crate::value::{Reader, Samples};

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
    /// For sequences: how often each method was called.
    pub(crate) calls_by_method: Vec<(String, u64)>,
    /// For sequences: how often a method panicked as it documents.
    pub(crate) excused_panics: Vec<(String, u64)>,
    /// For sequences: the methods that cannot be called.
    pub(crate) skipped_methods: Vec<String>,
    /// For `discover`: the relations that held.
    pub(crate) discovered: Vec<String>,
    /// For `discover`: those that nearly did.
    pub(crate) near_misses: Vec<NearMiss>,
    /// How far a guided search got.
    pub(crate) search: Vec<(&'static str, u64)>,
    /// What a test has to say even if it passes.
    pub(crate) notes: Vec<String>,
    /// Empty if the test passed.
    pub failures: Vec<Failure>,
    /// Whether an attribute made the test.
    is_generated: bool,
}

/// One way in which a test failed. `Display` gives the whole message.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// What went wrong.
    pub kind: FailureKind,
    /// The number of the case that first showed it, or 0 for a saved regression or a real call.
    pub found_at: u64,
    /// The name and `Debug` text of each argument of the shrunk source.
    pub source: Vec<(String, String)>,
    /// The same for the follow-up, if there was one.
    pub follow_up: Vec<(String, String)>,
    /// The same for the named operands.
    pub operands: Vec<(String, String)>,
    /// For a sequence: one Rust statement a call.
    pub(crate) calls: Vec<String>,
    message: String,
    whereabouts: Whereabouts,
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
    /// An invariant does not hold.
    Invariant,
    /// A law of `Eq`, `Ord`, `Hash` or `Clone` does not hold.
    Contract,
    /// A call like those of the project's tests broke what was learned from them.
    Model,
    /// A call did not return in time.
    Hang,
    /// A call ended the process: an abort, a stack overflow.
    Crash,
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
    pub(crate) fn new(topic: &Topic<'_>, fault: &Fault, found_at: u64, footer: &str) -> Self {
        let kind = match (&fault.cause, fault.phase) {
            (Cause::Flaky(_), _) => FailureKind::Flaky,
            (Cause::Hang(_), _) => FailureKind::Hang,
            (Cause::Crash(_), _) => FailureKind::Crash,
            (_, Phase::Ensures(_)) => FailureKind::Ensures,
            (_, Phase::Invariant(_)) => FailureKind::Invariant,
            (_, Phase::Law(_)) => FailureKind::Contract,
            (_, Phase::Model(_)) => FailureKind::Model,
            (_, Phase::Expectation) => FailureKind::Relation,
            _ => FailureKind::Panic,
        };
        let evidence = &fault.evidence;
        let named = |values: &[String]| {
            topic
                .spec
                .arguments
                .iter()
                .zip(values)
                .map(|(argument, value)| (argument.name.to_owned(), value.clone()))
                .collect()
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
            calls: evidence.script.as_ref().map_or(Vec::new(), Script::calls),
            message: format!("{}\n\n  {footer}", topic.describe(fault)),
            whereabouts: Whereabouts::Nowhere,
        }
    }

    pub(crate) fn vacuous(topic: &Topic<'_>, cause: &str, report: &Report) -> Self {
        Self::without_input(FailureKind::Vacuous, format!("{}\n\n  {}", topic.vacuous(cause), report.again()))
    }

    pub(crate) fn of_invariant(message: String) -> Self {
        Self::without_input(FailureKind::Invariant, message)
    }

    fn without_input(kind: FailureKind, message: String) -> Self {
        Self {
            kind,
            found_at: 0,
            source: Vec::new(),
            follow_up: Vec::new(),
            operands: Vec::new(),
            calls: Vec::new(),
            message,
            whereabouts: Whereabouts::Nowhere,
        }
    }
}

impl Report {
    pub(crate) fn new(test: Option<&Test>, seed: u64) -> Self {
        let is_generated = test.is_some();
        // libtest names a test's thread after it.
        let thread = std::thread::current();
        let test = match test.map(|test| test.path) {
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
            calls_by_method: Vec::new(),
            excused_panics: Vec::new(),
            skipped_methods: Vec::new(),
            discovered: Vec::new(),
            near_misses: Vec::new(),
            notes: Vec::new(),
            search: Vec::new(),
            failures: Vec::new(),
            is_generated,
        }
    }

    fn again(&self) -> String {
        format!("again: MORPHCHECK_SEED={} cargo test {}", self.seed, self.test).trim_end().to_owned()
    }

    /// Adds a failure, whose message ends with where it is kept, what to run next, and the `postscript`.
    pub(crate) fn add_failure(&mut self, topic: &Topic<'_>, finding: Finding, postscript: &str) {
        let Finding { fault, found_at, first_size, whereabouts, .. } = finding;
        let found = match found_at {
            0 => String::new(),
            _ if fault.evidence.case.size() < first_size => {
                format!("found at case {found_at}, shrunk from {first_size} elements")
            }
            _ => format!("found at case {found_at}"),
        };
        let mut parts = vec![found, whereabouts.to_string()];
        parts.retain(|part| !part.is_empty());
        let locate = format!("\n  to find the line: cargo morphcheck locate {}", self.test);
        let locate = if self.is_generated { locate.as_str() } else { "" };
        let footer = format!("{}\n  {}{locate}{postscript}", parts.join("; "), self.again());
        self.failures
            .push(Failure { whereabouts, ..Failure::new(topic, &fault, found_at, footer.trim_start()) });
    }

    /// Fills in the counts, and writes the JSON file if one is asked for.
    pub(crate) fn finish(&mut self, runner: &Runner<'_>, cases: u64, discarded: u64, elapsed: Duration) {
        (self.cases, self.discarded, self.seconds) = (cases, discarded, elapsed.as_secs_f64());
        if let Some(folder) = &Settings::get().report {
            self.write_to(folder, runner);
        }
    }

    fn summary(&self) -> Summary {
        let warnings = self.warnings.iter().map(|warning| format!("warning: {warning}"));
        (
            warnings.chain(self.notes.clone()).collect(),
            self.failures.iter().map(ToString::to_string).collect(),
        )
    }

    /// What `conclude` needs, for a worker to hand to its test.
    pub(crate) fn to_summary(&self) -> String {
        self.summary().encode().to_text(Samples::AsValues).unwrap_or_default()
    }

    /// Writes the JSON file. If it cannot, the test fails, but not in place of a failure that it found.
    fn write_to(&self, folder: &Path, runner: &Runner<'_>) {
        let (spec, claim) = (runner.spec, runner.claim);
        // Tests of several targets share the folder, and one test may check several subjects.
        let whole = format!("{} {} {}:{} {}", self.test, spec.name, spec.file, spec.line, claim.text);
        let path = folder.join(report_file(&self.test, &whole));
        // In one step, as another test may crash the process at any moment.
        if let Err(error) = storage::write_whole(&path, &self.to_json()) {
            let problem = format!("MORPHCHECK_REPORT: cannot write {}: {error}", path.display());
            assert!(!self.failures.is_empty(), "{problem}");
            eprintln!("{problem}");
        }
    }

    /// Ends a test: shows the warnings, and fails if there are failures.
    pub(crate) fn conclude(self) {
        conclude(&self.summary());
    }
}

/// The name of a test's JSON file. `whole` tells apart tests of one name.
pub fn report_file(test: &str, whole: &str) -> String {
    let name: String = test
        .replace("::", ".")
        .chars()
        .filter(|c| c.is_alphanumeric() || "._".contains(*c))
        .take(60)
        .collect();
    format!("{name}-{:08x}.json", stable_hash(0, whole) as u32)
}

/// The warnings and notes, and the failures, of a test.
type Summary = (Vec<String>, Vec<String>);

/// Ends a test as its worker's report says.
pub(crate) fn conclude_from(summary: &str) {
    let summary = Reader::new(summary).value().ok().and_then(|value| Summary::decode(&value));
    conclude(&summary.expect("a worker leaves a whole report or none"));
}

fn conclude((warnings, failures): &Summary) {
    for warning in warnings {
        show_once(warning);
    }
    if !failures.is_empty() {
        let message = failures.join("\n\n");
        eprintln!("\n{message}\n");
        // Not `panic!`: a backtrace through this crate would bury the message and say nothing.
        std::panic::resume_unwind(Box::new(message));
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
        let _ = std::io::stderr().write_all(format!("\n{warning}\n\n").as_bytes());
    }
}
