//! Choosing the variants of structs and enums, so that a recursive value stays finite.

use std::any::TypeId;

use super::{Chooser, Theme};
use crate::value::{RecordType, Value};

/// A type whose smallest value nests deeper than this is assumed to have no finite value.
pub(super) const MAX_DEPTH: usize = 24;

/// Whether the variant with this rank has a value that nests at most this deep.
pub(super) type FitsIn = fn(usize, usize) -> bool;

/// What to restore once a record has been drawn.
pub(crate) struct RecordScope {
    /// Where the record's type is counted in `enclosing_by_type`.
    slot: usize,
    was_exhausted: bool,
}

impl Chooser {
    /// Begins a record of this type. A record inside another of its own type uses up depth and fuel.
    pub(crate) fn enter_record(&mut self, id: TypeId) -> RecordScope {
        // The innermost types come last, and are drawn most often.
        let mut known = self.enclosing_by_type.as_mut_slice();
        let (slot, nested) = loop {
            let [rest @ .., (other, count)] = known else {
                self.enclosing_by_type.push((id, 1));
                break (self.enclosing_by_type.len() - 1, 0);
            };
            if *other == id {
                *count += 1;
                break (rest.len(), *count - 1);
            }
            known = rest;
        };
        self.enclosing += 1;
        let was_exhausted = self.exhausted;
        if nested > 0 {
            self.exhausted |= self.is_too_deep(nested);
        }
        RecordScope { slot, was_exhausted }
    }

    #[inline(always)]
    fn is_too_deep(&mut self, nested: usize) -> bool {
        if_solved!(self, self.exceeds_bound(nested));
        self.fuel = self.fuel.saturating_sub(8);
        nested >= self.theme.depth || self.fuel == 0
    }

    #[inline(always)]
    pub(crate) fn leave_record(&mut self, scope: &RecordScope) {
        self.enclosing -= 1;
        self.enclosing_by_type.as_mut_slice()[scope.slot].1 -= 1;
        self.exhausted = scope.was_exhausted;
    }

    /// Changes the theme after every four `rejected` records, as the theme may be why they break their conditions.
    pub(crate) fn vary_theme(&mut self, rejected: usize, scope: &RecordScope) {
        if rejected % 4 == 0 {
            self.theme = if rejected % 8 == 0 { Theme::draw(self, 32) } else { Theme::VARIED };
            self.exhausted = scope.was_exhausted;
        }
    }

    /// One of `count` variants. Where recursion has to end, it is one of the shallowest.
    #[inline(always)]
    pub(crate) fn variant(&mut self, count: usize, fits_in: FitsIn, name: fn() -> &'static str) -> usize {
        if_solved!(self, self.any_variant(count, fits_in, name));
        match count {
            _ if self.exhausted => self.shallowest(count, fits_in, name),
            1 => 0,
            3.. if self.nesting > 0 && self.theme.shared >> 40 & 3 != 0 => self.skewed(count),
            _ => self.below(count),
        }
    }

    /// In most cases, half the variants in a list are one favourite, which is often the first. With even odds, a list of
    /// operations would undo as much as it does.
    fn skewed(&mut self, count: usize) -> usize {
        let (r, shared) = (self.next(), (self.theme.shared >> 42) as usize);
        match (r & 1, shared & 1) {
            (0, _) => (r >> 1) as usize % count,
            (_, 0) => 0,
            _ => (shared >> 1) % count,
        }
    }

    pub(super) fn shallowest(&mut self, count: usize, fits_in: FitsIn, name: fn() -> &'static str) -> usize {
        let first = self.below(count);
        let (mut variant, mut depth) = (first, 0);
        while depth < MAX_DEPTH {
            if fits_in(variant, depth) {
                return variant;
            }
            variant = if variant + 1 < count { variant + 1 } else { 0 };
            depth += (variant == first) as usize;
        }
        panic!("`{}` has no finite value: every variant holds the type itself", name())
    }

    /// Makes the next records shallow, and mostly their numbers 0, 1 or 2, which are the likeliest to be legal indices.
    pub(crate) fn favour_tiny(&mut self) {
        let roll = self.next();
        (self.theme.depth, self.theme.sizes) = (usize::from(roll & 3 == 0), [2, 1]);
        if roll >> 2 & 3 != 0 {
            (self.theme.ints, self.theme.signs, self.theme.repeats) =
                (Theme::SIMPLEST.ints, Theme::SIMPLEST.signs, 0);
        }
    }

    /// Like [`Self::redraw`]. In a theme without depth, all the fields of the value are as shallow as they can be.
    pub(crate) fn redraw_inside(&mut self, ty: RecordType, variant: usize) -> Value {
        let was_exhausted = std::mem::replace(&mut self.exhausted, self.theme.depth == 0);
        let value = self.redraw(ty, variant);
        self.exhausted = was_exhausted;
        value
    }

    /// Draws a new value of one variant of a record's type.
    pub(crate) fn redraw(&mut self, ty: RecordType, variant: usize) -> Value {
        (ty.draw_variant)(variant, self)
    }
}
