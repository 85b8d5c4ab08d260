//! Spectra record which code each test executed. This module holds them, and reads and writes their files.

mod json;
mod lcov;
mod names;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::FxHashMap;

pub use names::{LineLocation, Names};

/// Whether a line of a file counts. LCOV has all lines, those of the tests too.
pub type LineFilter<'a> = dyn Fn(&str, u32) -> bool + 'a;

#[derive(Debug, Default)]
pub struct Spectra {
    pub tests: Vec<RecordedTest>,
    pub entities: Entities,
    /// Each known fault, with the tests that expose it.
    pub faults: Vec<(String, Vec<usize>)>,
    /// The seed of the generated cases, if there are any.
    pub seed: Option<u64>,
}

/// The names of everything that can be covered, including what no test covers.
#[derive(Debug, Default)]
pub struct Entities {
    /// `file:line`, a bare line number, or any other name.
    pub lines: Names,
    pub functions: Names,
    /// `file:line:column#nth>outcome`. Names that are equal up to the `>` are the outcomes of one branch point.
    pub branches: Names,
}

#[derive(Debug, Default)]
pub struct RecordedTest {
    pub name: String,
    /// The test's package and cargo target.
    pub target: Option<String>,
    pub passed: bool,
    pub spectrum: Spectrum,
    /// The test's generated cases, if morphcheck generated it.
    pub cases: Vec<Case>,
}

/// A group of generated cases with the same verdict and the same coverage.
#[derive(Debug)]
pub struct Case {
    pub passed: bool,
    pub times: u32,
    pub spectrum: Spectrum,
}

/// What one test or case executed, as sorted ids from [`Entities`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spectrum {
    pub lines: Vec<u32>,
    pub functions: Vec<u32>,
    /// Each branch, with how often it was taken.
    pub branches: Vec<(u32, u32)>,
}

impl Spectrum {
    /// Sorts the ids and merges duplicates.
    pub fn normalize(&mut self) {
        sort_distinct(&mut self.lines);
        sort_distinct(&mut self.functions);
        self.branches.sort_unstable();
        self.branches.dedup_by(|next, kept| {
            let is_repeat = next.0 == kept.0;
            kept.1 = kept.1.saturating_add(if is_repeat { next.1 } else { 0 });
            is_repeat
        });
    }

    pub fn add(&mut self, other: &Self) {
        self.lines.extend(&other.lines);
        self.functions.extend(&other.functions);
        self.branches.extend(&other.branches);
        self.normalize();
    }

    pub fn branches_taken(&self) -> Vec<u32> {
        self.branches.iter().map(|&(branch, _)| branch).collect()
    }
}

fn sort_distinct(numbers: &mut Vec<u32>) {
    let words = numbers.iter().max().map_or(0, |&last| last as usize / 64 + 1);
    if words > 4 * numbers.len() {
        numbers.sort_unstable();
        numbers.dedup();
    } else {
        // For dense numbers, a bit set is several times faster than sorting.
        let mut bits = vec![0_u64; words];
        numbers.drain(..).for_each(|number| bits[number as usize / 64] |= 1 << (number % 64));
        for (first, mut word) in (0..).step_by(64).zip(bits) {
            while word != 0 {
                numbers.push(first + word.trailing_zeros());
                word &= word - 1;
            }
        }
    }
    numbers.shrink_to_fit();
}

impl Case {
    /// Merges the cases that have the same verdict, lines and branches.
    pub fn merged(cases: Vec<Self>) -> Vec<Self> {
        let (mut merged, mut known) = (Vec::<Self>::new(), FxHashMap::default());
        for case in cases {
            let key = (case.passed, case.spectrum.lines.clone(), case.spectrum.branches_taken());
            let at = *known.entry(key).or_insert(merged.len());
            match merged.get_mut(at) {
                Some(first) => first.times += case.times,
                None => merged.push(case),
            }
        }
        merged
    }
}

impl Spectra {
    /// Reads a JSON file or a folder of LCOV files. LCOV paths under `root` are made relative to `root`.
    pub fn read(path: &Path, root: &Path, counts: &LineFilter<'_>) -> Result<Self> {
        let read = || {
            ensure!(
                path.is_dir() || !lcov::is_lcov(path),
                "LCOV needs a folder, with one file for each test"
            );
            let spectra = if path.is_dir() { lcov::read(path, root, counts)? } else { json::read(path)? };
            ensure!(!spectra.tests.is_empty(), "there are no tests in them");
            Ok(spectra)
        };
        read().with_context(|| format!("cannot read the spectra in {}", path.display()))
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        crate::files::replace(path, &json::to_text(self))
    }

    /// Marks the named tests as failed.
    pub fn mark_failed(&mut self, names: &[String]) -> Result<()> {
        for name in names {
            let Some(test) = self.tests.iter_mut().find(|test| test.name == *name) else {
                bail!("`--failing` names {name:?}, which is not a test of the spectra");
            };
            test.passed = false;
        }
        Ok(())
    }

    /// Keeps only the tests that `wanted` accepts, and the faults that they expose.
    pub fn retain(&mut self, mut wanted: impl FnMut(&RecordedTest) -> bool) {
        let mut new = Vec::new();
        for test in std::mem::take(&mut self.tests) {
            let is_wanted = wanted(&test);
            new.push(is_wanted.then_some(self.tests.len()));
            self.tests.extend(is_wanted.then_some(test));
        }
        self.faults.retain_mut(|(_, tests)| {
            *tests = tests.iter().filter_map(|&old| new[old]).collect();
            !tests.is_empty()
        });
    }

    /// A display name for each test, which includes the target if two tests have the same name.
    pub fn labels(&self) -> Vec<String> {
        let mut uses = FxHashMap::<&str, u32>::default();
        for test in &self.tests {
            *uses.entry(&test.name).or_default() += 1;
        }
        let label = |test: &RecordedTest| match &test.target {
            Some(target) if uses[test.name.as_str()] > 1 => format!("{} ({target})", test.name),
            _ => test.name.clone(),
        };
        self.tests.iter().map(label).collect()
    }
}

#[cfg(test)]
mod tests {
    #[morphcheck::metamorphic(ensures(out.iter().eq(&numbers.iter().map(|&n| u32::from(n)).collect::<std::collections::BTreeSet<_>>())))]
    fn sorted(numbers: &[u16]) -> Vec<u32> {
        let mut numbers = numbers.iter().map(|&number| number.into()).collect();
        super::sort_distinct(&mut numbers);
        numbers
    }
}
