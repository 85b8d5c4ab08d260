//! Calls a second on one stack, beside proptest-state-machine; and memory over a million sequences.
//!
//! `cargo test --test sequence_cost -- --nocapture --test-threads 1`. It is a test target, as `#[sequences]` makes
//! tests, but a plain `cargo test` leaves it out.

use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use proptest::prelude::{BoxedStrategy, Just, Strategy, any, prop_oneof};
use proptest::test_runner::{Config, TestRunner};
use proptest_state_machine::{ReferenceStateMachine, StateMachineTest};

#[derive(Default)]
pub struct Stack {
    items: Vec<i32>,
    count: usize,
}

#[morphcheck::sequences(invariant(self.count == self.items.len()), runtime = false)]
impl Stack {
    pub fn push(&mut self, x: i32) {
        self.items.push(x);
        self.count += 1;
    }
    pub fn pop(&mut self) -> Option<i32> {
        self.items.pop().inspect(|_| self.count -= 1)
    }
}

#[derive(Clone, Debug)]
enum Operation {
    Push(i32),
    Pop,
}

static CALLS: AtomicU64 = AtomicU64::new(0);

/// It keeps no reference model, which is the least work that this tool can be given.
struct Machine;

impl ReferenceStateMachine for Machine {
    type State = ();
    type Transition = Operation;

    fn init_state() -> BoxedStrategy<()> {
        Just(()).boxed()
    }
    fn transitions((): &()) -> BoxedStrategy<Operation> {
        prop_oneof![any::<i32>().prop_map(Operation::Push), Just(Operation::Pop)].boxed()
    }
    fn apply((): (), _: &Operation) {}
}

impl StateMachineTest for Machine {
    type SystemUnderTest = Stack;
    type Reference = Self;

    fn init_test((): &()) -> Stack {
        Stack::default()
    }
    fn apply(mut stack: Stack, (): &(), operation: Operation) -> Stack {
        CALLS.fetch_add(1, Ordering::Relaxed);
        match operation {
            Operation::Push(x) => stack.push(x),
            Operation::Pop => drop(stack.pop()),
        }
        stack
    }
    fn check_invariants(stack: &Stack, (): &()) {
        assert_eq!(stack.count, stack.items.len());
    }
}

/// Runs `explore` in a process of its own. Returns its calls a second, and its peak memory where Linux tells it.
fn explore(cases: u32) -> (f64, String) {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .arg("::explore")
        .env("MORPHCHECK_CASES", cases.to_string())
        .env("MORPHCHECK_REPORT", folder.path());
    let (mut child, mut peak) = (command.stdout(std::process::Stdio::null()).spawn().unwrap(), String::new());
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        peak = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:"))
            .map_or(peak, |size| size.trim().to_owned());
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    let file = std::fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
    let report: serde_json::Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    let calls: u64 =
        report["calls_by_method"].as_object().unwrap().values().map(|calls| calls.as_u64().unwrap()).sum();
    (calls as f64 / report["seconds"].as_f64().unwrap(), peak)
}

#[test]
fn speed() {
    for _ in 0..3 {
        let config = Config { cases: 3000, failure_persistence: None, ..Config::default() };
        let started = Instant::now();
        let result = TestRunner::new(config.clone()).run(
            &Machine::sequential_strategy(1..100),
            |(state, operations, seen)| {
                Machine::test_sequential(config.clone(), state, operations, seen);
                Ok(())
            },
        );
        result.unwrap();
        let (theirs, ours) =
            (CALLS.swap(0, Ordering::Relaxed) as f64 / started.elapsed().as_secs_f64(), explore(20_000).0);
        println!(
            "calls a second: morphcheck {ours:.0}, proptest-state-machine {theirs:.0}, ratio {:.1}",
            ours / theirs
        );
    }
}

#[test]
fn memory() {
    for cases in [10_000, 1_000_000] {
        println!("peak memory after {cases} sequences: {}", explore(cases).1);
    }
}
