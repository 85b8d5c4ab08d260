//! Which bugs each tool finds, and how soon.

use crate::Options;
use crate::suite::{Settings, Suite};
use crate::table::{format_number, median, row, tools_header};

/// `target` is the test binary that has the subjects.
pub fn run(options: &Options, target: &str) {
    let (suite, tools, seeds) = (Suite::build(target, "dev"), &options.tools, options.seeds);
    tools_header(
        &format!("Runs of {seeds} that found the bug, and their median ms to the first failure"),
        tools,
    );
    let mut counts = vec![Vec::new(); tools.len()];
    for subject in suite.subjects(&options.only) {
        let mut millis = vec![Vec::new(); tools.len()];
        for seed in 1..=seeds {
            for (&tool, millis) in tools.iter().zip(&mut millis) {
                let (usage, input) = suite.find_failure(
                    subject,
                    tool,
                    Settings { seed, cases: options.cases, seconds: options.seconds, shrinks: false },
                );
                millis.extend(input.map(|_| usage.seconds * 1e3));
            }
        }
        let cell = |millis: &Vec<f64>| match millis.len() {
            0 => "0".to_owned(),
            count => format!("{count} ({})", format_number(median(millis))),
        };
        row(subject, millis.iter().map(cell));
        counts.iter_mut().zip(&millis).for_each(|(counts, millis)| counts.push(millis.len() as u64));
    }
    let total = |label, score: &dyn Fn(u64) -> u64| {
        row(
            label,
            counts.iter().map(|counts| counts.iter().map(|&count| score(count)).sum::<u64>().to_string()),
        );
    };
    total("Runs that found it", &|count| count);
    total("Bugs found on every seed", &|count| u64::from(count == seeds));
    total("Bugs found on any seed", &|count| u64::from(count > 0));
}
