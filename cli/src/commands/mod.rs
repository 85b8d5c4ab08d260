//! The command line, and what each command prints.

mod auto;
mod discover;
mod fuzz;
mod learn;
mod locate;
mod order;
mod reach;
mod score;
mod search;
mod solve;
mod spectra;
mod stats;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

/// The exit status of a command that found a failure. 0 is none found, and 2 is misuse or a build error.
const FOUND: u8 = 1;

#[derive(Parser)]
#[command(name = "cargo-morphcheck", bin_name = "cargo morphcheck", version, about)]
#[command(after_help = "Exit status: 0 nothing found, 1 a failure found, 2 misuse or a build error.")]
enum Command {
    /// Which bugs does this library have? It needs no annotations.
    Auto(auto::Auto),
    /// Tests fail: how many faults are there, and on which lines?
    Locate(locate::Locate),
    /// In what order do the tests find a fault soonest?
    Order(order::Order),
    /// What seems always true of my objects, judging by my passing tests?
    Learn(learn::Learn),
    /// Which relations do my functions seem to have?
    Discover(discover::Discover),
    /// Which faults would my relations miss?
    Score(score::Score),
    /// What did my tests try, and which lines did they never reach?
    Stats(stats::Stats),
    /// What breaks, given more time and the guidance of coverage?
    Fuzz(fuzz::Fuzz),
    /// What input gets to this line?
    Reach(reach::Reach),
    /// What breaks behind guards that only a solver gets past? What input takes each path?
    Solve(solve::Solve),
    /// Do my claims hold for every input up to a bound?
    Prove(solve::Prove),
}

pub fn run() -> Result<ExitCode> {
    // Cargo passes the subcommand's name first. And its users are used to a `--` before `--skip` and `--exact`.
    let arguments = std::env::args_os()
        .enumerate()
        .filter(|(at, word)| (*at != 1 || word != "morphcheck") && word != "--");
    let found = match Command::parse_from(arguments.map(|(_, word)| word)) {
        Command::Auto(command) => command.run(),
        Command::Locate(command) => command.run(),
        Command::Order(command) => command.run(),
        Command::Learn(command) => command.run(),
        Command::Discover(command) => command.run(),
        Command::Score(command) => command.run(),
        Command::Stats(command) => command.run(),
        Command::Fuzz(command) => command.run(),
        Command::Reach(command) => command.run(),
        Command::Solve(command) => command.run(),
        Command::Prove(command) => command.run(),
    }?;
    Ok(ExitCode::from(if found { FOUND } else { 0 }))
}
