//! Subjects with one seeded fault each, behind a sparse precondition or deep in a format. `FIXED=1` switches the faults off.
//!
//! `cargo test --test depth -- --ignored --nocapture` counts the seeds on which each fault is found.

mod fresh;
mod tuned;

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

fn is_buggy() -> bool {
    static IS_BUGGY: LazyLock<bool> = LazyLock::new(|| env::var_os("FIXED").is_none());
    *IS_BUGGY
}

#[test]
#[ignore = "a benchmark"]
fn count_the_seeds() {
    let seeds: u64 = env::var("SEEDS").map_or(20, |count| count.parse().expect("SEEDS is a number"));
    let mut found = BTreeMap::<String, Vec<u64>>::new();
    for seed in 1..=seeds {
        let reports = tempfile::tempdir().unwrap();
        let mut tests = Command::new(env::current_exe().unwrap());
        tests.args(["metamorphic_", "--test-threads=1"]).env("MORPHCHECK_REPORT", reports.path());
        tests.env("MORPHCHECK_SEED", seed.to_string()).env("MORPHCHECK_REDUCE", "0").output().unwrap();
        for file in fs::read_dir(reports.path()).unwrap() {
            let report: serde_json::Value =
                serde_json::from_slice(&fs::read(file.unwrap().path()).unwrap()).unwrap();
            let subject = report["test"].as_str().unwrap().split("::metamorphic_").next().unwrap();
            let seeds = found.entry(subject.to_owned()).or_default();
            if report["failures"][0].is_object() && seeds.last() != Some(&seed) {
                seeds.push(seed);
            }
        }
    }
    assert!(!found.is_empty(), "no subject wrote a report");
    for (subject, failed) in found {
        println!("{:>4} of {seeds}  {subject}", failed.len());
    }
}
