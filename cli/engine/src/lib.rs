//! The engine of `cargo morphcheck solve` and `prove`: a concolic interpreter of a test binary's LLVM IR.
//!
//! It is no public interface, and may change in any release.
//!
//! `ir` reads the program. The `machine` runs one path of it, in a `memory` whose `value`s carry `terms`. `solve` finds
//! inputs for other paths, and `explore` goes through them all.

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

/// The most memory that can be used. More would take more terms than a byte's mark can name.
pub const MOST_MEMORY: u64 = 16 << 30;

/// What a search is given.
#[derive(Clone, Debug)]
pub struct Setup {
    /// The numbers that the program may ask for.
    pub settings: Vec<u64>,
    /// Its environment.
    pub variables: Vec<(OsString, OsString)>,
    /// The folder of the user's sources.
    pub sources: PathBuf,
    /// Whether each path is to say which branches it took.
    pub lists_branches: bool,
    /// The command of an SMT-LIB solver, in place of the embedded one.
    pub solver: Option<Vec<String>>,
    /// When to stop.
    pub deadline: Instant,
    /// About how many bytes the terms and the open ways may take. A path's heap and a circuit may each take half as many.
    pub memory: usize,
}

/// A branch that a path took.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Branch {
    /// Where it is.
    pub from: Line,
    /// The next other line that it leads to, or its own if that is not certain.
    pub to: Line,
    /// Tells apart the ways that lead from one line to one other.
    pub edge: u32,
    /// Whether its condition was true, if it has only two ways.
    pub holds: Option<bool>,
}
