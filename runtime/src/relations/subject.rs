//! Stating and checking relations with closures.

use std::fmt::{self, Debug};
use std::panic::Location;

use super::Step;
use crate::domain::{Domain, Whole};
use crate::input::Input;
use crate::report::Report;
use crate::run::{
    Argument, Body, Claim, Comparison, Expectation, Function, Options, Overflow, Phase, Spec, Stop, Trial,
    View, bounded, same,
};

/// A function under test, from an input `A` to an output `O`.
#[must_use]
pub struct Subject<'f, A, O> {
    name: &'f str,
    call: Box<dyn Fn(&A) -> O + 'f>,
    domain: Option<Box<dyn Domain<A> + 'f>>,
    requires: Vec<Box<Predicate<'f, A>>>,
    options: Options,
}

type Predicate<'f, A> = dyn Fn(&A) -> bool + 'f;

impl<'f, A: Input, O: Debug> Subject<'f, A, O> {
    /// The name stands for the function in messages.
    pub fn new(name: &'f str, function: impl Fn(&A) -> O + 'f) -> Self {
        Self { name, call: Box::new(function), domain: None, requires: Vec::new(), options: Options::DEFAULT }
    }

    /// Draws source inputs from a range, a regex or a strategy.
    pub fn domain(mut self, domain: impl Domain<A> + 'f) -> Self {
        self.domain = Some(Box::new(domain));
        self
    }

    /// Checks only sources and follow-ups that meet the condition.
    pub fn requires(mut self, condition: impl Fn(&A) -> bool + 'f) -> Self {
        self.requires.push(Box::new(condition));
        self
    }

    /// Runs exactly this many cases, unless `MORPHCHECK_CASES` or `MORPHCHECK_TIME` is set.
    ///
    /// # Panics
    /// If that is zero.
    #[track_caller]
    pub fn cases(mut self, cases: u64) -> Self {
        assert!(cases > 0, "`cases` must be at least 1");
        self.options.cases = Some(cases);
        self
    }

    /// Fixes every draw, whatever `MORPHCHECK_SEED` says.
    pub fn seed(mut self, seed: u64) -> Self {
        self.options.seed = Some(seed);
        self
    }

    /// Lets floats match within this, relative or absolute, and makes no other allowance.
    ///
    /// # Panics
    /// If it is negative or NaN.
    #[track_caller]
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        assert!(tolerance >= 0.0, "`tolerance` must be at least 0, but is {tolerance}");
        self.options.tolerance = Some(tolerance);
        self
    }

    /// Says that the function is random: this many outputs a side are compared as distributions.
    ///
    /// # Panics
    /// If they are fewer than two.
    #[track_caller]
    pub fn samples(mut self, samples: usize) -> Self {
        assert!(samples >= 2, "`samples` must be at least 2, but is {samples}");
        self.options.samples = Some(samples);
        self
    }

    /// Says what overflow on very large default draws means.
    pub fn overflow(mut self, overflow: Overflow) -> Self {
        self.options.overflow = overflow;
        self
    }

    /// The relation that the output stays the same under this step. Its methods state another expectation.
    #[track_caller]
    pub fn relation<P: Debug>(&self, step: Step<A, P>) -> Relation<'_, A, O, P>
    where
        O: PartialEq,
    {
        let judge = Box::new(|trial: &mut Trial, _: &A, _: &P, out: O, new: O| same(trial, &out, &new));
        Relation {
            subject: self,
            step,
            guards: Vec::new(),
            expectation: Expectation::Same,
            judge,
            location: Location::caller(),
        }
    }

    /// The contract that legal inputs do not panic, and that the condition holds of input and output.
    #[track_caller]
    pub fn ensures<'s>(&'s self, condition: impl Fn(&A, O) -> bool + 's) -> Contract<'s, A, O> {
        Contract { subject: self, condition: Box::new(condition), location: Location::caller() }
    }

    fn call(&self, trial: &mut Trial, phase: Phase, input: &A) -> O {
        trial.phase = phase;
        let output = (self.call)(input);
        trial.returned(Some(&output));
        output
    }

    fn run(&self, claim: &Claim<'_>, paired: bool, location: &Location<'_>, body: &Body<'_, A>) -> Report {
        let domain = self.domain.as_deref().unwrap_or(&Whole);
        let function = Function::<A> {
            draw: &|draws| draws.within(domain),
            copy: &A::clone,
            views: &|input, found| found(View::Input(input)),
            within: &|input| domain.contains(input),
            aligned: &|_| true,
            code: None,
            requires: &|input| {
                self.requires.iter().any(|holds| !holds(input)).then_some("`requires` was false")
            },
        };
        let spec = Spec {
            name: self.name,
            file: location.file(),
            line: location.line(),
            arguments: &[Argument { name: "input", prefix: "&" }],
            has_domains: self.domain.is_some(),
            paired,
            options: self.options,
            ..Spec::PLAIN
        };
        function.check(&spec, claim, body)
    }
}

type Judge<'s, A, O, P> = dyn Fn(&mut Trial, &A, &P, O, O) -> Result<(), Stop> + 's;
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
    judge: Box<Judge<'s, A, O, P>>,
    location: &'static Location<'static>,
}

impl<'s, A: Input, O: Debug, P: Debug> Relation<'s, A, O, P> {
    /// Checks only the cases where the guard holds, and any earlier one.
    pub fn when(mut self, guard: impl Fn(&A, &P) -> bool + 's) -> Self {
        self.guards.push(Box::new(guard));
        self
    }

    /// Expects the follow-up's output to equal what the closure returns.
    pub fn equals(self, expected: impl Fn(&A, &P, O) -> O + 's) -> Self
    where
        O: PartialEq,
    {
        self.expecting(Expectation::Equal(""), move |trial, input, operand, out, new| {
            same(trial, &expected(input, operand, out), &new)
        })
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
        self.expecting(Expectation::Closure(""), move |_, input, operand, out, new| {
            if judge(input, operand, out, new) { Ok(()) } else { Err(Stop::Rejected) }
        })
    }

    fn bounded(self, comparison: Comparison, bound: impl Fn(&A, &P, O) -> O + 's) -> Self
    where
        O: PartialOrd,
    {
        self.expecting(Expectation::Bound(comparison, ""), move |trial, input, operand, out, new| {
            bounded(trial, comparison, &bound(input, operand, out), &new)
        })
    }

    fn expecting(
        mut self,
        expectation: Expectation<'static>,
        judge: impl Fn(&mut Trial, &A, &P, O, O) -> Result<(), Stop> + 's,
    ) -> Self {
        (self.expectation, self.judge) = (expectation, Box::new(judge));
        self
    }

    /// Checks the relation as a test does.
    ///
    /// # Panics
    /// With the failure's message, if it does not hold.
    pub fn check(self) {
        self.run().conclude();
    }

    /// Checks the relation, and returns what happened.
    ///
    /// # Panics
    /// If a `MORPHCHECK_*` variable is malformed.
    pub fn run(self) -> Report {
        let text = &*self.step.name;
        let claim = Claim { text, steps: &[text], expectation: self.expectation };
        self.subject.run(&claim, self.step.paired, self.location, &|function, trial, source, follow_up| {
            let follow_up = function.follow(source, follow_up);
            let operand = self.step.apply(follow_up, &mut trial.draws)?;
            function.stepped(trial, follow_up);
            if size_of::<P>() > 0 {
                trial.operand("operand", Some(&operand));
            }
            trial.phase = Phase::Guard;
            if !self.guards.iter().all(|guard| guard(source, &operand)) {
                return Err(Stop::GUARD);
            }
            function.admit(trial, source, follow_up)?;
            let out = self.subject.call(trial, Phase::Source, source);
            let new = self.subject.call(trial, Phase::FollowUp, follow_up);
            trial.phase = Phase::Expectation;
            (self.judge)(trial, source, &operand, out, new)
        })
    }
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
        self.run().conclude();
    }

    /// Checks the contract, and returns what happened.
    ///
    /// # Panics
    /// If a `MORPHCHECK_*` variable is malformed.
    pub fn run(self) -> Report {
        let claim = Claim { text: "contract", steps: &[], expectation: Expectation::Contract };
        self.subject.run(&claim, false, self.location, &|_, trial, source, _| {
            let out = self.subject.call(trial, Phase::Source, source);
            trial.phase = Phase::Ensures("..");
            if (self.condition)(source, out) { Ok(()) } else { Err(Stop::Rejected) }
        })
    }
}

impl<A, O> Debug for Contract<'_, A, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Contract").field("subject", &self.subject).finish_non_exhaustive()
    }
}

impl<A, O> Debug for Subject<'_, A, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subject").field("name", &self.name).finish_non_exhaustive()
    }
}

impl<A, O, P> Debug for Relation<'_, A, O, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Relation")
            .field("subject", &self.subject)
            .field("step", &self.step)
            .finish_non_exhaustive()
    }
}
