//! How often each tool shrinks to the smallest failing input.

use crate::Options;
use crate::suite::{Settings, Suite, Tool};
use crate::table::{format_number, median, row, tools_header};

/// Whether `input` is the shrinking challenge's expected result, or an equally small one where tools order values
/// differently.
fn is_smallest(problem: &str, input: &str) -> bool {
    let count = |part| input.matches(part).count();
    let any_of = |smallest: &[&str]| smallest.contains(&input);
    match problem {
        "binheap" => (count("Node("), count("Node(0,"), count("Node(1,")) == (4, 3, 1),
        "bound5" => (count("[]"), count("[-1]"), count("[-32768]")) == (3, 1, 1),
        "calculator" => any_of(&["Div(Int(0), Add(Int(0), Int(0)))"]),
        "coupling" => any_of(&["Positions([1, 0])"]),
        "deletion" => any_of(&["([0, 0], 0)"]),
        "difference_one" => any_of(&["(10, 9)"]),
        "difference_small" => any_of(&["(10, 6)"]),
        "difference_zero" => any_of(&["(10, 10)"]),
        "distinct" => any_of(&["[0, 1, -1]", "[0, 1, 2]"]),
        "large_union_list" => any_of(&["[[0, 1, -1, 2, -2]]", "[[0, 1, 2, 3, 4]]"]),
        "length_list" => any_of(&["Bound([900])"]),
        "nested_lists" => input == format!("{:?}", [[0; 11]]),
        "reverse" => any_of(&["[0, 1]", "[1, 0]"]),
        _ => panic!("`{problem}` has no known result"),
    }
}

pub fn run(options: &Options) {
    let (suite, tools, seeds) = (Suite::build("shrinking", "dev"), &options.tools, options.seeds);
    tools_header(&format!("Of {seeds} runs: the smallest input / any failure, and their median ms"), tools);
    let mut totals = vec![0; tools.len()];
    for problem in suite.subjects(&options.only) {
        let mut results = vec![(0, Vec::new()); tools.len()];
        for seed in 1..=seeds {
            for (&tool, (smallest, millis)) in tools.iter().zip(&mut results) {
                let settings = Settings { seed, shrinks: true, ..Settings::default() };
                let (usage, Some(input)) = suite.find_failure(problem, tool, settings) else { continue };
                millis.push(usage.seconds * 1e3);
                if is_smallest(problem, &input) {
                    *smallest += 1;
                } else if tool == Tool::Morphcheck {
                    eprintln!("seed {seed} of {problem} ends at {input}");
                }
            }
        }
        let cell = |(smallest, millis): &(u64, Vec<f64>)| match millis.len() {
            0 => "0 / 0".to_owned(),
            failures => format!("{smallest} / {failures} ({})", format_number(median(millis))),
        };
        row(problem, results.iter().map(cell));
        totals.iter_mut().zip(&results).for_each(|(total, (smallest, _))| *total += smallest);
    }
    row("Runs with the smallest input", totals.iter().map(u64::to_string));
}
