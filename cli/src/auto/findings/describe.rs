//! Describing one witness as a suspect, or as an obstacle if it shows no bug.

use std::path::Path;

use morphcheck::__private::cli::messages::{CallPanic, Mishap, Witness};

use super::rank::Evidence;
use super::{Finding, Judge, Kind, Obstacle, REFUSED, Suspect, Ties, script};
use crate::auto::plan::{Call, Strength};
use crate::auto::sandbox::MAX_MEMORY;

/// A panic's message is cut to this many chars.
const MAX_MESSAGE: usize = 300;
const OUT_OF_MEMORY: &str = "it runs out of memory with a large number";

/// Whether a programmer has written the panic at `file:line:column`.
fn is_assertion(location: &str) -> Option<bool> {
    let [column, line, file] = location.rsplitn(3, ':').collect::<Vec<_>>()[..] else { return None };
    let source = std::fs::read_to_string(file).ok()?;
    let lines_before = source.split_inclusive('\n').take(line.parse::<usize>().ok()?.checked_sub(1)?);
    let start: usize = lines_before.map(str::len).sum();
    let (offset, _) = source[start..].char_indices().nth(column.parse::<usize>().ok()?.checked_sub(1)?)?;
    let (before, code) = source.split_at(start + offset);
    Some(asserts(before, code))
}

/// Whether the code begins with a macro or an `expect`, or is part of the condition of an assertion.
fn asserts(before: &str, code: &str) -> bool {
    let after_name = code.trim_start_matches(|c: char| c.is_alphanumeric() || "_:$".contains(c));
    let statement = before.rsplit([';', '{', '}']).next().unwrap_or(before);
    (after_name.starts_with('!') && after_name.len() < code.len())
        || code.starts_with("expect")
        || ["assert!(", "assert_eq!(", "assert_ne!("].iter().any(|start| statement.contains(start))
}

impl Judge<'_> {
    pub(super) fn label(&self, call: &Call) -> String {
        let is_method = |_: &usize| !call.laws.first().is_some_and(|law| law.is_about_length);
        let function = call.function.filter(is_method).map(|at| &self.api.functions[at].label);
        function.or(call.laws.first().map(|law| &law.label)).unwrap_or(&call.code).clone()
    }

    fn family(&self, call: &Call) -> Option<String> {
        let function = &self.api.functions[call.function?];
        Some(format!("{}::{}", function.owner.as_ref()?.peeled().path(), function.name))
    }

    /// Where a panic is, whether the crate asks for it there, and what it has in common with others of its cause.
    fn place(&self, call: &Call, location: &str) -> (String, bool, String) {
        let line = location.rsplit_once(':').map_or(location, |(line, _column)| line);
        let function = call.function.map(|at| &self.api.functions[at]);
        if line.starts_with("main.rs:") {
            // With `#[track_caller]`, a panic is in the harness.
            let place = function.map_or(String::new(), |function| {
                format!("{}:{}", function.source.file, function.source.line)
            });
            return (self.harness.shorten(&place), true, place);
        }
        if Path::new(line).starts_with(&self.harness.subject.folder) {
            return (self.harness.shorten(line), is_assertion(location).unwrap_or(false), line.to_owned());
        }
        // Many functions may panic in one line of another crate, each for its own reason.
        let owner = function
            .and_then(|function| function.owner.as_ref())
            .map(|owner| owner.peeled().path().to_owned());
        let cause = match call.laws.first() {
            Some(law) if law.is_about_length => law.label.clone(),
            _ => format!("{line} {}", owner.unwrap_or_else(|| self.label(call))),
        };
        (self.harness.shorten(line), false, cause)
    }

    pub(super) fn evidence<'e>(&'e self, witness: &'e Witness) -> Evidence<'e> {
        let Self { api, calls, outcome, .. } = *self;
        Evidence { api, calls, witness, counts: &outcome.counts, is_asserted: false, fails_unchanged: false }
    }

    /// The function that a witness ends in, and where that panics.
    pub(super) fn site<'w>(&self, witness: &'w Witness) -> Option<(Option<usize>, &'w str)> {
        let Mishap::Panic(CallPanic { location, .. }) = &witness.mishap else { return None };
        Some((self.calls[witness.calls.last()?.call].function, location))
    }

    pub(super) fn suspect(&self, witness: &Witness, fails_unchanged: bool) -> Result<Suspect, Obstacle> {
        let last = witness.calls.last().expect("a witness has calls").call;
        let (call, mut function) = (&self.calls[last], self.label(&self.calls[last]));
        let mut evidence = Evidence { fails_unchanged, ..self.evidence(witness) };
        let obstacle = |reason: &str| Err(Obstacle { function: self.label(call), reason: reason.to_owned() });
        let (is_large, mut ties) = (evidence.has_extremes(), self.ties(&evidence, call));
        let (kind, message, cause, sign) = match &witness.mishap {
            _ if self.outcome.refused.contains(&last) => return obstacle(REFUSED),
            Mishap::Exit => return obstacle("it ends the process"),
            Mishap::Hang if is_large => return obstacle("it takes long with a large number"),
            // Such a test would pass where there is more memory than in the sandbox.
            Mishap::OutOfMemory | Mishap::Crash { is_bad_access: false, .. } if is_large => {
                return obstacle(OUT_OF_MEMORY);
            }
            Mishap::Panic(panic) if is_large && is_about_memory(&panic.message) => {
                return obstacle(OUT_OF_MEMORY);
            }
            Mishap::Panic(CallPanic { message, location, .. }) => {
                let (place, is_asserted, cause) = self.place(call, location);
                let message = format!("{} ({place})", console::truncate_str(message, MAX_MESSAGE, "..."));
                (evidence.is_asserted, ties.place) = (is_asserted, place);
                let sign = if location.starts_with("main.rs:") { "panicked at tests.rs" } else { location };
                (Kind::Panic, message, cause, sign)
            }
            Mishap::Law(law) => {
                let law = &call.laws[*law];
                function.clone_from(&law.label);
                let owner = call.objects().next().filter(|_| law.label.starts_with('<'));
                let owner = owner.map_or(&*law.label, |input| input.ty.path());
                ties.round_trip = (law.strength == Strength::RoundTrip).then(|| owner.to_owned());
                let cause =
                    if law.is_about_length { law.label.clone() } else { format!("{} {owner}", law.name) };
                (Kind::Law, format!("broken law: {}", law.name), cause, &*law.name)
            }
            Mishap::Hang => {
                let message = format!("it has not returned after {} seconds", script::PATIENCE);
                (Kind::Hang, message, function.clone(), script::NO_RETURN)
            }
            Mishap::OutOfMemory => (
                Kind::Hang,
                format!("it takes more than {} MiB of memory", MAX_MEMORY >> 20),
                function.clone(),
                "",
            ),
            Mishap::Crash { how, .. } => {
                (Kind::Crash, format!("it ends the process: {how}"), function.clone(), "")
            }
        };
        let ending = ["panics", "breaks_a_law", "hangs", "crashes"][kind as usize];
        let (name, verdict) = (format!("{}_{ending}", script::snake_case(&function)), evidence.verdict());
        let finding = Finding::new(kind, verdict.confidence, function, message, verdict.reason);
        let statements = script::statements(self.calls, witness);
        Ok(Suspect { finding, cause, ties, name, statements, sign: sign.to_owned() })
    }

    fn ties(&self, evidence: &Evidence<'_>, last: &Call) -> Ties {
        let set_up = evidence.witness.calls.iter().rev().skip(1).map(|made| &self.calls[made.call]);
        Ties {
            family: self.family(last).unwrap_or_default(),
            spoilers: set_up
                .filter(|earlier| earlier.spoils(last))
                .filter_map(|earlier| self.family(earlier))
                .collect(),
            odd_maker: evidence.odd_maker().map(str::to_owned),
            ..Ties::default()
        }
    }
}

fn is_about_memory(message: &str) -> bool {
    ["allocat", "alloc_", "allocerr", "out of memory"]
        .iter()
        .any(|words| message.to_lowercase().contains(words))
}

#[cfg(test)]
mod tests {
    use super::asserts;

    #[test]
    fn a_panic_in_the_condition_of_an_assertion_is_asserted() {
        let at_mark = |code: &str| code.split_once('|').is_some_and(|(before, code)| asserts(before, code));
        assert!(
            ["{ |panic!()", "x.|expect(\"\")", "{ debug_assert!(\n |xs[..5] == ys)"].map(at_mark)
                == [true; 3]
        );
        assert!(["assert!(ok); |xs[5]", "x.|unwrap()", "if |!xs[0] {"].map(at_mark) == [false; 3]);
    }
}
