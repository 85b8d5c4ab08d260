//! The cases worth mutating. Each is the current winner of at least one *contest*.
//!
//! A block has a contest for each range of run counts, which the smallest case wins. A comparison site has three: for
//! the least difference, the fewest differing bits, and the most equal sides.

use std::rc::Rc;

use super::trace::{SITES, Sides, SiteSummary, Trace};
use crate::draw::Chooser;
use crate::value::Case;

/// Where each range of run counts begins.
const COUNTS: [u8; 8] = [1, 2, 3, 4, 8, 16, 32, 128];
/// More equal sides than this at one site are not progress.
const MAX_EQUAL: u32 = 32;
/// At a comparison site, larger cases count as equally large.
const MAX_SIZE: u64 = (1 << 12) - 1;

#[derive(Default)]
pub(crate) struct CorpusEntry {
    pub(crate) case: Case,
    pub(crate) size: u64,
    /// The sides that the case compared and found unequal.
    pub(crate) hints: Vec<Sides>,
    /// How many branches away from the goal the case stayed.
    pub(crate) distance: u32,
}

pub(crate) struct Corpus {
    /// How many contests belong to blocks. Those of the comparison sites follow them.
    block_contests: usize,
    /// For each contest: the best score, where less is better, and the entry that has it.
    scores: Vec<u64>,
    winners: Vec<Option<Rc<CorpusEntry>>>,
    /// The oldest first.
    pub(crate) entries: Vec<Rc<CorpusEntry>>,
}

impl Corpus {
    pub(crate) fn new(blocks: usize) -> Self {
        let block_contests = blocks * COUNTS.len();
        let all = block_contests + SITES * 3;
        Self { block_contests, scores: vec![u64::MAX; all], winners: vec![None; all], entries: Vec::new() }
    }

    /// The contests that a case with this trace and size would win, with its scores.
    pub(crate) fn wins(&self, trace: &Trace, size: u64) -> Vec<(usize, u64)> {
        let mut wins = Vec::new();
        let mut enter = |at: usize, score: u64| wins.extend((score < self.scores[at]).then_some((at, score)));
        for &block in &trace.blocks {
            let count = trace.counts[block as usize];
            enter(block as usize * COUNTS.len() + COUNTS.partition_point(|&least| least <= count) - 1, size);
        }
        // Size breaks ties: a smaller case is quicker to run, and likelier to be mutated where it matters.
        let by_size = |score: u64| score.saturating_mul(MAX_SIZE + 1).saturating_add(size.min(MAX_SIZE));
        for &site in &trace.sites {
            let SiteSummary { distance, bits, equal, .. } = trace.comparisons[site];
            let first = self.block_contests + site * 3;
            // A huge distance leaves no room for the size, and loses to every smaller one.
            enter(first, if distance >> 48 == 0 { by_size(distance) } else { distance | 1 << 63 });
            enter(first + 1, if bits == u32::MAX { u64::MAX } else { by_size(bits.into()) });
            if equal > 0 {
                enter(first + 2, by_size(MAX_EQUAL.saturating_sub(equal).into()));
            }
        }
        wins
    }

    /// Adds a winner, and drops the entries that no longer win anything. Returns whether it is the first to enter one of
    /// the contests of a block.
    pub(crate) fn add(&mut self, entry: CorpusEntry, wins: &[(usize, u64)]) -> bool {
        let (entry, mut is_new) = (Rc::new(entry), false);
        for &(contest, score) in wins {
            self.scores[contest] = score;
            let is_first = self.winners[contest].replace(Rc::clone(&entry)).is_none();
            is_new |= is_first && contest < self.block_contests;
        }
        self.entries.push(entry);
        self.entries.retain(|entry| Rc::strong_count(entry) > 1);
        is_new
    }

    /// How many blocks have run.
    pub(crate) fn covered(&self) -> usize {
        let blocks = self.scores[..self.block_contests].chunks(COUNTS.len());
        blocks.filter(|scores| scores.iter().any(|&score| score < u64::MAX)).count()
    }

    /// Draws three entries, and returns the nearest to the goal, or else one that is not large. Recent entries are
    /// likelier, as that is where the search is making progress.
    pub(crate) fn choose(&self, chooser: &mut Chooser) -> Option<&Rc<CorpusEntry>> {
        let count = self.entries.len();
        let any = |_| {
            let among = [count, count, 16, 4][chooser.below(4)].min(count).max(1);
            self.entries.get(count.checked_sub(1 + chooser.below(among))?)
        };
        (0..3).filter_map(any).min_by_key(|entry| (entry.distance, entry.size / 32))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Offers a case that ran block 0 `count` times, and compared two numbers that were `distance` apart.
    fn offer(corpus: &mut Corpus, size: u64, count: u8, distance: u64) -> (bool, Vec<u64>) {
        let mut trace = Trace::default();
        (trace.blocks, trace.counts, trace.sites) = (vec![0], vec![count], vec![0]);
        trace.comparisons = vec![SiteSummary { equal: 0, distance, bits: 1, sides: None }];
        let wins = corpus.wins(&trace, size);
        let is_new = corpus.add(CorpusEntry { size, ..CorpusEntry::default() }, &wins);
        (is_new, corpus.entries.iter().map(|entry| entry.size).collect())
    }

    #[test]
    fn a_case_is_kept_while_it_is_the_best_at_something() {
        let corpus = &mut Corpus::new(2);
        assert_eq!(offer(corpus, 5, 4, 64), (true, vec![5]));
        assert_eq!(
            offer(corpus, 6, 7, 64),
            (false, vec![5]),
            "it is larger, and its count is in the same range"
        );
        assert_eq!(offer(corpus, 3, 7, 64), (false, vec![3]), "it is smaller");
        assert_eq!(offer(corpus, 7, 8, 64), (true, vec![3, 7]), "its count is in a new range");
        assert_eq!(offer(corpus, 9, 4, 32), (false, vec![3, 7, 9]), "its sides are closer");
        assert_eq!(corpus.covered(), 1);
    }
}
