//! Measures how long `order` takes for 10,000 tests over 100,000 branches, including reading the file.
//!
//! The command runs under `ulimit -v`, so it fails if it needs more than 1 GiB.

mod common;

use std::fs;
use std::ops::Range;
use std::process::Command;

use common::{fresh_folder, median, timed};
use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};

const TESTS: u32 = 10_000;
const BRANCHES: u32 = 100_000;

fn random_subset(range: Range<u32>, probability: f64, rng: &mut Rng) -> Vec<u32> {
    range.filter(|_| rng.random_bool(probability)).collect()
}

/// A test that covers a thousand random branches, so there is no structure to exploit.
fn scattered(rng: &mut Rng) -> Vec<u32> {
    (0..1000).map(|_| rng.random_range(0..BRANCHES)).collect()
}

/// A test that covers most of a common core, and half of each of five modules. Low-numbered modules are more popular.
fn layered(rng: &mut Rng) -> Vec<u32> {
    let mut covers = random_subset(0..1000, 0.9, rng);
    for _ in 0..5 {
        let start = 1000 + 500 * (rng.random::<f64>().powi(2) * 198.0) as u32;
        covers.extend(random_subset(start..start + 500, 0.5, rng));
    }
    covers
}

fn main() {
    let file = fresh_folder("order-cost").join("spectra.json");
    println!("| Coverage | random, s | additional | art-maxmin | art-maxavg | art-maxmax |");
    for (name, shape) in [("scattered", scattered as fn(&mut Rng) -> _), ("layered", layered)] {
        let mut rng = Rng::seed_from_u64(1);
        let test = |number| format!(r#"{{"name": "t{number}", "covers": {:?}}}"#, shape(&mut rng));
        fs::write(&file, format!(r#"{{"tests": [{}]}}"#, (0..TESTS).map(test).collect::<Vec<_>>().join(",")))
            .unwrap();
        let times = ["random", "additional", "art-maxmin", "art-maxavg", "art-maxmax"].map(|technique| {
            let mut order = Command::new("sh");
            order.args([
                "-c",
                r#"ulimit -v 1048576 && exec "$@""#,
                "sh",
                env!("CARGO_BIN_EXE_cargo-morphcheck"),
            ]);
            order.args(["order", "--technique", technique, "--spectra"]).arg(&file);
            let run = |_| {
                let (seconds, status) = timed(&mut order);
                assert_eq!(status, Some(0));
                seconds
            };
            format!("{:.1}", median((0..if technique.starts_with("art") { 1 } else { 5 }).map(run).collect()))
        });
        println!("| {name} | {} |", times.join(" | "));
    }
}
