//! Groups the failing runs by their likely fault.

mod hypergraph;
mod markov;
mod tree;

use super::ranking::Ranker;
use super::suite::Run;

/// The most runs that are clustered pairwise. Each remaining run joins the cluster of the most similar sampled run.
const MAX_CLUSTERED_RUNS: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Clustering {
    /// By the odds of each branch, until a split no longer changes the top lines
    Markov,
    /// By the lines that few tests cover
    Hypergraph,
    /// Keep all failing tests together
    None,
}

/// When Markov clustering stops splitting.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Stopping {
    /// For `markov`: the share of the lines that count as the most suspicious
    #[arg(long, value_name = "SHARE", default_value_t = 0.2, value_parser = share)]
    pub top_share: f64,
    /// For `markov`: do not split a cluster whose top lines are this similar to those of both its parts
    #[arg(long, value_name = "SHARE", default_value_t = 0.68, value_parser = share)]
    pub similarity: f64,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("expected a number from 0 to 1")
}

/// Clusters the failing runs, and returns the largest cluster first.
pub(super) fn split<'a>(ranker: &Ranker<'a>, method: Clustering, stopping: Stopping) -> Vec<Vec<Run<'a>>> {
    let (suite, failing) = (ranker.suite, &ranker.suite.failing);
    let step = failing.len().div_ceil(MAX_CLUSTERED_RUNS).max(1);
    let sample: Vec<Run<'a>> = failing.iter().step_by(step).copied().collect();
    let groups = match method {
        _ if failing.is_empty() => return Vec::new(),
        Clustering::None => return vec![failing.clone()],
        Clustering::Markov => markov::groups(&sample, ranker, stopping),
        Clustering::Hypergraph => hypergraph::groups(&sample, suite),
    };
    let mut cluster_of = vec![0; sample.len()];
    for (cluster_index, group) in groups.iter().enumerate() {
        group.iter().for_each(|&run| cluster_of[run] = cluster_index);
    }
    let mut clusters = vec![Vec::new(); groups.len()];
    for (number, run) in failing.iter().enumerate() {
        let nearest = || {
            let similarity = |at: usize| jaccard(&run.spectrum.lines, &sample[at].spectrum.lines);
            (0..sample.len())
                .map(|at| (similarity(at), at))
                .max_by(|a, b| a.0.total_cmp(&b.0))
                .map_or(0, |(_, at)| at)
        };
        clusters[cluster_of[if number % step == 0 { number / step } else { nearest() }]].push(*run);
    }
    clusters.sort_by_key(|runs| (std::cmp::Reverse(suite.counts(runs).failed), runs[0].test));
    clusters
}

/// The intersection of two sorted lists.
fn intersection<'a>(mut a: &'a [u32], mut b: &'a [u32]) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        loop {
            let (x, y) = (*a.first()?, *b.first()?);
            (a, b) = (&a[usize::from(x <= y)..], &b[usize::from(y <= x)..]);
            if x == y {
                return Some(x);
            }
        }
    })
}

fn jaccard(a: &[u32], b: &[u32]) -> f64 {
    let both = intersection(a, b).count();
    if a == b { 1.0 } else { both as f64 / (a.len() + b.len() - both) as f64 }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::locate::tests::{STOPPING, spectra};
    use crate::locate::{Formula, Suite};

    fn clusters(failing: &[Vec<u32>], passing: &[Vec<u32>], method: Clustering) -> Vec<Vec<usize>> {
        let spectra = spectra(failing, passing);
        let suite = Suite::of(&spectra);
        let clusters = split(&Ranker::new(&suite, Formula::Ochiai, &[]), method, STOPPING);
        clusters.iter().map(|runs| runs.iter().map(|run| run.test).collect()).collect()
    }

    #[morphcheck::metamorphic(cases = 300)]
    fn clusters_partition_the_failing_runs_and_keep_equal_ones_together(
        failing: &[BTreeSet<u8>],
        passing: &[BTreeSet<u8>],
        markov: bool,
    ) {
        let rows = |sets: &[BTreeSet<u8>]| {
            sets.iter().map(|set| set.iter().map(|&line| line.into()).collect()).collect::<Vec<_>>()
        };
        let clusters = clusters(
            &rows(failing),
            &rows(passing),
            if markov { Clustering::Markov } else { Clustering::Hypergraph },
        );
        let cluster_index = |test| clusters.iter().position(|cluster| cluster.contains(&test)).unwrap();
        assert_eq!(clusters.concat().len(), failing.len());
        for (test, lines) in failing.iter().enumerate() {
            assert_eq!(
                cluster_index(test),
                cluster_index(failing.iter().position(|first| first == lines).unwrap())
            );
        }
    }

    #[test]
    fn more_runs_than_are_compared_still_find_their_faults() {
        let run = |n: u32| (n % 3 / 2 * 10..n % 3 / 2 * 10 + 10).chain([20 + n % 5]).collect();
        let failing: Vec<Vec<u32>> = (0..MAX_CLUSTERED_RUNS as u32 + 20).map(run).collect();
        for method in [Clustering::Markov, Clustering::Hypergraph] {
            let clusters = clusters(&failing, &vec![(20..50).collect(); 3000], method);
            assert_eq!(clusters.len(), 2, "{method:?}");
            assert!(clusters[1].iter().all(|test| test % 3 == 2) && clusters[1].len() == failing.len() / 3);
        }
    }
}
