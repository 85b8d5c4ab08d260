//! The randomness and the running state of one case.
//!
//! This code runs unoptimised for every value of every case, so it avoids iterators and small generic calls.
#![cfg_attr(not(feature = "_tools"), allow(unused_variables, clippy::unused_self))]

use std::any::{Any, TypeId};

use super::stream::Stream;
use super::theme::Lengths;
use super::{Hints, Theme};

/// How many elements and nested records one argument may hold.
pub(super) const MAX_FUEL: usize = 1200;
/// How many recent values are kept, to be drawn again.
pub(super) const MAX_RECENT: usize = 8;

/// The style of a large case in which the collections inside others are the long ones.
pub(crate) const LONG_INSIDE: u64 = 4;

/// Makes the choices from which a case's values are drawn.
#[derive(Debug)]
#[allow(clippy::struct_excessive_bools, reason = "these are independent facts")]
pub struct Chooser {
    pub(super) stream: Stream,
    /// The number of the case.
    pub(crate) index: u64,
    pub(crate) hints: Hints,
    pub(crate) theme: Theme,
    pub(super) ints: [i128; MAX_RECENT],
    pub(super) int_count: usize,
    pub(super) floats: [f64; MAX_RECENT],
    pub(super) float_count: usize,
    pub(super) texts: Vec<String>,
    arguments: Vec<Box<dyn Any>>,
    lengths: Vec<(TypeId, usize)>,
    pub(super) kept: Vec<(u64, Box<dyn Any>)>,
    /// Whether `texts`, `arguments`, `lengths` or `kept` holds anything.
    pub(super) needs_clearing: bool,
    /// How many collections enclose the value being drawn.
    pub(crate) nesting: usize,
    /// How many values of derived types enclose the value being drawn: in all, and of each type met so far.
    pub(super) enclosing: usize,
    pub(super) enclosing_by_type: Vec<(TypeId, usize)>,
    /// How many more elements and nested records the current argument may hold.
    pub(crate) fuel: usize,
    /// The fuel with which each argument begins.
    pub(super) full_tank: usize,
    /// The length of large things, in a [`Choices::Large`](super::Choices::Large), and whether anything has taken it.
    pub(super) large: Option<(usize, bool)>,
    /// Set where recursion has to end: collections come out empty, and enums take their shallowest variant.
    pub(super) exhausted: bool,
    /// Set when a type's own conditions could not be met. The value drawn must then not be used.
    pub(crate) rejected: Option<&'static str>,
    /// The number of the follow-up, in a [`Choices::Sweep`](super::Choices::Sweep).
    pub(crate) round: Option<usize>,
    pub(crate) recording: bool,
    /// Whether the solver makes the choices. The stream is then all zeros until something has to be sampled.
    #[cfg(feature = "_tools")]
    pub(super) is_solved: bool,
}

impl Chooser {
    /// Picks one of 16 ways to draw from a range. Way 15 is the uniform one.
    #[inline(always)]
    pub(super) fn range_style(&mut self, roll: u64) -> u64 {
        if self.hints.even && !self.one_in(16) { 15 } else { roll & 15 }
    }

    /// A chooser that draws the simplest value of each type.
    pub(crate) fn simplest() -> Self {
        Self {
            stream: Stream::ZEROS,
            index: 0,
            hints: Hints::NONE,
            theme: Theme::SIMPLEST,
            ints: [0; MAX_RECENT],
            int_count: 0,
            floats: [0.0; MAX_RECENT],
            float_count: 0,
            texts: Vec::new(),
            arguments: Vec::new(),
            lengths: Vec::new(),
            kept: Vec::new(),
            needs_clearing: false,
            nesting: 0,
            enclosing: 0,
            enclosing_by_type: Vec::new(),
            fuel: MAX_FUEL,
            full_tank: MAX_FUEL,
            large: None,
            exhausted: true,
            rejected: None,
            round: None,
            recording: false,
            #[cfg(feature = "_tools")]
            is_solved: false,
        }
    }

    /// The chooser of case number `index`. It depends on no earlier case.
    pub(crate) fn new(seed: u64, index: u64, hints: Hints) -> Self {
        let mut chooser = Self::simplest();
        chooser.restart(seed, index, hints);
        chooser
    }

    /// Resets the chooser to what `new` gives, but keeps its buffers.
    pub(crate) fn restart(&mut self, seed: u64, index: u64, hints: Hints) {
        self.stream = Stream::new(seed ^ index.wrapping_mul(0xD1B5_4A32_D192_ED03));
        (self.index, self.hints, self.fuel) = (index, hints, MAX_FUEL);
        (self.int_count, self.float_count, self.nesting) = (0, 0, 0);
        (self.exhausted, self.recording) = (false, false);
        #[cfg(feature = "_tools")]
        {
            self.is_solved = false;
        }
        (self.rejected, self.round, self.large, self.full_tank) = (None, None, None, MAX_FUEL);
        if self.needs_clearing {
            self.needs_clearing = false;
            self.texts.clear();
            self.arguments.clear();
            self.lengths.clear();
            self.kept.clear();
        }
        // The counts are above zero only after a draw that panicked.
        if self.enclosing > 0 {
            (self.enclosing, self.enclosing_by_type) = (0, Vec::new());
        }
        self.theme = Theme::draw(self, index);
    }

    /// The chooser of follow-up number `round`, for a source that was not drawn.
    pub(super) fn sweeping(seed: u64, round: u64, hints: Hints) -> Self {
        let mut chooser = Self::new(seed, round, hints);
        chooser.theme = Theme::draw(&mut chooser, 1);
        chooser.round = Some(round as usize % (1 << 20));
        chooser
    }

    /// Makes the case's collections this long. `style` says what they hold, and whether the inner ones are long instead.
    pub(super) fn enlarge(&mut self, length: usize, style: u64) {
        if style % 2 == 0 {
            self.theme = Theme { shared: self.theme.shared, ..Theme::VARIED };
        }
        let small = 1 + self.below(2);
        self.theme.sizes = if style == LONG_INSIDE { [small, length] } else { [length, small] };
        (self.theme.lengths, self.theme.copies_arguments) = (Lengths::Large, false);
        (self.large, self.full_tank) = (Some((length, false)), 3 * length + MAX_FUEL);
    }

    /// How long a range is to be, in a case of large things.
    #[inline(always)]
    pub(crate) fn large_length(&mut self) -> Option<usize> {
        let Some((length, is_taken)) = &mut self.large else { return None };
        *is_taken = true;
        Some(*length)
    }

    /// Whether the case was to have large things, and has anything with a length.
    pub(crate) fn drew_large(&self) -> bool {
        matches!(self.large, Some((_, true)))
    }

    /// A separate chooser for a value that runs code to be drawn, such as an object built by calls.
    pub(crate) fn fork(&mut self) -> Self {
        if_solved!(self, Self::solved(self.bound(), self.hints));
        Self::new(self.next(), self.index, self.hints)
    }

    /// How many times to draw a value that may be rejected: `wanted`, unless more attempts cannot help.
    pub(crate) fn attempts(&self, wanted: usize) -> usize {
        // The other paths hold every value that another attempt could give.
        if_solved!(self, 1);
        wanted
    }

    /// Whether anything may ask which choices made a value. A solver would pay for that with a path for each digit.
    pub(crate) fn keeps_origins(&self) -> bool {
        if_solved!(self, self.recording);
        true
    }

    /// Ends a draw that has no value to return. The runner discards the case, with this reason or an earlier one.
    pub(crate) fn give_up(&mut self, reason: &'static str) -> ! {
        std::panic::resume_unwind(Box::new(*self.rejected.get_or_insert(reason)))
    }

    /// Records that the draws leave something out, so that a claim about all inputs can say what it covers.
    #[inline(always)]
    pub(crate) fn note_limit(&self, limit: &str) {
        if_solved!(self, super::solver::hooks::morphcheck_hook_note_1(limit));
    }

    /// Marks the arguments as complete, so that later draws are operands.
    #[inline(always)]
    pub(crate) fn end_arguments(&self) {
        if_solved!(self, super::solver::end_arguments());
    }

    /// Gives most cases small values, so that the many calls of a sequence use the same keys and sizes.
    pub(crate) fn favour_collisions(&mut self) {
        if !self.one_in(3) {
            self.theme = Theme::draw(self, 1);
            self.theme.ints[3] = Theme::VARIED.ints[self.below(3)];
        }
        self.theme.sizes = [self.theme.sizes[0].min(12), self.theme.sizes[1].min(4)];
        self.theme.copies_arguments = false;
    }

    pub(crate) fn is_simplest(&self) -> bool {
        if_solved!(self, false);
        self.stream.step == 0
    }

    #[inline(always)]
    pub(crate) fn next(&mut self) -> u64 {
        #[cfg(feature = "_tools")]
        if self.stream.step == 0 && self.is_solved {
            self.start_sampling();
        }
        next_of!(self.stream)
    }

    /// A number below `count`, which must not be zero.
    #[inline(always)]
    pub(crate) fn below(&mut self, count: usize) -> usize {
        if_solved!(self, self.any_below(count));
        ((self.next() as u128).wrapping_mul(count as u128) >> 64) as usize
    }

    /// True once in `times`, and never for the simplest chooser.
    #[inline(always)]
    pub(crate) fn one_in(&mut self, times: u64) -> bool {
        self.next() % times == times - 1
    }

    /// Like `one_in`, for a branch that only makes some values likelier. The other branch must be able to give them too.
    #[inline(always)]
    pub(crate) fn sometimes(&mut self, times: u64) -> bool {
        if_solved!(self, false);
        self.one_in(times)
    }

    /// One of `options`. The one at `general` can be any value, and the others only make some values likelier.
    pub(crate) fn favour<T: Copy>(&mut self, options: &[T], general: usize) -> T {
        if_solved!(self, options[general]);
        options[self.below(options.len())]
    }

    pub(crate) fn bool(&mut self) -> bool {
        if_solved!(self, self.any_bool());
        // In a theme with repeats, bools favour one value. Otherwise long runs of one value would never occur.
        let r = self.next();
        if r >> 1 & 15 < self.theme.repeats { self.theme.shared & 2 != 0 } else { r & 1 == 1 }
    }

    /// The length of a collection of `element`s.
    pub(crate) fn length(&mut self, element: TypeId) -> usize {
        if self.exhausted {
            return 0;
        }
        if_solved!(self, self.any_length());
        let size = self.theme.sizes[(self.nesting > 0) as usize];
        let r = self.next();
        let length = match self.theme.lengths {
            Lengths::Free if r & 15 < 2 => (r & 1) as usize,
            Lengths::Free => ((r >> 4) % (size as u64 + 1)) as usize,
            Lengths::ByDepth => size,
            Lengths::Large => {
                self.large_length();
                size
            }
            Lengths::ByType => {
                if let Some(&(_, length)) = self.lengths.iter().find(|known| known.0 == element) {
                    length
                } else {
                    self.needs_clearing = true;
                    self.lengths.push((element, self.theme.sizes[(r & 1) as usize]));
                    self.theme.sizes[(r & 1) as usize]
                }
            }
        };
        let length = if length < self.fuel { length } else { self.fuel };
        self.fuel -= length;
        length
    }

    /// Begins a whole argument. Returns whether the theme lets it copy an earlier one.
    #[inline(always)]
    pub(crate) fn begin_argument(&mut self) -> bool {
        self.fuel = self.full_tank;
        self.theme.copies_arguments
    }

    /// Whether no collection or record encloses the value being drawn.
    #[inline(always)]
    pub(crate) fn is_outermost(&self) -> bool {
        self.nesting == 0 && self.enclosing == 0
    }

    /// The last argument of this type that was remembered in this case.
    pub(crate) fn earlier_argument<T: Any>(&self) -> Option<&T> {
        self.arguments.iter().rev().find_map(|argument| argument.downcast_ref())
    }

    pub(crate) fn remember_argument(&mut self, argument: Box<dyn Any>) {
        self.needs_clearing = true;
        self.arguments.push(argument);
    }
}
