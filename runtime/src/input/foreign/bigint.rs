//! The `BigInt` and `BigUint` of `num-bigint`.

use std::any::Any;

use num_bigint::{BigInt, BigUint, Sign};

use super::ranged;
use crate::draw::Chooser;
use crate::input::domain::Domain;
use crate::input::number_types::{BigInts, BigUints, number_types};
use crate::input::numbers::OwnNumber;
use crate::input::{Amount, Arithmetic, Drawable, NumberMap, Operation};
use crate::value::{ListKind, Value};

/// The 64-bit digits of a magnitude, the lowest first. Unlike `u64`s, they are no large numbers that excuse an overflow.
#[derive(Clone, Debug)]
struct Limbs(Vec<u64>);

impl Limbs {
    fn magnitude(&self) -> BigUint {
        self.0.iter().rev().fold(BigUint::ZERO, |high, &low| (high << 64) + low)
    }
}

impl Drawable for Limbs {
    /// Most fit a machine word. The others carry from one word into the next.
    fn draw(chooser: &mut Chooser) -> Self {
        chooser.note_limit("a big integer has at most 256 bits");
        let count = if chooser.sometimes(2) { 1 } else { 1 + chooser.below(4) };
        let mut limb = |_| {
            let any = u64::draw(chooser);
            if count == 1 { any } else { chooser.favour(&[any, any, 0, 1, u64::MAX], 0) }
        };
        Self((0..count).map(&mut limb).collect())
    }

    fn encode(&self) -> Value {
        Value::List(
            ListKind::Items,
            self.0.iter().map(|limb| Domain::encode(&(0..=u64::MAX), limb)).collect(),
        )
    }

    fn decode(value: &Value) -> Option<Self> {
        Vec::decode(value).map(Self)
    }

    fn measure(&self, size: &mut crate::input::Size) -> bool {
        size.leaves(self.0.len())
    }
}

from_parts! {
    impl BigUint as BigUint(limbs: Limbs) {
        make = Some(limbs.magnitude()),
        parts = |n| (Limbs(n.to_u64_digits()),),
        written = |n| format!("\"{n}\".parse::<num_bigint::BigUint>().unwrap()"),
        and = {
            fn map_numbers(&mut self, map: &mut NumberMap<'_>) -> bool {
                map.own.as_mut().is_none_or(|own| own(self))
            }
        },
    }
    impl BigInt as BigInt(limbs: Limbs, negative: bool) {
        make = Some(Self::from_biguint(if negative { Sign::Minus } else { Sign::Plus }, limbs.magnitude())),
        parts = |n| (Limbs(n.magnitude().to_u64_digits()), n.sign() == Sign::Minus),
        written = |n| format!("\"{n}\".parse::<num_bigint::BigInt>().unwrap()"),
        and = {
            fn map_numbers(&mut self, map: &mut NumberMap<'_>) -> bool {
                map.own.as_mut().is_none_or(|own| own(self))
            }
        },
    }
}

macro_rules! arithmetic {
    ($($t:ident)*) => {$(
        impl OwnNumber for $t {
            fn apply(&mut self, operation: Operation, operand: &dyn Any) -> bool {
                let Some(operand) = operand.downcast_ref::<Self>() else { return false };
                let (n, operand) = (BigInt::from(self.clone()), BigInt::from(operand.clone()));
                let result = match operation {
                    Operation::Add => n + operand,
                    Operation::Subtract => n - operand,
                    Operation::Multiply => n * operand,
                };
                Self::try_from(result).map(|result| *self = result).is_ok()
            }

            fn negate(&mut self) -> bool {
                Self::try_from(-BigInt::from(self.clone())).map(|result| *self = result).is_ok()
            }

            fn is_negative(&self) -> bool {
                *self < Self::ZERO
            }
        }

        impl Arithmetic for $t {
            fn amount(&self) -> Amount<'_> {
                Amount::Own(self)
            }

            fn draw_amount(chooser: &mut Chooser) -> Self {
                Self::draw(chooser)
            }
        }

        ranged! {
            $t: |n| n.try_into().unwrap_or(if n.is_negative() { i128::MIN + 1 } else { i128::MAX }),
                |n| Self::try_from(BigInt::from(n)).ok(), &[1];
        }
    )*};
}

arithmetic!(BigInt BigUint);
number_types!(BigInts: BigInt, BigUints: BigUint);
