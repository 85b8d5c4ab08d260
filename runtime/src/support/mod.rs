//! Helpers that know nothing about testing.

mod executor;
mod panics;
mod sorting;

pub use executor::block_on;
pub(crate) use panics::{Panic, catch, is_in_case, note_after_poison, original_panics};
pub(crate) use sorting::{sort_by, sort_by_key, sorted_positions};

/// FNV-1a. Unlike the hashers of `std`, it gives the same hash on every machine and in every release.
pub fn stable_hash(seed: u64, text: &str) -> u64 {
    seed.to_le_bytes()
        .iter()
        .chain(text.as_bytes())
        .fold(0xCBF2_9CE4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3))
}
