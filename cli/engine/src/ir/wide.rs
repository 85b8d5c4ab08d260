//! 256-bit integers, as four 64-bit limbs. They only arise from multiplying two 128-bit integers, which formatting
//! does.

use super::Operand;
use super::builder::{Builder, Lanes};
use super::cursor::ParseError;
use super::types::Type;
use crate::terms::Operator::{self, Add, LShr, Mul};
use crate::terms::Width;

const LIMBS: usize = 4;

pub(super) fn wide() -> Type {
    Type::Array(LIMBS as u64, Box::new(Type::Bits(64)))
}

/// Parses a non-negative decimal number into limbs.
pub(super) fn limbs(decimal: &str) -> Option<[u64; LIMBS]> {
    decimal.chars().try_fold([0; LIMBS], |limbs, digit| {
        let mut carry = u128::from(digit.to_digit(10)?);
        Some(limbs.map(|limb| {
            let sum = u128::from(limb) * 10 + carry;
            carry = sum >> 64;
            sum as u64
        }))
    })
}

impl Builder<'_, '_> {
    pub(super) fn widen(&mut self, value: Operand, width: Width) -> Result<Lanes, ParseError> {
        let value = self.resize(value, [width, 128], false);
        Ok([self.regroup(&[value], [128, 64])?, vec![self.constant(0); 2]].concat())
    }

    pub(super) fn narrow(&mut self, limbs: &[Operand], width: Width) -> Result<Lanes, ParseError> {
        let low = self.regroup(&limbs[..2], [64, 128])?[0];
        Ok(vec![self.resize(low, [128, width], false)])
    }

    pub(super) fn wide_binary(
        &mut self,
        operator: Operator,
        a: &[Operand],
        b: &[Operand],
    ) -> Result<Lanes, ParseError> {
        let zero = self.constant(0);
        match (operator, self.as_constant(b[0])) {
            (Add, _) => {
                let (mut sum, one) = (a.to_vec(), self.constant(1));
                self.add_product(&mut sum, b, one)?;
                Ok(sum)
            }
            (Mul, _) => {
                let mut product = vec![zero; LIMBS];
                (0..LIMBS)
                    .try_for_each(|index| self.add_product(&mut product[index..], a, b[index]))
                    .map(|()| product)
            }
            (LShr, Some(by @ ..256)) => {
                let rest = [&a[by as usize / 64..], &[zero; LIMBS]].concat();
                let limb = |index: usize| {
                    let pair = self.regroup(&rest[index..index + 2], [64, 128])?[0];
                    let shifted = self.binary_with(LShr, 128, pair, by % 64);
                    Ok(self.resize(shifted, [128, 64], false))
                };
                (0..LIMBS).map(limb).collect()
            }
            _ => Err(format!("`{operator:?}` on 256 bits")),
        }
    }

    fn add_product(
        &mut self,
        sum: &mut [Operand],
        limbs: &[Operand],
        factor: Operand,
    ) -> Result<(), ParseError> {
        let mut carry = self.constant(0);
        for (total, &limb) in sum.iter_mut().zip(limbs) {
            let [limb, factor, old, carried] =
                [limb, factor, *total, carry].map(|part| self.resize(part, [64, 128], false));
            let product = self.binary(Mul, 128, limb, factor);
            let all = [old, carried].into_iter().fold(product, |all, part| self.binary(Add, 128, all, part));
            let halves = self.regroup(&[all], [128, 64])?;
            (*total, carry) = (halves[0], halves[1]);
        }
        Ok(())
    }
}
