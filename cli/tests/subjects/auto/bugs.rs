//! One bug of each kind that `auto` looks for, each behind another way to get at a function.

use std::hash::{Hash, Hasher};
use std::ops::{Add, Div, DivAssign};
use std::sync::atomic::{AtomicU8, Ordering};

mod private {
    /// A list that is reached through a re-export, generics, a closure and a borrowed view.
    #[derive(Clone, Debug)]
    pub struct Stack<T, const N: usize> {
        pub(super) items: Vec<T>,
        pub(super) count: usize,
    }
}

pub use private::*;

impl<T: Ord, const N: usize> Stack<T, N> {
    pub fn new() -> Self {
        Self { items: Vec::new(), count: 0 }
    }

    pub fn push(&mut self, item: T) {
        self.items.push(item);
        self.count += 1;
    }

    pub fn keep(&mut self, wanted: impl FnMut(&T) -> bool) {
        self.items.retain(wanted);
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn cursor(&mut self) -> Cursor<'_, T> {
        Cursor { items: &mut self.items }
    }

    pub fn walk(&self) -> Walk<'_, T> {
        Walk { rest: &self.items }
    }
}

pub struct Cursor<'a, T> {
    items: &'a mut Vec<T>,
}

impl<T> Cursor<'_, T> {
    pub fn third(&self) -> Option<&T> {
        if self.items.len() < 2 { None } else { Some(&self.items[2]) }
    }
}

pub struct Walk<'a, T> {
    rest: &'a [T],
}

impl<'a, T> Iterator for Walk<'a, T> {
    type Item = &'a T;

    fn next(&mut self) -> Option<&'a T> {
        self.rest.split_off_first()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, Some(self.rest.len().min(2)))
    }
}

impl<'a, T> DoubleEndedIterator for Walk<'a, T> {
    fn next_back(&mut self) -> Option<&'a T> {
        self.next()
    }
}

#[derive(Clone, Debug)]
pub struct Name(String);

#[derive(Default)]
pub struct NameBuilder(String);

impl NameBuilder {
    pub fn part<S: AsRef<str>>(mut self, part: S) -> Self {
        self.0.push_str(part.as_ref());
        self
    }

    pub fn build(self) -> Result<Name, Empty> {
        if self.0.is_empty() { Err(Empty) } else { Ok(Name(self.0)) }
    }
}

#[derive(Debug)]
pub struct Empty;

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.0.eq_ignore_ascii_case(&other.0)
    }
}

impl Eq for Name {}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cents(u8);

impl Cents {
    pub fn new(cents: u8) -> Self {
        Self(cents)
    }

    pub fn checked_add(self, other: Self) -> Option<Self> {
        self.0.checked_add(other.0).map(|sum| Self(sum.min(200)))
    }
}

impl Add for Cents {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Div<u8> for Cents {
    type Output = Self;

    fn div(self, parts: u8) -> Self {
        Self(self.0 / parts)
    }
}

impl DivAssign<u8> for Cents {
    fn div_assign(&mut self, parts: u8) {
        self.0 = self.0.checked_div(parts).unwrap_or(0);
    }
}

/// ```
/// assert_eq!(bugs::setting("Timeout-Millis: 7"), Ok(7));
/// ```
pub fn setting(line: &str) -> Result<u32, Empty> {
    let (key, value) = line.split_once(": ").ok_or(Empty)?;
    if key.bytes().map(u32::from).sum::<u32>() != 1406 || key.len() != 14 {
        return Err(Empty);
    }
    Ok(value.parse().unwrap())
}

pub fn largest(numbers: &[u8]) -> u8 {
    let end = if numbers.len() == 3 { 2 } else { numbers.len() };
    numbers[..end].iter().copied().max().unwrap_or(0)
}

pub struct Prefix(u8);

impl Prefix {
    /// It should refuse a length over 32.
    pub fn of_length(length: u8) -> Option<Self> {
        (length != 0).then_some(Self(length))
    }

    pub fn try_free_bits(&self) -> Option<u8> {
        Some(32 - self.0)
    }

    pub fn try_mask(&self) -> Option<u32> {
        Some(u32::MAX << (self.0 - 1))
    }
}

/// It passes now and then, as code with a random hasher may.
pub fn try_least() -> Option<u8> {
    static CALLS: AtomicU8 = AtomicU8::new(1);
    Some(u8::from(CALLS.fetch_add(1, Ordering::Relaxed) % 16 == 0) - 1)
}
