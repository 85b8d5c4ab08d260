//! Runs a process, and measures its time and memory.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Usage {
    pub succeeded: bool,
    /// User plus system time, including child processes that were waited for.
    pub seconds: f64,
    pub peak_mib: f64,
    /// Stdout and stderr, interleaved.
    pub output: String,
}

/// The folder of this package.
pub fn package_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn scratch(name: &str) -> PathBuf {
    let folder = package_root().join("target/scratch").join(name);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// The hard limit equals the soft one, so the process gets a signal that it cannot catch.
pub fn limit_cpu_time(command: &mut Command, seconds: u64) {
    let limit = libc::rlimit { rlim_cur: seconds, rlim_max: seconds };
    // SAFETY: the closure makes one system call, which allocates nothing and takes no lock.
    unsafe {
        command.pre_exec(move || match libc::setrlimit(libc::RLIMIT_CPU, &limit) {
            0 => Ok(()),
            _ => Err(std::io::Error::last_os_error()),
        });
    }
}

#[expect(clippy::zombie_processes, reason = "`wait4` reaps it")]
pub fn measure(command: &mut Command) -> Usage {
    let path = scratch("output").join(std::process::id().to_string());
    let log = File::create(&path).unwrap();
    let child = command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
    let mut status = 0;
    // SAFETY: zeros are a valid `rusage`, and both pointers outlive the call.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        assert!(libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) > 0);
        usage
    };
    let output = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
    fs::remove_file(path).unwrap();
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    Usage {
        succeeded: status == 0,
        seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime),
        peak_mib: usage.ru_maxrss as f64 / if cfg!(target_os = "macos") { 1_048_576.0 } else { 1024.0 },
        output,
    }
}

impl Usage {
    pub fn passed(self) -> Self {
        assert!(self.succeeded, "{}", self.output);
        self
    }

    /// The rest of each output line that begins with `start`.
    pub fn lines_after<'a>(&'a self, start: &'a str) -> impl Iterator<Item = &'a str> {
        self.output.lines().filter_map(move |line| line.strip_prefix(start))
    }
}
