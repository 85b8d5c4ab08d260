//! The time and memory that checks add to a program, by the size of the argument. Each run is a process of its own.

use std::hint::black_box;
use std::process::Command;
use std::time::Instant;

use morphcheck::metamorphic;

use crate::heap;

/// Runs with and without checks take turns this often, and the fastest of each counts.
const TURNS: usize = 5;
/// A long run goes through about this many elements.
const WORK: usize = 200_000_000;

#[metamorphic(permutative(xs), ensures(out <= xs.len()))]
fn middle(xs: &[u64]) -> usize {
    xs.len() / 2
}

#[metamorphic(permutative(xs), reversed(xs))]
fn largest(xs: &[u64]) -> Option<u64> {
    xs.iter().copied().max()
}

#[metamorphic(permutative(xs), reversed(xs), runtime = isolate)]
fn isolated(xs: &[u64]) -> Option<u64> {
    xs.iter().copied().max()
}

#[metamorphic(permutative(text), reversed(text))]
fn spaces(text: &str) -> usize {
    text.bytes().filter(|&byte| byte == b' ').count()
}

/// The function, the bytes of its argument, and whether it is called more than once.
fn rows() -> Vec<(&'static str, usize, bool)> {
    let mut rows = Vec::new();
    for (function, is_long) in
        [("middle", false), ("largest", false), ("largest", true), ("isolated", true), ("spaces", false)]
    {
        rows.extend([1000, 1_000_000, 100_000_000].map(|bytes| (function, bytes, is_long)));
    }
    rows
}

/// Prints the seconds, the heap's growth, and the calls that were seen and checked.
pub fn run(row: usize) {
    let (function, bytes, is_long) = rows()[row];
    let (xs, text) = if function == "spaces" {
        (Vec::new(), "a ".repeat(bytes / 2))
    } else {
        (vec![1; bytes / 8], String::new())
    };
    let (calls, started) = (if is_long { WORK / (bytes / 8) } else { 1 }, Instant::now());
    let growth = heap::growth(|| {
        for _ in 0..calls {
            match function {
                "middle" => _ = black_box(middle(&xs)),
                "largest" => _ = black_box(largest(&xs)),
                "isolated" => _ = black_box(isolated(&xs)),
                _ => _ = black_box(spaces(&text)),
            }
        }
    });
    let (seconds, checked) = (
        started.elapsed().as_secs_f64(),
        morphcheck::runtime_stats().first().map_or(0, |stats| stats.checked),
    );
    println!("{seconds} {growth} {calls} {checked}");
}

pub fn table() {
    println!("| Function | Argument | Calls | Checked | Without checks | Added | Allowed | Heap added |");
    for (row, (function, bytes, _)) in rows().into_iter().enumerate() {
        let run = |mode| -> Vec<f64> {
            let mut command = Command::new(std::env::current_exe().unwrap());
            let printed =
                command.arg(row.to_string()).env("MORPHCHECK_RUNTIME", mode).output().unwrap().stdout;
            String::from_utf8_lossy(&printed)
                .split_whitespace()
                .map(|number| number.parse().unwrap())
                .collect()
        };
        let (off, on): (Vec<_>, Vec<_>) = (0..TURNS).map(|_| (run("off"), run("panic"))).unzip();
        let [off, on] = [off, on].map(|runs| runs.into_iter().min_by(|a, b| a[0].total_cmp(&b[0])).unwrap());
        let (plain, added) = (off[0] * 1e3, (on[0] - off[0]) * 1e3);
        let (calls, checked, allowed, heap) = (on[2], on[3], plain / 20.0 + 100.0, on[1] - off[1]);
        println!(
            "| `{function}` | {bytes} | {calls} | {checked} | {plain:.0} ms | {added:.0} ms | {allowed:.0} ms | {heap} |"
        );
    }
}
