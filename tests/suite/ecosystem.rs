//! The features for other crates' types. They are built in a scratch crate, so that `cargo test` needs none of those crates.

use std::path::PathBuf;
use std::sync::LazyLock;

use crate::buggy::source;
use crate::harness::{Run, Scratch, executable, seeds, text};
use crate::sequences::printed_tests;

const SOURCE: &str = include_str!("../subjects/ecosystem.rs");
const MANIFEST: &str = r#"
[dependencies]
bytes = "1"
chrono = { version = "0.4", default-features = false }
indexmap = "2"
jiff = { version = "1", default-features = false }
ndarray = "0.17"
num-bigint = "0.5"
ordered-float = "5"
rand = { version = "0.10", default-features = false }
rust_decimal = { version = "1", default-features = false }
serde = { version = "1", features = ["derive"] }
serde_json = "1"
smallvec = "1"
time = "0.3"
url = "2"
uuid = "1"

[dependencies.morphcheck]
path = RUNTIME
features = [
    "bytes", "chrono", "indexmap", "jiff", "ndarray", "num-bigint", "ordered-float", "rand", "rust_decimal", "serde",
    "serde_json", "smallvec", "time", "url", "uuid",
]
"#;

static SUBJECTS: LazyLock<(Scratch, PathBuf)> = LazyLock::new(|| {
    let scratch = Scratch::new("ecosystem", "2024", MANIFEST, &[("src/lib.rs", SOURCE)]);
    let binary = executable(&mut scratch.cargo(&["test", "--lib", "--no-run"]));
    (scratch, binary)
});

#[test]
#[ignore = "slow: builds morphcheck and a dozen crates in a scratch crate"]
fn correct_functions_raise_no_alarm() {
    for seed in seeds() {
        let run = Run::of(&SUBJECTS.1, "correct::", &[("MORPHCHECK_SEED", &seed.to_string())]);
        assert!(run.passed && run.reports.len() > 35, "{}", run.output);
    }
}

#[test]
#[ignore = "slow: builds morphcheck and a dozen crates in a scratch crate"]
fn each_bug_is_found_shrunk_saved_and_replayed() {
    let expected = [
        (
            "last_id_wins",
            "rows = [(00000000-0000-0000-0000-000000000000, false), (00000000-0000-0000-0000-000000000000, true)]",
        ),
        ("next_month_keeps_the_day", "day = 1900-01-29"),
        ("year_ignores_the_offset", "at = 1900-"),
        ("prices_compare_as_text", "a = "),
        ("a_day_has_24_hours", "at = "),
        ("anniversary", "-02-29"),
        ("rows_are_slices", "[[0, 0],\n [0, 0]]"),
        ("every_number_is_an_i64", r#"document = Object {"n": Number("#),
        ("first_rule_wins", "rules = [Allow { port: 0 }, Allow { port: 1 }]"),
        ("nobody_is_of_age_zero", r#"event = Opened { id: 0, by: User { name: "", age: 0 } }"#),
        (
            "a_field_through_serde",
            r#"policy = Policy { rules: [AllowAll, AllowAll], owner: User { name: "", age: 3 } }"#,
        ),
    ];
    for seed in seeds() {
        let package = tempfile::tempdir().unwrap();
        let (seed, folder) = (seed.to_string(), package.path().to_str().unwrap());
        let variables =
            [("MORPHCHECK_SEED", &*seed), ("MORPHCHECK_SAVE", "1"), ("CARGO_MANIFEST_DIR", folder)];
        for history in ["saved in", "replayed from"] {
            let run = Run::of(&SUBJECTS.1, "buggy::", &variables);
            for (function, input) in expected {
                let failures = run.failures(&format!("metamorphic_{function}::"));
                let message = failures.first().map_or("", |failure| failure["message"].as_str().unwrap());
                assert!(message.contains(history), "{function}, seed {seed}: {message}");
                assert!(source(failures[0]).contains(input), "{function}, seed {seed}: {message}");
                let is_serde = ["rule", "nobody", "serde"].iter().any(|word| function.contains(word));
                assert_eq!(message.contains("drawn through serde"), is_serde, "{message}");
            }
        }
    }
}

#[test]
#[ignore = "slow: builds morphcheck and a dozen crates in a scratch crate"]
fn the_clause_laws_checks_the_round_trip_of_serde() {
    let run = Run::of(&SUBJECTS.1, "buggy::sequences_session", &[]);
    let message = run.failures("")[0]["message"].as_str().unwrap();
    assert!(message.contains("`Deserialize` reads back") && message.contains("Session::new(1)"), "{message}");
}

#[test]
#[ignore = "slow: builds morphcheck and a dozen crates in a scratch crate"]
fn each_type_prints_as_an_expression_that_builds_it() {
    let printed = printed_tests(&Run::of(&SUBJECTS.1, "sequences_printed", &[]));
    let scratch = Scratch::new(
        "pasted_ecosystem",
        "2024",
        MANIFEST,
        &[("src/lib.rs", &(SOURCE.to_owned() + &printed))],
    );
    let output = text(&scratch.cargo(&["test", "--lib", "pasted"]).output().unwrap());
    assert!(
        output.contains(" 0 passed; 7 failed") && !output.contains("build this here"),
        "{printed}\n{output}"
    );
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn a_feature_that_only_tests_turn_on_leaves_the_ordinary_build_alone() {
    let manifest = r#"
        [dependencies]
        morphcheck = { path = RUNTIME }
        rust_decimal = { version = "1", default-features = false }
        [dev-dependencies]
        morphcheck = { path = RUNTIME, features = ["rust_decimal"] }"#;
    let code = "use rust_decimal::Decimal;
        #[morphcheck::metamorphic(additive(price, c) => out + c, inclusive(others))]
        pub fn same(price: Decimal, others: &[Decimal]) -> Decimal { let _ = others; price }";
    let scratch = Scratch::new("feature_in_tests", "2024", manifest, &[("src/lib.rs", code)]);
    crate::harness::succeed(&mut scratch.cargo(&["check"]));
}
