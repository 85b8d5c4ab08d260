//! A discrete-event simulation of a queue, with a bug that only a long run reaches.
//!
//! `cargo test --example simulation` passes: its author drew times from the first morning, as one would.
//! `cargo run --example simulation` stops when one of the calls that are checked falls around a midnight.

use morphcheck::metamorphic;

/// In minutes.
const DAY: u64 = 24 * 60;

/// As a proptest strategy, this only guides the tests. A range written in the attribute would bind real calls too.
#[cfg(test)]
fn first_morning() -> std::ops::Range<u64> {
    0..600
}

/// The time of the first pending event. Each is due some minutes after `start`.
#[metamorphic(
    start in first_morning(),
    requires(!delays.is_empty()),
    permutative(delays),
    additive(start, minutes in 0..60) => out + minutes,
)]
fn next_event(start: u64, delays: &[u8]) -> u64 {
    // The bug: ordering by the time of day, which goes wrong around midnight.
    delays.iter().map(|&delay| start + u64::from(delay)).min_by_key(|time| time % DAY).unwrap()
}

/// A small generator, so that each run is the same.
fn random(state: &mut u64) -> u8 {
    *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
    (*state >> 56) as u8
}

fn main() {
    let (mut now, mut state, mut served) = (0, 1, 0_u64);
    // How long each of four clerks still needs for the customer in front of them.
    let mut delays = [10, 20, 30, 40];
    while now < 100_000 * DAY {
        let elapsed = (next_event(now, &delays) - now) as u8;
        now += u64::from(elapsed);
        for delay in &mut delays {
            if *delay <= elapsed {
                served += 1;
                *delay = random(&mut state).max(1);
            } else {
                *delay -= elapsed;
            }
        }
    }
    println!("served {served} customers");
}
