//! Types that each break one of the laws that the clause `laws` adds.

use std::ops::{Add, Div, DivAssign};

use morphcheck::sequences;

#[derive(Clone, Debug, PartialEq)]
pub struct Tenths(u8);

#[sequences(laws)]
impl Tenths {
    pub fn new(tenths: u8) -> Self {
        Self(tenths)
    }
}

impl std::fmt::Display for Tenths {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.0 % 100)
    }
}

impl std::str::FromStr for Tenths {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Share(u8);

#[sequences(laws)]
impl Share {
    pub fn new(share: u8) -> Self {
        Self(share)
    }
}

impl Div for Share {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        Self(self.0 / other.0)
    }
}

impl DivAssign for Share {
    fn div_assign(&mut self, other: Self) {
        self.0 = self.0.checked_div(other.0).unwrap_or(0);
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Capped(u8);

#[sequences(laws)]
impl Capped {
    pub fn new(n: u8) -> Self {
        Self(n)
    }

    pub fn checked_add(&self, other: &Self) -> Option<Self> {
        self.0.checked_add(other.0).map(|sum| Self(sum.min(9)))
    }
}

impl Add for Capped {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

#[derive(Default)]
pub struct Sparse(Vec<Option<u8>>);

#[sequences(laws)]
impl Sparse {
    pub fn push(&mut self, item: Option<u8>) {
        self.0.push(item);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &u8> {
        self.0.iter().flatten()
    }
}

#[derive(Clone)]
pub struct Countdown(u8);

#[sequences(laws)]
impl Countdown {
    pub fn new(from: u8) -> Self {
        Self(from)
    }
}

impl Iterator for Countdown {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        self.0 = self.0.checked_sub(1)?;
        Some(self.0)
    }

    fn nth(&mut self, n: usize) -> Option<u8> {
        self.0 = self.0.checked_sub(u8::try_from(n.max(1)).ok()?)?;
        Some(self.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Flags(u8);

#[sequences(laws)]
impl Flags {
    pub fn new(bits: u8) -> Self {
        Self(bits)
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn is_empty(self) -> bool {
        self.0 <= 1
    }
}

#[derive(Debug, Default)]
pub struct Looped(Vec<u8>);

#[sequences(laws)]
#[allow(clippy::len_without_is_empty)]
impl Looped {
    pub fn push(&mut self, x: u8) {
        self.0.push(x);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

#[allow(clippy::into_iter_without_iter)]
impl<'a> IntoIterator for &'a Looped {
    type Item = &'a u8;
    type IntoIter = std::iter::Take<std::slice::Iter<'a, u8>>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter().take(2)
    }
}
