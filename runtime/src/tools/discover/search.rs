//! The course of the test `discover`, and its cases.

use std::rc::Rc;
use std::time::Duration;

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
use crate::draw::Choices;
use crate::engine::{
    Counterexample, Discard, Generator, Mode, Phase, Recipe, Runner, Stop, Trial, Verdict, discarded, shrink,
};
use crate::frontend::TestRun;
use crate::report::{Details, NearMiss, Topic};
use crate::support::sort_by_key;
use crate::value::{Case, Value};

/// How many calls show what the outputs are made of.
const SAMPLES: usize = 20;
const NEAR_MISSES: usize = 3;
const SHRINK_TIME: Duration = Duration::from_millis(60);

/// Reads what the cases of a discovery show.
struct Explorer<'a> {
    runner: &'a Runner<'a>,
    plan: &'a Plan,
    /// Why the last case was discarded.
    reason: Option<Discard>,
    source_panics: bool,
}

/// The step makes the function panic or leaves its domain, so no clause with it can hold.
struct Unfit;

const UNUSED: Verdict = Verdict::Discard(Discard::because("the case showed nothing"));

/// Calls the function on a few sources, to see what its arguments and outputs are made of.
struct Sampler<'a, 'e> {
    explorer: &'a mut Explorer<'e>,
    index: u64,
    samples: Vec<Sighting>,
}

impl Generator for Sampler<'_, '_> {
    fn next(&mut self, _: &mut Mode) -> Option<Recipe> {
        self.index += 1;
        (self.index <= MOST_CASES && self.samples.len() < SAMPLES).then(|| Recipe::drawn(self.index))
    }

    fn judge(&mut self, recipe: &Recipe, trial: &mut Trial) -> Option<Verdict> {
        let Ok(Some(sighting)) = self.explorer.sighting(recipe, trial) else { return Some(UNUSED) };
        self.samples.push(sighting);
        Some(Verdict::Pass)
    }
}

/// Gives the surveys the cases that the schedule shares out.
struct Surveyor<'a, 'e> {
    explorer: &'a mut Explorer<'e>,
    schedule: Schedule<'a>,
    surveys: Vec<Survey<'a>>,
    /// The survey whose case is running.
    current: usize,
}

impl Generator for Surveyor<'_, '_> {
    fn next(&mut self, _: &mut Mode) -> Option<Recipe> {
        let recipe;
        (self.current, recipe) = self.schedule.next(&mut self.surveys)?;
        self.explorer.plan.chosen.replace(Some(Rc::clone(&self.surveys[self.current].variation)));
        Some(recipe)
    }

    fn judge(&mut self, recipe: &Recipe, trial: &mut Trial) -> Option<Verdict> {
        let survey = &mut self.surveys[self.current];
        match self.explorer.observe(&survey.variation, recipe, trial) {
            Ok(Some(observation)) => {
                survey.add(observation, recipe);
                return Some(Verdict::Pass);
            }
            Ok(None) => {}
            Err(Unfit) => survey.abandon(),
        }
        Some(UNUSED)
    }
}

impl Explorer<'_> {
    /// What the case that has just run showed, if it counts.
    fn sighting(&mut self, recipe: &Recipe, trial: &mut Trial) -> Result<Option<Sighting>, Unfit> {
        let sighting = self.plan.sighting.take();
        match (discarded(trial), &trial.stop) {
            _ if sighting.has_strayed => return Err(Unfit),
            (Some(reason), _) => self.reason = Some(reason),
            (None, Some(Stop::Panic(panic))) if panic.is_overflow() => {}
            (None, Some(Stop::Panic(_)))
                if trial.phase == Phase::Source && recipe.choices != Choices::Simplest =>
            {
                self.source_panics = true;
            }
            (None, Some(Stop::Panic(_))) => return Err(Unfit),
            _ => return Ok(Some(sighting)),
        }
        Ok(None)
    }

    /// The same for a case of this variation, with any further call that its expectations need.
    fn observe(
        &mut self,
        variation: &Variation,
        recipe: &Recipe,
        trial: &mut Trial,
    ) -> Result<Option<Observation>, Unfit> {
        let can_call = self.plan.callee.is_some() && variation.given.is_none();
        let Some(mut sighting) = self.sighting(recipe, trial)? else { return Ok(None) };
        let target = variation.places[0].argument;
        let mut with_argument = |value| {
            let mut case = Case { arguments: sighting.source.clone(), operands: Vec::new() };
            case.arguments[target] = value;
            self.plan.chosen.replace(None);
            let recipe = Recipe::replay(&case);
            self.sighting(&recipe, &mut self.runner.run(&recipe, Mode::FAST))
                .map(|other| other?.outputs.pop())
        };
        let (mut is_same, mut appended) = (!matches!(trial.stop, Some(Stop::Mismatch)), None);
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
        Ok(Some(Observation { sighting, is_same, appended }))
    }

    /// The expectation with the smallest case that breaks it.
    fn near_miss(
        &mut self,
        survey: &Survey<'_>,
        candidate: &Candidate,
        clause: &Clause<'_>,
    ) -> Option<NearMiss> {
        let mut failing = |recipe: &Recipe| {
            self.plan.chosen.replace(Some(Rc::clone(&survey.variation)));
            let mut trial = self.runner.run(recipe, Mode::FULL);
            let observation = self.observe(&survey.variation, recipe, &mut trial).ok()??;
            let allowance = survey.allowance(&observation.sighting);
            (!survey.is_by_zero(&observation.sighting)
                && survey.judge(&candidate.expectation, &observation, allowance) == Some(false))
            .then(|| Counterexample::new(Stop::Rejected, &mut trial))
        };
        let first = failing(candidate.counterexample.as_ref()?)?;
        let smallest = shrink(first, SHRINK_TIME, &mut |case| failing(&Recipe::replay(case)));
        let count = candidate.counts[0];
        Some(NearMiss {
            clause: clause.to_string(),
            held: count.held as f64 / (count.held + count.failed - candidate.failed_at_zero) as f64,
            counterexample: Topic::of(self.runner).both_calls(&smallest.evidence),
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
}

/// Runs the test `discover`.
pub(super) fn run(test: &mut TestRun<'_>, plan: &Plan) {
    let runner = test.search.runner;
    let mut explorer = Explorer { runner, plan, reason: None, source_panics: false };
    let mut sampler = Sampler { explorer: &mut explorer, index: 0, samples: Vec::new() };
    test.run(&mut sampler, None);
    let samples = sampler.samples;
    if samples.is_empty() {
        let reason = explorer.reason.filter(|_| !explorer.source_panics);
        let reason = reason.unwrap_or(Discard::because("the function panicked"));
        return test.fail_as_vacuous(&format!("no call returned, as {reason}"));
    }
    let outputs = Outputs::of(plan.output_type.get(), &samples, runner.spec.options.tolerance);
    let (surveys, schedule) =
        (explorer.surveys(&samples, &outputs), Schedule::new(plan, runner.spec.options.cases, test.started));
    let mut surveyor = Surveyor { explorer: &mut explorer, schedule, surveys, current: 0 };
    test.search.restart_tally();
    test.run(&mut surveyor, None);
    let Surveyor { explorer, schedule, surveys, .. } = surveyor;
    let (discovered, warnings) = schedule.conclude(&surveys);
    warnings.iter().for_each(|warning| test.warn(warning));
    let (function, details) = (test.topic().function(), &mut test.report.details);
    (details.discovered, details.near_misses) = (discovered, explorer.near_misses(&surveys, &schedule));
    details.notes.push(describe(&function, details));
    if explorer.source_panics {
        test.warn("the function panics on some inputs, which were left out; its test `contract` shows one");
    }
}

fn describe(function: &str, Details { discovered, near_misses, .. }: &Details) -> String {
    let mut parts = if discovered.is_empty() {
        vec![format!("no relation was discovered for {function}")]
    } else {
        vec![
            format!("{function} seems to have these relations:"),
            discovered.iter().map(|clause| format!("    {clause},")).collect::<Vec<_>>().join("\n"),
            "  They describe the code as it is, bugs included. Paste those that are meant in place of `discover`.".to_owned(),
        ]
    };
    for NearMiss { clause, held, counterexample } in near_misses {
        let (percent, calls) = ((held * 1000.0).floor() / 10.0, counterexample.replace('\n', "\n  "));
        parts.push(format!("  `{clause}` holds in {percent}% of cases, so this may be a bug:\n  {calls}"));
    }
    parts.join("\n\n")
}
