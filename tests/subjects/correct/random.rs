//! Correct functions that are random.

use morphcheck::metamorphic;

#[metamorphic(additive(mean, c) => out + c, additive(mean, 1.0) => >= out, samples = 40, cases = 10)]
fn noisy(mean: f64) -> f64 {
    mean + rand::random::<f64>() - 0.5
}

/// Its outputs fall on a few levels, which the two sides round differently.
#[metamorphic(additive(offset, c) => out + c, samples = 40, cases = 10)]
fn die(offset: f64) -> f64 {
    offset + f64::from(rand::random_range(1..=6))
}

#[metamorphic(requires(!words.is_empty()), permutative(words), samples = 40, cases = 10)]
fn pick(words: &[String]) -> &str {
    &words[rand::random_range(0..words.len())]
}
