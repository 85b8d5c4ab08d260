//! Where a value that depends on the inputs decides what happens next.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::Machine;
use crate::memory::{Stuck, little_endian};
use crate::terms::Operator::{And, Eq, Or, Sub, ULess};
use crate::terms::{Width, mask};
use crate::value::{Origin, Value};

/// A constant table with at most so many entries is looked up as a term. A longer one takes a path for each.
const LONGEST_TABLE: usize = 1024;

impl Machine<'_> {
    /// Stands for the present operation and the calls that led to it.
    pub(super) fn site(&mut self) -> u64 {
        let frame = self.frame();
        FxBuildHasher.hash_one((frame.context, frame.function.symbol, frame.at))
    }

    /// Notes that the run proves less than it should.
    pub(super) fn gap(&mut self, reason: &str) {
        let reason = self.placed(reason);
        self.trail.gaps.insert(reason);
    }

    /// Notes that the condition is as it is.
    fn hold(&mut self, condition: Value, has_two_ways: bool) {
        match condition.origin() {
            _ if self.state.is_quiet => {}
            Origin::Plain => {}
            Origin::Untracked => {
                self.gap("it decides by float arithmetic on its input, which is not solved for");
            }
            Origin::Term(term) => {
                let holds = if condition.bits == 1 { term } else { self.terms.not(term) };
                let site = self.site() ^ condition.bits as u64;
                self.trail.decide(holds, has_two_ways, site, &mut self.terms);
            }
        }
    }

    #[inline(always)]
    pub(super) fn decide(&mut self, condition: Value) -> bool {
        if !condition.is_plain() {
            self.hold(condition, true);
        }
        condition.bits == 1
    }

    /// The plain number, as an address or a length must be. Each other that it can be gets a path of its own.
    #[inline(always)]
    pub(super) fn pin(&mut self, value: Value) -> u64 {
        if !value.is_plain() {
            let width = if let Origin::Term(term) = value.origin() { self.terms.width(term) } else { 128 };
            let is_this = value.binary_with(Eq, value.bits, width, &mut self.terms);
            self.hold(is_this, false);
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
        if !value.is_plain() {
            let terms = &mut self.terms;
            let is_listed = (cases.iter().filter(|(_, edge)| taken == otherwise || *edge == taken))
                .fold(Value::plain(0), |any, (case, _)| {
                    value.binary_with(Eq, *case, width, terms).binary(Or, any, 1, terms)
                });
            self.hold(is_listed, false);
        }
        taken
    }

    #[inline(always)]
    pub(super) fn load(&mut self, address: Value, width: Width) -> Result<Value, Stuck> {
        if !address.is_plain()
            && let Some(entry) = self.look_up(address, width)
        {
            return Ok(entry);
        }
        let address = self.pin(address);
        let value = self.state.memory.load(address, width, &mut self.terms)?;
        Ok(if self.state.is_quiet { Value::plain(value.bits) } else { value })
    }

    /// The entry of a constant table, for any address in it that is aligned like this one.
    fn look_up(&mut self, address: Value, width: Width) -> Option<Value> {
        let (table, size) = (self.state.memory.constant(address.bits as u64)?, usize::from(width / 8));
        let offset = address.bits as u32 as usize;
        if !size.is_power_of_two() || offset + size > table.len() || table.len() > LONGEST_TABLE * size {
            return None;
        }
        let (terms, skew) = (&mut self.terms, offset % size);
        let entries = table[skew..].chunks_exact(size);
        let offset = address.binary_with(Sub, address.bits - (offset - skew) as u128, 64, terms);
        let is_inside = offset.binary_with(ULess, (entries.len() * size) as u128, 64, terms);
        let is_aligned = offset.binary_with(And, size as u128 - 1, 64, terms).binary_with(Eq, 0, 64, terms);
        let fits = is_inside.binary(And, is_aligned, 1, terms);
        let mut level: Vec<Value> =
            entries.map(|entry| Value::plain(little_endian(entry) & mask(width))).collect();
        for bit in size.ilog2().. {
            if level.len() == 1 {
                break;
            }
            let is_even = offset.binary_with(And, 1 << bit, 64, terms).binary_with(Eq, 0, 64, terms);
            level = level
                .chunks(2)
                .map(|pair| is_even.choose(pair[0], pair[pair.len() - 1], width, terms))
                .collect();
        }
        self.hold(fits, false);
        Some(level[0])
    }
}
