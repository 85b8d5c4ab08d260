//! Checking a function, whether it has `#[metamorphic]` or is a [`Subject`].
//!
//! This is the only part of a test that is generic over the arguments. [`Function`] draws them and says whether they
//! are legal, and a [`Body`] does the rest of one case. Both front ends write their bodies with [`relation_body`].

mod relation;
mod subject;

pub use relation::{Contract, Relation};
pub use subject::Subject;

use std::cell::Cell;

use super::{Check, Request, Wanted};
use crate::engine::{Activity, Claim, Phase, Property, Spec, Stop, Trial};
use crate::input::{Draws, Skip, View, values_of};
use crate::support::catch;

/// The order in which one case of a relation is checked. Each part is a list of statements, and not a closure, so that
/// outputs can borrow from the arguments that were lent for their call.
#[doc(hidden)]
#[macro_export]
macro_rules! __relation_body {
    (
        $function:ident, $trial:ident, $source:ident, $follow_up:ident;
        steps { $($steps:tt)* }
        guard { $($guard:tt)* }
        calls { $($calls:tt)* }
        expectation { $($expectation:tt)* }
    ) => {{
        $($steps)*
        $trial.phase = $crate::__private::Phase::Guard;
        $($guard)*
        $function.admit($trial, $source, $follow_up)?;
        $($calls)*
        $trial.phase = $crate::__private::Phase::Expectation;
        $($expectation)*
        ::core::result::Result::Ok(())
    }};
}
pub use __relation_body as relation_body;

/// Tries a guard before a step that it is to protect. The result is `false` if it panicked, as it may rely on the step
/// to discard some inputs. It must then be evaluated again after the steps.
#[inline(always)]
pub fn holds_early(guard: &mut dyn FnMut() -> Result<(), Stop>) -> Result<bool, Stop> {
    match catch(guard) {
        Ok(Ok(())) => Ok(true),
        Ok(Err(stop)) => Err(stop),
        Err(_) => Ok(false),
    }
}

/// Checks one case of one claim, given a legal source. A relation leaves its follow-up in the `Option`.
pub type Body<'a, A> = dyn Fn(&Function<'_, A>, &mut Trial, &mut A, &mut Option<A>) -> Result<(), Stop> + 'a;

type Requires<'a, A> = dyn Fn(&A) -> Option<&'static str> + 'a;

type NotesOf<'a, A> = dyn Fn(&Function<'_, A>, &mut Trial, &A) + 'a;

type ViewsOf<'a, A> = dyn Fn(&mut A, &mut dyn FnMut(View<'_>)) + 'a;

/// What all claims of a function share. `A` holds the stored forms of its arguments.
pub struct Function<'a, A> {
    /// Draws the arguments from their domains.
    pub draw: &'a dyn Fn(&mut Draws) -> Result<A, Skip>,
    /// Copies the arguments, as a follow-up begins as a copy of its source.
    pub copy: &'a dyn Fn(&A) -> A,
    /// Whether a call can change the arguments through a shared reference. `copy` then shares nothing with its original.
    pub has_cells: bool,
    /// Calls the given closure with each argument.
    pub views: &'a ViewsOf<'a, A>,
    /// Whether the arguments lie in their ranges and, unless the call is real, match their regexes.
    pub within: Option<&'a dyn Fn(&A) -> bool>,
    /// Whether the type of an argument may have conditions, which a follow-up could break.
    pub is_constrained: bool,
    /// Whether the source is that of a real call. Its follow-ups must then lie `within` too.
    pub is_real: bool,
    /// Whether the collections of tuple targets have equal lengths.
    pub aligned: &'a dyn Fn(&mut A) -> bool,
    /// Writes the call as Rust. It exists only in the builds for the subcommand's searches.
    pub code: Option<&'a dyn Fn(&A) -> String>,
    /// The reason to discard an input, if it breaks a `requires`.
    pub requires: Option<&'a Requires<'a, A>>,
    /// Evaluates each `label` and `cover` for a source.
    pub notes: &'a NotesOf<'a, A>,
}

impl<A> Function<'_, A> {
    /// Hands one claim to the request.
    pub fn serve(&self, request: &mut Request<'_>, spec: &Spec<'_>, claim: &Claim<'_>, body: &Body<'_, A>)
    where
        A: 'static,
    {
        let real = match request.wanted {
            Wanted::Test(_) | Wanted::Descriptions => None,
            Wanted::RealCall(arguments) => match arguments.downcast_ref() {
                None => return,
                arguments => arguments,
            },
        };
        request.serve(&Check { property: &WithBody(self, body, real), spec, claim, custom: None });
    }

    /// Begins the follow-up as a copy of the source.
    #[inline(always)]
    pub fn follow<'f>(&self, source: &A, follow_up: &'f mut Option<A>) -> &'f mut A {
        follow_up.insert((self.copy)(source))
    }

    /// A copy for one call, if the call could change the input itself.
    #[inline(always)]
    pub fn for_call(&self, input: &A) -> Option<A> {
        if self.has_cells { Some((self.copy)(input)) } else { None }
    }

    /// Call this after each step.
    #[inline(always)]
    pub fn stepped(&self, trial: &mut Trial, follow_up: &mut A) {
        if !trial.vacuity.is_done() {
            trial.stepped(&mut |found| (self.views)(follow_up, found));
        }
    }

    /// Returns an error if the finished follow-up is not legal.
    pub fn admit(&self, trial: &mut Trial, source: &mut A, follow_up: &mut A) -> Result<(), Stop> {
        trial.phase = Phase::Requires;
        if trial.mode.nudge.is_some() {
            self.nudge(trial, 0, source)?;
            self.nudge(trial, 1, follow_up)?;
        }
        if self.is_constrained || trial.mode.record || trial.mode.follow_up {
            trial.made_follow_up(&mut |found| (self.views)(follow_up, found))?;
        }
        if self.is_real && !self.is_within(follow_up) {
            return Err(Stop::skip("the follow-up left a stated range"));
        }
        match self.requires {
            Some(requires) if requires(follow_up).is_some() => {
                Err(Stop::skip("the follow-up broke a `requires`"))
            }
            _ => Ok(()),
        }
    }

    #[inline(always)]
    pub(crate) fn is_within(&self, input: &A) -> bool {
        if let Some(within) = self.within { within(input) } else { true }
    }

    /// Applies the mode's nudge, if it has one, and checks `requires` on the result.
    fn nudge(&self, trial: &mut Trial, side: usize, input: &mut A) -> Result<(), Stop> {
        if let Some(nudge) = trial.mode.nudge {
            trial.evidence().exaggeration[side] = nudge.apply(&mut |found| (self.views)(input, found))?;
        }
        self.require(input)
    }

    #[inline(always)]
    fn require(&self, input: &A) -> Result<(), Stop> {
        if let Some(requires) = self.requires
            && let Some(reason) = requires(input)
        {
            return Err(Stop::skip(reason));
        }
        Ok(())
    }
}

/// One claim of a function, and the arguments of a real call, which are the source of each case that is given none.
pub(crate) struct WithBody<'a, A>(
    pub(crate) &'a Function<'a, A>,
    pub(crate) &'a Body<'a, A>,
    pub(crate) Option<&'a Cell<Option<A>>>,
);

impl<A> Property for WithBody<'_, A> {
    fn run(&self, trial: &mut Trial) -> Result<(), Stop> {
        let Self(function, body, mut real) = *self;
        // The inputs outlive a panic, to be looked at afterwards.
        let (mut source, mut follow_up) = (None, None);
        match real {
            Some(_) if trial.draws.is_strict() => real = None,
            Some(arguments) => source = arguments.take(),
            None => {}
        }
        let result = catch(&mut || {
            #[allow(clippy::redundant_pattern_matching, reason = "unoptimised, `is_none` is a call")]
            if let None = real {
                match (function.draw)(&mut trial.draws) {
                    Ok(drawn) => source = Some(drawn),
                    Err(skip) => return Err(Stop::Skip(skip)),
                }
            }
            let Some(source) = &mut source else { unreachable!() };
            if !trial.mode.ignores_domains && !function.is_within(source) {
                return Err(Stop::Skip(Skip::OUTSIDE_DOMAIN));
            }
            if trial.mode.only_draws {
                trial.evidence().case.arguments = trial.draws.take_recorded();
                trial.enter(Activity::Clause)?;
                return function.require(source).and(Err(Stop::CUT_SHORT));
            }
            if let (true, Some(code)) = (trial.mode.record, function.code) {
                trial.evidence().code = Some(code(source));
            }
            trial.drew_source(&mut |found| (function.views)(source, found))?;
            if let (true, Some(_)) = (trial.mode.record, real) {
                trial.evidence().case.arguments = values_of(&mut |found| (function.views)(source, found));
            }
            trial.enter(Activity::Clause)?;
            // A relation nudges its source only after the steps, so that they draw what they drew before.
            if trial.is_contract {
                function.nudge(trial, 0, source)?;
            } else if function.requires.is_some() {
                function.require(source)?;
            }
            trial.phase = Phase::Step;
            body(function, trial, source, &mut follow_up)
        });
        if trial.notes.has_clauses
            && let (Ok(Ok(()) | Err(Stop::Mismatch)), Some(source)) = (&result, &source)
        {
            (function.notes)(function, trial, source);
        }
        if trial.mode.record {
            trial.evidence().case.operands = trial.draws.take_recorded();
        }
        // The input that a failure is blamed on may have left the domain.
        let (input, must_align) = match (&result, trial.phase) {
            (Ok(Err(Stop::Mismatch | Stop::Rejected)), _) if trial.mode.record => {
                (follow_up.as_mut().or(source.as_mut()), false)
            }
            (Err(_), Phase::Source) => (source.as_mut(), true),
            (Err(_), Phase::FollowUp) => (follow_up.as_mut(), true),
            _ => (None, false),
        };
        if let Some(input) = input {
            let fits = catch(&mut || function.is_within(input) && (!must_align || (function.aligned)(input)));
            trial.evidence().left_domain = !fits.unwrap_or(false);
        }
        if let Some(arguments) = real {
            arguments.set(source);
        }
        match result {
            Ok(result) => result,
            Err(panic) => Err(Stop::Panic(panic)),
        }
    }
}
