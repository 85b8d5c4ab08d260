//! Next comes the test that covers most of what is still uncovered. When none adds anything, all counts as
//! uncovered again.
//!
//! Gains are kept up to date through the tests of each entity, so a round costs at most one pass over the coverage.

use std::cmp::Reverse;

use super::bits::Bits;
use super::columns;

pub(super) fn order(tests: &[&[u32]]) -> Vec<usize> {
    let mut columns = columns(tests);
    let (mut order, mut waiting) = (Vec::new(), (0..tests.len()).collect::<Vec<_>>());
    let mut in_columns = tests.len();
    while waiting.iter().any(|&test| !tests[test].is_empty()) {
        if waiting.len() * 4 < in_columns * 3 {
            let mut is_waiting = vec![false; tests.len()];
            waiting.iter().for_each(|&test| is_waiting[test] = true);
            columns.iter_mut().for_each(|column| column.retain(|&test| is_waiting[test as usize]));
            in_columns = waiting.len();
        }
        round(tests, &columns, &mut waiting, &mut order);
    }
    order.extend(waiting);
    order
}

/// Orders waiting tests until none adds anything.
fn round(tests: &[&[u32]], columns: &[Vec<u32>], waiting: &mut Vec<usize>, order: &mut Vec<usize>) {
    let mut gains: Vec<u32> = tests.iter().map(|test| test.len() as u32).collect();
    let mut covered = Bits::below(columns.len());
    let mut uncovered_size: usize = columns.iter().map(Vec::len).sum();
    while let Some(at) = (0..waiting.len()).min_by_key(|&at| Reverse(gains[waiting[at]]))
        && gains[waiting[at]] > 0
    {
        let best = waiting.remove(at);
        order.push(best);
        let new: Vec<u32> = tests[best].iter().copied().filter(|&entity| covered.insert(&[entity])).collect();
        let new_size: usize = new.iter().map(|&entity| columns[entity as usize].len()).sum();
        uncovered_size -= new_size;
        if new_size <= uncovered_size + columns.len() {
            for &entity in &new {
                columns[entity as usize].iter().for_each(|&test| gains[test as usize] -= 1);
            }
        } else {
            // Where tests are much alike, the first one covers nearly all. What is left is then quicker to count.
            gains.fill(0);
            for (_, column) in (0..).zip(columns).filter(|&(entity, _)| !covered.contains(entity)) {
                column.iter().for_each(|&test| gains[test as usize] += 1);
            }
        }
    }
}

#[cfg(test)]
mod tests {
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
