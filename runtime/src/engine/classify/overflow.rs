//! The overflow rule: a source that overflows is a failure, unless that takes large default draws.

use crate::engine::{
    Counterexample, Excuse, Mode, Overflow, Phase, QUICK_SHRINK_TIME, SHRINK_TIME, Search, Stop, shrink,
};
use crate::support::Panic;
use crate::value::Value;

/// How many overflows at one place are shrunk, to see whether they need large numbers.
const MAX_SHRINKS: usize = 3;

pub(crate) fn is_source_overflow(panic: &Panic, phase: Phase) -> bool {
    matches!(phase, Phase::Source | Phase::Invariant(_) | Phase::Law(_)) && panic.is_overflow()
}

impl Counterexample {
    /// The panic, if the source overflowed.
    pub(in crate::engine) fn overflow(&self) -> Option<&Panic> {
        match &self.stop {
            Stop::Panic(panic) if is_source_overflow(panic, self.phase) => Some(panic),
            _ => None,
        }
    }

    /// Whether an argument holds a default draw beyond the square root of its type's limit, over `divisor`.
    fn exceeds_root(&self, divisor: u128) -> bool {
        let large = |value: &Value| matches!(value, Value::Int(n) if n.exceeds_root(divisor));
        self.evidence.case.arguments.iter().any(|argument| argument.any(&large))
    }
}

impl Search<'_> {
    /// The failure, unless it is overflow that needs large default draws. The first such overflow earns a warning.
    pub(crate) fn unless_large_overflow(&mut self, failure: Counterexample) -> Option<Counterexample> {
        let (classifier, rule) = (&self.classifier, self.runner.spec.options.overflow);
        let is_certain = rule == Overflow::Fail || self.failures.iter().any(|(old, _)| old.is_like(&failure));
        let Some(panic) = failure.overflow().filter(|_| !is_certain) else { return Some(failure) };
        let place = panic.location.clone();
        // Large draws overflow often, so at a known place only small draws are looked into.
        let known = self.overflow_places.iter().filter(|known| **known == place).count();
        let has_shrunk_enough = known >= MAX_SHRINKS && !self.policy.shrinks_every_overflow;
        if (known > 0 && failure.exceeds_root(1)) || has_shrunk_enough {
            return None;
        }
        // A passing test should not take seconds. If this stops too early, small draws will meet the overflow too.
        let mut shrunk = classifier.shrink(failure, QUICK_SHRINK_TIME);
        if !shrunk.exceeds_root(1) {
            shrunk = classifier.shrink(shrunk, SHRINK_TIME);
        }
        let mut large = shrunk.clone();
        if !large.exceeds_root(1) && large.exceeds_root(2) {
            // A sum of squares overflows in its `+` just short of where it would in its `*`, so any place will do.
            large = shrink(large, SHRINK_TIME, &mut |case| {
                classifier.replayed_failure(case, Mode::FULL).filter(|found| found.overflow().is_some())
            });
        }
        if large.overflow().is_none() || !large.exceeds_root(1) {
            return Some(shrunk);
        }
        if rule == Overflow::Warn && self.overflow_places.is_empty() {
            self.excuses.push(Excuse::Overflow(Box::new(large)));
        }
        self.overflow_places.push(place);
        None
    }
}
