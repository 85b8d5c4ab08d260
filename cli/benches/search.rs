//! Measures the time to the first failure for `cargo test`, `fuzz` and `cargo fuzz`, each on one core with an empty
//! corpus.
//!
//! This needs `cargo install cargo-fuzz`. `SEEDS` is the number of runs, and `LIMIT` is the time limit of each in
//! seconds.

mod common;

use std::fs;
use std::path::Path;

use common::{cargo, copy, json, median, morphcheck, package, reports, setting, subjects, timed};

const SUBJECTS: [&str; 8] = ["arithmetic", "keyword", "checksum", "lock", "jaro", "digits", "slab", "queue"];
const DEPENDENCIES: [&str; 4] =
    ["strsim = \"=0.10.0\"", "bigdecimal = \"=0.3.0\"", "slab = \"=0.4.3\"", "priority-queue = \"=1.3.0\""];
const PEER: &str = r#"
[package]
name = "peer"
edition = "2024"
metadata.cargo-fuzz = true
[[bin]]
name = "peer"
path = "../src/peer.rs"
[dependencies]
libfuzzer-sys = { version = "0.4", features = ["arbitrary-derive"] }
subjects.path = ".."
[workspace]
"#;

/// Formats the median time, and how many runs found the failure.
fn summary(times: &[f64]) -> String {
    let (found, middle) = (times.iter().filter(|time| time.is_finite()).count(), median(times.to_vec()));
    format!("{} ({found})", if middle.is_finite() { format!("{middle:.3}") } else { "-".to_owned() })
}

fn main() {
    let (root, seeds, limit) = (
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("search"),
        1..=setting("SEEDS", 20),
        setting("LIMIT", 3).to_string(),
    );
    package(&root, "subjects", &format!("[dependencies]\n{}\n[workspace]", DEPENDENCIES.join("\n")));
    // Only the tests use morphcheck, so `cargo fuzz` does not have to build it.
    let manifest = fs::read_to_string(root.join("Cargo.toml")).unwrap().replacen(
        "[dependencies]",
        "[dev-dependencies]",
        1,
    );
    fs::write(root.join("Cargo.toml"), manifest).unwrap();
    copy(&subjects("search"), &root.join("src"));
    fs::write(root.join("src/lib.rs"), "pub mod guards;\npub mod published;").unwrap();
    fs::create_dir_all(root.join("fuzz"))
        .and_then(|()| fs::write(root.join("fuzz/Cargo.toml"), PEER))
        .unwrap();
    let built = cargo(&root, &["fuzz", "build", "--sanitizer=none"]).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let mut targets = fs::read_dir(root.join("fuzz/target"))
        .unwrap()
        .map(|entry| entry.unwrap().path().join("release/peer"));
    let peer = targets.find(|path| path.exists()).unwrap();
    let fuzz = |name: &str, seed: u64| {
        let _ = fs::remove_dir_all(root.join("morphcheck"));
        let mut fuzz = morphcheck(
            &root,
            &["fuzz", "--lib", "--json", "--fail-fast", "--jobs=1", "--time", &limit, &format!("_{name}::")],
        );
        fuzz.args(DEPENDENCIES.map(|line| format!("--instrument={}", line.split(' ').next().unwrap())));
        json(
            fuzz.env("MORPHCHECK_SEED", seed.to_string())
                .env("MORPHCHECK_SAVE", "0")
                .env("MORPHCHECK_REDUCE", "0"),
        )
        .expect("the subjects build")
    };
    let trivial = &fuzz("trivial", 1)["tests"][0];
    println!(
        "a trivial function: {:.0} cases a second\n",
        trivial["cases"].as_f64().unwrap() / trivial["seconds"].as_f64().unwrap()
    );
    println!("| Subject | cargo test finds it | fuzz, s (runs that find it) | cargo fuzz |");
    for name in SUBJECTS {
        let (mut plain, mut ours, mut theirs) = (0, Vec::new(), Vec::new());
        for seed in seeds.clone() {
            let mut test = cargo(&root, &["test", "--lib", &format!("_{name}::")]);
            test.env("MORPHCHECK_SEED", seed.to_string()).env("MORPHCHECK_REDUCE", "0");
            plain += usize::from(reports(&mut test)[0]["failures"][0].is_object());
            ours.push(fuzz(name, seed)["failures"][0]["after"].as_f64().unwrap_or(f64::INFINITY));
            let mut peer = std::process::Command::new(&peer);
            peer.current_dir(root.join("fuzz")).env("SUBJECT", name).env("RUST_BACKTRACE", "0");
            let (seconds, status) =
                timed(peer.args([format!("-seed={seed}"), format!("-max_total_time={limit}")]));
            theirs.push(if status == Some(0) { f64::INFINITY } else { seconds });
        }
        println!("| {name} | {plain} | {} | {} |", summary(&ours), summary(&theirs));
    }
}
