//! A parser for ISO 8601 durations, in which only the seconds may have a fraction.
//!
//! Fault: a fraction is padded to nine digits, but a longer one is not cut to nine. The nanoseconds can then
//! make up a second or more.
//!
//! Least input: a duration of only seconds, with a fraction of ten digits whose first is not zero.

const NANOS_PER_SECOND: u64 = 1_000_000_000;

#[derive(Debug, PartialEq)]
struct Duration {
    /// Years, months, weeks and days.
    date: [u32; 4],
    /// Hours, minutes and seconds.
    time: [u32; 3],
    nanos: u64,
}

#[derive(Debug, PartialEq)]
enum Error {
    NoPrefix,
    Empty,
    BadNumber,
    BadUnit,
    BadFraction,
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn nanos(fraction: &str) -> Result<u64, Error> {
    if !is_digits(fraction) {
        return Err(Error::BadFraction);
    }
    let padded = if crate::is_buggy() { format!("{fraction:0<9}") } else { format!("{fraction:0<9.9}") };
    padded.parse().map_err(|_| Error::BadFraction)
}

/// Reads numbers whose units come in the order of `units`, and gives the nanoseconds with them.
fn section<const N: usize>(mut text: &str, units: [char; N]) -> Result<([u32; N], u64), Error> {
    let (mut values, mut below_second) = ([0; N], 0);
    for (value, unit) in values.iter_mut().zip(units) {
        let after = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c == ',');
        let Some(rest) = after.strip_prefix(unit) else { continue };
        let mut number = &text[..text.len() - after.len()];
        if let Some((whole, fraction)) = number.split_once(['.', ',']) {
            if unit != 'S' {
                return Err(Error::BadFraction);
            }
            (number, below_second) = (whole, nanos(fraction)?);
        }
        *value = number.parse().map_err(|_| Error::BadNumber)?;
        text = rest;
    }
    if text.is_empty() { Ok((values, below_second)) } else { Err(Error::BadUnit) }
}

#[morphcheck::metamorphic(ensures(out.iter().all(|span| span.nanos < NANOS_PER_SECOND)), runtime = false)]
fn parse(text: &str) -> Result<Duration, Error> {
    let body = text.strip_prefix('P').ok_or(Error::NoPrefix)?;
    if body.is_empty() || body.ends_with('T') {
        return Err(Error::Empty);
    }
    let (date, time) = body.split_once('T').unwrap_or((body, ""));
    let (date, _) = section(date, ['Y', 'M', 'W', 'D'])?;
    let (time, nanos) = section(time, ['H', 'M', 'S'])?;
    Ok(Duration { date, time, nanos })
}

#[test]
fn parses_durations() {
    assert_eq!(parse("P3Y6M4DT12H30M5S"), Ok(Duration { date: [3, 6, 0, 4], time: [12, 30, 5], nanos: 0 }));
    assert_eq!(parse("P2W").unwrap().date, [0, 0, 2, 0]);
    assert_eq!(parse("PT1.25S").unwrap().nanos, NANOS_PER_SECOND / 4);
}

#[test]
fn the_fault_is_real() {
    let text: String = "S0000000001.0TP".chars().rev().collect();
    assert_eq!(parse(&text).unwrap().nanos >= NANOS_PER_SECOND, crate::is_buggy());
}
