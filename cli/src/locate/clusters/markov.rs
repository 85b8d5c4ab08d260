//! Clusters runs by their branching behaviour (Jones, Bowring and Harrold).
//!
//! A run is modelled as a Markov chain: the probability of each outcome of each branch. Starting from the root,
//! clusters are split for as long as a split changes which lines are the most suspicious.

use rustc_hash::FxHashMap;

use super::tree::{Linkage, Node, Tree};
use super::{Stopping, jaccard};
use crate::locate::Counts;
use crate::locate::ranking::Ranker;
use crate::locate::suite::Run;
use crate::spectra::Names;

/// For each cluster, the mean probability of each transition over the cluster's runs.
struct Chains {
    probabilities: Vec<Vec<f32>>,
    weights: Vec<f32>,
}

/// For each branch that `run` took, the fraction of the visits to its branch point that took it.
fn transitions(run: &Run<'_>, branches: &Names) -> Vec<(u32, f32)> {
    let fork = |branch| {
        branches.name(branch).rsplit_once('>').map_or(branches.name(branch), |(fork, _outcome)| fork)
    };
    let mut visits = FxHashMap::<&str, f32>::default();
    for &(branch, count) in &run.spectrum.branches {
        *visits.entry(fork(branch)).or_default() += count as f32;
    }
    run.spectrum
        .branches
        .iter()
        .map(|&(branch, count)| (branch, count as f32 / visits[fork(branch)]))
        .collect()
}

impl Chains {
    fn of(runs: &[Run<'_>], branches: &Names) -> Self {
        let mut columns = FxHashMap::default();
        let chain = |run: &Run<'_>| {
            // A run without branches has no transitions, so each of its lines counts as one.
            let lines = run.spectrum.lines.iter().map(|&line| (branches.len() as u32 + line, 1.0));
            let chain =
                if run.spectrum.branches.is_empty() { lines.collect() } else { transitions(run, branches) };
            let column = |(transition, probability)| {
                let next = columns.len();
                (*columns.entry(transition).or_insert(next), probability)
            };
            chain.into_iter().map(column).collect::<Vec<_>>()
        };
        let chains: Vec<_> = runs.iter().map(chain).collect();
        let dense = |chain: Vec<(usize, f32)>| {
            let mut dense = vec![0.0; columns.len()];
            chain.into_iter().for_each(|(column, probability)| dense[column] = probability);
            dense
        };
        Self {
            probabilities: chains.into_iter().map(dense).collect(),
            weights: runs.iter().map(|run| run.times as f32).collect(),
        }
    }
}

impl Linkage for Chains {
    fn distance(&self, a: usize, b: usize) -> f64 {
        self.probabilities[a]
            .iter()
            .zip(&self.probabilities[b])
            .map(|(a, b)| (a - b).abs())
            .sum::<f32>()
            .into()
    }

    fn merge(&mut self, a: usize, b: usize) {
        self.weights[a] += self.weights[b];
        let (share, other) = (self.weights[b] / self.weights[a], std::mem::take(&mut self.probabilities[b]));
        self.probabilities[a]
            .iter_mut()
            .zip(other)
            .for_each(|(mean, other)| *mean += (other - *mean) * share);
    }
}

pub(super) fn groups(runs: &[Run<'_>], ranker: &Ranker<'_>, stopping: Stopping) -> Vec<Vec<usize>> {
    let covered = ranker.rank(runs).iter().filter(|ranked| ranked.covering != Counts::default()).count();
    let top = ((covered as f64 * stopping.top_share).ceil() as usize).max(1);
    let most_suspicious = |node: &Node| {
        let ranking = ranker.suspects(&node.members.iter().map(|&run| runs[run]).collect::<Vec<_>>());
        // Lines that tie with the last one count too.
        let least = ranking.get(top - 1).map_or(f64::NEG_INFINITY, |last| last.score);
        let mut lines: Vec<u32> =
            ranking.iter().take_while(|line| line.score >= least).map(|ranked| ranked.line).collect();
        lines.sort_unstable();
        lines
    };
    let mut chains = Chains::of(runs, &ranker.suite.spectra.entities.branches);
    Tree::grow(runs.len(), &mut chains).cut(&mut |node, parts, _| {
        let whole = most_suspicious(node);
        parts.into_iter().any(|part| jaccard(&whole, &most_suspicious(part)) < stopping.similarity)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spectra::Spectrum;

    #[test]
    fn distance_uses_probabilities_not_counts() {
        let mut names = Names::default();
        let [yes, no, other] = ["a:1:1#0>0", "a:1:1#0>1", "a:2:1#0>0"].map(|name| names.id(name));
        let spectra =
            [vec![(yes, 1), (no, 3)], vec![(yes, 10), (no, 30)], vec![(yes, 1), (no, 1), (other, 9)]]
                .map(|branches| Spectrum { branches, ..Spectrum::default() });
        let chains =
            Chains::of(&spectra.each_ref().map(|spectrum| Run { test: 0, times: 1, spectrum }), &names);
        assert_eq!([chains.distance(0, 1), chains.distance(0, 2)], [0.0, 1.5]);
    }
}
