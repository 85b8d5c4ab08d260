//! Types with a bug that takes a sequence of calls. The suite also compiles the tests that are printed for them.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU8;

use morphcheck::{Input, sequences};

/// Three faults: two panics, and `clear` forgetting the total.
#[derive(Default)]
pub struct Shelf {
    slots: [u8; 2],
    used: usize,
    total: u32,
}

#[sequences(invariant(self.total == self.slots[..self.used].iter().map(|&x| u32::from(x)).sum()), runtime = false)]
impl Shelf {
    pub fn put(&mut self, x: u8) {
        self.slots[self.used] = x;
        (self.used, self.total) = (self.used + 1, self.total + u32::from(x));
    }
    pub fn take(&mut self) -> u8 {
        self.used -= 1;
        self.total -= u32::from(self.slots[self.used]);
        self.slots[self.used]
    }
    pub fn clear(&mut self) {
        self.used = 0;
    }
}

/// Fails after nine particular calls, whatever comes between them.
#[derive(Default)]
pub struct Protocol(usize);

#[sequences]
impl Protocol {
    pub fn open(&mut self) {
        self.step('o');
    }
    pub fn send(&mut self, urgent: bool) {
        self.step(if urgent { 'u' } else { 's' });
    }
    pub fn flush(&mut self) {
        self.step('f');
    }
    pub fn close(&mut self) {
        self.step('c');
    }
    pub fn reset(&mut self) {
        self.0 = 0;
    }
    fn step(&mut self, event: char) {
        self.0 += usize::from("osufcousc"[self.0..].starts_with(event));
        assert!(self.0 < 9);
    }
}

#[derive(Default)]
pub struct Spill(Vec<u8>);

#[sequences]
impl Spill {
    pub fn push(&mut self, x: u8) {
        assert!(self.0.len() < 64);
        self.0.push(x);
    }
    pub fn pop(&mut self) {
        self.0.pop();
    }
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

/// Equal sets hash apart if they were filled in another order.
#[derive(Default, Eq, Hash)]
pub struct Tags(Vec<u64>);

impl PartialEq for Tags {
    fn eq(&self, other: &Self) -> bool {
        BTreeSet::from_iter(&self.0) == BTreeSet::from_iter(&other.0)
    }
}

#[sequences]
impl Tags {
    pub fn with(mut self, tag: u64) -> Self {
        if !self.0.contains(&tag) {
            self.0.push(tag);
        }
        self
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd)]
pub struct Version(u8, u8);

impl Ord for Version {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.cmp(&other.0)
    }
}

#[sequences]
impl Version {
    pub fn parse(major: u8, minor: u8) -> Result<Self, String> {
        if major > 0 { Ok(Self(major, minor)) } else { Err("too early".to_owned()) }
    }
}

pub struct Log<T>(Vec<T>);

#[sequences(types(T = String))]
impl<T: PartialEq> Log<T> {
    pub fn new() -> Self {
        Self(Vec::new())
    }
    #[sequences(ensures(out == old(self.0.len()) + 1 && self.0.last() == Some(&entry)))]
    pub async fn append(&mut self, entry: T) -> usize {
        self.0.push(entry);
        self.0.dedup();
        self.0.len()
    }
}

#[derive(Default)]
pub struct Peaks(Vec<i8>, i8);

#[sequences(same_effect(|s, x: i8| { s.push(x); s.pop(); }, |s, x| {}) if x != 1)]
impl Peaks {
    pub fn push(&mut self, x: i8) {
        self.0.push(x);
        self.1 = self.1.max(x);
    }
    pub fn pop(&mut self) -> Option<i8> {
        self.0.pop()
    }
    pub fn peak(&self) -> i8 {
        self.1
    }
}

#[derive(Clone, Debug, Input)]
pub enum Shape {
    Circle { radius: f32, name: Box<str> },
}

/// Its arguments need more than their `Debug` text to be Rust.
#[derive(Default)]
pub struct Canvas;

#[sequences]
impl Canvas {
    pub fn draw(
        &mut self,
        shapes: &[Shape],
        labels: &[&str],
        by: &BTreeMap<String, (NonZeroU8,)>,
        title: Option<&str>,
        out: &mut Vec<u8>,
        _rows: std::ops::Range<u8>,
        _columns: &std::ops::RangeInclusive<u8>,
    ) {
        assert!(shapes.is_empty() || labels.is_empty() || by.is_empty() || title.is_none() || out.is_empty());
    }
}

#[derive(Default)]
pub struct Tally(u8);

#[sequences(invariant(self.0 < 2), runtime = false)]
impl Tally {}

#[sequences(part)]
impl std::ops::Add<&Tally> for Tally {
    type Output = Self;

    fn add(self, other: &Self) -> Self::Output {
        Self(self.0 + other.0 + 1)
    }
}

pub struct Ring<const N: usize>(Vec<u8>);

#[sequences(types(N = 2), same_effect(|ring| ring.push(0), |ring| ring.push(1)), observe = |ring| ring.0.last())]
impl<const N: usize> Ring<N> {
    pub fn new() -> Self {
        Self(Vec::new())
    }
    pub fn push(&mut self, x: u8) {
        self.0.push(x);
    }
    pub fn gaps(&self) -> impl Iterator<Item = u8> {
        (0..self.0.len()).map(|i| self.0[i + 1].abs_diff(self.0[i]))
    }
    #[sequences(ensures(self.0.len() + to.0.len() == old(self.0.len() + to.0.len())))]
    pub fn pour(&mut self, to: &mut Self) {
        to.0.extend(&self.0);
    }
}
