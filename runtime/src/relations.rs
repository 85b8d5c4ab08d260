//! Relations without the macro, for closures and for other crates' functions.
//!
//! A [`Subject`] is a function of one input; several arguments go in a tuple. A [`Step`] turns a source input
//! into a follow-up, and a [`Relation`] says how the two outputs compare.
//!
//! ```
//! use morphcheck::relations::*;
//!
//! let sum = Subject::new("sum", |xs: &Vec<i64>| xs.iter().sum::<i64>());
//!
//! sum.relation(permutative(whole())).check();
//! sum.relation(inclusive(whole(), drawn())).equals(|_xs, x, out| out + x).check();
//! sum.relation(reversed(whole()) + multiplicative(whole(), 2)).equals(|_, _, out| 2 * out).check();
//! ```
//!
//! [`Step::new`] makes a step of your own.

pub use crate::engine::Overflow;
pub use crate::frontend::function::{Contract, Relation, Subject};
#[cfg(feature = "proptest")]
pub use crate::input::domain::strategy;
pub use crate::input::{Draws, Skip};
pub use crate::steps::{
    Operand, Place, Step, additive, compositional, drawn, drawn_from, equivalent, exclusive, first,
    heuristic, inclusive, invertive, multiplicative, noise, permutative, place, reversed, second,
    statistical, swap, third, transform, whole,
};

/// The traits that say what each step accepts. Name them in signatures, but do not implement them.
///
/// They stand apart so that `use morphcheck::relations::*` adds no methods to the standard types.
pub mod bounds {
    pub use crate::input::domain::Domain;
    pub use crate::input::{Arithmetic, Number};
    pub use crate::steps::{Collection, Each, Elements, Growable, IntoOperand, Numbers, Resizable};
}
