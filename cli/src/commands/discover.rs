//! `cargo morphcheck discover`.

use std::ffi::OsStr;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::project::{Ending, Limits, Project, Purpose, Selection, Test, in_parallel, read_report};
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
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Function {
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
struct Discovered {
    functions: Vec<Function>,
}

impl Discover {
    /// Returns whether a test failed.
    pub fn run(&self) -> Result<bool> {
        let project = Project::open(&self.selection)?;
        let special = self.all.then(|| project.switched("discover", "MORPHCHECK_DISCOVERING")).transpose()?;
        let mut tests = project.tests(special.as_ref(), &self.limits)?;
        tests.retain(|test| test.is_for(&[Purpose::Discovery]));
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
            terminal::print_json(&Discovered { functions })?;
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

fn discover(project: &Project, test: &Test, timeout: Duration) -> Result<Function> {
    let folder = project.scratch()?;
    let finished = test.run(
        &[("MORPHCHECK_REPORT", folder.path().as_os_str()), ("MORPHCHECK_SAVE", OsStr::new("0"))],
        timeout,
    )?;
    let failure = match finished.ending {
        Ending::Passed => None,
        Ending::TimedOut => {
            Some(format!("`{}` took over {timeout:?}; `--timeout` sets the limit", test.name))
        }
        _ => Some(finished.output.trim().to_owned()),
    };
    Ok(Function {
        test: test.name.clone(),
        target: test.binary.label(),
        failure,
        ..read_report(folder.path())?.unwrap_or_default()
    })
}
