//! Sharing the cases out among the experiments, so that most go to the clauses that will be shown.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::search::{Executor, UNUSED};
use super::{Clause, Experiment, StepKind};
use crate::engine::{Generator, Mode, Recipe, Trial, Verdict};
use crate::frontend::Settings;
use crate::support::CollectVec;

pub(super) const MAX_CASES: u64 = 20_000;
/// How many checked cases a clause needs, however slow they are.
const MIN_CASES: u64 = 1000;
/// When the rounds end, and when even the experiments whose clauses still lack cases are stopped.
const ROUNDS_TIME: Duration = Duration::from_millis(1500);
const MAX_TIME: Duration = Duration::from_secs(10);
/// Every experiment gets the same cases up to this number. Those in which anything still holds go on with fresh ones.
const SCREENING_CASES: u64 = 300;
/// After this many rounds, it is decided again which experiments are paused.
const REVIEW_EVERY: u64 = 100;
/// How many cases an experiment gets in one round, while it catches up after a pause.
const MAX_CASES_IN_ROUND: u64 = 4;

pub(super) struct Schedule<'a> {
    executor: &'a Executor<'a>,
    pub(super) experiments: Vec<Experiment<'a>>,
    started: Instant,
    /// The most cases that are drawn for one experiment.
    max_cases: u64,
    rounds_time: Duration,
    max_time: Duration,
    stage: Stage,
    /// For each experiment, whether more cases would be wasted for now.
    paused: Vec<bool>,
    /// The numbers of the experiments that come next, and of the one whose case is running.
    queue: VecDeque<usize>,
    current: usize,
    /// The discarded cases, not counting those that ended an experiment.
    pub(super) discarded: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// Each experiment gets a case in turn, so that all have had as many when the time is over.
    Round(u64),
    /// One experiment after another gets the cases that it still lacks, so that a slow function has some clauses.
    Completing,
    OutOfTime,
}

impl Generator for Schedule<'_> {
    #[inline]
    fn next(&mut self, _: &mut Mode) -> Option<Recipe> {
        self.current = self.next_in_round().or_else(|| self.next_lacking())?;
        let (count, number) = (self.experiments.len() as u64, self.current as u64);
        let Experiment { drawn, transformation, .. } = &mut self.experiments[self.current];
        self.executor.choose(Some(transformation));
        *drawn += 1;
        Some(Recipe::drawn(if *drawn <= SCREENING_CASES { *drawn } else { *drawn * count + number }))
    }

    #[inline]
    fn judge(&mut self, recipe: &Recipe, trial: &mut Trial) -> Option<Verdict> {
        let experiment = &mut self.experiments[self.current];
        match self.executor.complete(experiment, recipe, trial) {
            Ok(Some(execution)) => {
                experiment.add(execution, recipe);
                return Some(Verdict::Pass);
            }
            Ok(None) => self.discarded += 1,
            Err(_) => experiment.abandon(),
        }
        Some(UNUSED)
    }
}

impl<'a> Schedule<'a> {
    #[inline]
    pub(super) fn new(
        executor: &'a Executor<'a>,
        experiments: Vec<Experiment<'a>>,
        started: Instant,
    ) -> Self {
        let (max_cases, rounds_time, max_time) =
            match Settings::get().limits(executor.runner.spec.options.cases) {
                (None, None) => (MAX_CASES, ROUNDS_TIME, MAX_TIME),
                (Some(cases), None) => (cases, Duration::MAX, Duration::MAX),
                (cases, Some(time)) => (cases.unwrap_or(u64::MAX), time, time),
            };
        Self {
            executor,
            paused: vec![false; experiments.len()],
            experiments,
            started,
            max_cases,
            rounds_time,
            max_time,
            stage: Stage::Round(0),
            queue: VecDeque::new(),
            current: 0,
            discarded: 0,
        }
    }

    #[inline]
    fn next_in_round(&mut self) -> Option<usize> {
        let Stage::Round(last) = self.stage else { return None };
        if self.queue.is_empty() && last < self.max_cases {
            let (round, is_screening) = (last + 1, last < SCREENING_CASES);
            self.stage = Stage::Round(round);
            if last > 0 && last % REVIEW_EVERY == 0 {
                self.experiments.iter_mut().filter(|_| !is_screening).for_each(Experiment::prune);
                self.review();
            }
            for (number, experiment) in self.experiments.iter().enumerate() {
                if self.is_active(number) && (is_screening || experiment.is_promising()) {
                    self.queue.extend((0..MAX_CASES_IN_ROUND.min(round - experiment.drawn)).map(|_| number));
                }
            }
        }
        if self.queue.is_empty() || self.started.elapsed() > self.rounds_time {
            (self.stage, self.queue) = (Stage::Completing, VecDeque::new());
        }
        self.queue.pop_front()
    }

    #[inline]
    fn next_lacking(&mut self) -> Option<usize> {
        while self.queue.front().is_some_and(|&number| !self.lacks_cases(number)) {
            self.queue.pop_front();
        }
        if self.queue.is_empty() {
            // This is repeated, as a pause ends when the clause that implied the experiment's own is refuted.
            self.review();
            self.queue = (0..self.experiments.len()).filter(|&number| self.lacks_cases(number)).collect();
        }
        if !self.queue.is_empty() && self.started.elapsed() > self.max_time {
            (self.stage, self.queue) = (Stage::OutOfTime, VecDeque::new());
        }
        self.queue.front().copied()
    }

    #[inline]
    fn is_active(&self, number: usize) -> bool {
        !self.paused[number] && self.experiments[number].has_candidates()
    }

    #[inline]
    fn lacks_cases(&self, number: usize) -> bool {
        let experiment = &self.experiments[number];
        self.is_active(number)
            && !self.has_enough_cases(experiment)
            && (!self.is_screened(experiment) || experiment.has_confirmed())
    }

    /// Pauses the experiments whose clauses need no more evidence, or are implied by others.
    #[inline]
    fn review(&mut self) {
        let all = self.all_clauses();
        let is_paused = |experiment: &Experiment<'_>| {
            // Until the screening is over, an equation may yet take the place of a weaker clause.
            let is_final = |clause: &Clause<'_>| self.is_screened(experiment) || clause.is_equation;
            let (own, is_fixed) = (experiment.clauses(), has_one_follow_up(experiment));
            !own.is_empty()
                && own.iter().all(|clause| is_final(clause) && (is_fixed || clause.is_implied(&all)))
        };
        self.paused = self.experiments.iter().map(is_paused).collect_vec();
    }

    #[inline]
    fn all_clauses(&self) -> Vec<Clause<'_>> {
        self.experiments.iter().flat_map(Experiment::clauses).collect_vec()
    }

    /// Whether its inputs have grown large enough to tell what nearly holds from what only holds of small ones.
    #[inline]
    pub(super) fn is_screened(&self, experiment: &Experiment<'_>) -> bool {
        experiment.drawn >= SCREENING_CASES.min(self.max_cases)
    }

    /// Whether its clauses may be shown. That does not depend on the clock.
    #[inline]
    fn has_enough_cases(&self, experiment: &Experiment<'_>) -> bool {
        experiment.cases >= MIN_CASES
            || experiment.drawn >= self.max_cases
            || (has_one_follow_up(experiment) && experiment.has_confirmed())
    }

    /// The clauses to show, and warnings if they had too few cases.
    #[inline]
    pub(super) fn conclude(&self) -> (Vec<String>, Vec<String>) {
        let (all, mut shown, mut fewest) = (self.all_clauses(), Vec::new(), MIN_CASES);
        for experiment in self.experiments.iter().filter(|experiment| self.has_enough_cases(experiment)) {
            for clause in experiment.clauses().iter().filter(|clause| !clause.is_implied(&all)) {
                shown.push(clause.to_string());
                if !has_one_follow_up(experiment) {
                    fewest = fewest.min(experiment.cases);
                }
            }
        }
        let thin = (fewest < MIN_CASES).then(|| {
            format!("the evidence is thin: a clause held in only {fewest} cases, where {MIN_CASES} are wanted; state more `cases`")
        });
        let late = (self.stage == Stage::OutOfTime).then(|| {
            format!("time ran out, so clauses with fewer than {MIN_CASES} cases are left out; state `cases`, which has no time limit")
        });
        (shown, thin.into_iter().chain(late).collect_vec())
    }
}

/// Whether the follow-up is the same in every case.
#[inline]
fn has_one_follow_up(Experiment { info, transformation, .. }: &Experiment<'_>) -> bool {
    info.parameters.len() == 1
        && transformation.kind == StepKind::Assignment
        && transformation.target().is_whole()
}
