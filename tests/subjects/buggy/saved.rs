//! Functions for the tests of regression files. Variables stand in for edits to their source.

use std::alloc::Layout;
use std::io::{Read, Write};
use std::net::SocketAddr;
use std::time::Duration;

use morphcheck::{Input, metamorphic};
use proptest::prelude::Strategy;

fn is_set(name: &str) -> bool {
    std::env::var_os(name).is_some()
}

#[metamorphic(n in 0..if is_set("NARROW") { 5 } else { 1000 }, ensures(out < 500), additive(n, 1) => >= out)]
fn limit(n: u32) -> u32 {
    n % 900
}

#[metamorphic(reversed(xs), permutative(xs), inclusive(xs), exclusive(xs), noise(xs, 7), compositional(xs))]
fn head(xs: &[u8]) -> Option<u8> {
    xs.first().copied()
}

#[derive(Clone, Debug)]
struct Ticket(u16);

#[metamorphic(ticket in (0..1000u16).prop_map(Ticket), ensures(out < 300))]
fn opaque(ticket: Ticket) -> u16 {
    ticket.0
}

/// Once it has failed, it is killed on the input that shrinking tries first.
#[metamorphic(ensures(out < 3))]
fn killed(xs: &[u8]) -> usize {
    static HAS_FAILED: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);
    if HAS_FAILED.fetch_or(xs.len() >= 3, std::sync::atomic::Ordering::Relaxed)
        && xs.is_empty()
        && is_set("KILL")
    {
        std::process::Command::new("sh").args(["-c", "kill -9 $PPID"]).status().unwrap();
    }
    xs.len()
}

#[derive(Clone, Debug, PartialEq, Input)]
struct Order {
    wait: Duration,
    id: u64,
    lines: Vec<(String, f64)>,
    kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Input)]
enum Kind {
    Plain,
    Gift(char, Option<(bool,)>),
}

/// Fails only on the fixture's entry, and only if every value of the entry was read correctly.
#[metamorphic(ensures(!out), exclusive(order.lines) => |_| true)]
fn fixture(order: &Order, (low, _): (i8, ())) -> bool {
    let lines = vec![("tea\n\u{301}".to_owned(), 2.5), (String::new(), -1e-7)];
    low == -128
        && *order
            == Order { wait: Duration::new(3, 5), id: u64::MAX, lines, kind: Kind::Gift('é', Some((true,))) }
}

#[derive(Clone, Debug, PartialEq, Input)]
#[input(from = |euros: u8, cents: u8| Price(u32::from(euros) * 100 + u32::from(cents)))]
struct Price(u32);

/// The same for the fixture of arguments that are stored in another form than they are passed in.
#[metamorphic(ensures(!out.0), layout from |size: u16| Layout::from_size_align(size.into(), 8))]
fn converted(
    price: &Price,
    layout: Layout,
    peer: SocketAddr,
    rank: impl Fn(u8) -> u8,
    mut input: impl Read,
    mut output: impl Write,
) -> bool {
    let mut start = [0; 9];
    (price.0, layout.size(), peer.to_string()) == (1234, 56, "192.0.2.7:8080".to_owned())
        && [1, 2, 3].map(rank) == [70, 80, 90]
        && (input.read(&mut start).ok(), &start[..2]) == (Some(2), b"ab")
        && output.write(b"wxyz").ok() == Some(3)
}
