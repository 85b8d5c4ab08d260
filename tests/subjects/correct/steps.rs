//! Each step does what it says: the identity shows the follow-up itself.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};

use morphcheck::metamorphic;

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

#[metamorphic(
    additive(xs, c) => out.iter().map(|x| x + c).collect(),
    additive(xs, c in 1..4) + additive(xs, c) => out.iter().map(|x| x + 2 * c).collect(),
    additive(xs[0], 1) => |new| new.len() < 2 || (new[0] == out[0] + 1 && new[1..] == out[1..]),
    multiplicative(xs, -3) => out.iter().map(|x| x * -3).collect(),
    invertive(xs) => out.iter().map(|x| -x).collect(),
    heuristic(xs, eps) => |new| new.iter().zip(out).all(|(a, b)| a.abs_diff(b) <= eps.unsigned_abs()),
    permutative(xs) => |old, new| sorted(old) == sorted(new),
    reversed(xs) => out.into_iter().rev().collect(),
    inclusive(xs, x) => |new| (0..new.len()).any(|i| new[i] == x && [&new[..i], &new[i + 1..]].concat() == out),
    exclusive(xs, x) => |new| (0..out.len()).any(|i| out[i] == x && [&out[..i], &out[i + 1..]].concat() == new),
    exclusive(xs, 0) => |new| sorted([new, vec![0]].concat()) == sorted(out),
    compositional(xs, ys) => [xs, ys].concat(),
    compositional(xs, xs) => xs.repeat(2),
    noise(xs, 7) => |new| new.len() > out.len() && new.iter().filter(|x| **x != 7).eq(out.iter().filter(|x| **x != 7)),
    transform(xs = vec![k; n], k, n in 0..4usize) => vec![k; n],
    guarded: inclusive(xs, x) if out.iter().all(|y| *y < x) => |new| new.iter().max() == Some(&x),
    cases = 400,
)]
fn list(xs: &[i32]) -> Vec<i32> {
    xs.to_vec()
}

#[metamorphic(swap(a, b) => (out.1, out.0), invertive((a, b)) => ((!a.0, -a.1), (!b.0, -b.1)), swap(a.1, b.1) => ((a.0, b.1), (b.0, a.1)))]
fn pair(a: (bool, f64), b: (bool, f64)) -> ((bool, f64), (bool, f64)) {
    (a, b)
}

#[metamorphic(
    permutative((names, ages)) => |old, new| sorted(old) == sorted(new),
    inclusive((names, ages), row) => |new| new.contains(&row),
    exclusive((names, ages), (name, age)) => |new| new.len() + 1 == out.len() && out.contains(&(name, age)),
    compositional((names, ages), (more, older)) => [out, table(more, older)].concat(),
    cases = 400,
)]
fn table(names: &[&str], ages: &[u8]) -> Vec<(String, u8)> {
    (0..names.len()).map(|i| (names[i].to_owned(), ages[i])).collect()
}

#[metamorphic(
    requires(rows.iter().all(|row| row.len() == weights.len())),
    permutative((rows[_], weights)),
    reversed(rows) => out.into_iter().rev().collect(),
    cases = 400,
)]
fn scores(rows: &[Vec<i8>], weights: &[i8]) -> Vec<i32> {
    rows.iter().map(|row| row.iter().zip(weights).map(|(&x, &w)| i32::from(x) * i32::from(w)).sum()).collect()
}

/// A set or map grows by exactly what is added.
#[metamorphic(
    inclusive(set) + inclusive(hashed) + inclusive(map) + inclusive(lookup) => out + 4,
    exclusive(set) + exclusive(hashed) + exclusive(map) + exclusive(lookup) => out - 4,
    compositional(map, more) => out + more.len(),
    additive(lookup[_]) + additive(set),
    cases = 400,
)]
fn keyed(
    set: &BTreeSet<i8>,
    hashed: &HashSet<char>,
    map: &BTreeMap<u8, bool>,
    lookup: &HashMap<String, f32>,
) -> usize {
    set.len() + hashed.len() + map.len() + lookup.len()
}

#[metamorphic(permutative(queue) + reversed(linked) + permutative(array), inclusive(heap) + inclusive(boxed) => out + 2, cases = 400)]
fn others(
    queue: VecDeque<u8>,
    linked: LinkedList<u8>,
    heap: BinaryHeap<u8>,
    boxed: Box<[u8]>,
    array: [u8; 3],
) -> usize {
    queue.len() + linked.len() + heap.len() + boxed.len() + array.len()
}

#[metamorphic(generator = adaptive, cases = 200, permutative(items), limit in 1..50, ensures(out <= limit))]
fn spread_out(items: &[(u8, Option<String>)], limit: usize) -> usize {
    items.len().min(limit)
}
