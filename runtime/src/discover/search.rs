//! The course of the test `discover`, and its cases.

use std::rc::Rc;
use std::time::{Duration, Instant};

use super::clause::{Clause, Writer};
use super::compare::differs;
use super::expectation::Expectation;
use super::judge::{Observation, Outputs};
use super::law::Law;
use super::moves::Kind;
use super::place::Place;
use super::proposals::proposals;
use super::schedule::{MOST_CASES, Schedule};
use super::survey::{Candidate, Survey};
use super::variation::Variation;
use super::{Plan, Sighting};
use crate::classify::{Cause, Fault, discarded};
use crate::generate::Recipe;
use crate::reduce::reduce;
use crate::report::{Failure, NearMiss, Report, Topic};
use crate::run::{Mode, Outcome, Phase, Progress, Runner, Stop, Trial};
use crate::sorting::sort_by_key;
use crate::value::{Case, Value};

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

/// The step makes the function panic or leaves its domain, so no clause with it can hold.
struct Unfit;

impl Search<'_> {
    fn run(
        &mut self,
        variation: Option<&Rc<Variation>>,
        recipe: &Recipe,
        mode: Mode,
    ) -> (Trial, Result<Option<Sighting>, Unfit>) {
        self.plan.chosen.replace(variation.cloned());
        let mut trial = self.runner.run(recipe, mode, Progress::DONE);
        let sighting = self.plan.sighting.take();
        let result = match (discarded(&mut trial), &trial.outcome) {
            _ if sighting.has_strayed => Err(Unfit),
            (Some(reason), _) => {
                self.reason = reason.into_owned();
                Ok(None)
            }
            (None, Outcome::Panicked(panic)) if panic.is_overflow() => Ok(None),
            (None, Outcome::Panicked(_)) if trial.phase == Phase::Source && recipe.index.is_some() => {
                self.source_panics = true;
                Ok(None)
            }
            (None, Outcome::Panicked(_)) => Err(Unfit),
            _ => Ok(Some(sighting)),
        };
        (trial, result)
    }

    /// One case of one variation, if it counts.
    fn observe(
        &mut self,
        variation: &Rc<Variation>,
        recipe: &Recipe,
        mode: Mode,
    ) -> Result<Option<(Trial, Observation)>, Unfit> {
        let can_call = self.plan.callee.is_some() && variation.given.is_none();
        let (trial, sighting) = self.run(Some(variation), recipe, mode);
        let Some(mut sighting) = sighting? else { return Ok(None) };
        let target = variation.places[0].argument;
        let mut with_argument = |value| {
            let mut case = Case { arguments: sighting.source.clone(), operands: Vec::new() };
            case.arguments[target] = value;
            self.run(None, &Recipe::replay(&case), Mode::FAST).1.map(|other| other?.outputs.pop())
        };
        let (mut is_same, mut appended) = (!matches!(trial.outcome, Outcome::Stopped(Stop::Mismatch)), None);
        match (variation.kind, &sighting.operand, sighting.outputs.first()) {
            (Kind::Compositional, Some(more), _) if can_call => {
                appended = with_argument(more.clone()).ok().flatten();
            }
            (Kind::Transform, _, Some(out)) => {
                let Some(new) = with_argument(out.clone())? else { return Ok(None) };
                sighting.is_changed = differs(out, &sighting.source[target]);
                (sighting.outputs[1], is_same) = (new, false);
            }
            _ => {}
        }
        Ok(Some((trial, Observation { sighting, is_same, appended })))
    }

    /// The expectation with the smallest case that breaks it.
    fn near_miss(
        &mut self,
        survey: &Survey<'_>,
        candidate: &Candidate,
        clause: &Clause<'_>,
    ) -> Option<NearMiss> {
        let mut failing = |recipe: &Recipe| {
            let (mut trial, observation) = self.observe(&survey.variation, recipe, Mode::FULL).ok()??;
            let allowance = survey.allowance(&observation.sighting);
            (!survey.is_by_zero(&observation.sighting)
                && survey.judge(&candidate.expectation, &observation, allowance) == Some(false))
            .then(|| Fault::new(Cause::Rejected, &mut trial))
        };
        let first = failing(candidate.counterexample.as_ref()?)?;
        let fault = reduce(first, SHRINK_TIME, &mut |case| failing(&Recipe::replay(case)));
        let count = candidate.counts[0];
        Some(NearMiss {
            clause: clause.to_string(),
            held: count.held as f64 / (count.held + count.failed - candidate.failed_at_zero) as f64,
            counterexample: Topic::of(self.runner).counterexample(&fault),
        })
    }

    /// The best few of what nearly holds.
    fn near_misses(&mut self, surveys: &[Survey<'_>], schedule: &Schedule<'_>) -> Vec<NearMiss> {
        let mut near = Vec::new();
        for survey in surveys.iter().filter(|survey| schedule.is_screened(survey)) {
            let writer = Writer { plan: self.plan, survey };
            let is_near = |candidate: &&Candidate| {
                let is_growth = matches!(
                    survey.variation.kind,
                    Kind::Inclusive | Kind::Exclusive | Kind::Compositional | Kind::Transform
                );
                // One element more or less often changes nothing, and that is no sign of a bug.
                let is_whole = match &candidate.expectation {
                    Expectation::Leaf { law, .. } => {
                        survey.outputs.shape.leaves.len() == 1
                            && law.is_equation()
                            && !matches!(law, Law::Same)
                    }
                    _ => !is_growth,
                };
                is_whole && survey.is_near_miss(candidate)
            };
            let best =
                survey.candidates.iter().filter(is_near).min_by_key(|candidate| candidate.counts[0].failed);
            let best = best.filter(|_| writer.confirmed().iter().all(|clause| !clause.is_equation));
            near.extend(best.and_then(|candidate| Some((survey, candidate, writer.near_miss(candidate)?))));
        }
        sort_by_key(&mut near, &|(survey, candidate, _)| {
            (survey.variation.kind != Kind::Permutative, candidate.counts[0].failed * 1000 / survey.cases)
        });
        near.truncate(NEAR_MISSES);
        near.iter()
            .filter_map(|(survey, candidate, clause)| self.near_miss(survey, candidate, clause))
            .collect()
    }

    /// Whether a typed variation can be written as a clause that means what is tried here.
    fn fits(&self, variation: &Variation) -> bool {
        let (plan, kind) = (self.plan, variation.kind);
        let is_fed = variation.operand == plan.output_type.get()
            && !self.runner.spec.has_domains
            && !plan.names.contains(&"out");
        let takes_part = |argument| kind == Kind::Swap || plan.step(kind, argument).is_some();
        variation.places.iter().all(|place| plan.is_named(place.argument) && takes_part(place.argument))
            && (kind.is_arithmetic() || plan.range(variation).is_none())
            && (kind != Kind::Transform || is_fed)
    }

    /// A survey for each variation. `samples` show what the arguments are made of.
    fn surveys<'o>(&self, samples: &[Sighting], outputs: &'o Outputs) -> Vec<Survey<'o>> {
        let plan = self.plan;
        let with_fields = |&argument: &usize| {
            let values: Vec<&Value> = samples.iter().map(|sighting| &sighting.source[argument]).collect();
            let fields = plan.whole(argument).fields(&values, plan.module);
            [plan.whole(argument)].into_iter().chain(fields)
        };
        let named = plan.settable.iter().filter(|&&argument| plan.is_named(argument));
        let places: Vec<Place> = named.flat_map(with_fields).collect();
        let typed = plan.variations.iter().filter(|variation| self.fits(variation)).cloned();
        typed
            .chain(proposals(plan, &places, samples, self.runner.spec.constants))
            .map(|variation| Survey::new(plan, &places, variation, outputs))
            .collect()
    }

    /// Gives a survey one more case.
    fn try_once(&mut self, survey: &mut Survey<'_>, recipe: &Recipe) {
        match self.observe(&survey.variation, recipe, Mode::FAST) {
            Ok(Some((_, observation))) => survey.add(observation, recipe),
            Ok(None) => self.discarded += 1,
            Err(Unfit) => survey.abandon(),
        }
    }
}

/// Fills in the report of the test, and returns how many cases were checked and discarded.
pub(crate) fn search(runner: &Runner<'_>, plan: &Plan, report: &mut Report) -> (u64, u64) {
    let (started, topic) = (Instant::now(), Topic::of(runner));
    let mut search = Search { runner, plan, discarded: 0, reason: String::new(), source_panics: false };
    let returned = (1..=MOST_CASES)
        .filter_map(|index| search.run(None, &Recipe::drawn(index), Mode::FAST).1.ok().flatten());
    let samples: Vec<Sighting> = returned.take(SAMPLES).collect();
    if samples.is_empty() {
        let cause = if search.source_panics { "the function panicked" } else { &search.reason };
        report.failures.push(Failure::vacuous(&topic, &format!("no call returned, as {cause}"), report));
        return (0, MOST_CASES);
    }
    let outputs = Outputs::of(plan.output_type.get(), &samples, runner.spec.options.tolerance);
    let mut surveys = search.surveys(&samples, &outputs);
    let schedule = Schedule::new(plan, runner.spec.options.cases, started);
    let (discovered, warnings) =
        schedule.confirm(&mut surveys, &mut |survey, recipe| search.try_once(survey, recipe));
    report.discovered = discovered;
    report.warnings.extend(warnings.iter().map(|text| topic.warning(text)));
    report.near_misses = search.near_misses(&surveys, &schedule);
    report.notes.push(topic.discovery(report));
    if search.source_panics {
        report.warnings.push(topic.warning(
            "the function panics on some inputs, which were left out; its test `contract` shows one",
        ));
    }
    (surveys.iter().map(|survey| survey.cases).sum(), search.discarded)
}
