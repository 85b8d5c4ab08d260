//! Records the points where a symbolic value affects control flow or an address.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::Machine;
use crate::memory::{Stuck, little_endian};
use crate::terms::Operator::{And, Eq, Or, Sub, ULess};
use crate::terms::{Width, mask};
use crate::value::{Origin, Value};

/// A lookup in a constant table of up to this many entries becomes one term. In a longer table, each index is its own
/// path.
const MAX_TABLE_ENTRIES: usize = 1024;

impl Machine<'_> {
    /// A hash of the current operation and its call stack.
    pub(super) fn site(&mut self) -> u64 {
        let frame = self.frame();
        FxBuildHasher.hash_one((frame.context, frame.function.symbol, frame.pc))
    }

    /// Records a gap at the current source line.
    pub(super) fn record_gap(&mut self, reason: &str) {
        let reason = self.with_source_line(reason);
        self.run_log.gaps.insert(reason);
    }

    /// Adds `condition`, with the value it has in this run, to the path's conditions.
    fn record_condition(&mut self, condition: Value, has_two_outcomes: bool) {
        match condition.origin() {
            _ if self.state.is_formatting_panic => {}
            Origin::Concrete => {}
            Origin::Untracked => {
                self.record_gap("it decides by float arithmetic on its input, which is not solved for");
            }
            Origin::Term(term) => {
                let holds = if condition.bits == 1 { term } else { self.terms.not(term) };
                let site = self.site() ^ condition.bits as u64;
                self.run_log.decide(holds, has_two_outcomes, site, &mut self.terms);
            }
        }
    }

    #[inline(always)]
    pub(super) fn decide(&mut self, condition: Value) -> bool {
        if !condition.is_concrete() {
            self.record_condition(condition, true);
        }
        condition.bits == 1
    }

    /// Fixes `value` to its concrete bits, as an address or a length requires. Every other possible value gets its own
    /// path.
    #[inline(always)]
    pub(super) fn concretize(&mut self, value: Value) -> u64 {
        if !value.is_concrete() {
            let width = if let Origin::Term(term) = value.origin() { self.terms.width(term) } else { 128 };
            let is_equal = value.binary_with(Eq, value.bits, width, &mut self.terms);
            self.record_condition(is_equal, false);
        }
        value.bits as u64
    }

    pub(super) fn switch(
        &mut self,
        value: Value,
        width: Width,
        cases: &[(u128, u32)],
        otherwise: u32,
    ) -> u32 {
        let taken = cases.iter().find(|(case, _)| *case == value.bits).map_or(otherwise, |(_, edge)| *edge);
        if !value.is_concrete() {
            let terms = &mut self.terms;
            let is_listed = (cases.iter().filter(|(_, edge)| taken == otherwise || *edge == taken))
                .fold(Value::concrete(0), |any, (case, _)| {
                    value.binary_with(Eq, *case, width, terms).binary(Or, any, 1, terms)
                });
            self.record_condition(is_listed, false);
        }
        taken
    }

    #[inline(always)]
    pub(super) fn load(&mut self, address: Value, width: Width) -> Result<Value, Stuck> {
        if !address.is_concrete()
            && let Some(entry) = self.look_up(address, width)
        {
            return Ok(entry);
        }
        let address = self.concretize(address);
        let value = self.state.memory.load(address, width, &mut self.terms)?;
        Ok(if self.state.is_formatting_panic { Value::concrete(value.bits) } else { value })
    }

    /// Loads from a constant table as a term that is valid for every address in the table with the same alignment.
    fn look_up(&mut self, address: Value, width: Width) -> Option<Value> {
        let (table, size) = (self.state.memory.constant(address.bits as u64)?, usize::from(width / 8));
        let offset = address.bits as u32 as usize;
        if !size.is_power_of_two() || offset + size > table.len() || table.len() > MAX_TABLE_ENTRIES * size {
            return None;
        }
        let (terms, misalignment) = (&mut self.terms, offset % size);
        let entries = table[misalignment..].chunks_exact(size);
        let offset = address.binary_with(Sub, address.bits - (offset - misalignment) as u128, 64, terms);
        let is_inside = offset.binary_with(ULess, (entries.len() * size) as u128, 64, terms);
        let is_aligned = offset.binary_with(And, size as u128 - 1, 64, terms).binary_with(Eq, 0, 64, terms);
        let fits = is_inside.binary(And, is_aligned, 1, terms);
        let mut level: Vec<Value> =
            entries.map(|entry| Value::concrete(little_endian(entry) & mask(width))).collect();
        for bit in size.ilog2().. {
            if level.len() == 1 {
                break;
            }
            let is_even = offset.binary_with(And, 1 << bit, 64, terms).binary_with(Eq, 0, 64, terms);
            level = level
                .chunks(2)
                .map(|pair| is_even.select(pair[0], pair[pair.len() - 1], width, terms))
                .collect();
        }
        self.record_condition(fits, false);
        Some(level[0])
    }
}
