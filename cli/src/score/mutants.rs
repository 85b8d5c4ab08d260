//! Running cargo-mutants, and reading its results.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::{Mutant, MutantStatus, Tests};
use crate::project::{self, CLAIMS, Limits, Project, Selection};
use crate::terminal;

/// The budget of each test, unless a variable sets one. A count makes the result the same on any machine.
const CASES: &str = "1000";

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Mutants, as for `cargo mutants`")]
pub struct MutantOptions {
    /// Only in these files
    #[arg(long, value_name = "GLOB")]
    file: Vec<String>,
    /// Only those whose names match
    #[arg(long, value_name = "REGEX")]
    re: Vec<String>,
    /// Not those whose names match
    #[arg(long, value_name = "REGEX")]
    exclude_re: Vec<String>,
    /// Only in the lines of this diff
    #[arg(long, value_name = "FILE")]
    in_diff: Option<PathBuf>,
    /// Only the Kth of N parts, counted from 1
    #[arg(long, value_name = "K/N", value_parser = project::shard)]
    shard: Option<(usize, usize)>,
    /// How many mutants are tried at once
    #[arg(short, long, value_name = "N")]
    jobs: Option<std::num::NonZero<usize>>,
}

/// Runs cargo-mutants. Returns the generated tests that it ran, and the mutants.
pub fn run(project: &Project, options: &MutantOptions, seed: u64) -> Result<(Tests, Vec<Mutant>)> {
    let is_installed = Command::new(&project.tools.cargo)
        .args(["mutants", "--version"])
        .output()
        .is_ok_and(|output| output.status.success());
    ensure!(
        is_installed,
        "`score` needs cargo-mutants; install it with `cargo install --locked cargo-mutants`"
    );
    let mut kinds = selected_tests(project)?;
    let selected = kinds.keys().cloned().collect();
    let folder = project.folder("score")?;
    let results = folder.join("mutants.out");
    let _ = fs::remove_file(results.join("outcomes.json"));
    let progress = terminal::progress("Mutating", None);
    let read = |name: &str| serde_json::from_slice::<Value>(&fs::read(results.join(name)).ok()?).ok();
    let mut command = command(project, options, seed, &folder);
    command.args(test_arguments(&project.selection, &selected));
    let finished = project::run_watched(&mut command, Duration::MAX, &mut || {
        if let (false, Some(all), Some(done)) =
            (progress.is_hidden(), read("mutants.json"), read("outcomes.json"))
        {
            progress.set_message(format!(
                "{} of {} mutants",
                done["total_mutants"],
                all.as_array().map_or(0, Vec::len)
            ));
        }
    })?;
    drop(progress);
    let outcomes = read("outcomes.json");
    let Some((baseline, mutants)) =
        outcomes.as_ref().and_then(|outcomes| outcomes["outcomes"].as_array()?.split_first())
    else {
        bail!("cargo-mutants tried no mutants:\n{}", finished.output.trim());
    };
    let log = |outcome: &Value| {
        let path = results.join(outcome["log_path"].as_str().unwrap_or(""));
        fs::read(&path)
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
            .with_context(|| format!("cannot read {}", path.display()))
    };
    let unchanged = log(baseline)?;
    let (tests, failed) = (tests_run(&unchanged, &selected), failures(&unchanged));
    ensure!(
        failed.is_empty(),
        "these fail with no mutant, under MORPHCHECK_SEED={seed}: {}",
        Vec::from_iter(failed).join(", ")
    );
    ensure!(
        baseline["summary"] == "Success",
        "the tests do not build or end, with no mutant:\n{}",
        finished.output.trim()
    );
    ensure!(!tests.is_empty(), "no selected test is in a package with mutants");
    let mutant = |outcome| read_mutant(outcome, killers(&log(outcome)?, &tests));
    let mut mutants = mutants.iter().map(mutant).collect::<Result<Vec<_>>>()?;
    mutants.sort_by(|a, b| (&a.file, a.line, a.column, &a.name).cmp(&(&b.file, b.line, b.column, &b.name)));
    kinds.retain(|test, _| tests.contains(test));
    Ok((kinds, mutants))
}

fn selected_tests(project: &Project) -> Result<Tests> {
    let tests = project.tests(None, &Limits::for_listing(None))?;
    let names: Tests = tests
        .into_iter()
        .filter(|test| test.is_one_of(CLAIMS))
        .filter_map(|test| Some((test.name, test.generated?.kind)))
        .collect();
    ensure!(!names.is_empty(), "no selected test comes from `#[metamorphic]` or `#[sequences]`");
    Ok(names)
}

fn command(project: &Project, options: &MutantOptions, seed: u64, folder: &Path) -> Command {
    let selection = &project.selection;
    let mut cargo = Command::new(&project.tools.cargo);
    cargo
        .args([
            "mutants",
            "--no-shuffle",
            "--colors=never",
            "--test-tool=cargo",
            "--baseline=run",
            "--cap-lints=true",
            "--output",
        ])
        .arg(folder);
    cargo.args(selection.package_flags()).args(
        selection
            .target_flags()
            .iter()
            .chain(&selection.network_flags())
            .map(|flag| format!("--cargo-arg={flag}")),
    );
    for (flag, values) in [("file", &options.file), ("re", &options.re), ("exclude-re", &options.exclude_re)]
    {
        cargo.args(values.iter().map(|value| format!("--{flag}={value}")));
    }
    cargo.args(options.in_diff.iter().flat_map(|diff| ["--in-diff".as_ref(), diff.as_os_str()]));
    cargo
        // Cargo-mutants counts shards from 0.
        .args(options.shard.map(|(own, all)| format!("--shard={}/{all}", own - 1)))
        .args(options.jobs.map(|jobs| format!("--jobs={jobs}")));
    cargo.env("MORPHCHECK_SEED", seed.to_string()).envs([
        ("MORPHCHECK_SAVE", "0"),
        ("MORPHCHECK_REDUCE", "0"),
        ("MORPHCHECK_RUNTIME", "off"),
        ("MORPHCHECK_WARNINGS", "warn"),
        ("RUST_BACKTRACE", "0"),
    ]);
    if ["MORPHCHECK_CASES", "MORPHCHECK_TIME"].iter().all(|name| std::env::var_os(name).is_none()) {
        cargo.env("MORPHCHECK_CASES", CASES);
    }
    // Each copy of the tree builds in its own folder, whatever is configured. In a shared one, the user's next
    // `cargo test` would run a mutant.
    cargo.envs(
        ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"].map(|name| (name, "target")),
    );
    cargo
}

/// What cargo-mutants passes on to `cargo test`. Each test is named, as no filter matches just the generated ones.
fn test_arguments<'a>(selection: &Selection, tests: &'a BTreeSet<String>) -> Vec<&'a str> {
    let flags = ["--", "--no-fail-fast", "--", "--exact"].into_iter();
    let flags = flags.chain(selection.include_ignored.then_some("--include-ignored"));
    flags.chain(tests.iter().map(String::as_str)).collect()
}

fn read_mutant(outcome: &Value, killed_by: BTreeSet<String>) -> Result<Mutant> {
    let mutant = &outcome["scenario"]["Mutant"];
    let text = |value: &Value| value.as_str().map(str::to_owned);
    Ok(Mutant {
        name: text(&mutant["name"]).context("this cargo-mutants names no mutants; upgrade it")?,
        file: text(&mutant["file"]).unwrap_or_default(),
        line: mutant["span"]["start"]["line"].as_u64().unwrap_or(0),
        column: mutant["span"]["start"]["column"].as_u64().unwrap_or(0),
        function: text(&mutant["function"]["function_name"]),
        fate: match outcome["summary"].as_str() {
            Some("CaughtMutant") => MutantStatus::Killed,
            Some("Timeout") => MutantStatus::Timeout,
            Some("MissedMutant") => MutantStatus::Survived,
            _ => MutantStatus::Unviable,
        },
        killed_by,
    })
}

/// The selected tests that appear in the log. Cargo-mutants runs no tests in a package without mutants.
fn tests_run(log: &str, selected: &BTreeSet<String>) -> BTreeSet<String> {
    let names = log.lines().filter_map(|line| Some(line.strip_prefix("test ")?.split_once(" ... ")?.0));
    names.filter(|name| selected.contains(*name)).map(str::to_owned).collect()
}

/// The tests that failed. A warning may come between a test's name and its result, so the headings above the output of
/// failed tests count too.
fn failures(log: &str) -> BTreeSet<&str> {
    let headed = log.lines().filter_map(|line| line.strip_prefix("---- ")?.strip_suffix(" stdout ----"));
    headed
        .chain(log.lines().filter_map(|line| line.strip_prefix("test ")?.strip_suffix(" ... FAILED")))
        .collect()
}

/// The tests that failed or crashed. A crash ends the binary before it prints a result, but its message names the test.
fn killers(log: &str, tests: &BTreeSet<String>) -> BTreeSet<String> {
    let named =
        log.lines().filter_map(|line| line.trim().strip_prefix("to find the line: cargo morphcheck locate "));
    named.chain(failures(log)).filter(|name| tests.contains(*name)).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_passed_by_their_whole_names() {
        let tests = ["discovery::metamorphic_f::a".to_owned()].into();
        let mut selection = Selection::default();
        for (exact, include_ignored, flags) in
            [(false, false, "--exact"), (true, false, "--exact"), (false, true, "--exact --include-ignored")]
        {
            (selection.exact, selection.include_ignored) = (exact, include_ignored);
            assert_eq!(
                test_arguments(&selection, &tests).join(" "),
                format!("-- --no-fail-fast -- {flags} discovery::metamorphic_f::a")
            );
        }
    }
}
