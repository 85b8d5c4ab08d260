//! `cargo morphcheck reach`: how near each case comes to one line.

use std::path::Path;

use super::trace::{Trace, listen};
use crate::engine::{Counterexample, Mode, Recipe, Runner, SHRINK_TIME, Stop, shrink};
use crate::report::Topic;

pub(super) struct Goal {
    /// For each block, how many branches lie between it and the line. The subcommand works that out.
    distances: Vec<u32>,
    /// The least distance that any case has reached, and the block that has it.
    pub(super) nearest: (u32, u32),
    /// The case that reached it.
    recipe: Option<Recipe>,
}

impl Goal {
    pub(super) fn read(path: &Path) -> Self {
        let bytes = std::fs::read(path).expect("the subcommand has written the goal");
        let distances = bytes.as_chunks().0.iter().map(|word| u32::from_ne_bytes(*word)).collect();
        Self { distances, nearest: (u32::MAX, 0), recipe: None }
    }

    /// Returns the case's distance from the line, and remembers the case if it is the nearest so far.
    pub(super) fn measure(&mut self, trace: &Trace, recipe: &Recipe) -> u32 {
        let approach = self.approach(trace);
        if approach.0 < self.nearest.0 {
            (self.nearest, self.recipe) = (approach, Some(recipe.clone()));
        }
        approach.0
    }

    /// The least distance in a trace, and the last block that has it, which is where the case turned away.
    fn approach(&self, trace: &Trace) -> (u32, u32) {
        let blocks = trace.blocks.iter().rev().map(|&block| (self.distances[block as usize], block));
        blocks.min_by_key(|(distance, _)| *distance).unwrap_or((u32::MAX, 0))
    }

    /// The smallest test that gets as near as any case did.
    pub(super) fn test(&self, runner: &Runner<'_>) -> Option<String> {
        let near = |recipe: &Recipe| {
            Trace::take(|_| ());
            let mut trial = runner.run(recipe, Mode { tracer: Some(listen), ..Mode::FULL });
            (Trace::take(|trace| self.approach(trace)).0 <= self.nearest.0)
                .then(|| Counterexample::new(Stop::Rejected, &mut trial))
        };
        let first = near(self.recipe.as_ref()?)?;
        let smallest = shrink(first, SHRINK_TIME / 5, &mut |case| near(&Recipe::replay(case)));
        let statements = Topic::of(runner).statements(&smallest.evidence, false);
        Some(format!("#[test]\nfn reaches_the_line() {{\n    {statements}\n}}"))
    }
}
