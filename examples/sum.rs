//! Most steps and every form of expectation, on the simplest function there is.
//!
//! `cargo test --example sum` passes, with a warning that huge inputs overflow.

use morphcheck::metamorphic;

#[metamorphic(
    permutative(xs),
    noise(xs, 0),
    invertive(xs) => -out,
    additive(xs, c) => out + c * xs.len() as i64,
    exclusive(xs, x) => out - x,
    compositional(xs, ys) => out + sum(ys),
    doubled: permutative(xs) + multiplicative(xs, 2) => 2 * out,
    inclusive(xs, x) if x >= 0 => >= out,
    additive(xs, 2) => |new| (new - out) % 2 == 0,
)]
fn sum(xs: &[i64]) -> i64 {
    xs.iter().sum()
}

fn main() {
    println!("{}", sum(&[3, 1, 4, 1, 5]));
}
