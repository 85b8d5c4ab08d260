//! What the user has configured cargo to build and run with.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use cargo_config2::{Config, PathAndArgs};

pub struct Tools {
    pub cargo: OsString,
    pub rustc: PathBuf,
    /// The platform that tests are built for.
    pub triple: String,
    pub linker: Option<PathBuf>,
    pub rustflags: Vec<String>,
    pub(super) wrapper: Option<PathBuf>,
    pub(super) runner: Option<PathAndArgs>,
    /// `MORPHCHECK_SEED` in `[env]`.
    pub(super) seed: Option<OsString>,
}

impl Tools {
    pub(super) fn configured() -> Result<Self> {
        let config = Config::load()?;
        let targets = config.build_target_for_config(None::<&str>)?;
        let triple = targets.first().map_or(config.host_triple()?, |target| target.triple());
        Ok(Self {
            cargo: config.cargo().to_owned(),
            rustc: config.build.rustc.clone().unwrap_or("rustc".into()),
            triple: triple.to_owned(),
            linker: config.linker(triple)?,
            rustflags: config.rustflags(triple)?.map(|flags| flags.flags).unwrap_or_default(),
            wrapper: config.build.rustc_wrapper.clone(),
            runner: config.runner(triple)?,
            seed: config.env.get(super::variables::SEED).map(|seed| seed.value.clone()),
        })
    }
}
