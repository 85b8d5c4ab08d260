//! `cargo morphcheck discover`.

use std::ffi::OsStr;
use std::time::Duration;

use anyhow::{Result, ensure};
use morphcheck::__private::cli::protocol::{Report, Task, TestKind, near_miss_json};
use serde::Serialize;

use crate::project::{Ending, Limits, Project, REPORT, Selection, Test, in_parallel};
use crate::terminal::{self, plain};

#[derive(Debug, clap::Args)]
pub struct Discover {
    /// Every function that has a relation too, and not only those with the clause `discover`
    #[arg(long)]
    all: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    selection: Selection,
}

/// The fields of a test's report that are passed on.
#[derive(Serialize)]
struct FunctionOutput {
    test: String,
    target: String,
    seed: u64,
    seconds: f64,
    discovered: Vec<String>,
    near_misses: Vec<serde_json::Value>,
    warnings: Vec<String>,
    #[serde(skip_serializing)]
    notes: Vec<String>,
    /// What the test printed, if it failed.
    failure: Option<String>,
}

#[derive(Serialize)]
struct DiscoverOutput {
    functions: Vec<FunctionOutput>,
}

impl Discover {
    /// Returns whether a test failed.
    pub fn run(&self) -> Result<bool> {
        let project = Project::open(&self.selection)?;
        let special = if self.all {
            project.tools_build("discover-all", Some("MORPHCHECK_DISCOVERING"))?
        } else {
            project.tools_build("discover", None)?
        };
        let mut tests = project.tests(Some(&special), &self.limits)?;
        tests.retain(|test| test.is_one_of(&[TestKind::Discover]));
        ensure!(
            !tests.is_empty(),
            "no selected function has `#[metamorphic(discover)]`{}",
            if self.all { "" } else { "; add it to one, or pass `--all` to take each that has a relation" }
        );
        let progress = terminal::progress("Discovering", Some(tests.len()));
        let functions = in_parallel(&tests, self.limits.jobs, |test| {
            progress.set_message(plain(&test.name));
            discover(&project, test, self.limits.timeout).inspect(|_| progress.inc(1))
        })?;
        drop(progress);
        let failed = functions.iter().any(|function| function.failure.is_some());
        if self.json {
            terminal::print_json(&DiscoverOutput { functions })?;
        } else {
            functions
                .iter()
                .flat_map(|function| &function.warnings)
                .for_each(|warning| terminal::warn(warning));
            let texts = functions.iter().flat_map(|function| function.notes.iter().chain(&function.failure));
            terminal::print(&(texts.map(String::as_str).collect::<Vec<_>>().join("\n\n") + "\n"))?;
        }
        Ok(failed)
    }
}

fn discover(project: &Project, test: &Test, timeout: Duration) -> Result<FunctionOutput> {
    let variables = [("MORPHCHECK_SAVE", OsStr::new("0")), (REPORT, OsStr::new(""))];
    let (finished, report) = project.run_for_report(test, Task::Check, &variables, timeout)?;
    report.iter().try_for_each(|report| project.reports.add(test, report))?;
    let (finished, Report { seed, seconds, warnings, details, .. }) =
        (finished?, report.unwrap_or(Report::new("", 0)));
    let near_misses = details.near_misses.iter().map(|miss| serde_json::from_str(&near_miss_json(miss)));
    let failure = match finished.ending {
        Ending::Passed => None,
        Ending::TimedOut => {
            Some(format!("`{}` took over {timeout:?}; `--timeout` sets the limit", test.name))
        }
        _ => Some(finished.output.trim().to_owned()),
    };
    Ok(FunctionOutput {
        test: test.name.clone(),
        target: test.binary.label(),
        seed,
        seconds,
        near_misses: near_misses.collect::<Result<_, _>>()?,
        discovered: details.discovered,
        warnings,
        notes: details.notes,
        failure,
    })
}
