//! Functions with a bug, whose tests are meant to fail. `suite/buggy.rs` checks how they fail.

#![allow(clippy::all, reason = "the mistakes are the point")]

mod arguments;
mod bugs;
mod closures;
mod discovery;
mod excuses;
mod exits;
mod fatal;
mod guards;
mod reach;
mod saved;
mod sequence_excuses;
mod sequence_laws;
mod sequence_printing;
mod sequence_verdicts;
mod sequences;
mod shrinking;
mod verdicts;
mod warnings;

/// Windows takes a file of this name for a device.
#[morphcheck::metamorphic(ensures(out < 7))]
fn aux(n: u8) -> u8 {
    n
}
