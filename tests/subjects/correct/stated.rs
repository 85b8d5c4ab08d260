//! Examples, lists, labels and covers in each of their forms, and code that made-up inputs must not trouble.

use std::path::Path;

use morphcheck::{Input, metamorphic, sequences};

#[derive(Clone, Debug, PartialEq)]
struct Foreign(u8);

#[derive(Clone, Debug, PartialEq, Input)]
struct Order {
    #[input(in one_of(["tea", "rice"]))]
    item: String,
    #[input(in one_of([Foreign(1), Foreign(5)]))]
    size: Foreign,
}

#[metamorphic(
    example(text = "a b", bytes = b"ab", numbers = [1, 2], words = &["x"], path = "none/a"),
    example(numbers = &[7], foreign = Foreign(200), at = 0),
    example((text, bytes) = ("", vec![0])),
    examples(text = ["x", "yz"], numbers = (1..3).map(|n| vec![n; 4])),
    examples((text, at) = [("one", 2), ("three", 4)]),
    foreign from |n: u8| Foreign(n / 2),
    at in 0..=text.len(),
    reversed(numbers),
)]
fn every_form(
    text: &str,
    bytes: &[u8],
    numbers: &[u16],
    words: &[&str],
    path: &Path,
    foreign: Foreign,
    at: usize,
) -> usize {
    text.as_bytes()[at..].len()
        + bytes.len()
        + numbers.len()
        + words.len()
        + path.iter().count()
        + usize::from(foreign.0)
}

#[metamorphic(examples(text = morphcheck::files("fixtures/*.txt"), bytes = morphcheck::files("fixtures/*.txt")), generator = examples, ensures(out))]
fn files_as_text_and_bytes(text: &str, bytes: &[u8]) -> bool {
    text.as_bytes() == bytes && text.contains("format 1")
}

/// The example's index fits only the example's list.
#[metamorphic(example(xs = vec![1; 40], at = 39), requires(!xs.is_empty()), at in proptest::strategy::Just(xs.len().saturating_sub(1)))]
fn an_example_with_a_strategy(xs: &[u8], at: usize) -> u8 {
    xs[at]
}

const SIZES: [u64; 3] = [512, 7, 90_000];

#[metamorphic(
    size in one_of(SIZES),
    unit in one_of(["kB", "MB"]),
    first in one_of(names.to_vec()),
    additive(size, step in one_of([1, 10])) => out + step,
    inclusive(names, name in one_of(["ann", "bo"])),
    ensures(SIZES.contains(&size), unit.ends_with('B'), names.contains(&first), order.item.len() < 5, order.size.0 % 4 == 1),
)]
fn only_listed_values(size: u64, unit: &str, names: &[String], first: String, order: &Order) -> u64 {
    let _ = (unit, names, first, order);
    size
}

mod own_one_of {
    fn one_of(limit: u8) -> impl proptest::strategy::Strategy<Value = u8> {
        0..limit
    }

    #[morphcheck::metamorphic(n in one_of(3), ensures(out < 3))]
    fn keeps_its_meaning(n: u8) -> u8 {
        n
    }
}

#[metamorphic(example in 0..9, cover in 1..3, label: swap(example, label), extremes: invertive(extremes), ensures(cover > 0))]
fn the_new_words_are_still_names(example: u8, label: u8, cover: u8, extremes: i8) -> (u8, u8, u8) {
    (example ^ label, cover, extremes.unsigned_abs())
}

#[metamorphic(
    label(out.len() / 4, xs[0] % 2),
    cover(out.len() > 20 && out.iter().all(|&x| x > 9), 0.05),
    cover(xs.iter().map(|&x| u32::from(x)).sum::<u32>() == 3333),
    permutative(xs),
)]
fn steered(xs: &[u8]) -> Vec<u8> {
    let mut sorted = xs.to_vec();
    sorted.sort_unstable();
    sorted
}

#[metamorphic(cover(flag && n == 200, 0.2))]
fn few_inputs(flag: bool, n: u8) -> bool {
    flag && n > 0
}

/// The package names "Cargo.toml", "subjects/correct" and "https://crates.io/crates".
#[metamorphic(ensures(out))]
fn nothing_outside_is_named(text: &str) -> bool {
    !names_something_outside(text)
}

fn names_something_outside(text: &str) -> bool {
    // A mutant may join the name to a reserved one, as in `crates.ioa.test`, or make it a user's name, as in `crates.io@`.
    let is_real_host = |rest: &str| {
        let host = rest.split(|c: char| "/?#\\\"<>".contains(c) || c.is_whitespace()).next().unwrap();
        !host.contains(".test") && host.rsplit_once('@').is_none_or(|(_, host)| host == "crates.io")
    };
    (text.len() > 8 && text.contains(char::is_alphabetic) && Path::new(text).exists())
        || text.split("://crates.io").skip(1).any(is_real_host)
}

#[metamorphic(example(n = usize::MAX, x = f64::NAN), ensures(out))]
fn mutants_of_an_example_are_everyday(n: usize, x: f64, flag: bool) -> bool {
    let _ = flag;
    (n == usize::MAX && x.is_nan()) || (n <= 8192 && x.abs() < 1e10)
}

#[metamorphic(reversed(xs))]
fn recurses_for_each_element(xs: &[u8]) -> usize {
    let frame = std::hint::black_box([1_u8; 1000]);
    xs.split_first().map_or(0, |(_, rest)| usize::from(frame[0]) + recurses_for_each_element(rest))
}

#[derive(Debug, Default)]
struct Shelf(Vec<String>);

#[sequences(label(self.0.len().min(3)), cover(self.0.len() >= 30, 0.1), extremes)]
impl Shelf {
    #[sequences(examples(title = ["Emma", "Kim"]), label(title.len() > 3), cover(title == "Kim"))]
    fn add(&mut self, title: &str, _weight: f32) {
        self.0.push(title.to_owned());
    }

    #[sequences(end in one_of([0, usize::MAX]), cover(out.is_some() && self.0.is_empty()))]
    fn take(&mut self, end: usize) -> Option<String> {
        (!self.0.is_empty()).then(|| self.0.remove(end.min(self.0.len() - 1)))
    }
}
