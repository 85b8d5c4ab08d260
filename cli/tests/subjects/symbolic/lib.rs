//! The subjects for the tests of `solve` and `prove`. They share one crate, because each crate is slow to link.

pub mod enumerated;
pub mod excuses;
pub mod functions;
pub mod interpreted;
pub mod limits;
pub mod types;
