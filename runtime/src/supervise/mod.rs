//! Hangs and crashes: naming the input of a call that never returns.
//!
//! A test does its work on another thread or, with `isolate`, in another process, which keeps a [`Watch`] up to
//! date. If that stops, the test's own thread draws the case again without calling the function, and reports it.

mod isolate;
#[cfg(unix)]
mod signals;
mod watch;

#[cfg(unix)]
use std::io::Write;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

pub(crate) use watch::{Activity, Watch};
use watch::{Position, Stall};

use crate::classify::{Cause, Fault};
use crate::guided::catch_interrupt;
use crate::regressions::Regressions;
use crate::report::{Report, Topic};
use crate::run::{
    Checks, Claim, Finding, Job, Mode, Phase, Progress, Property, Request, Runner, Settings, Spec, Task, Test,
};

/// How long one call may take, unless `timeout` is stated.
const TIMEOUT: Duration = Duration::from_secs(10);

/// The work of a test, for the thread that does it.
pub(crate) struct Search {
    pub(crate) test: Test,
    pub(crate) seed: u64,
    pub(crate) watch: &'static Watch,
    pub(crate) report: Option<Report>,
}

/// Work that did not end.
struct Death {
    cause: Cause,
    position: Position,
}

/// The thread of a generated test.
struct Supervisor<'a> {
    runner: Runner<'a>,
    test: &'a Test,
    seed: u64,
    timeout: Duration,
    started: Instant,
}

/// Runs a generated test.
pub(crate) fn test(property: &dyn Property, spec: &Spec<'_>, claim: &Claim<'_>, test: &Test, checks: Checks) {
    let seed = Settings::get().seed();
    let timeout = spec
        .options
        .timeout
        .map_or(TIMEOUT, |seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
    let supervisor = Supervisor {
        runner: Runner::new(property, spec, claim, seed),
        test,
        seed,
        timeout,
        started: Instant::now(),
    };
    catch_interrupt(Settings::get().task.as_ref());
    if spec.options.isolate || matches!(Settings::get().task, Some(Task::Isolate | Task::Solved(_))) {
        isolate::test(property, supervisor);
    } else {
        supervisor.on_a_thread(checks).conclude();
    }
}

impl Supervisor<'_> {
    fn on_a_thread(&self, checks: Checks) -> Report {
        // It is never freed, as a thread that hangs keeps using it.
        let watch: &'static Watch = Box::leak(Box::default());
        let (sender, done) = mpsc::channel();
        let (test, seed) = (*self.test, self.seed);
        let worker = thread::Builder::new()
            .name(thread::current().name().unwrap_or("morphcheck").to_owned())
            .spawn(move || {
                #[cfg(unix)]
                signals::report_to(watch);
                let mut search = Search { test, seed, watch, report: None };
                checks(&mut Request(Job::Search(&mut search)));
                let _ = sender.send(search.report);
            });
        let worker = worker.expect("a test can start a thread");
        let unshrunk = |cause| self.report(Death { cause, position: watch.position() }, &mut |fault| fault);
        let mut stall = Stall::new(self.timeout);
        loop {
            match done.recv_timeout(stall.interval()) {
                Ok(report) => return report.expect("the claim was checked"),
                Err(RecvTimeoutError::Disconnected) => {
                    std::panic::resume_unwind(worker.join().expect_err("it ended without a word"))
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            #[cfg(unix)]
            if let Some(how) = signals::crash(watch) {
                let report = unshrunk(Cause::Crash(how));
                // The process is about to end, and libtest's capture with it.
                let _ = writeln!(std::io::stderr(), "\n{}\n", report.failures[0]);
                signals::release(watch);
                loop {
                    thread::park();
                }
            }
            if stall.has_lasted(watch.state()) {
                return unshrunk(Cause::Hang(self.timeout));
            }
        }
    }

    /// Draws the case again, as far as is safe. `None` if it is not a legal one.
    fn fault(&self, cause: &Cause, position: &Position) -> Option<Fault> {
        let (phase, stop_at) = match position.activity {
            _ if position.calls > 0 => (Phase::Source, Activity::Source),
            Activity::Source => (Phase::Source, Activity::Source),
            Activity::FollowUp => (Phase::FollowUp, Activity::Source),
            Activity::Clause => (Phase::Step, Activity::Clause),
            Activity::Idle | Activity::Drawing => return None,
        };
        let (stop_at, stop_call) =
            if self.runner.is_sequence() { (None, Some(position.calls)) } else { (Some(stop_at), None) };
        let mode = Mode { stop_at, stop_call, unbounded: position.recipe.foreign, ..Mode::FULL };
        let mut trial = self.runner.run(&position.recipe, mode, Progress::DONE);
        trial.phase = phase;
        trial.was_stopped().then(|| Fault::new(cause.clone(), &mut trial))
    }

    fn report(&self, Death { cause, position }: Death, shrink: &mut dyn FnMut(Fault) -> Fault) -> Report {
        let regressions = Regressions::of(self.test, &self.runner, Settings::get().save);
        let fault = self.fault(&cause, &position).unwrap_or_else(|| Fault::without_input(cause));
        let mut found = Finding::new(fault, position.case);
        found.save(Some(&regressions));
        found.fault = shrink(found.fault);
        found.save(Some(&regressions));
        let mut report = Report::new(Some(self.test), self.seed);
        let postscript = match &*position.held {
            "" => String::new(),
            held => format!("\n\nit happened after this was found:\n\n{held}"),
        };
        report.add_failure(&Topic::of(&self.runner), found, &postscript);
        report.finish(&self.runner, position.case, 0, self.started.elapsed());
        report
    }
}
