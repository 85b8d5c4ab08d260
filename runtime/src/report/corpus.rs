//! The corpus on disk: one file for each case, named after its content, so that two corpora merge by copying.

use std::fs;
use std::path::PathBuf;

use super::Regressions;
use crate::support::{CollectVec, sort_by, sort_by_key};
use crate::value::Case;

#[cfg_attr(not(feature = "_tools"), allow(dead_code))]
pub(crate) struct CorpusFolder {
    folder: PathBuf,
    /// Reads and writes the files, which have the format of regression files.
    format: Regressions,
    pub(crate) warnings: Vec<String>,
    /// Why a case could not be saved.
    pub(crate) error: Option<String>,
}

impl CorpusFolder {
    pub(crate) fn new(folder: PathBuf, format: Regressions) -> Self {
        Self { folder, format, warnings: Vec::new(), error: None }
    }

    /// The files that hold exactly one readable case, the smallest case first. Other files are left alone.
    ///
    /// Only the first `limit` files by name are read.
    pub(crate) fn load(&mut self, limit: usize) -> Vec<(PathBuf, Case)> {
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut paths: Vec<PathBuf> =
            paths.filter(|path| path.extension().is_some_and(|extension| extension == "txt")).collect_vec();
        sort_by(&mut paths, &Ord::cmp);
        let mut cases = Vec::new();
        for path in paths.into_iter().take(limit) {
            let (saved, warnings) = self.format.load_from(&path, &path.display().to_string());
            self.warnings.extend(warnings.into_iter().take(usize::from(self.warnings.len() < 3)));
            cases.extend(<[_; 1]>::try_from(saved).ok().map(|[saved]| (path, saved.case)));
        }
        sort_by_key(&mut cases, &|(path, case)| (case.size(), path.clone()));
        cases
    }

    /// Returns the path of the case's file.
    #[cfg(feature = "_tools")]
    pub(crate) fn save(&mut self, case: &Case) -> Option<PathBuf> {
        let text = self.format.file_of(case)?;
        let path = self.folder.join(format!("{:016x}.txt", crate::support::stable_hash(0, &text)));
        if let Some(Err(error)) = (!path.exists()).then(|| super::storage::write_whole(&path, &text)) {
            self.error = Some(format!("the corpus is not saved in {}: {error}", self.folder.display()));
        }
        Some(path)
    }
}
