//! Runtime checking in programs, release builds and dependencies. `subjects/correct/real_calls.rs` covers it in tests.

use std::fs;
use std::path::Path;

use crate::harness::{Scratch, command, executable, require, succeed, text, workspace};

const LIGHT: &str = "[dependencies]\nmorphcheck = { path = RUNTIME, default-features = false }\n";

const LIBRARY: &str = r#"
#![deny(warnings)]
use std::cmp::min;

#[morphcheck::metamorphic(xs in proptest::strategy::Just(vec![1, 1]), permutative(xs), ensures(min(out, 0) == 0))]
#[unsafe(no_mangle)]
pub fn head(xs: &[u8], (scale, _): (u8, u8)) -> u8 {
    xs.first().map_or(0, |x| x / (scale | 1))
}

#[cfg_attr(test, derive(Clone, Debug, morphcheck::Input))]
pub struct Handle(pub u8);

#[morphcheck::metamorphic(ensures(out == 0))]
pub fn uncopyable(handle: Handle) -> u8 {
    handle.0
}
"#;

const PROGRAM: &str = r#"
fn main() {
    if std::env::args().len() > 1 {
        morphcheck::set_violation_handler(|failure| println!("handled a {} at {:?}", failure.kind, failure.source));
    }
    subject::uncopyable(subject::Handle(1));
    let total: u32 = (0..100_000).map(|_| u32::from(subject::head(&[5, 6, 7], (0, 0)))).sum();
    println!("done with {total}");
}
"#;

fn program(name: &str, manifest: &str) -> Scratch {
    let manifest = format!("[lib]\nname = \"subject\"\n{manifest}");
    Scratch::new(name, "2024", &manifest, &[("src/lib.rs", LIBRARY), ("src/main.rs", PROGRAM)])
}

fn run(binary: &Path, mode: &str, arguments: &[&str]) -> String {
    text(&command(binary).env("MORPHCHECK_RUNTIME", mode).args(arguments).output().unwrap())
}

const VIOLATION: &str = "relation `permutative(xs)` does not hold for `head`";
const UNDISTURBED: &str = "done with 500000\n";

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn a_program_panics_logs_or_calls_its_handler() {
    let scratch = program("modes", LIGHT);
    let binary = executable(&mut scratch.cargo(&["build"]));
    let panicked = run(&binary, "", &[]);
    assert!(
        panicked.contains(VIOLATION)
            && panicked.contains("head(&[0, 1], (0, 0))")
            && !panicked.contains("done"),
        "{panicked}"
    );
    let logged = run(&binary, "log", &[]);
    assert!(logged.matches(VIOLATION).count() == 1 && logged.contains(UNDISTURBED), "{logged}");
    let handled = run(&binary, "", &["handler"]);
    assert!(
        handled.starts_with("handled a relation at [(\"xs\", \"[0, 1]\")") && handled.ends_with(UNDISTURBED),
        "{handled}"
    );
    assert_eq!(run(&binary, "off", &["handler"]), UNDISTURBED);
    assert!(run(&binary, "quiet", &[]).contains("MORPHCHECK_RUNTIME must be"));
    assert!(!scratch.root.join("morphcheck").exists(), "real calls are never saved");
    assert!(!succeed(&mut scratch.cargo(&["tree"])).contains("proptest"));
}

/// Returns release settings for the subject alone. Optimising its dependencies would only slow the test.
fn release_profile(name: &str) -> String {
    format!(
        "[profile.dev.package.{name}]\nopt-level = 3\ndebug = false\ndebug-assertions = false\noverflow-checks = false\nincremental = false\n"
    )
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn in_release_the_machine_code_is_that_of_the_bare_function() {
    let scratch = program("release", &(LIGHT.to_owned() + &release_profile("release")));
    assert_eq!(run(&executable(&mut scratch.cargo(&["build"])), "", &[]), UNDISTURBED);
    let assembly = || {
        let file = scratch.root.join("subject.s");
        succeed(
            scratch
                .cargo(&["rustc", "--lib", "--", "-Ccodegen-units=1"])
                .arg(format!("--emit=asm={}", file.display())),
        );
        fs::read_to_string(file).unwrap()
    };
    let annotated = assembly();
    let bare: Vec<&str> = LIBRARY
        .lines()
        .map(|line| if line.contains("metamorphic(") || line.contains("cmp::min") { "" } else { line })
        .collect();
    scratch.write("src/lib.rs", &bare.join("\n"));
    assert!(annotated.contains("head:"));
    assert_eq!(annotated, assembly());
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn the_release_checks_feature_turns_checks_on_in_release() {
    let manifest = LIGHT.replace(" }", ", features = [\"release-checks\"] }") + &release_profile("forced");
    assert!(
        run(&executable(&mut program("forced", &manifest).cargo(&["build"])), "", &[]).contains(VIOLATION)
    );
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn no_check_runs_under_panic_abort() {
    let scratch = program("aborting", &(LIGHT.to_owned() + "[profile.dev]\npanic = \"abort\""));
    assert_eq!(run(&executable(&mut scratch.cargo(&["build"])), "", &[]), UNDISTURBED);
}

#[test]
#[ignore = "slow, and needs git"]
fn a_path_dependency_is_checked_and_a_git_dependency_is_not() {
    require("git", "apt-get install git");
    // A git dependency cannot name a path outside itself, so the user's crate patches morphcheck in.
    let library =
        program("library", "[dependencies]\nmorphcheck = { version = \"0.1\", default-features = false }");
    for arguments in [
        "init --quiet",
        "add .",
        "-c user.name=test -c user.email=test@example.com commit --quiet --message=library",
    ] {
        succeed(command("git").current_dir(&library.root).args(arguments.split(' ')));
    }
    let patch = format!("[patch.crates-io]\nmorphcheck = {{ path = {:?} }}", workspace().join("runtime"));
    let output = |source: &str, variables: &[(&str, &str)]| {
        let manifest = format!("{LIGHT}library = {{ {source} }}\n{patch}");
        let user = Scratch::new("user", "2024", &manifest, &[("src/main.rs", PROGRAM)]);
        succeed(&mut user.cargo(&["clean", "--package=library"]));
        run(&executable(user.cargo(&["build"]).envs(variables.iter().copied())), "", &[])
    };
    let git = format!("git = \"file://{}\"", library.root.display());
    assert_eq!(output(&git, &[]), UNDISTURBED);
    // With this, Cargo passes rustc an `@file`, as it does when a command line is very long.
    assert_eq!(output(&git, &[("__CARGO_TEST_FORCE_ARGFILE", "1")]), UNDISTURBED);
    assert!(output(&format!("path = {:?}", library.root), &[]).contains(VIOLATION));
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn an_integration_test_is_known_in_the_new_layout_of_builds() {
    let test = "#[test]
        fn it() {
            (0..150).for_each(|_| _ = subject::head(&[0, 0], (0, 0)));
            assert_eq!(morphcheck::runtime_stats()[0].checked, 100);
        }";
    let scratch = program("layout", LIGHT);
    scratch.write("tests/it.rs", test);
    let mut cargo = scratch.cargo(&["test", "--test=it"]);
    cargo.env("RUSTC_BOOTSTRAP", "1").env("CARGO_UNSTABLE_BUILD_DIR_NEW_LAYOUT", "true");
    let printed = succeed(cargo.env("CARGO_TARGET_DIR", scratch.root.join("target")));
    assert!(printed.contains("1 passed") && !printed.contains("deps"), "{printed}");
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn a_lock_in_the_last_expression_is_released_before_the_check() {
    let source = "static TOTAL: std::sync::Mutex<u8> = std::sync::Mutex::new(1);
        #[morphcheck::metamorphic(swap(a, b))]
        fn add(a: u8, b: u8) -> u8 { *TOTAL.try_lock().unwrap() + a + b }
        fn main() {
            while morphcheck::runtime_stats().iter().all(|stats| stats.checked == 0) {
                assert_eq!(add(1, 2), 4);
                let causes = &morphcheck::runtime_stats()[0].unchecked;
                assert!(causes.iter().all(|(cause, _)| *cause != morphcheck::Unchecked::Panicked));
            }
        }";
    succeed(&mut Scratch::new("temporaries", "2021", LIGHT, &[("src/main.rs", source)]).cargo(&["run"]));
}
