//! Builds that differ from the user's own. Each has its own folder, so that none forces another to be rebuilt.

use std::hash::{BuildHasher, Hash};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use rustc_hash::FxBuildHasher;

use super::{Instrumentation, Project};

pub struct SpecialBuild {
    pub folder: PathBuf,
    pub instrumentation: Instrumentation,
    /// An environment variable that tells morphcheck's macros to expand differently.
    pub switch: Option<&'static str>,
}

impl Project {
    /// A build without instrumentation, but with the library's feature `_tools`, so that its tests accept an `Order`.
    pub fn tools_build(&self, name: &str, switch: Option<&'static str>) -> Result<SpecialBuild> {
        Ok(SpecialBuild { folder: self.folder(name)?, instrumentation: Instrumentation::default(), switch })
    }

    /// The folder of an instrumented build. Cargo does not rebuild when a wrapper adds different flags, so the folder's
    /// name depends on the settings and the compiler.
    pub fn keyed_folder(&self, name: &str, settings: impl Hash) -> Result<PathBuf> {
        let rustc = &self.tools.rustc;
        let version = Command::new(rustc).arg("-vV").output();
        let version = version.with_context(|| format!("cannot run {}", rustc.display()))?.stdout;
        let key = FxBuildHasher.hash_one((settings, version, &self.tools.triple));
        self.folder(&format!("{name}-{:08x}", key as u32))
    }
}
