//! The build for `solve` and `prove`. It also writes each test binary, unoptimised and with all its dependencies, as
//! one file of LLVM IR.

use anyhow::{Context, Result};

use crate::project::{Binary, Instrumentation, Project, SpecialBuild};

/// Optimising would turn branches into `select` instructions, and inline the library's hooks away.
const FOR_ALL: &[&str] = &["-Copt-level=0", "-Cembed-bitcode=yes", "-Cdebuginfo=0"];
const FOR_THE_WORKSPACE: &[&str] = &["-Cdebuginfo=line-tables-only", "-Csplit-debuginfo=off"];
/// Fat LTO brings in the standard library, so that `Vec` and `BTreeMap` need no models.
const FOR_TESTS: &[&str] = &["-Clto=fat", "-Ccodegen-units=1", "--emit=llvm-ir"];

pub fn special(project: &Project) -> Result<SpecialBuild> {
    let [shared_flags, flags, test_flags] = [FOR_ALL, FOR_THE_WORKSPACE, FOR_TESTS]
        .map(|flags| flags.iter().map(|&flag| flag.to_owned()).collect());
    Ok(SpecialBuild {
        folder: project.keyed_folder("symbolic", (FOR_ALL, FOR_THE_WORKSPACE, FOR_TESTS))?,
        instrumentation: Instrumentation { packages: project.own_folders(), flags, shared_flags, test_flags },
        switch: Some("MORPHCHECK_WRITING_CALLS"),
    })
}

/// The LLVM IR of a binary from the [`special`] build.
pub fn read_ir(binary: &Binary) -> Result<String> {
    std::fs::read_to_string(binary.path().with_extension("ll")).with_context(|| {
        format!("{} has no LLVM IR, as the tests of a proc-macro crate cannot; leave it out", binary.label())
    })
}
