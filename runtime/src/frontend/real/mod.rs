//! Checking the real calls of an annotated function.
//!
//! The arguments of a real call are copied into values, and go through the engine as a source like any other. Only
//! then does the body run, on the caller's own arguments.

mod guard;
mod invariants;
mod sampling;
mod violation;

use std::ops::Range;
use std::time::Duration;

pub use guard::{CallGuard, ThreadState, guard_statics};
pub use invariants::{InvariantProbe, Invariants, report_broken};
pub use sampling::SharedState;
pub use violation::set_violation_handler;

use super::Check;
use crate::engine::{Counterexample, Given, Observer, Policy, Search, Stop, Vacuity};
use crate::report::{Failure, Topic};
use crate::value::{Case, Value};

/// A program is delayed by at most a second to shrink a violation.
const POLICY: Policy = Policy { shrink_time: Some(Duration::from_secs(1)), ..Policy::DEFAULT };

/// Remembers the text of the real call's arguments, before they are shrunk.
struct Unshrunk(Vec<String>);

impl Observer for Unshrunk {
    fn found(&mut self, found: &Counterexample) {
        self.0.clone_from(&found.evidence.source);
    }
}

/// How a call with these arguments violates a claim, if it does. `rounds` says which follow-ups to try.
fn find_violation(check: &Check<'_>, arguments: &[Value], rounds: Range<u64>) -> Option<Failure> {
    // The seed is fixed, so that a call gets the same verdict in each run.
    let mut runner = check.runner(0);
    runner.is_real = true;
    // Without overflow checks, a follow-up of a large number could wrap around unnoticed.
    let is_large = |value: &Value| matches!(value, Value::Int(n) if n.is_large());
    let may_wrap = runner.hints.narrow && !check.claim.steps.is_empty();
    if may_wrap && arguments.iter().any(|argument| argument.any(&is_large)) {
        return None;
    }
    let (mut search, mut unshrunk) = (Search::new(&runner, POLICY), Unshrunk(Vec::new()));
    search.tally.vacuity = Vacuity::DONE;
    let case = Case { arguments: arguments.to_vec(), operands: Vec::new() };
    search.run(&mut Given::new(case, rounds), &mut [&mut unshrunk], None);
    if !search.has_failed() {
        return None;
    }
    // A function with state does not make its program wrong. Its tests will say that it is flaky.
    let found = search.into_failures().pop().filter(|found| !matches!(found.stop, Stop::Flaky(_)))?;
    let topic = Topic::of(&runner);
    let mut failure = Failure::new(&topic, &found);
    failure.history = format!("found in the real call {}", topic.call(&unshrunk.0));
    Some(failure)
}
