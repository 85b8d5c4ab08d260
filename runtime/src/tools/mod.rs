//! What is built on top of a test: `discover`, learned models, and the tasks of the subcommand.
//!
//! `discover` and models work under plain `cargo test`. The tasks are compiled only in the subcommand's own builds, which turn on
//! the feature `_tools`. No other layer imports this one: it plugs in through their traits and through `Driver`.
//!
//! The functions of `discover` and `model` are generic or `#[inline]`, so that their machine code is made only for a test that
//! uses them.

#[cfg(feature = "_tools")]
pub(crate) mod auto;
#[cfg(feature = "_tools")]
mod coverage;
pub(crate) mod discover;
#[cfg(feature = "_tools")]
mod guided;
pub(crate) mod model;
#[cfg(feature = "_tools")]
mod probes;
#[cfg(feature = "_tools")]
mod symbolic;
#[cfg(feature = "_tools")]
mod tasks;

#[cfg(feature = "_tools")]
use symbolic::read_model;
#[cfg(feature = "_tools")]
pub(crate) use tasks::run_test;

#[cfg(not(feature = "_tools"))]
use crate::frontend::{Checks, Driver, TestId, supervise};
#[cfg(not(feature = "_tools"))]
use crate::report::storage::read as read_model;

#[cfg(not(feature = "_tools"))]
pub(crate) fn run_test(id: TestId, checks: Checks) {
    supervise::run_generated(id, checks, Driver::ORDINARY);
}
