//! The sources that the user has stated with `example` and `examples`.

use std::rc::Rc;

use super::{Generator, Recipe};
use crate::draw::Choices;
use crate::engine::{Mode, Runner, Spec, Stop, Trial, Verdict};
use crate::support::{CollectVec, catch};
use crate::value::{Case, Outline, Value};

/// An endless iterator is refused at one of these limits, before it has taken all memory.
const MAX_EXAMPLES: usize = 10_000;
const MAX_ELEMENTS: usize = 4_000_000;
/// Keeps the draws of examples apart from those of random cases, and past the small early ones.
const FIRST_INDEX: u64 = 1 << 40;

/// Generated code adds each example to this.
#[derive(Debug, Default)]
pub struct ExampleList {
    cases: Vec<Rc<Case>>,
    elements: usize,
}

impl ExampleList {
    pub(crate) fn make(examples: fn(&mut Self)) -> Result<Vec<Rc<Case>>, String> {
        let mut list = Self::default();
        catch(&mut || examples(&mut list)).map_err(|panic| panic.message)?;
        Ok(list.cases)
    }

    /// An argument that is to be drawn is a [`Value::hole`].
    pub fn add(&mut self, arguments: Vec<Value>) {
        self.elements += Outline::of(&arguments).nodes;
        assert!(
            self.cases.len() < MAX_EXAMPLES,
            "there are more than 10,000; `.take(N)` keeps the first ones"
        );
        assert!(self.elements <= MAX_ELEMENTS, "they hold more than 4 million elements and chars in all");
        self.cases.push(Rc::new(Case::of(arguments)));
    }

    /// Adds the examples of one clause. `next` adds one more, or else returns whether any iterable had an item left.
    pub fn add_all(&mut self, clause: &str, next: &mut dyn FnMut(&mut Self) -> Option<bool>) {
        let before = self.cases.len();
        let has_leftover = loop {
            if let Some(has_leftover) = next(self) {
                break has_leftover;
            }
        };
        assert!(!has_leftover, "the iterables of `{clause}` have different lengths");
        assert!(self.cases.len() > before, "`{clause}` has no item");
    }
}

/// Takes the examples in turn, round after round.
#[derive(Default)]
pub(crate) struct Stated {
    pub(crate) cases: Vec<Rc<Case>>,
    /// The examples of this round, and those that are worth another.
    round: std::vec::IntoIter<Rc<Case>>,
    again: Vec<Rc<Case>>,
    rounds: u64,
    pub(crate) max_rounds: u64,
    index: u64,
}

impl Stated {
    /// It runs one round, until `max_rounds` is raised. The error says why the examples could not be made.
    pub(crate) fn of(spec: &Spec<'_>) -> Result<Self, String> {
        let cases = ExampleList::make(spec.examples)?;
        Ok(Self { again: cases.clone(), cases, max_rounds: 1, ..Self::default() })
    }

    /// The number of each whole example that is not legal, with the reason.
    pub(crate) fn illegal(&self, runner: &Runner<'_>) -> Vec<(usize, &'static str)> {
        let whole = (1..).zip(&self.cases).filter(|(_, case)| !case.arguments.iter().any(Value::is_hole));
        let reason = |(number, case): (usize, &Rc<Case>)| {
            let recipe = Recipe { given: Some(Rc::clone(case)), choices: Choices::Simplest };
            let trial = runner.run(&recipe, Mode { ignores_domains: true, only_draws: true, ..Mode::FAST });
            match trial.stop {
                Some(Stop::Skip(skip)) if !trial.was_cut_short() => Some((number, skip.0)),
                _ => None,
            }
        };
        whole.filter_map(reason).collect_vec()
    }
}

impl Generator for Stated {
    fn next(&mut self, mode: &mut Mode) -> Option<Recipe> {
        if self.round.as_slice().is_empty() && self.rounds < self.max_rounds {
            (self.round, self.rounds) = (std::mem::take(&mut self.again).into_iter(), self.rounds + 1);
        }
        let case = self.round.next()?;
        (mode.ignores_domains, self.index) = (true, self.index + 1);
        // A sweep moves each element of a short list in turn, but draws only small values.
        let sweeps = self.rounds % 2 == 0 && !case.arguments.iter().any(Value::is_hole);
        let choices = if sweeps {
            Choices::Sweep(self.rounds / 2 - 1)
        } else {
            Choices::Random(FIRST_INDEX + self.index)
        };
        Some(Recipe { given: Some(case), choices })
    }

    fn feedback(&mut self, recipe: Recipe, trial: &mut Trial, _: &Verdict) {
        // If nothing was drawn, another round would be the same.
        self.again.extend(recipe.given.filter(|_| trial.draws.used));
    }

    fn origin(&self) -> &'static str {
        "example"
    }
}
