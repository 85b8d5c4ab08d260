//! Where the choices of a case come from.
//!
//! A [`Chooser`] gives the numbers, chars, lengths and variants of one case. [`Choices`] says what stands behind it:
//! a random generator with a [`Theme`], nothing at all, or a solver. Higher layers use the same methods for all three.

/// Returns the solver's answer from a method of [`Chooser`], if the choices are the solver's.
macro_rules! if_solved {
    ($chooser:ident, $answer:expr) => {
        #[cfg(feature = "_tools")]
        if $chooser.is_solved {
            return $answer;
        }
    };
}

mod choices;
mod chooser;
mod floats;
mod integers;
mod positions;
mod records;
#[cfg(feature = "_tools")]
pub(crate) mod solver;
mod text;
mod theme;

use std::fmt::Debug;

pub(crate) use choices::Choices;
pub use chooser::Chooser;
pub(crate) use integers::IntType;
pub use theme::Constants;
pub(crate) use theme::{Hints, Order, Theme};

use crate::value::Value;

/// The `Debug` text of a value that was computed from draws. It is only fit to be compared with another such text.
pub fn comparable_text(value: &dyn Debug) -> String {
    #[cfg(feature = "_tools")]
    let _numbers = solver::text::Numbers::fixed_width();
    format!("{value:?}")
}

/// The [`Value`] that the `Debug` text of such a value stands for, if the text has the usual form.
pub(crate) fn debug_value(value: &dyn Debug) -> Option<Value> {
    #[cfg(feature = "_tools")]
    if solver::is_interpreted() {
        return solver::text::read(value);
    }
    Value::parse(&format!("{value:?}"))
}
