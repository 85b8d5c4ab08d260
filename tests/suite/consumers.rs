//! Generated code in other people's crates: strict lints, both editions, renaming, nextest.

use crate::harness::{Scratch, require, succeed, text};

const STRICT: &str = r#"
//! A crate with every lint on.
#![deny(warnings, missing_docs, unused_qualifications, unused, unused_results, clippy::pedantic)]
#![forbid(unsafe_code, rust_2018_idioms)]

/// Re-exports the macros, as a facade crate would.
pub mod facade {
    pub use renamed as inner;
}

/// Names that generated code must not trip over.
pub mod shadows {
    #![allow(missing_docs, non_camel_case_types)]
    pub struct Vec;
    pub struct String;
    pub struct Option;
    pub struct Result;
    pub struct Some;
    pub struct Ok;
    pub struct Clone;
    pub struct usize;

    #[renamed::metamorphic(crate = renamed, permutative(xs), text in "[ab]*")]
    #[must_use]
    pub fn any(xs: &[bool], text: &str) -> bool {
        xs.contains(&text.is_empty())
    }
}

/// A point.
#[derive(Clone, Copy, Debug, facade::inner::Input)]
#[input(crate = facade::inner, requires(self.x != self.y))]
pub struct Point {
    #[input(in -9.0..9.0)]
    x: f64,
    y: f64,
}

#[renamed::metamorphic(crate = crate::facade::inner)]
impl Point {
    /// Its distance from the origin.
    #[metamorphic(swap(self.x, self.y), multiplicative(self, k) => out * k.abs(), ensures(out >= 0.0))]
    #[must_use]
    pub fn norm(&self) -> f64 {
        self.x.hypot(self.y)
    }
}

/// A counter.
#[derive(Debug, Default)]
pub struct Counter(u64);

#[renamed::sequences(crate = renamed, invariant(self.0 < u64::MAX), same_effect(|c| c.add(0), |_c| {}))]
impl Counter {
    /// Adds.
    #[sequences(ensures(self.0 >= old(self.0)))]
    pub fn add(&mut self, n: u8) {
        self.0 += u64::from(n);
    }

    /// Its count.
    #[must_use]
    pub fn get(&self) -> u64 {
        self.0
    }
}

/// Counts.
#[facade::inner::metamorphic(
    crate = facade::inner,
    types(T = u8),
    inclusive(xs, x) if x > 0 => out + 1,
    compositional(xs, ys) => |new| new as f64 == (out + ys.len()) as f64,
)]
#[deprecated]
#[must_use]
pub fn count<T>(xs: &[T]) -> usize {
    xs.len()
}
"#;

fn strict(edition: &str) -> Scratch {
    let manifest = "[dependencies]\nrenamed = { package = \"morphcheck\", path = RUNTIME }";
    Scratch::new(&format!("strict{edition}"), edition, manifest, &[("src/lib.rs", STRICT)])
}

#[test]
#[ignore = "slow, and needs clippy and cargo-nextest"]
fn generated_code_is_clean_in_both_editions() {
    require("cargo clippy", "rustup component add clippy");
    require("cargo nextest", "cargo install --locked cargo-nextest");
    for edition in ["2021", "2024"] {
        let scratch = strict(edition);
        succeed(&mut scratch.cargo(&["clippy", "--all-targets"]));
        assert!(succeed(&mut scratch.cargo(&["test", "--lib"])).contains("10 passed"));
        assert!(succeed(&mut scratch.cargo(&["nextest", "run"])).contains("10 passed"));
    }
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn a_no_std_crate_needs_only_a_dev_dependency() {
    let source = "#![no_std]
        #[cfg_attr(test, derive(Clone, Debug, morphcheck::Input))]
        pub struct Word(pub u32);

        #[cfg_attr(test, morphcheck::metamorphic(permutative(words)))]
        pub fn ones(words: &[Word]) -> u32 { words.iter().map(|word| word.0.count_ones()).sum() }";
    let manifest = "[dev-dependencies]\nmorphcheck = { path = RUNTIME, default-features = false }";
    let scratch = Scratch::new("embedded", "2024", manifest, &[("src/lib.rs", source)]);
    succeed(&mut scratch.cargo(&["build"]));
    assert!(succeed(&mut scratch.cargo(&["test", "--lib"])).contains("2 passed"));

    scratch.write("src/lib.rs", "#[morphcheck::metamorphic(n in 7)] pub fn id(n: u8) -> u8 { n }");
    let error = text(&scratch.cargo(&["test", "--lib"]).output().unwrap());
    assert!(error.contains("needs the `proptest` feature"), "{error}");
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn without_overflow_checks_large_numbers_are_not_drawn() {
    let source = "#[morphcheck::metamorphic(ensures(i64::from(out) == i64::from(a) * i64::from(b)))]
        pub fn product(a: i32, b: i32) -> i32 { a * b }";
    let manifest = "[dependencies]\nmorphcheck = { path = RUNTIME }\n[profile.dev.package.unchecked]\noverflow-checks = false";
    let scratch = Scratch::new("unchecked", "2024", manifest, &[("src/lib.rs", source)]);
    let output = succeed(&mut scratch.cargo(&["test", "--lib"]));
    assert!(output.contains("1 passed") && !output.contains("overflow"), "{output}");
}
