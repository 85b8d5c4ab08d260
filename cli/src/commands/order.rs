//! `cargo morphcheck order`.

use std::borrow::Cow;

use anyhow::Result;
use console::style;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::spectra::SpectraArgs;
use crate::order::{Technique, apfd, order};
use crate::project::{self, Ending, Project, Test};
use crate::spectra::{Spectra, Spectrum};
use crate::terminal::{self, count, plain};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Function,
    Statement,
    Branch,
}

#[derive(Debug, clap::Args)]
pub struct Order {
    /// How the next test is chosen
    #[arg(long, value_enum, default_value_t = Technique::Additional)]
    technique: Technique,
    /// What counts as covered
    #[arg(long, value_enum, default_value_t = Level::Branch)]
    level: Level,
    /// Fixes all random choices [default: `MORPHCHECK_SEED`, or a fresh one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Run the tests in that order, and stop at the first failure
    #[arg(long)]
    run: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: SpectraArgs,
}

#[derive(Serialize)]
struct Ordered {
    order: Vec<String>,
    apfd: Option<f64>,
    technique: Technique,
    level: Level,
    seed: u64,
    /// The tests that are missing from the spectra. They come first in the order.
    new: Vec<String>,
    /// With `--run`: how many tests ran.
    ran: usize,
    /// The test that stopped `--run` or, without `--run`, the tests that failed while the spectra were recorded.
    failed: Vec<String>,
}

impl Level {
    fn of(self, spectrum: &Spectrum) -> Cow<'_, [u32]> {
        match self {
            Self::Function => Cow::from(&spectrum.functions),
            Self::Statement => Cow::from(&spectrum.lines),
            Self::Branch => spectrum.branches_taken().into(),
        }
    }
}

impl Order {
    /// Returns whether a test failed.
    pub fn run(&self) -> Result<bool> {
        let seed = match self.seed {
            Some(seed) => seed,
            None => project::variables::seed(None)?.unwrap_or_else(project::variables::fresh_seed),
        };
        let (mut spectra, _) = self.source.load()?;
        let current = self.current_tests(&spectra)?;
        let mut tests = Vec::new();
        match current {
            Some(current) => tests = align(&mut spectra, &current),
            None => self.source.filter(&mut spectra)?,
        }
        let is_new = |test: usize| tests.get(test).is_some_and(|(_, is_new)| *is_new);
        let (new, known): (Vec<usize>, Vec<usize>) = (0..spectra.tests.len()).partition(|&test| is_new(test));
        // Imported spectra may only have lines, which are then used for every level.
        let has_level = spectra.tests.iter().any(|test| !self.level.of(&test.spectrum).is_empty());
        let level = if has_level { self.level } else { Level::Statement };
        let covered: Vec<Cow<'_, [u32]>> =
            known.iter().map(|&test| level.of(&spectra.tests[test].spectrum)).collect();
        let ordered = order(&covered.iter().map(AsRef::as_ref).collect::<Vec<_>>(), self.technique, seed);
        let numbers: Vec<usize> =
            new.iter().copied().chain(ordered.into_iter().map(|at| known[at])).collect();
        let labels = spectra.labels();
        let named = |numbers: &[usize]| numbers.iter().map(|&test| labels[test].clone()).collect::<Vec<_>>();
        let mut result = Ordered {
            order: named(&numbers),
            apfd: apfd(&numbers, spectra.faults.iter().map(|(_, tests)| tests.as_slice())),
            technique: self.technique,
            level: self.level,
            seed,
            new: named(&new),
            ran: 0,
            failed: Vec::new(),
        };
        if self.run {
            self.run_in_order(numbers.iter().map(|&test| &tests[test].0), &mut result)?;
        } else if self.source.spectra.is_none() {
            result.failed = named(
                &numbers.iter().copied().filter(|&test| !spectra.tests[test].passed).collect::<Vec<_>>(),
            );
        }
        if self.json { terminal::print_json(&result) } else { self.show(&result) }?;
        Ok(!result.failed.is_empty())
    }

    /// Lists the project's current tests, if `--run` needs them or they may have changed since the spectra were
    /// recorded.
    fn current_tests(&self, spectra: &Spectra) -> Result<Option<Vec<Test>>> {
        let list = || Project::open(&self.source.selection)?.tests(None, &self.source.limits);
        if self.run {
            return list().map(Some);
        }
        if self.source.spectra.is_none() || spectra.tests.iter().all(|test| test.target.is_none()) {
            return Ok(None);
        }
        terminal::note("building the tests, to look for any that are newer than the spectra");
        let is_known = |test: &Test| spectra.tests.iter().any(|known| known.name == test.name);
        match list() {
            Ok(tests) if tests.iter().any(is_known) => return Ok(Some(tests)),
            Ok(_) => {
                terminal::warn("the spectra are of none of this project's tests, so only theirs are ordered");
            }
            Err(error) if project::is_interrupted() => return Err(error),
            Err(error) => {
                terminal::warn(&format!("cannot look for tests that are newer than the spectra: {error:#}"));
            }
        }
        Ok(None)
    }

    fn run_in_order<'a>(&self, tests: impl Iterator<Item = &'a Test>, result: &mut Ordered) -> Result<()> {
        let progress = terminal::progress("Running", Some(result.order.len()));
        for (test, label) in tests.zip(&result.order) {
            progress.set_message(plain(label));
            let finished = test.run(&[], self.source.limits.timeout)?;
            result.ran += 1;
            progress.inc(1);
            let verdict = match finished.ending {
                Ending::Passed => style("ok".to_owned()).green(),
                Ending::Failed => style("FAILED".to_owned()).red(),
                Ending::Crashed => style("CRASHED".to_owned()).red(),
                Ending::TimedOut => {
                    style(format!("FAILED: it took over {:?} (`--timeout`)", self.source.limits.timeout))
                        .red()
                }
            };
            if !self.json {
                progress.suspend(|| terminal::print(&format!("test {} ... {verdict}\n", plain(label))))?;
            }
            if finished.ending != Ending::Passed {
                progress.suspend(|| eprintln!("{}", finished.output));
                result.failed.push(label.clone());
                break;
            }
        }
        Ok(())
    }

    /// Prints the result. Only the test names go to stdout, so that another program can read them.
    fn show(&self, result: &Ordered) -> Result<()> {
        if !self.run {
            terminal::print(&result.order.iter().map(|name| plain(name) + "\n").collect::<String>())?;
        }
        let mut summary =
            format!("ordered {} with `--seed {}`", count(result.order.len(), "test"), result.seed);
        if !result.new.is_empty() {
            summary = format!("{summary}; {} new since the spectra went first", result.new.len());
        }
        summary.extend(result.apfd.map(|apfd| format!("; APFD {apfd:.3}")));
        match (self.run, &result.failed[..]) {
            (true, []) => summary += "; all passed",
            (true, _) => summary = format!("{summary}; stopped at number {}, which failed", result.ran),
            (false, []) => {}
            (false, failed) => {
                summary = format!("{summary}; {} failed: try `cargo morphcheck locate`", failed.len());
            }
        }
        terminal::note(&summary);
        Ok(())
    }
}

/// Makes the spectra list exactly the `current` tests. Returns these tests in the spectra's order, each with whether it
/// is new.
fn align(spectra: &mut Spectra, current: &[Test]) -> Vec<(Test, bool)> {
    let mut by_name = FxHashMap::<String, Vec<Test>>::default();
    current.iter().for_each(|test| by_name.entry(test.name.clone()).or_default().push(test.clone()));
    let mut tests = Vec::new();
    spectra.retain(|known| {
        let is_match =
            |test: &Test| known.target.as_ref().is_none_or(|target| *target == test.binary.label());
        let found = by_name
            .get_mut(&known.name)
            .and_then(|same_name| Some(same_name.remove(same_name.iter().position(is_match)?)));
        found.map(|test| tests.push((test, false))).is_some()
    });
    if tests.is_empty() && current.len() > 1 {
        terminal::warn("the spectra have none of these tests, so their order says nothing");
    }
    for test in current.iter().filter_map(|test| by_name.remove(&test.name)).flatten() {
        spectra.tests.push(crate::spectra::RecordedTest {
            name: test.name.clone(),
            target: Some(test.binary.label()),
            ..Default::default()
        });
        tests.push((test, true));
    }
    tests
}
