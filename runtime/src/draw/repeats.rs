//! Making values collide that are not built from the theme's own numbers and letters.

use std::any::Any;

use super::Chooser;

/// How many values of one case are kept, to be drawn again.
const MAX_KEPT: usize = 64;

impl Chooser {
    /// Which one of a few values to take, if the theme wants values to collide.
    fn one_of_few(&mut self) -> Option<usize> {
        let r = self.next();
        let count = match self.theme.ints[(r & 3) as usize].count() {
            count @ 1..=13 => count as usize,
            _ if r >> 2 & 15 < self.theme.repeats => 3,
            _ => return None,
        };
        Some((r >> 8) as u32 as usize % count)
    }

    /// A seed for another generator. Seeds repeat within a case as often as integers do.
    pub(crate) fn seed(&mut self) -> u64 {
        if_solved!(self, self.next());
        match self.one_of_few() {
            Some(nth) => self.theme.shared.wrapping_add((nth as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15)),
            None => self.next(),
        }
    }

    /// Now and then, a value that was kept for this `site` earlier in the case.
    pub(crate) fn repeated<T: Any + Clone>(&mut self, site: u64) -> Option<T> {
        if self.kept.is_empty() {
            return None;
        }
        let nth = self.one_of_few()?;
        let known = self.kept.iter().filter(|kept| kept.0 == site).filter_map(|kept| kept.1.downcast_ref());
        { known }.nth(nth).cloned()
    }

    pub(crate) fn keep<T: Any + Clone>(&mut self, site: u64, value: &T) {
        if_solved!(self);
        if self.kept.len() < MAX_KEPT && !self.is_simplest() {
            self.needs_clearing = true;
            self.kept.push((site, Box::new(value.clone())));
        }
    }
}
