//! Adaptive random ordering (Jiang, Zhang, Chan and Tse). Each step draws random candidates, and picks the one that is
//! farthest from the tests ordered so far, by the Jaccard distance of their coverage.

use rand::RngExt;

use super::bits::{BitSet, PackedBitSet};
use super::{Columns, Rng};

/// An entity is common if at least one in this many tests covers it. Bit sets are then faster than lists of tests.
const COMMON_ONE_IN: usize = 10;

/// The coverage, split into common and rare entities so that both dense and sparse suites are fast to compare.
struct Distances<'a> {
    tests: &'a [&'a [u32]],
    /// For each test, `words` words with a bit for each common entity.
    common: Vec<u64>,
    words: usize,
    /// For each rare entity, the tests that cover it.
    rare: Columns,
}

impl<'a> Distances<'a> {
    fn new(tests: &'a [&'a [u32]]) -> Self {
        let mut rare = Columns::of(tests);
        let columns = rare.tests.iter_mut().filter(|column| column.len() * COMMON_ONE_IN >= tests.len());
        let columns: Vec<Vec<u32>> = columns.map(std::mem::take).collect();
        let words = columns.len().div_ceil(64);
        let mut common = vec![0; tests.len() * words];
        for (bit, column) in columns.iter().enumerate() {
            column.iter().for_each(|&test| common[test as usize * words + bit / 64] |= 1 << (bit % 64));
        }
        Self { tests, common, words, rare }
    }

    /// The distance from `test` to each of `others`.
    fn between(&self, test: usize, others: &[usize]) -> impl Iterator<Item = f64> {
        let mut shared = vec![0; self.tests.len()];
        self.rare.count(self.tests[test], &mut shared, 1);
        let common = |test: usize| &self.common[test * self.words..][..self.words];
        others.iter().map(move |&other| {
            let in_common: u64 =
                common(test).iter().zip(common(other)).map(|(a, b)| u64::from((a & b).count_ones())).sum();
            let both = shared[other] as u32 + in_common as u32;
            let either = (self.tests[test].len() + self.tests[other].len()) as u32 - both;
            if either == 0 { 0.0 } else { 1.0 - f64::from(both) / f64::from(either) }
        })
    }
}

/// Moves random tests to the front of `pool` until one adds no coverage. Returns how many added some, but at least 1.
fn draw_candidates(pool: &mut [usize], tests: &[PackedBitSet], mut covered: BitSet, rng: &mut Rng) -> usize {
    for drawn in 0..pool.len() {
        pool.swap(drawn, rng.random_range(drawn as u64..pool.len() as u64) as usize);
        if !covered.union_with(&tests[pool[drawn]]) {
            return drawn.max(1);
        }
    }
    pool.len()
}

/// Orders `tests`. A candidate's score is the `fold` of its distances to the ordered tests, starting from `start`.
pub(super) fn order(
    tests: &[&[u32]],
    start: f64,
    fold: impl Fn(f64, f64) -> f64,
    rng: &mut Rng,
) -> Vec<usize> {
    let mut distances = Distances::new(tests);
    let packed: Vec<PackedBitSet> = tests.iter().map(|test| PackedBitSet::of(test)).collect();
    // `waiting` and `pool` hold the same tests. `waiting` stays sorted, which is faster to iterate, and `pool` gets
    // shuffled.
    let mut waiting: Vec<usize> = (0..tests.len()).collect();
    let mut pool = waiting.clone();
    let (mut order, mut scores) = (Vec::new(), vec![start; tests.len()]);
    while !pool.is_empty() {
        let candidates =
            draw_candidates(&mut pool, &packed, BitSet::with_limit(distances.rare.tests.len()), rng);
        let at = (0..candidates).min_by(|&a, &b| scores[pool[b]].total_cmp(&scores[pool[a]])).unwrap_or(0);
        let best = pool.swap_remove(at);
        order.push(best);
        waiting.remove(waiting.partition_point(|&test| test < best));
        distances.rare.retain_waiting(&waiting);
        for (&test, distance) in waiting.iter().zip(distances.between(best, &waiting)) {
            scores[test] = fold(scores[test], distance);
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::order::tests::rows;
    use crate::order::{Technique, order};

    fn jaccard(a: &BTreeSet<u8>, b: &BTreeSet<u8>) -> f64 {
        if a == b { 0.0 } else { 1.0 - (a & b).len() as f64 / (a | b).len() as f64 }
    }

    #[morphcheck::metamorphic(
        cases = 500,
        from in 0..tests.len(),
        ensures(out == tests.iter().map(|test| jaccard(&tests[from], test)).collect::<Vec<_>>())
    )]
    fn distances(tests: &[BTreeSet<u8>], from: usize) -> Vec<f64> {
        let rows = rows(tests);
        let rows: Vec<&[u32]> = rows.iter().map(Vec::as_slice).collect();
        Distances::new(&rows).between(from, &(0..tests.len()).collect::<Vec<_>>()).collect()
    }

    #[test]
    fn the_second_test_is_far_from_the_first() {
        // Each test covers something unique, so all of them are candidates.
        let tests: [&[u32]; 4] = [&[0, 1, 2], &[0, 1, 3], &[4, 5, 6], &[4, 5, 7]];
        for technique in [Technique::ArtMaxmin, Technique::ArtMaxavg, Technique::ArtMaxmax] {
            assert!(
                (0..20).map(|seed| order(&tests, technique, seed)).all(|order| order[0] / 2 != order[1] / 2)
            );
        }
    }
}
