//! The ways in which a theme draws integers, one at a time or a list at once.
//!
//! Both are made from the same macros, as a call for each number would double its cost when it is not optimised.

use super::Chooser;
use super::chooser::MAX_RECENT;
use super::integers::{IntType, Width};
use super::theme::Signs;

/// A way to draw integers.
#[derive(Clone, Copy, Debug)]
pub(crate) enum IntStyle {
    /// Any magnitude below 3, 13, 101, 301 and 1,001.
    Tiny,
    Small,
    Medium,
    Large,
    Larger,
    /// At or near the type's limits.
    Limit,
    /// Any number of bits.
    Bits,
    /// Anywhere in the type.
    Uniform,
    /// Close together, far from zero.
    Cluster,
    /// Powers of two and ten, their multiples and their neighbours.
    Round,
    /// Literals in the function's source code, their multiples and their neighbours.
    Constant,
}

impl IntStyle {
    /// Common styles are listed more than once. The earliest cases use only the first four.
    #[allow(clippy::enum_glob_use, reason = "the list names every variant")]
    pub(super) const ALL: &[Self; 18] = {
        use IntStyle::*;
        &[
            Tiny, Small, Small, Tiny, Small, Small, Medium, Large, Larger, Round, Round, Constant, Constant,
            Limit, Bits, Bits, Uniform, Cluster,
        ]
    };

    /// How many magnitudes it has, if it is one of the first five styles. Otherwise 0.
    #[inline(always)]
    pub(super) fn count(self) -> u64 {
        static COUNTS: [u16; 11] = [3, 13, 101, 301, 1001, 0, 0, 0, 0, 0, 0];
        COUNTS[self as usize] as u64
    }
}

/// The powers of two, and from 128 on those of ten.
static POWERS: [i128; 256] = {
    let (mut powers, mut i) = ([1; 256], 1);
    while i < 127 {
        powers[i] = 1 << i;
        if i < 39 {
            powers[128 + i] = powers[127 + i] * 10;
        }
        i += 1;
    }
    powers
};

/// How a round number changes, as a factor and a step: a quarter are multiples, and a quarter neighbours.
static ROUND_CHANGES: [(i8, i8); 32] = {
    let (mut changes, mut i) = ([(1, 0); 32], 0);
    while i < 9 {
        changes[i] = (2 + i as i8, 0);
        changes[9 + i % 8] = (1, if i % 2 == 0 { 1 } else { -1 });
        i += 1;
    }
    changes
};

/// How a repeated number changes, as bits to flip and a step to add: plus one, minus one, negated, or not at all.
static REPEATS: [(i8, i8); 8] = [(0, 1), (0, -1), (-1, 1), (0, 0), (0, 0), (0, 0), (0, 0), (0, 0)];

/// A number below `$count`, from the top half of `$r`.
macro_rules! scaled {
    ($r:expr, $count:expr) => {
        ($r >> 32).wrapping_mul($count) >> 32
    };
}

/// Matches on a style, and passes `$each` an expression for an integer of that style. `$each` must set `$r` to a random
/// number before it evaluates that, and may use the low six bits of it. `$more` gives more bits for a wide type.
macro_rules! in_style {
    ($t:ident, $chooser:ident, $style:expr, $width:ident, $r:ident, $more:expr, $each:ident) => {{
        let (style, shared, max, bits) =
            ($style, $chooser.theme.shared, $width.max as $t, $width.bits as u64);
        // These are all ones if signs are random, and if they are all negative.
        let (mixed, negative): ($t, $t) = match $chooser.theme.signs {
            Signs::Mixed if $width.signed => (-1, 0),
            Signs::Negative if $width.signed => (0, -1),
            _ => (0, 0),
        };
        // A branch on the sign would be mispredicted half of the time.
        macro_rules! sign {
            ($bits:expr) => {
                (($bits << 57) as i64 >> 63) as $t & mixed | negative
            };
        }
        macro_rules! signed {
            ($magnitude:expr, $bits:expr) => {{
                let sign = sign!($bits);
                ($magnitude & max ^ sign).wrapping_sub(sign)
            }};
        }
        let constants = $chooser.hints.constants.integers;
        macro_rules! near {
            ($base:expr) => {{
                let (factor, step) = ROUND_CHANGES[($r >> 8 & 31) as usize];
                let n = ($base as $t).wrapping_mul(factor as $t).wrapping_add(step as $t);
                signed!(n & !(n >> const { $t::BITS - 1 }), $r)
            }};
        }
        match style {
            IntStyle::Tiny | IntStyle::Small | IntStyle::Medium | IntStyle::Large | IntStyle::Larger => {
                let count = style.count();
                $each!(signed!(scaled!($r, count) as $t, $r))
            }
            // Six in eight are the limit itself. Flipping its bits gives the other one.
            IntStyle::Limit => $each!(max ^ (0x2100_0000_u64 >> ($r >> 8 & 28) & 3) as $t ^ sign!($r)),
            IntStyle::Bits | IntStyle::Uniform => {
                let spread = if let IntStyle::Bits = style { bits } else { 0 };
                $each!({
                    let random = if bits > 32 { $more as $t } else { ($r >> 32) as $t };
                    signed!((random & max) >> (($r >> 8 & 255).wrapping_mul(spread) >> 8), $r)
                })
            }
            IntStyle::Cluster => {
                let centre = (shared >> 8) as $t & max >> ((shared & 255).wrapping_mul(bits) >> 8);
                $each!(signed!(centre ^ ($r >> 61) as $t, shared >> 2))
            }
            IntStyle::Constant if !constants.is_empty() => {
                $each!(near!(constants[scaled!($r, constants.len() as u64) as usize]))
            }
            IntStyle::Round | IntStyle::Constant => {
                // Small powers matter most, so half of the draws stay below 2^17.
                let few = if bits > 17 { 17 } else { bits };
                let counts = [few, bits, few * 3 / 10 + 1, bits * 3 / 10 + 1];
                $each!(near!(
                    POWERS[($r >> 7 & 128 | scaled!($r, counts[($r >> 13 & 3) as usize])) as u8 as usize]
                ))
            }
        }
    }};
}

/// An earlier integer, or a neighbour of it, that fits the width.
macro_rules! repeated {
    ($t:ident, $earlier:expr, $width:ident, $r:ident) => {{
        let ((flip, step), max) = (REPEATS[($r >> 8 & 7) as usize], $width.max as $t);
        let n = ($earlier as $t ^ flip as $t).wrapping_add(step as $t);
        let n = if n < 0 && !$width.signed { !n } else { n };
        if n > max || n < !max { n & max } else { n }
    }};
}

/// Defines a method that draws an integer, and does its arithmetic in `$t`, which must hold the whole width.
macro_rules! integer {
    ($name:ident, $t:ident, $more:ident) => {
        pub(super) fn $name(&mut self, width: &Width) -> $t {
            macro_rules! once {
                ($n:expr) => {
                    $n
                };
            }
            let r = self.next();
            let n = if r >> 2 & 15 < self.theme.repeats && self.int_count > 0 {
                repeated!($t, self.recent_integer(r), width, r)
            } else {
                in_style!($t, self, self.theme.ints[(r & 3) as usize], width, r, self.$more(), once)
            };
            self.note_integer(n as i128);
            n
        }
    };
}

impl Chooser {
    integer!(themed_i128, i128, many_bits);
    // Most types fit, and a machine word takes far fewer instructions.
    integer!(themed_i64, i64, next);

    fn many_bits(&mut self) -> i128 {
        (self.next() as i128) << 63 ^ self.next() as i128
    }

    #[inline(always)]
    pub(super) fn note_integer(&mut self, n: i128) {
        self.ints[self.int_count & const { MAX_RECENT - 1 }] = n;
        self.int_count = self.int_count.wrapping_add(1);
    }

    /// One of the last integers of the case. There must be one.
    #[inline(always)]
    fn recent_integer(&self, r: u64) -> i128 {
        let known = if self.int_count < MAX_RECENT { self.int_count } else { MAX_RECENT };
        self.ints[scaled!(r, known as u64) as usize]
    }

    /// For each of 64 places, a bit that says whether it repeats an earlier value.
    #[inline(always)]
    fn repeating_places(&mut self) -> u64 {
        let odds = self.theme.repeats;
        if odds == 0 {
            return 0;
        }
        // Each binary digit of the odds, from the last, either halves the share of set bits or that of the clear ones.
        let mut places = next_of!(self.stream) & (odds & 1).wrapping_neg();
        let mut digit = 2;
        while digit < 16 {
            let (r, is_one) = (next_of!(self.stream), ((odds & digit != 0) as u64).wrapping_neg());
            places = places & r | is_one & (places | r);
            digit <<= 1;
        }
        places
    }
}

/// An integer type, whose lists may be drawn at once.
pub(crate) trait Filled: Copy {
    fn of(n: i64) -> Self;
    fn get(self) -> i64;
}

macro_rules! filled {
    ($($item:ident)*) => {$(
        impl Filled for $item {
            #[inline(always)]
            fn of(n: i64) -> Self {
                n as Self
            }

            #[inline(always)]
            fn get(self) -> i64 {
                self as i64
            }
        }
    )*};
}

filled!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

/// Draws the items as single draws would, but one style at a time. False if the type is too wide for that.
#[inline]
pub(crate) fn fill<T: Filled>(items: &mut [T], chooser: &mut Chooser, ty: &IntType) -> bool {
    if_solved!(chooser, false);
    if ty.full.bits >= 64 || (ty.is_size && chooser.theme.extremes > 0) {
        return false;
    }
    let (width, count) = (if chooser.hints.narrow { &ty.narrow } else { &ty.full }, items.len());
    let styles = chooser.theme.ints;
    let [s0, s1, s2, s3] = [styles[0] as u8, styles[1] as u8, styles[2] as u8, styles[3] as u8];
    let slots = if s0 != s2 || s1 != s3 { 4 } else { 1 + (s0 != s1) as usize };
    let mut start = 0;
    while start < count {
        let all = if count - start < 64 { !(u64::MAX << (count - start)) } else { u64::MAX };
        let mut repeating = chooser.repeating_places() & all & !((start | chooser.int_count == 0) as u64);
        let mut stream = chooser.stream;
        // Two random bits give each place its slot.
        let low = next_of!(stream) & if slots > 1 { u64::MAX } else { 0 };
        let high = next_of!(stream) & if slots > 2 { u64::MAX } else { 0 };
        let (of_slots, mut slot) = ([!low & !high, low & !high, !low & high, low & high], 0);
        while slot < slots {
            let mut places = of_slots[slot] & all & !repeating;
            let mut r: u64;
            macro_rules! each_place {
                ($n:expr) => {
                    while places != 0 {
                        r = next_of!(stream);
                        items[start | places.trailing_zeros() as usize] = T::of($n);
                        places &= places.wrapping_sub(1);
                    }
                };
            }
            in_style!(i64, chooser, styles[slot], width, r, next_of!(stream), each_place);
            slot += 1;
        }
        while repeating != 0 {
            let (at, r) = (start | repeating.trailing_zeros() as usize, next_of!(stream));
            let known = at.wrapping_add(chooser.int_count);
            let back = scaled!(r, (if known < MAX_RECENT { known } else { MAX_RECENT }) as u64) as usize;
            let earlier =
                if back < at { items[at - 1 - back].get() } else { chooser.recent_integer(r << 16) as i64 };
            items[at] = T::of(repeated!(i64, earlier, width, r));
            repeating &= repeating.wrapping_sub(1);
        }
        (chooser.stream, start) = (stream, start + 64);
    }
    let mut at = if chooser.theme.repeats == 0 { count } else { count.saturating_sub(MAX_RECENT) };
    while at < count {
        chooser.note_integer(items[at].get() as i128);
        at += 1;
    }
    true
}
