//! Random cases, and now and then a follow-up that passed.

use std::rc::Rc;

use super::{Generator, Recipe};
use crate::draw::Choices;
use crate::engine::{Mode, Trial, USUAL_CASES, Verdict};
use crate::value::{Case, Value};

/// One case in this many starts a chain of follow-ups: at first, and once the usual cases have run. A chain costs as much as
/// dozens of cheap cases. Both are powers of two.
const CHAIN_EVERY: [u64; 2] = [64, 512];
/// How many follow-ups in a row may serve as sources.
const MAX_CHAIN: u32 = 2;

pub(crate) struct Random {
    index: u64,
    /// Whether follow-ups become sources. They must not if they may have left a domain.
    chains: bool,
    depth: u32,
    pending: Option<Rc<Case>>,
}

impl Random {
    pub(crate) fn new(chains: bool) -> Self {
        Self { index: 0, chains, depth: 0, pending: None }
    }
}

impl Generator for Random {
    #[inline(always)]
    fn next(&mut self, mode: &mut Mode) -> Option<Recipe> {
        let given = self.pending.take();
        self.depth = if given.is_some() { self.depth + 1 } else { 0 };
        self.index += 1;
        let every = CHAIN_EVERY[(self.index > 2 * USUAL_CASES) as usize];
        mode.follow_up =
            self.chains && self.depth < MAX_CHAIN && (self.depth > 0 || self.index & (every - 1) == 0);
        Some(Recipe { given, choices: Choices::Random(self.index) })
    }

    fn origin(&self) -> &'static str {
        if self.depth > 0 { "follow-up" } else { "random" }
    }

    #[inline(always)]
    fn feedback(&mut self, _: Recipe, trial: &mut Trial, verdict: &Verdict) {
        if !trial.mode.follow_up || !matches!(verdict, Verdict::Pass) {
            return;
        }
        let Some(arguments) = trial.evidence().follow_up_values.take() else { return };
        // Repeated steps must not carry numbers past what default draws promise.
        let is_too_large = |value: &Value| match value {
            Value::Int(n) => n.is_large() || n.value < n.min || n.value > n.max,
            Value::Float(x) => x.value != 0.0 && !(1e-3..=1e4).contains(&x.value.abs()),
            _ => false,
        };
        if !arguments.iter().any(|argument| argument.any(&is_too_large)) {
            self.pending = Some(Rc::new(Case::of(arguments)));
        }
    }
}
