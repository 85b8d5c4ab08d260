//! What a macro can find out beyond its own tokens: the kind of build, and the source code around it.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use proc_macro2::Span;

use super::clauses::{Clauses, Runtime};
use crate::collect::CollectVec;
use crate::location;

/// Whether the feature `release-checks` is on. Unit tests ignore it, so that their snapshots do not depend on it.
const RELEASE_CHECKS: bool = cfg!(all(feature = "release-checks", not(test)));

/// A variable of the compiler's environment. Unit tests see none, so that their snapshots do not depend on any.
fn variable(name: &str) -> Option<OsString> {
    if cfg!(test) { None } else { env::var_os(name) }
}

/// The compiler's arguments. Cargo puts a very long command line in a file, one argument a line, and passes `@file`.
fn compiler_arguments() -> &'static [OsString] {
    static ARGUMENTS: OnceLock<Vec<OsString>> = OnceLock::new();
    let in_file = |argument: &OsString| {
        let text = std::fs::read_to_string(argument.to_str()?.strip_prefix('@')?).ok()?;
        Some(text.lines().map(OsString::from).collect_vec())
    };
    ARGUMENTS.get_or_init(|| {
        env::args_os().flat_map(|argument| in_file(&argument).unwrap_or(vec![argument])).collect_vec()
    })
}

/// Whether to emit checks for real calls.
pub(crate) fn checks_real_calls(clauses: &Clauses) -> bool {
    clauses.runtime != Some(Runtime::Off) && (RELEASE_CHECKS || !is_dependency())
}

/// The `cfg` conditions of the builds that check real calls, each followed by a comma.
pub(crate) fn checked_builds(clauses: &Clauses) -> proc_macro2::TokenStream {
    let debug = (!RELEASE_CHECKS).then(|| quote::quote!(debug_assertions,));
    let unix = (clauses.runtime == Some(Runtime::Isolate)).then(|| quote::quote!(unix,));
    quote::quote!(#debug #unix)
}

/// Whether this is the build in which `cargo morphcheck learn` records calls.
pub(crate) fn is_learning() -> bool {
    variable("MORPHCHECK_LEARNING").is_some() && !is_dependency()
}

/// Whether this is the build in which `cargo morphcheck discover --all` adds the test `discover` to functions.
pub(crate) fn is_discovering() -> bool {
    variable("MORPHCHECK_DISCOVERING").is_some()
}

/// Whether this is a build in which the subcommand needs tests to write their calls as Rust code.
pub(crate) fn is_writing_calls() -> bool {
    variable("MORPHCHECK_WRITING_CALLS").is_some()
}

/// Whether the crate is being built as somebody's dependency: from a registry, from git, or vendored.
fn is_dependency() -> bool {
    // Cargo caps the lints of exactly those crates. One that is vendored by hand still has its checksums.
    let is_capped =
        compiler_arguments().iter().any(|argument| argument.to_string_lossy().starts_with("--cap-lints"));
    let is_vendored = variable("CARGO_MANIFEST_DIR")
        .is_some_and(|root| Path::new(&root).join(".cargo-checksum.json").exists());
    variable("CARGO_PRIMARY_PACKAGE").is_none() && (is_capped || is_vendored)
}

/// The root file of the crate that is being compiled. `None` if the macro is not run by a compiler.
pub(crate) fn root() -> Option<PathBuf> {
    let is_root = |path: &PathBuf| path.extension() == Some("rs".as_ref()) && path.is_file();
    compiler_arguments().iter().map(PathBuf::from).find(is_root)
}

pub(crate) fn is_test() -> bool {
    compiler_arguments().iter().any(|argument| argument == "--test")
}

/// The folder for the regressions of the cargo target being built.
pub(crate) fn target() -> String {
    match (variable("CARGO_BIN_NAME"), variable("CARGO_CRATE_NAME")) {
        (Some(name), _) => format!("bin-{}", name.display()),
        (_, Some(name)) if variable("CARGO_TARGET_TMPDIR").is_some() => format!("test-{}", name.display()),
        _ => "lib".to_owned(),
    }
}

/// Whether the source code shows that the token is directly inside an `impl` or a `trait`.
///
/// A function without `self` looks the same there as anywhere, and the compiler's own error about the test
/// module would not say what to do.
pub(crate) fn is_in_impl(span: Span) -> bool {
    let code = location::file(span).and_then(|file| std::fs::read_to_string(file).ok());
    let line = location::line(span) as usize;
    code.is_some_and(|code| opens_impl(&code.lines().take(line).collect_vec()))
}

/// Whether the last line is in the block of an `impl` or `trait`, by both its indentation and its braces.
fn opens_impl(lines: &[&str]) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let Some((last, above)) = lines.split_last() else { return false };
    let starts_item = |line: &&str| {
        indent(line) < indent(last)
            && line.trim_start().starts_with(char::is_alphabetic)
            && line.trim() != "where"
    };
    let Some(start) = above.iter().rposition(starts_item) else { return false };
    let keyword = above[start]
        .split([' ', '<'])
        .find(|word| !matches!(*word, "" | "unsafe") && !word.starts_with("pub"));
    let braces = |brace| above[start..].iter().map(|line| line.matches(brace).count()).sum::<usize>();
    matches!(keyword, Some("impl" | "trait")) && braces('{') == braces('}') + 1
}

#[cfg(test)]
mod tests {
    use super::opens_impl;

    #[test]
    fn only_an_open_impl_counts() {
        assert!(opens_impl(&[
            "impl<T> A<T>",
            "where",
            "    T: B,",
            "{",
            "    fn a() {}",
            "",
            "    fn b() {"
        ]));
        assert!(!opens_impl(&["impl A {}", "    fn b() {"]));
        assert!(!opens_impl(&["mod a {", "    impl A {", "    }", "    fn b() {"]));
        assert!(!opens_impl(&["impl A {", "    fn a() {", "        fn b() {"]));
    }
}
