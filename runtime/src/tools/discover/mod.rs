//! `discover`: trying each step that fits against a family of expectations, and wording those that hold.
//!
//! A [`Variation`] is one step on one target: generated code offers some (`moves`), and `proposals` adds the rest.
//! Each gets a `survey`, which counts how every `expectation` fares. That is about the whole output, or is a `law` of
//! one of its leaves; a step that sets its target looks for a `formula` instead. `search` runs the cases that
//! `schedule` shares out. What survives is worded as a `clause`, unless it is `implied` by others.

mod atom;
mod clause;
mod compare;
mod expectation;
mod family;
mod formula;
mod implied;
mod judge;
mod law;
mod moves;
mod place;
mod proposals;
mod reading;
mod schedule;
mod search;
mod shape;
mod survey;
mod term;
mod variation;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub use moves::{Move, StepFallback, feeding, fits, setter, swapping};
pub use reading::{OutputFallback, OutputProbe};

use crate::engine::{Claim, Expectation, Spec, Stop, Trial};
use crate::frontend::function::{Body, Function, WithBody};
use crate::frontend::{Check, Request};
use crate::input::Draws;
use crate::input::Skip;
use crate::input::values_of;
use crate::value::Value;
use moves::{Apply, Kind, Setter};
use place::Place;
use variation::Variation;

/// How an argument is passed, and so how a clause sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passed {
    /// As its owned type.
    Owned,
    /// As a `&` of that, or of its `str` or slice.
    Shared,
    /// As a `&mut` of the same.
    Unique,
    /// As an iterator.
    Iterator,
    /// With borrows inside, as in `&[&str]`.
    Nested,
}

impl Passed {
    /// Whether `to_owned` gives the owned type.
    fn is_plain(self) -> bool {
        matches!(self, Self::Owned | Self::Shared | Self::Unique)
    }
}

/// What a clause can do with an argument.
#[derive(Debug)]
pub struct Parameter {
    /// Its name, or its pattern.
    pub name: &'static str,
    /// The text of its range, if it has one.
    pub range: Option<&'static str>,
    /// The name of its owned type.
    pub type_name: &'static str,
    /// How it is passed.
    pub passed: Passed,
}

/// What one case showed.
#[derive(Default)]
struct Sighting {
    source: Vec<Value>,
    operand: Option<Value>,
    is_changed: bool,
    /// Whether the follow-up left a stated domain, which no guard of its clause would prevent.
    has_strayed: bool,
    /// The output for the source, and that for the follow-up.
    outputs: Vec<Value>,
}

/// The part of a discovery that does not depend on the types of the arguments.
#[derive(Default)]
pub struct Plan {
    /// The function's name, if a clause can call it with the arguments as they are.
    callee: Option<&'static str>,
    /// The module that its clauses are in.
    module: &'static str,
    parameters: Vec<Parameter>,
    names: Vec<&'static str>,
    /// The arguments that can be set to a value.
    settable: Vec<usize>,
    /// Those that generated code supplies.
    variations: Vec<Variation>,
    /// The variation that the next case is to take. With none, the follow-up is the source.
    chosen: RefCell<Option<Rc<Variation>>>,
    output_type: Cell<&'static str>,
    sighting: RefCell<Sighting>,
}

/// All that generated code says for `discover`. `A` is the tuple of arguments.
pub struct Discovery<A> {
    plan: Plan,
    steps: Vec<Apply<A>>,
    setters: Vec<Option<Setter<A>>>,
}

impl<A> Discovery<A> {
    /// With no steps yet.
    pub fn new(
        callee: Option<&'static str>,
        module: &'static str,
        arguments: Vec<(Parameter, Option<Setter<A>>)>,
    ) -> Self {
        let (parameters, setters): (Vec<Parameter>, Vec<_>) = arguments.into_iter().unzip();
        let names = parameters.iter().map(|parameter| parameter.name).collect();
        let settable = (0..setters.len()).filter(|&number| setters[number].is_some()).collect();
        let plan = Plan { callee, module, parameters, names, settable, ..Plan::default() };
        Self { plan, steps: Vec::new(), setters }
    }

    /// Adds steps on these arguments.
    pub fn add(&mut self, arguments: &[usize], moves: Vec<Move<A>>) {
        for Move { kind, operand, apply } in moves {
            let places = arguments.iter().map(|&number| self.plan.whole(number)).collect();
            self.plan.variations.push(Variation {
                kind,
                places,
                operand,
                given: None,
                step: Some(self.steps.len()),
            });
            self.steps.push(apply);
        }
    }

    /// Hands the request the test `discover`.
    pub fn serve(
        &self,
        function: &Function<'_, A>,
        request: &mut Request<'_>,
        spec: &Spec<'_>,
        body: &Body<'_, A>,
    ) {
        request.serve(&Check {
            property: &WithBody(function, body),
            spec,
            claim: &Claim::new("discover", Expectation::Discover),
            custom: Some(&|test, _| search::run(test, &self.plan)),
        });
    }

    /// Derives the follow-up by the chosen step.
    ///
    /// # Errors
    /// If the step does not apply to this case.
    pub fn step(
        &self,
        function: &Function<'_, A>,
        trial: &mut Trial,
        source: &mut A,
        follow_up: &mut A,
    ) -> Result<(), Stop> {
        let mut sighting = self.plan.sighting.borrow_mut();
        sighting.source = values_of(&mut |found| (function.views)(source, found));
        let Some(variation) = &*self.plan.chosen.borrow() else { return Ok(()) };
        let mut values = Vec::new();
        if !variation.is_typed() {
            values.clone_from(&sighting.source);
            sighting.operand = self.edit(variation, &mut values, follow_up, &mut trial.draws)?;
        }
        if let Some(step) = variation.step {
            for _ in 0..if let Kind::Few(count) = variation.kind { count } else { 1 } {
                sighting.operand = (self.steps[step])(follow_up, &mut trial.draws)?;
            }
            values = values_of(&mut |found| (function.views)(follow_up, found));
        }
        sighting.is_changed = sighting.source != values;
        if let Kind::Few(_) = variation.kind {
            sighting.operand = Some(values.swap_remove(variation.places[0].argument));
        }
        // With a range, its clause gets a guard to the same effect. Beyond its range a number may take for ever.
        let is_guarded = variation.kind.is_arithmetic() && self.plan.range(variation).is_some();
        if (is_guarded || !variation.is_typed()) && !(function.within)(follow_up) {
            sighting.has_strayed = !is_guarded;
            return Err(Stop::Skip(Skip("the follow-up left its range")));
        }
        Ok(())
    }

    /// Changes the values, and sets the input to them.
    fn edit(
        &self,
        variation: &Variation,
        values: &mut [Value],
        input: &mut A,
        draws: &mut Draws,
    ) -> Result<Option<Value>, Skip> {
        let operand = variation.edit(values, draws)?;
        let mut changed: Vec<usize> = variation.places.iter().map(|place| place.argument).collect();
        changed.dedup();
        let set =
            |number: usize| self.setters[number].as_ref().is_some_and(|set| set(input, &values[number]));
        if changed.into_iter().all(set) { Ok(operand) } else { Err(Skip::WRONG_TYPE) }
    }

    /// Notes both outputs.
    pub fn saw(&self, output_type: &'static str, outputs: [Value; 2]) {
        self.plan.output_type.set(output_type);
        self.plan.sighting.borrow_mut().outputs = outputs.into();
    }
}

impl Plan {
    fn whole(&self, argument: usize) -> Place {
        Place::whole(argument, self.parameters[argument].type_name)
    }

    /// The range of an argument that the variation changes.
    fn range(&self, variation: &Variation) -> Option<&'static str> {
        variation.places.iter().find_map(|place| self.parameters[place.argument].range)
    }

    /// The number of the typed step of this kind on this argument alone.
    fn step(&self, kind: Kind, argument: usize) -> Option<usize> {
        let is_it =
            |variation: &&Variation| variation.kind == kind && variation.places == [self.whole(argument)];
        self.variations.iter().find(is_it)?.step
    }

    /// Whether a clause can name the argument.
    fn is_named(&self, argument: usize) -> bool {
        let name = self.names[argument];
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c == '_' || c.is_alphanumeric())
    }

    /// This name for an operand, or one like it that means nothing yet.
    fn fresh(&self, name: &str) -> String {
        let mut name = name.to_owned();
        while self.names.contains(&name.as_str()) || self.callee == Some(&name) {
            name.push('2');
        }
        name
    }
}
