//! Relations without the macro.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::time::Duration;

use morphcheck::relations::*;
use morphcheck::{FailureKind, Input, Report};

use crate::harness::{Run, buggy};

#[track_caller]
fn failure(report: Report) -> (FailureKind, String) {
    let failure = report.failures.into_iter().next().expect("a failure");
    (failure.kind, failure.source.first().map_or(String::new(), |source| source.1.clone()))
}

#[test]
fn relations_hold_of_a_closure() {
    let offset = 3;
    let sum = Subject::new("sum", |xs: &Vec<i16>| xs.iter().map(|&x| i64::from(x)).sum::<i64>() + offset);
    sum.relation(permutative(whole()) + noise(whole(), 0)).check();
    sum.relation(exclusive(whole())).equals(|_, &x, out| out - i64::from(x)).check();
    sum.relation(inclusive(whole(), drawn())).when(|_, &x| x > 0).at_least(|_, _, out| out).check();
    sum.relation(additive(whole(), drawn_from(-9..0))).at_most(|_, _, out| out).check();
    sum.relation(invertive(whole())).satisfies(|_, (), out, new| out + new == 2 * offset).check();
    sum.ensures(|xs, out| !xs.is_empty() || out == offset).check();
}

#[test]
fn several_arguments_go_in_a_tuple() {
    let hamming = Subject::new("hamming", |(a, b): &(String, String)| {
        a.chars().zip(b.chars()).filter(|(a, b)| a != b).count()
    });
    hamming.relation(swap(first(), second())).check();
    hamming.relation(permutative((first(), second()))).check();
    hamming.relation(inclusive(first().and(second()), drawn())).check();
}

#[test]
fn a_custom_step_shrinks_with_the_input() {
    let rotated = Step::new("rotated", |xs: &mut Vec<u8>, draws| {
        let by = draws.position(xs.len())?;
        xs.rotate_left(by);
        Ok(by)
    });
    let report = Subject::new("third", |xs: &Vec<u8>| xs.get(2).copied()).relation(rotated).run();
    assert_eq!(report.failures[0].operands, [("operand".to_owned(), "1".to_owned())]);
    assert_eq!(failure(report), (FailureKind::Relation, "[0, 0, 1]".to_owned()));
}

#[test]
fn a_step_that_never_applies_is_vacuous() {
    let never = Step::<u8>::new("never", |_, _| Err(Skip::new("it is Tuesday")));
    let report = Subject::new("id", |n: &u8| *n).relation(never).run();
    assert!(report.failures[0].to_string().contains("because it is Tuesday"));
}

#[test]
fn domains_and_requires_bind_shrinking_too() {
    let subject = Subject::new("id", |n: &i32| *n).domain(-100..-10).requires(|n| n % 2 == 0);
    assert_eq!(failure(subject.ensures(|_, _| false).run()), (FailureKind::Ensures, "-12".to_owned()));
    let subject = Subject::new("len", Vec::len).domain(strategy(proptest::collection::vec(5..9_u8, 2..9)));
    assert_eq!(failure(subject.ensures(|_, _| false).run()).1, "[5, 5]");
}

#[test]
#[should_panic(expected = "relation `reversed` does not hold for `first`")]
fn check_fails_the_test() {
    Subject::new("first", |text: &String| text.chars().next()).relation(reversed(whole())).check();
}

/// The first 2,000 default draws of a type.
fn draws<T: Input>(seed: u64) -> Vec<T> {
    let seen = RefCell::new(Vec::new());
    Subject::new("note", |value: &T| seen.borrow_mut().push(value.clone()))
        .seed(seed)
        .cases(2000)
        .ensures(|_, ()| true)
        .check();
    seen.into_inner()
}

#[test]
fn default_draws_collide_and_hit_edges() {
    let lists = draws::<Vec<i32>>(1);
    let count = |wanted: fn(&Vec<i32>) -> bool| lists.iter().filter(|list| wanted(list)).count();
    assert!(count(Vec::is_empty) > 100 && count(|xs| xs.len() == 1) > 100 && count(|xs| xs.len() > 60) > 5);
    assert!(count(|xs| xs.iter().collect::<BTreeSet<_>>().len() < xs.len()) > 400);
    assert!(count(|xs| xs.len() > 4 && xs.is_sorted() && xs[0] < xs[4]) > 20);
    for edge in [0, 1, -1, 255, 256, 1000, i32::MIN, i32::MAX] {
        assert!(lists.iter().any(|xs| xs.contains(&edge)), "{edge} was never drawn");
    }
    let pairs = draws::<(String, String)>(1);
    assert!(pairs.iter().filter(|(a, b)| a.len() > 2 && a == b).count() > 20);
    assert!(['\n', '\u{301}', '😀'].iter().all(|&c| pairs.iter().any(|(a, _)| a.contains(c))));
}

#[test]
fn default_draws_stay_ordinary() {
    for (x, size, wide) in draws::<(f64, usize, u128)>(2) {
        assert!(x == 0.0 || (1e-4..2e6).contains(&x.abs()), "{x}");
        assert!(size < 10_000, "{size} beside {wide}");
    }
    assert!(draws::<u128>(2).contains(&u128::MAX));
}

#[test]
fn recursive_values_stay_bounded() {
    #[derive(Clone, Debug, Input)]
    struct Tree(Vec<Tree>);

    fn nodes(tree: &Tree) -> usize {
        1 + tree.0.iter().map(nodes).sum::<usize>()
    }
    let largest = (1..=3).flat_map(draws::<Tree>).map(|tree| nodes(&tree)).max().unwrap();
    assert!((100..=1201).contains(&largest), "{largest}");
}

#[test]
fn several_guards_all_apply() {
    let halved = Subject::new("halved", |n: &u8| n / 2).cases(50);
    halved.relation(additive(whole(), drawn())).when(|_, &c| c == 1).when(|n, _| n % 2 == 0).check();
}

#[test]
#[should_panic = "`samples` must be at least 2, but is 1"]
fn an_invalid_setting_is_rejected() {
    let _ = Subject::new("same", |n: &u8| *n).samples(1);
}

#[test]
fn a_seed_draws_the_same_everywhere() {
    assert_eq!(format!("{:?}", draws::<(Vec<i16>, String, f32)>(3)[20]), r#"([10000], "a", 102.5)"#);
}

#[test]
fn a_subject_saves_and_replays_its_failure_if_asked_to() {
    let package = tempfile::tempdir().unwrap();
    let variables = [("MORPHCHECK_SAVE", "1"), ("CARGO_MANIFEST_DIR", package.path().to_str().unwrap())];
    let first = Run::of(buggy(), "closures::forgets_the_last", &variables);
    assert!(first.output.contains("saved in saved/max.txt"), "{}", first.output);
    let second = Run::of(buggy(), "closures::forgets_the_last", &variables);
    assert!(second.output.contains("replayed from saved/max.txt:3"), "{}", second.output);
    assert_eq!(second.failures("")[0]["source"], first.failures("")[0]["source"]);
    assert_eq!(second.failures("")[0]["found_at"], 0);
}

#[test]
fn a_subject_saves_nothing_unless_asked_to() {
    let report = Subject::new("id", |n: &u8| *n).ensures(|_, _| false).run();
    assert!(!report.failures[0].to_string().contains("saved"));
}

#[test]
fn a_subject_is_warned_of_outputs_that_say_nothing() {
    let never = Subject::new("never", |_: &Vec<u8>| None::<u8>).cases(50);
    assert!(never.ensures(|_, out| out != Some(0)).run().warnings[0].contains("were `None` or an `Err`"));
    assert_eq!(failure(never.relation(reversed(whole())).run()).0, FailureKind::Vacuous);
}

#[test]
fn a_subject_within_a_subject_is_watched_on_its_own() {
    let inner =
        |&n: &u8| Subject::new("inner", |m: &u8| m | n).cases(3).ensures(|_, out| out >= n).run().cases;
    Subject::new("outer", inner).cases(5).timeout(Duration::MAX).ensures(|_, cases| cases == 3).check();
}
