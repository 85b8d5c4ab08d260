//! Bugs behind arguments that are not plain data.

use std::alloc::Layout;
use std::cmp::Ordering;
use std::collections::{HashSet, VecDeque};
use std::ffi::CString;
use std::io::{self, BufRead, Read, Write};
use std::net::{IpAddr, SocketAddr};
use std::time::SystemTime;

use morphcheck::{Input, metamorphic, sequences};
use proptest::strategy::Strategy;

#[derive(Clone, Debug, Input)]
#[input(from = |above: i16, below: i16| Self::new(above, below))]
pub struct Ratio(i32, i32);

impl Ratio {
    fn new(above: i16, below: i16) -> Option<Self> {
        (below > 0).then_some(Self(above.into(), below.into()))
    }
}

#[metamorphic(permutative(xs))]
fn largest_by_whole_part(xs: &[Ratio]) -> Option<(i32, i32)> {
    xs.iter().max_by_key(|x| x.0 / x.1).map(|x| (x.0, x.1))
}

#[metamorphic(layout from |size: u8, shift: u8| Layout::from_size_align(size.into(), 1 << (shift % 4)), ensures(out >= layout.size()))]
fn padded_rounds_down(layout: Layout) -> usize {
    layout.size() / layout.align() * layout.align()
}

#[metamorphic(permutative(xs))]
fn count_stops_early(xs: &[u32], keep: impl Fn(&u32) -> bool) -> usize {
    xs.iter().take_while(|x| keep(x)).count()
}

#[metamorphic(reversed(xs))]
fn best_breaks_ties_by_position(xs: &[u8], mut order: impl FnMut(&u8, &u8) -> Ordering) -> Option<u8> {
    xs.iter().copied().max_by(|a, b| order(a, b))
}

#[metamorphic(transform(input.chunks = Vec::new()))]
fn header_takes_one_read(mut input: impl Read) -> io::Result<[u8; 2]> {
    let mut header = [0; 2];
    input.read(&mut header).map(|_| header)
}

#[metamorphic(ensures(out.1 == bytes))]
fn save_ignores_a_short_write(bytes: &[u8], to: &mut impl Write) -> io::Result<usize> {
    to.write(bytes)
}

#[metamorphic(permutative(xs))]
fn distinct_needs_order<T: Ord + Clone>(xs: &[T]) -> usize {
    let mut xs = xs.to_vec();
    xs.dedup();
    xs.len()
}

#[metamorphic(ensures(out == ip.to_canonical().is_loopback()))]
fn loopback_forgets_mapped_addresses(ip: IpAddr) -> bool {
    ip.is_loopback()
}

#[derive(Clone, Debug, Input)]
pub struct Word<'a> {
    text: &'a str,
}

#[metamorphic(permutative(words))]
fn width_skips_the_first(words: &[Word<'_>]) -> usize {
    words.iter().skip(1).map(|word| word.text.len()).sum()
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Id(u128);

#[metamorphic(a in proptest::num::u128::ANY.prop_map(Id), b in proptest::num::u128::ANY.prop_map(Id), ensures(out == 2))]
fn ids_are_taken_to_differ(a: Id, b: Id) -> usize {
    HashSet::from([a, b]).len()
}

/// Each method panics, so that a test is printed for each kind of argument.
#[derive(Default)]
pub struct Printed(u8);

#[derive(Clone, Debug, Input)]
pub struct Padded {
    #[input(from = |size: u8| Layout::from_size_align(size.into(), 1))]
    layout: Layout,
}

#[sequences]
impl Printed {
    pub fn converted(&self, ratios: &[Ratio], padded: Padded, word: Option<Word<'_>>) {
        assert!(ratios.is_empty() || padded.layout.size() < 2 || word.is_none());
    }

    #[sequences(layout from |size: u8| Layout::from_size_align(size.into(), 1))]
    pub fn stated(&self, layout: &Layout) {
        assert!(layout.size() < 2);
    }

    #[sequences(ensures(out == (keep((&1, &mut 'a')) || self.0 > 0)))]
    pub fn patterns(&self, keep: impl Fn((&u8, &mut char)) -> bool) -> bool {
        keep((&2, &mut 'a'))
    }

    pub fn texts(&self, name: &dyn Fn(&str, f32) -> Vec<u8>, make: Box<dyn FnOnce() -> Option<u8>>) {
        assert!(name("a\"", 0.5) == name("b", 0.5) || make().is_none());
    }

    pub fn ordered<F: FnMut(&String, &String) -> Ordering>(&self, order: &mut F) {
        assert!(order(&"a".to_owned(), &"b".to_owned()).is_le());
    }

    #[sequences(weight = 3)]
    pub fn streams(&self, input: impl BufRead, output: &mut dyn Write) {
        assert!(input.lines().count() < 2 || output.write(b"abc").unwrap() == 3);
    }

    #[sequences(weight = 1)]
    pub fn of_std(&self, peer: SocketAddr, at: SystemTime, name: CString, count: std::cell::Cell<u8>) {
        assert!(peer.is_ipv4() || at == SystemTime::UNIX_EPOCH || name.is_empty() || count.get() == 0);
    }
}

#[derive(Clone, Default)]
pub struct Queue(VecDeque<u8>);

#[sequences(reference = VecDeque<u8>)]
impl Queue {
    #[sequences(reference = VecDeque::from([x]))]
    pub fn of(x: u8) -> Self {
        Self([x].into())
    }

    pub fn push_back(&mut self, x: u8) {
        self.0.push_back(x);
    }

    pub fn iter(&self) -> impl Iterator<Item = &u8> {
        self.0.iter().take(2)
    }

    #[sequences(reference = |r| r.get(at).copied())]
    pub fn nth(&self, at: usize) -> Option<u8> {
        self.0.get(at.min(1)).copied()
    }

    pub fn swap(&mut self, a: usize, b: usize) {
        if a.max(b) < self.0.len() {
            self.0.swap(a, b);
        }
    }
}

/// Its test passes, with a warning for each method that is not called or not compared.
pub mod warned {
    use super::*;

    /// It has the name of a trait of `std`.
    pub trait Read {}

    pub struct Opaque;

    #[derive(Default)]
    pub struct Client(Vec<u8>);

    #[sequences(reference = Vec<u8>)]
    impl Client {
        pub fn len(&self) -> usize {
            self.0.len()
        }

        #[sequences(reference = |_r| Opaque)]
        pub fn token(&self) -> Opaque {
            Opaque
        }
    }

    #[sequences(part)]
    impl Client {
        pub fn connect(&mut self, _: Option<SocketAddr>) {
            unreachable!();
        }

        pub fn load(&mut self, _: impl Read) {}

        pub fn take(&mut self, _: Vec<Opaque>) {}

        pub fn clear(&mut self) {}
    }
}
