//! Inputs get to what blind draws do not, the seed still fixes them, and users can see what was tried.

use std::fs;

use serde_json::Value;

use crate::buggy::source;
use crate::harness::{Run, buggy, correct, seeds};

/// Enough for each of these bugs, and a count keeps the clock out of it.
const STEADY: [(&str, &str); 3] =
    [("MORPHCHECK_CASES", "6000"), ("MORPHCHECK_SIZE", "4096"), ("MORPHCHECK_REDUCE", "0")];

fn message(run: &Run, test: &str) -> String {
    let failures = run.failures(test);
    failures
        .first()
        .map_or_else(|| format!("{test} passed"), |failure| failure["message"].as_str().unwrap().to_owned())
}

#[test]
#[ignore = "slow: runs 6,000 cases and the large sizes for each of 25 subjects"]
fn each_deep_bug_is_found() {
    let expected = [
        ("search_gives_up", "does not hold"),
        ("word_in_a_callee", "\"furlongs\")"),
        ("number_in_a_constant", "(8675309)"),
        ("format_from_the_docs", "divide by zero"),
        ("signs_twice", "signed twice"),
        ("long_list", "xs.len() = 4097"),
        ("long_range", "does not hold"),
        ("flag_before_hangul", "does not hold"),
        ("subnormal", "does not hold"),
        ("next_index", "add with overflow"),
        ("only_the_example::reversed", "found at case 1"),
        ("beside_the_example", "divide by zero"),
        ("large_example::permutative", "changed     rows, of 256 elements: "),
        ("no_files", "no file matches `no/such/*.csv`"),
        ("unequal_examples", "`examples(a = ..., b = ...)` have different lengths"),
        ("endless_examples", "more than 10,000"),
        ("cover_never_met", "\n\n  none of 6000 cases met `cover(out == 9)`\n  an `example"),
        ("cover_seldom_met", "of 6000 cases met `cover(hashed(n) % 2 == 0, 0.99)`, which needs 5940"),
        ("cover_that_panics", "a `cover` or `label` panicked: index out of bounds"),
        ("middle", "invariant(self.0.len() == self.1)"),
        ("vault", "the hinge breaks"),
        ("dial", "met `cover(self.0 > 9)`\n  none of 6000 cases met `cover(out == 11)`"),
    ];
    for seed in seeds() {
        let seed = seed.to_string();
        let run = Run::of(buggy(), "reach::", &[&STEADY[..], &[("MORPHCHECK_SEED", &seed)]].concat());
        for (test, words) in expected {
            let message = message(&run, &format!("_{test}"));
            assert!(message.contains(words), "seed {seed}: no {words:?} in {message}");
        }
        for warning in
            ["example 2 of `illegal_example`", "with its guard, none of 6000 cases met `cover(n == 0)`"]
        {
            assert!(run.output.contains(warning), "no {warning:?} in {}", run.output);
        }
        assert!(run.failures("illegal_example").is_empty() && run.failures("behind_a_guard").is_empty());
    }
}

#[test]
fn a_listed_value_shrinks_to_the_first_that_fails() {
    for seed in ["1", "2", "3", "4"] {
        let run = Run::of(buggy(), "listed_value", &[("MORPHCHECK_SEED", seed)]);
        assert_eq!(source(run.failures("")[0]), "rate = 60");
    }
}

#[test]
fn a_large_failure_says_how_to_repeat_it_and_can_be_left_out() {
    let found = Run::of(buggy(), "long_list", &STEADY);
    assert!(message(&found, "").contains("MORPHCHECK_CASES=2001 MORPHCHECK_SIZE=4096 "), "{}", found.output);
    assert!(message(&found, "").lines().all(|line| line.len() < 500), "{}", found.output);
    assert!(Run::of(buggy(), "long_list", &[STEADY[0], ("MORPHCHECK_SIZE", "1024")]).passed);
}

#[test]
fn a_stated_size_is_tried_whatever_the_budget() {
    let variables = [("MORPHCHECK_CASES", "10"), ("MORPHCHECK_SIZE", "65536"), STEADY[2]];
    for (test, words) in [("length_in_two_bytes", "bytes.len() = 65536"), ("second_chunk", "does not hold")] {
        let run = Run::of(buggy(), test, &variables);
        assert!(message(&run, "").contains(words), "{}", run.output);
    }
}

#[test]
fn a_cover_reaches_texts_that_nearly_agree() {
    let run = Run::of(buggy(), "far_apart_changes", &[("MORPHCHECK_CASES", "50000"), STEADY[1], STEADY[2]]);
    assert!(message(&run, "").contains("does not hold"), "{}", run.output);
}

#[test]
fn a_package_whose_sources_are_gone_is_tested_without_their_literals() {
    let elsewhere = tempfile::tempdir().unwrap();
    let run = Run::of(
        buggy(),
        "word_in_a_callee",
        &[("CARGO_MANIFEST_DIR", elsewhere.path().to_str().unwrap()), STEADY[0]],
    );
    assert!(run.passed && run.reports[0]["cases"] == 6000, "{}", run.output);
}

#[test]
fn saved_regressions_and_the_corpus_are_mutated() {
    let saved = "format 1\norder = \"take <5> of {7};\"\n";
    for file in [
        "regressions/test-buggy/reach.format_from_the_docs.txt",
        "corpus/test-buggy/reach.format_from_the_docs.contract/0.txt",
    ] {
        let package = tempfile::tempdir().unwrap();
        let variables = [("CARGO_MANIFEST_DIR", package.path().to_str().unwrap()), STEADY[0]];
        assert!(Run::of(buggy(), "format_from_the_docs", &variables).passed);
        let path = package.path().join("morphcheck").join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, saved).unwrap();
        let run = Run::of(buggy(), "format_from_the_docs", &variables);
        assert!(message(&run, "").contains("divide by zero"), "{file}: {}", run.output);
    }
}

/// The lines that `MORPHCHECK_OBSERVE` gets from the tests with this filter, in the order of their names.
fn observed(binary: &std::path::Path, filter: &str, variables: &[(&str, &str)]) -> (Run, Vec<Value>) {
    let folder = tempfile::tempdir().unwrap();
    let observe = [("MORPHCHECK_OBSERVE", folder.path().to_str().unwrap())];
    let run = Run::of(binary, filter, &[variables, &observe].concat());
    let mut files: Vec<_> = fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let text: String = files.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    (run, text.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
}

#[test]
fn the_seed_fixes_every_case_however_the_tests_are_run() {
    let cases = |threads| {
        let variables = [("MORPHCHECK_CASES", "700"), ("RUST_TEST_THREADS", threads)];
        let lines = observed(correct(), "stated::", &variables).1;
        lines
            .iter()
            .map(|line| format!("{} {}", line["property"], line["representation"]))
            .collect::<Vec<_>>()
    };
    let (alone, crowded) = (cases("1"), cases("32"));
    assert!(alone.len() > 10_000);
    assert_eq!(alone.iter().zip(&crowded).find(|(a, b)| a != b), None);
}

#[test]
fn counting_the_cases_does_not_change_them() {
    let found_at = |run: &Run| {
        run.output.lines().filter(|line| line.contains("found at")).map(str::to_owned).collect::<Vec<_>>()
    };
    for test in ["search_gives_up", "format_from_the_docs", "sequences_middle"] {
        let plain = Run::of(buggy(), test, &[&STEADY[..], &[("MORPHCHECK_REPORT", "")]].concat());
        let counted = Run::of(buggy(), test, &[&STEADY[..], &[("MORPHCHECK_STATS", "1")]].concat());
        assert!(!found_at(&plain).is_empty() && found_at(&plain) == found_at(&counted), "{}", counted.output);
    }
}

#[test]
fn what_was_tried_is_printed_reported_and_observed() {
    let variables = [("MORPHCHECK_STATS", "1"), ("MORPHCHECK_CASES", "500")];
    let (run, lines) = observed(correct(), "steered::permutative", &variables);
    for words in
        ["500 checked", "distinct", "mutant: ", "sizes", "label       out.len() / 4", "covers", "xs = ["]
    {
        assert!(run.output.contains(words), "no {words:?} in {}", run.output);
    }
    let (report, stats) = (&run.reports[0], &run.reports[0]["stats"]);
    let total = |counts: &Value| {
        counts.as_object().unwrap().values().map(|count| count.as_u64().unwrap()).sum::<u64>()
    };
    assert_eq!([&stats["sizes"], &stats["origins"], &stats["labels"]["out.len() / 4"]].map(total), [500; 3]);
    assert!((300..=500).contains(&stats["distinct"].as_u64().unwrap()), "{stats}");

    let with_status = |status: &str| lines.iter().filter(|line| line["status"] == status).count();
    assert_eq!(
        [with_status("passed"), with_status("gave_up")],
        [500, report["discarded"].as_u64().unwrap() as usize]
    );
    assert!(lines.iter().all(|line| line["type"] == "test_case" && line["how_generated"].is_string()));
    assert!(lines.iter().any(|line| line["features"]["out.len() / 4"] == 2));

    let (_, lines) = observed(buggy(), "listed_value", &[]);
    assert_eq!(
        [&lines.last().unwrap()["status"], &lines.last().unwrap()["representation"]],
        ["failed", "rate = 60"]
    );
}

#[test]
fn the_labels_of_a_type_and_its_methods_are_counted() {
    let run = Run::of(correct(), "stated::sequences_shelf", &[("MORPHCHECK_CASES", "1000")]);
    let labels = &run.reports[0]["stats"]["labels"];
    assert!(
        labels["self.0.len().min(3)"]["3"].as_u64() > Some(100)
            && labels["title.len() > 3"]["true"].as_u64() > Some(100),
        "{labels}"
    );
}
