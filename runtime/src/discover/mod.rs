//! `discover`: trying each step that fits against a family of expectations, and wording those that hold.

mod clause;
mod family;
mod moves;
mod search;
mod shape;
mod survey;
mod term;

use std::cell::{Cell, RefCell};
use std::fmt::Debug;

pub use moves::{Misfits, Move, feeding, fits, swapping};
pub(crate) use search::search;

use crate::model::read_debug;
use crate::relations::Skip;
use crate::run::{Function, Stop, Trial};
use crate::value::Value;
use moves::{Apply, Kind};

/// What a clause can do with an argument.
#[derive(Debug)]
pub struct Parameter {
    /// The text of its range, if it has one.
    pub range: Option<&'static str>,
    /// The name of its owned type.
    pub type_name: &'static str,
    /// Whether it is passed as that type.
    pub is_owned: bool,
    /// False for an iterator.
    pub may_have_length: bool,
}

/// A step on a target, as a clause would name them.
struct Variation {
    kind: Kind,
    /// The numbers of the arguments that it changes.
    arguments: &'static [usize],
    operand: &'static str,
}

/// What one case showed.
#[derive(Default)]
struct Sighting {
    source: Vec<Value>,
    operand: Option<Value>,
    is_changed: bool,
    /// The output for the source, and that for the follow-up, if their texts can be read.
    outputs: [Option<Value>; 2],
    /// Whether the first differs from that of the case before.
    is_varied: bool,
}

/// The part of a discovery that does not depend on the types of the arguments.
#[derive(Default)]
pub struct Plan {
    /// The function's name, if a clause can call it with the arguments as they are.
    callee: Option<&'static str>,
    parameters: Vec<Parameter>,
    variations: Vec<Variation>,
    /// The variation that the next case is to take. With none, the follow-up is the source.
    chosen: Cell<Option<usize>>,
    output_type: Cell<&'static str>,
    last_output: RefCell<String>,
    sighting: RefCell<Sighting>,
}

/// All that generated code says for `discover`. `A` is the tuple of arguments.
pub struct Discovery<A> {
    pub(crate) plan: Plan,
    steps: Vec<Apply<A>>,
}

impl<A> Discovery<A> {
    /// With no steps yet.
    pub fn new(callee: Option<&'static str>, parameters: Vec<Parameter>) -> Self {
        Self { plan: Plan { callee, parameters, ..Plan::default() }, steps: Vec::new() }
    }

    /// Adds steps on these arguments.
    pub fn add(&mut self, arguments: &'static [usize], moves: Vec<Move<A>>) {
        for Move { kind, operand, apply } in moves {
            self.plan.variations.push(Variation { kind, arguments, operand });
            self.steps.push(apply);
        }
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
        sighting.source = function.values(source);
        if let Some(chosen) = self.plan.chosen.get() {
            sighting.operand = (self.steps[chosen])(follow_up, &mut trial.draws)?;
            // Its clause gets a guard to the same effect. Beyond its range a number may take for ever.
            if self.plan.range(&self.plan.variations[chosen]).is_some() && !(function.within)(follow_up) {
                return Err(Stop::Skip(Skip("the follow-up left its range")));
            }
            sighting.is_changed = sighting.source != function.values(follow_up);
        }
        Ok(())
    }

    /// Notes both outputs.
    pub fn saw(&self, output_type: &'static str, outputs: [Option<&dyn Debug>; 2]) {
        let [out, new] = outputs.map(|output| output.map_or(String::new(), |output| format!("{output:?}")));
        self.plan.saw(output_type, out, &new);
    }
}

impl Plan {
    fn saw(&self, output_type: &'static str, out: String, new: &str) {
        let mut sighting = self.sighting.borrow_mut();
        self.output_type.set(output_type);
        let read = read_debug(&out);
        sighting.outputs = [read.clone(), if out == new { read } else { read_debug(new) }];
        sighting.is_varied = *self.last_output.borrow() != out;
        self.last_output.replace(out);
    }

    /// The range of an argument that the variation changes.
    fn range(&self, variation: &Variation) -> Option<&'static str> {
        variation.arguments.iter().find_map(|&argument| self.parameters[argument].range)
    }
}
