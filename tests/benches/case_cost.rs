//! The cost of one case of a permutation relation on 48 integers, beside proptest and a bare loop.
//!
//! Tests run unoptimised, so measure that: `cargo bench --profile dev --bench case_cost`.

use std::hint::black_box;
use std::time::Instant;

use morphcheck::relations::{Subject, permutative, whole};
use proptest::prelude::{any, prop_assert_eq};
use proptest::test_runner::{Config, TestRunner};

const CASES: u32 = 20_000;
const ROUNDS: usize = 7;

fn total(xs: &[i32]) -> i64 {
    let mut total = 0;
    for &x in xs {
        total += i64::from(x);
    }
    total
}

fn with_morphcheck() {
    Subject::new("total", |xs: &[i32; 48]| total(xs))
        .cases(CASES.into())
        .relation(permutative(whole()))
        .check();
}

fn next(state: &mut u64) -> u32 {
    *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
    (*state >> 32) as u32
}

fn shuffled(xs: &[i32], state: &mut u64) -> Vec<i32> {
    let mut ys = xs.to_vec();
    for i in 1..ys.len() {
        ys.swap(i, next(state) as usize % (i + 1));
    }
    ys
}

/// It draws a seed for the shuffle, which is faster than `prop_shuffle`, though it does not shrink.
fn with_proptest() {
    let cases = (proptest::collection::vec(any::<i32>(), 48), any::<u64>());
    let mut runner = TestRunner::new(Config { cases: CASES, failure_persistence: None, ..Config::default() });
    let result = runner.run(&cases, |(xs, mut seed)| {
        prop_assert_eq!(total(&xs), total(&shuffled(&xs, &mut seed)));
        Ok(())
    });
    result.unwrap();
}

/// Uniform draws and a shuffle, with no shrinking and no verdicts.
fn bare_loop() {
    let mut state = 1;
    for _ in 0..CASES {
        let xs: Vec<i32> = (0..48).map(|_| next(&mut state) as i32).collect();
        assert_eq!(total(black_box(&xs)), total(&shuffled(&xs, &mut state)));
    }
}

fn main() {
    let tools: [(&str, fn()); 3] =
        [("morphcheck", with_morphcheck), ("proptest", with_proptest), ("bare loop", bare_loop)];
    let mut micros = [const { Vec::new() }; 3];
    // The tools take turns, so that a busy machine slows all alike.
    for _ in 0..ROUNDS {
        for ((_, run), times) in tools.iter().zip(&mut micros) {
            let started = Instant::now();
            run();
            times.push(started.elapsed().as_secs_f64() * 1e6 / f64::from(CASES));
        }
    }
    for ((name, _), times) in tools.iter().zip(&mut micros) {
        times.sort_by(f64::total_cmp);
        println!("{name:<12}{:>7.2} µs a case", times[ROUNDS / 2]);
    }
}
