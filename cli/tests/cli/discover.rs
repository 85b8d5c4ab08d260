//! Discovering relations, pasting them, and scoring them.

use crate::harness::{Finished, Scratch, package, strings};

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

pub mod stock {
    #[derive(Clone, Debug, morphcheck::Input)]
    pub struct Shelf { pub start: i16, pub width: u8, pub loads: Vec<u8>, secret: u8 }
}

#[metamorphic(discover)]
pub fn room(shelf: &stock::Shelf, at: i16) -> i32 { (i32::from(shelf.start) + i32::from(shelf.width) - i32::from(at)).max(0) }

#[metamorphic(discover)]
pub fn load(shelf: &stock::Shelf) -> u32 { shelf.loads.iter().map(|&load| u32::from(load)).sum() }

#[metamorphic(discover)]
pub fn weekday(day: u32) -> u32 { (day + 3) % 14 % 7 }

#[metamorphic(requires(size > 0), discover)]
pub fn pages(items: u16, size: u8) -> u16 { items.div_ceil(size.into()) }

#[metamorphic(discover)]
pub fn greatest(xs: &[i8]) -> i8 { xs.iter().copied().max().unwrap_or(0) }

#[metamorphic(discover)]
pub fn lifted(old: &[u8], new: u8) -> Option<u32> { Some(old.iter().map(|&x| u32::from(x) + u32::from(new)).sum()) }

#[metamorphic(discover)]
pub fn joined(a: &[&str], b: &[&str]) -> Vec<String> { a.iter().chain(b).map(|word| word.to_string()).collect() }

#[metamorphic(requires(!xs.is_empty()), discover)]
pub fn least(xs: &[i32]) -> i32 { xs[..(xs.len() - 1).max(1)].iter().copied().min().unwrap() }
";

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn discovered_clauses_compile_and_hold_when_pasted() {
    let scratch = Scratch::annotated("discovered", FUNCTIONS);
    let found =
        Finished::run(scratch.morphcheck("discover --json --timeout 600").env("MORPHCHECK_CASES", "500"))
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
        // Fields.
        ("distance", "additive((self.x, other.x), c)"),
        ("distance", "swap(self.x, self.y) + swap(other.x, other.y)"),
        ("room", "additive((shelf.start, at), c)"),
        ("room", "additive(shelf.width, c) => >= out"),
        ("load", "exclusive(shelf.loads, x) => out - x as u32"),
        // Operands that are not drawn.
        ("weekday", "additive(day, 7)"),
        ("pages", "additive(items, size as u16) => out + 1"),
        ("span", "compositional(xs, xs)"),
        ("shout", "transform(text = text.to_ascii_uppercase())"),
        // Base cases.
        ("span", "transform(xs = vec![]) => None"),
        ("span", "transform(xs = vec![x], x: i32) => Some((x, x))"),
        ("pages", "transform(size = 1) => items"),
        ("fibonacci", "transform(n = 1) => 1"),
        ("distance", "transform(other = self) => 0.0"),
        // A test checks the empty list too, though the step leaves it as it is.
        ("greatest", "additive(xs, c) if !xs.is_empty() => out + c"),
        (
            "sort",
            "inclusive(xs, x) => |new| new.len() == out.len() + 1 && new.contains(&x) && new.iter().sum",
        ),
        ("lifted", "additive(old, c) => out.map(|old2| old2 + c as u32 * old.len() as u32)"),
    ] {
        let clauses = strings(&function(name)["discovered"]);
        assert!(clauses.iter().any(|found| found.starts_with(clause)), "{name}: no {clause} in {clauses:#?}");
    }
    for (name, implied) in [
        ("sum", "reversed(xs)"),
        ("sum", "compositional(xs, xs)"),
        ("span", "transform(xs = vec![x, y]"),
        ("weekday", "additive(day, 14)"),
    ] {
        assert!(!function(name)["discovered"].to_string().contains(implied), "{name}: {implied}");
    }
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
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn the_clause_says_what_it_found_in_a_plain_test() {
    let source = FUNCTIONS.lines().rev().take(2).collect::<Vec<_>>();
    let scratch =
        Scratch::annotated("said", &format!("use morphcheck::metamorphic;\n{}\n{}", source[1], source[0]));
    let pieces = ["bugs included", "`permutative(xs)` holds in", "may be a bug", "least(&[0, 1])"];
    scratch.shell("MORPHCHECK_CASES=500 cargo test --lib").expect(0, &pieces);
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn all_takes_each_function_whose_relations_compare_outputs() {
    let source = "
        use morphcheck::metamorphic;
        pub struct Opaque(usize);
        #[metamorphic(permutative(xs))]
        pub fn count(xs: &[u8]) -> usize { xs.len() }
        #[metamorphic(permutative(xs) => |new| new.0 == out.0)]
        pub fn opaque(xs: &[u8]) -> Opaque { Opaque(xs.len()) }";
    let scratch = Scratch::annotated("discovered_all", source);
    let found = Finished::run(
        scratch
            .morphcheck("discover --all --json")
            .envs([("MORPHCHECK_CASES", "200"), ("MORPHCHECK_REPORT", "reports")]),
    )
    .expect(0, &[])
    .json();
    assert_eq!(scratch.only_report()["discovered"], found["functions"][0]["discovered"]);
    let [function] = &found["functions"].as_array().unwrap()[..] else { panic!("{found}") };
    assert_eq!(function["test"], "metamorphic_count::discover");
    assert!(strings(&function["discovered"]).contains(&"inclusive(xs, x) => out + 1"), "{function}");
    assert_eq!(scratch.read("src/lib.rs"), source);
}

#[test]
#[ignore = "slow, and needs cargo-mutants"]
fn score_shows_which_tests_kill_which_mutants() {
    let source = "
        #[morphcheck::metamorphic(discovered: additive(xs, c) => out + c * xs.len() as i64, permutative(xs), discover)]
        pub fn sum(xs: &[i64]) -> i64 { xs.iter().fold(0, |sum, x| sum + x) }
        #[cfg(configured)] pub fn forgotten() -> bool { true }
        #[test] fn metamorphic_in_name_only() { assert!(forgotten()); }";
    let scratch = Scratch::annotated("scored", source);
    scratch.require("cargo mutants", "cargo install --locked cargo-mutants");
    let pieces = [
        "5 of 6 viable mutants killed",
        "metamorphic_sum::permutative  (redundant)",
        "Survivors:\n  src/lib.rs:4",
    ];
    let configured = scratch.root.with_file_name("scored-configured-target");
    let _ = std::fs::remove_dir_all(&configured);
    let shared = scratch.root.with_file_name("scored-build");
    let [target, build] = [&configured, &shared].map(|folder| toml::Value::from(folder.to_str().unwrap()));
    scratch.write(
        ".cargo/config.toml",
        &format!("[build]\ntarget-dir = {target}\nbuild-dir = {build}\nrustflags = ['--cfg=configured']"),
    );
    scratch.write(".cargo/mutants.toml", "additional_cargo_test_args = ['--all-targets', '--no-fail-fast']");
    scratch.write(
        "Cargo.toml",
        &scratch.read("Cargo.toml").replace("[workspace]", "[workspace]\nmembers = ['other-a']"),
    );
    scratch.write("other-a/Cargo.toml", &package("other-a"));
    scratch.write("other-a/src/lib.rs", "pub fn left_out() -> bool { true }");
    assert!(
        !scratch
            .run("score --workspace --exclude other-*")
            .expect(1, &pieces)
            .stdout
            .contains("::discover\n")
    );
    assert!(!scratch.root.join("morphcheck").exists() && scratch.read("src/lib.rs") == source);
    assert!(!configured.exists(), "a mutant was built where the user's own tests are");
    scratch.shell("MORPHCHECK_CASES=100 cargo test --lib").expect(0, &["in_name_only ... ok"]);
}

#[test]
fn score_says_how_to_install_cargo_mutants() {
    let scratch = Scratch::library("no-mutants", "");
    // The alias hides cargo-mutants on a machine that has it.
    Finished::run(scratch.morphcheck("score").env("CARGO_ALIAS_MUTANTS", "no-such-command"))
        .expect(2, &["cargo install --locked cargo-mutants"]);
}
