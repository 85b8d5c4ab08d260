//! A parser for ranges of versions: comparators between commas, all of which must hold.
//!
//! Fault: the operator for "at most" fills a partial version with zeros, so it leaves out the later
//! releases that the partial version stands for.
//!
//! Least input: that operator, and then a major number alone.

type Version = [u64; 3];

/// The versions from `low` up to `high`, which is left out.
#[derive(Debug, PartialEq)]
struct Interval {
    low: Version,
    high: Version,
}

/// Above every version, as their numbers have 32 bits.
const UNBOUNDED: Version = [u64::MAX; 3];

/// An operator comes before any that is a prefix of it.
const OPERATORS: [&str; 7] = [">=", "<=", ">", "<", "=", "^", "~"];

fn split_operator(text: &str) -> (&str, &str) {
    let text = text.trim();
    let split = OPERATORS.into_iter().find_map(|operator| Some((operator, text.strip_prefix(operator)?)));
    split.unwrap_or(("=", text))
}

/// A version filled with zeros, and the place of its last given number.
fn partial(text: &str) -> Option<(Version, usize)> {
    let (mut version, mut last) = ([0; 3], 0);
    for (place, part) in text.trim().split('.').enumerate() {
        let number: u32 = part.parse().ok().filter(|_| !part.starts_with('+'))?;
        *version.get_mut(place)? = number.into();
        last = place;
    }
    Some((version, last))
}

fn bump(mut version: Version, place: usize) -> Version {
    version[place] += 1;
    version[place + 1..].fill(0);
    version
}

fn comparator(text: &str) -> Option<Interval> {
    let (operator, rest) = split_operator(text);
    let (version, last) = partial(rest)?;
    let (low, high) = match operator {
        ">=" => (version, UNBOUNDED),
        ">" => (bump(version, last), UNBOUNDED),
        "<=" => ([0; 3], bump(version, if crate::is_buggy() { 2 } else { last })),
        "<" => ([0; 3], version),
        "^" => (version, bump(version, version.iter().position(|number| *number != 0).unwrap_or(last))),
        "~" => (version, bump(version, last.min(1))),
        _ => (version, bump(version, last)),
    };
    Some(Interval { low, high })
}

/// Whether each strict comparator admits none of the versions that it names, and each other one admits all.
fn respects_named_versions(intervals: &[Interval], text: &str) -> bool {
    intervals.iter().zip(text.split(',').map(split_operator)).all(|(interval, (operator, rest))| {
        comparator(rest).is_some_and(|named| match operator {
            "<" | ">" => interval.high <= named.low || named.high <= interval.low,
            _ => interval.low <= named.low && named.high <= interval.high,
        })
    })
}

#[morphcheck::metamorphic(
    ensures(out.iter().all(|intervals| respects_named_versions(intervals, text))),
    runtime = false,
)]
fn parse(text: &str) -> Option<Vec<Interval>> {
    text.split(',').map(comparator).collect()
}

#[test]
fn parses_ranges() {
    assert_eq!(parse("^1.2.3").unwrap(), [Interval { low: [1, 2, 3], high: [2, 0, 0] }]);
    assert_eq!(parse("~0.4").unwrap(), [Interval { low: [0, 4, 0], high: [0, 5, 0] }]);
    assert_eq!(parse(">=1.4.0, <2.0.0").unwrap()[1].high, [2, 0, 0]);
}

#[test]
fn the_fault_is_real() {
    let text: String = "7=<".chars().rev().collect();
    assert_eq!(!respects_named_versions(&parse(&text).unwrap(), &text), crate::is_buggy());
}
