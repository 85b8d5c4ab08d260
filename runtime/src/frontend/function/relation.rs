//! The claims of a [`Subject`].

use std::any::TypeId;
use std::fmt::{self, Debug};
use std::panic::Location;
use std::ptr::NonNull;

use super::{Subject, holds_early, relation_body};
use crate::engine::{Claim, Comparison, Expectation, Phase, Stop, Trial, bounded, same};
use crate::input::Input;
use crate::report::{Report, Summary};
use crate::steps::Step;

impl<A: Input, O: Debug> Subject<'_, A, O> {
    /// The relation that the output stays the same under this step. Its methods set another expectation.
    #[track_caller]
    pub fn relation<P: Debug>(&self, step: Step<A, P>) -> Relation<'_, A, O, P>
    where
        O: PartialEq,
    {
        let judge = Box::new(|trial: &mut Trial, _: &A, _: &P, out: O, new: O| same(trial, &out, &new));
        let (expectation, location) = (Expectation::Same, Location::caller());
        Relation { subject: self, step, guards: Vec::new(), expectation, judge, location }
    }

    /// The contract that legal inputs do not panic, and that the condition holds of input and output.
    #[track_caller]
    pub fn ensures<'s>(&'s self, condition: impl Fn(&A, O) -> bool + 's) -> Contract<'s, A, O> {
        Contract { subject: self, condition: Box::new(condition), location: Location::caller() }
    }
}

type Expected<'s, A, O, P> = dyn Fn(&mut Trial, &A, &P, O, O) -> Result<(), Stop> + 's;
type Guard<'s, A, P> = dyn Fn(&A, &P) -> bool + 's;
type Ensures<'s, A, O> = dyn Fn(&A, O) -> bool + 's;

/// A relation of a [`Subject`], ready to check.
///
/// The closures see the source input, the step's operand `P`, and the source's output.
#[must_use = "a relation checks nothing until `check` or `run` is called"]
pub struct Relation<'s, A, O, P> {
    subject: &'s Subject<'s, A, O>,
    step: Step<A, P>,
    guards: Vec<Box<Guard<'s, A, P>>>,
    expectation: Expectation<'static>,
    judge: Box<Expected<'s, A, O, P>>,
    location: &'static Location<'static>,
}

impl<'s, A: Input, O: Debug, P: Debug> Relation<'s, A, O, P> {
    /// Checks only the cases where this guard holds, as well as any earlier guards.
    ///
    /// If no step has an operand, the guard comes before the steps, and so protects them. Otherwise it needs the
    /// operand, and comes after them: a step that could panic should then return a [`Skip`](crate::relations::Skip).
    pub fn when(mut self, guard: impl Fn(&A, &P) -> bool + 's) -> Self {
        self.guards.push(Box::new(guard));
        self
    }

    /// Expects the follow-up's output to equal what the closure returns.
    pub fn equals(self, expected: impl Fn(&A, &P, O) -> O + 's) -> Self
    where
        O: PartialEq,
    {
        let judge: Box<Expected<'s, A, O, P>> = Box::new(move |trial, input, operand, out, new| {
            same(trial, &expected(input, operand, out), &new)
        });
        Self { expectation: Expectation::Equal(""), judge, ..self }
    }

    /// Expects the follow-up's output to be at least what the closure returns.
    pub fn at_least(self, bound: impl Fn(&A, &P, O) -> O + 's) -> Self
    where
        O: PartialOrd,
    {
        self.bounded(Comparison::AtLeast, bound)
    }

    /// Expects the follow-up's output to be at most what the closure returns.
    pub fn at_most(self, bound: impl Fn(&A, &P, O) -> O + 's) -> Self
    where
        O: PartialOrd,
    {
        self.bounded(Comparison::AtMost, bound)
    }

    /// Lets the closure judge both outputs, the source's first. No allowance is made for rounding.
    pub fn satisfies(self, judge: impl Fn(&A, &P, O, O) -> bool + 's) -> Self {
        let judge: Box<Expected<'s, A, O, P>> =
            Box::new(
                move |_, input, operand, out, new| {
                    if judge(input, operand, out, new) { Ok(()) } else { Err(Stop::Rejected) }
                },
            );
        Self { expectation: Expectation::Closure(""), judge, ..self }
    }

    fn bounded(self, comparison: Comparison, bound: impl Fn(&A, &P, O) -> O + 's) -> Self
    where
        O: PartialOrd,
    {
        let judge: Box<Expected<'s, A, O, P>> = Box::new(move |trial, input, operand, out, new| {
            bounded(trial, comparison, &bound(input, operand, out), &new)
        });
        Self { expectation: Expectation::Bound(comparison, ""), judge, ..self }
    }

    fn guard(&self, source: &A, operand: &P) -> Result<(), Stop> {
        if self.guards.iter().all(|guard| guard(source, operand)) { Ok(()) } else { Err(Stop::GUARD) }
    }

    /// Checks the relation as a test does.
    ///
    /// # Panics
    /// With the failure's message, if it does not hold.
    pub fn check(self) {
        Summary::of(&self.run()).conclude();
    }

    /// Checks the relation, and returns what happened.
    ///
    /// # Panics
    /// If a `MORPHCHECK_*` variable is malformed.
    pub fn run(self) -> Report {
        let text = &*self.step.name;
        let claim = Claim { steps: &[text], ..Claim::new(text, self.expectation) };
        let no_operand = no_operand::<P>().filter(|_| !self.guards.is_empty());
        self.subject.run(&claim, self.step.paired, self.location, &|function, trial, source, follow_up| {
            relation_body! {
                function, trial, source, follow_up;
                steps {
                    let has_held = match no_operand {
                        Some(operand) => holds_early(&mut || self.guard(source, operand))?,
                        None => self.guards.is_empty(),
                    };
                    let follow_up = function.follow(source, follow_up);
                    let operand = self.step.apply(follow_up, &mut trial.draws)?;
                    function.stepped(trial, follow_up);
                    if size_of::<P>() > 0 {
                        trial.operand("operand", Some(&operand));
                    }
                }
                guard {
                    if !has_held {
                        self.guard(source, &operand)?;
                    }
                }
                calls {
                    let out = self.subject.call(trial, Phase::Source, source)?;
                    let new = self.subject.call(trial, Phase::FollowUp, follow_up)?;
                }
                expectation {
                    (self.judge)(trial, source, &operand, out, new)?;
                }
            }
        })
    }
}

/// The only value of `P`, if that is the operand of up to four steps that have none.
#[allow(unsafe_code)]
fn no_operand<'p, P>() -> Option<&'p P> {
    let nothing = [
        TypeId::of::<()>(),
        TypeId::of::<((), ())>(),
        TypeId::of::<(((), ()), ())>(),
        TypeId::of::<((((), ()), ()), ())>(),
    ];
    // SAFETY: `P` is one of the types above, which have one value and no size. Any aligned pointer points to that value.
    nothing.contains(&typeid::of::<P>()).then(|| unsafe { NonNull::dangling().as_ref() })
}

/// What must hold of every legal call of a [`Subject`], ready to check.
#[must_use = "a contract checks nothing until `check` or `run` is called"]
pub struct Contract<'s, A, O> {
    subject: &'s Subject<'s, A, O>,
    condition: Box<Ensures<'s, A, O>>,
    location: &'static Location<'static>,
}

impl<A: Input, O: Debug> Contract<'_, A, O> {
    /// Checks the contract as a test does.
    ///
    /// # Panics
    /// With the failure's message, if it does not hold.
    pub fn check(self) {
        Summary::of(&self.run()).conclude();
    }

    /// Checks the contract, and returns what happened.
    ///
    /// # Panics
    /// If a `MORPHCHECK_*` variable is malformed.
    pub fn run(self) -> Report {
        let claim = Claim::new("contract", Expectation::Contract);
        self.subject.run(&claim, false, self.location, &|_, trial, source, _| {
            let out = self.subject.call(trial, Phase::Source, source)?;
            trial.ensuring("..", false);
            if (self.condition)(source, out) { Ok(()) } else { Err(Stop::Rejected) }
        })
    }
}

impl<A, O> Debug for Contract<'_, A, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Contract").field("subject", &self.subject).finish_non_exhaustive()
    }
}

impl<A, O, P> Debug for Relation<'_, A, O, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { subject, step, .. } = self;
        f.debug_struct("Relation").field("subject", subject).field("step", step).finish_non_exhaustive()
    }
}
