//! Bugs that blind draws do not reach, and tests that do not get where they must.

use std::collections::BTreeMap;
use std::ops::Range;

use morphcheck::{Input, metamorphic, sequences};

#[derive(Clone, Debug, Input)]
struct Node {
    key: u16,
    left: Option<Box<Node>>,
    right: Option<Box<Node>>,
}

fn keys(node: Option<&Node>) -> Vec<u16> {
    node.map_or(Vec::new(), |node| {
        [keys(node.left.as_deref()), vec![node.key], keys(node.right.as_deref())].concat()
    })
}

/// Gives up five levels down.
#[metamorphic(requires(keys(Some(tree)).is_sorted_by(|a, b| a < b)), ensures(out == keys(Some(tree)).contains(&key)))]
fn search_gives_up(tree: &Node, key: u16) -> bool {
    let mut node = Some(tree);
    for _ in 0..5 {
        match node {
            Some(found) if found.key == key => return true,
            Some(other) => {
                node = if key < other.key { other.left.as_deref() } else { other.right.as_deref() }
            }
            None => break,
        }
    }
    false
}

fn divisor(unit: &str) -> Option<u32> {
    ["furlongs", "leagues"].iter().position(|known| *known == unit).map(|at| at as u32)
}

#[metamorphic]
fn word_in_a_callee(length: u32, unit: &str) -> Option<u32> {
    Some(length / divisor(unit)?)
}

const PORT_OF_THE_ADMIN: u64 = 8_675_309;

#[metamorphic(ensures(out))]
fn number_in_a_constant(port: u64) -> bool {
    port != PORT_OF_THE_ADMIN
}

/// `format_from_the_docs("take <12> of {40};")` is the share that is taken.
#[metamorphic]
fn format_from_the_docs(order: &str) -> Option<u16> {
    let (part, whole) = order.strip_prefix("take <")?.strip_suffix("};")?.split_once("> of {")?;
    Some(part.parse::<u16>().ok()? / whole.parse::<u16>().ok()?)
}

/// Only an output of its own has the mark, which depends on the rest.
#[metamorphic]
fn signs_twice(mut words: Vec<u64>) -> Vec<u64> {
    let mark = |words: &[u64]| {
        words.iter().fold(words.len() as u64, |all, word| {
            (all ^ word).wrapping_add(77).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        })
    };
    assert!(words.split_last().is_none_or(|(last, rest)| *last != mark(rest)), "signed twice");
    words.push(mark(&words));
    words
}

#[metamorphic(ensures(out == xs.len()))]
fn long_list(xs: &[bool]) -> usize {
    xs.len() % (64 * 64 + 1)
}

#[metamorphic(ensures(out))]
fn long_range(span: Range<u32>) -> bool {
    span.len() != 32 * 32 - 1 || span.start < 2
}

#[metamorphic(ensures(out))]
fn flag_before_hangul(text: &str) -> bool {
    let chars: Vec<u32> = text.chars().map(u32::from).collect();
    !chars
        .windows(3)
        .any(|run| run[0] >> 8 == 0x1F1 && run[1] >> 8 == 0x1F1 && (0xAC00..0xD7A4).contains(&run[2]))
}

#[metamorphic(extremes, ensures(out))]
fn subnormal(x: f32) -> bool {
    !x.is_subnormal()
}

#[metamorphic(extremes)]
fn next_index(at: usize) -> usize {
    at + 1
}

#[metamorphic(extremes, ensures(out == bytes.len()))]
fn length_in_two_bytes(bytes: &[u8]) -> usize {
    usize::from(bytes.len() as u16)
}

#[metamorphic(rate in one_of([50, 7, 60, 80, 9]), ensures(out))]
fn listed_value(rate: u32) -> bool {
    rate < 55
}

fn hashed(n: u32) -> u32 {
    n.wrapping_mul(0x9E37_79B1) >> 8
}

#[metamorphic(example(xs = (1..9).map(hashed).collect()), reversed(xs))]
fn only_the_example(xs: &[u32]) -> bool {
    xs.iter().copied().eq((1..9).map(hashed))
}

#[metamorphic(example(code = format!("{}:{}", hashed(1), 5)))]
fn beside_the_example(code: &str) -> Option<u32> {
    Some(100 / code.strip_prefix(&format!("{}:", hashed(1)))?.parse::<u32>().ok()?)
}

/// The last rows are left out, so that shrinking cannot make the table small.
#[metamorphic(example(rows = (0..256).map(|n| (n, hashed(n))).collect()), generator = examples, requires(rows.len() == 256 && rows.iter().all(|row| row.1 == hashed(row.0))), permutative(rows))]
fn large_example(rows: &[(u32, u32)]) -> u32 {
    rows[..250].iter().fold(0, |all, row| all ^ row.1)
}

#[metamorphic(examples(text = morphcheck::files("no/such/*.csv")))]
fn no_files(text: &str) -> usize {
    text.len()
}

#[metamorphic(examples(a = [1, 2, 3], b = [1, 2]))]
fn unequal_examples(a: u8, b: u8) -> bool {
    a < b
}

#[metamorphic(examples(n = 0..))]
fn endless_examples(n: u64) -> u64 {
    n
}

#[metamorphic(example(n = 3), example(n = 4), requires(n % 2 == 1))]
fn illegal_example(n: u8) -> u8 {
    n
}

#[metamorphic(cover(out == 3), cover(out == 9))]
fn cover_never_met(n: u16) -> u16 {
    n % 8
}

#[metamorphic(cover(out[9] == 0))]
fn cover_that_panics(n: u8) -> Vec<u8> {
    vec![n]
}

/// Wrong only past the sizes that are tried by default.
#[metamorphic(ensures(out == bytes.len()))]
fn second_chunk(bytes: &[u8]) -> usize {
    bytes.chunks(1 << 13).next().map_or(0, <[u8]>::len)
}

/// Wrong only for long texts that differ in two places, far apart.
#[metamorphic(ensures(out), cover(!out))]
fn far_apart_changes(old: &str, new: &str) -> bool {
    let changed: Vec<usize> =
        (0..old.len().min(new.len())).filter(|&at| old.as_bytes()[at] != new.as_bytes()[at]).collect();
    !matches!(changed[..], [first, last] if last - first > 16 && old.len() == new.len() && old.contains('\n'))
}

#[metamorphic(cover(hashed(n) % 2 == 0, 0.99))]
fn cover_seldom_met(n: u32) {
    let _ = n;
}

#[metamorphic(cover(n == 0), additive(n, 1) if n > 0 => |_| true)]
fn cover_behind_a_guard(n: u8) -> u8 {
    n
}

/// A map that goes wrong when an inner key leaves a large one.
#[derive(Debug, Default)]
struct Middle(BTreeMap<u8, u8>, usize);

#[sequences(invariant(self.0.len() == self.1))]
impl Middle {
    fn insert(&mut self, key: u8, value: u8) {
        self.1 += usize::from(self.0.insert(key, value).is_none());
    }

    fn remove(&mut self, key: u8) {
        let is_inner = self.0.range(..key).count() > 12 && self.0.range(key..).count() > 12;
        self.1 -= usize::from(self.0.remove(&key).is_some() && !is_inner);
    }

    fn clear(&mut self) {
        *self = Self::default();
    }
}

#[derive(Default)]
struct Vault(bool);

#[sequences]
impl Vault {
    #[sequences(example(code = hashed(7)))]
    fn unlock(&mut self, code: u32, _tries: u8) {
        self.0 = code == hashed(7);
    }

    fn open(&self) {
        assert!(!self.0, "the hinge breaks");
    }
}

#[derive(Default)]
struct Dial(u8);

#[sequences(cover(self.0 > 9))]
impl Dial {
    #[sequences(cover(by > 3), cover(out == 11))]
    fn turn(&mut self, by: u8) -> u8 {
        self.0 = self.0.wrapping_add(by) % 10;
        self.0
    }
}
