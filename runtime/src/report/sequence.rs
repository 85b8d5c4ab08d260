//! The text of a failure in a sequence of calls.

use super::message::{Rows, Topic};
use crate::classify::{Cause, Fault};
use crate::run::{Evidence, Phase};
use crate::sequences::Script;

impl Topic<'_> {
    /// A test that runs a case, of a function or of a sequence.
    pub(crate) fn test_of(&self, evidence: &Evidence) -> String {
        format!("#[test]\nfn reaches_the_line() {{\n    {}\n}}", self.statements(evidence, false))
    }

    /// The body of a test that makes the calls of a case. If it `pins` what a function gives, that is asserted.
    pub(crate) fn statements(&self, evidence: &Evidence, pins: bool) -> String {
        let call = evidence.code.clone().unwrap_or_else(|| self.call(&evidence.source));
        let is_returned =
            !self.spec.is_observed && self.spec.arguments.iter().all(|argument| argument.prefix != "&mut ");
        match (&evidence.script, evidence.out.as_ref().filter(|_| pins)) {
            (Some(script), _) => script.calls().join("\n    "),
            (None, Some(out)) if is_returned => format!("assert_eq!(format!(\"{{:?}}\", {call}), {out:?});"),
            (None, Some(out)) => format!("let _ = {call}; // gives {}", out.replace(['\n', '\r'], " ")),
            (None, None) => format!("let _ = {call};"),
        }
    }

    pub(super) fn describe_sequence(&self, fault: &Fault, script: &Script) -> String {
        let (owner, method) = (self.function(), script.method);
        let (headline, suffix) = match (&fault.cause, fault.phase) {
            (Cause::Flaky(_), _) => {
                (format!("{owner} is flaky: the same calls fail only now and then"), "is_flaky")
            }
            // The run that would have named it went another way.
            (_, Phase::Invariant(_)) if script.finding.is_empty() => (
                format!(
                    "an invariant of {owner} failed once after these calls; look for state outside the object"
                ),
                "is_flaky",
            ),
            (Cause::Hang(_), _) => (format!("{owner} hangs in `{method}`, or in a check after it"), "hangs"),
            (Cause::Crash(_), _) => {
                (format!("{owner} crashes in `{method}`, or in a check after it"), "crashes")
            }
            (_, Phase::Invariant(_)) => (
                format!("`{}` does not hold for {owner} after `{method}`", script.finding),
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
        };
        let mut rows = Rows::default();
        if let Phase::Model(properties) = fault.phase {
            rows.add("broken", properties);
            rows.add("with", &script.finding);
            rows.add("note", "if the type is right, delete the line; or add a test of this case and run `cargo morphcheck learn`");
        }
        match &fault.cause {
            Cause::Panic(panic) => {
                rows.add("panic", &panic.message);
                rows.add("at", panic.location.as_deref().unwrap_or(""));
                if fault.phase == Phase::Source {
                    rows.add(
                        "note",
                        "if the call is not meant to be legal, state `requires(...)`, or document `# Panics`",
                    );
                }
            }
            Cause::Rejected if fault.phase == Phase::Expectation => rows.add("observed", &script.finding),
            Cause::Flaky([first, _]) => {
                rows.add("first", first);
                rows.add("note", "look for state outside the object, clocks or hash order");
            }
            _ => self.add_cause(&mut rows, fault),
        }
        format!(
            "{headline}\n{}{}\n{}",
            rows.0,
            if rows.0.is_empty() { "" } else { "\n" },
            script.test(suffix)
        )
    }
}
