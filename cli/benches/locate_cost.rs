//! Measures how long `locate` takes once everything is built, compared with `cargo nextest run`.

mod common;

use std::fs;

use common::{cargo, fresh_folder, median, morphcheck, published, timed};

/// Each crate gets one fault, so that there is something to locate.
const CRATES: [(&str, &str, &str, &str, &str); 2] = [
    ("semver", "1.0.26", "src/eval.rs", "ver.major > cmp.major", "ver.major < cmp.major"),
    ("strsim", "0.11.1", "src/lib.rs", "count += 1", "count += 2"),
];

/// Tests that do nothing but run instrumented code, which is the worst case.
const BUSY: &str = "
pub fn steps(mut n: u64) -> u32 {
    let mut steps = 0;
    while n != 1 {
        n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
        steps += 1;
    }
    steps
}
pub fn sorted(n: u64) -> Vec<u32> {
    let mut all: Vec<u32> = (1..n).map(steps).collect();
    all.sort();
    all
}
#[test] fn arithmetic() { assert_eq!((1..1_000_000).map(steps).max(), Some(524)); }
#[test] fn sorting() { assert_eq!(sorted(500_000)[0], 1); }
";

fn main() {
    let folder = fresh_folder("locate-cost");
    let mut roots = Vec::new();
    for (name, version, file, old, new) in CRATES {
        let root = published(&folder, name, version);
        fs::write(root.join(file), fs::read_to_string(root.join(file)).unwrap().replacen(old, new, 1))
            .unwrap();
        roots.push((name, root));
    }
    let busy = fresh_folder("locate-cost/busy");
    let manifest = "[package]\nname = \"busy\"\nedition = \"2024\"\n[lib]\npath = \"lib.rs\"\n[workspace]";
    fs::write(busy.join("Cargo.toml"), manifest).and_then(|()| fs::write(busy.join("lib.rs"), BUSY)).unwrap();
    roots.push(("tight loops", busy));
    println!("| Tests | nextest, s | locate, s | Ratio |");
    for (name, root) in roots {
        let round = |_| {
            let (nextest, failed) =
                timed(cargo(&root, &["nextest", "run", "--no-fail-fast"]).env("RUST_BACKTRACE", "0"));
            let (locate, found) = timed(&mut morphcheck(&root, &["locate"]));
            assert_eq!((failed, found), (Some(100), Some(1)), "both find the failure");
            (nextest, locate)
        };
        // Skip the first round, which includes the build.
        let (nextest, locate) = (0..10).map(round).skip(1).unzip();
        let (nextest, locate) = (median(nextest), median(locate));
        println!("| {name} | {nextest:.2} | {locate:.2} | {:.1} |", locate / nextest);
    }
}
