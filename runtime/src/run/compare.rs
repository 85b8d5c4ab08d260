//! Comparing the follow-up's output with what is expected of it.

use std::any::type_name;
use std::fmt::Debug;

use super::{Comparison, Expectation, Phase, Shown, Stop, Trial};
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
    /// To be called before each `ensures`, with the output and the name of its type.
    #[inline(always)]
    pub fn ensuring(&mut self, text: &'static str, output: Option<&dyn Debug>, name: &str) {
        if !matches!(self.progress.answered, Some(true)) {
            self.progress.answered =
                Some(expects_absence(text) || !output.is_some_and(|output| is_absent(output, name)));
        }
        if self.mode.record {
            self.evidence().terms.clear();
        }
        self.phase = Phase::Ensures(text);
    }

    fn compared(
        &mut self,
        holds: bool,
        expected: &dyn Debug,
        new: &dyn Debug,
        name: &str,
    ) -> Result<(), Stop> {
        if self.changed && !self.progress.compared {
            self.progress.compared = !(self.meant.is_blank(expected, name) && self.meant.is_blank(new, name));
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

/// Which outputs a relation is about. To compare only others is to check nothing.
#[derive(Clone, Copy, Debug)]
pub(super) enum Meant {
    Values,
    /// Also `None`, an `Err` and `()`: an expectation is stated.
    Absences,
    /// Also NaN and infinity: the expectation names one.
    Anything,
}

impl Meant {
    pub(super) fn by(expectation: Expectation<'_>) -> Self {
        match expectation {
            Expectation::Equal(text) | Expectation::Bound(_, text) => {
                if text.contains("NAN") || text.contains("INFINITY") {
                    Self::Anything
                } else {
                    Self::Absences
                }
            }
            _ => Self::Values,
        }
    }

    fn is_blank(self, output: &dyn Debug, type_name: &str) -> bool {
        match self {
            Self::Values => type_name == "()" || is_absent(output, type_name) || is_no_number(output),
            Self::Absences => is_no_number(output),
            Self::Anything => false,
        }
    }
}

/// Whether an output is `None` or an `Err`.
fn is_absent(output: &dyn Debug, type_name: &str) -> bool {
    let is = |wrapper: &str| type_name.starts_with(wrapper);
    (is("core::option::Option<") && symbolic::comparable(output) == "None")
        || (is("core::result::Result<") && symbolic::comparable(output).starts_with("Err("))
}

/// Whether an `ensures` says outright that the output is absent.
fn expects_absence(text: &str) -> bool {
    matches!(text, "out.is_err()" | "out.is_none()" | "out == None")
        || ["out == Err(", "matches!(out, Err("]
            .iter()
            .any(|start| text.starts_with(start) && !text.contains('|'))
}

/// Whether an output holds NaN or infinity, and no other number or text.
fn is_no_number(output: &dyn Debug) -> bool {
    // The native replay will see it. Here, to print an output would split the path.
    if symbolic::is_interpreted() {
        return false;
    }
    let (text, mut has_one) = (format!("{output:?}"), false);
    for word in text.split(|c: char| !c.is_alphanumeric() && c != '_') {
        if word.starts_with(|c: char| c.is_ascii_digit()) || matches!(word, "true" | "false") {
            return false;
        }
        has_one |= matches!(word, "NaN" | "inf");
    }
    has_one && !text.contains(['"', '\''])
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
