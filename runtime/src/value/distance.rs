//! Maps inputs to points, so that the distance between two inputs can be measured.

use super::Value;

/// A value's parts divide up the coordinates, so that each is compared with the same part of another value.
const MAX_DIMENSIONS: usize = 24;
/// How many elements of a list affect its point.
const MAX_ELEMENTS: usize = 6;

/// Each coordinate lies on a circle of length 1. A range goes all the way round, or its ends would be the farthest from
/// everything and get most of the cases. Other values use half of the circle.
#[derive(Clone, Debug)]
pub(crate) struct Point(Vec<f64>);

/// The coordinate of a number without a range, for which magnitudes matter more than differences.
fn by_magnitude(number: f64, largest: f64) -> f64 {
    0.25 + 0.25 * (number.abs().ln_1p() / largest.ln_1p()).min(1.0).copysign(number)
}

fn in_range(number: f64, min: f64, max: f64) -> f64 {
    if max > min { (number / 2.0 - min / 2.0) / (max / 2.0 - min / 2.0) } else { 0.0 }
}

/// How many coordinates a value can make use of.
fn width(value: &Value) -> usize {
    match value {
        Value::Tuple(parts) | Value::List(super::ListKind::Array, parts) => parts.iter().map(width).sum(),
        _ if value.record_type().is_some_and(|ty| ty.variants == 1) => {
            value.children().iter().map(width).sum()
        }
        _ if value.is_scalar() => 1,
        _ => 1 + MAX_ELEMENTS,
    }
}

fn place(value: &Value, slots: &mut [f64]) {
    let Some((first, rest)) = slots.split_first_mut() else { return };
    match value {
        Value::Bool(flag) => *first = f64::from(u8::from(*flag)) / 2.0,
        Value::Char(c) => *first = f64::from(super::char_rank(*c).min(127)) / 254.0,
        Value::Int(n) if n.bounded => {
            *first = in_range(n.value.to_f64(), n.min.to_f64(), n.max.to_f64() + 1.0);
        }
        Value::Int(n) => *first = by_magnitude(n.value.to_f64(), n.max.to_f64()),
        Value::Float(x) if x.max - x.min < 1e30 => *first = in_range(x.value, x.min, x.max),
        Value::Float(x) => *first = by_magnitude(x.value, 1e6),
        Value::Sample(sample) => match &sample.plain {
            Some(plain) => place(plain, slots),
            None => *first = crate::support::stable_hash(0, &sample.text) as f64 / u64::MAX as f64,
        },
        Value::List(_, items) if value.is_resizable() => {
            *first = 2.0 * by_magnitude(items.len() as f64, 100.0) - 0.5;
            let chunks = rest.chunks_mut(rest.len().div_ceil(MAX_ELEMENTS).max(1));
            items.iter().zip(chunks).for_each(|(item, slots)| place(item, slots));
        }
        Value::Record(record) if record.ty.is_some_and(|ty| ty.variants > 1) => {
            *first = record.ty.map_or(0.0, |ty| ty.rank as f64 / ty.variants as f64);
            share(&record.fields, rest);
        }
        _ => share(value.children(), slots),
    }
}

/// Places each part in a share of the slots that matches its width.
fn share(parts: &[Value], mut slots: &mut [f64]) {
    let (all, room) = (parts.iter().map(width).sum::<usize>().max(1), slots.len());
    for part in parts {
        let own;
        (own, slots) = slots.split_at_mut((width(part) * room / all).max(1).min(slots.len()));
        place(part, own);
    }
}

impl Point {
    pub(crate) fn of(values: &[Value]) -> Self {
        let mut slots = vec![0.0; values.iter().map(width).sum::<usize>().min(MAX_DIMENSIONS)];
        share(values, &mut slots);
        Self(slots)
    }

    /// The squared distance to the nearest of `others`. The search stops early once that is at most `enough`.
    pub(crate) fn isolation(&self, others: &[Self], enough: f64) -> f64 {
        let (own, mut nearest, mut at) = (&self.0[..], f64::INFINITY, 0);
        while at < others.len() && nearest > enough {
            let (other, mut sum, mut i) = (&others[at].0[..], 0.0, 0);
            while i < own.len() && i < other.len() && sum < nearest {
                let gap = if own[i] > other[i] { own[i] - other[i] } else { other[i] - own[i] };
                sum += if gap < 0.5 { gap * gap } else { (1.0 - gap) * (1.0 - gap) };
                i += 1;
            }
            nearest = if sum < nearest { sum } else { nearest };
            at += 1;
        }
        nearest
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Drawable;

    type Input = (Vec<(i64, Option<f32>)>, String, [bool; 2], u128);

    #[crate::metamorphic(crate = crate, cases = 500, swap(a, b), ensures(out <= MAX_DIMENSIONS as f64 && (a != b || out == 0.0)))]
    fn distance(a: &Input, b: &Input) -> f64 {
        Point::of(&[a.encode()]).isolation(&[Point::of(&[b.encode()])], -1.0)
    }

    #[test]
    fn nearer_values_are_nearer_points() {
        let from_five = |n| {
            let [a, b] = [5, n].map(|n| (Vec::new(), String::new(), [false; 2], n));
            distance(&a, &b)
        };
        assert!(0.0 < from_five(6) && from_five(6) < from_five(5000));
    }
}
