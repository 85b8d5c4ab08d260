//! Saving and replaying failures.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use crate::harness::{Run, buggy};

/// An empty package, and the regression file that one function of `subjects/buggy/saved.rs` has in it.
struct Package {
    root: TempDir,
    function: &'static str,
    file: PathBuf,
}

impl Package {
    fn new(function: &'static str, contents: &str) -> Self {
        let root = tempfile::tempdir().unwrap();
        let file = root.path().join(format!("morphcheck/regressions/test-buggy/saved.{function}.txt"));
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        if !contents.is_empty() {
            fs::write(&file, contents).unwrap();
        }
        Self { root, function, file }
    }

    fn run(&self, test: &str, variables: &[(&str, &str)]) -> Run {
        let saving = [("MORPHCHECK_SAVE", ""), ("CARGO_MANIFEST_DIR", self.root.path().to_str().unwrap())];
        Run::of(
            buggy(),
            &format!("saved::metamorphic_{}::{test}", self.function),
            &[&saving, variables].concat(),
        )
    }

    fn entries(&self) -> Vec<String> {
        let text = fs::read_to_string(&self.file).unwrap_or_default();
        text.lines().filter(|line| line.contains(" = ")).map(str::to_owned).collect()
    }
}

#[test]
fn the_shrunk_value_is_saved_and_outlasts_its_domain() {
    let package = Package::new("limit", "");
    assert!(
        package.run("contract", &[("MORPHCHECK_SAVE", "0")]).failures("").len() == 1
            && !package.file.exists()
    );
    let run = package.run("contract", &[]);
    assert!(
        run.output.contains("; saved in morphcheck/regressions/test-buggy/saved.limit.txt\n"),
        "{}",
        run.output
    );
    assert_eq!(package.entries(), ["n = 500"]);
    let run =
        package.run("contract", &[("NARROW", "1"), ("MORPHCHECK_SEED", "2"), ("MORPHCHECK_CASES", "1")]);
    assert!(
        run.output.contains("limit(500)")
            && run.output.contains("replayed from morphcheck/regressions/test-buggy/saved.limit.txt:3")
    );
    assert_eq!(package.entries(), ["n = 500"]);
}

#[test]
fn an_entry_is_replayed_against_every_relation() {
    let package = Package::new("limit", "format 1\nn = 899 | removed_since: \"x\", [1]\n");
    assert_eq!(package.run("additive", &[("NARROW", "1")]).failures("")[0]["source"]["n"], "899");
}

#[test]
fn a_type_with_only_a_strategy_is_saved_by_its_seed() {
    let package = Package::new("opaque", "");
    package.run("", &[]);
    assert!(package.entries()[0].starts_with("ticket = @"));
    let run = package.run("", &[("MORPHCHECK_SEED", "2")]);
    assert!(
        run.output.contains("opaque(Ticket(300))") && run.output.contains("replayed from"),
        "{}",
        run.output
    );
}

#[test]
fn the_fixtures_of_format_1_are_read_however_they_were_saved() {
    let fixtures = [
        ("fixture", include_str!("../fixtures/format-1.txt")),
        ("converted", include_str!("../fixtures/format-1-conversions.txt")),
    ];
    for (function, fixture) in fixtures {
        for contents in [fixture.to_owned(), format!("\u{feff}{}", fixture.replace('\n', "\r\n\r\n"))] {
            let run = Package::new(function, &contents).run("contract", &[("MORPHCHECK_CASES", "1")]);
            assert!(
                run.output.contains("replayed from") && !run.output.contains("warning"),
                "{}",
                run.output
            );
        }
    }
}

#[test]
fn what_cannot_be_replayed_is_reported_by_line_and_kept() {
    let contents = "format 1\n<<<<<<< HEAD\nn = 1\n=======\nm = 2\n>>>>>>> theirs\nn = [3]\nn = 4 5\n";
    let package = Package::new("limit", contents);
    let run = package.run("contract", &[("NARROW", "1")]);
    assert!(run.passed, "{}", run.output);
    for problem in [
        "2: a merge-conflict marker",
        "5: the function's arguments are now `n`",
        "7: a value no longer fits",
        "8: expected `,`",
    ] {
        assert!(run.output.contains(&format!("saved.limit.txt:{problem}")), "{}", run.output);
    }
    package.run("contract", &[]);
    assert_eq!(fs::read_to_string(&package.file).unwrap().replace("n = 500\n", ""), contents);
}

#[test]
fn a_newer_format_is_named_and_left_alone() {
    let package = Package::new("limit", "\nformat 2\nwho knows\n");
    let run = package.run("contract", &[]);
    assert!(
        run.output.contains("saved.limit.txt:2: format 2 is newer") && run.output.contains("limit(500)"),
        "{}",
        run.output
    );
    assert!(run.output.contains("not saved in"));
    assert_eq!(fs::read_to_string(&package.file).unwrap(), "\nformat 2\nwho knows\n");
}

#[test]
fn tests_that_write_at_once_lose_nothing() {
    let package = Package::new("head", "format 1\n# mine\n");
    let tests = ["reversed", "permutative", "inclusive", "exclusive", "noise", "compositional"];
    let runs = std::thread::scope(|scope| {
        tests.map(|test| scope.spawn(|| package.run(test, &[]))).map(|thread| thread.join().unwrap())
    });
    let entries = package.entries();
    // A test that replayed another's entry had nothing to add.
    for failure in runs.iter().map(|run| run.failures("")[0]).filter(|failure| failure["found_at"] != 0) {
        let xs = format!("xs = {}", failure["source"]["xs"].as_str().unwrap());
        assert!(entries.iter().any(|entry| entry.starts_with(&xs)), "{xs} is not among {entries:?}");
    }
    assert!(!entries.is_empty() && fs::read_to_string(&package.file).unwrap().contains("# mine\n"));
}

#[test]
#[cfg(unix)]
fn a_test_that_is_killed_while_shrinking_has_saved_its_failure() {
    let package = Package::new("killed", "format 1\nxs = [9]\n");
    let run = package.run("", &[("KILL", "1")]);
    assert!(!run.passed && run.reports.is_empty() && package.entries().len() == 2, "{}", run.output);
    let run = package.run("", &[]);
    assert!(
        run.output.contains("killed(&[0, 0, 0])") && run.output.contains("replayed from"),
        "{}",
        run.output
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_hides_no_failure_and_loses_no_entry() {
    let package = Package::new("limit", "format 1\nn = 1\n");
    std::os::unix::fs::symlink("/dev/full", package.file.with_extension("tmp")).unwrap();
    let run = package.run("contract", &[]);
    assert!(!run.passed && run.output.contains("limit(500)"), "{}", run.output);
    // The disk was full for the save before shrinking, and has room for the one after.
    assert_eq!(package.entries(), ["n = 1", "n = 500"]);
}

#[test]
fn a_checkout_that_cannot_be_written_hides_no_failure() {
    // Permissions do not stop root, but a folder in place of the temporary file stops any user.
    let package = Package::new("limit", "format 1\nn = 1\n");
    fs::create_dir(package.file.with_extension("tmp")).unwrap();
    let run = package.run("contract", &[]);
    assert!(
        run.output.contains("limit(500)") && run.output.contains("; not saved in morphcheck/"),
        "{}",
        run.output
    );
    assert_eq!(package.entries(), ["n = 1"]);
}
