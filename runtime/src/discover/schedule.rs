//! Sharing the cases out, so that most go to the clauses that will be shown.

use super::Plan;
use super::clause::{Clause, Writer};
use super::moves::Kind;
use super::survey::Survey;
use super::variation::Variation;
use crate::generate::Recipe;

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

/// For each survey, whether more cases would be wasted for now, as when others imply all that it has found.
fn resting(plan: &Plan, surveys: &[Survey<'_>], is_screened: bool) -> Vec<bool> {
    let all = clauses(plan, surveys);
    let is_resting = |survey: &Survey<'_>| {
        let own = Writer { plan, survey }.confirmed();
        // A weak clause may yet be joined by an equation, until the screening is over.
        let is_settled = |clause: &Clause<'_>| is_screened || clause.is_equation;
        !own.is_empty()
            && own.iter().all(|clause| {
                is_settled(clause) && (is_fixed(plan, clause.variation) || clause.is_implied(&all))
            })
    };
    surveys.iter().map(is_resting).collect()
}

/// Gives the surveys up to `most` cases, in turn so that all have had as many whenever it is late. Returns the clauses
/// that hold.
pub(super) fn confirm(
    plan: &Plan,
    surveys: &mut [Survey<'_>],
    most: u64,
    is_late: &dyn Fn() -> bool,
    try_once: &mut dyn FnMut(&mut Survey<'_>, &Recipe),
) -> Vec<String> {
    let count = surveys.len();
    let (mut drawn, mut rests) = (vec![0; count], vec![false; count]);
    'rounds: for round in 1..=most {
        if round > REVIEW && round % REVIEW == 1 {
            surveys.iter_mut().filter(|_| round > SCREENING).for_each(Survey::prune);
            rests = resting(plan, surveys, round > SCREENING);
        }
        let mut is_idle = true;
        for (number, survey) in surveys.iter_mut().enumerate() {
            if rests[number] || !survey.is_alive() || (round > SCREENING && !survey.is_open()) {
                continue;
            }
            if is_late() {
                break 'rounds;
            }
            is_idle = false;
            for index in drawn[number] + 1..=round.min(drawn[number] + HASTE) {
                // Each its own inputs, which like a test's begin small.
                let own = if index <= SCREENING { index } else { index * count as u64 + number as u64 };
                try_once(survey, &Recipe::drawn(own));
                drawn[number] = index;
            }
        }
        if is_idle {
            break;
        }
    }
    // One that rested while a stronger clause seemed to hold may not have caught up.
    let (all, enough) = (clauses(plan, surveys), drawn.iter().max().map_or(0, |most| most / 2));
    let tried = surveys
        .iter()
        .zip(drawn)
        .filter(|(survey, drawn)| *drawn >= enough || is_fixed(plan, &survey.variation));
    let held = tried.flat_map(|(survey, _)| Writer { plan, survey }.confirmed());
    held.filter(|clause| !clause.is_implied(&all)).map(|clause| clause.to_string()).collect()
}
