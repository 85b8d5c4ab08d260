//! Functions that never return, beside one with an ordinary bug.

use std::hint::black_box;

pub fn spin(text: &str) {
    while black_box(text.is_empty()) {}
}

pub fn give_up(flag: bool) {
    if flag {
        std::process::abort();
    }
}

pub fn recurse(flag: bool) -> u64 {
    if black_box(flag) { black_box(recurse(flag)) ^ 1 } else { 0 }
}

pub fn hoard(flag: bool) {
    let mut all = Vec::new();
    while flag {
        all.push(black_box(vec![0_u8; 32 << 20]));
    }
}

pub fn leave(flag: bool) {
    println!("leaving: {flag}");
    if flag {
        std::process::exit(0);
    }
}

pub fn try_first(text: &str) -> Option<char> {
    Some(text.chars().next().unwrap())
}
