//! Functions of which `discover` could believe too much.

/// Slow, and a plain count but for long lists.
#[morphcheck::metamorphic(discover)]
fn capped(xs: &[u8]) -> usize {
    std::thread::sleep(std::time::Duration::from_micros(50));
    xs.len().min(LONGEST)
}

const LONGEST: usize = 80;

/// Any factor but zero leaves it the same.
#[morphcheck::metamorphic(discover, cases = 1500)]
fn dwarfs(a: i64, b: i64) -> bool {
    a.unsigned_abs() > b.unsigned_abs().saturating_mul(4)
}

/// The same, but for a slip.
#[morphcheck::metamorphic(discover, cases = 1500)]
fn mostly_dwarfs(a: i64, b: i64) -> bool {
    a.unsigned_abs() > b.unsigned_abs().saturating_mul(4) && a.unsigned_abs() != 12
}
