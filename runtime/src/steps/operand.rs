//! The second argument of a step.

use std::fmt;

use crate::draw::Chooser;
use crate::input::domain::{Domain, Whole};
use crate::input::{Draws, Input, Skip};

/// A step's operand: a plain value, [`drawn`] or [`drawn_from`].
#[must_use]
pub struct Operand<T>(OperandKind<T>);

enum OperandKind<T> {
    Given(T),
    Any(Box<dyn Domain<T>>),
    Within(Box<dyn Domain<T>>),
}

/// An operand that is drawn again for each case.
///
/// ```
/// # use morphcheck::relations::*;
/// let max = Subject::new("max", |xs: &Vec<u8>| xs.iter().copied().max());
/// max.relation(inclusive(whole(), drawn())).at_least(|_xs, &x, _out| Some(x)).check();
/// ```
pub fn drawn<T: Input>() -> Operand<T> {
    Operand(OperandKind::Any(Box::new(Whole)))
}

/// An operand that is drawn from a range, a regex or a strategy.
///
/// ```
/// # use morphcheck::relations::*;
/// let hours = Subject::new("hours", |minutes: &u32| minutes / 60);
/// hours.relation(additive(whole(), drawn_from(0..60))).at_most(|_, _, out| out + 1).check();
/// ```
pub fn drawn_from<T>(domain: impl Domain<T> + 'static) -> Operand<T> {
    Operand(OperandKind::Within(Box::new(domain)))
}

/// An [`Operand`], or a plain value that stands for one.
#[diagnostic::on_unimplemented(
    message = "this step needs an operand of type `{T}`",
    label = "this has another type",
    note = "for a float, write `360.0`, not `360`"
)]
pub trait IntoOperand<T> {
    #[doc(hidden)]
    fn into_operand(self) -> Operand<T>;
}

#[diagnostic::do_not_recommend]
impl<T> IntoOperand<T> for T {
    fn into_operand(self) -> Operand<T> {
        Operand(OperandKind::Given(self))
    }
}

#[diagnostic::do_not_recommend]
impl<T> IntoOperand<T> for Operand<T> {
    fn into_operand(self) -> Self {
        self
    }
}

impl<T: Clone> Operand<T> {
    /// The value for this case. An operand without a domain is drawn by `draw`, so that the step can shape it.
    pub(super) fn get(
        &self,
        draws: &mut Draws,
        draw: &mut dyn FnMut(&dyn Domain<T>, &mut Chooser) -> Option<T>,
    ) -> Result<T, Skip> {
        match &self.0 {
            OperandKind::Given(value) => Ok(value.clone()),
            OperandKind::Any(domain) => draws.shaped(&**domain, &mut |chooser| draw(&**domain, chooser)),
            OperandKind::Within(domain) => draws.within(&**domain),
        }
    }
}

impl<T> fmt::Debug for Operand<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Operand").finish_non_exhaustive()
    }
}
