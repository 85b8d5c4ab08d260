//! A failure, as users and the subcommand get it.

use std::fmt;

use super::{Persistence, Topic};
use crate::engine::{Counterexample, Phase, Stop};
use crate::input::Drawable;
use crate::support::CollectVec;
use crate::value::Value;

/// One way in which a test failed. `Display` gives the whole message.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "_tools", derive(crate::Input), input(crate = crate))]
#[non_exhaustive]
pub struct Failure {
    /// What went wrong.
    pub kind: FailureKind,
    /// The number of the case that first showed it, or 0 for a saved regression or a real call.
    pub found_at: u64,
    /// The name and `Debug` text of each argument of the shrunk source.
    pub source: Vec<(String, String)>,
    /// The name and `Debug` text of each argument of the follow-up, if there was one.
    pub follow_up: Vec<(String, String)>,
    /// The name and `Debug` text of each named operand.
    pub operands: Vec<(String, String)>,
    /// For a sequence: one Rust statement a call.
    pub(super) calls: Vec<String>,
    /// Equal for two failures that have one cause, even in different tests.
    #[doc(hidden)]
    pub key: String,
    #[doc(hidden)]
    pub persistence: Persistence,
    /// The command that shows the failure again.
    #[doc(hidden)]
    pub again: Option<String>,
    /// The message is the `description`, a footer that begins with the `history`, and the `postscript`.
    pub(super) description: String,
    pub(crate) history: String,
    pub(crate) postscript: String,
}

/// The kinds of [`Failure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "_tools", derive(crate::Input), input(crate = crate))]
#[non_exhaustive]
pub enum FailureKind {
    /// A relation does not hold.
    Relation,
    /// An `ensures` does not hold.
    Ensures,
    /// A legal input panicked.
    Panic,
    /// An invariant does not hold.
    Invariant,
    /// A law of `Eq`, `Ord`, `Hash` or `Clone` does not hold.
    Contract,
    /// A call like those of the project's tests broke what was learned from them.
    Model,
    /// A call did not return in time.
    Hang,
    /// A call ended the process: an abort, a stack overflow.
    Crash,
    /// The function gave two answers for one input.
    Flaky,
    /// The test checked nothing.
    Vacuous,
    /// The test gave a warning, and `MORPHCHECK_WARNINGS` is `deny`.
    Warning,
    /// A method's result differs from that of the reference implementation.
    Reference,
}

impl fmt::Display for FailureKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kept = self.persistence.to_string();
        let joint = if self.history.is_empty() || kept.is_empty() { "" } else { "; " };
        let mut footer = vec![format!("{}{joint}{kept}", self.history)];
        footer.retain(|line| !line.is_empty());
        footer.extend(self.again.iter().map(|command| format!("again: {command}")));
        let gap = if footer.is_empty() { "" } else { "\n\n  " };
        write!(f, "{}{gap}{}{}", self.description, footer.join("\n  "), self.postscript)
    }
}

/// The kinds of failure that the claims of a function can give on a real call.
#[cfg_attr(not(unix), allow(dead_code))]
const REAL_KINDS: [FailureKind; 3] = [FailureKind::Relation, FailureKind::Ensures, FailureKind::Panic];

impl Failure {
    /// The failure of a real call, in the form in which a child process hands it to its parent.
    #[cfg_attr(not(unix), allow(dead_code))]
    pub(crate) fn into_value(self) -> Value {
        let kind = REAL_KINDS.iter().position(|&kind| kind == self.kind).unwrap_or(0);
        (kind, self.source, self.follow_up, self.operands, self.key, self.description, self.history).encode()
    }

    #[cfg_attr(not(unix), allow(dead_code))]
    pub(crate) fn from_value(value: &Value) -> Option<Self> {
        let (kind, source, follow_up, operands, key, description, history): (usize, _, _, _, _, _, _) =
            Drawable::decode(value)?;
        let rest = Self::without_input(*REAL_KINDS.get(kind)?, description);
        Some(Self { source, follow_up, operands, key, history, ..rest })
    }

    pub(crate) fn new(topic: &Topic<'_>, case: &Counterexample) -> Self {
        let kind = match (&case.stop, case.phase) {
            (Stop::Flaky(_), _) => FailureKind::Flaky,
            (Stop::Hang(_), _) => FailureKind::Hang,
            (Stop::Crash(..), _) => FailureKind::Crash,
            (_, Phase::Ensures(_)) => FailureKind::Ensures,
            (_, Phase::Invariant(_)) => FailureKind::Invariant,
            (_, Phase::Law(_)) => FailureKind::Contract,
            (_, Phase::Model(_)) => FailureKind::Model,
            (_, Phase::Reference(_)) => FailureKind::Reference,
            (_, Phase::Expectation) => FailureKind::Relation,
            _ => FailureKind::Panic,
        };
        let place = match (&case.stop, case.phase) {
            (_, Phase::Model(properties)) => properties,
            (Stop::Panic(panic), _) => panic.location.as_deref().unwrap_or(""),
            _ => "",
        };
        let Counterexample { evidence, found_at, first_size, .. } = case;
        let mut history = if *found_at == 0 { String::new() } else { format!("found at case {found_at}") };
        if *found_at > 0 && evidence.case.size() < *first_size {
            history = format!("{history}, shrunk from {first_size} elements");
        }
        let names = || topic.spec.arguments.iter().map(|argument| argument.name.to_owned());
        Self {
            found_at: *found_at,
            source: names().zip(evidence.source.clone()).collect_vec(),
            follow_up: names().zip(evidence.follow_up.clone().unwrap_or_default()).collect_vec(),
            operands: evidence
                .operands
                .iter()
                .cloned()
                .map(|(name, text)| (name.to_owned(), text))
                .collect_vec(),
            calls: evidence.log.as_ref().map_or(Vec::new(), |log| log.calls.clone()),
            key: format!("{} {place}", topic.headline(case)),
            history,
            ..Self::without_input(kind, topic.describe(case))
        }
    }

    pub(crate) fn denied(warnings: &[String]) -> Self {
        let shown: Vec<String> =
            warnings.iter().map(|warning| format!("warning: {warning}\n\n")).collect_vec();
        let reason = "the test fails because MORPHCHECK_WARNINGS=deny makes a warning a failure";
        Self::without_input(FailureKind::Warning, shown.concat() + reason)
    }

    #[doc(hidden)]
    pub fn without_input(kind: FailureKind, description: String) -> Self {
        Self {
            kind,
            found_at: 0,
            source: Vec::new(),
            follow_up: Vec::new(),
            operands: Vec::new(),
            calls: Vec::new(),
            key: description.lines().next().unwrap_or("").to_owned(),
            persistence: Persistence::Nowhere,
            again: None,
            description,
            history: String::new(),
            postscript: String::new(),
        }
    }
}
