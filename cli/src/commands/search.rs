//! What `fuzz` and `reach` share: their flags and their build.

use std::num::NonZero;
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::coverage::Probe;
use crate::project::{Limits, Project, Selection, Test, seconds, variables};
use morphcheck::__private::cli::protocol::TestKind;

#[derive(Debug, clap::Args)]
pub struct Search {
    /// How long to search, in all [default: `MORPHCHECK_TIME`, or 60]
    #[arg(long, value_name = "SECS", value_parser = seconds)]
    time: Option<Duration>,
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

impl Search {
    pub fn time(&self) -> Result<Duration> {
        Ok(variables::time(self.time)?.unwrap_or(Duration::from_secs(60)))
    }

    pub fn jobs(&self) -> NonZero<usize> {
        self.jobs.or(thread::available_parallelism().ok()).unwrap_or(NonZero::<usize>::MIN)
    }

    /// The generated tests with these kinds, in a build with this probe.
    pub fn tests(&self, project: &Project, probe: &Probe, kinds: &[TestKind]) -> Result<Vec<Test>> {
        let special = probe.prepare(project, &project.dependencies(&self.instrument)?)?;
        let mut tests = project.tests(Some(&special), &Limits::for_listing(self.jobs))?;
        tests.retain(|test| test.is_one_of(kinds));
        ensure!(
            !tests.is_empty(),
            "no selected test comes from `#[metamorphic]` or `#[sequences]`, so there is nothing to draw inputs for"
        );
        Ok(tests)
    }
}
