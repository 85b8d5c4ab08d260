//! The `again:` line, run by a shell as it was printed.

use std::path::Path;

use crate::harness::{Scratch, command, text};

const MEMBER: &str = r#"
[package]
name = "the-member"
edition = "2024"
[features]
default = ["fixed"]
fixed = []
"a+b" = []
[dependencies]
morphcheck = { path = RUNTIME, default-features = false }
[[example]]
name = "an-example"
test = true
"#;

/// The function fails late, only with certain features, and is slow on demand.
const LIBRARY: &str = r#"
#[cfg(all(feature = "a+b", not(feature = "fixed")))]
pub mod r#type {
    #[morphcheck::metamorphic(n in 0..1_000_000, r#loop: additive(n, 1_000_000))]
    pub fn r#match(n: u32) -> bool {
        if std::env::var_os("SLOW").is_some() { std::thread::sleep(std::time::Duration::from_millis(2)) }
        n < 1_000_000 && n % 997 == 613
    }
}"#;

const WRONG: &str = "
#[morphcheck::metamorphic(r#plain: additive(n, 1), isolate)]
fn wrong(n: u8) -> u8 { n }

#[test]
#[ignore]
fn r#try() {
    morphcheck::relations::Subject::new(\"$(wrong)\", |n: &u8| *n).ensures(|_, out| out < 9).check();
}

#[morphcheck::metamorphic(ensures(out != Some(1)))]
fn warns(_: u8) -> Option<u8> { None }

#[allow(dead_code)]
fn main() {}";

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn the_printed_line_repeats_the_failure() {
    let member = MEMBER.replace("RUNTIME", &format!("{:?}", crate::harness::workspace().join("runtime")));
    let mut files = vec![("src/lib.rs", ""), ("member/Cargo.toml", &member), ("member/src/lib.rs", LIBRARY)];
    let targets = ["member/src/bin/a-bin.rs", "member/tests/a-test.rs", "member/examples/an-example.rs"];
    files.extend(targets.map(|path| (path, WRONG)));
    let scratch =
        Scratch::new("again", "2024", "members = [\"member\"]\n[profile.own]\ninherits = \"dev\"", &files);
    for (arguments, variable) in [
        ("--lib --no-default-features --features a+b loop", ("MORPHCHECK_TIME", "30")),
        ("--bin a-bin plain", ("MORPHCHECK_REDUCE", "0")),
        ("--test a-test -- --ignored", ("MORPHCHECK_SEED", "")),
        ("--example an-example warns", ("MORPHCHECK_WARNINGS", "deny")),
        ("--profile own --test a-test plain", ("MORPHCHECK_SEED", "")),
    ] {
        let mut first = scratch.cargo(&["test", "-p", "the-member"]);
        let first = text(&first.args(arguments.split(' ')).env(variable.0, variable.1).output().unwrap());
        let line = first.split_once("again: ").expect(&first).1.lines().next().unwrap();
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("scratch-target");
        let mut shell = command("sh");
        shell.current_dir(&scratch.root).env("CARGO_TARGET_DIR", target).env("SLOW", "1").args(["-c", line]);
        if variable.0 == "MORPHCHECK_TIME" {
            shell.env("MORPHCHECK_TIME", "0.001");
        }
        let second = text(&shell.output().unwrap());
        // The message has the input and the number of its case, and the last line names the binary.
        let message = |output: &str| {
            output
                .split_once(" stdout ----")
                .and_then(|(_, rest)| Some(rest.split_once("again:")?.0.to_owned()))
        };
        let binary = |output: &str| output.lines().find(|line| line.contains("Running")).map(str::to_owned);
        assert_eq!(
            (message(&first), binary(&first)),
            (message(&second), binary(&second)),
            "{line}\n{second}"
        );
        assert!(second.contains("0 passed; 1 failed"), "{line}\n{second}");
    }
}
