//! The cases worth changing: for each thing that a case can be best at, the one that is.

use std::rc::Rc;

use super::trace::{SITES, Sides, Trace};
use crate::draw::Chooser;
use crate::value::Case;

/// How often a block ran counts by these steps.
const COUNTS: [u8; 8] = [1, 2, 3, 4, 8, 16, 32, 128];
/// More equal sides than this at one place are no progress.
const MOST_EQUAL: u32 = 32;
/// Larger cases count as equally large.
const SIZES: u64 = 1 << 12;
const MOST_HINTS: usize = 96;

pub(super) struct Entry {
    pub(super) case: Case,
    pub(super) size: u64,
    /// What it compared, and found unequal.
    pub(super) hints: Vec<Sides>,
    /// How many branches it stays from the goal.
    pub(super) remoteness: u32,
}

pub(super) struct Corpus {
    blocks: usize,
    /// For each contest: the best score, where less is better, and who has it.
    scores: Vec<u64>,
    holders: Vec<Option<Rc<Entry>>>,
    /// The oldest first.
    pub(super) entries: Vec<Rc<Entry>>,
}

pub(super) fn hints(trace: &Trace) -> Vec<Sides> {
    // The last are those that stopped it.
    let sides = trace.sites.iter().rev().map(|&site| &trace.comparisons[site].sides);
    sides.filter(|sides| **sides != Sides::None).take(MOST_HINTS).cloned().collect()
}

impl Corpus {
    pub(super) fn new(blocks: usize) -> Self {
        let contests = blocks * COUNTS.len() + SITES * 3;
        Self { blocks, scores: vec![u64::MAX; contests], holders: vec![None; contests], entries: Vec::new() }
    }

    /// The contests in which a case of this size beats the best, with its scores. For a block the smallest case wins;
    /// for a comparison the closest, in three senses.
    pub(super) fn wins(&self, trace: &Trace, size: u64) -> Vec<(usize, u64)> {
        let mut wins = Vec::new();
        let mut enter = |contest: usize, score: u64| {
            wins.extend((score < self.scores[contest]).then_some((contest, score)));
        };
        for &block in &trace.blocks {
            let count = trace.counts[block as usize];
            enter(block as usize * COUNTS.len() + COUNTS.partition_point(|&least| least <= count) - 1, size);
        }
        for &site in &trace.sites {
            let (comparison, first) = (&trace.comparisons[site], self.blocks * COUNTS.len() + site * 3);
            // Of two that are as close, the smaller is quicker to run and likelier to be changed where it matters.
            let by_size = |score: u64| score.saturating_mul(SIZES).saturating_add(size.min(SIZES - 1));
            enter(
                first,
                if comparison.distance >> 48 == 0 {
                    by_size(comparison.distance)
                } else {
                    comparison.distance | 1 << 63
                },
            );
            enter(
                first + 1,
                if comparison.bits == u32::MAX { u64::MAX } else { by_size(comparison.bits.into()) },
            );
            if comparison.equal > 0 {
                enter(first + 2, by_size(MOST_EQUAL.saturating_sub(comparison.equal).into()));
            }
        }
        wins
    }

    /// Returns whether it ran a block that none had, or as often as none had.
    pub(super) fn add(&mut self, entry: Entry, wins: &[(usize, u64)]) -> bool {
        let (entry, mut is_new) = (Rc::new(entry), false);
        for &(contest, score) in wins {
            self.scores[contest] = score;
            is_new |= self.holders[contest].replace(Rc::clone(&entry)).is_none()
                && contest < self.blocks * COUNTS.len();
        }
        self.entries.push(entry);
        self.entries.retain(|entry| Rc::strong_count(entry) > 1);
        is_new
    }

    /// How many blocks have run.
    pub(super) fn covered(&self) -> usize {
        self.scores[..self.blocks * COUNTS.len()]
            .chunks(COUNTS.len())
            .filter(|scores| scores.iter().any(|&score| score < u64::MAX))
            .count()
    }

    /// Mostly a recent entry, as that is where the search is getting on; and of three, the nearest to the goal, and
    /// then one that is not large.
    pub(super) fn choose(&self, chooser: &mut Chooser) -> Option<&Rc<Entry>> {
        let count = self.entries.len();
        let any = |_| {
            let among = [count, count, 16, 4][chooser.below(4)].min(count).max(1);
            self.entries.get(count.checked_sub(1 + chooser.below(among))?)
        };
        (0..3).filter_map(any).min_by_key(|entry| (entry.remoteness, entry.size / 32))
    }
}
