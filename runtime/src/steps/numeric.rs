//! The steps that change numbers.

use super::{IntoOperand, Operand, Place, Step};
use crate::input::number_types::{Floats, Invertible, Join, NumbersIn, OneNumberType, Top};
use crate::input::{Amount, Arithmetic, Draws, Input, NumberMap, Operation, OwnNumber, Scalar, Skip};
use crate::value::WideInt;

const OVERFLOW: Skip = Skip("the step's result did not fit its type");

/// A [`Place`], or a tuple of places, whose numbers a step can change.
pub trait Numbers<A>: 'static {
    #[doc(hidden)]
    type Found;

    #[doc(hidden)]
    fn map(&self, input: &mut A, map: &mut NumberMap<'_>) -> bool;
}

impl<A: 'static, T: Input + NumbersIn<Top>> Numbers<A> for Place<A, T> {
    type Found = T::Found;

    fn map(&self, input: &mut A, map: &mut NumberMap<'_>) -> bool {
        let mut fits = true;
        (self.visit)(input, &mut |value| fits = fits && value.map_numbers(map));
        fits
    }
}

macro_rules! tuples {
    ($(($($t:ident $i:tt)*): $first:ident, $rest:ty;)*) => {$(
        impl<A, $($t: Numbers<A>),*> Numbers<A> for ($($t,)*)
        where
            $rest: Numbers<A>,
            $first::Found: Join<<$rest as Numbers<A>>::Found>,
        {
            type Found = <$first::Found as Join<<$rest as Numbers<A>>::Found>>::Found;

            fn map(&self, input: &mut A, map: &mut NumberMap<'_>) -> bool {
                $(self.$i.map(input, map))&&*
            }
        }
    )*};
}

tuples! {
    (P 0 Q 1): P, Q;
    (P 0 Q 1 R 2): P, (Q, R);
    (P 0 Q 1 R 2 S 3): P, (Q, R, S);
    (P 0 Q 1 R 2 S 3 T 4): P, (Q, R, S, T);
    (P 0 Q 1 R 2 S 3 T 4 U 5): P, (Q, R, S, T, U);
}

/// Maps the numbers of one input. Working through this keeps the arithmetic out of generic code.
type Walk<'a> = dyn FnMut(&mut NumberMap<'_>) -> bool + 'a;

#[inline(always)]
fn walk_scalars(walk: &mut Walk<'_>, map: &mut dyn FnMut(Scalar) -> Option<Scalar>) -> bool {
    walk(&mut NumberMap::of_scalars(map))
}

fn change_own(walk: &mut Walk<'_>, change: &mut dyn FnMut(&mut dyn OwnNumber) -> bool) -> Result<(), Skip> {
    if walk(&mut NumberMap { scalar: &mut Some, own: Some(change) }) { Ok(()) } else { Err(OVERFLOW) }
}

fn with_operand<A, T: Numbers<A>, N: Arithmetic>(
    name: &'static str,
    target: T,
    operand: Operand<N>,
    change: fn(&mut Walk<'_>, Amount<'_>, &mut Draws) -> Result<(), Skip>,
) -> Step<A, N> {
    Step::new(name, move |input, draws| {
        let operand = operand.get(draws, &mut |_, chooser| Some(N::draw_amount(chooser)))?;
        change(&mut |map| target.map(input, map), operand.amount(), draws)?;
        Ok(operand)
    })
}

/// Adds `c` to every number in the target.
///
/// ```
/// # use morphcheck::relations::*;
/// let distance = Subject::new("distance", |&(a, b): &(i32, i32)| a.abs_diff(b));
/// distance.relation(additive(whole(), drawn())).check();
/// ```
pub fn additive<A, T, N: Arithmetic>(target: T, c: impl IntoOperand<N>) -> Step<A, N>
where
    T: Numbers<A, Found: OneNumberType<Number = N>>,
{
    with_operand("additive", target, c.into_operand(), |walk, c, draws| {
        combine(walk, c, draws, Operation::Add, WideInt::plus, |x, c| {
            (x + c, (x + c) - x == c && (x + c) - c == x)
        })
    })
}

/// Multiplies every number in the target by `k`.
///
/// ```
/// # use morphcheck::relations::*;
/// let length = Subject::new("length", |&(x, y): &(f64, f64)| x.hypot(y));
/// length.relation(multiplicative(whole(), 2.0)).equals(|_, k, out| out * k).check();
/// ```
pub fn multiplicative<A, T, N: Arithmetic>(target: T, k: impl IntoOperand<N>) -> Step<A, N>
where
    T: Numbers<A, Found: OneNumberType<Number = N>>,
{
    with_operand("multiplicative", target, k.into_operand(), |walk, k, draws| {
        combine(walk, k, draws, Operation::Multiply, WideInt::times, |x, k| {
            (x * k, x.mul_add(k, -(x * k)) == 0.0)
        })
    })
}

/// Applies an operation to every number and the operand. `floats` also returns whether its result is exact.
fn combine(
    walk: &mut Walk<'_>,
    operand: Amount<'_>,
    draws: &mut Draws,
    operation: Operation,
    ints: fn(WideInt, WideInt) -> Option<WideInt>,
    floats: fn(f64, f64) -> (f64, bool),
) -> Result<(), Skip> {
    let operand = match operand {
        Amount::Scalar(operand) => operand,
        Amount::Own(operand) => return change_own(walk, &mut |number| number.apply(operation, operand)),
    };
    let fits = walk_scalars(walk, &mut |number| match (number, operand) {
        (Scalar::Int(n), Scalar::Int(operand)) => ints(n, operand).map(Scalar::Int),
        (Scalar::Single(x), Scalar::Single(operand)) | (Scalar::Double(x), Scalar::Double(operand)) => {
            let (result, exact) = floats(x, operand);
            let stored = number.with_float(result);
            draws.rounded |= !exact || stored.float() != Some(result);
            Some(stored)
        }
        _ => Some(number),
    });
    if fits { Ok(()) } else { Err(OVERFLOW) }
}

/// Negates every number in the target, and flips every bool.
///
/// ```
/// # use morphcheck::relations::*;
/// let round = Subject::new("round", |x: &f64| x.round());
/// round.relation(invertive(whole())).equals(|_, _, out| -out).check();
/// ```
pub fn invertive<A, T: Numbers<A, Found: Invertible>>(target: T) -> Step<A> {
    const UNFIT: Skip = Skip("a negated number did not fit its type, as is so of all unsigned ones");
    fn invert(number: Scalar) -> Scalar {
        match number {
            Scalar::Int(n) => Scalar::Int(n.negated()),
            Scalar::Single(x) | Scalar::Double(x) => number.with_float(-x),
            Scalar::Bool(flag) => Scalar::Bool(!flag),
        }
    }
    Step::new("invertive", move |input, _| {
        let map = &mut NumberMap {
            scalar: &mut |number| Some(invert(number)),
            own: Some(&mut |number| number.negate()),
        };
        if target.map(input, map) { Ok(()) } else { Err(UNFIT) }
    })
}

/// Moves every number in the target by at most `eps`.
///
/// ```
/// # use morphcheck::relations::*;
/// let distance = Subject::new("distance", |&(a, b): &(i32, i32)| a.abs_diff(b));
/// distance.relation(heuristic(whole(), 1)).satisfies(|_, _, old, new| old.abs_diff(new) <= 2).check();
/// ```
pub fn heuristic<A, T, N: Arithmetic>(target: T, eps: impl IntoOperand<N>) -> Step<A, N>
where
    T: Numbers<A, Found: OneNumberType<Number = N>>,
{
    with_operand("heuristic", target, eps.into_operand(), move_within)
}

fn move_within(walk: &mut Walk<'_>, eps: Amount<'_>, draws: &mut Draws) -> Result<(), Skip> {
    const NEGATIVE: Skip = Skip("the distance of `heuristic` was negative");
    let eps = match eps {
        Amount::Scalar(eps) => eps,
        Amount::Own(eps) if eps.is_negative() => return Err(NEGATIVE),
        // Such a number may have no fractions, so it moves by all of the distance or not at all.
        Amount::Own(eps) => {
            return change_own(walk, &mut |number| match draws.position(3) {
                Ok(1) => number.apply(Operation::Add, eps),
                Ok(2) => number.apply(Operation::Subtract, eps),
                _ => true,
            });
        }
    };
    if matches!(eps, Scalar::Int(eps) if eps.negative) || eps.float().is_some_and(|eps| eps < 0.0) {
        return Err(NEGATIVE);
    }
    let mut fractions = draws.fractions(numbers_of(walk).len()).into_iter();
    let fits = walk_scalars(walk, &mut |number| match (number, eps) {
        (Scalar::Int(n), Scalar::Int(eps)) => {
            let offset = WideInt::from_f64((eps.to_f64() * fractions.next()?).round());
            n.plus(offset.clamp(eps.negated(), eps)).map(Scalar::Int)
        }
        (Scalar::Single(x), Scalar::Single(eps)) | (Scalar::Double(x), Scalar::Double(eps)) => {
            // This stops short of the full distance, so that rounding cannot break an expectation like `<= eps`.
            let moved = number.with_float(x + eps * 0.99 * fractions.next()?);
            Some(if (moved.float()? - x).abs() <= eps * 0.995 { moved } else { number })
        }
        _ => Some(number),
    });
    if fits { Ok(()) } else { Err(OVERFLOW) }
}

/// Replaces the floats in the target by others with the same count, mean and variance.
///
/// ```
/// # use morphcheck::relations::*;
/// let squares = Subject::new("squares", |xs: &Vec<f64>| xs.iter().map(|x| x * x).sum::<f64>());
/// squares.relation(statistical(whole())).check();
/// ```
pub fn statistical<A, T: Numbers<A, Found: Floats>>(target: T) -> Step<A> {
    Step::new("statistical", move |input, draws| redraw(&mut |map| target.map(input, map), draws))
}

fn redraw(walk: &mut Walk<'_>, draws: &mut Draws) -> Result<(), Skip> {
    let old: Vec<f64> = numbers_of(walk).into_iter().filter_map(Scalar::float).collect();
    if old.iter().all(|&x| x == old[0]) {
        return Err(Skip("there were no two different numbers to redraw"));
    }
    let mut shape = draws.fractions(old.len());
    // Scaling up a shape that is nearly flat would scale up its rounding errors too.
    if moments(&shape).1 < 0.01 {
        shape = (0..old.len()).map(|i| f64::from(i + 1 == old.len())).collect();
    }
    let ((mean, spread), (shape_mean, shape_spread)) = (moments(&old), moments(&shape));
    let mut new = shape.into_iter().map(|x| mean + (x - shape_mean) / shape_spread * spread);
    draws.rounded = true;
    let fits = walk_scalars(walk, &mut |number| {
        Some(if number.float().is_some() { number.with_float(new.next()?) } else { number })
    });
    if fits { Ok(()) } else { Err(OVERFLOW) }
}

/// The mean, and the root of the sum of squared deviations from it.
fn moments(xs: &[f64]) -> (f64, f64) {
    let mean = xs.iter().sum::<f64>() / xs.len() as f64;
    (mean, xs.iter().map(|x| (x - mean) * (x - mean)).sum::<f64>().sqrt())
}

fn numbers_of(walk: &mut Walk<'_>) -> Vec<Scalar> {
    let mut numbers = Vec::new();
    walk_scalars(walk, &mut |number| {
        if !matches!(number, Scalar::Bool(_)) {
            numbers.push(number);
        }
        Some(number)
    });
    numbers
}
