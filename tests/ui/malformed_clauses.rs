#[morphcheck::metamorphic(
    noise(xs),
    permutative(xs, n),
    equivalent(n = n + 1) => out,
    additive(n, 1) => new > out,
    contract: reversed(xs),
    discover: reversed(xs),
    n in 0..xs.len(),
    requires(out > 0),
    cases = 0,
    additive(n, 1) => > out,
)]
fn nth(n: usize, xs: &[u8]) -> u8 {
    xs[n]
}

#[derive(Clone, Debug, morphcheck::Input)]
#[input(fixed)]
struct Die {
    #[input(fxed)]
    faces: u8,
}

fn main() {
    nth(0, &[Die { faces: 6 }.faces]);
}
