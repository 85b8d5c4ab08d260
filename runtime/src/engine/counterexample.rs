//! A case that did not pass, with all that is needed to shrink it, and to report it as a failure or in a warning.

use super::{Phase, Stop, Trial};
use crate::value::{Case, Printed, Value};

#[derive(Clone, Debug)]
pub(crate) struct Counterexample {
    pub(crate) stop: Stop,
    pub(crate) phase: Phase,
    pub(crate) evidence: Evidence,
    /// Whether the input may lie outside its domain, so that shrinking need not keep to it.
    pub(crate) ignores_domains: bool,
    /// Whether rounding may be the cause, though it could not be shown to be.
    pub(crate) may_be_rounding: bool,
    /// The number of the case that first failed in this way, or 0 for a regression or a real call.
    pub(crate) found_at: u64,
    /// The size of the first such case before it was shrunk.
    pub(crate) first_size: usize,
}

impl Counterexample {
    /// Takes the evidence out of a trial.
    pub(crate) fn new(stop: Stop, trial: &mut Trial) -> Self {
        let evidence = std::mem::take(trial.evidence());
        let (phase, ignores_domains, first_size) =
            (trial.phase, trial.mode.ignores_domains, evidence.case.size());
        Self { phase, evidence, ignores_domains, first_size, ..Self::without_input(stop) }
    }

    pub(crate) fn without_input(stop: Stop) -> Self {
        let (phase, evidence) = (Phase::Domain, Evidence::default());
        Self {
            stop,
            phase,
            evidence,
            ignores_domains: false,
            may_be_rounding: false,
            found_at: 0,
            first_size: 0,
        }
    }

    /// This case, as the shrunk form of the one that was found `first`.
    pub(crate) fn in_place_of(self, first: &Self) -> Self {
        Self { found_at: first.found_at, first_size: first.first_size, ..self }
    }

    /// Whether two cases fail in the same way, so that one may stand for the other.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        match (&self.stop, &other.stop) {
            // Where a reference panics says nothing of the fault.
            (Stop::Panic(_), Stop::Panic(_)) if matches!(self.phase, Phase::Reference(_)) => {
                self.phase == other.phase
            }
            (Stop::Panic(a), Stop::Panic(b)) => {
                a.location == b.location && a.is_overflow() == b.is_overflow()
            }
            (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b) && self.phase == other.phase,
        }
    }
}

/// What a trial recorded. Its [`Mode`](super::Mode) says how much that is.
#[derive(Clone, Debug, Default)]
pub(crate) struct Evidence {
    pub(crate) case: Case,
    /// The `Debug` text of each argument of the source, and of the follow-up.
    pub(crate) source: Vec<String>,
    pub(crate) follow_up: Option<Vec<String>>,
    pub(super) follow_up_values: Option<Vec<Value>>,
    /// The name and `Debug` text of each named operand.
    pub(crate) operands: Vec<(&'static str, String)>,
    /// The code and `Debug` text of each side of an `ensures` that is a comparison.
    pub(crate) terms: Vec<(&'static str, String)>,
    /// The output for the source, and for the follow-up.
    pub(crate) out: Option<String>,
    pub(crate) new: Option<String>,
    /// What was compared: the expected output, and the follow-up's.
    pub(crate) sides: Option<[Printed; 2]>,
    /// Whether the input of the call that failed lay outside its range, or had unequal lengths.
    pub(crate) left_domain: bool,
    /// Whether an expectation `a - b` got as far as its last subtraction.
    pub(crate) is_subtracting: bool,
    /// Whether the case poisoned a lock, so that it could not be run again.
    pub(crate) has_poisoned: bool,
    /// How many times larger than a real rounding error the nudge was, for the source and the follow-up.
    pub(crate) exaggeration: [f64; 2],
    /// The call on the source as Rust, in the builds that can write it.
    pub(crate) code: Option<String>,
    /// `None` unless the case is a sequence.
    pub(crate) log: Option<CallLog>,
}

/// A sequence as Rust.
#[derive(Clone, Debug, Default)]
pub(crate) struct CallLog {
    /// One statement a call.
    pub(crate) calls: Vec<String>,
    /// The statements of a test that shows the failure, if the calls alone do not.
    pub(crate) test: Option<Vec<String>>,
    /// What the objects are called, without their numbers.
    pub(crate) variable: &'static str,
    /// The method that was called last.
    pub(crate) method: &'static str,
    /// What was found to be false, where the phase does not say.
    pub(crate) finding: String,
}
