//! A parser for the value of an HTTP `Range` header, which sorts the ranges and joins those that meet.
//!
//! Fault: a joined range takes the end of the one that starts later, even if the other reaches further.
//!
//! Least input: the unit and two ranges, one of which lies strictly inside the other.

use std::ops::Range;

/// The size of the resource in bytes.
const LENGTH: u64 = 10_000;

#[derive(Debug, PartialEq)]
enum Error {
    UnknownUnit,
    BadRange,
    BadNumber,
    Unsatisfiable,
}

fn number(text: &str) -> Result<u64, Error> {
    text.parse().ok().filter(|_| !text.starts_with('+')).ok_or(Error::BadNumber)
}

/// The bytes that one item selects, which may be none.
fn item(text: &str) -> Result<Range<u64>, Error> {
    match text.trim_matches([' ', '\t']).split_once('-').ok_or(Error::BadRange)? {
        ("", count) => Ok(LENGTH.saturating_sub(number(count)?)..LENGTH),
        (first, "") => Ok(number(first)?..LENGTH),
        (first, last) => {
            let (first, last) = (number(first)?, number(last)?);
            if first <= last { Ok(first..last.min(LENGTH - 1) + 1) } else { Err(Error::BadRange) }
        }
    }
}

fn requested(header: &str) -> Result<Vec<Range<u64>>, Error> {
    let mut ranges = match header.split_once('=') {
        Some((unit, items)) if unit.eq_ignore_ascii_case("bytes") => {
            items.split(',').map(item).collect::<Result<Vec<_>, _>>()?
        }
        _ => return Err(Error::UnknownUnit),
    };
    ranges.retain(|range| !range.is_empty());
    if ranges.is_empty() { Err(Error::Unsatisfiable) } else { Ok(ranges) }
}

fn serves_all(served: &[Range<u64>], header: &str) -> bool {
    requested(header).iter().flatten().all(|wanted| {
        let at = served.partition_point(|range| range.end < wanted.end);
        served.get(at).is_some_and(|range| range.start <= wanted.start)
    })
}

#[morphcheck::metamorphic(ensures(out.iter().all(|served| serves_all(served, header))), runtime = false)]
fn parse(header: &str) -> Result<Vec<Range<u64>>, Error> {
    let mut ranges = requested(header)?;
    ranges.sort_by_key(|range| (range.start, range.end));
    let mut joined: Vec<Range<u64>> = Vec::new();
    for range in ranges {
        match joined.last_mut() {
            Some(last) if range.start <= last.end => {
                last.end = if crate::is_buggy() { range.end } else { last.end.max(range.end) };
            }
            _ => joined.push(range),
        }
    }
    Ok(joined)
}

#[test]
fn parses_headers() {
    assert_eq!(parse("bytes=0-499, -500").unwrap(), [0..500, 9500..10_000]);
    assert_eq!(parse("bytes=500-700,601-999,9000-").unwrap(), [500..1000, 9000..10_000]);
}

#[test]
fn the_fault_is_real() {
    let header: String = "1-1,-0=setyb".chars().rev().collect();
    assert_eq!(!serves_all(&parse(&header).unwrap(), &header), crate::is_buggy());
}
