//! Float arithmetic. It works on plain numbers only: no term says what it gives.

use super::builder::{Builder, Lanes};
use super::cursor::{Cursor, Unread};
use super::types::Type;
use super::{Op, Operand};
use crate::terms::{Operator, Width, mask, signed};

#[derive(Clone, Copy, Debug)]
pub struct Float {
    how: How,
    /// Of the first operand, and of the result.
    widths: [Width; 2],
}

#[derive(Clone, Copy, Debug)]
enum How {
    Math(fn(f32, f32, f32) -> f32, fn(f64, f64, f64) -> f64),
    /// Whether it holds if the first is less, equal, greater or neither.
    Compare([bool; 4]),
    FromInteger {
        is_signed: bool,
    },
    /// It saturates.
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
        match self.how {
            How::Math(of_singles, _) if width == 32 => {
                write(of_singles(single(a), single(b), single(c)), 0.0)
            }
            How::Math(_, of_doubles) => write(0.0, of_doubles(read(a), read(b), read(c))),
            How::Compare(holds) => {
                holds[read(a).partial_cmp(&read(b)).map_or(3, |order| (order as i8 + 1) as usize)].into()
            }
            How::FromInteger { is_signed: true } => write(signed(a, width) as f32, signed(a, width) as f64),
            How::FromInteger { .. } => write(a as f32, a as f64),
            How::ToInteger { is_signed: true } => {
                let max = (mask(result) >> 1) as i128;
                (read(a) as i128).clamp(!max, max) as u128 & mask(result)
            }
            How::ToInteger { .. } => (read(a) as u128).min(mask(result)),
            How::Convert => write(read(a) as f32, read(a)),
            How::IntegerPower => write(single(a).powi(b as i32), read(a).powi(b as i32)),
        }
    }
}

/// The function of this name among LLVM's instructions and intrinsics, or in the C library.
fn math(name: &str) -> Option<How> {
    macro_rules! table {
        (|$a:ident, $b:ident, $c:ident| $($name:pat => $value:expr,)*) => {
            #[allow(unused_variables, reason = "most take fewer operands")]
            match name {
                $($name => Some(How::Math(|$a, $b, $c| $value, |$a, $b, $c| $value)),)*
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
    /// `None` for floats of another width than 32 or 64.
    fn float(&mut self, how: How, widths: [Width; 2], operands: &[Operand]) -> Option<Operand> {
        let floats = match how {
            How::FromInteger { .. } => &widths[1..],
            How::Convert => &widths,
            _ => &widths[..1],
        };
        let (first, float) = (*operands.first()?, Box::new(Float { how, widths }));
        let operands = [0, 1, 2].map(|at| operands.get(at).copied().unwrap_or(first));
        floats
            .iter()
            .all(|width| [32, 64].contains(width))
            .then(|| self.compute(|to| Op::Float { to, float, operands }))
    }

    pub(super) fn float_instruction(
        &mut self,
        opcode: &str,
        cursor: &mut Cursor<'t>,
    ) -> Result<Lanes, Unread> {
        let unknown = || format!("`{opcode}`");
        let how = match opcode {
            "fneg" => {
                let (of, lanes) = self.typed(cursor)?;
                let flip = |lane| self.binary_with(Operator::Xor, of.width(), lane, 1 << (of.width() - 1));
                return Ok(lanes.into_iter().map(flip).collect());
            }
            "fcmp" => {
                cursor.skip_until(|word| word.starts_with(['o', 'u']));
                let (order, test) = cursor.word().split_at_checked(1).ok_or_else(unknown)?;
                let holds = [["lt", "le", "ne", "rd"], ["eq", "le", "ge", "rd"], ["gt", "ge", "ne", "rd"]]
                    .map(|tests| tests.contains(&test));
                How::Compare([holds[0], holds[1], holds[2], order == "u"])
            }
            "sitofp" | "uitofp" => How::FromInteger { is_signed: opcode == "sitofp" },
            "fptosi" | "fptoui" => How::ToInteger { is_signed: opcode == "fptosi" },
            "fpext" | "fptrunc" => How::Convert,
            _ => math(opcode).ok_or_else(unknown)?,
        };
        let (widths, pairs) = if let How::Math(..) | How::Compare(_) = how {
            self.pairs(cursor).map(|(of, pairs)| ([of.width(); 2], pairs))?
        } else {
            let (old, lanes) = self.typed(cursor)?;
            (
                [old.width(), self.module.read_type(cursor)?.width()],
                lanes.into_iter().map(|lane| (lane, lane)).collect(),
            )
        };
        pairs.into_iter().map(|(a, b)| self.float(how, widths, &[a, b]).ok_or_else(unknown)).collect()
    }

    pub(super) fn float_intrinsic(
        &mut self,
        family: &str,
        widths: [Width; 2],
        operands: &[Operand],
    ) -> Option<Operand> {
        let how = match family {
            "fptosi" | "fptoui" => How::ToInteger { is_signed: family == "fptosi" },
            "powi" => How::IntegerPower,
            _ => math(family)?,
        };
        self.float(how, widths, operands)
    }

    /// A call of the C library's function of this name, if it is one on floats.
    pub(super) fn math(&mut self, name: &str, arguments: &[(Type, Lanes)]) -> Option<Lanes> {
        let &(Type::Float(width), _) = arguments.first()? else { return None };
        let how = math(if width == 32 { name.strip_suffix('f')? } else { name })?;
        let operands: Lanes = arguments.iter().flat_map(|(_, lanes)| lanes).copied().collect();
        self.float(how, [width; 2], &operands).map(|result| vec![result])
    }
}
