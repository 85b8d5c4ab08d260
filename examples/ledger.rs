//! Arguments that are not plain data: a type with a checking constructor, a closure, a reader and a writer.
//!
//! `cargo test --example ledger`

use std::io::{self, BufRead, Write};

use morphcheck::{Input, metamorphic};

/// Every drawn payment comes from `new`, so none is for nothing.
#[derive(Clone, Debug, PartialEq, Input)]
#[input(from = |account: u8, cents: i32| Payment::new(account, cents), into = |p: &Self| (p.account, p.cents))]
struct Payment {
    account: u8,
    cents: i32,
}

impl Payment {
    fn new(account: u8, cents: i32) -> Option<Self> {
        (cents != 0).then_some(Self { account, cents })
    }
}

#[metamorphic(
    permutative(payments),
    inclusive(payments, p) => out + if is_ours(p.account) { i64::from(p.cents) } else { 0 },
)]
fn balance(payments: &[Payment], is_ours: impl Fn(u8) -> bool) -> i64 {
    payments.iter().filter(|p| is_ours(p.account)).map(|p| i64::from(p.cents)).sum()
}

// `out.1` is what the writer received.
#[metamorphic(ensures(load(&out.1[..]).unwrap() == payments))]
fn save(payments: &[Payment], mut to: impl Write) -> io::Result<()> {
    payments.iter().try_for_each(|p| writeln!(to, "{} {}", p.account, p.cents))
}

// It must not matter in which chunks the text arrives.
#[metamorphic(text in "([0-9]{1,3} -?[0-9]{1,4}\n)*", transform(text.chunks = Vec::new()))]
fn load(text: impl BufRead) -> io::Result<Vec<Payment>> {
    let parse = |line: &str| {
        let (account, cents) = line.split_once(' ')?;
        Payment::new(account.parse().ok()?, cents.parse().ok()?)
    };
    text.lines().map(|line| parse(&line?).ok_or(io::ErrorKind::InvalidData.into())).collect()
}

fn main() -> io::Result<()> {
    let payments = load(&b"1 2500\n2 -700\n1 -300\n"[..])?;
    save(&payments, io::stdout())?;
    println!("account 1 holds {} cents", balance(&payments, |account| account == 1));
    Ok(())
}
