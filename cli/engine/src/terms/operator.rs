//! The operators on bit vectors, and their results on concrete values.

/// A number of bits, from 1 to 128.
pub type Width = u8;

/// The largest number of this width.
pub const fn mask(width: Width) -> u128 {
    u128::MAX >> (128 - width as u32)
}

/// Interprets the low `width` bits as a two's complement number.
pub const fn signed(bits: u128, width: Width) -> i128 {
    ((bits << (128 - width as u32)) as i128) >> (128 - width as u32)
}

/// Both operands have the same width. Division by zero and oversized shifts follow SMT-LIB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    Eq,
    ULess,
    SLess,
    UMulOverflows,
    SMulOverflows,
}

impl Operator {
    pub fn result_width(self, operands: Width) -> Width {
        match self {
            Self::Eq | Self::ULess | Self::SLess | Self::UMulOverflows | Self::SMulOverflows => 1,
            _ => operands,
        }
    }

    pub(super) fn commutes(self) -> bool {
        use Operator::{Add, And, Eq, Mul, Or, SMulOverflows, UMulOverflows, Xor};
        matches!(self, Add | Mul | And | Or | Xor | Eq | UMulOverflows | SMulOverflows)
    }

    #[inline(always)]
    pub fn apply(self, a: u128, b: u128, width: Width) -> u128 {
        let signed = |bits| signed(bits, width);
        let result = match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::UDiv => a.checked_div(b).unwrap_or(u128::MAX),
            Self::URem => a.checked_rem(b).unwrap_or(a),
            Self::SDiv if b == 0 && signed(a) < 0 => 1,
            Self::SDiv if b == 0 => u128::MAX,
            Self::SDiv => signed(a).wrapping_div(signed(b)) as u128,
            Self::SRem if b == 0 => a,
            Self::SRem => signed(a).wrapping_rem(signed(b)) as u128,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl | Self::LShr if b >= width as u128 => 0,
            Self::Shl => a << b,
            Self::LShr => a >> b,
            Self::AShr => (signed(a) >> b.min(127)) as u128,
            Self::Eq => (a == b) as u128,
            Self::ULess => (a < b) as u128,
            Self::SLess => (signed(a) < signed(b)) as u128,
            Self::UMulOverflows => a.checked_mul(b).is_none_or(|product| product > mask(width)) as u128,
            Self::SMulOverflows => {
                signed(a).checked_mul(signed(b)).is_none_or(|product| signed(product as u128) != product)
                    as u128
            }
        };
        result & mask(width)
    }
}
