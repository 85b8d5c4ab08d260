//! The cost of a passing case, on inputs that have the same size under every tool.

use crate::Options;
use crate::suite::{Suite, Tool};
use crate::table::{format_number, interleaved_medians, row, tools_header};

const ROUNDS: u64 = 9;
/// The minimum duration of one run, excluding process start-up.
const MIN_SECONDS: f64 = 0.1;

pub fn run(options: &Options, profile: &str) {
    let suite = Suite::build("cost", profile);
    tools_header(&format!("µs a case in the {profile} profile"), &options.tools);
    for subject in suite.subjects(&options.only) {
        let seconds = |tool, seed, cases| suite.seconds(subject, tool, seed, cases);
        let enough =
            |tool| (0..).map(|n| 25 << n).find(|&cases| seconds(tool, 0, cases) >= MIN_SECONDS).unwrap();
        let runs: Vec<(Tool, u64)> = options.tools.iter().map(|&tool| (tool, enough(tool))).collect();
        let micros = interleaved_medians(&runs, options.rounds(ROUNDS), |&(tool, cases), seed| {
            seconds(tool, seed, cases) * 1e6 / cases as f64
        });
        row(subject, micros.into_iter().map(format_number));
    }
}
