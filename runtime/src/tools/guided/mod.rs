//! The guided generator: it changes the cases that ran new code, or came closer on a comparison.
//!
//! It works only in the build that `cargo morphcheck fuzz` and `reach` make, and they run it in slices of time.

mod corpus;
mod goal;
mod interrupt;
mod mutate;
mod store;
mod trace;

use std::path::PathBuf;
use std::time::{Duration, Instant};

pub(super) use interrupt::catch_interrupt;

use crate::draw::{Choices, Chooser};
use crate::engine::{Discard, Expectation, Generator, Mode, Recipe, Runner, Stop, Trial, Until, Verdict};
use crate::frontend::{TestRun, TestSetup};
use crate::report::Report;
use crate::report::protocol::{SearchCoverage, Task};
use crate::value::{Case, Value};
use corpus::{Corpus, Entry, hints};
use goal::Goal;
use interrupt::is_interrupted;
use mutate::Mutator;
use store::Store;
use trace::{Sides, Trace};

/// How many random cases come first, and then one in how many is.
const OPENING: u64 = 200;
const RANDOM_EVERY: u64 = 16;
/// How many random cases are kept, to take parts from.
const DONORS: usize = 64;
const SAVE_EVERY: Duration = Duration::from_secs(1);

/// A slice of a search that draws fewer cases is too short to tell whether the test checks anything.
const MIN_CASES_TO_JUDGE: u64 = 2000;

/// Runs one slice of a search.
pub(super) fn run(test: &mut TestRun<'_>, task: &Task) {
    match task {
        Task::Fuzz => test.search.policy.until = Until::EnoughFailures,
        Task::FuzzUntilFailure => test.search.policy.until = Until::FirstFailure,
        _ => {}
    }
    if seeks_failures(task) {
        test.replay_regressions();
        if test.has_failed() && *task != Task::Fuzz {
            return;
        }
    }
    let mut guided = Guided::new(test.search.runner, test.setup, task);
    test.run_within_budget(&mut guided);
    guided.finish(&mut test.report);
    if seeks_failures(task) && test.search.tally.cases + test.search.tally.discarded >= MIN_CASES_TO_JUDGE {
        test.check_vacuity();
    }
}

fn seeks_failures(task: &Task) -> bool {
    !matches!(task, Task::Prune | Task::Reach(_))
}

struct Guided<'a> {
    runner: &'a Runner<'a>,
    task: &'a Task,
    corpus: Corpus,
    store: Store,
    goal: Option<Goal>,
    chooser: Chooser,
    /// The stored cases that have yet to run, last first; and the files of those that have passed.
    stored: Vec<(PathBuf, Case)>,
    current: Option<PathBuf>,
    spent: Vec<PathBuf>,
    donors: Vec<Value>,
    /// What the last case compared, if it is to be changed again in that light. That mends a checksum.
    retry: Option<(Case, Vec<Sides>)>,
    /// Whether the last case came of that. One change may break several checks, so it mostly goes on.
    is_retrying: bool,
    /// The case that came nearest to the goal.
    nearest: Option<Recipe>,
    index: u64,
    saved_at: Instant,
}

impl<'a> Guided<'a> {
    fn new(runner: &'a Runner<'a>, setup: &TestSetup, task: &'a Task) -> Self {
        let blocks = Trace::connect().expect("the subcommand has linked its tracer");
        let mut store = Store::of(setup);
        Self {
            runner,
            task,
            corpus: Corpus::new(blocks),
            goal: if let Task::Reach(path) = task { Some(Goal::read(path)) } else { None },
            chooser: Chooser::new(setup.seed, u64::MAX, runner.hints),
            stored: store.load().into_iter().rev().collect(),
            store,
            current: None,
            spent: Vec::new(),
            donors: Vec::new(),
            retry: None,
            is_retrying: false,
            nearest: None,
            index: 0,
            saved_at: Instant::now(),
        }
    }

    /// The case as values, with the bounds that its types give them.
    fn recorded(&self, recipe: &Recipe) -> Case {
        std::mem::take(&mut self.runner.run(recipe, Mode { record: true, ..Mode::FAST }).evidence().case)
    }

    fn mutant(&mut self) -> Option<Case> {
        let (retry, parent) = (self.retry.take(), self.corpus.choose(&mut self.chooser)?);
        let is_retry = retry.is_some();
        self.is_retrying = is_retry;
        let (case, own_hints) = retry.unwrap_or_else(|| (parent.case.clone(), Vec::new()));
        let (mut root, r) = (Value::Tuple(case.arguments), self.chooser.next());
        let hints = if is_retry { &own_hints } else { &parent.hints };
        let relative = (r & 3 == 0)
            .then(|| self.corpus.choose(&mut self.chooser))
            .flatten()
            .map(|other| Value::Tuple(other.case.arguments.clone()));
        let donor = relative.as_ref().or(self.donors.get((r >> 32) as usize % self.donors.len().max(1)))?;
        let mut mutator = Mutator { chooser: &mut self.chooser, is_narrow: self.runner.hints.narrow };
        let follows = !hints.is_empty() && (is_retry || r & 4 == 0);
        if follows {
            // What stopped a changed case is most likely what the change broke.
            let among = hints.len().min(if is_retry {
                2
            } else if r & 8 == 0 {
                usize::MAX
            } else {
                4
            });
            let hint = &hints[mutator.chooser.below(among)];
            mutator.follow(&mut root, hint);
        }
        for _ in 0..if follows { u64::from(r >> 4 & 7 == 0) } else { [1, 1, 2, 4][r as usize >> 4 & 3] } {
            mutator.mutate(&mut root, donor);
        }
        let mut arguments = std::mem::take(root.children_mut()?);
        if let (Expectation::Sequences { steps }, [Value::List(_, calls)]) =
            (self.runner.claim.expectation, &mut arguments[..])
        {
            calls.truncate(steps);
        }
        // Without its operands, the steps draw new ones.
        Some(Case { arguments, operands: if r >> 8 & 1 == 0 { case.operands } else { Vec::new() } })
    }

    fn save_all(&mut self) -> Vec<PathBuf> {
        self.saved_at = Instant::now();
        self.corpus.entries.iter().filter_map(|entry| self.store.save(&entry.case)).collect()
    }

    /// Saves the corpus, and says in the report how far the search got.
    fn finish(mut self, report: &mut Report) {
        let (corpus, blocks) = (self.corpus.entries.len() as u64, self.corpus.covered() as u64);
        report.details.coverage =
            Some(SearchCoverage { corpus, blocks, nearest: self.goal.as_ref().map(|goal| goal.nearest) });
        if let Some(goal) = &self.goal {
            report
                .details
                .notes
                .extend(self.nearest.as_ref().and_then(|recipe| goal.test(self.runner, recipe)));
            return;
        }
        let kept = self.save_all();
        if *self.task == Task::Prune && self.store.failure.is_none() {
            self.spent
                .iter()
                .filter(|file| !kept.contains(*file))
                .for_each(|file| drop(std::fs::remove_file(file)));
        }
        report.warnings.append(&mut self.store.warnings);
        report.warnings.extend(self.store.failure);
    }
}

impl Generator for Guided<'_> {
    fn next(&mut self, mode: &mut Mode) -> Option<Recipe> {
        if is_interrupted() || self.goal.as_ref().is_some_and(|goal| goal.nearest.0 == 0) {
            return None;
        }
        self.index += 1;
        let (file, stored) = self.stored.pop().unzip();
        self.current = file;
        let given = match stored {
            None if *self.task == Task::Prune => return None,
            None if self.index > OPENING && !self.index.is_multiple_of(RANDOM_EVERY) => self.mutant(),
            stored => stored,
        };
        mode.tracer = Some(trace::listen);
        Some(Recipe { given, choices: Choices::Random(self.index) })
    }

    fn judge(&mut self, _: &Recipe, trial: &mut Trial) -> Option<Verdict> {
        let is_ignored = !seeks_failures(self.task) && !matches!(trial.stop, None | Some(Stop::Skip(_)));
        is_ignored.then_some(Verdict::Discard(Discard::because("the case failed")))
    }

    fn feedback(&mut self, recipe: Recipe, _: &mut Trial, verdict: &Verdict) {
        let has_passed = matches!(verdict, Verdict::Pass | Verdict::Rounded(_));
        // A random case has no size until it is recorded, so it only wins what nobody has.
        let size = recipe.given.as_ref().map_or(u64::MAX - 1, |case| case.size() as u64);
        let retries = recipe.given.is_some()
            && self.current.is_none()
            && if self.is_retrying { !self.chooser.one_in(4) } else { self.chooser.one_in(4) };
        let (mut wins, hints, approach) = Trace::take(|trace| {
            let wins = if has_passed { self.corpus.wins(trace, size) } else { Vec::new() };
            let hints = if retries || !wins.is_empty() { hints(trace) } else { Vec::new() };
            (wins, hints, self.goal.as_ref().map(|goal| goal.approach(trace)))
        });
        if let Some((goal, approach)) =
            self.goal.as_mut().zip(approach).filter(|(goal, approach)| approach.0 < goal.nearest.0)
        {
            (goal.nearest, self.nearest) = (approach, Some(recipe.clone()));
        }
        self.spent.extend(self.current.take().filter(|_| has_passed));
        if has_passed && recipe.given.is_none() && (self.donors.len() < DONORS || self.chooser.one_in(8)) {
            self.donors.push(Value::Tuple(self.recorded(&recipe).arguments));
            if self.donors.len() > DONORS {
                self.donors.swap_remove(self.chooser.below(DONORS));
            }
        }
        if wins.is_empty() {
            self.retry = recipe.given.filter(|_| retries).map(|case| (case, hints));
            return;
        }
        let case = self.recorded(&recipe);
        wins.iter_mut().filter(|win| win.1 == u64::MAX - 1).for_each(|win| win.1 = case.size() as u64);
        let is_new = self.corpus.add(
            Entry {
                size: case.size() as u64,
                case,
                hints,
                remoteness: approach.map_or(0, |approach| approach.0),
            },
            &wins,
        );
        match self.corpus.entries.last() {
            _ if self.goal.is_some() || !self.stored.is_empty() => {}
            _ if self.saved_at.elapsed() > SAVE_EVERY => _ = self.save_all(),
            Some(entry) if is_new => _ = self.store.save(&entry.case),
            _ => {}
        }
    }
}
