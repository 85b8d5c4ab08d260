//! What runtime checking costs a debug build: `cargo run --example real_calls`, and the same with `-- sizes`.
//!
//! It is not a `bench` target, because those are built as tests, which check their first calls instead of a sample.

mod heap;
mod sizes;

use std::hint::black_box;
use std::thread;
use std::time::Instant;

use morphcheck::metamorphic;

const CALLS: u32 = 1_000_000;
/// The bare and the annotated function take turns this often, so that a busy machine slows both alike.
const TURNS: u32 = 200;

/// Adds up the elements, `rounds` times over.
fn work(xs: &[u8], rounds: usize) -> usize {
    (0..rounds).map(|_| xs.iter().map(|&x| usize::from(x)).sum::<usize>()).sum()
}

fn bare(xs: &[u8], rounds: usize) -> usize {
    work(xs, rounds)
}

#[metamorphic(rounds in 0..4, permutative(xs), inclusive(xs, x) => out + usize::from(x) * rounds)]
fn annotated(xs: &[u8], rounds: usize) -> usize {
    work(xs, rounds)
}

fn bare_identity(n: u32) -> u32 {
    n
}

#[metamorphic(ensures(out == n))]
fn annotated_identity(n: u32) -> u32 {
    n
}

/// The seconds that `calls` calls take, shared among the threads.
fn time(threads: u32, calls: u32, call: &(dyn Fn() + Sync)) -> f64 {
    let started = Instant::now();
    thread::scope(|scope| {
        (0..threads).for_each(|_| drop(scope.spawn(|| (0..calls / threads).for_each(|_| call()))))
    });
    started.elapsed().as_secs_f64()
}

fn main() {
    match std::env::args().nth(1).as_deref() {
        None => many_small_calls(),
        Some("sizes") => sizes::table(),
        Some(row) => sizes::run(row.parse().expect("the only argument is `sizes`")),
    }
}

fn many_small_calls() {
    let xs: Vec<u8> = (0..20).collect();
    let rounds = (10e-6 / (time(1, 10_000, &|| _ = black_box(bare(&xs, 100))) / 1e6)).round() as usize;
    // Measure again at that size, because the cost of a round depends on the size.
    let rounds = (rounds as f64 * 10e-6 / (time(1, 50_000, &|| _ = black_box(bare(&xs, rounds))) / 5e4))
        .round() as usize;
    for threads in [1, 2] {
        let (mut plain, mut checked, mut bytes) = (0.0, 0.0, Vec::with_capacity(TURNS as usize));
        for _ in 0..TURNS {
            plain += time(threads, CALLS / TURNS, &|| _ = black_box(bare(&xs, rounds)));
            checked += time(threads, CALLS / TURNS, &|| _ = black_box(annotated(&xs, rounds)));
            bytes.push(heap::live());
        }
        let (micros, slower) = (plain * f64::from(threads), (checked / plain - 1.0) * 100.0);
        println!("{threads} thread(s), {CALLS} calls of {micros:.1} µs: {slower:.1}% slower");
        println!(
            "  heap after the first tenth: {} bytes; at the end: {}",
            bytes[bytes.len() / 10],
            bytes[bytes.len() - 1]
        );
    }
    let fastest = |call: fn(u32) -> u32| {
        (0..7).map(|_| time(1, 5 * CALLS, &|| _ = black_box(call(7)))).fold(f64::MAX, f64::min)
    };
    println!(
        "an unsampled call: {:.1} ns more",
        (fastest(annotated_identity) - fastest(bare_identity)) * 1e9 / f64::from(5 * CALLS)
    );
}
