//! Floats that round, with no tolerance to choose.
//!
//! `cargo test --example running_stats` passes. The order of the samples changes the last digits, which is excused as
//! rounding, and `close` allows for it in conditions.

use morphcheck::{close, metamorphic, sequences};

/// The mean and the variance of a stream, by Welford's method.
#[derive(Debug, Default)]
pub struct Stats {
    count: u32,
    mean: f64,
    squares: f64,
}

#[sequences(
    invariant(self.squares >= 0.0),
    same_effect(|s, a: f64, b: f64| { s.add(a); s.add(b); }, |s, a, b| { s.add(b); s.add(a); }),
)]
impl Stats {
    /// Takes one more sample.
    #[sequences(ensures(self.count > 1 || close(self.mean(), sample)))]
    pub fn add(&mut self, sample: f64) {
        let distance = sample - self.mean;
        self.count += 1;
        self.mean += distance / f64::from(self.count);
        self.squares += distance * (sample - self.mean);
    }

    /// Zero if there are no samples.
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// NaN if there are no samples.
    pub fn variance(&self) -> f64 {
        self.squares / f64::from(self.count)
    }
}

#[metamorphic(
    requires(!samples.is_empty()),
    additive(samples),
    multiplicative(samples, k) => out * k.abs(),
    ensures(samples.len() != 2 || close(out, (samples[0] - samples[1]).abs() / 2.0)),
)]
fn deviation(samples: &[f64]) -> f64 {
    let mut stats = Stats::default();
    samples.iter().for_each(|&sample| stats.add(sample));
    stats.variance().sqrt()
}

fn main() {
    println!("{}", deviation(&[2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0]));
}
