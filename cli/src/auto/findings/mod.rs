//! From the workers' many witnesses to one finding for each cause, each confirmed by its own test.

mod causes;
mod confirm;
mod describe;
mod rank;
mod script;

use std::collections::{HashMap, HashSet};

use anyhow::Result;
pub use causes::Ties;
pub use rank::is_trusting;
use serde::Serialize;

use super::api::Api;
use super::harness::Harness;
use super::plan::Call;
use super::sandbox::Sandbox;
use super::search::Outcome;

/// How many witnesses of one cause are tried, in case a test does not compile or does not fail.
const MAX_TRIES: usize = 2;
/// How many causes are confirmed. Each hang takes seconds.
const MAX_CAUSES: usize = 200;
const MAX_HANGS: usize = 4;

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

impl Finding {
    /// A finding that has yet to get its test.
    pub fn new(
        kind: Kind,
        confidence: Confidence,
        function: String,
        message: String,
        reason: &'static str,
    ) -> Self {
        Self { kind, confidence, function, message, reason, test: String::new(), needs: Vec::new() }
    }
}

/// A finding whose test has not run yet.
pub struct Suspect {
    pub finding: Finding,
    /// Suspects with the same cause give one finding.
    pub cause: String,
    pub ties: Ties,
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

impl Judge<'_> {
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
        suspects.retain(|Suspect { finding, cause, .. }| {
            let is_hang = finding.kind == Kind::Hang;
            if !tries.contains_key(cause) && (tries.len() >= MAX_CAUSES || (is_hang && hangs == MAX_HANGS)) {
                obstacles.push(Obstacle { function: finding.function.clone(), reason: TOO_MANY.to_owned() });
                return false;
            }
            let tries = tries.entry(cause.clone()).or_default();
            hangs += usize::from(is_hang && *tries == 0);
            *tries += if is_hang { MAX_TRIES } else { 1 };
            *tries <= MAX_TRIES
        });
        obstacles.sort();
        obstacles.dedup();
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
const TOO_MANY: &str = "it may have a finding too, but this run has too many to confirm them all";
