//! Comparing the follow-up's output with what is expected of it.

use std::any::type_name;
use std::fmt::Debug;

use super::tolerance::{Tolerance, nearly_equal, texts_of};
use super::{Comparison, Stop, Trial, has_only_f32};
use crate::value::Printed;

/// It is an error if the outputs differ by more than the tolerance.
pub fn same<T: Output>(trial: &mut Trial, expected: &T, new: &T) -> Result<(), Stop> {
    trial.compared(expected == new, [expected, new], type_name::<T>)
}

/// It is an error if the follow-up's output is beyond the bound by more than the tolerance.
pub fn bounded<T: Ordered>(trial: &mut Trial, order: Comparison, bound: &T, new: &T) -> Result<(), Stop> {
    let holds = if let Comparison::AtLeast = order { new >= bound } else { new <= bound };
    trial.compared(holds, [bound, new], type_name::<T>)
}

type TypeName = fn() -> &'static str;

impl Trial {
    /// `sides` are the expected output and the follow-up's.
    #[inline(always)]
    fn compared(&mut self, holds: bool, sides: [&dyn Debug; 2], ty: TypeName) -> Result<(), Stop> {
        if holds && !self.mode.outputs && !self.vacuity.wants_outputs() {
            Ok(())
        } else {
            self.look_into(holds, sides, ty)
        }
    }

    fn look_into(&mut self, holds: bool, sides: [&dyn Debug; 2], ty: TypeName) -> Result<(), Stop> {
        if self.vacuity.wants_outputs() {
            self.vacuity.expected(sides[0]);
        }
        if holds && !self.mode.outputs {
            return Ok(());
        }
        if self.mode.exact {
            return Err(Stop::Mismatch);
        }
        let ((texts, is_pretty), single) = (texts_of(sides), has_only_f32(ty()));
        let holds = holds || nearly_equal(&texts[0], &texts[1], Tolerance::new(self.tolerance, single));
        if !holds || self.mode.outputs {
            let in_full = self.mode.record && !holds;
            let print = |side: usize, text| {
                if in_full {
                    Printed::exactly(sides[side], text, is_pretty, single)
                } else {
                    Printed { text, exact: None, single }
                }
            };
            let [expected, new] = texts;
            let printed = [print(0, expected), print(1, new)];
            self.evidence().sides = Some(printed);
        }
        if holds { Ok(()) } else { Err(Stop::Mismatch) }
    }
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
