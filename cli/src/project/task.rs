//! Having a generated test do a task, and reading its report.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::{Ending, Project, Test, is_interrupted};

/// How long a slice may go on past its time, to shrink what it found or to wait out a hang.
pub const OVERTIME: Duration = Duration::from_secs(600);

/// Begins the line of a failure that says how to see it again.
const AGAIN: &str = "\n  again: ";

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
    fn say_how_to_repeat(&mut self, search: &str, selection: &str) {
        let command =
            if self.is_saved() { "cargo test".to_owned() } else { format!("cargo morphcheck {search}") };
        if let Some((before, after)) = self.message.split_once(AGAIN) {
            let rest = &after[after.find('\n').unwrap_or(after.len())..];
            self.message = format!("{before}{AGAIN}{command} {selection}{rest}");
        }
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
        let search = if task.as_encoded_bytes().starts_with(b"solved") { "solve" } else { "fuzz" };
        report.failures.iter_mut().for_each(|failure| failure.say_how_to_repeat(search, &selection));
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
            failure.say_how_to_repeat("fuzz", "f");
            assert_eq!(failure.message, text(command));
        }
    }
}
