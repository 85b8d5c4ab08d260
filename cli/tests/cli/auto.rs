//! `auto` on scratch libraries.

use std::fs;

use serde_json::Value;

use crate::harness::{Finished, Scratch, package, workspace};

/// The cases end the search, and the time only keeps a broken one from running for ever.
const SEARCH: &str = "auto --json --jobs 1 --time 300 --cases";

fn field<'a>(entry: &'a Value, name: &str) -> &'a str {
    entry[name].as_str().unwrap()
}

/// Each finding of this confidence as `function: message`, in alphabetical order.
fn findings(json: &Value, confidence: &str) -> Vec<String> {
    let all =
        json["findings"].as_array().unwrap().iter().filter(|finding| finding["confidence"] == confidence);
    let mut lines = all
        .map(|finding| format!("{}: {}", field(finding, "function"), field(finding, "message")))
        .collect::<Vec<_>>();
    lines.sort();
    lines
}

fn skipped(json: &Value) -> Vec<String> {
    let entries = json["skipped"].as_array().unwrap().iter();
    entries.map(|entry| format!("{}: {}", field(entry, "function"), field(entry, "reason"))).collect()
}

#[track_caller]
fn assert_begin(lines: &[String], starts: &[&str]) {
    let is_match =
        lines.len() == starts.len() && lines.iter().zip(starts).all(|(line, start)| line.starts_with(start));
    assert!(is_match, "{lines:#?}");
}

/// Runs the tests that `--write` has saved, as a user would, and asserts that all compile without a warning and fail.
#[track_caller]
fn assert_saved_tests_fail(scratch: &Scratch, json: &Value) {
    let summary = format!("0 passed; {} failed", json["findings"].as_array().unwrap().len());
    let finished = scratch.shell("cargo test --test found").expect(101, &[&summary]);
    assert!(!finished.stderr.contains("--> tests/found.rs"), "{}", finished.stderr);
}

#[test]
#[cfg_attr(target_os = "linux", ignore = "slow: builds morphcheck for a harness")]
#[cfg_attr(not(target_os = "linux"), ignore = "the sandbox needs Linux")]
fn each_kind_of_bug_is_found_once_with_a_test_that_fails() {
    let scratch = Scratch::unannotated("bugs", include_str!("../subjects/auto/bugs.rs"));
    let json =
        scratch.run(&format!("{SEARCH} 60000 --all --write tests/found.rs")).expect(1, &["Searching"]).json();
    assert_begin(
        &findings(&json, "high"),
        &[
            "<bugs::Cents as DivAssign<u8>>::div_assign: broken law: `/=` panics when `/` does",
            "<bugs::Name as Hash>::hash: broken law: equal values hash alike",
            "<bugs::Walk as Iterator>::size_hint: broken law: `size_hint` bounds",
            "bugs::Cents::checked_add: broken law: `checked_add` gives what `add` does",
            "bugs::Cursor::third: index out of bounds: the len is 2 but the index is 2 (src/lib.rs:",
            "bugs::Prefix::try_mask: attempt to shift left with overflow",
            "bugs::Stack::len: broken law: `is_empty` agrees with `len`",
            "bugs::Walk: broken law: `next_back` gives the items of `next` in reverse",
            "bugs::setting: called `Result::unwrap()`",
            "bugs::try_least: attempt to subtract with overflow",
        ],
    );
    assert!(
        findings(&json, "low")
            .iter()
            .any(|low| low.starts_with("bugs::largest: `") && low.contains("but not in all")),
        "{json:#}"
    );
    assert!(findings(&json, "high").concat().contains("\nalso bugs::Prefix::try_free_bits: "), "{json:#}");
    assert_eq!(json["functions"]["called"], json["functions"]["public"]);
    assert_eq!(fs::read_dir(&scratch.root).unwrap().count(), 3, "it adds nothing to the package but `tests`");
    let saved = scratch.read("tests/found.rs");
    assert!(
        saved.contains("// #[morphcheck::sequences(laws)]\n// impl bugs::Stack\n")
            && saved.contains(")]\n// fn bugs::largest\n"),
        "{saved}"
    );
    assert_eq!(saved.matches("for _ in 0..1000 {").count(), 1, "only `try_least` varies: {saved}");
    assert_saved_tests_fail(&scratch, &json);
}

#[test]
#[cfg_attr(target_os = "linux", ignore = "slow: builds morphcheck for a harness")]
#[cfg_attr(not(target_os = "linux"), ignore = "the sandbox needs Linux")]
fn misuse_has_low_confidence_and_borrows_are_respected() {
    let scratch = Scratch::unannotated("correct", include_str!("../subjects/auto/correct.rs"));
    let json = scratch.run(&format!("{SEARCH} 30000 --all --write tests/found.rs")).expect(0, &[]).json();
    assert_begin(
        &findings(&json, "low"),
        &[
            "<correct::Offset as Display>::fmt: attempt to negate with overflow",
            "<correct::Vendor as FromStr>::from_str: broken law",
            "<correct::Word as FromStr>::from_str: broken law",
            "correct::Groups::double_last: called `Option::unwrap()`",
            "correct::Groups::len: broken law: `iter` gives at most `len` items",
            "correct::Ratio::checked_whole: attempt to divide by zero",
            "correct::Shape::area: attempt to multiply with overflow",
            "correct::Table::first: the table is empty",
            "correct::Table::nth: index out of bounds",
            "correct::Table::take: called `Option::unwrap()`",
            "correct::Tag::name: range end index",
            "correct::after_scheme: range end index",
            "correct::buffer: capacity overflow",
            "correct::countdown: index out of bounds",
            "correct::product: attempt to multiply with overflow",
            "correct::word: called `Result::unwrap()`",
        ],
    );
    let uncalled = skipped(&json).into_iter().filter(|line| !line.contains("large number"));
    assert_begin(&uncalled.collect::<Vec<_>>(), &["correct::Table::address: it takes a raw pointer"]);
    assert_eq!(json["functions"], serde_json::json!({"public": 47, "called": 46}));
    assert_saved_tests_fail(&scratch, &json);
}

#[test]
#[ignore = "slow: builds morphcheck for a harness"]
fn each_impl_of_a_generic_type_gets_an_instance_that_meets_its_bounds() {
    let scratch = Scratch::unannotated("instances", include_str!("../subjects/auto/instances.rs"));
    let json = scratch.run(&format!("{SEARCH} 5000 --no-sandbox")).expect(0, &[]).json();
    assert_eq!(json["functions"], serde_json::json!({"public": 14, "called": 14}), "{:#?}", skipped(&json));
}

#[test]
#[cfg_attr(target_os = "linux", ignore = "slow: builds morphcheck for a harness, and waits for a hang")]
#[cfg_attr(not(target_os = "linux"), ignore = "the sandbox needs Linux")]
fn a_function_that_never_returns_costs_only_itself() {
    let scratch = Scratch::unannotated("deadly", include_str!("../subjects/auto/deadly.rs"));
    let json = scratch.run(&format!("{SEARCH} 2000")).expect(1, &[]).json();
    assert_begin(
        &findings(&json, "high"),
        &[
            "deadly::give_up: it ends the process: an abort",
            "deadly::hoard: it takes more than 768 MiB of memory",
            "deadly::recurse: it ends the process: a stack overflow",
            "deadly::spin: it has not returned after 3 seconds",
            "deadly::try_first: called `Option::unwrap()`",
        ],
    );
    assert_begin(&skipped(&json), &["deadly::leave: it ends the process"]);
}

#[test]
#[cfg_attr(target_os = "linux", ignore = "slow: builds morphcheck for a harness")]
#[cfg_attr(not(target_os = "linux"), ignore = "the sandbox needs Linux")]
fn the_sandbox_keeps_files_sockets_and_processes_from_the_crate() {
    let outside = Scratch::folder("outside the sandbox", &[("precious", "as it was")]);
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut bystander = std::process::Command::new("sleep").arg("600").spawn().unwrap();
    let (folder, address, process) =
        (outside.root.to_str().unwrap(), listener.local_addr().unwrap(), bystander.id());
    let attempts = [
        ("append", "fs::File::options().append(true).open(path(\"precious\")).map(drop)".to_owned()),
        ("connect", format!("std::net::TcpStream::connect(\"{address}\").map(drop)")),
        ("create", "fs::write(path(\"new\"), \"\")".to_owned()),
        ("link", "fs::hard_link(path(\"precious\"), \"mine\").map_err(|_| fs::write(path(\"new\"), \"\").unwrap_err())".to_owned()),
        ("protect", "fs::set_permissions(path(\"precious\"), std::os::unix::fs::PermissionsExt::from_mode(0o400))".to_owned()),
        ("remove", "fs::remove_file(path(\"precious\"))".to_owned()),
        ("rename", "fs::rename(path(\"precious\"), path(\"moved\"))".to_owned()),
        ("signal", format!("if unsafe {{ kill({process}, 9) }} == 0 {{ Ok(()) }} else {{ Err(std::io::Error::last_os_error()) }}")),
        ("start", "std::process::Command::new(\"true\").status().map(drop)".to_owned()),
    ];
    let functions = attempts.iter().map(|(name, code)| {
        format!("pub fn {name}() {{ let result: std::io::Result<()> = {code}; assert!(result.is_ok()) }}\n")
    });
    let source = format!(
        "use std::fs;\nunsafe extern \"C\" {{ fn kill(process: i32, signal: i32) -> i32; }}\n\
         fn path(name: &str) -> std::path::PathBuf {{ std::path::Path::new({folder:?}).join(name) }}\n\
         pub fn harmless() {{ std::thread::spawn(|| fs::write(std::env::temp_dir().join(\"own\"), \"\").unwrap()).join().unwrap() }}\n{}",
        functions.collect::<String>()
    );
    let permissions = || fs::metadata(outside.root.join("precious")).unwrap().permissions();
    let before = permissions();
    let finished = Scratch::unannotated("intruder", &source).run(&format!("{SEARCH} 300"));
    let has_survived = bystander.try_wait().unwrap().is_none();
    bystander.kill().and_then(|()| bystander.wait()).unwrap();

    let json = finished.expect(0, &[]).json();
    let refused = attempts.map(|(name, _)| format!("intruder::{name}: the sandbox refused what it tried"));
    assert_eq!((skipped(&json), &json["findings"]), (refused.to_vec(), &serde_json::json!([])));
    assert_eq!(json["functions"]["called"], 10);
    assert_eq!((outside.read("precious").as_str(), permissions()), ("as it was", before));
    assert_eq!(fs::read_dir(&outside.root).unwrap().count(), 1);
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
    assert!(has_survived);
}

#[test]
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
fn without_a_sandbox_it_refuses() {
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
    let scratch = Scratch::unannotated("no_sandbox", "pub fn f() {}");
    // The filter makes the kernel seem to lack Landlock, for one thread and what it starts.
    let run = move || {
        let (calls, absent) =
            ([(libc::SYS_landlock_create_ruleset, Vec::new())], SeccompAction::Errno(libc::ENOSYS as u32));
        let filter = SeccompFilter::new(
            calls.into(),
            SeccompAction::Allow,
            absent,
            std::env::consts::ARCH.try_into().unwrap(),
        );
        seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
        scratch.run("auto")
    };
    std::thread::spawn(run)
        .join()
        .unwrap()
        .expect(2, &["there is no sandbox here: the kernel has no Landlock", "`--no-sandbox`"]);
}

#[test]
#[ignore = "slow: builds morphcheck for a harness"]
fn the_example_is_tested_from_its_workspace_and_without_a_sandbox() {
    let scratch = Scratch::unannotated("elsewhere", "");
    let mut command = scratch.morphcheck(
        "auto --package unannotated --no-sandbox --jobs 1 --time 300 --cases 60000 --manifest-path",
    );
    let pieces = [
        "high: <unannotated::Time as FromStr>::from_str\n  broken law: `FromStr` reads back what `Display` writes\n",
        "is not a char boundary",
        "\n    #[test]\n    fn from_str_panics() {\n        let _ = \"",
        "2 findings of high confidence, and 0 of low\ncalled 10 of 10 public functions",
    ];
    Finished::run(command.arg(workspace().join("Cargo.toml"))).expect(1, &pieces);
}

#[test]
#[ignore = "slow: builds morphcheck for a harness"]
fn saved_tests_are_kept_and_ask_for_the_features_that_were_on() {
    let source =
        "#[cfg(feature = \"more\")] pub fn try_first(text: &str) -> Option<u8> { Some(text.as_bytes()[0]) }";
    let scratch = Scratch::unannotated("featured", source);
    scratch.write(
        "Cargo.toml",
        &(package("featured") + "[workspace]\n[lib]\nname = \"other\"\n[features]\nmore = []"),
    );
    scratch.run("auto --no-sandbox -F less").expect(2, &["`featured` has no feature `less`; it has [more]"]);
    scratch
        .run("auto --no-sandbox --cases 300 -F featured/more --write tests/found.rs")
        .expect(1, &["Saved 1 new test in"]);
    let saved = scratch.read("tests/found.rs") + "// A remark of my own.\n";
    scratch.write("tests/found.rs", &saved);
    scratch
        .run("auto --no-sandbox --cases 300 -F more --write tests/found.rs")
        .expect(1, &["Saved 0 new tests in"]);
    assert_eq!(scratch.read("tests/found.rs"), saved);
    scratch.shell("cargo test --test found").expect(0, &["0 passed; 0 failed"]);
    scratch.shell("cargo test --test found --features more").expect(101, &["0 passed; 1 failed"]);
}

#[test]
fn a_crate_that_cannot_be_tested_is_refused_with_the_cause() {
    let run = |scratch: &Scratch, flags: &str, pieces: &[&str]| {
        drop(scratch.run(&format!("auto --no-sandbox {flags}")).expect(2, pieces));
    };
    let binary = Scratch::folder(
        "only_binary",
        &[("Cargo.toml", &(package("tool") + "[workspace]")), ("src/main.rs", "fn main() {}")],
    );
    run(&binary, "", &["`tool` has no library"]);
    run(&binary, "--package other", &["the workspace has no package `other`, only tool"]);
    run(&binary, "--write Cargo.toml/found.rs", &["cannot write Cargo.toml/found.rs"]);
    run(&binary, "--write src", &["cannot write src: is a directory"]);
    run(&binary, "--crate ../x@1", &["`--crate` takes `NAME` or `NAME@VERSION`"]);
    run(
        &Scratch::library("unparsed", "pub fn f( {}"),
        "",
        &["unclosed delimiter", "`unparsed` does not build"],
    );
    run(
        &Scratch::library("nothing", "pub struct A; pub unsafe fn f() {}"),
        "",
        &["`nothing` has nothing to call"],
    );
}

#[test]
#[ignore = "slow: builds morphcheck for a harness"]
fn an_error_in_a_body_or_arguments_that_cannot_be_made_are_named() {
    let mistyped = Scratch::unannotated("mistyped", "pub fn f() -> u8 { \"\" }");
    mistyped.run("auto --no-sandbox").expect(2, &["mismatched types", "`mistyped` does not build"]);
    let pointers = Scratch::unannotated("pointers", "pub fn f(_: *const u8) {}");
    pointers
        .run("auto --no-sandbox")
        .expect(2, &["`pointers` has nothing that `auto` can call:\n  pointers::f: it takes a raw pointer"]);
}

#[test]
#[cfg(unix)]
fn an_unknown_format_of_rustdoc_is_named() {
    let scratch = Scratch::library("future", "pub fn f() {}");
    let script = "#!/bin/sh\nwhile [ \"$1\" != -o ]; do shift; done\necho '{\"format_version\": 999}' >\"$2/future.json\"\n";
    scratch.write("rustdoc", script);
    scratch.shell("chmod +x rustdoc").expect(0, &[]);
    let mut command = scratch.morphcheck("auto --no-sandbox");
    Finished::run(command.env("RUSTDOC", scratch.root.join("rustdoc")))
        .expect(2, &["cannot read format 999 of rustdoc's JSON"]);
}
