//! Compiling and running the test of each suspect, so that no test is printed which does not compile and fail.

use std::time::Duration;

use anyhow::Result;

use super::{Kind, Suspect, script};
use crate::auto::harness::{Harness, Program};
use crate::auto::sandbox::Sandbox;
use crate::project::{self, Ending, in_parallel};
use crate::terminal;

const TIMEOUT: Duration = Duration::from_secs(4 * script::PATIENCE);

const VARIES: &str = "it passed at least once";

/// Statements that run a test as often as is quick. They fail if it ever does, and print [`VARIES`] if it ever passes.
fn often(test: &str) -> Vec<String> {
    vec![
        "let started = std::time::Instant::now();".to_owned(),
        "let tries = (0..100).take_while(|nth| *nth == 0 || started.elapsed().as_millis() < 200);".to_owned(),
        format!("let passes: Vec<bool> = tries.map(|_| std::panic::catch_unwind({test}).is_ok()).collect();"),
        format!("if passes.contains(&true) {{ println!({VARIES:?}) }}"),
        "assert!(!passes.contains(&false));".to_owned(),
    ]
}

/// The suspects whose tests fail in the way that was seen. A test that fails only in some runs is made to repeat itself.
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
    let both = |(at, suspect): (usize, &Suspect)| {
        let [once, many] = ["t", "often"].map(|name| format!("{name}{at}"));
        script::test(&once, &suspect.statements) + "\n" + &script::test(&many, &often(&once))
    };
    let tests = suspects.iter().enumerate().map(both).collect::<Vec<_>>();
    let (program, compiles) = harness.build_some(Program::Tests, &tests, "")?;
    let run = |test: String| {
        project::run(sandbox.command(&program).args(["--exact", "--nocapture", &test]), TIMEOUT)
    };
    let numbered = suspects.iter().enumerate().collect::<Vec<_>>();
    let statements = in_parallel(&numbered, jobs.try_into().ok(), |&(at, suspect)| {
        if !compiles[at] {
            return Ok(None);
        }
        let kind = suspect.finding.kind;
        let finished =
            run(format!("{}{at}", if matches!(kind, Kind::Crash | Kind::Hang) { "t" } else { "often" }))?;
        let fails = match kind {
            Kind::Crash => finished.ending == Ending::Crashed,
            Kind::Hang if suspect.sign.is_empty() => {
                matches!(finished.ending, Ending::Crashed | Ending::Failed)
            }
            _ => finished.ending == Ending::Failed && finished.output.contains(&suspect.sign),
        };
        let varies = finished.output.contains(VARIES);
        Ok(fails
            .then(|| if varies { script::repeated(&suspect.statements) } else { suspect.statements.clone() }))
    })?;
    let confirmed =
        |(suspect, statements): (Suspect, Option<_>)| Some(Suspect { statements: statements?, ..suspect });
    Ok(suspects.into_iter().zip(statements).filter_map(confirmed).collect())
}
