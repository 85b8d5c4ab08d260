//! Calls, returns and unwinding.

use super::hooks::Hook;
use super::{Frame, Halt, Machine};
use crate::ir::{Call, FIRST_SYMBOL, Kind, Op, Operand};
use crate::terms::Width;
use crate::value::Value;

/// A test thread has 2 MiB of stack. Frames are counted too, because an interpreted frame has no spilled registers and
/// so is smaller.
const MAX_FRAMES: usize = 20_000;
const STACK_SIZE: u32 = 8 << 20;
/// The mangled name of the morphcheck function that catches a case's panics.
const CATCH: &str = "10morphcheck7support6panics5catch";

/// How the interpreter handles calls of a symbol.
#[derive(Clone, Copy)]
pub(super) enum CallKind {
    Interpreted,
    Hook(Hook),
    System,
    BeginsPanic,
    /// `DefaultHasher::finish`.
    HashFinish,
    /// `Debug::fmt` of an integer type.
    DebugInteger {
        width: Width,
        is_signed: bool,
    },
}

impl CallKind {
    fn of(name: &str, kind: &Kind<'_>) -> Self {
        match Hook::named(name) {
            Some(hook) => Self::Hook(hook),
            _ if matches!(kind, Kind::Declared) => Self::System,
            _ if name.ends_with("rust_begin_unwind") => Self::BeginsPanic,
            _ if name.contains("Debug") || name.contains("DefaultHasher") => {
                Self::of_method(&format!("{:#}", rustc_demangle::demangle(name))).unwrap_or(Self::Interpreted)
            }
            _ => Self::Interpreted,
        }
    }

    /// Classifies a demangled path. Legacy and v0 mangling spell the same method differently.
    fn of_method(path: &str) -> Option<Self> {
        if path.ends_with("DefaultHasher as core::hash::Hasher>::finish") {
            return Some(Self::HashFinish);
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
        ["i", "u"].contains(&sign).then_some(Self::DebugInteger { width, is_signed: sign == "i" })
    }
}

pub(super) fn symbol_at(address: u64) -> Option<usize> {
    (address >> 32).checked_sub(FIRST_SYMBOL).filter(|_| address as u32 == 0).map(|symbol| symbol as usize)
}

fn not_a_function() -> Halt {
    Halt::Stuck("it has undefined behaviour: it calls something that is not a function".to_owned())
}

impl<'m> Frame<'m> {
    /// The call that this frame is waiting on.
    fn call(&self) -> Option<&'m Call> {
        if let Op::Call(call) = &self.function.ops[self.pc - 1] { Some(call) } else { None }
    }
}

impl<'m> Machine<'m> {
    pub(super) fn call(&mut self, frame: &Frame<'m>, call: &Call) -> Result<(), Halt> {
        let number = symbol_at(self.concretize(self.get(frame, call.callee))).ok_or_else(not_a_function)?;
        let symbol = self.module.symbols().get(number).ok_or_else(not_a_function)?;
        let call_kind =
            *self.call_kinds[number].get_or_insert_with(|| CallKind::of(symbol.name, &symbol.kind));
        let mut arguments = std::mem::take(&mut self.arguments);
        arguments.clear();
        arguments.extend(call.arguments.iter().map(|&operand| self.get(frame, operand)));
        if let (Some(result), false) =
            (self.dispatch(call_kind, number, &arguments)?, call.results.is_empty())
        {
            self.state.registers[frame.base + call.results.start as usize] = result;
        }
        self.arguments = arguments;
        Ok(())
    }

    /// Starts a call. Returns the result if the interpreter handled the call itself, without pushing a frame.
    fn dispatch(
        &mut self,
        call_kind: CallKind,
        symbol: usize,
        arguments: &[Value],
    ) -> Result<Option<Value>, Halt> {
        let name = self.module.symbols()[symbol].name;
        match (call_kind, self.state.number_writer, arguments) {
            (CallKind::Hook(hook), ..) => return self.hook(hook, arguments).map(Some),
            (CallKind::System, _, &[exception]) if name == "_Unwind_RaiseException" => self.unwind(exception),
            (CallKind::System, ..) => return self.system(name, arguments).map(Some),
            // SipHash is too hard for a solver. A hash table still works if all hashes are equal, though its order
            // differs.
            (CallKind::HashFinish, ..) if self.state.has_used_randomness => {
                return Ok(Some(Value::concrete(0)));
            }
            (CallKind::DebugInteger { width, is_signed }, Some(writer), &[address, formatter]) => {
                let bits = self.load(address, width)?.resize([width, 128], is_signed, &mut self.terms);
                self.enter(
                    writer,
                    &[bits, Value::concrete(width.into()), Value::concrete(is_signed.into()), formatter],
                )
            }
            _ => {
                self.state.is_formatting_panic |=
                    matches!(call_kind, CallKind::BeginsPanic) && self.is_caught_by_morphcheck();
                self.enter(symbol, arguments)
            }
        }
        .map(|()| None)
    }

    /// Whether morphcheck would catch a panic here, rather than user code that might read the message.
    fn is_caught_by_morphcheck(&self) -> bool {
        let names =
            self.state.frames.iter().rev().map(|frame| self.module.symbols()[frame.function.symbol].name);
        names.skip_while(|name| !name.starts_with("__rust_try")).take(4).any(|name| name.contains(CATCH))
    }

    pub(super) fn enter(&mut self, symbol: usize, arguments: &[Value]) -> Result<(), Halt> {
        let function = self.module.function(symbol).ok_or_else(not_a_function)?.as_ref();
        let function =
            function.map_err(|what| format!("it has a function that is not understood: {what}"))?;
        let (caller, previous_top) = (self.state.frames.last().copied(), self.state.memory.top());
        let locals = previous_top.next_multiple_of(function.frame_alignment.into());
        if self.state.frames.len() == MAX_FRAMES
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
        // Registers are written before they are read, so stale values from an earlier call are harmless.
        let base = caller.map_or(0, |caller| caller.base + caller.function.registers as usize);
        if self.state.registers.len() < base + function.registers as usize {
            self.state.registers.resize(base + function.registers as usize, Value::default());
        }
        self.state.registers[base..][..arguments.len()].copy_from_slice(arguments);
        let context = if caller.is_some() { self.site() } else { 0 };
        self.state.frames.push(Frame { function, pc: 0, base, locals, previous_top, context });
        Ok(())
    }

    /// Pops the current frame, and returns its caller's.
    fn pop(&mut self) -> Option<Frame<'m>> {
        self.state.memory.set_top(self.state.frames.pop()?.previous_top);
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
        (self.state.exception, self.state.is_formatting_panic) = (exception, false);
        let mut frame = *self.frame();
        loop {
            if let Some(edge) = frame.call().and_then(|call| call.unwind) {
                self.frame().pc = frame.function.edges[edge as usize] as usize;
                return Ok(());
            }
            frame = self.pop().ok_or_else(|| "it panics outside a case".to_owned())?;
        }
    }
}
