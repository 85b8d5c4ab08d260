//! The state of a function while it is lowered, and helpers that append operations to it.

use rustc_hash::FxHashMap;

use super::constants::is_value;
use super::cursor::{Cursor, ParseError};
use super::types::Type;
use super::{Function, Module, Op, Operand};
use crate::terms::{Operator, Width, mask};

/// An LLVM value, flattened to one operand for each scalar in it.
pub(super) type Lanes = Vec<Operand>;

pub(super) struct Builder<'m, 't> {
    pub(super) module: &'m Module<'t>,
    pub(super) function: Function,
    values: FxHashMap<&'t str, Lanes>,
    /// The label of the current block. It is empty for an unnamed entry block.
    pub(super) block: &'t str,
    /// The source and target label of each edge.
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

    pub(super) fn as_constant(&self, operand: Operand) -> Option<u128> {
        if let Operand::Constant(index) = operand {
            Some(self.function.constants[index as usize])
        } else {
            None
        }
    }

    pub(super) fn binary(&mut self, operator: Operator, width: Width, a: Operand, b: Operand) -> Operand {
        match (self.as_constant(a), self.as_constant(b), a) {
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

    /// Reinterprets lanes of `old` bits as lanes of `new` bits.
    pub(super) fn regroup(&mut self, lanes: &[Operand], [old, new]: [Width; 2]) -> Result<Lanes, ParseError> {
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

    pub(super) fn edge(&mut self, cursor: &mut Cursor<'t>) -> Result<u32, ParseError> {
        self.edges.push([self.block, cursor.label()?]);
        Ok(self.edges.len() as u32 - 1)
    }

    /// Looks up a value by name. For a forward reference, this reserves the registers that `define` fills later.
    pub(super) fn lookup(&mut self, name: &'t str, ty: &Type) -> Lanes {
        if !self.values.contains_key(name) {
            let lanes = self.registers(ty.scalars().len()).map(Operand::Register).collect();
            self.values.insert(name, lanes);
        }
        self.values[name].clone()
    }

    pub(super) fn define(&mut self, name: &'t str, lanes: Lanes) {
        match self.values.get(name).cloned() {
            Some(reserved) => self.assign(&reserved, &lanes),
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

    /// Parses a value of type `ty`, and the comma after it if there is one.
    pub(super) fn read_value(&mut self, cursor: &mut Cursor<'t>, ty: &Type) -> Result<Lanes, ParseError> {
        cursor.skip_until(is_value);
        let lanes = match cursor.named("%") {
            Some(name) => self.lookup(name, ty),
            None => {
                self.module.read_scalars(cursor, ty)?.into_iter().map(|bits| self.constant(bits)).collect()
            }
        };
        cursor.eat(",");
        Ok(lanes)
    }

    pub(super) fn read_typed(&mut self, cursor: &mut Cursor<'t>) -> Result<(Type, Lanes), ParseError> {
        let ty = self.module.read_type(cursor)?;
        self.read_value(cursor, &ty).map(|lanes| (ty, lanes))
    }

    /// Parses a type and a value, which must be a single scalar.
    pub(super) fn read_scalar(&mut self, cursor: &mut Cursor<'t>) -> Result<(Width, Operand), ParseError> {
        let start = *cursor;
        match self.read_typed(cursor)? {
            (ty, lanes) if lanes.len() == 1 => Ok((ty.width(), lanes[0])),
            _ => Err(start.unexpected()),
        }
    }
}
