//! Making a failing case as simple as it can be.
//!
//! Passes propose changes to the case's values, and one is kept if the case is then simpler and still fails in
//! the same way. That goes on until no pass finds anything. Nothing here depends on how the case was made.

mod lists;
mod samples;
mod scalars;
mod together;
mod trees;

use std::cmp::Ordering;
use std::time::{Duration, Instant};

use super::Counterexample;
use crate::value::{Case, Value};

/// How long a failure may take to shrink.
pub(crate) const SHRINK_TIME: Duration = Duration::from_secs(10);
/// How long a case may take that is unlikely to be reported.
pub(crate) const QUICK_SHRINK_TIME: Duration = Duration::from_millis(200);

/// The child indices that lead from the root to a node. The root holds the arguments and the operands.
type Path = Vec<usize>;

struct Shrinker<'a> {
    best: Value,
    failure: Counterexample,
    test: &'a mut dyn FnMut(&Case) -> Option<Counterexample>,
    deadline: Instant,
    /// How many changes were kept.
    kept: usize,
}

/// `test` says how a case fails, if it does so in the same way.
pub(crate) fn shrink(
    failure: Counterexample,
    limit: Duration,
    test: &mut dyn FnMut(&Case) -> Option<Counterexample>,
) -> Counterexample {
    let mut shrinker = Shrinker {
        best: failure.evidence.case.to_root(),
        failure,
        test,
        deadline: Instant::now() + limit,
        kept: 0,
    };
    shrinker.simplify_samples();
    if shrinker.failure.overflow().is_some() {
        // Many small numbers that overflow together are soonest replaced by a few large ones.
        shrinker.delete_elements();
        shrinker.concentrate();
        shrinker.merge_numbers();
    }
    // The dearer passes get their turn only when the cheaper ones have nothing left to find.
    let tiers: [&[fn(&mut Shrinker<'_>)]; 4] = [
        &[|r| r.lift_subtrees(), |r| r.delete_elements()],
        &[|r| r.zero_runs(), |r| r.lower_equal_scalars(), |r| r.lower_scalars(), |r| r.lower_variants()],
        &[|r| r.merge_lists(), |r| r.reorder(), |r| r.delete_and_adjust(), |r| r.shift_numbers()],
        &[|r| r.trade_pairs(), |r| r.merge_numbers(), |r| r.redraw_variants(), |r| r.try_all_small()],
    ];
    for round in 1_u32.. {
        let before = shrinker.kept;
        for passes in tiers {
            for pass in passes {
                pass(&mut shrinker);
            }
            // Now and then they get it anyway: two numbers that must stay close can creep down for ever.
            if shrinker.kept > before && round % 4 != 0 {
                break;
            }
        }
        if shrinker.kept == before || shrinker.is_late() {
            break;
        }
    }
    shrinker.simplify_samples();
    shrinker.failure
}

pub(crate) fn is_simpler(a: &Case, b: &Case) -> bool {
    simplicity(&a.to_root(), &b.to_root()).is_lt()
}

/// Arguments count before operands.
fn simplicity(a: &Value, b: &Value) -> Ordering {
    let (a, b) = (a.children(), b.children());
    a[0].simplicity(&b[0]).then_with(|| a[1].simplicity(&b[1]))
}

impl Shrinker<'_> {
    fn is_late(&self) -> bool {
        Instant::now() >= self.deadline
    }

    /// Runs a candidate. The failure holds the case as it really ran, which may differ: a set drops duplicates.
    fn run(&mut self, candidate: Value) -> Option<Counterexample> {
        let Value::Tuple(parts) = candidate else { return None };
        let Ok([Value::Tuple(arguments), Value::Tuple(operands)]) = <[Value; 2]>::try_from(parts) else {
            return None;
        };
        (self.test)(&Case { arguments, operands })
    }

    fn keep(&mut self, best: Value, failure: Counterexample) {
        (self.best, self.failure) = (best, failure);
        self.kept += 1;
    }

    /// Tries the best case with an edit, which returns `None` where it does not apply.
    fn attempt(&mut self, edit: &mut dyn FnMut(&mut Value) -> Option<()>) -> bool {
        if self.is_late() {
            return false;
        }
        let mut candidate = self.best.clone();
        if edit(&mut candidate).is_none() || simplicity(&candidate, &self.best).is_ge() {
            return false;
        }
        let Some(failure) = self.run(candidate) else { return false };
        let ran = failure.evidence.case.to_root();
        let simpler = simplicity(&ran, &self.best).is_lt();
        if simpler {
            self.keep(ran, failure);
        }
        simpler
    }

    /// Tries the best case with these nodes replaced.
    fn replace(&mut self, changes: &[(&[usize], Value)]) -> bool {
        self.attempt(&mut |root| {
            changes.iter().try_for_each(|(path, value)| root.at_mut(path).map(|node| *node = value.clone()))
        })
    }

    /// Finds a large `n` up to `limit` that `works`, given that 0 does. Each success is kept on the way.
    fn search(&mut self, limit: u128, works: &mut dyn FnMut(&mut Self, u128) -> bool) -> u128 {
        if limit == 0 || works(self, limit) {
            return limit;
        }
        if limit == 1 || !works(self, 1) {
            return 0;
        }
        let (mut low, mut high) = (1, limit);
        while high - low > 1 {
            let middle = low + (high - low) / 2;
            if works(self, middle) { low = middle } else { high = middle }
        }
        low
    }
}
