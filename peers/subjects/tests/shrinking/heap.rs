//! The heaps of `binheap`. A node holds how far its key lies above its parent's, so every tree is a heap.

use hegel::generators::{self as gs, Generator};
use proptest::prelude::{BoxedStrategy, Just, Strategy, any};
use quickcheck::{Arbitrary, Gen};

#[derive(Clone, Debug, morphcheck::Input, bolero::TypeGenerator)]
pub enum Heap {
    Nil,
    Node(u16, Box<Heap>, Box<Heap>),
}

/// A heap with its keys in full.
struct Keyed(u32, Option<Box<Keyed>>, Option<Box<Keyed>>);

fn keyed(heap: &Heap, floor: u32) -> Option<Box<Keyed>> {
    let Heap::Node(rise, left, right) = heap else { return None };
    let key = floor + u32::from(*rise);
    Some(Box::new(Keyed(key, keyed(left, key), keyed(right, key))))
}

fn merged(a: Option<Box<Keyed>>, b: Option<Box<Keyed>>) -> Option<Box<Keyed>> {
    match (a, b) {
        (Some(a), Some(b)) => {
            let (low, high) = if a.0 <= b.0 { (a, b) } else { (b, a) };
            Some(Box::new(Keyed(low.0, merged(low.2, Some(high)), low.1)))
        }
        (a, b) => a.or(b),
    }
}

/// The bug: it merges once, and then lists the nodes as they come.
pub fn wrongly_sorted(heap: &Heap) -> Vec<u32> {
    let Some(root) = keyed(heap, 0) else { return Vec::new() };
    let (mut keys, mut stack) = (vec![root.0], vec![merged(root.1, root.2)]);
    while let Some(next) = stack.pop() {
        if let Some(node) = next {
            keys.push(node.0);
            stack.extend([node.1, node.2]);
        }
    }
    keys
}

fn node((rise, left, right): (u16, Heap, Heap)) -> Heap {
    Heap::Node(rise, left.into(), right.into())
}

impl proptest::arbitrary::Arbitrary for Heap {
    type Parameters = ();
    type Strategy = BoxedStrategy<Self>;

    fn arbitrary_with((): ()) -> Self::Strategy {
        let nodes = |inner: BoxedStrategy<Self>| (any::<u16>(), inner.clone(), inner).prop_map(node);
        Just(Self::Nil).prop_recursive(5, 32, 2, nodes).boxed()
    }
}

fn within(depth: u32, source: &mut Gen) -> Heap {
    if depth == 0 || source.choose(&[0, 1, 2]) == Some(&0) {
        return Heap::Nil;
    }
    node((u16::arbitrary(source), within(depth - 1, source), within(depth - 1, source)))
}

impl Arbitrary for Heap {
    fn arbitrary(source: &mut Gen) -> Self {
        within(5, source)
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        let Self::Node(rise, left, right) = self.clone() else { return quickcheck::empty_shrinker() };
        let parts = (rise, *left, *right);
        let smaller = parts.shrink().map(node);
        Box::new([Self::Nil, parts.1, parts.2].into_iter().chain(smaller))
    }
}

impl gs::DefaultGenerator for Heap {
    type Generator = gs::BoxedGenerator<'static, Self>;

    fn default_generator() -> Self::Generator {
        let nodes = |inner: gs::SubtreeGenerator<Self>| {
            hegel::tuples!(gs::integers(), inner.clone(), inner).map(node)
        };
        gs::recursive(gs::just(Self::Nil), nodes).boxed()
    }
}
