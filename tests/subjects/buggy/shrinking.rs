//! Failures whose smallest input takes more than lowering one value at a time.

use std::collections::BTreeSet;

use morphcheck::{Input, metamorphic};
use proptest::prelude::Strategy;

#[metamorphic(ensures(out))]
fn palindrome(xs: &[i32]) -> bool {
    xs.iter().eq(xs.iter().rev())
}

#[metamorphic(ensures(out < 3))]
fn distinct(xs: &[i64]) -> usize {
    xs.iter().collect::<BTreeSet<_>>().len()
}

#[metamorphic(ensures(out < 5))]
fn union(rows: &[Vec<i32>]) -> usize {
    rows.iter().flatten().collect::<BTreeSet<_>>().len()
}

#[metamorphic(ensures(out <= 10))]
fn nested_lengths(rows: &[Vec<u8>]) -> usize {
    rows.iter().map(Vec::len).sum()
}

#[metamorphic(ensures(out))]
fn one_apart(a: u32, b: u32) -> bool {
    a < 10 || a.abs_diff(b) != 1
}

#[metamorphic(ensures(out < 1000))]
fn total(xs: &[u16]) -> u64 {
    xs.iter().map(|&x| u64::from(x)).sum()
}

#[metamorphic(ensures(out < 100))]
fn area(a: u16, b: u16) -> u32 {
    u32::from(a) * u32::from(b)
}

#[metamorphic(ensures(out))]
fn remainder(n: u64) -> bool {
    n < 100 || n % 7 != 3
}

#[metamorphic(i in 0..xs.len(), ensures(!out.contains(&xs[i])))]
fn deletion(xs: &[i32], i: usize) -> Vec<i32> {
    [&xs[..i], &xs[i + 1..]].concat()
}

#[metamorphic(requires(xs.iter().all(|&i| i < xs.len())), ensures(out))]
fn coupling(xs: &[usize]) -> bool {
    xs.iter().enumerate().all(|(i, &j)| i == j || xs[j] != i)
}

#[metamorphic(ensures(out))]
fn wrapping_sum(lists: (Vec<i16>, Vec<i16>, Vec<i16>)) -> bool {
    let sum = |xs: &[i16]| xs.iter().fold(0, |a: i16, &b| a.wrapping_add(b));
    let sums = [sum(&lists.0), sum(&lists.1), sum(&lists.2)];
    sums.iter().any(|&sum| sum >= 256) || sum(&sums) < 3 * 256
}

#[metamorphic(x in -50.0..-2.0, ensures(out))]
fn fraction(x: f64) -> bool {
    x > -7.25 || x < -7.75
}

#[metamorphic(ensures(out))]
fn repeated_char(text: &str) -> bool {
    let chars: Vec<char> = text.chars().collect();
    !chars.windows(2).any(|pair| pair[0] == pair[1] && !pair[0].is_ascii())
}

#[metamorphic(code in "[A-F]{2}-[0-9]{1,4}", ensures(!out))]
fn pattern(code: &str) -> bool {
    code.contains('7')
}

#[metamorphic(additive(n, c) => >= out, n in 0..100)]
fn operand(n: u8) -> u8 {
    n % 50
}

#[metamorphic(requires(rows.iter().all(|row| row.len() == rows[0].len())), ensures(out))]
fn table(rows: &[Vec<u8>]) -> bool {
    rows.len() < 2 || rows.iter().flatten().all(|&x| x < 5)
}

#[derive(Clone, Debug, Input)]
enum Expr {
    Number(i32),
    Add(Box<Expr>, Box<Expr>),
    Divide(Box<Expr>, Box<Expr>),
}

fn divides_by_literal_zero(expr: &Expr) -> bool {
    match expr {
        Expr::Number(_) => false,
        Expr::Divide(_, divisor) if matches!(**divisor, Expr::Number(0)) => true,
        Expr::Add(a, b) | Expr::Divide(a, b) => divides_by_literal_zero(a) || divides_by_literal_zero(b),
    }
}

#[metamorphic(requires(!divides_by_literal_zero(expr)))]
fn calculator(expr: &Expr) -> i32 {
    match expr {
        Expr::Number(n) => *n,
        Expr::Add(a, b) => calculator(a).wrapping_add(calculator(b)),
        Expr::Divide(a, b) => calculator(a).wrapping_div(calculator(b)),
    }
}

#[derive(Clone, Debug, Input)]
#[input(requires(self.low < self.high))]
struct Window {
    #[input(in 5..100)]
    low: u8,
    high: u8,
    #[input(in (0..500u16).prop_map(|n| Even(2 * n)))]
    even: Even,
}

#[derive(Clone, Debug)]
struct Even(u16);

#[metamorphic(ensures(out < 101))]
fn constrained(window: &Window) -> u16 {
    window.even.0
}

#[metamorphic(even in (0..500u16).prop_map(|n| Even(2 * n)), ensures(out < 101))]
fn through_a_strategy(even: Even, unrelated: &[u8]) -> u16 {
    let _ = unrelated;
    even.0
}
