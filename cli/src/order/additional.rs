//! The "additional" greedy ordering. Each step picks the test that covers the most uncovered entities. When no test
//! adds anything, all entities count as uncovered again.
//!
//! Each test's gain is updated incrementally from the tests of each entity, so a round costs at most one pass over the
//! coverage.

use super::Columns;
use super::bits::BitSet;

pub(super) fn order(tests: &[&[u32]]) -> Vec<usize> {
    let mut columns = Columns::of(tests);
    let (mut order, mut waiting) = (Vec::new(), (0..tests.len()).collect::<Vec<_>>());
    while waiting.iter().any(|&test| !tests[test].is_empty()) {
        columns.retain_waiting(&waiting);
        let mut gains = vec![0; tests.len()];
        waiting.iter().for_each(|&test| gains[test] = tests[test].len() as i32);
        let mut picks = round(tests, &columns, &mut gains);
        order.extend(&picks);
        picks.sort_unstable();
        waiting.retain(|test| picks.binary_search(test).is_err());
    }
    order.extend(waiting);
    order
}

/// Picks tests until none adds coverage. Tests from earlier rounds must have a gain of zero or less.
fn round(tests: &[&[u32]], columns: &Columns, gains: &mut [i32]) -> Vec<usize> {
    let entities = columns.tests.len();
    let (mut picks, mut covered) = (Vec::new(), BitSet::with_limit(entities));
    let mut uncovered_size: usize = columns.tests.iter().map(Vec::len).sum();
    while let most @ 1.. = gains.iter().fold(0, |most, &gain| most.max(gain))
        && let Some(best) = gains.iter().position(|&gain| gain == most)
    {
        picks.push(best);
        let new: Vec<u32> = tests[best].iter().copied().filter(|&entity| covered.insert(entity)).collect();
        let new_size: usize = new.iter().map(|&entity| columns.tests[entity as usize].len()).sum();
        uncovered_size -= new_size;
        if new_size <= uncovered_size + entities {
            columns.count(&new, gains, -1);
        } else {
            // If the tests are similar, the first pick covers nearly everything, and recounting the rest is faster than
            // subtracting.
            gains.iter_mut().for_each(|gain| *gain = if *gain > 0 { 0 } else { i32::MIN / 2 });
            let left: Vec<u32> = (0..entities as u32).filter(|&entity| !covered.contains(entity)).collect();
            columns.count(&left, gains, 1);
        }
    }
    picks
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;
    use std::collections::BTreeSet;

    use super::*;
    use crate::order::tests::rows;

    fn by_definition(tests: &[BTreeSet<u8>]) -> Vec<usize> {
        let (mut order, mut covered) = (Vec::new(), BTreeSet::new());
        while let Some(best) = (0..tests.len())
            .filter(|test| !order.contains(test))
            .min_by_key(|&test| Reverse((&tests[test] - &covered).len()))
        {
            if tests[best].is_subset(&covered) && !covered.is_empty() {
                covered.clear();
            } else {
                covered.extend(&tests[best]);
                order.push(best);
            }
        }
        order
    }

    #[morphcheck::metamorphic(cases = 500, ensures(out == by_definition(tests)))]
    fn ordered(tests: &[BTreeSet<u8>]) -> Vec<usize> {
        order(&rows(tests).iter().map(Vec::as_slice).collect::<Vec<_>>())
    }

    #[test]
    fn tests_that_are_much_alike_are_ordered_the_same() {
        let tests: Vec<BTreeSet<u8>> =
            (0..30).map(|n| (0..50).chain([50 + n % 7, 60 + n % 4]).collect()).collect();
        assert_eq!(ordered(&tests), by_definition(&tests));
    }
}
