//! `#[sequences]`: what is found, how it is reported, and that the printed tests compile.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Run, Scratch, Seeds, buggy, correct, extra_seed, seeds, text};

const FAULTY: &str = "sequences::sequences_";

fn calls(failure: &Value) -> usize {
    failure["calls"].as_array().unwrap().len()
}

#[test]
#[ignore = "slow: shrinks many sequences"]
fn each_fault_is_reported_once_with_the_fewest_calls() {
    check_faults(seeds());
}

#[test]
#[ignore = "slow: repeats a quick test under another seed"]
fn each_fault_is_reported_once_with_the_fewest_calls_under_another_seed() {
    check_faults(extra_seed());
}

fn check_faults(seeds: Seeds) {
    let expected: [(&str, &[(&str, usize)]); 10] = [
        ("ring", &[("ensures", 4), ("panic", 3), ("relation", 1)]),
        ("shelf", &[("invariant", 3), ("panic", 2), ("panic", 4)]),
        ("protocol", &[("panic", 10)]),
        ("spill", &[("panic", 66)]),
        ("tags", &[("contract", 6)]),
        ("version", &[("contract", 2)]),
        ("log", &[("ensures", 3)]),
        ("peaks", &[("relation", 1)]),
        ("canvas", &[("panic", 2)]),
        ("tally", &[("invariant", 4)]),
    ];
    let mut mismatches = Vec::new();
    for seed in seeds {
        let run = Run::of(buggy(), FAULTY, &[("MORPHCHECK_SEED", &seed.to_string())]);
        for (name, faults) in expected {
            let failures = run.failures(&format!("sequences_{name}::"));
            let mut found: Vec<_> =
                failures.iter().map(|failure| (failure["kind"].as_str().unwrap(), calls(failure))).collect();
            found.sort_unstable();
            if found != faults {
                mismatches.push(format!("{name}, seed {seed}: wanted {faults:?}, found {found:?}"));
            }
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

/// The test that each failure prints, in a module that allows no warning.
pub fn printed_tests(run: &Run) -> String {
    let printed = run.failures("").into_iter().enumerate().map(|(number, failure)| {
        let message = failure["message"].as_str().unwrap();
        let test = &message[message.find("#[test]").unwrap()..message.rfind("\n}\n").unwrap() + 2];
        format!("#[deny(warnings, unused)]\nmod pasted{number} {{\nuse super::*;\n{test}\n}}\n")
    });
    printed.collect()
}

/// Pastes the test for each failure in a module of subjects into its `source`. There must be `count` of them, and each
/// must compile without a warning, and fail. Returns the tests.
pub fn paste(module: &str, source: &str, count: usize) -> String {
    let printed = printed_tests(&Run::of(buggy(), &format!("{module}::sequences_"), &[]));
    let manifest = "[dependencies]\nmorphcheck = { path = RUNTIME }\nproptest = { version = \"1\", default-features = false, features = [\"std\"] }";
    let source = source.to_owned() + &printed;
    let scratch = Scratch::new(&format!("pasted_{module}"), "2024", manifest, &[("src/lib.rs", &source)]);
    let output = text(&scratch.cargo(&["test", "--lib", "pasted"]).output().unwrap());
    assert!(output.contains(&format!(" 0 passed; {count} failed")), "{printed}\n{output}");
    printed
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn printed_tests_compile_and_fail_when_pasted() {
    let printed = paste("sequences", include_str!("../subjects/buggy/sequences.rs"), 14);
    assert!(printed.contains("= Ring::<2>::new();") && printed.contains(", 0..0, &(0..=0));"), "{printed}");
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn printed_tests_compile_whatever_the_values_signatures_and_clauses() {
    paste("sequence_printing", include_str!("../subjects/buggy/sequence_printing.rs"), 27);
}

#[test]
fn each_optional_law_is_checked() {
    let run = Run::of(buggy(), "sequence_laws::", &[]);
    for (name, law) in [
        ("tenths", "`FromStr` reads back what `Display` writes"),
        ("share", "`/=` agrees with `/`"),
        ("capped", "`checked_add` agrees with `+`"),
        ("sparse", "`iter` gives `len` items"),
        ("countdown", "`nth` agrees with `next`"),
        ("flags", "`is_empty` agrees with `len`"),
        ("looped", "a `for` loop gives `len` items"),
    ] {
        let failures = run.failures(&format!("sequences_{name}::"));
        let messages = Vec::from_iter(failures.iter().map(|failure| failure["message"].as_str().unwrap()));
        assert!(
            matches!(messages[..], [only] if only.contains(&format!("breaks the law that {law}"))),
            "{messages:#?}"
        );
    }
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn the_tests_of_optional_laws_compile_and_fail() {
    paste("sequence_laws", include_str!("../subjects/buggy/sequence_laws.rs"), 7);
}

#[test]
fn excused_panics_that_may_hide_a_bug_get_a_warning() {
    let run = Run::of(buggy(), "sequences_excused::", &[]);
    let warnings = run.reports[0]["warnings"].as_array().unwrap();
    let expected: [&[&str]; 4] = [
        &[
            "`next_to`: its `# Panics` excused panics from 2 places",
            "excuses.rs:16:9: assertion",
            "excuses.rs:17:",
        ],
        &["`halve`: its `# Panics` excused panics from 2 places"],
        &["`after`: its `# Panics` excused panics although its domain"],
        &["`pop`: some calls were not made, as an `old(...)` overflowed"],
    ];
    assert!(run.passed && warnings.len() == expected.len(), "{}", run.output);
    for (warning, parts) in warnings.iter().zip(expected) {
        assert!(parts.iter().all(|part| warning.as_str().unwrap().contains(part)), "{warning}");
    }
    assert!(run.reports[0]["excused_panics"]["swap"].as_u64() > Some(0));
}

#[test]
fn a_section_that_denies_panics_excuses_none() {
    assert_eq!(Run::of(buggy(), "sequences_denied::", &[]).failures("")[0]["kind"], "panic");
}

#[test]
fn an_ordinary_returned_float_is_passed_on() {
    assert_eq!(Run::of(buggy(), "sequences_marks::", &[]).failures("")[0]["kind"], "panic");
}

#[test]
fn a_test_that_makes_no_calls_fails() {
    for (name, cause) in [("unmade", "no usable constructor"), ("uncalled", "no method could be called")] {
        let run = Run::of(buggy(), &format!("sequences_{name}::explore"), &[]);
        assert!(run.failures("")[0]["kind"] == "vacuous" && run.output.contains(cause), "{}", run.output);
    }
}

#[test]
fn a_same_effect_whose_observers_never_vary_warns() {
    let run = Run::of(buggy(), "sequences_opaque::same_effect", &[]);
    let warnings = run.reports[0]["warnings"].to_string();
    assert!(
        run.passed && warnings.contains("looked the same") && warnings.contains("`observe = "),
        "{}",
        run.output
    );
}

#[test]
fn a_change_that_no_observer_sees_and_laws_that_check_nothing_are_warnings() {
    for (test, warning) in
        [("same_effect", "`==` told the objects apart"), ("explore", "`laws` found nothing")]
    {
        let run = Run::of(buggy(), &format!("sequences_rotor::{test}"), &[]);
        assert!(run.passed && run.reports[0]["warnings"].to_string().contains(warning), "{}", run.output);
    }
}

#[test]
fn a_broken_ensures_shows_the_values_that_it_read() {
    let run = Run::of(buggy(), "sequences_latch::", &[]);
    let rows = "  where       out = 1\n              old(self) = Latch(0)\n              old(self.0) = 0\n";
    assert!(run.output.contains(rows) && run.output.contains("= Latch::<2>::"), "{}", run.output);
}

#[test]
fn the_report_counts_calls_and_lists_what_was_left_out() {
    let run = Run::of(buggy(), "sequences_partly::explore", &[("MORPHCHECK_CASES", "2000")]);
    let report = &run.reports[0];
    assert!(
        run.passed
            && run.output.contains("`compact`: never reached")
            && run.output.contains("`take`: skipped, as it is unsafe")
            && run.output.contains("`save`: skipped, as an argument cannot be drawn")
            && run.output.contains("`share`: skipped, as its receiver"),
        "{}",
        run.output
    );
    assert!(
        report["calls_by_method"]["push"].as_u64() > Some(1000)
            && report["excused_panics"]["first"].as_u64() > Some(0)
    );
    assert_eq!(
        (&report["calls_by_method"]["compact"], &report["skipped_methods"]),
        (&json!(0), &json!(["take", "share", "save"]))
    );
}

#[test]
fn every_method_of_the_correct_types_is_reached() {
    let run = Run::of(correct(), "sequences::sequences_", &[]);
    assert!(run.passed && run.reports.iter().all(|report| report["warnings"] == json!([])), "{}", run.output);
}

#[test]
fn an_object_as_an_argument_is_shown_by_its_calls() {
    let run = Run::of(buggy(), "metamorphic_longer::swap", &[]);
    assert!(
        run.output.contains("{ let mut partly1 = Partly::default(); partly1.push(9); partly1 }")
            && run.output.contains("longer(&Partly::default(), "),
        "{}",
        run.output
    );
}

#[test]
fn hangs_and_crashes_name_their_calls() {
    let run = Run::of(buggy(), "sequences_stuck", &[]);
    assert!(
        run.failures("")[0]["kind"] == "hang" && run.output.contains("hangs in `turn`"),
        "{}",
        run.output
    );
    let run = Run::of(buggy(), "sequences_brittle", &[]);
    assert!(run.failures("")[0]["kind"] == "crash" && calls(run.failures("")[0]) == 4, "{}", run.output);
}

#[test]
fn sequences_are_saved_and_replayed() {
    let package = tempfile::tempdir().unwrap();
    let file = package.path().join("morphcheck/regressions/test-buggy/sequences.sequences_shelf.txt");
    let run = || {
        Run::of(
            buggy(),
            "sequences_shelf",
            &[("MORPHCHECK_SAVE", "1"), ("CARGO_MANIFEST_DIR", package.path().to_str().unwrap())],
        )
    };
    run();
    let saved = fs::read_to_string(&file).unwrap();
    assert!(saved.ends_with("\ncalls = [default, put(0, 0), put(0, 0), put(0, 0)]\ncalls = [default, put(0, 1), clear(0)]\ncalls = [default, take(0)]\n"), "{saved}");
    assert_eq!(run().output.matches("replayed from").count(), 3);
    fs::write(
        &file,
        include_str!("../fixtures/format-1-sequence.txt").to_owned() + "calls = [default, gone(0)]\n",
    )
    .unwrap();
    let output = run().output;
    assert!(
        output.contains("replayed from") && output.contains("shelf.txt:4: a value no longer fits"),
        "{output}"
    );
}
