//! Each kind of verdict, and each warning.

use std::collections::HashMap;

use morphcheck::metamorphic;

#[metamorphic(reversed(xs))]
fn small_overflow(xs: &[u8]) -> usize {
    xs.len() - 1
}

#[metamorphic(swap(a, b), invertive((a, b)) => -out)]
fn large_overflow(a: i32, b: i32) -> i32 {
    (a + b) / 2
}

#[metamorphic(overflow = fail)]
fn stated_overflow(n: i8) -> i8 {
    n.abs()
}

#[metamorphic(n in 0..=u32::MAX)]
fn overflow_within_a_domain(n: u32) -> u32 {
    n + 1
}

#[metamorphic(requires(n < 10), transform(n = n + 10))]
fn every_follow_up_is_illegal(n: u8) -> u8 {
    n
}

#[metamorphic(additive(n, 1) if n > n)]
fn guard_never_holds(n: u8) -> u8 {
    n
}

#[metamorphic(requires(text.len() == text.chars().count() + 77_777))]
fn requires_never_holds(text: &str) -> usize {
    text.len()
}

#[metamorphic(reversed(xs) + additive(xs, 0))]
fn idle_step(xs: &[u8]) -> usize {
    xs.len()
}

#[metamorphic(reversed(xs) + reversed(xs))]
fn steps_undo(xs: &[u8]) -> usize {
    xs.len()
}

#[metamorphic(text in "[x-z]+", reversed(text))]
fn only_errors(text: &str) -> Result<u8, std::num::ParseIntError> {
    text.parse()
}

#[metamorphic(permutative(xs))]
fn only_nan(xs: &[f64]) -> f64 {
    (-1.0 - xs.len() as f64).sqrt()
}

#[metamorphic(permutative(xs), additive(xs, c) => out.iter().map(|x| x + c).collect())]
fn only_nans(xs: &[f64]) -> Vec<f64> {
    vec![f64::NAN; xs.len()]
}

#[metamorphic(x in 1e30..1e31, multiplicative(x, 2.0) => 4.0 * out)]
fn only_infinity(x: f32) -> f32 {
    x * x
}

#[metamorphic(ensures(out.is_none_or(|n| n.to_string() == text)))]
fn never_parses(text: &str) -> Option<u8> {
    text.strip_prefix(&"#".repeat(2000))?.parse().ok()
}

#[metamorphic(ensures(out.trim_matches('\'').replace("\\'", "'") == text))]
fn quoted(text: &str) -> String {
    format!("'{text}'")
}

#[metamorphic(p in 0.0..=1.0, additive(p, 0.25) => >= out)]
fn leaves_its_domain(p: f64) -> f64 {
    p * (2.0 - p)
}

#[metamorphic(text in "[a-")]
fn bad_regex(text: &str) -> usize {
    text.len()
}

#[metamorphic(permutative(xs))]
fn mode_in_hash_order(xs: &[u8]) -> Option<u8> {
    let mut counts = HashMap::new();
    xs.iter().for_each(|&x| *counts.entry(x).or_insert(0) += 1);
    counts.into_iter().max_by_key(|entry| entry.1).map(|entry| entry.0)
}

#[metamorphic(xs in proptest::collection::vec(0.0..1.0, 2..8), additive(xs, 1e8))]
fn one_pass_variance(xs: &[f64]) -> f64 {
    let n = xs.len() as f64;
    xs.iter().map(|x| x * x).sum::<f64>() / n - (xs.iter().sum::<f64>() / n).powi(2)
}

#[metamorphic(permutative(xs), tolerance = 0.0)]
fn exact_sum(xs: &[f64]) -> f64 {
    xs.iter().sum()
}

#[metamorphic(requires(x >= 0.0), ensures(out * out == x))]
fn exact_root(x: f64) -> f64 {
    x.sqrt()
}

#[metamorphic(inclusive(words, word) => |new| new[&word] > 0)]
fn expectation_panics(words: &[String]) -> HashMap<String, usize> {
    words.iter().filter(|word| !word.is_empty()).map(|word| (word.clone(), 1)).collect()
}

#[metamorphic(additive(n, 1))]
fn long_output(n: u8) -> Vec<u32> {
    (0..200).map(|i| if i == 150 { n.into() } else { i }).collect()
}

const NANOSECONDS: f64 = 1e9;

/// The name of the constant holds `NAN`, which must not pass for an expectation of NaN.
#[metamorphic(x in -9.0..-1.0, multiplicative(x, 2.0) => out * NANOSECONDS)]
fn always_nan(x: f64) -> f64 {
    x.sqrt()
}
