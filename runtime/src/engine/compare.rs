//! Comparing the follow-up's output with what is expected of it.

use std::any::type_name;
use std::fmt::Debug;

use super::tolerance::nearly_equal;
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
    fn compared(&mut self, holds: bool, sides: [&dyn Debug; 2], ty: TypeName) -> Result<(), Stop> {
        if self.progress.wants_outputs() {
            self.progress.expected(sides[0]);
        }
        if holds && !self.mode.outputs {
            return Ok(());
        }
        if self.mode.exact {
            return Err(Stop::Mismatch);
        }
        let (texts, single) = ([format!("{:?}", sides[0]), format!("{:?}", sides[1])], has_only_f32(ty()));
        let holds = holds || nearly_equal(&texts[0], &texts[1], single, self.tolerance);
        if !holds || self.mode.outputs {
            let in_full = self.mode.record && !holds;
            let exact = |side: usize| in_full.then(|| format!("{:.80?}", sides[side]));
            let [expected, new] = texts;
            let print = |text, side| Printed { text, exact: exact(side), single };
            self.evidence().sides = Some([print(expected, 0), print(new, 1)]);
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
