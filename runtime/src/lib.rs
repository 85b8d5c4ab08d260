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
//! The loop skips the last element, and no test had to know the minimum of any list.
//!
//! # Where next
//!
//! | To | See |
//! |---|---|
//! | test a function | [`metamorphic`], which has an example of each clause |
//! | test a type whose methods change it | [`sequences`](macro@sequences) |
//! | use your own types as arguments | [`derive(Input)`](macro@Input) |
//! | test a closure, or another crate's function | [`relations`] |
//! | compare floats in your own conditions | [`close`] |
//! | see or handle the checks of real calls in debug builds | [`runtime_stats`], [`set_violation_handler`] |
//!
//! To test a whole library without writing anything, install `cargo-morphcheck` and run `cargo morphcheck auto`.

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

#[doc = include_str!("derive.md")]
pub use morphcheck_macros::Input;
