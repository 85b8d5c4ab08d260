//! `cargo morphcheck reach`.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::search::{Search, slice};
use crate::coverage::{Approach, REACHER, Sources};
use crate::project::{Project, Test, in_parallel};
use crate::terminal::{self, plain};

/// Each test gets this long at first. Then those that came nearest get four times as long, and so on.
const FIRST_SLICE: Duration = Duration::from_millis(250);

#[derive(Debug, clap::Args)]
pub struct Reach {
    /// The line to get to
    #[arg(value_name = "FILE:LINE", value_parser = place)]
    goal: (PathBuf, u32),
    #[command(flatten)]
    search: Search,
}

fn place(text: &str) -> Result<(PathBuf, u32), &'static str> {
    let parts = text.rsplit_once(':').and_then(|(file, line)| Some((file.into(), line.parse().ok()?)));
    parts.ok_or("expected a file and a line, as in `src/lib.rs:42`")
}

#[derive(Serialize)]
struct Place {
    file: String,
    line: u32,
}

#[derive(Serialize)]
struct Outcome {
    reached: bool,
    /// A test that runs the line, or else gets to the nearest branch.
    test: Option<String>,
    /// The generated test whose inputs those are.
    from: Option<String>,
    /// The branch that never went the other way.
    nearest: Option<Place>,
}

/// How near one test has come.
struct Attempt<'a> {
    test: &'a Test,
    distance: u64,
    block: usize,
    text: Option<String>,
}

impl Reach {
    /// Returns whether the line was missed.
    pub fn run(&self) -> Result<bool> {
        let project = Project::open(&self.search.selection)?;
        let (given, line) = (&self.goal.0, self.goal.1);
        let sources = Sources::of(&project);
        let path = std::path::absolute(given)
            .ok()
            .filter(|path| path.exists())
            .unwrap_or(project.root().join(given));
        let file = sources
            .file(&path)
            .with_context(|| format!("{} is no source file of the workspace", given.display()))?;
        let tests = self
            .search
            .tests(&project, &REACHER, |name| name.ends_with("::contract") || name.ends_with("::explore"))?;
        let (folder, mut goals) = (project.scratch()?, FxHashMap::<&Path, (OsString, Approach)>::default());
        for program in tests.iter().map(|test| test.binary.path()) {
            if !goals.contains_key(program) {
                let (approach, path) = (
                    Approach::to(program, &sources, &file.name, line)?,
                    folder.path().join(goals.len().to_string()),
                );
                fs::write(
                    &path,
                    approach
                        .distances
                        .iter()
                        .flat_map(|distance| distance.to_ne_bytes())
                        .collect::<Vec<u8>>(),
                )?;
                goals.insert(program, (OsString::from_iter(["reach ".as_ref(), path.as_os_str()]), approach));
            }
        }
        let tests: Vec<&Test> =
            tests.iter().filter(|test| goals[test.binary.path()].1.distances.contains(&0)).collect();
        ensure!(
            !tests.is_empty(),
            "{}:{line} has no code in the selected tests; name a line with a statement, in a function that they can call",
            file.name
        );
        let best = self.nearest(&project, tests, &|test| goals[test.binary.path()].0.clone())?;
        let end = goals[best.test.binary.path()]
            .1
            .ends
            .get(&best.block)
            .filter(|_| (1..u32::MAX.into()).contains(&best.distance));
        let result = Outcome {
            reached: best.distance == 0,
            from: best.text.is_some().then(|| best.test.name.clone()),
            test: best.text,
            nearest: end.map(|(file, line)| Place { file: file.clone(), line: *line }),
        };
        if self.search.json {
            terminal::print_json(&result)
        } else {
            terminal::print(&result.text(&format!("{}:{line}", file.name), project.root()))
        }?;
        Ok(!result.reached)
    }

    fn nearest<'a>(
        &self,
        project: &Project,
        mut tests: Vec<&'a Test>,
        task: &(dyn Fn(&Test) -> OsString + Sync),
    ) -> Result<Attempt<'a>> {
        let (jobs, started, seed) = (self.search.jobs(), Instant::now(), project.seed()?);
        let progress = terminal::progress("Searching", None);
        let (mut length, mut attempts) = (FIRST_SLICE.min(self.search.time), Vec::<Attempt<'a>>::new());
        loop {
            let numbered: Vec<(u64, &'a Test)> = (attempts.len() as u64..).zip(tests).collect();
            attempts.extend(in_parallel(&numbered, Some(jobs), |&(number, test)| {
                let mut report = slice(project, test, &task(test), seed.wrapping_add(number), Some(length))?;
                let figure = |name| report.search.get(name).copied().unwrap_or(u32::MAX.into());
                Ok(Attempt {
                    test,
                    distance: figure("distance"),
                    block: figure("block") as usize,
                    text: report.notes.pop(),
                })
            })?);
            attempts.sort_by_key(|attempt| (attempt.distance, attempt.text.as_ref().map(String::len)));
            let left = self.search.time.saturating_sub(started.elapsed());
            if attempts[0].distance == 0 || left < FIRST_SLICE {
                return Ok(attempts.swap_remove(0));
            }
            progress.set_message(format!("nearest so far: {}", plain(&attempts[0].test.name)));
            tests =
                attempts
                    .iter()
                    .take(jobs.get())
                    .map(|attempt| {
                        if attempt.distance > attempts[0].distance { attempts[0].test } else { attempt.test }
                    })
                    .collect();
            length = (length * 4).min(left);
        }
    }
}

impl Outcome {
    fn text(&self, goal: &str, root: &Path) -> String {
        match (&self.test, &self.nearest) {
            (Some(test), _) if self.reached => format!("// Runs {goal}.\n{test}\n"),
            (Some(test), Some(Place { file, line })) => {
                let source = fs::read_to_string(root.join(file)).unwrap_or_default();
                let source = plain(source.lines().nth(*line as usize - 1).unwrap_or("").trim());
                format!(
                    "{goal} was not reached. The nearest branch that never went the other way:\n\n  {file}:{line}  {source}\n\nThis gets to it:\n\n{test}\n"
                )
            }
            _ => format!(
                "{goal} was not reached, nor any function that is seen to call it; annotate one that does\n"
            ),
        }
    }
}
