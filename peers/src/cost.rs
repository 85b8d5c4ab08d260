//! The cost of a passing case.

use crate::Options;
use crate::suite::{Suite, Tool};
use crate::table::{format_number, interleaved_medians, row, tools_header};

const ROUNDS: u64 = 15;
/// The minimum duration of one run, excluding process start-up.
const MIN_SECONDS: f64 = 0.04;

pub fn run(options: &Options, profile: &str) {
    let suite = Suite::build("cost", profile);
    let tools = [&options.tools[..], &[Tool::Bare]].concat();
    tools_header(&format!("µs a case in the {profile} profile, and the mean size of its input"), &tools);
    for subject in suite.subjects(&options.only).into_iter().filter(|subject| !subject.ends_with("::size")) {
        let seconds = |tool, seed, cases| suite.seconds(subject, tool, seed, cases);
        let enough =
            |tool| (0..).map(|n| 100 << n).find(|&cases| seconds(tool, 0, cases) >= MIN_SECONDS).unwrap();
        let runs: Vec<(Tool, u64)> = tools.iter().map(|&tool| (tool, enough(tool))).collect();
        let micros = interleaved_medians(&runs, options.rounds(ROUNDS), |&(tool, cases), seed| {
            seconds(tool, seed, cases) * 1e6 / cases as f64
        });
        let cell = |(&tool, micros)| match tool {
            Tool::Bare => format_number(micros),
            _ => format!("{} ({:.0})", format_number(micros), mean_size(&suite, subject, tool)),
        };
        row(subject, tools.iter().zip(micros).map(cell));
    }
}

fn mean_size(suite: &Suite, subject: &str, tool: Tool) -> f64 {
    let usage = suite.pass(&format!("{subject}::size"), tool, 1, 1000);
    let sizes: Vec<f64> = usage.lines_after("size: ").map(|size| size.parse().unwrap()).collect();
    sizes.iter().sum::<f64>() / sizes.len() as f64
}
