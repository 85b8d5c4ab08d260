//! Measures `discover`: how long it takes, whether its clauses hold when pasted, and how many mutants they kill.
//!
//! `SEEDS` is the number of fresh seeds that the clauses must pass. `MUTANTS=0` skips the mutation testing.

mod common;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use common::{cargo, fresh_folder, json, median, morphcheck, package, reports, setting, subjects};
use serde_json::Value;

/// Writes a package for each subject file. `clauses` maps a function's name and `ensures` comment to the clauses to
/// add.
fn write(root: &Path, clauses: &dyn Fn(&str, &str) -> Vec<String>) {
    for file in fs::read_dir(subjects("functions")).unwrap().map(|entry| entry.unwrap().path()) {
        let (name, text) = (file.file_stem().unwrap().to_str().unwrap(), fs::read_to_string(&file).unwrap());
        let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
        for at in 0..lines.len() {
            let Some(existing) = lines[at].strip_prefix("#[metamorphic(") else { continue };
            let function = lines[at + 1].split(['(', ' ']).nth(2).unwrap();
            let more = clauses(function, lines[at - 1].strip_prefix("// ensures: ").unwrap());
            lines[at] = format!(
                "#[metamorphic({}{existing}",
                more.iter().map(|clause| clause.clone() + ", ").collect::<String>()
            );
        }
        package(&root.join(name), name, "");
        fs::write(root.join(name).join("src/lib.rs"), lines.join("\n")).unwrap();
    }
}

/// The share of viable mutants that time out or are killed by a contract test (if `is_contract`) or a relation test.
fn share(scored: &Value, is_contract: bool) -> String {
    let is_killed = |mutant: &&Value| {
        let killers = mutant["killed_by"].as_array().unwrap();
        killers.iter().any(|test| test.as_str().unwrap().ends_with("::contract") == is_contract)
            || mutant["fate"] == "timeout"
    };
    let killed = scored["mutants"].as_array().unwrap().iter().filter(is_killed).count();
    format!(
        "{killed} of {} ({:.0}%)",
        scored["viable"],
        100.0 * killed as f64 / scored["viable"].as_f64().unwrap()
    )
}

fn main() {
    let root = fresh_folder("discovery");
    fs::write(root.join("Cargo.toml"), "[workspace]\nresolver = \"3\"\nmembers = [\"*\"]\nexclude = [\"target\"]\n[profile.dev]\ndebug = false").unwrap();
    write(&root, &|_, _| vec!["discover".to_owned()]);
    let mut discover = morphcheck(&root, &["discover", "--json", "--jobs=1"]);
    let found =
        json(discover.env("MORPHCHECK_SEED", setting("SEED", 1).to_string())).expect("the subjects build");
    let (mut clauses, mut times) = (BTreeMap::new(), Vec::new());
    for function in found["functions"].as_array().unwrap() {
        let name = function["test"]
            .as_str()
            .unwrap()
            .trim_start_matches("metamorphic_")
            .trim_end_matches("::discover");
        eprintln!("{name}: {} {} {}", function["discovered"], function["near_misses"], function["failure"]);
        clauses.insert(name, serde_json::from_value::<Vec<String>>(function["discovered"].clone()).unwrap());
        times.push(function["seconds"].as_f64().unwrap());
    }
    let (all, with_clauses) = (
        clauses.values().map(Vec::len).sum::<usize>(),
        clauses.values().filter(|own| !own.is_empty()).count(),
    );
    println!("{all} clauses, for {with_clauses} of {} functions", clauses.len());
    println!(
        "seconds a function: median {:.2}, most {:.2}",
        median(times.clone()),
        times.iter().copied().fold(0.0, f64::max)
    );

    write(&root, &|function, _| clauses[function].clone());
    let (mut failed, seeds) = (BTreeMap::new(), setting("SEEDS", 100));
    for seed in 1001..=1000 + seeds {
        for report in reports(
            cargo(&root, &["test", "--lib", "--no-fail-fast"]).env("MORPHCHECK_SEED", seed.to_string()),
        ) {
            failed.extend(
                report["failures"][0]["message"]
                    .as_str()
                    .map(|message| (report["test"].to_string(), message.to_owned())),
            );
        }
    }
    failed.values().for_each(|message| eprintln!("{message}\n"));
    println!("clauses that failed over {seeds} fresh seeds: {}", failed.len());

    if setting("MUTANTS", 1) == 1 {
        // A short timeout is enough to detect a mutant that hangs.
        let score = |clauses: &dyn Fn(&str, &str) -> Vec<String>| {
            write(&root, &|function, ensures| {
                [clauses(function, ensures), vec!["timeout = 1".to_owned()]].concat()
            });
            json(&mut morphcheck(&root, &["score", "--workspace", "--json", "--jobs=2"]))
                .expect("cargo-mutants runs")
        };
        let scored = score(&|function, _| clauses[function].clone());
        println!("killed by the discovered clauses alone: {}", share(&scored, false));
        println!("killed by panics alone: {}", share(&scored, true));
        println!(
            "killed by `ensures`, with panics: {}",
            share(&score(&|_, ensures| vec![format!("ensures({ensures})")]), true)
        );
    }
}
