//! Telling the user, and other programs, what a test found: messages, JSON, stored files, and the subcommand's protocol.

mod again;
mod change;
mod corpus;
mod diff;
mod excuse;
mod failure;
mod json;
mod message;
mod observations;
mod output;
#[cfg(feature = "_tools")]
#[allow(missing_docs)]
pub mod protocol;
#[allow(missing_docs)]
mod regressions;
mod sequence;
pub(crate) mod storage;
#[allow(missing_docs)]
mod tried;

pub(crate) use again::test_command;
pub(crate) use corpus::CorpusFolder;
pub use failure::{Failure, FailureKind};
pub(crate) use message::Topic;
pub(crate) use observations::Observations;
pub(crate) use output::Summary;
pub use regressions::Persistence;
pub(crate) use regressions::Regressions;
pub use tried::Tried;

/// What one test did and found.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "_tools", derive(crate::Input), input(crate = crate))]
#[must_use]
#[non_exhaustive]
pub struct Report {
    /// The test's name, as `cargo test` lists it.
    pub test: String,
    /// The seed that repeats the run.
    pub seed: u64,
    /// How many cases were checked.
    pub cases: u64,
    /// How many cases were discarded.
    pub discarded: u64,
    /// How long the test took.
    pub seconds: f64,
    /// What is worth a look, but is not a failure.
    pub warnings: Vec<String>,
    /// Empty if the test passed.
    pub failures: Vec<Failure>,
    #[doc(hidden)]
    pub details: Details,
}

/// The parts of a [`Report`] that only some kinds of test have.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "_tools", derive(crate::Input), input(crate = crate))]
pub struct Details {
    /// What the test has to say even if it passes.
    pub notes: Vec<String>,
    /// How many cases were discarded, by reason.
    pub discards: Vec<(String, u64)>,
    /// How many cases were excused, by cause.
    pub excused: Vec<(String, u64)>,
    /// For sequences: how often each method was called.
    pub calls_by_method: Vec<(String, u64)>,
    /// For sequences: how often a method panicked as it documents.
    pub excused_panics: Vec<(String, u64)>,
    /// For sequences: the methods that cannot be called.
    pub skipped_methods: Vec<String>,
    /// For `discover`: the relations that held.
    pub discovered: Vec<String>,
    pub near_misses: Vec<NearMiss>,
    /// What the cases looked like, if anything asked for that.
    pub tried: Option<Tried>,
    /// For a guided search: how far it got.
    #[cfg(feature = "_tools")]
    pub coverage: Option<protocol::SearchCoverage>,
}

/// A relation that `discover` found to hold nearly always, which may be a bug.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "_tools", derive(crate::Input), input(crate = crate))]
pub struct NearMiss {
    /// The relation, as it would be written in the attribute.
    pub clause: String,
    /// The share of the cases in which the relation held.
    pub held: f64,
    /// A small case in which the relation did not hold.
    pub counterexample: String,
    /// The same case in parts, if the relation says exactly what the output is.
    pub case: Option<MissedCase>,
}

/// The `Debug` text of each argument of the two calls, and what the second should return, in the clause's terms.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "_tools", derive(crate::Input), input(crate = crate))]
pub struct MissedCase {
    /// The arguments of the first call.
    pub source: Vec<String>,
    /// The arguments of the second.
    pub follow_up: Vec<String>,
    /// The name and the value of the step's operand, if it draws one.
    pub operand: Option<(String, String)>,
    /// An expression of the source, the operand and `out`.
    pub expected: String,
}

impl Report {
    /// A report of no cases.
    #[doc(hidden)]
    pub fn new(test: &str, seed: u64) -> Self {
        let (test, details) = (test.replace("r#", ""), Details::default());
        let (warnings, failures) = (Vec::new(), Vec::new());
        Self { test, seed, cases: 0, discarded: 0, seconds: 0.0, warnings, failures, details }
    }
}
