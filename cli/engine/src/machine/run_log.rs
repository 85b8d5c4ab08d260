//! Records the decisions of one run, and the forks that they leave to explore.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::terms::{Term, Terms};

/// Later decisions of a run do not fork. This bounds loops whose iteration count is an input.
const MAX_DECISIONS: u32 = 4000;

/// The number and the hash of a run's decisions so far. Runs that made the same decisions have equal progress.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    decisions: u32,
    digest: u64,
}

impl Progress {
    fn after(self, outcome: u64) -> Self {
        Self { decisions: self.decisions + 1, digest: FxBuildHasher.hash_one((self.digest, outcome)) }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Alternative {
    /// Solve for inputs that make this condition true.
    Goal(Term),
    /// Replace the last choice on the tape with this value.
    Choice(u32),
}

/// A branch that a run did not take.
#[derive(Clone, Copy, Debug)]
pub struct Fork {
    pub alternative: Alternative,
    /// How many of the run's conditions came before the fork.
    pub conditions_len: u32,
    /// How many numbers the run had read from its tape before the fork.
    pub tape_len: u32,
    /// The progress that the new run must reach if it follows the intended path.
    pub expected: Progress,
    /// A hash of the branch instruction, its call stack and the direction taken.
    pub site: u64,
    /// The size of the input up to the fork.
    pub size: u32,
}

#[derive(Default)]
pub struct RunLog {
    /// The inputs and choices. Reading past the end gives zero.
    pub tape: Vec<u128>,
    pub read: usize,
    /// The path's conditions on the inputs, starting with the ones inherited from the parent run.
    pub conditions: Vec<Term>,
    pub forks: Vec<Fork>,
    pub gaps: BTreeSet<String>,
    expected: Progress,
    progress: Progress,
    has_diverged: bool,
    decided: FxHashSet<Term>,
    size: u32,
}

impl RunLog {
    pub fn new(tape: Vec<u128>, conditions: Vec<Term>, expected: Progress) -> Self {
        Self { tape, conditions, expected, ..Self::default() }
    }

    /// Reads the next number from the tape, and returns it with its position.
    pub fn next(&mut self, max: u128) -> (u128, u32) {
        self.tape.resize(self.tape.len().max(self.read + 1), 0);
        self.read += 1;
        (self.tape[self.read - 1].min(max), self.read as u32 - 1)
    }

    /// Whether the run followed the path that it was solved for.
    pub fn went_as_expected(&self) -> bool {
        !self.has_diverged && self.progress.decisions >= self.expected.decisions
    }

    /// Counts a decision. Returns the progress before it, if this run should fork there.
    fn advance(&mut self, outcome: u64) -> Option<Progress> {
        let before = self.progress;
        self.progress = before.after(outcome);
        self.has_diverged |=
            self.progress.decisions == self.expected.decisions && self.progress != self.expected;
        if before.decisions == MAX_DECISIONS {
            self.gaps
                .insert(format!("a path has more than {MAX_DECISIONS} branches that depend on the input"));
        }
        ((self.expected.decisions..MAX_DECISIONS).contains(&before.decisions) && !self.has_diverged)
            .then_some(before)
    }

    fn fork(&mut self, alternative: Alternative, expected: Progress, site: u64, size: u32) {
        let (conditions_len, tape_len) = (self.conditions.len() as u32, self.read as u32);
        self.forks.push(Fork { alternative, conditions_len, tape_len, expected, site, size });
    }

    /// Records a true condition. If the decision has more than two outcomes, the forked run decides again among the
    /// others.
    pub fn decide(&mut self, holds: Term, has_two_outcomes: bool, site: u64, terms: &mut Terms) {
        if self.decided.insert(holds)
            && let Some(before) = self.advance(holds.0.into())
        {
            let goal = terms.not(holds);
            self.fork(
                Alternative::Goal(goal),
                if has_two_outcomes { before.after(goal.0.into()) } else { before },
                site,
                self.size,
            );
            self.conditions.push(holds);
        }
    }

    /// Chooses a number below `count`. The chosen number, capped at `max_cost`, is added to the size of the input.
    pub fn choose(&mut self, count: u32, max_cost: u32, site: u64) -> u32 {
        let chosen = self.next(count.saturating_sub(1).into()).0 as u32;
        if let Some(before) = self.advance(chosen.into()) {
            for other in (0..count).filter(|&other| other != chosen) {
                let site = FxBuildHasher.hash_one((site, other));
                self.fork(
                    Alternative::Choice(other),
                    before.after(other.into()),
                    site,
                    self.size + other.min(max_cost),
                );
            }
        }
        self.size += chosen.min(max_cost);
        chosen
    }
}
