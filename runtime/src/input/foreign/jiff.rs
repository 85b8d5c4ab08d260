//! The dates and times of jiff.

use jiff::civil::{Date, DateTime, Time, Weekday};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use super::calendar::{self, Day, East, Hour, MonthNumber, Sixtieth, Span, Year};
use super::{Nanos, TIME_UNITS, Within, ranged};
use crate::draw::Chooser;
use crate::input::number_types::{NoNumbers, leaves};

/// The rules of UTC, New York, Berlin, Kolkata and Sydney. Unlike their names, they need no database.
const ZONES: [&str; 5] = [
    "UTC0",
    "EST5EDT,M3.2.0,M11.1.0",
    "CET-1CEST,M3.5.0,M10.5.0/3",
    "IST-5:30",
    "AEST-10AEDT,M10.1.0,M4.1.0/3",
];

from_parts! {
    impl Date as Date(year: Year, month: MonthNumber, day: Day) {
        make = Self::new(year.get()?, month.get()?, day.get()?).ok(),
        parts = |date| (Within::of(date.year()), Within::of(date.month()), Within::of(date.day())),
        code = "jiff::civil::date({year}, {month}, {day})",
        draw = calendar::draw_date,
    }
    impl Time as Time(hour: Hour, minute: Sixtieth, second: Sixtieth, nanos: Nanos) {
        make = Self::new(hour.get()?, minute.get()?, second.get()?, nanos.get()?).ok(),
        parts = |time| (Within::of(time.hour()), Within::of(time.minute()), Within::of(time.second()), Within::of(time.subsec_nanosecond())),
        code = "jiff::civil::time({hour}, {minute}, {second}, {nanos})",
        draw = calendar::draw_time,
    }
    impl DateTime as DateTime(date: Date, time: Time) {
        make = Some(date.to_datetime(time)),
        parts = |at| (at.date(), at.time()),
        code = "{date}.to_datetime({time})",
    }
    impl Timestamp as Timestamp(utc: DateTime) {
        make = Offset::UTC.to_timestamp(utc).ok(),
        parts = |at| (Offset::UTC.to_datetime(*at),),
        code = "jiff::tz::Offset::UTC.to_timestamp({utc}).unwrap()",
    }
    impl Offset as Offset(seconds: East) {
        make = Self::from_seconds(seconds.get()?).ok(),
        parts = |offset| (Within::of(offset.seconds()),),
        code = "jiff::tz::Offset::from_seconds({seconds}).unwrap()",
        draw = |chooser| (calendar::draw_offset(chooser),),
    }
    impl TimeZone as TimeZone(posix: String) {
        make = Self::posix(&posix).ok().filter(|_| ZONES.contains(&&*posix)),
        parts = |zone| (ZONES.into_iter().find(|rules| Self::posix(rules).is_ok_and(|known| known == *zone))?.to_owned(),),
        code = "jiff::tz::TimeZone::posix(&{posix}).unwrap()",
        draw = |chooser| {
            chooser.note_limit("a time zone is one of five");
            (ZONES[chooser.below(ZONES.len())].to_owned(),)
        },
    }
    impl ZonedDateTime as Zoned(at: Timestamp, zone: TimeZone) {
        make = Some(Self::new(at, zone)),
        parts = |zoned| (zoned.timestamp(), zoned.time_zone().clone()),
        code = "jiff::ZonedDateTime::new({at}, {zone})",
    }
    impl SignedDuration as Duration(secs: Span, nanos: Nanos) {
        make = Some(Self::new(secs.0, nanos.get()?)),
        parts = |duration| calendar::span_parts(duration.as_nanos())?,
        code = "jiff::SignedDuration::new({secs}, {nanos})",
        draw = calendar::draw_span,
    }
    impl Weekday as Weekday(from_monday: Within<0, 6>) {
        make = Self::from_monday_zero_offset(from_monday.get()?).ok(),
        parts = |day| (Within::of(day.to_monday_zero_offset()),),
        code = "jiff::civil::Weekday::from_monday_zero_offset({from_monday}).unwrap()",
    }
}

fn duration(nanos: i128) -> Option<SignedDuration> {
    calendar::span_parts(nanos).and_then(|(secs, nanos)| Some(SignedDuration::new(secs.0, nanos.get()?)))
}

ranged! {
    Date: |date| (date.duration_since(Self::ZERO).as_hours() / 24).into(),
        |n| Self::ZERO.checked_add(duration(n * 86_400 * super::SECOND)?).ok(), &[1];
    DateTime: |at| at.duration_since(Self::ZERO).as_nanos(), |n| Self::ZERO.checked_add(duration(n)?).ok(), TIME_UNITS;
    Timestamp: |at| at.as_nanosecond(), |n| Self::from_nanosecond(n).ok(), TIME_UNITS;
    SignedDuration: SignedDuration::as_nanos, duration, TIME_UNITS;
}

leaves!(NoNumbers: Date, Time, DateTime, Timestamp, Offset, TimeZone, ZonedDateTime, SignedDuration, Weekday);
