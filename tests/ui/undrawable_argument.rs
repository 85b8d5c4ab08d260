#[morphcheck::metamorphic(permutative(xs))]
fn count(xs: &[i32], keep: impl Fn(i32) -> bool) -> usize {
    xs.iter().filter(|&&x| keep(x)).count()
}

#[morphcheck::metamorphic]
fn show(value: &dyn std::fmt::Debug) -> String {
    format!("{value:?}")
}

#[morphcheck::metamorphic]
unsafe fn at(xs: &[u8], i: usize) -> u8 {
    unsafe { *xs.get_unchecked(i) }
}

#[morphcheck::metamorphic(permutative(xs))]
fn largest<T: Ord>(xs: &[T]) -> Option<&T> {
    xs.iter().max()
}

fn main() {
    count(&[], |_| true);
    show(&largest(&[unsafe { at(&[0], 0) }]));
}
