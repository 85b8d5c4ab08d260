//! Ordinary unit tests, whose calls are checked. The domains keep the generated tests from the bugs.

use std::cell::Cell;
use std::collections::HashMap;

use morphcheck::{Input, metamorphic};
use proptest::strategy::Just;

thread_local!(static CALLS: Cell<u32> = const { Cell::new(0) });

fn count_call() {
    CALLS.set(CALLS.get() + 1);
}

#[metamorphic(xs in Just(vec![1, 1, 2]), requires(xs.len() > 1), permutative(xs))]
fn min_but_for_the_last(xs: &[i32]) -> i32 {
    *xs[..xs.len() - 1].iter().min().unwrap()
}

#[test]
fn every_element_is_brought_to_the_end() {
    for at in 0..11 {
        let mut xs = [9; 12];
        xs[at] = 3;
        let message = *std::panic::catch_unwind(|| min_but_for_the_last(&xs))
            .unwrap_err()
            .downcast::<String>()
            .unwrap();
        assert!(message.contains("source      min_but_for_the_last(&[0, 1])"), "{message}");
        assert!(
            message.contains(&format!("found in the real call min_but_for_the_last(&{xs:?})")),
            "{message}"
        );
    }
}

#[derive(Clone, Debug, Input)]
struct Ledger {
    #[input(in 0..100)]
    limit: u32,
    entries: Vec<u8>,
}

#[metamorphic]
impl Ledger {
    #[metamorphic(
        step in proptest::sample::select(vec![0, 1, 2]),
        ensures(out.0 != Some(77)),
        ensures(out.1.entries.last() == Some(&7)),
    )]
    fn add(
        &mut self,
        (names, _): (&[&str], bool),
        rates: &HashMap<&str, Option<&u8>>,
        step: u8,
    ) -> Option<u8> {
        self.entries.push(7);
        rates.get(names.first()?)?;
        Some(step)
    }
}

#[test]
#[should_panic(expected = "`ensures(out.0 != Some(77))` does not hold for `Ledger::add`")]
fn methods_patterns_and_borrows_are_checked() {
    Ledger { limit: 5, entries: Vec::new() }.add((&["a"], true), &[("a", Some(&1))].into(), 77);
}

#[test]
fn the_body_runs_once_on_the_callers_arguments() {
    let mut ledger = Ledger { limit: 5, entries: vec![1] };
    assert_eq!(ledger.add((&[], true), &HashMap::new(), 1), None);
    assert_eq!(ledger.entries, [1, 7]);
}

#[test]
fn a_value_outside_its_types_conditions_is_not_checked() {
    let mut ledger = Ledger { limit: 500, entries: Vec::new() };
    assert_eq!(ledger.add((&["a"], true), &[("a", None)].into(), 77), Some(77));
}

#[metamorphic(reversed(xs), cases = 100)]
fn length(xs: &[u8]) -> usize {
    count_call();
    xs.split_first().map_or(0, |(_, rest)| 1 + length(rest))
}

#[test]
fn recursive_calls_are_not_checked_again() {
    length(&[0; 9]);
    assert_eq!(CALLS.get(), 3 * 10);
}

#[test]
fn a_test_checks_its_first_hundred_calls() {
    (0..150).for_each(|_| _ = length(&[]));
    assert_eq!(CALLS.get(), 150 + 2 * 100);
}

#[metamorphic(n in 1..9, additive(n, -1) => >= out)]
fn share(n: i32) -> i32 {
    100 / n
}

#[test]
fn a_follow_up_may_panic_outside_the_domain() {
    assert_eq!(share(1), 100);
}

#[test]
#[should_panic(expected = "attempt to divide by zero")]
fn a_real_panic_is_the_functions_own() {
    share(0);
}

#[metamorphic(ensures(out > 0), runtime = false, cases = 1)]
fn with_effects() -> u32 {
    count_call();
    CALLS.get()
}

#[metamorphic(ensures(out > 0), cases = 1)]
fn shared(state: std::rc::Rc<u8>) -> u32 {
    count_call();
    CALLS.get() + u32::from(*state)
}

#[test]
fn some_functions_are_left_alone() {
    assert_eq!((with_effects(), shared(0.into())), (1, 2));
}

#[test]
fn no_check_runs_while_unwinding() {
    struct Careless;
    impl Drop for Careless {
        fn drop(&mut self) {
            min_but_for_the_last(&[1, 2]);
        }
    }
    let unwinds = || {
        let _careless = Careless;
        panic!("the first");
    };
    assert_eq!(std::panic::catch_unwind(unwinds).unwrap_err().downcast_ref(), Some(&"the first"));
}
