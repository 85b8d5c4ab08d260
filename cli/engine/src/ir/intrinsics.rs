//! Lowers LLVM's integer and memory intrinsics to basic operations.

use super::builder::{Builder, Lanes};
use super::cursor::ParseError;
use super::instructions::operator;
use super::types::Type;
use super::{Count, Op, Operand};
use crate::terms::Operator::{
    AShr, And, LShr, Or, SLess, SMulOverflows, Shl, Sub, ULess, UMulOverflows, URem, Xor,
};
use crate::terms::{Width, mask};

impl Builder<'_, '_> {
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        arguments: &[(Type, Lanes)],
        returns: &Type,
    ) -> Result<Lanes, ParseError> {
        if name.contains(".i256") {
            return Err(format!("`llvm.{name}`"));
        }
        let family = name.split('.').next().unwrap_or(name);
        let scalars: Lanes = arguments.iter().flat_map(|(_, lanes)| lanes).copied().collect();
        let width = arguments.first().map_or(1, |(ty, _)| ty.width());
        let op = match (family, &scalars[..]) {
            ("memcpy" | "memmove", &[to, from, length, _]) => Op::Copy { to, from, length },
            ("memset", &[to, byte, length, _]) => Op::Fill { to, byte, length },
            ("trap" | "ubsantrap", _) => Op::Stuck("it aborts".into()),
            ("threadlocal" | "expect", &[value, ..]) => return Ok(vec![value]),
            ("is", _) if name.starts_with("is.constant") => return Ok(vec![self.constant(0)]),
            ("vector", &[first, ref rest @ ..]) if name.starts_with("vector.reduce.") => {
                let how = name.split('.').nth(2).unwrap_or("");
                return Ok(vec![
                    rest.iter().try_fold(first, |all, &lane| self.combine(how, width, all, lane))?,
                ]);
            }
            (_, &[a, b]) if name.contains(".with.overflow") => {
                return Ok(self.checked(family, width, a, b)?.into());
            }
            _ => {
                let lane = |index: usize| {
                    let operands: Lanes =
                        arguments.iter().map(|(_, lanes)| lanes[index % lanes.len()]).collect();
                    self.lanewise(name, family, [width, returns.width()], &operands)
                };
                return (0..returns.scalars().len().max(1)).map(lane).collect();
            }
        };
        self.push(op);
        Ok(Vec::new())
    }

    /// Applies the binary operator, minimum or maximum that `how` names.
    pub(super) fn combine(
        &mut self,
        how: &str,
        width: Width,
        a: Operand,
        b: Operand,
    ) -> Result<Operand, ParseError> {
        if let "umin" | "umax" | "smin" | "smax" = how {
            let is_less = self.binary(if how.starts_with('s') { SLess } else { ULess }, width, a, b);
            let (a, b) = if how.ends_with("min") { (a, b) } else { (b, a) };
            return Ok(self.select(is_less, a, b, width));
        }
        Ok(self.binary(operator(how).ok_or_else(|| format!("`{how}`"))?, width, a, b))
    }

    /// Lowers checked arithmetic to the wrapped result and the overflow flag.
    fn checked(
        &mut self,
        family: &str,
        width: Width,
        a: Operand,
        b: Operand,
    ) -> Result<[Operand; 2], ParseError> {
        let result = self.combine(&family[1..], width, a, b)?;
        let overflows = match family {
            "uadd" => self.binary(ULess, width, result, a),
            "usub" => self.binary(ULess, width, a, b),
            "umul" => self.binary(UMulOverflows, width, a, b),
            "smul" => self.binary(SMulOverflows, width, a, b),
            _ => {
                let (first, second) = if family == "sadd" { (result, b) } else { (a, b) };
                let (sign_changed, other) =
                    (self.binary(Xor, width, a, result), self.binary(Xor, width, first, second));
                let both = self.binary(And, width, sign_changed, other);
                self.binary_with(SLess, width, both, 0)
            }
        };
        Ok([result, overflows])
    }

    fn lanewise(
        &mut self,
        name: &str,
        family: &str,
        widths: [Width; 2],
        operands: &[Operand],
    ) -> Result<Operand, ParseError> {
        let [width, result] = widths;
        let mut count = |what, operand| self.compute(|to| Op::Count { to, what, operand, width });
        Ok(match (family, operands) {
            ("ctpop", &[operand]) => count(Count::Ones, operand),
            ("ctlz", &[operand, _]) => count(Count::LeadingZeros, operand),
            ("cttz", &[operand, _]) => count(Count::TrailingZeros, operand),
            ("umin" | "umax" | "smin" | "smax", &[a, b]) => self.combine(family, width, a, b)?,
            ("abs", &[a, _]) => {
                let zero = self.constant(0);
                let (is_negative, negated) =
                    (self.binary(SLess, width, a, zero), self.binary(Sub, width, zero, a));
                self.select(is_negative, negated, a, width)
            }
            ("ucmp" | "scmp", &[a, b]) => {
                let less = if family == "scmp" { SLess } else { ULess };
                let [below, same, above] = [mask(result), 0, 1].map(|bits| self.constant(bits));
                let (is_less, is_greater) = (self.binary(less, width, a, b), self.binary(less, width, b, a));
                let rest = self.select(is_greater, above, same, result);
                self.select(is_less, below, rest, result)
            }
            ("uadd" | "usub" | "sadd" | "ssub", &[a, b]) if name.contains(".sat") => {
                let [wrapped, overflows] = self.checked(family, width, a, b)?;
                let limit = if family.starts_with('s') {
                    let sign = self.binary_with(AShr, width, a, u128::from(width) - 1);
                    self.binary_with(Xor, width, sign, mask(width) >> 1)
                } else {
                    self.constant(if family == "uadd" { mask(width) } else { 0 })
                };
                self.select(overflows, limit, wrapped, width)
            }
            ("bswap" | "bitreverse", &[a]) => {
                let unit = if family == "bswap" { 8 } else { 1 };
                let mut parts = self.regroup(&[a], [width, unit])?;
                parts.reverse();
                self.regroup(&parts, [unit, width])?[0]
            }
            ("fshl" | "fshr", &[high, low, by]) => {
                let (by, all) =
                    (self.binary_with(URem, width, by, width.into()), self.constant(width.into()));
                let rest = self.binary(Sub, width, all, by);
                let (up, down) = if family == "fshl" { (by, rest) } else { (rest, by) };
                let (high, low) = (self.binary(Shl, width, high, up), self.binary(LShr, width, low, down));
                self.binary(Or, width, high, low)
            }
            _ => self.float_intrinsic(family, widths, operands).ok_or_else(|| format!("`llvm.{name}`"))?,
        })
    }
}
