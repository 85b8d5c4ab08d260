//! Keeping a function that is slow, or that ends its worker, from using up the search.

use std::time::{Duration, Instant};

use super::program::{Statement, make_small};

/// What the end of a worker is charged at: enough that a function causes only a few.
const DEATH: Duration = Duration::from_secs(3);
/// A call may waste this much at the start, and then this share of the search.
const CREDIT: Duration = Duration::from_millis(200);
const SHARE: u32 = 10;
/// Its large numbers may waste only this share.
const LARGE_SHARE: u32 = 200;

#[derive(Clone, Copy, Default)]
struct Wasted {
    plainly: Duration,
    by_large_numbers: Duration,
    is_refused: bool,
}

pub(super) struct Costs {
    calls: Vec<Wasted>,
    started: Instant,
    /// How long the search had run before this worker, and how long it had when the clock was last read.
    before: Duration,
    spent: Duration,
}

/// Whom to blame if the last statement is too slow: those with large numbers, if there are any, and otherwise itself.
pub(super) fn culprits(program: &[Statement]) -> (Vec<usize>, bool) {
    let large =
        program.iter().filter(|statement| statement.is_large()).map(|large| large.call).collect::<Vec<_>>();
    match program.last() {
        Some(last) if last.is_large() || large.is_empty() => (vec![last.call], last.is_large()),
        _ => (large, true),
    }
}

impl Costs {
    pub(super) fn new(calls: usize, before: Duration) -> Self {
        Self { calls: vec![Wasted::default(); calls], started: Instant::now(), before, spent: before }
    }

    pub(super) fn read_clock(&mut self) {
        self.spent = self.before + self.started.elapsed();
    }

    /// Charges the [`culprits`] with this time, or with a death.
    pub(super) fn charge(&mut self, calls: &[usize], is_large: bool, time: Option<Duration>) {
        for &call in calls {
            let Wasted { plainly, by_large_numbers, .. } = &mut self.calls[call];
            *if is_large { by_large_numbers } else { plainly } += time.unwrap_or(DEATH);
        }
    }

    /// Returns whether that is news.
    pub(super) fn refuse(&mut self, call: usize) -> bool {
        !std::mem::replace(&mut self.calls[call].is_refused, true)
    }

    /// Whether the call is to get no new arguments for now.
    pub(super) fn is_resting(&self, call: usize) -> bool {
        self.calls[call].is_refused || self.calls[call].plainly > CREDIT + self.spent / SHARE
    }

    /// Takes the large numbers from the calls that cannot afford them.
    pub(super) fn limit(&self, program: &mut [Statement]) {
        let allowance = CREDIT + self.spent / LARGE_SHARE;
        for statement in
            program.iter_mut().filter(|statement| self.calls[statement.call].by_large_numbers > allowance)
        {
            statement.values.iter_mut().for_each(make_small);
        }
    }
}
