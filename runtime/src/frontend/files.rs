//! Data files as examples.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::report::storage;
use crate::support::{CollectVec, sort_by};

/// A larger file is refused, as each char of an example takes many bytes while it is changed and shrunk.
const MAX_BYTES: u64 = 4_000_000;

/// The content of each file that matches a pattern, in the order of their paths.
///
/// It is meant for `examples`, where an argument of bytes gets the files as they are, and any other gets them as text:
///
/// ```no_run
/// #[morphcheck::metamorphic(examples(csv = morphcheck::files("tests/data/*.csv")), ensures(out <= csv.len()))]
/// fn rows(csv: &str) -> usize {
///     csv.lines().count()
/// }
/// # fn main() {}
/// ```
///
/// A relative pattern starts at the package's root. `*` matches any part of a name and `?` one char, except for a dot at
/// its start. `**` matches any number of folders.
///
/// # Panics
/// If no file matches. The iterator panics at a file that cannot be read, is over 4 MB, or is not UTF-8.
#[must_use]
pub fn files(pattern: impl AsRef<Path>) -> Files {
    let (pattern, root) = (pattern.as_ref(), storage::package(None));
    let mut paths = Vec::new();
    find(&root, &pattern.components().collect_vec(), &mut paths);
    assert!(!paths.is_empty(), "no file matches `{}`, from {}", pattern.display(), root.display());
    sort_by(&mut paths, &Ord::cmp);
    paths.dedup();
    Files(paths.into_iter())
}

/// The iterator that [`files`] returns.
#[derive(Clone, Debug)]
pub struct Files(std::vec::IntoIter<PathBuf>);

impl Files {
    /// The same files as bytes, which need not be UTF-8.
    #[inline]
    pub fn bytes(self) -> impl Iterator<Item = Vec<u8>> {
        self.0.map(|path| read(&path, fs::read))
    }
}

impl Iterator for Files {
    type Item = String;

    #[inline]
    fn next(&mut self) -> Option<String> {
        Some(read(&self.0.next()?, fs::read_to_string))
    }
}

fn read<'a, T>(path: &'a Path, read: fn(&'a Path) -> std::io::Result<T>) -> T {
    assert!(
        path.metadata().is_ok_and(|file| file.len() <= MAX_BYTES),
        "{} is larger than 4 MB",
        path.display()
    );
    read(path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
}

#[inline]
fn find(path: &Path, pattern: &[Component<'_>], found: &mut Vec<PathBuf>) {
    let [first, rest @ ..] = pattern else { return found.extend(path.is_file().then(|| path.to_owned())) };
    let wanted = first.as_os_str().to_string_lossy();
    if !matches!(first, Component::Normal(_)) || !wanted.contains(['*', '?']) {
        return find(&path.join(first), rest, found);
    }
    if wanted == "**" {
        find(path, rest, found);
    }
    for entry in fs::read_dir(path).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') && !wanted.starts_with('.') {
            continue;
        }
        // A link is not followed by `**`, as it may lead in a circle.
        if wanted == "**" && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            find(&entry.path(), pattern, found);
        } else if (wanted != "**" || rest.is_empty()) && matches(&wanted, &name) {
            find(&entry.path(), rest, found);
        }
    }
}

#[inline]
fn matches(pattern: &str, name: &str) -> bool {
    let name: Vec<char> = name.chars().collect_vec();
    // Whether the pattern so far matches each beginning of the name.
    let mut ends: Vec<bool> = (0..=name.len()).map(|length| length == 0).collect_vec();
    for wanted in pattern.chars() {
        ends = match wanted {
            '*' => (0..ends.len()).map(|length| ends[..=length].contains(&true)).collect_vec(),
            _ => [false]
                .into_iter()
                .chain(name.iter().zip(&ends).map(|(&c, &so_far)| so_far && [c, '?'].contains(&wanted)))
                .collect_vec(),
        };
    }
    ends[name.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[crate::metamorphic(crate = crate, pattern in "[ab*?]{0,6}", name in "[abé]{0,6}", ensures(out))]
    #[cfg(feature = "proptest")]
    fn a_pattern_matches_as_its_regex_does(pattern: &str, name: &str) -> bool {
        let regex = format!("^{}$", pattern.replace('?', ".").replace('*', ".*"));
        matches(pattern, name) == regex::Regex::new(&regex).unwrap().is_match(name)
    }

    #[test]
    fn files_are_found_at_any_depth_and_in_order() {
        let names =
            |pattern| files(pattern).0.map(|path| path.file_name().unwrap().to_owned()).collect::<Vec<_>>();
        assert_eq!(names("src/frontend/f?les.*"), ["files.rs"]);
        assert_eq!(names("**/literals/**"), ["mod.rs", "scan.rs"]);
        assert_eq!(files("Cargo.toml").next().unwrap(), include_str!("../../Cargo.toml"));
    }

    #[test]
    #[should_panic(expected = "no file matches `src/*.csv`")]
    fn no_match_is_an_error() {
        let _ = files("src/*.csv");
    }
}
