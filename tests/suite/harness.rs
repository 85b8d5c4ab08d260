//! Building test binaries and scratch crates, and running them as a user would.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::{env, fs};

use serde_json::Value;

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Where cargo cannot run, as under wine, `SUBJECTS` has the paths of the binaries of `subjects/`, one on each line.
fn built(arguments: &[&str]) -> Vec<(String, PathBuf)> {
    let Ok(paths) = env::var("SUBJECTS") else {
        return executables(command(env!("CARGO")).current_dir(workspace()).args(arguments));
    };
    let name = |path: &Path| Some(path.file_stem()?.to_str()?.split('-').next()?.to_owned());
    paths.lines().map(PathBuf::from).map(|path| (name(&path).unwrap(), path)).collect()
}

pub type Seeds = std::ops::RangeInclusive<u64>;

/// The seeds that the quick tests run each subject under: only 1 by default, or 1 to 100 with `SEEDS=100`.
pub fn seeds() -> Seeds {
    1..=env::var("SEEDS").map_or(1, |count| count.parse().expect("SEEDS is a number"))
}

/// The seed that the slow tests add, which is the one after the last of [`seeds`].
pub fn extra_seed() -> Seeds {
    let next = seeds().end() + 1;
    next..=next
}

/// Returns a command that inherits no variables from morphcheck or nextest, and saves no regressions.
/// A program that was built here starts through the emulator that `SUBJECT_RUNNER` names, if any.
pub fn command(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let is_ours = Path::new(&program).starts_with(Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
    let emulator = env::var_os("SUBJECT_RUNNER").filter(|_| is_ours);
    let mut command = Command::new(emulator.as_deref().unwrap_or(program.as_ref()));
    command.args(emulator.map(|_| &program));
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

/// Fails the test, and says how to install `tool`, unless `tool --version` succeeds.
#[track_caller]
pub fn require(tool: &str, install: &str) {
    let mut words = tool.split(' ');
    let version = command(words.next().unwrap()).args(words).arg("--version").output();
    let is_installed = version.is_ok_and(|output| output.status.success());
    assert!(is_installed, "this test needs `{tool}`; install it with `{install}`");
}

/// Runs a build command, and returns the target name and the path of each executable that it reports.
fn executables(build: &mut Command) -> Vec<(String, PathBuf)> {
    let printed = succeed(build.arg("--message-format=json-render-diagnostics"));
    let messages = printed.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let name_and_path = |message: Value| {
        Some((message["target"]["name"].as_str()?.to_owned(), message["executable"].as_str()?.into()))
    };
    messages.filter_map(name_and_path).collect()
}

/// Runs a build command, and returns the last executable that it reports.
pub fn executable(build: &mut Command) -> PathBuf {
    executables(build).pop().unwrap().1
}

/// Returns the test binary of one of the targets in `subjects/`.
///
/// One cargo command builds them all, so that they compile in parallel. With `--workspace`, it selects the same
/// features as a plain `cargo test`, and so reuses the dependencies that are already built.
pub fn subjects(name: &str) -> &'static Path {
    static BINARIES: LazyLock<Vec<(String, PathBuf)>> = LazyLock::new(|| {
        let arguments = ["test", "--workspace", "--no-run", "--test=correct", "--test=guide", "--test=buggy"];
        built(&arguments)
    });
    &BINARIES.iter().find(|(target, _)| target == name).unwrap().1
}

/// Returns the binary of `subjects/programs`.
pub fn programs() -> &'static Path {
    static BINARY: LazyLock<PathBuf> =
        LazyLock::new(|| built(&["build", "--workspace", "--example=programs"]).pop().unwrap().1);
    &BINARY
}

pub fn buggy() -> &'static Path {
    subjects("buggy")
}

pub fn correct() -> &'static Path {
    subjects("correct")
}

/// The result of running a test binary.
pub struct Run {
    pub passed: bool,
    pub output: String,
    pub reports: Vec<Value>,
}

impl Run {
    /// Runs the tests whose names contain `filter`.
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

    /// The failures of the tests whose names contain `filter`.
    pub fn failures(&self, filter: &str) -> Vec<&Value> {
        let reports = self.reports.iter().filter(|report| report["test"].as_str().unwrap().contains(filter));
        reports.flat_map(|report| report["failures"].as_array().unwrap()).collect()
    }
}

/// A crate outside the workspace. All scratch crates share a target folder, so dependencies build once.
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
