//! Float arithmetic. It is only computed on concrete values, because terms cannot express it.

use super::builder::{Builder, Lanes};
use super::cursor::{Cursor, ParseError};
use super::types::Type;
use super::{Op, Operand};
use crate::terms::{Operator, Width, mask, signed};

#[derive(Clone, Copy, Debug)]
pub struct Float {
    kind: FloatKind,
    /// The widths of the first operand and of the result.
    widths: [Width; 2],
}

#[derive(Clone, Copy, Debug)]
enum FloatKind {
    Math(fn(f32, f32, f32) -> f32, fn(f64, f64, f64) -> f64),
    /// The result for each case: less, equal, greater and unordered.
    Compare([bool; 4]),
    FromInteger {
        is_signed: bool,
    },
    /// A saturating cast.
    ToInteger {
        is_signed: bool,
    },
    Convert,
    IntegerPower,
}

impl Float {
    pub fn apply(&self, [a, b, c]: [u128; 3]) -> u128 {
        let [width, result] = self.widths;
        let single = |bits: u128| f32::from_bits(bits as u32);
        let read = |bits: u128| if width == 32 { single(bits).into() } else { f64::from_bits(bits as u64) };
        let write = |single: f32, double: f64| {
            if result == 32 { single.to_bits().into() } else { double.to_bits().into() }
        };
        match self.kind {
            FloatKind::Math(of_singles, _) if width == 32 => {
                write(of_singles(single(a), single(b), single(c)), 0.0)
            }
            FloatKind::Math(_, of_doubles) => write(0.0, of_doubles(read(a), read(b), read(c))),
            FloatKind::Compare(holds) => {
                holds[read(a).partial_cmp(&read(b)).map_or(3, |order| (order as i8 + 1) as usize)].into()
            }
            FloatKind::FromInteger { is_signed: true } => {
                write(signed(a, width) as f32, signed(a, width) as f64)
            }
            FloatKind::FromInteger { .. } => write(a as f32, a as f64),
            FloatKind::ToInteger { is_signed: true } => {
                let max = (mask(result) >> 1) as i128;
                (read(a) as i128).clamp(!max, max) as u128 & mask(result)
            }
            FloatKind::ToInteger { .. } => (read(a) as u128).min(mask(result)),
            FloatKind::Convert => write(read(a) as f32, read(a)),
            FloatKind::IntegerPower => write(single(a).powi(b as i32), read(a).powi(b as i32)),
        }
    }
}

/// Looks up a float operation by the name of its LLVM instruction, LLVM intrinsic or C function.
fn math(name: &str) -> Option<FloatKind> {
    macro_rules! table {
        (|$a:ident, $b:ident, $c:ident| $($name:pat => $value:expr,)*) => {
            #[allow(unused_variables, reason = "most take fewer operands")]
            match name {
                $($name => Some(FloatKind::Math(|$a, $b, $c| $value, |$a, $b, $c| $value)),)*
                _ => None,
            }
        };
    }
    table! { |a, b, c|
        "fadd" => a + b, "fsub" => a - b, "fmul" => a * b, "fdiv" => a / b, "frem" | "fmod" => a % b,
        "fma" => a.mul_add(b, c), "fabs" => a.abs(), "copysign" => a.copysign(b),
        "minnum" | "minimumnum" | "fmin" => a.min(b), "maxnum" | "maximumnum" | "fmax" => a.max(b),
        "floor" => a.floor(), "ceil" => a.ceil(), "trunc" => a.trunc(), "round" => a.round(),
        "rint" | "roundeven" | "nearbyint" => a.round_ties_even(),
        "sqrt" => a.sqrt(), "cbrt" => a.cbrt(), "hypot" => a.hypot(b), "pow" => a.powf(b),
        "exp" => a.exp(), "exp2" => a.exp2(), "expm1" => a.exp_m1(),
        "log" => a.ln(), "log2" => a.log2(), "log10" => a.log10(), "log1p" => a.ln_1p(),
        "sin" => a.sin(), "cos" => a.cos(), "tan" => a.tan(), "sinh" => a.sinh(), "cosh" => a.cosh(), "tanh" => a.tanh(),
        "asin" => a.asin(), "acos" => a.acos(), "atan" => a.atan(), "atan2" => a.atan2(b),
    }
}

impl<'t> Builder<'_, 't> {
    /// Appends a float operation. Returns `None` unless the floats have 32 or 64 bits.
    fn float(&mut self, kind: FloatKind, widths: [Width; 2], operands: &[Operand]) -> Option<Operand> {
        let floats = match kind {
            FloatKind::FromInteger { .. } => &widths[1..],
            FloatKind::Convert => &widths,
            _ => &widths[..1],
        };
        let (first, float) = (*operands.first()?, Box::new(Float { kind, widths }));
        let operands = [0, 1, 2].map(|index| operands.get(index).copied().unwrap_or(first));
        floats
            .iter()
            .all(|width| [32, 64].contains(width))
            .then(|| self.compute(|to| Op::Float { to, float, operands }))
    }

    pub(super) fn float_instruction(
        &mut self,
        opcode: &str,
        cursor: &mut Cursor<'t>,
    ) -> Result<Lanes, ParseError> {
        let unknown = || format!("`{opcode}`");
        let kind = match opcode {
            "fneg" => {
                let (ty, lanes) = self.read_typed(cursor)?;
                let flip = |lane| self.binary_with(Operator::Xor, ty.width(), lane, 1 << (ty.width() - 1));
                return Ok(lanes.into_iter().map(flip).collect());
            }
            "fcmp" => {
                cursor.skip_until(|word| word.starts_with(['o', 'u']));
                let (order, test) = cursor.word().split_at_checked(1).ok_or_else(unknown)?;
                let holds = [["lt", "le", "ne", "rd"], ["eq", "le", "ge", "rd"], ["gt", "ge", "ne", "rd"]]
                    .map(|tests| tests.contains(&test));
                FloatKind::Compare([holds[0], holds[1], holds[2], order == "u"])
            }
            "sitofp" | "uitofp" => FloatKind::FromInteger { is_signed: opcode == "sitofp" },
            "fptosi" | "fptoui" => FloatKind::ToInteger { is_signed: opcode == "fptosi" },
            "fpext" | "fptrunc" => FloatKind::Convert,
            _ => math(opcode).ok_or_else(unknown)?,
        };
        let (widths, pairs) = if let FloatKind::Math(..) | FloatKind::Compare(_) = kind {
            self.read_pairs(cursor).map(|(ty, pairs)| ([ty.width(); 2], pairs))?
        } else {
            let (old, lanes) = self.read_typed(cursor)?;
            (
                [old.width(), self.module.read_type(cursor)?.width()],
                lanes.into_iter().map(|lane| (lane, lane)).collect(),
            )
        };
        pairs.into_iter().map(|(a, b)| self.float(kind, widths, &[a, b]).ok_or_else(unknown)).collect()
    }

    pub(super) fn float_intrinsic(
        &mut self,
        family: &str,
        widths: [Width; 2],
        operands: &[Operand],
    ) -> Option<Operand> {
        let kind = match family {
            "fptosi" | "fptoui" => FloatKind::ToInteger { is_signed: family == "fptosi" },
            "powi" => FloatKind::IntegerPower,
            _ => math(family)?,
        };
        self.float(kind, widths, operands)
    }

    /// Lowers a call of a C math function. Returns `None` if `name` is not one.
    pub(super) fn math_call(&mut self, name: &str, arguments: &[(Type, Lanes)]) -> Option<Lanes> {
        let &(Type::Float(width), _) = arguments.first()? else { return None };
        let kind = math(if width == 32 { name.strip_suffix('f')? } else { name })?;
        let operands: Lanes = arguments.iter().flat_map(|(_, lanes)| lanes).copied().collect();
        self.float(kind, [width; 2], &operands).map(|result| vec![result])
    }
}
