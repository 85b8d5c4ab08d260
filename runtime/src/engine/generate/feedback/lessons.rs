//! Learning from how a case ended: keeping its input, repairing it, or passing its output back.

use std::borrow::Cow;

use super::mutants::MAX_NODES;
use super::pools::{Kept, MAX_LITERALS, Pools};
use super::{FIRST_RANDOM, FIRST_STUDIED, Feedback, MadeAs};
use crate::engine::{Phase, Recipe, Stop, Trial, USUAL_CASES, Verdict};
use crate::input::Skip;
use crate::value::{Outline, Value, mix};

/// The most traits of outputs that count as new. An output that repeats its input could have any number.
const MAX_TRAITS: usize = 1000;

impl Feedback<'_> {
    /// Keeps the input of a case that passed, for each reason that there is to.
    fn keep(&mut self, arguments: Cow<'_, [Value]>, outline: Outline, trial: &Trial) {
        let (notes, is_hard) = (&trial.notes, self.is_hard());
        let mut is_new_kind = false;
        for &one in &notes.traits {
            is_new_kind |= self.traits.count < MAX_TRAITS && self.traits.add(mix(one, 0));
        }
        let is_small = outline.nodes <= MAX_NODES;
        // A lenient parser takes much random text, and each has a shape of its own.
        let is_noise = self.origin == MadeAs::Studied
            && outline.texts > 0
            && self.attempts > FIRST_RANDOM
            && self.refused * 4 < self.studied * 3;
        // Where any input will do, only the ways to nest variants are worth exploring.
        let has_shape = !self.runner.is_sequence()
            && !is_noise
            && (is_hard
                || self.attempts <= FIRST_RANDOM
                || outline.variants > 1
                || self.origin == MadeAs::Literal);
        let (is_new_shape, has_new_chain) = if is_small && has_shape && !notes.is_absent {
            self.shapes.add(&arguments, !self.habits.pay())
        } else {
            (false, false)
        };
        if is_new_kind || (is_hard && (is_new_shape || has_new_chain)) {
            (self.last_lead, self.last_news) = (self.attempts, self.attempts);
        } else if has_new_chain && outline.depth > 3 && self.attempts < USUAL_CASES {
            self.last_lead = self.attempts;
        }
        if !(is_new_kind
            || is_new_shape
            || has_new_chain
            || self.origin == MadeAs::Studied
            || !notes.covers.is_empty())
        {
            return;
        }
        let (kept, Pools { literals, shapes, chains, outputs, errors, donors, .. }) =
            (&Kept::new(arguments.into_owned(), outline), &mut self.pools);
        let chooser = &mut self.chooser;
        for &(number, miss) in &notes.covers {
            if self.approaches[number].count(miss, is_small) {
                self.approaches[number].inputs.add(kept, chooser);
            }
        }
        if !is_small {
            return;
        }
        if self.origin == MadeAs::Studied {
            donors.add(kept, chooser);
        }
        // The literals come nearest first, so the first ones are kept.
        let is_formatted = self.origin == MadeAs::Literal && outline.texts > 0 && outline.nodes > 6;
        if is_formatted
            && !notes.is_absent
            && literals.0.len() < MAX_LITERALS
            && (is_new_kind || has_new_chain)
        {
            literals.add(kept, chooser);
        }
        if is_new_kind {
            if notes.is_absent { errors.add(kept, chooser) } else { outputs.add(kept, chooser) }
        }
        if is_new_shape {
            shapes.add(kept, chooser);
        }
        if has_new_chain {
            chains.add(kept, chooser);
        }
    }

    pub(super) fn learn(&mut self, recipe: &Recipe, trial: &mut Trial, verdict: &Verdict) {
        let (has_passed, is_studied) = (verdict.has_passed(), self.origin == MadeAs::Studied);
        let is_refused = match verdict {
            Verdict::Discard(_) => matches!(trial.phase, Phase::Requires | Phase::Guard),
            Verdict::Void => matches!(trial.stop, Some(Stop::Skip(Skip::WRONG_TYPE))),
            _ => has_passed && trial.notes.is_absent,
        };
        let is_repeat = matches!(trial.stop, Some(Stop::Skip(Skip::REPEAT)));
        self.repeats = if is_repeat { self.repeats + 1 } else { 0 };
        if is_studied && !is_repeat {
            (self.studied, self.refused) = (self.studied + 1, self.refused + u64::from(is_refused));
            let Outline { nodes, variants, .. } =
                trial.notes.source.as_ref().map(|source| source.1).unwrap_or_default();
            self.roomy += u64::from(nodes > 7 && variants == 0 && has_passed && !is_refused);
            self.oversized += u64::from(nodes > MAX_NODES);
        }
        let (is_legal, (outline, repair)) = (has_passed && !is_refused, self.running);
        match (self.origin, repair) {
            (MadeAs::Repaired, Some(repair)) => {
                self.habits.count_repair(repair, is_legal, outline.numbers, &mut self.chooser);
            }
            (MadeAs::Mutant, _) => {
                self.habits.count_mutant(repair, is_legal, outline.numbers, &mut self.chooser);
            }
            _ => {}
        }
        let may_repair = is_refused
            && (!has_passed || self.is_desperate() || self.habits.have_worked())
            && self.origin != MadeAs::Repaired
            && self.attempts >= FIRST_RANDOM
            && !self.runner.is_sequence();
        let is_desperate = self.is_desperate();
        let next_repair =
            may_repair.then(|| self.habits.after_refusal(repair, is_desperate, &mut self.chooser)).flatten();
        if is_repeat || !(has_passed || is_studied || next_repair.is_some()) {
            return;
        }
        let given = || Some((Cow::from(&recipe.given.as_ref()?.arguments), outline));
        let mut drawn =
            || trial.notes.source.take().map(|(arguments, outline)| (Cow::from(arguments), outline));
        let Some((arguments, outline)) = (if self.is_open { drawn() } else { given() }) else {
            return;
        };
        if let Some(repair) = next_repair.filter(|_| outline.numbers > 1 && outline.nodes <= MAX_NODES) {
            self.queued =
                self.repaired(arguments.to_vec(), &outline, repair).map(|mutant| (MadeAs::Repaired, mutant));
        }
        if !has_passed {
            if is_studied && outline.nodes <= MAX_NODES {
                self.pools.donors.add(&Kept::new(arguments.into_owned(), outline), &mut self.chooser);
            }
            return;
        }
        if let (Some(text), false) = (&trial.notes.output, is_refused || self.runner.is_sequence())
            && self.attempts > FIRST_STUDIED / 2
            && self.chooser.one_in(8 + text.len() as u64 / 8)
            && let Some(arguments) = self.outputs.pass_back(self.runner, recipe, &arguments, text)
        {
            self.queued = self.admitted(arguments, &outline, None).map(|mutant| (MadeAs::Output, mutant));
        }
        self.keep(arguments, outline, trial);
    }
}
