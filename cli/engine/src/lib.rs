//! The engine of `cargo morphcheck solve` and `prove`: a concolic interpreter of a test binary's LLVM IR.
//!
//! This crate is not a public API, and may change in any release.
//!
//! `ir` parses the program, and `machine` runs one path of it. Each `value`, in a register or in `memory`, has concrete
//! bits and may have a symbolic expression from `terms`. `solve` finds inputs for other paths, and `explore` picks the
//! next one.
//!
//! These words are used throughout:
//! - A *tape* is the list of numbers that a run reads as its inputs.
//! - A *fork* is a branch that a run did not take, and that another run could.
//! - A *gap* is a reason why the explored paths do not cover every input, and so are not a proof.
//! - A run is *stuck* when it reaches something that the interpreter cannot execute.

mod explore;
mod ir;
mod machine;
mod memory;
mod solve;
mod terms;
mod value;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Instant;

pub use explore::{Exploration, Limit, Path};
pub use ir::{Line, Module};

/// The largest supported [`Setup::memory`]. More would allow more terms than the 28-bit term number in a byte's tag can
/// address.
pub const MAX_MEMORY: u64 = 16 << 30;

/// The configuration of a search.
#[derive(Clone, Debug)]
pub struct Setup {
    /// Numeric settings, which the program reads by index.
    pub settings: Vec<u64>,
    /// The program's environment variables.
    pub variables: Vec<(OsString, OsString)>,
    /// The folder of the user's sources.
    pub sources: PathBuf,
    /// Whether to fill [`Path::branches`].
    pub lists_branches: bool,
    /// The command line of an SMT-LIB solver to use instead of the embedded one.
    pub solver: Option<Vec<String>>,
    /// When to stop.
    pub deadline: Instant,
    /// Roughly how many bytes the terms and pending forks may use. A run's heap and a SAT circuit may each use half as
    /// many.
    pub memory: usize,
}

/// A branch that a path took.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Branch {
    /// The line of the branch instruction.
    pub from: Line,
    /// The next different line that runs after the branch, or `from` if that line is not certain.
    pub to: Line,
    /// Distinguishes branches that have the same `from` and `to`.
    pub edge: u32,
    /// The value of the condition, or `None` for a `switch`.
    pub holds: Option<bool>,
}
