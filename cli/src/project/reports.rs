//! The files that `MORPHCHECK_REPORT` asks for, which a command writes for the tests that it runs.
//!
//! A test would replace its file at each run, so that a later run of a search would hide the failure of an earlier one.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use morphcheck::__private::cli::protocol::{Report, report_file_name, report_json};

use super::Test;

pub const REPORT: &str = "MORPHCHECK_REPORT";

/// All that each test has reported so far, by its target and name.
#[derive(Default)]
pub struct Reports(Mutex<HashMap<(String, String), Report>>);

impl Reports {
    /// Adds one run of a test to its file.
    pub fn add(&self, test: &Test, run: &Report) -> Result<()> {
        if test.report_folder().is_none() {
            return Ok(());
        }
        let mut reports = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = reports.entry((test.binary.label(), test.name.clone()));
        test.write_report(&report_json(
            known.and_modify(|all| merge(all, run)).or_insert_with(|| run.clone()),
        ))
    }
}

impl Test {
    /// Where the environment or cargo's `[env]` asks for reports.
    fn report_folder(&self) -> Option<&Path> {
        let wanted =
            self.binary.variables().iter().find(|(name, folder)| name == REPORT && !folder.is_empty());
        wanted.map(|(_, folder)| Path::new(folder))
    }

    /// Writes the test's file, if one is wanted.
    pub fn write_report(&self, json: &str) -> Result<()> {
        let Some(folder) = self.report_folder() else { return Ok(()) };
        let name = report_file_name(&self.name, &(self.binary.label() + &self.name));
        crate::files::replace(&folder.join(name), json).context(REPORT)
    }
}

fn merge(all: &mut Report, run: &Report) {
    (all.cases, all.discarded, all.seconds) =
        (all.cases + run.cases, all.discarded + run.discarded, all.seconds + run.seconds);
    let (sums, more) = (&mut all.details, &run.details);
    for (sums, more) in [
        (&mut sums.discards, &more.discards),
        (&mut sums.excused, &more.excused),
        (&mut sums.calls_by_method, &more.calls_by_method),
        (&mut sums.excused_panics, &more.excused_panics),
    ] {
        for (name, count) in more {
            match sums.iter_mut().find(|(known, _)| known == name) {
                Some((_, sum)) => *sum += count,
                None => sums.push((name.clone(), *count)),
            }
        }
    }
    for warning in &run.warnings {
        if !all.warnings.iter().any(|known| known.lines().next() == warning.lines().next()) {
            all.warnings.push(warning.clone());
        }
    }
    for failure in &run.failures {
        // A later run may have shrunk it.
        all.failures.retain(|known| known.key != failure.key);
        all.failures.push(failure.clone());
    }
}
