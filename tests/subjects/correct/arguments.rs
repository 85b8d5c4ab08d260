//! Arguments that are not plain data: conversions, closures, readers, writers, generics and borrows.

use std::borrow::{Borrow, Cow};
use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ffi::{CStr, CString, OsStr};
use std::fmt::Display;
use std::hash::{BuildHasher, Hash, Hasher};
use std::io::{self, BufRead, Read, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::ops::{Add, RangeBounds};
use std::rc::Rc;
use std::time::{SystemTime, UNIX_EPOCH};

use morphcheck::{Input, Unchecked, metamorphic, sequences};

#[derive(Clone, Debug, PartialEq, Input)]
#[input(from = |cents: i32, is_euro: bool| Self { cents: cents.into(), is_euro }, into = |m: &Self| (m.cents as i32, m.is_euro))]
struct Money {
    cents: i64,
    is_euro: bool,
}

#[metamorphic(additive(prices, c) => out + i64::from(c) * prices.len() as i64, permutative(prices))]
fn total(prices: &[Money]) -> i64 {
    prices.iter().map(|price| price.cents).sum()
}

#[derive(Clone, Debug, Input)]
#[input(from = |n: u8| Even::new(n), requires(self.0 != 2))]
struct Even(u8);

impl Even {
    fn new(n: u8) -> Self {
        assert!(n.is_multiple_of(2));
        Self(n)
    }
}

/// It is neither `Clone` nor `Debug`.
struct Handle(u8);

#[derive(Clone, Debug, PartialEq)]
struct Foreign(u16);

#[derive(Clone, Debug, Input)]
struct Holder {
    #[input(from = |n: u8| n.checked_sub(1).map(|n| Foreign(n.into())))]
    foreign: Foreign,
    evens: Vec<Even>,
}

#[metamorphic(
    handle from |n: u8| Handle(n % 10),
    version from |a: u8, b: u8| format!("{a}.{b}"),
    at from |n: usize| n % version.len(),
    others from |all: Vec<u8>| all.into_iter().map(|n| Foreign(n.into())).collect::<Vec<_>>(),
    permutative(others),
    inclusive(others, more from |n: u8| Foreign(n.into())) => out + usize::from(more.0),
    transform(even from |n: u8| Even(n / 4 * 4), holder.evens = vec![even]),
    ensures(holder.foreign.0 < 255, holder.evens.iter().all(|even| even.0 % 2 == 0 && even.0 != 2)),
)]
fn conversions(handle: Handle, version: &str, at: usize, holder: &Holder, others: &[Foreign]) -> usize {
    assert!(handle.0 < 10 && version.contains('.') && holder.foreign.0 < 255);
    usize::from(version.as_bytes()[at]) + others.iter().map(|other| usize::from(other.0)).sum::<usize>()
}

trait Shape {
    fn area(&self) -> u32;
}

impl Shape for u8 {
    fn area(&self) -> u32 {
        u32::from(*self).pow(2)
    }
}

#[metamorphic(
    a from |side: u8| Box::new(side) as Box<dyn Shape>,
    b from |side: u8| Box::new(side) as Box<dyn Shape>,
    c from |side: u8| Box::new(side) as Box<dyn Shape>,
    scale from |up: bool| if up { u32::isqrt } else { u32::count_ones } as fn(u32) -> u32,
    ensures(out.0 >= a.area()),
)]
fn trait_objects(a: &dyn Shape, b: Box<dyn Shape>, c: &mut dyn Shape, scale: fn(u32) -> u32) -> u32 {
    a.area() + b.area() + scale(c.area())
}

#[metamorphic(permutative(xs), ensures(out == xs.iter().filter(|x| keep(x)).count()))]
fn count(xs: &[String], keep: impl Fn(&String) -> bool + Copy + Send) -> usize {
    xs.iter().filter(|x| keep(x)).count()
}

#[metamorphic(reversed(xs))]
fn closures<'a, T: Copy, R: Ord, F>(
    xs: &'a [T],
    key: &mut F,
    boxed: Box<dyn FnOnce() -> u8>,
    shared: Rc<dyn Fn(u8, f64) -> Option<String>>,
    rules: &[&dyn Fn(&str) -> bool],
    optional: Option<impl Fn(Handle)>,
    changing: &mut dyn for<'x> FnMut(&'x mut u8) -> &'x str,
) -> (Option<R>, u8, Option<String>, usize, usize)
where
    F: FnMut(&'a T) -> R,
{
    optional.into_iter().for_each(|call| call(Handle(0)));
    let kept = rules.iter().filter(|rule| rule("a")).count();
    (xs.iter().map(key).max(), boxed(), shared(1, 0.1 + 0.2), kept, changing(&mut 1).len())
}

#[metamorphic(ensures(out))]
fn an_order_is_lawful(
    [a, b, c]: [(u8, String); 3],
    mut order: impl FnMut(&(u8, String), &(u8, String)) -> Ordering,
) -> bool {
    let (ab, bc) = (order(&a, &b), order(&b, &c));
    order(&a, &a).is_eq() && order(&b, &a) == ab.reverse() && (ab != bc || order(&a, &c) == ab)
}

#[metamorphic(transform(input.chunks = Vec::new()), ensures(out.1 == input.bytes))]
fn copy(mut input: impl Read, output: &mut impl Write) -> io::Result<u64> {
    io::copy(&mut input, output)
}

#[metamorphic(input in "([a-z]*\n)*", inclusive(input, b'\n') => out + 1)]
fn lines(input: &mut dyn BufRead) -> usize {
    input.lines().count()
}

#[metamorphic(ensures(out.1 == format!("<{value}>")))]
fn tag(value: &dyn Display, mut to: impl std::fmt::Write) -> std::fmt::Result {
    write!(to, "<{value}>")
}

#[metamorphic(permutative(xs))]
fn digest<H: Hasher>(mut xs: Vec<u8>, state: &mut H) {
    xs.sort_unstable();
    xs.hash(state);
}

#[metamorphic(ensures(out == map.contains_key(key)))]
fn has<K, V, Q, S>(map: &HashMap<K, V, S>, key: &Q) -> bool
where
    K: Eq + Hash + Borrow<Q>,
    Q: Eq + Hash + ?Sized,
    S: BuildHasher,
{
    map.get(key).is_some()
}

#[metamorphic(permutative(items))]
fn generics<I, T, C, const N: usize>(
    items: I,
    x: T,
    _: [u8; N],
    range: impl RangeBounds<u8>,
    rest: &mut impl Iterator<Item = u8>,
) -> (C, bool)
where
    I: IntoIterator,
    I::Item: Ord,
    T: Add<Output = T> + Into<f64>,
    C: FromIterator<u8>,
{
    (rest.filter(|n| range.contains(n)).collect(), items.into_iter().max().is_some() && x.into() > 0.0)
}

#[derive(Clone, Debug, Input)]
enum Line<'a, T: ?Sized> {
    Kept(&'a T),
    Gone,
}

#[derive(Clone, Debug, Input)]
struct Token<'a> {
    #[input(in "[a-z]+")]
    text: &'a str,
    spans: &'a [u8],
    note: Option<Cow<'a, str>>,
    line: Line<'a, i32>,
}

#[metamorphic(permutative(tokens), reversed(first.text), additive(first.spans), ensures(!first.text.is_empty()))]
fn width(tokens: &[Token<'_>], first: Token) -> usize {
    let own = |token: &Token<'_>| token.text.len() + token.spans.len() + token.note.iter().len();
    tokens.iter().map(own).sum::<usize>() + own(&first) + usize::from(matches!(first.line, Line::Kept(0)))
}

#[metamorphic(reversed(token.text))]
fn hides_a_lifetime(token: &Token) -> usize {
    token.text.len()
}

#[test]
fn a_real_argument_may_borrow_for_a_short_time() {
    let text = String::from("word");
    assert_eq!(hides_a_lifetime(&Token { text: &text, spans: &[], note: None, line: Line::Gone }), 4);
}

#[metamorphic(permutative(xs), ensures(out == log.take().len() + 2), runtime = true)]
fn each_call_gets_its_own_cells(xs: &[u8], calls: &Cell<u8>, log: &Log) -> usize {
    log.borrow_mut().push(calls.replace(calls.get() ^ 1) ^ xs.len() as u8);
    log.borrow_mut().push(9);
    log.borrow_mut().len()
}

type Log = Rc<RefCell<Vec<u8>>>;

#[test]
fn a_check_leaves_the_callers_cells_alone() {
    let (calls, log) = (Cell::new(0), Log::default());
    assert_eq!(
        (each_call_gets_its_own_cells(&[1, 2], &calls, &log), calls.get(), log.take()),
        (2, 1, vec![2, 9])
    );
}

#[metamorphic(
    ip in Ipv4Addr::new(10, 0, 0, 0)..Ipv4Addr::new(11, 0, 0, 0),
    ensures(ip.is_private(), time >= UNIX_EPOCH, !text.to_bytes().contains(&0)),
)]
fn more_of_std(
    ip: Ipv4Addr,
    _: (IpAddr, SocketAddr, CString),
    time: SystemTime,
    text: &CStr,
    _: &OsStr,
) -> bool {
    ip.is_private() && time.elapsed().is_ok() && text.is_empty()
}

#[metamorphic(swap(a, b))]
fn unasked(a: Option<IpAddr>, b: Option<IpAddr>) -> bool {
    a == b
}

#[test]
fn real_calls_with_newly_drawable_types_are_checked_only_on_request() {
    assert!(unasked(None, None));
    let stats = morphcheck::runtime_stats().into_iter().find(|stats| stats.function == "unasked").unwrap();
    assert_eq!((stats.checked, stats.unchecked), (0, vec![(Unchecked::NotAskedFor, 1)]));
}

/// It is not `Clone`.
#[derive(Debug, Default, PartialEq)]
struct Bag(Vec<u8>);

#[sequences]
impl Bag {
    pub fn add(&mut self, x: u8) {
        self.0.push(x);
    }

    pub fn merge(&mut self, others: Vec<Self>) {
        self.0.extend(others.into_iter().flat_map(|other| other.0).take(10));
    }
}

#[metamorphic(transform(bag = out))]
fn sorted(mut bag: Bag) -> Bag {
    bag.0.sort_unstable();
    bag
}

#[metamorphic(transform(bag = out))]
fn distinct(bag: &Bag) -> Bag {
    Bag(std::collections::BTreeSet::from_iter(bag.0.iter().copied()).into_iter().collect())
}

#[metamorphic(permutative(bags), inclusive(bags, bag) => out + bag.0.len(), cases = 200)]
fn items(bags: &[Bag]) -> usize {
    bags.iter().map(|bag| bag.0.len()).sum()
}

pub struct Table<K, V, S = std::hash::RandomState>(HashMap<K, V, S>);

#[sequences(part, types(K = String))]
impl<K, V> Table<K, V> {
    pub fn new() -> Self {
        Self(HashMap::new())
    }
}

#[sequences(types(K = String, E = bool))]
impl<K: Eq + Hash, V, S: BuildHasher> Table<K, V, S> {
    pub fn with_hasher(hasher: S) -> Self {
        Self(HashMap::with_hasher(hasher))
    }

    pub fn try_insert<E>(&mut self, key: K, make: impl FnOnce(&K) -> Result<V, E>) -> Result<(), E> {
        make(&key).map(|value| drop(self.0.insert(key, value)))
    }

    pub fn remove<Q: Eq + Hash + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.0.remove(key)
    }
}

pub struct Words<'a>(Vec<&'a str>);

#[sequences(invariant(self.0.iter().all(|word| !word.contains(' '))))]
impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Words<'a> {
        Self(text.split(' ').collect())
    }

    pub fn add(&mut self, text: &'a str) {
        self.0.extend(text.split(' '));
    }
}

pub struct Positive(i8);

#[sequences(invariant(self.0 > 0))]
impl Positive {
    pub fn new(n: i8) -> Option<Self> {
        (n > 0).then_some(Self::new_unchecked(n))
    }

    pub fn new_unchecked(n: i8) -> Self {
        Self::raw(n)
    }

    pub(crate) fn raw(n: i8) -> Self {
        Self(n)
    }

    pub fn get(&self) -> i8 {
        self.0
    }
}

#[derive(Clone, Default)]
pub struct Deque(Vec<u8>);

#[sequences(reference = VecDeque<u8>)]
impl Deque {
    #[sequences(reference = items.iter().copied().collect())]
    pub fn of(items: &[u8]) -> Self {
        Self(items.to_vec())
    }

    pub fn push_back(&mut self, x: u8) -> &mut Self {
        self.0.push(x);
        self
    }

    #[sequences(ensures(out.is_some() == (old(self.0.len()) > 0)))]
    pub fn pop_back(&mut self) -> Option<u8> {
        self.0.pop()
    }

    pub fn front(&self) -> Option<u8> {
        self.0.first().copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = u8> {
        self.0.iter().copied()
    }

    pub fn append(&mut self, other: &mut Self) {
        self.0.append(&mut other.0);
    }

    #[sequences(at in 0..=self.0.len())]
    pub fn split_off(&mut self, at: usize) -> Self {
        Self(self.0.split_off(at))
    }

    pub fn retain(&mut self, keep: impl FnMut(&u8) -> bool) {
        self.0.retain(keep);
    }

    #[sequences(reference = |r| r.iter().eq(other))]
    pub fn equals(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    #[sequences(reference = skip)]
    pub fn shuffle(&mut self) {
        self.0.reverse();
    }
}

#[sequences(part, reference = VecDeque<u8>)]
impl Extend<u8> for Deque {
    fn extend<I: IntoIterator<Item = u8>>(&mut self, items: I) {
        self.0.extend(items);
    }
}

#[derive(Default)]
pub struct Totals(BTreeMap<u8, f64>);

/// It adds in another order, and so rounds differently.
#[derive(Default)]
pub struct NaiveTotals(Vec<f64>);

#[sequences(reference = NaiveTotals)]
impl Totals {
    #[sequences(reference = |r| r.0.push(x))]
    pub fn add(&mut self, key: u8, x: f64) {
        *self.0.entry(key).or_default() += x;
    }

    #[sequences(reference = |r| r.0.iter().fold(0.0, Add::add))]
    pub fn sum(&self) -> f64 {
        self.0.values().fold(0.0, Add::add)
    }
}

/// Its `Debug` asks more of `T` than an input has.
#[derive(Clone, Input)]
struct Pair<T>(T, T);

impl<T: Copy + std::fmt::Debug> std::fmt::Debug for Pair<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        [self.0, self.1].fmt(f)
    }
}

#[metamorphic(swap(pair.0, pair.1))]
fn larger(pair: &Pair<u8>) -> u8 {
    pair.0.max(pair.1)
}
