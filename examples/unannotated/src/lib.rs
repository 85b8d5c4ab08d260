//! A library with two bugs, no annotations, and no dependency on morphcheck.
//!
//! `cargo morphcheck auto --package unannotated --time 5` finds both.

use std::fmt;
use std::str::FromStr;

/// A time of day, to the minute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(u16);

impl Time {
    /// `None` unless there is such a time.
    pub fn new(hour: u8, minute: u8) -> Option<Self> {
        (hour < 24 && minute < 60).then(|| Self(u16::from(hour) * 60 + u16::from(minute)))
    }

    /// The time so many minutes later, which may be on the next day.
    #[must_use]
    pub fn later(self, minutes: u8) -> Self {
        let sum = self.0 + u16::from(minutes);
        // Bug: midnight comes out as 24:00.
        Self(if sum > 24 * 60 { sum - 24 * 60 } else { sum })
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:02}{:02}", self.0 / 60, self.0 % 60)
    }
}

/// Reads four digits, such as `"0930"` or `"2359"`.
impl FromStr for Time {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.len() != 4 {
            return Err("a time has four digits");
        }
        // Bug: the middle of four bytes may be inside a char.
        let (hour, minute) = (text[..2].parse().ok(), text[2..].parse().ok());
        hour.zip(minute).and_then(|(hour, minute)| Self::new(hour, minute)).ok_or("there is no such time")
    }
}
