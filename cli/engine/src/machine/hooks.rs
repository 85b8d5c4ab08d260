//! The functions through which the morphcheck library calls the interpreter. Their Rust bodies only run in native
//! tests.

use super::{Halt, Machine, VERSION_MISMATCH};
use crate::memory::Stuck;
use crate::value::{Origin, Value};

#[derive(Clone, Copy)]
pub(super) enum Hook {
    /// `(index) -> u64`: reads one of the settings.
    Setting,
    /// `(path: &str, buffer: &mut [u8]) -> usize`: reads as much of a file as fits, and returns the file's length.
    Read,
    /// `()`: marks the point where every path starts.
    Begin,
    /// `(max: u128) -> u128`: returns a symbolic input.
    Input,
    /// `(count, max_cost) -> usize`: returns a number below `count`, with one path for each value.
    Choice,
    /// `(reason: &str)`: records a gap.
    Gap,
    /// `(text: &str)`: reports a bound on the inputs.
    Note,
    /// `(bool)`: turns branch recording on or off.
    RecordBranches,
    /// `(Option<fn(u128, u32, bool, &mut Formatter)>)`: sets the function that replaces `Debug::fmt` for integers.
    SetNumberWriter,
    /// `(u64)`: ends the case with this code.
    End,
}

impl Hook {
    /// Recognises a hook by its mangled name. The suffix `_1` is the version of the hook protocol.
    pub(super) fn named(symbol: &str) -> Option<Self> {
        let (_, rest) = symbol.split_once("morphcheck_hook_")?;
        let hooks = [
            ("setting_1", Self::Setting),
            ("read_1", Self::Read),
            ("begin_1", Self::Begin),
            ("input_1", Self::Input),
            ("choice_1", Self::Choice),
            ("gap_1", Self::Gap),
            ("note_1", Self::Note),
            ("listen_1", Self::RecordBranches),
            ("numbers_1", Self::SetNumberWriter),
            ("end_1", Self::End),
        ];
        // Only a hash may follow the name. Any other suffix belongs to a closure inside the hook.
        let is_match = |name: &str| {
            rest.strip_prefix(name).is_some_and(|after| after.is_empty() || after.starts_with("17h"))
        };
        hooks.into_iter().find(|(name, _)| is_match(name)).map(|(_, hook)| hook)
    }
}

impl Machine<'_> {
    fn text(&self, address: u64, length: u64) -> Result<String, Stuck> {
        let bytes = self.state.memory.bytes_from(address)?;
        Ok(String::from_utf8_lossy(&bytes[..bytes.len().min(length as usize)]).into_owned())
    }

    pub(super) fn hook(&mut self, hook: Hook, arguments: &[Value]) -> Result<Value, Halt> {
        if let (Hook::Input, &[max]) = (hook, arguments) {
            self.concretize(max);
            let (bits, position) = self.run_log.next(max.bits);
            let input = self.terms.input(position, max.bits);
            return Ok(Value::new(bits, Origin::Term(self.terms.zero_extend(input, 128)), &self.terms));
        }
        let numbers: Vec<u64> = arguments.iter().map(|&argument| self.concretize(argument)).collect();
        let mut result = 0;
        match (hook, &numbers[..]) {
            (Hook::Setting, &[number]) => {
                result = self.setup.settings.get(number as usize).copied().unwrap_or(0);
            }
            (Hook::Read, &[path, length, buffer, capacity]) => {
                let bytes = std::fs::read(self.text(path, length)?).unwrap_or_default();
                self.state.memory.write(buffer, &bytes[..bytes.len().min(capacity as usize)])?;
                result = bytes.len() as u64;
            }
            (Hook::Begin, []) => return Err(Halt::Began),
            (Hook::Choice, &[count @ ..0x10_0000, max_cost]) => {
                let site = self.site();
                result = self.run_log.choose(count as u32, max_cost.min(count) as u32, site).into();
            }
            (Hook::Choice, _) => {
                return Err(Halt::Stuck("it chooses among over a million things".to_owned()));
            }
            (Hook::Gap, &[text, length]) => _ = self.run_log.gaps.insert(self.text(text, length)?),
            (Hook::Note, &[text, length]) => _ = self.notes.insert(self.text(text, length)?),
            (Hook::RecordBranches, &[is_on]) => {
                self.state.is_recording_branches = is_on == 1 && self.setup.lists_branches;
                self.branches.extend(self.state.is_recording_branches.then(Vec::new));
            }
            (Hook::SetNumberWriter, &[writer]) => self.state.number_writer = super::calls::symbol_at(writer),
            (Hook::End, &[code]) => return Err(Halt::Ended(code)),
            _ => return Err(Halt::Stuck(VERSION_MISMATCH.to_owned())),
        }
        Ok(Value::concrete(result.into()))
    }
}
