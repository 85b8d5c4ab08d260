//! The runs that are compared. A run is an ordinary test, or one case of a generated test.

use super::formula::Counts;
use crate::spectra::{Spectra, Spectrum};

#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// The index of the test that this run belongs to.
    pub test: usize,
    /// How many identical runs this one represents.
    pub times: u64,
    pub spectrum: &'a Spectrum,
}

/// How many runs cover each line and each branch.
#[derive(Clone)]
pub struct Tally {
    pub runs: u64,
    pub lines: Vec<u64>,
    pub branches: Vec<u64>,
}

pub struct Suite<'a> {
    pub spectra: &'a Spectra,
    pub failing: Vec<Run<'a>>,
    pub passing: Tally,
}

impl<'a> Suite<'a> {
    pub fn of(spectra: &'a Spectra) -> Self {
        let (mut failing, mut passing) = (Vec::new(), Vec::new());
        for (number, test) in spectra.tests.iter().enumerate() {
            let cases = test.cases.iter().map(|case| (case.passed, case.times, &case.spectrum));
            let cases_explain_verdict =
                !test.cases.is_empty() && test.passed == test.cases.iter().all(|case| case.passed);
            for (passed, times, spectrum) in
                cases.chain((!cases_explain_verdict).then_some((test.passed, 1, &test.spectrum)))
            {
                let side = if passed { &mut passing } else { &mut failing };
                side.push(Run { test: number, times: times.into(), spectrum });
            }
        }
        Self { spectra, failing, passing: Tally::of(&passing, spectra) }
    }

    pub fn counts(&self, failing: &[Run<'_>]) -> Counts {
        Counts { failed: failing.iter().map(|run| run.times).sum(), passed: self.passing.runs }
    }
}

impl Tally {
    pub fn of(runs: &[Run<'_>], spectra: &Spectra) -> Self {
        let entities = &spectra.entities;
        let mut tally = Self {
            runs: 0,
            lines: vec![0; entities.lines.len()],
            branches: vec![0; entities.branches.len()],
        };
        for Run { times, spectrum, .. } in runs {
            tally.runs += times;
            spectrum.lines.iter().for_each(|&line| tally.lines[line as usize] += times);
            spectrum.branches.iter().for_each(|&(branch, _)| tally.branches[branch as usize] += times);
        }
        tally
    }
}

impl Run<'_> {
    pub fn covers(&self, line: u32) -> bool {
        self.spectrum.lines.binary_search(&line).is_ok()
    }
}
