//! `discover`: finding the relations that a function seems to have, and printing them as clauses to paste.
//!
//! For `fn sum(xs: &[i32]) -> i32`, it goes like this:
//!
//! 1. It lists [`Transformation`]s, such as "add a drawn `c` to each of `xs`". Generated code supplies the *typed* ones
//!    (`probes`). The others depend on fields and literals (`proposals`), and are applied to untyped `Value`s.
//! 2. Each gets an [`Experiment`], which starts with every [`Hypothesis`] that fits the output's type, such as "it stays
//!    the same" or "it grows by `c * xs.len()`". Most are a [`LeafRule`] about one *leaf*: the whole output, or one field
//!    of a tuple, inside any `Option`. A *base case*, such as `xs = vec![]`, gets a [`FormulaSet`] instead.
//! 3. The [`Schedule`] shares the cases out. Each gives an [`Execution`], which supports or refutes hypotheses.
//! 4. What still holds is written as a [`Clause`], unless other clauses imply it (`implied`). What holds in nearly all
//!    cases is reported as a *near miss*, as it may be a bug.
//!
//! `search` runs these stages. Throughout, *old* is the source's output and *new* is the follow-up's.

mod clause;
mod compare;
mod experiment;
mod formula;
mod hypothesis;
mod implied;
mod place;
mod probes;
mod proposals;
mod rule;
mod schedule;
mod search;
mod term;
mod transformation;
mod types;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub use probes::{OutputFallback, OutputProbe, StepFallback, feeding, fits, setter, swapping};

use crate::engine::{Claim, Expectation, Spec, Stop, Trial};
use crate::frontend::function::{Body, Function, WithBody};
use crate::frontend::{Check, Request};
use crate::input::{Skip, values_of};
use crate::support::CollectVec;
use crate::value::Value;
use clause::Clause;
use compare::{Allowance, IntOrFloat, NoResult};
use experiment::{Candidate, Experiment};
use formula::FormulaSet;
use hypothesis::{Hypothesis, LeafHypothesis};
use place::{ValuePlace, Variable};
use probes::{Setter, TryStep, TypedStep};
use rule::{LeafRule, Measure};
use schedule::Schedule;
use term::{Term, TermNames, TermValues};
use transformation::{FixedOperand, StepKind, Transformation};
use types::{Leaf, NumberType, OutputType};

/// How an argument is passed, which is also how a clause sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passed {
    Owned,
    /// As `&T`, `&str` or `&[T]`.
    Shared,
    /// As `&mut T`, `&mut str` or `&mut [T]`.
    Unique,
    Iterator,
    /// With borrows inside, as in `&[&str]`.
    Nested,
}

#[derive(Debug)]
pub struct Parameter {
    /// The name or the pattern.
    pub name: &'static str,
    /// The source code of its domain, if that is a range.
    pub range: Option<&'static str>,
    /// The name of its owned type.
    pub type_name: &'static str,
    pub passed: Passed,
}

impl Parameter {
    /// Whether a clause can refer to it, as it is not a pattern.
    #[inline]
    fn is_named(&self) -> bool {
        self.name.starts_with(char::is_alphabetic)
            && self.name.chars().all(|c| c == '_' || c.is_alphanumeric())
    }

    /// Whether `to_owned` gives the owned type.
    #[inline]
    fn can_be_owned(&self) -> bool {
        matches!(self.passed, Passed::Owned | Passed::Shared | Passed::Unique)
    }
}

/// What happened in one case.
#[derive(Default)]
struct Execution {
    source: Vec<Value>,
    operand: Option<Value>,
    /// Whether the follow-up differs from the source.
    is_changed: bool,
    /// Whether the follow-up left a domain, in a way that no guard of its clause would prevent.
    has_left_domain: bool,
    /// The old output and the new one.
    outputs: Vec<Value>,
    /// Whether a test that expects the same output passes. `None` if the outputs differ, and rounding was not measured.
    is_same: Option<bool>,
    /// For `compositional`: the output for the appended elements alone.
    appended: Option<Value>,
}

/// The part of a [`Discovery`] that does not depend on the types of the arguments.
#[derive(Default)]
struct FunctionInfo {
    /// The function's name, if a clause can call it with the arguments as they are.
    callee: Option<&'static str>,
    /// The module that the clauses will be pasted into.
    module: &'static str,
    parameters: Vec<Parameter>,
    /// The arguments that can be set to a `Value`.
    settable: Vec<usize>,
    /// The transformations that generated code supplies.
    typed: Vec<Transformation>,
    /// The transformation for the next case. With `None`, the follow-up is the source.
    chosen: RefCell<Option<Rc<Transformation>>>,
    /// Generated code fills in these two as it runs a case.
    output_type: Cell<&'static str>,
    execution: RefCell<Execution>,
}

/// What generated code builds for the test `discover`. `A` is the tuple of arguments.
pub struct Discovery<A> {
    info: FunctionInfo,
    steps: Vec<TryStep<A>>,
    setters: Vec<Option<Setter<A>>>,
}

impl<A> Discovery<A> {
    pub fn new(
        callee: Option<&'static str>,
        module: &'static str,
        arguments: Vec<(Parameter, Option<Setter<A>>)>,
    ) -> Self {
        let (parameters, setters): (_, Vec<_>) = arguments.into_iter().unzip();
        let settable = (0..setters.len()).filter(|&number| setters[number].is_some()).collect_vec();
        let info = FunctionInfo { callee, module, parameters, settable, ..FunctionInfo::default() };
        Self { info, steps: Vec::new(), setters }
    }

    /// Adds steps that change these arguments together.
    pub fn add(&mut self, arguments: &[usize], steps: Vec<TypedStep<A>>) {
        for TypedStep { kind, operand_type, apply } in steps {
            let places = arguments.iter().map(|&number| self.info.whole(number)).collect_vec();
            let step = Some(self.steps.len());
            self.info.typed.push(Transformation { kind, places, operand_type, fixed: None, step });
            self.steps.push(apply);
        }
    }

    /// Answers the request with the test `discover`.
    pub fn serve(
        &self,
        function: &Function<'_, A>,
        request: &mut Request<'_>,
        spec: &Spec<'_>,
        body: &Body<'_, A>,
    ) {
        request.serve(&Check {
            property: &WithBody(function, body, None),
            spec,
            claim: &Claim::new("discover", Expectation::Discover),
            custom: Some(&|test, _| search::run(test, &self.info)),
        });
    }

    /// Derives the follow-up by the chosen transformation. It is an error if that does not apply to the case.
    pub fn step(
        &self,
        function: &Function<'_, A>,
        trial: &mut Trial,
        source: &mut A,
        follow_up: &mut A,
    ) -> Result<(), Stop> {
        let mut execution = self.info.execution.borrow_mut();
        execution.source = values_of(&mut |found| (function.views)(source, found));
        let Some(chosen) = &*self.info.chosen.borrow() else { return Ok(()) };
        let mut values = Vec::new();
        if !chosen.is_typed() {
            values.clone_from(&execution.source);
            execution.operand = chosen.apply(&mut values, &mut trial.draws)?;
            for same_argument in chosen.places.chunk_by(|a, b| a.argument == b.argument) {
                let number = same_argument[0].argument;
                if !self.setters[number].as_ref().is_some_and(|set| set(follow_up, &values[number])) {
                    return Err(Stop::Skip(Skip::WRONG_TYPE));
                }
            }
        }
        if let Some(step) = chosen.step {
            for _ in 0..chosen.drawn_elements().max(1) {
                execution.operand = (self.steps[step])(follow_up, &mut trial.draws)?;
            }
            values = values_of(&mut |found| (function.views)(follow_up, found));
        }
        execution.is_changed = execution.source != values;
        if chosen.drawn_elements() > 0 {
            execution.operand = Some(values.swap_remove(chosen.target().argument));
        }
        // The clause will get a guard that skips the same cases. Beyond its range, a number may take for ever.
        let is_guarded = chosen.kind.is_arithmetic() && self.info.has_range(chosen);
        if (is_guarded || !chosen.is_typed()) && !function.is_within(follow_up) {
            execution.has_left_domain = !is_guarded;
            return Err(Stop::Skip(Skip("the follow-up left its range")));
        }
        Ok(())
    }

    /// Records the old and the new output.
    pub fn saw(&self, output_type: &'static str, outputs: [Value; 2]) {
        self.info.output_type.set(output_type);
        self.info.execution.borrow_mut().outputs = outputs.into();
    }
}

impl FunctionInfo {
    #[inline]
    fn whole(&self, argument: usize) -> ValuePlace {
        let Parameter { name, type_name, .. } = self.parameters[argument];
        ValuePlace { argument, path: Vec::new(), text: name.to_owned(), type_name }
    }

    /// Whether the transformation changes an argument whose domain is a range.
    #[inline]
    fn has_range(&self, transformation: &Transformation) -> bool {
        transformation.places.iter().any(|place| self.parameters[place.argument].range.is_some())
    }

    /// The number of the typed step of this kind that changes exactly these places.
    #[inline]
    fn typed_step(&self, kind: StepKind, places: &[ValuePlace]) -> Option<usize> {
        self.typed.iter().find(|typed| typed.kind == kind && typed.places == places)?.step
    }

    #[inline]
    fn has_parameter(&self, name: &str) -> bool {
        self.parameters.iter().any(|parameter| parameter.name == name)
    }

    /// `name`, or a name like it if the function or one of its parameters has that.
    #[inline]
    fn unused_name(&self, name: &str) -> String {
        let is_used = self.has_parameter(name) || self.callee == Some(name);
        if is_used { self.unused_name(&format!("{name}2")) } else { name.to_owned() }
    }
}
