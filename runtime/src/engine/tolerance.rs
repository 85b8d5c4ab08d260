//! The one comparison of floats, and of outputs that hold floats.

use std::fmt::Debug;

use approx::relative_eq;

use super::Comparison;
use crate::value::Tokens;
use crate::value::text::lexer::{float, is_abbreviated, token_end};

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
    a.text() != b.text()
        && gaps(&a, &b, None, &|single| Tolerance::new(chosen, single)).is_none_or(|gaps| !gaps.is_empty())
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
                if !tolerance.matches(first, second) || may_be_long(left) || may_be_long(right) {
                    return false;
                }
                explained |= first != second;
            }
        }
        (i, j) = (end_a, end_b);
    }
    explained && i == a.len() && j == b.len() && !is_abbreviated(a)
}

/// Whether a number has more than the 17 digits of the longest `f64`, not counting zeros before the first.
#[inline(always)]
fn may_be_long(token: &str) -> bool {
    token.len() > 18 + (token.as_bytes()[0] == b'-') as usize
        && !token.starts_with("0.")
        && !token.starts_with("-0.")
        && !token.contains('e')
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
            explained |= x != y || may_be_long(&a.text) || may_be_long(&b.text);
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
