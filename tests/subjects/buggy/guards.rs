//! What a guard must not hide.

use morphcheck::metamorphic;

#[metamorphic(reversed(xs) if xs[0] > 0)]
fn guard_panics(xs: &[u8]) -> usize {
    xs.len()
}

#[metamorphic(transform(xs = vec![xs[1]; xs.len()]) if !xs.is_empty())]
fn guard_is_too_weak(xs: &[u8]) -> usize {
    xs.len()
}

#[metamorphic(inclusive(xs, x) if x > 0 && !xs.is_empty() => >= out)]
fn last_not_largest(xs: &[u8]) -> u8 {
    xs.last().copied().unwrap_or(0)
}
