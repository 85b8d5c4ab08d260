//! Bugs in a `Subject`. Those that hang or crash end the process, so each must run alone.

use std::time::Duration;

use morphcheck::relations::*;

fn hangs_above_40(n: &u8) -> u8 {
    while *n > 40 {
        std::thread::sleep(Duration::from_millis(5));
    }
    0
}

fn hanging() -> Subject<'static, u8, u8> {
    Subject::new("spin", hangs_above_40).timeout(Duration::from_millis(300)).regressions("spin.txt")
}

#[test]
fn hangs_on_any_input() {
    hanging().ensures(|_, _| true).check();
}

#[test]
fn hangs_in_a_range() {
    hanging().domain(200..210).ensures(|_, _| true).check();
}

#[test]
fn hangs_in_a_strategy() {
    hanging().domain(strategy(proptest::strategy::Just(77))).ensures(|_, _| true).check();
}

#[test]
fn hangs_on_the_follow_up() {
    hanging().domain(30..31).relation(additive(whole(), 100)).check();
}

#[test]
fn aborts() {
    let abort = |n: &u8| if *n > 40 { std::process::abort() } else { 0 };
    Subject::new("spin", abort).regressions("spin.txt").domain(99..100).ensures(|_, _| true).check();
}

#[test]
fn forgets_the_last() {
    let max = Subject::new("max", |xs: &Vec<u8>| xs.iter().rev().skip(1).max().copied());
    max.regressions("saved/max.txt").relation(reversed(whole()) + permutative(whole())).check();
}
