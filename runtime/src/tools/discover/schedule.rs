//! Sharing the cases out, so that most go to the clauses that will be shown.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::Plan;
use super::clause::{Clause, Writer};
use super::moves::Kind;
use super::survey::Survey;
use super::variation::Variation;
use crate::engine::Recipe;
use crate::frontend::Settings;

pub(super) const MOST_CASES: u64 = 20_000;
/// How many checked cases a clause needs, however slow they are.
const ENOUGH: u64 = 1000;
/// How long all steps go on; and how long those whose clauses still lack evidence.
const TIME: Duration = Duration::from_millis(1500);
const OVERTIME: Duration = Duration::from_secs(10);
/// Each step gets this many cases. Those under which anything still holds go on, on fresh inputs.
const SCREENING: u64 = 300;
/// How often it is looked at again which steps are worth more cases.
const REVIEW: u64 = 100;
/// How many cases a survey gets in one round, while it catches up.
const HASTE: u64 = 4;

fn clauses<'a>(plan: &'a Plan, surveys: &'a [Survey<'_>]) -> Vec<Clause<'a>> {
    surveys.iter().flat_map(|survey| Writer { plan, survey }.confirmed()).collect()
}

/// Whether its follow-up is the same in every case.
fn is_fixed(plan: &Plan, variation: &Variation) -> bool {
    plan.parameters.len() == 1 && variation.kind == Kind::Assignment && variation.places[0].is_whole()
}

pub(super) struct Schedule<'a> {
    plan: &'a Plan,
    started: Instant,
    /// The most cases that are drawn for one step.
    most: u64,
    time: Duration,
    overtime: Duration,
    stage: Stage,
    /// For each survey, whether more cases would be wasted for now.
    rests: Vec<bool>,
    /// The surveys whose turn comes next in this round.
    queue: VecDeque<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// Each survey gets a case in turn, so that all have had as many when the time is over. This is the last round.
    Rounds(u64),
    /// One survey after another gets the cases that it still lacks, so that a slow function has at least some clauses.
    Completing,
    OutOfTime,
}

impl<'a> Schedule<'a> {
    /// `stated` is the function's `cases`.
    pub(super) fn new(plan: &'a Plan, stated: Option<u64>, started: Instant) -> Self {
        let (most, time, overtime) = match Settings::get().limits(stated) {
            (None, None) => (MOST_CASES, TIME, OVERTIME),
            (Some(cases), None) => (cases, Duration::MAX, Duration::MAX),
            (cases, Some(time)) => (cases.unwrap_or(u64::MAX), time, time),
        };
        Self {
            plan,
            started,
            most,
            time,
            overtime,
            stage: Stage::Rounds(0),
            rests: Vec::new(),
            queue: VecDeque::new(),
        }
    }

    /// The survey that gets the next case, and that case. Each survey has its own inputs, which begin small.
    pub(super) fn next(&mut self, surveys: &mut [Survey<'_>]) -> Option<(usize, Recipe)> {
        let number = self.next_in_round(surveys).or_else(|| self.next_lacking(surveys))?;
        let (count, drawn) = (surveys.len() as u64, &mut surveys[number].drawn);
        *drawn += 1;
        Some((
            number,
            Recipe::drawn(if *drawn <= SCREENING { *drawn } else { *drawn * count + number as u64 }),
        ))
    }

    fn next_in_round(&mut self, surveys: &mut [Survey<'_>]) -> Option<usize> {
        let Stage::Rounds(last) = self.stage else { return None };
        if self.queue.is_empty() && last < self.most {
            let round = last + 1;
            self.stage = Stage::Rounds(round);
            self.rests.resize(surveys.len(), false);
            if round > REVIEW && round % REVIEW == 1 {
                surveys.iter_mut().filter(|_| round > SCREENING).for_each(Survey::prune);
                self.rests = self.resting(surveys);
            }
            for (number, survey) in surveys.iter().enumerate() {
                if !self.rests[number] && survey.is_alive() && (round <= SCREENING || survey.is_open()) {
                    self.queue.extend((0..HASTE.min(round - survey.drawn)).map(|_| number));
                }
            }
        }
        if self.queue.is_empty() || self.started.elapsed() > self.time {
            (self.stage, self.queue) = (Stage::Completing, VecDeque::new());
        }
        self.queue.pop_front()
    }

    fn next_lacking(&mut self, surveys: &[Survey<'_>]) -> Option<usize> {
        while self.queue.front().is_some_and(|&number| !self.lacks_cases(&surveys[number])) {
            self.queue.pop_front();
        }
        if self.queue.is_empty() {
            // Again and again, as a survey stops resting when the clause that implied its own fails.
            let rests = self.resting(surveys);
            self.queue = (0..surveys.len())
                .filter(|&number| !rests[number] && self.lacks_cases(&surveys[number]))
                .collect();
        }
        let number = *self.queue.front()?;
        if self.started.elapsed() > self.overtime {
            self.stage = Stage::OutOfTime;
            return None;
        }
        Some(number)
    }

    fn lacks_cases(&self, survey: &Survey<'_>) -> bool {
        survey.is_alive()
            && !self.has_had_its_cases(survey)
            && (!self.is_screened(survey) || survey.has_confirmed())
    }

    /// The clauses that hold, and warnings if their cases were too few.
    pub(super) fn conclude(&self, surveys: &[Survey<'_>]) -> (Vec<String>, Vec<String>) {
        let all = clauses(self.plan, surveys);
        let (mut shown, mut fewest) = (Vec::new(), ENOUGH);
        for survey in surveys.iter().filter(|survey| self.has_had_its_cases(survey)) {
            for clause in (Writer { plan: self.plan, survey }).confirmed() {
                if !clause.is_implied(&all) {
                    shown.push(clause.to_string());
                    fewest = if is_fixed(self.plan, &survey.variation) {
                        fewest
                    } else {
                        fewest.min(survey.cases)
                    };
                }
            }
        }
        let thin = (fewest < ENOUGH).then(|| {
            format!("the evidence is thin: a clause held in only {fewest} cases, where {ENOUGH} are wanted; state more `cases`")
        });
        let late = (self.stage == Stage::OutOfTime).then(|| {
            format!("time ran out, so clauses with fewer than {ENOUGH} cases are left out; state `cases`, which has no time limit")
        });
        (shown, thin.into_iter().chain(late).collect())
    }

    /// Whether its inputs have grown large enough to tell what nearly holds from what only holds of small ones.
    pub(super) fn is_screened(&self, survey: &Survey<'_>) -> bool {
        survey.drawn >= SCREENING.min(self.most)
    }

    /// Whether its clauses may be shown. The clock has no say in that.
    fn has_had_its_cases(&self, survey: &Survey<'_>) -> bool {
        survey.cases >= ENOUGH
            || survey.drawn >= self.most
            || (is_fixed(self.plan, &survey.variation) && survey.has_confirmed())
    }

    /// For each survey, whether more cases would be wasted for now, as when others imply all that it has found.
    fn resting(&self, surveys: &[Survey<'_>]) -> Vec<bool> {
        let (plan, all) = (self.plan, clauses(self.plan, surveys));
        let is_resting = |survey: &Survey<'_>| {
            let own = Writer { plan, survey }.confirmed();
            // A weak clause may yet be joined by an equation, until the screening is over.
            let is_settled = |clause: &Clause<'_>| self.is_screened(survey) || clause.is_equation;
            !own.is_empty()
                && own.iter().all(|clause| {
                    is_settled(clause) && (is_fixed(plan, clause.variation) || clause.is_implied(&all))
                })
        };
        surveys.iter().map(is_resting).collect()
    }
}
