//! The loop of the test `discover`.

use std::time::{Duration, Instant};

use super::clause::{Clause, Writer};
use super::family::Law;
use super::moves::Kind;
use super::shape::Shape;
use super::survey::{Candidate, Claim, Observation, Survey};
use super::{Plan, Sighting};
use crate::classify::{Cause, Fault, discarded};
use crate::generate::Recipe;
use crate::reduce::reduce;
use crate::report::{Failure, NearMiss, Report, Subject};
use crate::run::{Mode, Outcome, Phase, Progress, Runner, Settings, Stop, Trial};
use crate::value::{Case, Value};

/// Each step gets this many cases. Those under which anything still holds go on, on fresh inputs.
const SCREENING: u64 = 300;
const MOST_CASES: u64 = 20_000;
const TIME: Duration = Duration::from_millis(1500);
/// How many calls show what the outputs are made of.
const SAMPLES: usize = 20;
const NEAR_MISSES: usize = 3;
const SHRINK_TIME: Duration = Duration::from_millis(60);

struct Search<'a> {
    runner: &'a Runner<'a>,
    plan: &'a Plan,
    discarded: u64,
    /// Why the last case was discarded.
    reason: String,
    source_panics: bool,
}

/// The step makes the function panic, so no clause with it can hold.
struct Panics;

impl Search<'_> {
    fn run(
        &mut self,
        variation: Option<usize>,
        recipe: &Recipe,
        mode: Mode,
    ) -> (Trial, Result<Option<Sighting>, Panics>) {
        self.plan.chosen.set(variation);
        let mut trial = self.runner.run(recipe, mode, Progress::DONE);
        let sighting = self.plan.sighting.take();
        let result = match (discarded(&mut trial), &trial.outcome) {
            (Some(reason), _) => {
                self.reason = reason.into_owned();
                Ok(None)
            }
            (None, Outcome::Panicked(panic)) if panic.is_overflow() => Ok(None),
            (None, Outcome::Panicked(_)) if trial.phase == Phase::Source && recipe.index.is_some() => {
                self.source_panics = true;
                Ok(None)
            }
            (None, Outcome::Panicked(_)) => Err(Panics),
            _ => Ok(Some(sighting)),
        };
        (trial, result)
    }

    /// One case of one variation, if it counts.
    fn observe(
        &mut self,
        number: usize,
        recipe: &Recipe,
        mode: Mode,
    ) -> Result<Option<(Trial, Observation)>, Panics> {
        let (variation, can_call) = (&self.plan.variations[number], self.plan.callee.is_some());
        let (trial, sighting) = self.run(Some(number), recipe, mode);
        let Some(mut sighting) = sighting? else { return Ok(None) };
        let mut with_argument = |value| {
            let mut case = Case { arguments: sighting.source.clone(), operands: Vec::new() };
            case.arguments[variation.arguments[0]] = value;
            let earlier = self.plan.last_output.take();
            let output =
                self.run(None, &Recipe::replay(&case), Mode::FAST).1.map(|other| other?.outputs[0].take());
            self.plan.last_output.replace(earlier);
            output
        };
        let (mut is_same, mut appended) = (!matches!(trial.outcome, Outcome::Stopped(Stop::Mismatch)), None);
        match (variation.kind, &sighting.operand, &sighting.outputs[0]) {
            (Kind::Compositional, Some(more), _) if can_call => {
                appended = with_argument(more.clone()).ok().flatten();
            }
            (Kind::Transform, _, Some(out)) => {
                let Some(new) = with_argument(out.clone())? else { return Ok(None) };
                sighting.is_changed = out.to_string() != sighting.source[variation.arguments[0]].to_string();
                (sighting.outputs[1], is_same) = (Some(new), false);
            }
            _ => {}
        }
        Ok(sighting.is_changed.then_some((trial, Observation { sighting, is_same, appended })))
    }

    /// The expectation with the smallest case that breaks it.
    fn near_miss(
        &mut self,
        number: usize,
        survey: &Survey<'_>,
        candidate: &Candidate,
        clause: &Clause,
    ) -> Option<NearMiss> {
        let mut failing = |recipe: &Recipe| {
            let (mut trial, observation) = self.observe(number, recipe, Mode::FULL).ok()??;
            matches!(survey.judge(&candidate.claim, &observation), Some((false, _)))
                .then(|| Fault::new(Cause::Rejected, &mut trial))
        };
        let first = failing(candidate.counterexample.as_ref()?)?;
        let fault = reduce(first, SHRINK_TIME, &mut |case| failing(&Recipe::replay(case)));
        let count = candidate.counts[0];
        Some(NearMiss {
            clause: clause.to_string(),
            held: count.held as f64 / (count.held + count.failed) as f64,
            counterexample: Subject::of(self.runner).counterexample(&fault),
        })
    }

    /// Whether a variation can be written as a clause that means what is tried here.
    fn fits(&self, number: usize, names: &[&str]) -> bool {
        let variation = &self.plan.variations[number];
        let is_named = |&number: &usize| {
            names[number].starts_with(char::is_alphabetic)
                && names[number].chars().all(|c| c == '_' || c.is_alphanumeric())
        };
        let is_arithmetic = matches!(variation.kind, Kind::Additive | Kind::Multiplicative | Kind::Invertive);
        let is_fed = variation.operand == self.plan.output_type.get()
            && !self.runner.spec.has_domains
            && !names.contains(&"out");
        let takes_part = |&number: &usize| {
            variation.kind == Kind::Swap
                || self
                    .plan
                    .variations
                    .iter()
                    .any(|alone| alone.kind == variation.kind && alone.arguments == [number])
        };
        variation.arguments.iter().all(|number| is_named(number) && takes_part(number))
            && (is_arithmetic || self.plan.range(variation).is_none())
            && (variation.kind != Kind::Transform || is_fed)
    }
}

/// Fills in the report of the test, and returns how many cases were checked and discarded.
pub(crate) fn search(runner: &Runner<'_>, plan: &Plan, report: &mut Report) -> (u64, u64) {
    let (started, settings, subject) = (Instant::now(), Settings::get(), Subject::of(runner));
    let mut search = Search { runner, plan, discarded: 0, reason: String::new(), source_panics: false };
    let names: Vec<&str> = runner.spec.arguments.iter().map(|argument| argument.name).collect();
    let returned = (1..=MOST_CASES)
        .filter_map(|index| search.run(None, &Recipe::drawn(index), Mode::FAST).1.ok().flatten());
    let first: Vec<Sighting> = returned.take(SAMPLES).collect();
    if first.is_empty() {
        let cause = if search.source_panics { "the function panicked" } else { &search.reason };
        report.failures.push(Failure::vacuous(&subject, &format!("no call returned, as {cause}"), report));
        return (0, MOST_CASES);
    }
    let has_floats = first
        .iter()
        .flat_map(|sighting| &sighting.outputs[0])
        .any(|out| out.any(&|part| matches!(part, Value::Float(_))));
    let shape = Shape::of(plan.output_type.get());
    let survey = |number| {
        (
            number,
            Survey::new(plan, &plan.variations[number], &shape, has_floats, runner.spec.options.tolerance),
        )
    };
    let mut surveys: Vec<_> =
        (0..plan.variations.len()).filter(|&number| search.fits(number, &names)).map(survey).collect();
    let cases = settings.cases.or(runner.spec.options.cases);
    let time = settings.time.or(cases.is_none().then_some(TIME));
    // In turn, so that all have had as many cases whenever the time is up.
    for index in 1..=cases.unwrap_or(if settings.time.is_some() { u64::MAX } else { MOST_CASES }) {
        let mut open = surveys
            .iter_mut()
            .filter(|(_, survey)| !survey.candidates.is_empty() && (index <= SCREENING || survey.is_open()))
            .peekable();
        if open.peek().is_none() || time.is_some_and(|time| started.elapsed() > time) {
            break;
        }
        for (number, survey) in open {
            // Each its own inputs, which like a test's begin small.
            let recipe = Recipe::drawn(if index <= SCREENING {
                index
            } else {
                index * plan.variations.len() as u64 + *number as u64
            });
            plan.last_output.replace(std::mem::take(&mut survey.last_output));
            match search.observe(*number, &recipe, Mode::FAST) {
                Ok(Some((_, observation))) => survey.add(&observation, &recipe),
                Ok(None) => search.discarded += 1,
                Err(Panics) => survey.candidates.clear(),
            }
            survey.last_output = plan.last_output.take();
        }
    }
    let (mut clauses, mut near) = (Vec::new(), Vec::new());
    for (number, survey) in &surveys {
        let writer = Writer { plan, names: &names, survey };
        let confirmed = writer.confirmed();
        let is_near = |candidate: &&Candidate| {
            let is_growth = matches!(
                survey.variation.kind,
                Kind::Inclusive | Kind::Exclusive | Kind::Compositional | Kind::Transform
            );
            // One element more or less often changes nothing, and that is no sign of a bug.
            let is_whole = match &candidate.claim {
                Claim::Leaf { law, .. } => {
                    shape.leaves.len() == 1 && law.is_equation() && !matches!(law, Law::Same)
                }
                _ => !is_growth,
            };
            is_whole && survey.is_near_miss(candidate) && confirmed.iter().all(|clause| !clause.is_equation)
        };
        let best =
            survey.candidates.iter().filter(is_near).min_by_key(|candidate| candidate.counts[0].failed);
        near.extend(best.and_then(|candidate| {
            Some((*number, survey, candidate, writer.clause(&[&candidate.claim], 0)?))
        }));
        clauses.extend(confirmed);
    }
    near.sort_by_key(|(_, survey, candidate, _)| {
        (survey.variation.kind != Kind::Permutative, candidate.counts[0].failed * 1000 / survey.cases)
    });
    near.truncate(NEAR_MISSES);
    report.near_misses = near
        .iter()
        .filter_map(|(number, survey, candidate, clause)| {
            search.near_miss(*number, survey, candidate, clause)
        })
        .collect();
    report.discovered =
        clauses.iter().filter(|clause| !clause.is_implied(&clauses)).map(Clause::to_string).collect();
    report.notes.push(subject.discovery(report));
    if search.source_panics {
        report.warnings.push(subject.warning(
            "the function panics on some inputs, which were left out; its test `contract` shows one",
        ));
    }
    (surveys.iter().map(|(_, survey)| survey.cases).sum(), search.discarded)
}
