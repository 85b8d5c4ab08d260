//! Choosing which failures are worth shrinking, and reporting them. Most functions panic on some misuse, again and again.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::costs::culprits;
use super::machine::Machine;
use super::messages::{Death, Mishap, News, Witness};
use super::program::{is_large, records, to_case};
use crate::engine::{Classifier, Counterexample, Mode, Observer, Runner, Stop, shrink};
use crate::support::stable_hash;
use crate::value::Case;

/// How many failures with one key are shrunk in any case, and how many more if they need fewer calls.
const FEW_SHRINKS: usize = 2;
const MAX_SHRINKS: usize = 6;
const SHRINK_TIME: Duration = Duration::from_millis(300);

pub(super) struct Failures<'a> {
    pub(super) machine: &'a Machine<'a>,
    pub(super) seed: u64,
    /// For each key: how many failures were shrunk, and the fewest calls that one needs.
    pub(super) known: RefCell<HashMap<u64, (usize, usize)>>,
    /// The key of the failure that is about to be shrunk.
    pub(super) key: Cell<u64>,
}

impl Failures<'_> {
    pub(super) fn note(&self, key: u64, calls: usize) {
        let mut known = self.known.borrow_mut();
        let (shrinks, fewest) = known.entry(key).or_insert((0, calls));
        (*shrinks, *fewest) = (*shrinks + 1, calls.min(*fewest));
    }

    /// Whether the case that has just failed at this place may show more than those before it did.
    pub(super) fn is_wanted(&self, case: &Case, place: &str) -> bool {
        let trail = self.machine.trail.borrow();
        let needed = trail.leading_to(trail.0.len() - 1);
        let footprints = || needed.iter().map(|&at| &trail.0[at]);
        // Each of these makes a failure count for less, so one without it is another find.
        let is_trusting = footprints().any(|call| self.machine.mission.calls[call.made.call].is_trusting);
        let is_large = footprints().any(|call| is_large(&records(case)[call.position]));
        self.key.set(stable_hash(u64::from(is_trusting) * 2 + u64::from(is_large), place));
        self.known.borrow().get(&self.key.get()).is_none_or(|&(shrinks, fewest)| {
            shrinks < FEW_SHRINKS || (shrinks < MAX_SHRINKS && needed.len() < fewest)
        })
    }

    /// Runs a case, and reports it if it fails.
    fn report(&self, runner: &Runner<'_>, case: &Case, is_shrunk: bool) {
        runner.replay(case, Mode::FULL);
        if let Some(mishap) = self.machine.mishap.take() {
            News::Found(self.machine.witness(mishap, is_shrunk)).send();
        }
    }

    /// Reports the case on which a worker died, without its last call being made or the calls that this did not need.
    /// Returns that case, if it is worth shrinking.
    pub(super) fn describe(&self, runner: &Runner<'_>, death: &Death) -> Option<Case> {
        let up_to = |case: &Case, calls| runner.replay(case, Mode { stop_call: Some(calls), ..Mode::FULL });
        let whole = to_case(self.machine.parse(&death.case)?);
        up_to(&whole, death.calls).was_cut_short().then_some(())?;
        let trail = self.machine.trail.take();
        let program = trail.program(&whole, &trail.leading_to(trail.0.len() - 1));
        let ((calls, is_large), length) = (culprits(&program), program.len() as u64);
        if !death.was_shrinking {
            News::Deadly(calls, is_large).send();
        }
        let case = to_case(program);
        up_to(&case, length).was_cut_short().then_some(())?;
        News::Found(self.machine.witness(death.mishap.clone(), false)).send();
        (!is_large).then_some(case)
    }

    /// Runs simpler forms of a deadly case. The first that is deadly too ends this worker, and the next goes on from there.
    /// If none is, the case is reported as shrunk.
    pub(super) fn shrink_deadly(&self, runner: &Runner<'_>, case: Case, mishap: &Mishap) {
        let (witness, mut deadly) =
            (self.machine.witness(mishap.clone(), true), Counterexample::without_input(Stop::Rejected));
        deadly.evidence.case = case;
        let started = Instant::now();
        shrink(deadly, SHRINK_TIME, &mut |case| {
            runner.replay(case, Mode::FAST);
            None
        });
        News::Found(Witness { is_shrunk: started.elapsed() < SHRINK_TIME, ..witness }).send();
    }
}

impl Observer for &Failures<'_> {
    fn failed(&mut self, failure: &Counterexample, classifier: &Classifier<'_>) {
        // A simpler case may hang or crash, so the failure is first reported as it is.
        if !self.known.borrow().contains_key(&self.key.get()) {
            self.report(classifier.runner, &failure.evidence.case, false);
        }
        let started = Instant::now();
        let shrunk = shrink(failure.clone(), SHRINK_TIME, &mut |case| classifier.fails_like(case, failure));
        let calls = records(&shrunk.evidence.case).len();
        self.note(self.key.get(), calls);
        News::Shrunk(self.seed, self.key.get(), calls).send();
        self.report(classifier.runner, &shrunk.evidence.case, started.elapsed() < SHRINK_TIME);
    }
}
