//! From the workers' many witnesses to one finding for each cause, each confirmed by its own test.

mod causes;
mod confirm;
mod rank;
mod script;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use morphcheck::__private::cli::messages::{Mishap, Witness};
use rank::Evidence;
pub use rank::is_trusting;
use serde::Serialize;

use super::api::Api;
use super::harness::Harness;
use super::plan::{Call, Law};
use super::sandbox::{MAX_MEMORY, Sandbox};
use super::search::Outcome;

/// How many witnesses of one cause are tried, in case a test does not compile or does not fail.
const MAX_TRIES: usize = 2;
/// How many causes are confirmed. Each hang takes seconds.
const MAX_CAUSES: usize = 200;
const MAX_HANGS: usize = 4;
/// A panic's message is cut to this many chars.
const MAX_MESSAGE: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Confidence {
    High,
    Low,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Panic,
    Law,
    Hang,
    Crash,
    NearMiss,
}

#[derive(Clone, Serialize)]
pub struct Finding {
    pub kind: Kind,
    pub confidence: Confidence,
    pub function: String,
    pub message: String,
    /// Why it has that confidence.
    pub reason: &'static str,
    pub test: String,
    /// The other crates that the test names, as `cargo add` takes them.
    pub needs: Vec<String>,
}

/// A finding whose test has not run yet.
pub struct Suspect {
    pub finding: Finding,
    /// Suspects with the same cause give one finding.
    pub cause: String,
    /// Where it panics, if it does.
    pub place: String,
    /// Its function without the types of an `impl`, and the same for each earlier call that changed or derived an object.
    pub family: String,
    pub spoilers: Vec<String>,
    /// The test's name and statements.
    pub name: String,
    pub statements: Vec<String>,
    /// What the test must print as it fails.
    pub sign: String,
}

/// A function that the search could not get through, for a reason that is not a bug.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Obstacle {
    pub function: String,
    pub reason: String,
}

pub struct Judge<'a> {
    pub harness: &'a Harness,
    pub api: &'a Api,
    pub calls: &'a [Call],
    pub outcome: &'a Outcome,
}

/// Whether the code at `file:line:column` is a macro or an `expect`, so that a programmer has written the panic.
fn is_assertion(location: &str) -> Option<bool> {
    let [column, line, file] = location.rsplitn(3, ':').collect::<Vec<_>>()[..] else { return None };
    let source = std::fs::read_to_string(file).ok()?;
    let code: String = source
        .lines()
        .nth(line.parse::<usize>().ok()?.checked_sub(1)?)?
        .chars()
        .skip(column.parse::<usize>().ok()?.checked_sub(1)?)
        .collect();
    let after_name = code.trim_start_matches(|c: char| c.is_alphanumeric() || "_:$".contains(c));
    Some((after_name.starts_with('!') && after_name.len() < code.len()) || code.starts_with("expect"))
}

impl Judge<'_> {
    fn label(&self, call: &Call) -> String {
        let is_method = |_: &usize| !call.laws.first().is_some_and(Law::is_about_length);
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
            Some(law) if law.is_about_length() => law.label.clone(),
            _ => format!("{line} {}", owner.unwrap_or_else(|| self.label(call))),
        };
        (self.harness.shorten(line), false, cause)
    }

    fn evidence<'e>(&'e self, witness: &'e Witness) -> Evidence<'e> {
        let Self { api, calls, outcome, .. } = *self;
        Evidence { api, calls, witness, counts: &outcome.counts, is_asserted: false, fails_unchanged: false }
    }

    /// The function that a witness ends in, and where that panics.
    fn site<'w>(&self, witness: &'w Witness) -> Option<(Option<usize>, &'w str)> {
        let Mishap::Panic(_, location) = &witness.mishap else { return None };
        Some((self.calls[witness.calls.last()?.call].function, location))
    }

    fn suspect(&self, witness: &Witness, fails_unchanged: bool) -> Result<Suspect, Obstacle> {
        let last = witness.calls.last().expect("a witness has calls").call;
        let (call, mut function) = (&self.calls[last], self.label(&self.calls[last]));
        let mut evidence = Evidence { fails_unchanged, ..self.evidence(witness) };
        let obstacle = |reason: &str| Err(Obstacle { function: self.label(call), reason: reason.to_owned() });
        let mut at = String::new();
        let (kind, message, cause, sign) = match &witness.mishap {
            _ if self.outcome.refused.contains(&last) => return obstacle(REFUSED),
            // Its test would pass where there is more memory than in the sandbox.
            Mishap::Panic(message, _)
                if ["allocat", "alloc_", "allocerr", "out of memory"]
                    .iter()
                    .any(|words| message.to_lowercase().contains(words)) =>
            {
                return obstacle("it runs out of memory with a large number");
            }
            Mishap::Panic(message, location) => {
                let (place, is_asserted, cause) = self.place(call, location);
                (evidence.is_asserted, at) = (is_asserted, place.clone());
                let sign = if location.starts_with("main.rs:") { "panicked at tests.rs" } else { location };
                (
                    Kind::Panic,
                    format!("{} ({place})", console::truncate_str(message, MAX_MESSAGE, "...")),
                    cause,
                    sign.to_owned(),
                )
            }
            Mishap::Law(law) => {
                let law = &call.laws[*law];
                function.clone_from(&law.label);
                let owner = call
                    .objects()
                    .next()
                    .filter(|_| law.label.starts_with('<'))
                    .map_or(&*law.label, |input| input.ty.path());
                let cause =
                    if law.is_about_length() { law.label.clone() } else { format!("{} {owner}", law.name) };
                (Kind::Law, format!("broken law: {}", law.name), cause, law.name.clone())
            }
            Mishap::Crash(how) if how.contains("`exit`") => return obstacle("it ends the process"),
            Mishap::Hang if evidence.has_extremes() => return obstacle("it takes long with a large number"),
            Mishap::OutOfMemory | Mishap::Crash(_)
                if evidence.has_extremes()
                    && !matches!(&witness.mishap, Mishap::Crash(how) if how.contains("memory access")) =>
            {
                return obstacle("it runs out of memory with a large number");
            }
            Mishap::Hang => (
                Kind::Hang,
                format!("it has not returned after {} seconds", script::PATIENCE),
                function.clone(),
                script::NO_RETURN.to_owned(),
            ),
            Mishap::OutOfMemory => (
                Kind::Hang,
                format!("it takes more than {} MiB of memory", MAX_MEMORY >> 20),
                function.clone(),
                String::new(),
            ),
            Mishap::Crash(how) => {
                (Kind::Crash, format!("it ends the process: {how}"), function.clone(), String::new())
            }
        };
        let (verdict, statements) = (evidence.verdict(), script::statements(self.calls, witness));
        let confidence = if verdict.is_high { Confidence::High } else { Confidence::Low };
        let ending = ["panics", "breaks_a_law", "hangs", "crashes"][kind as usize];
        let name = format!("{}_{ending}", script::snake_case(&function));
        let finding = Finding {
            kind,
            confidence,
            function,
            message,
            reason: verdict.reason,
            test: String::new(),
            needs: Vec::new(),
        };
        let set_up = witness.calls.iter().rev().skip(1).map(|made| &self.calls[made.call]);
        let spoilers = set_up
            .filter(|earlier| earlier.spoils(call))
            .filter_map(|earlier| self.family(earlier))
            .collect();
        Ok(Suspect {
            finding,
            cause,
            place: at,
            family: self.family(call).unwrap_or_default(),
            spoilers,
            name,
            statements,
            sign,
        })
    }

    /// The findings, the best first, and what else stopped calls. `more` are suspects from elsewhere.
    pub fn conclude(
        &self,
        more: Vec<Suspect>,
        sandbox: &Sandbox,
        jobs: usize,
    ) -> Result<(Vec<Finding>, Vec<Obstacle>)> {
        let refused = self.outcome.refused.iter().map(|&call| self.label(&self.calls[call]));
        let mut obstacles =
            refused.map(|function| Obstacle { function, reason: REFUSED.to_owned() }).collect::<Vec<_>>();
        let mut suspects = more;
        let witnesses = || self.outcome.witnesses.iter();
        let unchanged: HashSet<_> = witnesses()
            .filter(|witness| !self.evidence(witness).has_a_change())
            .filter_map(|witness| self.site(witness))
            .collect();
        for witness in witnesses() {
            match self.suspect(witness, self.site(witness).is_some_and(|site| unchanged.contains(&site))) {
                Ok(suspect) => suspects.push(suspect),
                Err(obstacle) => obstacles.push(obstacle),
            }
        }
        obstacles.sort();
        obstacles.dedup();

        suspects.sort_by_cached_key(|suspect| {
            (
                suspect.finding.confidence,
                suspect.statements.len(),
                suspect.statements.concat().len(),
                suspect.statements.concat(),
            )
        });
        suspects.dedup_by(|a, b| a.statements == b.statements && a.cause == b.cause);
        let (mut tries, mut hangs) = (HashMap::<String, usize>::new(), 0);
        suspects.retain(|suspect| {
            let (causes, is_hang) = (tries.len(), suspect.finding.kind == Kind::Hang);
            let tries =
                tries.entry(suspect.cause.clone()).or_insert(if causes < MAX_CAUSES { 0 } else { MAX_TRIES });
            *tries += if is_hang { MAX_TRIES } else { 1 };
            hangs += usize::from(is_hang && *tries == MAX_TRIES);
            *tries <= MAX_TRIES && (!is_hang || hangs <= MAX_HANGS)
        });
        let mut confirmed = confirm::failing(self.harness, sandbox, suspects, jobs)?;
        let mut seen = HashSet::new();
        confirmed.retain(|suspect| seen.insert(suspect.cause.clone()));

        let (subject, mut names) = (&self.harness.subject, HashMap::<String, usize>::new());
        let finish = |Suspect { finding, name, statements, .. }: Suspect| {
            let count = names.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            let test = script::test(&if *count == 1 { name } else { format!("{name}_{count}") }, &statements);
            let is_named = |name: &&String| {
                let starts =
                    |(at, _)| !test[..at].ends_with(|c: char| c.is_alphanumeric() || "_:".contains(c));
                test.match_indices(&format!("{name}::")).any(starts)
            };
            let needs =
                subject.dependencies.keys().filter(is_named).map(|name| subject.to_add(name)).collect();
            Finding { test, needs, ..finding }
        };
        Ok((causes::join(confirmed).into_iter().map(finish).collect(), obstacles))
    }
}

pub const REFUSED: &str = "the sandbox refused what it tried";
