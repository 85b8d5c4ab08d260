//! This program as cargo's test runner: to describe a test binary, or to run only some of its tests.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{Project, build, this_program};

/// The first argument for each role.
pub(super) const DESCRIBE: &str = "--describe-binary";
const RUN_CHOSEN: &str = "--run-chosen-tests";
/// The variable that names the file of a [`Choice`].
const CHOICE: &str = "MORPHCHECK_CHOSEN_TESTS";
/// How many bytes of names one command line gets. Windows allows 32 KB in all.
const MAX_NAMES: usize = 24_000;

#[derive(Serialize, Deserialize)]
struct Choice {
    tests: BTreeSet<String>,
    include_ignored: bool,
    /// The variable that names this program as the runner, and the user's own runner.
    variable: String,
    runner: Vec<OsString>,
}

impl Project {
    fn runner_variable(&self) -> String {
        format!("CARGO_TARGET_{}_RUNNER", self.tools.triple.to_uppercase().replace(['-', '.'], "_"))
    }

    fn runner_words(&self) -> Vec<OsString> {
        let runner = self.tools.runner.iter();
        runner
            .flat_map(|runner| [runner.path.clone().into()].into_iter().chain(runner.args.clone()))
            .collect()
    }

    /// The user's runner as a variable, where `isolate` finds it however it was configured.
    pub(super) fn users_runner(&self) -> Option<(OsString, OsString)> {
        self.tools
            .runner
            .as_ref()
            .map(|_| (self.runner_variable().into(), self.runner_words().join(" ".as_ref())))
    }

    pub(super) fn set_runner(&self, cargo: &mut Command, role: &str) -> Result<()> {
        let program = this_program()?;
        let mut runner = program.clone().into_os_string();
        if let (true, Some(folder), Some(name)) =
            (runner.to_string_lossy().contains(char::is_whitespace), program.parent(), program.file_name())
        {
            // Cargo splits a runner at spaces.
            let paths = env::var_os("PATH").unwrap_or_default();
            cargo.env(
                "PATH",
                env::join_paths([folder.to_owned()].into_iter().chain(env::split_paths(&paths)))?,
            );
            name.clone_into(&mut runner);
        }
        runner.push(format!(" {role}"));
        cargo.env(self.runner_variable(), runner);
        Ok(())
    }

    /// Has each `cargo test` below this command run just these tests, however many they are. They are listed in `file`.
    pub fn run_only(&self, command: &mut Command, tests: &BTreeSet<String>, file: &Path) -> Result<()> {
        let (tests, include_ignored) = (tests.clone(), self.selection.include_ignored);
        let choice =
            Choice { tests, include_ignored, variable: self.runner_variable(), runner: self.runner_words() };
        crate::files::replace(file, &serde_json::to_string(&choice)?)?;
        self.set_runner(command.env(CHOICE, file), RUN_CHOSEN)
    }
}

/// `None` unless cargo has started this program as a runner.
pub(super) fn serve() -> Option<Result<ExitCode>> {
    let mut arguments = env::args_os().skip(1);
    let (role, program) = (arguments.next()?, arguments.next()?);
    match role.to_str()? {
        DESCRIBE => Some(build::describe(program)),
        RUN_CHOSEN => Some(run_chosen(&program)),
        _ => None,
    }
}

fn run_chosen(program: &OsString) -> Result<ExitCode> {
    let file = env::var_os(CHOICE).context("no tests were chosen")?;
    let Choice { tests, include_ignored, variable, runner } = serde_json::from_slice(&fs::read(file)?)?;
    let mut has_passed = true;
    for names in batches(&tests) {
        let mut words = runner.iter().chain([program]);
        let mut command = Command::new(words.next().expect("the program is one of them"));
        command.args(words).arg("--exact").args(include_ignored.then_some("--include-ignored")).args(names);
        command
            .env_remove(&variable)
            .envs((!runner.is_empty()).then(|| (&variable, runner.join(" ".as_ref()))));
        has_passed &=
            command.status().with_context(|| format!("cannot run {}", program.display()))?.success();
    }
    Ok(if has_passed { ExitCode::SUCCESS } else { ExitCode::from(101) })
}

/// The names in groups that each fit on a command line.
fn batches(names: &BTreeSet<String>) -> Vec<Vec<&str>> {
    let (mut batches, mut room) = (Vec::<Vec<&str>>::new(), 0);
    for name in names {
        if room <= name.len() {
            batches.push(Vec::new());
            room = MAX_NAMES;
        }
        batches.last_mut().expect("there is a batch").push(name);
        room = room.saturating_sub(name.len() + 1);
    }
    batches
}

#[cfg(test)]
mod tests {
    use super::*;

    #[morphcheck::metamorphic(cases = 100)]
    fn each_name_is_in_one_batch_and_each_batch_fits(lengths: &[u8]) {
        let name = |(at, &length): (usize, &u8)| at.to_string() + &"x".repeat(usize::from(length) * 40);
        let names = lengths.iter().enumerate().map(name).collect();
        let batches = batches(&names);
        assert!(batches.concat().iter().eq(&names));
        assert!(batches.iter().all(|batch| (1..=MAX_NAMES).contains(&batch.join(" ").len())));
    }
}
