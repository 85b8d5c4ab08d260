//! Running processes with a time limit, several at once, and leaving none behind.

use std::io::{Read, Seek, SeekFrom};
use std::num::NonZero;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Once;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

/// How many bytes are kept from the end of a process's output.
const MAX_OUTPUT: u64 = 16 << 20;
/// How long a process has to end by itself after Ctrl-C.
#[cfg(unix)]
const GRACE_PERIOD: Duration = Duration::from_secs(5);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// Whether the user has pressed Ctrl-C.
pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Relaxed)
}

/// Children have their own process groups, so Ctrl-C does not reach them. The thread that waits for a child ends it.
fn catch_interrupts() {
    static CATCH: Once = Once::new();
    CATCH.call_once(|| {
        // Without the handler Ctrl-C still ends this program, but not its children.
        let _ = ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Relaxed) || RUNNING.load(Relaxed) == 0 {
                std::process::exit(130);
            }
        });
    });
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Passed,
    Failed,
    /// A signal ended the process.
    Crashed,
    TimedOut,
}

pub struct Finished {
    pub ending: Ending,
    /// The process's stdout and stderr, interleaved.
    pub output: String,
}

pub fn run(command: &mut Command, timeout: Duration) -> Result<Finished> {
    run_watched(command, timeout, &mut || {})
}

/// Runs a command, and calls `on_tick` about twice a second until it ends.
pub fn run_watched(command: &mut Command, timeout: Duration, on_tick: &mut dyn FnMut()) -> Result<Finished> {
    catch_interrupts();
    // Output goes to a file, because a process that the test leaves behind would hold a pipe open.
    let mut file = tempfile::tempfile().context("cannot create a temporary file")?;
    command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file.try_clone()?);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    RUNNING.fetch_add(1, Relaxed);
    let status = command.spawn().and_then(|child| wait(child, timeout, on_tick));
    RUNNING.fetch_sub(1, Relaxed);
    let ending = match status.with_context(|| format!("cannot run {}", command.get_program().display()))? {
        _ if is_interrupted() => bail!("interrupted"),
        None => Ending::TimedOut,
        Some(status) if status.success() => Ending::Passed,
        Some(status) if status.code().is_some() => Ending::Failed,
        Some(_) => Ending::Crashed,
    };
    let mut output = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(MAX_OUTPUT)))?;
    file.take(MAX_OUTPUT).read_to_end(&mut output)?;
    Ok(Finished { ending, output: String::from_utf8_lossy(&output).into_owned() })
}

/// Waits for the child. `None` if it had to be ended, after the timeout or Ctrl-C.
fn wait(
    mut child: Child,
    timeout: Duration,
    on_tick: &mut dyn FnMut(),
) -> std::io::Result<Option<ExitStatus>> {
    let (started, mut last_tick) = (Instant::now(), Instant::now());
    while started.elapsed() < timeout && !is_interrupted() {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        if last_tick.elapsed() > Duration::from_millis(500) {
            on_tick();
            last_tick = Instant::now();
        }
        thread::sleep((started.elapsed() / 8).clamp(Duration::from_micros(200), Duration::from_millis(20)));
    }
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let (group, asked) = (Pid::from_child(&child), Instant::now());
        if is_interrupted() {
            // The child may have children of its own to end, or work to save.
            let _ = kill_process_group(group, Signal::INT);
            while child.try_wait()?.is_none() && asked.elapsed() < GRACE_PERIOD {
                thread::sleep(Duration::from_millis(10));
            }
        } else {
            // At each signal, one thread of an instrumented program logs where it is stuck.
            for _ in 0..4 {
                let _ = kill_process_group(group, Signal::XCPU);
                thread::sleep(Duration::from_millis(10));
            }
        }
        let _ = kill_process_group(group, Signal::KILL);
    }
    let _ = child.kill();
    child.wait().map(|_| None)
}

/// The results for all items, in their order. After an error no more work begins.
pub fn in_parallel<T: Sync, U: Send>(
    items: &[T],
    jobs: Option<NonZero<usize>>,
    work: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let jobs = jobs.or(thread::available_parallelism().ok()).map_or(1, NonZero::get);
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut done = Vec::new();
        loop {
            let at = next.fetch_add(1, Relaxed);
            let Some(item) = items.get(at) else { return done };
            done.push((at, work(item).inspect_err(|_| next.store(items.len(), Relaxed))));
        }
    };
    let mut results: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs.min(items.len())).map(|_| scope.spawn(worker)).collect();
        workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}
