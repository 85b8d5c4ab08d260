#[morphcheck::metamorphic(permutative(value), limit in 0..9)]
fn sum(values: &[i32], start: i32) -> i32 {
    start + values.iter().sum::<i32>()
}

fn main() {
    sum(&[], 0);
}
