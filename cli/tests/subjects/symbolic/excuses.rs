//! Panics that a proof must not pass over in silence.

use morphcheck::metamorphic;

#[metamorphic]
pub fn lower_case(letter: u8) -> u8 {
    if letter.is_ascii_alphabetic() { letter - b'a' } else { 0 }
}

#[metamorphic(exclusive(flags) => out - 1)]
pub fn count(flags: &[bool]) -> usize {
    flags.len() % 3
}

#[metamorphic]
pub fn sum(a: u32, b: u32) -> u32 {
    a + b
}

#[metamorphic]
pub fn half(a: u32) -> u32 {
    a / 2
}
