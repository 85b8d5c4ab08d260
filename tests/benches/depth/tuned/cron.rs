//! A parser for the five fields of a cron schedule.
//!
//! Fault: a stepped range counts its steps from the field's least value, not from its own start. A short
//! range can then select nothing, and the schedule never fires.
//!
//! Least input: five fields, one of which is a range from one to one in steps of two, in a field that
//! starts at zero.

use std::collections::BTreeSet;

/// The least and greatest minute, hour, day of the month, month and day of the week.
const LIMITS: [(u8, u8); 5] = [(0, 59), (0, 23), (1, 31), (1, 12), (0, 6)];

#[derive(Debug, PartialEq)]
struct Schedule {
    fields: Vec<BTreeSet<u8>>,
}

#[derive(Debug, PartialEq)]
enum Error {
    FieldCount(usize),
    BadNumber,
    OutOfRange,
    BadStep,
}

impl Schedule {
    fn is_valid(&self) -> bool {
        self.fields.iter().zip(LIMITS).all(|(values, (min, max))| {
            !values.is_empty() && values.iter().all(|value| (min..=max).contains(value))
        })
    }
}

fn number(text: &str) -> Result<u8, Error> {
    text.parse().ok().filter(|_| !text.starts_with('+')).ok_or(Error::BadNumber)
}

fn field(text: &str, (min, max): (u8, u8)) -> Result<BTreeSet<u8>, Error> {
    let mut values = BTreeSet::new();
    for item in text.split(',') {
        let (range, step) = match item.split_once('/') {
            Some((range, step)) => (range, Some(number(step)?)),
            None => (item, None),
        };
        let (start, end) = match range.split_once('-') {
            Some((start, end)) => (number(start)?, number(end)?),
            None if range == "*" => (min, max),
            None if step.is_some() => return Err(Error::BadStep),
            None => number(range).map(|value| (value, value))?,
        };
        if start < min || end < start || max < end {
            return Err(Error::OutOfRange);
        }
        let step = step.unwrap_or(1);
        if step == 0 {
            return Err(Error::BadStep);
        }
        let origin = if crate::is_buggy() { min } else { start };
        values.extend((start..=end).filter(|value| (value - origin) % step == 0));
    }
    Ok(values)
}

#[morphcheck::metamorphic(ensures(out.iter().all(Schedule::is_valid)), runtime = false)]
fn parse(text: &str) -> Result<Schedule, Error> {
    let words: Vec<&str> = text.split_whitespace().collect();
    if words.len() != LIMITS.len() {
        return Err(Error::FieldCount(words.len()));
    }
    let fields = words.into_iter().zip(LIMITS).map(|(word, limits)| field(word, limits));
    Ok(Schedule { fields: fields.collect::<Result<_, _>>()? })
}

#[test]
fn parses_schedules() {
    assert_eq!(parse("*/15 9-17 * * 1-5").unwrap().fields[0], [0, 15, 30, 45].into());
    assert_eq!(parse("30 0-12/4 1,15 * *").unwrap().fields[1], [0, 4, 8, 12].into());
}

#[test]
fn the_fault_is_real() {
    let text: String = "* * * * 2/1-1".chars().rev().collect();
    assert_eq!(!parse(&text).unwrap().is_valid(), crate::is_buggy());
}
