//! Sending a task to a test, and reading the report that it writes.

use std::ffi::OsStr;
use std::fs;
use std::io::ErrorKind;
use std::time::Duration;

use anyhow::{Context, Error, Result, bail, ensure};
use morphcheck::__private::cli::protocol::{self, Failure, FailureKind, Order, Persistence, Report, Task};
use serde::ser::Error as _;
use serde::{Serialize, Serializer};

use super::{Ending, Finished, Project, REPORT, Test, is_interrupted};

/// How long a task may go on past its time, to shrink what it found or to wait out a hang.
const MAX_OVERTIME: Duration = Duration::from_secs(600);

impl Test {
    /// Runs the test with a task, without asking for a report.
    pub fn run_with(&self, task: Task, variables: &[(&str, &OsStr)], timeout: Duration) -> Result<Finished> {
        self.run_order(&Order { task, reply: None }, variables, timeout)
    }

    fn run_order(&self, order: &Order, variables: &[(&str, &OsStr)], timeout: Duration) -> Result<Finished> {
        let order = protocol::to_text(order);
        self.run(&[variables, &[(protocol::VARIABLE, order.as_ref())]].concat(), timeout)
    }
}

impl Project {
    /// Runs a generated test, and returns its report if it wrote one. After Ctrl-C the first result is an error, but
    /// there may still be a report.
    pub fn run_for_report(
        &self,
        test: &Test,
        task: Task,
        variables: &[(&str, &OsStr)],
        timeout: Duration,
    ) -> Result<(Result<Finished>, Option<Report>)> {
        let folder = self.scratch()?;
        let reply = folder.path().join("report");
        let finished = test.run_order(&Order { task, reply: Some(reply.clone()) }, variables, timeout);
        let text = match fs::read_to_string(reply) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok((finished, None)),
            text => text?,
        };
        Ok((
            finished,
            Some(protocol::parse(&text).map_err(Error::msg).context("cannot read a test's report")?),
        ))
    }

    /// Runs a search. Without a time, the test runs until it is done.
    pub fn run_task(&self, test: &Test, task: Task, seed: u64, time: Option<Duration>) -> Result<Report> {
        // `solve` writes reports of its own, and pruning checks nothing new.
        let is_search = !matches!(task, Task::Replay(..) | Task::Prune);
        let report = self.report_of_task(test, task, seed, time)?;
        if is_search {
            self.reports.add(test, &report)?;
        }
        Ok(report)
    }

    fn report_of_task(&self, test: &Test, task: Task, seed: u64, time: Option<Duration>) -> Result<Report> {
        ensure!(!is_interrupted(), "interrupted");
        let command = if let Task::Replay(..) = task { "solve" } else { "fuzz" };
        let (seed_text, limit) =
            (seed.to_string(), time.unwrap_or(MAX_OVERTIME).as_secs_f64().max(0.001).to_string());
        let variables = [
            ("MORPHCHECK_SEED", seed_text.as_ref()),
            ("MORPHCHECK_TIME", limit.as_ref()),
            ("RUST_BACKTRACE", "0".as_ref()),
            (REPORT, "".as_ref()),
        ];
        let (finished, report) = self.run_for_report(
            test,
            task,
            &variables,
            time.unwrap_or_default().saturating_add(MAX_OVERTIME),
        )?;
        if let Some(mut report) = report {
            // Ctrl-C also ends any process that the function had started, which makes that one call fail.
            report.failures.retain(|failure| failure.kind != FailureKind::Flaky || !is_interrupted());
            for failure in &mut report.failures {
                failure.again = Some(repeat_command(&failure.persistence, command, &self.selection_of(test)));
            }
            return Ok(report);
        }
        let finished = finished?;
        let message = format!("`{}` ended without a report:\n{}", test.name, finished.output.trim());
        if matches!(finished.ending, Ending::Passed | Ending::Failed) {
            bail!(message);
        }
        // The test was killed, perhaps for lack of memory. That must not end the search in the other tests.
        let mut report = Report::new(&test.name, seed);
        report.failures.push(Failure::without_input(FailureKind::Crash, message));
        Ok(report)
    }

    /// The arguments with which cargo finds a test from the workspace's root.
    fn selection_of(&self, test: &Test) -> String {
        let package = (self.members().len() > 1).then(|| format!("-p {} ", test.binary.package));
        let example = test.binary.target.strip_prefix("example-").map(|name| format!("--example {name} "));
        [package.unwrap_or_default(), example.unwrap_or_default(), test.name.clone()].concat()
    }
}

/// The command line that repeats a failure found by `command`. The test's seed will not do, as a plain build draws other cases from it.
fn repeat_command(persistence: &Persistence, command: &str, selection: &str) -> String {
    match persistence {
        Persistence::Saved { .. } | Persistence::Replayed { .. } => format!("cargo test {selection}"),
        Persistence::Nowhere | Persistence::Refused(_) => format!("cargo morphcheck {command} {selection}"),
    }
}

/// Whether a failure ended its process, and with that the task.
pub fn is_fatal(failure: &Failure) -> bool {
    matches!(failure.kind, FailureKind::Hang | FailureKind::Crash)
}

/// Serializes a failure as it appears in a test's JSON report.
pub fn failure_json<S: Serializer>(failure: &Failure, serializer: S) -> Result<S::Ok, S::Error> {
    embed(&protocol::failure_json(failure), serializer)
}

pub fn failures_json<S: Serializer>(failures: &[Failure], serializer: S) -> Result<S::Ok, S::Error> {
    embed(
        &format!("[{}]", failures.iter().map(protocol::failure_json).collect::<Vec<_>>().join(",")),
        serializer,
    )
}

fn embed<S: Serializer>(json: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serde_json::from_str::<serde_json::Value>(json).map_err(S::Error::custom)?.serialize(serializer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_saved_failure_is_repeated_by_plain_tests() {
        let file = || "f.txt".to_owned();
        for (persistence, command) in [
            (Persistence::Saved { file: file(), added: None }, "cargo test f"),
            (Persistence::Replayed { file: file(), line: 2 }, "cargo test f"),
            (Persistence::Refused(file()), "cargo morphcheck fuzz f"),
            (Persistence::Nowhere, "cargo morphcheck fuzz f"),
        ] {
            assert_eq!(repeat_command(&persistence, "fuzz", "f"), command);
        }
    }
}
