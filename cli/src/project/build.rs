//! Building test binaries, and learning how cargo would start each.
//!
//! `cargo test` is given this program as its runner. In that role the program only prints its working folder and its
//! environment variables, which include those that build scripts and `[env]` set.

use std::collections::HashMap;
use std::env;
use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::thread;

use anyhow::{Context, Result, bail};
use cargo_metadata::{Artifact, Message, TargetKind};
use serde::{Deserialize, Serialize};

use super::{Project, SpecialBuild, runner};
use crate::terminal;

/// How cargo starts a test binary.
#[derive(Debug, Serialize, Deserialize)]
struct Invocation {
    program: OsString,
    folder: OsString,
    variables: Vec<(OsString, OsString)>,
}

#[derive(Debug)]
pub struct Binary {
    pub package: String,
    /// `lib`, `bin-<name>`, `test-<name>` or `example-<name>`.
    pub target: String,
    invocation: Invocation,
    /// The user's own runner.
    runner: Option<cargo_config2::PathAndArgs>,
}

impl Binary {
    pub fn path(&self) -> &Path {
        self.invocation.program.as_ref()
    }

    /// The environment in which cargo would run the binary.
    pub fn variables(&self) -> &[(OsString, OsString)] {
        &self.invocation.variables
    }

    /// A name that is unique among the binaries of the workspace.
    pub fn label(&self) -> String {
        format!("{}/{}", self.package, self.target)
    }

    pub fn command(&self) -> Command {
        let mut command = match &self.runner {
            Some(runner) => Command::from(runner),
            None => Command::new(self.path()),
        };
        command.args(self.runner.as_ref().map(|_| self.path()));
        command
            .current_dir(&self.invocation.folder)
            .envs(self.invocation.variables.iter().map(|(name, value)| (name, value)));
        command
    }
}

/// Prints how cargo has started this program, in place of the test binary.
pub(super) fn describe(program: OsString) -> Result<ExitCode> {
    let invocation =
        Invocation { program, folder: env::current_dir()?.into(), variables: env::vars_os().collect() };
    terminal::print(&(serde_json::to_string(&invocation)? + "\n")).map(|()| ExitCode::SUCCESS)
}

impl Project {
    /// Builds the selected test binaries.
    pub(super) fn build(&self, special: Option<&SpecialBuild>) -> Result<Vec<Binary>> {
        let mut cargo = self.cargo_test(special)?;
        let CargoOutput { has_succeeded, printed, messages } = run_cargo(&mut cargo)?;
        if !has_succeeded {
            eprintln!("{messages}");
            bail!("the tests do not build; cargo's messages are above");
        }
        let artifacts: HashMap<PathBuf, Artifact> = (printed.iter())
            .filter_map(|line| match serde_json::from_str(line) {
                Ok(Message::CompilerArtifact(artifact)) => {
                    Some((artifact.executable.clone()?.into(), artifact))
                }
                _ => None,
            })
            .collect();
        let binary = |mut invocation: Invocation| {
            // The variables that we set for cargo must not reach the tests, which may run cargo themselves.
            invocation.variables.retain(|(name, _)| cargo.get_envs().all(|(ours, _)| ours != name));
            invocation.variables.extend(self.users_runner());
            let artifact =
                artifacts.get(Path::new(&invocation.program)).context("cargo ran an unknown binary")?;
            let package = self.members().iter().find(|package| package.id == artifact.package_id);
            let package = package.map_or(artifact.target.name.clone(), |package| package.name.to_string());
            let target = match &artifact.target.kind[0] {
                kind @ (TargetKind::Bin | TargetKind::Test | TargetKind::Example | TargetKind::Bench) => {
                    format!("{kind}-{}", artifact.target.name)
                }
                _ => "lib".to_owned(),
            };
            Ok(Binary { package, target, invocation, runner: self.tools.runner.clone() })
        };
        printed.iter().filter_map(|line| serde_json::from_str(line).ok()).map(binary).collect()
    }

    /// A cargo command on the selected packages, which writes its messages in this format.
    pub fn cargo(&self, verb: &str, format: &str, special: Option<&SpecialBuild>) -> Result<Command> {
        let mut cargo = Command::new(&self.tools.cargo);
        cargo.args([verb, "--message-format", format]);
        cargo.arg(if console::colors_enabled_stderr() { "--color=always" } else { "--color=never" });
        cargo.args([self.selection.package_flags(), self.selection.network_flags()].concat());
        cargo.arg("--target-dir").arg(special.map_or(self.target_folder(), |special| special.folder.clone()));
        if let Some(SpecialBuild { folder, switch, instrumentation }) = special {
            cargo.env("CARGO_BUILD_BUILD_DIR", folder).envs(switch.map(|switch| (switch, "1")));
            // With `--target`, build scripts and proc macros are built separately, and are not instrumented.
            cargo.args(["--target", &self.tools.triple]);
            instrumentation.apply(&mut cargo, &this_program()?, self.tools.wrapper.as_deref())?;
        }
        Ok(cargo)
    }

    fn cargo_test(&self, special: Option<&SpecialBuild>) -> Result<Command> {
        let mut cargo = self.cargo("test", "json-render-diagnostics", special)?;
        cargo.args(self.selection.target_flags());
        self.set_runner(&mut cargo, runner::DESCRIBE)?;
        Ok(cargo)
    }
}

pub fn this_program() -> Result<PathBuf> {
    env::current_exe().context("cannot find this program's own file")
}

/// What cargo wrote, without its lines of progress.
pub struct CargoOutput {
    pub has_succeeded: bool,
    pub printed: Vec<String>,
    pub messages: String,
}

pub fn run_cargo(cargo: &mut Command) -> Result<CargoOutput> {
    let progress = terminal::progress("Building", None);
    let mut child = (cargo.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn())
        .context("cannot run cargo")?;
    let lines = |pipe: Box<dyn std::io::Read + Send>| {
        BufReader::new(pipe)
            .split(b'\n')
            .map_while(Result::ok)
            .map(|line| String::from_utf8_lossy(&line).into_owned())
    };
    let stdout = lines(Box::new(child.stdout.take().expect("it is piped")));
    let stderr = lines(Box::new(child.stderr.take().expect("it is piped")));
    let (printed, messages) = thread::scope(|scope| {
        let printed = scope.spawn(|| stdout.collect());
        let is_status = |line: &String| {
            let line = console::strip_ansi_codes(line);
            let verb = line.split_whitespace().next().unwrap_or("");
            let is_status =
                ["Compiling", "Downloading", "Downloaded", "Blocking", "Updating"].contains(&verb);
            if is_status {
                progress.set_message(line.trim().to_owned());
            }
            is_status
        };
        let messages: Vec<String> = stderr.filter(|line| !is_status(line)).collect();
        (printed.join().expect("reading lines does not panic"), messages)
    });
    Ok(CargoOutput { has_succeeded: child.wait()?.success(), printed, messages: messages.join("\n") })
}
