//! A worker of `cargo morphcheck auto`: it makes sequences of calls on a crate's whole public API.
//!
//! The subcommand generates a [`Harness`] with one function for each call, and says what each takes and gives. A case is
//! a `program` of such calls. The `explorer` is its generator, the `machine` its property, and `failures` its observer.
//! A call that hangs or crashes ends the worker, and the next one describes and shrinks it.
#![allow(unsafe_code)]

mod catalogue;
mod compose;
mod costs;
mod explorer;
mod failures;
mod harness;
mod journal;
mod machine;
pub mod messages;
mod objects;
mod program;
mod stock;
mod trail;

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

pub use harness::{DrawnType, Harness, Passing};

use crate::engine::{
    Budget, Claim, CrashKind, Expectation, Options, Overflow, Policy, Runner, Search, Spec, Stop, Until,
};
use crate::frontend::supervise::{self, Watch};
use crate::input::Input;
use crate::report::protocol;
use explorer::Explorer;
use failures::Failures;
use machine::Machine;
use messages::{Death, Mishap, Mission, News, Shift};

/// The seconds after which a call ends its worker. Only a much longer wait, in its own test, shows that it hangs.
const TIMEOUT: f64 = 0.25;
/// As much as the main thread of a program has, and so more than a test has.
const STACK: usize = 8 << 20;

fn read<T: Input>(path: &Path) -> T {
    let text = std::fs::read_to_string(path).expect("the subcommand has written the file");
    protocol::parse(&text).unwrap_or_else(|why| panic!("{why}"))
}

/// The `main` of a harness.
///
/// # Safety
/// The mission on the command line must describe these calls truly: each takes its arguments in the way stated, and
/// nothing keeps a reference to an object but the arguments and products that are said to be able to.
pub unsafe fn serve(harness: Harness) {
    let words: Vec<_> = std::env::args_os().collect();
    let mission: Mission = read(words[1].as_ref());
    let shift: Shift = protocol::parse(&words[2].to_string_lossy()).unwrap_or_else(|why| panic!("{why}"));
    let worker = std::thread::Builder::new().stack_size(STACK).spawn(move || work(harness, &mission, &shift));
    worker.expect("a worker can start a thread").join().expect("the search does not panic");
}

fn work(harness: Harness, mission: &Mission, shift: &Shift) {
    let options = Options { timeout: Some(TIMEOUT), overflow: Overflow::Fail, ..Options::DEFAULT };
    let (spec, claim) = (Spec { options, ..Spec::PLAIN }, Claim::new("auto", Expectation::Contract));
    let (machine, watch, started) = (Machine::new(harness, mission), Watch::leaked(None), Instant::now());
    let mut runner = Runner::new(&machine, &spec, &claim, shift.seed);
    runner.monitor = Some(watch.monitor());
    let (known, key) = Default::default();
    let failures = Failures { machine: &machine, seed: shift.seed, known, key };

    let is_shrinking = AtomicBool::new(false);
    let last_words = |stop: &Stop, case: String, calls: u64| {
        let mishap = match stop {
            Stop::Crash(CrashKind::Exit, _) => Mishap::Exit,
            Stop::Crash(kind, how) => {
                Mishap::Crash { how: how.to_string(), is_bad_access: *kind == CrashKind::BadAccess }
            }
            _ => Mishap::Hang,
        };
        News::Died(Death { case, calls, mishap, was_shrinking: is_shrinking.load(Relaxed) }).send();
    };
    supervise::run_or_exit(watch, &spec, &last_words, &mut || {
        if let Some(death) = shift.death.as_deref().map(read::<Death>)
            && let Some(case) = failures.describe(&runner, &death).filter(|_| shift.may_shrink)
        {
            is_shrinking.store(true, Relaxed);
            failures.shrink_deadly(&runner, case, &death.mishap);
            is_shrinking.store(false, Relaxed);
        }
        if shift.left_millis > 0 {
            let mut explorer = Explorer::new(shift, &runner, &failures);
            let cases = Some(shift.cases).filter(|&cases| cases > 0);
            let mut search = Search::new(&runner, Policy { until: Until::BudgetIsSpent, ..Policy::DEFAULT });
            search.run(
                &mut explorer,
                &mut [&mut &failures],
                cases.map(|_| Budget::new(cases, None, started)),
            );
            explorer.exchange_news();
        }
    });
}
