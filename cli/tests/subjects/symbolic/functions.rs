//! Functions whose names say whether their claims hold.

use std::collections::BTreeMap;

use morphcheck::{Input, metamorphic};

#[metamorphic(ensures(out))]
pub fn bad_guard(x: u32, y: u32) -> bool {
    !(x.wrapping_mul(2654435761) ^ (y >> 3) == 0xDEADBEEF && x > y)
}

#[metamorphic(ensures(out))]
pub fn bad_keyword(text: &str) -> bool {
    !text.bytes().map(|byte| byte ^ 3).eq(*b"lsfm#pfpbnf")
}

#[metamorphic(permutative(xs))]
pub fn good_minimum(xs: &[i32]) -> Option<i32> {
    let mut least = *xs.first()?;
    for &x in xs {
        if x < least {
            least = x;
        }
    }
    Some(least)
}

#[metamorphic(permutative(xs))]
pub fn bad_minimum(xs: &[i32]) -> Option<i32> {
    xs[..xs.len().saturating_sub(1)].iter().copied().min()
}

#[metamorphic(additive(xs, c) => out.map(|most| most + c), inclusive(xs, x) => out.max(Some(x)))]
pub fn good_maximum(xs: &[i16]) -> Option<i16> {
    xs.iter().copied().max()
}

#[metamorphic(reversed(words))]
pub fn good_tally(words: &[u8]) -> BTreeMap<u8, usize> {
    let mut counts = BTreeMap::new();
    words.iter().for_each(|&word| *counts.entry(word).or_default() += 1);
    counts
}

#[derive(Clone, Debug, Input)]
pub enum Tree {
    Node(Box<Tree>, Box<Tree>),
    Leaf(u64),
}

#[metamorphic(ensures(out))]
pub fn bad_tree(tree: &Tree) -> bool {
    !matches!(tree, Tree::Node(_, right) if matches!(&**right, Tree::Node(left, _) if matches!(**left, Tree::Leaf(key) if key.rotate_left(7) == 0xC0FFEE)))
}

#[derive(Clone, Debug, Input)]
#[input(requires(self.low <= self.high))]
pub struct Span {
    low: u32,
    high: u32,
    is_closed: Option<bool>,
}

#[metamorphic(ensures(out <= span.high))]
pub fn good_width(span: &Span) -> u32 {
    (span.high - span.low).saturating_sub(span.is_closed.map_or(0, u32::from))
}

#[metamorphic(month in 1..=12, requires(day != 31), ensures(out))]
pub fn good_domain(month: i32, day: u8) -> bool {
    month > 0 && month < 13 && day != 31
}

#[metamorphic(month in 1..=12, ensures(out))]
pub fn bad_domain(month: i32) -> bool {
    month != 12
}

/// The digits of its panic's message must not become paths.
#[metamorphic(transform(n = n * n), n in 0..1000)]
pub fn good_message(n: u32) -> bool {
    assert!(n < 1000, "{n} is too large");
    true
}

/// Its overflow is excused.
#[metamorphic(swap(a, b))]
pub fn good_sum(a: i32, b: i32) -> i32 {
    a + b
}

#[metamorphic(swap(a, b))]
pub fn bad_sum(a: u32, b: u32) -> u32 {
    a + b + (u32::MAX - 1000)
}

#[metamorphic(a in 0..=u32::MAX, ensures(out >= a))]
pub fn bad_successor(a: u32) -> u32 {
    a + 1
}

/// It goes wrong only past the bound of the tests.
#[metamorphic(ensures(out))]
pub fn good_while_short(xs: &[bool]) -> bool {
    xs.len() < 5
}

#[metamorphic(ensures(out < 4))]
pub fn good_sign(a: i32, b: Option<u8>) -> u8 {
    if a < 0 {
        return 0;
    }
    match b {
        Some(b) if i32::from(b) * 3 == a + 300 => 1,
        Some(_) => 2,
        None => 3,
    }
}

#[metamorphic(ensures(out == a + b))]
pub fn good_where_it_fits(a: u8, b: u8) -> u8 {
    a.wrapping_add(b)
}

#[metamorphic(ensures(out))]
pub fn bad_heap(heap: std::collections::BinaryHeap<u8>) -> bool {
    heap.into_vec() != [9, 1, 8]
}

#[metamorphic(ensures(out < 2))]
pub fn good_parity(n: impl Into<u64>) -> u64 {
    if n.into() % 2 == 0 { 0 } else { 1 }
}
