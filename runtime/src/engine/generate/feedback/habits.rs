//! Learning which repairs make an input legal, and whether it pays to repair a mutant before it is tried.

use crate::draw::Chooser;
use crate::engine::mutate::Repair;

const MAX_HABITS: usize = 12;

/// How many inputs were tried, and how many of them were legal.
#[derive(Clone, Copy, Default)]
struct Score(u64, u64);

#[derive(Default)]
pub(super) struct Habits {
    /// The repairs that have worked. One that works often is here many times.
    known: Vec<Repair>,
    /// The inputs that were repaired after they had been refused.
    mended: Score,
    /// The mutants that were tried as they were, and those that were repaired first. These count once a repair is known.
    untouched: Score,
    touched: Score,
}

impl Habits {
    /// Whether the function has a condition that repairs can meet.
    pub(super) fn have_worked(&self) -> bool {
        self.mended.1 >= 8
    }

    /// Whether a repaired mutant is clearly likelier to be legal.
    pub(super) fn pay(&self) -> bool {
        let (Score(tried, legal), Score(others, other_legal)) = (self.touched, self.untouched);
        4 * legal * (others + 1) > 5 * other_legal * (tried + 1)
    }

    /// The repair, if any, that a new mutant gets at once. A list that is always sorted would lose too much variety.
    pub(super) fn at_once(&self, is_tree: bool, chooser: &mut Chooser) -> Option<Repair> {
        let sixteenths = match (self.touched.0 < 32, self.pay()) {
            (false, false) => 1,
            (false, true) if is_tree => 14,
            _ => 6,
        };
        (!self.known.is_empty() && chooser.below(16) < sixteenths)
            .then(|| self.known[chooser.below(self.known.len())])
    }

    /// The repair, if any, that a refused input gets. `earlier` is the one that it has had, and `is_desperate` says that
    /// hardly any legal input is known.
    pub(super) fn after_refusal(
        &self,
        earlier: Option<Repair>,
        is_desperate: bool,
        chooser: &mut Chooser,
    ) -> Option<Repair> {
        let is_promising = (earlier.is_none() || is_desperate)
            && self.mended.0 < (if is_desperate { 1500 } else { 96 }) + 6 * self.mended.1;
        if !is_promising && !chooser.one_in(12) {
            return None;
        }
        Some(match (self.known.get(chooser.below(self.known.len().max(1))), chooser.below(3)) {
            (Some(known), 0) if earlier.is_none() => *known,
            (Some(known), 0 | 1) => known.varied(chooser),
            _ => Repair::guess(chooser),
        })
    }

    /// Counts a mutant, with the repair that it got at once.
    pub(super) fn count_mutant(
        &mut self,
        repair: Option<Repair>,
        is_legal: bool,
        numbers: usize,
        chooser: &mut Chooser,
    ) {
        if let (Some(repair), true) = (repair, is_legal) {
            self.reward(repair, numbers / 2, chooser);
        }
        let score = if repair.is_some() { &mut self.touched } else { &mut self.untouched };
        if !self.known.is_empty() {
            *score = Score(score.0 + 1, score.1 + u64::from(is_legal));
        }
    }

    /// Counts a repaired input. A repair that works on many numbers is unlikely to have been lucky.
    pub(super) fn count_repair(
        &mut self,
        repair: Repair,
        is_legal: bool,
        numbers: usize,
        chooser: &mut Chooser,
    ) {
        self.mended = Score(self.mended.0 + 1, self.mended.1 + u64::from(is_legal));
        if is_legal {
            self.reward(repair, numbers, chooser);
        }
    }

    fn reward(&mut self, repair: Repair, numbers: usize, chooser: &mut Chooser) {
        if chooser.below(8) >= numbers {
            return;
        }
        if self.known.len() < MAX_HABITS {
            self.known.push(repair);
        } else {
            self.known[chooser.below(MAX_HABITS)] = repair;
        }
    }
}
