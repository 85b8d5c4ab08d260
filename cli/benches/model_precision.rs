//! Measures how many of the tests that `explore` reports reveal a real fault, for random and symbolic generation, with
//! and without a learned model.
//!
//! Each type has one seeded fault that its own tests miss. A reported test is a true positive if it takes a faulty
//! branch. `SEEDS` is the number of random runs.

mod common;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use common::{cargo, copy, fresh_folder, morphcheck, package, reports, setting, subjects};

#[derive(Clone, Copy, PartialEq)]
enum Generator {
    Unreduced,
    Random,
    Symbolic,
}

/// Runs the `explore` tests, and returns the module and the calls of each reported failure.
fn explore(root: &Path, generator: Generator, seed: u64, has_faults: bool) -> Vec<(String, String)> {
    let mut command = match generator {
        Generator::Symbolic => morphcheck(root, &["solve", "--lib", "::explore"]),
        _ => cargo(root, &["test", "--lib", "::explore"]),
    };
    command.env("MORPHCHECK_SEED", seed.to_string()).envs(has_faults.then_some(("FAULTS", "1")));
    command.env("MORPHCHECK_REDUCE", u8::from(generator != Generator::Unreduced).to_string());
    let of_type = |report: &serde_json::Value| {
        let module = report["test"].as_str().unwrap().split("::").next().unwrap().to_owned();
        let calls = |failure: &serde_json::Value| {
            failure["calls"].as_array().unwrap().iter().map(|call| call.as_str().unwrap()).collect()
        };
        let failures = report["failures"].as_array().unwrap().iter();
        failures.map(|failure| (module.clone(), calls(failure))).collect::<Vec<_>>()
    };
    reports(&mut command).iter().flat_map(of_type).collect()
}

/// Compiles and runs the reported tests, and returns whether each one triggered its fault.
fn reveal_faults(root: &Path, tests: &[(String, String)]) -> Vec<bool> {
    let mut main = "#![allow(unused)]\nuse std::sync::atomic::Ordering::Relaxed;\nfn main() {\n".to_owned();
    for (module, calls) in tests {
        writeln!(main, "(|| {{ use subjects::{module}::*; {calls} }})(); println!(\"{{}}\", subjects::HAS_FIRED.swap(false, Relaxed));").unwrap();
    }
    fs::create_dir_all(root.join("examples"))
        .and_then(|()| fs::write(root.join("examples/reported.rs"), main + "}"))
        .unwrap();
    let output = cargo(root, &["run", "--example", "reported"]).env("FAULTS", "1").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().map(|line| line == "true").collect()
}

fn main() {
    let (root, seeds) = (fresh_folder("model-precision"), setting("SEEDS", 5));
    package(&root, "subjects", "[workspace]");
    copy(&subjects("types"), &root.join("src"));
    println!(
        "| Classifier | Generator | Tests reported | Distinct faults | Precision | Reported without the faults |"
    );
    for classifier in ["panics alone", "with the model"] {
        for (generator, name, seeds) in [
            (Generator::Unreduced, "random, no reducer", seeds),
            (Generator::Random, "random", seeds),
            (Generator::Symbolic, "symbolic", 1),
        ] {
            let runs: Vec<_> = (1..=seeds).map(|seed| explore(&root, generator, seed, true)).collect();
            let mut verdicts = reveal_faults(&root, &runs.concat()).into_iter();
            let (mut true_positives, mut faults) = (0, 0);
            for run in &runs {
                let (revealing, wrong): (Vec<_>, Vec<_>) = run.iter().partition(|_| verdicts.next().unwrap());
                let modules: BTreeSet<_> = revealing.iter().map(|(module, _)| module).collect();
                eprintln!(
                    "found in {modules:?}; wrong in {:?}",
                    wrong.iter().map(|(module, _)| module).collect::<BTreeSet<_>>()
                );
                (true_positives, faults) = (true_positives + revealing.len(), faults + modules.len());
            }
            let (reported, mean) =
                (runs.concat().len(), |count: usize| format!("{:.1}", count as f64 / seeds as f64));
            let false_alarms = (1..=seeds).map(|seed| explore(&root, generator, seed, false).len()).sum();
            let precision = if reported == 0 {
                "-".to_owned()
            } else {
                format!("{:.2}", true_positives as f64 / reported as f64)
            };
            println!(
                "| {classifier} | {name} | {} | {} | {precision} | {} |",
                mean(reported),
                mean(faults),
                mean(false_alarms)
            );
        }
        assert!(morphcheck(&root, &["learn", "--lib"]).env("FAULTS", "1").output().unwrap().status.success());
    }
}
