//! Ordering real tests, and running them in that order.
#![cfg(target_os = "linux")]

use crate::harness::{Scratch, strings};

/// `wide` enters the most functions, `long` runs the most lines, and `forked` takes the most branches.
const LEVELS: &str = "
use std::hint::black_box;
pub fn a() {}
pub fn b() {}
pub fn c() {}
pub fn lines() {
    black_box(1);
    black_box(2);
    black_box(3);
    black_box(4);
}
pub fn fork(yes: bool) { if yes { black_box(5); } }
#[test] fn wide() { a(); b(); c(); }
#[test] fn long() { lines(); }
#[test] fn forked() { fork(true); fork(false); }
";

#[test]
fn each_level_has_its_own_best_test() {
    let scratch = Scratch::library("levels", LEVELS);
    for (level, first) in [("function", "wide\n"), ("statement", "long\n"), ("branch", "forked\n")] {
        let output =
            scratch.run(&format!("order --level {level}")).expect(0, &["ordered 3 tests with `--seed 1`"]);
        assert!(output.stdout.starts_with(first) && output.stdout.lines().count() == 3, "{}", output.stdout);
    }
}

#[test]
fn a_target_of_host_tuple_is_the_host() {
    let scratch = Scratch::library("host_tuple", LEVELS);
    scratch.write(".cargo/config.toml", "build.target = 'host-tuple'");
    scratch.run("order").expect(0, &["ordered 3 tests"]);
}

#[test]
fn new_tests_go_first_and_a_run_stops_at_the_first_failure() {
    let scratch = Scratch::library("newer", LEVELS);
    scratch.run("order --save-spectra old.json").expect(0, &[]);
    let order = "order --spectra old.json --level statement --json";
    assert_eq!(scratch.run(&format!("{order} --run")).expect(0, &[]).json()["ran"], 3);

    scratch.write(
        "src/lib.rs",
        &LEVELS.replace("fn forked", "fn renamed").replace("black_box(4)", "panic!(\"four\")"),
    );
    let ordered = scratch.run(order).expect(0, &[]).json();
    assert_eq!(
        [strings(&ordered["order"]), strings(&ordered["new"])],
        [vec!["renamed", "long", "wide"], vec!["renamed"]]
    );
    let ran = scratch.run(&format!("{order} --run")).expect(1, &["four"]).json();
    assert_eq!((ran["ran"].as_u64(), strings(&ran["failed"])), (Some(2), vec!["long"]));
    scratch.run("order --spectra old.json --run").expect(1, &["test renamed ... ok", "test long ... FAILED"]);
    scratch.run("order").expect(1, &["1 failed"]);
}
