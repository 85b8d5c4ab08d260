//! Saving failing inputs, and replaying them first.

mod file;

use std::path::{Path, PathBuf};
use std::{fmt, io};

use file::{Contents, Entry};

use super::storage;
use crate::engine::Argument;
use crate::support::CollectVec;
use crate::value::Case;

/// The regression file of one function.
#[derive(Clone)]
pub(crate) struct Regressions {
    path: PathBuf,
    /// The path from the package's root, as messages show it.
    shown: String,
    /// The names of the arguments in the file.
    names: Vec<String>,
    test: String,
    may_save: bool,
}

/// An entry whose arguments have the same names as the function's. Their types may still differ.
pub(crate) struct Saved {
    pub(crate) line: usize,
    pub(crate) case: Case,
}

/// Where a failing input is kept.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "_tools", derive(crate::Input), input(crate = crate))]
pub enum Persistence {
    /// There is nothing to save, or saving is off.
    #[default]
    Nowhere,
    /// Saving failed, as the text says.
    Refused(String),
    /// In this file. If this test added the line, it may replace it by a smaller one.
    Saved { file: String, added: Option<String> },
    /// On this line of this file, since an earlier run.
    Replayed { file: String, line: usize },
}

impl fmt::Display for Persistence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nowhere => Ok(()),
            Self::Refused(text) => f.write_str(text),
            Self::Saved { file, .. } => write!(f, "saved in {file}"),
            Self::Replayed { file, line } => write!(f, "replayed from {file}:{line}"),
        }
    }
}

fn skipped_line_warning(file: &str, line: usize, problem: &str) -> String {
    format!("{file}:{line}: {problem}; the line is kept, but not replayed")
}

impl Regressions {
    /// `shown` is the file's path from the package's `root`. Operands in the file are replayed only if they belong to `test`.
    pub(crate) fn new(
        root: &Path,
        shown: String,
        arguments: &[Argument],
        test: &str,
        may_save: bool,
    ) -> Self {
        let only_in_patterns = |c: char| c.is_ascii_punctuation() && c != '_' || c == ' ';
        let names = arguments.iter().zip(1..).map(|(Argument { name, .. }, number)| {
            if name.contains(only_in_patterns) { format!("_{number}") } else { (*name).to_owned() }
        });
        let (path, test) = (root.join(&shown), test.replace("r#", ""));
        Self { path, shown, names: names.collect_vec(), test, may_save }
    }

    /// A warning about a line that stays in the file.
    pub(crate) fn problem(&self, line: usize, problem: &str) -> String {
        skipped_line_warning(&self.shown, line, problem)
    }

    /// The entries, and a warning for whatever cannot be replayed.
    pub(crate) fn load(&self) -> (Vec<Saved>, Vec<String>) {
        self.load_from(&self.path, &self.shown)
    }

    /// Like [`Self::load`], for another file with entries of this function.
    pub(crate) fn load_from(&self, path: &Path, shown: &str) -> (Vec<Saved>, Vec<String>) {
        let refused = |problem| (Vec::new(), vec![format!("{problem}; nothing in it is replayed")]);
        let Contents { entries, mut problems, .. } = match storage::read(path).map(|old| file::parse(&old)) {
            Ok(Ok(contents)) => contents,
            Ok(Err((line, why))) => return refused(format!("{shown}:{line}: {why}")),
            Err(error) => return refused(format!("{shown}: {error}")),
        };
        let (mut saved, names) = (Vec::new(), self.names.join("`, `"));
        for (line, Entry { arguments: named, test, operands }) in entries {
            let value = |name: &String| Some(named.iter().find(|(known, _)| known == name)?.1.clone());
            match self.names.iter().map(value).collect::<Option<Vec<_>>>() {
                Some(arguments) if arguments.len() == named.len() => {
                    let operands = if test == self.test { operands } else { Vec::new() };
                    saved.push(Saved { line, case: Case { arguments, operands } });
                }
                _ => problems.push((line, format!("the function's arguments are now `{names}`"))),
            }
        }
        (
            saved,
            problems.iter().map(|(line, problem)| skipped_line_warning(shown, *line, problem)).collect_vec(),
        )
    }

    fn line_of(&self, case: &Case) -> Option<String> {
        let arguments = self.names.iter().cloned().zip(case.arguments.iter().cloned()).collect_vec();
        let entry = Entry { arguments, test: self.test.clone(), operands: case.operands.clone() };
        entry.to_line().filter(|line| !line.is_empty())
    }

    /// The text of a file with this one entry.
    #[cfg(feature = "_tools")]
    pub(crate) fn file_of(&self, case: &Case) -> Option<String> {
        Some(format!("format {}\n{}\n", file::FORMAT, self.line_of(case)?))
    }

    pub(crate) fn replayed_from(&self, line: usize) -> Persistence {
        Persistence::Replayed { file: self.shown.clone(), line }
    }

    /// Saves a case, in place of the larger one that is kept at `earlier`.
    pub(crate) fn save(&self, case: &Case, earlier: &Persistence) -> Persistence {
        let replacing = match earlier {
            Persistence::Replayed { .. } => return earlier.clone(),
            Persistence::Saved { added, .. } => added.as_deref(),
            _ => None,
        };
        if !self.may_save || self.names.is_empty() || case.arguments.len() != self.names.len() {
            return Persistence::Nowhere;
        }
        let Some(line) = self.line_of(case) else {
            let text =
                "not saved: a value does not implement `Input`, and its strategy could not make it again";
            return Persistence::Refused(text.to_owned());
        };
        let refused = |(line, why)| io::Error::other(format!("line {line}: {why}"));
        match storage::update(&self.path, &|old| file::changed(old, &line, replacing).map_err(refused)) {
            Ok(is_new) => {
                let added = (is_new || replacing == Some(&line)).then_some(line);
                Persistence::Saved { file: self.shown.clone(), added }
            }
            Err(error) => Persistence::Refused(format!("not saved in {}: {error}", self.shown)),
        }
    }
}
