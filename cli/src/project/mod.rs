//! The user's cargo project: building its tests, listing them, and running each in a process.

mod build;
mod process;
mod reports;
mod runner;
mod selection;
mod special;
mod task;
mod tests;
mod tools;
pub mod variables;
mod wrapper;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use cargo_metadata::{Metadata, MetadataCommand, Package};

pub use build::{Binary, CargoOutput, run_cargo, this_program};
pub use process::{Ending, Finished, in_parallel, is_interrupted, run, run_watched};
pub use reports::REPORT;
use reports::Reports;
pub use selection::{Selection, shard};
pub use special::SpecialBuild;
pub use task::{failure_json, failures_json, is_fatal};
pub use tests::{CALLS, CLAIMS, Limits, Test, seconds};
use tools::Tools;
pub use wrapper::Instrumentation;

/// Acts as cargo's test runner or rustc wrapper, if cargo started this program as one. `None` if a user started it.
pub fn serve_cargo() -> Option<Result<ExitCode>> {
    runner::serve().or_else(wrapper::wrap_rustc)
}

pub struct Project {
    pub selection: Selection,
    metadata: Metadata,
    pub tools: Tools,
    pub reports: Reports,
}

impl Project {
    pub fn open(selection: &Selection) -> Result<Self> {
        let mut command = MetadataCommand::new();
        if let Some(path) = &selection.manifest_path {
            command.manifest_path(path);
        }
        let metadata = metadata(command.no_deps())?;
        let tools = Tools::configured().context("cannot read cargo's configuration")?;
        Ok(Self { selection: selection.clone(), metadata, tools, reports: Reports::default() })
    }

    pub fn root(&self) -> &Path {
        self.metadata.workspace_root.as_std_path()
    }

    pub fn target_folder(&self) -> PathBuf {
        match &self.selection.target_dir {
            Some(folder) => std::path::absolute(folder).unwrap_or(folder.clone()),
            None => self.metadata.target_directory.clone().into(),
        }
    }

    /// Creates the folder `morphcheck/<name>` in cargo's target folder.
    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.target_folder().join("morphcheck").join(name);
        std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        Ok(folder)
    }

    /// A temporary folder, which is deleted when the result is dropped.
    pub fn scratch(&self) -> Result<tempfile::TempDir> {
        tempfile::tempdir_in(self.folder("scratch")?).context("cannot create a temporary folder")
    }

    pub fn members(&self) -> &[Package] {
        &self.metadata.packages
    }

    /// The folders of the workspace's packages, except morphcheck itself, whose code would only hide the user's.
    pub fn own_folders(&self) -> Vec<PathBuf> {
        let packages = self.members().iter().filter(|package| !is_library(package));
        packages.map(|package| folder_of(package).to_owned()).collect()
    }

    /// The folders of the dependencies with these names.
    pub fn dependencies(&self, names: &[String]) -> Result<Vec<PathBuf>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let mut command = MetadataCommand::new();
        command.manifest_path(self.root().join("Cargo.toml")).features(cargo_metadata::CargoOpt::AllFeatures);
        let all = command
            .other_options(self.selection.network_flags())
            .exec()
            .context("cannot list the dependencies")?
            .packages;
        let is = |package: &Package, name: &str| package.name.replace('-', "_") == name.replace('-', "_");
        if let Some(unknown) = names.iter().find(|name| !all.iter().any(|package| is(package, name))) {
            return Err(anyhow!(
                "`--instrument` names `{unknown}`, which is not a dependency of the workspace"
            ));
        }
        Ok(all
            .iter()
            .filter(|package| names.iter().any(|name| is(package, name)))
            .map(|package| folder_of(package).to_owned())
            .collect())
    }

    /// The seed that tests would get, from the environment or from cargo's `[env]`.
    pub fn configured_seed(&self) -> Result<Option<u64>> {
        variables::seed(self.tools.seed.as_deref())
    }

    /// The configured seed, or else a random one.
    pub fn seed(&self) -> Result<u64> {
        Ok(self.configured_seed()?.unwrap_or_else(variables::fresh_seed))
    }
}

/// Runs `cargo metadata`. An error is in cargo's own words.
pub fn metadata(command: &MetadataCommand) -> Result<Metadata> {
    command.exec().map_err(|error| match error {
        cargo_metadata::Error::CargoMetadata { stderr } => {
            anyhow!("{}", stderr.split_once("error: ").map_or(&*stderr, |(_, error)| error).trim())
        }
        other => anyhow!(other).context("cannot ask cargo about the project"),
    })
}

pub fn is_library(package: &Package) -> bool {
    package.name == "morphcheck"
}

/// The folder of a package's manifest.
pub fn folder_of(package: &Package) -> &Path {
    package.manifest_path.parent().expect("a manifest is in a folder").as_std_path()
}
