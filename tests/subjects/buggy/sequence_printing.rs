//! Types whose faults are hard to print as Rust. Each method has one fault, and the suite compiles the test for each.
#![allow(unused_variables, reason = "the arguments are only there to be printed")]

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};
use std::path::Path;

use morphcheck::{Input, sequences};
use proptest::strategy::{Just, Strategy};

#[derive(Default)]
pub struct Extremes;

#[sequences]
impl Extremes {
    #[sequences(a in Just(f64::NAN), b in Just(f32::INFINITY), c in Just(vec![(f64::NEG_INFINITY, -0.0_f32)]))]
    pub fn floats(&self, a: f64, b: &f32, c: Vec<(f64, f32)>) {
        assert!(!(a.is_nan() && *b > 0.0 && c[0].0 < 0.0));
    }
    #[sequences(a in i64::MIN..=i64::MIN, b in u128::MAX..=u128::MAX, c in Just(f64::MAX), d in Just(1e-40_f32))]
    pub fn limits(&self, a: i64, b: &u128, c: f64, d: f32) {
        panic!();
    }
    #[sequences(a in Just("\"\\\0\r\u{202e}{Self} Self NaN .type".to_owned()), b in Just('\''), c in Just('"'))]
    pub fn texts(&self, a: &str, b: char, c: char, d: Box<str>, e: &Path, f: Option<&Path>, g: &mut str) {
        assert_ne!(a, "\"\\\0\r\u{202e}{Self} Self NaN .type");
    }
    #[sequences(a in Just(1).prop_map(Secret), b in Just(Secret(2)))]
    pub fn opaque(&self, a: Secret, b: &Secret) {
        panic!();
    }
}

#[derive(Clone)]
pub struct Secret(u8);

impl std::fmt::Debug for Secret {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "<secret \"{}\">", self.0)
    }
}

pub mod geo {
    #[derive(Clone, Debug, morphcheck::Input)]
    pub struct Point<T> {
        pub r#type: T,
        pub inf: Option<T>,
    }
}

#[derive(Default)]
pub struct Signatures;

#[sequences]
impl Signatures {
    pub fn converted<T: Into<u64>>(
        &self,
        a: T,
        b: impl Into<f32>,
        c: impl AsRef<[u8]>,
        d: Option<impl Into<i8>>,
    ) {
        panic!();
    }
    pub fn iterated(
        &self,
        a: impl IntoIterator<Item = impl AsRef<str>>,
        b: impl Iterator<Item = u8>,
        c: impl AsRef<Path>,
    ) {
        panic!();
    }
    pub fn leaked(&self, a: &'static [String], b: &'static String, c: &'static str) {
        assert!(a.is_empty());
    }
    pub fn nested(&self, a: BTreeSet<&[u8]>, b: &BTreeMap<&str, &[u8]>, c: &[&[u8]], d: Vec<&u8>) {
        assert!(a.len() < 2 || b.is_empty());
    }
    pub fn owned(
        &self,
        a: &HashSet<u8>,
        b: VecDeque<()>,
        c: std::borrow::Cow<'_, str>,
        d: std::time::Duration,
    ) {
        panic!();
    }
    pub fn elsewhere(&self, a: geo::Point<u8>, b: &[geo::Point<f32>]) {
        assert!(b.is_empty());
    }
    #[sequences(types(T = u16, N = 2), ensures(out == N * size_of::<T>()))]
    pub fn generic<T, const N: usize>(&self, a: [T; N]) -> usize {
        N
    }
}

#[derive(Clone, Debug, Input)]
pub struct Name(String);

fn is_long(name: Name) -> bool {
    name.0.len() > 100
}

#[derive(Default)]
pub struct Clauses(Vec<u8>);

#[sequences]
impl Clauses {
    #[sequences(ensures(r#type > 0))]
    pub fn r#match(&mut self, r#type: u8) {}
    #[sequences(ensures(a > 0))]
    pub fn pattern(&self, (a, b): (u8, u8), _: bool) {}
    #[sequences(ensures(old(is_long(name)) || is_long(name)))]
    pub fn moved(&self, name: Name) {}
    #[sequences(ensures(out == text && n > 0))]
    pub fn borrowed<'a>(&self, text: &'a str, n: impl Into<u64>) -> &'a str {
        text
    }
    #[sequences(ensures(out.next().is_some()))]
    pub fn iter(&self) -> impl Iterator<Item = &u8> {
        self.0.iter()
    }
    #[sequences(ensures(!out.is_empty()))]
    pub fn _fill_(&self, out: &mut Vec<u8>) -> u8 {
        0
    }
    #[sequences(ensures(old(self.0[0]) > 0))]
    pub fn early(&self) {}
    #[sequences(ensures(out.0.len() > old(self.0.len())))]
    pub fn consume(self) -> Self {
        self
    }
}

#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ordered(u8);

#[sequences]
impl Ordered {
    pub fn max(&self) -> u8 {
        1 / self.0
    }
}

pub struct Bounded<T, const N: usize>(Vec<T>);

#[sequences(
    types(T = u8, N = 1),
    invariant(self.0.len() <= N + usize::from(T::MIN)),
    same_effect(|s, x: T| { s.0.push(x); }, |s, x| { *s = Self::new(); }),
    executor = |future| morphcheck::block_on(future),
)]
impl<T, const N: usize> Bounded<T, N> {
    pub fn new() -> Self {
        Self(Vec::new())
    }
    pub async fn push(&mut self, x: T) {
        self.0.push(x);
    }
    pub fn r#try(&self) -> usize {
        self.0.len()
    }
}

pub struct Fragile;

impl Drop for Fragile {
    fn drop(&mut self) {
        panic!();
    }
}

#[sequences(invariant(true))]
impl Fragile {
    pub fn new() -> Self {
        Self
    }
}

#[derive(Clone, Debug, Input, PartialEq)]
pub struct Blank {}

#[derive(Clone, Debug, Input)]
pub struct Holder(#[input(in Just(Secret(3)))] Secret, Blank);

#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Peak(usize);

#[sequences(same_effect(|s, text: &'static str| s.add(text), |_s, _text| {}))]
impl Peak {
    pub fn add(&mut self, text: &str) {
        self.0 += text.len();
    }
    pub fn max(&self) -> usize {
        self.0
    }
    #[sequences(requires(holder.1 == Blank {}))]
    pub fn hold(&self, holder: Holder) {
        panic!();
    }
}

#[derive(Clone, Debug)]
pub struct Latch<const N: usize>(u8);

#[sequences(types(N = 2))]
#[allow(unused_braces)]
impl<const N: usize> Latch<{ N }> {
    pub fn open() -> Self {
        Self(0)
    }
    #[sequences(ensures(out == old(self).0 || (0..old(self.0)).contains(&out)))]
    pub fn close(&mut self) -> u8 {
        self.0 = 1;
        self.0
    }
}

/// Only the type of its reference says what to collect.
pub struct Span(usize);

#[sequences(reference = std::collections::BTreeSet<usize>)]
impl Span {
    #[sequences(end in 0..8, reference = (0..end).collect())]
    pub fn up_to(end: usize) -> Self {
        Self(end)
    }
    pub fn is_empty(&self) -> bool {
        self.0 <= 1
    }
}
