//! The subcommand, run on scratch projects as a user would run it.

mod coverage;
mod harness;
mod locate;
mod order;
mod spectra;
