//! Where the sources of an ordinary test come from, and in which order.

use super::{Settings, TestRun, TestSetup, literals};
use crate::engine::{
    Adaptive, Budget, FEW_CASES, FOLLOW_UPS, Feedback, Generator, Large, Literals, MANY_DISCARDS, Random,
    SLOW_TIME, Spec, Stated, USUAL_CASES,
};
use crate::report::{CorpusFolder, storage};
use crate::support::CollectVec;
use crate::value::Case;

/// How many saved regressions are mutated, and how many cases of the corpus.
const MAX_REGRESSIONS: usize = 64;
const MAX_CORPUS: usize = 256;

impl TestSetup {
    pub(crate) fn literals(&self, spec: &Spec<'_>) -> Literals {
        literals::of(spec, &storage::package(self.id.and_then(|id| id.package)))
    }

    /// `None` for a `Subject`.
    pub(crate) fn corpus(&self) -> Option<CorpusFolder> {
        let (test, format) = self.id.zip(self.regressions.clone())?;
        let package = storage::package(test.package);
        Some(CorpusFolder::new(
            package.join(storage::shown_path(&package, "corpus", test.target, test.path, "")),
            format,
        ))
    }
}

impl TestRun<'_> {
    /// The test's examples. `None` if they cannot be made, which fails the test.
    pub(crate) fn examples(&mut self) -> Option<Stated> {
        let examples = Stated::of(self.search.runner.spec)
            .map_err(|why| self.fail_without_input(self.topic().no_examples(&why)))
            .ok()?;
        if let [(number, reason), others @ ..] = &examples.illegal(self.search.runner)[..] {
            let more =
                if others.is_empty() { String::new() } else { format!(" (nor can {} more)", others.len()) };
            self.report.warnings.push(format!(
                "example {number} of {} cannot be used{more}, as {reason}",
                self.topic().function()
            ));
        }
        Some(examples)
    }

    /// Runs every example once, whatever the budget, and then the cases of the test's generator.
    pub(crate) fn run_random_cases(&mut self) {
        let (runner, setup, budget) = (self.search.runner, self.setup, self.begin_budget());
        let Some(mut examples) = self.examples() else { return };
        self.run(&mut examples, None);
        if runner.spec.options.only_examples && !runner.is_sequence() {
            examples.max_rounds = u64::MAX;
            return self.go_on(&mut examples, Some(budget));
        }
        if runner.spec.options.only_examples {
            self.go_on(&mut Random::new(false), Some(budget));
        } else if runner.spec.options.adaptive && !runner.is_sequence() {
            examples.max_rounds = FOLLOW_UPS;
            self.go_on(&mut examples, Some(budget));
            self.go_on(&mut Adaptive::new(runner), Some(budget));
        } else {
            let mut stored: Vec<Case> = self.regressions.drain(..).rev().take(MAX_REGRESSIONS).collect_vec();
            stored.extend(
                setup
                    .corpus()
                    .into_iter()
                    .flat_map(|mut folder| folder.load(MAX_CORPUS))
                    .map(|(_, case)| case),
            );
            let literals = || setup.literals(runner.spec);
            let mut feedback = Feedback::new(runner, examples, stored, &literals);
            // Large cases come before the cases that only fill the time, so that a cheap test takes no longer for them.
            self.go_on(&mut feedback, Some(Budget { pause: USUAL_CASES, ..budget }));
            self.run_large_cases(budget);
            self.go_on(&mut feedback, Some(budget));
        }
        let cases = self.search.tally.cases;
        if budget.is_default()
            && (1..FEW_CASES).contains(&cases)
            && self.search.tally.discarded < MANY_DISCARDS * cases
            && !self.has_failed()
        {
            let seconds = SLOW_TIME.as_secs();
            self.warn(&format!("only {cases} cases ran in {seconds} seconds; `cases = N` says how many are enough, and a domain can keep inputs small"));
        }
    }

    fn go_on(&mut self, generator: &mut dyn Generator, budget: Option<Budget>) {
        if !self.search.is_over() {
            self.run(generator, budget);
        }
    }

    /// A very slow function and a small budget get none unless they are asked for. A `Subject` gets none, as it runs on a
    /// stack of unknown size.
    fn run_large_cases(&mut self, budget: Budget) {
        let (runner, limit) = (self.search.runner, Settings::get().size);
        let enough = if budget.is_default() { FEW_CASES } else { USUAL_CASES };
        if (limit.is_none() && self.search.tally.cases < enough)
            || self.has_failed()
            || runner.is_sequence()
            || self.setup.id.is_none()
        {
            return;
        }
        let mut large = Large::new(runner.spec, limit);
        self.with_search(&mut large, &|search, generator, observers| search.run_aside(generator, observers));
        self.failed_size = self.has_failed().then(|| large.size());
    }
}
