//! The text of a model. Each line stands alone, so lines may be deleted, added and reordered.
//!
//! ```text
//! format 1
//! tested: new, pop, push
//! always: self.count == self.items.len()
//! before push: 1 <= x <= 40
//! after pop -> Some: self.count == old(self.count) - 1
//! ```

use std::fmt;

use super::Formula;
use crate::report::storage::{self, Refusal};
use crate::support::CollectVec;
use crate::value::ValueReader;

/// The version of the file format.
pub const FORMAT: u64 = 1;

/// Where a property applies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Section {
    /// To every object, after every call.
    Always,
    /// To every object, before every call.
    Seen,
    /// Before a call of this method.
    Before(String),
    /// After a call of this method; if a variant or `bool` is given, only when the call returned that.
    After(String, Option<String>),
}

/// What a line says.
#[derive(Clone, Debug, PartialEq)]
pub enum ModelLine {
    /// Nothing, or a comment.
    Blank,
    Format,
    /// The methods that the tests call.
    Tested(Vec<String>),
    Rule(Section, Formula),
    /// A mark for each learned property, from which `learn` can tell what a person has deleted or added.
    Learned(Vec<String>),
    /// A line that cannot be read, and why.
    Unreadable(String),
}

impl Section {
    #[inline]
    pub fn method(&self) -> Option<&str> {
        match self {
            Self::Before(name) | Self::After(name, _) => Some(name),
            Self::Always | Self::Seen => None,
        }
    }

    #[inline]
    pub(super) fn is_before(&self, method: &str) -> bool {
        matches!(self, Self::Before(name) if name == method)
    }
}

impl fmt::Display for Section {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Always => f.write_str("always"),
            Self::Seen => f.write_str("seen"),
            Self::Before(method) => write!(f, "before {method}"),
            Self::After(method, None) => write!(f, "after {method}"),
            Self::After(method, Some(outcome)) => write!(f, "after {method} -> {outcome}"),
        }
    }
}

#[inline]
fn parse(line: &str) -> Result<ModelLine, String> {
    const HEADS: &str = "expected `always:`, `seen:`, `before METHOD:`, `after METHOD:` or `tested:`";
    let (head, rest) = line.split_once(':').ok_or(HEADS)?;
    let words = || rest.split([',', ' ']).filter(|word| !word.is_empty()).map(str::to_owned).collect_vec();
    let mut head = ValueReader::new(head);
    let section = match head.name().unwrap_or("") {
        "tested" => return Ok(ModelLine::Tested(words())),
        "learned" => return Ok(ModelLine::Learned(words())),
        "always" => Section::Always,
        "seen" => Section::Seen,
        "before" => Section::Before(head.name()?.to_owned()),
        "after" => Section::After(
            head.name()?.to_owned(),
            head.eat("->").then(|| head.name().map(str::to_owned)).transpose()?,
        ),
        _ => return Err(HEADS.to_owned()),
    };
    if !head.is_done() {
        return Err(head.unexpected("`:`"));
    }
    Ok(ModelLine::Rule(section, Formula::parse(rest)?))
}

/// The text and the meaning of each line. It is an error if the file is too new, or not UTF-8.
#[inline]
pub fn read_lines(file: &[u8]) -> Result<Vec<(String, ModelLine)>, Refusal> {
    storage::refuse_utf16(file)?;
    let read = |(number, line)| {
        let text = str::from_utf8(storage::content(line))
            .map_err(|_| (number, "the line is not UTF-8".to_owned()))?;
        let parsed = match storage::is_format(text, FORMAT).map_err(|why| (number, why))? {
            true => ModelLine::Format,
            false if text.is_empty() || text.starts_with('#') => ModelLine::Blank,
            false => storage::refuse_conflict(text)
                .and_then(|()| parse(text))
                .unwrap_or_else(ModelLine::Unreadable),
        };
        Ok((text.to_owned(), parsed))
    };
    (1..).zip(storage::lines(file)).map(read).collect()
}
