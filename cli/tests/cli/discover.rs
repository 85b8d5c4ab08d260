//! Discovering relations, pasting them, and scoring them.

use crate::harness::{Said, Scratch, strings};

/// Each `discover` is followed by a line with the function's name.
const FUNCTIONS: &str = "
use morphcheck::metamorphic;

#[metamorphic(discover)]
pub fn sum(xs: &[i32]) -> i64 { xs.iter().map(|&x| i64::from(x)).sum() }

#[metamorphic(discover)]
pub fn span(xs: &[i32]) -> Option<(i32, i32)> { Some((*xs.iter().min()?, *xs.iter().max()?)) }

#[metamorphic(discover)]
pub fn halves(xs: Vec<u8>, x: u8) -> (Vec<u8>, Vec<u8>) { xs.into_iter().partition(|each| *each < x) }

#[metamorphic(discover)]
pub fn sort(xs: &mut Vec<i16>) { xs.sort() }

#[metamorphic(discover)]
pub fn shout(text: &str) -> String { text.to_ascii_uppercase() }

#[metamorphic(n in 0..12, discover)]
pub fn fibonacci(n: u32) -> u32 { if n < 2 { n } else { fibonacci(n - 1) + fibonacci(n - 2) } }

#[derive(Clone, Debug, morphcheck::Input)]
pub struct Point { x: f64, y: f64 }

#[metamorphic]
impl Point {
    #[metamorphic(discover)]
    pub fn distance(&self, other: &Self) -> f64 { (self.x - other.x).hypot(self.y - other.y) }
}

#[metamorphic(requires(!xs.is_empty()), discover)]
pub fn least(xs: &[i32]) -> i32 { xs[..(xs.len() - 1).max(1)].iter().copied().min().unwrap() }
";

#[test]
fn discovered_clauses_compile_and_hold_when_pasted() {
    let scratch = Scratch::annotated("discovered", FUNCTIONS);
    let found = Said::by(scratch.morphcheck("discover --json --timeout 600").env("MORPHCHECK_CASES", "500"))
        .expect(0, &[])
        .json();
    let function = |name: &str| {
        let is_it = |function: &&serde_json::Value| {
            function["test"].as_str().unwrap().ends_with(&format!("_{name}::discover"))
        };
        found["functions"].as_array().unwrap().iter().find(is_it).unwrap()
    };
    for (name, clause) in [
        ("sum", "permutative(xs)"),
        ("sum", "additive(xs, c) => out + c as i64 * xs.len() as i64"),
        ("sum", "compositional(xs, ys) => out + sum(ys)"),
        ("span", "invertive(xs) => out.map(|old| (-old.1, -old.0))"),
        ("halves", "additive((xs, x), c) => (out.0.into_iter().map(|each| each + c)"),
        ("sort", "transform(xs = out)"),
        ("shout", "reversed(text) => out.chars().rev().collect::<String>()"),
        ("fibonacci", "additive(n, c) if (0..12).contains(&(n + c)) => >= out"),
        ("distance", "multiplicative((self, other), k) => out * k.abs()"),
        ("distance", "swap(self, other)"),
    ] {
        let clauses = strings(&function(name)["discovered"]);
        assert!(clauses.iter().any(|found| found.starts_with(clause)), "{name}: no {clause} in {clauses:#?}");
    }
    assert!(!strings(&function("sum")["discovered"]).contains(&"reversed(xs)"), "it is implied");
    assert_eq!(function("least")["near_misses"][0]["clause"], "permutative(xs)");

    let mut pasted = FUNCTIONS.to_owned();
    while let Some((before, after)) = pasted.split_once("discover)]") {
        let name = after.split_once("fn ").unwrap().1.split_once('(').unwrap().0;
        pasted = format!("{before}{})]{after}", strings(&function(name)["discovered"]).join(", "));
    }
    scratch.write("src/lib.rs", &pasted);
    scratch
        .shell("MORPHCHECK_SEED=2 MORPHCHECK_CASES=500 cargo test --lib")
        .expect(0, &["metamorphic_span::invertive"]);
    scratch.run("discover").expect(2, &["`--all`"]);
}

#[test]
fn the_clause_says_what_it_found_in_a_plain_test() {
    let source = FUNCTIONS.lines().rev().take(2).collect::<Vec<_>>();
    let scratch =
        Scratch::annotated("said", &format!("use morphcheck::metamorphic;\n{}\n{}", source[1], source[0]));
    let pieces = ["bugs included", "`permutative(xs)` holds in", "may be a bug", "least(&[0, 1])"];
    scratch.shell("MORPHCHECK_CASES=500 cargo test --lib").expect(0, &pieces);
}

#[test]
fn score_shows_who_kills_what() {
    let source = "
        #[morphcheck::metamorphic(additive(xs, c) => out + c * xs.len() as i64, permutative(xs))]
        pub fn sum(xs: &[i64]) -> i64 { xs.iter().fold(0, |sum, x| sum + x) }
        pub fn forgotten() -> bool { true }
        #[test] fn ordinary() { assert!(forgotten()); }";
    let scratch = Scratch::annotated("scored", source);
    // `.ci/run` makes sure of it. Elsewhere, the tests ask for nothing but Rust.
    if scratch.shell("cargo mutants --version").status != 0 {
        scratch.run("score").expect(2, &["cargo install --locked cargo-mutants"]);
        return;
    }
    let pieces = [
        "5 of 6 viable mutants killed",
        "metamorphic_sum::permutative  (redundant)",
        "Survivors:\n  src/lib.rs:4",
    ];
    scratch.run("score").expect(1, &pieces);
    assert!(!scratch.root.join("morphcheck").exists() && scratch.read("src/lib.rs") == source);
}
