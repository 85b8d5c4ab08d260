//! An excuse needs evidence of its own cause, and whatever is excused can be seen.

use serde_json::Value;

use crate::harness::{Run, buggy, correct, extra_seed, seeds};

/// For each subject: the kind of its failures, or `warning`, and words that are in each message.
const EXPECTED: &[(&str, &str, &str)] = &[
    ("a_byte_is_not_huge", "panic", "(224)"),
    ("a_byte_under_the_wider_excuse", "warning", "overflows on very large inputs"),
    ("a_huge_id_does_not_excuse_a_subtraction", "panic", "(0, 1099511627777)"),
    ("a_huge_signed_number_does", "warning", "overflows on very large inputs"),
    ("try_double", "panic", "(2147483648)"),
    ("meter", "panic", "saturating_add"),
    ("a_scaled_duration", "warning", "overflows on very large inputs"),
    ("the_word_overflow_is_no_evidence", "panic", "overflow in the queue"),
    ("a_wrong_count_underflows", "relation", "no output can equal that difference"),
    ("a_wrong_count_underflows_in_ensures", "warning", "ensures     out - 1 < text.len()"),
    ("unreachable_one_way", "relation", "inf"),
    ("a_pole_one_way", "relation", "inf"),
    ("angle_without_a_clamp", "relation", "NaN"),
    ("root_of_a_negative_variance", "relation", "NaN"),
    ("sigmoid_that_overflows", "warning", "may come from overflow"),
    ("keeps_its_last_total", "flaky", "two answers"),
    ("drifts_slowly", "flaky", "two answers"),
    ("a_small_bias_beside_an_f32", "relation", "the same output"),
    ("wrong_in_single_precision", "relation", "the same output"),
    ("rounding_decides", "warning", "excused as rounding noise"),
    ("wrong_where_only_the_long_text_shows", "relation", "the same output"),
    ("wrong_where_no_text_shows", "relation", "floats that `Debug` leaves out"),
    ("rounds_where_no_text_shows", "warning", "`Debug` leaves out part of the output"),
    ("exact_digits_through_a_float", "warning", "do not print like floats"),
    ("a_small_error_in_a_large_exact_number", "warning", "do not print like floats"),
    ("rounds_beyond_the_printed_digits", "warning", "`Debug` leaves out part of the output"),
    ("wrong_beyond_the_printed_digits", "relation", "the same output"),
    ("cube_root_from_the_last", "relation", "out * 2.0"),
    ("two_texts_of_one_float", "relation", "2.10"),
    ("only_its_shape_has_numbers", "vacuous", "NaN"),
    ("product_that_underflows", "warning", "overflow or underflow"),
    ("not_close", "ensures", "where       out.sqrt() = "),
    ("smoothed", "relation", "first.total() = "),
    ("poisons_a_lock", "panic", "the panic poisoned a lock"),
    ("poisons_its_own_lock", "panic", "poisons_its_own_lock(56)"),
    ("clusters", "relation", "rounding may be the cause"),
];

fn texts(values: &Value) -> impl Iterator<Item = &str> {
    values.as_array().unwrap().iter().map(|value| value.as_str().unwrap())
}

#[test]
fn no_excuse_hides_a_bug() {
    seeds().for_each(check_bugs);
}

#[test]
#[ignore = "slow: repeats a quick test under another seed"]
fn no_excuse_hides_a_bug_under_another_seed() {
    extra_seed().for_each(check_bugs);
}

fn check_bugs(seed: u64) {
    let run = Run::of(buggy(), "excuses::", &[("MORPHCHECK_SEED", &seed.to_string())]);
    let mut wrong = Vec::new();
    for &(subject, kind, words) in EXPECTED {
        let name = format!("_{subject}::");
        let mut found: Vec<(&str, &str)> = run
            .failures(&name)
            .iter()
            .map(|failure| (failure["kind"].as_str().unwrap(), failure["message"].as_str().unwrap()))
            .collect();
        if found.is_empty() {
            let reports =
                run.reports.iter().filter(|report| report["test"].as_str().unwrap().contains(&name));
            found.extend(reports.flat_map(|report| texts(&report["warnings"])).map(|text| ("warning", text)));
        }
        if found.is_empty() || !found.iter().all(|found| found.0 == kind && found.1.contains(words)) {
            wrong.push(format!("{subject}, seed {seed}: wanted {kind} with {words:?}, found {found:#?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn correct_code_gets_no_warning_and_its_excuses_are_counted() {
    for seed in seeds() {
        let run = |filter| {
            Run::of(
                correct(),
                filter,
                &[("MORPHCHECK_SEED", &seed.to_string()), ("MORPHCHECK_CASES", "1000")],
            )
        };
        let reports: Vec<Value> = ["excuses::", "_determinant::", "_correlation::"]
            .into_iter()
            .flat_map(|filter| run(filter).reports)
            .collect();
        let warnings: Vec<&str> = reports.iter().flat_map(|report| texts(&report["warnings"])).collect();
        assert!(warnings.is_empty(), "seed {seed}: {}", warnings.join("\n"));
        for cause in ["rounding", "large_rounding", "float_overflow"] {
            assert!(reports.iter().any(|report| report["excused"][cause].as_u64() > Some(0)), "{cause}");
        }
        for report in reports {
            let discards = report["discards"].as_object().unwrap().values();
            assert_eq!(report["discarded"], discards.filter_map(Value::as_u64).sum::<u64>());
        }
    }
}

#[test]
fn a_poisoned_lock_blames_and_saves_no_input() {
    let run = Run::of(buggy(), "metamorphic_meets_a_poisoned_lock::additive", &[]);
    let [failure] = run.failures("")[..] else { panic!("{}", run.output) };
    assert!(failure["source"].as_object().unwrap().is_empty(), "{}", run.output);
    assert!(
        run.output.contains("cannot go on, as a lock is poisoned") && !run.output.contains("saved"),
        "{}",
        run.output
    );

    let run = Run::of(buggy(), "metamorphic_poisons_a_lock", &[]);
    let blamed: u32 = run.failures("")[0]["source"]["n"].as_str().unwrap().parse().unwrap();
    assert!(blamed >= 1000 && run.output.contains("too many"), "{}", run.output);
}

#[test]
fn a_nan_or_a_check_of_integers_gets_no_hint_about_rounding() {
    for subject in [
        "metamorphic_angle_without_a_clamp",
        "excuses::metamorphic_drops_a_bound",
        "excuses::metamorphic_thirds",
    ] {
        let run = Run::of(buggy(), subject, &[]);
        assert!(!run.passed && !run.output.contains("rounding"), "{}", run.output);
    }
}
