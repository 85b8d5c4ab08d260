//! Bugs that look like something that is excused. `suite/excuses.rs` says how each must fail or warn.

use std::cell::Cell;
use std::fmt;
use std::sync::Mutex;
use std::time::Duration;

use morphcheck::{close, metamorphic, sequences};
use proptest::collection::vec;
use proptest::sample::select;

#[metamorphic]
fn a_byte_is_not_huge(letter: u8) -> u8 {
    letter + (b'a' - b'A')
}

#[metamorphic(overflow = warn)]
fn a_byte_under_the_wider_excuse(letter: u8) -> u8 {
    letter + (b'a' - b'A')
}

#[metamorphic]
fn a_huge_id_does_not_excuse_a_subtraction(stock: u64, id: u64) -> u64 {
    if id > 1 << 40 { stock - 1 } else { stock }
}

#[metamorphic]
fn a_huge_signed_number_does(a: i64, b: i64) -> i64 {
    a - b
}

#[metamorphic]
fn try_double(n: u32) -> Option<u32> {
    Some(n * 2)
}

#[derive(Default)]
struct Meter(u64);

#[sequences]
impl Meter {
    pub fn saturating_add(&mut self, n: u64) {
        self.0 += n;
    }
}

#[metamorphic(factor in 0.0..8.0)]
fn a_scaled_duration(delay: Duration, factor: f64) -> Duration {
    delay.mul_f64(factor)
}

#[metamorphic]
fn the_word_overflow_is_no_evidence(n: u64) {
    assert!(n < 1 << 40, "overflow in the queue");
}

#[metamorphic(exclusive(words) => out - 1)]
fn a_wrong_count_underflows(words: &[bool]) -> usize {
    words.len() & 7
}

#[metamorphic(requires(!text.is_empty()), ensures(out - 1 < text.len()))]
fn a_wrong_count_underflows_in_ensures(text: &str) -> usize {
    text.len() & 7
}

#[metamorphic(swap(from, to))]
fn unreachable_one_way(from: f64, to: f64) -> f64 {
    if from > to { f64::INFINITY } else { to - from }
}

#[metamorphic(swap(a, b))]
fn a_pole_one_way(a: f64, b: f64) -> f64 {
    if a == 2.0 && b != 2.0 { 1.0 / (a - 2.0) } else { a + b }
}

/// A cosine that rounds to just above one has no angle.
#[metamorphic(requires(a != (0.0, 0.0) && b != (0.0, 0.0)), multiplicative(a, k) if k > 0.0)]
fn angle_without_a_clamp(a: (f64, f64), b: (f64, f64)) -> f64 {
    ((a.0 * b.0 + a.1 * b.1) / (a.0.hypot(a.1) * b.0.hypot(b.1))).acos()
}

#[metamorphic(xs in vec(select(&[0.1, 4.3]), 1..6), additive(xs))]
fn root_of_a_negative_variance(xs: &[f64]) -> f64 {
    let n = xs.len() as f64;
    (xs.iter().map(|x| x * x).sum::<f64>() / n - (xs.iter().sum::<f64>() / n).powi(2)).sqrt()
}

#[metamorphic(invertive(x) => 1.0 - out)]
fn sigmoid_that_overflows(x: f64) -> f64 {
    x.exp() / (1.0 + x.exp())
}

thread_local!(static LEFT_OVER: Cell<f32> = const { Cell::new(0.0) });

#[metamorphic(reversed(xs))]
fn keeps_its_last_total(xs: &[f32]) -> f32 {
    LEFT_OVER.set(xs.iter().fold(LEFT_OVER.get(), |total, x| total + x));
    LEFT_OVER.get()
}

#[metamorphic(swap(a, b))]
fn drifts_slowly(a: f64, b: f64) -> f64 {
    thread_local!(static BIAS: Cell<f64> = const { Cell::new(0.0) });
    BIAS.set(BIAS.get() + 1e-9);
    a + b + BIAS.get()
}

#[metamorphic(swap(a, b))]
fn a_small_bias_beside_an_f32(a: f64, b: f64) -> (f64, f64) {
    (f64::from(a as f32 + b as f32), a * 1.000_001 + b)
}

#[metamorphic(permutative(xs))]
fn wrong_in_single_precision(xs: &[f64]) -> f64 {
    xs.iter().fold(0.0, |total, &x| total * 0.999 + x as f32).into()
}

#[metamorphic(parts in vec(1.0..2.0, 3), reversed(parts), cases = 50)]
fn rounding_decides(parts: &[f64]) -> f64 {
    if parts.iter().sum::<f64>() == parts[0] + parts[2] + parts[1] { 100.0 } else { 0.0 }
}

/// Prints only its ends, unless `SHOWS_ALL` and the format is `{:#?}`.
#[derive(PartialEq)]
struct Row<const SHOWS_ALL: bool>([f64; 3]);

impl<const SHOWS_ALL: bool> fmt::Debug for Row<SHOWS_ALL> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, middle, last] = self.0;
        let middle = if SHOWS_ALL && f.alternate() { format!("{middle:?}") } else { "...".to_owned() };
        write!(f, "[{first:?}, {middle}, {last:?}]")
    }
}

/// Its ends always differ by rounding.
#[metamorphic(x in 1.0..2.0, invertive(x))]
fn wrong_where_only_the_long_text_shows(x: f64) -> Row<true> {
    Row([if x > 0.0 { 0.1 + 0.2 } else { 0.3 }, x, 0.0])
}

#[metamorphic(x in 1.0..2.0, invertive(x), cases = 20)]
fn wrong_where_no_text_shows(x: f64) -> Row<false> {
    Row([if x > 1.5 { 0.1 + 0.2 } else { 0.3 }, x, 0.0])
}

#[metamorphic(xs in vec(1.0..2.0, 3), permutative(xs), cases = 100)]
fn rounds_where_no_text_shows(xs: &[f64]) -> Row<false> {
    Row([0.0, xs.iter().sum(), 0.0])
}

#[metamorphic(ensures(close(out.sqrt(), x.abs())))]
fn not_close(x: f64) -> f64 {
    x * x * 1.000_001
}

#[derive(Default)]
struct Smoothed(f64);

#[sequences(same_effect(|s, a: f64, b: f64| { s.add(a); s.add(b); }, |s, a, b| { s.add(b); s.add(a); }))]
impl Smoothed {
    pub fn add(&mut self, x: f64) {
        self.0 = self.0 * 0.999_99 + x;
    }

    pub fn total(&self) -> f64 {
        self.0
    }
}

#[metamorphic]
fn poisons_a_lock(n: u32) {
    static SEEN: Mutex<u32> = Mutex::new(0);
    let mut seen = SEEN.lock().unwrap();
    assert!(n < 1000, "too many");
    *seen = n;
}

/// The follow-up's overflow is discarded, and poisons the lock for every later case.
#[metamorphic(n in 0..=200u8, additive(n, 50) => out + 50)]
fn meets_a_poisoned_lock(n: u8) -> u8 {
    static OFFSET: Mutex<u8> = Mutex::new(50);
    let offset = OFFSET.lock().unwrap();
    n + *offset
}

#[metamorphic]
fn poisons_its_own_lock(n: u8) {
    let lock = Mutex::new(());
    let _ =
        std::panic::catch_unwind(|| assert!(lock.lock().is_ok_and(|_guard| n.checked_add(200).unwrap() > 0)));
    drop(lock.lock().unwrap());
}

/// One round of k-means with two centres. Where a point is as near to both, the order of a sum decides.
#[metamorphic(xs in vec(select(&[0.1, 0.2, 0.3]), 3..7), permutative(xs))]
fn clusters(xs: &[f64]) -> usize {
    let mean = xs.iter().sum::<f64>() / xs.len() as f64;
    xs.iter().filter(|&&x| (x - mean * 0.5).abs() < (x - mean * 1.5).abs()).count()
}

#[metamorphic(ensures(out.len() == xs.len()))]
fn drops_a_bound(xs: &[f64]) -> Vec<f64> {
    xs.iter().filter(|&&x| x != 1.0).map(|x| x / 3.0).collect()
}

#[metamorphic(ensures(out.len() < 3))]
fn thirds(n: u8) -> Vec<f64> {
    (0..n).map(|i| f64::from(i) / 3.0).collect()
}

#[derive(PartialEq)]
struct Thousandths(u128);

impl fmt::Debug for Thousandths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}

#[metamorphic(grams in 1 << 60..1 << 62, additive(grams, 1) => Thousandths(out.0 + 1))]
fn exact_digits_through_a_float(grams: u64) -> Thousandths {
    Thousandths(grams as f64 as u128)
}

#[metamorphic(swap(a, b))]
fn a_small_error_in_a_large_exact_number(a: u8, b: u8) -> Thousandths {
    Thousandths(7_000_000_000_000 + u128::from(a) + u128::from(b & !1))
}

#[derive(PartialEq)]
struct Tenths(f64);

impl fmt::Debug for Tenths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1}", self.0)
    }
}

#[metamorphic(permutative(xs))]
fn rounds_beyond_the_printed_digits(xs: &[f64]) -> Tenths {
    Tenths(xs.iter().sum())
}

#[metamorphic(a in 0.0..1.0, b in 0.0..1.0, swap(a, b))]
fn wrong_beyond_the_printed_digits(a: f64, b: f64) -> Tenths {
    Tenths(a * 1.000_01 + b)
}

/// It starts from its last answer and stops early, so its error is as small as that of an `f32`.
#[metamorphic(x in 1.0..99.0, multiplicative(x, 8.0) => out * 2.0)]
fn cube_root_from_the_last(x: f64) -> f64 {
    thread_local!(static GUESS: Cell<f64> = const { Cell::new(1.0) });
    while (GUESS.get().powi(3) / x - 1.0).abs() > 5e-5 {
        GUESS.set((2.0 * GUESS.get() + x / GUESS.get().powi(2)) / 3.0);
    }
    GUESS.get()
}

#[derive(PartialEq)]
struct Section(u8);

impl fmt::Debug for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "2.{}", self.0)
    }
}

#[metamorphic(n in 1..9u8, multiplicative(n, 10))]
fn two_texts_of_one_float(n: u8) -> Section {
    Section(n)
}

#[derive(PartialEq)]
struct Matrix(f64);

impl fmt::Debug for Matrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{:?}], shape=[1], strides=[1]", self.0)
    }
}

#[metamorphic(invertive(x))]
fn only_its_shape_has_numbers(x: f64) -> Matrix {
    Matrix(x * f64::NAN)
}

/// Small factors first leave only a few digits.
#[metamorphic(small in proptest::array::uniform15(0.001_f32..0.002), transform(small_first = !small_first), cases = 50)]
fn product_that_underflows(small: [f32; 15], small_first: bool) -> f32 {
    let (large, small) = ([1e3; 12].into_iter(), small.into_iter());
    if small_first { small.chain(large).product() } else { large.chain(small).product() }
}
