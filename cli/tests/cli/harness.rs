//! Creates scratch projects, and runs the subcommand on them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn fixture(name: &str) -> String {
    format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// The exit status and the output of a command that has finished.
pub struct Finished {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn run(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Asserts the exit status, and that each piece is in the output.
    #[track_caller]
    pub fn expect(self, status: i32, pieces: &[&str]) -> Self {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert_eq!(self.status, status, "{all}");
        for piece in pieces {
            assert!(all.contains(piece), "no {piece:?} in:\n{all}");
        }
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        let json: Value =
            serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{}{}", self.stdout, self.stderr));
        assert_eq!(json["format"], 1);
        json
    }
}

pub struct Scratch {
    pub root: PathBuf,
    target: PathBuf,
}

impl Scratch {
    /// A folder with these files. Its path has a space in it.
    pub fn folder(name: &str, files: &[(&str, &str)]) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cli scratch");
        let scratch = Self { root: folder.join(name), target: folder.join(format!("{name}-target")) };
        let _ = fs::remove_dir_all(&scratch.root);
        fs::create_dir_all(&scratch.root).unwrap();
        files.iter().for_each(|(path, content)| scratch.write(path, content));
        scratch
    }

    /// A library with no dependencies.
    pub fn library(name: &str, source: &str) -> Self {
        Self::folder(name, &[("Cargo.toml", &(package(name) + "[workspace]\n")), ("src/lib.rs", source)])
    }

    /// A library that depends on morphcheck. These libraries share a target folder, so morphcheck builds once.
    pub fn annotated(name: &str, source: &str) -> Self {
        let mut scratch = Self::library(name, source);
        let runtime = workspace().join("runtime");
        let dependency =
            format!("morphcheck = {{ path = {:?}, default-features = false }}", runtime.to_str().unwrap());
        scratch.write(
            "Cargo.toml",
            &format!(
                "{}[workspace]\n[profile.dev]\ndebug = false\n[dependencies]\n{dependency}\n",
                package(name)
            ),
        );
        fs::copy(workspace().join("Cargo.lock"), scratch.root.join("Cargo.lock")).unwrap();
        scratch.target.set_file_name("annotated-target");
        scratch
    }

    /// A library for `auto`. These share a cache, so morphcheck builds once.
    pub fn unannotated(name: &str, source: &str) -> Self {
        let mut scratch = Self::library(name, source);
        scratch.target.set_file_name("auto-target");
        scratch
    }

    pub fn write(&self, path: &str, content: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Takes the one file out of the folder `reports`.
    #[track_caller]
    pub fn only_report(&self) -> Value {
        let folder = self.root.join("reports");
        let files: Vec<_> =
            fs::read_dir(&folder).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap()).collect();
        fs::remove_dir_all(folder).unwrap();
        assert_eq!(files.len(), 1);
        serde_json::from_slice(&files[0]).unwrap()
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in
            env::vars().filter(|(name, _)| name.starts_with("MORPHCHECK_") || name.starts_with("NEXTEST"))
        {
            command.env_remove(name);
        }
        command.env("MORPHCHECK_SEED", "1").env("CARGO_TARGET_DIR", &self.target).env("RUST_BACKTRACE", "0");
        command.current_dir(&self.root).env_remove("CLICOLOR_FORCE");
        command
    }

    /// The subcommand, with arguments that are split as a shell would.
    pub fn morphcheck(&self, arguments: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_cargo-morphcheck"));
        command.arg("morphcheck").args(shlex::split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Finished {
        Finished::run(&mut self.morphcheck(arguments))
    }

    pub fn shell(&self, line: &str) -> Finished {
        Finished::run(self.command("sh").args(["-c", line]))
    }

    /// Fails the test, and says how to install `tool`, unless `tool --version` succeeds.
    #[track_caller]
    pub fn require(&self, tool: &str, install: &str) {
        let is_installed = self.shell(&format!("{tool} --version")).status == 0;
        assert!(is_installed, "this test needs `{tool}`; install it with `{install}`");
    }
}

pub fn package(name: &str) -> String {
    format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n")
}

pub fn strings(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item.as_str().unwrap()).collect()
}

/// Returns the number of the only line of `source` that contains `text`.
#[track_caller]
pub fn line_of(source: &str, text: &str) -> usize {
    assert_eq!(source.matches(text).count(), 1, "{text}");
    source.lines().position(|line| line.contains(text)).unwrap() + 1
}
