//! Comparing the follow-up's output with what is expected of it.

use std::any::type_name;
use std::fmt::Debug;

use super::{Comparison, Shown, Stop, Trial};
use crate::classify::nearly_equal;
use crate::symbolic;

/// Compares the follow-up's output with what is expected.
///
/// # Errors
/// If they differ by more than the tolerance.
pub fn same<T: Output>(trial: &mut Trial, expected: &T, new: &T) -> Result<(), Stop> {
    trial.compared(expected == new, expected, new, type_name::<T>())
}

/// Compares the follow-up's output with a bound.
///
/// # Errors
/// If it is beyond by more than the tolerance.
pub fn bounded<T: Ordered>(
    trial: &mut Trial,
    comparison: Comparison,
    bound: &T,
    new: &T,
) -> Result<(), Stop> {
    let holds = if let Comparison::AtLeast = comparison { new >= bound } else { new <= bound };
    trial.compared(holds, bound, new, type_name::<T>())
}

impl Trial {
    fn compared(
        &mut self,
        holds: bool,
        expected: &dyn Debug,
        new: &dyn Debug,
        name: &str,
    ) -> Result<(), Stop> {
        if self.changed && !self.progress.compared {
            self.progress.compared = !(is_blank(expected, name) && is_blank(new, name));
        }
        if holds && !self.mode.outputs {
            return Ok(());
        }
        // The native replay will see whether floats explain it.
        if symbolic::is_interpreted() {
            return Err(Stop::Mismatch);
        }
        let texts = [format!("{expected:?}"), format!("{new:?}")];
        let single = name.contains("f32") && !name.contains("f64");
        let holds = holds || nearly_equal(&texts[0], &texts[1], single, self.tolerance);
        if !holds || self.mode.outputs {
            let in_full = self.mode.record && !holds;
            let show = |text, value: &dyn Debug| Shown {
                text,
                exact: in_full.then(|| format!("{value:.80?}")),
                single,
            };
            let [expected_text, new_text] = texts;
            self.evidence().sides = Some([show(expected_text, expected), show(new_text, new)]);
        }
        if holds { Ok(()) } else { Err(Stop::Mismatch) }
    }
}

/// Whether an output is `None`, an `Err`, NaN or `()`.
fn is_blank(output: &dyn Debug, type_name: &str) -> bool {
    let is = |wrapper: &str| type_name.starts_with(wrapper);
    type_name == "()"
        || (matches!(type_name, "f32" | "f64") && format!("{output:?}") == "NaN")
        || (is("core::option::Option<") && symbolic::comparable(output) == "None")
        || (is("core::result::Result<") && symbolic::comparable(output).starts_with("Err("))
}

/// What a relation can compare for equality.
#[diagnostic::on_unimplemented(
    message = "outputs of type `{Self}` cannot be compared",
    label = "a relation needs outputs that are `PartialEq` and `Debug`",
    note = "derive both, or say what to compare: `observe = |ret| ret.ok()`, `observe = |ret| ret.collect::<Vec<_>>()`"
)]
pub trait Output: PartialEq + Debug {}

#[diagnostic::do_not_recommend]
impl<T: PartialEq + Debug> Output for T {}

/// What a relation can compare with a bound.
#[diagnostic::on_unimplemented(
    message = "outputs of type `{Self}` cannot be compared with a bound",
    label = "`>=` and `<=` need outputs that are `PartialOrd` and `Debug`",
    note = "say what to compare, as in `observe = |ret| ret.len()`, or judge with a closure: `=> |new| ...`"
)]
pub trait Ordered: PartialOrd + Debug {}

#[diagnostic::do_not_recommend]
impl<T: PartialOrd + Debug> Ordered for T {}
