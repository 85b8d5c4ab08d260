//! The steps that turn a source input into a follow-up, with the places that they change and their operands.
//!
//! The macro expands to calls of these functions, and users reach them through [`crate::relations`].

mod collection;
mod elements;
mod foreign;
mod numeric;
mod operand;
mod place;
mod step;
#[cfg(test)]
mod tests;

pub use collection::{Collection, Each, Resizable};
pub use elements::{
    Elements, Growable, compositional, exclusive, exclusive_of, inclusive, is_aligned, noise, permutative,
    reversed,
};
pub use numeric::{Numbers, additive, heuristic, invertive, multiplicative, statistical};
pub use operand::{IntoOperand, Operand, drawn, drawn_from};
pub use place::{Place, first, place, second, third, visiting, whole};
pub use step::{Step, equivalent, swap, transform};
