//! The one comparison of floats, and of outputs that hold floats.

use std::fmt::Debug;

use approx::relative_eq;

use super::Comparison;
use crate::value::text::lexer::{float, is_abbreviated, token_end};
use crate::value::{Token, Tokens};

/// How far apart two floats may be and still count as equal.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tolerance {
    absolute: f64,
    pub(crate) relative: f64,
}

impl Tolerance {
    /// A tolerance that the user has chosen is both relative and absolute. The default is relative, and wider for `f32`.
    #[inline(always)]
    pub(crate) const fn new(chosen: Option<f64>, single: bool) -> Self {
        match chosen {
            Some(chosen) => Self { absolute: chosen, relative: chosen },
            None => Self { absolute: 0.0, relative: if single { 1e-4 } else { 1e-9 } },
        }
    }

    /// Two NaNs match.
    pub(crate) fn matches(self, a: f64, b: f64) -> bool {
        (a.is_nan() && b.is_nan())
            || relative_eq!(a, b, epsilon = self.absolute, max_relative = self.relative)
    }
}

/// Whether a type names `f32` and not `f64`. Its values alone do not always show that: `2.0` is exact in both.
pub(crate) fn has_only_f32(type_name: &str) -> bool {
    type_name.contains("f32") && !type_name.contains("f64")
}

/// The texts of two outputs, and whether they come from `{:#?}`. Some types abbreviate only without the `#`.
pub(super) fn texts_of([a, b]: [&dyn Debug; 2]) -> ([String; 2], bool) {
    let texts = [format!("{a:?}"), format!("{b:?}")];
    if is_abbreviated(&texts[0]) || is_abbreviated(&texts[1]) {
        let pretty = [format!("{a:#?}"), format!("{b:#?}")];
        if !pretty.iter().any(|text| is_abbreviated(text)) {
            return (pretty, true);
        }
    }
    (texts, false)
}

/// Whether two outputs differ by more than the order of a map's entries and the tolerance.
pub(crate) fn differ(a: &str, b: &str, chosen: Option<f64>) -> bool {
    if a == b {
        return false;
    }
    // The two zeros are equal, though they print differently.
    let unsigned = |text| {
        let mut output = Tokens::of_text(text);
        output
            .tokens
            .iter_mut()
            .filter(|token| token.number == Some(0.0))
            .for_each(|zero| zero.text = "0".into());
        output
    };
    let (a, b) = (unsigned(a), unsigned(b));
    let is_exact_gap = |(a, b): (&Token, &Token)| a.text != b.text && look_exact(&a.text, &b.text);
    (chosen.is_none() && a.tokens.iter().zip(&b.tokens).any(is_exact_gap))
        || a.text() != b.text()
            && gaps(&a, &b, None, &|single| Tolerance::new(chosen, single))
                .is_none_or(|gaps| !gaps.is_empty())
}

/// Whether two texts are the same except for floats that match. Most mismatches end here, so it allocates nothing.
pub(super) fn nearly_equal(a: &str, b: &str, tolerance: Tolerance) -> bool {
    let (mut i, mut j, mut explained) = (0, 0, false);
    while i < a.len() && j < b.len() {
        let (end_a, end_b) = (token_end(a.as_bytes(), i), token_end(b.as_bytes(), j));
        if end_a == i + 1 && end_b == j + 1 {
            if a.as_bytes()[i] != b.as_bytes()[j] {
                return false;
            }
        } else {
            let (left, right) = (&a[i..end_a], &b[j..end_b]);
            if left != right || left == "NaN" {
                let (Some(first), Some(second)) = (float(left), float(right)) else { return false };
                if !tolerance.matches(first, second)
                    || (may_look_exact(left, right) && look_exact(left, right))
                {
                    return false;
                }
                explained |= first != second;
            }
        }
        (i, j) = (end_a, end_b);
    }
    explained && i == a.len() && j == b.len() && !is_abbreviated(a)
}

/// Whether two numbers that differ look like those of an exact type, such as a decimal or a sum of money. Two `f64`s that
/// nearly match have 15 to 17 digits.
pub(super) fn look_exact(a: &str, b: &str) -> bool {
    let is_short = a.len() == b.len() && (11..=15).contains(&a.len());
    if !is_short && a.len() < 19 && b.len() < 19 {
        return false;
    }
    let (Some(first), Some(second)) = (decimal(a), decimal(b)) else { return false };
    let has_excess_digits =
        |(text, x, places): (&str, f64, usize)| x.to_string() != text && format!("{x:.places$}") != text;
    if is_short {
        first.1 != second.1 && Tolerance::new(None, false).matches(first.1, second.1)
    } else {
        has_excess_digits(first) || has_excess_digits(second)
    }
}

/// The digits of a number with a point and no exponent, their value, and how many follow the point.
fn decimal(token: &str) -> Option<(&str, f64, usize)> {
    let digits = token.trim_start_matches(['+', '-', ' ']);
    let (_, decimals) = digits.split_once('.').filter(|(_, decimals)| !decimals.contains('e'))?;
    Some((digits, digits.parse().ok()?, decimals.len()))
}

/// A quick test that rules out most pairs of `f64`s.
#[inline(always)]
fn may_look_exact(a: &str, b: &str) -> bool {
    let is_long = |token: &str| match token.as_bytes() {
        [b'0', ..] | [b'-', b'0', ..] => token.len() > 23,
        [b'-', digits @ ..] | digits => digits.len() > 18,
    };
    (a.len() == b.len() && a.len() <= 15) || is_long(a) || is_long(b)
}

/// The places where floats differ by more than the tolerance, or `None` if something else differs.
///
/// `tolerance` is told whether a float is an `f32`.
pub(super) fn gaps(
    expected: &Tokens,
    new: &Tokens,
    bound: Option<Comparison>,
    tolerance: &dyn Fn(bool) -> Tolerance,
) -> Option<Vec<usize>> {
    let mut gaps = Vec::new();
    // Unless a float explains why `==` failed, the outputs differ in something that they do not print.
    let mut explained = false;
    for (at, (a, b)) in expected.tokens.iter().zip(&new.tokens).enumerate() {
        if a.text == b.text && !a.number.is_some_and(f64::is_nan) {
            continue;
        }
        let (x, y, is_float) = (a.number?, b.number?, a.is_float || b.is_float);
        if is_float && tolerance(a.single || b.single).matches(x, y) {
            // `1.1` and `1.10` are one float, so they do not explain it.
            explained |= x != y || look_exact(&a.text, &b.text);
            continue;
        }
        // For a bound the first real difference decides, as in `PartialOrd` for tuples.
        match bound {
            Some(Comparison::AtLeast) if explained && y > x => return Some(gaps),
            Some(Comparison::AtMost) if explained && y < x => return Some(gaps),
            Some(_) => return is_float.then(|| vec![at]),
            None if is_float => gaps.push(at),
            None => return None,
        }
    }
    (expected.tokens.len() == new.tokens.len() && (explained || !gaps.is_empty())).then_some(gaps)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_floats_get_an_allowance() {
        let nearly_equal = |a, b, single, chosen| nearly_equal(a, b, Tolerance::new(chosen, single));
        assert!(nearly_equal("[(1, 0.30000000000000004), NaN]", "[(1, 0.3), NaN]", false, None));
        assert!(nearly_equal("1.00001", "1.0", true, None));
        assert!(nearly_equal("1e-7", "0.0", false, Some(1e-6)));
        assert!(!nearly_equal("1.00001", "1.0", false, None));
        assert!(!nearly_equal("0.30000000000000004", "0.3", false, Some(0.0)));
        assert!(!nearly_equal("10000000000001", "10000000000000", false, None));
        assert!(!nearly_equal(r#""0.30000000000000004""#, r#""0.3""#, false, None));
        assert!(!nearly_equal("10.000000001s", "10.000000002s", false, None));
        assert!(!nearly_equal("[0.30000000000000004, ...]", "[0.3, ...]", false, None));
        assert!(!nearly_equal("1.1", "1.10", false, None));
        assert!(!nearly_equal("Hidden", "Hidden", false, None));
    }

    #[test]
    fn exact_types_are_told_by_their_digits() {
        assert!(
            look_exact("50000000000.00", "50000000000.01")
                && look_exact("0.3333333333333333333333333333", "0.3333333333333333333333333334")
        );
        for (a, b) in [
            ("0.3", "0.30000000000000004"),
            ("-0.00012345678901234567", "-0.0001234567890123457"),
            ("12345678.12", "12345679.12"),
        ] {
            assert!(!look_exact(a, b), "{a}");
        }
    }

    #[test]
    fn a_bound_looks_past_floats_that_match() {
        let gaps = |a, b| {
            gaps(&Tokens::of_text(a), &Tokens::of_text(b), Some(Comparison::AtLeast), &|single| {
                Tolerance::new(None, single)
            })
        };
        assert_eq!(gaps("(0.30000000000000004, 1)", "(0.3, 2)"), Some(vec![]));
        assert_eq!(gaps("(0.30000000000000004, 2)", "(0.3, 1)"), None);
        assert_eq!(gaps("(0.4, 1)", "(0.3, 2)"), Some(vec![1]));
    }
}
