//! The float comparison for users' own conditions.

use std::any::type_name;
use std::cell::Cell;
use std::fmt::Debug;

use super::tolerance::{Tolerance, gaps, has_only_f32, nearly_equal, texts_of};
use crate::value::text::lexer::is_abbreviated;
use crate::value::{Printed, Tokens};

thread_local! {
    /// The stated `tolerance` of the claim that this thread is checking.
    static STATED: Cell<Option<f64>> = const { Cell::new(None) };
}

/// Whether two values are equal but for small differences between their floats.
///
/// Use it in `ensures`, closures and invariants, where `==` would fail on rounding. Floats match if both are NaN, or
/// within 1e-9 (1e-4 for `f32`), relative or absolute. In a clause of an item that states `tolerance = ...`, that number
/// is used instead.
///
/// Floats are found at any depth of the `Debug` text, and all else must be equal. Values whose text leaves something out,
/// as with `..`, are only close if `==` holds.
///
/// ```
/// use morphcheck::{close, metamorphic};
///
/// #[metamorphic(requires(x >= 0.0), ensures(close(out * out, x)))]
/// fn root(x: f64) -> f64 {
///     x.sqrt()
/// }
///
/// # fn main() {
/// assert!(close(vec![("a", 0.1 + 0.2)], vec![("a", 0.3)]));
/// assert!(!close(1.0, 1.000_001));
/// # }
/// ```
#[must_use]
#[allow(clippy::needless_pass_by_value, reason = "numbers need no `&`, and references work too")]
pub fn close<T: PartialEq + Debug>(a: T, b: T) -> bool {
    a == b || prints_close([&a, &b], has_only_f32(type_name::<T>()))
}

fn prints_close(values: [&dyn Debug; 2], single: bool) -> bool {
    let tolerance =
        |single| Tolerance::new(STATED.get().or(Some(Tolerance::new(None, single).relative)), single);
    let (texts, is_pretty) = texts_of(values);
    if texts.iter().any(|text| is_abbreviated(text)) {
        return false;
    }
    let tokens =
        |side: usize| Tokens::of(&Printed::exactly(values[side], texts[side].clone(), is_pretty, single));
    nearly_equal(&texts[0], &texts[1], tolerance(single))
        || gaps(&tokens(0), &tokens(1), None, &tolerance).is_some_and(|gaps| gaps.is_empty())
}

/// Makes [`close`] use a stated tolerance on this thread, until it is dropped.
#[derive(Debug)]
pub struct StatedTolerance(Option<f64>);

impl StatedTolerance {
    pub fn set(tolerance: Option<f64>) -> Self {
        Self(STATED.replace(tolerance))
    }
}

impl Drop for StatedTolerance {
    fn drop(&mut self) {
        STATED.set(self.0);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    #[test]
    fn the_bound_is_relative_and_absolute_and_follows_each_width() {
        assert!(close(1e12, 1e12 + 100.0) && close(0.0, 1e-10) && close(f64::NAN, f64::NAN));
        assert!(
            !close(1e12, 1e12 + 1e4)
                && !close(0.0, 1e-8)
                && !close(f64::MAX, f64::INFINITY)
                && !close(1.0, f64::NAN)
        );
        assert!(close(1.0_f32, 1.000_05) && !close(1.0_f32, 1.001));
        assert!(close((0.1_f32, 0.1), (0.100_001, 0.1)) && !close((0.1_f32, 0.1), (0.1, 0.100_001)));
        assert!(!close((1, 0.3), (2, 0.1 + 0.2)) && !close("0.3", "0.30000000000000004"));
        let map = |x: f64| (0..9).map(|key| (key, x)).collect::<HashMap<_, _>>();
        assert!(close(map(0.3), map(0.1 + 0.2)));
    }

    #[test]
    fn a_stated_tolerance_replaces_the_number_while_it_lasts() {
        let stated = StatedTolerance::set(Some(0.01));
        assert!(close(0.0, 0.009) && close(100.0, 100.9) && !close(1.0, 1.02));
        drop(stated);
        assert!(!close(0.0, 0.009));
    }
}
