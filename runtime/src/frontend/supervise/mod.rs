//! Hangs and crashes: naming the input of a call that never returns.
//!
//! The thread that runs the cases keeps a [`Watch`] up to date, and a [`Supervisor`] looks at that from another thread
//! or, with `isolate`, from another process. If the work stops, the supervisor draws the case again without calling the
//! function, and reports it.

#[cfg_attr(windows, path = "exits_on_windows.rs")]
#[cfg(any(unix, windows))]
mod exits;
mod isolate;
mod restart;
#[cfg(unix)]
mod signals;
mod watch;

use std::io::Write;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{process, thread};

pub(crate) use watch::Watch;
use watch::{Position, Stall};

use super::{Check, Checks, Driver, Request, Settings, TestId, TestRun, TestSetup, Wanted};
use crate::draw::Choices;
use crate::engine::{Activity, Counterexample, Large, Mode, Phase, Property, Runner, Spec, Stop};
use crate::report::{Failure, Persistence, Report, Summary, Topic};
use crate::support::CAN_RUN;

/// How long one call may take, unless the test has a `timeout`.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

fn not_run(what: &str, seed: u64) -> Report {
    let mut report = Report::new(what, seed);
    report
        .warnings
        .push(format!("`{what}` was not checked, as morphcheck does not run under Miri or on wasm"));
    report
}

/// Runs a generated test, and fails it if it finds anything.
pub(crate) fn run_generated(id: TestId, checks: Checks, driver: Driver) {
    if !CAN_RUN {
        return Summary::of(&not_run(id.name(), 0)).conclude();
    }
    Request::send(checks, Wanted::Test(id.number), &mut |check| {
        let setup = TestSetup::generated(id, check.spec, driver);
        let supervisor =
            Supervisor { runner: check.runner(setup.seed), setup: &setup, started: Instant::now() };
        if check.spec.options.isolate || driver.isolates {
            isolate::run(check, &supervisor).conclude();
        } else {
            Summary::of(&supervisor.run_on_a_thread(checks, id)).conclude();
        }
    });
}

/// Lends a property that draws the same sources as a check does. Unlike the check, any thread can call it.
type Describer<'a> = dyn Fn(&mut dyn FnMut(&dyn Property)) + Sync + 'a;

/// Runs a check that cannot leave this thread. Nothing can return from a call that hangs, so the process then exits.
pub(super) fn run_in_place(
    check: &Check<'_>,
    setup: &TestSetup,
    watch: &'static Watch,
    describer: &Describer<'_>,
) -> Report {
    if !CAN_RUN {
        return not_run(check.spec.name, setup.seed);
    }
    let (spec, claim, started) = (check.spec, check.claim, Instant::now());
    let on_stop = |stop: &Stop| {
        describer(&mut |property| {
            let supervisor =
                Supervisor { runner: Runner::new(property, spec, claim, setup.seed), setup, started };
            show_before_exit(&supervisor.report(stop, &watch.position(), &|found| found));
        });
        if let Stop::Hang(_) = stop {
            exit(101);
        }
        watch.release_crash();
    };
    beside_a_watcher(watch, spec, &on_stop, || run_watched(check, setup, watch))
}

/// Works on this thread, while another calls `on_stop` if that hangs or crashes.
fn beside_a_watcher<T>(
    watch: &'static Watch,
    spec: &Spec<'_>,
    on_stop: &(dyn Fn(&Stop) + Sync),
    work: impl FnOnce() -> T,
) -> T {
    let (running, ended) = mpsc::channel();
    #[cfg(any(unix, windows))]
    exits::begin_test(watch);
    thread::scope(|scope| {
        scope.spawn(move || wait(&ended, watch, spec).inspect_err(on_stop).is_ok());
        let _running = running;
        work()
    })
}

/// Runs cases on this thread. If one hangs or crashes, `last_words` gets its text and how many of its calls had begun, and
/// the process ends.
#[cfg(feature = "_tools")]
pub(crate) fn run_or_exit(
    watch: &'static Watch,
    spec: &Spec<'_>,
    last_words: &(dyn Fn(&Stop, String, u64) + Sync),
    work: &mut dyn FnMut(),
) {
    let on_stop = |stop: &Stop| {
        let Position { recipe, calls, .. } = watch.position();
        last_words(stop, recipe.given.and_then(|case| case.to_text()).unwrap_or_default(), calls);
        watch.release_crash();
        exit(101);
    };
    beside_a_watcher(watch, spec, &on_stop, || {
        #[cfg(unix)]
        let _crashes = signals::Reporting::to(watch);
        work();
    });
}

fn run_watched(check: &Check<'_>, setup: &TestSetup, watch: &'static Watch) -> Report {
    #[cfg(unix)]
    let _crashes = signals::Reporting::to(watch);
    TestRun::execute(check, setup, watch)
}

/// Enough for code that recurses once for each element of the largest input, unoptimised. Unused stack costs no memory.
fn stack_size(spec: &Spec<'_>) -> usize {
    let stated = std::env::var("RUST_MIN_STACK").ok().and_then(|bytes| bytes.parse().ok());
    let bytes_per_element = if cfg!(target_pointer_width = "64") { 8192 } else { 1024 };
    (Large::longest(spec, Settings::get().size) * bytes_per_element).max(stated.unwrap_or(0))
}

pub(crate) fn timeout(spec: &Spec<'_>) -> Duration {
    let Some(seconds) = spec.options.timeout else { return DEFAULT_TIMEOUT };
    Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
}

/// Waits until the watched thread sends its report or drops the sender. It is an error if it hangs or crashes first.
fn wait(result: &Receiver<Report>, watch: &Watch, spec: &Spec<'_>) -> Result<Option<Report>, Stop> {
    let mut stall = Stall::new(timeout(spec));
    loop {
        let ending = match result.recv_timeout(stall.interval()) {
            Err(RecvTimeoutError::Timeout) => {
                stall.has_lasted(watch.state()).then(|| Err(Stop::Hang(timeout(spec))))
            }
            ended => Some(Ok(ended.ok())),
        };
        #[cfg(any(unix, windows))]
        if ending.is_some() {
            exits::end_test(watch);
        }
        #[cfg(unix)]
        if let Some(signal) = watch.crash() {
            let (kind, how) = signals::crash(signal);
            return Err(Stop::Crash(kind, how.into()));
        }
        if let Some(ending) = ending {
            return ending;
        }
    }
}

/// Ends the process on purpose, so that no test takes it for a crash.
fn exit(status: i32) -> ! {
    #[cfg(any(unix, windows))]
    exits::allow();
    process::exit(status)
}

/// Bypasses libtest's capture of output, which is lost when the process ends.
fn show_before_exit(report: &Report) {
    let _ = writeln!(std::io::stderr(), "\n{}\n", report.failures[0]);
}

type Shrink<'a> = dyn Fn(Counterexample) -> Counterexample + 'a;

struct Supervisor<'a> {
    runner: Runner<'a>,
    setup: &'a TestSetup,
    started: Instant,
}

impl Supervisor<'_> {
    /// Runs the cases on a new thread, which is left behind if it hangs.
    fn run_on_a_thread(&self, checks: Checks, id: TestId) -> Report {
        let (watch, setup, (sender, report)) = (Watch::leaked(None), self.setup.clone(), mpsc::channel());
        let mut run = move |check: &Check<'_>| drop(sender.send(run_watched(check, &setup, watch)));
        let work = move || Request::send(checks, Wanted::Test(id.number), &mut run);
        let name = thread::current().name().unwrap_or("morphcheck").to_owned();
        #[cfg(any(unix, windows))]
        {
            exits::expect_libtest();
            exits::begin_test(watch);
        }
        let worker = thread::Builder::new()
            .name(name)
            .stack_size(stack_size(self.runner.spec))
            .spawn(work)
            .expect("a test can start a thread");
        let stop = match wait(&report, watch, self.runner.spec) {
            Ok(Some(report)) => return report,
            Ok(None) => std::panic::resume_unwind(worker.join().expect_err("only a panic sends no report")),
            Err(stop) => stop,
        };
        let report = self.report(&stop, &watch.position(), &|found| found);
        if let Stop::Crash(..) = stop {
            show_before_exit(&report);
            watch.release_crash();
            loop {
                thread::park();
            }
        }
        report
    }

    /// Draws the case again, as far as is safe. `None` if it is not a legal one.
    fn redraw(&self, stop: &Stop, position: &Position) -> Option<Counterexample> {
        let (phase, stop_at) = match position.activity {
            _ if position.calls > 0 => (Phase::Source, Activity::Source),
            Activity::Source => (Phase::Source, Activity::Source),
            Activity::FollowUp => (Phase::FollowUp, Activity::Source),
            Activity::Clause => (Phase::Step, Activity::Clause),
            Activity::Idle | Activity::Drawing => return None,
        };
        let (stop_at, stop_call) =
            if self.runner.is_sequence() { (None, Some(position.calls)) } else { (Some(stop_at), None) };
        let mode = Mode { stop_at, stop_call, ignores_domains: position.ignores_domains, ..Mode::FULL };
        let mut trial = self.runner.run(&position.recipe, mode);
        trial.phase = phase;
        trial.was_cut_short().then(|| Counterexample::new(stop.clone(), &mut trial))
    }

    /// Saves and reports the case at which the work stopped.
    fn report(&self, stop: &Stop, position: &Position, shrink: &Shrink<'_>) -> Report {
        let (setup, topic) = (self.setup, Topic::of(&self.runner));
        let mut first =
            self.redraw(stop, position).unwrap_or_else(|| Counterexample::without_input(stop.clone()));
        first.found_at = position.case;
        let saved = setup.save(&first, &Persistence::Nowhere);
        let shrunk = shrink(first.clone()).in_place_of(&first);
        let postscript = match &*position.failures {
            "" => String::new(),
            earlier => format!("\n\nit happened after this was found:\n\n{earlier}"),
        };
        let (mut report, mut failure) = (Report::new(&setup.name, setup.seed), Failure::new(&topic, &shrunk));
        failure.persistence = setup.save(&shrunk, &saved);
        (report.cases, report.seconds) = (position.case, self.started.elapsed().as_secs_f64());
        let size =
            if let Choices::Large { length, .. } = position.recipe.choices { Some(length + 1) } else { None };
        setup.add_failure(&mut report, failure, &postscript, size);
        setup.publish(&mut report, &topic);
        report
    }
}
