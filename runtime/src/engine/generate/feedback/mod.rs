//! The default generator: random cases, and mutants of the cases that were hard to get or showed something new.
//!
//! Learning from a case costs many times what a cheap one does. So a test learns from all its first cases, and later from
//! fewer and fewer, unless they keep showing something new. Only counts decide this, never the clock.

mod habits;
mod mutants;
mod outputs;
mod pools;
mod shapes;

use std::borrow::Cow;
use std::rc::Rc;

use habits::Habits;
use mutants::{MAX_NODES, Mutant};
use outputs::Outputs;
use pools::{Approach, Kept, Pools, any_of};
use shapes::Shapes;

use super::{FOLLOW_UPS, Generator, Random, Recipe, Stated};
use crate::draw::{Choices, Chooser};
use crate::engine::mutate::{Repair, tame};
use crate::engine::notes::Seen;
use crate::engine::{Expectation, Limit, Literals, Mode, Phase, Runner, Stop, Trial, USUAL_CASES, Verdict};
use crate::input::Skip;
use crate::value::{Case, Outline, Value};

/// The first cases are all random, and small, as most bugs need no more.
const FIRST_RANDOM: u64 = 32;
/// The test learns from each of this many cases.
const FIRST_STUDIED: u64 = 256;
/// Something is recent for this many cases.
const RECENT: u64 = 600;
/// The most random cases between two that the test learns from.
const MAX_GAP: u64 = 1024;
/// The most traits of outputs that count as new. An output that repeats its input could have any number.
const MAX_TRAITS: usize = 1000;
const MAX_EXAMPLE_SEEDS: usize = 64;
/// Keeps the operands of mutants apart from the draws of random cases.
const FIRST_INDEX: u64 = 1 << 41;

/// Where a case came from.
#[derive(Clone, Copy, PartialEq)]
enum MadeAs {
    /// A random case, of which nothing is noted.
    Plain,
    /// A random case to learn from.
    Studied,
    Example,
    Literal,
    Mutant,
    Repaired,
    Output,
}

pub(crate) struct Feedback<'a> {
    runner: &'a Runner<'a>,
    random: Random,
    examples: Stated,
    /// Reads the literals, which a test that fails at once never needs.
    read_literals: &'a dyn Fn() -> Literals,
    literals: Literals,
    /// How many pairs of a literal and an argument have had their turn.
    sweep: usize,
    chooser: Chooser,
    pools: Pools,
    approaches: Vec<Approach>,
    shapes: Shapes,
    traits: Seen,
    outputs: Outputs,
    habits: Habits,
    /// The sources that have been made, and how many were begun.
    tried: Seen,
    tries: u64,
    attempts: u64,
    /// How many cases have passed, while there are covers.
    passed: u64,
    /// How many random cases were studied, and how many of those were discarded or gave no value.
    studied: u64,
    refused: u64,
    /// The last attempt that gave a reason to mutate more, and the last that gave one to test for longer.
    last_lead: u64,
    last_news: u64,
    /// How many plain cases come next.
    plain: u64,
    /// How many cases in a row were skipped as repeats.
    repeats: u8,
    queued: Option<(MadeAs, Mutant)>,
    origin: MadeAs,
    /// What the running mutant holds, and the repair that it has had.
    running: (Outline, Option<Repair>),
    /// Whether some of the running source is drawn, so that only the trial knows it whole.
    is_open: bool,
}

/// The arguments with their holes filled, and with the bounds that their types give them. `None` unless they are legal.
fn as_drawn(runner: &Runner<'_>, arguments: Vec<Value>, mode: Mode) -> Option<Vec<Value>> {
    let recipe = Recipe { given: Some(Rc::new(Case::of(arguments))), choices: Choices::Random(FIRST_INDEX) };
    let mut trial = runner.run(&recipe, mode);
    let mut arguments = (trial.was_cut_short() || trial.stop.is_none())
        .then(|| std::mem::take(&mut trial.evidence().case.arguments))?;
    arguments.iter_mut().for_each(|argument| tame(argument, runner.hints));
    Some(arguments)
}

impl<'a> Feedback<'a> {
    /// The `examples` have had their first round. They and the `stored` cases are mutated.
    pub(crate) fn new(
        runner: &'a Runner<'a>,
        mut examples: Stated,
        stored: Vec<Case>,
        read_literals: &'a dyn Fn() -> Literals,
    ) -> Self {
        let (mut pools, mut chooser) =
            (Pools::default(), Chooser::new(runner.stream, u64::MAX, runner.hints));
        let some_examples = examples.cases.iter().step_by(1 + examples.cases.len() / MAX_EXAMPLE_SEEDS);
        for mut seed in some_examples
            .map(|case| case.arguments.clone())
            .chain(stored.into_iter().map(|case| case.arguments))
        {
            // Only its domain knows whether a stated value still fits once the other arguments have changed.
            let redrawn =
                seed.iter_mut().zip(runner.spec.arguments).filter(|pair| pair.1.limit == Limit::Redrawn);
            redrawn.for_each(|(value, _)| *value = Value::hole());
            if let Some(arguments) = as_drawn(runner, seed, Mode { ignores_domains: true, ..Mode::ONLY_DRAW })
            {
                let outline = Outline::of(&arguments);
                pools.seeds.add(&Kept::new(arguments, outline), &mut chooser);
            }
        }
        examples.max_rounds = 2 * FOLLOW_UPS;
        Self {
            runner,
            random: Random::new(!runner.spec.has_domains),
            examples,
            read_literals,
            literals: Literals::default(),
            sweep: 0,
            chooser,
            pools,
            approaches: runner.spec.covers.iter().map(Approach::new).collect(),
            shapes: Shapes::default(),
            traits: Seen::default(),
            outputs: Outputs::default(),
            habits: Habits::default(),
            tried: Seen::default(),
            tries: 0,
            attempts: 0,
            passed: 0,
            studied: 0,
            refused: 0,
            last_lead: 0,
            last_news: 0,
            plain: 0,
            repeats: 0,
            queued: None,
            origin: MadeAs::Plain,
            running: Default::default(),
            is_open: false,
        }
    }

    /// Whether random draws often miss what the function takes. A type's own condition shows only in repairs. A function
    /// that takes a formatted literal and refuses any text at all is a parser, however lenient.
    fn is_hard(&self) -> bool {
        let one_in = if self.pools.literals.0.is_empty() { 4 } else { 50 };
        self.refused * one_in > self.studied.max(FIRST_RANDOM) || self.habits.have_worked()
    }

    /// Whether nearly all inputs are refused, and the legal ones look much alike.
    fn is_desperate(&self) -> bool {
        self.refused * 8 > self.studied * 7
            && self.pools.shapes.0.len() < 12
            && self.attempts < 2 * USUAL_CASES
    }

    /// Whether mutants have reached so many legal shapes that random draws have little to add.
    fn has_grown(&self) -> bool {
        self.is_hard() && self.pools.shapes.0.len() > 24
    }

    /// Where inputs are hard to get, the next new one may take as long as all before it did.
    fn is_recent(&self, attempt: u64) -> bool {
        self.attempts - attempt < RECENT + if self.is_hard() { attempt } else { 0 }
    }

    /// How many plain cases follow one that the test learns from.
    fn gap(&mut self) -> u64 {
        let (quiet, is_early) = (self.attempts - self.last_lead, self.attempts < USUAL_CASES);
        let usual = (quiet * quiet / 16_384).clamp(3, MAX_GAP);
        match () {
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

    fn next_to_learn_from(&mut self, mode: &mut Mode) -> Option<Recipe> {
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

    /// Keeps the input of a case that passed, for each reason that there is to.
    fn keep(&mut self, arguments: Cow<'_, [Value]>, outline: Outline, trial: &Trial) {
        let (notes, is_hard) = (&trial.notes, self.is_hard());
        let mut is_new_kind = false;
        for &one in &notes.traits {
            is_new_kind |= self.traits.count < MAX_TRAITS && self.traits.add(crate::value::mix(one, 0));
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
        if is_formatted && !notes.is_absent && literals.0.len() < 24 && (is_new_kind || has_new_chain) {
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

    fn learn(&mut self, recipe: Recipe, trial: &mut Trial, verdict: &Verdict) {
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
        }
        let (is_legal, (outline, repair)) = (has_passed && !is_refused, self.running);
        match (self.origin, repair) {
            (MadeAs::Repaired, Some(repair)) => {
                self.habits.count_repair(repair, is_legal, outline.numbers, &mut self.chooser)
            }
            (MadeAs::Mutant, _) => {
                self.habits.count_mutant(repair, is_legal, outline.numbers, &mut self.chooser)
            }
            _ => {}
        }
        let may_repair = is_refused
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
            && let Some(arguments) = self.outputs.pass_back(self.runner, &recipe, &arguments, text)
        {
            self.queued = self.admitted(arguments, &outline, None).map(|mutant| (MadeAs::Output, mutant));
        }
        self.keep(arguments, outline, trial);
    }
}

impl Generator for Feedback<'_> {
    fn next(&mut self, mode: &mut Mode) -> Option<Recipe> {
        self.attempts += 1;
        if self.plain == 0 {
            return self.next_to_learn_from(mode);
        }
        (self.plain, self.origin) = (self.plain - 1, MadeAs::Plain);
        self.random.next(mode)
    }

    fn judge(&mut self, _: &Recipe, trial: &mut Trial) -> Option<Verdict> {
        let Some(Stop::Skip(skip)) = trial.stop else { return None };
        let is_made = !matches!(self.origin, MadeAs::Plain | MadeAs::Studied | MadeAs::Example);
        (skip == Skip::REPEAT || (is_made && (trial.phase == Phase::Domain || self.runner.is_sequence())))
            .then_some(Verdict::Void)
    }

    fn feedback(&mut self, recipe: Recipe, trial: &mut Trial, verdict: &Verdict) {
        if trial.notes.has_clauses && verdict.has_passed() {
            self.passed += 1;
            if let MadeAs::Plain | MadeAs::Example = self.origin {
                trial
                    .notes
                    .covers
                    .iter()
                    .for_each(|&(number, miss)| _ = self.approaches[number].count(miss, false));
            }
        }
        match self.origin {
            MadeAs::Plain => self.random.feedback(recipe, trial, verdict),
            MadeAs::Example => self.examples.feedback(recipe, trial, verdict),
            MadeAs::Studied => {
                self.random.feedback(recipe.clone(), trial, verdict);
                self.learn(recipe, trial, verdict);
            }
            _ => self.learn(recipe, trial, verdict),
        }
    }

    fn origin(&self) -> &'static str {
        match self.origin {
            MadeAs::Plain | MadeAs::Studied => self.random.origin(),
            MadeAs::Example => "example",
            MadeAs::Literal => "literal",
            MadeAs::Mutant => "mutant",
            MadeAs::Repaired => "repaired",
            MadeAs::Output => "output",
        }
    }

    fn is_learning(&self) -> bool {
        self.is_recent(self.last_news)
    }
}
