//! Programs whose real calls are checked. The first argument names one, which asserts what it must see.
//!
//! Under a name that ends in a hash, the binary counts as a test, whose checks do not depend on the clock.

#[cfg(unix)]
mod isolated;
mod locks;
mod ranges;
mod sizes;
mod slow;

use std::sync::Mutex;

use morphcheck::{RuntimeStats, Unchecked};

type Program = (&'static str, fn());

/// Lists functions with their names.
macro_rules! programs {
    ($($name:ident)*) => {
        pub const PROGRAMS: &[crate::Program] = &[$((stringify!($name), $name)),*];
    };
}
use programs;

static VIOLATIONS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Takes the messages of the violations so far.
fn violations() -> Vec<String> {
    std::mem::take(&mut VIOLATIONS.lock().unwrap())
}

fn stats(function: &str) -> RuntimeStats {
    morphcheck::runtime_stats().into_iter().find(|stats| stats.function == function).expect("it was called")
}

fn is_test() -> bool {
    std::env::var_os("AS_TEST").is_some()
}

/// In a test, asserts what became of a function's calls. In a program, that depends on the clock.
#[track_caller]
fn expect(function: &str, checked: u64, unchecked: &[(Unchecked, u64)]) {
    let stats = stats(function);
    assert!(!is_test() || (stats.checked, &stats.unchecked[..]) == (checked, unchecked), "{stats}");
}

fn main() {
    morphcheck::set_violation_handler(|failure| VIOLATIONS.lock().unwrap().push(failure.to_string()));
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut all = [sizes::PROGRAMS, ranges::PROGRAMS, slow::PROGRAMS, locks::PROGRAMS].concat();
    #[cfg(unix)]
    all.extend(isolated::PROGRAMS);
    match std::env::args().nth(1) {
        None => all.iter().for_each(|(name, _)| println!("{name}")),
        Some(wanted) => all.iter().find(|(name, _)| *name == wanted).expect("no such program").1(),
    }
    assert_eq!(violations(), [""; 0]);
}
