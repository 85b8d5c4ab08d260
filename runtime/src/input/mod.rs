//! The types that can be drawn, shrunk and changed by steps.

#[macro_use]
#[allow(missing_docs)]
pub mod convert;
#[macro_use]
mod drawn_as;

mod borrowed;
#[allow(missing_docs)]
pub mod closures;
mod collections;
#[allow(missing_docs)]
pub mod derived;
#[allow(missing_docs)]
pub(crate) mod domain;
mod draws;
mod foreign;
mod io;
#[allow(missing_docs)]
pub mod number_types;
mod numbers;
mod ops;
mod scalars;
mod similar;
mod size;
mod survey;
#[cfg(test)]
mod tests;
mod wrappers;

use std::fmt::Debug;

pub(crate) use borrowed::interned;
pub(crate) use collections::sorted_by_value;
pub use domain::DomainRef;
pub use draws::{Draws, Skip};
#[cfg(feature = "rand")]
pub use foreign::SeededRng;
pub use io::{Reader, Writer};
pub use numbers::{Amount, Arithmetic, Number, NumberMap, Scalar};
pub(crate) use numbers::{Integer, Operation, OwnNumber};
pub use ops::{AnyInput, ArgumentOps, View};
pub(crate) use ops::{Views, texts_of, values_of};
pub(crate) use similar::draw_argument;
pub use size::Size;
pub(crate) use size::{Obstacle, STACK_COPIES};
pub use survey::Survey;

use crate::draw::{Chooser, SortOrder};
use crate::value::Value;

/// A type that morphcheck can draw, shrink and change.
///
/// Numbers, text, and the containers, addresses and times of `std` implement it. So do the types of chrono, uuid and a
/// dozen other crates, each under a Cargo feature of its name. For your own types, use
/// [`#[derive(Input)]`](macro@crate::Input). It cannot be implemented by hand.
#[diagnostic::on_unimplemented(
    message = "morphcheck cannot draw values of type `{Self}`",
    label = "this type does not implement `Input`",
    note = "for a type of your own, add `#[derive(Clone, Debug, morphcheck::Input)]`",
    note = "for any other type, turn on morphcheck's feature for its crate, or say how to make one: \
            `x from |a: u8, b: u8| Other::new(a, b)`"
)]
pub trait Input: Drawable {}

#[diagnostic::do_not_recommend]
impl<T: Drawable> Input for T {}

/// The methods of [`Input`]. They are in a separate trait so that importing `Input` adds no methods to users' types.
#[diagnostic::on_unimplemented(
    message = "morphcheck cannot draw values of type `{Self}`",
    label = "this type does not implement `Input`",
    note = "for a type of your own, add `#[derive(Clone, Debug, morphcheck::Input)]`",
    note = "for any other type, turn on morphcheck's feature for its crate, or say how to make one: \
            `#[input(from = |a: u8, b: u8| Other::new(a, b))]`"
)]
pub trait Drawable: Clone + Debug + 'static {
    /// False if every value of the type is legal, so that `is_legal` need not be called.
    const CONSTRAINED: bool = false;

    /// Whether `code` gives an expression that needs brackets after a `&`, as a range does.
    const NEEDS_BRACKETS: bool = false;

    /// A default draw.
    fn draw(chooser: &mut Chooser) -> Self;

    /// The value as a tree, which can be shrunk and saved.
    fn encode(&self) -> Value;

    /// `None` if the value is not a legal one of this type.
    fn decode(value: &Value) -> Option<Self>;

    /// An expression for the value, where its type is known.
    fn code(&self) -> String {
        format!("{self:?}")
    }

    /// Replaces each number. False if one had no new value, or one that does not fit its type.
    fn map_numbers(&mut self, _map: &mut NumberMap<'_>) -> bool {
        true
    }

    /// Whether the conditions of derived types hold, here and in every part.
    fn is_legal(&self) -> bool {
        true
    }

    /// Adds the value to `size`. False if it is not to be copied.
    fn measure(&self, size: &mut Size) -> bool {
        size.leaves(1)
    }

    /// Whether some value nests derived types at most `_depth` deep. Recursion ends with the shallowest variants.
    fn fits_in(_depth: usize) -> bool {
        true
    }

    /// Notes what the values of the type can hold.
    fn survey(_survey: &mut Survey) {}

    /// Draws the elements of a collection, with the duplicates and the order that the theme asks for.
    fn draw_many(chooser: &mut Chooser, count: usize) -> Vec<Self> {
        let mut items: Vec<Self> = Vec::with_capacity(count);
        let (mut drawn, mut max_cost) = (0, 0);
        while drawn < count {
            let repeat =
                drawn > 0 && chooser.theme.repeats > 0 && chooser.next() & 31 < chooser.theme.repeats;
            let fuel = chooser.fuel;
            if repeat && max_cost <= fuel {
                // A copy costs fuel too, or copies of copies would make a recursive value grow without bound.
                chooser.fuel -= max_cost;
                items.push(items[drawn - 1 - chooser.position(drawn)].clone());
            } else {
                items.push(Self::draw(chooser));
                max_cost = max_cost.max(fuel.saturating_sub(chooser.fuel));
            }
            drawn += 1;
        }
        if !matches!(chooser.theme.order, SortOrder::Any) {
            items = sorted_by_value(items);
            arrange_sorted(&mut items, chooser);
        }
        items
    }

    /// [`Self::draw_many`] for an array.
    fn draw_array<const N: usize>(chooser: &mut Chooser) -> [Self; N] {
        let Ok(array) = Self::draw_many(chooser, N).try_into() else { unreachable!("N elements were drawn") };
        array
    }
}

/// Turns ascending elements into the order of the theme.
fn arrange_sorted<T>(items: &mut [T], chooser: &mut Chooser) {
    match chooser.theme.order {
        SortOrder::Descending => items.reverse(),
        SortOrder::Runs if !items.is_empty() => items.rotate_left(chooser.below(items.len())),
        _ => {}
    }
}

/// Joins the parts with commas, between `open` and `close`.
pub fn listed(open: &str, parts: impl IntoIterator<Item = String>, close: &str) -> String {
    format!("{open}{}{close}", parts.into_iter().collect::<Vec<_>>().join(", "))
}

/// The code for a value that has no known Rust form. Unlike `todo!()`, it leaves no code unreachable.
pub(crate) fn placeholder(value: &dyn Debug) -> String {
    format!("None.expect({:?})", format!("build this here: {value:?}"))
}
