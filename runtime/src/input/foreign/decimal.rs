//! The `Decimal` of `rust_decimal`.

use std::any::Any;

use rust_decimal::Decimal;

use super::{Within, ranged};
use crate::draw::Chooser;
use crate::input::number_types::{Decimals, number_types};
use crate::input::numbers::OwnNumber;
use crate::input::{Amount, Arithmetic, Drawable, NumberMap, Operation};

/// Nine digits, so that a product of three still fits.
type Digits = Within<-999_999_999, 999_999_999>;
type Places = Within<0, 6>;

fn draw(chooser: &mut Chooser) -> (Digits, Places) {
    chooser.note_limit("a `Decimal` has at most nine digits, and at most six after the point");
    if !chooser.sometimes(1) {
        return Drawable::draw(chooser);
    }
    let usual = [0, 2, 2, 1, 2, 3, 0, 4][(chooser.theme.shared >> 24) as usize % 8];
    let (digits, places) =
        (i64::from(i32::draw(chooser)) % 10_000_000, chooser.favour(&[usual, usual, usual, 0, 2], 0));
    // Equal numbers of unlike scale, and the halves that rounding has to decide.
    let (factor, half, more) =
        chooser.favour(&[(1, 0, 0), (1, 0, 0), (1, 0, 0), (1, 0, 0), (10, 0, 1), (100, 0, 2), (10, 5, 1)], 0);
    (Within(digits * factor + half), Within(places + more))
}

from_parts! {
    impl Decimal as Decimal(digits: Digits, scale: Places) {
        make = Self::try_new(digits.0, scale.get()?).ok(),
        parts = |number| (Within(number.mantissa().try_into().ok()?), Within::of(number.scale())),
        code = "rust_decimal::Decimal::new({digits}, {scale})",
        draw = draw,
        and = {
            fn map_numbers(&mut self, map: &mut NumberMap<'_>) -> bool {
                map.own.as_mut().is_none_or(|own| own(self))
            }
        },
    }
}

impl OwnNumber for Decimal {
    fn apply(&mut self, operation: Operation, operand: &dyn Any) -> bool {
        let Some(&operand) = operand.downcast_ref::<Self>() else { return false };
        let (result, scale) = match operation {
            Operation::Add => (self.checked_add(operand), self.scale().max(operand.scale())),
            Operation::Subtract => (self.checked_sub(operand), self.scale().max(operand.scale())),
            Operation::Multiply => (self.checked_mul(operand), self.scale() + operand.scale()),
        };
        // A result that lost places was rounded, and is not what the relation means.
        let is_exact = |result: &Self| result.scale() >= scale || self.is_zero() || operand.is_zero();
        result.filter(is_exact).map(|result| *self = result).is_some()
    }

    fn negate(&mut self) -> bool {
        // The sign of a zero would show in its text.
        *self = if self.is_zero() { *self } else { -*self };
        true
    }

    fn is_negative(&self) -> bool {
        *self < Self::ZERO
    }
}

impl Arithmetic for Decimal {
    fn amount(&self) -> Amount<'_> {
        Amount::Own(self)
    }

    fn draw_amount(chooser: &mut Chooser) -> Self {
        if chooser.sometimes(2) { Self::from(i8::draw(chooser) % 11) } else { Self::draw(chooser) }
    }
}

ranged! {
    Decimal: |number| number.mantissa() * 10_i128.pow(9_u32.saturating_sub(number.scale())) / 10_i128.pow(number.scale().saturating_sub(9)),
        |n| Self::try_from_i128_with_scale(n, 9).ok().map(|number| number.normalize()),
        &[1, 100_000, 10_000_000, 10_000_000, 10_000_000, 1_000_000_000, 1_000_000_000];
}

number_types!(Decimals: Decimal);
