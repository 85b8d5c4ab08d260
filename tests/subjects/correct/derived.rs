//! Types with `#[derive(Input)]`, and types that only have a strategy.

use std::net::Ipv4Addr;
use std::num::{NonZeroU8, Wrapping};
use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use morphcheck::{Input, metamorphic};
use proptest::prelude::{Strategy, any};

#[derive(Clone, Debug, Input)]
enum Tree<T> {
    Fork(Box<Tree<T>>, Box<Tree<T>>),
    Many { children: Vec<Tree<T>> },
    Leaf(T),
}

#[metamorphic(invertive(tree) => -out, multiplicative(tree, k) => out * i64::from(k))]
fn total(tree: &Tree<i16>) -> i64 {
    match tree {
        Tree::Fork(left, right) => total(left) + total(right),
        Tree::Many { children } => children.iter().map(total).sum(),
        Tree::Leaf(n) => (*n).into(),
    }
}

#[derive(Clone, Debug, Input)]
#[input(requires(self.opens < self.closes), requires(!self.staff.is_empty()))]
struct Shop {
    #[input(fixed)]
    id: u64,
    #[input(in 0..24)]
    opens: u8,
    #[input(in 0..=24)]
    closes: u8,
    #[input(in "[A-Z]{2}")]
    country: String,
    #[input(in any::<[u8; 4]>().prop_map(|[a, b, c, _]| Ipv4Addr::new(a, b, c, 1)))]
    gateway: Ipv4Addr,
    staff: Vec<Role>,
}

#[derive(Clone, Debug, Input)]
enum Role {
    Owner,
    Clerk(#[input(fixed)] f32),
}

#[metamorphic(additive(shop), exclusive(shop.staff), exclusive(shop.country) + inclusive(shop.country, 'Z'), cases = 300)]
fn hours(shop: &Shop) -> (u64, u8) {
    assert!(shop.closes <= 24 && shop.country.len() == 2 && shop.gateway.octets()[3] == 1);
    assert!(matches!(shop.staff[0], Role::Owner | Role::Clerk(..=f32::MAX)));
    (shop.id, shop.closes - shop.opens)
}

#[metamorphic(address in any::<u32>().prop_map(Ipv4Addr::from), transform(address = !address) => |new| new != out, cases = 300)]
fn dotted(address: Ipv4Addr) -> String {
    address.to_string()
}

#[metamorphic(
    unit in proptest::sample::select(vec!["s", "ms"]),
    more in proptest::collection::vec(0..9u8, xs.len()),
    ensures(out),
    cases = 300,
)]
fn dependent(xs: &[u8], more: &[u8], unit: &str) -> bool {
    xs.len() == more.len() && unit.ends_with('s')
}

#[metamorphic(additive(range), invertive(flags), multiplicative(divisor), wait in Duration::ZERO..Duration::from_secs(2), letter in 'a'..='f')]
fn standard(
    range: Range<u32>,
    closed: RangeInclusive<char>,
    divisor: NonZeroU8,
    flags: (Option<bool>, Result<bool, ()>, Wrapping<i8>),
    wait: Duration,
    letter: char,
) -> u32 {
    let _ = flags;
    assert!(!closed.is_empty() && divisor.get() > 0 && wait.as_secs() < 2 && letter.is_ascii_hexdigit());
    range.end - range.start
}

pub trait Bits {
    type Store: Clone + std::fmt::Debug;
}

pub struct Size<const N: usize>;

impl Bits for Size<8> {
    type Store = u8;
}

impl Bits for bool {
    type Store = u16;
}

#[derive(Clone, Debug, Input)]
pub struct Bitmap<const N: usize>(<Size<N> as Bits>::Store)
where
    Size<N>: Bits;

#[derive(Clone, Debug, Input)]
pub struct Words<B: Bits>(Vec<B::Store>);

/// The fields are of associated types.
#[metamorphic(permutative(words.0), cover(bitmap.0 > 1), ensures(out >= bitmap.0.count_ones()))]
fn ones(bitmap: &Bitmap<8>, words: &Words<bool>) -> u32 {
    bitmap.0.count_ones() + words.0.iter().map(|word| word.count_ones()).sum::<u32>()
}
