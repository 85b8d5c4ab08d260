//! A fault that one pair of numbers in billions shows, and a median that has none.
//!
//! `cargo test` passes both. `cargo morphcheck prove --example tickets` refutes the one and proves the other.

use morphcheck::metamorphic;

/// A code that tells nothing of its seat. Zero stands for "no ticket", so no seat may get it.
#[metamorphic(ensures(out != 0))]
fn code(show: u32, seat: u32) -> u32 {
    let mixed = (seat ^ 0x5BD1_E995).wrapping_mul(2_654_435_761);
    (mixed ^ mixed >> 15).wrapping_add(show | 1)
}

#[metamorphic(permutative(prices))]
fn median(prices: &[u32]) -> Option<u32> {
    let mut sorted = prices.to_vec();
    sorted.sort_unstable();
    sorted.get(sorted.len() / 2).copied()
}

fn main() {
    println!("{} {:?}", code(1, 7), median(&[30, 10, 20]));
}
