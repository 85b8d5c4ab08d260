//! Making a failing case as simple as it can be.
//!
//! Passes propose changes to the case's values, and one is kept if the case is then simpler and still fails in
//! the same way. That goes on until no pass finds anything. Nothing here depends on how the case was made.

mod lists;
mod samples;
mod scalars;
#[cfg(test)]
mod tests;
mod together;
mod trees;

use std::cmp::Ordering;
use std::time::{Duration, Instant};

use super::Counterexample;
use super::mutate::names_a_real_host;
use crate::value::{Case, Value};

/// How long a failure may take to shrink.
pub(crate) const SHRINK_TIME: Duration = Duration::from_secs(10);
/// How long to shrink a failure that is unlikely to be reported.
pub(crate) const QUICK_SHRINK_TIME: Duration = Duration::from_millis(200);

/// The child indices that lead from the root to a node. The root holds the arguments and the operands.
type Path = Vec<usize>;

/// Runs a case, and returns its failure if it fails in the same way as the one being shrunk.
type Rerun<'a> = dyn FnMut(&Case) -> Option<Counterexample> + 'a;

struct Shrinker<'a> {
    /// The simplest failing case so far, as one tree.
    best: Value,
    failure: Counterexample,
    rerun: &'a mut Rerun<'a>,
    deadline: Instant,
    /// How many changes were kept.
    kept: usize,
    /// Deleting a few characters can turn a reserved host into a real one, which the code under test might then call.
    avoids_real_hosts: bool,
}

pub(crate) fn shrink(failure: Counterexample, limit: Duration, rerun: &mut Rerun<'_>) -> Counterexample {
    let (best, deadline) = (failure.evidence.case.to_root(), Instant::now() + limit);
    let avoids_real_hosts = !names_a_real_host(&best);
    let mut shrinker = Shrinker { best, failure, rerun, deadline, kept: 0, avoids_real_hosts };
    shrinker.simplify_samples();
    if shrinker.failure.overflow().is_some() {
        // Many small numbers that overflow together shrink fastest when a few large ones replace them.
        shrinker.delete_elements();
        shrinker.concentrate();
        shrinker.merge_numbers();
    }
    // The slower passes run only when the faster ones have nothing left to find.
    let tiers: [&[fn(&mut Shrinker<'_>)]; 4] = [
        &[|s| s.lift_subtrees(), |s| s.delete_elements()],
        &[|s| s.zero_runs(), |s| s.lower_equal_scalars(), |s| s.lower_scalars(), |s| s.lower_variants()],
        &[|s| s.merge_lists(), |s| s.reorder(), |s| s.delete_and_adjust(), |s| s.shift_numbers()],
        &[|s| s.trade_pairs(), |s| s.merge_numbers(), |s| s.redraw_variants(), |s| s.try_all_small()],
    ];
    for round in 1_u32.. {
        let before = shrinker.kept;
        for passes in tiers {
            passes.iter().for_each(|pass| pass(&mut shrinker));
            // Every fourth round runs all passes: two numbers that must stay close can creep down for ever.
            if (shrinker.kept > before && round % 4 != 0) || shrinker.is_late() {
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

pub(super) fn is_simpler(a: &Case, b: &Case) -> bool {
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
    fn run(&mut self, candidate: &Value) -> Option<Counterexample> {
        if self.avoids_real_hosts && names_a_real_host(candidate) {
            return None;
        }
        (self.rerun)(&Case::from_root(candidate))
    }

    fn keep(&mut self, best: Value, failure: Counterexample) {
        (self.best, self.failure) = (best, failure);
        self.kept += 1;
    }

    /// Tries the best case with an edit, and returns whether that was kept. `edit` gives `None` if it does not apply.
    fn attempt(&mut self, edit: &mut dyn FnMut(&mut Value) -> Option<()>) -> bool {
        if self.is_late() {
            return false;
        }
        let mut candidate = self.best.clone();
        if edit(&mut candidate).is_none() || simplicity(&candidate, &self.best).is_ge() {
            return false;
        }
        let Some(failure) = self.run(&candidate) else { return false };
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

    /// Tries the best case with the node at each of `paths` changed.
    fn change_all(
        &mut self,
        paths: &[impl AsRef<[usize]>],
        change: &dyn Fn(&Value) -> Option<Value>,
    ) -> bool {
        self.attempt(&mut |root| {
            for path in paths {
                let node = root.at_mut(path.as_ref())?;
                *node = change(node)?;
            }
            Some(())
        })
    }

    /// Finds by bisection a large `n` up to `limit` that `works`, given that 0 does.
    fn bisect(&mut self, limit: u128, works: &mut dyn FnMut(&mut Self, u128) -> bool) -> u128 {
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
