//! One run of one case: what it is asked to record, and how it ended.

use std::fmt::Debug;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::nudge::Nudge;
use super::{Activity, CaseNotes, Content, Evidence, Monitor, Vacuity};
use crate::draw::Chooser;
use crate::input::{Draws, Skip, View, Views, texts_of, values_of};
use crate::support::Panic;
use crate::value::Value;

/// Whose code is running. It decides what a panic means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Domain,
    Requires,
    /// A step, or its operand.
    Step,
    Guard,
    /// The function, on the source.
    Source,
    /// The function, on the follow-up.
    FollowUp,
    Expectation,
    /// The `ensures` with this text.
    Ensures(&'static str),
    /// An invariant, after a call of this method.
    Invariant(&'static str),
    /// This law of a standard trait.
    Law(&'static str),
    /// The reference implementation of this method, or the comparison with it.
    Reference(&'static str),
    /// These properties of a learned model, one a line.
    Model(&'static str),
}

/// Why a case did not pass. Whether that is a failure is for the classifier to say.
#[derive(Clone, Debug)]
pub enum Stop {
    /// The case was not checked.
    Skip(Skip),
    /// The outputs do not compare as they should. Rounding may yet excuse that.
    Mismatch,
    /// A closure, an `ensures`, an invariant or a law was false.
    Rejected,
    Panic(Box<Panic>),
    // No single run gives the variants below: the classifier and the watchdog find them.
    /// The outputs of a random function have different distributions. The text says how.
    Distribution(Box<str>),
    /// One input gave these two results. The phase says which input.
    Flaky(Box<[String; 2]>),
    /// A call did not return within this time.
    Hang(Duration),
    /// The process ended. The text says how.
    Crash(CrashKind, Box<str>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(unix), allow(dead_code))]
pub enum CrashKind {
    /// Something called `exit`.
    Exit,
    /// A stack overflow, or another access to memory that is not there.
    BadAccess,
    Other,
}

impl Stop {
    pub const GUARD: Self = Self::Skip(Skip("the guard was false"));
    /// The trial ended where its mode told it to.
    pub(crate) const CUT_SHORT: Self = Self::Skip(CUT_SHORT);

    pub(crate) const fn skip(reason: &'static str) -> Self {
        Self::Skip(Skip(reason))
    }
}

const CUT_SHORT: Skip = Skip("the case was only to be described");

impl From<Skip> for Stop {
    fn from(skip: Skip) -> Self {
        Self::Skip(skip)
    }
}

/// How a case is run. Recording is slow, so a case runs as [`Mode::FAST`] first, and again if it did not pass.
#[derive(Clone, Copy, Debug)]
#[allow(clippy::struct_excessive_bools, reason = "these are independent switches")]
pub(crate) struct Mode {
    /// Records the case as values, and its inputs as text.
    pub(crate) record: bool,
    /// Records the outputs as text.
    pub(crate) outputs: bool,
    /// Records the follow-up as values.
    pub(crate) follow_up: bool,
    /// Notes the source as values.
    pub(crate) keeps_source: bool,
    /// Skips the case if its source has come up this often. It needs `keeps_source`, and 0 means never.
    pub(crate) max_repeats: u8,
    /// Notes the traits of the source's output, or of the state in which a sequence ends.
    pub(crate) reads_output: bool,
    /// Notes the values of the `label`s.
    pub(crate) labels: bool,
    /// Lets given arguments lie outside their domains.
    pub(crate) ignores_domains: bool,
    /// Compares outputs only exactly, and never looks into their text.
    pub(crate) exact: bool,
    /// Only draws the case, and checks that it is legal.
    pub(crate) only_draws: bool,
    /// Moves the inputs slightly before they are used.
    pub(crate) nudge: Option<Nudge>,
    /// Ends the case before this activity, which is known to hang or crash.
    pub(crate) stop_at: Option<Activity>,
    /// Ends a sequence before the call with this number, which is known to hang or crash.
    pub(crate) stop_call: Option<u64>,
    /// Is called with `true` when the code under test starts to run, and with `false` when it stops.
    pub(crate) tracer: Option<fn(bool)>,
}

impl Mode {
    pub(crate) const FAST: Self = Self {
        record: false,
        outputs: false,
        follow_up: false,
        keeps_source: false,
        max_repeats: 0,
        reads_output: false,
        labels: false,
        ignores_domains: false,
        exact: false,
        only_draws: false,
        nudge: None,
        stop_at: None,
        stop_call: None,
        tracer: None,
    };
    /// For a case that is known to be legal.
    pub(super) const OUTPUTS: Self = Self { outputs: true, ignores_domains: true, ..Self::FAST };
    pub(crate) const ONLY_DRAW: Self = Self { record: true, only_draws: true, ..Self::FAST };
    pub(crate) const FULL: Self = Self { record: true, outputs: true, ..Self::FAST };
}

/// The state of one run of one case. Generated code reports to it.
#[derive(Debug)]
pub struct Trial {
    pub draws: Draws,
    pub phase: Phase,
    pub(crate) mode: Mode,
    /// `None` if the claim held.
    pub(crate) stop: Option<Stop>,
    pub(crate) vacuity: Vacuity,
    pub notes: CaseNotes,
    pub(crate) is_contract: bool,
    pub(crate) is_adaptive: bool,
    pub(crate) monitor: Option<Monitor>,
    pub(crate) tolerance: Option<f64>,
    pub(super) given_operands: Vec<Value>,
    /// While `vacuity` is not done: the source, and the input after each step so far.
    snapshots: Vec<Vec<Value>>,
    /// How many calls a sequence has begun.
    calls: u64,
    evidence: Option<Box<Evidence>>,
}

impl Trial {
    pub(crate) fn new(chooser: Chooser, mode: Mode) -> Self {
        Self {
            draws: Draws::new(chooser),
            phase: Phase::Domain,
            mode,
            stop: None,
            vacuity: Vacuity::DONE,
            notes: CaseNotes::default(),
            is_contract: false,
            is_adaptive: false,
            monitor: None,
            tolerance: None,
            given_operands: Vec::new(),
            snapshots: Vec::new(),
            calls: 0,
            evidence: None,
        }
    }

    /// Forgets the last case, except for its chooser.
    #[inline(always)]
    pub(super) fn restart(&mut self, mode: Mode, vacuity: Vacuity) {
        self.draws.restart();
        self.phase = Phase::Domain;
        self.mode = mode;
        self.vacuity = vacuity;
        self.calls = 0;
        if self.notes.is_used {
            self.notes.clear();
        }
        if self.stop.is_some() {
            self.stop = None;
        }
        if self.evidence.is_some() || !self.snapshots.is_empty() || !self.given_operands.is_empty() {
            (self.evidence, self.snapshots, self.given_operands) = (None, Vec::new(), Vec::new());
        }
    }

    pub(crate) fn evidence(&mut self) -> &mut Evidence {
        self.evidence.get_or_insert_default()
    }

    /// Whether the case ended only because its mode told it to.
    pub(crate) fn was_cut_short(&self) -> bool {
        matches!(self.stop, Some(Stop::Skip(CUT_SHORT)))
    }

    /// Says what runs next. It is an error if the mode ends the case there.
    #[inline(always)]
    pub(crate) fn enter(&self, activity: Activity) -> Result<(), Stop> {
        if let Some(monitor) = &self.monitor {
            monitor.enter(activity);
        }
        match self.mode.stop_at {
            Some(stop_at) if stop_at == activity => Err(Stop::CUT_SHORT),
            _ => Ok(()),
        }
    }

    /// Tells any tracer whether the code that runs next is under test.
    #[inline(always)]
    pub(crate) fn trace(&self, is_on: bool) {
        if let Some(tracer) = self.mode.tracer {
            tracer(is_on);
        }
    }

    /// Call this once the arguments of a function have been drawn. It is an error if the mode skips them as a repeat.
    #[inline]
    pub(crate) fn drew_source(&mut self, views: &mut Views<'_>) -> Result<(), Stop> {
        if self.mode.record {
            self.evidence().case.arguments = self.draws.take_recorded();
            self.evidence().source = texts_of(views);
        } else if self.mode.keeps_source {
            self.draws.chooser.recording = false;
            self.notes.keep_source(self.draws.take_recorded());
            if self.notes.is_repeat(self.mode.max_repeats) {
                return Err(Stop::Skip(Skip::REPEAT));
            }
        }
        if !self.vacuity.is_done() {
            self.snapshots.push(values_of(views));
        }
        self.draws.chooser.end_arguments();
        if self.draws.is_strict() {
            self.draws.end_arguments();
            self.draws.play(std::mem::take(&mut self.given_operands));
        }
        self.phase = Phase::Requires;
        Ok(())
    }

    /// Call this after each step, while `vacuity` is not done.
    pub(crate) fn stepped(&mut self, views: &mut Views<'_>) {
        let (now, step) = (values_of(views), self.snapshots.len() - 1);
        self.vacuity.stepped(step, now != self.snapshots[step], now != self.snapshots[0]);
        self.snapshots.push(now);
    }

    /// Call this after the last step. It is an error if the follow-up breaks a condition of its types.
    pub(crate) fn made_follow_up(&mut self, views: &mut Views<'_>) -> Result<(), Stop> {
        let mut is_legal = true;
        views(&mut |view| {
            if let View::Input(input) = view {
                is_legal &= input.legal();
            }
        });
        if !is_legal {
            return Err(Stop::skip("the follow-up broke a condition of its type"));
        }
        if self.mode.record {
            self.evidence().follow_up = Some(texts_of(views));
        }
        if self.mode.follow_up {
            self.evidence().follow_up_values = Some(values_of(views));
        }
        Ok(())
    }

    /// Call this before the function is called on the source or the follow-up.
    #[inline]
    pub fn calling(&mut self, phase: Phase) -> Result<(), Stop> {
        self.phase = phase;
        self.trace(true);
        self.enter(if let Phase::Source = phase { Activity::Source } else { Activity::FollowUp })
    }

    /// Call this before each call of a sequence.
    pub(crate) fn calling_next(&mut self) -> Result<(), Stop> {
        self.calls += 1;
        if let Some(monitor) = &self.monitor {
            monitor.progress.calls.store(self.calls, Relaxed);
        }
        match self.mode.stop_call {
            Some(last) if self.calls >= last => Err(Stop::CUT_SHORT),
            _ => self.calling(Phase::Source),
        }
    }

    /// Call this between the calls of a sequence and the operands after them. `again` replaces any given operands.
    pub(crate) fn begin_operands(&mut self, again: Option<&[Value]>) {
        self.draws.chooser.end_arguments();
        self.draws.begin_call(again.or(Some(&self.given_operands)));
    }

    /// Records the value of a named operand.
    #[inline(always)]
    pub fn operand(&mut self, name: &'static str, value: Option<&dyn Debug>) {
        if self.mode.record {
            self.evidence().operands.push((name, value.map_or("_".to_owned(), |value| format!("{value:?}"))));
        }
    }

    /// Records the value of one side of an `ensures`.
    #[inline(always)]
    pub fn term(&mut self, text: &'static str, value: Option<&dyn Debug>) {
        if self.mode.record
            && let Some(value) = value
        {
            self.evidence().terms.push((text, format!("{value:?}")));
        }
    }

    /// Call this when the code under test has returned. `output` is `None` if it is not `Debug`.
    #[inline(always)]
    pub fn returned(&mut self, output: Option<&dyn Debug>, content: Content) {
        self.trace(false);
        if let Some(monitor) = &self.monitor {
            monitor.enter(Activity::Clause);
        }
        if self.mode.outputs || self.mode.reads_output || self.vacuity.wants_outputs() {
            self.inspect(output, content);
        }
    }

    fn inspect(&mut self, output: Option<&dyn Debug>, content: Content) {
        if self.mode.reads_output && self.phase == Phase::Source && self.calls == 0 {
            self.notes.read_output(output, content);
        }
        if self.mode.outputs || self.vacuity.wants_outputs() {
            self.vacuity.returned(output.filter(|_| !self.mode.exact), content);
        }
        if let (true, Some(output)) = (self.mode.outputs, output) {
            let text = Some(format!("{output:?}"));
            if self.phase == Phase::Source { self.evidence().out = text } else { self.evidence().new = text }
        }
    }

    /// Generated code passes the `b` of an expectation `a - b` through this, just before it subtracts.
    #[inline(always)]
    pub fn subtracting<T>(&mut self, b: T) -> T {
        if self.mode.record || self.mode.exact {
            self.evidence().is_subtracting = true;
        }
        b
    }

    /// Whether the case ended because an expectation `a - b` is less than its type can hold.
    pub(crate) fn has_underflowed(&self) -> bool {
        matches!(&self.stop, Some(Stop::Panic(panic)) if panic.is_subtraction())
            && self.evidence.as_ref().is_some_and(|evidence| evidence.is_subtracting)
    }

    /// Call this before each `ensures`. `expects_absence` says whether it requires a `None` or an `Err`.
    #[inline(always)]
    pub fn ensuring(&mut self, text: &'static str, expects_absence: bool) {
        self.vacuity.ensuring(expects_absence);
        if self.mode.record {
            self.evidence().terms.clear();
        }
        self.phase = Phase::Ensures(text);
    }
}
