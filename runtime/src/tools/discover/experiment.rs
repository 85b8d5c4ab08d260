//! Counting how often each hypothesis holds under one transformation.
//!
//! A case is *informative* for a hypothesis if the hypothesis held in it but could well have failed.

use std::rc::Rc;

use super::compare::{differs, largest};
use super::types::is_collection;
use super::{
    Allowance, Execution, FormulaSet, FunctionInfo, Hypothesis, LeafHypothesis, NoResult, NumberType,
    OutputType, Passed, StepKind, TermValues, Transformation, ValuePlace, Variable,
};
use crate::engine::Recipe;
use crate::value::Value;

/// How many informative cases confirm a hypothesis.
const MIN_INFORMATIVE: u64 = 30;
/// Informative cases are slow to count, and this many are enough for any purpose.
const MAX_INFORMATIVE: u64 = 1000;
/// A hypothesis is a near miss if it fails in at most one of this many informative cases.
const NEAR_MISS_RATIO: u64 = 10;
/// The ratio for permuting one collection. An off-by-one bug shows in most short ones, so only long ones count.
const PERMUTATION_NEAR_MISS_RATIO: u64 = 4;
const MIN_LONG_LENGTH: usize = 6;

/// Everything is counted for two sets of cases, which these index. The subset has the cases with an operand above zero,
/// or with a long collection to permute.
pub(super) const ALL_CASES: usize = 0;
pub(super) const SUBSET: usize = 1;

#[derive(Clone, Copy, Default)]
pub(super) struct Count {
    pub(super) held: u64,
    pub(super) failed: u64,
    informative: u64,
}

impl Count {
    #[inline]
    pub(super) fn is_confirmed(self) -> bool {
        self.failed == 0 && self.informative >= MIN_INFORMATIVE
    }

    #[inline]
    fn is_hopeless(self) -> bool {
        self.failed > 10 && self.failed * 2 > self.informative
    }
}

/// A hypothesis, with the evidence for and against it.
#[derive(Default)]
pub(super) struct Candidate {
    pub(super) hypothesis: Hypothesis,
    pub(super) counts: [Count; 2],
    /// A case in which it failed, other than with a factor of zero.
    pub(super) counterexample: Option<Recipe>,
    /// How many of its failures had a factor of zero. That erases the target, so they are not a sign of a bug.
    pub(super) failed_at_zero: u64,
    /// Whether it failed on an empty target. That is not counted, as a guard can rule it out.
    pub(super) needs_elements: bool,
}

/// The search for a formula that gives the new output without the old.
enum FormulaSearch {
    NotStarted,
    /// With the number of cases in which the output changed.
    Open(FormulaSet, u64),
    Closed,
}

pub(super) struct Experiment<'a> {
    pub(super) info: &'a FunctionInfo,
    pub(super) output: &'a OutputType,
    pub(super) transformation: Rc<Transformation>,
    pub(super) variables: Vec<Variable>,
    /// Whether a clause can call `len` on the target.
    pub(super) has_length: bool,
    pub(super) candidates: Vec<Candidate>,
    formulas: FormulaSearch,
    /// For each set of cases: whether an output ever went from `Some` to `None`, and from `None` to `Some`.
    pub(super) became_none: [bool; 2],
    pub(super) became_some: [bool; 2],
    /// How many cases it was given, and how many of those were not discarded.
    pub(super) drawn: u64,
    pub(super) cases: u64,
    /// The old output of the previous case.
    last_output: Option<Value>,
}

impl<'a> Experiment<'a> {
    #[inline]
    pub(super) fn new(
        info: &'a FunctionInfo,
        output: &'a OutputType,
        places: &[ValuePlace],
        step: Transformation,
    ) -> Self {
        let seeks_formula = step.is_base_case() || step.inserts_argument();
        let is_iterator = info.parameters[step.target().argument].passed == Passed::Iterator;
        let mut experiment = Self {
            info,
            output,
            variables: Variable::all(info, places, &step),
            has_length: step.target().is_single() && is_collection(step.target().type_name) && !is_iterator,
            transformation: Rc::new(step),
            candidates: Vec::new(),
            formulas: if seeks_formula { FormulaSearch::NotStarted } else { FormulaSearch::Closed },
            became_none: [false; 2],
            became_some: [false; 2],
            drawn: 0,
            cases: 0,
            last_output: None,
        };
        for hypothesis in experiment.hypotheses() {
            experiment.candidates.push(Candidate { hypothesis, ..Candidate::default() });
        }
        experiment
    }

    #[inline]
    pub(super) fn kind(&self) -> StepKind {
        self.transformation.kind
    }

    /// The type of the operand, if that is a number.
    #[inline]
    pub(super) fn operand_type(&self) -> Option<NumberType> {
        NumberType::of(self.transformation.operand_type)
    }

    /// Whether a number is drawn as the operand, so that a guard can restrict a clause to the subset of cases.
    #[inline]
    pub(super) fn can_guard(&self) -> bool {
        self.transformation.fixed.is_none()
            && self.kind() != StepKind::OutputAsInput
            && self.operand_type().is_some()
    }

    #[inline]
    fn permutes_one_collection(&self) -> bool {
        self.kind() == StepKind::Permutative && self.transformation.places.len() == 1
    }

    #[inline]
    fn seeks_near_misses(&self) -> bool {
        // An output that may contain the permuted field often hides the change of order, but not always.
        self.transformation.is_typed()
            || (self.permutes_one_collection() && self.output.leaves.iter().all(|leaf| leaf.0.is_scalar()))
    }

    #[inline]
    pub(super) fn is_near_miss(&self, Candidate { counts, failed_at_zero, .. }: &Candidate) -> bool {
        let (count, ratio) = if self.permutes_one_collection() {
            (counts[SUBSET], PERMUTATION_NEAR_MISS_RATIO)
        } else {
            (counts[ALL_CASES], NEAR_MISS_RATIO)
        };
        self.seeks_near_misses()
            && counts[ALL_CASES].failed > *failed_at_zero
            && count.informative >= MIN_INFORMATIVE
            && (count.failed - failed_at_zero) * (ratio - 1) <= count.informative
    }

    /// Whether "the output stays the same" has never failed, among all cases or in a subset that has this one.
    #[inline]
    pub(super) fn may_keep_output(&self, execution: &Execution) -> bool {
        let set = if self.is_in_subset(execution) { SUBSET } else { ALL_CASES };
        let has_held = |candidate: &Candidate| {
            matches!(candidate.hypothesis, Hypothesis::Same) && candidate.counts[set].failed == 0
        };
        self.kind() != StepKind::OutputAsInput && self.candidates.iter().any(has_held)
    }

    #[inline]
    fn length_of_target(&self, execution: &Execution) -> usize {
        self.transformation.target().get(&execution.source).map_or(0, |list| list.children().len())
    }

    #[inline]
    fn is_in_subset(&self, execution: &Execution) -> bool {
        execution.operand.as_ref().and_then(Value::number) > Some(0.0)
            || (self.permutes_one_collection() && self.length_of_target(execution) >= MIN_LONG_LENGTH)
    }

    #[inline]
    pub(super) fn multiplied_by_zero(&self, execution: &Execution) -> bool {
        self.kind() == StepKind::Multiplicative
            && self.can_guard()
            && execution.operand.as_ref().and_then(Value::number) == Some(0.0)
    }

    /// What terms stand for in this case, with `Term::Old` as the whole old output.
    #[inline]
    pub(super) fn values<'b>(&'b self, execution: &'b Execution, allows_rounding: bool) -> TermValues<'b> {
        let mut allowance = Allowance { tolerance: self.output.tolerance, rounding: 0.0 };
        if self.output.excuses_rounding && allows_rounding {
            let (source, operand) = (largest(&execution.source), largest(execution.operand.as_slice()));
            let scale = source.max(operand).max(largest(&execution.outputs));
            // Products of two inputs may cancel too, as in an area.
            let is_scaled = self.kind() == StepKind::Multiplicative;
            let input = if is_scaled { source * operand.max(1.0) } else { source + operand };
            allowance.rounding = allowance.tolerance.relative * (scale * 10.0 + input * input * 1e-6);
        }
        let (old, target) = (&execution.outputs[0], self.transformation.target().get(&execution.source));
        TermValues { old, appended: None, target, variables: &self.variables, execution, allowance }
    }

    /// Whether the hypothesis holds in one case. `None` if a test would not count the case.
    #[inline]
    pub(super) fn judge(&self, hypothesis: &Hypothesis, values: &TermValues<'_>) -> Option<bool> {
        let (TermValues { execution, allowance, target, .. }, output) = (values, self.output);
        let holds = match (hypothesis, &execution.outputs[..]) {
            (Hypothesis::Same, _) if execution.is_same.is_some() => Ok(execution.is_same == Some(true)),
            (_, [Value::Sample(_), _] | [_, Value::Sample(_)]) => Ok(false),
            (Hypothesis::Same, [old, new]) => {
                allowance.is_same(old, new).map(|is_same| is_same && self.kind() == StepKind::OutputAsInput)
            }
            (Hypothesis::Involution, [_, new]) => allowance.is_same((*target)?, new),
            (Hypothesis::IsSome, [_, new]) => Ok(output.split(new).is_some()),
            (Hypothesis::Leaf(LeafHypothesis { at, from, rule, .. }), [old, new]) => {
                let (old, new) = (&output.split(old)?[*from], &output.split(new)?[*at]);
                let appended = execution.appended.as_ref().and_then(|whole| output.split(whole)?.get(*from));
                rule.holds(new, &TermValues { old, appended, ..*values })
            }
            _ => Ok(false),
        };
        (holds != Err(NoResult::Discarded)).then_some(holds == Ok(true))
    }

    #[inline]
    fn is_informative(&self, hypothesis: &Hypothesis, old: &Value, new: &Value) -> bool {
        match hypothesis {
            Hypothesis::Same => self.last_output.as_ref().is_some_and(|last| differs(last, old)),
            Hypothesis::Involution => true,
            Hypothesis::IsSome => self.output.split(old).is_none(),
            Hypothesis::Leaf(leaf) => {
                let other = if leaf.is_unchanged() { self.last_output.as_ref() } else { Some(new) };
                let leaves = self.output.split(old).zip(other.and_then(|other| self.output.split(other)));
                leaves.is_some_and(|(a, b)| differs(&a[leaf.at], &b[leaf.at]))
            }
        }
    }

    /// Counts a case. One whose input did not change is not evidence, but it can refute, as a test would check it too.
    #[inline]
    pub(super) fn add(&mut self, mut execution: Execution, recipe: &Recipe) {
        let [old, new] = &execution.outputs[..] else { return };
        self.cases += 1;
        self.refine_formulas(&execution, new);
        let (length, sets) =
            (self.length_of_target(&execution), if self.is_in_subset(&execution) { 2 } else { 1 });
        match (self.output.split(old), self.output.split(new)) {
            (Some(_), None) => self.became_none[..sets].fill(true),
            (None, Some(_)) => self.became_some[..sets].fill(true),
            _ => {}
        }
        let mut candidates = std::mem::take(&mut self.candidates);
        let values = self.values(&execution, !candidates.is_empty());
        candidates.retain_mut(|candidate| {
            let Candidate { hypothesis, counts, .. } = candidate;
            match self.judge(hypothesis, &values) {
                Some(true) if execution.is_changed => {
                    let is_settled = |count: &Count| count.informative > MAX_INFORMATIVE && count.failed == 0;
                    let is_informative =
                        !counts[..sets].iter().all(is_settled) && self.is_informative(hypothesis, old, new);
                    for count in &mut counts[..sets] {
                        count.held += 1;
                        count.informative += is_informative as u64;
                    }
                }
                Some(true) | None => {}
                Some(false) if self.has_length && length == 0 && hypothesis.is_equation() => {
                    candidate.needs_elements = true;
                }
                Some(false) => {
                    counts[..sets].iter_mut().for_each(|count| count.failed += 1);
                    if self.multiplied_by_zero(&execution) {
                        candidate.failed_at_zero += 1;
                    } else {
                        candidate.counterexample.get_or_insert_with(|| recipe.clone());
                    }
                    return !self.is_refuted(candidate);
                }
            }
            true
        });
        self.candidates = candidates;
        self.last_output = Some(execution.outputs.swap_remove(0));
    }

    /// Whether the candidate can become neither a clause nor a near miss.
    #[inline]
    fn is_refuted(&self, Candidate { hypothesis, counts, .. }: &Candidate) -> bool {
        let may_be_near = hypothesis.is_equation() && self.seeks_near_misses();
        let is_lost = |count: Count| if may_be_near { count.is_hopeless() } else { count.failed > 0 };
        let uses_subset = self.can_guard() || self.permutes_one_collection();
        is_lost(counts[ALL_CASES]) && (!uses_subset || is_lost(counts[SUBSET]))
    }

    #[inline]
    fn refine_formulas(&mut self, execution: &Execution, new: &Value) {
        let (mut formulas, changes) = match std::mem::replace(&mut self.formulas, FormulaSearch::Closed) {
            _ if matches!(new, Value::Sample(_)) => return,
            FormulaSearch::Closed => return,
            FormulaSearch::NotStarted => (FormulaSet::new(self.output.name, new, &self.variables), 0),
            FormulaSearch::Open(formulas, changes) => (formulas, changes),
        };
        if formulas.refine(new, &self.values(execution, false)) {
            let is_counted = changes < MIN_INFORMATIVE && differs(&execution.outputs[0], new);
            self.formulas = FormulaSearch::Open(formulas, changes + u64::from(is_counted));
        }
    }

    #[inline]
    pub(super) fn confirmed_formulas(&self) -> Option<&FormulaSet> {
        let FormulaSearch::Open(formulas, changes) = &self.formulas else { return None };
        (*changes >= MIN_INFORMATIVE).then_some(formulas)
    }

    /// Drops the candidates that a confirmed one covers, and those that have failed and are not near misses.
    #[inline]
    pub(super) fn prune(&mut self) {
        for candidate in std::mem::take(&mut self.candidates) {
            let Candidate { hypothesis, counts, .. } = &candidate;
            let is_covered = self.candidates.iter().any(|kept| {
                kept.counts[ALL_CASES].is_confirmed()
                    && !kept.needs_elements
                    && kept.hypothesis.covers(hypothesis)
            });
            let may_hold = counts[ALL_CASES].failed == 0 || (self.can_guard() && counts[SUBSET].failed == 0);
            if !is_covered && (may_hold || self.permutes_one_collection() || self.is_near_miss(&candidate)) {
                self.candidates.push(candidate);
            }
        }
    }

    /// Gives up on the transformation, as no clause with it can hold.
    #[inline]
    pub(super) fn abandon(&mut self) {
        (self.candidates, self.formulas) = (Vec::new(), FormulaSearch::Closed);
    }

    #[inline]
    pub(super) fn has_candidates(&self) -> bool {
        !self.candidates.is_empty() || !matches!(self.formulas, FormulaSearch::Closed)
    }

    #[inline]
    pub(super) fn has_confirmed(&self) -> bool {
        self.confirmed_formulas().is_some() || self.counts().any(Count::is_confirmed)
    }

    /// Whether more cases could confirm or refute anything.
    #[inline]
    pub(super) fn is_promising(&self) -> bool {
        let may_hold = |count: Count| count.failed == 0 && count.informative > 0;
        matches!(self.formulas, FormulaSearch::Open(_, 1..))
            || self.counts().any(|count| may_hold(count) || self.permutes_one_collection())
    }

    #[inline]
    fn counts(&self) -> impl Iterator<Item = Count> {
        self.candidates.iter().flat_map(|candidate| candidate.counts)
    }
}
