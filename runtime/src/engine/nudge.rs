//! Moving the numbers of an input, to see how much of a difference is the function's own rounding.

use crate::input::{NumberMap, Scalar, Skip, View, Views};
use crate::value::{Case, Value, WideInt};

/// Integers up to this size convert to floats and add without loss, so they are left alone.
pub(super) const MAX_SMALL_INT: u128 = 16;

/// A point near the input.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Nudge {
    /// Floats move along a line. A step is a few ulps, or a few times the share `rate` if that is more.
    Floats { line: u64, step: f64, rate: f64 },
    /// The largest integers move along a line, by what converting them to floats of this precision could lose.
    Ints { line: u64, step: u32, epsilon: f64 },
    /// Zeros become ones, which shows whether a NaN is infinity times zero.
    Zeros,
    /// Floats are rounded to this many bits.
    Shorten { bits: i32 },
    /// Floats are multiplied by a factor, and so are the larger integers if `ints` is set.
    Scale { factor: f64, ints: bool },
}

/// Replaces each number of an input, given its position, and returns whether the input is still legal.
type MapAll<'a> = dyn FnMut(&mut dyn FnMut(u64, Scalar) -> Scalar) -> bool + 'a;

/// How far the `nth` number moves in one step: -3 to 3, but not 0. On even lines equal numbers move alike, so
/// that ties stay ties. On odd lines they separate, so that errors which cancel by symmetry show.
fn direction(line: u64, nth: u64, bits: u64) -> f64 {
    let key = if line.is_multiple_of(2) { bits ^ bits >> 32 } else { nth };
    let hash = (key ^ line.wrapping_mul(0xA076_1D64_78BD_642F)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    [1.0, -1.0, 2.0, -2.0, 3.0, -3.0][((hash >> 40) % 6) as usize]
}

impl Nudge {
    /// Moves the arguments of a call. Returns by how much that exceeds a real rounding error, as an integer cannot
    /// move by less than one.
    pub(crate) fn apply(self, views: &mut Views<'_>) -> Result<f64, Skip> {
        self.apply_with(&mut |map| {
            let (mut is_legal, mut nth) = (true, 0);
            views(&mut |view| {
                if let View::Input(input) = view {
                    let is_mapped = input.mapped(&mut NumberMap::of_scalars(&mut |number| {
                        nth += 1;
                        Some(map(nth, number))
                    }));
                    is_legal &= is_mapped && input.legal();
                }
            });
            is_legal
        })
    }

    /// Like `apply`, but moves a whole case, with its operands, before any step runs.
    pub(super) fn apply_to_case(self, case: &Case) -> (Case, f64) {
        let mut root = case.to_root();
        let exaggeration = self.apply_with(&mut |map| {
            map_value(&mut root, &mut 0, map);
            true
        });
        (Case::from_root(&root), exaggeration.unwrap_or(1.0))
    }

    fn apply_with(self, map_all: &mut MapAll<'_>) -> Result<f64, Skip> {
        let mut exaggeration = 1.0;
        let is_legal = match self {
            Self::Floats { line, step, rate } => map_all(&mut |nth, number| {
                let epsilon = if let Scalar::Single(_) = number { f32::EPSILON.into() } else { f64::EPSILON };
                let moved = |x: f64| x + x * rate.max(epsilon) * step * direction(line, nth, x.to_bits());
                number.float().filter(|x| x.is_finite()).map_or(number, |x| number.with_float(moved(x)))
            }),
            Self::Zeros => map_all(&mut |_, number| {
                if number.float() == Some(0.0) { number.with_float(1.0) } else { number }
            }),
            Self::Shorten { bits } => map_all(&mut |_, number| {
                let unit = |x: f64| 2.0_f64.powi(x.abs().log2().floor() as i32 - bits);
                let x = number.float().filter(|x| x.is_normal());
                x.map_or(number, |x| number.with_float((x / unit(x)).round() * unit(x)))
            }),
            Self::Scale { factor, ints } => map_all(&mut |_, number| match number {
                Scalar::Int(n) if ints && n.magnitude > MAX_SMALL_INT => {
                    Scalar::Int(WideInt::from_f64((n.to_f64() * factor).trunc()))
                }
                _ => number.float().map_or(number, |x| number.with_float(x * factor)),
            }),
            Self::Ints { line, step, epsilon } => {
                let mut largest = 1.0_f64;
                map_all(&mut |_, number| {
                    if let Scalar::Int(n) = number {
                        largest = largest.max(n.to_f64().abs());
                    }
                    number
                });
                let rate = epsilon.max(1.0 / largest);
                exaggeration = rate / epsilon;
                map_all(&mut |nth, number| {
                    let Scalar::Int(n) = number else { return number };
                    // Always towards zero, as a number at its type's limit has no room beyond.
                    let distance = f64::from(step) * (direction(line, nth, n.bits() as u64) + 3.0);
                    let loss = WideInt::from_f64((n.to_f64() * rate).round() * distance);
                    Scalar::Int(n.minus(loss).unwrap_or(n))
                })
            }
        };
        if is_legal { Ok(exaggeration) } else { Err(Skip::WRONG_TYPE) }
    }
}

fn map_value(value: &mut Value, nth: &mut u64, map: &mut dyn FnMut(u64, Scalar) -> Scalar) {
    *nth += 1;
    match value {
        Value::Int(n) => {
            if let Scalar::Int(moved) = map(*nth, Scalar::Int(n.value)) {
                n.value = moved;
            }
        }
        Value::Float(x) => {
            let number = if x.single { Scalar::Single(x.value) } else { Scalar::Double(x.value) };
            x.value = map(*nth, number).float().unwrap_or(x.value);
        }
        // A strategy would build its own value again, so the plain value takes its place.
        Value::Sample(sample) => {
            if let Some(mut plain) = sample.plain.take() {
                map_value(&mut plain, nth, map);
                *value = plain;
            }
        }
        _ => value.children_mut().into_iter().flatten().for_each(|child| map_value(child, nth, map)),
    }
}
