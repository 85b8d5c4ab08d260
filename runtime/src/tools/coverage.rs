//! Telling `cargo morphcheck locate` and `order` where each case begins and ends.
//!
//! Their build links a recorder into the test.
#![allow(unsafe_code)]

use std::ffi::c_void;

use super::probes::ProbeFunction;
use crate::engine::{Classifier, Counterexample, Mode, Observer, QUICK_SHRINK_TIME, Until};
use crate::frontend::TestRun;

/// How many failing cases are also recorded after shrinking. A shrunk case runs little code that is unrelated to the bug.
const MAX_SHRUNK: usize = 5;

/// What the recorder is told. It keeps what ran between `Begin` and `End` only if a verdict follows.
#[derive(Clone, Copy)]
enum Event {
    Begin,
    End,
    Passed,
    Failed,
}

struct Coverage {
    /// The recorder's one function.
    recorder: extern "C" fn(u32),
    failures: usize,
}

/// Runs the whole budget whatever fails, as a bug is located by comparing many cases.
pub(super) fn run(test: &mut TestRun<'_>) {
    let address = ProbeFunction::Recorder.address();
    // SAFETY: the function of that name has this type in every version of the subcommand.
    let recorder = unsafe { std::mem::transmute::<*mut c_void, extern "C" fn(u32)>(address) };
    test.observer = Some(Box::new(Coverage { recorder, failures: 0 }));
    test.search.policy.until = Until::BudgetIsSpent;
    test.replay_regressions();
    test.run_random_cases();
    test.check_vacuity();
}

impl Coverage {
    fn send(&self, event: Event) {
        (self.recorder)(event as u32);
    }
}

impl Observer for Coverage {
    fn before_case(&mut self) {
        self.send(Event::Begin);
    }

    fn after_case(&mut self) {
        self.send(Event::End);
    }

    fn passed(&mut self) {
        self.send(Event::Passed);
    }

    fn failed(&mut self, failure: &Counterexample, classifier: &Classifier<'_>) {
        self.send(Event::Failed);
        self.failures += 1;
        if self.failures <= MAX_SHRUNK {
            let shrunk = classifier.shrink(failure.clone(), QUICK_SHRINK_TIME);
            let mode = Mode { ignores_domains: shrunk.ignores_domains, ..Mode::FAST };
            self.send(Event::Begin);
            classifier.runner.replay(&shrunk.evidence.case, mode);
            self.send(Event::End);
            self.send(Event::Failed);
        }
    }
}
