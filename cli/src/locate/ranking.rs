//! Ranks lines from most to least suspicious.

use super::formula::{Counts, Formula};
use super::suite::{Run, Suite, Tally};
use crate::spectra::LineLocation;

#[derive(Clone, Copy, Debug)]
pub struct Ranked {
    pub line: u32,
    pub score: f64,
    pub covering: Counts,
    /// Whether FLITSR moved the line to the top.
    pub is_picked: bool,
    /// The score of the most suspicious branch that starts on the line, which breaks ties.
    branch_score: f64,
}

pub struct Ranker<'a> {
    pub suite: &'a Suite<'a>,
    formula: Formula,
    operations: &'a [usize],
    /// The position of each line when all lines are sorted by file and number.
    positions: Vec<usize>,
    /// The line that each branch starts on.
    branch_lines: Vec<Option<u32>>,
}

impl<'a> Ranker<'a> {
    pub fn new(suite: &'a Suite<'a>, formula: Formula, operations: &'a [usize]) -> Self {
        let (lines, branches) = (&suite.spectra.entities.lines, &suite.spectra.entities.branches);
        let mut sorted: Vec<_> = lines.iter().map(|name| (LineLocation::of(name), name)).zip(0..).collect();
        sorted.sort_unstable();
        let mut positions = vec![0; lines.len()];
        for (position, (_, line)) in sorted.into_iter().enumerate() {
            positions[line] = position;
        }
        let branch_lines = branches.iter().map(|branch| lines.find(branch.rsplit_once(':')?.0)).collect();
        Self { suite, formula, operations, positions, branch_lines }
    }

    /// Ranks every line, comparing the `failing` runs with all passing runs.
    pub fn rank(&self, failing: &[Run<'_>]) -> Vec<Ranked> {
        let mut ranking = self.scores(failing);
        self.sort(&mut ranking);
        ranking
    }

    /// Ranks only the lines that one of the `failing` runs covers.
    pub fn suspects(&self, failing: &[Run<'_>]) -> Vec<Ranked> {
        let mut ranking = self.scores(failing);
        ranking.retain(|ranked| ranked.covering.failed > 0);
        self.sort(&mut ranking);
        ranking
    }

    fn scores(&self, failing: &[Run<'_>]) -> Vec<Ranked> {
        let (failed, passed) = (Tally::of(failing, self.suite.spectra), &self.suite.passing);
        let score =
            |covering| self.formula.score(covering, Counts { failed: failed.runs, passed: passed.runs });
        let ranked = |line: usize| {
            let covering = Counts { failed: failed.lines[line], passed: passed.lines[line] };
            let score = score(covering);
            Ranked { line: line as u32, score, covering, is_picked: false, branch_score: score }
        };
        let mut ranking: Vec<Ranked> = (0..self.positions.len()).map(ranked).collect();
        for (branch, line) in self.branch_lines.iter().enumerate() {
            if let (Some(line), failed @ 1..) = (line, failed.branches[branch]) {
                let best = &mut ranking[*line as usize].branch_score;
                *best = best.max(score(Counts { failed, passed: passed.branches[branch] }));
            }
        }
        ranking
    }

    fn sort(&self, ranking: &mut [Ranked]) {
        ranking.sort_unstable_by(|a, b| {
            (b.score.total_cmp(&a.score))
                .then(b.covering.failed.cmp(&a.covering.failed))
                .then_with(|| self.operations.get(b.line as usize).cmp(&self.operations.get(a.line as usize)))
                .then(b.branch_score.total_cmp(&a.branch_score))
                .then(self.positions[a.line as usize].cmp(&self.positions[b.line as usize]))
        });
    }
}
