//! `cargo morphcheck solve` and `prove`.

use std::collections::BTreeSet;
use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use morphcheck::__private::cli::protocol::{SolveGoal, SolveSettings};
use morphcheck_engine::{MAX_MEMORY, Module};
use serde::Serialize;

use crate::project::{CALLS, CLAIMS, Limits, Project, Selection, Test, in_parallel, seconds, variables};
use crate::symbolic::{self, Budget, Examined, Examiner, Verdict};
use crate::terminal::{self, count, plain};

#[derive(Debug, clap::Args)]
pub struct Solve {
    /// Print a test for each path through the code, with the branches that it takes
    #[arg(long)]
    paths: bool,
    #[command(flatten)]
    options: Options,
}

#[derive(Debug, clap::Args)]
pub struct Prove {
    /// Exit with 1 unless every test is proved, with no panic excused
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    options: Options,
}

#[derive(Debug, clap::Args)]
struct Options {
    /// The most elements in a collection, calls in a sequence and levels of a recursive value [default: 16 to solve, 2
    /// for paths, 4 to prove]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    bound: Option<u8>,
    /// How long each test may take [default: `MORPHCHECK_TIME`, or 10 to solve, 60 to prove]
    #[arg(long, value_name = "SECS", value_parser = seconds)]
    time: Option<Duration>,
    /// How many paths each test may take
    #[arg(long, value_name = "N", default_value = "1000000")]
    max_paths: NonZero<u64>,
    /// About how many megabytes each test may take
    #[arg(long, value_name = "MB", default_value = "2048", value_parser = clap::value_parser!(u64).range(1..=MAX_MEMORY >> 20))]
    memory: u64,
    /// An SMT-LIB solver to use in place of the embedded one, as in `--solver "z3 -in"`
    #[arg(long, value_name = "COMMAND")]
    solver: Option<String>,
    /// How many tests are examined at once [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Serialize)]
struct SolveOutput {
    verdict: Verdict,
    bound: usize,
    tests: Vec<Examined>,
}

impl SolveOutput {
    fn has_failure(&self) -> bool {
        self.tests.iter().any(|test| !test.failures.is_empty())
    }
}

impl Solve {
    /// Returns whether a failure was found.
    pub fn run(&self) -> Result<bool> {
        let (bound, goal) =
            if self.paths { (2, SolveGoal::WriteTests) } else { (16, SolveGoal::FindFailures) };
        Ok(self.options.run(SolveSettings { bound, has_model: true, goal }, 10)?.has_failure())
    }
}

impl Prove {
    /// Returns whether a failure was found, or with `--strict` whether a proof is missing or excuses a panic.
    pub fn run(&self) -> Result<bool> {
        // A learned model is a guess, not a claim to prove.
        let output = self
            .options
            .run(SolveSettings { bound: 4, has_model: false, goal: SolveGoal::FindFailures }, 60)?;
        let is_whole = output.verdict == Verdict::Proved && output.tests.iter().all(|test| test.excused == 0);
        Ok(output.has_failure() || (self.strict && !is_whole))
    }
}

impl Options {
    /// `settings` and `seconds` are the command's defaults, which flags override.
    fn run(&self, settings: SolveSettings, seconds: u64) -> Result<SolveOutput> {
        let settings = SolveSettings { bound: self.bound.map_or(settings.bound, usize::from), ..settings };
        let time = variables::time(self.time)?
            .unwrap_or(Duration::from_secs(seconds))
            .min(Duration::from_secs(u32::MAX.into()));
        let budget = Budget { time, paths: self.max_paths.get(), megabytes: self.memory };
        let words = |command: &String| {
            shlex::split(command)
                .filter(|words| !words.is_empty())
                .context("`--solver` needs a command, as in `--solver \"z3 -in\"`")
        };
        let solver = self.solver.as_ref().map(words).transpose()?;
        let project = Project::open(&self.selection)?;
        let tests = self.tests(&project, settings)?;
        let (progress, mut examined) = (terminal::progress("Solving", Some(tests.len())), Vec::new());
        for tests in tests.chunk_by(|a, b| Arc::ptr_eq(&a.binary, &b.binary)) {
            let text = symbolic::read_ir(&tests[0].binary)?;
            let module = &Module::new(&text).map_err(|why| anyhow!(why))?;
            examined.extend(in_parallel(tests, self.jobs, |test| {
                let show = |paths: u64, open| {
                    if paths % 32 == 1 {
                        progress.set_message(format!(
                            "{}, {open} to try: {}",
                            count(paths, "path"),
                            plain(&test.name)
                        ));
                    }
                };
                let examiner = Examiner {
                    project: &project,
                    module,
                    test,
                    settings,
                    budget: &budget,
                    solver: solver.clone(),
                    progress: &show,
                };
                let examined = examiner.examine()?;
                progress.inc(1);
                test.write_report(&terminal::json(&examined)?)?;
                if !self.json {
                    progress.suspend(|| terminal::print(&text_of(&examined, settings)))?;
                }
                Ok(examined)
            })?);
        }
        drop(progress);
        let verdict = examined.iter().map(|test| test.verdict).max().unwrap_or(Verdict::Incomplete);
        let output = SolveOutput { verdict, bound: settings.bound, tests: examined };
        if self.json { terminal::print_json(&output) } else { print_summary(&output.tests, settings) }?;
        Ok(output)
    }

    fn tests(&self, project: &Project, settings: SolveSettings) -> Result<Vec<Test>> {
        let limits = Limits::for_listing(self.jobs);
        let mut tests = project.tests(Some(&symbolic::special(project)?), &limits)?;
        let (kinds, wanted) = match settings.goal {
            SolveGoal::WriteTests => (CALLS, "is the `contract` of a function or the `explore` of a type"),
            _ => (CLAIMS, "comes from `#[metamorphic]` or `#[sequences]`"),
        };
        tests.retain(|test| test.is_one_of(kinds));
        ensure!(!tests.is_empty(), "no selected test {wanted}, so there is nothing to solve for");
        Ok(tests)
    }
}

fn text_of(examined: &Examined, settings: SolveSettings) -> String {
    let Examined { test, verdict, paths, seconds, .. } = examined;
    let mut lines = vec![format!(
        "{:<14}  {}  ({}, {seconds:.1} s)",
        format!("{verdict:?}").to_lowercase(),
        plain(test),
        count(*paths, "path")
    )];
    match verdict {
        Verdict::Proved if examined.bounds.is_empty() && examined.excused == 0 => {
            lines.push("  for all legal inputs".to_owned());
        }
        Verdict::Proved => lines.extend(examined.bounds.iter().map(|bound| format!("  where {bound}"))),
        _ => lines.extend(examined.reasons.iter().map(|reason| format!("  because {}", plain(reason)))),
    }
    if examined.excused > 0 {
        lines.push(format!("  a panic is excused on {}", count(examined.excused, "path")));
    }
    for failure in &examined.failures {
        lines.extend(
            [String::new()]
                .into_iter()
                .chain(failure.to_string().lines().map(str::to_owned))
                .chain([String::new()]),
        );
    }
    if settings.goal != SolveGoal::WriteTests {
        return lines.join("\n") + "\n";
    }
    // The summary is printed as comments, so that the whole output can be pasted.
    let comments = lines.iter().map(|line| format!("// {line}").trim_end().to_owned() + "\n");
    comments.chain(examined.path_tests.iter().map(|test| format!("\n{}\n", test.code))).collect::<String>()
        + "\n"
}

fn print_summary(tests: &[Examined], settings: SolveSettings) -> Result<()> {
    // Each test of a function finds the same overflow.
    let mut headlines = BTreeSet::new();
    let warnings = tests.iter().flat_map(|test| &test.warnings);
    warnings
        .filter(|warning| headlines.insert(warning.lines().next()))
        .for_each(|warning| terminal::warn(warning));
    if settings.goal == SolveGoal::WriteTests {
        return Ok(());
    }
    let with = |verdict| tests.iter().filter(|test| test.verdict == verdict).count();
    let assumptions: BTreeSet<&str> = tests.iter().flat_map(|test| test.assumptions).copied().collect();
    if !assumptions.is_empty() {
        terminal::print(&format!(
            "\neach proof assumes that\n  {}\n",
            Vec::from_iter(assumptions).join("\n  ")
        ))?;
    }
    terminal::print(&format!(
        "\n{} proved, {} incomplete, {}\n",
        with(Verdict::Proved),
        with(Verdict::Incomplete),
        count(with(Verdict::Counterexample), "counterexample")
    ))
}
