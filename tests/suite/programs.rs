//! Checks of real calls do not harm the programs of `subjects/programs`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::harness::{command, programs, succeed};

/// The same binary under the name of a test, and in no folder of Cargo's.
fn as_test() -> Command {
    static LINK: LazyLock<PathBuf> = LazyLock::new(|| {
        let name = format!("programs-0123456789abcdef{}", std::env::consts::EXE_SUFFIX);
        let link = Path::new(env!("CARGO_TARGET_TMPDIR")).join(std::process::id().to_string()).join(name);
        let _ = std::fs::remove_dir_all(link.parent().unwrap());
        std::fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::fs::hard_link(programs(), &link).unwrap();
        link
    });
    let mut test = command(&*LINK);
    test.env("AS_TEST", "1");
    test
}

fn run_each(start: fn() -> Command) {
    let names = succeed(&mut start());
    assert!(names.lines().count() > 20, "{names}");
    for name in names.lines() {
        let printed = succeed(start().arg(name));
        match name {
            "descriptors_are_cut_off" => assert_eq!(printed, "printed once\n"),
            "a_poisoned_cache" => {
                let note = "a runtime check of morphcheck may have poisoned this lock: one of its extra calls of `cached_millis`";
                assert!(printed.contains("PoisonError") && printed.contains(note), "{printed}");
            }
            _ => assert_eq!(printed, "", "{name}"),
        }
    }
}

#[test]
fn no_program_is_harmed() {
    run_each(|| command(programs()));
}

#[test]
fn in_a_test_each_call_is_checked_or_passed_over_for_its_own_cause() {
    run_each(as_test);
}

#[test]
fn a_variable_prints_what_was_checked() {
    let printed = succeed(as_test().arg("a_follow_up_that_panics").env("MORPHCHECK_RUNTIME_STATS", "1"));
    let (head, rest) = printed.split_once("): ").unwrap();
    assert!(
        head.starts_with("\nmorphcheck: real calls\n`millis` (tests/subjects/programs/locks.rs:"),
        "{printed}"
    );
    let expected = "2 seen, 0 checked, 0 violated
  1 unchecked: the call or a follow-up panicked
  1 unchecked: every claim had been stopped
  stopped trying relation `multiplicative(n, 3) => >= out`: the call or a follow-up panicked
";
    assert_eq!(rest, expected);
}
