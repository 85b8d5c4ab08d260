//! The corpus on disk: one file for each case, named after its content, so that two corpora merge by copying.

use std::fs;
use std::path::PathBuf;

use crate::frontend::TestSetup;
use crate::report::{Regressions, storage};
use crate::support::{sort_by_key, stable_hash};
use crate::value::Case;

pub(super) struct Store {
    folder: PathBuf,
    /// Reads and writes the files, which have the format of regression files.
    format: Regressions,
    pub(super) warnings: Vec<String>,
    /// Why a case could not be saved.
    pub(super) error: Option<String>,
}

impl Store {
    pub(super) fn of(setup: &TestSetup) -> Self {
        let (test, format) =
            setup.id.zip(setup.regressions.clone()).expect("only a generated test has a task");
        let shown = storage::shown_path("corpus", test.target, test.path);
        let folder = storage::package(test.package).join(shown.trim_end_matches(".txt"));
        Self { folder, format, warnings: Vec::new(), error: None }
    }

    /// The files that hold exactly one readable case, the smallest case first. Other files are left alone.
    pub(super) fn load(&mut self) -> Vec<(PathBuf, Case)> {
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut cases = Vec::new();
        for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "txt")) {
            let (saved, warnings) = self.format.load_from(&path, &path.display().to_string());
            self.warnings.extend(warnings.into_iter().take(usize::from(self.warnings.len() < 3)));
            cases.extend(<[_; 1]>::try_from(saved).ok().map(|[saved]| (path, saved.case)));
        }
        sort_by_key(&mut cases, &|(path, case)| (case.size(), path.clone()));
        cases
    }

    /// Returns the path of the case's file.
    pub(super) fn save(&mut self, case: &Case) -> Option<PathBuf> {
        let text = self.format.file_of(case)?;
        let path = self.folder.join(format!("{:016x}.txt", stable_hash(0, &text)));
        if let Some(Err(error)) = (!path.exists()).then(|| storage::write_whole(&path, &text)) {
            self.error = Some(format!("the corpus is not saved in {}: {error}", self.folder.display()));
        }
        Some(path)
    }
}
