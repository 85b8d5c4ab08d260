//! Removal of the least key from a pairing heap, whose nodes keep their children in a list.
//!
//! Fault: a child that is left over after pairing is hung under the last pair, with no comparison of keys.
//!
//! Least input: four nodes. A root has three children, of which the last has the least key.

#[derive(Clone, Debug, morphcheck::Input)]
struct Heap {
    key: i32,
    children: Vec<Heap>,
}

impl Heap {
    fn nodes(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|node| pending.extend(&node.children)))
    }

    fn is_valid(&self) -> bool {
        self.nodes().all(|node| node.children.iter().all(|child| node.key <= child.key))
    }

    fn link(self, other: Self) -> Self {
        let (mut parent, child) = if self.key <= other.key { (self, other) } else { (other, self) };
        parent.children.push(child);
        parent
    }
}

fn sorted_keys(heap: Option<&Heap>) -> Vec<i32> {
    let mut keys: Vec<i32> = heap.into_iter().flat_map(Heap::nodes).map(|node| node.key).collect();
    keys.sort_unstable();
    keys
}

/// The heap without its root. The children are linked in pairs from the left, and the pairs from the right.
#[morphcheck::metamorphic(
    requires(heap.is_valid()),
    ensures(out.iter().all(Heap::is_valid) && sorted_keys(out.as_ref()) == sorted_keys(Some(heap))[1..]),
    runtime = false,
)]
fn pop(heap: &Heap) -> Option<Heap> {
    let mut children = heap.children.iter().cloned();
    let mut pairs: Vec<Heap> = Vec::new();
    while let Some(first) = children.next() {
        match (children.next(), pairs.last_mut()) {
            (Some(second), _) => pairs.push(first.link(second)),
            (None, Some(last)) if crate::is_buggy() => last.children.push(first),
            (None, _) => pairs.push(first),
        }
    }
    pairs.into_iter().rev().reduce(Heap::link)
}

#[test]
fn the_fault_is_real() {
    let heap = Heap { key: 0, children: [2, 3, 1].map(|key| Heap { key, children: Vec::new() }).into() };
    assert!(heap.is_valid());
    assert_eq!(!pop(&heap).unwrap().is_valid(), crate::is_buggy());
}
