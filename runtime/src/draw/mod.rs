//! Where the choices of a case come from.
//!
//! A [`Chooser`] gives the numbers, chars, lengths and variants of one case. [`Choices`] says how it chooses: at random
//! with a [`Theme`], always the simplest, or as a solver says. Higher layers use the same methods for all three.

/// Returns the solver's answer from a method of [`Chooser`], if the choices are the solver's.
macro_rules! if_solved {
    ($chooser:ident $(, $answer:expr)?) => {
        #[cfg(feature = "_tools")]
        if $chooser.is_solved {
            return $($answer)?;
        }
    };
}

#[macro_use]
mod stream;

mod choices;
mod chooser;
mod floats;
mod int_styles;
mod integers;
mod positions;
mod records;
mod repeats;
#[cfg(feature = "_tools")]
pub(crate) mod solver;
#[cfg(test)]
mod tests;
mod text;
mod theme;

use std::fmt::Debug;

pub(crate) use choices::Choices;
pub use chooser::Chooser;
pub(crate) use chooser::LONG_INSIDE;
pub(crate) use int_styles::fill;
pub(crate) use integers::IntType;
pub use positions::Shuffle;
pub use theme::Constants;
pub(crate) use theme::{Hints, SortOrder, Theme};

use crate::value::Value;

/// The `Debug` text of a value that was computed from draws. Compare it only with another text from here.
pub fn comparable_text(value: &dyn Debug) -> String {
    #[cfg(feature = "_tools")]
    let _format = solver::text::NumberFormat::fixed_width();
    format!("{value:?}")
}

/// Parses the `Debug` text of a value that was computed from draws, if the text has the derived form.
pub(crate) fn debug_value(value: &dyn Debug) -> Option<Value> {
    #[cfg(feature = "_tools")]
    if solver::is_interpreted() {
        return solver::text::read(value);
    }
    Value::parse(&format!("{value:?}"))
}
