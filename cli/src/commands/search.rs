//! What `fuzz` and `reach` share: their build, and running one test for a slice of time.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::num::NonZero;
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::coverage::Probe;
use crate::project::{Ending, Limits, Project, Selection, Test, is_interrupted, seconds};

/// How long a slice may go on past its time, to shrink what it found or to wait out a hang.
const OVERTIME: Duration = Duration::from_secs(600);

/// Begins the line of a failure that says how to see it again.
const AGAIN: &str = "\n  again: ";

#[derive(Debug, clap::Args)]
pub struct Search {
    /// How long to search, in all
    #[arg(long, value_name = "SECS", default_value = "60", env = "MORPHCHECK_TIME", value_parser = seconds)]
    pub time: Duration,
    /// How many processes search at once [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Be guided by the branches of this dependency too
    #[arg(long, value_name = "CRATE")]
    instrument: Vec<String>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub selection: Selection,
}

/// The fields of a test's report that a search reads.
#[derive(Debug, Default, Deserialize)]
pub struct Report {
    pub cases: u64,
    pub seconds: f64,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
    pub failures: Vec<Failure>,
    #[serde(default)]
    pub search: BTreeMap<String, u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub kind: String,
    pub message: String,
    #[serde(flatten)]
    rest: serde_json::Map<String, serde_json::Value>,
}

impl Failure {
    /// Whether it ended its process, and with that the slice.
    pub fn is_fatal(&self) -> bool {
        ["hang", "crash"].contains(&self.kind.as_str())
    }

    /// Whether a regression file has its input.
    pub fn is_saved(&self) -> bool {
        let whereabouts = self.message.split_once(AGAIN).and_then(|(before, _)| before.lines().last());
        let mut parts = whereabouts.unwrap_or("").trim_start().split("; ");
        parts.any(|part| part.starts_with("saved in ") || part.starts_with("replayed from "))
    }

    /// The test suggests its seed, but in a plain build that draws other cases.
    fn say_how_to_repeat(&mut self, selection: &str) {
        let command = if self.is_saved() { "cargo test" } else { "cargo morphcheck fuzz" };
        if let Some((before, after)) = self.message.split_once(AGAIN) {
            let rest = &after[after.find('\n').unwrap_or(after.len())..];
            self.message = format!("{before}{AGAIN}{command} {selection}{rest}");
        }
    }
}

impl Search {
    pub fn jobs(&self) -> NonZero<usize> {
        self.jobs.or(thread::available_parallelism().ok()).unwrap_or(NonZero::<usize>::MIN)
    }

    /// The generated tests that `wanted` accepts, in a build with this probe.
    pub fn tests(&self, project: &Project, probe: &Probe, wanted: fn(&str) -> bool) -> Result<Vec<Test>> {
        let special = probe.prepare(project, &project.dependencies(&self.instrument)?)?;
        let mut tests = project.tests(Some(&special), &Limits { jobs: self.jobs, timeout: OVERTIME })?;
        tests.retain(|test| test.is_generated() && wanted(&test.name));
        ensure!(
            !tests.is_empty(),
            "no selected test comes from `#[metamorphic]` or `#[sequences]`, so there is nothing to draw inputs for"
        );
        Ok(tests)
    }
}

/// The arguments with which cargo finds a test from the workspace's root.
fn selection_of(project: &Project, test: &Test) -> String {
    let package = (project.members().len() > 1).then(|| format!("-p {} ", test.binary.package));
    let example = test.binary.target.strip_prefix("example-").map(|name| format!("--example {name} "));
    [package.unwrap_or_default(), example.unwrap_or_default(), test.name.clone()].concat()
}

/// Has a test do a task. Without a time, it runs until the task is done. Ctrl-C is an error only if the test left no
/// report.
pub fn slice(
    project: &Project,
    test: &Test,
    task: &OsStr,
    seed: u64,
    time: Option<Duration>,
) -> Result<Report> {
    ensure!(!is_interrupted(), "interrupted");
    let (folder, seed) = (project.scratch()?, seed.to_string());
    let limit = time.unwrap_or(OVERTIME).as_secs_f64().max(0.001).to_string();
    let variables = [
        ("MORPHCHECK_TASK", task),
        ("MORPHCHECK_SEED", seed.as_ref()),
        ("MORPHCHECK_TIME", limit.as_ref()),
        ("MORPHCHECK_REPORT", folder.path().as_os_str()),
        ("RUST_BACKTRACE", "0".as_ref()),
    ];
    let finished = test.run(&variables, time.unwrap_or_default().saturating_add(OVERTIME));
    let mut files = fs::read_dir(folder.path())?.flatten().map(|file| file.path());
    if let Some(file) = files.find(|file| file.extension().is_some_and(|extension| extension == "json")) {
        let mut report: Report = serde_json::from_slice(&fs::read(file)?)?;
        // Ctrl-C also ends any process that the function had started, which makes that one call fail.
        report.failures.retain(|failure| failure.kind != "flaky" || !is_interrupted());
        let selection = selection_of(project, test);
        report.failures.iter_mut().for_each(|failure| failure.say_how_to_repeat(&selection));
        return Ok(report);
    }
    let finished = finished?;
    let message = format!("`{}` ended without a report:\n{}", test.name, finished.output.trim());
    if matches!(finished.ending, Ending::Passed | Ending::Failed) {
        bail!(message);
    }
    // It was killed, as for lack of memory. That must not end the search of the others.
    let failure = Failure { kind: "crash".to_owned(), message, rest: serde_json::Map::new() };
    Ok(Report { failures: vec![failure], ..Report::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_saved_failure_is_repeated_by_plain_tests() {
        for (whereabouts, command) in [
            ("found at case 3; saved in f.txt", "cargo test"),
            ("replayed from f.txt:2", "cargo test"),
            ("found at case 3; not saved in f.txt: read-only", "cargo morphcheck fuzz"),
            ("found at case 3", "cargo morphcheck fuzz"),
        ] {
            let text = |again: &str| {
                format!(
                    "`f` panics\n\n  panic       saved in vain\n\n  {whereabouts}\n  again: {again} f\n  more"
                )
            };
            let message = text("MORPHCHECK_SEED=1 cargo test");
            let mut failure = Failure { kind: "panic".to_owned(), message, rest: serde_json::Map::new() };
            failure.say_how_to_repeat("f");
            assert_eq!(failure.message, text(command));
        }
    }
}
