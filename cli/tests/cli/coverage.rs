//! What is recorded for tests of every kind, in projects of every shape.
#![cfg(target_os = "linux")]

use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::harness::{Finished, Scratch, line_of, package, strings};

fn record(scratch: &Scratch, options: &str, status: i32, pieces: &[&str]) -> Value {
    scratch.run(&format!("locate --save-spectra spectra.json {options}")).expect(status, pieces);
    serde_json::from_str(&scratch.read("spectra.json")).unwrap()
}

#[track_caller]
fn test<'a>(spectra: &'a Value, name: &str) -> &'a Value {
    spectra["tests"].as_array().unwrap().iter().find(|test| test["name"] == name).unwrap()
}

const ENDINGS: &str = r#"
use std::hint::black_box;

#[derive(Debug, PartialEq)]
pub struct Derived(u8);
#[derive(PartialEq)]
pub struct Written(u8);
impl std::fmt::Debug for Written {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("only for the message")
    }
}
fn end(how: u8) {
    match how {
        1 => panic!(),
        2 => std::process::abort(),
        3 => loop { std::thread::park() },
        _ => {}
    }
}
pub fn work(how: u8) -> u8 {
    black_box("before");
    end(how);
    black_box("after");
    how
}
pub fn guarded() {
    _ = std::panic::catch_unwind(|| work(1));
    black_box("recovered");
}
pub fn count(n: u8) -> u8 {
    let (text, mut odd) = (String::new(), 0);
    for i in 0..n {
        if text.is_empty() & (i & 3 == 1) {
            odd |= i;
        }
    }
    odd
}
#[cfg(test)]
mod tests {
    use super::*;
    fn helper() -> u8 { black_box(0) }
    #[test] fn passes() { work(helper()); }
    #[test] fn panics() { work(1); }
    #[test] fn aborts() { work(2); }
    #[test] fn hangs() { work(3); }
    #[test] fn catches() { guarded(); }
    #[test] fn errs() -> Result<(), u8> { Err(work(0)) }
    #[test] fn compares() { assert_eq!((Derived(work(0)), Written(0)), (Derived(1), Written(0))); }
    #[test] #[should_panic] fn must_panic() { work(1); }
    #[test] #[ignore] fn ignored() { work(1); }
    #[test] fn spawns() { std::thread::spawn(|| work(0)).join().unwrap(); }
    #[test] fn counts() { count(8); }
}
"#;

#[test]
fn a_test_covers_what_it_ran_however_it_ended() {
    let scratch = Scratch::library("endings", ENDINGS);
    let spectra =
        record(&scratch, "--timeout 3", 1, &["`tests::hangs` took over 3s", "left out 1 ignored test"]);
    assert_eq!(spectra["tests"].as_array().unwrap().len(), 10);
    let place = |text| format!("src/lib.rs:{}", line_of(ENDINGS, text));
    for (name, passed, goes_on) in [
        ("passes", true, true),
        ("panics", false, false),
        ("aborts", false, false),
        ("hangs", false, false),
        ("catches", true, false),
        ("errs", false, true),
        ("compares", false, true),
        ("must_panic", true, false),
        ("spawns", true, true),
    ] {
        let test = test(&spectra, &format!("tests::{name}"));
        let covers = |text| strings(&test["covers"]).contains(&&*place(text));
        assert_eq!(
            (&test["passed"], covers("before"), covers("after")),
            (&passed.into(), true, goes_on),
            "{name}"
        );
        assert_eq!(covers("recovered"), name == "catches");
        assert!(
            !["for the message", "derive(Debug", "fn helper", "fn passes", "fn compares"]
                .into_iter()
                .any(covers),
            "{name}"
        );
    }

    // The loop and the `if` fork. The calls that might unwind do not.
    let counts = test(&spectra, "tests::counts");
    let mut taken: Vec<_> =
        counts["branches"].as_object().unwrap().values().map(|count| count.as_u64().unwrap()).collect();
    taken.sort_unstable();
    assert_eq!(taken, [1, 2, 6, 8]);
    assert_eq!(strings(&counts["functions"]), [place("pub fn count")]);

    let spectra = record(
        &scratch,
        "--include-test-code --include-ignored --exact tests::ignored tests::passes",
        1,
        &[],
    );
    assert_eq!(test(&spectra, "tests::ignored")["passed"], false);
    assert!(strings(&test(&spectra, "tests::passes")["covers"]).contains(&&*place("fn helper")));
}

#[test]
fn a_workspace_keeps_its_scripts_macros_flags_and_wrapper() {
    let root_manifest = package("app")
        + "[workspace]\n[dependencies]\ninner = { path = \"the inner\" }\nmacros = { path = \"macros\" }
           [features]\nextra = []\n[profile.dev]\nopt-level = 2\ndebug = false\nstrip = true
           [[test]]\nname = \"own\"\nharness = false";
    let library = r#"
        #[cfg(not(users_flag))] compile_error!("the flag is lost");
        include!(concat!(env!("OUT_DIR"), "/made.rs"));
        pub fn twice(n: u8) -> u8 {
            inner::add(n, n) + macros::zero!() + made()
        }
        #[cfg(all(test, feature = "extra"))] mod tests;"#;
    let script = r#"fn main() {
        std::fs::write(std::env::var("OUT_DIR").unwrap() + "/made.rs", "fn made() -> u8 { 0 }").unwrap();
        println!("cargo::rustc-env=FROM_SCRIPT=yes");
        assert_eq!(inner::add(0, 0), 0);
    }"#;
    let integration = r#"
        #[test] fn same_name() {
            assert_eq!(std::env::var("FROM_SCRIPT").unwrap() + &std::env::var("FROM_CONFIG").unwrap(), "yesyes");
            assert!(std::path::Path::new("build.rs").exists());
            assert!(std::process::Command::new(env!("CARGO_BIN_EXE_app")).status().unwrap().success());
        }"#;
    let inner = "pub fn add(a: u8, b: u8) -> u8 {\n if a > 5 {\n return 0;\n }\n a + b\n}\n#[test] fn same_name() { assert_eq!(add(6, 1), 7); }";
    let scratch = Scratch::folder(
        "shapes",
        &[
            ("Cargo.toml", &(root_manifest + "\n[build-dependencies]\ninner = { path = \"the inner\" }")),
            (
                ".cargo/config.toml",
                "build.rustflags = [\"--cfg=users_flag\"]\nbuild.rustc-wrapper = \"./wrap\"\nenv.FROM_CONFIG = \"yes\"",
            ),
            ("wrap", "#!/bin/sh\necho \"$@\" >> \"$(dirname \"$0\")/wrapped\"\nexec \"$@\""),
            ("build.rs", script),
            ("src/lib.rs", library),
            (
                "src/tests.rs",
                "fn one() -> u8 {\n 1\n}\n#[test] fn doubles() { assert_eq!(crate::twice(one()), 2); }",
            ),
            ("src/main.rs", "fn main() {\n app::twice(2);\n}"),
            ("tests/outside.rs", integration),
            ("tests/own.rs", "fn main() { println!(\"fine: {}\", app::twice(1)); }"),
            ("the inner/Cargo.toml", &package("inner")),
            ("the inner/src/lib.rs", inner),
            ("macros/Cargo.toml", &(package("macros") + "[lib]\nproc-macro = true")),
            (
                "macros/src/lib.rs",
                "#[proc_macro] pub fn zero(_: proc_macro::TokenStream) -> proc_macro::TokenStream { \"0\".parse().unwrap() }",
            ),
        ],
    );
    std::fs::set_permissions(scratch.root.join("wrap"), PermissionsExt::from_mode(0o755)).unwrap();
    // The subcommand's own path has a space too.
    std::fs::hard_link(env!("CARGO_BIN_EXE_cargo-morphcheck"), scratch.root.join("cargo-morphcheck"))
        .unwrap();
    let mut command = scratch.command(scratch.root.join("cargo-morphcheck"));
    command.env("CARGO_TARGET_DIR", "target").env_remove("RUSTFLAGS").env_remove("RUSTC_WRAPPER");
    command.args([
        "locate",
        "--workspace",
        "--features",
        "extra",
        "--json",
        "--save-spectra",
        "spectra.json",
    ]);
    let located = Finished::run(&mut command).expect(1, &[]).json();
    assert_eq!(strings(&located["tests"]), ["same_name (inner/lib)"]);
    assert_eq!(located["ranking"][0]["name"], "the inner/src/lib.rs:3");
    assert!(scratch.read("wrapped").contains("sancov"));

    let spectra: Value = serde_json::from_str(&scratch.read("spectra.json")).unwrap();
    let files = |name| {
        let covers = strings(&test(&spectra, name)["covers"]).into_iter();
        Vec::from_iter(
            covers.map(|line| line.rsplit_once(':').unwrap().0).collect::<std::collections::BTreeSet<_>>(),
        )
    };
    assert_eq!(files("tests::doubles"), ["src/lib.rs", "the inner/src/lib.rs"]);
    assert_eq!(files("own"), ["src/lib.rs", "the inner/src/lib.rs"]);
    // What a test's own child process runs counts for it.
    assert_eq!(files("same_name"), ["src/lib.rs", "src/main.rs", "the inner/src/lib.rs"]);
}

const RELATIONS: &str = "
#[morphcheck::metamorphic(permutative(xs), cases = 500)]
pub fn spread(xs: &[i8]) -> i32 {
    let (mut low, mut high) = (0, 0);
    for (at, &x) in xs.iter().enumerate() {
        if x < low {
            low = x;
        } else if x > high {
            high = x;
        } else if at == 3 && x == high {
            high = 0;
        }
    }
    i32::from(high) - i32::from(low)
}

#[derive(Default)]
pub struct Bag { items: Vec<u8>, count: usize }

#[morphcheck::sequences(invariant(self.count == self.items.len()), cases = 200)]
impl Bag {
    pub fn add(&mut self, item: u8) {
        self.items.push(item);
        self.count += 1;
    }
    pub fn take(&mut self) {
        if self.items.len() == 3 {
            self.count += 2;
        }
        self.items.pop();
        self.count = self.count.saturating_sub(1);
    }
}
";

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn each_generated_case_is_a_run() {
    let scratch = Scratch::annotated("cases", RELATIONS);
    let suggested = "cargo morphcheck locate metamorphic_spread::permutative";
    scratch.shell("MORPHCHECK_SAVE=0 cargo test --lib").expect(101, &[suggested]);
    let located = scratch.run(&format!("{} --json", &suggested[17..])).expect(1, &[]).json();
    assert_eq!(located["ranking"][0]["line"], line_of(RELATIONS, "high = 0"));
    assert!(located["failed"].as_u64() > Some(10) && located["passed"].as_u64() > Some(100), "{located}");

    let located = scratch.run("locate --json --save-spectra saved.json").expect(1, &[]).json();
    let tops: Vec<_> = located["clusters"]
        .as_array()
        .unwrap()
        .iter()
        .map(|cluster| &cluster["ranking"][0]["line"])
        .collect();
    assert_eq!(tops.len(), 2);
    assert!(
        ["high = 0", "count += 2"].iter().all(|text| tops.contains(&&line_of(RELATIONS, text).into())),
        "{tops:?}"
    );
    assert_eq!(scratch.run("locate --json --spectra saved.json").json(), located);
    assert!(!scratch.root.join("morphcheck").exists(), "nothing is saved");
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn cases_are_recorded_in_a_static_binary() {
    let scratch = Scratch::annotated("linked_statically", RELATIONS);
    scratch.write(".cargo/config.toml", "build.rustflags = ['-Ctarget-feature=+crt-static']");
    let located =
        scratch.run("locate --json --target-dir ../static-target spread::permutative").expect(1, &[]).json();
    assert!(
        located["ranking"][0]["line"] == line_of(RELATIONS, "high = 0")
            && located["passed"].as_u64() > Some(100),
        "{located}"
    );
}
