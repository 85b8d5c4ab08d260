//! A function under test that is given as a closure.

use std::fmt::{self, Debug};
use std::panic::Location;
use std::path::Path;
use std::time::Duration;

use super::{Body, Function, WithBody};
use crate::engine::{Argument, Claim, Content, Limit, Options, Overflow, Phase, Recipe, Spec, Stop, Trial};
use crate::frontend::supervise::{self, Watch};
use crate::frontend::{Check, Driver, Settings, TestSetup};
use crate::input::domain::{Domain, Whole};
use crate::input::{Draws, Input, Survey, View};
use crate::report::{Regressions, Report, storage};
use crate::value::Case;

/// A function under test, from an input `A` to an output `O`.
#[must_use]
pub struct Subject<'f, A, O> {
    name: &'f str,
    call: Box<dyn Fn(&A) -> O + 'f>,
    domain: Option<Box<dyn Domain<A> + 'f>>,
    requires: Vec<Box<Predicate<'f, A>>>,
    options: Options,
    seed: Option<u64>,
    regressions: Option<String>,
}

type Predicate<'f, A> = dyn Fn(&A) -> bool + 'f;

impl<'f, A: Input, O: Debug> Subject<'f, A, O> {
    /// The name stands for the function in messages.
    pub fn new(name: &'f str, function: impl Fn(&A) -> O + 'f) -> Self {
        let call: Box<dyn Fn(&A) -> O + 'f> = if Survey::of::<A>().has_cells {
            Box::new(move |input| function(&unshared(input)))
        } else {
            Box::new(function)
        };
        Self {
            name,
            call,
            domain: None,
            requires: Vec::new(),
            options: Options::DEFAULT,
            seed: None,
            regressions: None,
        }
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
    /// If `cases` is zero.
    #[track_caller]
    pub fn cases(mut self, cases: u64) -> Self {
        assert!(cases > 0, "`cases` must be at least 1");
        self.options.cases = Some(cases);
        self
    }

    /// Fixes every draw, whatever `MORPHCHECK_SEED` says.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        self
    }

    /// Lets floats match within this, relative or absolute, and makes no other allowance.
    ///
    /// # Panics
    /// If `tolerance` is negative or NaN.
    #[track_caller]
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        assert!(tolerance >= 0.0, "`tolerance` must be at least 0, but is {tolerance}");
        self.options.tolerance = Some(tolerance);
        self
    }

    /// Says that the function is random: this many outputs for each input are compared as distributions.
    ///
    /// # Panics
    /// If `samples` is less than two.
    #[track_caller]
    pub fn samples(mut self, samples: usize) -> Self {
        assert!(samples >= 2, "`samples` must be at least 2, but is {samples}");
        self.options.samples = Some(samples);
        self
    }

    /// Says when overflow on large default draws is excused.
    pub fn overflow(mut self, overflow: Overflow) -> Self {
        self.options.overflow = overflow;
        self
    }

    /// Says how long one call may take. The default is 10 seconds.
    ///
    /// A closure cannot be moved to another thread and left there. So a call that takes longer is reported with its
    /// source input, and then **the process exits** with status 101. [`Duration::MAX`] turns that off.
    ///
    /// # Panics
    /// If `timeout` is zero.
    #[track_caller]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        assert!(!timeout.is_zero(), "`timeout` must be above 0");
        self.options.timeout = Some(timeout.as_secs_f64());
        self
    }

    /// Saves failing inputs in this file, and replays those that it holds before any other case.
    ///
    /// A relative path starts at the package's root. Give each subject a file of its own, and commit it.
    ///
    /// ```no_run
    /// use morphcheck::relations::*;
    ///
    /// let max = Subject::new("max", |xs: &Vec<u8>| xs.iter().copied().max());
    /// max.regressions("morphcheck/regressions/max.txt").relation(reversed(whole())).check();
    /// ```
    pub fn regressions(mut self, file: impl AsRef<Path>) -> Self {
        self.regressions = Some(file.as_ref().display().to_string());
        self
    }

    pub(super) fn call(&self, trial: &mut Trial, phase: Phase, input: &A) -> Result<O, Stop> {
        trial.calling(phase)?;
        let output = (self.call)(input);
        // Generic code cannot ask whether `O` is an `Option`, so that is read from the output's text.
        let is_wanted = trial.vacuity.wants_outputs() || trial.mode.reads_output;
        let content = if is_wanted { Content::of_text(&output) } else { Content::Value };
        trial.returned(Some(&output), content);
        Ok(output)
    }

    pub(super) fn run(
        &self,
        claim: &Claim<'_>,
        paired: bool,
        location: &Location<'_>,
        body: &Body<'_, A>,
    ) -> Report {
        let (domain, watch) = (self.domain.as_deref().unwrap_or(&Whole), Watch::leaked(None));
        // After a hang, the watching thread draws the source again. If it cannot share the domain, it is sent each source.
        let shared_domain = domain.as_sync();
        let draw_within = |draws: &mut Draws| {
            let input = draws.within(domain)?;
            if shared_domain.is_none() {
                watch.monitor().begin(&Recipe::replay(&Case::of(vec![input.encode()])), true);
            }
            Ok(input)
        };
        let within = |input: &A| domain.contains(input);
        let requires =
            |input: &A| self.requires.iter().any(|holds| !holds(input)).then_some("`requires` was false");
        // The defaults are much cheaper than a whole domain or an empty list of conditions.
        let mut function = Function::<A>::any_input();
        if self.domain.is_some() {
            function.draw = &draw_within;
            function.within = Some(&within);
        }
        if !self.requires.is_empty() {
            function.requires = Some(&requires);
        }
        let spec = &Spec {
            name: self.name,
            file: location.file(),
            line: location.line(),
            arguments: &[Argument {
                name: "input",
                prefix: "&",
                limit: if self.domain.is_some() { Limit::Redrawn } else { Limit::None },
            }],
            has_domains: self.domain.is_some(),
            paired,
            options: self.options,
            ..Spec::PLAIN
        };
        let check = Check { property: &WithBody(&function, body, None), spec, claim, custom: None };
        supervise::run_in_place(&check, &self.setup(spec, claim), watch, &|describe| {
            let draw = |draws: &mut Draws| draws.within(shared_domain.unwrap_or(&Whole));
            let function = Function { draw: &draw, ..Function::any_input() };
            describe(&WithBody(&function, &|_, trial, _, _| trial.calling(Phase::Source), None));
        })
    }

    fn setup(&self, spec: &Spec<'_>, claim: &Claim<'_>) -> TestSetup {
        let settings = Settings::get();
        let test = claim.text.replace(" + ", "_").replace(|c: char| !c.is_alphanumeric(), "_");
        let regressions =
            |file| Regressions::new(&storage::package(None), file, spec.arguments, &test, settings.save);
        TestSetup {
            name: TestSetup::name_of_thread().unwrap_or_default(),
            seed: self.seed.unwrap_or_else(|| settings.seed()),
            id: None,
            regressions: self.regressions.clone().map(regressions),
            driver: Driver::ORDINARY,
        }
    }
}

fn unshared<A: Input>(input: &A) -> A {
    A::decode(&input.encode()).unwrap_or_else(|| input.clone())
}

impl<A: Input> Function<'_, A> {
    /// A function of one argument, which may have any value.
    fn any_input() -> Self {
        let has_cells = Survey::of::<A>().has_cells;
        Self {
            draw: &Draws::any,
            copy: if has_cells { &unshared } else { &A::clone },
            has_cells,
            views: &|input, found| found(View::Input(input)),
            within: None,
            is_constrained: A::CONSTRAINED,
            is_real: false,
            aligned: &|_| true,
            code: None,
            requires: None,
            notes: &|_, _, _| {},
        }
    }
}

impl<A, O> Debug for Subject<'_, A, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subject").field("name", &self.name).finish_non_exhaustive()
    }
}
