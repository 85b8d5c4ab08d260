//! The kinds of function that the attribute goes on.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Add;
use std::path::Path;

use morphcheck::{Input, metamorphic};

#[metamorphic(permutative(xs), ensures(out.is_sorted() && out.len() == xs.len()), cases = 200)]
fn sort(xs: &mut [i8]) {
    xs.sort_unstable();
}

#[metamorphic(ensures(out == ((), *b, *a)), cases = 200)]
fn exchange(a: &mut u8, b: &mut u8) {
    std::mem::swap(a, b);
}

#[metamorphic(permutative(xs), ensures(out.0 == out.1.last()), cases = 200)]
fn sort_and_peek(xs: &mut Vec<u8>) -> Option<&u8> {
    xs.sort_unstable();
    xs.last()
}

#[metamorphic(swap(a, b), additive(r#in, 1) => out + 1, cases = 200)]
fn patterns((a, b): (u8, u8), _: bool, &r#in: &u8, mut spare: u8) -> u32 {
    spare /= 2;
    u32::from(a) + u32::from(b) + u32::from(r#in) + u32::from(spare)
}

#[metamorphic(additive(out, 1) => |old, new| new == old + 1, ensures(|ret| ret == u16::from(out) + u16::from(new)), cases = 200)]
fn reserved_names(out: u8, new: u8) -> u16 {
    u16::from(out) + u16::from(new)
}

/// The tests `reversed` and `contract` do not hide these functions from the clauses.
#[metamorphic(reversed(xs) => contract(xs), cases = 200)]
fn reversed(xs: &[u8]) -> Vec<u8> {
    xs.iter().rev().copied().collect()
}

fn contract(xs: &[u8]) -> Vec<u8> {
    xs.to_vec()
}

#[metamorphic(reversed(rows[_]), ensures(out.is_none_or(|word| word.len() < 9999)), cases = 200)]
fn nested<'a>(
    rows: &'a [&'a [&'a str]],
    index: &HashMap<&str, Option<&u8>>,
    pair: (&str, [&[u8]; 2]),
) -> Option<&'a str> {
    let _ = (index, pair);
    rows.iter().copied().flatten().copied().max()
}

#[metamorphic(permutative(items) + permutative(more) + reversed(text), cases = 200)]
fn conversions<S: AsRef<str>>(
    text: impl Into<String>,
    items: impl IntoIterator<Item = S>,
    more: impl Iterator<Item = u8>,
    bytes: impl AsRef<[u8]> + Send + 'static,
    names: &[impl AsRef<str>],
) -> usize {
    text.into().len()
        + items.into_iter().map(|item| item.as_ref().len()).sum::<usize>()
        + more.count()
        + bytes.as_ref().len()
        + names.len()
}

#[metamorphic(reversed(label) + reversed(text), cases = 50)]
fn rare_borrows(label: &'static str, path: &Path, other: impl AsRef<Path>, text: Cow<'_, str>) -> usize {
    label.len() + path.as_os_str().len() + other.as_ref().as_os_str().len() + text.len()
}

#[metamorphic(equivalent(text = out), permutative(more), cases = 200)]
fn cows<'a>(text: &'a str, more: Vec<Cow<str>>) -> Cow<'a, str> {
    drop(more);
    text.trim().into()
}

#[metamorphic(types(T = u8, N = 3), types(T = &str, N = 2), permutative(xs), ensures(out >= Some(T::default())), cases = 200)]
fn largest<T: Ord + Default, const N: usize>(xs: [T; N]) -> Option<T> {
    xs.into_iter().max()
}

#[metamorphic(noise(xs, 1), observe = |evens| evens.collect::<Vec<_>>(), cases = 200)]
fn evens(xs: &[u32]) -> impl Iterator<Item = &u32> {
    xs.iter().filter(|x| x.is_multiple_of(2))
}

#[metamorphic(swap(a, b), cases = 200)]
#[metamorphic(additive((a, b)))]
const fn gap(a: i16, b: i16) -> u16 {
    a.abs_diff(b)
}
const _: () = assert!(gap(1, -1) == 2);

#[metamorphic(reversed(text), cases = 200)]
async fn length(text: &str) -> usize {
    let mut yielded = false;
    let pause = std::future::poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut yielded, true) {
            std::task::Poll::Ready(())
        } else {
            std::task::Poll::Pending
        }
    });
    pause.await;
    text.len()
}

fn poll_once<F: Future>(future: F) -> (F::Output, &'static str) {
    let polled = std::pin::pin!(future).poll(&mut std::task::Context::from_waker(std::task::Waker::noop()));
    let std::task::Poll::Ready(output) = polled else { panic!("the future was to be ready") };
    (output, "ours")
}

#[metamorphic(executor = poll_once, ensures(out == (n, "ours")), cases = 200)]
async fn echo(n: u8) -> u8 {
    n
}

#[derive(Clone, Debug, PartialEq, Input)]
struct Bag<T> {
    items: Vec<T>,
}

#[metamorphic]
impl<T: Ord + Clone> Bag<T> {
    #[metamorphic(types(T = u8), types(T = String), permutative(items), cases = 200)]
    fn new(mut items: Vec<T>) -> Self {
        items.sort();
        Self { items }
    }

    #[cfg_attr(test, metamorphic(types(T = u8), ensures(out == Self::new([&self.items[..], &[item]].concat())), cases = 200), inline)]
    fn insert(&mut self, item: T) {
        self.items.push(item);
        self.items.sort();
    }

    #[cfg(any())]
    #[metamorphic(types(T = u8), permutative(self.items))]
    fn absent(&self) {}
}

#[cfg_attr(test, metamorphic)]
impl Add for Bag<i8> {
    type Output = Self;

    #[cfg_attr(test, metamorphic(swap(self, other), ensures(format!("{out:?}").len() >= format!("{self:?}").len()), cases = 200))]
    fn add(self, other: Self) -> Self::Output {
        Self::new([self.items, other.items].concat())
    }
}

trait Tally {
    type Item;
    fn tally(&self, item: Self::Item) -> usize;
}

#[metamorphic]
impl Tally for [u8] {
    type Item = u8;

    #[metamorphic(inclusive(self, item) => out + 1, cases = 200)]
    fn tally(&self, item: Self::Item) -> usize {
        self.iter().filter(|&&other| other == item).count()
    }
}

macro_rules! counters {
    ($($name:ident: $t:ty, $step:expr;)*) => {$(
        #[metamorphic(additive(n, $step) => >= out, cases = 200)]
        fn $name(n: $t) -> $t {
            n
        }
    )*};
}

counters! { byte: u8, 1 + 1; float: f64, 0.5; }

/// With no clause, there is still the contract.
#[metamorphic]
fn nothing() {}

/// Each side needs the other's type, or borrows from a temporary.
#[metamorphic(
    ensures(out.0 >= xs.iter().map(|&x| u32::from(x)).sum()),
    ensures(Some(&name[..]) == Some(&name)),
    ensures(name.to_uppercase().as_str() == out.1.unwrap().to_uppercase().as_str()),
)]
fn sides_of_an_ensures(xs: &[u8], name: String) -> (u32, Option<String>) {
    (xs.iter().copied().map(u32::from).sum(), Some(name))
}
