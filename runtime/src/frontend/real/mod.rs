//! Checking the real calls of an annotated function.
//!
//! A real call is a source case like any other. Its arguments are copied into values, and from there it takes the
//! usual way through the pipeline, before the body runs on the caller's own arguments.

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
use crate::engine::{Counterexample, Given, Observer, Policy, Progress, Search, Stop};
use crate::report::{Failure, Topic};
use crate::value::{Case, Value};

/// A program is held up for at most a second to shrink a violation.
const POLICY: Policy = Policy { shrink_time: Some(Duration::from_secs(1)), ..Policy::DEFAULT };

/// Remembers the arguments of the real call as text, from before they were shrunk.
struct Unshrunk(Vec<String>);

impl Observer for Unshrunk {
    fn found(&mut self, failure: &Counterexample) {
        self.0.clone_from(&failure.evidence.source);
    }
}

/// How a call with these arguments violates a claim, if it does. `rounds` says which follow-ups to try.
fn find_violation(check: &Check<'_>, arguments: &[Value], rounds: Range<u64>) -> Option<Failure> {
    // The seed is fixed, so that a call gets the same verdict in each run.
    let mut runner = check.runner(0);
    runner.is_real = true;
    // Without overflow checks, a follow-up of a large number could wrap around unnoticed.
    let is_large = |value: &Value| matches!(value, Value::Int(n) if n.is_large());
    if runner.hints.narrow
        && !check.claim.steps.is_empty()
        && arguments.iter().any(|argument| argument.any(&is_large))
    {
        return None;
    }
    let (mut search, mut unshrunk) = (Search::new(&runner, POLICY), Unshrunk(Vec::new()));
    search.tally.progress = Progress::DONE;
    let case = Case { arguments: arguments.to_vec(), operands: Vec::new() };
    search.run(&mut Given::new(case, rounds), &mut [&mut unshrunk], None);
    // A function with state does not make its program wrong. Its tests will say that it is flaky.
    let found = search.into_failures().pop().filter(|found| !matches!(found.stop, Stop::Flaky(_)))?;
    let topic = Topic::of(&runner);
    let mut failure = Failure::new(&topic, &found);
    failure.history = format!("found in the real call {}", topic.call(&unshrunk.0));
    Some(failure)
}
