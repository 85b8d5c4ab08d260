//! `auto` on published crates: the known bugs that it finds, the share of functions that it calls, and its cost from cold.
//!
//! `cargo bench --bench auto -- [known] [varied] [current] [cold]` runs those parts, or all; a current crate's name runs it
//! alone. `SEARCH` sets the seconds of each search.
//! Each result is saved under `target/tmp/auto-results`, and every test in it is pasted into a package and run.

mod common;

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use common::{cargo, fresh_folder, morphcheck, setting};
use serde_json::Value;

/// A release with a reported bug, and what the finding's function, message or test must hold.
const KNOWN: [(&str, &[&str]); 12] = [
    ("lru@0.16.0", &["capacity overflow", "clone"]),
    ("slab@0.4.3", &["unreachable", "lib.rs:942"]),
    ("rangemap@1.7.0", &["RangeInclusive", "hash alike"]),
    ("rust_decimal@1.35.0", &["from_i128", "decimal.rs:1993"]),
    ("strsim@0.5.0", &["jaro", "lib.rs:53"]),
    ("num-rational@0.2.3", &["checked_div", "lib.rs:878"]),
    ("priority-queue@2.7.0", &["IterMut", "iterators.rs:198"]),
    ("bigdecimal@0.4.11", &["`/=` panics when `/` does"]),
    ("imbl@7.0.1", &["ordset::ConsumingIter", "size_hint"]),
    ("bit-set@0.5.2", &["shrink_to_fit", "out of bounds"]),
    ("colored@3.1.1", &["color.rs", "char boundary"]),
    ("semver@0.9.0", &["VersionReq::any", "reads back"]),
];
/// RULF was measured on these.
const VARIED: [&str; 5] = ["url@2.2.0", "regex@1.4.3", "semver@0.11.0", "serde_json@1.0.61", "time@0.2.24"];
/// The ranking was not tuned on these.
#[rustfmt::skip]
const CURRENT: [&str; 10] = [
    "anstyle", "cargo-platform", "either", "iri-string", "kstring", "nom", "ron", "rpds", "tendril", "xml",
];
/// It has 509 functions.
const COLD: &str = "serde_json@1.0.61";

fn text<'a>(entry: &'a Value, name: &str) -> &'a str {
    entry[name].as_str().unwrap()
}

fn list<'a>(entry: &'a Value, name: &str) -> &'a [Value] {
    entry[name].as_array().unwrap()
}

fn auto(folder: &Path, spec: &str) -> Command {
    let mut command = morphcheck(
        folder,
        &["auto", "--json", "--crate", spec, "--time", &setting("SEARCH", 60).to_string()],
    );
    command.env("MORPHCHECK_SEED", setting("SEED", 1).to_string());
    command
}

/// How many of the result's tests compile and fail in a package of their own. They are not run in the sandbox.
fn failing_tests(folder: &Path, result: &Value) -> usize {
    let (findings, root) = (list(result, "findings"), fresh_folder("auto-pasted"));
    let mut needs = BTreeMap::from([(text(result, "crate"), text(result, "version"))]);
    needs.extend(
        findings
            .iter()
            .flat_map(|finding| list(finding, "needs"))
            .filter_map(|need| need.as_str()?.split_once('@')),
    );
    let exact = |(name, version): (&&str, &&str)| {
        format!("{name} = \"{}{version}\"\n", if version.contains('.') { "=" } else { "" })
    };
    let manifest = "[package]\nname = \"pasted\"\nedition = \"2021\"\n[workspace]\n[lib]\npath = \"lib.rs\"\n[dependencies]\n";
    fs::write(root.join("Cargo.toml"), manifest.to_owned() + &needs.iter().map(exact).collect::<String>())
        .unwrap();
    let tests = findings
        .iter()
        .enumerate()
        .map(|(at, finding)| format!("mod t{at} {{ {} }}\n", text(finding, "test")));
    fs::write(root.join("lib.rs"), tests.collect::<String>()).unwrap();
    let mut build = cargo(&root, &["test", "--lib", "--no-run", "--message-format=json"]);
    let built = build.env("CARGO_TARGET_DIR", folder.join("target")).output().unwrap().stdout;
    let messages = serde_json::Deserializer::from_slice(&built).into_iter::<Value>().flatten();
    let Some(program) =
        messages.filter_map(|message| message["executable"].as_str().map(PathBuf::from)).last()
    else {
        return 0;
    };
    let fails = |at: &usize| {
        // The test of a hang may allocate until it gives up. One that never ends has not failed.
        const TIMED_OUT: i32 = 124;
        let mut test = Command::new("sh");
        test.args(["-c", r#"ulimit -v 4194304 && exec timeout 60 "$@""#, "sh"]).arg(&program);
        let status = test.arg(format!("t{at}::")).current_dir(&root).output().unwrap().status;
        !matches!(status.code(), Some(0 | TIMED_OUT))
    };
    (0..findings.len()).filter(fails).count()
}

#[derive(Default)]
struct Totals {
    public: u64,
    called: u64,
    shares: Vec<f64>,
    tests: usize,
    failing: usize,
    reasons: HashMap<String, u64>,
}

impl Totals {
    fn run(&mut self, folder: &Path, spec: &str) -> Value {
        let started = Instant::now();
        let result = common::json(&mut auto(folder, spec)).unwrap_or_else(|| panic!("no result for {spec}"));
        let seconds = started.elapsed().as_secs();
        fs::write(folder.join(format!("{spec}.json")), result.to_string()).unwrap();
        let [public, called] = ["public", "called"].map(|name| result["functions"][name].as_u64().unwrap());
        let (tests, failing) = (list(&result, "findings").len(), failing_tests(folder, &result));
        let high = list(&result, "findings").iter().filter(|finding| finding["confidence"] == "high").count();
        let name = format!("{} {}", text(&result, "crate"), text(&result, "version"));
        println!(
            "{name:24} called {called:4} of {public:4}; {high:2} high; {failing:2} of {tests:2} tests fail; {seconds} s"
        );
        (self.public, self.called) = (self.public + public, self.called + called);
        (self.tests, self.failing) = (self.tests + tests, self.failing + failing);
        self.shares.push(called as f64 / public as f64);
        for entry in &list(&result, "skipped")[..(public - called) as usize] {
            let general = text(entry, "reason")
                .split(':')
                .next()
                .unwrap()
                .split('`')
                .step_by(2)
                .collect::<Vec<_>>()
                .join("_");
            *self.reasons.entry(general).or_default() += 1;
        }
        result
    }
}

/// The resident memory of a process and all below it, in KiB.
fn memory(root: u32) -> u64 {
    let table = Command::new("ps").args(["-e", "-o", "pid=,ppid=,rss="]).output().unwrap().stdout;
    let numbers: Vec<u64> =
        String::from_utf8_lossy(&table).split_whitespace().map(|word| word.parse().unwrap()).collect();
    let parents: HashMap<u64, u64> = numbers.chunks(3).map(|row| (row[0], row[1])).collect();
    let is_below = |row: &&[u64]| {
        std::iter::successors(Some(row[0]), |id| parents.get(id).copied()).any(|id| id == u64::from(root))
    };
    numbers.chunks(3).filter(is_below).map(|row| row[2]).sum()
}

fn from_cold() {
    let (folder, started, mut peak) = (fresh_folder("auto-cold"), Instant::now(), 0);
    let mut run = auto(&folder, COLD)
        .args(["--target-dir", "."])
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while run.try_wait().unwrap().is_none() {
        peak = peak.max(memory(run.id()));
        std::thread::sleep(Duration::from_millis(250));
    }
    println!("{COLD} from cold: {} s, {} MiB at most", started.elapsed().as_secs(), peak >> 10);
}

fn main() {
    let parts: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let wants = |part: &str| parts.is_empty() || parts.iter().any(|wanted| wanted == part);
    let (folder, mut totals) =
        (Path::new(env!("CARGO_TARGET_TMPDIR")).join("auto-results"), Totals::default());
    fs::create_dir_all(&folder).unwrap();
    for spec in CURRENT
        .iter()
        .filter(|name| wants("current") || wants(name))
        .chain(VARIED.iter().filter(|_| wants("varied")))
    {
        totals.run(&folder, spec);
    }
    for (spec, signs) in KNOWN.iter().filter(|_| wants("known")) {
        let result = totals.run(&folder, spec);
        let shows = |finding: &&Value| {
            let all = ["function", "message", "test"].map(|name| text(finding, name)).concat();
            signs.iter().all(|sign| all.contains(sign))
        };
        println!(
            "    its known bug: {}",
            list(&result, "findings").iter().find(shows).map_or("missed", |found| text(found, "confidence"))
        );
    }
    if let Some(least) = totals.shares.iter().copied().reduce(f64::min) {
        let Totals { public, called, tests, failing, shares, reasons } = totals;
        println!(
            "{} crates: called {called} of {public}, and at least {:.0}% of each",
            shares.len(),
            least * 100.0
        );
        println!("{failing} of {tests} tests compile and fail");
        let mut reasons = Vec::from_iter(reasons);
        reasons.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        reasons.iter().for_each(|(reason, count)| println!("{count:5} {reason}"));
    }
    if wants("cold") {
        from_cold();
    }
}
