//! Large and deep arguments, and small stacks.

use std::collections::HashMap;
use std::hint::black_box;
use std::rc::Rc;
use std::thread;

use morphcheck::Unchecked::{LowStack, Stopped, TooDeep, TooLarge};
use morphcheck::{Input, metamorphic};

use crate::{expect, is_test, stats, violations};

crate::programs!(
    large_arguments a_deep_list the_deepest_list_that_is_checked small_stacks a_large_frame large_arrays
    a_follow_up_that_recurses_deeper an_rc_stays_unique
);

#[metamorphic(permutative(xs), permutative(words), ensures(out <= xs.len()))]
fn middle(xs: &[u8], words: &[&str], index: &HashMap<&str, u8>) -> usize {
    black_box((words, index));
    xs.len() / 2
}

fn large_arguments() {
    let (bytes, text, none) = (vec![0; 50_000_000], "a".repeat(1_000_000), HashMap::new());
    assert_eq!(middle(&bytes, &[], &none), 25_000_000);
    middle(&[], &["a", &text], &none);
    middle(&[], &[], &[(&*text, 1)].into());
    middle(&bytes[..100_000], &["a", "b"], &none);
    expect("middle", 1, &[(TooLarge, 3)]);
}

#[derive(Clone, Debug, Input)]
enum List {
    Nil,
    Cons(i32, Box<List>),
}

fn list(length: i32) -> &'static List {
    Box::leak(Box::new((0..length).fold(List::Nil, |rest, i| List::Cons(i, Box::new(rest)))))
}

fn nodes(list: &List) -> usize {
    std::iter::successors(Some(list), |list| if let List::Cons(_, rest) = list { Some(rest) } else { None })
        .count()
        - 1
}

#[metamorphic(invertive(list))]
fn length(list: &List) -> usize {
    nodes(list)
}

fn a_deep_list() {
    assert_eq!([20_000, 200].map(|count| length(list(count))), [20_000, 200]);
    expect("length", 1, &[(TooDeep, 1)]);
}

#[metamorphic(invertive(list) => out + 1)]
fn wrong_length(list: &List) -> usize {
    nodes(list)
}

fn on_stack<T: Send + 'static>(kilobytes: usize, work: impl FnOnce() -> T + Send + 'static) -> T {
    thread::Builder::new().stack_size(kilobytes << 10).spawn(work).unwrap().join().unwrap()
}

/// Encoding, printing and shrinking take the most stack.
fn the_deepest_list_that_is_checked() {
    for kilobytes in [200, 400, 1200] {
        on_stack(kilobytes, || {
            (2..=260).rev().step_by(3).any(|count| wrong_length(list(count)) > 0 && !violations().is_empty())
        });
    }
    assert!(!is_test() || stats("wrong_length").violations == 3, "{}", stats("wrong_length"));
}

fn small_stacks() {
    for kilobytes in [24, 64, 128] {
        assert_eq!(on_stack(kilobytes, || length(list(3))), 3);
    }
    // Wine gives each thread a megabyte, whatever it asks for.
    if !cfg!(windows) {
        expect("length", 0, &[(LowStack, 3)]);
    }
}

#[metamorphic(ensures(out == n))]
fn with_buffer(n: u8) -> u8 {
    let mut buffer = [0; 1_200_000];
    buffer[7] = n;
    black_box(&buffer)[7]
}

fn a_large_frame() {
    assert_eq!(on_stack(2048, || with_buffer(1)), 1);
    expect("with_buffer", 0, &[(LowStack, 1)]);
}

#[metamorphic(reversed(page))]
fn is_blank(page: &[u8; 100_000]) -> bool {
    page.iter().all(|&byte| byte == 0)
}

fn large_arrays() {
    static PAGE: [u8; 100_000] = [0; 100_000];
    assert!(on_stack(64, || is_blank(&PAGE)) && is_blank(&PAGE));
    expect("is_blank", 0, &[(TooDeep, 1), (LowStack, 1)]);
}

#[metamorphic(multiplicative(n, 1000) => out * 1000)]
fn count_down(n: u64) -> u64 {
    if n == 0 { 0 } else { count_down(n - 1) + 1 }
}

fn a_follow_up_that_recurses_deeper() {
    assert_eq!([count_down(5000), count_down(1)], [5000, 1]);
    expect("count_down", 0, &[(LowStack, 1), (Stopped, 1)]);
}

#[derive(Clone, Debug, Input)]
struct Document {
    text: Rc<String>,
}

#[metamorphic(ensures(out < 9))]
fn owners(document: &Document) -> usize {
    Rc::strong_count(&document.text)
}

fn an_rc_stays_unique() {
    assert_eq!(owners(&Document { text: Rc::default() }), 1);
    expect("owners", 1, &[]);
}
