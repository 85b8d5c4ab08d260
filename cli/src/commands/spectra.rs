//! The flags that say where a command gets its spectra: from running the tests, or from a file.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::coverage::{self, Role, Sources};
use crate::project::{Limits, Project, Selection};
use crate::spectra::Spectra;
use crate::terminal::count;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Spectra")]
pub struct SpectraArgs {
    /// Read what each test covers from a JSON file or a folder of LCOV files, and do not run them for it
    #[arg(long, value_name = "PATH")]
    pub spectra: Option<PathBuf>,
    /// Write what each test covers to a JSON file
    #[arg(long, value_name = "FILE")]
    save_spectra: Option<PathBuf>,
    /// Count this test of the spectra as failed
    #[arg(long, value_name = "TEST", requires = "spectra")]
    failing: Vec<String>,
    /// Count the lines of helpers in `#[cfg(test)]` and under `tests/` too
    #[arg(long)]
    include_test_code: bool,
    #[command(flatten)]
    pub limits: Limits,
    #[command(flatten)]
    pub selection: Selection,
}

impl SpectraArgs {
    /// Records or reads the spectra. Also returns the folder that their paths are relative to.
    pub fn load(&self) -> Result<(Spectra, PathBuf)> {
        let project = Project::open(&self.selection);
        // Spectra can be read outside any project.
        let root = project
            .as_ref()
            .map_or_else(|_| std::env::current_dir(), |project| Ok(project.root().to_owned()))?;
        let spectra = if let Some(path) = &self.spectra {
            ensure!(
                path.is_dir() || !self.include_test_code,
                "`--include-test-code` has no effect on spectra in JSON"
            );
            let sources = project.as_ref().ok().map(Sources::of);
            // Nothing is known about the files of other projects.
            let counts = |file: &str, line| {
                let file = sources.as_ref().and_then(|sources| sources.file(file.as_ref()));
                file.is_none_or(|file| file.role(line) <= Role::last_counted(self.include_test_code))
            };
            let mut spectra = Spectra::read(path, &root, &counts)?;
            spectra.mark_failed(&self.failing)?;
            spectra
        } else {
            coverage::record(&project?, &self.limits, self.include_test_code)?
        };
        if let Some(path) = &self.save_spectra {
            spectra.write(path)?;
        }
        Ok((spectra, root))
    }

    /// Drops the tests that the filters leave out.
    pub fn filter(&self, spectra: &mut Spectra) -> Result<()> {
        let all = spectra.tests.len();
        spectra.retain(|test| {
            self.selection.wants(&test.name)
                && test.target.as_ref().is_none_or(|label| self.selection.wants_binary(label))
        });
        ensure!(
            !spectra.tests.is_empty(),
            "no tests match the selection, of {} in the spectra",
            count(all, "test")
        );
        Ok(())
    }
}
