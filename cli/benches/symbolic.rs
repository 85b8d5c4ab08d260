//! Measures how long `solve` and `prove` take after their build, both for the whole command and for the test alone.

mod common;

use std::path::Path;
use std::time::Instant;

use common::{copy, fresh_folder, json, median, morphcheck, package, setting};

fn main() {
    let root = fresh_folder("symbolic");
    package(&root, "subjects", "[workspace]");
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/subjects/symbolic"), &root.join("src"));
    let run = |arguments: &str| {
        let (arguments, started): (Vec<_>, _) =
            (arguments.split(' ').chain(["--json"]).collect(), Instant::now());
        let result =
            json(morphcheck(&root, &arguments).env("MORPHCHECK_SAVE", "0")).expect("the command works");
        (started.elapsed().as_secs_f64(), result["tests"][0].clone())
    };
    println!("The first run, with its build: {:.0} s\n", run("solve bad_guard").0);
    println!("| Command | Verdict | Paths | Seconds, the test | Seconds, in all |");
    for command in [
        "solve bad_guard",
        "solve bad_keyword",
        "prove good_minimum::permutative",
        "prove bad_minimum::permutative",
        "solve bad_stack",
    ] {
        let runs: Vec<_> = (0..setting("RUNS", 5)).map(|_| run(command)).collect();
        println!(
            "| `{command}` | {} | {} | {:.2} | {:.2} |",
            runs[0].1["verdict"].as_str().unwrap(),
            runs[0].1["paths"],
            median(runs.iter().map(|run| run.1["seconds"].as_f64().unwrap()).collect()),
            median(runs.iter().map(|run| run.0).collect())
        );
    }
}
