//! Correct types, with the kinds of method that sequences meet.

use std::collections::{BTreeSet, HashMap, VecDeque};

use morphcheck::{Input, metamorphic, sequences};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rope {
    chars: Vec<char>,
}

#[sequences(
    same_effect(|rope| rope.reverse().reverse(), |_rope| {}),
    same_effect(|rope, text: &str| rope.push(text), |rope, text| text.chars().for_each(|c| rope.push(&c.to_string()))),
    cases = 300,
)]
impl Rope {
    pub fn parse(text: impl AsRef<str>) -> std::io::Result<Self> {
        Ok(Self { chars: text.as_ref().chars().collect() })
    }
    pub fn push(&mut self, text: &str) {
        self.chars.extend(text.chars());
    }
    pub fn reverse(&mut self) -> &mut Self {
        self.chars.reverse();
        self
    }
    /// Doubles in size with each call, if nothing stops it.
    pub fn concat(&self, other: &Rope) -> Self {
        Self { chars: [&self.chars[..], &other.chars].concat() }
    }
    #[sequences(at in 0..=self.chars.len(), ensures(self.chars.len() == at && out.chars.len() + at == old(self.chars.len())))]
    pub fn split_off(&mut self, at: usize) -> Self {
        Self { chars: self.chars.split_off(at) }
    }
    pub fn swap(&mut self, other: &mut Self) {
        std::mem::swap(self, other);
    }
    /// # Panics
    /// If there is no such char, having emptied the rope.
    pub fn remove(&mut self, at: usize) -> char {
        let mut chars = std::mem::take(&mut self.chars);
        let removed = chars.remove(at);
        self.chars = chars;
        removed
    }
    pub fn iter(&self) -> impl Iterator<Item = &char> {
        self.chars.iter()
    }
    pub fn text(&self) -> String {
        self.iter().collect()
    }
    pub fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
    pub fn into_text(self) -> String {
        self.text()
    }
    #[sequences(skip)]
    #[allow(dead_code)]
    pub fn explode(&self) {
        panic!("never called");
    }
}

/// Steps may change the fields of an object that can be cloned.
#[metamorphic(permutative(rope.chars), swap(rope, other), cases = 200)]
fn letters(rope: &Rope, other: &Rope) -> BTreeSet<char> {
    rope.iter().chain(other.iter()).copied().collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Input)]
pub struct Ticket(u64);

#[derive(Default)]
pub struct Cloakroom {
    coats: HashMap<Ticket, u8>,
    issued: u64,
}

#[sequences(invariant(self.coats.len() as u64 <= self.issued), same_effect(|room| room.is_empty(), |room| {}), observe = |room| room.coats.clone(), cases = 300)]
impl Cloakroom {
    pub fn leave(&mut self, coat: u8) -> Option<Ticket> {
        self.issued += 1;
        let ticket = Ticket(self.issued.wrapping_mul(0x9E37_79B9_7F4A_7C15));
        self.coats.insert(ticket, coat).is_none().then_some(ticket)
    }
    /// Only a ticket that an earlier call returned gets here.
    #[sequences(requires(self.coats.contains_key(&ticket)))]
    pub fn fetch(&mut self, ticket: Ticket) -> u8 {
        self.coats.remove(&ticket).unwrap()
    }
    pub fn is_empty(&self) -> bool {
        self.coats.is_empty()
    }
}

/// The domains keep sequences from the bugs that real calls then meet.
pub struct Gauge(u8);

#[sequences(invariant(self.0 <= 100), cases = 50)]
impl Gauge {
    #[sequences(level in 0..=100)]
    pub fn new(level: u8) -> Self {
        Self(level)
    }
}

#[sequences(part)]
impl Gauge {
    #[sequences(level in "[0-9]{1,2}")]
    pub fn set(&mut self, level: &str) -> Option<()> {
        self.0 = level.parse().ok()?;
        None?
    }
}

#[test]
#[should_panic(expected = "`invariant(self.0 <= 100)` does not hold after a real call of `Gauge::set`")]
fn invariants_are_checked_after_a_real_call() {
    Gauge::new(1).set("200");
}

#[test]
#[should_panic(expected = "after a real call of `Gauge::new`")]
fn invariants_are_checked_after_a_real_constructor() {
    Gauge::new(200);
}

#[test]
fn a_call_is_not_blamed_for_what_it_found_broken() {
    assert_eq!(Gauge(200).set("x"), None);
}

/// A hundred methods, on the 2 MiB stack that tests have.
#[derive(Default)]
pub struct Wide([u64; 32]);

macro_rules! methods {
    ($($name:ident)*) => {
        #[sequences(invariant(self.0[0] < u64::MAX), cases = 500)]
        impl Wide {
            $(pub fn $name(&mut self, at: u8, more: [u8; 4]) { self.0[usize::from(at) % 32] += u64::from(more[0]); })*
        }
    };
}

methods! {
    a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 d0 d1 d2 d3 d4 d5 d6 d7 d8 d9
    e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 f0 f1 f2 f3 f4 f5 f6 f7 f8 f9 g0 g1 g2 g3 g4 g5 g6 g7 g8 g9 h0 h1 h2 h3 h4 h5 h6 h7 h8 h9
    i0 i1 i2 i3 i4 i5 i6 i7 i8 i9 j0 j1 j2 j3 j4 j5 j6 j7 j8 j9
}

/// Its fields cannot be borrowed.
#[derive(Default)]
#[repr(C, packed)]
pub struct Header {
    flags: u8,
    length: u64,
    name: String,
}

#[sequences(invariant(self.flags < 2), cases = 50)]
impl Header {
    pub fn grow(&mut self, by: u8) {
        self.flags ^= 1;
        self.length += u64::from(by);
    }
    pub fn rename(&mut self, name: String) {
        self.name = name;
    }
}

#[test]
fn a_model_sees_the_plain_fields_of_a_packed_struct() {
    let header = Header { flags: 1, length: 300, name: "a".to_owned() };
    let seen = morphcheck::__private::State::of(&header);
    assert_eq!(seen.to_string(), "Self { flags: 1, length: 300, name: None }");
}

/// The only observer of this type returns its items in hash order.
#[derive(Default)]
pub struct Seen(std::collections::HashSet<u8>);

#[sequences(
    same_effect(|s, a: u8, b: u8| { s.add(a); s.add(b) }, |s, a, b| { s.add(b); s.add(a) }),
    same_effect(|s, a: u8| { s.add(a); s.0.clear() }, |s, a| s.0.clear()),
    cases = 300,
)]
impl Seen {
    pub fn add(&mut self, x: u8) {
        self.0.insert(x);
    }
    pub fn iter(&self) -> impl Iterator<Item = &u8> {
        self.0.iter()
    }
}

#[derive(Default)]
pub struct Spread(Vec<u8>);

#[morphcheck::sequences(generator = adaptive, cases = 50, invariant(self.0.iter().all(|&level| level < 10)))]
impl Spread {
    #[sequences(level in 0..10)]
    pub fn add(&mut self, level: u8, _label: &str) {
        self.0.push(level);
    }
}

/// `Default` is the only constructor, although another method's name also ends in `default`.
#[derive(Default)]
pub struct Setting(Option<u8>);

#[sequences(cases = 20)]
impl Setting {
    pub fn get_or_default(&mut self) -> u8 {
        *self.0.get_or_insert(0)
    }
}

/// It returns NaN, infinities, and huge and tiny floats, none of which it is meant to take.
#[derive(Default)]
pub struct Readings(Vec<f64>);

#[sequences(invariant(self.0.iter().all(|x| *x == 0.0 || (1e-12..1e12).contains(&x.abs()))), cases = 300)]
impl Readings {
    pub fn add(&mut self, x: f64) {
        self.0.push(x);
    }
    pub fn add_range(&mut self, range: (f64, f64)) {
        self.0.extend([range.0, range.1]);
    }
    pub fn add_all(&mut self, all: Vec<f64>) {
        self.0.extend(all);
    }
    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }
    pub fn product(&self) -> Option<f64> {
        self.0.iter().copied().reduce(|a, b| a * b)
    }
    pub fn range(&self) -> (f64, f64) {
        self.0.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &x| (low.min(x), high.max(x)))
    }
    pub fn inverse_squares(&self) -> Vec<f64> {
        self.0.iter().map(|x| 1.0 / (x * x)).collect()
    }
}

/// Each method documents two causes of panics.
#[derive(Default)]
pub struct Slots(VecDeque<u8>);

#[sequences(cases = 300)]
impl Slots {
    /// # Panics
    /// If it is full, or if `x` is zero.
    pub fn push(&mut self, x: u8) {
        let len = self.0.len();
        assert!(len < 4, "it is full");
        if x == 0 {
            panic!("zero marks a free slot");
        }
        self.0.push_back(x);
    }
    /// # Panics
    /// If either index is out of bounds.
    pub fn swap(&mut self, a: usize, b: usize) {
        self.0.swap(a, b);
    }
}

/// It has every trait and method that `laws` looks for, but for serde's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bits(u16);

#[sequences(laws)]
impl Bits {
    pub fn new(bits: u16) -> Self {
        Self(bits)
    }

    pub fn checked_add(self, other: Self) -> Option<Self> {
        self.0.checked_add(other.0).map(Self)
    }

    pub fn len(&self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn is_empty(&self) -> bool {
        self.0 == 0
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = u32> {
        (0..16).filter(|bit| self.0 >> bit & 1 == 1)
    }
}

impl std::ops::Add for Bits {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl std::ops::AddAssign for Bits {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl std::fmt::Display for Bits {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:b}", self.0)
    }
}

impl std::str::FromStr for Bits {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u16::from_str_radix(text, 2).map(Self)
    }
}

#[derive(Default)]
struct Labeller(u8);

#[sequences]
impl Labeller {
    /// The first condition moves a part of `out`.
    #[sequences(ensures(out.0.into_bytes().len() <= 3), ensures(out.1 == old(self.0)))]
    fn label(&mut self, next: u8) -> (String, u8) {
        (next.to_string(), std::mem::replace(&mut self.0, next))
    }
}
