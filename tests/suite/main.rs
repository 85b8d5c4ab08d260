//! Tests of morphcheck from outside, one module a feature.

mod combinators;
mod consumers;
mod harness;
mod reports;
mod slips;
