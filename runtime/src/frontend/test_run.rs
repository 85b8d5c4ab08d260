//! Running one test: its regressions, its generated cases, and its report.

use std::time::Instant;

use super::supervise::Watch;
use super::{Check, Settings, TestId};
use crate::engine::{
    Budget, Counterexample, Counting, FOLLOW_UPS, Generator, Given, Observer, Policy, Search, Spec,
    Statistics, USUAL_CASES, Until,
};
use crate::report::{
    Failure, FailureKind, Observations, Persistence, Regressions, Report, Topic, Tried, storage, test_command,
};
use crate::value::Case;

/// The fewest cases that the `again:` line asks for, so that it still tests something once the bug is fixed.
const MIN_CASES_AGAIN: u64 = 100;

/// The parts of a test that the subcommand's tasks replace.
#[derive(Clone, Copy)]
pub(crate) struct Driver {
    /// Chooses and runs the cases.
    pub(crate) run: fn(&mut TestRun<'_>),
    /// Receives the finished report.
    pub(crate) reply: fn(&Report),
    /// Whether the cases run in a worker process, even without `isolate`.
    pub(crate) isolates: bool,
}

impl Driver {
    /// The driver of a plain `cargo test`.
    pub(crate) const ORDINARY: Self = Self { run: |run| run.run_as_usual(), reply: |_| {}, isolates: false };
}

/// What is known about a test before it runs. Unlike a [`Check`], it can be sent to another thread.
#[derive(Clone)]
pub(crate) struct TestSetup {
    pub(crate) name: String,
    pub(crate) seed: u64,
    /// `None` for a `Subject`.
    pub(crate) id: Option<TestId>,
    pub(crate) regressions: Option<Regressions>,
    pub(crate) driver: Driver,
}

impl TestSetup {
    pub(crate) fn generated(id: TestId, spec: &Spec<'_>, driver: Driver) -> Self {
        let (settings, (module, test)) = (Settings::get(), id.path.rsplit_once("::").unwrap_or_default());
        let package = storage::package(id.package);
        let file = storage::shown_path(&package, "regressions", id.target, module, ".txt");
        let regressions = Some(Regressions::new(&package, file, spec.arguments, test, settings.save));
        // Which parts of a name libtest writes with `r#` depends on the edition.
        let listed =
            Self::name_of_thread().filter(|name| name.replace("r#", "") == id.name().replace("r#", ""));
        let name = listed.unwrap_or_else(|| id.name().to_owned());
        Self { name, seed: settings.seed(), id: Some(id), regressions, driver }
    }

    /// The name of the test that runs on this thread, as libtest names a test's thread after it.
    pub(super) fn name_of_thread() -> Option<String> {
        let is_path =
            |name: &&str| name.chars().all(|c| !c.is_ascii() || c.is_alphanumeric() || "_:#".contains(c));
        std::thread::current().name().filter(|name| *name != "main").filter(is_path).map(str::to_owned)
    }

    /// Saves a failing case, in place of the larger one that was saved `earlier`.
    pub(super) fn save(&self, found: &Counterexample, earlier: &Persistence) -> Persistence {
        let Some(file) = &self.regressions else { return Persistence::Nowhere };
        file.save(&found.evidence.case, earlier)
    }

    /// Adds a failure, with the commands that repeat and locate it. The report must have its count of cases.
    ///
    /// `size` is that of the large case that failed, if one did.
    pub(super) fn add_failure(
        &self,
        report: &mut Report,
        mut failure: Failure,
        postscript: &str,
        size: Option<usize>,
    ) {
        // More cases might cure a test that checked too little.
        let has_input = !matches!(failure.kind, FailureKind::Vacuous | FailureKind::Warning);
        let cases = report.cases.max(if has_input { MIN_CASES_AGAIN } else { 1 });
        failure.again = Some(format!(
            "{} {}",
            Settings::get().to_repeat(self.seed, cases, size),
            test_command(&self.name)
        ));
        if has_input && self.id.is_some() {
            failure.postscript = format!("\n  to find the line: cargo morphcheck locate {}", report.test);
        }
        failure.postscript += postscript;
        report.failures.push(failure);
    }

    /// Somewhere to count what the cases look like, if anything has asked for that. The JSON report alone gets only the first
    /// cases measured, so that it does not slow tests down.
    fn statistics(&self) -> Option<Statistics> {
        let settings = Settings::get();
        let limit = if settings.prints_stats || settings.observe.is_some() { u64::MAX } else { USUAL_CASES };
        let watcher =
            settings.observe.as_ref().map(|folder| Observations::open(folder, &self.name).into_watcher());
        (limit == u64::MAX || settings.report.is_some()).then(|| Statistics {
            limit,
            watcher,
            ..Statistics::default()
        })
    }

    /// Hands the finished report to whatever has asked for it.
    pub(super) fn publish(&self, report: &mut Report, topic: &Topic<'_>) {
        if let Some(folder) = &Settings::get().report {
            report.write_json(folder, topic);
        }
        if let Some(folder) = &Settings::get().observe {
            Observations::open(folder, &self.name).add_failures(report);
        }
        if Settings::get().prints_stats {
            report.details.notes.extend(report.tried_text());
        }
        (self.driver.reply)(report);
    }
}

/// Saves each counterexample before it is shrunk, as shrinking may hang, crash or be killed, and again afterwards.
struct Saver<'a> {
    setup: &'a TestSetup,
    topic: Topic<'a>,
    watch: &'a Watch,
    /// Where each kind of failure is saved.
    saved: Vec<Persistence>,
    /// The place of the regression that is being replayed, if one is.
    replayed: Option<Persistence>,
}

impl Observer for Saver<'_> {
    fn follows_each_case(&self) -> bool {
        false
    }

    fn found(&mut self, found: &Counterexample) {
        let place = self.replayed.clone().unwrap_or_else(|| self.setup.save(found, &Persistence::Nowhere));
        self.saved.push(place);
        self.watch.add_failure(&self.topic.describe(found));
    }

    fn shrunk(&mut self, nth: usize, shrunk: &Counterexample) {
        if self.replayed.is_none() {
            self.saved[nth] = self.setup.save(shrunk, &self.saved[nth]);
        }
    }
}

type SearchUse<'a> = dyn Fn(&mut Search<'_>, &mut dyn Generator, &mut [&mut dyn Observer]) + 'a;

/// A test that is running.
pub(crate) struct TestRun<'a> {
    pub(crate) setup: &'a TestSetup,
    pub(crate) search: Search<'a>,
    pub(crate) report: Report,
    pub(crate) started: Instant,
    /// An extra observer of every case.
    pub(crate) observer: Option<Box<dyn Observer>>,
    /// Whether the cases are a random sample, so that it means something if they all look alike.
    pub(crate) is_sample: bool,
    /// The saved regressions, to be mutated.
    pub(crate) regressions: Vec<Case>,
    /// The size of the large case that failed, if one did.
    pub(super) failed_size: Option<usize>,
    /// `None` unless something has asked for them.
    pub(crate) statistics: Option<Statistics>,
    saver: Saver<'a>,
}

impl<'a> TestRun<'a> {
    /// Runs a whole test on this thread, and keeps `watch` up to date.
    pub(super) fn execute(check: &Check<'_>, setup: &TestSetup, watch: &'static Watch) -> Report {
        let mut runner = check.runner(setup.seed);
        runner.monitor = Some(watch.monitor());
        let policy = Policy {
            // A type often has several bugs, and one sequence seldom shows them all.
            until: if runner.is_sequence() { Until::EnoughFailures } else { Until::FirstFailure },
            shrink_time: Policy::DEFAULT.shrink_time.filter(|_| Settings::get().shrink),
            ..Policy::DEFAULT
        };
        let mut run = TestRun {
            setup,
            search: Search::new(&runner, policy),
            report: Report::new(&setup.name, setup.seed),
            started: Instant::now(),
            observer: None,
            is_sample: true,
            regressions: Vec::new(),
            failed_size: None,
            statistics: setup.statistics(),
            saver: Saver { setup, topic: Topic::of(&runner), watch, saved: Vec::new(), replayed: None },
        };
        match check.custom {
            Some(custom) => custom(&mut run, setup.driver.run),
            None => (setup.driver.run)(&mut run),
        }
        run.finish()
    }

    fn run_as_usual(&mut self) {
        self.replay_regressions();
        if !self.has_failed() {
            self.run_random_cases();
            self.check_vacuity();
            self.check_covers();
        }
    }

    /// Runs the saved regressions, whatever the budget. They do not count as cases of the test unless one fails.
    pub(crate) fn replay_regressions(&mut self) {
        let Some(file) = &self.setup.regressions else { return };
        let (entries, warnings) = file.load();
        self.report.warnings.extend(warnings);
        for entry in entries {
            self.regressions.push(entry.case.clone());
            let mut generator = Given::new(entry.case, 0..FOLLOW_UPS + 1);
            self.saver.replayed = Some(file.replayed_from(entry.line));
            self.run(&mut generator, None);
            if generator.has_wrong_type {
                let warning = file.problem(entry.line, "a value no longer fits the type of its argument");
                self.report.warnings.push(warning);
            }
            if self.search.is_over() {
                break;
            }
        }
        self.saver.replayed = None;
    }

    /// The budget of the test's main cases. Earlier cases no longer count.
    pub(super) fn begin_budget(&mut self) -> Budget {
        let (cases, time) = Settings::get().limits(self.search.runner.spec.options.cases);
        self.search.restart_tally();
        Budget::new(cases, time, self.started)
    }

    /// Runs the main cases of the test.
    #[cfg(feature = "_tools")]
    pub(crate) fn run_within_budget(&mut self, generator: &mut dyn Generator) {
        let budget = self.begin_budget();
        self.run(generator, Some(budget));
    }

    pub(crate) fn run(&mut self, generator: &mut dyn Generator, budget: Option<Budget>) {
        self.with_search(generator, &|search, generator, observers| search.run(generator, observers, budget));
    }

    /// Lends the search, with all that watches it.
    pub(super) fn with_search(&mut self, generator: &mut dyn Generator, run: &SearchUse<'_>) {
        let (spec, mut counting) = (self.search.runner.spec, None);
        let generator: &mut dyn Generator = match &mut self.statistics {
            Some(statistics) if !generator.is_replay() => {
                counting.insert(Counting { generator, statistics, spec })
            }
            _ => generator,
        };
        match &mut self.observer {
            Some(observer) => run(&mut self.search, generator, &mut [&mut self.saver, &mut **observer]),
            None => run(&mut self.search, generator, &mut [&mut self.saver]),
        }
    }

    /// Fails the test if its cases checked nothing, and warns if they checked little.
    pub(crate) fn check_vacuity(&mut self) {
        if self.has_failed() {
            return;
        }
        match (self.search.tally.vacuous(self.search.runner.claim), self.search.tally.thin()) {
            (Some(cause), _) => self.fail_as_vacuous(&cause),
            (None, Some(cause)) if self.is_sample => self.warn(&cause),
            _ => {}
        }
    }

    /// Fails the test if too few cases met a `cover`. A guard may rule those cases out on purpose, so there it only warns.
    fn check_covers(&mut self) {
        let mut unmet = self.search.tally.unmet_covers(self.search.runner.spec);
        if unmet.is_empty() || self.has_failed() {
            return;
        }
        let panic = self.search.tally.clause_panic.as_ref();
        unmet.extend(panic.map(|message| format!("a `cover` or `label` panicked: {message}")));
        let unmet = unmet.join("\n");
        if self.search.runner.claim.is_guarded {
            return self.warn(&format!("with its guard, {}", unmet.replace('\n', "; ")));
        }
        let failure = self.topic().uncovered(&unmet);
        self.fail_without_input(failure);
    }

    pub(crate) fn fail_without_input(&mut self, failure: Failure) {
        self.report.cases = self.search.tally.cases;
        self.setup.add_failure(&mut self.report, failure, "", None);
    }

    pub(crate) fn fail_as_vacuous(&mut self, cause: &str) {
        self.fail_without_input(self.topic().vacuous(cause));
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.search.has_failed() || !self.report.failures.is_empty()
    }

    pub(crate) fn topic(&self) -> Topic<'a> {
        Topic::of(self.search.runner)
    }

    /// Adds a warning about this test's claim.
    pub(crate) fn warn(&mut self, text: &str) {
        self.report.warnings.push(self.topic().warning(text));
    }

    fn finish(self) -> Report {
        let Self { setup, search, mut report, saver, started, statistics, failed_size, .. } = self;
        (report.cases, report.discarded) = (search.tally.cases, search.tally.discarded);
        (report.details.discards, report.details.excused) =
            (search.tally.discards(), search.excuses.counts());
        report
            .warnings
            .extend(search.excuses.doubtful(report.cases).map(|excuse| saver.topic.excuse_warning(excuse)));
        let covers = search.tally.covers(search.runner.spec);
        report.details.tried = statistics.map(|statistics| Tried::new(statistics, &saver.topic, &covers));
        let mut saved = saver.saved.into_iter();
        for found in search.into_failures() {
            let mut failure = Failure::new(&saver.topic, &found);
            failure.persistence = saved.next().unwrap_or_default();
            setup.add_failure(&mut report, failure, "", failed_size);
        }
        if Settings::get().denies_warnings && report.failures.is_empty() && !report.warnings.is_empty() {
            let failure = Failure::denied(&report.warnings);
            setup.add_failure(&mut report, failure, "", None);
        }
        report.seconds = started.elapsed().as_secs_f64();
        setup.publish(&mut report, &saver.topic);
        report
    }
}
