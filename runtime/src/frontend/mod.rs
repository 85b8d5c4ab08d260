//! The ways to use the engine.
//!
//! [`function`] and [`sequences`] each turn what a user wrote into a [`Check`], which is either run as a test under
//! [`supervise`], or applied to a [`real`] call.

mod files;
pub(crate) mod function;
pub(crate) mod literals;
#[allow(missing_docs)]
pub(crate) mod real;
mod request;
#[allow(missing_docs)]
pub(crate) mod sequences;
mod settings;
mod sources;
pub(crate) mod supervise;
mod test_run;

pub use files::{Files, files};
pub(crate) use request::{Check, Wanted};
pub use request::{Checks, Request, TestId};
pub(crate) use settings::{RuntimeMode, RuntimeSettings, Settings};
pub(crate) use test_run::{Driver, TestRun, TestSetup};
