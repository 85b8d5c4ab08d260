//! Clusters runs by the lines that they share, giving more weight to lines that few runs cover (Hybiscus, by An et
//! al.).

use super::intersection;
use super::tree::{Linkage, Tree};
use crate::locate::suite::{Run, Suite, Tally};

/// Average linkage: the distance between two clusters is the mean distance between their runs.
struct AverageLinkage {
    distances: Vec<Vec<f64>>,
    weights: Vec<f64>,
}

impl AverageLinkage {
    fn of(runs: &[Run<'_>], suite: &Suite<'_>) -> Self {
        let failing = Tally::of(&suite.failing, suite.spectra);
        let line_weights: Vec<f64> =
            failing.lines.iter().zip(&suite.passing.lines).map(|(ef, ep)| 1.0 / (ef + ep) as f64).collect();
        let link = |a: usize, b: usize| -> f64 {
            intersection(&runs[a].spectrum.lines, &runs[b].spectrum.lines)
                .map(|line| line_weights[line as usize])
                .sum()
        };
        let own: Vec<f64> = (0..runs.len()).map(|run| link(run, run)).collect();
        let mut distances = vec![vec![0.0; runs.len()]; runs.len()];
        for (a, b) in (0..runs.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let distance = match link(a, b) {
                0.0 => f64::from(own[a] + own[b] > 0.0),
                link => 1.0 - f64::midpoint(link / own[a], link / own[b]),
            };
            (distances[a][b], distances[b][a]) = (distance, distance);
        }
        Self { distances, weights: runs.iter().map(|run| run.times as f64).collect() }
    }
}

impl Linkage for AverageLinkage {
    fn distance(&self, a: usize, b: usize) -> f64 {
        self.distances[a][b]
    }

    fn merge(&mut self, a: usize, b: usize) {
        self.weights[a] += self.weights[b];
        let share = self.weights[b] / self.weights[a];
        for other in 0..self.weights.len() {
            let distance =
                self.distances[a][other] + (self.distances[b][other] - self.distances[a][other]) * share;
            (self.distances[a][other], self.distances[other][a]) = (distance, distance);
        }
    }
}

pub(super) fn groups(runs: &[Run<'_>], suite: &Suite<'_>) -> Vec<Vec<usize>> {
    let tree = Tree::grow(runs.len(), &mut AverageLinkage::of(runs, suite));
    let mut heights: Vec<f64> =
        tree.0.iter().filter_map(|node| Some(node.parts?.1)).chain([0.0, 1.0]).collect();
    heights.sort_by(f64::total_cmp);
    let widest =
        heights.windows(2).max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0]))).map_or(1.0, |gap| gap[0]);
    tree.cut(&mut |_, _, distance| distance > widest)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::locate::tests::spectra;

    #[test]
    fn a_line_counts_by_how_few_runs_cover_it() {
        let spectra = spectra(&[[0, 1], [0, 2]], &[[0, 2], [0, 3]]);
        let suite = Suite::of(&spectra);
        // Line 0 has weight 1/4, line 1 has weight 1, and line 2 has weight 1/2.
        assert!(
            (AverageLinkage::of(&suite.failing, &suite).distance(0, 1)
                - (1.0 - f64::midpoint(0.2, 1.0 / 3.0)))
            .abs()
                < 1e-12
        );
    }
}
