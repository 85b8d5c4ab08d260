//! The dates and times of chrono.

use chrono::{
    DateTime, Datelike, FixedOffset, Month, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike, Utc,
    Weekday,
};

use super::calendar::{self, Day, East, Hour, MonthNumber, Sixtieth, Span, Year};
use super::{Nanos, SECOND, TIME_UNITS, Within, ranged};
use crate::draw::Chooser;
use crate::input::number_types::{NoNumbers, leaves};

from_parts! {
    impl NaiveDate as Date(year: Year, month: MonthNumber, day: Day) {
        make = Self::from_ymd_opt(year.get()?, month.get()?, day.get()?),
        parts = |date| (Within::of(date.year()), Within::of(date.month()), Within::of(date.day())),
        code = "chrono::NaiveDate::from_ymd_opt({year}, {month}, {day}).unwrap()",
        draw = calendar::draw_date,
    }
    impl NaiveTime as Time(hour: Hour, minute: Sixtieth, second: Sixtieth, nanos: Nanos) {
        make = Self::from_hms_nano_opt(hour.get()?, minute.get()?, second.get()?, nanos.get()?),
        parts = |time| (Within::of(time.hour()), Within::of(time.minute()), Within::of(time.second()), Within::of(time.nanosecond())),
        code = "chrono::NaiveTime::from_hms_nano_opt({hour}, {minute}, {second}, {nanos}).unwrap()",
        draw = calendar::draw_time,
    }
    impl NaiveDateTime as DateTime(date: NaiveDate, time: NaiveTime) {
        make = Some(date.and_time(time)),
        parts = |at| (at.date(), at.time()),
        code = "{date}.and_time({time})",
    }
    impl DateTime<Utc> as DateTime(date: NaiveDate, time: NaiveTime) {
        make = Some(date.and_time(time).and_utc()),
        parts = |at| (at.date_naive(), at.time()),
        code = "{date}.and_time({time}).and_utc()",
    }
    impl FixedOffset as Offset(seconds: East) {
        make = Self::east_opt(seconds.get()?),
        parts = |offset| (Within::of(offset.local_minus_utc()),),
        code = "chrono::FixedOffset::east_opt({seconds}).unwrap()",
        draw = |chooser| (calendar::draw_offset(chooser),),
    }
    impl DateTime<FixedOffset> as DateTime(date: NaiveDate, time: NaiveTime, offset: FixedOffset) {
        make = date.and_time(time).and_local_timezone(offset).single(),
        parts = |at| {
            let local = at.naive_utc().checked_add_offset(*at.offset())?;
            (local.date(), local.time(), *at.offset())
        },
        code = "{date}.and_time({time}).and_local_timezone({offset}).unwrap()",
    }
    impl TimeDelta as Duration(secs: Span, nanos: Nanos) {
        make = Self::new(secs.0, nanos.get()?),
        parts = |delta| calendar::span_parts(nanos_in(*delta))?,
        code = "chrono::TimeDelta::new({secs}, {nanos}).unwrap()",
        draw = calendar::draw_span,
    }
    impl Weekday as Weekday(from_monday: Within<0, 6>) {
        make = from_monday.get::<u8>()?.try_into().ok(),
        parts = |day| (Within::of(day.num_days_from_monday()),),
        code = "chrono::Weekday::try_from({from_monday}_u8).unwrap()",
    }
    impl Month as Month(number: MonthNumber) {
        make = number.get::<u8>()?.try_into().ok(),
        parts = |month| (Within::of(month.number_from_month()),),
        code = "chrono::Month::try_from({number}_u8).unwrap()",
    }
}

fn nanos_in(delta: TimeDelta) -> i128 {
    i128::from(delta.num_seconds()) * SECOND + i128::from(delta.subsec_nanos())
}

fn delta(nanos: i128) -> Option<TimeDelta> {
    calendar::span_parts(nanos).and_then(|(secs, nanos)| TimeDelta::new(secs.0, nanos.get()?))
}

const EPOCH: DateTime<Utc> = DateTime::UNIX_EPOCH;

ranged! {
    NaiveDate: |date| date.num_days_from_ce().into(), |n| Self::from_num_days_from_ce_opt(n.try_into().ok()?), &[1];
    NaiveTime: |time| nanos_in(*time - Self::MIN), |n| Some(Self::MIN + delta(n)?), TIME_UNITS;
    NaiveDateTime: |at| nanos_in(at.and_utc() - EPOCH), |n| EPOCH.naive_utc().checked_add_signed(delta(n)?), TIME_UNITS;
    DateTime<Utc>: |at| nanos_in(*at - EPOCH), |n| EPOCH.checked_add_signed(delta(n)?), TIME_UNITS;
    TimeDelta: |delta| nanos_in(*delta), delta, TIME_UNITS;
}

leaves!(NoNumbers: NaiveDate, NaiveTime, NaiveDateTime, DateTime<Utc>, DateTime<FixedOffset>, FixedOffset, TimeDelta, Weekday, Month);
