//! `auto`: testing a library that has no annotations.
//!
//! 1. `api` reads its public items from rustdoc's JSON.
//! 2. `plan` chooses types for generics, and writes a call for each function and a check for each law. What it cannot know
//!    it asks the `oracle`, which is rustc.
//! 3. `harness` builds those calls on the library's engine, and drops the ones that rustc refuses.
//! 4. `search` runs a worker on each core, in the `sandbox`.
//! 5. `pure` has `discover` look at the functions on plain values.
//! 6. `findings` ranks what went wrong, writes a test for each cause, and keeps the tests that fail.

mod api;
mod findings;
mod harness;
mod oracle;
mod plan;
mod pure;
mod sandbox;
mod search;
mod types;

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use api::{Api, rustdoc};
use findings::Judge;
pub use findings::{Confidence, Finding, Obstacle, REFUSED};
pub use harness::Wanted;
use harness::{Harness, Program, Source};
use morphcheck::__private::cli::messages::Mission;
use oracle::Oracle;
use plan::Plan;
pub use pure::Annotation;
use sandbox::Sandbox;
pub use sandbox::serve as serve_sandbox;
pub use search::Budget;
use serde::Serialize;

use crate::project::Selection;
use crate::terminal::{self, count, status};

/// How often a plan is made again with what rustc has answered.
const MAX_ROUNDS: usize = 6;
/// A plan that is still wrong in this round seems to be trying one type a round.
const DOUBTING_ROUND: usize = 3;

#[derive(Serialize)]
pub struct Functions {
    pub public: usize,
    pub called: usize,
}

#[derive(Serialize)]
pub struct Results {
    #[serde(rename = "crate")]
    pub name: String,
    pub version: String,
    pub features: Vec<String>,
    pub seed: u64,
    pub cases: u64,
    pub functions: Functions,
    /// The functions that were never called, and then those that some calls could not get through.
    pub skipped: Vec<Obstacle>,
    pub findings: Vec<Finding>,
    pub annotations: Vec<Annotation>,
}

fn read_api(harness: &mut Harness, oracle: &mut Oracle) -> Result<Api> {
    let docs = harness.document()?;
    harness.complete(&docs)?;
    let subject = &harness.subject;
    if !rustdoc::FORMATS.contains(&docs.format_version) {
        terminal::warn(&format!(
            "format {} of rustdoc's JSON is unknown to this release, so functions may be missed",
            docs.format_version
        ));
    }
    let dependencies = subject.dependencies.keys().cloned().collect::<Vec<_>>();
    let api = Api::read(&docs, &subject.crate_name, &dependencies, oracle);
    let public = api.functions.iter().filter(|function| function.is_counted).count();
    ensure!(
        public > 0,
        "`{}` has nothing to call: it defines no safe public function. If a feature turns some on, pass `--features`. \
         If it re-exports another crate, test that one",
        subject.name
    );
    status("Building", &format!("calls of {}", count(public, "function")));
    Ok(if harness.settle(oracle)? {
        Api::read(&docs, &subject.crate_name, &dependencies, oracle)
    } else {
        api
    })
}

/// Plans and builds the harness.
fn build(harness: &Harness, api: &Api, oracle: &mut Oracle) -> Result<(Plan, Source, PathBuf)> {
    let mut plan = Plan::new(api, oracle);
    for round in 1..MAX_ROUNDS {
        if !harness.settle(oracle)? {
            break;
        }
        plan = Plan::new(api, oracle);
        if round == DOUBTING_ROUND {
            oracle.doubt(|oracle| _ = Plan::new(api, oracle));
        }
    }
    loop {
        if plan.calls.is_empty() {
            let uncalled = uncalled(api, &plan, &HashSet::new());
            let reasons = uncalled
                .iter()
                .take(10)
                .map(|Obstacle { function, reason }| format!("\n  {function}: {reason}"));
            bail!(
                "`{}` has nothing that `auto` can call:{}",
                harness.subject.name,
                reasons.collect::<String>()
            );
        }
        let source = Source::new(api, &plan.calls);
        match harness.build(Program::Main, &source.listing)? {
            Ok(program) => return Ok((plan, source, program)),
            Err(refused) => plan.refuse(api, &refused),
        }
    }
}

fn uncalled(api: &Api, plan: &Plan, called: &HashSet<usize>) -> Vec<Obstacle> {
    let planned: HashSet<usize> =
        plan.calls.iter().filter(|call| call.laws.is_empty()).filter_map(|call| call.function).collect();
    let functions =
        api.functions.iter().enumerate().filter(|(at, function)| function.is_counted && !called.contains(at));
    let obstacle = |(at, function): (usize, &api::Function)| {
        let reason = plan.reasons.get(&at).filter(|_| !planned.contains(&at));
        Obstacle {
            function: function.label.clone(),
            reason: reason.map_or("the search never got its arguments", String::as_str).to_owned(),
        }
    };
    functions.map(obstacle).collect()
}

pub fn run(wanted: Wanted, selection: &Selection, is_sandboxed: bool, budget: Budget) -> Result<Results> {
    let sandbox = Sandbox::new(is_sandboxed)?;
    let (harness, oracle) = (&mut Harness::create(wanted, selection)?, &mut Oracle::default());
    status("Reading", &format!("{} {}", harness.subject.name, harness.subject.version));
    let (api, subject) = (&read_api(harness, oracle)?, &harness.subject);
    let (plan, Source { shapes, kinds, .. }, program) = build(harness, api, oracle)?;

    status("Searching", &format!("for {:?} on {}", budget.time, count(budget.jobs, "core")));
    let (package, journal) = (subject.folder.clone(), harness.folder.join("journal"));
    let mission = Mission {
        calls: shapes,
        kinds,
        package,
        journal,
        is_guided: harness.is_instrumented,
        is_sandboxed: sandbox.is_on,
    };
    let outcome = &search::run(&program, &mission, &harness.folder, &sandbox, budget)?;

    let judge = Judge { harness, api, calls: &plan.calls, outcome };
    let (near_misses, annotations) = pure::discover(&judge, &sandbox, budget)?;
    let (findings, obstacles) = judge.conclude(near_misses, &sandbox, budget.jobs)?;
    let made = plan
        .calls
        .iter()
        .zip(&outcome.counts)
        .filter(|(call, count)| call.laws.is_empty() && **count != (0, 0));
    let called: HashSet<usize> =
        made.filter_map(|(call, _)| call.function).filter(|&at| api.functions[at].is_counted).collect();
    let mut skipped = uncalled(api, &plan, &called);
    let functions = Functions { public: called.len() + skipped.len(), called: called.len() };
    skipped.extend(obstacles);
    let (name, version) = (subject.name.clone(), subject.version.clone());
    Ok(Results {
        name,
        version,
        features: subject.features.clone(),
        seed: budget.seed,
        cases: outcome.cases,
        functions,
        skipped,
        findings,
        annotations,
    })
}
