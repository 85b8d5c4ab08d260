//! Lowers one instruction.

use super::builder::{Builder, Lanes};
use super::cursor::{Cursor, ParseError};
use super::types::Type;
use super::wide::wide;
use super::{Op, Operand};
use crate::terms::Operator::{self, Add, Eq, Mul, SLess, ULess, Xor};
use crate::terms::signed;

/// Keeps the offsets in a frame within 32 bits.
const MAX_FRAME_SIZE: u64 = 1 << 30;

pub(super) fn operator(name: &str) -> Option<Operator> {
    Some(match name {
        "add" => Add,
        "sub" => Operator::Sub,
        "mul" => Mul,
        "udiv" => Operator::UDiv,
        "sdiv" => Operator::SDiv,
        "urem" => Operator::URem,
        "srem" => Operator::SRem,
        "and" => Operator::And,
        "or" => Operator::Or,
        "xor" => Xor,
        "shl" => Operator::Shl,
        "lshr" => Operator::LShr,
        "ashr" => Operator::AShr,
        _ => return None,
    })
}

impl<'t> Builder<'_, 't> {
    pub(super) fn instruction(
        &mut self,
        name: Option<&'t str>,
        cursor: &mut Cursor<'t>,
    ) -> Result<(), ParseError> {
        while ["tail", "musttail", "notail"].contains(&cursor.next_word()) {
            cursor.word();
        }
        let opcode = cursor.word();
        let lanes = match opcode {
            "ret" | "br" | "switch" | "resume" | "unreachable" => return self.terminator(opcode, cursor),
            "call" | "invoke" => return self.call(name, cursor),
            "alloca" => vec![self.alloca(cursor)?],
            "getelementptr" => vec![self.address(cursor)?],
            "load" | "store" => self.access(opcode == "store", cursor)?,
            "atomicrmw" | "cmpxchg" => self.atomic(opcode, cursor)?,
            "fence" => Vec::new(),
            "landingpad" => vec![self.compute(|to| Op::LandingPad { to }), self.constant(0)],
            "freeze" => self.read_typed(cursor)?.1,
            "icmp" => self.compare(cursor)?,
            "select" => {
                let [(_, conditions), (ty, a), (_, b)] =
                    [self.read_typed(cursor)?, self.read_typed(cursor)?, self.read_typed(cursor)?];
                let lanes = conditions.into_iter().cycle().zip(a.into_iter().zip(b)).zip(ty.scalars());
                lanes.map(|((condition, (a, b)), (_, width))| self.select(condition, a, b, width)).collect()
            }
            "trunc" | "zext" | "sext" | "ptrtoint" | "ptrtoaddr" | "inttoptr" | "bitcast" => {
                let (old, lanes) = self.read_typed(cursor)?;
                let new = self.module.read_type(cursor)?;
                let widths = [old.width(), new.width()];
                match opcode {
                    "zext" if new == wide() => self.widen(lanes[0], widths[0])?,
                    "trunc" if old == wide() => self.narrow(&lanes, widths[1])?,
                    _ if old == wide() || new == wide() => return Err(format!("`{opcode}` on 256 bits")),
                    "bitcast" => self.regroup(&lanes, widths)?,
                    _ => lanes.into_iter().map(|lane| self.resize(lane, widths, opcode == "sext")).collect(),
                }
            }
            "extractvalue" | "insertvalue" => self.member(opcode == "insertvalue", cursor)?,
            "extractelement" | "insertelement" | "shufflevector" => self.shuffle(opcode, cursor)?,
            _ => match operator(opcode) {
                Some(operator) if self.module.read_type(&mut { *cursor })? == wide() => {
                    let (ty, a) = self.read_typed(cursor)?;
                    let b = self.read_value(cursor, &ty)?;
                    self.wide_binary(operator, &a, &b)?
                }
                Some(operator) => {
                    let (ty, pairs) = self.read_pairs(cursor)?;
                    pairs.into_iter().map(|(a, b)| self.binary(operator, ty.width(), a, b)).collect()
                }
                None => self.float_instruction(opcode, cursor)?,
            },
        };
        if let Some(name) = name {
            self.define(name, lanes);
        }
        Ok(())
    }

    /// Parses a type and two values of that type, and pairs up their lanes.
    pub(super) fn read_pairs(
        &mut self,
        cursor: &mut Cursor<'t>,
    ) -> Result<(Type, Vec<(Operand, Operand)>), ParseError> {
        let (ty, a) = self.read_typed(cursor)?;
        if ty == wide() {
            return Err("a comparison of 256 bits".into());
        }
        let pairs = a.into_iter().zip(self.read_value(cursor, &ty)?).collect();
        Ok((ty, pairs))
    }

    fn terminator(&mut self, opcode: &str, cursor: &mut Cursor<'t>) -> Result<(), ParseError> {
        let op = match opcode {
            "ret" if cursor.eat("void") => Op::Return(Box::default()),
            "ret" => Op::Return(self.read_typed(cursor)?.1.into()),
            "resume" => Op::Resume(*self.read_typed(cursor)?.1.first().ok_or("an empty `resume`")?),
            "br" if cursor.next_word() == "label" => Op::Jump(self.edge(cursor)?),
            "br" => {
                let (condition, then, _) = (self.read_scalar(cursor)?.1, self.edge(cursor)?, cursor.eat(","));
                Op::Branch { condition, edges: [self.edge(cursor)?, then] }
            }
            "switch" => {
                let ((width, value), otherwise) = (self.read_scalar(cursor)?, self.edge(cursor)?);
                cursor.expect("[")?;
                let mut cases = cursor.list("]", |cursor| {
                    let case = self.read_scalar(cursor)?.1;
                    Ok((self.as_constant(case).ok_or("a case that is not a constant")?, cursor.label()?))
                })?;
                // Cases with the same target share an edge, so they count as one path.
                cases.sort_by_key(|(_, label)| *label);
                let mut edges = Vec::new();
                for same in cases.chunk_by(|a, b| a.1 == b.1) {
                    edges.extend(same.iter().map(|(case, _)| (*case, self.edges.len() as u32)));
                    self.edges.push([self.block, same[0].1]);
                }
                Op::Switch { value, width, cases: edges.into(), otherwise }
            }
            _ => Op::Stuck("it has undefined behaviour: it gets to code that is marked unreachable".into()),
        };
        self.push(op);
        Ok(())
    }

    fn alloca(&mut self, cursor: &mut Cursor<'t>) -> Result<Operand, ParseError> {
        let size = self.module.read_type(cursor)?.size();
        cursor.expect(", align")?;
        let alignment = cursor.number()?;
        let offset = u64::from(self.function.frame_size).next_multiple_of(alignment);
        if offset + size > MAX_FRAME_SIZE {
            return Err("a frame of over a gigabyte".into());
        }
        self.function.frame_size = (offset + size) as u32;
        self.function.frame_alignment = self.function.frame_alignment.max(alignment as u32);
        Ok(Operand::Local(offset as u32))
    }

    fn address(&mut self, cursor: &mut Cursor<'t>) -> Result<Operand, ParseError> {
        let indexed = Type::Array(0, Box::new(self.module.read_type(cursor)?));
        cursor.expect(",")?;
        let (mut address, mut inner) = (self.read_scalar(cursor)?.1, &indexed);
        while !cursor.rest().is_empty() && !cursor.rest().starts_with('!') {
            let (width, index) = self.read_scalar(cursor)?;
            let constant_index = self.as_constant(index).map(|index| signed(index, width));
            let offset = if let Type::Array(_, element) | Type::Vector(_, element) = inner {
                inner = element;
                let index = match constant_index {
                    Some(index) => self.constant((index as u64).into()),
                    None => self.resize(index, [width, 64], true),
                };
                self.binary_with(Mul, 64, index, element.size().into())
            } else {
                let (offset, field) = constant_index
                    .and_then(|index| inner.parts().nth(index as usize))
                    .ok_or("an index of no field")?;
                inner = field;
                self.constant(offset.into())
            };
            address = self.binary(Add, 64, address, offset);
        }
        Ok(address)
    }

    fn access(&mut self, is_store: bool, cursor: &mut Cursor<'t>) -> Result<Lanes, ParseError> {
        let ty = self.module.read_type(cursor)?;
        let values = if is_store { self.read_value(cursor, &ty)? } else { Vec::new() };
        cursor.eat(",");
        let (start, mut loaded) = (self.read_scalar(cursor)?.1, Vec::new());
        // Vector lanes are packed without padding, so lanes of an unusual width are accessed as one integer.
        let packed = match ty {
            Type::Vector(count, _) if ty.width() < 8 || !ty.width().is_power_of_two() => Some(
                u8::try_from(count * u64::from(ty.width()))
                    .ok()
                    .filter(|&bits| bits <= 128)
                    .ok_or("a long vector of odd lanes")?,
            ),
            _ => None,
        };
        let values = packed.map_or(Ok(values.clone()), |bits| self.regroup(&values, [ty.width(), bits]))?;
        for (lane, (offset, width)) in
            packed.map_or(ty.scalars(), |bits| vec![(0, bits)]).into_iter().enumerate()
        {
            let address = self.binary_with(Add, 64, start, offset.into());
            match values.get(lane) {
                Some(&value) => self.push(Op::Store { value, address, width }),
                None => loaded.push(self.compute(|to| Op::Load { to, address, width })),
            }
        }
        packed.map_or(Ok(loaded.clone()), |bits| self.regroup(&loaded, [bits, ty.width()]))
    }

    /// Lowers an atomic operation to a load and a store, which is correct because only one thread runs.
    fn atomic(&mut self, opcode: &str, cursor: &mut Cursor<'t>) -> Result<Lanes, ParseError> {
        cursor.eat("volatile");
        let how = if opcode == "cmpxchg" { opcode } else { cursor.word() };
        let (address, (width, operand)) = (self.read_scalar(cursor)?.1, self.read_scalar(cursor)?);
        let mut results = vec![self.compute(|to| Op::Load { to, address, width })];
        let value = match how {
            "cmpxchg" => {
                results.push(self.binary(Eq, width, results[0], operand));
                let new = self.read_scalar(cursor)?.1;
                self.select(results[1], new, results[0], width)
            }
            "xchg" => operand,
            "min" | "max" => self.combine(&format!("s{how}"), width, results[0], operand)?,
            _ => self.combine(how, width, results[0], operand)?,
        };
        self.push(Op::Store { value, address, width });
        Ok(results)
    }

    fn compare(&mut self, cursor: &mut Cursor<'t>) -> Result<Lanes, ParseError> {
        cursor.eat("samesign");
        let (predicate, (ty, pairs)) = (cursor.word(), self.read_pairs(cursor)?);
        let operator = match predicate {
            "eq" | "ne" => Eq,
            _ if predicate.starts_with('s') => SLess,
            _ => ULess,
        };
        let ends_in = |ends: [&str; 3]| ends.iter().any(|end| predicate.ends_with(end));
        let (is_swapped, is_negated) = (ends_in(["gt", "le", "eq"]), ends_in(["ge", "le", "ne"]));
        let lane = |(a, b)| {
            let holds = if is_swapped {
                self.binary(operator, ty.width(), b, a)
            } else {
                self.binary(operator, ty.width(), a, b)
            };
            if is_negated { self.binary_with(Xor, 1, holds, 1) } else { holds }
        };
        Ok(pairs.into_iter().map(lane).collect())
    }

    fn member(&mut self, inserts: bool, cursor: &mut Cursor<'t>) -> Result<Lanes, ParseError> {
        let (whole, mut lanes) = self.read_typed(cursor)?;
        let inserted = if inserts { Some(self.read_typed(cursor)?.1) } else { None };
        let (mut first, mut inner) = (0, &whole);
        while let Ok(index) = cursor.number() {
            first += inner.parts().take(index as usize).map(|(_, part)| part.scalars().len()).sum::<usize>();
            inner = inner.parts().nth(index as usize).ok_or("an index of no field")?.1;
            cursor.eat(",");
        }
        let member = lanes.get_mut(first..first + inner.scalars().len()).ok_or("an index of no field")?;
        let Some(inserted) = inserted else { return Ok(member.to_vec()) };
        member.iter_mut().zip(inserted).for_each(|(old, new)| *old = new);
        Ok(lanes)
    }

    fn shuffle(&mut self, opcode: &str, cursor: &mut Cursor<'t>) -> Result<Lanes, ParseError> {
        let mut lanes = self.read_typed(cursor)?.1;
        let more = if opcode == "extractelement" { Vec::new() } else { self.read_typed(cursor)?.1 };
        let indices: Option<Vec<u128>> =
            self.read_typed(cursor)?.1.into_iter().map(|index| self.as_constant(index)).collect();
        let indices = indices.ok_or("a lane whose number is computed")?;
        if opcode == "insertelement" {
            *lanes.get_mut(indices[0] as usize).ok_or("a lane past the end")? = more[0];
            return Ok(lanes);
        }
        lanes.extend(more);
        indices
            .iter()
            .map(|&index| lanes.get(index as usize).copied().ok_or("a lane past the end".into()))
            .collect()
    }
}
