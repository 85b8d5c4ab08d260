//! Adaptive random testing (Chen, Leung and Mak): of some random cases, the one farthest from all earlier cases.
//!
//! Failing inputs tend to lie together, so a case beside one that passed is mostly wasted.

use super::{Generator, Recipe};
use crate::engine::{Mode, Runner};
use crate::value::Point;

/// How many random cases compete to be the next.
pub(crate) const CANDIDATES: u64 = 10;
/// How many cases are remembered, which bounds the cost of each.
const MAX_REMEMBERED: usize = 512;

pub(crate) struct Adaptive<'a> {
    runner: &'a Runner<'a>,
    index: u64,
    executed: Vec<Point>,
}

impl<'a> Adaptive<'a> {
    pub(crate) fn new(runner: &'a Runner<'a>) -> Self {
        Self { runner, index: 0, executed: Vec::new() }
    }
}

impl Generator for Adaptive<'_> {
    fn next(&mut self, _: &mut Mode) -> Option<Recipe> {
        let mut best: Option<(f64, u64, Point)> = None;
        for _ in 0..CANDIDATES {
            self.index += 1;
            let mut trial = self.runner.run(&Recipe::drawn(self.index), Mode::ONLY_DRAW);
            if trial.was_cut_short() {
                let point = Point::of(&trial.evidence().case.arguments);
                let farthest = best.as_ref().map_or(-1.0, |best| best.0);
                let isolation = point.isolation(&self.executed, farthest);
                if isolation > farthest {
                    best = Some((isolation, self.index, point));
                }
            }
        }
        // If none is legal, the last is run so that its reason is counted.
        let Some((_, index, point)) = best else { return Some(Recipe::drawn(self.index)) };
        if self.executed.len() == MAX_REMEMBERED {
            self.executed.remove(0);
        }
        self.executed.push(point);
        Some(Recipe::drawn(index))
    }
}
