//! `isolate`: running cases in a worker process, which is the same test started again with a variable set.
//!
//! The test and its worker share a folder. The worker keeps its watch in `watch` and leaves its report in `report`.
//! If there is a file `case`, the worker runs only that case, which is how a crash is shrunk.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{self, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use super::watch::{Position, Stall, read_recipe, recipe_text, state_in};
use super::{Supervisor, Watch, exit, restart, stack_size, timeout};
use crate::engine::{Activity, Counterexample, CrashKind, Mode, Phase, Recipe, SHRINK_TIME, Stop, shrink};
use crate::frontend::{Check, TestRun, TestSetup};
use crate::report::{Summary, storage};

/// The variable that tells a worker its folder.
const WORKER: &str = "MORPHCHECK_WORKER";
/// The timeout while a hang is shrunk. The shrunk case must then outlast the full timeout.
const SHORT_TIMEOUT: Duration = Duration::from_millis(250);
/// How long a worker may take to reach its first case.
const MAX_START_TIME: Duration = Duration::from_secs(60);

pub(super) fn run(check: &Check<'_>, supervisor: &Supervisor<'_>) -> Summary {
    if let Some(folder) = env::var_os(WORKER) {
        work(check, supervisor.setup, Path::new(&folder));
    }
    let folder =
        Folder::new().unwrap_or_else(|error| panic!("`isolate` cannot make a temporary folder: {error}"));
    let workers = Workers { supervisor, folder: &folder.0 };
    let Some((stop, position)) = workers.run(None, timeout(check.spec)) else {
        return Summary::parse(&workers.read("report")).expect("a worker leaves a whole report or none");
    };
    Summary::of(&supervisor.report(&stop, &position, &|found| workers.shrink(found)))
}

fn work(check: &Check<'_>, setup: &TestSetup, folder: &Path) -> ! {
    // The pipe closes when the test ends, however it does.
    let abandoned = folder.to_owned();
    thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        let _ = fs::remove_dir_all(abandoned);
        exit(1)
    });
    let watch = Watch::leaked(Some(File::create(folder.join("watch")).expect("the worker's folder exists")));
    let summary = match fs::read_to_string(folder.join("case")).ok().as_deref().and_then(read_recipe) {
        Some((recipe, ignores_domains)) => {
            let mut runner = check.runner(setup.seed);
            runner.monitor = Some(watch.monitor());
            runner.run(&recipe, Mode { ignores_domains, ..Mode::FAST });
            String::new()
        }
        None => Summary::of(&TestRun::execute(check, setup, watch)).into_text(),
    };
    storage::write_whole(&folder.join("report"), &summary).expect("the worker can write its report");
    exit(0)
}

struct Folder(PathBuf);

impl Folder {
    fn new() -> io::Result<Self> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        loop {
            let name = format!("morphcheck-{}-{}", process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
            let path = env::temp_dir().join(name);
            match fs::create_dir(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                made => return made.map(|()| Self(path)),
            }
        }
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

/// Starts the workers of one test, one at a time.
struct Workers<'a> {
    supervisor: &'a Supervisor<'a>,
    folder: &'a Path,
}

impl Workers<'_> {
    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.folder.join(name)).unwrap_or_default()).into_owned()
    }

    /// Runs a worker to its end, and returns how and where it stopped. `None` if it lived to write its report.
    fn run(&self, only: Option<&Position>, timeout: Duration) -> Option<(Stop, Position)> {
        let ended = self.try_run(only, timeout);
        ended.unwrap_or_else(|error| panic!("`isolate` cannot run a worker: {error}"))
    }

    fn try_run(&self, only: Option<&Position>, timeout: Duration) -> io::Result<Option<(Stop, Position)>> {
        for old in ["watch", "report"] {
            let _ = fs::remove_file(self.folder.join(old));
        }
        if let Some(position) = only {
            fs::write(self.folder.join("case"), recipe_text(&position.recipe, position.ignores_domains))?;
        }
        let mut worker = restart::this_program()?
            .args(["--exact", "--nocapture", &self.supervisor.setup.name])
            .env(WORKER, self.folder)
            .env("MORPHCHECK_SEED", self.supervisor.setup.seed.to_string())
            .env("RUST_MIN_STACK", stack_size(self.supervisor.runner.spec).to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(File::create(self.folder.join("stderr"))?)
            .spawn()?;
        let (mut stall, started) = (Stall::new(timeout), Instant::now());
        let stop = loop {
            match worker.try_wait()? {
                Some(_) if self.folder.join("report").exists() => return Ok(None),
                Some(status) => break how_it_ended(status, &self.read("stderr")),
                None => {}
            }
            let state = state_in(&self.read("watch"));
            if stall.has_lasted(state) || (state == 0 && started.elapsed() > MAX_START_TIME) {
                worker.kill()?;
                worker.wait()?;
                break Stop::Hang(timeout);
            }
            thread::sleep((started.elapsed() / 8).clamp(Duration::from_micros(300), stall.interval()));
        };
        let watch = self.read("watch");
        if state_in(&watch) == 0 {
            return Err(io::Error::other(format!(
                "it never reached its first case; if tests need a runner, name it in `CARGO_TARGET_<TRIPLE>_RUNNER`\n{}",
                self.read("stderr")
            )));
        }
        Ok(Some((stop, Position::read(&watch))))
    }

    /// Shrinks a hang or crash, with a new worker for each try.
    fn shrink(&self, original: Counterexample) -> Counterexample {
        let (supervisor, ignores_domains) = (self.supervisor, original.ignores_domains);
        let again = |case: &_, timeout| {
            let (recipe, failures) = (Recipe::replay(case), String::new());
            let position =
                Position { activity: Activity::Source, case: 0, calls: 0, recipe, ignores_domains, failures };
            // An illegal case can be recognised without starting a worker.
            if original.phase != Phase::Step && !supervisor.runner.is_sequence() {
                supervisor.redraw(&original.stop, &position)?;
            }
            let (stop, Position { activity, calls, .. }) = self.run(Some(&position), timeout)?;
            let is_alike = std::mem::discriminant(&stop) == std::mem::discriminant(&original.stop);
            supervisor.redraw(&stop, &Position { activity, calls, ..position }).filter(|_| is_alike)
        };
        if original.evidence.case.arguments.is_empty() {
            return original;
        }
        let full = timeout(supervisor.runner.spec);
        let short = if let Stop::Hang(_) = original.stop { full.min(SHORT_TIMEOUT) } else { full };
        let shrunk = shrink(original.clone(), SHRINK_TIME * 2, &mut |case| again(case, short));
        if short == full { shrunk } else { again(&shrunk.evidence.case, full).unwrap_or(original) }
    }
}

fn how_it_ended(status: ExitStatus, stderr: &str) -> Stop {
    if stderr.contains("has overflowed its stack") {
        return Stop::Crash(CrashKind::BadAccess, "a stack overflow".into());
    }
    let last_line = stderr.lines().rfind(|line| !line.trim().is_empty());
    let last_words = last_line.map_or(String::new(), |line| format!("\nits last words: {line}"));
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        let (kind, how) = super::signals::crash(signal);
        return Stop::Crash(kind, (how + &last_words).into());
    }
    let (kind, how) = match status.code().filter(|_| cfg!(windows)).map(i32::cast_unsigned) {
        Some(0xC000_0409) => (CrashKind::Other, "an abort".to_owned()),
        Some(0xC000_00FD) => (CrashKind::BadAccess, "a stack overflow".to_owned()),
        Some(0xC000_0005) => (CrashKind::BadAccess, "a bad memory access".to_owned()),
        _ => (CrashKind::Other, format!("the process ended with {status}")),
    };
    Stop::Crash(kind, (how + &last_words).into())
}
