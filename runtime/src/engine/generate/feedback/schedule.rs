//! Deciding how the next case is made.

use std::rc::Rc;

use super::mutants::Mutant;
use super::pools::{Approach, Kept, any_of};
use super::{FIRST_INDEX, FIRST_RANDOM, FIRST_STUDIED, Feedback, MadeAs};
use crate::draw::Choices;
use crate::engine::{Expectation, Generator, Mode, Recipe, USUAL_CASES};
use crate::value::{Case, Value};

/// Something is recent for this many cases.
const RECENT: u64 = 600;
/// The most random cases between two that the test learns from.
const MAX_GAP: u64 = 1024;

impl Feedback<'_> {
    /// Whether random draws often miss what the function takes, and seldom hit it with more than a tiny input.
    pub(super) fn is_hard(&self) -> bool {
        let studied = self.studied.max(FIRST_RANDOM);
        // However lenient, a function that takes a formatted literal and has several errors is a parser.
        let is_parser =
            !self.pools.literals.0.is_empty() && self.pools.errors.0.len() > 1 && self.refused * 50 > studied;
        // A type's own condition shows only in repairs.
        (self.refused * 4 > studied && self.roomy * 12 < studied) || is_parser || self.habits.have_worked()
    }

    /// Whether nearly all inputs are refused, and the legal ones look much alike.
    pub(super) fn is_desperate(&self) -> bool {
        self.refused * 8 > self.studied * 7
            && self.pools.shapes.0.len() < 12
            && self.attempts < 2 * USUAL_CASES
    }

    /// Whether mutants have reached so many legal shapes that random draws have little to add.
    fn has_grown(&self) -> bool {
        self.is_hard() && self.pools.shapes.0.len() > 24
    }

    /// Where inputs are hard to get, the next new one may take as long as all before it did.
    pub(super) fn is_recent(&self, attempt: u64) -> bool {
        self.attempts - attempt < RECENT + if self.is_hard() { attempt } else { 0 }
    }

    /// How many plain cases follow one that the test learns from.
    fn gap(&mut self) -> u64 {
        let (quiet, is_early) = (self.attempts - self.last_lead, self.attempts < USUAL_CASES);
        let usual = (quiet * quiet / 16_384).clamp(3, MAX_GAP);
        // If the types make every input too large to keep, there is nothing to learn from.
        let keeps_nothing =
            self.oversized == self.studied && self.pools.seeds.0.is_empty() && self.approaches.is_empty();
        match () {
            () if keeps_nothing && self.studied >= 8 && self.attempts >= FIRST_RANDOM => MAX_GAP,
            () if self.attempts < FIRST_STUDIED || self.lagging().is_some() => 0,
            () if self.is_hard()
                && (self.is_recent(self.last_lead)
                    || self.is_desperate()
                    || (self.is_sweeping() && self.attempts < 4 * USUAL_CASES)) =>
            {
                self.chooser.one_in(if self.has_grown() { 16 } else { 3 }).into()
            }
            () if is_early && !self.pools.seeds.0.is_empty() => 1,
            () if is_early && (self.is_sweeping() || !self.pools.literals.0.is_empty()) => 3,
            () => usual,
        }
    }

    /// A `cover` that too few cases have met.
    fn lagging(&self) -> Option<&Approach> {
        let count = self.approaches.len();
        let mut in_turn = (0..count).map(|nth| &self.approaches[(nth + self.attempts as usize) % count]);
        in_turn.find(|approach| approach.lags(self.passed))
    }

    /// A source that is made from others, if it is the turn of one and one can be found.
    fn made(&mut self) -> Option<(MadeAs, Mutant)> {
        let has_seeds = !self.pools.seeds.0.is_empty();
        let sixteenths = match self.attempts {
            ..FIRST_RANDOM => 6 * usize::from(has_seeds),
            FIRST_RANDOM..FIRST_STUDIED if has_seeds || self.is_hard() || self.lagging().is_some() => 9,
            FIRST_RANDOM..FIRST_STUDIED => 4,
            _ if self.has_grown() => 15,
            _ => 13,
        };
        if self.chooser.below(16) >= sixteenths || self.runner.spec.arguments.is_empty() {
            return None;
        }
        let is_near = self.sweep < 64 * self.runner.spec.arguments.len();
        if self.attempts >= FIRST_RANDOM && self.chooser.below(4) < 1 + 2 * usize::from(is_near) {
            for _ in 0..16 {
                if let Some(mutant) = self.is_sweeping().then(|| self.swept()).flatten() {
                    return Some((MadeAs::Literal, mutant));
                }
            }
        }
        let steers = !self.chooser.one_in(4);
        let toward = self
            .lagging()
            .filter(|_| steers)
            .map(|approach| approach.inputs.0.clone())
            .filter(|inputs| !inputs.is_empty());
        let mut parent = None;
        for _ in 0..3 {
            parent = match &toward {
                Some(inputs) => any_of(inputs, &mut self.chooser),
                None => self.pools.parent(&mut self.chooser),
            };
            if let Some(mutant) = self.mutant(parent.as_ref()?) {
                return Some((MadeAs::Mutant, mutant));
            }
        }
        // There may be too few inputs to meet a cover's share without repeating them.
        let Kept { root, outline, .. } = &*parent.filter(|_| toward.is_some())?;
        Some((
            MadeAs::Mutant,
            Mutant { arguments: root.children().to_vec(), outline: *outline, repair: None },
        ))
    }

    pub(super) fn next_to_learn_from(&mut self, mode: &mut Mode) -> Option<Recipe> {
        if self.attempts == if self.pools.seeds.0.is_empty() { FIRST_RANDOM } else { 1 } {
            self.literals = (self.read_literals)();
            self.shapes.know_words(&self.literals);
        }
        if self.attempts % 4 == 0
            && self.queued.is_none()
            && let Some(recipe) = self.examples.next(mode)
        {
            self.origin = MadeAs::Example;
            return Some(recipe);
        }
        mode.reads_output = self.runner.spec.options.samples.is_none();
        let made = self.queued.take().or_else(|| {
            self.plain = self.gap();
            self.made()
        });
        if let Some((origin, Mutant { arguments, outline, repair })) = made {
            (self.origin, self.running) = (origin, (outline, repair));
            self.is_open = self.runner.is_sequence() || arguments.iter().any(Value::is_hole);
            mode.keeps_source = self.is_open;
            let choices = Choices::Random(FIRST_INDEX + self.attempts);
            return Some(Recipe { given: Some(Rc::new(Case::of(arguments))), choices });
        }
        (self.origin, self.running.1, self.is_open, mode.keeps_source) = (MadeAs::Studied, None, true, true);
        // A relation can check something new on an old source. Where there are few inputs, repeats must be let through.
        if self.attempts <= FIRST_STUDIED && self.repeats < 2 {
            mode.max_repeats =
                if matches!(self.runner.claim.expectation, Expectation::Contract) { 1 } else { 3 };
        }
        self.random.next(mode)
    }
}
