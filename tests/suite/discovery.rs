//! `discover` with few cases, or with a factor of zero. The tests of the subcommand cover its other results.

use serde_json::json;

use crate::harness::{Run, buggy};

const SLOW: &str = "metamorphic_capped::discover";

#[test]
fn a_clause_is_left_out_if_time_runs_out_before_it_is_fully_checked() {
    let run = Run::of(buggy(), SLOW, &[("MORPHCHECK_TIME", "0.3")]);
    assert!(run.passed && run.output.contains("time ran out"), "{}", run.output);
    assert!(!run.output.contains("out + 1") && run.reports[0]["near_misses"] == json!([]), "{}", run.output);
}

#[test]
fn a_stated_count_that_is_too_small_is_called_thin() {
    let run = Run::of(buggy(), SLOW, &[("MORPHCHECK_CASES", "50")]);
    assert!(run.output.contains("out + 1") && run.output.contains("the evidence is thin"), "{}", run.output);
}

#[test]
fn a_factor_of_zero_is_not_a_counterexample() {
    let near_misses = |name: &str| {
        let run = Run::of(buggy(), &format!("metamorphic_{name}::discover"), &[]);
        let all = run.reports[0]["near_misses"].as_array().unwrap().iter().map(ToString::to_string);
        all.filter(|miss| miss.contains("multiplicative((a, b), k)")).collect::<String>()
    };
    assert_eq!(near_misses("dwarfs"), "");
    let miss = near_misses("mostly_dwarfs");
    assert!(miss.contains("k) if k != 0") && !miss.contains("mostly_dwarfs(0, 0)"), "{miss}");
}

#[test]
fn floats_are_judged_as_a_test_judges_them() {
    let discovered = |name: &str| {
        Run::of(buggy(), &format!("metamorphic_{name}::discover"), &[]).reports[0]["discovered"].to_string()
    };
    let (uphill, total) = (discovered("uphill"), discovered("narrow_total"));
    assert!(!uphill.contains("\"swap(a, b)\"") && uphill.contains("additive((a, b)"), "{uphill}");
    assert!(total.contains("\"permutative(xs)\"") && total.contains("=> out * k"), "{total}");
}
