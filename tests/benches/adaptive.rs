//! The cases to the first failure, for adaptive and for uniform random inputs.
//!
//! One in a hundred points of the unit cube fails: a block, a strip, or 50 small blocks, placed anew for each seed.

use std::sync::LazyLock;
use std::{env, fs};

use morphcheck::metamorphic;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

const RATE: f64 = 0.01;
const SEEDS: u64 = 300;

/// The lowest corner of each block, and their sides.
struct Region(Vec<Vec<f64>>, Vec<f64>);

impl Region {
    fn new(shape: &str, dimensions: usize, seed: u64) -> Self {
        let count = if shape == "points" { 50 } else { 1 };
        let mut sides = vec![(RATE / f64::from(count)).powf(1.0 / dimensions as f64); dimensions];
        if shape == "strip" {
            sides = [vec![RATE], vec![1.0; dimensions - 1]].concat();
        }
        let mut rng = StdRng::seed_from_u64(seed);
        Self(
            (0..count)
                .map(|_| sides.iter().map(|side| rng.random::<f64>() * (1.0 - side)).collect())
                .collect(),
            sides,
        )
    }

    fn has(&self, point: &[f64]) -> bool {
        self.0
            .iter()
            .any(|corner| (0..point.len()).all(|i| (corner[i]..=corner[i] + self.1[i]).contains(&point[i])))
    }
}

fn check(point: &[f64]) {
    static REGION: LazyLock<Option<Region>> = LazyLock::new(|| {
        let seed = env::var("MORPHCHECK_SEED").ok()?.parse().ok()?;
        Some(Region::new(&env::var("SHAPE").ok()?, env::var("DIMENSIONS").ok()?.parse().ok()?, seed))
    });
    assert!(!REGION.as_ref().is_some_and(|region| region.has(point)));
}

#[metamorphic(generator = adaptive, a in 0.0..1.0)]
fn in_1(a: f64) {
    check(&[a]);
}

#[metamorphic(generator = adaptive, a in 0.0..1.0, b in 0.0..1.0)]
fn in_2(a: f64, b: f64) {
    check(&[a, b]);
}

#[metamorphic(generator = adaptive, a in 0.0..1.0, b in 0.0..1.0, c in 0.0..1.0)]
fn in_3(a: f64, b: f64, c: f64) {
    check(&[a, b, c]);
}

#[metamorphic(generator = adaptive, a in 0.0..1.0, b in 0.0..1.0, c in 0.0..1.0, d in 0.0..1.0)]
fn in_4(a: f64, b: f64, c: f64, d: f64) {
    check(&[a, b, c, d]);
}

fn adaptive(shape: &str, dimensions: usize, seed: u64) -> u64 {
    let folder = tempfile::tempdir().unwrap();
    let mut test = std::process::Command::new(env::current_exe().unwrap());
    test.arg(format!("metamorphic_in_{dimensions}::"))
        .env("SHAPE", shape)
        .env("DIMENSIONS", dimensions.to_string());
    test.env("MORPHCHECK_SEED", seed.to_string())
        .env("MORPHCHECK_REPORT", folder.path())
        .env("MORPHCHECK_CASES", "5000");
    test.env("MORPHCHECK_REDUCE", "0").env("MORPHCHECK_SAVE", "0").output().unwrap();
    let report = fs::read(fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path()).unwrap();
    serde_json::from_slice::<serde_json::Value>(&report).unwrap()["failures"][0]["found_at"].as_u64().unwrap()
}

#[test]
fn table() {
    // Each uniform case fails with the same odds, so its median and mean need no trial.
    println!("\nuniform: median {:.0}, mean {:.0}\n", (0.5_f64.ln() / (1.0 - RATE).ln()).ceil(), 1.0 / RATE);
    println!("| Adaptive: median (mean) | 1 | 2 | 3 | 4 dimensions |");
    for shape in ["block", "strip", "points"] {
        let cells = [1, 2, 3, 4].map(|dimensions| {
            let mut cases: Vec<u64> = (1..=SEEDS).map(|seed| adaptive(shape, dimensions, seed)).collect();
            cases.sort_unstable();
            format!("{} ({})", cases[cases.len() / 2], cases.iter().sum::<u64>() / SEEDS)
        });
        println!("| {shape} | {} |", cells.join(" | "));
    }
}
