//! Runs a test along each of its paths.
//!
//! Every run starts from the state in which the test asked for its first input, and reads its inputs from a tape. Each
//! decision of the run is then negated, and a solver looks for a tape that takes the other branch.

mod frontier;

use std::collections::BTreeSet;
use std::io;
use std::time::{Duration, Instant};

use crate::machine::{Alternative, Halt, Machine, Progress, RunLog, State, VERSION_MISMATCH};
use crate::solve::{Answer, Solver};
use crate::{Branch, Module, Setup};
use frontier::{Frontier, PendingFork, Run};

/// The solver's first time limit for a query. Queries that time out are retried with a longer limit when no others are
/// left.
const INITIAL_SOLVER_TIMEOUT: Duration = Duration::from_millis(500);
/// How many turns a site loses when one of its queries times out.
const TIMEOUT_PENALTY: u64 = 200;

/// The result of one run.
#[derive(Debug)]
pub struct Path {
    /// The inputs and choices that lead along this path.
    pub tape: Vec<u128>,
    /// The code with which the program ended the case, or `None` if the run stopped earlier.
    pub ending: Option<u64>,
    /// The branches taken in the user's sources, with one list for each time the program turned branch recording on.
    pub branches: Vec<Vec<Branch>>,
}

/// A limit that stopped the search before all paths were explored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// [`Setup::deadline`] has passed.
    Time,
    /// [`Setup::memory`] is used up.
    Memory,
}

/// The search through the paths of one test.
pub struct Exploration<'m> {
    setup: &'m Setup,
    machine: Machine<'m>,
    /// `None` if the test never asked for an input.
    start: Option<State<'m>>,
    solver: Solver,
    /// The log to start the first run with. `None` once that run has started.
    first: Option<RunLog>,
    frontier: Frontier,
    timed_out: Vec<PendingFork>,
    solver_timeout: Duration,
    gaps: BTreeSet<String>,
    limit: Option<Limit>,
}

impl<'m> Exploration<'m> {
    /// Runs the test named `test` until it asks for its first input.
    pub fn new(module: &'m Module<'m>, test: &str, setup: &'m Setup) -> Self {
        let mut machine = Machine::new(module, setup);
        let halt = match module.function_at(test) {
            Some(function) => machine.start(function, setup.deadline),
            None => Halt::Stuck("its code is not in the program".to_owned()),
        };
        let mut exploration = Self {
            setup,
            start: matches!(halt, Halt::Began).then(|| machine.state.clone()),
            gaps: std::mem::take(&mut machine.run_log.gaps),
            machine,
            solver: Solver::new(setup.solver.clone()),
            first: matches!(halt, Halt::Began)
                .then(|| RunLog::new(Vec::new(), Vec::new(), Progress::default())),
            frontier: Frontier::default(),
            timed_out: Vec::new(),
            solver_timeout: INITIAL_SOLVER_TIMEOUT,
            limit: None,
        };
        if exploration.start.is_none() {
            exploration.record_halt(halt);
        }
        exploration
    }

    /// Runs the next path. Returns `None` when no path is left or a limit is reached.
    ///
    /// # Errors
    /// If the external solver fails.
    pub fn next_path(&mut self) -> io::Result<Option<Path>> {
        let (Some(run_log), Some(start)) = (self.next_run()?, &self.start) else { return Ok(None) };
        (self.machine.state, self.machine.run_log) = (start.clone(), run_log);
        let ending = match self.machine.run(self.setup.deadline) {
            Halt::Ended(ending) => Some(ending),
            halt => {
                self.record_halt(halt);
                None
            }
        };
        let mut run_log = std::mem::take(&mut self.machine.run_log);
        // The only known cause of divergence is float arithmetic, which records its own gap.
        if !run_log.went_as_expected() && ending.is_some() && self.gaps.is_empty() {
            self.gaps.insert("a run did not take the path that was solved for".to_owned());
        }
        self.gaps.append(&mut run_log.gaps);
        run_log.tape.truncate(run_log.read);
        let path =
            Path { tape: run_log.tape.clone(), ending, branches: std::mem::take(&mut self.machine.branches) };
        self.frontier.add(Run { tape: run_log.tape, conditions: run_log.conditions }, run_log.forks);
        Ok(Some(path))
    }

    /// Records why a run stopped early.
    fn record_halt(&mut self, halt: Halt) {
        match halt {
            Halt::Stuck(reason) => _ = self.gaps.insert(reason),
            Halt::LimitReached => self.limit = Some(self.exceeded_limit().unwrap_or(Limit::Memory)),
            _ => _ = self.gaps.insert(VERSION_MISMATCH.to_owned()),
        }
    }

    fn exceeded_limit(&self) -> Option<Limit> {
        let is_full = self.machine.terms.bytes() + self.frontier.bytes > self.setup.memory;
        (Instant::now() > self.setup.deadline).then_some(Limit::Time).or(is_full.then_some(Limit::Memory))
    }

    fn next_run(&mut self) -> io::Result<Option<RunLog>> {
        if let Some(first) = self.first.take() {
            return Ok(Some(first));
        }
        while self.open() > 0 {
            self.limit = self.limit.or(self.exceeded_limit());
            if self.limit.is_some() {
                break;
            }
            let Some(pending) = self.frontier.pop() else {
                self.solver_timeout *= 4;
                self.timed_out.drain(..).for_each(|pending| self.frontier.push(pending));
                continue;
            };
            let mut tape = pending.run.tape[..pending.fork.tape_len as usize].to_vec();
            let mut conditions = pending.run.conditions[..pending.fork.conditions_len as usize].to_vec();
            match pending.fork.alternative {
                Alternative::Choice(choice) => tape[pending.fork.tape_len as usize - 1] = choice.into(),
                Alternative::Goal(goal) => {
                    let deadline = self.setup.deadline.min(Instant::now() + self.solver_timeout);
                    match self.solver.solve(
                        &self.machine.terms,
                        &conditions,
                        goal,
                        deadline,
                        self.setup.memory / 2,
                    )? {
                        Answer::Inputs(inputs) => {
                            inputs.into_iter().for_each(|(position, value)| tape[position as usize] = value);
                        }
                        Answer::Impossible(_) => continue,
                        Answer::Unknown if Instant::now() < deadline => {
                            self.gaps.insert("the solver gave up on a branch, for its size".to_owned());
                            continue;
                        }
                        Answer::Unknown => {
                            self.frontier.postpone(pending.fork.site, TIMEOUT_PENALTY);
                            self.timed_out.push(pending);
                            continue;
                        }
                    }
                    conditions.push(goal);
                }
            }
            return Ok(Some(RunLog::new(tape, conditions, pending.fork.expected)));
        }
        Ok(None)
    }

    /// The number of forks that are neither explored nor ruled out.
    pub fn open(&self) -> usize {
        self.frontier.count + self.timed_out.len() + usize::from(self.first.is_some())
    }

    /// The number of forks on which the solver timed out, and which are waiting for a retry.
    pub fn hard(&self) -> usize {
        self.timed_out.len()
    }

    /// The limit that stopped the search, if any.
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }

    /// The reasons why the paths explored so far do not cover every input.
    pub fn gaps(&self) -> &BTreeSet<String> {
        &self.gaps
    }

    /// The input bounds that the program has reported.
    pub fn notes(&self) -> &BTreeSet<String> {
        &self.machine.notes
    }
}
