//! The special build: each test binary, unoptimised and with all its dependencies, also as one file of LLVM IR.

use std::hash::BuildHasher;
use std::process::Command;

use anyhow::{Context, Result};
use rustc_hash::FxBuildHasher;

use crate::project::{Instrumentation, Project, Special};

/// Optimising would turn branches into selections, and inline the library's hooks away.
const FOR_ALL: &[&str] = &["-Copt-level=0", "-Cembed-bitcode=yes", "-Cdebuginfo=0"];
const FOR_THE_WORKSPACE: &[&str] = &["-Cdebuginfo=line-tables-only", "-Csplit-debuginfo=off"];
/// Fat LTO brings in the standard library, so that `Vec` and `BTreeMap` need no models.
const FOR_TESTS: &[&str] = &["-Clto=fat", "-Ccodegen-units=1", "--emit=llvm-ir"];

pub fn special(project: &Project) -> Result<Special> {
    let version = Command::new(&project.tools.rustc).arg("-vV").output().context("cannot run rustc")?.stdout;
    // Cargo does not notice when a wrapper changes its mind, so other settings get another folder.
    let key = FxBuildHasher.hash_one((FOR_ALL, FOR_THE_WORKSPACE, FOR_TESTS, version));
    let [shared_flags, flags, test_flags] = [FOR_ALL, FOR_THE_WORKSPACE, FOR_TESTS]
        .map(|flags| flags.iter().map(|&flag| flag.to_owned()).collect());
    Ok(Special {
        folder: project.folder(&format!("symbolic-{:08x}", key as u32))?,
        instrumentation: Some(Instrumentation {
            packages: project.own_folders(),
            flags,
            shared_flags,
            test_flags,
        }),
        switch: Some("MORPHCHECK_WRITING_CALLS"),
    })
}
