//! Hangs, crashes and `isolate`.

use std::fs;

use crate::harness::{Run, Scratch, buggy, require, text};

#[test]
#[cfg_attr(not(unix), ignore = "only Unix names the input of a crash without `isolate`")]
fn a_call_that_never_returns_names_and_saves_its_input() {
    let endings = [
        ("hangs", "hang", "no answer in 300ms"),
        ("aborts", "crash", "an abort"),
        ("recurses", "crash", "has overflowed its stack"),
        ("exits", "crash", "it called `exit`"),
        ("traps", "crash", "a trap"),
    ];
    for (function, kind, words) in endings {
        let package = tempfile::tempdir().unwrap();
        let variables = [("MORPHCHECK_SAVE", "1"), ("CARGO_MANIFEST_DIR", package.path().to_str().unwrap())];
        let run = Run::of(buggy(), &format!("fatal::metamorphic_{function}::"), &variables);
        let failure = run.failures("")[0];
        let n = failure["source"]["n"].as_str().unwrap();
        assert!(!run.passed && failure["kind"] == kind && n.parse::<u8>().unwrap() > 40, "{}", run.output);
        assert!(
            run.output.contains(&format!("{function}({n})")) && run.output.contains(words),
            "{}",
            run.output
        );
        let saved = package.path().join(format!("morphcheck/regressions/test-buggy/fatal.{function}.txt"));
        assert!(fs::read_to_string(saved).unwrap().ends_with(&format!("\nn = {n}\n")));
    }
}

#[test]
fn a_hang_on_the_follow_up_says_so_and_other_tests_go_on() {
    let run = Run::of(buggy(), "metamorphic_follow_up_hangs", &[]);
    assert!(run.output.contains("hangs on the follow-up of relation `additive(n, 100)`"), "{}", run.output);
    assert!(run.output.contains("1 passed; 1 failed") && run.failures("")[0]["follow_up"]["n"].is_string());
}

#[test]
fn a_hang_while_shrinking_does_not_hide_the_failure() {
    let run = Run::of(buggy(), "metamorphic_stalls_while_shrinking", &[]);
    assert!(
        run.output.contains("stalls_while_shrinking(0)")
            && run.output.contains("`ensures(out < 1000)` does not hold"),
        "{}",
        run.output
    );
}

#[test]
fn isolate_shrinks_while_other_tests_go_on() {
    let run = Run::of(buggy(), "fatal::isolated::", &[]);
    assert!(run.output.contains("3 passed; 4 failed"), "{}", run.output);
    for (function, kind, shown) in [
        ("hangs", "hang", "hangs(&[false, false])"),
        ("aborts_on_another_thread", "crash", "aborts_on_another_thread(\"b\")"),
        ("follow_up_recurses", "crash", "follow-up   follow_up_recurses(61)\n"),
        ("merely_wrong", "ensures", "merely_wrong(7)"),
    ] {
        // Wine ends only the thread whose stack overflows, so that the call seems to hang.
        if !(cfg!(windows) && function == "follow_up_recurses") {
            assert!(
                run.failures(function)[0]["kind"] == kind && run.output.contains(shown),
                "{}",
                run.output
            );
        }
    }
    assert!(cfg!(windows) || run.output.contains("  crash       a stack overflow"), "{}", run.output);
    // An emulator starts workers too slowly to shrink the operand in time.
    let is_emulated = cfg!(windows) || std::env::var_os("SUBJECT_RUNNER").is_some();
    assert!(
        is_emulated || run.output.contains("follow_up_recurses(61)\n  with        c = 61\n"),
        "{}",
        run.output
    );
}

#[test]
#[cfg(target_os = "linux")]
fn no_worker_outlives_its_test() {
    fn soon<T>(mut look: impl FnMut() -> Option<T>) -> T {
        let looks = (0..6000).map(|_| std::thread::sleep(std::time::Duration::from_millis(10)));
        looks.filter_map(|()| look()).next().expect("it happens within a minute")
    }
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("pid");
    let mut test = crate::harness::command(buggy())
        .arg("metamorphic_lingers")
        .env("PID_FILE", &file)
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let worker = soon(|| fs::read_to_string(&file).ok()?.strip_suffix('\n')?.parse::<u32>().ok());
    assert_ne!(worker, test.id());
    test.kill().unwrap();
    test.wait().unwrap();
    // On a system where nothing reaps orphans, the worker remains as a zombie.
    soon(|| {
        fs::read_to_string(format!("/proc/{worker}/stat"))
            .map_or(true, |stat| stat.contains(") Z "))
            .then_some(())
    });
}

#[test]
#[ignore = "slow, and needs cargo-nextest"]
fn hangs_crashes_and_isolate_work_under_nextest() {
    require("cargo nextest", "cargo install --locked cargo-nextest");
    let source = "
        #[morphcheck::metamorphic(n in 0..100, isolate)]
        pub fn isolated(n: u8) { if n > 40 { std::process::abort() } }
        #[morphcheck::metamorphic(n in 7..8)]
        pub fn aborts(n: u8) { if n > 0 { std::process::abort() } }
        #[morphcheck::metamorphic(n in 8..9, timeout = 0.3)]
        pub fn hangs(n: u8) { while n > 0 { std::thread::park() } }";
    let scratch = Scratch::new(
        "fatal",
        "2024",
        "[dependencies]\nmorphcheck = { path = RUNTIME }",
        &[("src/lib.rs", source)],
    );
    let output = text(&scratch.cargo(&["nextest", "run", "--no-fail-fast"]).output().unwrap());
    assert!(
        ["isolated(41)", "aborts(7)", "hangs(8)", "3 failed"].iter().all(|words| output.contains(words)),
        "{output}"
    );
}

#[test]
#[cfg_attr(not(unix), ignore = "only Unix names the input of a crash without `isolate`")]
fn a_subject_that_never_returns_names_and_saves_its_input() {
    for (test, kind, inputs, headline) in [
        ("hangs_on_any_input", "hang", 41..=255, "hangs\n"),
        ("hangs_in_a_range", "hang", 200..=209, "hangs\n"),
        ("hangs_in_a_strategy", "hang", 77..=77, "hangs\n"),
        ("hangs_on_the_follow_up", "hang", 30..=30, "hangs on the follow-up of relation `additive`"),
        ("aborts", "crash", 99..=99, "crashes\n"),
    ] {
        let package = tempfile::tempdir().unwrap();
        let variables = [("MORPHCHECK_SAVE", "1"), ("CARGO_MANIFEST_DIR", package.path().to_str().unwrap())];
        let run = Run::of(buggy(), &format!("closures::{test}"), &variables);
        let failure = run.failures("")[0];
        let n: u8 = failure["source"]["input"].as_str().unwrap().parse().unwrap();
        assert!(!run.passed && failure["kind"] == kind && inputs.contains(&n), "{}", run.output);
        assert!(
            run.output.contains(headline) && run.output.contains(&format!("spin(&{n})")),
            "{}",
            run.output
        );
        let saved = fs::read_to_string(package.path().join("spin.txt")).unwrap();
        assert!(saved.ends_with(&format!("\ninput = {n}\n")), "{saved}");
    }
}

/// Runs the tests of a module of `exits`, four at a time.
fn exiting(module: &str) -> Run {
    Run::of(buggy(), &format!("exits::{module}::"), &[("RUST_TEST_THREADS", "4")])
}

#[test]
#[cfg_attr(not(unix), ignore = "only Unix names the input of a crash without `isolate`")]
fn an_exit_on_another_thread_is_blamed_on_the_call_that_waits_for_it() {
    for module in ["joined", "beside_others", "subject", "isolated"] {
        let run = exiting(module);
        let [failure] = run.failures("")[..] else { panic!("{}", run.output) };
        let input = failure["source"].as_object().unwrap().values().next();
        assert!(!run.passed && failure["kind"] == "crash" && input.unwrap() == "7", "{}", run.output);
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "only Unix names the input of a crash without `isolate`")]
fn an_exit_that_no_call_waits_for_blames_no_input() {
    let run = exiting("detached");
    let failure = run.failures("")[0];
    assert!(
        !run.passed && failure["kind"] == "crash" && failure["source"] == serde_json::json!({}),
        "{}",
        run.output
    );
    let run = exiting("afterwards");
    assert!(!run.passed && run.output.contains("a thread called `exit`"), "{}", run.output);
}

#[test]
fn no_exit_passes_for_success() {
    for test in ["fatal::metamorphic_exits::", "exits::joined::", "exits::subject::", "exits::detached::"] {
        let run = Run::of(buggy(), test, &[("RUST_TEST_THREADS", "4")]);
        assert!(!run.passed && run.output.contains("called `exit`"), "{}", run.output);
    }
}

#[test]
fn other_exits_raise_no_alarm() {
    for module in ["left_running", "forks"] {
        let run = exiting(module);
        assert!(run.passed, "{}", run.output);
    }
    for test in ["fatal::metamorphic_hangs::", "closures::hangs_in_a_range"] {
        let run = Run::of(buggy(), test, &[]);
        assert!(run.failures("")[0]["kind"] == "hang" && !run.output.contains("`exit`"), "{}", run.output);
    }
}
