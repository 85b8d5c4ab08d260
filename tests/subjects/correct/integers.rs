//! Correct functions on integers, some of which overflow on huge inputs.

use morphcheck::metamorphic;

#[metamorphic(swap(a, b), multiplicative((a, b), k) => out * k, transform(a = a + b))]
fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[metamorphic(permutative(xs), inclusive(xs, x) => out * x, overflow = ignore)]
fn product(xs: &[i32]) -> i32 {
    xs.iter().product()
}

#[metamorphic(permutative(xs), invertive(xs), overflow = ignore)]
fn sum_of_squares(xs: &[i32]) -> i32 {
    xs.iter().map(|x| x * x).sum()
}

#[metamorphic(permutative(xs), overflow = ignore)]
fn byte_sum(xs: &[u8]) -> u8 {
    xs.iter().sum()
}

#[metamorphic(swap(width, depth), overflow = ignore)]
fn volume(width: u32, height: u32, depth: u32) -> u32 {
    width * height * depth
}

#[metamorphic(permutative((a, b)), swap(a, b), noise((a, b), 0), inclusive((a, b), (x, y)) => out + x * y, overflow = ignore)]
fn dot(a: &[i64], b: &[i64]) -> i64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

#[metamorphic(n in 0..=20u64, additive(n, 1) => out * (n + 1))]
fn factorial(n: u64) -> u64 {
    (1..=n).product()
}

#[metamorphic(month in 1..=12, additive(month, 1) => |new| new.abs_diff(out) <= 3)]
fn days(month: usize) -> u8 {
    [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1]
}

#[metamorphic(requires(xs.is_sorted()), additive((xs, x)), ensures(out == xs.contains(&x)))]
fn search(xs: &[i32], x: i32) -> bool {
    xs.binary_search(&x).is_ok()
}

#[metamorphic(multiplicative(n, k) => |new| new.len() == out.len() * k)]
fn zeros(n: usize) -> Vec<u8> {
    vec![0; n]
}
