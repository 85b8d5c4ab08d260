//! Learning models, and how `explore` uses them.

use crate::harness::{Finished, Scratch, fixture};

/// `Stack` and `Purse` are correct, but their tests suggest invariants that hold only by coincidence. `Bag` loses count at one size.
const TYPES: &str = "
#[derive(Default)]
pub struct Stack<T> { items: Vec<T>, grown: bool }

#[morphcheck::sequences(types(T = i32), cases = 400)]
impl<T> Stack<T> {
    pub fn push(&mut self, item: T) {
        self.grown |= self.items.len() == 45;
        self.items.push(item);
    }
    pub fn pop(&mut self) -> Option<T> { self.items.pop() }
    pub fn top(&self) -> Option<&T> { self.items.last() }
    pub fn top_mut(&mut self) -> Option<&mut T> { self.items.last_mut() }
}

pub struct Purse(i64);

#[morphcheck::sequences(cases = 400)]
impl Purse {
    pub const fn empty() -> Self { Self(0) }
    pub fn put(&mut self, cents: i16) { self.0 += i64::from(cents); }
    pub fn take(&mut self, cents: i16) { self.0 -= i64::from(cents); }
    pub fn joined(self, other: &Self) -> Self { Self(self.0 + other.0) }
}

#[derive(Default)]
pub struct Bag { items: Vec<u8>, count: usize }

#[morphcheck::sequences(cases = 400)]
impl Bag {
    pub fn add(&mut self, item: u8) {
        self.items.push(item);
        self.count += 1;
    }
    pub fn take(&mut self, item: u8) {
        let before = self.items.len();
        self.items.retain(|other| *other != item);
        self.count -= usize::from(self.items.len() < before);
    }
}

pub struct Ring { items: std::collections::VecDeque<i32>, name: String }

#[morphcheck::sequences(cases = 400)]
impl Ring {
    pub fn new(name: &str) -> Self { Self { items: [].into(), name: name.trim().to_owned() } }
    pub fn name(&self) -> &str { &self.name }
    pub fn push(&mut self, item: i32) -> Result<(), &'static str> {
        self.items.push_back(item);
        self.items.drain(..self.items.len().saturating_sub(3));
        Ok(())
    }
    pub fn peek(&self) -> Option<i32> { self.items.front().copied() }
}

#[test]
fn fails() {
    let mut purse = Purse::empty();
    purse.take(7);
    assert_eq!(std::env::var(\"FAIL\").ok(), None);
}
";

const TESTS: &str = "
use models::*;

#[test]
fn stack() {
    let (mut stack, mut other) = (Stack::default(), Stack::default());
    (1..=40).for_each(|item| stack.push(item));
    (1..=40).rev().for_each(|item| assert_eq!(stack.pop(), Some(item)));
    other.push(\"of another instance\");
}

// Named like a generated module, and learned from all the same.
mod sequences_by_hand {
    #[test]
    fn ring() {
        for name in [\"a\", \"bb\", \"ccc\", \"dddd\"] {
            let mut ring = models::Ring::new(name);
            (0..10).for_each(|item| ring.push(item).unwrap());
        }
    }
}

#[test]
fn purse() {
    let mut purse = Purse::empty();
    (1..12).for_each(|cents| purse.put(cents * 5));
    (1..12).for_each(|cents| purse.take(cents * 5));
    purse.joined(&Purse::empty());
}

#[test]
fn bag() {
    let mut bag = Bag::default();
    [3, 1, 4, 9, 5, 2, 6, 8, 8].into_iter().for_each(|item| bag.add(item));
    [9, 1, 7, 4, 2, 6, 3].into_iter().for_each(|item| bag.take(item));
}
";

const BAG: &str = "morphcheck/models/lib/sequences_bag.txt";

fn explore(scratch: &Scratch, filter: &str) -> Finished {
    scratch.shell(&format!("MORPHCHECK_SAVE=0 cargo test --lib {filter}"))
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn a_model_finds_a_silent_fault_without_false_alarms() {
    let scratch = Scratch::annotated("models", TYPES);
    Finished::run(scratch.morphcheck("learn").env("FAIL", "1"))
        .expect(2, &["what failed: fails", "no passing test calls"]);
    scratch.write("tests/own.rs", TESTS);
    explore(&scratch, "explore").expect(0, &[]);
    scratch.run("learn --dry-run").expect(0, &["+ always: self.count == self.items.len()"]);
    assert!(!scratch.root.join("morphcheck").exists());

    let learned = Finished::run(scratch.morphcheck("learn --json").env("FAIL", "1")).expect(1, &[]).json();
    assert_eq!(learned["models"].as_array().unwrap().len(), 4);
    let stack = scratch.read("morphcheck/models/lib/sequences_stack.i32.txt");
    for line in [
        "before push: 1 <= item <= 40",
        "before push: item == self.",
        "after push: self.grown == old(self.grown)",
        "after pop -> Some: out == old(self.top())",
    ] {
        assert!(stack.contains(line), "no {line} in\n{stack}");
    }
    assert!(scratch.read("morphcheck/models/lib/sequences_purse.txt").contains("always: self.0 >= 0"));
    explore(&scratch, "-- sequences_stack sequences_purse sequences_ring").expect(0, &["3 passed"]);
    let found = explore(&scratch, "bag")
        .expect(101, &["breaks its learned model in `take`", "always: self.count == self.items.len()"]);

    // The printed test is the shortest, compiles, and fails.
    let start = found.stdout.find("#[test]").unwrap();
    let test = &found.stdout[start..start + found.stdout[start..].find("\n}").unwrap() + 2];
    assert_eq!(test.matches("bag1.add(").count(), 2, "{test}");
    scratch.write("src/lib.rs", &format!("{TYPES}{test}"));
    explore(&scratch, "keeps_the_model").expect(101, &["left != right"]);
    scratch.write("src/lib.rs", TYPES);

    scratch.write(BAG, &scratch.read(BAG).replace("always: self.count == self.items.len()\n", ""));
    scratch.run("learn").expect(0, &["1 that you deleted"]);
    assert!(!scratch.read(BAG).contains("always: self.count"));

    let stored = std::fs::read_to_string(fixture("model-1.txt")).unwrap();
    let reversed: Vec<&str> = stored.lines().rev().collect();
    for text in [stored.clone(), format!("\u{feff}{}", reversed.join("\r\n\r\n"))] {
        scratch.write(BAG, &text);
        assert!(
            !explore(&scratch, "bag")
                .expect(101, &["self.count == self.items.len()"])
                .stderr
                .contains("no longer fits")
        );
    }
    scratch
        .write(BAG, "format 1\ntested: add\nalways: self.size == 0\nafter gone: true\nalways: self.count ==");
    explore(&scratch, "bag").expect(
        0,
        &["no longer fits", ":3: `self` has no `size`", ":4: no method `gone`", ":5: expected a value"],
    );
    scratch.write(BAG, "format 2");
    explore(&scratch, "bag").expect(0, &["format 2 is newer"]);
    scratch.run("learn").expect(2, &["sequences_bag.txt:1: format 2 is newer"]);
    assert_eq!(scratch.read(BAG), "format 2");
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn a_habit_of_the_tests_hides_no_fault_and_blames_no_correct_type() {
    let scratch = Scratch::annotated("habits", include_str!("../subjects/habits.rs"));
    scratch.run("learn").expect(
        0,
        &[
            "+ before add: !self.items.contains(x)",
            "+ always: self.last == self.items.len()",
            "+ always: self.chars == self.text.len()",
            "+ always: self.check == self.bytes.sum()",
            "+ always: self.total == self.window.sum()",
            "+ seen: self.takings == 25 * self.sold",
            "+ seen: self.is_spent() == (",
        ],
    );
    for seed in 1..=3 {
        let explore = |filter| {
            scratch.shell(&format!("MORPHCHECK_SEED={seed} MORPHCHECK_SAVE=0 cargo test --lib {filter}"))
        };
        explore("correct::sequences_")
            .expect(0, &["7 passed", "sequences_latest.txt: calls unlike those of the tests"]);
        let found = explore("buggy::sequences_").expect(
            101,
            &[
                "always: self.count == self.items.len()",
                "always: self.counts.len() <= self.size()",
                "after clear: self.count == 0",
                "after cover: self.high >= x",
                "after push: self.items.last() == x",
            ],
        );
        assert!(!found.stdout.contains("todo!"), "{}", found.stdout);
    }
}
