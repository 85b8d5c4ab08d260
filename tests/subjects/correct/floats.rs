//! Correct functions whose floats round, cancel, overflow or underflow.

use std::collections::{BTreeMap, HashMap};
use std::f64::consts::{PI, TAU};

use morphcheck::{Input, metamorphic};

#[metamorphic(additive(x, TAU), invertive(x) => -out, additive(x, PI) => -out, transform(x = PI - x))]
fn sine(x: f64) -> f64 {
    x.sin()
}

#[metamorphic(additive(x, PI), invertive(x) => -out)]
fn tangent(x: f64) -> f64 {
    x.tan()
}

#[metamorphic(additive(x, c) => out * c.exp(), invertive(x) => 1.0 / out, additive(x, c in 0.0..9.0) => >= out)]
fn exponential(x: f64) -> f64 {
    x.exp()
}

#[metamorphic(requires(x > 0.0), multiplicative(x, k) => out + k.ln())]
fn logarithm(x: f64) -> f64 {
    x.ln()
}

#[metamorphic(invertive(x) => 1.0 - out)]
fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}

#[metamorphic(permutative(xs), inclusive(xs, x) => out * x, noise(xs, 1.0))]
fn product(xs: &[f64]) -> f64 {
    xs.iter().product()
}

#[metamorphic(additive(xs), reversed(xs) => out.into_iter().rev().collect())]
fn softmax(xs: &[f64]) -> Vec<f64> {
    let max = xs.iter().copied().fold(f64::MIN, f64::max);
    let total: f64 = xs.iter().map(|x| (x - max).exp()).sum();
    xs.iter().map(|x| (x - max).exp() / total).collect()
}

#[metamorphic(requires(xs.len() > 1), additive(xs), multiplicative(xs, k) if k > 0.0)]
fn z_scores(xs: &[f64]) -> Vec<f64> {
    let mean = xs.iter().sum::<f64>() / xs.len() as f64;
    let deviation = (xs.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / xs.len() as f64).sqrt();
    xs.iter().map(|x| if deviation == 0.0 { 0.0 } else { (x - mean) / deviation }).collect()
}

#[metamorphic(
    requires(xs.len() == ys.len() && xs.len() > 1),
    swap(xs, ys),
    permutative((xs, ys)),
    additive(xs),
    multiplicative(ys, k) if k != 0.0 => out * k.signum(),
)]
fn correlation(xs: &[f64], ys: &[f64]) -> f64 {
    let centred = |values: &[f64]| {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        values.iter().map(|value| value - mean).collect::<Vec<_>>()
    };
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (xs, ys) = (centred(xs), centred(ys));
    dot(&xs, &ys) / (dot(&xs, &xs) * dot(&ys, &ys)).sqrt()
}

#[metamorphic(requires(a != (0.0, 0.0) && b != (0.0, 0.0)), swap(a, b), multiplicative(a, k) if k > 0.0)]
fn angle(a: (f64, f64), b: (f64, f64)) -> f64 {
    ((a.0 * b.0 + a.1 * b.1) / (a.0.hypot(a.1) * b.0.hypot(b.1))).clamp(-1.0, 1.0).acos()
}

#[metamorphic(
    transform(m = [0, 1, 2].map(|i| [m[0][i], m[1][i], m[2][i]])),
    multiplicative(m, k) => out * k * k * k,
    reversed(m) => -out,
)]
fn determinant(m: [[f64; 3]; 3]) -> f64 {
    (0..3)
        .map(|i| m[0][i] * (m[1][(i + 1) % 3] * m[2][(i + 2) % 3] - m[1][(i + 2) % 3] * m[2][(i + 1) % 3]))
        .sum()
}

#[derive(Clone, Debug, Input)]
struct Point {
    x: f32,
    y: f32,
}

#[metamorphic(additive(ring[_].x) + additive(ring[_].y), reversed(ring) => -out, multiplicative(ring, k) => out * k * k)]
fn signed_area(ring: &[Point]) -> f32 {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(a, b)| a.x * b.y - b.x * a.y).sum::<f32>() / 2.0
}

#[metamorphic(additive(degrees, 360.0), equivalent(degrees = out))]
fn wrap(degrees: f64) -> f64 {
    degrees.rem_euclid(360.0)
}

#[metamorphic(additive(x, 1.0) => out + 1.0)]
fn floor(x: f64) -> f64 {
    x.floor()
}

#[metamorphic(additive(celsius, c) => out + 1.8 * c)]
fn fahrenheit(celsius: f32) -> f32 {
    celsius * 9.0 / 5.0 + 32.0
}

#[metamorphic(requires(!xs.is_empty()), additive(xs, c) => out + f64::from(c), permutative(xs))]
fn mean_of_integers(xs: &[i32]) -> f64 {
    xs.iter().map(|&x| f64::from(x) / xs.len() as f64).sum()
}

#[metamorphic(requires(xs.len() > 1), additive(xs), permutative(xs), invertive(xs))]
fn variance_of_integers(xs: &[i64]) -> f64 {
    let mean = xs.iter().map(|&x| x as f64).sum::<f64>() / xs.len() as f64;
    xs.iter().map(|&x| (x as f64 - mean).powi(2)).sum::<f64>() / xs.len() as f64
}

/// Its sum runs in hash order, so even one input rounds in several ways.
#[metamorphic(permutative(entries), multiplicative(entries[_].1, k) => out * k)]
fn total_by_key(entries: &[(u8, f64)]) -> f64 {
    let mut sums = HashMap::new();
    for (key, value) in entries {
        *sums.entry(key).or_insert(0.0) += value;
    }
    sums.values().sum()
}

#[derive(Debug, PartialEq)]
struct Summary {
    count: usize,
    narrow: f32,
    by_sign: BTreeMap<bool, Option<f64>>,
}

#[metamorphic(permutative(xs))]
fn summary(xs: &[f32]) -> Summary {
    let sum = |negative| {
        xs.iter().filter(|x| (**x < 0.0) == negative).map(|&x| f64::from(x) / 3.0).reduce(|a, b| a + b)
    };
    Summary {
        count: xs.len(),
        narrow: xs.iter().sum(),
        by_sign: [(false, sum(false)), (true, sum(true))].into(),
    }
}

#[metamorphic(
    lat_a in -90.0..=90.0, lat_b in -90.0..=90.0, lon_a in -180.0..180.0, lon_b in -180.0..180.0,
    swap(lat_a, lat_b) + swap(lon_a, lon_b),
    additive((lon_a, lon_b)),
    invertive((lat_a, lat_b)),
)]
fn great_circle(lat_a: f64, lon_a: f64, lat_b: f64, lon_b: f64) -> f64 {
    let half = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
    let h = half(lat_b - lat_a) + lat_a.to_radians().cos() * lat_b.to_radians().cos() * half(lon_b - lon_a);
    2.0 * 6371.0 * h.sqrt().min(1.0).asin()
}

#[metamorphic(requires(xs.len() > 1), statistical(xs), heuristic(xs, 0.5) => |new| (new.0 - out.0).abs() <= 0.5)]
fn moments(xs: &[f64]) -> (f64, f64) {
    let mean = xs.iter().sum::<f64>() / xs.len() as f64;
    (mean, xs.iter().map(|x| (x - mean).powi(2)).sum::<f64>().sqrt())
}

#[metamorphic(requires(!xs.is_empty()), permutative(xs), additive(xs, c) => out + c, invertive(xs) => -out)]
fn median(mut xs: Vec<f64>) -> f64 {
    xs.sort_by(f64::total_cmp);
    f64::midpoint(xs[xs.len() / 2], xs[(xs.len() - 1) / 2])
}

/// On these inputs the same digits are lost at every point nearby.
#[test]
fn steady_rounding_errors_are_excused() {
    use morphcheck::relations::{Subject, drawn_from, first, multiplicative, strategy, whole};
    use proptest::prelude::{Just, Strategy, prop_oneof};

    let usual = ((1.0..9.0, -9.0..9.0), (-9.0..9.0, 1.0..9.0));
    let vectors = prop_oneof![1 => Just(((129.0, 0.001), (1.0, 0.0))), 1 => Just(((34507.0, 0.2), (1.0, 0.0))), 6 => usual];
    let angle = Subject::new("angle", |&(a, b): &((f64, f64), (f64, f64))| angle(a, b));
    angle
        .domain(strategy(vectors))
        .cases(200)
        .relation(multiplicative(first(), drawn_from(2.0..16.0)))
        .check();

    let ring = Just([(115.0, 0.01), (115.0, 0.02), (-1.0, 285.0)])
        .prop_map(|ring| ring.map(|(x, y)| Point { x, y }));
    let area = Subject::new("area", |ring: &[Point; 3]| signed_area(ring)).domain(strategy(ring)).cases(3);
    area.relation(multiplicative(whole(), 67.0)).equals(|_, k, out| out * k * k).check();
}

#[metamorphic(x in -9.0..-1.0, multiplicative(x, 2.0) => f64::NAN)]
fn root_of_a_negative(x: f64) -> f64 {
    x.sqrt()
}

const UNDEFINED: f64 = f64::NAN;

/// An expectation counts for what it is, however it is spelt.
#[metamorphic(x in -9.0..-1.0, multiplicative(x, 2.0) => UNDEFINED)]
fn logarithm_of_a_negative(x: f64) -> f64 {
    x.ln()
}

/// The source has a number, so it says something that the follow-up has none.
#[metamorphic(x in 1.0..9.0, invertive(x) => out * UNDEFINED)]
fn root_of_a_positive(x: f64) -> f64 {
    x.sqrt()
}
