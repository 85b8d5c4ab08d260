//! Wrapping rustc, to add flags for some crates. The user's own wrapper runs inside ours.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// The environment variable that holds an [`Instrumentation`] as JSON.
const SETTINGS: &str = "MORPHCHECK_INSTRUMENTATION";
const USERS_WRAPPER: &str = "MORPHCHECK_INNER_WRAPPER";

/// Turns on the parts of the library that only the subcommand uses. Cargo's `--features` cannot, where the library is
/// not a direct dependency.
const TOOLS: &str = r#"--cfg=feature="_tools""#;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Instrumentation {
    /// The folders of the packages that get `flags`.
    pub packages: Vec<PathBuf>,
    pub flags: Vec<String>,
    /// The flags that every crate gets, before any others, because any program may link an instrumented crate.
    pub shared_flags: Vec<String>,
    /// The extra flags for test binaries.
    pub test_flags: Vec<String>,
}

impl Instrumentation {
    pub(super) fn apply(
        &self,
        cargo: &mut Command,
        program: &Path,
        users_wrapper: Option<&Path>,
    ) -> Result<()> {
        cargo.env("RUSTC_WRAPPER", program).env(SETTINGS, serde_json::to_string(self)?);
        cargo.env(USERS_WRAPPER, users_wrapper.unwrap_or("".as_ref()));
        Ok(())
    }

    /// The arguments for one run of rustc, in the package that has this folder.
    fn arguments(&self, given: Vec<OsString>, package: Option<&Path>) -> Vec<OsString> {
        // Cargo puts a very long command line in a file.
        let in_file = |word: &str| fs::read_to_string(word.strip_prefix('@')?).ok();
        let words = given.iter().map(|word| word.to_string_lossy().into_owned());
        let text = words.map(|word| in_file(&word).unwrap_or(word)).collect::<Vec<_>>().join("\n");
        let has = |start: &str| text.lines().any(|word| word.trim_start_matches("-C").starts_with(start));
        if !text.lines().any(|word| word == "--target") || has("--print") {
            return given;
        }
        let mut added = self.shared_flags.clone();
        // The default follows the optimisation level, which our flags may change.
        if !has("debug-assertions") {
            let is_optimised = has("opt-level") && !has("opt-level=0");
            added.push(format!("-Cdebug-assertions={}", if is_optimised { "off" } else { "on" }));
        }
        if text.lines().any(|word| word == "--test") {
            added.extend(self.test_flags.iter().cloned());
        }
        let mut arguments = given;
        if self.packages.iter().any(|folder| Some(folder.as_path()) == package) {
            // Lines are found by the paths in the debug information.
            while let Some(at) =
                arguments.iter().position(|word| word.to_string_lossy().starts_with("--remap-path-prefix"))
            {
                let length = if arguments[at] == "--remap-path-prefix" { 2 } else { 1 };
                arguments.drain(at..(at + length).min(arguments.len()));
            }
            added.extend(self.flags.iter().cloned());
        }
        arguments.extend(added.into_iter().map(OsString::from));
        arguments
    }
}

pub(super) fn wrap_rustc() -> Option<Result<ExitCode>> {
    let settings = env::var(SETTINGS).ok()?;
    let wrap = || {
        let instrumentation: Instrumentation = serde_json::from_str(&settings)?;
        // A build script that probes the compiler has `CARGO_MANIFEST_DIR`, but not `CARGO_CRATE_NAME`.
        let package =
            env::var_os("CARGO_CRATE_NAME").and(env::var_os("CARGO_MANIFEST_DIR")).map(PathBuf::from);
        let mut arguments = instrumentation.arguments(env::args_os().skip(1).collect(), package.as_deref());
        if env::var_os("CARGO_CRATE_NAME").is_some_and(|name| name == "morphcheck") {
            arguments.push(TOOLS.into());
        }
        let mut words =
            env::var_os(USERS_WRAPPER).filter(|wrapper| !wrapper.is_empty()).into_iter().chain(arguments);
        let program = words.next().context("no compiler was named")?;
        let status = Command::new(&program).args(words).status();
        let status = status.with_context(|| format!("cannot run {}", program.display()))?;
        Ok(ExitCode::from(status.code().map_or(1, |code| code as u8)))
    };
    Some(wrap())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrapped(line: &str, package: &str) -> String {
        let instrumentation = Instrumentation {
            packages: vec!["/ours".into()],
            flags: vec!["FLAG".into()],
            shared_flags: vec!["LINK".into()],
            test_flags: vec!["TEST".into()],
        };
        let arguments =
            instrumentation.arguments(line.split(' ').map(OsString::from).collect(), Some(package.as_ref()));
        arguments.join(" ".as_ref()).into_string().unwrap()
    }

    #[test]
    fn only_chosen_packages_built_for_the_target_are_instrumented() {
        assert_eq!(wrapped("rustc build.rs", "/ours"), "rustc build.rs");
        assert_eq!(wrapped("rustc --target t --print=cfg", "/ours"), "rustc --target t --print=cfg");
        assert_eq!(wrapped("rustc --target t", "/theirs"), "rustc --target t LINK -Cdebug-assertions=on");
        assert_eq!(wrapped("rustc --target t", "/ours"), "rustc --target t LINK -Cdebug-assertions=on FLAG");
        assert_eq!(
            wrapped("rustc --test --target t", "/theirs"),
            "rustc --test --target t LINK -Cdebug-assertions=on TEST"
        );
    }

    #[test]
    fn an_optimised_profile_keeps_its_assertions_off() {
        assert_eq!(
            wrapped("rustc -C opt-level=3 --remap-path-prefix a=b --target t", "/ours"),
            "rustc -C opt-level=3 --target t LINK -Cdebug-assertions=off FLAG"
        );
    }
}
