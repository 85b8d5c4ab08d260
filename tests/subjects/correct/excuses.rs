//! Correct code that needs an excuse. `suite/excuses.rs` checks that it gets no warning either.

use std::collections::HashMap;
use std::fmt;

use morphcheck::{close, metamorphic, sequences};

#[metamorphic(requires(!xs.is_empty()), permutative(xs), additive(xs, c) => out + c)]
fn mean_through_f32(xs: &[f64]) -> f64 {
    f64::from(xs.iter().map(|&x| x as f32).sum::<f32>()) / xs.len() as f64
}

#[metamorphic(permutative(xs))]
fn integers_through_f32(xs: &[i16]) -> f64 {
    xs.iter().map(|&x| f32::from(x) / 7.0).sum::<f32>().into()
}

#[metamorphic(permutative(xs), multiplicative(xs, k) => out * k as f32)]
fn f32_of_f64s(xs: &[f64]) -> f32 {
    xs.iter().map(|&x| x as f32).sum()
}

#[derive(PartialEq)]
struct Phasor<T>(T, T);

impl<T: fmt::Display> fmt::Debug for Phasor<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}V{:+}j", self.0, self.1)
    }
}

#[metamorphic(permutative(parts))]
fn phasor(parts: &[(f64, f64)]) -> Phasor<f64> {
    Phasor(parts.iter().map(|part| part.0).sum(), parts.iter().map(|part| part.1).sum())
}

/// Its large products print as whole numbers.
#[metamorphic(permutative(parts))]
fn gain(parts: [(f64, f64); 4]) -> Phasor<f64> {
    Phasor(parts.iter().map(|part| part.0 * 1e3).product(), parts.iter().map(|part| part.1).product())
}

#[derive(PartialEq)]
struct Length(f32);

impl fmt::Debug for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}km", self.0)
    }
}

#[metamorphic(permutative(legs))]
fn length(legs: &[f32]) -> Length {
    Length(legs.iter().sum())
}

#[metamorphic(permutative(miles))]
fn length_from_integers(miles: &[u8]) -> Length {
    Length(miles.iter().map(|&miles| f32::from(miles) / 621.37).sum())
}

#[metamorphic(swap(a, b))]
fn dot_in_hash_order(a: &HashMap<u8, f32>, b: &HashMap<u8, f32>) -> f32 {
    let products: HashMap<u8, f32> = a.iter().filter_map(|(key, x)| Some((*key, x * b.get(key)?))).collect();
    products.values().sum()
}

#[metamorphic(n in -1000..2000, additive(n, c in -1000..2000) => out * 2.0_f64.powi(c))]
fn power_of_two(n: i32) -> f64 {
    2.0_f64.powi(n)
}

#[metamorphic(permutative(xs))]
fn product_that_overflows(xs: &[f32]) -> f32 {
    xs.iter().product()
}

/// The follow-up of its example only just overflows.
#[metamorphic(
    x in 1.0..999.0, y in 0.01..1.0, weight in 0.001..0.01,
    transform(x = x * 2.0, weight = weight / 1024.0),
    example(weight = 0.001, x = 772.43, y = 0.216_623),
)]
fn power_of_a_ratio(weight: f32, x: f32, y: f32) -> f32 {
    weight * (x / y).powi(10)
}

/// The sine of π is not quite zero.
#[metamorphic(additive(ends))]
fn half_wave(ends: [f64; 2]) -> (f64, f64) {
    (ends[0] - ends[1], (ends[0] - ends[1]) * 0.5 + ends[1] * std::f64::consts::PI.sin())
}

#[metamorphic(permutative(xs))]
fn logarithm_of_a_sum_that_cancels(xs: &[f64]) -> f64 {
    xs.iter().sum::<f64>().abs().ln()
}

#[metamorphic(requires(!xs.is_empty()), exclusive(xs) => out - 1)]
fn count(xs: &[u8]) -> usize {
    xs.len()
}

#[metamorphic(ensures(close(out.iter().sum(), total)), invertive(total) => |new| close(new[0], -out[0]))]
fn thirds(total: f64) -> [f64; 3] {
    [total / 3.0; 3]
}

#[metamorphic(x in 0.0..1.0, ensures(close(out, x.sin())), tolerance = 0.01)]
fn rough_sine(x: f64) -> f64 {
    x - x * x * x / 6.0
}

macro_rules! running_variance {
    ($name:ident, $float:ty) => {
        #[derive(Default)]
        pub struct $name {
            seen: u32,
            mean: $float,
            spread: $float,
        }

        #[sequences(same_effect(|s, x: $float, y: $float| { s.see(x); s.see(y) }, |s, x, y| { s.see(y); s.see(x) }))]
        impl $name {
            pub fn see(&mut self, x: $float) {
                let before = self.mean;
                self.seen += 1;
                self.mean += (x - before) / self.seen as $float;
                self.spread += (x - before) * (x - self.mean);
            }

            pub fn mean(&self) -> $float {
                self.mean
            }

            pub fn variance(&self) -> Option<$float> {
                (self.seen > 1).then(|| self.spread / (self.seen - 1) as $float)
            }
        }
    };
}

running_variance!(Welford, f64);
running_variance!(NarrowWelford, f32);

/// Its usual totals are round, and its noise cannot be measured, as the tag changes with every digit. So only the digits of a
/// long total show that it adds `f32`s.
#[derive(Default)]
pub struct Till(Vec<f32>);

#[sequences(same_effect(|s| s.0.reverse(), |_s| ()))]
impl Till {
    pub fn add(&mut self, x: f32) {
        self.0.push(x.abs());
    }

    pub fn total(&self) -> (String, f32) {
        let tag = self.0.iter().fold(0, |tag, x| tag ^ x.to_bits());
        (format!("#{tag:x}"), if self.0.len() < 16 { 0.0 } else { self.0.iter().sum() })
    }
}

/// Its total rounds in another way in each run.
#[derive(Default)]
pub struct Ledger(HashMap<char, f32>);

#[sequences(same_effect(|s, key: char, x: f32| { s.set(key, x); s.set(key, x) }, |s, key, x| s.set(key, x)))]
impl Ledger {
    pub fn set(&mut self, key: char, x: f32) {
        self.0.insert(key, x);
    }

    pub fn total(&self) -> f32 {
        self.0.values().sum()
    }

    pub fn entries(&self) -> impl Iterator<Item = (&char, &f32)> {
        self.0.iter()
    }
}

/// Its invariant holds only within the stated tolerance, also around real calls.
#[derive(Default)]
pub struct Rounded {
    exact: f64,
    shown: f64,
}

#[sequences(invariant(close(self.shown, self.exact)), tolerance = 0.01)]
impl Rounded {
    pub fn set(&mut self, x: f64) {
        (self.exact, self.shown) = (x, (x * 100.0).round() / 100.0);
    }
}

#[test]
fn a_stated_tolerance_reaches_real_calls() {
    let mut rounded = Rounded::default();
    rounded.set(0.123);
    assert_eq!(rounded.shown, 0.12);
}
