//! `cargo morphcheck reach`: how near each case comes to one line.

use std::path::Path;

use super::trace::{Trace, listen};
use crate::engine::{Counterexample, Mode, Recipe, Runner, SHRINK_TIME, Stop, shrink};
use crate::report::Topic;

pub(super) struct Goal {
    /// For each block, how many branches lie between it and the line. The subcommand works that out.
    distances: Vec<u32>,
    /// The least that a case has come to, and at which block.
    pub(super) nearest: (u32, u32),
}

impl Goal {
    pub(super) fn read(path: &Path) -> Self {
        let bytes = std::fs::read(path).expect("the subcommand has written the goal");
        Self {
            distances: bytes.as_chunks().0.iter().map(|word| u32::from_ne_bytes(*word)).collect(),
            nearest: (u32::MAX, 0),
        }
    }

    /// Of equally near blocks, the later is the one at which the case turned away.
    pub(super) fn approach(&self, trace: &Trace) -> (u32, u32) {
        let blocks = trace.blocks.iter().rev().map(|&block| (self.distances[block as usize], block));
        blocks.min_by_key(|(distance, _)| *distance).unwrap_or((u32::MAX, 0))
    }

    /// The smallest test that gets as near as this case does.
    pub(super) fn test(&self, runner: &Runner<'_>, recipe: &Recipe) -> Option<String> {
        let near = |recipe: &Recipe| {
            Trace::take(|_| ());
            let mut trial = runner.run(recipe, Mode { tracer: Some(listen), ..Mode::FULL });
            (Trace::take(|trace| self.approach(trace)).0 <= self.nearest.0)
                .then(|| Counterexample::new(Stop::Rejected, &mut trial))
        };
        let smallest = shrink(near(recipe)?, SHRINK_TIME / 5, &mut |case| near(&Recipe::replay(case)));
        let statements = Topic::of(runner).statements(&smallest.evidence, false);
        Some(format!("#[test]\nfn reaches_the_line() {{\n    {statements}\n}}"))
    }
}
