//! The default generator: random cases, and mutants of the cases that were hard to get or showed something new.
//!
//! Learning from a case costs many times what a cheap one does. So a test learns from all its first cases, and later from
//! fewer and fewer, unless they keep showing something new. Only counts decide this, never the clock.

mod habits;
mod lessons;
mod mutants;
mod outputs;
mod pools;
mod schedule;
mod shapes;

use std::rc::Rc;

use habits::Habits;
use mutants::Mutant;
use outputs::Outputs;
use pools::{Approach, Kept, Pools};
use shapes::Shapes;

use super::{FOLLOW_UPS, Generator, Random, Recipe, Stated};
use crate::draw::{Choices, Chooser};
use crate::engine::mutate::{Repair, tame};
use crate::engine::notes::Seen;
use crate::engine::{Limit, Literals, Mode, Phase, Runner, Stop, Trial, Verdict};
use crate::input::Skip;
use crate::support::CollectVec;
use crate::value::{Case, Outline, Value};

/// The first cases are all random, and small, as most bugs need no more.
const FIRST_RANDOM: u64 = 32;
/// The test learns from each of this many cases.
const FIRST_STUDIED: u64 = 256;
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
    /// How many random cases were studied, and how many of those were discarded or gave no value, and how many were
    /// legal, flat and not tiny.
    studied: u64,
    refused: u64,
    roomy: u64,
    /// How many of them were too large to be mutated.
    oversized: u64,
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
            approaches: runner.spec.covers.iter().map(Approach::new).collect_vec(),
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
            roomy: 0,
            oversized: 0,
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
                self.learn(&recipe, trial, verdict);
            }
            _ => self.learn(&recipe, trial, verdict),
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
