//! How the time and memory of morphcheck grow.

use crate::Options;
use crate::suite::{Suite, Tool};
use crate::table::{format_number, header, interleaved_medians, row};

const ROUNDS: u64 = 5;

pub fn run(_: &Options) {
    let suite = Suite::build("scaling", "dev");
    let sizes = [100, 1000, 10_000].map(|size| (format!("array_{size}"), 500));
    series(&suite, "500 cases of larger and larger arrays", &sizes);
    series(
        &suite,
        "More and more cases",
        &[10_000, 100_000, 1_000_000].map(|cases| ("vector".to_owned(), cases)),
    );
}

fn series(suite: &Suite, title: &str, runs: &[(String, u64)]) {
    let seconds = interleaved_medians(&Vec::from_iter(runs), ROUNDS, |(subject, cases), seed| {
        suite.seconds(subject, Tool::Morphcheck, seed, *cases)
    });
    header(title, ["ms", "times the last", "peak MiB"]);
    for (i, (subject, cases)) in runs.iter().enumerate() {
        let growth =
            i.checked_sub(1).map_or(String::new(), |last| format!("{:.1}", seconds[i] / seconds[last]));
        let peak = format!("{:.1}", suite.pass(subject, Tool::Morphcheck, 1, *cases).peak_mib);
        row(&format!("{subject}, {cases} cases"), [format_number(seconds[i] * 1e3), growth, peak]);
    }
}
