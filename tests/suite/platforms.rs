//! What other systems and tools need. `.ci/platforms` runs the whole suite on some of them.

use std::fs;

use crate::harness::{Run, Scratch, buggy, succeed};

/// Runs the test of `aux` in a package with these regression files, and returns its output and the files after it.
fn saving(files: &[(&str, &str)]) -> (String, Vec<String>) {
    let package = tempfile::tempdir().unwrap();
    let folder = package.path().join("morphcheck/regressions/test-buggy");
    fs::create_dir_all(&folder).unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
    let variables = [("MORPHCHECK_SAVE", "1"), ("CARGO_MANIFEST_DIR", package.path().to_str().unwrap())];
    let output = Run::of(buggy(), "metamorphic_aux::", &variables).output;
    (
        output,
        fs::read_dir(folder).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap()).collect(),
    )
}

#[test]
fn a_save_leaves_one_file_whose_name_windows_allows() {
    let (output, files) = saving(&[]);
    assert!(
        output.contains("saved in morphcheck/regressions/test-buggy/aux-.txt") && files == ["aux-.txt"],
        "{files:?} {output}"
    );
}

#[test]
#[cfg_attr(windows, ignore = "Windows cannot hold the file")]
fn a_file_of_release_0_1_keeps_its_reserved_name() {
    let (output, files) = saving(&[("aux.txt", "format 1\nn = 9\n")]);
    assert!(
        output.contains("replayed from morphcheck/regressions/test-buggy/aux.txt:2") && files == ["aux.txt"],
        "{output}"
    );
}

#[test]
#[cfg(unix)]
fn isolate_starts_its_workers_through_the_runner_of_the_target() {
    let target = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let triple = format!("some-{}-gnu", std::env::consts::OS);
    let (binary, script) = (target.path().join(&triple).join("buggy"), target.path().join("runner"));
    fs::create_dir(binary.parent().unwrap()).and_then(|()| fs::hard_link(buggy(), &binary)).unwrap();
    fs::write(&script, "echo >\"$0.ran\"; exec $SUBJECT_RUNNER \"$@\"").unwrap();
    fs::create_dir(target.path().join(".cargo")).unwrap();
    let variable = format!("CARGO_TARGET_{}_RUNNER", triple.to_uppercase().replace('-', "_"));
    for (configured, in_variable) in
        [("'false'", Some("sh runner")), ("'sh runner'", None), ("['sh', 'runner']", None)]
    {
        fs::write(target.path().join(".cargo/config.toml"), format!("target.{triple}.runner = {configured}"))
            .unwrap();
        let mut test = crate::harness::command("sh");
        test.arg("-c").arg("exec $SUBJECT_RUNNER \"$0\" isolated::metamorphic_right").arg(&binary);
        let output =
            succeed(test.current_dir(target.path()).envs(in_variable.map(|runner| (&variable, runner))));
        assert!(
            output.contains("2 passed") && fs::remove_file(script.with_extension("ran")).is_ok(),
            "{output}"
        );
    }
}

/// Miri sets this `cfg`, and ends the whole run at the first call that it does not support.
#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn under_miri_nothing_is_checked_and_each_test_says_so() {
    let source = "
        #[morphcheck::metamorphic(ensures(false))]
        pub fn wrong(n: u8) -> u8 { n }
        #[test] fn real_call() { assert_eq!(wrong(1), 1) }
        #[test] fn subject() { morphcheck::relations::Subject::new(\"id\", |n: &u8| *n).ensures(|_, _| false).check() }";
    let manifest = "[dependencies]\nmorphcheck = { path = RUNTIME, default-features = false }";
    let scratch = Scratch::new("interpreted", "2024", manifest, &[("src/lib.rs", source)]);
    // With a target, the flag does not reach the macros, which need not be built again.
    let host = succeed(&mut scratch.cargo(&["-vV"]));
    let host = host.lines().find_map(|line| line.strip_prefix("host: ")).unwrap();
    let output = succeed(scratch.cargo(&["test", "--lib", "--target", host]).env("RUSTFLAGS", "--cfg=miri"));
    for piece in
        ["contract ... ignored, morphcheck does not run under Miri", "`id` was not checked", "2 passed"]
    {
        assert!(output.contains(piece), "{output}");
    }
}
