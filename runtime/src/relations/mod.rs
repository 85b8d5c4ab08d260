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

pub use elements::{compositional, exclusive, inclusive, noise, permutative, reversed};
pub use numeric::{additive, heuristic, invertive, multiplicative, statistical};
pub use operand::{Operand, drawn, drawn_from};
pub use place::{Place, first, place, second, third, whole};
pub use step::{Skip, Step, equivalent, swap, transform};
pub use subject::{Contract, Relation, Subject};

#[cfg(feature = "proptest")]
pub use crate::domain::strategy;
pub use crate::generate::Draws;
pub use crate::run::Overflow;

/// The traits that say what each step accepts. Name them in signatures, but do not implement them.
///
/// They stand apart so that `use morphcheck::relations::*` adds no methods to the standard types.
pub mod bounds {
    pub use super::collection::{Collection, Each, Resizable};
    pub use super::elements::{Elements, Growable};
    pub use super::numeric::Numbers;
    pub use super::operand::IntoOperand;
    pub use crate::domain::Domain;
    pub use crate::input::Number;
}

pub(crate) use bounds::{Collection, Each, Elements, Growable, IntoOperand, Numbers, Resizable};
