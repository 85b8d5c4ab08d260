//! The instrumented build: LLVM's sanitizer coverage in the workspace's crates, and a probe that receives its
//! callbacks.
//!
//! `-C instrument-coverage` is not used, because it counts the lines after a panic as run, and it reports neither which
//! way a branch went nor which values were compared.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::tables::Tables;
use crate::project::{Instrumentation, Project, SpecialBuild};

/// Code that is linked into each instrumented program, and the build flags that it needs.
pub struct Probe {
    name: &'static str,
    source: &'static str,
    /// Extra LLVM options, without their prefix `-sanitizer-coverage-`.
    features: &'static [&'static str],
    /// The rustc flags for the instrumented crates only.
    flags: &'static [&'static str],
    /// The rustc flags for all crates.
    shared_flags: &'static [&'static str],
    switch: Option<&'static str>,
    linker_flags: &'static [&'static str],
}

const DEBUG_INFO_FLAGS: &[&str] = &["-Copt-level=0", "-Cdebuginfo=2", "-Csplit-debuginfo=off"];

pub const RECORDER: Probe = Probe {
    name: "coverage",
    source: include_str!("../../probes/recorder.rs"),
    features: &[],
    flags: DEBUG_INFO_FLAGS,
    shared_flags: &[],
    switch: None,
    linker_flags: &["--wrap=_Unwind_RaiseException"],
};

pub const FUZZ_PROBE: Probe = Probe {
    name: "fuzz",
    source: include_str!("../../probes/tracer.rs"),
    features: &["trace-compares"],
    // An inlined `memcmp`, or a branch that becomes a `select`, would give the fuzzer no feedback.
    flags: &[
        "-Cllvm-args=-force-attribute=memcmp:nobuiltin",
        "-Cllvm-args=-simplifycfg-branch-fold-threshold=0",
        "-Cllvm-args=-phi-node-folding-threshold=0",
        "-Cllvm-args=-two-entry-phi-node-folding-threshold=0",
    ],
    shared_flags: &["-Copt-level=2", "-Cdebuginfo=0"],
    switch: Some("MORPHCHECK_WRITING_CALLS"),
    linker_flags: &["--wrap=memcmp", "--wrap=bcmp"],
};

pub const REACH_PROBE: Probe = Probe { name: "reach", flags: DEBUG_INFO_FLAGS, ..FUZZ_PROBE };

/// The profile of the harness says how far each of its crates is optimised.
pub const AUTO_PROBE: Probe = Probe { name: "auto", shared_flags: &[], switch: None, ..FUZZ_PROBE };

/// Whether programs for this platform can be instrumented.
pub fn can_instrument(triple: &str) -> bool {
    triple.contains("-linux-") && (triple.starts_with("x86_64") || triple.starts_with("aarch64"))
}

const FEATURES: [&str; 5] = ["level=3", "trace-pc-guard", "pc-table", "control-flow", "prune-blocks=0"];

impl Probe {
    /// Compiles the probe unless it is cached, and returns the settings for building with it. `dependencies` are the
    /// folders of packages to instrument besides the workspace's own.
    pub fn prepare(&self, project: &Project, dependencies: &[PathBuf]) -> Result<SpecialBuild> {
        let triple = &project.tools.triple;
        ensure!(
            can_instrument(triple),
            "coverage can only be recorded on 64-bit x86 or Arm Linux, not on {triple}; `locate` and `order` can \
             read another tool's with `--spectra`"
        );
        let settings =
            (self.source, self.linker_flags, self.shared_flags, self.switch, self.flags(), dependencies);
        let folder = project.keyed_folder(self.name, settings)?;
        let object = folder.join("probe.o");
        if !object.exists() {
            self.compile(project, &object).context("this toolchain cannot record coverage")?;
        }
        Ok(SpecialBuild {
            instrumentation: Instrumentation {
                packages: [&project.own_folders(), dependencies].concat(),
                flags: self.flags(),
                shared_flags: self.shared_flags(&object),
                test_flags: Vec::new(),
            },
            switch: self.switch,
            folder,
        })
    }

    fn flags(&self) -> Vec<String> {
        let features = FEATURES.iter().chain(self.features);
        let features = features.map(|name| format!("-Cllvm-args=-sanitizer-coverage-{name}"));
        ["-Cpasses=sancov-module"]
            .iter()
            .chain(self.flags)
            .map(|&flag| flag.to_owned())
            .chain(features)
            .collect()
    }

    /// The rustc flags for all crates, including the ones that link the compiled probe.
    fn shared_flags(&self, object: &Path) -> Vec<String> {
        let linker = self.linker_flags.iter().map(|flag| format!("-Clink-arg=-Wl,{flag}"));
        let rest = ["-Clto=off", "-Cstrip=none"].iter().chain(self.shared_flags).map(|&flag| flag.to_owned());
        linker.chain([format!("-Clink-arg={}", object.display())]).chain(rest).collect()
    }

    /// Compiles the probe to `object`. LLVM's flags are unstable, so the object is only kept if a small program works
    /// with it.
    fn compile(&self, project: &Project, object: &Path) -> Result<()> {
        let (scratch, tools) = (project.scratch()?, &project.tools);
        let rustc = |name: &str, source: &str, flags: &[String]| {
            let (file, output) = (scratch.path().join(format!("{name}.rs")), scratch.path().join(name));
            fs::write(&file, source)?;
            let mut rustc = Command::new(&tools.rustc);
            rustc
                .arg(file)
                .args(["--edition=2024", "--target", &tools.triple, "-o"])
                .arg(&output)
                .args(flags);
            rustc.args(tools.linker.iter().map(|linker| format!("-Clinker={}", linker.display())));
            run_checked(&mut rustc).map(|()| output)
        };
        let options = ["--crate-type=lib", "--emit=obj", "-Copt-level=3", "-Ccodegen-units=1"];
        let draft = rustc("morphcheck_probe", self.source, &options.map(str::to_owned))?;
        let main = "fn main() { if std::env::args().count() > 1 { panic!() } }";
        let program = rustc("self_test", main, &[self.shared_flags(&draft), self.flags()].concat())?;
        ensure!(!Tables::read(&program)?.blocks.is_empty(), "an instrumented program has no table of blocks");
        run_checked(&mut Command::new(program))?;
        Ok(fs::rename(draft, object)?)
    }
}

fn run_checked(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    if !output.status.success() {
        bail!("{program} ended with {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    }
    Ok(())
}
