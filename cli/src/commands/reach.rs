//! `cargo morphcheck reach`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use morphcheck::__private::cli::protocol::{Failure, Task};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::search::Search;
use crate::coverage::{LineDistances, REACH_PROBE, Sources};
use crate::project::{CALLS, Project, Test, failures_json, in_parallel, is_fatal};
use crate::terminal::{self, plain};

/// Each test gets this long at first. Then the tests that came nearest get four times as long, and so on.
const FIRST_SLICE: Duration = Duration::from_millis(250);
/// Once one test has reached the line, each of the others gets only this long to reach it with a simpler input.
const SLICE_AFTER_REACHING: Duration = Duration::from_millis(10);

#[derive(Debug, clap::Args)]
pub struct Reach {
    /// The line to get to
    #[arg(value_name = "FILE:LINE", value_parser = place)]
    goal: (PathBuf, u32),
    #[command(flatten)]
    search: Search,
}

fn place(text: &str) -> Result<(PathBuf, u32), &'static str> {
    fn split(text: &str) -> Option<(&str, u32)> {
        text.rsplit_once(':').and_then(|(file, number)| Some((file, number.parse().ok()?)))
    }
    // A place that is copied from a panic ends in a column.
    let parts = split(text).map(|parts| split(parts.0).unwrap_or(parts)).filter(|(_, line)| *line > 0);
    parts.map(|(file, line)| (file.into(), line)).ok_or("expected a file and a line, as in `src/lib.rs:42`")
}

#[derive(Serialize)]
struct Place {
    file: String,
    line: u32,
}

#[derive(Serialize)]
struct ReachOutput {
    reached: bool,
    /// A test that runs the line, or else gets to the nearest branch.
    test: Option<String>,
    /// The generated test that found the inputs of `test`.
    from: Option<String>,
    /// The module in which the test can be pasted, unless that is the crate's root.
    #[serde(skip)]
    module: Option<String>,
    /// The branch that never went the other way.
    nearest: Option<Place>,
    /// The hangs and crashes that cut the search short, at most one for each test.
    #[serde(serialize_with = "failures_json")]
    failures: Vec<Failure>,
}

/// The distances to the line in one test binary.
struct Goal {
    to_line: LineDistances,
    /// The file from which the tests read the distances.
    file: PathBuf,
}

/// The goal in each binary, by the binary's path.
type Goals<'a> = FxHashMap<&'a Path, Goal>;

/// How near one test has come.
struct Attempt<'a> {
    test: &'a Test,
    /// `u32::MAX` if the test ran no block that leads to the line.
    distance: u32,
    block: Option<usize>,
    text: Option<String>,
    fatal_failure: Option<Failure>,
}

impl Reach {
    /// Returns whether the line was missed.
    pub fn run(&self) -> Result<bool> {
        let project = Project::open(&self.search.selection)?;
        let (sources, line) = (Sources::of(&project), self.goal.1);
        let file = self.file(&project, &sources)?;
        let tests = self.search.tests(&project, &REACH_PROBE, CALLS)?;
        let (folder, mut goals) = (project.scratch()?, Goals::default());
        for program in tests.iter().map(|test| test.binary.path()) {
            if !goals.contains_key(program) {
                let to_line = LineDistances::to(program, &sources, &file, line)?;
                let goal = Goal { to_line, file: folder.path().join(goals.len().to_string()) };
                fs::write(&goal.file, goal.to_line.to_bytes())?;
                goals.insert(program, goal);
            }
        }
        let has_line = |test: &&Test| goals[test.binary.path()].to_line.distances.contains(&0);
        let tests: Vec<&Test> = tests.iter().filter(has_line).collect();
        ensure!(
            !tests.is_empty(),
            "{file}:{line} has no code in the selected tests; name a line with a statement, in a function that they can call"
        );
        let output = ReachOutput::of(self.attempts(&project, tests, &goals)?, &goals);
        if self.search.json {
            terminal::print_json(&output)
        } else {
            for failure in &output.failures {
                terminal::warn(&format!("the search was cut short, as {failure}\n"));
            }
            terminal::print(&output.text(&format!("{file}:{line}"), project.root()))
        }?;
        Ok(!output.reached)
    }

    /// The goal's file, relative to the workspace's root. A goal that can be ruled out without a build is an error.
    fn file(&self, project: &Project, sources: &Sources) -> Result<String> {
        let (given, line) = (&self.goal.0, self.goal.1);
        let path = std::path::absolute(given).ok().filter(|path| path.exists());
        let path = path.unwrap_or(project.root().join(given));
        ensure!(path.exists(), "there is no file {}", given.display());
        let file = sources.file(&path);
        let name =
            &file.with_context(|| format!("{} is not a source file of the workspace", given.display()))?.name;
        let code = fs::read_to_string(path)?;
        let text = code.lines().nth(line as usize - 1).map(str::trim);
        let text = text.with_context(|| format!("{name} ends at line {}", code.lines().count()))?;
        ensure!(
            !text.is_empty() && !text.starts_with("//"),
            "{name}:{line} has no code; name a line with a statement"
        );
        Ok(name.clone())
    }

    /// Searches for the line. The attempts are sorted with the nearest first.
    fn attempts<'a>(
        &self,
        project: &Project,
        mut tests: Vec<&'a Test>,
        goals: &Goals<'_>,
    ) -> Result<Vec<Attempt<'a>>> {
        let (jobs, started, seed) = (self.search.jobs(), Instant::now(), project.seed()?);
        let progress = terminal::progress("Searching", None);
        // However many tests there are, half of the time is left for the nearest.
        let share = self.search.time()?.div_f64(2.0 * tests.len().div_ceil(jobs.get()) as f64);
        let (mut length, mut attempts) = (FIRST_SLICE.min(share), Vec::<Attempt<'a>>::new());
        let is_reached = AtomicBool::new(false);
        loop {
            let numbered: Vec<(u64, &'a Test)> = (attempts.len() as u64..).zip(tests).collect();
            attempts.extend(in_parallel(&numbered, Some(jobs), |&(number, test)| {
                let length = if is_reached.load(Relaxed) { length.min(SLICE_AFTER_REACHING) } else { length };
                let task = Task::Reach(goals[test.binary.path()].file.clone());
                let mut report = project.run_task(test, task, seed.wrapping_add(number), Some(length))?;
                let nearest = report.details.coverage.and_then(|coverage| coverage.nearest);
                let distance = nearest.map_or(u32::MAX, |(distance, _)| distance);
                is_reached.fetch_or(distance == 0, Relaxed);
                Ok(Attempt {
                    test,
                    distance,
                    block: nearest.map(|(_, block)| block as usize),
                    text: report.details.notes.pop(),
                    fatal_failure: report.failures.into_iter().find(is_fatal),
                })
            })?);
            attempts.sort_by_key(|attempt| (attempt.distance, attempt.text.as_ref().map(String::len)));
            let left = self.search.time()?.saturating_sub(started.elapsed());
            if attempts[0].distance == 0 || left < FIRST_SLICE {
                return Ok(attempts);
            }
            progress.set_message(format!("nearest so far: {}", plain(&attempts[0].test.name)));
            // If fewer tests are nearest than there are jobs, the best test gets the spare jobs.
            let nearest = |attempt: &Attempt<'a>| {
                if attempt.distance > attempts[0].distance { attempts[0].test } else { attempt.test }
            };
            tests = attempts.iter().take(jobs.get()).map(nearest).collect();
            length = (length * 4).min(left);
        }
    }
}

impl ReachOutput {
    /// `attempts` must be sorted with the nearest first.
    fn of(mut attempts: Vec<Attempt<'_>>, goals: &Goals<'_>) -> Self {
        let fatal_failures: BTreeMap<_, _> = (attempts.iter_mut())
            .filter_map(|attempt| {
                Some(((attempt.test.binary.label(), &attempt.test.name), attempt.fatal_failure.take()?))
            })
            .collect();
        let best = attempts.swap_remove(0);
        let block = best.block.filter(|_| (1..u32::MAX).contains(&best.distance));
        let end = block.and_then(|block| goals[best.test.binary.path()].to_line.ends.get(&block));
        Self {
            reached: best.distance == 0,
            from: best.text.is_some().then(|| best.test.name.clone()),
            module: best.test.generated.as_ref().and_then(|info| info.module.clone()),
            test: best.text,
            nearest: end.map(|(file, line)| Place { file: file.clone(), line: *line }),
            failures: fatal_failures.into_values().collect(),
        }
    }

    fn text(&self, goal: &str, root: &Path) -> String {
        let home = self
            .module
            .as_deref()
            .map_or(String::new(), |module| format!("// Paste it in the module `{}`.\n", plain(module)));
        match (&self.test, &self.nearest) {
            (Some(test), _) if self.reached => format!("// Runs {goal}.\n{home}{test}\n"),
            (Some(test), Some(Place { file, line })) => {
                let code = fs::read_to_string(root.join(file)).unwrap_or_default();
                let code = plain(code.lines().nth(*line as usize - 1).unwrap_or("").trim());
                format!(
                    "{goal} was not reached. The nearest branch that never went the other way:\n\n  {file}:{line}  {code}\n\nThis gets to it:\n\n{home}{test}\n"
                )
            }
            _ if !self.failures.is_empty() => format!(
                "{goal} was not seen to run. Fix the hang or crash, or rule its input out with `requires`, and try again.\n"
            ),
            _ => format!(
                "{goal} was not reached, nor any function that is seen to call it. Annotate one that does; a call from a clause does not count.\n"
            ),
        }
    }
}
