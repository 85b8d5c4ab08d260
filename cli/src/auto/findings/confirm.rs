//! Compiling and running the test of each suspect, so that no test is printed which does not compile and fail.

use std::time::Duration;

use anyhow::Result;

use super::{Kind, Suspect, script};
use crate::auto::harness::{Harness, Program};
use crate::auto::sandbox::Sandbox;
use crate::project::{self, Ending, in_parallel};
use crate::terminal;

const TIMEOUT: Duration = Duration::from_secs(4 * script::PATIENCE);

/// The suspects whose tests fail in the way that was seen.
pub fn failing(
    harness: &Harness,
    sandbox: &Sandbox,
    suspects: Vec<Suspect>,
    jobs: usize,
) -> Result<Vec<Suspect>> {
    if suspects.is_empty() {
        return Ok(suspects);
    }
    terminal::status("Confirming", &terminal::count(suspects.len(), "test"));
    let tests = suspects
        .iter()
        .enumerate()
        .map(|(at, suspect)| script::test(&format!("t{at}"), &suspect.statements))
        .collect::<Vec<_>>();
    let (program, compiles) = harness.build_some(Program::Tests, &tests, "")?;
    let numbered = suspects.iter().enumerate().collect::<Vec<_>>();
    let fails = in_parallel(&numbered, jobs.try_into().ok(), |&(at, suspect)| {
        if !compiles[at] {
            return Ok(false);
        }
        let finished = project::run(
            sandbox.command(&program).args(["--exact", "--nocapture", &format!("t{at}")]),
            TIMEOUT,
        )?;
        Ok(match suspect.finding.kind {
            Kind::Crash => finished.ending == Ending::Crashed,
            Kind::Hang if suspect.sign.is_empty() => {
                matches!(finished.ending, Ending::Crashed | Ending::Failed)
            }
            _ => finished.ending == Ending::Failed && finished.output.contains(&suspect.sign),
        })
    })?;
    Ok(suspects.into_iter().zip(fails).filter_map(|(suspect, fails)| fails.then_some(suspect)).collect())
}
