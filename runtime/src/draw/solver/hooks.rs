//! The functions that the interpreter of `cargo morphcheck` knows by name, and never enters.
//!
//! In a native run they read the tape of one path. The number in each name is the version of its meaning.

use std::cell::Cell;
use std::fmt;

/// Writes an integer, given its bits, their number, and whether it has a sign.
pub(crate) type NumberWriter = fn(u128, u32, bool, &mut fmt::Formatter<'_>) -> fmt::Result;

thread_local!(static TAPE: Cell<&'static [u128]> = const { Cell::new(&[]) });

pub(crate) fn play(tape: &'static [u128]) {
    TAPE.set(tape);
}

/// Any number up to `max`. The interpreter solves for it.
#[inline(never)]
pub(crate) fn morphcheck_hook_input_1(max: u128) -> u128 {
    let (&first, rest) = TAPE.get().split_first().unwrap_or((&0, &[]));
    TAPE.set(rest);
    first.min(max)
}

/// Any number below `count`. The interpreter tries each. It counts the number towards the size of the input, up to
/// `_max_cost`.
#[inline(never)]
pub(crate) fn morphcheck_hook_choice_1(count: usize, _max_cost: usize) -> usize {
    morphcheck_hook_input_1(count.saturating_sub(1) as u128) as usize
}

/// One of the numbers of the protocol's `SolveSettings`.
#[inline(never)]
pub(crate) fn morphcheck_hook_setting_1(_number: usize) -> usize {
    0
}

/// Reads as much of a file as fits in the buffer, and returns the file's length.
#[inline(never)]
pub(crate) fn morphcheck_hook_read_1(_path: &str, _buffer: &mut [u8]) -> usize {
    0
}

/// Every path begins here.
#[inline(never)]
pub(crate) fn morphcheck_hook_begin_1() {}

/// Every path ends here.
#[inline(never)]
pub(crate) fn morphcheck_hook_end_1(_ending: usize) {}

/// Reports why the path proves nothing.
#[inline(never)]
pub(crate) fn morphcheck_hook_gap_1(_reason: &str) {}

/// Reports a limit of the proof.
#[inline(never)]
pub(crate) fn morphcheck_hook_note_1(_bound: &str) {}

/// Marks where the code under test starts and stops running.
#[inline(never)]
pub(crate) fn morphcheck_hook_listen_1(_is_on: bool) {}

/// Makes the interpreter call this function in place of the `Debug` of every integer.
#[inline(never)]
pub(crate) fn morphcheck_hook_numbers_1(_writer: Option<NumberWriter>) {}
