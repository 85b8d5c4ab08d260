//! The parts of dates and times, and their edges, which chrono, jiff and time share.

use super::{Nanos, Within, draw_nanos};
use crate::draw::Chooser;
use crate::input::Drawable;

/// Sums and differences of such dates stay within what each crate can hold, also in nanoseconds.
pub(super) type Year = Within<1900, 2199>;
pub(super) type MonthNumber = Within<1, 12>;
pub(super) type Day = Within<1, 31>;
pub(super) type Hour = Within<0, 23>;
pub(super) type Sixtieth = Within<0, 59>;
/// In seconds east of Greenwich.
pub(super) type East = Within<-43_200, 50_400>;
/// The whole seconds of a duration, up to about 95 years.
pub(super) type Span = Within<-3_000_000_000, 3_000_000_000>;

/// Leap days, the centuries that have none, the epoch, the end of 32-bit time, ISO weeks that belong to another year, and
/// the days on which clocks change in America and Europe.
const EDGES: [[i64; 3]; 14] = [
    [2024, 2, 29],
    [2020, 2, 29],
    [2000, 2, 29],
    [1900, 2, 28],
    [2100, 2, 28],
    [1970, 1, 1],
    [1969, 12, 31],
    [2038, 1, 19],
    [2021, 1, 3],
    [2024, 12, 30],
    [2024, 3, 10],
    [2024, 3, 31],
    [2024, 10, 27],
    [2024, 11, 3],
];

fn days_in(year: i64, month: i64) -> i64 {
    match month {
        2 => 28 + i64::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

pub(super) fn draw_date(chooser: &mut Chooser) -> (Year, MonthNumber, Day) {
    chooser.note_limit("a date lies in the years 1900 to 2199");
    let (mut year, mut month, mut day) =
        (Year::draw(chooser).0, MonthNumber::draw(chooser).0, Day::draw(chooser).0);
    if chooser.sometimes(1) {
        // The dates of a case often lie near one edge, and so near each other.
        let edge = EDGES[(chooser.theme.shared >> 20) as usize % EDGES.len()];
        match chooser.below(8) {
            1 | 2 => year = edge[0],
            3 | 4 => (year, month) = (edge[0], edge[1]),
            5 => [year, month, day] = edge,
            6 => day = 31,
            _ => {}
        }
        day = day.min(days_in(year, month));
    }
    (Within(year), Within(month), Within(day))
}

pub(super) fn draw_time(chooser: &mut Chooser) -> (Hour, Sixtieth, Sixtieth, Nanos) {
    let any = (Hour::draw(chooser), Sixtieth::draw(chooser), Sixtieth::draw(chooser), draw_nanos(chooser));
    let at = |hour, rest, nanos| (Within(hour), Within(rest), Within(rest), Within(nanos));
    chooser.favour(
        &[
            at(0, 0, 0),
            any,
            any,
            any,
            at(any.0.0, 0, 0),
            at(12, 0, 0),
            at(23, 59, 0),
            at(23, 59, 999_999_999),
        ],
        1,
    )
}

/// Whole hours, India and Nepal, and the two sides of the date line.
pub(super) fn draw_offset(chooser: &mut Chooser) -> East {
    chooser.note_limit("an offset from UTC is whole quarters of an hour, from -12 to +14 hours");
    let quarters = Within::<-48, 56>::draw(chooser).0;
    Within(900 * chooser.favour(&[0, quarters, quarters / 4 * 4, quarters / 4 * 4, 22, 23, -48, 56], 1))
}

/// Whole seconds, minutes, hours or days, and a fraction that is to be added.
pub(super) fn draw_span(chooser: &mut Chooser) -> (Span, Nanos) {
    chooser.note_limit("a signed duration is at most 95 years long");
    if chooser.sometimes(1) {
        (
            Within(i64::from(i16::draw(chooser)) * chooser.favour(&[1, 1, 60, 3600, 86_400], 0)),
            draw_nanos(chooser),
        )
    } else {
        (Span::draw(chooser), Nanos::draw(chooser))
    }
}

/// The parts of a duration of this many nanoseconds.
pub(super) fn span_parts(nanos: i128) -> Option<(Span, Nanos)> {
    Some((
        Within(nanos.div_euclid(super::SECOND).try_into().ok()?),
        Within(nanos.rem_euclid(super::SECOND) as i64),
    ))
}
