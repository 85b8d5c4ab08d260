//! The generator whose cases the interpreter has found.

use std::ops::Range;
use std::sync::OnceLock;

use super::{Inquiry, hooks};
use crate::generate::{Generator, Hints, Recipe, Source};
use crate::report::Topic;
use crate::run::{Mode, Progress, Runner, Settings, Task};

/// The number of the case that the first tape gives. No random case gets this far.
pub(crate) const FIRST_TAPE: u64 = 1 << 62;

/// What the subcommand has written: a line of settings, and a line for each tape.
pub(crate) struct Tapes {
    pub(crate) inquiry: Inquiry,
    tapes: Vec<Vec<u128>>,
}

impl Tapes {
    /// `None` unless the test is to replay some.
    pub(crate) fn get() -> Option<&'static Self> {
        static TAPES: OnceLock<Tapes> = OnceLock::new();
        let Some(Task::Solved(path)) = &Settings::get().task else { return None };
        Some(TAPES.get_or_init(|| {
            let text = std::fs::read_to_string(path).expect("the subcommand has written the tapes");
            let numbers = |line: &str| line.split_whitespace().flat_map(str::parse).collect::<Vec<u128>>();
            let mut tapes: Vec<_> = text.lines().map(numbers).collect();
            let settings = tapes.remove(0);
            Self { inquiry: Inquiry::read(|at| settings[at] as usize), tapes }
        }))
    }

    /// The source of the case with this number.
    pub(crate) fn source(&'static self, index: u64, hints: Hints) -> Source {
        hooks::play(&self.tapes[(index - FIRST_TAPE) as usize]);
        Source::symbolic(self.inquiry.bound, hints)
    }
}

pub(crate) struct Solved(Range<u64>);

impl Solved {
    pub(crate) fn new(tapes: &Tapes) -> Self {
        Self(FIRST_TAPE..FIRST_TAPE + tapes.tapes.len() as u64)
    }

    /// For each case, the statements of a test.
    pub(crate) fn tests(self, runner: &Runner<'_>) -> Vec<String> {
        let run = |index| runner.run(&Recipe::drawn(index), Mode::FULL, Progress::DONE);
        self.0.map(|index| Topic::of(runner).statements(run(index).evidence(), true)).collect()
    }
}

impl Generator for Solved {
    fn next(&mut self) -> Option<Recipe> {
        self.0.next().map(Recipe::drawn)
    }
}
