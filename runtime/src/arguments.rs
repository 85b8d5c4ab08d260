//! What morphcheck passes for an argument whose type is only a trait, and what printed tests call.
//!
//! | For | It passes |
//! |---|---|
//! | `impl Read`, `BufRead`, `Seek` | a [`Reader`] |
//! | `impl io::Write`, `fmt::Write`, `Hasher` | a [`Writer`] |
//! | `impl Rng`, with the feature `rand` | a `SeededRng` |
//!
//! Each implements [`Input`](trait@crate::Input), so it can also be a field, an element or an operand.

#[cfg(feature = "rand")]
pub use crate::input::SeededRng;
#[doc(hidden)]
pub use crate::input::closures::pick;
#[cfg(feature = "serde")]
pub use crate::input::convert::serde::deserialized;
pub use crate::input::{Reader, Writer};
