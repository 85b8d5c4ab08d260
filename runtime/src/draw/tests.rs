use std::collections::BTreeSet;

use super::{Choices, Chooser, Hints};
use crate::input::{Drawable, draw_argument};
use crate::value::WideInt;

/// The distinct results of `draw` in the first 2,000 cases.
fn seen<T: Ord>(hints: Hints, draw: impl Fn(&mut Chooser) -> T) -> BTreeSet<T> {
    (0..2000).map(|index| draw(&mut Chooser::new(1, index, hints))).collect()
}

#[test]
fn ranges_stay_in_bounds_and_reach_both_ends() {
    for (min, max) in [(7, 7), (-3, 1000), (i128::MIN, -9), (i128::MIN, i128::MAX)] {
        let (min, max) = (WideInt::signed(min), WideInt::signed(max));
        let ints = seen(Hints::NONE, |chooser| chooser.integer_in(min, max));
        assert_eq!((ints.first(), ints.last()), (Some(&min), Some(&max)));
        let (low, high) = (min.to_f64(), max.to_f64());
        let floats = seen(Hints::NONE, |chooser| {
            let x = chooser.float_in(low, high, false);
            (low <= x && x <= high, x == low, x == high)
        });
        assert!(floats.iter().all(|x| x.0) && floats.iter().any(|x| x.1) && floats.iter().any(|x| x.2));
    }
}

#[test]
fn narrow_integers_and_sizes_stay_small() {
    let narrow = Hints { narrow: true, ..Hints::NONE };
    assert!(seen(narrow, i32::draw).iter().all(|n| n.checked_mul(*n).is_some()));
    assert!(seen(narrow, u128::draw).iter().all(|n| n.checked_mul(*n).is_some()));
    assert_eq!(seen(Hints::NONE, usize::draw).last(), Some(&8191));
}

#[test]
fn default_draws_hit_edges_and_collide() {
    assert!(seen(Hints::NONE, i64::draw).is_superset(&[i64::MIN, -1, 0, 1, i64::MAX].into()));
    let pairs = seen(Hints::NONE, <(u64, u64)>::draw);
    assert!(pairs.iter().filter(|(a, b)| a == b && *a > 1 << 32).count() > 10);
}

#[test]
fn permutations_reach_every_order_but_the_identity() {
    for (count, others) in [(2, 1), (3, 5), (4, 23)] {
        let orders = seen(Hints::NONE, |chooser| chooser.permutation(count));
        assert!(orders.iter().all(|order| !order.is_sorted() && (0..count).all(|i| order.contains(&i))));
        assert_eq!(orders.len(), others);
    }
}

#[test]
fn a_sweep_visits_each_position() {
    let position = |round| Chooser::sweeping(1, round, Hints::NONE).step_position(4);
    assert_eq!([0, 1, 2, 3].map(position), [3, 0, 1, 2]);
}

#[test]
fn recursion_ends() {
    #[derive(Clone, Debug, crate::Input)]
    #[input(crate = crate)]
    enum Tree {
        Fork(Box<Tree>, Box<Tree>, Vec<Tree>),
        Leaf,
    }
    let sizes = seen(Hints::NONE, |chooser| Tree::draw(chooser).encode().size());
    assert!((50..=super::chooser::MAX_FUEL).contains(sizes.last().unwrap()), "{sizes:?}");
}

#[test]
fn choices_are_read_back_from_their_text() {
    #[cfg(feature = "_tools")]
    assert_eq!(Choices::parse("solved:2:0:9").unwrap().to_string(), "solved:2:0:9");
    for choices in [Choices::Simplest, Choices::Random(u64::MAX), Choices::Sweep(3)] {
        assert_eq!(Choices::parse(&choices.to_string()), Some(choices));
    }
    assert_eq!(["", "random", "sweep:x"].map(Choices::parse), [None; 3]);
}

type Mixed = (Vec<Vec<i32>>, Vec<Vec<i32>>, Vec<String>, Option<Vec<f64>>);

/// A failing case is drawn again by a new chooser, which must agree.
#[crate::metamorphic(crate = crate, cases = 300, ensures(out[0] == out[1]))]
fn a_restarted_chooser_draws_as_a_new_one(seed: u64, earlier: u16, index: u16) -> [Mixed; 2] {
    let mut used = Chooser::new(seed, earlier.into(), Hints::NONE);
    draw_argument::<Mixed>(&mut used);
    used.restart(seed, index.into(), Hints::NONE);
    [used, Chooser::new(seed, index.into(), Hints::NONE)].map(|mut chooser| draw_argument(&mut chooser))
}
