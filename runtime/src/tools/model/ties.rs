//! Ties: the `always` rules that relate two quantities, such as `self.count == self.items.len()`.
//!
//! A tie is judged after every call, however unlike the tests' calls it is. This module holds the few things that can
//! explain a broken one.

use super::{Bindings, Formula, Model, Rule};
use crate::frontend::sequences::session::CallRecord;
use crate::support::CollectVec;
use crate::value::{Value, WideInt};

/// The rounding error of a running `f32` sum, as a share of the largest number that went into it.
const RUNNING_ERROR: f64 = 1e-5;

/// What one sequence has shown about the ties. Rules are known by their lines.
#[derive(Default)]
pub(super) struct Ties {
    /// Each tie that held through a change although an argument broke an equation, and that equation.
    independent: Vec<(usize, usize)>,
    /// The ties that were broken and excused, and so are no longer judged.
    pub(super) excused: Vec<usize>,
}

impl Model {
    /// The equations such as `before add: x == self.count + 1` that a call breaks. The tests never varied such an
    /// argument freely, so a tie such as `self.last == self.count` may hold only because of the equation.
    #[inline]
    pub(super) fn broken_equations(&self, method: &str, entry: &Bindings<'_>) -> Vec<usize> {
        let fixes_argument = |rule: &&Rule| {
            rule.section.is_before(method)
                && matches!(&rule.formula, Formula::Binary("==", sides) if sides[0].is_argument())
        };
        let equations = self.rules.iter().filter(fixes_argument);
        equations.filter(|rule| self.holds(rule, entry) == Some(false)).map(|rule| rule.line).collect_vec()
    }
}

impl Ties {
    /// Notes the ties that a call changed and kept, although it broke these `equations`.
    #[inline]
    pub(super) fn note_kept(&mut self, model: &Model, equations: &[usize], old: Option<&Value>, new: &Value) {
        let [old, new] = [old, Some(new)].map(|this| Bindings { this, ..Bindings::default() });
        for tie in model.rules.iter().filter(|rule| rule.is_tie) {
            for &equation in equations {
                let is_changed = |quantity: &&Formula| quantity.value(&old) != quantity.value(&new);
                if !self.independent.contains(&(tie.line, equation))
                    && tie.formula.quantities().iter().any(is_changed)
                    && tie.formula.holds(&new) == Ok(true)
                {
                    self.independent.push((tie.line, equation));
                }
            }
        }
    }

    /// Whether correct code may break this tie so, in a sequence that is unlike the tests.
    #[inline]
    pub(super) fn explains(&self, tie: &Rule, state: &Bindings<'_>, equations: &[usize]) -> bool {
        let Some((operator, a, b)) = sides(tie, state) else { return false };
        let is_cut = matches!((a, b), (Value::Int(a), Value::Int(b)) if is_cut_to_fit(a.value, b.value) || is_cut_to_fit(b.value, a.value));
        let is_habit = equations.iter().any(|&equation| !self.independent.contains(&(tie.line, equation)));
        let counts_bytes =
            tie.formula.quantities().iter().any(|quantity| is_length_beyond_ascii(quantity, state));
        is_cut || (operator == "==" && (is_habit || counts_bytes))
    }
}

/// The operator of a comparison, and the values on its two sides.
#[inline]
fn sides(tie: &Rule, state: &Bindings<'_>) -> Option<(&'static str, Value, Value)> {
    let Formula::Binary(operator, sides) = &tie.formula else { return None };
    Some((operator, sides[0].value(state).ok()?.into_owned(), sides[1].value(state).ok()?.into_owned()))
}

/// Whether the sides of a tie differ by no more than the error of a running sum of these calls' floats.
#[inline]
pub(super) fn is_rounding(tie: &Rule, state: &Bindings<'_>, calls: &[CallRecord]) -> bool {
    let largest = calls.iter().map(|call| largest_float(&call.values)).fold(0.0, f64::max);
    let difference = match sides(tie, state) {
        None | Some((_, Value::Int(_), Value::Int(_))) => None,
        Some((_, a, b)) => a.number().zip(b.number()).map(|(a, b)| (a - b).abs()),
    };
    difference.is_some_and(|difference| difference <= RUNNING_ERROR * largest)
}

/// Whether `stored` is what some integer type makes of `exact` by wrapping or saturating. Stopping at zero does not
/// count, as that more often hides a wrong count.
#[inline]
fn is_cut_to_fit(stored: WideInt, exact: WideInt) -> bool {
    let (stored, exact) = (stored.bits() as i128, exact.bits() as i128);
    let fits = |bits: u32, min: i128| {
        let max = min + (1 << bits) - 1;
        let wrapped = exact.wrapping_sub(min).rem_euclid(1 << bits) + min;
        stored != exact && (stored == wrapped || (stored != 0 && stored == exact.clamp(min, max)))
    };
    [8, 16, 32, 64].into_iter().any(|bits| fits(bits, 0) || fits(bits, -(1 << (bits - 1))))
}

/// Whether this is the length of a text with more bytes than chars. Tests in ASCII cannot tell the two counts apart.
#[inline]
fn is_length_beyond_ascii(quantity: &Formula, state: &Bindings<'_>) -> bool {
    let Formula::Member(of, member) = quantity else { return false };
    member == "len()" && Formula::Member(of.clone(), "is_ascii()".to_owned()).holds(state) == Ok(false)
}

/// The size of the largest float in these values.
#[inline]
fn largest_float(values: &[Value]) -> f64 {
    let size = |value: &Value| match value {
        Value::Float(x) => x.value.abs(),
        Value::Sample(sample) => largest_float(sample.plain.as_slice()),
        _ => largest_float(value.children()),
    };
    values.iter().map(size).fold(0.0, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_wrapping_and_saturating_explain_a_wrong_integer() {
        let explains = |stored, exact| is_cut_to_fit(WideInt::signed(stored), WideInt::signed(exact));
        for (stored, exact) in [(4, 260), (255, 300), (-128, -129), (-126, 130), (u64::MAX.into(), -1)] {
            assert!(explains(stored, exact), "{stored} for {exact}");
        }
        for (stored, exact) in [(0, -1), (1, 2), (260, 4), (254, 300), (255, 200)] {
            assert!(!explains(stored, exact), "{stored} for {exact}");
        }
    }

    #[test]
    fn a_tie_has_two_quantities() {
        let count = |text| Formula::parse(text).unwrap().quantities().len();
        assert_eq!(
            ["self.a == self.b.len()", "self.p.x <= self.p.y", "self.a.contains(self.b)"].map(count),
            [2; 3]
        );
        assert_eq!(["0 <= self.a <= 9", "self.a.is_sorted()", "self.a * self.a != 2"].map(count), [1; 3]);
    }
}
