//! An annotation does not break a build in which its types lack the traits that they have in tests.

use crate::harness::{Scratch, succeed, text};

const TYPES: &str = r#"
#[cfg_attr(test, derive(Clone, Debug, PartialEq, PartialOrd, morphcheck::Input))]
pub struct Line { pub count: u8 }

#[cfg_attr(test, derive(Clone, Debug, morphcheck::Input))]
pub struct Order { pub lines: Vec<Line> }

pub type Lines = Vec<Line>;

#[derive(Clone, Debug)]
#[cfg_attr(test, derive(morphcheck::Input))]
pub struct Point(pub f64);

#[derive(Clone, Debug, morphcheck::Input)]
#[cfg_attr(any(test, feature = "compare"), derive(PartialEq))]
pub struct Tag(pub u8);

#[cfg_attr(debug_assertions, derive(Debug))]
pub struct Total(pub u64);

#[derive(Clone, Debug, morphcheck::Input)]
pub struct Plain(pub u8);

macro_rules! id {
    ($name:ident) => {
        #[cfg_attr(test, derive(Clone, Debug, morphcheck::Input))]
        pub struct $name(pub u8);
    };
}
id!(UserId);

#[cfg(test)]
mod comparisons {
    impl PartialEq for super::Total {
        fn eq(&self, other: &Self) -> bool { self.0 == other.0 }
    }
}"#;

const LIBRARY: &str = r#"
#![deny(warnings)]
pub mod types;
use std::cmp::min;
use morphcheck::metamorphic;
use types::{Line, Lines, Order, Plain, Point, Tag, Total, UserId};

const MOST: usize = 1000;
fn is_small(count: usize) -> bool { count < MOST * 2 }
#[cfg(test)]
fn naive(n: u8) -> u8 { n }

#[metamorphic(
    permutative(lines), reversed(lines), noise(lines, Line { count: 0 }),
    inclusive(lines, l) => out + u64::from(l.count),
    exclusive(lines, l) => out - u64::from(l.count),
    exclusive(lines, Line { count: 0 }),
    compositional(lines, more) => out + total(more),
    additive(lines, 1) => >= out,
    multiplicative(lines[_].count, 2) => 2 * out,
    heuristic(lines, 1) => |new| new.abs_diff(out) <= lines.len() as u64,
    transform(lines = [lines, &[l]].concat(), l: Line) if l.count > 0 => >= out,
    equivalent(lines = lines.iter().rev().cloned().collect()),
    requires(is_small(min(lines.len(), 9))), ensures(format!("{lines:?}").len() > 1),
)]
pub fn total(lines: &[Line]) -> u64 { lines.iter().map(|line| u64::from(line.count)).sum() }

#[metamorphic(statistical(points), invertive(points))]
pub fn count(points: Vec<Point>) -> usize { points.len() }

#[metamorphic(swap(a, b), permutative((a, b)))]
pub fn both(a: &Lines, b: &mut Lines) -> usize { let count = a.len() + b.len(); b.clear(); count }

#[metamorphic]
impl Order {
    #[metamorphic(inclusive(self.lines, l) => >= out, ensures(self.lines.iter().all(|line| Some(line) <= out.as_ref())))]
    pub fn largest(&self) -> Option<Line> { self.lines.iter().map(|line| line.count).max().map(|count| Line { count }) }
}

#[metamorphic(reversed(xs))]
pub fn sum(xs: &[u8]) -> Total { Total(xs.iter().map(|&x| u64::from(x)).sum()) }

#[metamorphic(inclusive(ids) => out + 1)]
pub fn users(ids: &[UserId]) -> usize { ids.len() }

#[metamorphic(ensures(out == naive(n)))]
pub fn fast(n: u8) -> u8 { n }

#[metamorphic(ensures(out == tag))]
pub fn tagged(tag: Tag) -> Tag { Tag(if cfg!(test) { tag.0 } else { 0 }) }

#[metamorphic(ensures(out == plain.0))]
pub fn unwrapped(plain: Plain) -> u8 { if cfg!(test) { plain.0 } else { 0 } }

#[derive(Default)]
#[cfg_attr(test, derive(Clone, Debug))]
pub struct Basket(Vec<Line>);

#[morphcheck::sequences(invariant(self.0 == self.0.clone()), observe = |b| b.0.clone(), same_effect(|b, l: Line| { b.push(l); b.pop(); }, |_b, _l| {}))]
impl Basket {
    #[sequences(requires(line.clone().count > 0), ensures(self.0.last() == Some(&line)))]
    pub fn push(&mut self, line: Line) { self.0.push(line) }
    pub fn pop(&mut self) -> Option<Line> { self.0.pop() }
}

#[metamorphic(swap(a, b))]
pub fn together(a: &Basket, b: &Basket) -> usize { a.0.len() + b.0.len() }
"#;

const PROGRAM: &str = "
use ordinary::types::*;
fn main() {
    ordinary::total(&[Line { count: 1 }]);
    ordinary::tagged(Tag(1));
    ordinary::unwrapped(Plain(1));
}";

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn only_calls_that_cannot_be_checked_go_unchecked() {
    let manifest =
        "[features]\ncompare = []\n[dependencies]\nmorphcheck = { path = RUNTIME, default-features = false }";
    let files = [("src/lib.rs", LIBRARY), ("src/types.rs", TYPES), ("src/main.rs", PROGRAM)];
    let scratch = Scratch::new("ordinary", "2024", manifest, &files);
    succeed(scratch.cargo(&["test", "--lib"]).env("MORPHCHECK_CASES", "200"));
    let checked = |flags: &[&str]| {
        let output = scratch.cargo(&["run"]).args(flags).env("MORPHCHECK_RUNTIME", "log").output().unwrap();
        assert!(output.status.success(), "{}", text(&output));
        ["tagged", "unwrapped"]
            .map(|function| text(&output).contains(&format!("does not hold for `{function}`")))
    };
    assert_eq!(checked(&[]), [false, true]);
    assert_eq!(checked(&["--features", "compare"]), [true, true]);
    assert_eq!(checked(&["--config", "profile.dev.package.ordinary.debug-assertions=false"]), [false, false]);
}
