//! A cosine from its Taylor series, tested with no table of right answers.
//!
//! `cargo test --example cosine` passes. Cut the series to 8 terms, or write 3.14159 for π, and it fails.

use std::f64::consts::{PI, TAU};

use morphcheck::metamorphic;

const TERMS: u32 = 16;

#[metamorphic(
    even: invertive(x),
    periodic: additive(x, TAU),
    half_turn: additive(x, PI) => -out,
    double_angle: multiplicative(x, 2.0) => 2.0 * out * out - 1.0,
    continuous: heuristic(x, 0.001) => |new| (new - out).abs() <= 0.001,
    ensures(out.abs() <= 1.0 + 1e-12),
)]
fn cosine(x: f64) -> f64 {
    let x = x - TAU * (x / TAU).round();
    let (mut term, mut sum) = (1.0, 1.0);
    for n in 1..TERMS {
        term *= -x * x / f64::from(2 * n * (2 * n - 1));
        sum += term;
    }
    sum
}

fn main() {
    println!("{}", cosine(PI / 3.0));
}
