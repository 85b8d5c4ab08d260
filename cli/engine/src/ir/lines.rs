//! Resolves debug locations to source lines.

use std::path::{Path, PathBuf};

use super::Module;
use super::cursor::{Cursor, unescaped};

/// A line of a source file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Line {
    /// The file's path, relative to [`Setup::sources`](crate::Setup::sources).
    pub file: PathBuf,
    /// The line number, starting at 1.
    pub number: u32,
    /// The column, starting at 1, or 0 if it is unknown.
    pub column: u32,
}

impl std::fmt::Display for Line {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.number)
    }
}

/// Finds the value of the field `name` in a metadata node. This is a text search, so an unusual string could match
/// by mistake.
fn field<'t>(node: &'t str, name: &str) -> Option<Cursor<'t>> {
    node.rsplit_once(name).map(|(_, rest)| Cursor::new(rest))
}

impl<'t> Module<'t> {
    fn node(&self, number: u64) -> Option<&'t str> {
        let index = || {
            let mut nodes = Vec::new();
            let start = memchr::memmem::find(self.text.as_bytes(), b"\n!").unwrap_or(self.text.len());
            for (number, node) in
                self.text[start..].lines().filter_map(|line| line.strip_prefix('!')?.split_once(" = "))
            {
                if let Ok(number) = number.parse::<usize>() {
                    nodes.resize(nodes.len().max(number + 1), 0..0);
                    let start = node.as_ptr().addr() - self.text.as_ptr().addr();
                    nodes[number] = start..start + node.len();
                }
            }
            nodes
        };
        self.text.get(self.metadata.get_or_init(index).get(number as usize)?.clone())
    }

    /// The innermost line of `location` that is inside `folder`. A location in inlined code has several lines.
    pub(crate) fn line(&self, location: u32, folder: &Path) -> Option<Line> {
        let linked = |node: &str, name: &str| self.node(field(node, name)?.number().ok()?);
        let own = |location: &str| {
            let file = linked(linked(location, "scope: !")?, "file: !")?;
            let text =
                |name| Some(String::from_utf8_lossy(&unescaped(field(file, name)?.name())).into_owned());
            let path = Path::new(&text("directory: ")?).join(text("filename: ")?);
            let number = field(location, "line: ")?.number().ok().filter(|&number| number > 0)? as u32;
            let column =
                field(location, "column: ").and_then(|mut column| column.number().ok()).unwrap_or(0) as u32;
            Some(Line { file: path.strip_prefix(folder).ok()?.to_owned(), number, column })
        };
        let first = self.node(location.into()).filter(|_| location != 0);
        std::iter::successors(first, |location| linked(location, "inlinedAt: !")).find_map(own)
    }
}
