//! The library's side of `cargo morphcheck solve` and `prove`.
//!
//! The subcommand interprets a test. There it runs one case, whose [`draws`] are numbers to solve for, once for each
//! path. What a path read is its tape. Natively, [`Solved`] then makes a case of each tape, and these go through the
//! usual pipeline. So only a native run ever calls a case a failure.

mod draws;
mod hooks;
mod numbers;
mod solved;

use std::io;
use std::path::Path;

pub(crate) use draws::end_arguments;
pub use numbers::comparable;
pub(crate) use numbers::{readable, restore};
pub(crate) use solved::{FIRST_TAPE, Solved, Tapes};

use crate::classify::{discarded, is_source_overflow};
use crate::generate::{Recipe, Source};
use crate::run::{Claim, Mode, Outcome, Overflow, Progress, Property, Runner, Spec, Trial};

/// What the subcommand asks of a test, both interpreted and native.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Inquiry {
    /// The most elements, calls and levels. It is above 0.
    pub bound: usize,
    /// Whether a learned model judges.
    pub has_model: bool,
    /// What else is wanted.
    pub wish: Wish,
}

/// What is wanted beside failures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wish {
    /// Nothing.
    #[default]
    Failures,
    /// Whether the cases check anything.
    Substance,
    /// A test for each case.
    Tests,
}

impl Inquiry {
    /// The inquiry as numbers.
    pub fn settings(self) -> [usize; 3] {
        [self.bound, self.has_model.into(), self.wish as usize]
    }

    fn read(setting: impl Fn(usize) -> usize) -> Self {
        let wish = [Wish::Failures, Wish::Substance, Wish::Tests].get(setting(2)).copied();
        Self { bound: setting(0), has_model: setting(1) == 1, wish: wish.unwrap_or_default() }
    }

    /// `None` in an ordinary test.
    pub(crate) fn current() -> Option<Self> {
        if is_interpreted() {
            Some(Self::read(hooks::morphcheck_hook_setting_1))
        } else {
            Tapes::get().map(|tapes| tapes.inquiry)
        }
    }
}

/// How an interpreted case ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The claim holds.
    Held,
    /// It holds, and if [`Wish::Substance`] asked, of a case that checks nothing.
    Idle,
    /// The case does not count.
    Discarded,
    /// It seems to fail.
    Failed,
    /// The source overflows, on small numbers.
    Overflowed,
    /// The source overflows, on numbers so nearly large that only shrinking can tell whether that is excused.
    Doubtful,
    /// The source overflows, on large numbers.
    Excused,
}

impl Ending {
    /// Each stands at its number.
    pub const ALL: [Self; 7] = [
        Self::Held,
        Self::Idle,
        Self::Discarded,
        Self::Failed,
        Self::Overflowed,
        Self::Doubtful,
        Self::Excused,
    ];

    fn of(trial: &mut Trial, spec: &Spec<'_>, claim: &Claim<'_>) -> Self {
        if let Some(reason) = discarded(trial) {
            // Unlike a false `requires`, this is nothing that the user has asked for.
            if let Outcome::Panicked(_) = trial.outcome {
                let reason = reason.split(':').next().unwrap_or("");
                trial.draws.source.note(&format!("a case is left out if {reason}"));
            }
            return Self::Discarded;
        }
        match &trial.outcome {
            Outcome::Held if trial.progress.settled(claim).is_done() => Self::Held,
            Outcome::Held => Self::Idle,
            Outcome::Panicked(panic)
                if is_source_overflow(panic, trial.phase) && spec.options.overflow != Overflow::Fail =>
            {
                match draws::sizes() {
                    [false, _] => Self::Overflowed,
                    [_, false] => Self::Doubtful,
                    _ => Self::Excused,
                }
            }
            _ => Self::Failed,
        }
    }
}

pub(crate) fn is_interpreted() -> bool {
    hooks::morphcheck_hook_setting_1(0) != 0
}

/// Says whether the code that runs next is under test.
pub(crate) fn listen(is_on: bool) {
    hooks::morphcheck_hook_listen_1(is_on);
}

/// Reads a file for an interpreted test, which has no I/O. One that is missing is empty.
pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let path = path.to_str().ok_or(io::ErrorKind::InvalidFilename)?;
    let mut bytes = vec![0; hooks::morphcheck_hook_read_1(path, &mut [])];
    hooks::morphcheck_hook_read_1(path, &mut bytes);
    Ok(bytes)
}

/// Is a test, in the interpreter.
pub(crate) fn test(property: &dyn Property, spec: &Spec<'_>, claim: &Claim<'_>) {
    let (inquiry, runner) =
        (Inquiry::read(hooks::morphcheck_hook_setting_1), Runner::new(property, spec, claim, 0));
    if spec.options.samples.is_some() {
        hooks::morphcheck_hook_gap_1("`samples` compares distributions, which are not solved for");
    }
    if spec.has_domains && !runner.is_sequence() {
        // A regex is parsed when it is first drawn from, which need not be on every path.
        runner.run(&Recipe { given: None, index: None, foreign: false }, Mode::PEEK, Progress::DONE);
    }
    let progress = if inquiry.wish == Wish::Substance { Progress::start(claim) } else { Progress::DONE };
    let source = Source::symbolic(inquiry.bound, runner.hints);
    let mut trial = runner.trial(source, Mode::FAST, progress);
    hooks::morphcheck_hook_begin_1();
    property.run(&mut trial);
    hooks::morphcheck_hook_end_1(Ending::of(&mut trial, spec, claim) as usize);
}
