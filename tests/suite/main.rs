//! Tests of morphcheck through its public interface, with one module for each feature.

#[cfg(unix)]
mod again;
mod arguments;
mod buggy;
mod combinators;
mod consumers;
mod discovery;
mod ecosystem;
mod excuses;
mod fatal;
mod guards;
mod guide;
mod harness;
mod ordinary_builds;
mod platforms;
mod programs;
mod reach;
mod real_calls;
mod regressions;
mod reports;
mod sequences;
