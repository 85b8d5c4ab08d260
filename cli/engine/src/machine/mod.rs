//! The interpreter. It runs one path on plain numbers, and keeps a term beside each that depends on the inputs.

mod calls;
mod decisions;
mod hooks;
mod sources;
mod system;
mod trail;

use std::time::Instant;

use crate::ir::{Function, Module, Op, Operand};
use crate::memory::{Memory, Stuck};
use crate::terms::Terms;
use crate::value::{Origin, Value};
use crate::{Branch, Setup};
use calls::Role;
use sources::Sources;
pub use trail::{Fork, Progress, Trail, Turn};

/// How many operations one path may take, and after how many the limits are looked at.
const MOST_STEPS: u64 = 200_000_000;
const STEPS_BETWEEN_LOOKS: u64 = 1 << 16;

/// Why the hooks of a program are not those that this machine knows.
pub const OTHER_VERSION: &str = "the library is of another version than `cargo morphcheck`";

/// Why a run has stopped.
pub enum Halt {
    /// The outermost function has returned.
    Returned,
    /// The program is about to take its first input.
    Began,
    /// The program has said how the case ended.
    Ended(u64),
    Stuck(Stuck),
    /// The time or the memory of the whole search is spent.
    Spent,
}

impl From<Stuck> for Halt {
    fn from(reason: Stuck) -> Self {
        Self::Stuck(reason)
    }
}

#[derive(Clone, Copy)]
struct Frame<'m> {
    function: &'m Function,
    /// The next operation.
    at: usize,
    /// Its first register.
    base: usize,
    /// The address of its locals, and where the stack ended before.
    locals: u64,
    below: u64,
    /// Stands for the calls that led here.
    context: u64,
}

/// All that a path changes.
#[derive(Clone)]
pub struct State<'m> {
    memory: Memory<'m>,
    /// The last is the one that runs.
    frames: Vec<Frame<'m>>,
    registers: Vec<Value>,
    exception: Value,
    /// Set while a panic is put in words that only the test will read. Their digits need no paths of their own.
    is_quiet: bool,
    /// Whether the program has asked for random bytes.
    is_seeded: bool,
    is_listening: bool,
    /// The function that is called in place of the `Debug` of an integer.
    number_writer: Option<usize>,
}

pub struct Machine<'m> {
    module: &'m Module<'m>,
    setup: &'m Setup,
    pub terms: Terms,
    pub state: State<'m>,
    pub trail: Trail,
    /// For each stretch that the program listened to, its branches in the user's sources.
    pub branches: Vec<Vec<Branch>>,
    /// What the program has said of its bounds, on any path.
    pub notes: std::collections::BTreeSet<String>,
    /// Those of the call that is being made. It is kept only to save allocating.
    arguments: Vec<Value>,
    roles: Vec<Option<Role>>,
    sources: Sources<'m>,
}

impl<'m> Machine<'m> {
    pub fn new(module: &'m Module<'m>, setup: &'m Setup) -> Self {
        let state = State {
            memory: Memory::new(module, setup.memory / 2),
            frames: Vec::new(),
            registers: Vec::new(),
            exception: Value::default(),
            is_quiet: false,
            is_seeded: false,
            is_listening: false,
            number_writer: None,
        };
        Self {
            module,
            setup,
            terms: Terms::default(),
            state,
            trail: Trail::default(),
            branches: Vec::new(),
            notes: std::collections::BTreeSet::new(),
            arguments: Vec::new(),
            roles: vec![None; module.symbols().len()],
            sources: Sources::new(module, &setup.sources),
        }
    }

    /// Does what the loader would, and then runs this function, which has no parameters.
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

    /// Goes on from the present state.
    pub fn run(&mut self, deadline: Instant) -> Halt {
        for _ in 0..MOST_STEPS / STEPS_BETWEEN_LOOKS {
            match self.steps(STEPS_BETWEEN_LOOKS) {
                Err(Halt::Stuck(reason)) => return Halt::Stuck(self.placed(&reason)),
                Err(halt) => return halt,
                Ok(()) if Instant::now() > deadline || self.terms.bytes() > self.setup.memory => {
                    return Halt::Spent;
                }
                Ok(()) => {}
            }
        }
        Halt::Stuck(format!("a path does not end within {} million steps", MOST_STEPS / 1_000_000))
    }

    #[inline(always)]
    fn frame(&mut self) -> &mut Frame<'m> {
        self.state.frames.last_mut().expect("a function is running")
    }

    #[inline(always)]
    fn get(&self, frame: &Frame<'_>, operand: Operand) -> Value {
        match operand {
            Operand::Register(number) => self.state.registers[frame.base + number as usize],
            Operand::Constant(number) => Value::plain(frame.function.constants[number as usize]),
            Operand::Local(offset) => Value::plain((frame.locals + u64::from(offset)).into()),
        }
    }

    fn steps(&mut self, count: u64) -> Result<(), Halt> {
        let mut frame = *self.frame();
        for _ in 0..count {
            let op = frame
                .function
                .ops
                .get(frame.at)
                .ok_or_else(|| "it runs past the end of a function".to_owned())?;
            frame.at += 1;
            self.frame().at = frame.at;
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
                    (to, self.get(&frame, condition).choose(a, b, width, &mut self.terms))
                }
                Op::Count { to, what, of, width } => {
                    (to, self.get(&frame, of).count(what, width, &mut self.terms))
                }
                Op::Float { to, ref float, operands } => {
                    let operands = operands.map(|operand| self.get(&frame, operand));
                    let origin = if operands.iter().all(|value| value.is_plain()) {
                        Origin::Plain
                    } else {
                        Origin::Untracked
                    };
                    (to, Value::new(float.apply(operands.map(|value| value.bits)), origin, &self.terms))
                }
                Op::Load { to, address, width } => (to, self.load(self.get(&frame, address), width)?),
                Op::Land { to } => (to, self.state.exception),
                Op::Store { value, address, width } => {
                    let (address, value) = (self.pin(self.get(&frame, address)), self.get(&frame, value));
                    self.state.memory.store(address, width, value, &mut self.terms)?;
                    continue;
                }
                _ => {
                    self.act(&frame, op)?;
                    frame = *self.frame();
                    continue;
                }
            };
            self.state.registers[frame.base + to as usize] = value;
        }
        Ok(())
    }

    /// Does an operation that has no result, and may go elsewhere.
    #[inline(always)]
    fn act(&mut self, frame: &Frame<'m>, op: &'m Op) -> Result<(), Halt> {
        match *op {
            Op::Copy { to, from, length } => {
                // Where nothing is copied, the addresses need no paths of their own.
                let length @ 1.. = self.pin(self.get(frame, length)) else { return Ok(()) };
                let [to, from] = [to, from].map(|operand| self.pin(self.get(frame, operand)));
                self.state.memory.copy(to, from, length)?;
            }
            Op::Fill { to, byte, length } => {
                let ([to, length], byte) =
                    ([to, length].map(|operand| self.pin(self.get(frame, operand))), self.get(frame, byte));
                self.state.memory.fill(to, byte, length, &mut self.terms)?;
            }
            Op::Jump(edge) => self.frame().at = frame.function.edges[edge as usize] as usize,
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
            Op::Gap(reason) => self.gap(reason),
            Op::Stuck(ref reason) => return Err(Halt::Stuck(reason.to_string())),
            _ => unreachable!("it has a result"),
        }
        Ok(())
    }
}
