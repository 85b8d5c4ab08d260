//! Records which code each test and each generated case executes.

mod approach;
mod instrument;
mod program;
mod sources;
mod tables;
mod trace;

use std::ffi::OsStr;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use morphcheck::__private::cli::protocol::{Failure, FailureKind, Report, Task};
use rustc_hash::{FxHashMap, FxHashSet};

pub use approach::LineDistances;
pub use instrument::{AUTO_PROBE, FUZZ_PROBE, Probe, REACH_PROBE, can_instrument};
pub use sources::{Role, Sources};

use crate::project::{CLAIMS, Ending, Limits, Project, Test, in_parallel};
use crate::spectra::{self, Case, Entities, Spectra, Spectrum};
use crate::terminal::{self, plain};
use program::Program;
use trace::Recording;

/// Runs each selected test in its own process, and records its coverage.
pub fn record(project: &Project, limits: &Limits, include_test_code: bool) -> Result<Spectra> {
    let special = instrument::RECORDER.prepare(project, &[])?;
    let tests = project.tests(Some(&special), limits)?;
    let seed = project.seed()?;
    let progress = terminal::progress("Running", Some(tests.len()));
    let outcomes = in_parallel(&tests, limits.jobs, |test| {
        progress.set_message(plain(&test.name));
        let (folder, seed) = (project.scratch()?, seed.to_string());
        let variables = [
            ("MORPHCHECK_COVERAGE", folder.path().as_os_str()),
            ("MORPHCHECK_SEED", OsStr::new(&seed)),
            ("MORPHCHECK_SAVE", OsStr::new("0")),
            // Backtraces are never shown here, and take longer than most tests do.
            ("RUST_BACKTRACE", OsStr::new("0")),
        ];
        let ending = test.run_with(Task::RecordCoverage, &variables, limits.timeout)?.ending;
        if ending == Ending::TimedOut {
            let (name, limit) = (plain(&test.name), limits.timeout);
            let message =
                format!("`{name}` took over {limit:?}, and counts as failed; `--timeout` sets the limit");
            progress.suspend(|| terminal::warn(&message));
        }
        progress.inc(1);
        Ok((ending, trace::read(folder.path())?))
    })?;
    drop(progress);
    let sources = Sources::of(project);
    let translate = |max_role| translate(&tests, &outcomes, &sources, max_role);
    let mut spectra = translate(Role::last_counted(include_test_code))?;
    let covers_no_lines = |spectra: &Spectra| {
        let all_pass = spectra.tests.iter().all(|test| test.passed);
        spectra
            .tests
            .iter()
            .filter(|test| all_pass || !test.passed)
            .all(|test| test.spectrum.lines.is_empty())
    };
    if !include_test_code && covers_no_lines(&spectra) {
        let wider = translate(Role::TestSupport)?;
        if !covers_no_lines(&wider) {
            terminal::note("the tests at issue run only code that exists for tests, so that is included");
            spectra = wider;
        }
    }
    spectra.seed = spectra.tests.iter().any(|test| !test.cases.is_empty()).then_some(seed);
    Ok(spectra)
}

/// Runs each generated test as `cargo test` would, with its statistics on. Also records what each test covers in all,
/// unless this platform cannot.
pub fn survey(project: &Project, limits: &Limits) -> Result<(Vec<Report>, Option<Spectra>)> {
    let recorder = instrument::RECORDER.prepare(project, &[]);
    let is_recorded =
        recorder.as_ref().map_err(|error| terminal::note(&format!("no lines are shown: {error:#}"))).is_ok();
    let mut tests =
        project.tests(Some(&recorder.or_else(|_| project.tools_build("stats", None))?), limits)?;
    tests.retain(|test| test.is_one_of(CLAIMS));
    ensure!(!tests.is_empty(), "no selected test comes from `#[metamorphic]` or `#[sequences]`");
    let (seed, progress) = (project.seed()?, terminal::progress("Running", Some(tests.len())));
    let outcomes = in_parallel(&tests, limits.jobs, |test| {
        progress.set_message(plain(&test.name));
        let (folder, seed_text) = (project.scratch()?, seed.to_string());
        let variables = [
            ("MORPHCHECK_COVERAGE", folder.path().as_os_str()),
            ("MORPHCHECK_SEED", OsStr::new(&seed_text)),
            ("MORPHCHECK_STATS", OsStr::new("1")),
            ("MORPHCHECK_SAVE", OsStr::new("0")),
            ("RUST_BACKTRACE", OsStr::new("0")),
        ];
        let (finished, report) = project.run_for_report(test, Task::Check, &variables, limits.timeout)?;
        let (finished, mut empty) = (finished?, Report::new(&test.name, seed));
        let why = match finished.ending {
            Ending::TimedOut => format!("it took over {:?}; `--timeout` sets the limit", limits.timeout),
            _ => format!("it ended without a report:\n{}", finished.output.trim()),
        };
        empty.failures.push(Failure::without_input(FailureKind::Crash, why));
        progress.inc(1);
        Ok((report.unwrap_or(empty), (finished.ending, trace::read(folder.path())?)))
    })?;
    drop(progress);
    let (reports, outcomes): (Vec<_>, Vec<_>) = outcomes.into_iter().unzip();
    let spectra = is_recorded.then(|| translate(&tests, &outcomes, &Sources::of(project), Role::TestSupport));
    Ok((reports, spectra.transpose()?))
}

/// Translates the recorded blocks into source lines, functions and branches.
fn translate(
    tests: &[Test],
    outcomes: &[(Ending, Vec<Recording>)],
    sources: &Sources,
    max_role: Role,
) -> Result<Spectra> {
    let mut entities = Entities::default();
    let mut programs = FxHashMap::<&PathBuf, Program>::default();
    let progress = terminal::progress("Reading", None);
    for Recording { program, .. } in outcomes.iter().flat_map(|(_, recordings)| recordings) {
        // A test may have run a temporary copy of a program, which no longer exists.
        if !programs.contains_key(program) && program.exists() {
            progress.set_message(program.file_name().unwrap_or_default().display().to_string());
            // In a test binary, `main` is the test harness, so it is excluded along with the tests.
            let own = tests.iter().filter(|test| test.binary.path() == program);
            let names: FxHashSet<&str> = own.flat_map(|test| [&test.name, "main"]).collect();
            programs.insert(program, Program::read(program, sources, max_role, &names, &mut entities)?);
        }
    }
    let test = |(test, (ending, recordings)): (&Test, &(Ending, Vec<Recording>))| {
        let (mut rest, mut cases) = (Spectrum::default(), Vec::new());
        for recording in recordings {
            let Some(program) = programs.get(&recording.program) else { continue };
            rest.add(&program.spectrum(&recording.rest));
            let translated = |case: &trace::TracedCase| Case {
                passed: case.passed,
                times: case.times,
                spectrum: program.spectrum(&case.trace),
            };
            cases.extend(recording.cases.iter().map(translated));
        }
        let passed = *ending == Ending::Passed;
        if !passed && !cases.is_empty() && cases.iter().all(|case| case.passed) {
            // The last case hung or crashed.
            cases.push(Case { passed, times: 1, spectrum: rest.clone() });
        }
        let cases = Case::merged(cases);
        cases.iter().for_each(|case| rest.add(&case.spectrum));
        spectra::RecordedTest {
            name: test.name.clone(),
            target: Some(test.binary.label()),
            passed,
            spectrum: rest,
            cases,
        }
    };
    let tests = tests.iter().zip(outcomes).map(test).collect();
    Ok(Spectra { tests, entities, ..Spectra::default() })
}
