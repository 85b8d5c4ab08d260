//! Checking the real calls of an annotated function.
//!
//! A [`CallGuard`] notices each call, and `sampling` decides whether to check it. If so, `call` measures and copies its
//! arguments, and `claim` hands the copy to the engine as a source like any other. The body always runs once, on the
//! caller's own arguments. With `runtime = isolate`, `isolated` has all of that done by a `child` process.

mod call;
#[cfg(unix)]
mod child;
mod claim;
mod guard;
mod interrupt;
mod invariants;
#[cfg(unix)]
mod isolated;
mod sampling;
mod site;
mod stack;
mod stats;
mod violation;

pub use call::{Claims, copies};
pub use guard::{CallGuard, ThreadState, guard_statics};
pub use invariants::Invariants;
pub use site::{Runtime, Site};
pub use stats::{RuntimeStats, Unchecked, runtime_stats};
pub use violation::set_violation_handler;
