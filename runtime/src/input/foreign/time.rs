//! The dates and times of the crate `time`.

use time::{Date, Duration, Month, OffsetDateTime, PrimitiveDateTime, Time, UtcDateTime, UtcOffset, Weekday};

use super::calendar::{self, Day, East, Hour, MonthNumber, Sixtieth, Span, Year};
use super::{Nanos, TIME_UNITS, Within, ranged};
use crate::draw::Chooser;
use crate::input::number_types::{NoNumbers, leaves};

from_parts! {
    impl Date as Date(year: Year, month: MonthNumber, day: Day) {
        make = Self::from_calendar_date(year.get()?, month.get::<u8>()?.try_into().ok()?, day.get()?).ok(),
        parts = |date| (Within::of(date.year()), Within::of(u8::from(date.month())), Within::of(date.day())),
        code = "time::Date::from_calendar_date({year}, {month}_u8.try_into().unwrap(), {day}).unwrap()",
        draw = calendar::draw_date,
    }
    impl Time as Time(hour: Hour, minute: Sixtieth, second: Sixtieth, nanos: Nanos) {
        make = Self::from_hms_nano(hour.get()?, minute.get()?, second.get()?, nanos.get()?).ok(),
        parts = |time| (Within::of(time.hour()), Within::of(time.minute()), Within::of(time.second()), Within::of(time.nanosecond())),
        code = "time::Time::from_hms_nano({hour}, {minute}, {second}, {nanos}).unwrap()",
        draw = calendar::draw_time,
    }
    impl PrimitiveDateTime as DateTime(date: Date, time: Time) {
        make = Some(date.with_time(time)),
        parts = |at| (at.date(), at.time()),
        code = "{date}.with_time({time})",
    }
    impl UtcDateTime as DateTime(date: Date, time: Time) {
        make = Some(Self::new(date, time)),
        parts = |at| (at.date(), at.time()),
        code = "time::UtcDateTime::new({date}, {time})",
    }
    impl UtcOffset as Offset(seconds: East) {
        make = Self::from_whole_seconds(seconds.get()?).ok(),
        parts = |offset| (Within::of(offset.whole_seconds()),),
        code = "time::UtcOffset::from_whole_seconds({seconds}).unwrap()",
        draw = |chooser| (calendar::draw_offset(chooser),),
    }
    impl OffsetDateTime as DateTime(date: Date, time: Time, offset: UtcOffset) {
        make = Some(date.with_time(time).assume_offset(offset)),
        parts = |at| (at.date(), at.time(), at.offset()),
        code = "{date}.with_time({time}).assume_offset({offset})",
    }
    impl Duration as Duration(secs: Span, nanos: Nanos) {
        make = Some(Self::new(secs.0, nanos.get()?)),
        parts = |duration| calendar::span_parts(duration.whole_nanoseconds())?,
        code = "time::Duration::new({secs}, {nanos})",
        draw = calendar::draw_span,
    }
    impl Weekday as Weekday(from_monday: Within<0, 6>) {
        make = Some(Self::Monday.nth_next(from_monday.get()?)),
        parts = |day| (Within::of(day.number_days_from_monday()),),
        code = "time::Weekday::Monday.nth_next({from_monday})",
    }
    impl Month as Month(number: MonthNumber) {
        make = number.get::<u8>()?.try_into().ok(),
        parts = |month| (Within::of(u8::from(*month)),),
        code = "time::Month::try_from({number}_u8).unwrap()",
    }
}

fn duration(nanos: i128) -> Option<Duration> {
    calendar::span_parts(nanos).and_then(|(secs, nanos)| Some(Duration::new(secs.0, nanos.get()?)))
}

ranged! {
    Date: |date| date.to_julian_day().into(), |n| Self::from_julian_day(n.try_into().ok()?).ok(), &[1];
    Time: |time| (*time - Self::MIDNIGHT).whole_nanoseconds(), |n| Some(Self::MIDNIGHT + duration(n)?), TIME_UNITS;
    OffsetDateTime: |at| at.unix_timestamp_nanos(), |n| Self::from_unix_timestamp_nanos(n).ok(), TIME_UNITS;
    UtcDateTime: |at| at.unix_timestamp_nanos(), |n| Self::from_unix_timestamp_nanos(n).ok(), TIME_UNITS;
    Duration: |duration| duration.whole_nanoseconds(), duration, TIME_UNITS;
}

leaves!(NoNumbers: Date, Time, PrimitiveDateTime, UtcDateTime, OffsetDateTime, UtcOffset, Duration, Weekday, Month);
