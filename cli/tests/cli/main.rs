//! The subcommand, run on scratch projects as a user would run it.

mod auto;
mod coverage;
mod discover;
mod harness;
mod learn;
mod locate;
mod order;
mod released;
mod search;
mod spectra;
mod stats;
mod symbolic;
