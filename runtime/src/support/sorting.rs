//! Stable sorts that share one compiled algorithm.
//!
//! The standard sort is compiled again for each type and closure. Those copies would be an eighth of this crate's
//! machine code, which every user builds.

use std::cmp::Ordering;

use crate::support::CollectVec;

/// The positions below `count`, sorted.
pub(crate) fn sorted_positions(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect_vec();
    order.sort_by(|&a, &b| compare(a, b));
    order
}

pub(crate) fn sort_by<T>(items: &mut [T], compare: &dyn Fn(&T, &T) -> Ordering) {
    let order = sorted_positions(items.len(), &|a, b| compare(&items[a], &items[b]));
    rearrange(order, &mut |a, b| items.swap(a, b));
}

/// Each key is computed once.
pub(crate) fn sort_by_key<T, K: Ord>(items: &mut [T], key: &dyn Fn(&T) -> K) {
    let keys: Vec<K> = items.iter().map(key).collect_vec();
    rearrange(sorted_positions(keys.len(), &|a, b| keys[a].cmp(&keys[b])), &mut |a, b| items.swap(a, b));
}

/// Brings the item at `order[i]` to `i`.
fn rearrange(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for at in 0..order.len() {
        // An item that began before `at` has been swapped away, and `order` says where to.
        while order[at] < at {
            order[at] = order[order[at]];
        }
        swap(at, order[at]);
    }
}

#[cfg(test)]
mod tests {
    #[crate::metamorphic(crate = crate, ensures(out))]
    fn agrees_with_the_standard_sort(pairs: &[(i8, u8)]) -> bool {
        let [mut standard, mut compared, mut keyed] = [(); 3].map(|()| pairs.to_vec());
        standard.sort_by_key(|pair| pair.0);
        super::sort_by(&mut compared, &|a, b| a.0.cmp(&b.0));
        super::sort_by_key(&mut keyed, &|pair| pair.0);
        compared == standard && keyed == standard
    }
}
