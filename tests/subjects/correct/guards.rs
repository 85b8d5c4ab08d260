//! Steps that would panic without their guards, and guards that would panic before their steps.

use morphcheck::metamorphic;
use morphcheck::relations::*;

fn rotated(xs: &[u8], by: usize) -> Vec<u8> {
    [&xs[by..], &xs[..by]].concat()
}

#[metamorphic(
    plain: transform(xs = rotated(xs, 1)) if !xs.is_empty(),
    reads_out: inclusive(xs, out.unwrap()) if out.is_some(),
    operand_last: inclusive(xs, x) + noise(xs, xs[0]) if !xs.is_empty() && x <= xs[0],
    operand_first: noise(xs, xs[0]) + inclusive(xs, x) if x == 0 && (!xs.is_empty() && xs.len() < 9),
    chain: exclusive(xs, x) + transform(xs = [xs, &[x - 1, x / x]].concat()) if x > 0,
    own_operand: transform(xs = rotated(xs, by), by in 0..5) if by <= xs.len(),
    inferred_operand: transform(xs = rotated(xs, by), by in 0..5) if by.min(9) <= xs.len(),
    next_domain: transform(xs = rotated(xs, j), i: usize in 0..5, j in 0..=usize::from(xs[i] > 0)) if i < xs.len(),
    relies_on_the_step: permutative(xs) if xs[0] != xs[1],
    relies_on_an_earlier_part: inclusive(xs, x) if xs.contains(&x) && xs[0] > 0,
    either: inclusive(xs, x) if (xs.contains(&x) || xs.first() > Some(&x)) && !xs.is_empty(),
    cases = 300,
)]
fn largest(xs: &[u8]) -> Option<u8> {
    xs.iter().copied().max()
}

#[test]
fn a_real_call_is_protected_too() {
    assert_eq!(largest(&[]), None);
}

#[test]
fn when_protects_steps_without_operands() {
    let largest = Subject::new("largest", |xs: &Vec<u8>| xs.iter().copied().max()).seed(1).cases(300);
    let rotate = || transform(|xs: &mut Vec<u8>| *xs = rotated(xs, 1));
    largest.relation(rotate()).when(|xs, ()| !xs.is_empty()).check();
    largest.relation(reversed(whole()) + rotate() + rotate()).when(|xs, _| !xs.is_empty()).check();
    largest.relation(permutative(whole())).when(|xs, ()| xs[0] != xs[1]).check();
}
