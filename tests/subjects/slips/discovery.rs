//! A function of which `discover` could believe too much.

/// Slow, and a plain count but for long lists.
#[morphcheck::metamorphic(discover)]
fn capped(xs: &[u8]) -> usize {
    std::thread::sleep(std::time::Duration::from_micros(50));
    xs.len().min(LONGEST)
}

const LONGEST: usize = 80;
