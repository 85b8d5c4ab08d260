//! Running a test along each of its paths.
//!
//! Every run starts from the state in which the test asked for its first input, and reads a tape. Each decision that it
//! makes is then turned round, and a solver looks for the tape that goes that way.

mod frontier;

use std::collections::BTreeSet;
use std::io;
use std::time::{Duration, Instant};

use crate::machine::{Halt, Machine, OTHER_VERSION, Progress, State, Trail, Turn};
use crate::solve::{Answer, Solver};
use crate::{Branch, Module, Setup};
use frontier::{Frontier, Run, Way};

/// How long the solver gets for a question at first. Those that it gives up on get longer when no others are left.
const FIRST_PATIENCE: Duration = Duration::from_millis(500);
/// How many turns such a question costs its site.
const SETBACK: u64 = 200;

/// One run.
#[derive(Debug)]
pub struct Path {
    /// The inputs and choices that take it.
    pub tape: Vec<u128>,
    /// How the program said that the case ended. `None` if it did not get that far.
    pub ending: Option<u64>,
    /// For each stretch that the program listened to, the branches that it took in the user's sources.
    pub branches: Vec<Vec<Branch>>,
}

/// A limit that ended the search before its paths did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// The deadline.
    Time,
    /// The memory.
    Memory,
}

/// The search through the paths of one test.
pub struct Exploration<'m> {
    setup: &'m Setup,
    machine: Machine<'m>,
    /// `None` if the test never asked for an input.
    start: Option<State<'m>>,
    solver: Solver,
    /// The first run, until it is made.
    first: Option<Trail>,
    frontier: Frontier,
    hard: Vec<Way>,
    patience: Duration,
    gaps: BTreeSet<String>,
    limit: Option<Limit>,
}

impl<'m> Exploration<'m> {
    /// Runs the test of this name up to its first input.
    pub fn new(module: &'m Module<'m>, test: &str, setup: &'m Setup) -> Self {
        let mut machine = Machine::new(module, setup);
        let halt = match module.function_at(test) {
            Some(function) => machine.start(function, setup.deadline),
            None => Halt::Stuck("its code is not in the program".to_owned()),
        };
        let mut exploration = Self {
            setup,
            start: matches!(halt, Halt::Began).then(|| machine.state.clone()),
            gaps: std::mem::take(&mut machine.trail.gaps),
            machine,
            solver: Solver::new(setup.solver.clone()),
            first: matches!(halt, Halt::Began)
                .then(|| Trail::new(Vec::new(), Vec::new(), Progress::default())),
            frontier: Frontier::default(),
            hard: Vec::new(),
            patience: FIRST_PATIENCE,
            limit: None,
        };
        if exploration.start.is_none() {
            exploration.stopped(halt);
        }
        exploration
    }

    /// Runs the next path. `None` once there is none, or a limit is reached.
    ///
    /// # Errors
    /// If an external solver does not work.
    pub fn next_path(&mut self) -> io::Result<Option<Path>> {
        let (Some(trail), Some(start)) = (self.next_trail()?, &self.start) else { return Ok(None) };
        (self.machine.state, self.machine.trail) = (start.clone(), trail);
        let ending = match self.machine.run(self.setup.deadline) {
            Halt::Ended(ending) => Some(ending),
            halt => {
                self.stopped(halt);
                None
            }
        };
        let mut trail = std::mem::take(&mut self.machine.trail);
        // Float arithmetic is the one known cause, and has said so.
        if !trail.is_on_course() && ending.is_some() && self.gaps.is_empty() {
            self.gaps.insert("a run did not take the path that was solved for".to_owned());
        }
        self.gaps.append(&mut trail.gaps);
        trail.tape.truncate(trail.read);
        let path =
            Path { tape: trail.tape.clone(), ending, branches: std::mem::take(&mut self.machine.branches) };
        self.frontier.add(Run { tape: trail.tape, conditions: trail.conditions }, trail.forks);
        Ok(Some(path))
    }

    /// Notes why a run did not get to its end.
    fn stopped(&mut self, halt: Halt) {
        match halt {
            Halt::Stuck(reason) => _ = self.gaps.insert(reason),
            Halt::Spent => self.limit = Some(self.spent().unwrap_or(Limit::Memory)),
            _ => _ = self.gaps.insert(OTHER_VERSION.to_owned()),
        }
    }

    fn spent(&self) -> Option<Limit> {
        let is_full = self.machine.terms.bytes() + self.frontier.bytes > self.setup.memory;
        (Instant::now() > self.setup.deadline).then_some(Limit::Time).or(is_full.then_some(Limit::Memory))
    }

    fn next_trail(&mut self) -> io::Result<Option<Trail>> {
        if let Some(first) = self.first.take() {
            return Ok(Some(first));
        }
        while self.open() > 0 {
            self.limit = self.limit.or(self.spent());
            if self.limit.is_some() {
                break;
            }
            let Some(way) = self.frontier.pop() else {
                self.patience *= 4;
                self.hard.drain(..).for_each(|way| self.frontier.push(way));
                continue;
            };
            let mut tape = way.run.tape[..way.fork.tape as usize].to_vec();
            let mut conditions = way.run.conditions[..way.fork.conditions as usize].to_vec();
            match way.fork.turn {
                Turn::Choice(choice) => tape[way.fork.tape as usize - 1] = choice.into(),
                Turn::Goal(goal) => {
                    let deadline = self.setup.deadline.min(Instant::now() + self.patience);
                    match self.solver.solve(
                        &self.machine.terms,
                        &conditions,
                        goal,
                        deadline,
                        self.setup.memory / 2,
                    )? {
                        Answer::Inputs(inputs) => {
                            inputs.into_iter().for_each(|(place, value)| tape[place as usize] = value);
                        }
                        Answer::Impossible(_) => continue,
                        Answer::Unknown if Instant::now() < deadline => {
                            self.gaps.insert("the solver gave up on a branch, for its size".to_owned());
                            continue;
                        }
                        Answer::Unknown => {
                            self.frontier.set_back(way.fork.site, SETBACK);
                            self.hard.push(way);
                            continue;
                        }
                    }
                    conditions.push(goal);
                }
            }
            return Ok(Some(Trail::new(tape, conditions, way.fork.foreseen)));
        }
        Ok(None)
    }

    /// How many ways are neither gone nor ruled out.
    pub fn open(&self) -> usize {
        self.frontier.count + self.hard.len() + usize::from(self.first.is_some())
    }

    /// How many of those the solver has given up on, so far.
    pub fn hard(&self) -> usize {
        self.hard.len()
    }

    /// The limit that was reached, if one was.
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }

    /// Why the paths so far do not stand for all inputs that take them.
    pub fn gaps(&self) -> &BTreeSet<String> {
        &self.gaps
    }

    /// What the program has said of its bounds.
    pub fn notes(&self) -> &BTreeSet<String> {
        &self.machine.notes
    }
}
