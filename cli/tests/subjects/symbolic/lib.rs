//! What the tests of `solve` and `prove` examine. It is one crate, as each takes long to link.

pub mod enumerated;
pub mod functions;
pub mod interpreted;
pub mod limits;
pub mod types;
