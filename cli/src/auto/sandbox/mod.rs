//! The sandbox in which unknown code runs. This program starts itself, enters it, and then becomes the harness.

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod linux;

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail};
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
use linux::confine;

use crate::project::this_program;

/// The first argument of this program when it is to start another: in the sandbox, or only with limits.
const CONFINED: &str = "--run-confined";
const LIMITED: &str = "--run-limited";

/// The address space of one process, and the size of one file that it writes.
pub const MAX_MEMORY: u64 = 768 << 20;
#[cfg(unix)]
const MAX_FILE_SIZE: u64 = 64 << 20;

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
fn confine(_: &Path) -> Result<()> {
    bail!("it needs Linux, on 64-bit x86 or Arm")
}

/// Starts the program that the arguments name, if this one was started for that. Without one, it only tries the sandbox.
pub fn serve() -> Option<Result<ExitCode>> {
    let mut arguments = env::args_os().skip(1);
    let mode = arguments.next().filter(|first| first == CONFINED || first == LIMITED)?;
    let start = || {
        #[cfg(unix)]
        {
            use rustix::process::{Resource, Rlimit, setrlimit};
            for (resource, limit) in
                [(Resource::As, MAX_MEMORY), (Resource::Fsize, MAX_FILE_SIZE), (Resource::Core, 0)]
            {
                // It fails where the limit is lower already, and macOS has none on address space.
                let _ = setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) });
            }
        }
        if mode == CONFINED {
            confine(&env::current_dir()?)?;
        }
        let Some(program) = arguments.next() else { return Ok(ExitCode::SUCCESS) };
        let mut command = Command::new(program);
        command.args(arguments);
        #[cfg(unix)]
        return Err(std::os::unix::process::CommandExt::exec(&mut command))
            .context("cannot start the harness");
        #[cfg(not(unix))]
        Ok(ExitCode::from(u8::from(!command.status().context("cannot start the harness")?.success())))
    };
    Some({ start }())
}

pub struct Sandbox {
    pub is_on: bool,
    this_program: PathBuf,
    /// The one folder that the code may change.
    scratch: tempfile::TempDir,
}

impl Sandbox {
    /// It is an error if it is to be on, and this machine has none.
    pub fn new(is_on: bool) -> Result<Self> {
        let scratch = tempfile::Builder::new()
            .prefix("morphcheck-auto-")
            .tempdir()
            .context("cannot create a scratch folder")?;
        let sandbox = Self { is_on, this_program: this_program()?, scratch };
        let trial = sandbox.launcher().output().context("cannot try the sandbox")?;
        if !trial.status.success() {
            let said = String::from_utf8_lossy(&trial.stderr);
            bail!(
                "there is no sandbox here: {}\n`auto` calls every public function with drawn arguments, which may delete \
                 files or send messages. Pass `--no-sandbox` only for a crate that does neither, or in a machine that you can throw away",
                console::strip_ansi_codes(&said).trim().trim_start_matches("error: ")
            );
        }
        Ok(sandbox)
    }

    fn launcher(&self) -> Command {
        let (mut command, scratch) = (Command::new(&self.this_program), self.scratch.path());
        command.arg(if self.is_on { CONFINED } else { LIMITED }).current_dir(scratch);
        command.envs(["HOME", "TMPDIR"].map(|name| (name, scratch)));
        // What is meant for the user's own tests would change the harness's.
        env::vars_os()
            .filter(|(name, _)| name.as_encoded_bytes().starts_with(b"MORPHCHECK_"))
            .for_each(|(name, _)| _ = command.env_remove(name));
        // Each of glibc's arenas reserves 64 MiB of the address space.
        command.env("MALLOC_ARENA_MAX", "3").env("RUST_BACKTRACE", "0");
        command
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    pub fn command(&self, program: &Path) -> Command {
        let mut command = self.launcher();
        command.arg(program);
        command
    }
}
