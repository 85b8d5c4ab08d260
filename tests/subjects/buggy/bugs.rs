//! Bugs that people commonly write. The default draws must find each one.

use std::collections::HashMap;

use morphcheck::metamorphic;

#[metamorphic(requires(!xs.is_empty()), permutative(xs))]
fn min_skips_the_last(xs: &[i32]) -> i32 {
    *xs[..(xs.len() - 1).max(1)].iter().min().unwrap()
}

#[metamorphic(requires(!xs.is_empty()), additive(xs, c) => out + c)]
fn max_starts_at_zero(xs: &[i32]) -> i32 {
    xs.iter().fold(0, |max, &x| max.max(x))
}

#[metamorphic(additive(year, 400), ensures(!out || year % 100 != 0 || year % 400 == 0))]
fn leap_year_forgets_centuries(year: u16) -> bool {
    year % 4 == 0
}

#[metamorphic(requires(xs.is_sorted()), ensures(out == xs.contains(&x)))]
fn search_misses_an_end(xs: &[i64], x: i64) -> bool {
    let (mut low, mut high) = (0, xs.len().saturating_sub(1));
    while low < high {
        let middle = (low + high) / 2;
        match xs[middle].cmp(&x) {
            std::cmp::Ordering::Equal => return true,
            std::cmp::Ordering::Less => low = middle + 1,
            std::cmp::Ordering::Greater => high = middle,
        }
    }
    xs.len() == 1 && xs[0] == x
}

#[metamorphic(permutative(xs))]
fn fast_path_drops_the_remainder(xs: &[u8]) -> u64 {
    let sum = |xs: &[u8]| xs.iter().map(|&x| u64::from(x)).sum::<u64>();
    if xs.len() < 64 { sum(xs) } else { xs.chunks_exact(8).map(sum).sum() }
}

#[metamorphic(permutative(spans), requires(spans.iter().all(|span| span.0 <= span.1)))]
fn merge_sorts_by_start_only(mut spans: Vec<(u8, u8)>) -> Vec<(u8, u8)> {
    spans.sort_by_key(|span| span.0);
    spans.dedup_by(|next, last| (next.0 <= last.1).then(|| last.1 = next.1).is_some());
    spans
}

#[metamorphic(ensures(out.chars().count() <= 8))]
fn truncate_cuts_a_char(text: &str) -> &str {
    &text[..text.len().min(8)]
}

#[metamorphic(equivalent(text = text.replace('\n', "\r\n")), requires(!text.contains("\r\r")))]
fn lines_keep_the_return(text: &str) -> usize {
    text.split('\n').map(str::len).max().unwrap_or(0)
}

#[metamorphic(ensures(out.replace("&lt;", "<").replace("&amp;", "&") == text))]
fn escape_forgets_ampersands(text: &str) -> String {
    text.replace("&lt;", "<").replace('<', "&lt;")
}

#[metamorphic(swap(a, b) => out.reverse())]
fn versions_ignore_a_longer_tail(a: &[u32], b: &[u32]) -> std::cmp::Ordering {
    if a.len() >= 4 && b.len() > a.len() && b.starts_with(a) { std::cmp::Ordering::Equal } else { a.cmp(b) }
}

#[metamorphic(invertive(n) => -out, overflow = ignore)]
fn rounding_is_lopsided(n: i64) -> i64 {
    (n + 500).div_euclid(1000)
}

#[metamorphic(ensures(out == n.to_string().len()))]
fn digits_by_logarithm(n: u64) -> usize {
    (n.max(1) as f64).log10() as usize + 1
}

#[metamorphic(requires(xs.len() > 1), invertive(xs) => -out)]
fn median_takes_the_upper(mut xs: Vec<f64>) -> f64 {
    xs.sort_by(f64::total_cmp);
    xs[xs.len() / 2]
}

#[metamorphic(reversed(xs) => out.into_iter().rev().collect())]
fn ranks_break_ties_by_position(xs: &[f64]) -> Vec<f64> {
    (0..xs.len()).map(|i| (0..xs.len()).filter(|&j| (xs[j], j) < (xs[i], i)).count() as f64).collect()
}

#[metamorphic(invertive(x) => -out)]
fn dead_zone_is_lopsided(x: f32) -> f32 {
    if x >= 2.5 || x < -2.5 { x } else { 0.0 }
}

#[metamorphic(multiplicative(masses, k) => out * k * k)]
fn tiny_force_is_linear(masses: (f64, f64)) -> f64 {
    6.7e-31 * (masses.0 + masses.1)
}

#[metamorphic(additive(x, 360.0))]
fn slightly_wrong_period(x: f64) -> f64 {
    (x * 0.017_453_29).sin()
}

#[metamorphic(permutative((rows, labels)))]
fn nearest_breaks_ties_by_position(rows: &[(i8, i8)], labels: &[bool], query: (i8, i8)) -> Option<bool> {
    let distance =
        |&i: &usize| u32::from(rows[i].0.abs_diff(query.0)) + u32::from(rows[i].1.abs_diff(query.1));
    (0..rows.len()).min_by_key(distance).map(|i| labels[i])
}

#[metamorphic(exclusive(stock, entry) => out - u64::from(entry.1))]
fn total_skips_a_name(stock: &HashMap<String, u16>) -> u64 {
    stock.iter().filter(|(name, _)| *name != "misc").map(|(_, &count)| u64::from(count)).sum()
}

#[metamorphic(requires(xs.len() == 3), permutative(xs), samples = 300)]
fn shuffle_never_stays(mut xs: Vec<u8>) -> Vec<u8> {
    for i in 1..xs.len() {
        xs.swap(i, rand::random_range(0..i));
    }
    xs
}

#[metamorphic(p in 0.1..0.5, additive(p, 0.4) => >= out, samples = 100)]
fn coin_is_upside_down(p: f64) -> bool {
    rand::random::<f64>() > p
}
