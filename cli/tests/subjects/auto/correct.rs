//! Code with no bug, which panics when it is misused, and whose objects borrow from each other.

use std::collections::BTreeMap;
use std::io::{Read, Write};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Table(BTreeMap<u8, String>);

pub enum Entry<'a> {
    Full(Full<'a>),
    Free(Free<'a>),
}

pub struct Full<'a>(&'a mut String);

/// It writes when it is dropped, so it must not outlive its table.
pub struct Free<'a>(&'a mut Table, u8);

impl Table {
    pub const EMPTY: Self = Self(BTreeMap::new());

    pub fn entry(&mut self, key: u8) -> Entry<'_> {
        if self.0.contains_key(&key) { Entry::Full(Full(self.0.entry(key).or_default())) } else { Entry::Free(Free(self, key)) }
    }

    /// # Panics
    /// If there is no such key.
    pub fn take(&mut self, key: u8) -> String {
        self.0.remove(&key).unwrap()
    }

    pub fn nth(&self, at: usize) -> &str {
        self.0.values().collect::<Vec<_>>()[at]
    }

    pub fn first(&self) -> &str {
        assert!(!self.0.is_empty(), "the table is empty");
        self.nth(0)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &String> + ExactSizeIterator {
        self.0.values()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn r#type(&self, out: &mut dyn Write) -> std::io::Result<()> {
        self.iter().try_for_each(|text| out.write_all(text.as_bytes()))
    }

    pub async fn load<R: Read>(mut from: R) -> Option<Self> {
        let mut text = String::new();
        from.read_to_string(&mut text).ok()?;
        Some(Self(BTreeMap::from([(0, text)])))
    }

    pub fn join(tables: &[Table], limit: Option<&Table>) -> Vec<Table> {
        tables.iter().filter(|table| limit.is_none_or(|limit| *table < limit)).cloned().collect()
    }

    pub fn get_unchecked(&self) {
        unreachable!()
    }

    #[doc(hidden)]
    pub fn hidden(&self) {
        unreachable!()
    }

    /// # Safety
    /// It is never safe.
    pub unsafe fn forbidden(&self) {
        unreachable!()
    }

    pub fn address(&self, _: *const u8) {}
}

impl Full<'_> {
    pub fn append(&mut self, text: impl Into<String>) {
        self.0.push_str(&text.into());
    }
}

impl Drop for Free<'_> {
    fn drop(&mut self) {
        self.0.0.insert(self.1, String::new());
    }
}

/// It keeps the references that it is given.
#[derive(Default)]
pub struct Shelf<'a>(Vec<&'a Table>);

impl<'a> Shelf<'a> {
    pub fn put(&mut self, table: &'a Table) {
        self.0.push(table);
    }
}

impl Drop for Shelf<'_> {
    fn drop(&mut self) {
        std::hint::black_box(self.0.iter().map(|table| format!("{table:?}").len()).sum::<usize>());
    }
}

#[derive(Debug)]
pub struct Ratio(u8, u8);

impl Ratio {
    /// The caller must not pass a zero.
    pub fn new_raw(above: u8, below: u8) -> Self {
        Self(above, below)
    }

    pub fn checked_whole(&self) -> Option<u8> {
        Some(self.0 / self.1)
    }
}

pub trait Shape {
    fn side(&self) -> u32;

    fn area(&self) -> u32 {
        self.side() * self.side()
    }
}

pub struct Square(pub u32);

impl Shape for Square {
    fn side(&self) -> u32 {
        self.0
    }
}

pub fn buffer(size: usize) -> Vec<u8> {
    vec![1; size]
}

/// Its variants take numbers that make no sense.
pub enum Offset {
    Minutes(i8),
}

impl std::fmt::Display for Offset {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self::Minutes(minutes) = self;
        write!(f, "{}", minutes.abs())
    }
}

pub fn product(a: i8, b: i8) -> Option<i8> {
    (b != 0).then(|| a * b)
}

/// Its text is only a name, which must not be empty.
#[derive(PartialEq)]
pub enum Vendor {
    Named(String),
}

impl std::fmt::Display for Vendor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self::Named(name) = self;
        f.write_str(name)
    }
}

impl std::str::FromStr for Vendor {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        if name.is_empty() { Err(()) } else { Ok(Self::Named(name.to_owned())) }
    }
}

pub struct Tag(String, usize);

impl Tag {
    pub fn new(content: &str, name_length: usize) -> Self {
        Self(content.to_owned(), name_length)
    }

    pub fn name(&self) -> &[u8] {
        &self.0.as_bytes()[..self.1]
    }
}

/// Its default is a placeholder, which is no word.
#[derive(Default, PartialEq)]
pub struct Word(String);

impl std::fmt::Display for Word {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::str::FromStr for Word {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        if text.is_empty() { Err(()) } else { Ok(Self(text.to_owned())) }
    }
}

pub fn word(text: &str) -> Word {
    text.parse().unwrap()
}

/// Its calls must come in order, and `len` counts the groups.
#[derive(Default)]
pub struct Groups(Vec<Vec<u8>>);

impl Groups {
    pub fn open(&mut self) {
        self.0.push(vec![0]);
    }

    pub fn double_last(&mut self) {
        self.0.last_mut().unwrap().push(0);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &u8> {
        self.0.iter().flatten()
    }
}

pub fn after_scheme(header: &[u8], _strict: bool) -> Option<&[u8]> {
    debug_assert!(header[..1] != [b'\n']);
    header.get(1..)
}

pub fn countdown(from: i8) -> Option<u8> {
    [Some(0); 128][from as usize]
}
