//! Functions that `prove` must never report as proved.

use std::collections::HashSet;

use morphcheck::metamorphic;

#[metamorphic(ensures(out))]
pub fn floats(x: f64) -> bool {
    x != 0.123_456_789
}

#[metamorphic(ensures(out))]
pub fn converted(n: u32) -> bool {
    f64::from(n).sqrt() != 4321.0
}

#[metamorphic(ensures(out))]
pub fn threads(n: u8) -> bool {
    n != 9 || std::thread::spawn(|| true).join().unwrap()
}

#[metamorphic(ensures(out))]
pub fn files(n: u8) -> bool {
    n != 9 || std::fs::read("Cargo.toml").is_ok()
}

#[metamorphic(ensures(out))]
pub fn clocks(n: u8) -> bool {
    n != 9 || std::time::Instant::now().elapsed().as_secs() < 1000
}

#[metamorphic(ensures(out))]
pub fn assembly(n: u8) -> bool {
    // SAFETY: it does nothing.
    n != 9 || unsafe { std::arch::asm!("nop") == () }
}

#[metamorphic(ensures(out))]
pub fn hashes(a: u8, b: u8) -> bool {
    HashSet::from([a, b]).contains(&a)
}

#[metamorphic(ensures(out))]
pub fn endless(n: u32) -> bool {
    (0..n % 1000).filter(|n| n % 2 == 0).count() < 1000
}

#[metamorphic(transform(n = n | 0))]
pub fn idle(n: u8) -> u8 {
    n
}

#[metamorphic(ensures(out))]
pub fn aborts(n: u32) -> bool {
    n.wrapping_mul(77) != 0xFEED_F00D || std::process::abort()
}
