//! A parser for the timestamps of RFC 3339.
//!
//! Fault: the sign of an offset is applied to its hours alone, so its minutes always count eastwards.
//!
//! Least input: a whole timestamp with an offset west of Greenwich that is not a whole number of hours.

use std::ops::RangeInclusive;

#[derive(Debug, PartialEq)]
struct Timestamp {
    date: [i32; 3],
    time: [i32; 3],
    nanosecond: u32,
    /// Minutes east of Greenwich.
    offset: i32,
}

impl Timestamp {
    fn has_the_offset_of(&self, text: &str) -> bool {
        if text.ends_with(['Z', 'z']) {
            return self.offset == 0;
        }
        let (sign, minutes) = (if self.offset < 0 { '-' } else { '+' }, self.offset.abs());
        let digits = format!("{:02}:{:02}", minutes / 60, minutes % 60);
        text.strip_suffix(&digits).is_some_and(|rest| minutes == 0 || rest.ends_with(sign))
    }
}

/// Takes a number of `width` digits, and then one of `separators` if any are given.
fn field(rest: &mut &str, width: usize, range: RangeInclusive<i32>, separators: &[char]) -> Option<i32> {
    let (digits, after) = rest.split_at_checked(width)?;
    *rest = if separators.is_empty() { after } else { after.strip_prefix(separators)? };
    digits.parse().ok().filter(|value| range.contains(value) && !digits.starts_with(['+', '-']))
}

fn days_in(year: i32, month: i32) -> i32 {
    match month {
        2 => 28 + i32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// Takes the fraction of a second, if there is one. Digits after the ninth are dropped.
fn fraction(rest: &mut &str) -> Option<u32> {
    let Some(after) = rest.strip_prefix('.') else { return Some(0) };
    let digits;
    (digits, *rest) = after.split_at(after.bytes().take_while(u8::is_ascii_digit).count());
    format!("{digits:0<9.9}").parse().ok().filter(|_| !digits.is_empty())
}

fn offset(text: &str) -> Option<i32> {
    let (sign, mut rest) = match text.split_at_checked(1)? {
        ("Z" | "z", "") => return Some(0),
        ("+", rest) => (1, rest),
        ("-", rest) => (-1, rest),
        _ => return None,
    };
    let (hours, minutes) = (field(&mut rest, 2, 0..=23, &[':'])?, field(&mut rest, 2, 0..=59, &[])?);
    let total = if crate::is_buggy() { sign * hours * 60 + minutes } else { sign * (hours * 60 + minutes) };
    rest.is_empty().then_some(total)
}

#[morphcheck::metamorphic(ensures(out.iter().all(|stamp| stamp.has_the_offset_of(text))), runtime = false)]
fn parse(text: &str) -> Option<Timestamp> {
    let mut rest = text;
    let year = field(&mut rest, 4, 0..=9999, &['-'])?;
    let month = field(&mut rest, 2, 1..=12, &['-'])?;
    let day = field(&mut rest, 2, 1..=days_in(year, month), &['T', 't'])?;
    let hour = field(&mut rest, 2, 0..=23, &[':'])?;
    let minute = field(&mut rest, 2, 0..=59, &[':'])?;
    // Any minute may have a leap second, as there is no table of them here.
    let second = field(&mut rest, 2, 0..=60, &[])?;
    let nanosecond = fraction(&mut rest)?;
    Some(Timestamp {
        date: [year, month, day],
        time: [hour, minute, second],
        nanosecond,
        offset: offset(rest)?,
    })
}

#[test]
fn parses_timestamps() {
    assert_eq!(parse("1985-04-12T23:20:50.52Z").unwrap().nanosecond, 520_000_000);
    assert_eq!(parse("1996-12-19T16:39:57-08:00").unwrap().offset, -480);
}

#[test]
fn the_fault_is_real() {
    let text: String = "03:30-00:00:00T10-10-1002".chars().rev().collect();
    assert_eq!(!parse(&text).unwrap().has_the_offset_of(&text), crate::is_buggy());
}
