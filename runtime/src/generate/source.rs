//! The randomness and the running state of one case.
//!
//! This code runs unoptimised for every value of every case, so it avoids iterators and small generic calls.

use std::any::{Any, TypeId};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng, TryRng};

use super::theme::Lengths;
use super::{Hints, Theme, vary};
use crate::Input;

/// How many elements and nested records one argument may hold.
const FUEL: usize = 1200;
/// How many recent values are kept, to be drawn again.
pub(super) const RECENT: usize = 8;

/// Where a case's values come from.
#[derive(Debug)]
#[allow(clippy::struct_excessive_bools, reason = "these are independent facts")]
pub struct Source {
    /// Without a generator every draw is zero.
    rng: Option<Xoshiro256PlusPlus>,
    /// The number of the case.
    pub(crate) index: u64,
    pub(crate) hints: Hints,
    pub(crate) theme: Theme,
    pub(super) ints: [i128; RECENT],
    pub(super) int_count: usize,
    pub(super) floats: [f64; RECENT],
    pub(super) float_count: usize,
    pub(super) texts: Vec<String>,
    arguments: Vec<Box<dyn Any>>,
    lengths: Vec<(TypeId, usize)>,
    /// Whether any of those three holds something.
    pub(super) has_memories: bool,
    /// How many collections enclose the value being drawn.
    pub(crate) nesting: usize,
    /// How many values of derived types enclose it: in all, and of each type met so far.
    pub(crate) enclosing: usize,
    pub(crate) enclosing_by_type: Vec<(TypeId, usize)>,
    pub(crate) fuel: usize,
    /// Set where recursion has to end: collections come out empty, and enums take their lowest variant.
    pub(crate) exhausted: bool,
    /// Set when a type's own conditions could not be met. The value drawn must then not be used.
    pub(crate) rejected: Option<&'static str>,
    /// For a foreign input: the number of this follow-up.
    round: Option<usize>,
    /// Whether the case is being recorded.
    pub(crate) recording: bool,
    /// Whether its draws are the `any_` ones, which come from a tape. It has a generator only once it had to sample.
    pub(crate) is_symbolic: bool,
}

impl Source {
    /// Which way a range is drawn from, below 16. The last is the even one.
    #[inline(always)]
    pub(super) fn way(&mut self, roll: u64) -> u64 {
        if self.hints.even && !self.one_in(16) { 15 } else { roll & 15 }
    }

    /// A source that draws the simplest value of each type.
    pub(crate) fn simplest() -> Self {
        Self {
            rng: None,
            index: 0,
            hints: Hints::NONE,
            theme: Theme::SIMPLEST,
            ints: [0; RECENT],
            int_count: 0,
            floats: [0.0; RECENT],
            float_count: 0,
            texts: Vec::new(),
            arguments: Vec::new(),
            lengths: Vec::new(),
            has_memories: false,
            nesting: 0,
            enclosing: 0,
            enclosing_by_type: Vec::new(),
            fuel: FUEL,
            exhausted: true,
            rejected: None,
            round: None,
            recording: false,
            is_symbolic: false,
        }
    }

    /// The source of case number `index`. It depends on no earlier case.
    pub(crate) fn new(seed: u64, index: u64, hints: Hints) -> Self {
        let mut source = Self::simplest();
        source.restart(seed, index, hints);
        source
    }

    /// Becomes what `new` gives, and keeps its buffers.
    pub(crate) fn restart(&mut self, seed: u64, index: u64, hints: Hints) {
        self.rng = Some(Xoshiro256PlusPlus::seed_from_u64(seed ^ index.wrapping_mul(0xD1B5_4A32_D192_ED03)));
        (self.index, self.hints, self.fuel) = (index, hints, FUEL);
        (self.int_count, self.float_count, self.nesting) = (0, 0, 0);
        (self.exhausted, self.recording, self.is_symbolic) = (false, false, false);
        (self.rejected, self.round) = (None, None);
        if self.has_memories {
            self.has_memories = false;
            self.texts.clear();
            self.arguments.clear();
            self.lengths.clear();
        }
        // Only a draw that panicked leaves any counted.
        if self.enclosing > 0 {
            (self.enclosing, self.enclosing_by_type) = (0, Vec::new());
        }
        self.theme = Theme::draw(self, index);
    }

    /// The source of a foreign input's follow-up number `round`.
    pub(crate) fn sweeping(seed: u64, round: u64, hints: Hints) -> Self {
        let mut source = Self::new(seed, round, hints);
        source.theme = Theme::draw(&mut source, 1);
        source.round = Some(round as usize % (1 << 20));
        source
    }

    /// The source of `solve` and `prove`.
    pub(crate) fn symbolic(bound: usize, hints: Hints) -> Self {
        let theme = Theme { repeats: 0, depth: bound, ..Theme::VARIED };
        Self { theme, exhausted: false, is_symbolic: true, hints, ..Self::simplest() }
    }

    /// The position that a step chooses, below `count`. A sweep takes the last, the first, and then each in turn.
    pub(crate) fn step_position(&mut self, count: usize) -> usize {
        self.round.map_or_else(|| self.position(count), |round| (round + count - 1) % count)
    }

    /// For a sequence, whose many calls must meet on the same keys and sizes: most get small values.
    pub(crate) fn favour_collisions(&mut self) {
        if !self.one_in(3) {
            self.theme = Theme::draw(self, 1);
            self.theme.ints[3] = Theme::VARIED.ints[self.below(3)];
        }
        self.theme.sizes = [self.theme.sizes[0].min(12), self.theme.sizes[1].min(4)];
        self.theme.echoes = false;
    }

    pub(crate) fn is_simplest(&self) -> bool {
        self.rng.is_none() && !self.is_symbolic
    }

    #[inline(always)]
    pub(crate) fn next(&mut self) -> u64 {
        match &mut self.rng {
            Some(rng) => {
                let Ok(bits) = rng.try_next_u64();
                bits
            }
            None if self.is_symbolic => self.first_sample(),
            None => 0,
        }
    }

    /// Apart from `next`, which is inlined into every draw.
    #[cold]
    fn first_sample(&mut self) -> u64 {
        let seed = self.any_seed();
        self.rng.insert(Xoshiro256PlusPlus::seed_from_u64(seed)).next_u64()
    }

    /// A number below `count`, which must not be zero.
    #[inline(always)]
    pub(crate) fn below(&mut self, count: usize) -> usize {
        if self.is_symbolic { self.any_below(count) } else { (self.next() % count as u64) as usize }
    }

    /// True once in `times`, and never for the simplest source.
    #[inline(always)]
    pub(crate) fn one_in(&mut self, times: u64) -> bool {
        self.next() % times == times - 1
    }

    /// Like `one_in`, for a case that only makes some values likelier. A symbolic source covers those anyway.
    #[inline(always)]
    pub(crate) fn at_times(&mut self, times: u64) -> bool {
        !self.is_symbolic && self.one_in(times)
    }

    /// A position below `count`. Both ends are favoured.
    pub(crate) fn position(&mut self, count: usize) -> usize {
        if self.is_symbolic {
            return self.any_below(count);
        }
        let r = self.next();
        match r & 3 {
            0 => 0,
            1 => count - 1,
            _ => ((r >> 2) % count as u64) as usize,
        }
    }

    /// The length of a collection of `element`s.
    pub(crate) fn length(&mut self, element: TypeId) -> usize {
        if self.exhausted {
            return 0;
        }
        if self.is_symbolic {
            return self.any_length();
        }
        let size = self.theme.sizes[(self.nesting > 0) as usize];
        let r = self.next();
        let length = match self.theme.lengths {
            Lengths::Free if r & 15 < 2 => (r & 1) as usize,
            Lengths::Free => ((r >> 4) % (size as u64 + 1)) as usize,
            Lengths::ByDepth => size,
            Lengths::ByType => {
                if let Some(&(_, length)) = self.lengths.iter().find(|known| known.0 == element) {
                    length
                } else {
                    self.has_memories = true;
                    self.lengths.push((element, self.theme.sizes[(r & 1) as usize]));
                    self.theme.sizes[(r & 1) as usize]
                }
            }
        };
        let length = if length < self.fuel { length } else { self.fuel };
        self.fuel -= length;
        length
    }

    /// Draws a whole argument, which some themes make equal or close to an earlier one of its type.
    pub(crate) fn argument<T: Input>(&mut self) -> T {
        self.fuel = FUEL;
        if !self.theme.echoes {
            return T::draw(self);
        }
        let earlier = self.arguments.iter().rev().find_map(|argument| argument.downcast_ref::<T>()).cloned();
        let value = match earlier {
            Some(earlier) if self.one_in(4) => earlier,
            Some(earlier) if !self.one_in(6) => {
                T::decode(&vary::nearby(earlier.encode(), self)).unwrap_or(earlier)
            }
            _ => T::draw(self),
        };
        self.has_memories = true;
        self.arguments.push(Box::new(value.clone()));
        value
    }

    /// Draws a part of a tuple. The parts of an outermost tuple are as good as arguments.
    #[inline(always)]
    pub(crate) fn part<T: Input>(&mut self) -> T {
        if self.nesting == 0 && self.enclosing == 0 { self.argument() } else { T::draw(self) }
    }

    /// Another order of `count` elements, at least two: element `i` of the result is the old `order[i]`.
    pub(crate) fn permutation(&mut self, count: usize) -> Vec<usize> {
        let mut order = vec![0; count];
        self.permute(&mut order);
        order
    }

    /// The same, in place.
    pub(crate) fn permute(&mut self, order: &mut [usize]) {
        let count = order.len();
        if self.is_symbolic {
            return order.copy_from_slice(&self.any_permutation(count));
        }
        let r = self.next();
        let mut i = 0;
        let rotation = match self.round {
            Some(round) if round + 1 < count => round + 1,
            _ if r & 3 == 1 => 1 + self.position(count - 1),
            _ => 0,
        };
        if rotation > 0 || r & 3 == 0 {
            // A swap or a rotation, which moves few neighbours apart.
            while i < count {
                order[i] = if i + rotation < count { i + rotation } else { i + rotation - count };
                i += 1;
            }
            if rotation == 0 {
                let first = self.position(count);
                order.swap(first, (first + 1 + self.position(count - 1)) % count);
            }
            return;
        }
        let (mut bits, mut moved) = (1, false);
        while i < count {
            // One draw serves three elements. The bit above them shows when it is used up.
            if bits == 1 {
                bits = self.next() | 1 << 63;
            }
            let next = i + 1;
            let j = (((bits & 0x1F_FFFF) * next as u64) >> 21) as usize;
            order[i] = order[j];
            order[j] = i;
            moved |= i != j;
            bits >>= 21;
            i = next;
        }
        if !moved {
            order.reverse();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Mixed = (Vec<Vec<i32>>, Vec<Vec<i32>>, Vec<String>, Option<Vec<f64>>);

    /// A failing case is drawn again by a new source, which must agree.
    #[crate::metamorphic(crate = crate, cases = 300, ensures(out[0] == out[1]))]
    fn a_restarted_source_draws_as_a_new_one(seed: u64, earlier: u16, index: u16) -> [Mixed; 2] {
        let mut used = Source::new(seed, earlier.into(), Hints::NONE);
        used.argument::<Mixed>();
        used.restart(seed, index.into(), Hints::NONE);
        [used, Source::new(seed, index.into(), Hints::NONE)].map(|mut source| source.argument())
    }
}
