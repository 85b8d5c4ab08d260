//! Running cargo-mutants, and reading its results.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::{Mutant, MutantStatus, Tests};
use crate::project::{self, CLAIMS, Limits, Project};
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
    let mut command = command(project, options, seed, &folder)?;
    // No filter matches just the generated tests.
    project.run_only(&mut command, &selected, &folder.join("tests.json"))?;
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

fn command(project: &Project, options: &MutantOptions, seed: u64, folder: &Path) -> Result<Command> {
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
            "--cargo-test-arg=--no-fail-fast",
            "--output",
        ])
        .arg(folder);
    cargo.args(own_config(project, folder)?.iter().flat_map(|file| ["--config".as_ref(), file.as_os_str()]));
    // `--cap-lints` sets this variable, which would otherwise hide the flags in cargo's configuration.
    cargo.env("CARGO_ENCODED_RUSTFLAGS", project.tools.rustflags.join("\x1f"));
    cargo.args(package_flags(project)?).args(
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
    Ok(cargo)
}

/// A copy of the user's settings for cargo-mutants, if they have any, without those that choose which tests run.
fn own_config(project: &Project, folder: &Path) -> Result<Option<PathBuf>> {
    let (original, copy) = (project.root().join(".cargo").join("mutants.toml"), folder.join("mutants.toml"));
    if !original.exists() {
        return Ok(None);
    }
    let read = || anyhow::Ok(crate::files::read(&original)?.parse::<toml::Table>()?);
    let mut settings = read().with_context(|| format!("cannot read {}", original.display()))?;
    settings.remove("additional_cargo_test_args");
    crate::files::replace(&copy, &settings.to_string())?;
    Ok(Some(copy))
}

/// To cargo-mutants, `--exclude` is for files. So cargo is asked which packages are left.
fn package_flags(project: &Project) -> Result<Vec<String>> {
    let mut selection = project.selection.clone();
    if !selection.exclude.is_empty() {
        let mut tree = Command::new(&project.tools.cargo);
        tree.args(["tree", "--depth=0", "--prefix=none"])
            .args(selection.package_flags())
            .args(selection.network_flags());
        let project::CargoOutput { has_succeeded, printed, messages } = project::run_cargo(&mut tree)?;
        ensure!(has_succeeded, "cargo cannot list the selected packages:\n{messages}");
        selection.package =
            printed.iter().filter_map(|line| line.split_whitespace().next()).map(str::to_owned).collect();
        (selection.workspace, selection.exclude) = (false, Vec::new());
    }
    Ok(selection.package_flags())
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
