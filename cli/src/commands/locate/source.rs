//! The text of the lines that spectra name.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::spectra::Place;

type Lines = Rc<[String]>;

pub(super) struct SourceFiles {
    root: PathBuf,
    known: RefCell<FxHashMap<String, Option<Lines>>>,
}

impl SourceFiles {
    pub(super) fn under(root: &Path) -> Self {
        Self { root: root.canonicalize().unwrap_or(root.to_owned()), known: RefCell::default() }
    }

    /// `None` for a file outside the root too: spectra from elsewhere must not pull one into a page.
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

    /// One of the files that were read, if it is newer than this one.
    pub(super) fn changed_since(&self, spectra: &Path) -> Option<String> {
        let modified = |path: &Path| path.metadata().and_then(|known| known.modified()).ok();
        let (written, known) = (modified(spectra)?, self.known.borrow());
        let read = known.iter().filter(|(_, lines)| lines.is_some()).map(|(file, _)| file);
        read.filter(|file| modified(&self.root.join(file)) > Some(written)).min().cloned()
    }

    pub(super) fn line(&self, place: Place<'_>) -> Option<String> {
        self.lines(place.file?)?.get((place.line? as usize).checked_sub(1)?).cloned()
    }
}
