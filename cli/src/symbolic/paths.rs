//! `solve --paths`: one test for each path through the user's own code.

use std::fs;
use std::path::{Path as FilePath, PathBuf};

use anyhow::Result;
use morphcheck::__private::cli::protocol::{PathEnd, TestInfo, TestKind};
use morphcheck_engine::{Branch, Line, Path};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::tapes::{Tape, ending};
use crate::terminal::plain;

/// How many branches the comment before a test shows.
const MAX_BRANCHES_SHOWN: usize = 24;

#[derive(Debug, Serialize)]
pub struct PathTest {
    pub branches: Vec<TakenBranch>,
    pub fails: bool,
    /// The test, with a comment that lists its branches.
    pub code: String,
}

#[derive(Debug, Serialize)]
pub struct TakenBranch {
    file: PathBuf,
    line: u32,
    /// The line at which execution continued.
    to: u32,
}

/// A path's tape and branches, and whether it fails.
type ListedPath = (Tape, Vec<Branch>, bool);

pub(super) struct Listing<'a> {
    root: &'a FilePath,
    test: &'a TestInfo,
    source_files: FxHashMap<PathBuf, Vec<String>>,
    /// The paths listed so far. Paths that differ only inside other crates, or in calls without a branch, count as one.
    known: FxHashSet<(Vec<Branch>, bool)>,
    paths: Vec<ListedPath>,
}

impl<'a> Listing<'a> {
    pub(super) fn new(root: &'a FilePath, test: &'a TestInfo) -> Self {
        Self {
            root,
            test,
            source_files: FxHashMap::default(),
            known: FxHashSet::default(),
            paths: Vec::new(),
        }
    }

    fn text(&mut self, line: &Line) -> &str {
        let read = || {
            fs::read_to_string(self.root.join(&line.file)).unwrap_or_default().lines().map(plain).collect()
        };
        self.source_files
            .entry(line.file.clone())
            .or_insert_with(read)
            .get(line.number as usize - 1)
            .map_or("", |text| text.trim())
    }

    /// Whether the user wrote the branch. One that the compiler adds is located at the end of a block, and one that a
    /// macro adds is located at the macro's attribute.
    fn is_written_by_user(&mut self, branch: &Branch) -> bool {
        let text = self.text(&branch.from);
        !text.starts_with("#[") && !text.trim_matches(['}', ')', ';', ',']).is_empty()
    }

    pub(super) fn add(&mut self, path: &Path) {
        let fails = match ending(path) {
            _ if path.branches.is_empty() => return,
            Some(PathEnd::Held) => false,
            Some(PathEnd::Failed | PathEnd::SmallOverflow) => true,
            _ => return,
        };
        // A function is called again for each `ensures`.
        let calls =
            &path.branches[..if self.test.kind == TestKind::Explore { path.branches.len() } else { 1 }];
        let branches: Vec<Branch> =
            calls.iter().flatten().filter(|branch| self.is_written_by_user(branch)).cloned().collect();
        if self.known.insert((branches.clone(), fails)) {
            self.paths.push((path.tape.clone(), branches, fails));
        }
    }

    /// One test for each listed path. `write` returns the statements of the test for each tape.
    pub(super) fn tests(mut self, write: impl Fn(&[Tape]) -> Result<Vec<String>>) -> Result<Vec<PathTest>> {
        let mut paths = std::mem::take(&mut self.paths);
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        paths.sort_by(|a, b| (a.1.len(), &a.1).cmp(&(b.1.len(), &b.1)));
        let bodies = write(&paths.iter().map(|(tape, ..)| tape.clone()).collect::<Vec<_>>())?;
        let name = self.test.subject.replace("::", "_").to_lowercase();
        let test = |(number, ((_, branches, fails), body)): (usize, (ListedPath, String))| {
            let mut comments: Vec<String> =
                branches.iter().take(MAX_BRANCHES_SHOWN).map(|branch| self.describe(branch)).collect();
            comments.extend(
                (branches.len() > MAX_BRANCHES_SHOWN)
                    .then(|| format!("and {} more", branches.len() - MAX_BRANCHES_SHOWN)),
            );
            comments.extend(branches.is_empty().then(|| "No branch.".to_owned()));
            comments.extend(fails.then(|| "This path fails.".to_owned()));
            let code = format!(
                "// {}\n#[test]\nfn {name}_path_{number}() {{\n    {body}\n}}",
                comments.join("\n// ")
            );
            let taken =
                |Branch { from, to, .. }| TakenBranch { file: from.file, line: from.number, to: to.number };
            PathTest { branches: branches.into_iter().map(taken).collect(), fails, code }
        };
        Ok((1..).zip(paths.into_iter().zip(bodies)).map(test).collect())
    }

    fn describe(&mut self, Branch { from, to, holds, .. }: &Branch) -> String {
        let to = match holds {
            _ if to != from => format!("  -> line {}", to.number),
            Some(holds) => format!("  -> {holds} at column {}", from.column),
            None => String::new(),
        };
        format!("{}  {}{to}", plain(&from.to_string()), self.text(from))
    }
}
