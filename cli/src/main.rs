//! `cargo morphcheck`: the analyses that need a special build or many processes.

mod auto;
mod commands;
mod coverage;
mod files;
mod learn;
mod locate;
mod order;
mod project;
mod score;
mod spectra;
mod symbolic;
mod terminal;

use std::process::ExitCode;

fn main() -> ExitCode {
    let outcome = match project::serve_cargo().or_else(auto::serve_sandbox) {
        Some(served) => served,
        None => commands::run(),
    };
    outcome.unwrap_or_else(|error| {
        if project::is_interrupted() {
            return ExitCode::from(130);
        }
        terminal::error(&format!("{error:#}"));
        ExitCode::from(2)
    })
}
