//! The typed side of a test: drawing arguments, and deciding whether an input is legal.

use std::fmt::Debug;

use super::trial::STOPPED;
use super::{
    Check, Claim, Expectation, Outcome, Phase, Property, Request, Settings, Spec, Stop, Trial, catch,
};
use crate::discover::{Discovery, Plan};
use crate::generate::Draws;
use crate::input::{Input, NumberMap};
use crate::relations::Skip;
use crate::report::Report;
use crate::supervise::Activity;
use crate::value::{Sample, Value};

/// An `Input` whose type has been forgotten.
pub trait AnyInput: Debug {
    /// As in `Input`.
    fn encoded(&self) -> Value;
    /// As in `Input`.
    fn mapped(&mut self, map: &mut NumberMap<'_>) -> bool;
    /// As in `Input`.
    fn legal(&self) -> bool;
}

impl<T: Input> AnyInput for T {
    fn encoded(&self) -> Value {
        self.encode()
    }

    fn mapped(&mut self, map: &mut NumberMap<'_>) -> bool {
        self.map_numbers(map)
    }

    fn legal(&self) -> bool {
        !T::CONSTRAINED || self.is_legal()
    }
}

/// One argument, with what its type allows.
#[derive(Debug)]
pub enum View<'a> {
    /// Anything.
    Input(&'a mut dyn AnyInput),
    /// Only printing: its type has a strategy and nothing more.
    Opaque(&'a dyn Debug),
}

/// Hands over each argument of one input.
pub(super) type Views<'a> = dyn FnMut(&mut dyn FnMut(View<'_>)) + 'a;

type ViewsOf<'a, A> = dyn Fn(&mut A, &mut dyn FnMut(View<'_>)) + 'a;

/// Derives the follow-up from the source, if the claim has one; then calls the function, and judges.
pub type Body<'a, A> = dyn Fn(&Function<'_, A>, &mut Trial, &mut A, &mut Option<A>) -> Result<(), Stop> + 'a;

/// What all tests of a function share. `A` is the tuple of its arguments in their owned forms.
pub struct Function<'a, A> {
    /// Draws the arguments from their domains.
    pub draw: &'a dyn Fn(&mut Draws) -> Result<A, Skip>,
    /// Copies them.
    pub copy: &'a dyn Fn(&A) -> A,
    /// Hands over each of them.
    pub views: &'a ViewsOf<'a, A>,
    /// Whether the arguments lie in their ranges and match their regexes.
    pub within: &'a dyn Fn(&A) -> bool,
    /// Whether the collections of tuple targets have equal lengths.
    pub aligned: &'a dyn Fn(&mut A) -> bool,
    /// Writes the call as Rust. Only the builds of the subcommand's searches have it.
    pub code: Option<&'a dyn Fn(&A) -> String>,
    /// Which `requires` is false, if any.
    pub requires: &'a dyn Fn(&A) -> Option<&'static str>,
}

impl<A> Debug for Function<'_, A> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Function").finish_non_exhaustive()
    }
}

impl<A> Function<'_, A> {
    /// Does for one claim what is requested.
    pub fn serve(&self, request: &mut Request<'_>, spec: &Spec<'_>, claim: &Claim<'_>, body: &Body<'_, A>) {
        request.serve(&Applied { function: self, body, plan: None }, spec, claim);
    }

    /// Does for `discover` what is requested.
    pub fn discover(
        &self,
        request: &mut Request<'_>,
        spec: &Spec<'_>,
        discovery: &Discovery<A>,
        body: &Body<'_, A>,
    ) {
        let claim = Claim { text: "discover", steps: &[], expectation: Expectation::Discover };
        request.serve(&Applied { function: self, body, plan: Some(&discovery.plan) }, spec, &claim);
    }

    pub(crate) fn values(&self, input: &mut A) -> Vec<Value> {
        values(&mut |found| (self.views)(input, found))
    }

    /// Checks one claim of a `Subject`.
    pub(crate) fn check(&self, spec: &Spec<'_>, claim: &Claim<'_>, body: &Body<'_, A>) -> Report {
        let seed = spec.options.seed.unwrap_or_else(|| Settings::get().seed());
        Check::test(&Applied { function: self, body, plan: None }, spec, claim, seed, None)
    }

    /// Begins the follow-up as a copy of the source.
    #[inline(always)]
    pub fn follow<'f>(&self, source: &A, follow_up: &'f mut Option<A>) -> &'f mut A {
        follow_up.insert((self.copy)(source))
    }

    /// To be called after each step.
    #[inline(always)]
    pub fn stepped(&self, trial: &mut Trial, follow_up: &mut A) {
        if !trial.progress.is_done() {
            note_step(trial, &mut |found| (self.views)(follow_up, found));
        }
    }

    /// To be called once the follow-up stands, and before the function is.
    ///
    /// # Errors
    /// If the follow-up is not legal.
    pub fn admit(&self, trial: &mut Trial, source: &mut A, follow_up: &mut A) -> Result<(), Stop> {
        trial.phase = Phase::Requires;
        if trial.mode.nudge.is_some() {
            self.nudge(trial, 0, source)?;
            self.nudge(trial, 1, follow_up)?;
        }
        note_follow_up(trial, &mut |found| (self.views)(follow_up, found))?;
        match (self.requires)(follow_up) {
            Some(_) => Err(Stop::Skip(Skip("the follow-up broke a `requires`"))),
            None => Ok(()),
        }
    }

    fn nudge(&self, trial: &mut Trial, side: usize, input: &mut A) -> Result<(), Stop> {
        if let Some(nudge) = trial.mode.nudge {
            trial.evidence().exaggeration[side] = nudge.apply(&mut |found| (self.views)(input, found))?;
        }
        self.require(input)
    }

    #[inline(always)]
    fn require(&self, input: &A) -> Result<(), Stop> {
        match (self.requires)(input) {
            Some(reason) => Err(Stop::Skip(Skip(reason))),
            None => Ok(()),
        }
    }
}

struct Applied<'a, A> {
    function: &'a Function<'a, A>,
    body: &'a Body<'a, A>,
    plan: Option<&'a Plan>,
}

impl<A> Property for Applied<'_, A> {
    fn plan(&self) -> Option<&Plan> {
        self.plan
    }

    fn run(&self, trial: &mut Trial) {
        let function = self.function;
        // The inputs outlive a panic, to be looked at afterwards.
        let (mut source, mut follow_up) = (None, None);
        let result = catch(&mut || {
            let drawn = match (function.draw)(&mut trial.draws) {
                Ok(drawn) => drawn,
                Err(skip) => return Err(Stop::Skip(skip)),
            };
            if !trial.mode.unbounded && !(function.within)(&drawn) {
                return Err(Stop::Skip(Skip("a value lay outside its domain")));
            }
            if trial.mode.peek {
                trial.evidence().case.arguments = trial.draws.take_recorded();
                return function.require(&drawn).and(Err(Stop::Skip(STOPPED)));
            }
            if let (true, Some(code)) = (trial.mode.record, function.code) {
                trial.evidence().code = Some(code(&drawn));
            }
            source = Some(drawn);
            let Some(source) = &mut source else { unreachable!() };
            note_source(trial, &mut |found| (function.views)(source, found));
            trial.enter(Activity::Clause)?;
            if trial.is_contract {
                function.nudge(trial, 0, source)?;
            } else {
                function.require(source)?;
            }
            trial.phase = Phase::Step;
            (self.body)(function, trial, source, &mut follow_up)
        });
        trial.outcome = match result {
            Ok(Ok(())) => Outcome::Held,
            Ok(Err(stop)) => {
                if trial.mode.record
                    && let (Stop::Mismatch | Stop::Rejected, Some(last)) = (stop, follow_up.or(source))
                {
                    trial.evidence().strayed = !catch(&mut || (function.within)(&last)).unwrap_or(false);
                }
                Outcome::Stopped(stop)
            }
            Err(panic) => {
                if let (Phase::Source, Some(input), _) | (Phase::FollowUp, _, Some(input)) =
                    (trial.phase, &mut source, &mut follow_up)
                {
                    let fits = catch(&mut || (function.within)(input) && (function.aligned)(input));
                    trial.evidence().strayed = !fits.unwrap_or(false);
                }
                Outcome::Panicked(panic)
            }
        };
        if trial.mode.record {
            trial.evidence().case.operands = trial.draws.take_recorded();
        }
    }
}

fn note_source(trial: &mut Trial, views: &mut Views<'_>) {
    if trial.mode.record {
        trial.evidence().case.arguments = trial.draws.take_recorded();
        trial.evidence().source = texts(views);
    }
    if !trial.progress.is_done() {
        trial.snapshots.push(values(views));
    }
    if trial.draws.source.is_symbolic {
        crate::symbolic::end_arguments();
    }
    if trial.draws.is_strict() {
        trial.draws.play(std::mem::take(&mut trial.given_operands), false);
    }
    trial.phase = Phase::Requires;
}

fn note_step(trial: &mut Trial, views: &mut Views<'_>) {
    let now = values(views);
    let step = trial.snapshots.len() - 1;
    if now != trial.snapshots[step] {
        trial.progress.idle_steps &= !(1 << step.min(63));
    }
    trial.changed = now != trial.snapshots[0];
    trial.snapshots.push(now);
}

fn note_follow_up(trial: &mut Trial, views: &mut Views<'_>) -> Result<(), Stop> {
    trial.progress.changed |= trial.changed;
    let mut legal = true;
    views(&mut |view| {
        if let View::Input(input) = view {
            legal &= input.legal();
        }
    });
    if !legal {
        return Err(Stop::Skip(Skip("the follow-up broke a condition of its type")));
    }
    if trial.mode.record {
        trial.evidence().follow_up = Some(texts(views));
    }
    if trial.mode.follow_up {
        trial.evidence().follow_up_values = Some(values(views));
    }
    Ok(())
}

fn texts(views: &mut Views<'_>) -> Vec<String> {
    let mut texts = Vec::new();
    views(&mut |view| match view {
        View::Input(input) => texts.push(format!("{input:?}")),
        View::Opaque(value) => texts.push(format!("{value:?}")),
    });
    texts
}

fn values(views: &mut Views<'_>) -> Vec<Value> {
    let mut values = Vec::new();
    views(&mut |view| match view {
        View::Input(input) => values.push(input.encoded()),
        View::Opaque(value) => {
            values.push(Value::Sample(Box::new(Sample { text: format!("{value:?}"), ..Sample::default() })));
        }
    });
    values
}
