//! The warnings about cases that were excused.

use super::message::{Rows, Topic};
use crate::engine::{Cause, Counterexample, Excuse, Phase, Stop};

impl Topic<'_> {
    pub(crate) fn excuse_warning(&self, (Excuse { cause, case, .. }, count): &(Excuse, u64)) -> String {
        let (headline, note) = match cause {
            Cause::Overflow => (
                "overflows on very large inputs",
                "`overflow = fail` makes this a failure, and `overflow = ignore` hides it",
            ),
            Cause::ClauseOverflow => (
                "a case was not checked, as the clause itself hit an overflow",
                "a wrong output may be why; if not, use a guard, or a form like `saturating_sub` that cannot overflow",
            ),
            Cause::Rounding | Cause::LargeRounding => (
                "a large difference was excused as rounding noise",
                "the function is ill-conditioned or loses precision here; `tolerance = ...` makes this a failure",
            ),
            Cause::ExactNumber => (
                "a difference was excused as rounding, though the numbers do not print like floats",
                "if they are exact, state `tolerance = 0.0`; if they round, state a `tolerance` that allows for it",
            ),
            Cause::FloatOverflow => (
                "a case was not checked, as its difference may come from overflow or underflow",
                "if the function should handle this input, this is a bug; if not, a domain or a guard can rule it out",
            ),
            Cause::Unmeasured => (
                "a case was not checked, as the function is too slow to find out whether rounding explains a small difference",
                "a `tolerance` says how large a difference is allowed, and needs no further calls",
            ),
            Cause::HiddenOutput => (
                "a case was not checked, as `Debug` leaves out part of the output",
                "rounding may be all that differs, but only printed floats can be judged; `observe` can show the rest",
            ),
        };
        let mut rows = self.excused_rows(case, *cause != Cause::Overflow);
        if *count > 1 {
            rows.add("excused", &format!("{count} cases in all"));
        }
        rows.note(note);
        match cause {
            // All tests of a function find the same overflow, so it does not name the claim.
            Cause::Overflow => format!("{} {headline}{}", self.function(), rows.0),
            _ => self.warning(&format!("{headline}{}", rows.0)),
        }
    }

    fn excused_rows(
        &self,
        Counterexample { evidence, stop, phase, .. }: &Counterexample,
        with_outputs: bool,
    ) -> Rows {
        let mut rows = Rows::default();
        match &evidence.log {
            Some(log) => {
                rows.add("calls", &log.calls.join("\n"));
                rows.add("observed", if let Stop::Mismatch = stop { &log.finding } else { "" });
            }
            None if with_outputs => {
                rows = self.calls(evidence, true, true);
                rows.add("expected", &self.expected(evidence, true));
            }
            None => rows.add("call", &self.call(&evidence.source)),
        }
        if let Phase::Ensures(text) = phase {
            rows.add("ensures", text);
        }
        if let Stop::Panic(panic) = stop {
            rows.add("panic", &panic.message);
        }
        rows
    }
}
