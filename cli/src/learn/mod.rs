//! Inferring a model from recorded calls, as Daikon does. Nothing here runs a process.

mod evidence;
mod infer;
mod merge;
mod templates;
mod variables;

pub use infer::infer;
pub use merge::merge;
