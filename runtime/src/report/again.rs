//! The `cargo test` command that runs one test again, built as it is now.
//!
//! Cargo tells a running test only its package. The target and the features are in the record that Cargo keeps beside
//! the binary, which serves a `Subject` as well as a generated test. Without that record the command leaves them out.

use std::path::Path;
use std::{env, fs};

use crate::support::CollectVec;

/// The command, for a POSIX shell. An empty `test` stands for all tests.
pub(crate) fn test_command(test: &str) -> String {
    let mut words = vec!["cargo".to_owned(), "test".to_owned()];
    if let Ok(package) = env::var("CARGO_PKG_NAME") {
        let build = env::current_exe().ok().and_then(|binary| build_flags(&binary, &package));
        words.extend(["-p".to_owned(), package].into_iter().chain(build.unwrap_or_default()));
    }
    if !test.is_empty() {
        let is_ignored = env::args_os().any(|word| word == "--ignored" || word == "--include-ignored");
        let flags = ["--"].into_iter().chain(is_ignored.then_some("--include-ignored"));
        words.extend(flags.chain(["--exact", test]).map(str::to_owned));
    }
    words.iter().map(|word| quoted(word)).collect_vec().join(" ")
}

/// The flags for the target, features and profile of a binary at `PROFILE/deps/NAME-HASH`.
fn build_flags(binary: &Path, package: &str) -> Option<Vec<String>> {
    let (profile, (_, hash)) = (binary.parent()?.parent()?, binary.file_stem()?.to_str()?.rsplit_once('-')?);
    let mut files = fs::read_dir(profile.join(format!(".fingerprint/{package}-{hash}"))).ok()?;
    let file =
        files.find_map(|file| file.ok().filter(|file| file.path().extension() == Some("json".as_ref())))?;
    let mut flags = target_flags(file.path().file_stem()?.to_str()?);
    flags.extend(feature_flags(&fs::read_to_string(file.path()).ok()?));
    match profile.file_name()?.to_str()? {
        "debug" => {}
        "release" => flags.push("--release".to_owned()),
        other => flags.extend(["--profile", other].map(str::to_owned)),
    }
    Some(flags)
}

/// Cargo names the record of a test binary `test-KIND-NAME`.
fn target_flags(record: &str) -> Vec<String> {
    let kinds =
        [("integration-test", "--test"), ("bin", "--bin"), ("example", "--example"), ("bench", "--bench")];
    let named =
        |(kind, flag)| Some([flag, record.strip_prefix(&format!("test-{kind}-"))?].map(str::to_owned).into());
    let library = || record.starts_with("test-lib-").then(|| "--lib".to_owned()).into_iter().collect_vec();
    kinds.into_iter().find_map(named).unwrap_or_else(library)
}

/// The record is JSON, with each list inside a string: `"features":"[\"a\", \"b\"]"`.
fn feature_flags(record: &str) -> Vec<String> {
    let list = |name: &str| -> Vec<&str> {
        let list = record.split_once(&format!("\"{name}\":\"[")).and_then(|(_, rest)| rest.split(']').next());
        list.unwrap_or("").split("\\\"").skip(1).step_by(2).collect_vec()
    };
    let (mut features, mut flags) = (list("features"), Vec::new());
    if list("declared_features").contains(&"default") && !features.contains(&"default") {
        flags.push("--no-default-features".to_owned());
    }
    features.retain(|feature| *feature != "default");
    if !features.is_empty() {
        flags.extend(["--features".to_owned(), features.join(",")]);
    }
    flags
}

fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-:,.+".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

#[cfg(all(test, unix))]
mod tests {
    #[crate::metamorphic(crate = crate, word in r#"[a $`'"\\#*?~;&|(){}<>!=\né]{0,6}"#, ensures(out == word), cases = 40, runtime = false)]
    fn a_shell_reads_any_word_back(word: &str) -> String {
        let line = format!("printf %s {}", super::quoted(word));
        String::from_utf8(std::process::Command::new("sh").args(["-c", &line]).output().unwrap().stdout)
            .unwrap()
    }
}
