//! Calls, returns and unwinding.

use super::hooks::Hook;
use super::{Frame, Halt, Machine};
use crate::ir::{Call, FIRST_SYMBOL, Kind, Op, Operand};
use crate::terms::Width;
use crate::value::Value;

/// A test's thread has two megabytes of stack, and a frame here leaves out what registers would spill.
const MOST_FRAMES: usize = 20_000;
const STACK_SIZE: u32 = 8 << 20;
/// The function of the library that catches the panics of a case, as it is mangled.
const CATCH: &str = "10morphcheck3run6panics5catch";

/// What a call of a symbol does.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Plain,
    Hook(Hook),
    System,
    BeginsPanic,
    /// The end of std's hash function.
    Hashes,
    /// The `Debug` of an integer.
    Shows {
        width: Width,
        is_signed: bool,
    },
}

impl Role {
    fn of(name: &str, kind: &Kind<'_>) -> Self {
        match Hook::named(name) {
            Some(hook) => Self::Hook(hook),
            _ if matches!(kind, Kind::Declared) => Self::System,
            _ if name.ends_with("rust_begin_unwind") => Self::BeginsPanic,
            _ if name.contains("Debug") || name.contains("DefaultHasher") => {
                Self::of_method(&format!("{:#}", rustc_demangle::demangle(name))).unwrap_or(Self::Plain)
            }
            _ => Self::Plain,
        }
    }

    /// The two manglings word a path differently.
    fn of_method(path: &str) -> Option<Self> {
        if path.ends_with("DefaultHasher as core::hash::Hasher>::finish") {
            return Some(Self::Hashes);
        }
        let legacy = path
            .strip_prefix("core::fmt::num::<impl core::fmt::Debug for ")
            .and_then(|rest| rest.strip_suffix(">::fmt"));
        let (sign, bits) = legacy
            .or(path.strip_suffix(" as core::fmt::Debug>::fmt").map(|rest| &rest[1..]))?
            .split_at_checked(1)?;
        let width = [("8", 8), ("16", 16), ("32", 32), ("64", 64), ("size", 64), ("128", 128)]
            .iter()
            .find(|known| known.0 == bits)?
            .1;
        ["i", "u"].contains(&sign).then_some(Self::Shows { width, is_signed: sign == "i" })
    }
}

pub(super) fn symbol_at(address: u64) -> Option<usize> {
    (address >> 32).checked_sub(FIRST_SYMBOL).filter(|_| address as u32 == 0).map(|symbol| symbol as usize)
}

fn no_function() -> Halt {
    Halt::Stuck("it has undefined behaviour: it calls what is no function".to_owned())
}

impl<'m> Frame<'m> {
    /// The call that it is waiting for.
    fn call(&self) -> Option<&'m Call> {
        if let Op::Call(call) = &self.function.ops[self.at - 1] { Some(call) } else { None }
    }
}

impl<'m> Machine<'m> {
    pub(super) fn call(&mut self, frame: &Frame<'m>, call: &Call) -> Result<(), Halt> {
        let number = symbol_at(self.pin(self.get(frame, call.callee))).ok_or_else(no_function)?;
        let symbol = self.module.symbols().get(number).ok_or_else(no_function)?;
        let role = *self.roles[number].get_or_insert_with(|| Role::of(symbol.name, &symbol.kind));
        let mut arguments = std::mem::take(&mut self.arguments);
        arguments.clear();
        arguments.extend(call.arguments.iter().map(|&operand| self.get(frame, operand)));
        if let (Some(result), false) = (self.play(role, number, &arguments)?, call.results.is_empty()) {
            self.state.registers[frame.base + call.results.start as usize] = result;
        }
        self.arguments = arguments;
        Ok(())
    }

    /// The result of the call, if it is over already.
    fn play(&mut self, role: Role, symbol: usize, arguments: &[Value]) -> Result<Option<Value>, Halt> {
        let name = self.module.symbols()[symbol].name;
        match (role, self.state.number_writer, arguments) {
            (Role::Hook(hook), ..) => return self.hook(hook, arguments).map(Some),
            (Role::System, _, &[exception]) if name == "_Unwind_RaiseException" => self.unwind(exception),
            (Role::System, ..) => return self.system(name, arguments).map(Some),
            // No solver gets through SipHash. With equal hashes a table still works, in an order of its own.
            (Role::Hashes, ..) if self.state.is_seeded => return Ok(Some(Value::plain(0))),
            (Role::Shows { width, is_signed }, Some(writer), &[address, formatter]) => {
                let bits = self.load(address, width)?.resize([width, 128], is_signed, &mut self.terms);
                self.enter(
                    writer,
                    &[bits, Value::plain(width.into()), Value::plain(is_signed.into()), formatter],
                )
            }
            _ => {
                self.state.is_quiet |= matches!(role, Role::BeginsPanic) && self.is_caught_by_the_test();
                self.enter(symbol, arguments)
            }
        }
        .map(|()| None)
    }

    /// Whether a panic would be caught by the library, and not by code that might read its message.
    fn is_caught_by_the_test(&self) -> bool {
        let names =
            self.state.frames.iter().rev().map(|frame| self.module.symbols()[frame.function.symbol].name);
        names.skip_while(|name| !name.starts_with("__rust_try")).take(4).any(|name| name.contains(CATCH))
    }

    pub(super) fn enter(&mut self, symbol: usize, arguments: &[Value]) -> Result<(), Halt> {
        let function = self.module.function(symbol).ok_or_else(no_function)?.as_ref();
        let function =
            function.map_err(|what| format!("it has a function that is not understood: {what}"))?;
        let (caller, below) = (self.state.frames.last().copied(), self.state.memory.top());
        let locals = below.next_multiple_of(function.frame_alignment.into());
        if self.state.frames.len() == MOST_FRAMES
            || (locals as u32).saturating_add(function.frame_size) > STACK_SIZE
        {
            return Err(Halt::Stuck("it overflows the stack".to_owned()));
        }
        if arguments.len() != function.parameters as usize {
            return Err(Halt::Stuck(
                "it calls a function with other arguments than that declares".to_owned(),
            ));
        }
        self.state.memory.set_top(locals + u64::from(function.frame_size));
        // Each register is written before it is read, so what an earlier call left there does no harm.
        let base = caller.map_or(0, |caller| caller.base + caller.function.registers as usize);
        if self.state.registers.len() < base + function.registers as usize {
            self.state.registers.resize(base + function.registers as usize, Value::default());
        }
        self.state.registers[base..][..arguments.len()].copy_from_slice(arguments);
        let context = if caller.is_some() { self.site() } else { 0 };
        self.state.frames.push(Frame { function, at: 0, base, locals, below, context });
        Ok(())
    }

    /// Ends the function that runs, and returns its caller.
    fn pop(&mut self) -> Option<Frame<'m>> {
        self.state.memory.set_top(self.state.frames.pop()?.below);
        self.state.frames.last().copied()
    }

    pub(super) fn leave(&mut self, frame: &Frame<'m>, values: &[Operand]) -> Result<(), Halt> {
        let caller = self.pop().ok_or(Halt::Returned)?;
        for (register, &value) in caller.call().map_or(0..0, |call| call.results.clone()).zip(values) {
            self.state.registers[caller.base + register as usize] = self.get(frame, value);
        }
        Ok(())
    }

    pub(super) fn unwind(&mut self, exception: Value) -> Result<(), Halt> {
        (self.state.exception, self.state.is_quiet) = (exception, false);
        let mut frame = *self.frame();
        loop {
            if let Some(edge) = frame.call().and_then(|call| call.unwind) {
                self.frame().at = frame.function.edges[edge as usize] as usize;
                return Ok(());
            }
            frame = self.pop().ok_or_else(|| "it panics outside a case".to_owned())?;
        }
    }
}
