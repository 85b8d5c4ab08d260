//! Sharing the cases out, so that most go to the clauses that will be shown.

use std::time::{Duration, Instant};

use super::Plan;
use super::clause::{Clause, Writer};
use super::moves::Kind;
use super::survey::Survey;
use super::variation::Variation;
use crate::generate::Recipe;
use crate::run::Settings;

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
}

type TryOnce<'a> = dyn FnMut(&mut Survey<'_>, &Recipe) + 'a;

impl<'a> Schedule<'a> {
    /// `stated` is the function's `cases`.
    pub(super) fn new(plan: &'a Plan, stated: Option<u64>, started: Instant) -> Self {
        let settings = Settings::get();
        let (most, time, overtime) = match (settings.cases.or(stated), settings.time) {
            (None, None) => (MOST_CASES, TIME, OVERTIME),
            (Some(cases), None) => (cases, Duration::MAX, Duration::MAX),
            (_, Some(time)) => (settings.cases.unwrap_or(u64::MAX), time, time),
        };
        Self { plan, started, most, time, overtime }
    }

    /// Gives the surveys their cases. Returns the clauses that hold, and warnings if cases were too few.
    pub(super) fn confirm(
        &self,
        surveys: &mut [Survey<'_>],
        try_once: &mut TryOnce<'_>,
    ) -> (Vec<String>, Vec<String>) {
        self.take_turns(surveys, try_once);
        let is_complete = self.complete(surveys, try_once);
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
        let late = (!is_complete).then(|| {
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

    /// Gives each survey a case in turn, so that all have had as many when the time is over.
    fn take_turns(&self, surveys: &mut [Survey<'_>], try_once: &mut TryOnce<'_>) {
        let mut rests = vec![false; surveys.len()];
        for round in 1..=self.most {
            if round > REVIEW && round % REVIEW == 1 {
                surveys.iter_mut().filter(|_| round > SCREENING).for_each(Survey::prune);
                rests = self.resting(surveys);
            }
            let mut is_idle = true;
            for (number, survey) in surveys.iter_mut().enumerate() {
                if rests[number] || !survey.is_alive() || (round > SCREENING && !survey.is_open()) {
                    continue;
                }
                if self.started.elapsed() > self.time {
                    return;
                }
                is_idle = false;
                for _ in 0..HASTE.min(round - survey.drawn) {
                    give_case(survey, number, rests.len(), try_once);
                }
            }
            if is_idle {
                return;
            }
        }
    }

    /// Gives the cases that are still lacking to one survey after another, so that a slow function has at least some
    /// clauses. False if the time ran out.
    fn complete(&self, surveys: &mut [Survey<'_>], try_once: &mut TryOnce<'_>) -> bool {
        let lacks_cases = |survey: &Survey<'_>| {
            survey.is_alive()
                && !self.has_had_its_cases(survey)
                && (!self.is_screened(survey) || survey.has_confirmed())
        };
        // Again and again, as a survey stops resting when the clause that implied its own fails.
        loop {
            let (rests, mut is_idle) = (self.resting(surveys), true);
            for (number, survey) in surveys.iter_mut().enumerate() {
                while !rests[number] && lacks_cases(survey) {
                    if self.started.elapsed() > self.overtime {
                        return false;
                    }
                    is_idle = false;
                    give_case(survey, number, rests.len(), try_once);
                }
            }
            if is_idle {
                return true;
            }
        }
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

/// Each of the `count` surveys has its own inputs, which like a test's begin small.
fn give_case(survey: &mut Survey<'_>, number: usize, count: usize, try_once: &mut TryOnce<'_>) {
    survey.drawn += 1;
    let index =
        if survey.drawn <= SCREENING { survey.drawn } else { survey.drawn * count as u64 + number as u64 };
    try_once(survey, &Recipe::drawn(index));
}
