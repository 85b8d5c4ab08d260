//! Two orders on values: how simple they are, and how they sort.

use std::cmp::Ordering;

use super::Value;

/// The simplest chars, in order. The last few cover each UTF-8 length, and read better in a report than
/// the control characters that come first by code point.
const SIMPLEST_CHARS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 \
                              !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~\n\t\réÉßİ\u{301}€😀";
const LISTED_CHARS: u32 = 105;

/// The place of a char in the order of simplicity.
pub(crate) fn char_rank(c: char) -> u32 {
    if c.is_ascii_lowercase() {
        return c as u32 - 'a' as u32;
    }
    SIMPLEST_CHARS.chars().position(|listed| listed == c).map_or(LISTED_CHARS + c as u32, |at| at as u32)
}

pub(crate) fn char_at_rank(rank: u32) -> Option<char> {
    match rank.checked_sub(LISTED_CHARS) {
        Some(code) => char::from_u32(code),
        None => SIMPLEST_CHARS.chars().nth(rank as usize),
    }
}

/// How many digits follow the point when the float is printed.
pub(crate) fn decimal_places(x: f64, single: bool) -> usize {
    if !x.is_finite() {
        return usize::MAX;
    }
    if x.fract() == 0.0 {
        return 0;
    }
    let text = if single { (x as f32).to_string() } else { x.to_string() };
    text.split_once('.').map_or(0, |(_, places)| places.len())
}

impl Value {
    /// The number of elements, and of records nested in one of their own type. Other parts do not count, so
    /// that an earlier variant is simpler than a later one however many fields it has.
    pub(crate) fn size(&self) -> usize {
        fn count(node: &Value, inside: &mut Vec<&'static str>) -> usize {
            let depth = inside.len();
            let mut size = match node {
                Value::List(_, items) if node.is_resizable() => items.len(),
                Value::Record(record) => record.ty.map_or(0, |ty| {
                    let nested = inside.contains(&ty.type_name);
                    inside.push(ty.type_name);
                    usize::from(nested)
                }),
                _ => 0,
            };
            for child in node.children() {
                if !child.is_scalar() {
                    size += count(child, inside);
                }
            }
            inside.truncate(depth);
            size
        }
        count(self, &mut Vec::new())
    }

    /// `Less` if `self` is simpler: smaller, or else simpler at the first place where the two differ.
    pub(crate) fn simplicity(&self, other: &Self) -> Ordering {
        self.size().cmp(&other.size()).then_with(|| self.simplicity_by_parts(other))
    }

    fn simplicity_by_parts(&self, other: &Self) -> Ordering {
        let head = match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Char(a), Self::Char(b)) if a != b => char_rank(*a).cmp(&char_rank(*b)),
            (Self::Int(a), Self::Int(b)) => {
                a.value.magnitude.cmp(&b.value.magnitude).then(a.value.negative.cmp(&b.value.negative))
            }
            (Self::Float(a), Self::Float(b)) if a.value.to_bits() != b.value.to_bits() => {
                let places = decimal_places(a.value, a.single).cmp(&decimal_places(b.value, b.single));
                let signs = a.value.is_sign_negative().cmp(&b.value.is_sign_negative());
                places.then(a.value.abs().total_cmp(&b.value.abs())).then(signs)
            }
            (Self::Record(_), Self::Record(_)) => self.rank().cmp(&other.rank()),
            _ => self.children().len().cmp(&other.children().len()),
        };
        head.then_with(|| first_difference(self.children(), other.children(), Self::simplicity_by_parts))
    }

    /// The order that `#[derive(Ord)]` would give, with floats by value.
    pub(crate) fn natural(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Char(a), Self::Char(b)) => a.cmp(b),
            (Self::Int(a), Self::Int(b)) => a.value.cmp(&b.value),
            // Adding zero turns -0.0 into 0.0.
            (Self::Float(a), Self::Float(b)) => (a.value + 0.0).total_cmp(&(b.value + 0.0)),
            (Self::Sample(a), Self::Sample(b)) => match (&a.plain, &b.plain) {
                (Some(a), Some(b)) => a.natural(b),
                _ => a.text.cmp(&b.text),
            },
            _ => (self.rank().cmp(&other.rank()))
                .then_with(|| first_difference(self.children(), other.children(), Self::natural))
                .then(self.children().len().cmp(&other.children().len())),
        }
    }

    fn rank(&self) -> usize {
        self.record_type().map_or(0, |ty| ty.rank)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other) && self.natural(other).is_eq()
    }
}

fn first_difference(a: &[Value], b: &[Value], compare: fn(&Value, &Value) -> Ordering) -> Ordering {
    let mut i = 0;
    while i < a.len() && i < b.len() {
        match compare(&a[i], &b[i]) {
            Ordering::Equal => i += 1,
            unequal => return unequal,
        }
    }
    Ordering::Equal
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{Drawable, Input};

    fn ascends<T: Input>(values: &[T]) -> bool {
        values.windows(2).all(|pair| pair[0].encode().simplicity(&pair[1].encode()).is_lt())
    }

    #[test]
    fn simpler_values_come_first() {
        assert!(ascends(&[0, 1, -1, 2, -2, i32::MAX, i32::MIN]));
        assert!(ascends(&[0.0, 1.0, -1.0, 1e9, 0.5, 1.5, 0.25, f64::INFINITY]));
        assert!(ascends(&['a', 'z', 'A', '0', ' ', '\n', 'é', '😀', '\0']));
        assert!(ascends(&[vec![], vec![9], vec![0, 1], vec![1, 0]]));
        assert!(ascends(&[None, Some(0), Some(1)]));
    }

    #[test]
    fn the_listed_chars_are_counted() {
        assert_eq!(SIMPLEST_CHARS.chars().count(), LISTED_CHARS as usize);
    }

    #[crate::metamorphic(crate = crate, ensures(char_at_rank(out) == Some(c)))]
    fn rank(c: char) -> u32 {
        char_rank(c)
    }

    #[crate::metamorphic(crate = crate, swap(a, b) => out.reverse(), ensures(out == a.cmp(b)))]
    fn natural(a: &[(Option<i8>, String)], b: &[(Option<i8>, String)]) -> Ordering {
        a.to_vec().encode().natural(&b.to_vec().encode())
    }
}
