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

pub(crate) mod collection;
pub(crate) mod elements;
mod numeric;
mod operand;
pub(crate) mod place;
mod step;
mod subject;

pub use collection::{Collection, Each, Resizable};
pub use elements::{Elements, Growable, compositional, exclusive, inclusive, noise, permutative, reversed};
pub use numeric::{Numbers, additive, heuristic, invertive, multiplicative, statistical};
pub use operand::{IntoOperand, Operand, drawn, drawn_from};
pub use place::{Place, first, place, second, third, whole};
pub use step::{Skip, Step, equivalent, swap, transform};
pub use subject::{Contract, Relation, Subject};

pub use crate::domain::Domain;
#[cfg(feature = "proptest")]
pub use crate::domain::strategy;
pub use crate::generate::Draws;
pub use crate::input::Number;
