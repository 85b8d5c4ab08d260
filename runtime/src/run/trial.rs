//! One run of one case: what it is asked to note, and what came of it.

use std::fmt::Debug;

use super::compare::Meant;
use super::{Claim, Expectation, Nudge, Panic};
use crate::generate::Draws;
use crate::relations::Skip;
use crate::sequences::Script;
use crate::supervise::{Activity, Watch};
use crate::symbolic;
use crate::value::{Case, Value};

/// Whose code is running. It decides what a panic means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// The domain of an argument.
    Domain,
    /// A `requires`.
    Requires,
    /// A step, or its operand.
    Step,
    /// A guard.
    Guard,
    /// The function, on the source.
    Source,
    /// The function, on the follow-up.
    FollowUp,
    /// An expectation.
    Expectation,
    /// The `ensures` with this text.
    Ensures(&'static str),
    /// An invariant, after a call of this method.
    Invariant(&'static str),
    /// This law of a standard trait.
    Law(&'static str),
    /// These properties of a learned model, one a line.
    Model(&'static str),
}

/// Why a case ended without holding.
#[derive(Clone, Copy, Debug)]
pub enum Stop {
    /// It was not checked.
    Skip(Skip),
    /// The outputs do not compare as they should. Rounding may yet excuse that.
    Mismatch,
    /// A closure or an `ensures` was false.
    Rejected,
}

impl Stop {
    /// The guard was false.
    pub const GUARD: Self = Self::Skip(Skip("the guard was false"));
}

pub(super) const STOPPED: Skip = Skip("the case was only to be described");

impl From<Skip> for Stop {
    fn from(skip: Skip) -> Self {
        Self::Skip(skip)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Outcome {
    Held,
    Stopped(Stop),
    Panicked(Panic),
}

/// What a trial notes beside its outcome. A passing case needs none of it.
#[derive(Clone, Copy, Debug)]
#[allow(clippy::struct_excessive_bools, reason = "these are independent switches")]
pub(crate) struct Mode {
    /// The case as values, and its inputs as text.
    pub(crate) record: bool,
    /// The outputs as text.
    pub(crate) outputs: bool,
    /// The follow-up as values.
    pub(crate) follow_up: bool,
    /// Whether given arguments may lie outside their stated domains.
    pub(crate) unbounded: bool,
    /// Whether what the function executes is traced.
    pub(crate) traced: bool,
    /// Whether the case is only drawn, and checked for being legal.
    pub(crate) peek: bool,
    pub(crate) nudge: Option<Nudge>,
    /// Ends the case before this activity, which is known to hang or crash.
    pub(crate) stop_at: Option<Activity>,
    /// Ends a sequence before the call with this number, likewise.
    pub(crate) stop_call: Option<u64>,
}

impl Mode {
    pub(crate) const FAST: Self = Self {
        record: false,
        outputs: false,
        follow_up: false,
        unbounded: false,
        traced: false,
        peek: false,
        nudge: None,
        stop_at: None,
        stop_call: None,
    };
    /// For a case that is known to be legal.
    pub(crate) const OUTPUTS: Self = Self { outputs: true, unbounded: true, ..Self::FAST };
    pub(crate) const PEEK: Self = Self { record: true, peek: true, ..Self::FAST };
    pub(crate) const FULL: Self = Self { record: true, outputs: true, ..Self::FAST };
}

/// What the passing cases have shown so far. Until all of it is, each case looks for it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Progress {
    /// A bit for each step that has not yet changed an input.
    pub(crate) idle_steps: u64,
    /// Whether a follow-up has differed from its source.
    pub(crate) changed: bool,
    /// Whether such a case had an output worth comparing.
    pub(crate) compared: bool,
    /// Whether an `ensures` has seen an output other than `None` or an `Err`, once it has seen any. A test is done
    /// without that.
    pub(crate) answered: Option<bool>,
}

impl Progress {
    pub(crate) const DONE: Self = Self { idle_steps: 0, changed: true, compared: true, answered: Some(true) };

    /// Before the first case of a claim.
    pub(crate) fn start(claim: &Claim<'_>) -> Self {
        match claim.expectation {
            Expectation::Contract => Self { answered: None, ..Self::DONE },
            Expectation::Sequences => Self::DONE,
            _ => Self {
                idle_steps: u64::MAX >> (64 - claim.steps.len().clamp(1, 64)),
                changed: false,
                compared: false,
                ..Self::DONE
            },
        }
    }

    /// After a case has passed. What a closure has judged cannot be seen, so any output counts.
    #[inline(always)]
    pub(crate) fn settled(self, claim: &Claim<'_>) -> Self {
        let is_judged = matches!(claim.expectation, Expectation::Closure(_) | Expectation::Discover);
        Self { compared: self.compared || (self.changed && is_judged), ..self }
    }

    #[inline(always)]
    pub(crate) fn is_done(self) -> bool {
        self.idle_steps == 0 && self.compared
    }
}

/// An output as text.
#[derive(Clone, Debug)]
pub(crate) struct Shown {
    pub(crate) text: String,
    /// The same with floats written out in full, which tells an `f32` from an `f64`.
    pub(crate) exact: Option<String>,
    /// Whether the type's name says that its floats are `f32`.
    pub(crate) single: bool,
}

/// What a trial noted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Evidence {
    pub(crate) case: Case,
    pub(crate) source: Vec<String>,
    pub(crate) follow_up: Option<Vec<String>>,
    pub(crate) follow_up_values: Option<Vec<Value>>,
    pub(crate) operands: Vec<(&'static str, String)>,
    /// The sides of an `ensures` that is a comparison, and their values.
    pub(crate) terms: Vec<(&'static str, String)>,
    pub(crate) out: Option<String>,
    pub(crate) new: Option<String>,
    /// What was expected, and the follow-up's output.
    pub(crate) sides: Option<[Shown; 2]>,
    /// The input of the call that failed lay outside a stated range, or had unequal lengths.
    pub(crate) strayed: bool,
    /// By how much the nudge of source and follow-up exceeds a real rounding error.
    pub(crate) exaggeration: [f64; 2],
    /// The call on the source as Rust, in the build that can write it.
    pub(crate) code: Option<String>,
    /// The calls of a sequence.
    pub(crate) script: Option<Script>,
}

/// The state of one run of one case. Generated code reports to it.
#[derive(Debug)]
pub struct Trial {
    /// Where arguments and operands come from.
    pub draws: Draws,
    /// Whose code is running.
    pub phase: Phase,
    pub(crate) mode: Mode,
    pub(crate) outcome: Outcome,
    pub(crate) progress: Progress,
    pub(super) is_contract: bool,
    pub(super) meant: Meant,
    pub(crate) is_adaptive: bool,
    pub(super) given_operands: Vec<Value>,
    /// While `progress` is not done: the source, and the input after each step so far.
    pub(super) snapshots: Vec<Vec<Value>>,
    pub(super) changed: bool,
    pub(super) watch: Option<&'static Watch>,
    /// How many calls a sequence has begun.
    calls: u64,
    pub(super) tolerance: Option<f64>,
    evidence: Option<Box<Evidence>>,
}

impl Trial {
    pub(crate) fn new(draws: Draws, mode: Mode, progress: Progress, tolerance: Option<f64>) -> Self {
        Self {
            draws,
            phase: Phase::Domain,
            mode,
            outcome: Outcome::Held,
            progress,
            is_contract: false,
            meant: Meant::Values,
            is_adaptive: false,
            given_operands: Vec::new(),
            snapshots: Vec::new(),
            changed: false,
            watch: None,
            calls: 0,
            tolerance,
            evidence: None,
        }
    }

    /// Makes it ready for another case of its test, whose source it must be given.
    #[inline(always)]
    pub(super) fn restart(&mut self, mode: Mode, progress: Progress) {
        self.draws.restart();
        (self.phase, self.mode, self.progress) = (Phase::Domain, mode, progress);
        (self.changed, self.calls) = (false, 0);
        if !matches!(self.outcome, Outcome::Held) {
            self.outcome = Outcome::Held;
        }
        if self.evidence.is_some() || !self.snapshots.is_empty() || !self.given_operands.is_empty() {
            (self.evidence, self.snapshots, self.given_operands) = (None, Vec::new(), Vec::new());
        }
    }

    pub(crate) fn evidence(&mut self) -> &mut Evidence {
        self.evidence.get_or_insert_default()
    }

    /// Says what runs next.
    #[inline(always)]
    pub(super) fn enter(&self, activity: Activity) -> Result<(), Stop> {
        if let Some(watch) = self.watch {
            watch.enter(activity);
        }
        match self.mode.stop_at {
            Some(stop_at) if stop_at == activity => Err(Stop::Skip(STOPPED)),
            _ => Ok(()),
        }
    }

    /// Says whether the code that runs next is under test, to whoever follows its branches.
    #[inline(always)]
    pub(crate) fn listen(&self, is_on: bool) {
        if self.mode.traced {
            crate::guided::listen(is_on);
        } else if self.draws.source.is_symbolic {
            symbolic::listen(is_on);
        }
    }

    /// Whether the case got as far as it was to go.
    pub(crate) fn was_stopped(&self) -> bool {
        matches!(self.outcome, Outcome::Stopped(Stop::Skip(STOPPED)))
    }

    /// To be called before the function is, on the source or the follow-up.
    ///
    /// # Errors
    /// If the case is only to be described.
    pub fn calling(&mut self, phase: Phase) -> Result<(), Stop> {
        self.phase = phase;
        self.listen(true);
        self.enter(if let Phase::Source = phase { Activity::Source } else { Activity::FollowUp })
    }

    /// The same for the next call of a sequence.
    pub(crate) fn calling_next(&mut self) -> Result<(), Stop> {
        self.calls += 1;
        if let Some(watch) = self.watch {
            watch.count_calls(self.calls);
        }
        match self.mode.stop_call {
            Some(last) if self.calls >= last => Err(Stop::Skip(STOPPED)),
            _ => self.calling(Phase::Source),
        }
    }

    /// Turns from the calls of a sequence to the operands that follow them.
    pub(crate) fn begin_operands(&mut self, again: Option<&[Value]>) {
        symbolic::end_arguments();
        self.draws.begin_call(again.or(Some(&self.given_operands)));
    }

    /// Notes the value of a named operand.
    #[inline(always)]
    pub fn operand(&mut self, name: &'static str, value: Option<&dyn Debug>) {
        if self.mode.record {
            self.evidence().operands.push((name, value.map_or("_".to_owned(), |value| format!("{value:?}"))));
        }
    }

    /// Notes the value of one side of an `ensures`.
    #[inline(always)]
    pub fn term(&mut self, text: &'static str, value: Option<&dyn Debug>) {
        if self.mode.record
            && let Some(value) = value
        {
            self.evidence().terms.push((text, format!("{value:?}")));
        }
    }

    /// Notes what the function returned in the current phase.
    #[inline(always)]
    pub fn returned(&mut self, output: Option<&dyn Debug>) {
        self.listen(false);
        if let Some(watch) = self.watch {
            watch.enter(Activity::Clause);
        }
        if self.mode.outputs && output.is_some() {
            let text = output.map(|output| format!("{output:?}"));
            if self.phase == Phase::Source { self.evidence().out = text } else { self.evidence().new = text }
        }
    }
}
