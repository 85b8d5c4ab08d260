//! The wrapping sum of two sparse vectors: lists of entries with ascending indices and no zero values.
//!
//! Fault: the loop that removes cancelled entries also advances after a removal, so it skips the next entry.
//!
//! Least input: four entries. The vectors have the same two indices, and opposite values at both.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, morphcheck::Input)]
struct Entry {
    index: u32,
    value: i32,
}

fn is_normal(vector: &[Entry]) -> bool {
    vector.iter().all(|entry| entry.value != 0) && vector.is_sorted_by(|a, b| a.index < b.index)
}

fn get(vector: &[Entry], index: u32) -> i32 {
    vector.binary_search_by_key(&index, |entry| entry.index).map_or(0, |at| vector[at].value)
}

fn is_sum(sum: &[Entry], first: &[Entry], second: &[Entry]) -> bool {
    let mut indices = sum.iter().chain(first).chain(second).map(|entry| entry.index);
    indices.all(|index| get(sum, index) == get(first, index).wrapping_add(get(second, index)))
}

fn remove_zeros(vector: &mut Vec<Entry>) {
    let mut at = 0;
    while at < vector.len() {
        if vector[at].value == 0 {
            vector.remove(at);
            if !crate::is_buggy() {
                continue;
            }
        }
        at += 1;
    }
}

#[morphcheck::metamorphic(
    requires(is_normal(first) && is_normal(second)),
    ensures(is_normal(&out) && is_sum(&out, first, second)),
    runtime = false,
)]
fn merge(first: &[Entry], second: &[Entry]) -> Vec<Entry> {
    let (mut sum, mut left, mut right) = (Vec::new(), first, second);
    while let ([a, after_a @ ..], [b, after_b @ ..]) = (left, right) {
        let entry;
        (entry, left, right) = match a.index.cmp(&b.index) {
            Ordering::Less => (*a, after_a, right),
            Ordering::Greater => (*b, left, after_b),
            Ordering::Equal => (Entry { value: a.value.wrapping_add(b.value), ..*a }, after_a, after_b),
        };
        sum.push(entry);
    }
    sum.extend(left.iter().chain(right));
    remove_zeros(&mut sum);
    sum
}

#[test]
fn the_fault_is_real() {
    let [first, second] = [1, -1].map(|value| [0, 1].map(|index| Entry { index, value }));
    assert!(is_normal(&first) && is_normal(&second));
    assert_eq!(!is_normal(&merge(&first, &second)), crate::is_buggy());
}
