//! Orders tests so that faults are found early. Nothing here runs a process.

mod adaptive;
mod additional;
mod bits;
mod columns;

use std::cmp::Reverse;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::seq::SliceRandom;

use columns::Columns;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Technique {
    /// Any order
    Random,
    /// The test that covers most comes first
    Total,
    /// The test that covers most of what is still uncovered
    Additional,
    /// Of some random candidates, the one farthest from its nearest ordered test
    ArtMaxmin,
    /// The one farthest from the ordered tests on average
    ArtMaxavg,
    /// The one farthest from its farthest ordered test
    ArtMaxmax,
}

/// Returns the indices of `tests` in the order to run them. Each test is given as the distinct ids of what it covers.
pub fn order(tests: &[&[u32]], technique: Technique, seed: u64) -> Vec<usize> {
    let mut rng = Rng::seed_from_u64(seed);
    // Every technique breaks ties in favour of the earlier test, so shuffling first breaks them randomly.
    let mut numbers: Vec<usize> = (0..tests.len()).collect();
    numbers.shuffle(&mut rng);
    let shuffled: Vec<&[u32]> = numbers.iter().map(|&number| tests[number]).collect();
    let positions = match technique {
        Technique::Random => return numbers,
        Technique::Total => {
            numbers.sort_by_key(|&number| Reverse(tests[number].len()));
            return numbers;
        }
        Technique::Additional => additional::order(&shuffled),
        Technique::ArtMaxmin => adaptive::order(&shuffled, f64::INFINITY, f64::min, &mut rng),
        // Every candidate is compared with the same number of tests, so the largest sum is also the largest mean.
        Technique::ArtMaxavg => adaptive::order(&shuffled, 0.0, |sum, distance| sum + distance, &mut rng),
        Technique::ArtMaxmax => adaptive::order(&shuffled, 0.0, f64::max, &mut rng),
    };
    positions.into_iter().map(|position| numbers[position]).collect()
}

/// The average percentage of faults detected (APFD), which is near 1 if an early test exposes each fault. `None` if no
/// test in `order` exposes any fault.
pub fn apfd<'a>(order: &[usize], faults: impl Iterator<Item = &'a [usize]>) -> Option<f64> {
    let positions: rustc_hash::FxHashMap<usize, usize> = order.iter().copied().zip(1..).collect();
    let firsts: Vec<usize> = faults
        .filter_map(|tests| tests.iter().filter_map(|test| positions.get(test).copied()).min())
        .collect();
    let (tests, faults) = (order.len() as f64, firsts.len() as f64);
    (!firsts.is_empty()).then(|| 1.0 - firsts.iter().sum::<usize>() as f64 / (tests * faults) + 0.5 / tests)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use clap::ValueEnum;

    use super::*;

    pub(super) fn rows(tests: &[BTreeSet<u8>]) -> Vec<Vec<u32>> {
        tests.iter().map(|test| test.iter().map(|&entity| entity.into()).collect()).collect()
    }

    #[morphcheck::metamorphic(cases = 500, technique in 0..6, ensures(out == (0..tests.len()).collect::<Vec<_>>()))]
    fn each_test_is_ordered_once(tests: &[BTreeSet<u8>], technique: usize, seed: u64) -> Vec<usize> {
        let rows = rows(tests);
        let mut order = order(
            &rows.iter().map(Vec::as_slice).collect::<Vec<_>>(),
            Technique::value_variants()[technique],
            seed,
        );
        order.sort_unstable();
        order
    }

    #[test]
    fn total_puts_larger_tests_first_and_ties_at_random() {
        let orders: BTreeSet<_> =
            (0..20).map(|seed| order(&[&[1], &[1, 2, 3], &[2]], Technique::Total, seed)).collect();
        assert_eq!(orders, [vec![1, 0, 2], vec![1, 2, 0]].into());
    }

    #[test]
    fn apfd_follows_its_formula() {
        let faults: [&[usize]; 3] = [&[0, 3], &[1], &[]];
        assert_eq!(apfd(&[3, 2, 1, 0], faults.into_iter()), Some(1.0 - 4.0 / 8.0 + 1.0 / 8.0));
        assert_eq!(apfd(&[2], faults.into_iter()), None);
    }
}
