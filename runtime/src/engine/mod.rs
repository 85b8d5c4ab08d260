//! The one loop that every check goes through: generate a case, run it, classify the outcome, shrink a failure.
//!
//! [`Search`] is that loop. A [`Generator`] chooses its cases, a [`Runner`] runs each as a [`Trial`] of a [`Property`],
//! and [`Observer`]s are told what happens. Nothing here knows the types of the user's arguments.
//!
//! A case that does not pass ends in a [`Stop`]. If the [`Classifier`] finds no [`Excuse`] for that, the case becomes a
//! [`Counterexample`], which is shrunk and handed to the front end to report. The classifier and the shrinker run single
//! cases again through the [`Runner`]; those runs are not counted, and no observer hears of them.

mod budget;
mod classify;
mod close;
mod compare;
mod counterexample;
mod excuse;
mod findings;
mod generate;
mod mutate;
mod notes;
mod nudge;
mod observe;
mod progress;
mod runner;
mod search;
mod shrink;
mod spec;
mod statistics;
mod tally;
mod tolerance;
mod trial;
mod vacuity;

pub(crate) use budget::{Budget, FEW_CASES, MANY_DISCARDS, SLOW_TIME, USUAL_CASES};
pub(crate) use classify::{Classifier, Discard, Verdict, discarded, holds_value};
#[cfg(feature = "_tools")]
pub(crate) use classify::{Huge, is_clause_overflow, is_source_overflow};
pub use close::{StatedTolerance, close};
pub use compare::{bounded, same};
pub(crate) use counterexample::{CallLog, Counterexample, Evidence};
use excuse::Warn;
pub(crate) use excuse::{Cause, Excuse};
pub use generate::ExampleList;
pub(crate) use generate::{
    Adaptive, CANDIDATES, FOLLOW_UPS, Feedback, Generator, Given, Large, Random, Recipe, Stated,
};
#[cfg(all(test, feature = "_tools"))]
pub(crate) use mutate::mutants;
pub(crate) use mutate::{Literal, Literals};
#[cfg(feature = "_tools")]
pub(crate) use mutate::{MAX_LENGTH, Mutator, make_harmless};
pub(crate) use notes::Seen;
pub use notes::{CaseNotes, Miss};
pub(crate) use observe::Observer;
pub(crate) use progress::{Activity, Mirror, Monitor, Progress};
pub(crate) use runner::{Property, Runner};
pub(crate) use search::{Policy, Search, Until};
pub(crate) use shrink::{QUICK_SHRINK_TIME, SHRINK_TIME, shrink};
pub use spec::{
    Argument, Claim, Comparison, Cover, Expectation, Limit, Options, Overflow, Spec, checks_overflow,
};
pub(crate) use statistics::{Counting, Statistics, TriedCase};
pub(crate) use tolerance::{Tolerance, differ, has_only_f32};
pub(crate) use trial::{CrashKind, Mode};
pub use trial::{Phase, Stop, Trial};
pub use vacuity::Content;
pub(crate) use vacuity::Vacuity;
