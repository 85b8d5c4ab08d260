//! Moving an input by a hair, to see how much of a difference is the function's own rounding.

use super::function::{View, Views};
use crate::input::Scalar;
use crate::relations::Skip;
use crate::value::Wide;

/// A point on a line through the input. `line` picks the direction, and `step` the distance along it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Nudge {
    /// Floats move by a few ulps.
    Floats { line: u64, step: i32 },
    /// The largest integers move by about what converting them to floats of this precision could lose.
    Ints { line: u64, step: i32, epsilon: f64 },
    /// Zeros become ones, which shows whether a NaN is infinity times zero.
    Zeros,
}

/// -3 to 3, but not 0. Equal numbers get the same, so ties stay ties.
fn direction(bits: u64, line: u64) -> f64 {
    let hash =
        (bits ^ bits >> 32 ^ line.wrapping_mul(0xA076_1D64_78BD_642F)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    [1.0, -1.0, 2.0, -2.0, 3.0, -3.0][((hash >> 40) % 6) as usize]
}

fn map_all(views: &mut Views<'_>, map: &mut dyn FnMut(Scalar) -> Scalar) -> bool {
    let mut legal = true;
    views(&mut |view| {
        if let View::Input(input) = view {
            legal &= input.mapped(&mut |number| Some(map(number))) && input.legal();
        }
    });
    legal
}

impl Nudge {
    /// Returns by how much the move exceeds a real rounding error: an integer cannot move by less than one.
    pub(super) fn apply(self, views: &mut Views<'_>) -> Result<f64, Skip> {
        let mut exaggeration = 1.0;
        let legal = match self {
            Self::Floats { line, step } => map_all(views, &mut |number| {
                let epsilon = if let Scalar::Single(_) = number { f32::EPSILON.into() } else { f64::EPSILON };
                let moved = |x: f64| x + x * epsilon * f64::from(step) * direction(x.to_bits(), line);
                number.float().filter(|x| x.is_finite()).map_or(number, |x| number.with_float(moved(x)))
            }),
            Self::Zeros => map_all(views, &mut |number| {
                if number.float() == Some(0.0) { number.with_float(1.0) } else { number }
            }),
            Self::Ints { line, step, epsilon } => {
                let mut largest = 1.0_f64;
                map_all(views, &mut |number| {
                    if let Scalar::Int(n) = number {
                        largest = largest.max(n.to_f64().abs());
                    }
                    number
                });
                let rate = epsilon.max(1.0 / largest);
                exaggeration = rate / epsilon;
                map_all(views, &mut |number| {
                    let Scalar::Int(n) = number else { return number };
                    // Always towards zero, as a number at its type's limit has no room beyond.
                    let distance = f64::from(step.abs() * 2 - i32::from(step < 0))
                        * direction(n.bits() as u64, line).abs();
                    let by = Wide::from_f64((n.to_f64() * rate).round() * distance);
                    Scalar::Int(n.minus(by).unwrap_or(n))
                })
            }
        };
        if legal { Ok(exaggeration) } else { Err(Skip::MISFIT) }
    }
}
