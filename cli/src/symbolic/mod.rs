//! Examining one test: the engine finds a tape for each path, and the test itself, run natively, checks those cases.

mod build;
mod paths;
mod tapes;

use std::collections::BTreeSet;
use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use morphcheck::__private::cli::protocol::{
    BOUND, Failure, FailureKind, PathEnd, Report, SolveGoal, SolveSettings, Task, TestKind,
};
use morphcheck_engine::{Exploration, Limit, Module, Path, Setup};
use serde::Serialize;

use crate::project::{Project, Test, failures_json, is_interrupted};
use crate::terminal::count;
pub use build::{read_ir, special};
use paths::{Listing, PathTest};
use tapes::{MAX_REPLAYED, Tape, Tapes, ending};

/// After the first failing sequence, the search goes on to twice as many paths and this many more, to find other bugs.
const EXTRA_PATHS: u64 = 500;
/// How many reasons are given for a proof that is incomplete.
const MAX_REASONS: usize = 8;
/// The endings of paths that panic, which are excused unless a native run fails.
const EXCUSED: [PathEnd; 4] =
    [PathEnd::SmallOverflow, PathEnd::BorderlineOverflow, PathEnd::LargeOverflow, PathEnd::ExcusedPanic];
/// What every proof takes for granted, as each path starts from a fresh process with its own memory layout.
const ASSUMPTIONS: &[&str] = &[
    "no call leaves state behind for a later one",
    "the code has no undefined behaviour, and fits its stack",
    "no result depends on an address, or on whether an `Rc` is shared",
];

#[derive(Clone, Debug)]
pub struct Budget {
    pub time: Duration,
    pub paths: u64,
    pub megabytes: u64,
}

pub struct Examiner<'a> {
    pub project: &'a Project,
    pub module: &'a Module<'a>,
    pub test: &'a Test,
    pub settings: SolveSettings,
    pub budget: &'a Budget,
    pub solver: Option<Vec<String>>,
    /// Called with the number of paths taken, and the number of forks still to try.
    pub progress: &'a dyn Fn(u64, usize),
}

/// The variants are ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Proved,
    Incomplete,
    Counterexample,
}

#[derive(Debug, Serialize)]
pub struct Examined {
    pub test: String,
    pub target: String,
    /// Always 0: a test's report has one, but nothing here is random.
    pub seed: u64,
    pub verdict: Verdict,
    pub paths: u64,
    /// The number of paths on which the claim was checked, and held.
    pub cases: u64,
    pub discarded: u64,
    /// The number of paths that panic, and yet are not failures.
    pub excused: u64,
    pub seconds: f64,
    pub bounds: Vec<String>,
    pub assumptions: &'static [&'static str],
    pub reasons: Vec<String>,
    pub warnings: Vec<String>,
    #[serde(serialize_with = "failures_json")]
    pub failures: Vec<Failure>,
    pub path_tests: Vec<PathTest>,
}

impl Examiner<'_> {
    fn setup(&self, goal: SolveGoal, deadline: Instant) -> Setup {
        Setup {
            settings: SolveSettings { goal, ..self.settings }.to_numbers().map(|number| number as u64).into(),
            variables: self.test.binary.variables().to_vec(),
            sources: self.project.root().to_owned(),
            lists_branches: goal == SolveGoal::WriteTests,
            solver: self.solver.clone(),
            deadline,
            memory: usize::try_from(self.budget.megabytes << 20).unwrap_or(usize::MAX),
        }
    }

    fn next_path(&self, exploration: &mut Exploration<'_>) -> Result<Option<Path>> {
        anyhow::ensure!(!is_interrupted(), "interrupted");
        let solver = || {
            format!(
                "the solver `{}` does not work",
                self.solver.iter().flatten().next().map_or("", |name| name)
            )
        };
        exploration.next_path().with_context(solver)
    }

    /// Runs these cases natively in the test.
    fn replay<'t>(&self, goal: SolveGoal, tapes: impl IntoIterator<Item = &'t Tape>) -> Result<Report> {
        let line =
            |numbers: &[u128]| numbers.iter().map(u128::to_string).collect::<Vec<_>>().join(" ") + "\n";
        let (folder, lines) = (self.project.scratch()?, tapes.into_iter().map(|tape| line(tape)));
        let file = folder.path().join("tapes");
        fs::write(&file, lines.collect::<String>())?;
        self.project.run_task(self.test, Task::Replay(SolveSettings { goal, ..self.settings }, file), 0, None)
    }

    fn replay_suspects(&self, tapes: &mut Tapes) -> Result<Report> {
        let report = self.replay(SolveGoal::FindFailures, &std::mem::take(&mut tapes.suspect))?;
        tapes.has_false_suspect |= report.cases > 0;
        Ok(report)
    }

    /// Takes paths until one fails natively, none is left, or the budget is spent.
    fn search(
        &self,
        exploration: &mut Exploration<'_>,
        tapes: &mut Tapes,
        listing: &mut Listing<'_>,
    ) -> Result<Report> {
        let is_sequence = self.test.is_one_of(&[TestKind::Explore, TestKind::SameEffect]);
        let (mut report, mut due, mut replays) = (Report::new(&self.test.name, 0), None, 0);
        while report.failures.is_empty() && tapes.paths < self.budget.paths {
            let Some(path) = self.next_path(exploration)? else { break };
            listing.add(&path);
            tapes.add(path);
            (self.progress)(tapes.paths, exploration.open());
            if !tapes.suspect.is_empty() && self.settings.goal != SolveGoal::WriteTests {
                // Each replay that finds nothing doubles the wait for the next.
                let wait = if is_sequence { tapes.paths + EXTRA_PATHS } else { (1 << replays) - 1 };
                if tapes.paths >= *due.get_or_insert(tapes.paths + wait) {
                    (report, due, replays) = (self.replay_suspects(tapes)?, None, replays + 1);
                }
            }
        }
        if tapes.suspect.is_empty() { Ok(report) } else { self.replay_suspects(tapes) }
    }

    pub fn examine(&self) -> Result<Examined> {
        let started = Instant::now();
        let generated = self.test.generated.as_ref().context("only a generated test can be solved for")?;
        let setup = self.setup(self.settings.goal, started + self.budget.time);
        let mut exploration = Exploration::new(self.module, &self.test.name, &setup);
        let (mut tapes, mut listing) = (Tapes::default(), Listing::new(self.project.root(), generated));
        let mut report = self.search(&mut exploration, &mut tapes, &mut listing)?;
        let mut reasons = self.reasons(&exploration, &tapes);
        if report.failures.is_empty() {
            let warnings = report.warnings;
            report = self.confirm(&mut tapes, &mut reasons, setup.deadline)?;
            report.warnings.extend(warnings);
        }
        let mut bounds: BTreeSet<String> = exploration
            .notes()
            .iter()
            .map(|note| note.replace(BOUND, &self.settings.bound.to_string()))
            .collect();
        if tapes.count(&[PathEnd::BorderlineOverflow, PathEnd::LargeOverflow]) > 0
            && report.failures.is_empty()
        {
            bounds.insert(
                "overflow that needs numbers near or beyond the square root of their limit is excused"
                    .to_owned(),
            );
        }
        let verdict = if report.failures.iter().any(|failure| failure.kind != FailureKind::Vacuous) {
            reasons.clear();
            Verdict::Counterexample
        } else if reasons.is_empty() {
            Verdict::Proved
        } else {
            Verdict::Incomplete
        };
        Ok(Examined {
            test: self.test.name.clone(),
            target: self.test.binary.label(),
            seed: 0,
            verdict,
            paths: tapes.paths,
            cases: tapes.count(&[PathEnd::Held, PathEnd::Vacuous]),
            discarded: tapes.count(&[PathEnd::Discarded, PathEnd::LargeOverflow, PathEnd::ExcusedPanic]),
            excused: if verdict == Verdict::Counterexample { 0 } else { tapes.count(&EXCUSED) },
            assumptions: if verdict == Verdict::Proved { ASSUMPTIONS } else { &[] },
            bounds: bounds.into_iter().collect(),
            reasons,
            warnings: report.warnings,
            failures: report.failures,
            path_tests: listing
                .tests(|tapes| Ok(self.replay(SolveGoal::WriteTests, tapes)?.details.notes))?,
            seconds: started.elapsed().as_secs_f64(),
        })
    }

    /// The reasons why the paths do not cover all inputs within the bounds.
    fn reasons(&self, exploration: &Exploration<'_>, tapes: &Tapes) -> Vec<String> {
        let limit = match exploration.limit() {
            Some(Limit::Time) => Some(format!("`--time {}`", self.budget.time.as_secs_f64())),
            Some(Limit::Memory) => Some(format!("`--memory {}`", self.budget.megabytes)),
            None => (exploration.open() > 0).then(|| format!("`--max-paths {}`", self.budget.paths)),
        };
        let hard = match exploration.hard() {
            0 => String::new(),
            hard => format!(", {hard} of them too hard for the solver so far"),
        };
        let limit = limit.map(|limit| {
            format!("{limit} was reached, with {} left to try{hard}", count(exploration.open().max(1), "way"))
        });
        // These doubts count only if no replay has failed.
        let doubts = [
            (
                tapes.has_false_suspect || tapes.count(&[PathEnd::Failed]) > 0,
                "a case failed in the interpreter but not natively, as where rounding or the order of a map is excused",
            ),
            (
                tapes.count(&[PathEnd::SmallOverflow]) > 0,
                "it overflows on small numbers, which is excused as they shrink to large ones; `overflow = fail` reports it",
            ),
        ];
        let doubts = doubts.into_iter().filter(|(applies, _)| *applies).map(|(_, doubt)| doubt.to_owned());
        limit.into_iter().chain(exploration.gaps().iter().take(MAX_REASONS).cloned()).chain(doubts).collect()
    }

    /// Natively runs the paths that passed in the interpreter. A proof also needs a case that checks something.
    fn confirm(&self, tapes: &mut Tapes, reasons: &mut Vec<String>, deadline: Instant) -> Result<Report> {
        let mut goal = SolveGoal::FindFailures;
        if reasons.is_empty() {
            // The first inputs of a path are mostly zeros, which no permutation changes, so this takes another search.
            let setup =
                self.setup(SolveGoal::CheckVacuity, deadline.max(Instant::now() + self.budget.time / 4));
            let mut exploration = Exploration::new(self.module, &self.test.name, &setup);
            let mut vacuous = 0;
            while let Some(path) = self.next_path(&mut exploration)? {
                let checks_something = ending(&path) == Some(PathEnd::Held);
                vacuous += usize::from(ending(&path) == Some(PathEnd::Vacuous));
                if checks_something || (ending(&path) == Some(PathEnd::Vacuous) && vacuous < MAX_REPLAYED) {
                    tapes.held += 1;
                    tapes.passing.push(path.tape);
                }
                if checks_something {
                    break;
                }
            }
            match exploration.limit() {
                Some(_) => reasons.push("no case that checks anything was found in time".to_owned()),
                None => goal = SolveGoal::CheckVacuity,
            }
        }
        let report = self.replay(goal, tapes.passing.iter().chain(&tapes.stuck))?;
        if !report.failures.is_empty() {
            reasons.push("no case within the bounds checks anything".to_owned());
        } else if report.cases != tapes.held && reasons.is_empty() {
            reasons.push("a case went another way natively than in the interpreter".to_owned());
        }
        Ok(report)
    }
}
