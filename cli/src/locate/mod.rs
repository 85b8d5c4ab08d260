//! Finds faulty lines from spectra. Nothing here runs a process.

mod clusters;
mod flitsr;
mod formula;
mod operations;
mod ranking;
mod suite;

pub use clusters::{Clustering, Stopping};
pub use formula::{Counts, Formula};
pub use operations::operations;
pub use ranking::Ranked;
use ranking::Ranker;
use suite::{Run, Suite};

use crate::spectra::Spectra;

#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Ranking")]
pub struct Method {
    /// How a line is scored, where ef of F failing and ep of P passing runs cover it
    #[arg(long, value_enum, default_value_t = Formula::Dstar)]
    pub formula: Formula,
    /// Put the best line for each suspected fault on top (FLITSR), with any formula
    #[arg(long)]
    pub flitsr: bool,
    /// How failing tests are split by fault
    #[arg(long, value_enum, value_name = "METHOD", default_value_t = Clustering::Hypergraph)]
    pub clusters: Clustering,
    #[command(flatten)]
    pub stopping: Stopping,
}

/// A ranking of lines for some of the failing runs, compared with all passing runs.
pub struct View {
    /// The tests that the failing runs belong to.
    pub tests: Vec<usize>,
    pub runs: Counts,
    pub ranking: Vec<Ranked>,
}

pub struct Located {
    pub whole: View,
    /// One view for each suspected fault, which ranks only the lines that its failing runs cover.
    pub clusters: Vec<View>,
}

/// Ranks the lines and clusters the failures. `operations` breaks ties, and holds a count for each line or is empty.
pub fn locate(spectra: &Spectra, operations: &[usize], method: Method) -> Located {
    let suite = Suite::of(spectra);
    let ranker = Ranker::new(&suite, method.formula, operations);
    let view = |failing: &[Run<'_>], mut ranking: Vec<Ranked>| {
        if method.flitsr {
            flitsr::improve(&mut ranking, &ranker, failing);
        }
        let mut tests: Vec<usize> = failing.iter().map(|run| run.test).collect();
        tests.dedup();
        View { tests, runs: suite.counts(failing), ranking }
    };
    let clusters = clusters::split(&ranker, method.clusters, method.stopping);
    let ranking = if suite.failing.is_empty() { Vec::new() } else { ranker.rank(&suite.failing) };
    Located {
        whole: view(&suite.failing, ranking),
        clusters: clusters.iter().map(|runs| view(runs, ranker.suspects(runs))).collect(),
    }
}

impl View {
    /// The ranked lines that a failing run covers.
    pub fn suspects(&self) -> impl Iterator<Item = &Ranked> {
        self.ranking.iter().filter(|ranked| ranked.covering.failed > 0)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::spectra::{RecordedTest, Spectrum};

    pub(super) const STOPPING: Stopping = Stopping { top_share: 0.2, similarity: 0.68 };

    /// Builds spectra with the failing tests first, in which each line's id equals its number.
    pub(super) fn spectra<L: AsRef<[u32]>>(failing: &[L], passing: &[L]) -> Spectra {
        let mut spectra = Spectra::default();
        for (number, lines) in failing.iter().chain(passing).map(L::as_ref).enumerate() {
            (0..=lines.iter().max().map_or(0, |&last| last.into()))
                .for_each(|line| _ = spectra.entities.lines.id_of_number(line));
            let spectrum = Spectrum { lines: lines.to_vec(), ..Spectrum::default() };
            spectra.tests.push(RecordedTest {
                passed: number >= failing.len(),
                spectrum,
                ..RecordedTest::default()
            });
        }
        spectra
    }

    #[morphcheck::metamorphic(
        cases = 200,
        permutative(failing),
        permutative(passing),
        inclusive(passing, BTreeSet::new())
    )]
    fn ranking(failing: &[BTreeSet<u8>], passing: &[BTreeSet<u8>], flitsr: bool) -> Vec<(u32, f64)> {
        let rows = |sets: &[BTreeSet<u8>]| {
            sets.iter().map(|set| set.iter().map(|&line| line.into()).collect()).collect::<Vec<Vec<_>>>()
        };
        let method =
            Method { formula: Formula::Ochiai, flitsr, clusters: Clustering::None, stopping: STOPPING };
        let located = locate(&spectra(&rows(failing), &rows(passing)), &[], method);
        located.whole.suspects().map(|ranked| (ranked.line, ranked.score)).collect()
    }
}
