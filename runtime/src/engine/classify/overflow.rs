//! The overflow rule: a source that overflows is a failure, unless that takes large default draws.

use super::{Classifier, Verdict};
use crate::engine::{Counterexample, Mode, Phase, QUICK_SHRINK_TIME, SHRINK_TIME, Stop, shrink};
use crate::support::Panic;
use crate::value::{Case, Value};

/// How many overflows at one place are shrunk, to see whether they need large numbers.
const SHRINKS: usize = 3;

/// Whether the panic is overflow of the source.
pub(crate) fn is_source_overflow(panic: &Panic, phase: Phase) -> bool {
    matches!(phase, Phase::Source | Phase::Invariant(_) | Phase::Law(_)) && panic.is_overflow()
}

impl Counterexample {
    /// The panic, if the source overflowed.
    pub(crate) fn overflow(&self) -> Option<&Panic> {
        match &self.stop {
            Stop::Panic(panic) if is_source_overflow(panic, self.phase) => Some(panic),
            _ => None,
        }
    }

    /// Whether an argument holds a default draw beyond the square root of its type's limit.
    pub(crate) fn has_large_draw(&self) -> bool {
        self.exceeds_root(1)
    }

    fn exceeds_root(&self, divisor: u128) -> bool {
        let large = |value: &Value| matches!(value, Value::Int(n) if n.exceeds_root(divisor));
        self.evidence.case.arguments.iter().any(|argument| argument.any(&large))
    }
}

/// The overflows that one test has excused.
#[derive(Default)]
pub(crate) struct Overflows {
    places: Vec<Option<String>>,
    /// The first, shrunk, until it is warned of.
    pub(crate) first: Option<Counterexample>,
}

impl Overflows {
    /// The failure, unless it is overflow that needs large default draws.
    pub(crate) fn unless_large(
        &mut self,
        failure: Counterexample,
        classifier: &Classifier<'_>,
        shrinks_all: bool,
    ) -> Option<Counterexample> {
        let Some(place) = failure.overflow().map(|panic| panic.location.clone()) else {
            return Some(failure);
        };
        // Large draws overflow often, so only small ones earn another look.
        let known = self.places.iter().filter(|known| **known == place).count();
        if (known > 0 && failure.has_large_draw()) || (known >= SHRINKS && !shrinks_all) {
            return None;
        }
        // A passing test should not take seconds. If this is too hasty, small draws will meet the overflow too.
        let mut shrunk = classifier.shrink(failure, QUICK_SHRINK_TIME);
        if !shrunk.has_large_draw() {
            shrunk = classifier.shrink(shrunk, SHRINK_TIME);
        }
        let mut large = shrunk.clone();
        if !large.has_large_draw() && large.exceeds_root(2) {
            // A sum of squares overflows in its `+` just short of where it would in its `*`.
            large = shrink(large, SHRINK_TIME, &mut |case| classifier.overflowing(case));
        }
        if large.overflow().is_none() || !large.has_large_draw() {
            return Some(shrunk);
        }
        self.first = self.places.is_empty().then_some(large);
        self.places.push(place);
        None
    }
}

impl Classifier<'_> {
    /// How `case` fails, if its source overflows anywhere.
    fn overflowing(&self, case: &Case) -> Option<Counterexample> {
        let Verdict::Fail(found) = self.judge(&mut self.runner.replay(case, Mode::FULL)) else { return None };
        found.overflow().is_some().then_some(*found)
    }
}
