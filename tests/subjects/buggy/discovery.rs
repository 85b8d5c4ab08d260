//! Functions for which `discover` could suggest a false relation.

/// This function is slow, and returns the length of the list unless the list is long.
#[morphcheck::metamorphic(discover)]
fn capped(xs: &[u8]) -> usize {
    std::thread::sleep(std::time::Duration::from_micros(50));
    xs.len().min(LONGEST)
}

const LONGEST: usize = 80;

/// Multiplying both arguments by any factor except zero leaves the output the same.
#[morphcheck::metamorphic(discover, cases = 1500)]
fn dwarfs(a: i64, b: i64) -> bool {
    a.unsigned_abs() > b.unsigned_abs().saturating_mul(4)
}

/// This is `dwarfs` with a bug.
#[morphcheck::metamorphic(discover, cases = 1500)]
fn mostly_dwarfs(a: i64, b: i64) -> bool {
    a.unsigned_abs() > b.unsigned_abs().saturating_mul(4) && a.unsigned_abs() != 12
}

/// A way that is infinite in one direction only.
#[morphcheck::metamorphic(discover, cases = 1500)]
fn uphill(a: f64, b: f64) -> f64 {
    if a > b { f64::INFINITY } else { b - a }
}

/// It adds in `f32`, so each order rounds in its own way.
#[morphcheck::metamorphic(discover, cases = 1200)]
fn narrow_total(xs: [f64; 4]) -> f64 {
    xs.iter().map(|&x| x as f32).sum::<f32>().into()
}
