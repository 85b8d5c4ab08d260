//! Reads the source lines that spectra refer to.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::spectra::LineLocation;

type Lines = Rc<[String]>;

pub(super) struct SourceCache {
    root: PathBuf,
    known: RefCell<FxHashMap<String, Option<Lines>>>,
}

impl SourceCache {
    pub(super) fn under(root: &Path) -> Self {
        Self { root: root.canonicalize().unwrap_or(root.to_owned()), known: RefCell::default() }
    }

    /// The lines of `file`. Files outside the root give `None`, so that imported spectra cannot leak them into a
    /// report.
    pub(super) fn lines(&self, file: &str) -> Option<Lines> {
        let read = || {
            let path = self
                .root
                .join(file)
                .canonicalize()
                .ok()
                .filter(|path| path.starts_with(&self.root) && path.is_file())?;
            Some(crate::files::read(&path).ok()?.lines().map(str::to_owned).collect())
        };
        self.known.borrow_mut().entry(file.to_owned()).or_insert_with(read).clone()
    }

    /// One of the source files read so far that was modified after the file `spectra`, if any.
    pub(super) fn changed_since(&self, spectra: &Path) -> Option<String> {
        let modified = |path: &Path| path.metadata().and_then(|known| known.modified()).ok();
        let (written, known) = (modified(spectra)?, self.known.borrow());
        let read = known.iter().filter(|(_, lines)| lines.is_some()).map(|(file, _)| file);
        read.filter(|file| modified(&self.root.join(file)) > Some(written)).min().cloned()
    }

    pub(super) fn line(&self, place: LineLocation<'_>) -> Option<String> {
        self.lines(place.file?)?.get((place.line? as usize).checked_sub(1)?).cloned()
    }
}
