//! The choices of `cargo morphcheck solve` and `prove`: each stands for every value of a random draw, within a bound.
//!
//! Numbers and chars are inputs, which cost one path for all their values. Lengths, variants and positions are choices,
//! which cost a path each. Any other use of randomness is sampled, so that nothing is proved.
#![allow(clippy::needless_bitwise_bool, reason = "`||` is a branch")]
#![allow(clippy::unused_self, reason = "only a solved chooser may read the tape")]

pub(crate) mod hooks;
pub(super) mod text;

use std::cell::Cell;

use hooks::{morphcheck_hook_choice_1 as choice, morphcheck_hook_input_1 as input};

use super::records::{FitsIn, MAX_DEPTH};
use super::stream::Stream;
use super::{Chooser, Hints, IntType, Theme};
use crate::value::WideInt;

/// How many samples are tried for what cannot be solved for.
const SAMPLES: usize = 16;

thread_local! {
    /// Whether an argument has a default draw beyond half the square root of its type's limit, and beyond the root.
    /// That is kept for all integers, for those of 32 bits or more, and for the signed ones among those.
    static SIZES: Cell<[[bool; 2]; 3]> = const { Cell::new([[false; 2]; 3]) };
    static HAVE_ARGUMENTS_ENDED: Cell<bool> = const { Cell::new(false) };
}

/// Whether this test runs in the subcommand's interpreter. If not, a solved chooser replays a tape.
pub(crate) fn is_interpreted() -> bool {
    hooks::morphcheck_hook_setting_1(0) != 0
}

pub(crate) fn argument_sizes() -> [[bool; 2]; 3] {
    SIZES.get()
}

/// Large numbers that are drawn after this call do not excuse an overflow.
pub(super) fn end_arguments() {
    HAVE_ARGUMENTS_ENDED.set(true);
}

impl Chooser {
    pub(super) fn solved(bound: usize, hints: Hints) -> Self {
        let mut chooser = Self::simplest();
        (chooser.theme, chooser.hints) = (Theme { repeats: 0, depth: bound, ..Theme::VARIED }, hints);
        (chooser.exhausted, chooser.is_solved) = (false, true);
        chooser
    }

    pub(crate) fn is_solved(&self) -> bool {
        self.is_solved
    }

    /// The maximum number of elements, calls and levels of nesting.
    pub(crate) fn bound(&self) -> usize {
        self.theme.depth
    }

    pub(super) fn exceeds_bound(&self, nested: usize) -> bool {
        self.note_limit("a recursive value has at most {bound} levels");
        nested >= self.bound()
    }

    /// Any number below `count`, where none makes a larger input than another.
    pub(crate) fn any_below(&mut self, count: usize) -> usize {
        if count > 1 { choice(count, 0) } else { 0 }
    }

    /// Any number up to `most`, where a larger one makes a larger input.
    pub(crate) fn any_size(&mut self, most: usize) -> usize {
        if most > 0 { choice(most + 1, most) } else { 0 }
    }

    pub(super) fn any_length(&mut self) -> usize {
        self.note_limit("collections and strings have at most {bound} elements");
        self.any_size(self.bound())
    }

    #[cfg(feature = "proptest")]
    pub(super) fn any_repetitions(&mut self, spare: Option<usize>) -> usize {
        self.note_limit("a repetition in a regex goes at most {bound} past its minimum");
        self.any_size(spare.unwrap_or(usize::MAX).min(self.bound()))
    }

    #[cfg(feature = "proptest")]
    pub(super) fn any_up_to(&mut self, last: usize) -> usize {
        input(last as u128) as usize
    }

    /// Any variant. The shallowest comes first, so that the first path is short.
    pub(super) fn any_variant(&mut self, count: usize, fits_in: FitsIn, name: fn() -> &'static str) -> usize {
        match (0..MAX_DEPTH).find_map(|depth| (0..count).find(|&variant| fits_in(variant, depth))) {
            // Deeper values lie beyond the bound, so one variant will do.
            Some(shallowest) if self.exhausted || count == 1 => shallowest,
            Some(shallowest) => (shallowest + choice(count, 1)) % count,
            None => self.shallowest(count, fits_in, name),
        }
    }

    pub(super) fn any_small_operand(&mut self, ty: &IntType) -> i128 {
        self.note_limit("the operand of a numeric step is at most 10 in size");
        let min = WideInt::signed(if ty.signed { -10 } else { 0 });
        self.any_integer_in(min, WideInt::signed(10)).bits() as i128
    }

    pub(super) fn any_integer(&mut self, ty: &IntType) -> i128 {
        if ty.is_size {
            self.note_limit("a `usize` or `isize` without a stated range is below 8,192 in size");
        } else if self.hints.narrow {
            self.note_limit("overflow checks are off, so integers use half of their bits");
        }
        let is_signed = ty.signed;
        let bits = if self.hints.narrow || ty.is_size { ty.narrow.bits + is_signed as u32 } else { ty.bits };
        let unused = 128 - bits;
        let raw = input(u128::MAX >> unused);
        let n = if is_signed { (raw << unused) as i128 >> unused } else { raw as i128 };
        if !ty.is_size && !HAVE_ARGUMENTS_ENDED.get() {
            // Without a branch, which would double the paths.
            let exceeds = |limit: u128| {
                if is_signed { (n > limit as i128) | (n < -(limit as i128)) } else { raw > limit }
            };
            let mut sizes = SIZES.get();
            let classes = if ty.bits < 32 { 1 } else { 2 + usize::from(is_signed) };
            for [beyond_half, beyond_root] in &mut sizes[..classes] {
                *beyond_half |= exceeds(ty.root / 2);
                *beyond_root |= exceeds(ty.root);
            }
            SIZES.set(sizes);
        }
        n
    }

    pub(super) fn any_integer_in(&mut self, min: WideInt, max: WideInt) -> WideInt {
        let bits = min.bits().wrapping_add(input(max.bits().wrapping_sub(min.bits())));
        if min.negative { WideInt::signed(bits as i128) } else { WideInt::unsigned(bits) }
    }

    pub(super) fn any_bool(&mut self) -> bool {
        self.any_integer_in(WideInt::ZERO, WideInt::ONE).magnitude != 0
    }

    /// Any char. Each length in UTF-8 is a choice, as code that touches text branches on it anyway.
    pub(super) fn any_character(&mut self) -> char {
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

    pub(super) fn any_text(&mut self) -> String {
        (0..self.any_length()).map(|_| self.any_character()).collect()
    }

    /// Any order of at least two elements, except their present one.
    pub(super) fn any_permutation(&mut self, count: usize) -> Vec<usize> {
        let (mut order, mut has_moved): (Vec<usize>, _) = ((0..count).collect(), false);
        for last in 1..count {
            let least = usize::from(last + 1 == count && !has_moved);
            let back = least + self.any_below(last + 1 - least);
            order.swap(last, last - back);
            has_moved |= back > 0;
        }
        order
    }

    /// Starts a random stream for what cannot be solved for.
    #[cold]
    pub(super) fn start_sampling(&mut self) {
        let gap =
            "it draws floats, closures, seeds or from a strategy, and those are sampled, not solved for";
        hooks::morphcheck_hook_gap_1(gap);
        let seed = self.any_size(SAMPLES - 1) as u64;
        self.stream = Stream::new(seed);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn drawn<T>(tape: &[u128], draw: impl Fn(&mut Chooser) -> T) -> T {
        hooks::play(tape.to_vec().leak());
        draw(&mut Chooser::solved(4, Hints::NONE))
    }

    #[test]
    fn tapes_give_every_other_order() {
        let tapes = (0..24).map(|n| [n % 2, n / 2 % 3, n / 6]);
        let orders: BTreeSet<_> = tapes.map(|tape| drawn(&tape, |chooser| chooser.permutation(4))).collect();
        assert_eq!(orders.len(), 23);
        assert!(orders.iter().all(|order| !order.is_sorted()));
    }

    #[test]
    fn tapes_give_every_char() {
        let ends =
            [(0, [0x61, 0x1E]), (1, [0, 0x77F]), (2, [0, 0xCFFF]), (2, [0xD000, 0xEFFF]), (3, [0, 0xF_FFFF])];
        assert_eq!(
            ends.map(|(length, ends)| ends.map(|end| drawn(&[length, end], Chooser::character) as u32)),
            [[0, 0x7F], [0x80, 0x7FF], [0x800, 0xD7FF], [0xE000, 0xFFFF], [0x1_0000, 0x10_FFFF]]
        );
    }
}
