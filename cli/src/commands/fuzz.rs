//! `cargo morphcheck fuzz`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use morphcheck::__private::cli::protocol::{Failure, FailureKind, Persistence, Report, Task};
use morphcheck::__private::cli::stable_hash;
use serde::Serialize;

use super::search::Search;
use crate::coverage::FUZZ_PROBE;
use crate::project::{CLAIMS, Project, Test, failure_json, in_parallel, is_fatal, is_interrupted, shard};
use crate::terminal::{self, count, plain};

/// The longest that a test runs at a time. Between these slices, its processes share inputs through the corpus.
const MAX_SLICE: Duration = Duration::from_secs(3);

#[derive(Debug, clap::Args)]
pub struct Fuzz {
    /// Take the Kth of N shares of the tests, counted from 1
    #[arg(long, value_name = "K/N", default_value = "1/1", value_parser = shard)]
    shard: (usize, usize),
    /// Stop at the first failure
    #[arg(long)]
    fail_fast: bool,
    #[command(flatten)]
    search: Search,
}

#[derive(Default, Serialize)]
struct TestProgress {
    test: String,
    target: String,
    cases: u64,
    seconds: f64,
    corpus: u64,
    blocks: u64,
    failed: bool,
    /// Whether further search in this test would be useless.
    #[serde(skip)]
    is_finished: bool,
}

#[derive(Serialize)]
struct FoundFailure {
    test: String,
    /// The seconds from the start of the search to the end of the slice that found it.
    after: f64,
    #[serde(flatten, serialize_with = "failure_json")]
    failure: Failure,
}

#[derive(Default)]
struct Campaign {
    tests: Vec<TestProgress>,
    /// The failures by their key, which merges a panic that several tests of a function find.
    failures: BTreeMap<String, FoundFailure>,
    warnings: BTreeSet<String>,
    slices: usize,
}

#[derive(Serialize)]
struct FuzzOutput<'a> {
    seed: u64,
    seconds: f64,
    interrupted: bool,
    tests: &'a [TestProgress],
    failures: Vec<&'a FoundFailure>,
    warnings: &'a BTreeSet<String>,
}

/// Ranks the reports of one failure: newly saved is the most useful, then replayed, then unsaved.
fn informativeness(failure: &Failure) -> u8 {
    match failure.persistence {
        Persistence::Saved { .. } => 2,
        Persistence::Replayed { .. } => 1,
        Persistence::Nowhere | Persistence::Refused(_) => 0,
    }
}

impl Campaign {
    fn of(tests: &[Test]) -> Self {
        let progress = |test: &Test| TestProgress {
            test: test.name.clone(),
            target: test.binary.label(),
            ..TestProgress::default()
        };
        Self { tests: tests.iter().map(progress).collect(), ..Self::default() }
    }

    /// The next test in turn, and the number of its slice.
    fn next(&mut self) -> Option<(usize, usize)> {
        let count = self.tests.len();
        let slice =
            (self.slices..self.slices + count).find(|slice| !self.tests[slice % count].is_finished)?;
        self.slices = slice + 1;
        Some((slice % count, slice))
    }

    fn add(&mut self, number: usize, report: Report, after: Duration) {
        let test = &mut self.tests[number];
        (test.cases, test.seconds) = (test.cases + report.cases, test.seconds + report.seconds);
        if let Some(coverage) = report.details.coverage {
            (test.corpus, test.blocks) = (coverage.corpus, test.blocks.max(coverage.blocks));
        }
        test.failed |= !report.failures.is_empty();
        // Each slice begins with the saved failures, and would not get past a hang, a crash or a vacuous test.
        test.is_finished |=
            report.failures.iter().any(|failure| is_fatal(failure) || failure.kind == FailureKind::Vacuous);
        self.warnings.extend(
            report.warnings.into_iter().map(|warning| warning.lines().next().unwrap_or("").to_owned()),
        );
        for failure in report.failures {
            let known = self.failures.entry(failure.key.clone()).or_insert(FoundFailure {
                test: test.test.clone(),
                after: after.as_secs_f64(),
                failure: failure.clone(),
            });
            if informativeness(&failure) >= informativeness(&known.failure) {
                (known.test, known.failure) = (test.test.clone(), failure);
            }
        }
    }

    fn summary(&self) -> String {
        let total = |figure: fn(&TestProgress) -> u64| self.tests.iter().map(figure).sum::<u64>();
        format!(
            "{}, {} in the corpus, {}",
            count(total(|test| test.cases), "case"),
            total(|test| test.corpus),
            count(self.failures.len(), "failure")
        )
    }

    fn text(&self) -> String {
        let row = |TestProgress { test, cases, blocks, corpus, failed, .. }: &TestProgress| {
            let mark = if *failed { "  FAILED" } else { "" };
            format!("  {cases:>11}  {blocks:>6}  {corpus:>6}  {}{mark}\n", plain(test))
        };
        let messages: String =
            self.failures.values().map(|found| found.failure.to_string() + "\n\n").collect();
        let table: String = self.tests.iter().map(row).collect();
        format!("{messages}        cases  blocks  corpus  test\n{table}\n{}\n", self.summary())
    }
}

impl Fuzz {
    /// Returns whether a failure was found.
    pub fn run(&self) -> Result<bool> {
        let project = Project::open(&self.search.selection)?;
        let all = self.search.tests(&project, &FUZZ_PROBE, CLAIMS)?;
        // With more shards than tests, several search one test, each under its own seeds.
        let shares = self.shard.1.min(all.len());
        let tests: Vec<Test> = all.into_iter().skip((self.shard.0 - 1) % shares).step_by(shares).collect();
        let (campaign, seed, started) = (Mutex::new(Campaign::of(&tests)), project.seed()?, Instant::now());
        let result = self.search_all(&project, &tests, seed, &campaign);
        let has_all_reports = result.is_ok();
        if !is_interrupted() {
            result?;
        }
        let campaign = campaign.into_inner().unwrap_or_else(PoisonError::into_inner);
        let Campaign { tests, failures, warnings, .. } = &campaign;
        if self.search.json {
            let (seconds, interrupted) = (started.elapsed().as_secs_f64(), is_interrupted());
            terminal::print_json(&FuzzOutput {
                seed,
                seconds,
                interrupted,
                tests,
                failures: failures.values().collect(),
                warnings,
            })?;
        } else {
            warnings.iter().for_each(|warning| terminal::warn(warning));
            terminal::print(&campaign.text())?;
        }
        if let (Some(idle), true) =
            (tests.iter().find(|test| test.cases == 0), failures.is_empty() && !is_interrupted())
        {
            bail!(
                "`{}` checked no case in its time; `cargo test` says why, or give it more `--time`",
                plain(&idle.test)
            );
        }
        if is_interrupted() {
            terminal::note(if has_all_reports {
                "interrupted"
            } else {
                "interrupted before each test could report; `cargo test` replays any failure that is not shown"
            });
        }
        Ok(!failures.is_empty())
    }

    fn search_all(
        &self,
        project: &Project,
        tests: &[Test],
        seed: u64,
        campaign: &Mutex<Campaign>,
    ) -> Result<()> {
        let campaign = || campaign.lock().unwrap_or_else(PoisonError::into_inner);
        let (jobs, started, time) = (self.search.jobs(), Instant::now(), self.search.time()?);
        let length = time.div_f64(tests.len().div_ceil(jobs.get()) as f64).min(MAX_SLICE);
        let progress = terminal::progress("Fuzzing", None);
        let worker = |(): &()| {
            while !is_interrupted() && (!self.fail_fast || campaign().failures.is_empty()) {
                let Some((number, slice)) = campaign().next() else { break };
                // However short the time, each test gets a turn.
                let left = if slice < tests.len() { length } else { time.saturating_sub(started.elapsed()) };
                if left < length / 10 {
                    break;
                }
                let (test, seed) =
                    (&tests[number], stable_hash(seed, &format!("{} {slice}", self.shard.0)) % 1_000_000_000);
                let task = if self.fail_fast { Task::FuzzUntilFailure } else { Task::Fuzz };
                let report = project.run_task(test, task, seed, Some(left.min(length)))?;
                let has_died = report.failures.iter().any(is_fatal);
                campaign().add(number, report, started.elapsed());
                if has_died && !is_interrupted() {
                    let shrunk = project.run_task(test, Task::Isolate, seed, Some(length))?;
                    campaign().add(number, shrunk, started.elapsed());
                }
                progress.set_message(campaign().summary());
            }
            Ok(())
        };
        in_parallel(&vec![(); jobs.get()], Some(jobs), worker)?;
        progress.set_message("minimising the corpus");
        let prune = |&number: &usize| {
            if !is_interrupted() && !campaign().tests[number].is_finished {
                let report = project.run_task(&tests[number], Task::Prune, seed, None)?;
                campaign().tests[number].corpus =
                    report.details.coverage.map_or(0, |coverage| coverage.corpus);
            }
            Ok(())
        };
        in_parallel(&(0..tests.len()).collect::<Vec<_>>(), Some(jobs), prune).map(drop)
    }
}
