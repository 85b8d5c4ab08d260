//! The function that is being lowered: its names, and adding operations to it.

use rustc_hash::FxHashMap;

use super::constants::is_value;
use super::cursor::{Cursor, Unread};
use super::types::Type;
use super::{Function, Module, Op, Operand};
use crate::terms::{Operator, Width, mask};

/// A value is an operand for each of its scalars.
pub(super) type Lanes = Vec<Operand>;

pub(super) struct Builder<'m, 't> {
    pub(super) module: &'m Module<'t>,
    pub(super) function: Function,
    values: FxHashMap<&'t str, Lanes>,
    /// The block that is being read. The first may have no name.
    pub(super) block: &'t str,
    /// The blocks at the ends of each edge.
    pub(super) edges: Vec<[&'t str; 2]>,
    pub(super) location: u32,
}

impl<'m, 't> Builder<'m, 't> {
    pub(super) fn new(module: &'m Module<'t>, symbol: usize) -> Self {
        let function = Function { symbol, frame_alignment: 16, ..Function::default() };
        Self { module, function, values: FxHashMap::default(), block: "", edges: Vec::new(), location: 0 }
    }

    pub(super) fn push(&mut self, op: Op) {
        self.function.ops.push(op);
        self.function.locations.push(self.location);
    }

    pub(super) fn registers(&mut self, count: usize) -> std::ops::Range<u32> {
        let first = self.function.registers;
        self.function.registers += count as u32;
        first..self.function.registers
    }

    /// Adds an operation that writes a new register.
    pub(super) fn compute(&mut self, op: impl FnOnce(u32) -> Op) -> Operand {
        let to = self.registers(1).start;
        self.push(op(to));
        Operand::Register(to)
    }

    pub(super) fn constant(&mut self, bits: u128) -> Operand {
        self.function.constants.push(bits);
        Operand::Constant(self.function.constants.len() as u32 - 1)
    }

    pub(super) fn known(&self, operand: Operand) -> Option<u128> {
        if let Operand::Constant(at) = operand { Some(self.function.constants[at as usize]) } else { None }
    }

    pub(super) fn binary(&mut self, operator: Operator, width: Width, a: Operand, b: Operand) -> Operand {
        match (self.known(a), self.known(b), a) {
            (Some(a), Some(b), _) => self.constant(operator.apply(a, b, width)),
            (_, Some(0), _) if operator == Operator::Add => a,
            (_, Some(1), _) if operator == Operator::Mul => a,
            (_, Some(more @ ..0x1_0000), Operand::Local(offset)) if operator == Operator::Add => {
                Operand::Local(offset + more as u32)
            }
            _ => self.compute(|to| Op::Binary { to, operator, width, a, b }),
        }
    }

    pub(super) fn binary_with(
        &mut self,
        operator: Operator,
        width: Width,
        a: Operand,
        constant: u128,
    ) -> Operand {
        let b = self.constant(constant & mask(width));
        self.binary(operator, width, a, b)
    }

    pub(super) fn resize(&mut self, from: Operand, widths: [Width; 2], is_signed: bool) -> Operand {
        if widths[0] == widths[1] {
            from
        } else {
            self.compute(|to| Op::Resize { to, from, widths, is_signed })
        }
    }

    pub(super) fn select(&mut self, condition: Operand, a: Operand, b: Operand, width: Width) -> Operand {
        self.compute(|to| Op::Select { to, condition, a, b, width })
    }

    /// The same bits, in lanes of another width.
    pub(super) fn regroup(&mut self, lanes: &[Operand], [old, new]: [Width; 2]) -> Result<Lanes, Unread> {
        if old % new == 0 {
            let starts =
                lanes.iter().flat_map(|&lane| (0..old).step_by(new.into()).map(move |start| (lane, start)));
            let cut = |(lane, start): (Operand, Width)| {
                let shifted =
                    if start == 0 { lane } else { self.binary_with(Operator::LShr, old, lane, start.into()) };
                self.resize(shifted, [old, new], false)
            };
            return Ok(starts.map(cut).collect());
        }
        let join = |parts: &[Operand]| {
            (1..).zip(&parts[1..]).fold(parts[0], |low, (count, &high): (Width, _)| {
                self.compute(|to| Op::Concat { to, high, low, widths: [old, count * old] })
            })
        };
        (new % old == 0)
            .then(|| lanes.chunks((new / old).into()).map(join).collect())
            .ok_or("an uneven `bitcast`".into())
    }

    pub(super) fn edge(&mut self, cursor: &mut Cursor<'t>) -> Result<u32, Unread> {
        self.edges.push([self.block, cursor.label()?]);
        Ok(self.edges.len() as u32 - 1)
    }

    /// The value of this name. One that is defined further down gets its registers now.
    pub(super) fn named(&mut self, name: &'t str, of: &Type) -> Lanes {
        if !self.values.contains_key(name) {
            let lanes = self.registers(of.scalars().len()).map(Operand::Register).collect();
            self.values.insert(name, lanes);
        }
        self.values[name].clone()
    }

    pub(super) fn define(&mut self, name: &'t str, lanes: Lanes) {
        match self.values.get(name).cloned() {
            Some(awaited) => self.assign(&awaited, &lanes),
            None => _ = self.values.insert(name, lanes),
        }
    }

    pub(super) fn assign(&mut self, registers: &[Operand], values: &[Operand]) {
        for (&register, &from) in registers.iter().zip(values) {
            if let Operand::Register(to) = register {
                self.push(Op::Move { to, from });
            }
        }
    }

    /// Reads a value of this type, and a comma after it.
    pub(super) fn value(&mut self, cursor: &mut Cursor<'t>, of: &Type) -> Result<Lanes, Unread> {
        cursor.skip_until(is_value);
        let lanes = match cursor.named("%") {
            Some(name) => self.named(name, of),
            None => {
                self.module.read_scalars(cursor, of)?.into_iter().map(|bits| self.constant(bits)).collect()
            }
        };
        cursor.eat(",");
        Ok(lanes)
    }

    pub(super) fn typed(&mut self, cursor: &mut Cursor<'t>) -> Result<(Type, Lanes), Unread> {
        let of = self.module.read_type(cursor)?;
        self.value(cursor, &of).map(|lanes| (of, lanes))
    }

    /// Reads a type and a value that is no vector.
    pub(super) fn scalar(&mut self, cursor: &mut Cursor<'t>) -> Result<(Width, Operand), Unread> {
        let start = *cursor;
        match self.typed(cursor)? {
            (of, lanes) if lanes.len() == 1 => Ok((of.width(), lanes[0])),
            _ => Err(start.unexpected()),
        }
    }
}
