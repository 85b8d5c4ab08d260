//! The text of a failure in a sequence of calls.

use super::message::{Rows, Topic};
use crate::engine::{CallLog, Counterexample, Phase, Stop};

impl Topic<'_> {
    /// The first line of the message, and how the name of the printed test ends.
    pub(super) fn sequence_headline(
        &self,
        failure: &Counterexample,
        log: &CallLog,
    ) -> (String, &'static str) {
        let (owner, method) = (self.function(), log.method);
        match (&failure.stop, failure.phase) {
            (Stop::Flaky(_), _) => {
                (format!("{owner} is flaky: the same calls fail only now and then"), "is_flaky")
            }
            // The run that would have named it went another way.
            (_, Phase::Invariant(_)) if log.finding.is_empty() => (
                format!(
                    "an invariant of {owner} failed once after these calls; look for state outside the object"
                ),
                "is_flaky",
            ),
            (Stop::Hang(_), _) => (format!("{owner} hangs in `{method}`, or in a check after it"), "hangs"),
            (Stop::Crash(_), _) => {
                (format!("{owner} crashes in `{method}`, or in a check after it"), "crashes")
            }
            (_, Phase::Invariant(_)) => (
                format!("`{}` does not hold for {owner} after `{method}`", log.finding),
                "keeps_the_invariant",
            ),
            (_, Phase::Law(law)) => (format!("{owner} breaks the law that {law}"), "keeps_the_laws"),
            (_, Phase::Model(_)) => {
                (format!("{owner} breaks its learned model in `{method}`"), "keeps_the_model")
            }
            (_, Phase::Ensures(text)) => {
                (format!("`ensures({text})` does not hold for `{method}` of {owner}"), "ensures")
            }
            (_, Phase::Expectation) => (format!("`{}` does not hold for {owner}", self.claim.text), "holds"),
            (_, Phase::Source) => (format!("{owner} panics in `{method}`"), "does_not_panic"),
            _ => (format!("a `requires` or guard of `{method}` panics for {owner}"), "is_reached"),
        }
    }

    pub(super) fn describe_sequence(&self, failure: &Counterexample, log: &CallLog) -> String {
        let (headline, suffix) = self.sequence_headline(failure, log);
        let mut rows = Rows::default();
        if let Phase::Model(properties) = failure.phase {
            rows.add("broken", properties);
            rows.add("with", &log.finding);
            rows.add("note", "if the type is right, delete the line; or add a test of this case and run `cargo morphcheck learn`");
        }
        match &failure.stop {
            Stop::Panic(panic) => {
                rows.add("panic", &panic.message);
                rows.add("at", panic.location.as_deref().unwrap_or(""));
                if failure.phase == Phase::Source {
                    rows.add(
                        "note",
                        "if the call is not meant to be legal, state `requires(...)`, or document `# Panics`",
                    );
                }
            }
            Stop::Rejected if failure.phase == Phase::Expectation => rows.add("observed", &log.finding),
            Stop::Flaky(answers) => {
                rows.add("first", &answers[0]);
                rows.add("note", "look for state outside the object, clocks or hash order");
            }
            _ => self.add_cause(&mut rows, failure),
        }
        let name = [log.variable.trim_end_matches('_'), log.method, suffix].join("_").to_lowercase();
        let (gap, body) =
            (if rows.0.is_empty() { "" } else { "\n" }, log.test.as_ref().unwrap_or(&log.calls));
        format!("{headline}\n{}{gap}\n#[test]\nfn {name}() {{\n    {}\n}}", rows.0, body.join("\n    "))
    }
}
