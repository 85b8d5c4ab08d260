//! The library's side of `cargo morphcheck solve` and `prove`.
//!
//! The subcommand interprets a test. There it runs one case, whose choices the solver makes, once for each path. What a
//! path chose is its tape. A native run then replays the tapes as ordinary cases, so only it ever reports a failure.

mod sequences;

use std::path::Path;
use std::{fs, io};

pub(super) use sequences::enumerate_sequences;

use super::tasks::task;
use crate::draw::Choices;
pub(super) use crate::draw::solver::is_interpreted;
use crate::draw::solver::{argument_sizes, hooks};
use crate::engine::{
    Generator, Huge, Mode, Phase, Policy, Recipe, Runner, Search, Stop, Trial, Vacuity, Verdict, discarded,
    is_clause_overflow, is_source_overflow,
};
use crate::frontend::{Checks, Request, TestId, TestRun, Wanted};
use crate::report::protocol::{PathEnd, SolveGoal, SolveSettings, Task};
use crate::report::storage;
use crate::support::original_panics;

fn interpreter_settings() -> SolveSettings {
    SolveSettings::from_numbers([0, 1, 2].map(hooks::morphcheck_hook_setting_1))
}

/// The file of a learned model. It reads as empty if the model is not wanted.
pub(super) fn read_model(path: &Path) -> io::Result<Vec<u8>> {
    if !is_interpreted() {
        let is_unwanted = matches!(task(), Task::Replay(SolveSettings { has_model: false, .. }, _));
        return if is_unwanted { Ok(Vec::new()) } else { storage::read(path) };
    }
    let (path, mut bytes) = (path.to_str().ok_or(io::ErrorKind::InvalidFilename)?, Vec::new());
    if interpreter_settings().has_model {
        bytes.resize(hooks::morphcheck_hook_read_1(path, &mut []), 0);
        hooks::morphcheck_hook_read_1(path, &mut bytes);
    }
    Ok(bytes)
}

/// Runs a test in the interpreter, which has no threads, clock or files.
pub(super) fn interpret(id: TestId, checks: Checks) {
    enumerate_sequences();
    Request::send(checks, Wanted::Test(id.number), &mut |check| {
        let (settings, runner) = (interpreter_settings(), &check.runner(0));
        if check.spec.options.samples.is_some() {
            hooks::morphcheck_hook_gap_1("`samples` compares distributions, which are not solved for");
        }
        if check.spec.has_domains && !runner.is_sequence() {
            // A regex is parsed when it is first drawn from, which need not happen on every path.
            runner.run(&Recipe { given: None, choices: Choices::Simplest }, Mode::ONLY_DRAW);
        }
        let mut search = Search::new(runner, Policy::DEFAULT);
        if settings.goal != SolveGoal::CheckVacuity {
            search.tally.vacuity = Vacuity::DONE;
        }
        search.run(
            &mut EveryPath { runner, bound: settings.bound, earlier_panics: original_panics() },
            &mut [],
            None,
        );
    });
}

/// Gives a single case whose choices are the solver's. The interpreter runs it again from its start for each path.
struct EveryPath<'a> {
    runner: &'a Runner<'a>,
    bound: usize,
    earlier_panics: u64,
}

impl Generator for EveryPath<'_> {
    fn next(&mut self, mode: &mut Mode) -> Option<Recipe> {
        // Looking into an output's text would split the path. The native replay sees whether rounding explains a mismatch.
        mode.exact = true;
        mode.tracer = Some(hooks::morphcheck_hook_listen_1);
        hooks::morphcheck_hook_begin_1();
        Some(Recipe { given: None, choices: Choices::Solved { bound: self.bound, tape: &[] } })
    }

    fn judge(&mut self, _: &Recipe, trial: &mut Trial) -> Option<Verdict> {
        hooks::morphcheck_hook_end_1(self.end_of(trial) as usize);
        unreachable!("the interpreter ends the path there")
    }
}

impl EveryPath<'_> {
    fn end_of(&self, trial: &mut Trial) -> PathEnd {
        let left_out = |trial: &Trial, reason: &str| {
            trial.draws.chooser.note_limit(&format!("a case is left out if {reason}"));
            PathEnd::ExcusedPanic
        };
        if let Some(discard) = discarded(trial) {
            return match trial.stop {
                Some(Stop::Panic(_)) => left_out(trial, discard.reason),
                // A sequence has noted why it left out a call that panicked.
                _ if original_panics() > self.earlier_panics => PathEnd::ExcusedPanic,
                _ => PathEnd::Discarded,
            };
        }
        let spec = self.runner.spec;
        let huge = match &trial.stop {
            None if trial.vacuity.after_pass(self.runner.claim).is_done() => return PathEnd::Held,
            None => return PathEnd::Vacuous,
            Some(Stop::Panic(panic)) if is_source_overflow(panic, trial.phase) => {
                Huge::that_excuses(panic, spec, spec.name)
            }
            Some(_) if trial.has_underflowed() => Some(Huge::WideNumberOrLength),
            Some(Stop::Panic(panic)) if is_clause_overflow(panic, trial.phase) => {
                let is_ensures = matches!(trial.phase, Phase::Ensures(_));
                return left_out(
                    trial,
                    if is_ensures { "an `ensures` overflowed" } else { "the expectation overflowed" },
                );
            }
            Some(_) => None,
        };
        let [any, wide, signed] = argument_sizes();
        let sizes = match huge {
            None => return PathEnd::Failed,
            Some(Huge::AnyNumber) => any,
            Some(Huge::WideNumberOrLength) => wide,
            Some(Huge::WideSignedNumber) => signed,
        };
        match sizes {
            [false, _] => PathEnd::SmallOverflow,
            [_, false] => PathEnd::BorderlineOverflow,
            _ => PathEnd::LargeOverflow,
        }
    }
}

/// Replays the tapes in this file, outside the interpreter.
pub(super) fn replay(test: &mut TestRun<'_>, SolveSettings { bound, goal, .. }: SolveSettings, tapes: &Path) {
    let text = fs::read_to_string(tapes).expect("the subcommand has written the tapes");
    let recipes = text.lines().map(|line| {
        let tape = line.split_whitespace().flat_map(str::parse).collect::<Vec<u128>>().leak();
        Recipe { given: None, choices: Choices::Solved { bound, tape } }
    });
    // Each case is the simplest of its path, so it means nothing if they all look alike.
    test.is_sample = false;
    if goal == SolveGoal::WriteTests {
        let statements =
            |recipe| test.topic().statements(test.search.runner.run(&recipe, Mode::FULL).evidence(), true);
        test.report.details.notes = recipes.map(statements).collect();
        return;
    }
    test.search.policy.shrinks_every_overflow = true;
    test.run(&mut Tapes(recipes), None);
    if goal == SolveGoal::CheckVacuity {
        test.check_vacuity();
    }
}

struct Tapes<I>(I);

impl<I: Iterator<Item = Recipe>> Generator for Tapes<I> {
    fn next(&mut self, _: &mut Mode) -> Option<Recipe> {
        self.0.next()
    }
}
