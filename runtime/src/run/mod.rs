//! The second stage: running a case. Also the loop that drives all five stages.
//!
//! Only [`Function`] is generic, over the tuple of arguments. The rest sees a [`Property`].

mod budget;
mod check;
mod compare;
mod coverage;
mod findings;
mod function;
mod nudge;
mod panics;
mod request;
mod settings;
mod spec;
mod task;
mod trial;

pub(crate) use check::Check;
pub use compare::{bounded, same};
pub(crate) use coverage::exported;
pub(crate) use findings::{Finding, GLANCE, SHRINK_TIME};
pub use function::{Body, Function, View};
pub(crate) use nudge::Nudge;
pub(crate) use panics::{Panic, catch, is_in_case};
pub(crate) use request::Job;
pub use request::{Checks, Request, Test};
pub(crate) use settings::{RuntimeMode, Settings};
pub use spec::{Argument, Claim, Comparison, Expectation, Options, Overflow, Spec, checks_overflow};
pub(crate) use task::Task;
pub(crate) use trial::{Evidence, Mode, Outcome, Progress, Shown};
pub use trial::{Phase, Stop, Trial};

use crate::discover::Plan;
use crate::generate::{Draws, Hints, Recipe, Source};
use crate::report::Report;
use crate::supervise::{Activity, Watch};
use crate::symbolic::{FIRST_TAPE, Tapes};
use crate::value::Case;

/// Something that can be tried on a case.
pub(crate) trait Property {
    /// Takes its values from the trial's draws, and leaves the outcome there. It does not unwind.
    fn run(&self, trial: &mut Trial);

    /// What to try, if this is no claim but a search for some.
    fn plan(&self) -> Option<&Plan> {
        None
    }

    /// For a sequence, the most calls.
    fn steps(&self) -> Option<usize> {
        None
    }

    /// Adds what it has counted over all cases. `warn` words a warning.
    fn add_to(&self, _report: &mut Report, _warn: &dyn Fn(&str) -> String) {}
}

/// Runs the cases of one test.
pub(crate) struct Runner<'a> {
    pub(super) property: &'a dyn Property,
    pub(crate) spec: &'a Spec<'a>,
    pub(crate) claim: &'a Claim<'a>,
    pub(crate) hints: Hints,
    /// The seed, mixed with the claim so that a function's tests do not all see the same sources.
    stream: u64,
    /// Whether the cases are real calls, for which no domain is known.
    pub(crate) real: bool,
    pub(crate) watch: Option<&'static Watch>,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(
        property: &'a dyn Property,
        spec: &'a Spec<'a>,
        claim: &'a Claim<'a>,
        seed: u64,
    ) -> Self {
        let checks_overflow = (spec.checks_overflow)();
        let hints = Hints {
            constants: spec.constants,
            paired: spec.paired,
            narrow: !checks_overflow,
            even: spec.options.adaptive,
        };
        Self { property, spec, claim, hints, stream: stable_hash(seed, claim.text), real: false, watch: None }
    }

    /// Its draws are fixed, so that a call gets the same verdict in each run.
    pub(crate) fn for_real_calls(
        property: &'a dyn Property,
        spec: &'a Spec<'a>,
        claim: &'a Claim<'a>,
    ) -> Self {
        Self { real: true, ..Self::new(property, spec, claim, 0) }
    }

    pub(crate) fn run(&self, recipe: &Recipe, mode: Mode, progress: Progress) -> Trial {
        let mut trial = self.trial(Source::simplest(), mode, progress);
        self.run_in(&mut trial, recipe, mode, progress);
        trial
    }

    /// A trial that has yet to run.
    pub(crate) fn trial(&self, source: Source, mode: Mode, progress: Progress) -> Trial {
        let mut trial = Trial::new(Draws::new(source), mode, progress, self.spec.options.tolerance);
        trial.is_adaptive = self.spec.options.adaptive;
        trial.is_contract = matches!(self.claim.expectation, Expectation::Contract);
        trial.meant = compare::Meant::by(self.claim.expectation);
        trial.watch = self.watch;
        trial
    }

    /// Like `run`, in the place of an earlier trial: making and dropping one is a good part of a cheap case.
    pub(crate) fn run_in(&self, trial: &mut Trial, recipe: &Recipe, mode: Mode, progress: Progress) {
        trial.restart(mode, progress);
        let source = &mut trial.draws.source;
        match recipe.index {
            Some(index @ FIRST_TAPE..) => {
                *source = Tapes::get().expect("only a tape has such a number").source(index, self.hints);
            }
            Some(round) if recipe.foreign => *source = Source::sweeping(self.stream, round, self.hints),
            Some(index) => source.restart(self.stream, index, self.hints),
            None => *source = Source::simplest(),
        }
        source.recording = mode.record;
        if let Some(given) = &recipe.given {
            trial.draws.play(given.arguments.clone(), true);
            trial.given_operands.clone_from(&given.operands);
        }
        if let Some(watch) = self.watch {
            watch.begin(recipe);
            watch.enter(Activity::Drawing);
        }
        self.property.run(trial);
        if mode.traced {
            crate::guided::listen(false);
        }
        if let Some(watch) = self.watch {
            watch.enter(Activity::Idle);
        }
    }

    pub(crate) fn steps(&self) -> Option<usize> {
        self.property.steps()
    }

    pub(crate) fn is_sequence(&self) -> bool {
        matches!(self.claim.expectation, Expectation::Sequences)
    }

    /// Runs exactly this case again.
    pub(crate) fn replay(&self, case: &Case, mode: Mode) -> Trial {
        self.run(&Recipe { foreign: mode.unbounded, ..Recipe::replay(case) }, mode, Progress::DONE)
    }
}

/// FNV-1a, which unlike the hashers of `std` is the same everywhere and for ever.
pub fn stable_hash(seed: u64, text: &str) -> u64 {
    seed.to_le_bytes()
        .iter()
        .chain(text.as_bytes())
        .fold(0xCBF2_9CE4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3))
}
