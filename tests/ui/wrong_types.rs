#[morphcheck::metamorphic(permutative(xs))]
fn doubled(xs: &[u8]) -> impl Iterator<Item = u8> {
    xs.iter().map(|x| x * 2)
}

#[morphcheck::metamorphic(x in 0..10, additive(x, c) => c > 0.0)]
fn half(x: f64) -> f64 {
    x / 2.0
}

fn main() {
    doubled(&[half(0.0) as u8]).count();
}
