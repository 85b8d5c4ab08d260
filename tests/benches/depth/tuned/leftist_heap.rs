//! Merging two leftist heaps, whose nodes cache their rank.
//!
//! Fault: the children are exchanged only when the left one is empty, not whenever it has the lower rank.
//!
//! Least input: five nodes. One heap is a root with a left child. The other is a root with two children,
//! and has greater keys.

#[derive(Clone, Debug, morphcheck::Input)]
enum Heap {
    Empty,
    Node { rank: usize, key: i32, left: Box<Heap>, right: Box<Heap> },
}

impl Heap {
    fn node(key: i32, left: Self, right: Self) -> Self {
        Self::Node { rank: right.rank() + 1, key, left: Box::new(left), right: Box::new(right) }
    }

    /// The length of the rightmost path.
    fn rank(&self) -> usize {
        match self {
            Self::Empty => 0,
            Self::Node { rank, .. } => *rank,
        }
    }

    fn least(&self) -> Option<i32> {
        match self {
            Self::Empty => None,
            Self::Node { key, .. } => Some(*key),
        }
    }

    fn is_valid(&self) -> bool {
        let Self::Node { rank, key, left, right } = self else { return true };
        [left, right].iter().all(|child| child.is_valid() && child.least().is_none_or(|least| *key <= least))
            && left.rank() >= right.rank()
            && *rank == right.rank() + 1
    }
}

fn sorted_keys(heaps: &[&Heap]) -> Vec<i32> {
    let (mut keys, mut pending) = (Vec::new(), heaps.to_vec());
    while let Some(heap) = pending.pop() {
        if let Heap::Node { key, left, right, .. } = heap {
            keys.push(*key);
            pending.extend([&**left, &**right]);
        }
    }
    keys.sort_unstable();
    keys
}

#[morphcheck::metamorphic(
    requires(first.is_valid() && second.is_valid()),
    ensures(out.is_valid() && sorted_keys(&[&out]) == sorted_keys(&[first, second])),
    runtime = false,
)]
fn merge(first: &Heap, second: &Heap) -> Heap {
    let (top, other) = if first.least() <= second.least() { (first, second) } else { (second, first) };
    let Heap::Node { key, left, right, .. } = top else { return other.clone() };
    let (left, merged) = (Heap::clone(left), merge(right, other));
    let must_swap = if crate::is_buggy() { left.rank() == 0 } else { left.rank() < merged.rank() };
    if must_swap { Heap::node(*key, merged, left) } else { Heap::node(*key, left, merged) }
}

#[test]
fn the_fault_is_real() {
    let single = |key| Heap::node(key, Heap::Empty, Heap::Empty);
    let (first, second) = (Heap::node(0, single(1), Heap::Empty), Heap::node(2, single(3), single(4)));
    assert!(first.is_valid() && second.is_valid());
    assert_eq!(!merge(&first, &second).is_valid(), crate::is_buggy());
}
