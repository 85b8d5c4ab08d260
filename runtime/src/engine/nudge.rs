//! Moving an input very slightly, to see how much of a difference is the function's own rounding.

use crate::input::{Scalar, Skip, View, Views};
use crate::value::WideInt;

/// A point near the input.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Nudge {
    /// Floats move along a line, by a few ulps a step.
    Floats { line: u64, step: i64 },
    /// The largest integers move along a line, by what converting them to floats of this precision could lose.
    Ints { line: u64, step: u32, epsilon: f64 },
    /// Zeros become ones, which shows whether a NaN is infinity times zero.
    Zeros,
}

/// How far the `nth` number moves in one step: -3 to 3, but not 0. On even lines equal numbers move alike, so
/// that ties stay ties. On odd lines they separate, so that errors which cancel by symmetry show.
fn direction(line: u64, nth: u64, bits: u64) -> f64 {
    let key = if line.is_multiple_of(2) { bits ^ bits >> 32 } else { nth };
    let hash = (key ^ line.wrapping_mul(0xA076_1D64_78BD_642F)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    [1.0, -1.0, 2.0, -2.0, 3.0, -3.0][((hash >> 40) % 6) as usize]
}

/// Replaces each number of the input, and returns whether the input is still legal.
fn map_all(views: &mut Views<'_>, map: &mut dyn FnMut(u64, Scalar) -> Scalar) -> bool {
    let (mut legal, mut nth) = (true, 0);
    views(&mut |view| {
        if let View::Input(input) = view {
            let mapped = input.mapped(&mut |number| {
                nth += 1;
                Some(map(nth, number))
            });
            legal &= mapped && input.legal();
        }
    });
    legal
}

impl Nudge {
    /// Returns by how much the move exceeds a real rounding error: an integer cannot move by less than one.
    pub(crate) fn apply(self, views: &mut Views<'_>) -> Result<f64, Skip> {
        let mut exaggeration = 1.0;
        let legal = match self {
            Self::Floats { line, step } => map_all(views, &mut |nth, number| {
                let epsilon = if let Scalar::Single(_) = number { f32::EPSILON.into() } else { f64::EPSILON };
                let moved = |x: f64| x + x * epsilon * step as f64 * direction(line, nth, x.to_bits());
                number.float().filter(|x| x.is_finite()).map_or(number, |x| number.with_float(moved(x)))
            }),
            Self::Zeros => map_all(views, &mut |_, number| {
                if number.float() == Some(0.0) { number.with_float(1.0) } else { number }
            }),
            Self::Ints { line, step, epsilon } => {
                let mut largest = 1.0_f64;
                map_all(views, &mut |_, number| {
                    if let Scalar::Int(n) = number {
                        largest = largest.max(n.to_f64().abs());
                    }
                    number
                });
                let rate = epsilon.max(1.0 / largest);
                exaggeration = rate / epsilon;
                map_all(views, &mut |nth, number| {
                    let Scalar::Int(n) = number else { return number };
                    // Always towards zero, as a number at its type's limit has no room beyond.
                    let distance = f64::from(step) * (direction(line, nth, n.bits() as u64) + 3.0);
                    let loss = WideInt::from_f64((n.to_f64() * rate).round() * distance);
                    Scalar::Int(n.minus(loss).unwrap_or(n))
                })
            }
        };
        if legal { Ok(exaggeration) } else { Err(Skip::WRONG_TYPE) }
    }
}
