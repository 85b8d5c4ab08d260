//! What one run decides, and so which other runs follow from it.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::terms::{Term, Terms};

/// A run may decide no more than this. It ends a loop whose count is an input.
const MOST_DECISIONS: u32 = 4000;

/// How far a run has come. Runs that decide alike have the same.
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
pub enum Turn {
    /// This condition is to hold.
    Goal(Term),
    /// The choice is to be this.
    Choice(u32),
}

/// Another way that a run could have gone.
#[derive(Clone, Copy, Debug)]
pub struct Fork {
    pub turn: Turn,
    /// How many of the run's conditions, and how much of its tape, came before.
    pub conditions: u32,
    pub tape: u32,
    /// How far the new run is bound to go as foreseen.
    pub foreseen: Progress,
    /// Stands for the place in the code, its callers, and the way.
    pub site: u64,
    /// The size of the input so far.
    pub size: u32,
}

#[derive(Default)]
pub struct Trail {
    /// The inputs and choices. Those past its end are zero.
    pub tape: Vec<u128>,
    pub read: usize,
    /// What holds of the inputs that take this path, beginning with all that was foreseen.
    pub conditions: Vec<Term>,
    pub forks: Vec<Fork>,
    /// Why the run proves less than it should.
    pub gaps: BTreeSet<String>,
    foreseen: Progress,
    progress: Progress,
    has_strayed: bool,
    decided: FxHashSet<Term>,
    size: u32,
}

impl Trail {
    pub fn new(tape: Vec<u128>, conditions: Vec<Term>, foreseen: Progress) -> Self {
        Self { tape, conditions, foreseen, ..Self::default() }
    }

    /// The next number of the tape, and its place.
    pub fn next(&mut self, max: u128) -> (u128, u32) {
        self.tape.resize(self.tape.len().max(self.read + 1), 0);
        self.read += 1;
        (self.tape[self.read - 1].min(max), self.read as u32 - 1)
    }

    /// Whether it went as foreseen.
    pub fn is_on_course(&self) -> bool {
        !self.has_strayed && self.progress.decisions >= self.foreseen.decisions
    }

    /// Counts a decision. If its other ways are for this run to list, it returns how far the run was before.
    fn advance(&mut self, outcome: u64) -> Option<Progress> {
        let before = self.progress;
        self.progress = before.after(outcome);
        self.has_strayed |=
            self.progress.decisions == self.foreseen.decisions && self.progress != self.foreseen;
        if before.decisions == MOST_DECISIONS {
            self.gaps
                .insert(format!("a path has more than {MOST_DECISIONS} branches that depend on the input"));
        }
        ((self.foreseen.decisions..MOST_DECISIONS).contains(&before.decisions) && !self.has_strayed)
            .then_some(before)
    }

    fn fork(&mut self, turn: Turn, foreseen: Progress, site: u64, size: u32) {
        let (conditions, tape) = (self.conditions.len() as u32, self.read as u32);
        self.forks.push(Fork { turn, conditions, tape, foreseen, site, size });
    }

    /// Notes a condition that holds. If there are more ways than two, the next run decides again among the rest.
    pub fn decide(&mut self, holds: Term, has_two_ways: bool, site: u64, terms: &mut Terms) {
        if self.decided.insert(holds)
            && let Some(before) = self.advance(holds.0.into())
        {
            let goal = terms.not(holds);
            self.fork(
                Turn::Goal(goal),
                if has_two_ways { before.after(goal.0.into()) } else { before },
                site,
                self.size,
            );
            self.conditions.push(holds);
        }
    }

    /// A number below `count`. Each step from zero adds one to the size of the input, but no more than `dearest` in all.
    pub fn choose(&mut self, count: u32, dearest: u32, site: u64) -> u32 {
        let chosen = self.next(count.saturating_sub(1).into()).0 as u32;
        if let Some(before) = self.advance(chosen.into()) {
            for other in (0..count).filter(|&other| other != chosen) {
                let site = FxBuildHasher.hash_one((site, other));
                self.fork(
                    Turn::Choice(other),
                    before.after(other.into()),
                    site,
                    self.size + other.min(dearest),
                );
            }
        }
        self.size += chosen.min(dearest);
        chosen
    }
}
