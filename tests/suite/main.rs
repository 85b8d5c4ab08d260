//! Tests of morphcheck from outside, one module a feature.

mod combinators;
mod consumers;
mod discovery;
#[cfg(unix)]
mod fatal;
mod guide;
mod harness;
mod real_calls;
mod regressions;
mod reports;
mod sequences;
mod slips;
