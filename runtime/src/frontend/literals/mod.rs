//! Reading the literals of the package under test. Where its sources cannot be read, a test does without them.

mod scan;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use scan::Found;

use crate::engine::{Literal, Literals, Spec};
use crate::support::{CollectVec, lock, sort_by_key};

/// How much source code is read, and how many entries of folders are looked at.
const MAX_BYTES: u64 = 1 << 20;
const MAX_ENTRIES: usize = 4000;
/// How many texts a test gets, and how many numbers.
const MAX_LITERALS: usize = 3000;

/// The literals of the function's own file, the nearest first, and then those of the rest of the package.
pub(crate) fn of(spec: &Spec<'_>, package: &Path) -> Literals {
    // `file!()` is relative to the workspace, which is the package or a folder above it.
    let file = package.ancestors().map(|folder| folder.join(spec.file)).find(|file| file.is_file());
    let mut own: Vec<&Found> = file.map_or(&[][..], |file| once(&file, read_file)).iter().collect_vec();
    sort_by_key(&mut own, &|found| found.line.abs_diff(spec.line));
    let (mut literals, mut seen) = (Literals::default(), crate::engine::Seen::default());
    for found in own.into_iter().chain(once(package, read_package)) {
        let list =
            if let Literal::Text(_) = found.literal { &mut literals.texts } else { &mut literals.numbers };
        if list.len() < MAX_LITERALS && seen.add(found.hash) {
            list.push(&found.literal);
        }
    }
    literals
}

/// Reads a path once in the life of the process.
fn once(path: &Path, read: fn(&Path) -> Vec<Found>) -> &'static [Found] {
    static KNOWN: Mutex<Vec<(PathBuf, &'static [Found])>> = Mutex::new(Vec::new());
    let mut known = lock(&KNOWN);
    if let Some((_, found)) = known.iter().find(|known| known.0 == path) {
        return found;
    }
    let found = &*read(path).leak();
    known.push((path.to_owned(), found));
    found
}

fn read_file(path: &Path) -> Vec<Found> {
    let is_small = path.metadata().is_ok_and(|file| file.len() <= MAX_BYTES);
    is_small.then(|| fs::read_to_string(path).ok()).flatten().map_or(Vec::new(), |code| scan::literals(&code))
}

fn read_package(package: &Path) -> Vec<Found> {
    let (mut found, mut seen) = (Vec::new(), crate::engine::Seen::default());
    let mut room = MAX_BYTES;
    for path in source_files(package) {
        if let Some(left) = path.metadata().ok().and_then(|file| room.checked_sub(file.len())) {
            found.extend(read_file(&path).into_iter().filter(|found| seen.add(found.hash)));
            room = left;
        }
    }
    found
}

/// The package's `.rs` files, in the same order everywhere, with those of `src` first. Links are not followed.
fn source_files(package: &Path) -> Vec<PathBuf> {
    let mut pending = Vec::from_iter(package.join("Cargo.toml").is_file().then(|| package.to_owned()));
    let (mut files, mut looked_at) = (Vec::new(), 0);
    while let Some(folder) = pending.pop().filter(|_| looked_at < MAX_ENTRIES) {
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten().take(MAX_ENTRIES + 1);
        let mut entries =
            entries.filter_map(|entry| Some((entry.file_name(), entry.file_type().ok()?))).collect_vec();
        // A folder of data, another package, or what cargo has built.
        let is_foreign = |name: &str| folder != package && entries.iter().any(|entry| entry.0 == name);
        if entries.len() > MAX_ENTRIES || is_foreign("Cargo.toml") || is_foreign("CACHEDIR.TAG") {
            continue;
        }
        entries.retain(|(name, _)| {
            !name.as_encoded_bytes().starts_with(b".") && name != "target" && name != "morphcheck"
        });
        sort_by_key(&mut entries, &|(name, _)| (name != "src", name != "tests", name.clone()));
        looked_at += entries.len();
        let paths = |wanted: fn(&fs::FileType) -> bool| {
            entries.iter().filter(move |entry| wanted(&entry.1)).map(|entry| folder.join(&entry.0))
        };
        files.extend(
            paths(fs::FileType::is_file).filter(|path| path.extension().is_some_and(|ending| ending == "rs")),
        );
        pending.extend(paths(fs::FileType::is_dir).rev());
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_literals_come_first_and_each_only_once() {
        let (line, near) = (line!(), "a literal on the line of the function");
        let spec = Spec { file: file!(), line, ..Spec::PLAIN };
        let texts = of(&spec, Path::new(env!("CARGO_MANIFEST_DIR"))).texts;
        assert_eq!(*texts[0], Literal::Text(near.to_owned()));
        let in_another_file = Literal::Text(["MORPHCHECK", "SEED"].join("_"));
        assert_eq!(texts.iter().filter(|text| ***text == in_another_file).count(), 1);
    }

    #[test]
    fn a_package_that_cannot_be_read_has_none() {
        let literals = of(&Spec { file: "src/none.rs", ..Spec::PLAIN }, Path::new("/no/such/package"));
        assert!(literals.texts.is_empty() && literals.numbers.is_empty());
    }
}
