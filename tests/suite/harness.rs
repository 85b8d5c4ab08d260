//! Building test binaries and scratch crates, and running them as a user would.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::OnceLock;
use std::{env, fs};

use serde_json::Value;

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The seeds that each subject runs under. Set `SEEDS=100` for a longer trial.
pub fn seeds() -> std::ops::RangeInclusive<u64> {
    1..=env::var("SEEDS").map_or(2, |count| count.parse().expect("SEEDS is a number"))
}

/// A command that inherits none of morphcheck's or nextest's variables, and saves nothing.
pub fn command(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    for (name, _) in
        env::vars().filter(|(name, _)| name.starts_with("MORPHCHECK_") || name.starts_with("NEXTEST"))
    {
        command.env_remove(name);
    }
    command.env("MORPHCHECK_SAVE", "0").env("RUST_BACKTRACE", "0").env("CARGO_TERM_COLOR", "never");
    command
}

pub fn text(output: &Output) -> String {
    String::from_utf8_lossy(&output.stdout).into_owned() + &String::from_utf8_lossy(&output.stderr)
}

/// Runs a command that must succeed, and returns all that it printed.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?} failed:\n{}", text(&output));
    text(&output)
}

/// Runs a build command, and returns the last executable that it names.
pub fn executable(build: &mut Command) -> PathBuf {
    let printed = succeed(build.arg("--message-format=json-render-diagnostics"));
    let messages = printed.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    messages.filter_map(|message| message["executable"].as_str().map(PathBuf::from)).next_back().unwrap()
}

pub fn subjects(name: &str) -> PathBuf {
    executable(command(env!("CARGO")).current_dir(workspace()).args([
        "test",
        "--workspace",
        "--no-run",
        "--test",
        name,
    ]))
}

pub fn slips() -> &'static Path {
    static BINARY: OnceLock<PathBuf> = OnceLock::new();
    BINARY.get_or_init(|| subjects("slips"))
}

pub fn correct() -> PathBuf {
    subjects("correct")
}

/// What a test binary did.
pub struct Run {
    pub passed: bool,
    pub output: String,
    pub reports: Vec<Value>,
}

impl Run {
    /// Runs the tests whose names hold `filter`.
    pub fn of(binary: &Path, filter: &str, variables: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = command(binary);
        command
            .arg(filter)
            .env("MORPHCHECK_SEED", "1")
            .env("MORPHCHECK_REPORT", folder.path())
            .envs(variables.iter().copied());
        let output = command.output().unwrap();
        let paths = fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path());
        let files = paths
            .filter(|path| path.extension() == Some("json".as_ref()))
            .map(|path| fs::read(path).unwrap());
        let mut reports: Vec<Value> = files.map(|json| serde_json::from_slice(&json).unwrap()).collect();
        reports.sort_by_key(|report| report["test"].to_string());
        Self { passed: output.status.success(), output: text(&output), reports }
    }

    /// The failures of the tests whose names hold `filter`.
    pub fn failures(&self, filter: &str) -> Vec<&Value> {
        let reports = self.reports.iter().filter(|report| report["test"].as_str().unwrap().contains(filter));
        reports.flat_map(|report| report["failures"].as_array().unwrap()).collect()
    }
}

/// A crate outside the workspace. All share one target folder, so that dependencies build once.
pub struct Scratch {
    pub root: PathBuf,
}

impl Scratch {
    /// In the manifest, `RUNTIME` stands for the path of morphcheck.
    pub fn new(name: &str, edition: &str, manifest: &str, files: &[(&str, &str)]) -> Self {
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        let _ = fs::remove_dir_all(&root);
        let manifest = manifest.replace("RUNTIME", &format!("{:?}", workspace().join("runtime")));
        let manifest = format!(
            "[package]\nname = \"{name}\"\nversion = \"0.0.0\"\nedition = \"{edition}\"\n[workspace]\n{manifest}"
        );
        let scratch = Self { root };
        for (path, content) in [("Cargo.toml", manifest.as_str())].iter().chain(files) {
            scratch.write(path, content);
        }
        fs::copy(workspace().join("Cargo.lock"), scratch.root.join("Cargo.lock")).unwrap();
        scratch
    }

    pub fn write(&self, path: &str, content: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// `.ci/run` makes sure of it. Elsewhere, the tests ask for nothing but Rust.
    pub fn has_nextest(&self) -> bool {
        self.cargo(&["nextest", "--version"]).output().unwrap().status.success()
    }

    pub fn cargo(&self, arguments: &[&str]) -> Command {
        let mut command = command(env!("CARGO"));
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("scratch-target");
        command
            .current_dir(&self.root)
            .env("CARGO_TARGET_DIR", target)
            .env("MORPHCHECK_SEED", "1")
            .args(arguments);
        command
    }
}
