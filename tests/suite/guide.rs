//! The README and the guide do as they say.

use std::collections::BTreeMap;

use crate::harness::{Run, subjects};

#[test]
fn snippets_pass_or_fail_as_they_are_marked() {
    let run = Run::of(&subjects("guide"), "", &[]);
    let mut failed = BTreeMap::<&str, bool>::new();
    for test in run.output.lines().filter_map(|line| line.strip_prefix("test ")?.split_once("::")) {
        *failed.entry(test.0).or_default() |= test.1.ends_with("FAILED");
    }
    assert!(failed.len() > 10, "{}", run.output);
    assert!(
        failed.iter().all(|(snippet, failed)| snippet.starts_with("fails_") == *failed),
        "{}",
        run.output
    );
}
