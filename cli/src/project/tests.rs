//! The tests in the built binaries.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs;
use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use morphcheck::__private::cli::protocol::{TestInfo, TestKind};

use super::build::Binary;
use super::{Ending, Finished, Project, SpecialBuild, in_parallel, process};
use crate::terminal::{self, count};

/// The tests that only call a function or a type's methods. Each annotated item has one, whatever its clauses.
pub const CALLS: &[TestKind] = &[TestKind::Contract, TestKind::Explore];
/// The tests that check a claim, and so can have a counterexample.
pub const CLAIMS: &[TestKind] =
    &[TestKind::Contract, TestKind::Explore, TestKind::Relation, TestKind::SameEffect];

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Running tests")]
pub struct Limits {
    /// How many tests run at once [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZero<usize>>,
    /// End a test that takes longer, and count it as failed
    #[arg(long, value_name = "SECS", default_value = "30", value_parser = seconds)]
    pub timeout: Duration,
}

impl Limits {
    /// The limits for listing tests, for a command that then runs them under limits of its own.
    pub fn for_listing(jobs: Option<NonZero<usize>>) -> Self {
        Self { jobs, timeout: Duration::from_secs(60) }
    }
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a number of seconds above 0")
}

#[derive(Clone, Debug)]
pub struct Test {
    pub binary: Arc<Binary>,
    pub name: String,
    /// Whether this stands for a whole binary, which has a harness of its own and lists no tests.
    is_whole_binary: bool,
    /// `None` for an ordinary test.
    pub generated: Option<TestInfo>,
}

impl Test {
    /// Whether this is a generated test of one of these kinds.
    pub fn is_one_of(&self, kinds: &[TestKind]) -> bool {
        self.generated.as_ref().is_some_and(|generated| kinds.contains(&generated.kind))
    }

    pub fn run(&self, variables: &[(&str, &OsStr)], timeout: Duration) -> Result<Finished> {
        let mut command = self.binary.command();
        if !self.is_whole_binary {
            command.args(["--exact", "--include-ignored", &self.name]);
        }
        process::run(command.envs(variables.iter().copied()), timeout)
    }
}

/// The names in the output of `--list`. `None` if the output is not such a list.
fn listed(finished: &Finished) -> Option<Vec<String>> {
    let lines = || finished.output.lines().filter(|line| !line.is_empty());
    let names = lines().filter_map(|line| line.strip_suffix(": test").or(line.strip_suffix(": benchmark")));
    let names: Vec<String> = names.map(str::to_owned).collect();
    let says_none = lines().any(|line| line.starts_with("0 tests, "));
    (finished.ending == Ending::Passed && (says_none || !names.is_empty())).then_some(names)
}

impl Project {
    /// Builds and lists the selected tests. It is an error if there is none.
    pub fn tests(&self, special: Option<&SpecialBuild>, limits: &Limits) -> Result<Vec<Test>> {
        let binaries: Vec<Arc<Binary>> = self.build(special)?.into_iter().map(Arc::new).collect();
        let list = |binary: &Binary, more: &[&str]| {
            // However short the limit for a test, a binary needs time to start.
            let timeout = limits.timeout.max(Duration::from_secs(10));
            process::run(binary.command().arg("--list").args(more), timeout).map(|finished| listed(&finished))
        };
        let of_binary = |binary: &Arc<Binary>| {
            let labelled = TestInfo::find_all(&fs::read(binary.path())?);
            let generated: HashMap<&str, &TestInfo> =
                labelled.iter().map(|info| (info.name.as_str(), info)).collect();
            let test = |name: &str, is_whole_binary| Test {
                binary: Arc::clone(binary),
                name: name.to_owned(),
                is_whole_binary,
                generated: generated.get(name).copied().cloned(),
            };
            let Some(names) = list(binary, &[])? else {
                let name = binary.target.split_once('-').map_or(&*binary.package, |(_, name)| name);
                return Ok(vec![(test(name, true), false)]);
            };
            let ignored = if self.selection.include_ignored || names.is_empty() {
                None
            } else {
                list(binary, &["--ignored"])?
            };
            let is_ignored = |name: &String| ignored.as_ref().is_some_and(|ignored| ignored.contains(name));
            Ok(names.iter().map(|name| (test(name, false), is_ignored(name))).collect())
        };
        let all: Vec<(Test, bool)> = in_parallel(&binaries, limits.jobs, of_binary)?.concat();
        let total = all.len();
        let (ignored, tests): (Vec<_>, Vec<_>) = all
            .into_iter()
            .filter(|(test, _)| self.selection.wants(&test.name))
            .partition(|(_, is_ignored)| *is_ignored);
        match (total, ignored.len(), tests.len()) {
            (0, ..) => bail!("no tests: the selected packages have no `#[test]`, and doctests do not count"),
            (_, 0, 0) => bail!("no tests match the filter, of {}", count(total, "test")),
            (_, _, 0) => bail!("no tests but ignored ones; `--include-ignored` runs them"),
            (_, 0, _) => {}
            (_, ignored, _) => terminal::note(&format!("left out {}", count(ignored, "ignored test"))),
        }
        Ok(tests.into_iter().map(|(test, _)| test).collect())
    }
}
