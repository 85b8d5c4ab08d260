//! Having a generated test do a task in place of its usual run.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::{Ending, Failure, Project, Report, Test, is_interrupted, read_report};

/// How long a task may go on past its time, to shrink what it found or to wait out a hang.
const OVERTIME: Duration = Duration::from_secs(600);

/// The library reads these in `run/task.rs`.
#[derive(Clone, Copy, Debug)]
pub enum Task<'a> {
    /// Search, and go on after a failure.
    Fuzz,
    /// Search until the first.
    First,
    /// Remove from the corpus what adds nothing.
    Prune,
    /// Replay a hang or crash in a worker, so that it is shrunk.
    Isolate,
    /// Get to the line whose distances are in this file.
    Reach(&'a Path),
    /// Run the tapes in this file.
    Solved(&'a Path),
}

impl Task<'_> {
    /// The value of `MORPHCHECK_TASK`.
    fn text(self) -> OsString {
        let with_file = |word: &str, file: &Path| OsString::from_iter([word.as_ref(), file.as_os_str()]);
        match self {
            Self::Fuzz => "fuzz".into(),
            Self::First => "first".into(),
            Self::Prune => "prune".into(),
            Self::Isolate => "isolate".into(),
            Self::Reach(distances) => with_file("reach ", distances),
            Self::Solved(tapes) => with_file("solved ", tapes),
        }
    }

    /// The command that finds its failures again.
    fn command(self) -> &'static str {
        if matches!(self, Self::Solved(_)) { "solve" } else { "fuzz" }
    }

    /// Without a time, the test runs until it is done. Ctrl-C is an error only if the test left no report.
    pub fn run(self, project: &Project, test: &Test, seed: u64, time: Option<Duration>) -> Result<Report> {
        ensure!(!is_interrupted(), "interrupted");
        let (task, folder, seed) = (self.text(), project.scratch()?, seed.to_string());
        let limit = time.unwrap_or(OVERTIME).as_secs_f64().max(0.001).to_string();
        let variables = [
            ("MORPHCHECK_TASK", task.as_os_str()),
            ("MORPHCHECK_SEED", seed.as_ref()),
            ("MORPHCHECK_TIME", limit.as_ref()),
            ("MORPHCHECK_REPORT", folder.path().as_os_str()),
            ("RUST_BACKTRACE", "0".as_ref()),
        ];
        let finished = test.run(&variables, time.unwrap_or_default().saturating_add(OVERTIME));
        if let Some(mut report) = read_report::<Report>(folder.path())? {
            // Ctrl-C also ends any process that the function had started, which makes that one call fail.
            report.failures.retain(|failure| failure.kind != "flaky" || !is_interrupted());
            let selection = selection_of(project, test);
            report
                .failures
                .iter_mut()
                .for_each(|failure| failure.say_how_to_repeat(self.command(), &selection));
            return Ok(report);
        }
        let finished = finished?;
        let message = format!("`{}` ended without a report:\n{}", test.name, finished.output.trim());
        if matches!(finished.ending, Ending::Passed | Ending::Failed) {
            bail!(message);
        }
        // It was killed, as for lack of memory. That must not end the search of the others.
        Ok(Report { failures: vec![Failure::crash(message)], ..Report::default() })
    }
}

/// The arguments with which cargo finds a test from the workspace's root.
fn selection_of(project: &Project, test: &Test) -> String {
    let package = (project.members().len() > 1).then(|| format!("-p {} ", test.binary.package));
    let example = test.binary.target.strip_prefix("example-").map(|name| format!("--example {name} "));
    [package.unwrap_or_default(), example.unwrap_or_default(), test.name.clone()].concat()
}
