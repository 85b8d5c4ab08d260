//! Helpers that know nothing about testing.

mod collect;
mod executor;
mod panics;
mod sorting;

pub(crate) use collect::CollectVec;
pub use executor::block_on;
pub(crate) use panics::{Panic, catch, is_in_case, note_after_poison, original_panics};
pub(crate) use sorting::{sort_by, sort_by_key, sorted_positions};

/// Locks a mutex even if it is poisoned, as a panic in the code under test is no reason to stop.
pub(crate) fn lock<T>(shared: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// A check needs threads, signal handlers, files and a real clock. Without them, it would end the whole run.
pub(crate) const CAN_RUN: bool = !cfg!(any(miri, target_family = "wasm"));

/// FNV-1a. Unlike the hashers of `std`, it gives the same hash on every machine and in every release.
pub const fn stable_hash(seed: u64, text: &str) -> u64 {
    const fn add(mut hash: u64, mut bytes: &[u8]) -> u64 {
        while let [byte, rest @ ..] = bytes {
            (hash, bytes) = ((hash ^ *byte as u64).wrapping_mul(0x100_0000_01B3), rest);
        }
        hash
    }
    add(add(0xCBF2_9CE4_8422_2325, &seed.to_le_bytes()), text.as_bytes())
}
