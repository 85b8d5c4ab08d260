//! Shrinking a strategy's values through the strategy.

use super::Shrinker;
use crate::value::{StrategySeed, Value};

/// Each try builds the value anew from all moves so far, so their number is limited.
const MAX_MOVES: usize = 4000;

impl Shrinker<'_> {
    pub(super) fn simplify_samples(&mut self) {
        for path in self.best.paths(&|node| matches!(node, Value::Sample(_))) {
            let Some(Value::Sample(sample)) = self.best.at(&path) else { continue };
            let Some(StrategySeed { seed, mut moves, .. }) = sample.origin.clone() else { continue };
            // proptest's protocol: simplify after a failure, and go part of the way back after a pass.
            let mut failed = true;
            while moves.len() < MAX_MOVES && !self.is_late() {
                moves.push(failed);
                let origin = StrategySeed::new(seed, moves.clone());
                let mut candidate = self.best.clone();
                let Some(Value::Sample(sample)) = candidate.at_mut(&path) else { break };
                sample.origin = Some(origin.clone());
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
}
