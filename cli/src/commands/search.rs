//! What `fuzz` and `reach` share: their build, and running one test for a slice of time.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::num::NonZero;
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::coverage::Probe;
use crate::project::{Ending, Limits, Project, Selection, Test, seconds};

/// How long a slice may go on past its time, to shrink what it found or to wait out a hang.
const OVERTIME: Duration = Duration::from_secs(600);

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

/// Has a test do a task. Without a time, it runs until the task is done.
pub fn slice(
    project: &Project,
    test: &Test,
    task: &OsStr,
    seed: u64,
    time: Option<Duration>,
) -> Result<Report> {
    let (folder, seed) = (project.scratch()?, seed.to_string());
    let limit = time.unwrap_or(OVERTIME).as_secs_f64().max(0.001).to_string();
    let variables = [
        ("MORPHCHECK_TASK", task),
        ("MORPHCHECK_SEED", seed.as_ref()),
        ("MORPHCHECK_TIME", limit.as_ref()),
        ("MORPHCHECK_REPORT", folder.path().as_os_str()),
        ("RUST_BACKTRACE", "0".as_ref()),
    ];
    let finished = test.run(&variables, time.unwrap_or_default().saturating_add(OVERTIME))?;
    if let Some(file) = fs::read_dir(folder.path())?.next() {
        return Ok(serde_json::from_slice(&fs::read(file?.path())?)?);
    }
    let message = format!("`{}` ended without a report:\n{}", test.name, finished.output.trim());
    if matches!(finished.ending, Ending::Passed | Ending::Failed) {
        bail!(message);
    }
    // It was killed, as for lack of memory. That must not end the search of the others.
    let failure = Failure { kind: "crash".to_owned(), message, rest: serde_json::Map::new() };
    Ok(Report { failures: vec![failure], ..Report::default() })
}
