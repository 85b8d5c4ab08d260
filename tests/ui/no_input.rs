#[derive(Clone, Debug)]
struct Point(i32);

#[morphcheck::metamorphic(permutative(points))]
fn total(points: &[Point]) -> i32 {
    points.iter().map(|point| point.0).sum()
}

#[derive(Clone, Debug, morphcheck::Input)]
struct Line {
    start: Point,
}

fn main() {
    total(&[]);
}
