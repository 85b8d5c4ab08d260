//! The functions through which the library talks to the interpreter. Their bodies only run natively.

use super::{Halt, Machine, OTHER_VERSION};
use crate::memory::Stuck;
use crate::value::{Origin, Value};

#[derive(Clone, Copy)]
pub(super) enum Hook {
    /// `(number) -> u64`: one of the settings.
    Setting,
    /// `(path: &str, buffer: &mut [u8]) -> usize`: the length of a file, and as much of it as fits.
    Read,
    /// `()`: every path begins here.
    Begin,
    /// `(max: u128) -> u128`: a number to solve for.
    Input,
    /// `(count, dearest) -> usize`: a number that gets a path for each of its values.
    Choice,
    /// `(reason: &str)`: the path proves nothing.
    Gap,
    /// `(text: &str)`: a bound that applies.
    Note,
    /// `(bool)`: whether branches are of interest.
    Listen,
    /// `(Option<fn(u128, u32, bool, &mut Formatter)>)`: what to call in place of the `Debug` of an integer.
    Numbers,
    /// `(u64)`: how the case ended.
    End,
}

impl Hook {
    /// The number at the end of a name is the version of them all.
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
            ("listen_1", Self::Listen),
            ("numbers_1", Self::Numbers),
            ("end_1", Self::End),
        ];
        // Nothing follows but a hash. More would be a closure in it.
        let is_it = |name: &str| {
            rest.strip_prefix(name).is_some_and(|after| after.is_empty() || after.starts_with("17h"))
        };
        hooks.into_iter().find(|(name, _)| is_it(name)).map(|(_, hook)| hook)
    }
}

impl Machine<'_> {
    fn text(&self, address: u64, length: u64) -> Result<String, Stuck> {
        let bytes = self.state.memory.bytes_from(address)?;
        Ok(String::from_utf8_lossy(&bytes[..bytes.len().min(length as usize)]).into_owned())
    }

    pub(super) fn hook(&mut self, hook: Hook, arguments: &[Value]) -> Result<Value, Halt> {
        if let (Hook::Input, &[max]) = (hook, arguments) {
            self.pin(max);
            let (bits, place) = self.trail.next(max.bits);
            let input = self.terms.input(place, max.bits);
            return Ok(Value::new(bits, Origin::Term(self.terms.zero_extend(input, 128)), &self.terms));
        }
        let numbers: Vec<u64> = arguments.iter().map(|&argument| self.pin(argument)).collect();
        let mut result = 0;
        match (hook, &numbers[..]) {
            (Hook::Setting, &[number]) => {
                result = self.setup.settings.get(number as usize).copied().unwrap_or(0);
            }
            (Hook::Read, &[path, length, buffer, room]) => {
                let bytes = std::fs::read(self.text(path, length)?).unwrap_or_default();
                self.state.memory.write(buffer, &bytes[..bytes.len().min(room as usize)])?;
                result = bytes.len() as u64;
            }
            (Hook::Begin, []) => return Err(Halt::Began),
            (Hook::Choice, &[count @ ..0x10_0000, dearest]) => {
                let site = self.site();
                result = self.trail.choose(count as u32, dearest.min(count) as u32, site).into();
            }
            (Hook::Choice, _) => {
                return Err(Halt::Stuck("it chooses among over a million things".to_owned()));
            }
            (Hook::Gap, &[text, length]) => _ = self.trail.gaps.insert(self.text(text, length)?),
            (Hook::Note, &[text, length]) => _ = self.notes.insert(self.text(text, length)?),
            (Hook::Listen, &[is_on]) => {
                self.state.is_listening = is_on == 1 && self.setup.lists_branches;
                self.branches.extend(self.state.is_listening.then(Vec::new));
            }
            (Hook::Numbers, &[writer]) => self.state.number_writer = super::calls::symbol_at(writer),
            (Hook::End, &[code]) => return Err(Halt::Ended(code)),
            _ => return Err(Halt::Stuck(OTHER_VERSION.to_owned())),
        }
        Ok(Value::plain(result.into()))
    }
}
