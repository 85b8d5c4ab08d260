//! The labels, orders and reports that `cargo morphcheck` and a test exchange. Both sides compile these same types.
//!
//! - The subcommand finds the generated tests of a binary by their labels: see [`TestInfo`].
//! - It runs one with an [`Order`] in the variable [`VARIABLE`].
//! - The test answers with its [`Report`], in the file that the order names.
//!
//! Orders and reports are the text of a `Value`, after the [`VERSION`]. Coverage and the solver's choices go through
//! linked functions instead, and recorded calls through files.

use std::path::PathBuf;

pub use super::json::{failure as failure_json, file_name as report_file_name, near_miss as near_miss_json};
pub use super::tried::percent;
pub use super::{Failure, FailureKind, NearMiss, Persistence, Report};
use crate::input::Input;
use crate::value::Value;

/// Raise it with any change to what is sent, here and in the macros' labels.
pub const VERSION: u32 = 1;
pub const VARIABLE: &str = "MORPHCHECK_ORDER";
/// The placeholder for [`SolveSettings::bound`] in the text of a proof's limits.
pub const BOUND: &str = "{bound}";

pub fn report_json(report: &Report) -> String {
    report.to_json()
}

pub fn to_text(message: &impl Input) -> String {
    format!("{VERSION} {}", message.encode())
}

/// It is an error if the other side is of another version.
pub fn parse<T: Input>(text: &str) -> Result<T, &'static str> {
    let body = text.split_once(' ').filter(|(version, _)| version.parse() == Ok(VERSION));
    body.and_then(|(_, body)| T::decode(&Value::parse(body)?))
        .ok_or("use the same release of morphcheck and `cargo morphcheck`")
}

/// What the subcommand asks of a test.
#[derive(Clone, Debug, PartialEq, crate::Input)]
#[input(crate = crate)]
pub struct Order {
    pub task: Task,
    /// The file for the report, if one is wanted.
    pub reply: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, crate::Input)]
#[input(crate = crate)]
pub enum Task {
    /// Run as in `cargo test`.
    Check,
    /// Run the whole budget, and tell the coverage recorder where each case begins and ends.
    RecordCoverage,
    /// For an ordinary test: write each call of a method with `#[sequences]` to a file in this folder.
    RecordCalls(PathBuf),
    /// Search under guidance, and go on after a failure.
    Fuzz,
    /// Search under guidance until the first failure.
    FuzzUntilFailure,
    /// Remove from the corpus what adds nothing.
    Prune,
    /// Replay a hang or crash in a worker process, so that it is shrunk.
    Isolate,
    /// Get to a line. The file has each block's distance from it, as a `u32` in this machine's byte order.
    Reach(PathBuf),
    /// Run the paths that the interpreter found. The file has one tape a line, as numbers between spaces.
    Replay(SolveSettings, PathBuf),
}

/// How far a guided search got.
#[derive(Clone, Copy, Debug, crate::Input)]
#[input(crate = crate)]
pub struct SearchCoverage {
    /// How many cases the search keeps, and how many blocks those cases run.
    pub corpus: u64,
    pub blocks: u64,
    /// For [`Task::Reach`]: the least distance to the line, and the block that has it.
    pub nearest: Option<(u32, u32)>,
}

/// What `solve` and `prove` ask of a test, both in the interpreter and when it replays their paths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, crate::Input)]
#[input(crate = crate)]
pub struct SolveSettings {
    /// The most elements, calls and levels. At least 1.
    pub bound: usize,
    /// Whether a learned model judges the calls.
    pub has_model: bool,
    pub goal: SolveGoal,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, crate::Input)]
#[input(crate = crate)]
pub enum SolveGoal {
    #[default]
    FindFailures,
    /// Also find out whether the cases check anything.
    CheckVacuity,
    /// Write the statements of a test for each case, as the notes of the report.
    WriteTests,
}

impl SolveSettings {
    /// The numbers that the interpreter hands to a test, which has no files or variables of its own there.
    pub fn to_numbers(self) -> [usize; 3] {
        [self.bound, self.has_model.into(), self.goal as usize]
    }

    pub(crate) fn from_numbers([bound, has_model, goal]: [usize; 3]) -> Self {
        let goal = [SolveGoal::FindFailures, SolveGoal::CheckVacuity, SolveGoal::WriteTests][goal];
        Self { bound, has_model: has_model == 1, goal }
    }
}

/// How a case ended in the interpreter. Only a native run can confirm a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathEnd {
    Held,
    /// The claim held, but the case checks nothing. Only [`SolveGoal::CheckVacuity`] looks for this.
    Vacuous,
    Discarded,
    Failed,
    /// The source overflows on small numbers.
    SmallOverflow,
    /// The source overflows on numbers so nearly large that only shrinking can tell whether that is excused.
    BorderlineOverflow,
    /// The source overflows on large numbers, which is excused.
    LargeOverflow,
    /// The case is discarded after a panic, which the user has not asked to leave out.
    ExcusedPanic,
}

impl PathEnd {
    /// `ALL[end as usize]` is `end`.
    pub const ALL: [Self; 8] = [
        Self::Held,
        Self::Vacuous,
        Self::Discarded,
        Self::Failed,
        Self::SmallOverflow,
        Self::BorderlineOverflow,
        Self::LargeOverflow,
        Self::ExcusedPanic,
    ];
}

/// What a generated test checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestKind {
    Relation,
    Contract,
    Discover,
    Explore,
    SameEffect,
}

/// A generated test, as its label describes it.
///
/// The macros give each test a label: a string in the binary that any build has, and that is found without running
/// anything. Its form is `\x01morphcheck test VERSION|kind|subject|path\x01`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestInfo {
    /// The test's name, as `cargo test` lists it.
    pub name: String,
    pub kind: TestKind,
    /// The function or type in snake case, and after a `::` the instance of a generic one.
    pub subject: String,
    /// The module of the function or type, unless that is the crate's root.
    pub module: Option<String>,
}

impl TestInfo {
    /// The generated tests in the bytes of a test binary.
    pub fn find_all(binary: &[u8]) -> Vec<Self> {
        let start = format!("morphcheck test {VERSION}|");
        let labels = binary.split(|&byte| byte == 1).filter_map(|part| part.strip_prefix(start.as_bytes()));
        labels.filter_map(|label| Self::parse(str::from_utf8(label).ok()?)).collect()
    }

    fn parse(label: &str) -> Option<Self> {
        let [kind, subject, path] = label.split('|').collect::<Vec<_>>()[..] else { return None };
        let kind = match kind {
            "relation" => TestKind::Relation,
            "contract" => TestKind::Contract,
            "discover" => TestKind::Discover,
            "explore" => TestKind::Explore,
            "same_effect" => TestKind::SameEffect,
            _ => return None,
        };
        let (_crate, name) = path.split_once("::")?;
        // The test lies in one generated module for each part of the subject.
        let depth = subject.split("::").count() + 1;
        let module = name.rsplitn(depth + 1, "::").nth(depth).map(str::to_owned);
        Some(Self { name: name.to_owned(), kind, subject: subject.to_owned(), module })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[crate::metamorphic(crate = crate, cases = 300, ensures(out == Ok(order.clone())))]
    fn an_order_is_read_back(order: &Order) -> Result<Order, &'static str> {
        parse(&to_text(order))
    }

    #[test]
    fn another_version_is_refused() {
        let newer = format!("{} Order {{ task: Check, reply: None }}", VERSION + 1);
        assert!(parse::<Order>(&newer).unwrap_err().contains("same release"));
    }

    #[test]
    fn this_binary_describes_its_generated_tests() {
        let tests = TestInfo::find_all(&std::fs::read(std::env::current_exe().unwrap()).unwrap());
        let own = tests.iter().find(|test| test.subject == "an_order_is_read_back").unwrap();
        assert_eq!(own.name, "report::protocol::tests::metamorphic_an_order_is_read_back::contract");
        assert_eq!((own.kind, own.module.as_deref()), (TestKind::Contract, Some("report::protocol::tests")));
    }
}
