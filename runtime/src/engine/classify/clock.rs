//! Keeping the runs that only explain a case within a time limit, whatever one of them costs.

use std::cell::Cell;
use std::time::{Duration, Instant};

use super::Classifier;
use crate::engine::{Mode, Stop, Trial};
use crate::value::Case;

#[derive(Default)]
pub(super) struct Clock {
    deadline: Cell<Option<Instant>>,
    /// Whether a run was left out, as the deadline had passed.
    was_late: Cell<bool>,
    /// Set while a slow case shrinks. A wide gap between floats then counts as a failure without being measured.
    pub(super) is_hasty: Cell<bool>,
}

impl Classifier<'_> {
    /// Does `work` within this time, or within what is left of an earlier limit. Also returns whether it was cut short.
    pub(super) fn within<T>(&self, limit: Duration, work: &mut dyn FnMut() -> T) -> (T, bool) {
        let (earlier, own) = (self.clock.deadline.get(), Instant::now() + limit);
        self.clock.deadline.set(Some(earlier.map_or(own, |earlier| earlier.min(own))));
        self.clock.was_late.set(false);
        let result = work();
        self.clock.deadline.set(earlier);
        (result, self.clock.was_late.get())
    }

    /// Runs the case, or skips it if there is no time left.
    pub(super) fn replay(&self, case: &Case, mode: Mode) -> Trial {
        if self.clock.deadline.get().is_none_or(|deadline| Instant::now() < deadline) {
            return self.runner.replay(case, mode);
        }
        self.clock.was_late.set(true);
        let mut trial = self.runner.new_trial();
        trial.stop = Some(Stop::skip("there was no time left"));
        trial
    }
}
