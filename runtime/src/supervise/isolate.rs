//! `isolate`: running cases in a worker process, which is this test again with a variable set.
//!
//! The two share a folder. The worker keeps its watch in `watch` and leaves its report in `report`. If there is a
//! file `case`, it runs only that, which is how a crash is shrunk.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{self, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use super::watch::{Position, Stall, read_recipe, recipe_text, state_in};
use super::{Activity, Death, Supervisor, Watch};
use crate::classify::{Cause, Fault};
use crate::generate::Recipe;
use crate::reduce::reduce;
use crate::report::conclude_from;
use crate::run::{Check, Mode, Phase, Progress, Property, SHRINK_TIME};
use crate::storage;

/// Holds the folder, in a worker.
const WORKER: &str = "MORPHCHECK_WORKER";
/// While shrinking a hang, a call counts as one after this long. The result must then outlast the full timeout.
const SHORT_TIMEOUT: Duration = Duration::from_millis(250);
/// How long a worker may take to reach its first case.
const START: Duration = Duration::from_secs(60);

pub(super) fn test(property: &dyn Property, mut supervisor: Supervisor<'_>) {
    if let Some(folder) = env::var_os(WORKER) {
        work(property, &mut supervisor, Path::new(&folder));
    }
    let folder =
        Folder::new().unwrap_or_else(|error| panic!("`isolate` cannot make a temporary folder: {error}"));
    match supervisor.run_worker(&folder.0, None, supervisor.timeout) {
        None => conclude_from(&fs::read_to_string(folder.0.join("report")).unwrap_or_default()),
        Some(death) => supervisor.report(death, &mut |fault| supervisor.shrink(&folder.0, fault)).conclude(),
    }
}

fn work(property: &dyn Property, supervisor: &mut Supervisor<'_>, folder: &Path) -> ! {
    // The pipe closes when the test ends, however it does.
    let abandoned = folder.to_owned();
    thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        let _ = fs::remove_dir_all(abandoned);
        process::exit(1)
    });
    let watch = Box::leak(Box::new(Watch::in_file(
        File::create(folder.join("watch")).expect("the worker's folder exists"),
    )));
    let runner = &mut supervisor.runner;
    let summary =
        if let Some(recipe) = fs::read_to_string(folder.join("case")).ok().as_deref().and_then(read_recipe) {
            runner.watch = Some(watch);
            runner.run(&recipe, Mode { unbounded: recipe.foreign, ..Mode::FAST }, Progress::DONE);
            String::new()
        } else {
            Check::test(property, runner.spec, runner.claim, supervisor.seed, Some((supervisor.test, watch)))
                .to_summary()
        };
    storage::write_whole(&folder.join("report"), &summary).expect("the worker can write its report");
    process::exit(0)
}

struct Folder(PathBuf);

impl Folder {
    fn new() -> io::Result<Self> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        loop {
            let path = env::temp_dir().join(format!(
                "morphcheck-{}-{}",
                process::id(),
                COUNT.fetch_add(1, Ordering::Relaxed)
            ));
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

impl Supervisor<'_> {
    /// Runs a worker to its end. `None` if it lived to write its report.
    fn run_worker(&self, folder: &Path, only: Option<&Recipe>, timeout: Duration) -> Option<Death> {
        self.try_worker(folder, only, timeout)
            .unwrap_or_else(|error| panic!("`isolate` cannot run a worker: {error}"))
    }

    fn try_worker(
        &self,
        folder: &Path,
        only: Option<&Recipe>,
        timeout: Duration,
    ) -> io::Result<Option<Death>> {
        let read =
            |name| String::from_utf8_lossy(&fs::read(folder.join(name)).unwrap_or_default()).into_owned();
        for old in ["watch", "report"] {
            let _ = fs::remove_file(folder.join(old));
        }
        if let Some(recipe) = only {
            fs::write(folder.join("case"), recipe_text(recipe))?;
        }
        let name = self.test.path.split_once("::").map_or(self.test.path, |(_crate, name)| name);
        let mut worker = Command::new(env::current_exe()?)
            .args(["--exact", "--nocapture", name])
            .env(WORKER, folder)
            .env("MORPHCHECK_SEED", self.seed.to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(File::create(folder.join("stderr"))?)
            .spawn()?;
        let (mut idle, started) = (Stall::new(timeout), Instant::now());
        let cause = loop {
            if let Some(status) = worker.try_wait()? {
                if folder.join("report").exists() {
                    return Ok(None);
                }
                break Cause::Crash(how_it_ended(status, &read("stderr")));
            }
            let state = state_in(&read("watch"));
            if idle.has_lasted(state) || (state == 0 && started.elapsed() > START) {
                worker.kill()?;
                worker.wait()?;
                break Cause::Hang(timeout);
            }
            thread::sleep((started.elapsed() / 8).clamp(Duration::from_micros(300), idle.interval()));
        };
        if state_in(&read("watch")) == 0 {
            return Err(io::Error::other(format!("it never reached its first case\n{}", read("stderr"))));
        }
        Ok(Some(Death { cause, position: Position::read(&read("watch")) }))
    }

    /// Shrinks a hang or crash, with a new worker for each try.
    fn shrink(&self, folder: &Path, fault: Fault) -> Fault {
        let original = fault.clone();
        let again = |case: &_, timeout| {
            let recipe = Recipe { foreign: original.unbounded, ..Recipe::replay(case) };
            let position =
                Position { activity: Activity::Source, case: 0, calls: 0, recipe, held: String::new() };
            // An illegal case needs no worker to tell.
            if original.phase != Phase::Step && !self.runner.is_sequence() {
                self.fault(&original.cause, &position)?;
            }
            let death = self.run_worker(folder, Some(&position.recipe), timeout)?;
            let is_alike = std::mem::discriminant(&death.cause) == std::mem::discriminant(&original.cause);
            self.fault(
                &death.cause,
                &Position { activity: death.position.activity, calls: death.position.calls, ..position },
            )
            .filter(|_| is_alike)
        };
        if original.evidence.case.arguments.is_empty() {
            return original;
        }
        let hangs = matches!(original.cause, Cause::Hang(_));
        let timeout = if hangs { self.timeout.min(SHORT_TIMEOUT) } else { self.timeout };
        let shrunk = reduce(fault, SHRINK_TIME * 2, &mut |case| again(case, timeout));
        if timeout == self.timeout {
            shrunk
        } else {
            again(&shrunk.evidence.case, self.timeout).unwrap_or_else(|| original.clone())
        }
    }
}

fn how_it_ended(status: ExitStatus, stderr: &str) -> String {
    if stderr.contains("has overflowed its stack") {
        return "a stack overflow".to_owned();
    }
    let last_words = stderr
        .lines()
        .rfind(|line| !line.trim().is_empty())
        .map_or(String::new(), |line| format!("\nits last words: {line}"));
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return super::signals::describe(signal) + &last_words;
    }
    format!("the process ended with {status}{last_words}")
}
