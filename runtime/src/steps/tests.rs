use std::collections::BTreeSet;
use std::fmt::Debug;

use super::*;
use crate::draw::{Chooser, Hints};
use crate::input::Draws;

/// The follow-ups of `source` and their operands in 300 cases, without those that were skipped.
fn follow_ups<A: Clone, P>(source: &A, step: &Step<A, P>) -> Vec<(A, P)> {
    let apply = |index| {
        let mut input = source.clone();
        let operand = step.apply(&mut input, &mut Draws::new(Chooser::new(1, index, Hints::NONE))).ok()?;
        Some((input, operand))
    };
    (0..300).filter_map(apply).collect()
}

/// Asserts that the step gives each expected follow-up and no other. An empty list means that it always skips.
#[track_caller]
#[allow(clippy::needless_pass_by_value, reason = "the calls read better without `&`")]
fn gives<A: Clone + Debug, P>(source: A, step: Step<A, P>, expected: &[A]) {
    let found: BTreeSet<_> = follow_ups(&source, &step).iter().map(|new| format!("{:?}", new.0)).collect();
    assert_eq!(found, expected.iter().map(|new| format!("{new:?}")).collect());
}

#[test]
fn steps_move_elements() {
    gives([1, 1, 2], permutative(whole()), &[[1, 1, 2], [1, 2, 1], [2, 1, 1]]);
    gives(([1, 2], [3, 4]), permutative((first(), second())), &[([2, 1], [4, 3])]);
    gives(([1, 2], [3]), permutative((first(), second())), &[]);
    gives([1], permutative(whole()), &[]);
    gives("aéb".to_owned(), reversed(whole()), &["béa".to_owned()]);
    gives(None::<[u8; 2]>, reversed(whole::<Option<_>>().each()), &[]);
}

#[test]
fn steps_add_elements() {
    gives(vec![1], inclusive(whole(), 0), &[vec![0, 1], vec![1, 0]]);
    gives(BTreeSet::from([1]), inclusive(whole(), 1), &[]);
    gives(vec![], noise(whole(), 0), &[1, 2, 3, 4].map(|count| vec![0; count]));
    gives(BTreeSet::from([1]), noise(whole(), 1), &[]);
    gives(vec![1], compositional(whole(), vec![2, 3]), &[vec![1, 2, 3]]);
    gives(vec![1], compositional(whole(), vec![]), &[]);
    gives(BTreeSet::from([1]), compositional(whole(), BTreeSet::from([1, 2])), &[]);
}

#[test]
fn steps_remove_elements() {
    gives(vec![1, 2], exclusive(whole()), &[vec![1], vec![2]]);
    assert!(follow_ups(&vec![1, 2], &exclusive(whole())).iter().all(|(rest, x)| rest[0] + x == 3));
    gives(String::new(), exclusive(whole()), &[]);
    gives(vec![1, 2, 1], exclusive_of(whole(), 1), &[vec![1, 2], vec![2, 1]]);
    gives(vec![1], exclusive_of(whole(), 2), &[]);
}

#[test]
fn steps_change_numbers() {
    gives((1_u8, Some(2_u8)), additive(whole(), drawn_from(1..3)), &[(2, Some(3)), (3, Some(4))]);
    gives(255_u8, additive(whole(), 1), &[]);
    gives([1.5_f64, -2.0], multiplicative(whole(), 2.0), &[[3.0, -4.0]]);
    gives(f32::MAX, multiplicative(whole(), 2.0), &[]);
    gives((1_i8, Box::new(2.0_f32), true), invertive(whole()), &[(-1, Box::new(-2.0), false)]);
    gives(i8::MIN, invertive(whole()), &[]);
    gives(5_i8, heuristic(whole(), 2), &[3, 4, 5, 6, 7]);
    gives(5_i8, heuristic(whole(), -1), &[]);
}

#[test]
fn statistical_keeps_the_mean_and_variance() {
    let results = follow_ups(&[1.0_f64, 2.0, 6.0], &statistical(whole()));
    let power_sum = |xs: &[f64; 3], power| xs.iter().map(|x| x.powi(power)).sum::<f64>();
    let keeps_both = |xs| (power_sum(xs, 1) - 9.0).abs() + (power_sum(xs, 2) - 41.0).abs() < 1e-9;
    assert!(results.iter().all(|(xs, ())| keeps_both(xs)) && results.iter().any(|(xs, ())| xs[0] > 5.0));
    gives([2.0_f64, 2.0], statistical(whole()), &[]);
}

#[test]
fn steps_on_any_type_apply_in_order() {
    gives((1, 2, 3), swap(first(), third()), &[(3, 2, 1)]);
    gives(([1, 2], 3), swap(first::<([u8; 2], u8)>().each(), second()), &[]);
    gives(1, transform(|n| *n += 1) + equivalent(|n| *n *= 10), &[20]);
}
