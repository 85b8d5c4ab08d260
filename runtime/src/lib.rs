//! Metamorphic and property testing: one line on a function finds bugs that have no oracle.
//!
//! A *metamorphic relation* says how a function's output must change when its input changes. You need not know
//! the right answer for any input.
//!
//! ```
//! use morphcheck::metamorphic;
//!
//! #[metamorphic(requires(!xs.is_empty()), permutative(xs))]
//! fn find_min(xs: &[i32]) -> i32 {
//!     let mut min = xs[0];
//!     for i in 1..xs.len() - 1 {
//!         min = min.min(xs[i]);
//!     }
//!     min
//! }
//! # fn main() {}
//! ```
//!
//! `cargo test` then says:
//!
//! ```text
//! relation `permutative(xs)` does not hold for `find_min` (src/lib.rs:4)
//!
//!   source      find_min(&[0, 1])  = 0
//!   follow-up   find_min(&[1, 0])  = 1
//!   expected    the same output
//! ```
//!
//! - [`metamorphic`] lists every clause.
//! - [`sequences`](macro@sequences) calls the methods of a type in random sequences.
//! - [`Input`](macro@Input) makes your own types drawable.
//! - [`close`] compares floats in your own conditions.
//! - In debug builds the same line checks real calls too; see [`set_violation_handler`] and [`runtime_stats`].
//! - [`relations`] has the same steps as plain functions.

// Much that is `pub` is only for generated code. The modules that hold it allow `missing_docs`.
#![allow(clippy::missing_errors_doc, clippy::missing_panics_doc)]

// Each layer imports only those before it in this order, which `tests/layers.rs` enforces:
// support, value, draw, input, steps, engine, report, frontend, tools.
#[allow(missing_docs)]
mod draw;
#[allow(missing_docs)]
mod engine;
mod frontend;
mod input;
mod report;
mod steps;
mod support;
#[allow(missing_docs)]
mod tools;
#[allow(missing_docs)]
mod value;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;
pub mod arguments;
pub mod relations;

pub use engine::{Overflow, close};
pub use frontend::real::{RuntimeStats, Unchecked, runtime_stats, set_violation_handler};
pub use frontend::{Files, files};
pub use input::Input;
pub use report::{Failure, FailureKind, Report};
pub use support::block_on;

#[doc = include_str!("metamorphic.md")]
pub use morphcheck_macros::metamorphic;

#[doc = include_str!("sequences.md")]
pub use morphcheck_macros::sequences;

/// Makes a struct or enum an [`Input`](trait@Input). It must also be `Clone` and `Debug`.
///
/// ```
/// #[derive(Clone, Debug, morphcheck::Input)]
/// #[input(requires(self.start <= self.end))]
/// struct Booking {
///     #[input(fixed)]
///     id: u64,
///     #[input(in 0..24)]
///     start: u8,
///     #[input(in 0..24)]
///     end: u8,
/// }
/// ```
///
/// | Attribute | On | Meaning |
/// |---|---|---|
/// | `in DOMAIN` | a field | Its values: a range, a regex or a proptest strategy. |
/// | `fixed` | a field | Steps on the whole value leave its numbers alone. |
/// | `from = \|a: A, b: B\| expr` | either | Makes it from drawn values. The closure may return an `Option` or a `Result`. |
/// | `into = \|x: &Self\| (a, b)` | the type | The way back from `from`, for numeric steps and real calls. |
/// | `requires(cond)` | the type | Its legal values. May be repeated. |
/// | `crate = path` | the type | Where morphcheck is, if it is renamed or re-exported. |
///
/// Drawing, steps and shrinking all respect these. With `from`, every value comes from your constructor:
///
/// ```
/// #[derive(Clone, Debug, morphcheck::Input)]
/// #[input(from = |percent: u8| Share::new(percent))]
/// struct Share(u8);
///
/// impl Share {
///     fn new(percent: u8) -> Option<Self> {
///         (percent <= 100).then_some(Self(percent))
///     }
/// }
/// # fn main() {}
/// ```
pub use morphcheck_macros::Input;
