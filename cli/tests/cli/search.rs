//! `fuzz` and `reach`.
#![cfg(target_os = "linux")]

use std::collections::BTreeSet;
use std::fs;
use std::process::Stdio;

use crate::harness::{Finished, Scratch, fixture, line_of};

const GUARDS: &str = include_str!("../../benches/subjects/search/guards.rs");

const MORE: &str = r#"
#[morphcheck::metamorphic(swap(a, b))]
pub fn larger(a: u32, b: u32) -> u32 {
    if a ^ 0x0F0F == 0x1234_5678 { 0 } else { a.max(b) }
}

#[morphcheck::metamorphic]
pub fn magic(bytes: &[u8]) {
    assert!(!bytes.starts_with(b"PKT1"));
}

#[morphcheck::metamorphic]
pub fn fatal(bytes: Vec<u8>, code: u32) {
    if code.wrapping_add(7) == 0x0BAD_F00D && !bytes.is_empty() {
        std::process::abort();
    }
}

#[morphcheck::metamorphic(n in 0..100, requires(n != 77))]
pub fn fenced(n: u32, text: &str) -> u32 {
    assert!(n != 77 && n != 5000);
    if text.len() == 3 && n * n == 50 {
        return std::hint::black_box(1);
    }
    if text.strip_prefix("go:") == Some("far") && n == 93 {
        return std::hint::black_box(2);
    }
    0
}

#[derive(Clone, Debug, morphcheck::Input)]
pub enum Order {
    Wait,
    Move(Vec<u8>, u32),
}

#[morphcheck::metamorphic(isolate)]
pub fn obey(order: Order) {
    assert!(!matches!(order, Order::Move(_, far) if far.wrapping_add(9) == 0x0DEA_D000));
}
"#;

const FOR_REACH: &str = r"
pub mod inner {
    #[derive(Default)]
    pub struct Bag(Vec<u8>);

    #[morphcheck::sequences]
    impl Bag {
        pub fn put(&mut self, item: u8) {
            self.0.push(item);
        }
        pub fn halves(&self) -> impl Iterator<Item = u8> {
            self.0.iter().map(|item| {
                std::hint::black_box(item / 2)
            })
        }
    }
}

#[morphcheck::metamorphic]
pub fn doomed(n: u8) -> u8 {
    if std::hint::black_box(true) {
        std::process::abort();
    }
    std::hint::black_box(n / 3)
}
";

/// A budget in cases, so that the result does not depend on the machine.
fn search(scratch: &Scratch, arguments: &str, cases: &str) -> Finished {
    Finished::run(
        scratch
            .morphcheck(&format!("{arguments} --lib --jobs 1"))
            .env("MORPHCHECK_CASES", cases)
            .envs([("MORPHCHECK_SAVE", "1"), ("MORPHCHECK_REPORT", "reports")]),
    )
}

fn corpus(scratch: &Scratch, test: &str) -> BTreeSet<std::ffi::OsString> {
    let files = fs::read_dir(scratch.root.join("morphcheck/corpus/lib").join(test));
    files.into_iter().flatten().map(|file| file.unwrap().file_name()).collect()
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn fuzz_passes_guards_and_plain_tests_replay_what_it_finds() {
    let scratch = Scratch::annotated("fuzzed", &format!("{GUARDS}{MORE}"));
    // Plain tests find `magic` too, by its literal.
    scratch.shell("MORPHCHECK_CASES=500 cargo test --lib -- --skip magic").expect(0, &[]);
    for (name, kind, piece) in [
        ("arithmetic::", "panic", "saved in"),
        ("keyword::", "panic", "keyword(\"KEYWORDS\")"),
        ("checksum::", "panic", "checksum(&[195, "),
        (
            "lock::",
            "panic",
            "left(4717);\n    lock1.right(9496);\n    lock1.left(301);\n    lock1.pull(191);\n}",
        ),
        ("magic::", "panic", "magic(&[80, 75, 84, 49])"),
        ("larger::swap", "relation", "saved in"),
        ("fatal::", "crash", "fatal([0], 195948550)"),
    ] {
        let fuzzed =
            search(&scratch, &format!("fuzz --json --fail-fast --time 300 {name}"), "").expect(1, &[]).json();
        let failure = &fuzzed["failures"][0];
        assert!(
            failure["kind"] == kind && failure["message"].as_str().unwrap().contains(piece),
            "{fuzzed:#}"
        );
        assert_eq!(
            fuzzed["tests"].as_array().unwrap().iter().filter(|test| test["failed"] == true).count(),
            1
        );
        if name == "keyword::" {
            let report = scratch.only_report();
            assert!(
                report["failures"][0]["kind"] == kind && report["cases"] == fuzzed["tests"][0]["cases"],
                "{report:#}"
            );
        }
        let _ = fs::remove_dir_all(scratch.root.join("reports"));
        scratch.shell(&format!("MORPHCHECK_CASES=1 cargo test --lib {name}")).expect(101, &[]);
    }

    // Inputs outside a domain or a `requires` raise no false alarm. The corpus persists, and drops entries that add no coverage.
    search(&scratch, "fuzz --time 1 fenced", "20000").expect(0, &["0 failures"]);
    let before = corpus(&scratch, "fenced.contract");
    scratch.write(
        "morphcheck/corpus/lib/fenced.contract/old.txt",
        &fs::read_to_string(fixture("corpus-1.txt")).unwrap(),
    );
    scratch.write("morphcheck/corpus/lib/fenced.contract/new.txt", "format 2");
    search(&scratch, "fuzz --time 0.001 fenced", "100").expect(0, &["format 2 is newer"]);
    let after = corpus(&scratch, "fenced.contract");
    assert!(
        !after.contains(std::ffi::OsStr::new("old.txt")) && after.contains(std::ffi::OsStr::new("new.txt"))
    );
    assert!(before.len() > 3 && before.intersection(&after).count() > 3, "{before:?} {after:?}");

    let share = |shard| {
        search(&scratch, &format!("fuzz --json --time 0.001 --shard {shard} fenced trivial"), "1").json()["tests"].clone()
    };
    assert_eq!(
        [share("1/2"), share("2/2"), share("3/3")]
            .map(|tests| tests[0]["test"].to_string().contains("fenced")),
        [true, false, true]
    );
    scratch.run("fuzz --shard 0/2").expect(2, &["K from 1 to N"]);
    scratch.run("fuzz --instrument nothing").expect(2, &["not a dependency"]);

    // Ctrl-C ends the run with a summary, which includes what the unfinished time slice found.
    let mut running = scratch.morphcheck("fuzz --lib --time 600 --jobs 1 obey::");
    running.env("MORPHCHECK_SAVE", "1");
    let running = running.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while !scratch.root.join("morphcheck/regressions/lib/obey.txt").exists() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    scratch.shell(&format!("kill -INT {}", running.id())).expect(0, &[]);
    let output = running.wait_with_output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    for piece in [
        "as Rust     obey(Order::Move(vec![], 233492471))",
        "again: cargo test metamorphic_obey::contract\n",
        "metamorphic_obey::contract  FAILED",
        "interrupted\n",
    ] {
        assert!(printed.contains(piece), "no {piece:?} in {printed}");
    }
    assert_eq!(output.status.code(), Some(1));
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn reach_prints_a_test_or_the_branch_that_it_could_not_flip() {
    let source = format!("{GUARDS}{MORE}{FOR_REACH}");
    let scratch = Scratch::annotated("reached", &source);
    let reach = |text: &str, options: &str| {
        search(&scratch, &format!("reach src/lib.rs:{} {options}", line_of(&source, text)), "")
    };
    reach("(2, 903) => 3", "--time 300 lock")
        .expect(0, &["left(4717);\n    lock1.right(9496);\n    lock1.left(301);\n}"]);
    assert!(scratch.only_report()["cases"].as_u64() > Some(0));
    reach("black_box(2)", "--time 300 --skip doomed").expect(0, &["let _ = fenced(93, \"go:far\");"]);
    let missed = reach("black_box(1)", "--time 1 --json fenced").expect(1, &[]).json();
    assert_eq!(
        (&missed["reached"], &missed["nearest"]["line"]),
        (&false.into(), &line_of(&source, "n * n == 50").into())
    );
    reach("A wrong call starts", "").expect(2, &["has no code"]);
    reach("pub enum Order", "").expect(2, &["has no code in the selected tests"]);
    search(&scratch, &format!("reach src/lib.rs:{}:17 bag", line_of(&source, "item / 2")), "")
        .expect(0, &["in the module `inner`", "bag1.halves().take(1000)"]);
    reach("n / 3", "--time 0.1 doomed").expect(1, &["cut short", "crashes", "was not seen to run"]);
    scratch.run("reach src/none.rs:1").expect(2, &["there is no file"]);
    scratch.run("reach src/lib.rs:9999").expect(2, &["ends at line"]);
    scratch.run("reach src/lib.rs:0").expect(2, &["expected a file and a line"]);
}
