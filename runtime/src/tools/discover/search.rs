//! Running the test `discover`, and reporting what it found.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use super::compare::differs;
use super::experiment::ALL_CASES;
use super::schedule::MAX_CASES;
use super::{
    Candidate, Clause, Execution, Experiment, FunctionInfo, Hypothesis, OutputType, Schedule, StepKind,
    Transformation, proposals,
};
use crate::draw::Choices;
use crate::engine::{
    Classifier, Counterexample, Discard, Generator, Mode, Phase, Recipe, Runner, Stop, Tolerance, Trial,
    Verdict, discarded, shrink,
};
use crate::frontend::TestRun;
use crate::report::{Details, MissedCase, NearMiss, Topic};
use crate::support::{CollectVec, sort_by_key};
use crate::value::Case;

/// How many calls show what the arguments and outputs are made of.
const SAMPLES: usize = 20;
const MAX_NEAR_MISSES: usize = 3;
const SHRINK_TIME: Duration = Duration::from_millis(60);

pub(super) const UNUSED: Verdict = Verdict::Discard(Discard::because("the case showed nothing"));

#[inline]
pub(super) fn run(test: &mut TestRun<'_>, info: &FunctionInfo) {
    let runner = test.search.runner;
    let executor = &Executor {
        runner,
        info,
        classifier: Classifier::new(runner),
        last_discard: Cell::new(None),
        source_panics: Cell::new(false),
    };
    let mut sampler = Sampler { executor, index: 0, samples: Vec::new() };
    test.run(&mut sampler, None);
    let samples = &sampler.samples;
    if samples.is_empty() {
        let reason = executor.last_discard.take().filter(|_| !executor.source_panics.get());
        let reason = reason.unwrap_or(Discard::because("the function panicked"));
        return test.fail_as_vacuous(&format!("no call returned, as {reason}"));
    }

    let mut output = OutputType::new(info.output_type.get(), samples, runner.spec.options.tolerance);
    if output.has_floats && executor.classifier.computes_in_single_precision() {
        output.tolerance = Tolerance::new(runner.spec.options.tolerance, true);
    }
    info.execution.take();
    let places = proposals::places(info, samples);
    let transformations = proposals::transformations(info, runner.spec, &places, samples);
    let experiments = transformations.into_iter().map(|step| Experiment::new(info, &output, &places, step));
    let mut schedule = Schedule::new(executor, experiments.collect_vec(), test.started);
    test.search.restart_tally();
    test.run(&mut schedule, None);
    test.search.tally.discarded = schedule.discarded;

    let (discovered, warnings) = schedule.conclude();
    warnings.iter().for_each(|warning| test.warn(warning));
    let (function, details) = (test.topic().function(), &mut test.report.details);
    (details.discovered, details.near_misses) = (discovered, executor.near_misses(&schedule));
    details.notes.push(describe(&function, details));
    if executor.source_panics.get() {
        test.warn("the function panics on some inputs, which were left out; its test `contract` shows one");
    }
}

/// Calls the function on a few sources, with no transformation.
struct Sampler<'a> {
    executor: &'a Executor<'a>,
    index: u64,
    samples: Vec<Execution>,
}

impl Generator for Sampler<'_> {
    #[inline]
    fn next(&mut self, _: &mut Mode) -> Option<Recipe> {
        self.index += 1;
        (self.index <= MAX_CASES && self.samples.len() < SAMPLES).then(|| Recipe::drawn(self.index))
    }

    #[inline]
    fn judge(&mut self, recipe: &Recipe, trial: &mut Trial) -> Option<Verdict> {
        let Ok(Some(execution)) = self.executor.take(recipe, trial) else { return Some(UNUSED) };
        self.samples.push(execution);
        Some(Verdict::Pass)
    }
}

/// Turns trials into [`Execution`]s.
pub(super) struct Executor<'a> {
    pub(super) runner: &'a Runner<'a>,
    info: &'a FunctionInfo,
    classifier: Classifier<'a>,
    last_discard: Cell<Option<Discard>>,
    source_panics: Cell<bool>,
}

/// The transformation makes the function panic or leaves its domain, so no clause with it can hold.
pub(super) struct Unusable;

impl Executor<'_> {
    /// Sets the transformation for the cases that follow.
    #[inline]
    pub(super) fn choose(&self, transformation: Option<&Rc<Transformation>>) {
        self.info.chosen.replace(transformation.cloned());
    }

    /// What happened in the case that has just run. `None` if the case does not count.
    #[inline]
    fn take(&self, recipe: &Recipe, trial: &mut Trial) -> Result<Option<Execution>, Unusable> {
        let execution = self.info.execution.take();
        let is_drawn_source = trial.phase == Phase::Source && recipe.choices != Choices::Simplest;
        match (discarded(trial), &trial.stop) {
            _ if execution.has_left_domain => return Err(Unusable),
            (Some(reason), _) => self.last_discard.set(Some(reason)),
            (None, Some(Stop::Panic(panic))) if panic.is_overflow() => {}
            (None, Some(Stop::Panic(_))) if is_drawn_source => self.source_panics.set(true),
            (None, Some(Stop::Panic(_))) => return Err(Unusable),
            (None, stop) => {
                return Ok(Some(Execution {
                    is_same: (!matches!(stop, Some(Stop::Mismatch))).then_some(true),
                    ..execution
                }));
            }
        }
        Ok(None)
    }

    /// Like `take`, but also makes any further call that the transformation or its hypotheses need.
    #[inline]
    pub(super) fn complete(
        &self,
        experiment: &Experiment<'_>,
        recipe: &Recipe,
        trial: &mut Trial,
    ) -> Result<Option<Execution>, Unusable> {
        let Some(mut execution) = self.take(recipe, trial)? else { return Ok(None) };
        // Measuring rounding is slow, so it is only done where it decides whether there is a clause.
        if execution.is_same.is_none() && experiment.may_keep_output(&execution) {
            let verdict = self.classifier.classify_new_case(recipe, trial);
            self.info.execution.take();
            if !verdict.has_passed() && !matches!(verdict, Verdict::Fail(_)) {
                return Ok(None);
            }
            execution.is_same = Some(verdict.has_passed());
        }
        let transformation = &experiment.transformation;
        let target = transformation.target().argument;
        let output_for = |argument| {
            let mut case = Case { arguments: execution.source.clone(), operands: Vec::new() };
            case.arguments[target] = argument;
            self.choose(None);
            let recipe = Recipe::replay(&case);
            self.take(&recipe, &mut self.runner.run(&recipe, Mode::FAST)).map(|other| other?.outputs.pop())
        };
        let can_call = self.info.callee.is_some() && transformation.fixed.is_none();
        match (transformation.kind, &execution.operand, execution.outputs.first()) {
            (StepKind::Compositional, Some(more), _) if can_call => {
                execution.appended = output_for(more.clone()).ok().flatten();
            }
            (StepKind::OutputAsInput, _, Some(old)) => {
                let Some(new) = output_for(old.clone())? else { return Ok(None) };
                execution.is_changed = differs(old, &execution.source[target]);
                (execution.outputs[1], execution.is_same) = (new, None);
            }
            _ => {}
        }
        Ok(Some(execution))
    }

    /// The best few hypotheses that nearly hold.
    #[inline]
    fn near_misses(&self, schedule: &Schedule<'_>) -> Vec<NearMiss> {
        let screened = schedule.experiments.iter().filter(|experiment| schedule.is_screened(experiment));
        let mut near = screened.filter_map(best_near_miss).collect_vec();
        sort_by_key(&mut near, &|(experiment, candidate, _)| {
            let failures_in_1000 = candidate.counts[ALL_CASES].failed * 1000 / experiment.cases;
            (experiment.kind() != StepKind::Permutative, failures_in_1000)
        });
        near.truncate(MAX_NEAR_MISSES);
        near.iter()
            .filter_map(|(experiment, candidate, clause)| self.shrunk(experiment, candidate, clause))
            .collect_vec()
    }

    /// A near miss, with the smallest case in which it fails.
    #[inline]
    fn shrunk(
        &self,
        experiment: &Experiment<'_>,
        candidate: &Candidate,
        clause: &Clause<'_>,
    ) -> Option<NearMiss> {
        let failing = |recipe: &Recipe| {
            self.choose(Some(&experiment.transformation));
            let mut trial = self.runner.run(recipe, Mode::FULL);
            let execution = self.complete(experiment, recipe, &mut trial).ok()??;
            let holds = experiment.judge(&candidate.hypothesis, &experiment.values(&execution, true))?;
            (!holds && !experiment.multiplied_by_zero(&execution))
                .then(|| Counterexample::new(Stop::Rejected, &mut trial))
        };
        let first = failing(candidate.counterexample.as_ref()?)?;
        let smallest = shrink(first, SHRINK_TIME, &mut |case| failing(&Recipe::replay(case)));
        let (count, evidence) = (candidate.counts[ALL_CASES], &smallest.evidence);
        let in_parts = |follow_up| {
            let operand =
                evidence.case.operands.first().filter(|_| experiment.transformation.fixed.is_none());
            let operand = operand
                .map(|value| (experiment.operand(), value.to_string()))
                .filter(|(name, _)| !name.is_empty());
            let expected =
                if clause.expectation.is_empty() { "out".to_owned() } else { clause.expectation.clone() };
            MissedCase { source: evidence.source.clone(), follow_up, operand, expected }
        };
        Some(NearMiss {
            case: evidence.follow_up.clone().filter(|_| !clause.expectation.starts_with('|')).map(in_parts),
            clause: clause.to_string(),
            held: count.held as f64 / (count.held + count.failed - candidate.failed_at_zero) as f64,
            counterexample: Topic::of(self.runner).both_calls(evidence),
        })
    }
}

/// The near miss about the whole output that failed least, unless the experiment has confirmed an equation.
#[inline]
fn best_near_miss<'a>(
    experiment: &'a Experiment<'a>,
) -> Option<(&'a Experiment<'a>, &'a Candidate, Clause<'a>)> {
    use StepKind::{Compositional, Exclusive, Inclusive, OutputAsInput};
    let is_suspicious = |candidate: &&Candidate| match &candidate.hypothesis {
        Hypothesis::Leaf(leaf) => {
            experiment.output.leaves.len() == 1 && leaf.rule.is_equation() && !leaf.is_unchanged()
        }
        // One element more or less often changes nothing, and that is not a sign of a bug.
        _ => !matches!(experiment.kind(), Inclusive | Exclusive | Compositional | OutputAsInput),
    };
    let near = experiment.candidates.iter().filter(|candidate| experiment.is_near_miss(candidate));
    let best = near.filter(is_suspicious).min_by_key(|candidate| candidate.counts[ALL_CASES].failed)?;
    let has_equation = experiment.clauses().iter().any(|clause| clause.is_equation);
    Some((experiment, best, experiment.near_miss_clause(best).filter(|_| !has_equation)?))
}

#[inline]
fn describe(function: &str, Details { discovered, near_misses, .. }: &Details) -> String {
    let mut parts = if discovered.is_empty() {
        vec![format!("no relation was discovered for {function}")]
    } else {
        vec![
            format!("{function} seems to have these relations:"),
            format!("    {},", discovered.join(",\n    ")),
            "  They describe the code as it is, bugs included. Paste those that are meant in place of `discover`.".to_owned(),
        ]
    };
    for NearMiss { clause, held, counterexample, .. } in near_misses {
        let (percent, calls) = ((held * 1000.0).floor() / 10.0, counterexample.replace('\n', "\n  "));
        parts.push(format!("  `{clause}` holds in {percent}% of cases, so this may be a bug:\n  {calls}"));
    }
    parts.join("\n\n")
}
