//! Functions with a bug, whose tests are meant to fail. `suite/slips.rs` checks how they fail.

#![allow(clippy::all, reason = "the mistakes are the point")]

mod bugs;
mod discovery;
mod fatal;
mod saved;
mod sequence_verdicts;
mod sequences;
mod shrinking;
mod verdicts;
