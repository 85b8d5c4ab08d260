//! Drawing a value by drawing other values, and converting them.
//!
//! A case is shrunk and saved as plain data, the *seed*, from which a conversion makes the value. Where the value sits
//! decides how its seed is found again:
//!
//! | The value is | Its seed is | See |
//! |---|---|---|
//! | of a type that can be taken apart | computed from it | [`FromParts`] |
//! | an argument, or in a container that the signature spells out | stored in its place | [`Converted`], [`Route`] |
//! | anywhere else, as in a field | looked up among the recent draws | `origins` |

#[macro_use]
mod parts;

mod field;
pub(crate) mod origins;
mod route;
#[cfg(feature = "serde")]
pub(crate) mod serde;
mod stored;

use std::hash::BuildHasher;
use std::marker::PhantomData;

pub use field::FieldRoute;
pub use parts::{FromParts, Made, Outcome, conversion_from_parts, input_from_parts};
pub use route::{By, Itself, Route, Through};
pub use stored::{Abilities, Converted, Copies, NoCopies};

use super::Survey;
use crate::draw::Chooser;
use crate::value::Value;

/// The name of the record around the seed of a value that serde made.
pub(crate) const BY_SERDE: &str = "serde";

/// A way to make the values of a type from seeds.
pub trait Conversion: 'static {
    type Target: 'static;

    /// Whether a message shows a value by its `Debug` text, if it has one, and not by the code that makes it.
    const SHOWS_VALUE: bool = true;

    /// Draws a seed, and makes its value. If that fails, it sets `chooser.rejected` to the reason.
    fn draw(chooser: &mut Chooser) -> Option<(Value, Self::Target)>;

    /// Makes the value of a seed, or of the nearest legal seed. Returns the seed that it used, and the value.
    fn convert(seed: &Value) -> Option<(Value, Self::Target)>;

    /// An expression that makes the value of a seed.
    fn code(seed: &Value) -> String;

    fn survey(_survey: &mut Survey) {}
}

/// Makes a `BuildHasher` by its `Default`.
pub struct ByDefault<T>(PhantomData<T>);

impl<T: BuildHasher + Default + 'static> Conversion for ByDefault<T> {
    type Target = T;

    const SHOWS_VALUE: bool = false;

    fn draw(_: &mut Chooser) -> Option<(Value, T)> {
        Some((Value::named("Default", &[], Vec::new()), T::default()))
    }

    fn convert(seed: &Value) -> Option<(Value, T)> {
        (seed.variant() == Some("Default")).then(|| (seed.clone(), T::default()))
    }

    fn code(_: &Value) -> String {
        "Default::default()".to_owned()
    }
}

/// Stands in for a type that cannot be drawn, where that is no error: a method is skipped, or a real call passed over.
pub struct Undrawable<T>(PhantomData<T>);

impl<T: 'static> Conversion for Undrawable<T> {
    type Target = T;

    fn draw(chooser: &mut Chooser) -> Option<(Value, T)> {
        chooser.rejected = Some("a type cannot be drawn");
        None
    }

    fn convert(_: &Value) -> Option<(Value, T)> {
        None
    }

    fn code(_: &Value) -> String {
        String::new()
    }

    fn survey(survey: &mut Survey) {
        survey.is_undrawable = true;
    }
}
