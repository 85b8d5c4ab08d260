//! Adaptive random ordering (Jiang, Zhang, Chan and Tse): of some random candidates, next comes the one that is
//! farthest from the ordered tests, by the Jaccard distance of their coverage.

use rand::RngExt;

use super::bits::Bits;
use super::{Rng, columns};

/// An entity is common if one test in this many covers it. From there on, comparing bits beats walking its tests.
const COMMON: usize = 10;

/// The coverage, split so that both real suites and sparse ones are quick to compare.
struct Coverage<'a> {
    tests: &'a [&'a [u32]],
    common: Vec<Bits>,
    common_count: usize,
    rare: Vec<Vec<u32>>,
    /// The tests of each rare entity.
    columns: Vec<Vec<u32>>,
}

impl<'a> Coverage<'a> {
    fn new(tests: &'a [&'a [u32]]) -> Self {
        let mut columns = columns(tests);
        let (mut common_count, mut numbers) = (0, Vec::new());
        for column in &mut columns {
            let is_common = column.len() * COMMON >= tests.len();
            numbers.push(is_common.then_some(common_count as u32));
            if is_common {
                (*column, common_count) = (Vec::new(), common_count + 1);
            }
        }
        let split = |test: &&[u32]| {
            let mut common = Bits::below(common_count);
            common.insert(&test.iter().filter_map(|&entity| numbers[entity as usize]).collect::<Vec<_>>());
            (common, test.iter().copied().filter(|&entity| numbers[entity as usize].is_none()).collect())
        };
        let (common, rare) = tests.iter().map(split).unzip();
        Self { tests, common, common_count, rare, columns }
    }

    /// The distance from one test to each of `others`.
    fn distances(&self, test: usize, others: &[usize]) -> impl Iterator<Item = f64> {
        let mut shared = vec![0_u32; self.tests.len()];
        for &entity in &self.rare[test] {
            self.columns[entity as usize].iter().for_each(|&other| shared[other as usize] += 1);
        }
        others.iter().map(move |&other| {
            let both = (shared[other] + self.common[test].count_shared(&self.common[other])) as usize;
            let either = self.tests[test].len() + self.tests[other].len() - both;
            if either == 0 { 0.0 } else { 1.0 - both as f64 / either as f64 }
        })
    }

    /// Moves random tests to the front until one adds nothing to those before it, and says how many did add.
    fn draw_candidates(&self, waiting: &mut [usize], rng: &mut Rng) -> usize {
        let (mut common, mut rare) = (Bits::below(self.common_count), Bits::below(self.columns.len()));
        for drawn in 0..waiting.len() {
            waiting.swap(drawn, rng.random_range(drawn as u64..waiting.len() as u64) as usize);
            let adds = [common.join(&self.common[waiting[drawn]]), rare.insert(&self.rare[waiting[drawn]])];
            if adds == [false; 2] {
                return drawn.max(1);
            }
        }
        waiting.len()
    }
}

/// A candidate's distances to the ordered tests are folded into one, beginning with `start`.
pub(super) fn order(
    tests: &[&[u32]],
    start: f64,
    fold: impl Fn(f64, f64) -> f64,
    rng: &mut Rng,
) -> Vec<usize> {
    let coverage = Coverage::new(tests);
    let mut waiting: Vec<usize> = (0..tests.len()).collect();
    let (mut order, mut scores) = (Vec::new(), vec![start; tests.len()]);
    while !waiting.is_empty() {
        let candidates = coverage.draw_candidates(&mut waiting, rng);
        let at =
            (0..candidates).min_by(|&a, &b| scores[waiting[b]].total_cmp(&scores[waiting[a]])).unwrap_or(0);
        let best = waiting.swap_remove(at);
        order.push(best);
        for (&test, distance) in waiting.iter().zip(coverage.distances(best, &waiting)) {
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
        Coverage::new(&rows).distances(from, &(0..tests.len()).collect::<Vec<_>>()).collect()
    }

    #[test]
    fn the_second_test_is_far_from_the_first() {
        // Each test adds something, so all are candidates.
        let tests: [&[u32]; 4] = [&[0, 1, 2], &[0, 1, 3], &[4, 5, 6], &[4, 5, 7]];
        for technique in [Technique::ArtMaxmin, Technique::ArtMaxavg, Technique::ArtMaxmax] {
            assert!(
                (0..20).map(|seed| order(&tests, technique, seed)).all(|order| order[0] / 2 != order[1] / 2)
            );
        }
    }
}
