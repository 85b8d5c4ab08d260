//! The text of a failure in a sequence of calls.

use super::message::{MAX_OUTPUT, Rows, Topic, cut};
use crate::engine::{CallLog, Counterexample, Phase, Stop};
use crate::support::CollectVec;

impl Topic<'_> {
    /// The first line of the message, and the last words of the printed test's name.
    pub(super) fn sequence_headline(&self, failure: &Counterexample, log: &CallLog) -> (String, &str) {
        let (owner, CallLog { method, finding, .. }) = (self.function(), log);
        let (place, claim) = (format!("in `{method}`, or in a check after it"), self.claim.text);
        match (&failure.stop, failure.phase) {
            (Stop::Flaky(_), _) => {
                (format!("{owner} is flaky: the same calls fail only now and then"), "is_flaky")
            }
            // The second run, which would have named the invariant, did not break it.
            (_, Phase::Invariant(_)) if finding.is_empty() => {
                let hint = "look for state outside the object";
                (format!("an invariant of {owner} failed once after these calls; {hint}"), "is_flaky")
            }
            (Stop::Hang(_), _) => (format!("{owner} hangs {place}"), "hangs"),
            (Stop::Crash(..), _) => (format!("{owner} crashes {place}"), "crashes"),
            (_, Phase::Invariant(_)) => {
                (format!("`{finding}` does not hold for {owner} after `{method}`"), "keeps_the_invariant")
            }
            (_, Phase::Law(law)) => (format!("{owner} breaks the law that {law}"), "keeps_the_laws"),
            (_, Phase::Reference(_)) => {
                (format!("{owner} differs from its reference in `{method}`"), "agrees_with_the_reference")
            }
            (_, Phase::Model(_)) => {
                (format!("{owner} breaks its learned model in `{method}`"), "keeps_the_model")
            }
            (_, Phase::Ensures(text)) => {
                (format!("`ensures({text})` does not hold for `{method}` of {owner}"), "ensures")
            }
            (_, Phase::Expectation) => (format!("`{claim}` does not hold for {owner}"), "holds"),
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
            rows.note("if the type is right, delete the line; or add a test of this case and run `cargo morphcheck learn`");
        }
        match &failure.stop {
            Stop::Panic(panic) => {
                let is_in_reference = matches!(failure.phase, Phase::Reference(_));
                rows.add("but", if is_in_reference { "only the reference panics" } else { "" });
                rows.add("panic", &panic.message);
                rows.add("at", panic.location.as_deref().unwrap_or(""));
                if failure.phase == Phase::Source {
                    rows.note(
                        "if the call is not meant to be legal, state `requires(...)`, or document `# Panics`",
                    );
                }
            }
            Stop::Mismatch => rows.add("observed", &log.finding),
            Stop::Rejected if matches!(failure.phase, Phase::Ensures(_)) => {
                let values = log.finding.lines().map(|line| cut(line, MAX_OUTPUT) + "\n");
                rows.add("where", &values.collect::<String>());
            }
            Stop::Flaky(answers) => {
                rows.add("first", &answers[0]);
                rows.note("look for state outside the object, clocks or hash order");
            }
            _ => self.add_cause(&mut rows, failure),
        }
        if let Phase::Reference(_) = failure.phase {
            rows.note(
                "if they are meant to differ, say how with `reference = ...` on the method or on a constructor, or state \
                 `reference = skip`",
            );
        }
        Self::note_serde(&mut rows, failure);
        let words = [log.variable, log.method, suffix].into_iter().flat_map(|part| part.split('_'));
        let name = words.filter(|word| !word.is_empty()).collect_vec().join("_").to_lowercase();
        let gap = if rows.0.is_empty() { "" } else { "\n" };
        let body = log.test.as_ref().unwrap_or(&log.calls).join("\n    ");
        format!("{headline}\n{}{gap}\n#[test]\nfn {name}() {{\n    {body}\n}}", rows.0)
    }
}
