//! A guard hides nothing but the cases that it rules out. `subjects/correct/guards.rs` shows that it protects its steps.

use crate::harness::{Run, buggy};

#[test]
fn panics_and_bugs_still_show() {
    let run = Run::of(buggy(), "guards::", &[]);
    for (function, headline, source) in [
        ("guard_panics", "the guard of", "[]"),
        ("guard_is_too_weak", "a step of", "[0]"),
        ("last_not_largest", "relation", "[2]"),
    ] {
        let failure = run.failures(function)[0];
        assert!(failure["message"].as_str().unwrap().starts_with(headline), "{}", run.output);
        assert_eq!(failure["source"]["xs"], source, "{}", run.output);
    }
}
