//! The cases that did not pass and yet are not failures. Each is counted, and a doubtful one gets a warning.

use super::Counterexample;
use crate::support::CollectVec;

/// A cause is common if it excuses one case in this many, and at least `MIN_COMMON` cases.
const COMMON_ONE_IN: u64 = 20;
const MIN_COMMON: u64 = 5;

/// Why a case is excused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// The function's own rounding explains the difference.
    Rounding,
    /// As `Rounding`, but the difference is large beside the usual outputs.
    LargeRounding,
    /// As `Rounding`, but the numbers print as no float would, so they may be meant to be exact.
    ExactNumber,
    FloatOverflow,
    /// Floats differ a little, and the function is too slow for its rounding to be measured.
    Unmeasured,
    /// The outputs may differ in a part that their `Debug` text does not show.
    HiddenOutput,
    /// The function overflowed on something huge.
    Overflow,
    /// An expectation or an `ensures` overflowed.
    ClauseOverflow,
}

impl Cause {
    /// Its key in the JSON report.
    fn key(self) -> &'static str {
        match self {
            Self::Rounding => "rounding",
            Self::LargeRounding => "large_rounding",
            Self::ExactNumber => "exact_number",
            Self::FloatOverflow => "float_overflow",
            Self::Unmeasured => "unmeasured",
            Self::HiddenOutput => "hidden_output",
            Self::Overflow => "overflow",
            Self::ClauseOverflow => "clause_overflow",
        }
    }

    /// Why the case is discarded, or `None` if it counts as checked.
    pub(crate) fn discard_reason(self) -> Option<&'static str> {
        Some(match self {
            Self::Rounding | Self::LargeRounding | Self::ExactNumber => return None,
            Self::FloatOverflow => "a float overflowed or underflowed",
            Self::Unmeasured => "there was no time to measure rounding",
            Self::HiddenOutput => "the outputs may differ in what their `Debug` text leaves out",
            Self::Overflow => "the source overflowed, on a very large input",
            Self::ClauseOverflow => "the expectation or an `ensures` overflowed",
        })
    }
}

/// When an excused case is shown in a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Warn {
    Never,
    IfCommon,
    Always,
}

/// One excused case.
pub(crate) struct Excuse {
    pub(crate) cause: Cause,
    pub(super) warn: Warn,
    pub(crate) case: Box<Counterexample>,
}

/// For each cause: the first of the cases that most deserve a warning, and the number of cases.
#[derive(Default)]
pub(crate) struct Excuses(Vec<(Excuse, u64)>);

impl Excuses {
    pub(super) fn add(&mut self, excuse: Excuse) {
        match self.0.iter_mut().find(|(known, _)| known.cause == excuse.cause) {
            Some((known, count)) => {
                *count += 1;
                if excuse.warn > known.warn {
                    *known = excuse;
                }
            }
            None => self.0.push((excuse, 1)),
        }
    }

    pub(crate) fn counts(&self) -> Vec<(String, u64)> {
        self.0.iter().map(|(excuse, count)| (excuse.cause.key().to_owned(), *count)).collect_vec()
    }

    /// The excuses to warn about, each with its count, in a test that checked this many cases.
    pub(crate) fn doubtful(&self, cases: u64) -> impl Iterator<Item = &(Excuse, u64)> {
        self.0.iter().filter(move |(excuse, count)| {
            let is_common = *count >= MIN_COMMON && count * COMMON_ONE_IN >= cases;
            excuse.warn >= if is_common { Warn::IfCommon } else { Warn::Always }
        })
    }
}
