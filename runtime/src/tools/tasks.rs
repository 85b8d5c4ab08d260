//! Running a generated test with the task that the subcommand has given it.

use std::sync::OnceLock;

use super::{coverage, guided, symbolic};
use crate::frontend::{Checks, Driver, TestId, TestRun, supervise};
use crate::report::protocol::{self, Order, Task};
use crate::report::{Report, storage};

/// `None` unless the subcommand has started this process.
fn order() -> Option<&'static Order> {
    static ORDER: OnceLock<Option<Order>> = OnceLock::new();
    let read = || {
        Some(protocol::parse(&std::env::var(protocol::VARIABLE).ok()?).unwrap_or_else(|why| panic!("{why}")))
    };
    ORDER.get_or_init(read).as_ref()
}

pub(super) fn task() -> &'static Task {
    order().map_or(&Task::Check, |order| &order.task)
}

pub(crate) fn run_test(id: TestId, checks: Checks) {
    if symbolic::is_interpreted() {
        return symbolic::interpret(id, checks);
    }
    match task() {
        Task::Fuzz | Task::FuzzUntilFailure => guided::catch_interrupt(),
        Task::Replay(..) => symbolic::enumerate_sequences(),
        _ => {}
    }
    let isolates = matches!(task(), Task::Isolate | Task::Replay(..));
    supervise::run_generated(id, checks, Driver { run, reply, isolates });
}

fn run(test: &mut TestRun<'_>) {
    match task() {
        Task::Check | Task::RecordCalls(_) => (Driver::ORDINARY.run)(test),
        Task::RecordCoverage => coverage::run(test),
        Task::Replay(settings, tapes) => symbolic::replay(test, *settings, tapes),
        task => guided::run(test, task),
    }
}

fn reply(report: &Report) {
    if let Some(file) = order().and_then(|order| order.reply.as_ref()) {
        storage::write_whole(file, &protocol::to_text(report))
            .expect("the subcommand's folder can be written to");
    }
}
