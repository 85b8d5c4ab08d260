//! A minimum that skips its last element. `cargo test --example find_min` finds the bug.

use morphcheck::metamorphic;

#[metamorphic(requires(!xs.is_empty()), permutative(xs))]
#[expect(clippy::needless_range_loop, reason = "the bug is in the range")]
fn find_min(xs: &[i32]) -> i32 {
    let mut min = xs[0];
    for i in 1..xs.len() - 1 {
        min = min.min(xs[i]);
    }
    min
}

fn main() {
    // The right answer from wrong code: a test of this call would pass.
    println!("{}", find_min(&[2, 1, 4, 3]));
}
