//! Running one case.

use super::{
    Activity, Claim, Expectation, Mode, Monitor, Recipe, Spec, StatedTolerance, Stop, Trial, Vacuity,
};
use crate::draw::{Chooser, Hints};
use crate::support::stable_hash;
use crate::value::Case;

/// A claim in a form that can be tried on a case. Functions and sequences each implement it.
pub(crate) trait Property {
    /// Takes its values from the trial's draws. It returns a panic as a [`Stop`], and never unwinds.
    fn run(&self, trial: &mut Trial) -> Result<(), Stop>;
}

/// Runs the cases of one claim.
#[derive(Clone, Copy)]
pub(crate) struct Runner<'a> {
    property: &'a dyn Property,
    pub(crate) spec: &'a Spec<'a>,
    pub(crate) claim: &'a Claim<'a>,
    pub(crate) hints: Hints,
    /// The seed, mixed with the claim so that a function's tests do not all see the same sources.
    pub(super) stream: u64,
    /// Whether the source is that of a real call, so that no others can be drawn.
    pub(crate) is_real: bool,
    pub(crate) monitor: Option<Monitor>,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(property: &'a dyn Property, spec: &'a Spec, claim: &'a Claim, seed: u64) -> Self {
        let hints = Hints {
            constants: spec.constants,
            paired: spec.paired,
            narrow: !spec.options.extremes && !(spec.checks_overflow)(),
            extremes: spec.options.extremes,
            even: spec.options.adaptive,
        };
        let stream = stable_hash(seed, claim.text);
        Self { property, spec, claim, hints, stream, is_real: false, monitor: None }
    }

    pub(crate) fn is_sequence(&self) -> bool {
        matches!(self.claim.expectation, Expectation::Sequences { .. })
    }

    /// Runs a case on the side: it does not count towards what the test has checked.
    pub(crate) fn run(&self, recipe: &Recipe, mode: Mode) -> Trial {
        let mut trial = self.new_trial();
        self.run_in(&mut trial, recipe, mode, Vacuity::DONE);
        trial
    }

    /// Runs exactly this case again.
    pub(crate) fn replay(&self, case: &Case, mode: Mode) -> Trial {
        self.run(&Recipe::replay(case), mode)
    }

    pub(super) fn new_trial(&self) -> Trial {
        let mut trial = Trial::new(Chooser::simplest(), Mode::FAST);
        trial.tolerance = self.spec.options.tolerance;
        trial.is_adaptive = self.spec.options.adaptive;
        trial.is_contract = matches!(self.claim.expectation, Expectation::Contract);
        trial.monitor = self.monitor;
        trial
    }

    /// Runs a case by reusing an earlier trial, as making and dropping one is a large part of a cheap case's cost.
    #[inline]
    pub(super) fn run_in(&self, trial: &mut Trial, recipe: &Recipe, mode: Mode, vacuity: Vacuity) {
        trial.restart(mode, vacuity);
        trial.draws.chooser.begin(&recipe.choices, self.stream, self.hints);
        trial.draws.chooser.recording = mode.record || mode.keeps_source;
        if let Some(given) = &recipe.given {
            trial.draws.play_arguments(given.clone());
            trial.given_operands.clone_from(&given.operands);
        }
        if let Some(monitor) = &self.monitor {
            monitor.begin(recipe, mode.ignores_domains);
        }
        let result = match trial.tolerance {
            None => self.property.run(trial),
            stated => {
                let _for_close = StatedTolerance::set(stated);
                self.property.run(trial)
            }
        };
        if let Err(stop) = result {
            // A draw that has no value to return unwinds.
            let gave_up = trial.draws.chooser.rejected.filter(|_| matches!(stop, Stop::Panic(_)));
            trial.stop = Some(gave_up.map_or(stop, Stop::skip));
        }
        trial.trace(false);
        if let Some(monitor) = &self.monitor {
            monitor.enter(Activity::Idle);
        }
    }
}
