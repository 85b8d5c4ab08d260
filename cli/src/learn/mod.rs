//! Infers a model from recorded calls, as Daikon does. Nothing here runs a process.

mod entry;
mod evidence;
mod exit;
mod infer;
mod invariants;
mod merge;
mod templates;
mod variables;

pub use infer::infer;
pub use merge::merge;
