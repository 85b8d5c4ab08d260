//! Helpers shared by the benchmarks.
#![allow(dead_code, reason = "each benchmark uses a part")]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use serde_json::Value;

/// An empty folder under `target/`.
pub fn fresh_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// Reads a numeric environment variable that sets a benchmark's size or seed.
pub fn setting(name: &str, default: u64) -> u64 {
    env::var(name)
        .map_or(default, |value| value.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

pub fn morphcheck(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-morphcheck"));
    command.current_dir(folder).args(arguments).env_remove("CARGO_TARGET_DIR");
    command
}

pub fn cargo(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(folder).args(arguments).env_remove("CARGO_TARGET_DIR");
    command
}

/// Runs `command` and parses its stdout. Returns `None` if that is not JSON.
pub fn json(command: &mut Command) -> Option<Value> {
    serde_json::from_slice(&command.output().unwrap().stdout).ok()
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    f64::midpoint(values[(values.len() - 1) / 2], values[values.len() / 2])
}

/// Runs `command`, and returns the seconds that it took and its exit status.
pub fn timed(command: &mut Command) -> (f64, Option<i32>) {
    let started = Instant::now();
    let status = command.output().unwrap().status;
    (started.elapsed().as_secs_f64(), status.code())
}

/// Writes a package that depends on morphcheck. `more` is appended to its manifest.
pub fn package(root: &Path, name: &str, more: &str) {
    let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("runtime");
    let dependency =
        format!("morphcheck = {{ path = {:?}, default-features = false }}", runtime.to_str().unwrap());
    fs::create_dir_all(root.join("src")).unwrap();
    fs::write(
        root.join("Cargo.toml"),
        format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n[dependencies]\n{dependency}\n{more}"),
    )
    .unwrap();
}

/// The path of the folder `name` in `benches/subjects/`.
pub fn subjects(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/subjects").join(name)
}

/// Runs `command`, and returns the reports that its generated tests wrote.
pub fn reports(command: &mut Command) -> Vec<Value> {
    let folder = tempfile::tempdir().unwrap();
    let output = command
        .env("MORPHCHECK_REPORT", folder.path())
        .env("MORPHCHECK_SAVE", "0")
        .env("RUST_BACKTRACE", "0")
        .output()
        .unwrap();
    let files = fs::read_dir(folder.path()).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap());
    let mut reports: Vec<Value> = files.map(|json| serde_json::from_slice(&json).unwrap()).collect();
    assert!(!reports.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    reports.sort_by_key(|report| report["test"].to_string());
    reports
}

pub fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::write(to.join(entry.file_name()), fs::read(entry.path()).unwrap()).unwrap();
        }
    }
}

/// Copies a published crate into `folder`, as a standalone workspace.
pub fn published(folder: &Path, name: &str, version: &str) -> PathBuf {
    let manifest = format!(
        "[package]\nname = \"fetch\"\nedition = \"2024\"\n[lib]\npath = \"none.rs\"\n[workspace]\n[dependencies]\n{name} = \"={version}\""
    );
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    let metadata =
        json(&mut cargo(folder, &["metadata", "--format-version=1"])).expect("the crate can be fetched");
    let package =
        metadata["packages"].as_array().unwrap().iter().find(|package| package["name"] == name).unwrap();
    let root = folder.join(name);
    copy(Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap(), &root);
    fs::write(
        root.join("Cargo.toml"),
        fs::read_to_string(root.join("Cargo.toml")).unwrap() + "\n[workspace]\n",
    )
    .unwrap();
    root
}
