//! Shrinking a strategy's values through the strategy.

use super::{Path, Shrinker};
use crate::value::{StrategySeed, Value};

/// Each try builds the value anew from all moves so far, so their number is limited.
const MAX_MOVES: usize = 4000;

fn origin(node: &Value) -> Option<&StrategySeed> {
    if let Value::Sample(sample) = node { sample.origin.as_ref() } else { None }
}

impl Shrinker<'_> {
    pub(super) fn simplify_samples(&mut self) {
        for path in self.best.paths(&|node| origin(node).is_some()) {
            let Some(sample) = self.best.at(&path) else { continue };
            // A failure may need equal values to stay equal.
            let seed = |node: &Value| origin(node).map(|origin| origin.seed);
            let equals = self.best.paths(&|node| seed(node) == seed(sample) && node == sample);
            if equals.len() > 1 && equals[0] == path {
                self.simplify_together(&equals);
            }
            self.simplify_together(&[path]);
        }
    }

    fn simplify_together(&mut self, paths: &[Path]) {
        let Some(StrategySeed { seed, mut moves, .. }) = self.best.at(&paths[0]).and_then(origin).cloned()
        else {
            return;
        };
        // proptest's protocol: simplify after a failure, and go part of the way back after a pass.
        let mut failed = true;
        while moves.len() < MAX_MOVES && !self.is_late() {
            moves.push(failed);
            let origin = StrategySeed::new(seed, moves.clone());
            let mut candidate = self.best.clone();
            for path in paths {
                let Some(Value::Sample(sample)) = candidate.at_mut(path) else { return };
                sample.origin = Some(origin.clone());
            }
            let failure = self.run(&candidate);
            if origin.refused.get() {
                break;
            }
            failed = failure.is_some();
            if let Some(failure) = failure {
                self.keep(failure.evidence.case.to_root(), failure);
            }
        }
    }
}
