//! Conversions, closures, readers, generics and references: what is found, and how it is shown and saved.

use crate::buggy::{expect, source};
use crate::harness::{Run, buggy, correct, seeds};
use crate::sequences::paste;

const SMALLEST: [(&str, &str); 10] = [
    ("largest_by_whole_part", "xs = [Ratio(0, 1), Ratio(0, 2)]"),
    ("padded_rounds_down", "size: 1, align: 2"),
    ("count_stops_early", "=> true, _ => false }, xs = [0, 1] OR => false, _ => true }, xs = [0, 1]"),
    ("best_breaks_ties_by_position", "order = (ordered by |_| 0), xs = [0, 1]"),
    ("header_takes_one_read", "&[1])"),
    ("save_ignores_a_short_write", "bytes = [0, 0], to = Writer::new(Some(1))"),
    ("distinct_needs_order", "xs = [0, 0, 1]"),
    ("loopback_forgets_mapped_addresses", "ip = ::ffff:127.0.0.0"),
    ("width_skips_the_first", r#"words = [Word { text: "" }, Word { text: "a" }]"#),
    ("ids_are_taken_to_differ", "a = Id(0), b = Id(0)"),
];

#[test]
fn each_bug_is_found_and_shrunk() {
    expect(seeds(), "arguments", &SMALLEST, |failure, wanted| {
        wanted.split(" OR ").any(|text| source(failure).contains(text))
    });
}

#[test]
#[ignore = "slow: runs many sequences, or shrinks many failures"]
fn each_failure_is_saved_and_replayed() {
    let package = tempfile::tempdir().unwrap();
    let variables = [("MORPHCHECK_SAVE", "1"), ("CARGO_MANIFEST_DIR", package.path().to_str().unwrap())];
    let [_, again] = [(); 2].map(|()| Run::of(buggy(), "arguments::", &variables));
    assert_eq!(again.failures("").len(), SMALLEST.len() + 10, "{}", again.output);
    for failure in again.failures("") {
        assert!(failure["message"].as_str().unwrap().contains("replayed from"), "{failure}");
    }
    let saved = package.path().join("morphcheck/regressions/test-buggy/arguments.largest_by_whole_part.txt");
    let text = std::fs::read_to_string(saved);
    assert!(text.unwrap().contains("xs = [Ratio { above: 0, below: 1 }, Ratio { above: 0, below: 2 }]"));
}

#[test]
#[ignore = "slow: runs many sequences, or shrinks many failures"]
fn a_reference_finds_each_difference() {
    let run = Run::of(buggy(), "arguments::sequences_queue", &[]);
    let messages: Vec<_> =
        run.failures("").iter().map(|failure| failure["message"].as_str().unwrap()).collect();
    assert!(
        run.failures("").iter().all(|failure| failure["kind"] == "reference") && messages.len() == 3,
        "{}",
        run.output
    );
    for part in [
        "[0, 0], and for the reference [0, 0, 0]",
        "differs from its reference in `nth`",
        "only the reference panics",
    ] {
        assert!(messages.iter().any(|message| message.contains(part)), "{part}\n{}", run.output);
    }
}

#[test]
fn methods_that_are_not_called_or_not_compared_get_a_warning() {
    let run = Run::of(buggy(), "arguments::warned::", &[]);
    let warnings = run.reports[0]["warnings"].to_string();
    for part in [
        "`load`: skipped, as no type was found",
        "`take`: skipped, as an argument cannot be drawn",
        "`connect`: skipped, as it might connect",
        "`clear`: not compared with the reference; repeat",
        "`token`: not compared with the reference, as a result is not `Debug`",
    ] {
        assert!(run.passed && warnings.contains(part), "{part}\n{}", run.output);
    }
}

#[test]
#[ignore = "slow: runs many sequences, or shrinks many failures"]
fn correct_types_have_every_method_called() {
    let run = Run::of(correct(), "arguments::sequences_", &[("MORPHCHECK_WARNINGS", "deny")]);
    assert!(run.passed && run.reports.len() == 6, "{}", run.output);
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn printed_tests_compile_and_fail_when_pasted() {
    let printed = paste("arguments", include_str!("../subjects/buggy/arguments.rs"), 10);
    assert!(!printed.contains("build this here"), "{printed}");
}
