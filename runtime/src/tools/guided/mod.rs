//! The guided generator: it mutates the cases that ran new code, or brought the sides of a comparison closer.
//!
//! It works only in the build that `cargo morphcheck fuzz` and `reach` make, and they run it in slices of time.

mod corpus;
mod follow;
mod goal;
mod interrupt;
mod trace;

use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

pub(super) use interrupt::catch_interrupt;

use crate::draw::{Choices, Chooser};
use crate::engine::{
    Discard, Expectation, Generator, Literal, Literals, Mode, Mutator, Recipe, Runner, Stop, Trial, Until,
    Verdict, make_harmless,
};
use crate::frontend::TestRun;
use crate::report::protocol::{SearchCoverage, Task};
use crate::report::{CorpusFolder, Report};
use crate::value::{Case, Outline, Value};
pub(super) use corpus::{Corpus, CorpusEntry};
use goal::Goal;
use interrupt::is_interrupted;
pub(super) use trace::{Sides, Trace, listen};

/// The first cases are random. After them, one case in `RANDOM_EVERY` is.
const FIRST_RANDOM_CASES: u64 = 200;
const RANDOM_EVERY: u64 = 16;
const MAX_DONORS: usize = 64;
const SAVE_EVERY: Duration = Duration::from_secs(1);
/// A slice of a search that draws fewer cases is too short to tell whether the test checks anything.
const MIN_CASES_TO_JUDGE: u64 = 2000;
/// The size of a random case is unknown until it is recorded, so it wins only contests that have no winner yet.
const UNKNOWN_SIZE: u64 = u64::MAX - 1;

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
    let Some(mut examples) = test.examples() else { return };
    if seeks_failures(task) {
        test.run(&mut examples, None);
    }
    let mut guided = Guided::new(test, task, &examples.cases);
    test.run_within_budget(&mut guided);
    guided.finish(&mut test.report);
    if seeks_failures(task) && test.search.tally.cases + test.search.tally.discarded >= MIN_CASES_TO_JUDGE {
        test.check_vacuity();
    }
}

fn seeks_failures(task: &Task) -> bool {
    !matches!(task, Task::Prune | Task::Reach(_))
}

enum Seed {
    Case(Case),
    /// It is put into a random case.
    Literal(&'static Literal),
}

struct Guided<'a> {
    runner: &'a Runner<'a>,
    task: &'a Task,
    corpus: Corpus,
    store: CorpusFolder,
    literals: Literals,
    /// The examples, regressions and texts of the package that have yet to run, in reverse order.
    seeds: Vec<Seed>,
    goal: Option<Goal>,
    chooser: Chooser,
    /// The stored cases that have yet to run, in reverse order.
    stored: Vec<(PathBuf, Case)>,
    /// The file of the stored case that is running, and the files of those that have passed.
    current_file: Option<PathBuf>,
    passed_files: Vec<PathBuf>,
    /// The arguments of some random cases, from which mutations copy parts.
    donors: Vec<Value>,
    /// The last mutant and its hints, if it is to be mutated again. That can repair a checksum that the mutation broke.
    retry: Option<(Case, Vec<Sides>)>,
    /// Whether the last case was such a retry. One change may break several checks, so a retry is usually followed by another.
    is_retrying: bool,
    index: u64,
    saved_at: Instant,
}

impl<'a> Guided<'a> {
    fn new(test: &TestRun<'a>, task: &'a Task, examples: &[Rc<Case>]) -> Self {
        let (runner, setup) = (test.search.runner, test.setup);
        let blocks = Trace::connect();
        let mut store = setup.corpus().expect("only a generated test has a task");
        let literals = setup.literals(runner.spec);
        let stated = examples.iter().map(|case| (**case).clone()).chain(test.regressions.iter().cloned());
        let texts = literals.texts.iter().copied().map(Seed::Literal);
        let seeds = stated.map(Seed::Case).chain(texts).rev().filter(|_| *task != Task::Prune).collect();
        Self {
            runner,
            task,
            corpus: Corpus::new(blocks),
            goal: if let Task::Reach(path) = task { Some(Goal::read(path)) } else { None },
            chooser: Chooser::new(setup.seed, u64::MAX, runner.hints),
            literals,
            seeds,
            stored: store.load(usize::MAX).into_iter().rev().collect(),
            store,
            current_file: None,
            passed_files: Vec::new(),
            donors: Vec::new(),
            retry: None,
            is_retrying: false,
            index: 0,
            saved_at: Instant::now(),
        }
    }

    /// The case as values, with the bounds that its types give them.
    fn recorded(&self, recipe: &Recipe) -> Case {
        std::mem::take(&mut self.runner.run(recipe, Mode { record: true, ..Mode::FAST }).evidence().case)
    }

    /// A changed copy of a corpus entry, or of the last mutant. The bits of one `roll` make most of the choices.
    fn mutant(&mut self) -> Option<Case> {
        let (retry, parent) = (self.retry.take(), self.corpus.choose(&mut self.chooser)?);
        self.is_retrying = retry.is_some();
        let (case, retry_hints) = retry.unwrap_or_else(|| (parent.case.clone(), Vec::new()));
        let hints = if self.is_retrying { &retry_hints } else { &parent.hints };
        let (mut root, roll) = (Value::Tuple(case.arguments), self.chooser.next());
        // The donor is another entry one time in four, and otherwise a random case.
        let other = if roll & 3 == 0 { self.corpus.choose(&mut self.chooser) } else { None };
        let other = other.map(|other| Value::Tuple(other.case.arguments.clone()));
        let donor = other.as_ref().or(self.donors.get((roll >> 32) as usize % self.donors.len().max(1)))?;
        let mut mutator = Mutator { chooser: &mut self.chooser, literals: &self.literals };
        let mut mutations = [1, 1, 2, 4][roll as usize >> 4 & 3];
        if !hints.is_empty() && (self.is_retrying || roll & 4 == 0) {
            // The comparison that stopped a mutant is most likely the one that its mutation broke.
            let among = if self.is_retrying { 2 } else { [usize::MAX, 4][roll as usize >> 3 & 1] };
            let hint = &hints[mutator.chooser.below(hints.len().min(among))];
            mutator.follow(&mut root, hint);
            // Another mutation could undo what the hint gained, so only one time in eight adds one.
            mutations = u64::from(roll >> 4 & 7 == 0);
        }
        let outline = Outline::of(root.children());
        for _ in 0..mutations {
            if roll >> 9 & 1 == 0 {
                mutator.edit(&mut root, &outline, donor);
            } else {
                mutator.change_part(&mut root, donor);
            }
        }
        (outline.texts == 0 || make_harmless(&mut root)).then_some(())?;
        let mut arguments = std::mem::take(root.children_mut()?);
        if let (Expectation::Sequences { steps }, [Value::List(_, calls)]) =
            (self.runner.claim.expectation, &mut arguments[..])
        {
            calls.truncate(steps);
        }
        // Without its operands, the steps draw new ones.
        Some(Case { arguments, operands: if roll >> 8 & 1 == 0 { case.operands } else { Vec::new() } })
    }

    /// The next seed that gives a case. A literal waits until there are random cases to put it into.
    fn seed(&mut self) -> Option<Case> {
        loop {
            match self.seeds.pop()? {
                Seed::Case(case) => return Some(case),
                seed if self.index <= FIRST_RANDOM_CASES => {
                    self.seeds.push(seed);
                    return None;
                }
                Seed::Literal(literal) => {
                    let has_text = |donor: &&Value| donor.count(&Value::is_text_or_bytes) > 0;
                    let skipped = self.chooser.below(self.donors.len().max(1));
                    let mut donors = self.donors[skipped..].iter().chain(&self.donors);
                    let Some(mut root) = donors.find(has_text).cloned() else { continue };
                    Mutator { chooser: &mut self.chooser, literals: &self.literals }
                        .put_literal(&mut root, literal);
                    if make_harmless(&mut root) {
                        return Some(Case::of(root.children().to_vec()));
                    }
                }
            }
        }
    }

    fn save_all(&mut self) -> Vec<PathBuf> {
        self.saved_at = Instant::now();
        self.corpus.entries.iter().filter_map(|entry| self.store.save(&entry.case)).collect()
    }

    /// Saves the corpus, and says in the report how far the search got.
    fn finish(mut self, report: &mut Report) {
        let (corpus, blocks) = (self.corpus.entries.len() as u64, self.corpus.covered() as u64);
        let nearest = self.goal.as_ref().map(|goal| goal.nearest);
        report.details.coverage = Some(SearchCoverage { corpus, blocks, nearest });
        if let Some(goal) = &self.goal {
            return report.details.notes.extend(goal.test(self.runner));
        }
        let kept = self.save_all();
        if *self.task == Task::Prune && self.store.error.is_none() {
            let redundant = self.passed_files.iter().filter(|file| !kept.contains(*file));
            redundant.for_each(|file| drop(std::fs::remove_file(file)));
        }
        report.warnings.extend(self.store.warnings.into_iter().chain(self.store.error));
    }
}

impl Generator for Guided<'_> {
    fn next(&mut self, mode: &mut Mode) -> Option<Recipe> {
        if is_interrupted() || self.goal.as_ref().is_some_and(|goal| goal.nearest.0 == 0) {
            return None;
        }
        self.index += 1;
        let (file, stored) = self.stored.pop().unzip();
        self.current_file = file;
        let given = match stored {
            None if *self.task == Task::Prune => return None,
            None if self.index > FIRST_RANDOM_CASES && !self.index.is_multiple_of(RANDOM_EVERY) => {
                self.seed().or_else(|| self.mutant())
            }
            stored => stored.or_else(|| self.seed()),
        };
        mode.tracer = Some(listen);
        Some(Recipe { given: given.map(Rc::new), choices: Choices::Random(self.index) })
    }

    fn judge(&mut self, _: &Recipe, trial: &mut Trial) -> Option<Verdict> {
        let is_ignored = !seeks_failures(self.task) && !matches!(trial.stop, None | Some(Stop::Skip(_)));
        is_ignored.then_some(Verdict::Discard(Discard::because("the case failed")))
    }

    fn feedback(&mut self, recipe: Recipe, _: &mut Trial, verdict: &Verdict) {
        let has_passed = verdict.has_passed();
        let size = recipe.given.as_ref().map_or(UNKNOWN_SIZE, |case| case.size() as u64);
        let is_mutant = recipe.given.is_some() && self.current_file.is_none();
        // A quarter of the mutants start a series of retries, and a quarter of the retries end it.
        let retries = is_mutant && self.chooser.one_in(4) != self.is_retrying;
        let (mut wins, hints, distance) = Trace::take(|trace| {
            let wins = if has_passed { self.corpus.wins(trace, size) } else { Vec::new() };
            let hints = if retries || !wins.is_empty() { trace.hints() } else { Vec::new() };
            (wins, hints, self.goal.as_mut().map_or(0, |goal| goal.measure(trace, &recipe)))
        });
        self.passed_files.extend(self.current_file.take().filter(|_| has_passed));
        let can_donate = has_passed && recipe.given.is_none();
        if can_donate && (self.donors.len() < MAX_DONORS || self.chooser.one_in(8)) {
            self.donors.push(Value::Tuple(self.recorded(&recipe).arguments));
            if self.donors.len() > MAX_DONORS {
                self.donors.swap_remove(self.chooser.below(MAX_DONORS));
            }
        }
        if wins.is_empty() {
            self.retry = recipe.given.filter(|_| retries).map(|case| (Rc::unwrap_or_clone(case), hints));
            return;
        }
        let case = self.recorded(&recipe);
        let size = case.size() as u64;
        wins.iter_mut().filter(|win| win.1 == UNKNOWN_SIZE).for_each(|win| win.1 = size);
        let is_new = self.corpus.add(CorpusEntry { case, size, hints, distance }, &wins);
        match self.corpus.entries.last() {
            _ if self.goal.is_some() || !self.stored.is_empty() => {}
            _ if self.saved_at.elapsed() > SAVE_EVERY => _ = self.save_all(),
            Some(entry) if is_new => _ = self.store.save(&entry.case),
            _ => {}
        }
    }
}
