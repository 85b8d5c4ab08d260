//! The interpreter. It runs one path on concrete values, and keeps a term for each value that depends on the inputs.

mod calls;
mod decisions;
mod hooks;
mod run_log;
mod sources;
mod system;

use std::time::Instant;

use crate::ir::{Function, Module, Op, Operand};
use crate::memory::{Memory, Stuck};
use crate::terms::Terms;
use crate::value::{Origin, Value};
use crate::{Branch, Setup};
use calls::CallKind;
pub use run_log::{Alternative, Fork, Progress, RunLog};
use sources::LineCache;

/// The most operations that one run may execute.
const MAX_STEPS: u64 = 200_000_000;
const STEPS_BETWEEN_LIMIT_CHECKS: u64 = 1 << 16;

/// The error for a program whose hooks do not match this interpreter's.
pub const VERSION_MISMATCH: &str = "the library is of another version than `cargo morphcheck`";

/// Why a run has stopped.
pub enum Halt {
    /// The outermost function has returned.
    Returned,
    /// The program is about to take its first input.
    Began,
    /// The program has ended the case with this code.
    Ended(u64),
    Stuck(Stuck),
    /// The whole search has run out of time or memory.
    LimitReached,
}

impl From<Stuck> for Halt {
    fn from(reason: Stuck) -> Self {
        Self::Stuck(reason)
    }
}

#[derive(Clone, Copy)]
struct Frame<'m> {
    function: &'m Function,
    /// The index of the next operation.
    pc: usize,
    /// The index of the frame's first register in [`State::registers`].
    base: usize,
    /// The address of the frame's local variables.
    locals: u64,
    /// The top of the stack before this frame was pushed.
    previous_top: u64,
    /// A hash of the call stack.
    context: u64,
}

/// The program's state, which is cloned at the start of each run.
#[derive(Clone)]
pub struct State<'m> {
    memory: Memory<'m>,
    /// The call stack, with the running function last.
    frames: Vec<Frame<'m>>,
    registers: Vec<Value>,
    exception: Value,
    /// Set while a panic message that only morphcheck will read is formatted, so that its digits do not create paths.
    is_formatting_panic: bool,
    has_used_randomness: bool,
    is_recording_branches: bool,
    /// The function that replaces `Debug::fmt` for integers.
    number_writer: Option<usize>,
}

pub struct Machine<'m> {
    module: &'m Module<'m>,
    setup: &'m Setup,
    pub terms: Terms,
    pub state: State<'m>,
    pub run_log: RunLog,
    /// The branches taken in the user's sources, with one list for each time the program turned branch recording on.
    pub branches: Vec<Vec<Branch>>,
    /// The input bounds that the program has reported, on any path.
    pub notes: std::collections::BTreeSet<String>,
    /// A buffer for the arguments of a call, reused to avoid allocating.
    arguments: Vec<Value>,
    call_kinds: Vec<Option<CallKind>>,
    sources: LineCache<'m>,
}

impl<'m> Machine<'m> {
    pub fn new(module: &'m Module<'m>, setup: &'m Setup) -> Self {
        let state = State {
            memory: Memory::new(module, setup.memory / 2),
            frames: Vec::new(),
            registers: Vec::new(),
            exception: Value::default(),
            is_formatting_panic: false,
            has_used_randomness: false,
            is_recording_branches: false,
            number_writer: None,
        };
        Self {
            module,
            setup,
            terms: Terms::default(),
            state,
            run_log: RunLog::default(),
            branches: Vec::new(),
            notes: std::collections::BTreeSet::new(),
            arguments: Vec::new(),
            call_kinds: vec![None; module.symbols().len()],
            sources: LineCache::new(module, &setup.sources),
        }
    }

    /// Sets up the environment and runs the constructors as the loader would, then runs `function`, which takes no
    /// arguments.
    pub fn start(&mut self, function: usize, deadline: Instant) -> Halt {
        if let Err(reason) = self.define_environment() {
            return Halt::Stuck(reason);
        }
        let pointers =
            self.module.constructors().filter_map(|global| self.module.global(global)?.0.as_ref().ok());
        let constructors: Vec<usize> = (pointers.flat_map(|bytes| bytes.chunks(8)))
            .filter_map(|pointer| calls::symbol_at(crate::memory::little_endian(pointer) as u64))
            .collect();
        let mut halts =
            constructors.into_iter().chain([function]).map(|symbol| match self.enter(symbol, &[]) {
                Ok(()) => self.run(deadline),
                Err(halt) => halt,
            });
        halts.find(|halt| !matches!(halt, Halt::Returned)).unwrap_or(Halt::Returned)
    }

    /// Runs from the current state until the program halts.
    pub fn run(&mut self, deadline: Instant) -> Halt {
        for _ in 0..MAX_STEPS / STEPS_BETWEEN_LIMIT_CHECKS {
            match self.steps(STEPS_BETWEEN_LIMIT_CHECKS) {
                Err(Halt::Stuck(reason)) => return Halt::Stuck(self.with_source_line(&reason)),
                Err(halt) => return halt,
                Ok(()) if Instant::now() > deadline || self.terms.bytes() > self.setup.memory => {
                    return Halt::LimitReached;
                }
                Ok(()) => {}
            }
        }
        Halt::Stuck(format!("a path does not end within {} million steps", MAX_STEPS / 1_000_000))
    }

    #[inline(always)]
    fn frame(&mut self) -> &mut Frame<'m> {
        self.state.frames.last_mut().expect("a function is running")
    }

    #[inline(always)]
    fn get(&self, frame: &Frame<'_>, operand: Operand) -> Value {
        match operand {
            Operand::Register(number) => self.state.registers[frame.base + number as usize],
            Operand::Constant(number) => Value::concrete(frame.function.constants[number as usize]),
            Operand::Local(offset) => Value::concrete((frame.locals + u64::from(offset)).into()),
        }
    }

    fn steps(&mut self, count: u64) -> Result<(), Halt> {
        let mut frame = *self.frame();
        for _ in 0..count {
            let op = frame
                .function
                .ops
                .get(frame.pc)
                .ok_or_else(|| "it runs past the end of a function".to_owned())?;
            frame.pc += 1;
            self.frame().pc = frame.pc;
            let (to, value) = match *op {
                Op::Move { to, from } => (to, self.get(&frame, from)),
                Op::Binary { to, operator, width, a, b } => {
                    (to, self.get(&frame, a).binary(operator, self.get(&frame, b), width, &mut self.terms))
                }
                Op::Resize { to, from, widths, is_signed } => {
                    (to, self.get(&frame, from).resize(widths, is_signed, &mut self.terms))
                }
                Op::Concat { to, high, low, widths } => {
                    (to, self.get(&frame, high).concat(self.get(&frame, low), widths, &mut self.terms))
                }
                Op::Select { to, condition, a, b, width } => {
                    let (a, b) = (self.get(&frame, a), self.get(&frame, b));
                    (to, self.get(&frame, condition).select(a, b, width, &mut self.terms))
                }
                Op::Count { to, what, operand, width } => {
                    (to, self.get(&frame, operand).count(what, width, &mut self.terms))
                }
                Op::Float { to, ref float, operands } => {
                    let operands = operands.map(|operand| self.get(&frame, operand));
                    let origin = if operands.iter().all(|value| value.is_concrete()) {
                        Origin::Concrete
                    } else {
                        Origin::Untracked
                    };
                    (to, Value::new(float.apply(operands.map(|value| value.bits)), origin, &self.terms))
                }
                Op::Load { to, address, width } => (to, self.load(self.get(&frame, address), width)?),
                Op::LandingPad { to } => (to, self.state.exception),
                Op::Store { value, address, width } => {
                    let (address, value) =
                        (self.concretize(self.get(&frame, address)), self.get(&frame, value));
                    self.state.memory.store(address, width, value, &mut self.terms)?;
                    continue;
                }
                _ => {
                    self.execute_effect(&frame, op)?;
                    frame = *self.frame();
                    continue;
                }
            };
            self.state.registers[frame.base + to as usize] = value;
        }
        Ok(())
    }

    /// Executes an operation that does not write a register directly: control flow, a call or a bulk memory write.
    #[inline(always)]
    fn execute_effect(&mut self, frame: &Frame<'m>, op: &'m Op) -> Result<(), Halt> {
        match *op {
            Op::Copy { to, from, length } => {
                // An empty copy does not use its addresses, so they should not create paths.
                let length @ 1.. = self.concretize(self.get(frame, length)) else { return Ok(()) };
                let [to, from] = [to, from].map(|operand| self.concretize(self.get(frame, operand)));
                self.state.memory.copy(to, from, length)?;
            }
            Op::Fill { to, byte, length } => {
                let ([to, length], byte) = (
                    [to, length].map(|operand| self.concretize(self.get(frame, operand))),
                    self.get(frame, byte),
                );
                self.state.memory.fill(to, byte, length, &mut self.terms)?;
            }
            Op::Jump(edge) => self.frame().pc = frame.function.edges[edge as usize] as usize,
            Op::Branch { condition, edges } => {
                let edge = edges[usize::from(self.decide(self.get(frame, condition)))];
                self.branch(edge, &edges);
            }
            Op::Switch { value, width, ref cases, otherwise } => {
                let edge = self.switch(self.get(frame, value), width, cases, otherwise);
                self.branch(edge, &[]);
            }
            Op::Call(ref call) => self.call(frame, call)?,
            Op::Return(ref values) => self.leave(frame, values)?,
            Op::Resume(exception) => self.unwind(self.get(frame, exception))?,
            Op::Gap(reason) => self.record_gap(reason),
            Op::Stuck(ref reason) => return Err(Halt::Stuck(reason.to_string())),
            _ => unreachable!("it has a result"),
        }
        Ok(())
    }
}
