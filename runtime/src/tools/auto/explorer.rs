//! The generator of a worker: new programs for each call in turn, and mutants of those that ran new code.

use std::rc::Rc;
use std::time::{Duration, Instant};

use super::catalogue::Catalogue;
use super::compose::Composer;
use super::costs::{Costs, culprits};
use super::failures::Failures;
use super::journal::Journal;
use super::machine::{Machine, REFUSED};
use super::messages::{News, Shift};
use super::program::{Statement, from_case, to_case};
use super::stock::Stock;
use crate::draw::{Choices, Chooser, Hints};
use crate::engine::{Generator, Mode, Recipe, Runner, Seen, Stop, Trial, Verdict, make_harmless};
use crate::tools::guided::{Corpus, CorpusEntry, Trace, listen};
use crate::value::Case;

/// How often a worker reports its progress and reads the journal.
const INTERVAL: Duration = Duration::from_millis(250);
/// Before any mutant, each call gets this many programs that end with it, so that its simplest failures come first.
const FIRST_ROUNDS: u64 = 12;
/// A call that takes longer is charged with its time, and its case is not kept.
const SLOW_CALL: Duration = Duration::from_millis(5);
/// The search ends if this many programs in a row cannot be written, as all calls are resting.
const MAX_TRIES: usize = 100_000;

pub(super) struct Explorer<'a> {
    runner: &'a Runner<'a>,
    machine: &'a Machine<'a>,
    failures: &'a Failures<'a>,
    catalogue: Catalogue<'a>,
    /// `None` if the build traces nothing.
    corpus: Option<Corpus>,
    stock: Stock,
    costs: Costs,
    chooser: Chooser,
    journal: Journal,
    /// The cases of other workers that have yet to run here, and whether the last case was one.
    foreign: Vec<String>,
    is_foreign: bool,
    index: u64,
    /// How many of the first cases are still to come.
    first_cases: u64,
    /// Since the last report: the cases, and how often each call passed and failed.
    cases: u64,
    counts: Vec<(u64, u64)>,
    checked: Seen,
    reported_at: Instant,
    /// A budget of the engine would not count the time that goes into failures.
    deadline: Instant,
}

impl<'a> Explorer<'a> {
    pub(super) fn new(shift: &Shift, runner: &'a Runner<'a>, failures: &'a Failures<'a>) -> Self {
        let (mission, calls) = (failures.machine.mission, failures.machine.mission.calls.len());
        let mut explorer = Self {
            runner,
            machine: failures.machine,
            failures,
            catalogue: Catalogue::new(mission),
            corpus: mission.is_guided.then(|| Corpus::new(Trace::connect())),
            stock: Stock::new(mission.kinds),
            costs: Costs::new(calls, Duration::from_millis(shift.spent_millis)),
            chooser: Chooser::simplest(),
            journal: Journal::open(&mission.journal),
            foreign: Vec::new(),
            is_foreign: false,
            // Workers begin their rounds at different calls.
            index: shift.seed % calls as u64,
            first_cases: if shift.spent_millis < 3000 { FIRST_ROUNDS * calls as u64 } else { 0 },
            cases: 0,
            counts: vec![(0, 0); calls],
            checked: Seen::default(),
            reported_at: Instant::now(),
            deadline: Instant::now() + Duration::from_millis(shift.left_millis),
        };
        explorer.exchange_news();
        explorer
    }

    pub(super) fn exchange_news(&mut self) {
        let counts =
            self.counts.iter_mut().map(std::mem::take).enumerate().filter(|(_, count)| *count != (0, 0));
        let counts = counts.map(|(call, (passed, failed))| (call, passed, failed)).collect();
        News::Progress(std::mem::take(&mut self.cases), counts).send();
        for news in self.journal.read() {
            match news {
                News::Kept(seed, case) if seed != self.failures.seed => self.foreign.push(case),
                News::Shrunk(seed, key, calls) if seed != self.failures.seed => {
                    self.failures.note(key, calls);
                }
                News::Deadly(calls, is_large) => self.costs.charge(&calls, is_large, None),
                News::Refused(call) => _ = self.costs.refuse(call),
                _ => {}
            }
        }
        self.costs.read_clock();
        self.reported_at = Instant::now();
    }

    fn new_program(&mut self) -> Option<Vec<Statement>> {
        self.index += 1;
        let is_first = self.first_cases > 0;
        self.first_cases -= u64::from(is_first);
        let calls = self.machine.mission.calls.len() as u64;
        self.chooser.restart(self.failures.seed, self.index, Hints::NONE);
        let (roll, chooser) = (self.chooser.next(), &mut self.chooser);
        let is_mutant = !is_first && roll & 1 == 0;
        let parent =
            self.corpus.as_ref().filter(|_| is_mutant).and_then(|corpus| corpus.choose(chooser)).cloned();
        let program = parent.as_ref().map_or(Vec::new(), |parent| from_case(&parent.case));
        // An operator with hundreds of impls must not crowd out the other functions.
        let family = &self.catalogue.families[chooser.below(self.catalogue.families.len())];
        let call = match program.last() {
            Some(last) => last.call,
            None if is_first => (self.index % calls) as usize,
            None if roll & 6 == 0 => chooser.below(calls as usize),
            None => family[chooser.below(family.len())],
        };

        let constants = &self.catalogue.nearby(call).constants;
        let hints = Hints { constants, extremes: !is_first && roll >> 3 & 7 == 0, ..Hints::NONE };
        // The number of a case decides how large its values are.
        chooser.restart(
            roll,
            if is_first { FIRST_ROUNDS * 4 - self.first_cases * 4 / calls } else { self.index + 64 },
            hints,
        );
        if roll >> 6 & 1 == 0 {
            chooser.favour_collisions();
        }
        let (texts, next_label) = (self.machine.texts.borrow(), program.len());
        let (harness, catalogue, stock, costs) =
            (self.machine.harness, &self.catalogue, &self.stock, &self.costs);
        let mut composer =
            Composer { harness, catalogue, stock, costs, texts: &texts, chooser, program, next_label };
        if let Some(parent) = parent {
            for _ in 0..[1, 1, 2, 3][roll as usize >> 7 & 3] {
                let has_changed =
                    !composer.chooser.one_in(3) && composer.change_values(0, &parent.hints).is_some();
                if !has_changed && !composer.program.is_empty() {
                    composer.change_calls();
                }
            }
        } else {
            composer.add_call(call, None, 0)?;
            for _ in 0..if is_first { 0 } else { roll >> 7 & 3 } {
                let count = [1, 2, 4, 8][composer.chooser.below(4)];
                composer.follow_up(count);
            }
        }
        Some(composer.program)
    }

    /// Counts the calls of the last case, and returns its last one. A round trip counts once for each text: a few odd values
    /// that come up often must not look like a law that the type does not keep.
    fn count_calls(&mut self, has_failed: bool) -> Option<usize> {
        let trail = self.machine.trail.borrow();
        self.cases += 1;
        for (left, footprint) in trail.0.iter().rev().enumerate() {
            if footprint.checked.is_none_or(|text| self.checked.add(text)) {
                let count = &mut self.counts[footprint.made.call];
                *if left == 0 && has_failed { &mut count.1 } else { &mut count.0 } += 1;
            }
        }
        trail.0.last().map(|footprint| footprint.made.call)
    }

    /// Charges a slow call of the last case, and returns whether there was one.
    fn charge_slow_call(&mut self, case: &Case) -> bool {
        let slow_call = || self.machine.trail.borrow().0.iter().position(|call| call.time > SLOW_CALL);
        if slow_call().is_none() {
            return false;
        }
        // The machine may only have been busy.
        self.runner.replay(case, Mode::FAST);
        let Some(slow) = slow_call() else { return false };
        let trail = self.machine.trail.borrow();
        let (calls, is_large) = culprits(&trail.program(case, &trail.leading_to(slow)));
        self.costs.charge(&calls, is_large, Some(2 * trail.0[slow].time));
        true
    }

    /// Keeps the last case if it is the best at something. Returns whether it ran new code.
    fn keep(&mut self, case: &Case, is_eligible: bool) -> bool {
        let Some(corpus) = &mut self.corpus else { return false };
        let size = case.size() as u64;
        let (wins, hints) = Trace::take(|trace| {
            let wins = if is_eligible { corpus.wins(trace, size) } else { Vec::new() };
            let hints = if wins.is_empty() { Vec::new() } else { trace.hints() };
            (wins, hints)
        });
        if wins.is_empty() {
            return false;
        }
        let case = to_case(self.machine.trail.borrow().whole_program(case));
        let is_new = corpus.add(CorpusEntry { case, size, hints, distance: 0 }, &wins);
        let newest = corpus.entries.last().filter(|_| is_new && !self.is_foreign);
        if let Some(text) = newest.and_then(|entry| entry.case.to_text()) {
            News::Kept(self.failures.seed, text).send();
        }
        is_new
    }
}

impl Generator for Explorer<'_> {
    fn next(&mut self, mode: &mut Mode) -> Option<Recipe> {
        let now = Some(Instant::now()).filter(|now| *now < self.deadline)?;
        if now > self.reported_at + INTERVAL {
            self.exchange_news();
        }
        let mut program = (0..MAX_TRIES).find_map(|_| {
            let foreign = self.foreign.pop().and_then(|text| self.machine.parse(&text));
            self.is_foreign = foreign.is_some();
            let mut program = foreign.or_else(|| self.new_program())?;
            let mut values = program.iter_mut().flat_map(|statement| &mut statement.values);
            (self.machine.mission.is_sandboxed || values.all(make_harmless)).then_some(program)
        })?;
        self.costs.limit(&mut program);
        mode.tracer = self.corpus.is_some().then_some(listen);
        Some(Recipe { given: Some(Rc::new(to_case(program))), choices: Choices::Simplest })
    }

    fn judge(&mut self, recipe: &Recipe, trial: &mut Trial) -> Option<Verdict> {
        let case = recipe.given.as_deref().expect("every case is given");
        let last = self.count_calls(trial.stop.is_some());
        let is_wanted = match (&trial.stop, last) {
            (Some(Stop::Panic(panic)), _) => {
                self.failures.is_wanted(case, panic.location.as_deref().unwrap_or(""))
            }
            (Some(Stop::Skip(REFUSED)), Some(call)) if self.costs.refuse(call) => {
                News::Refused(call).send();
                false
            }
            _ => false,
        };
        let is_eligible = !self.charge_slow_call(case) && trial.stop.is_none();
        let is_new = self.keep(case, is_eligible);
        if is_eligible {
            self.stock.learn(
                self.machine.mission,
                case,
                &self.machine.trail.borrow(),
                is_new,
                &mut self.chooser,
            );
        }
        (!is_wanted).then_some(Verdict::Pass)
    }
}
