#[morphcheck::metamorphic(permutatve(xs), require(xs.len() > 1), jumble(xs), tolerence = 0.1)]
fn sum(xs: &[i32]) -> i32 {
    xs.iter().sum()
}

fn main() {
    sum(&[]);
}
