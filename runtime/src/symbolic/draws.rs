//! Draws that stand for every value that a random draw could give, within a bound.
//!
//! Numbers and chars are inputs, which cost one path for all their values. Lengths, variants and positions are choices,
//! which cost a path each. Whatever else asks a symbolic source for randomness gets a sample, and that ends the proof.
#![allow(clippy::needless_bitwise_bool, reason = "`||` is a branch")]
#![allow(clippy::unused_self, reason = "only a symbolic source may read the tape")]

use std::cell::Cell;

use super::hooks::{self, morphcheck_hook_choice_1 as choice, morphcheck_hook_input_1 as input};
use crate::generate::Source;
use crate::value::Wide;

/// How many samples stand in for what cannot be solved for.
const SAMPLES: usize = 16;

thread_local! {
    /// Whether an argument has a default draw beyond half the square root of its type's limit, and beyond the root.
    static SIZES: Cell<[bool; 2]> = const { Cell::new([false; 2]) };
    static HAVE_ARGUMENTS_ENDED: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn sizes() -> [bool; 2] {
    SIZES.get()
}

/// What is drawn from here on excuses no overflow.
pub(crate) fn end_arguments() {
    HAVE_ARGUMENTS_ENDED.set(true);
}

impl Source {
    pub(crate) fn bound(&self) -> usize {
        self.theme.depth
    }

    /// States a bound that now applies, if there is a proof. `N` stands for its number.
    pub(crate) fn note(&self, bound: &str) {
        hooks::morphcheck_hook_note_1(bound);
    }

    /// Any number below `count`, each as good as another.
    pub(crate) fn any_below(&mut self, count: usize) -> usize {
        if count > 1 { choice(count, 0) } else { 0 }
    }

    /// Any number up to `most`, where a larger one makes a larger input.
    pub(crate) fn any_size(&mut self, most: usize) -> usize {
        if most > 0 { choice(most + 1, most) } else { 0 }
    }

    pub(crate) fn any_length(&mut self) -> usize {
        self.note("collections and strings have at most N elements");
        self.any_size(self.bound())
    }

    /// Any variant. The lowest comes first, so that the first path is short.
    pub(crate) fn any_variant(&mut self, count: usize, lowest: usize) -> usize {
        if count > 1 { (lowest + choice(count, 1)) % count } else { 0 }
    }

    /// Any integer of so many bits. `root` is that of its type's limit, if beyond that overflow is excused.
    pub(crate) fn any_integer(&mut self, is_signed: bool, bits: u32, root: Option<u128>) -> i128 {
        match root {
            None => self.note("a `usize` or `isize` without a stated range is below 8,192 in size"),
            _ if self.hints.narrow => {
                self.note("overflow checks are off, so integers use half of their bits");
            }
            _ => {}
        }
        let unused = 128 - bits;
        let raw = input(u128::MAX >> unused);
        let n = if is_signed { (raw << unused) as i128 >> unused } else { raw as i128 };
        if let (Some(root), false) = (root, HAVE_ARGUMENTS_ENDED.get()) {
            // Without a branch, which would double the paths.
            let exceeds = |limit: u128| {
                if is_signed { (n > limit as i128) | (n < -(limit as i128)) } else { raw > limit }
            };
            let [nearly, quite] = SIZES.get();
            SIZES.set([nearly | exceeds(root / 2), quite | exceeds(root)]);
        }
        n
    }

    pub(crate) fn any_integer_in(&mut self, min: Wide, max: Wide) -> Wide {
        let bits = min.bits().wrapping_add(input(max.bits().wrapping_sub(min.bits())));
        if min.negative { Wide::signed(bits as i128) } else { Wide::unsigned(bits) }
    }

    pub(crate) fn any_bool(&mut self) -> bool {
        self.any_integer_in(Wide::ZERO, Wide::ONE).magnitude != 0
    }

    /// Any char. Each length in UTF-8 is a choice, as code that touches text branches on it anyway.
    pub(crate) fn any_character(&mut self) -> char {
        let code = match self.any_size(3) {
            0 => input(0x7F) ^ u128::from(b'a'),
            1 => 0x80 + input(0x77F),
            2 => {
                let code = 0x800 + input(0xEFFF);
                code + 0x800 * u128::from(code >= 0xD800)
            }
            _ => 0x1_0000 + input(0xF_FFFF),
        };
        char::from_u32(code as u32).unwrap_or(char::MAX)
    }

    pub(crate) fn any_text(&mut self) -> String {
        (0..self.any_length()).map(|_| self.any_character()).collect()
    }

    /// Any order of at least two elements but the one that they have.
    pub(crate) fn any_permutation(&mut self, count: usize) -> Vec<usize> {
        let (mut order, mut has_moved): (Vec<usize>, _) = ((0..count).collect(), false);
        for last in 1..count {
            let least = usize::from(last + 1 == count && !has_moved);
            let back = least + self.any_below(last + 1 - least);
            order.swap(last, last - back);
            has_moved |= back > 0;
        }
        order
    }

    /// The seed for what has no symbolic draw.
    pub(crate) fn any_seed(&mut self) -> u64 {
        hooks::morphcheck_hook_gap_1(
            "it draws floats or from a strategy, and those are sampled, not solved for",
        );
        self.any_size(SAMPLES - 1) as u64
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::generate::Hints;

    fn drawn<T>(tape: &[u128], draw: impl Fn(&mut Source) -> T) -> T {
        hooks::play(tape.to_vec().leak());
        draw(&mut Source::symbolic(4, Hints::NONE))
    }

    #[test]
    fn tapes_give_every_other_order() {
        let tapes = (0..24).map(|n| [n % 2, n / 2 % 3, n / 6]);
        let orders: BTreeSet<_> = tapes.map(|tape| drawn(&tape, |source| source.permutation(4))).collect();
        assert_eq!(orders.len(), 23);
        assert!(orders.iter().all(|order| !order.is_sorted()));
    }

    #[test]
    fn tapes_give_every_char() {
        let ends =
            [(0, [0x61, 0x1E]), (1, [0, 0x77F]), (2, [0, 0xCFFF]), (2, [0xD000, 0xEFFF]), (3, [0, 0xF_FFFF])];
        assert_eq!(
            ends.map(|(length, ends)| ends.map(|end| drawn(&[length, end], Source::character) as u32)),
            [[0, 0x7F], [0x80, 0x7FF], [0x800, 0xD7FF], [0xE000, 0xFFFF], [0x1_0000, 0x10_FFFF]]
        );
    }
}
