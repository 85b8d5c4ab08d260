//! Passing an output back as an argument.

use super::super::Recipe;
use crate::engine::{Limit, Mode, Runner};
use crate::value::Value;

/// An argument gets no more outputs after this many in a row that it could not take.
const MAX_MISSES: u8 = 6;
/// How many outputs with several parts must come out twice alike before any is used. After four times as many, no
/// output is checked.
const PROBATION: u8 = 4;
const SEVERAL_PARTS: usize = 10;

/// The output is read from its `Debug` text, so it fits any argument that would print in the same way.
#[derive(Default)]
pub(super) struct Outputs {
    turn: usize,
    misses: Vec<u8>,
    steady: u8,
    /// Whether an output has differed between two calls, as one in hash order does. The seed would not fix such an input.
    is_unsteady: bool,
}

impl Outputs {
    /// The `arguments` that gave this output, with the output in place of one of them.
    pub(super) fn pass_back(
        &mut self,
        runner: &Runner<'_>,
        recipe: &Recipe,
        arguments: &[Value],
        text: &str,
    ) -> Option<Vec<Value>> {
        self.misses.resize(arguments.len(), 0);
        self.turn = (self.turn + 1).checked_rem(arguments.len())?;
        let (at, limit) = (self.turn, runner.spec.arguments[self.turn].limit);
        if self.is_unsteady || limit == Limit::Redrawn || self.misses[at] >= MAX_MISSES {
            return None;
        }
        self.misses[at] += 1;
        let mut changed = arguments.to_vec();
        changed[at] = Value::parse(text)?.unwrapped()?.clone();
        let changed = super::as_drawn(runner, changed, Mode::ONLY_DRAW)?;
        // Only a strategy knows whether a value is one of its own.
        if changed[at].any(&|node| matches!(node, Value::Sample(sample) if sample.origin.is_none())) {
            return None;
        }
        self.misses[at] = 0;
        if changed[at].is_scalar() {
            self.steady = self.steady.max(PROBATION);
        }
        if self.steady >= 4 * PROBATION {
            return Some(changed);
        }
        let again = runner.run(recipe, Mode { reads_output: true, ..Mode::FAST });
        self.is_unsteady = again.notes.output.as_deref() != Some(text);
        self.steady = self.steady.saturating_add(u8::from(text.len() >= SEVERAL_PARTS));
        (!self.is_unsteady && self.steady >= PROBATION).then_some(changed)
    }
}
