//! What `cargo morphcheck auto` and the workers of its harness tell each other.
//!
//! A worker is started with the path of a file that holds a [`Mission`], and a [`Shift`]. It prints [`News`], each on a
//! line that has a [`MARK`]. The subcommand copies what other workers need to a journal, which they all read.

use std::path::PathBuf;

/// Precedes a worker's news, as the code under test may print too.
pub const MARK: &str = "\u{1}morphcheck ";

/// How many objects one call can give.
pub const MAX_PRODUCTS: usize = 8;

/// How an object is passed to a call, or how a call gives one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, crate::Input)]
#[input(crate = crate)]
pub enum Hold {
    Owned,
    /// `&mut T`
    Unique,
    /// `&T`
    Shared,
    /// `&'static T`
    Forever,
}

impl Hold {
    /// Whether an object that is held so can be passed as `wanted`.
    pub fn allows(self, wanted: Self) -> bool {
        self == wanted || wanted == Self::Shared || (self, wanted) == (Self::Owned, Self::Unique)
    }
}

/// An argument that earlier calls must have made.
#[derive(Clone, Copy, Debug, crate::Input)]
#[input(crate = crate)]
pub struct ObjectUse {
    /// The number of its type.
    pub kind: usize,
    pub hold: Hold,
    /// Whether its type has a lifetime, so that the call may leave it borrowing from other arguments.
    pub can_borrow: bool,
    /// Whether the reference to it has a named lifetime, so that another argument may keep it.
    pub may_be_kept: bool,
}

/// An object that a call may give.
#[derive(Clone, Copy, Debug, crate::Input)]
#[input(crate = crate)]
pub struct Product {
    pub kind: usize,
    pub hold: Hold,
    /// Whether it may borrow from the call's arguments.
    pub can_borrow: bool,
}

/// One generated function of the harness.
#[derive(Clone, Debug, Default, crate::Input)]
#[input(crate = crate)]
pub struct CallShape {
    pub objects: Vec<ObjectUse>,
    /// The number of each drawn argument's type.
    pub values: Vec<usize>,
    pub products: Vec<Product>,
    /// The same for the calls that differ only in their types, such as the impls of one operator.
    pub family: usize,
    /// How many laws it checks.
    pub laws: usize,
    /// Whether it may make an object that is not valid.
    pub is_trusting: bool,
    /// Where its function is, for the literals nearby.
    pub file: String,
    pub line: u32,
}

/// What all workers are told.
#[derive(Clone, Debug, crate::Input)]
#[input(crate = crate)]
pub struct Mission {
    pub calls: Vec<CallShape>,
    pub kinds: usize,
    /// The folder of the crate under test.
    pub package: PathBuf,
    pub journal: PathBuf,
    /// Whether the build traces coverage.
    pub is_guided: bool,
    pub is_sandboxed: bool,
}

/// What one worker is told.
#[derive(Clone, Debug, crate::Input)]
#[input(crate = crate)]
pub struct Shift {
    /// It differs for each worker, and so also names it.
    pub seed: u64,
    /// How long the search has run, and how long it is to go on.
    pub spent_millis: u64,
    pub left_millis: u64,
    /// Ends the shift after this many cases, unless it is 0.
    pub cases: u64,
    /// The file that holds the [`Death`] of the worker before, which this one is to describe.
    pub death: Option<PathBuf>,
    /// Whether it may try simpler forms of that case, and so die too.
    pub may_shrink: bool,
}

/// A call that did not return.
#[derive(Clone, Debug, crate::Input)]
#[input(crate = crate)]
pub struct Death {
    pub case: String,
    /// How many calls of the case had begun.
    pub calls: u64,
    pub mishap: Mishap,
    /// Whether the case was a simpler form of an earlier death.
    pub was_shrinking: bool,
}

/// How a sequence went wrong.
#[derive(Clone, Debug, PartialEq, crate::Input)]
#[input(crate = crate)]
pub enum Mishap {
    Panic(CallPanic),
    /// The number of the law, among those of the last call.
    Law(usize),
    Hang,
    OutOfMemory,
    /// It called `exit`.
    Exit,
    /// The text says how the process ended.
    Crash {
        how: String,
        is_bad_access: bool,
    },
}

#[derive(Clone, Debug, PartialEq, crate::Input)]
#[input(crate = crate)]
pub struct CallPanic {
    pub message: String,
    /// `file:line:column`
    pub location: String,
    pub is_overflow: bool,
}

/// A call as it was made. Objects are numbered in the order in which they were made.
#[derive(Clone, Debug, Default, crate::Input)]
#[input(crate = crate)]
pub struct MadeCall {
    pub call: usize,
    /// The objects with a destructor that had to be dropped first, as they borrowed from an argument.
    pub dropped: Vec<usize>,
    pub objects: Vec<usize>,
    /// Each drawn argument as Rust.
    pub values: Vec<String>,
    /// Whether one of those holds a large number.
    pub is_large: bool,
    /// For each object that it gave: which of its products that is, and the object's number.
    pub products: Vec<(usize, usize)>,
}

/// A sequence whose last call goes wrong.
#[derive(Clone, Debug, crate::Input)]
#[input(crate = crate)]
pub struct Witness {
    pub calls: Vec<MadeCall>,
    pub mishap: Mishap,
    /// Whether it needs each of its calls.
    pub is_shrunk: bool,
}

#[derive(Clone, Debug, crate::Input)]
#[input(crate = crate)]
pub enum News {
    /// Since the last such news: the cases, and each call that was made with how often it passed and failed.
    Progress(u64, Vec<(usize, u64, u64)>),
    Found(Witness),
    Died(Death),
    /// The rest is for the journal. The worker with this seed keeps this case.
    Kept(u64, String),
    /// The worker with this seed has shrunk a failure with this key to this many calls.
    Shrunk(u64, u64, usize),
    /// These calls have cost a worker its life. The flag says that their large numbers did.
    Deadly(Vec<usize>, bool),
    /// The sandbox refused something that this call tried.
    Refused(usize),
}

impl News {
    pub(super) fn send(&self) {
        println!("\n{MARK}{}", crate::report::protocol::to_text(self));
    }
}
