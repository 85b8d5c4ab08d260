//! Checking the real calls of an annotated function.
//!
//! A real call is a source case like any other. Its arguments are copied into values, and from there it takes the
//! usual way through the pipeline, before the body runs on the caller's own arguments.

mod guard;
mod invariants;
mod sampling;
mod violation;

use std::time::Duration;

pub use guard::{Guard, Local, guard_statics};
pub use invariants::{Breaks, Invariants, broke};
pub use sampling::Site;
pub use violation::set_violation_handler;

use crate::classify::{Cause, Classifier, Fault, Verdict};
use crate::generate::{Generator, Given};
use crate::report::{Failure, Topic};
use crate::run::{Claim, Mode, Outcome, Progress, Property, Runner, Spec};
use crate::value::{Case, Value};

/// How long a program may be held up to shrink a violation.
const SHRINK_TIME: Duration = Duration::from_secs(1);

/// A real call that is being checked.
pub(crate) struct RealCall {
    arguments: Vec<Value>,
    /// Which follow-ups to try.
    rounds: std::ops::Range<u64>,
    /// A bit for each claim that need not be checked again.
    settled: u64,
    /// How many claims have been seen.
    claims: u32,
    /// The bit of each claim that was violated, and how.
    violations: Vec<(u64, Failure)>,
}

impl RealCall {
    pub(crate) fn check(&mut self, property: &dyn Property, spec: &Spec<'_>, claim: &Claim<'_>) {
        let bit = 1_u64.checked_shl(self.claims).unwrap_or(0);
        self.claims += 1;
        if self.settled & bit != 0 {
            return;
        }
        let runner = Runner::for_real_calls(property, spec, claim);
        // Without overflow checks, a follow-up of a large number could wrap around unnoticed.
        let is_large = |value: &Value| matches!(value, Value::Int(n) if n.is_large());
        if runner.hints.narrow
            && !claim.steps.is_empty()
            && self.arguments.iter().any(|argument| argument.any(&is_large))
        {
            return;
        }
        let classifier = Classifier::new(&runner);
        let Some(fault) = self.first_fault(&runner, &classifier) else { return };
        let topic = Topic::of(&runner);
        let footer = format!("found in the real call {}", topic.call(&fault.evidence.source));
        let fault = classifier.explained(classifier.shrink(fault, SHRINK_TIME));
        // A function with state is no wrong program; its tests will say that it is flaky.
        if !matches!(fault.cause, Cause::Flaky(_)) {
            self.violations.push((bit, Failure::new(&topic, &fault, 0, &footer)));
        }
    }

    fn first_fault(&self, runner: &Runner<'_>, classifier: &Classifier<'_>) -> Option<Fault> {
        let mut generator =
            Given::new(Case { arguments: self.arguments.clone(), operands: Vec::new() }, self.rounds.clone());
        while let Some(recipe) = generator.next() {
            let mut trial = runner.run(&recipe, Mode { unbounded: true, ..Mode::FAST }, Progress::DONE);
            if !trial.draws.used {
                generator.drew_nothing();
            }
            if !matches!(trial.outcome, Outcome::Held)
                && let Verdict::Fail(fault) = classifier.first_sight(&recipe, &mut trial)
            {
                return Some(*fault);
            }
        }
        None
    }
}
