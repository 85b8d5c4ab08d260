//! The types of other crates, and those that serde makes. `suite/ecosystem.rs` builds this with every feature.
#![allow(dead_code)]

use morphcheck::{Input, metamorphic, sequences};
use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    AllowAll,
    #[serde(alias = "permit")]
    Allow {
        #[serde(alias = "p")]
        port: u16,
    },
    Deny(u16, String),
    Both(Box<Rule>, Option<Box<Rule>>),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "type")]
pub enum Event {
    Opened { id: u32, by: User },
    Closed { tags: Vec<String>, late: bool },
}

#[derive(Clone, Debug, Deserialize)]
pub struct User {
    name: String,
    age: u8,
}

/// It is neither `Clone` nor `Debug`, and checks its value.
#[derive(Deserialize)]
#[serde(try_from = "u8")]
pub struct Odd(u8);

impl TryFrom<u8> for Odd {
    type Error = &'static str;

    fn try_from(n: u8) -> Result<Self, Self::Error> {
        if n % 2 == 1 { Ok(Self(n)) } else { Err("even") }
    }
}

#[derive(Clone, Debug, Input)]
pub struct Policy {
    rules: Vec<Rule>,
    owner: User,
}

pub type Hasher = std::hash::BuildHasherDefault<std::hash::DefaultHasher>;

pub mod correct {
    use std::collections::BTreeMap;

    use chrono::NaiveDate;
    use ndarray::{Array1, Array2, ArrayRef2, ArrayView1};
    use num_bigint::{BigInt, BigUint};
    use ordered_float::{NotNan, OrderedFloat};
    use rand::RngExt;
    use rust_decimal::Decimal;

    use super::*;

    #[metamorphic(
        permutative(prices),
        additive(prices, c) => out + c * Decimal::from(prices.len()),
        multiplicative(prices, k) => out * k,
        invertive(prices) => -out,
        heuristic(prices, Decimal::ONE) => |new| (new - out).abs() <= prices.len().into(),
    )]
    fn total(prices: &[Decimal]) -> Decimal {
        prices.iter().sum()
    }

    #[metamorphic(multiplicative(a, k) => out * k, invertive(a) => -out, additive(b, c) => out + a * BigInt::from(c))]
    fn product(a: &BigInt, b: BigUint) -> BigInt {
        a * BigInt::from(b)
    }

    #[metamorphic(permutative(xs), multiplicative((xs, floor), 2.0) => out * 2.0)]
    fn largest(xs: &[OrderedFloat<f64>], floor: NotNan<f64>) -> OrderedFloat<f64> {
        xs.iter().copied().fold(OrderedFloat(*floor), Ord::max)
    }

    #[metamorphic(
        permutative(table),
        multiplicative(table, 2.0) => out * 2.0,
        inclusive(table, row) => out + row.sum(),
        exclusive(table, row) => out - row.sum(),
        reversed(table[_]),
        permutative(more),
    )]
    fn sum(table: &Array2<f64>, more: ArrayView1<f64>, _: &ArrayRef2<u8>) -> f64 {
        table.sum() + more.len() as f64 * 0.0
    }

    #[metamorphic(requires(table.ncols() == weights.len() && weights.len() > 2), multiplicative(weights, 2.0) => out * 2.0)]
    fn shapes_fit(table: &Array2<f64>, weights: &Array1<f64>) -> Array1<f64> {
        table.dot(weights)
    }

    #[metamorphic(permutative(bytes), inclusive(small) => out + 1, permutative(set), exclusive(map) => out - 1)]
    fn lengths(
        bytes: bytes::Bytes,
        small: smallvec::SmallVec<[u8; 4]>,
        set: &indexmap::IndexSet<u8, Hasher>,
        map: &serde_json::Map<String, serde_json::Value>,
    ) -> usize {
        bytes.len() + small.len() + set.len() + map.len()
    }

    fn day(year: i32) -> NaiveDate {
        NaiveDate::from_ymd_opt(year, 1, 1).unwrap()
    }

    #[metamorphic(
        a in day(1500)..day(1502),
        b in day(2300)..,
        price in Decimal::ONE..=Decimal::TEN,
        at in jiff::Timestamp::UNIX_EPOCH..jiff::Timestamp::from_second(100).unwrap(),
        date in time::Date::MIN..time::Date::from_ordinal_date(0, 1).unwrap(),
        ensures(out),
    )]
    fn ranges(a: NaiveDate, b: NaiveDate, price: Decimal, at: jiff::Timestamp, date: time::Date) -> bool {
        a >= day(1500)
            && a < day(1502)
            && b >= day(2300)
            && price >= Decimal::ONE
            && at.as_second() < 100
            && date.year() < 0
    }

    #[metamorphic(ensures(out))]
    fn hosts_are_reserved(url: &url::Url) -> bool {
        let host = url.host_str().unwrap();
        host.ends_with(".test")
            || host.ends_with(".invalid")
            || host.starts_with("192.0.2.")
            || host.starts_with("[2001:db8")
    }

    #[metamorphic(requires(!xs.is_empty()), invertive(xs) => -out)]
    fn pick<R: rand::Rng + ?Sized>(xs: &[i32], rng: &mut R) -> i64 {
        xs[rng.random_range(0..xs.len())].into()
    }

    #[metamorphic(
        permutative(rules),
        inclusive(rules, rule) => out + usize::from(rule == Rule::AllowAll),
        noise(rules, Rule::Allow { port: 1 }),
        transform(rule: Rule, rules = [rules, &[rule.clone()]].concat()) => out + usize::from(rule == Rule::AllowAll),
        permutative(policy.rules),
        additive(users[_].age, 1),
        ensures(odd.0 % 2 == 1),
    )]
    fn through_serde(
        rules: &[Rule],
        policy: &Policy,
        users: Vec<User>,
        odd: &Odd,
        _: BTreeMap<Rule, Option<(u8, Odd)>>,
    ) -> usize {
        rules.iter().chain(&policy.rules).filter(|rule| **rule == Rule::AllowAll).count()
            + users.len()
            + usize::from(odd.0)
    }
}

pub mod buggy {
    #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    pub struct Session {
        #[serde(skip)]
        retries: u8,
    }

    #[morphcheck::sequences(laws)]
    impl Session {
        pub fn new(retries: u8) -> Self {
            Self { retries }
        }
    }

    use chrono::{DateTime, Datelike, FixedOffset, NaiveDate};
    use rust_decimal::Decimal;

    use super::*;

    #[metamorphic(permutative(rows))]
    fn last_id_wins(rows: &[(uuid::Uuid, bool)]) -> std::collections::BTreeMap<uuid::Uuid, bool> {
        rows.iter().copied().collect()
    }

    #[metamorphic(ensures(out > day))]
    fn next_month_keeps_the_day(day: NaiveDate) -> NaiveDate {
        day.with_month(day.month() % 12 + 1)
            .unwrap()
            .with_year(day.year() + i32::from(day.month() == 12))
            .unwrap()
    }

    #[metamorphic(ensures(out == at.to_utc().year()))]
    fn year_ignores_the_offset(at: DateTime<FixedOffset>) -> i32 {
        at.year()
    }

    #[metamorphic(ensures(out == (a == b)))]
    fn prices_compare_as_text(a: Decimal, b: Decimal) -> bool {
        a.to_string() == b.to_string()
    }

    #[metamorphic(ensures(out.time() == at.time()))]
    fn a_day_has_24_hours(at: &jiff::ZonedDateTime) -> jiff::ZonedDateTime {
        at + jiff::SignedDuration::from_hours(24)
    }

    #[metamorphic(ensures(out.year() == date.year() + 1))]
    fn anniversary(date: time::Date) -> time::Date {
        date.replace_year(date.year() + 1).unwrap()
    }

    #[metamorphic(ensures(true))]
    fn rows_are_slices(table: &ndarray::Array2<u8>) -> usize {
        table.as_slice().unwrap().len()
    }

    #[metamorphic(ensures(true))]
    fn every_number_is_an_i64(document: &serde_json::Value) -> i64 {
        if document["n"].is_number() { document["n"].as_i64().unwrap() } else { 0 }
    }

    #[metamorphic(permutative(rules))]
    fn first_rule_wins(rules: &[Rule]) -> Option<u16> {
        rules.iter().find_map(|rule| if let Rule::Allow { port } = rule { Some(*port) } else { None })
    }

    #[metamorphic(ensures(out))]
    fn nobody_is_of_age_zero(event: &Event) -> bool {
        !matches!(event, Event::Opened { by: User { age: 0, .. }, .. })
    }

    #[metamorphic(ensures(out))]
    fn a_field_through_serde(policy: Policy) -> bool {
        policy.rules.len() < 2 || policy.owner.age < 3
    }
}

/// Each method panics, so that a test is printed for each type.
#[derive(Default)]
pub struct Printed;

#[sequences]
impl Printed {
    pub fn of_chrono(
        &self,
        at: chrono::DateTime<chrono::FixedOffset>,
        _: (
            chrono::DateTime<chrono::Utc>,
            chrono::NaiveDateTime,
            chrono::TimeDelta,
            chrono::Weekday,
            chrono::Month,
        ),
    ) {
        assert_eq!(at.offset().local_minus_utc(), 0);
    }

    pub fn of_jiff(
        &self,
        at: &jiff::ZonedDateTime,
        _: (jiff::SignedDuration, jiff::tz::Offset, jiff::civil::Weekday),
    ) {
        assert_eq!(at.offset().seconds(), 0);
    }

    pub fn of_time(
        &self,
        at: time::OffsetDateTime,
        _: (time::PrimitiveDateTime, time::UtcDateTime, time::Duration, time::Weekday, time::Month),
    ) {
        assert!(at.offset().is_utc());
    }

    pub fn numbers(
        &self,
        price: rust_decimal::Decimal,
        n: num_bigint::BigInt,
        _: (num_bigint::BigUint, ordered_float::OrderedFloat<f32>, ordered_float::NotNan<f64>, uuid::Uuid),
    ) {
        assert!(price.fract().is_zero() || n.bits() <= 64);
    }

    pub fn containers(
        &self,
        table: ndarray::Array2<i8>,
        _: ndarray::ArrayView1<u8>,
        _: (bytes::Bytes, bytes::BytesMut, smallvec::SmallVec<[u8; 2]>, indexmap::IndexMap<u8, u8, Hasher>),
    ) {
        assert!(table.is_standard_layout());
    }
}

/// Slow to shrink, and a test stops looking for more faults once shrinking has taken long.
#[derive(Default)]
pub struct PrintedDocuments;

#[sequences(cases = 100)]
impl PrintedDocuments {
    #[sequences(weight = 1)]
    pub fn documents(
        &self,
        url: &url::Url,
        value: serde_json::Value,
        _: serde_json::Number,
        rng: &mut impl rand::Rng,
    ) {
        assert!(
            url.query().is_none()
                || value.as_object().is_none_or(|map| map.is_empty())
                || rng.next_u32() % 2 == 0
        );
    }
}

#[derive(Default)]
pub struct PrintedRules;

#[sequences(cases = 100)]
impl PrintedRules {
    pub fn by_serde(&self, rules: &[Rule], event: Event, policy: Policy, odd: Odd) {
        assert!(
            rules.is_empty()
                || matches!(event, Event::Closed { .. })
                || policy.owner.name.is_empty()
                || odd.0 < 3
        );
    }
}
