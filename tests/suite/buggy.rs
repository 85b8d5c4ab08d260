//! Bugs are found and shrunk with default settings, and correct code raises no false alarm.

use serde_json::Value;

use crate::harness::{Run, Seeds, buggy, correct, extra_seed, seeds};

pub fn source(failure: &Value) -> String {
    let arguments =
        failure["source"].as_object().unwrap().iter().chain(failure["operands"].as_object().unwrap());
    arguments
        .map(|(name, value)| format!("{name} = {}", value.as_str().unwrap()))
        .collect::<Vec<_>>()
        .join(", ")
}

/// Checks the failures of each function in a module under each seed, and reports all mismatches together.
pub fn expect(seeds: Seeds, module: &str, expected: &[(&str, &str)], matches: fn(&Value, &str) -> bool) {
    let mut mismatches = Vec::new();
    for seed in seeds {
        let run = Run::of(buggy(), &format!("{module}::"), &[("MORPHCHECK_SEED", &seed.to_string())]);
        for (function, wanted) in expected {
            let failures = run.failures(&format!("::metamorphic_{function}::"));
            if failures.is_empty() || !failures.iter().all(|failure| matches(failure, wanted)) {
                let found: Vec<String> = failures
                    .iter()
                    .map(|failure| format!("{} at {}", failure["kind"], source(failure)))
                    .collect();
                mismatches.push(format!("{function}, seed {seed}: wanted {wanted}, found {found:?}"));
            }
        }
    }
    mismatches.sort();
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
#[ignore = "slow: repeats the `correct` target under more seeds"]
fn correct_functions_raise_no_alarm() {
    let mut alarms = Vec::new();
    for seed in seeds().chain(extra_seed()) {
        let run = Run::of(correct(), "", &[("MORPHCHECK_SEED", &seed.to_string())]);
        alarms.extend(run.failures("").iter().map(|failure| failure["message"].as_str().unwrap().to_owned()));
        assert!(run.passed || !alarms.is_empty(), "{}", run.output);
        assert!(run.reports.len() > 200 && run.reports.iter().all(|report| report["cases"] != 0));
    }
    assert!(alarms.is_empty(), "{}", alarms.join("\n\n"));
}

#[test]
fn each_bug_is_found() {
    check_bugs(seeds());
}

#[test]
#[ignore = "slow: repeats a quick test under another seed"]
fn each_bug_is_found_under_another_seed() {
    check_bugs(extra_seed());
}

fn check_bugs(seeds: Seeds) {
    let kinds = [
        ("min_skips_the_last", "relation"),
        ("max_starts_at_zero", "relation"),
        ("leap_year_forgets_centuries", "ensures"),
        ("search_misses_an_end", "ensures"),
        ("fast_path_drops_the_remainder", "relation"),
        ("merge_sorts_by_start_only", "relation"),
        ("truncate_cuts_a_char", "panic"),
        ("lines_keep_the_return", "relation"),
        ("escape_forgets_ampersands", "ensures"),
        ("versions_ignore_a_longer_tail", "relation"),
        ("rounding_is_lopsided", "relation"),
        ("digits_by_logarithm", "ensures"),
        ("median_takes_the_upper", "relation"),
        ("ranks_break_ties_by_position", "relation"),
        ("dead_zone_is_lopsided", "relation"),
        ("tiny_force_is_linear", "relation"),
        ("slightly_wrong_period", "relation"),
        ("nearest_breaks_ties_by_position", "relation"),
        ("total_skips_a_name", "relation"),
        ("shuffle_never_stays", "relation"),
        ("coin_is_upside_down", "relation"),
    ];
    expect(seeds, "bugs", &kinds, |failure, kind| failure["kind"] == kind);
}

#[test]
fn failures_shrink_to_the_smallest_input() {
    check_shrinking(seeds());
}

#[test]
#[ignore = "slow: repeats a quick test under another seed"]
fn failures_shrink_to_the_smallest_input_under_another_seed() {
    check_shrinking(extra_seed());
}

fn check_shrinking(seeds: Seeds) {
    let smallest = [
        ("palindrome", "xs = [0, 1]"),
        ("distinct", "xs = [0, 1, -1]"),
        ("union", "rows = [[0, 1, -1, 2, -2]]"),
        ("nested_lengths", "rows = [[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]]"),
        ("one_apart", "a = 10, b = 9"),
        ("total", "xs = [1000]"),
        ("area", "a = 1, b = 100"),
        ("remainder", "n = 101"),
        ("deletion", "i = 0, xs = [0, 0]"),
        ("coupling", "xs = [1, 0]"),
        ("wrapping_sum", "lists = ([], [-1], [-32768])"),
        ("fraction", "x = -7.3"),
        ("repeated_char", "text = \"éé\""),
        ("pattern", "code = \"AA-7\""),
        ("operand", "n = 1, c = 49"),
        ("table", "rows = [[0], [5]]"),
        ("calculator", "expr = Divide(Number(0), Add(Number(0), Number(0)))"),
        ("constrained", "window = Window { low: 5, high: 6, even: Even(102) }"),
        ("through_a_strategy", "even = Even(102), unrelated = []"),
    ];
    expect(seeds, "shrinking", &smallest, |failure, smallest| source(failure) == smallest);
}

#[test]
fn each_verdict_names_its_cause() {
    check_verdicts(seeds());
}

#[test]
#[ignore = "slow: repeats a quick test under another seed"]
fn each_verdict_names_its_cause_under_another_seed() {
    check_verdicts(extra_seed());
}

fn check_verdicts(seeds: Seeds) {
    let causes = [
        ("small_overflow", "panic: attempt to subtract with overflow"),
        ("stated_overflow", "panic: stated_overflow(-128)"),
        ("overflow_within_a_domain", "panic: (4294967295)"),
        ("every_follow_up_is_illegal", "vacuous: the follow-up broke a `requires`"),
        ("guard_never_holds", "vacuous: the guard was false"),
        (
            "requires_never_holds",
            "vacuous: `requires(text.len() == text.chars().count() + 77_777)` was false",
        ),
        ("idle_step", "vacuous: `additive(xs, 0)` never changed the input"),
        ("steps_undo", "vacuous: undid each other"),
        ("only_errors", "vacuous: every output was `None`, an `Err`"),
        ("only_nan", "vacuous: NaN"),
        ("only_nans", "vacuous: NaN"),
        ("only_infinity", "vacuous: infinite"),
        ("quoted", r#"ensures: where       out.trim_matches('\'').replace("\\'", "'") = """#),
        ("leaves_its_domain", "relation: outside its domain"),
        ("bad_regex", "vacuous: not a valid regex"),
        ("mode_in_hash_order", "flaky: mode_in_hash_order(&[0, 1])"),
        ("exact_sum", "relation: rounding may be the cause"),
        ("exact_root", "ensures: rounding may be the cause"),
        ("expectation_panics", "relation: the panic is in the expectation"),
        ("long_output", "relation: - 0,\n              + 1,"),
    ];
    expect(seeds, "verdicts", &causes, |failure, cause| {
        let (kind, words) = cause.split_once(": ").unwrap();
        failure["kind"] == kind && failure["message"].as_str().unwrap().contains(words)
    });
}

#[test]
fn overflow_on_large_draws_is_one_visible_warning() {
    let run = Run::of(buggy(), "metamorphic_large_overflow", &[]);
    assert!(run.passed && run.reports.len() == 3, "{}", run.output);
    assert_eq!(run.output.matches("overflows on very large inputs").count(), 1, "{}", run.output);
    assert!(run.output.contains("large_overflow(1, 2147483647)"), "{}", run.output);
}

#[test]
fn an_ensures_that_saw_no_value_is_a_warning() {
    let run = Run::of(buggy(), "metamorphic_never_parses", &[]);
    assert!(run.passed && run.output.contains("`ensures` saw no value"), "{}", run.output);
}

#[test]
fn a_large_excused_difference_is_a_warning() {
    let run = Run::of(buggy(), "metamorphic_one_pass_variance::additive", &[]);
    assert!(run.passed && run.output.contains("excused as rounding noise"), "{}", run.output);
}

#[test]
fn the_spelling_of_an_expectation_does_not_excuse_outputs_that_are_all_nan() {
    let run = Run::of(buggy(), "metamorphic_always_nan::multiplicative", &[]);
    assert_eq!(run.failures("")[0]["kind"], "vacuous");
}
