//! The failure message, the JSON report, the names of tests and the variables.

use serde_json::json;

use crate::harness::{Run, buggy, command, correct, succeed};

const MINIMUM: &str = "bugs::metamorphic_min_skips_the_last::permutative";
const PASSING: &str = "bugs::metamorphic_min_skips_the_last::contract";

#[test]
fn the_message_shows_both_calls_and_how_to_repeat_them() {
    let run = Run::of(buggy(), MINIMUM, &[("MORPHCHECK_SEED", "81723")]);
    let head = "\
relation `permutative(xs)` does not hold for `min_skips_the_last` (tests/subjects/buggy/bugs.rs:8)

  source      min_skips_the_last(&[0, 1])  = 0
  follow-up   min_skips_the_last(&[1, 0])  = 1
  expected    the same output

  found at case ";
    assert!(!run.passed && run.output.contains(head), "{}", run.output);
    let again =
        "again: MORPHCHECK_SEED=81723 MORPHCHECK_CASES=100 cargo test -p morphcheck-tests --test buggy";
    assert!(run.output.contains(&format!("{again} -- --exact {MINIMUM}\n")), "{}", run.output);
}

#[test]
fn only_the_final_panic_is_printed() {
    let run = Run::of(buggy(), "metamorphic_truncate_cuts_a_char", &[]);
    assert_eq!(run.output.matches("is not a char boundary").count(), 1, "{}", run.output);
    assert!(run.output.contains("at          tests/subjects/buggy/bugs.rs:"), "{}", run.output);
}

#[test]
fn the_report_has_its_fields() {
    let report = &Run::of(buggy(), MINIMUM, &[("MORPHCHECK_SEED", "7")]).reports[0];
    assert_eq!(
        (&report["format"], &report["test"], &report["seed"]),
        (&json!(1), &json!(MINIMUM), &json!(7))
    );
    assert!(report["discarded"].is_u64() && report["seconds"].is_f64() && report["warnings"] == json!([]));
    let failure = &report["failures"][0];
    assert_eq!(failure["found_at"], report["cases"]);
    assert_eq!(
        (&failure["source"], &failure["follow_up"]),
        (&json!({"xs": "[0, 1]"}), &json!({"xs": "[1, 0]"}))
    );
    assert_eq!((&failure["kind"], &failure["calls"]), (&json!("relation"), &json!([])));
}

#[test]
fn a_seed_repeats_a_run_and_no_seed_does_not() {
    let run = |seed| {
        Run::of(
            buggy(),
            "metamorphic_fast_path_drops_the_remainder::permutative",
            &[("MORPHCHECK_SEED", seed), ("MORPHCHECK_CASES", "2000")],
        )
        .reports
        .remove(0)
    };
    assert_eq!(run("5")["failures"], run("5")["failures"]);
    assert_ne!(run("5")["cases"], run("6")["cases"]);
    let fresh = || Run::of(buggy(), MINIMUM, &[("MORPHCHECK_SEED", "")]).reports[0]["seed"].clone();
    assert_ne!(fresh(), fresh());
}

#[test]
fn variables_set_the_budget() {
    let cases = |variables: &[_]| Run::of(buggy(), PASSING, variables).reports[0]["cases"].as_u64().unwrap();
    assert_eq!(cases(&[("MORPHCHECK_CASES", "7")]), 7);
    assert_eq!(cases(&[("MORPHCHECK_TIME", "1e-9")]), 1);
}

#[test]
fn a_malformed_variable_is_named() {
    for variable in [
        ("MORPHCHECK_SEED", "abc"),
        ("MORPHCHECK_CASES", "0"),
        ("MORPHCHECK_WARNINGS", "error"),
        ("MORPHCHECK_REPORT", concat!(env!("CARGO_MANIFEST_PATH"), "/x")),
    ] {
        let run = Run::of(buggy(), PASSING, &[variable]);
        assert!(!run.passed && run.output.contains(variable.0), "{}", run.output);
    }
}

#[test]
fn tests_are_named_after_types_traits_and_steps() {
    let listing = succeed(command(correct()).arg("--list"));
    for name in [
        "steps::metamorphic_list::additive",
        "steps::metamorphic_list::additive_2",
        "steps::metamorphic_list::additive_additive",
        "steps::metamorphic_list::guarded",
        "steps::metamorphic_list::contract",
        "signatures::metamorphic_bag_new::string::permutative",
        "signatures::metamorphic_bag_i8_add_add::swap",
        "signatures::metamorphic_largest::u8_3::contract",
        "signatures::metamorphic_gap::additive",
    ] {
        assert!(listing.contains(&format!("{name}: test\n")), "{name} is not in\n{listing}");
    }
}

#[test]
fn denied_warnings_fail_each_test_that_has_one() {
    let run = |level| Run::of(buggy(), "warnings::", &[("MORPHCHECK_WARNINGS", level)]);
    for allowed in [run(""), run("warn")] {
        assert!(allowed.passed && allowed.output.contains("warning: "), "{}", allowed.output);
    }
    let denied = run("deny");
    assert!(denied.output.contains("1 passed; 3 failed"), "{}", denied.output);
    for report in denied.reports.iter().filter(|report| !report["test"].to_string().contains("quiet")) {
        let (warning, failure) = (report["warnings"][0].as_str().unwrap(), &report["failures"][0]);
        let message = failure["message"].as_str().unwrap();
        assert!(failure["kind"] == "warning" && message.contains(warning), "{report}");
        assert!(message.contains("because MORPHCHECK_WARNINGS=deny") && denied.output.contains(message));
    }
    assert_eq!(denied.failures("").len(), 3);
}
