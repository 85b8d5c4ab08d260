//! Ranges bind real calls and their follow-ups.

use std::f64::consts::FRAC_PI_2;

use morphcheck::Unchecked::{OutsideDomain, RuledOut};
use morphcheck::metamorphic;

use crate::{expect, violations};

crate::programs!(literal_ends earlier_arguments constants items_of_tests a_violation_within_its_range);

#[metamorphic(x in -1.0..1.5, additive(x, 0.5) => >= out)]
fn sine(x: f64) -> f64 {
    x.sin()
}

fn literal_ends() {
    // The follow-up of 1.4 lies beyond the peak.
    assert!([3.0, f64::NAN, 1.4, 0.0].map(sine)[0] > 0.14);
    expect("sine", 1, &[(OutsideDomain, 2), (RuledOut, 1)]);
}

#[metamorphic(at in 0..xs.len(), count in 1..=(xs.len() - at).min(u8::MAX as usize), ensures(out.is_some()))]
fn window(xs: &[u8], at: usize, count: usize) -> Option<&[u8]> {
    xs.get(at..at + count)
}

fn earlier_arguments() {
    assert_eq!(
        [(2, 1), (1, 2), (1, 1)].map(|(at, count)| window(&[1, 2], at, count).is_some()),
        [false, false, true]
    );
    expect("window", 1, &[(OutsideDomain, 2)]);
}

const TURNS: u8 = 1;

#[metamorphic(x in -FRAC_PI_2..FRAC_PI_2 * 1.0, turns in 0..=TURNS as u32, ensures(out >= 0.0))]
fn cosine(x: f64, turns: u32) -> f64 {
    x.cos() - f64::from(turns / 2)
}

fn constants() {
    assert!(cosine(3.0, 0) < 0.0 && cosine(1.0, 2) < 0.0 && cosine(1.0, 1) > 0.0);
    expect("cosine", 1, &[(OutsideDomain, 2)]);
}

#[cfg(test)]
const FEW: u8 = 3;

#[cfg(test)]
fn few() -> u8 {
    FEW
}

#[metamorphic(a in 0..FEW - 1, b in 0..few(), c in 0..5, ensures(out >= a))]
fn largest(a: u8, b: u8, c: u8) -> u8 {
    a.max(b).max(c)
}

/// Such a range compiles in every build, and binds nothing where it does not exist.
fn items_of_tests() {
    assert_eq!([largest(9, 9, 1), largest(1, 1, 9)], [9, 9]);
    expect("largest", 1, &[(OutsideDomain, 1)]);
}

#[metamorphic(n in 10..100, additive(n, 1) => >= out)]
fn last_digit(n: u32) -> u32 {
    n % 10
}

fn a_violation_within_its_range() {
    let message = std::iter::repeat_with(|| (last_digit(79), violations().pop()).1).flatten().next().unwrap();
    assert!(message.contains("last_digit(19)") && message.contains("real call last_digit(79)"), "{message}");
}
