//! Insertion into a 2-3 tree.
//!
//! Fault: when the middle child of a full node splits, the node passes up its own first key, and keeps the
//! key that came from the child. It should do the opposite.
//!
//! Least input: four nodes with six keys. The root and its middle child are full, and the new key belongs
//! in that child.

use Grown::{Fits, Split};
use Tree::{Empty, Three, Two};

#[derive(Clone, Debug, morphcheck::Input)]
enum Tree {
    Empty,
    Two(Box<Tree>, i32, Box<Tree>),
    Three(Box<Tree>, i32, Box<Tree>, i32, Box<Tree>),
}

enum Grown {
    Fits(Tree),
    Split(Tree, i32, Tree),
}

fn two(left: Tree, key: i32, right: Tree) -> Tree {
    Two(Box::new(left), key, Box::new(right))
}

fn three(left: Tree, low: i32, middle: Tree, high: i32, right: Tree) -> Tree {
    Three(Box::new(left), low, Box::new(middle), high, Box::new(right))
}

impl Tree {
    fn keys(&self) -> Vec<i32> {
        match self {
            Empty => Vec::new(),
            Two(a, key, b) => [a.keys(), vec![*key], b.keys()].concat(),
            Three(a, low, b, high, c) => [a.keys(), vec![*low], b.keys(), vec![*high], c.keys()].concat(),
        }
    }

    fn keys_but(&self, key: i32) -> Vec<i32> {
        self.keys().into_iter().filter(|other| *other != key).collect()
    }

    /// The length of each path, if all agree.
    fn depth(&self) -> Option<usize> {
        let (Two(a, _, b) | Three(a, _, b, ..)) = self else { return Some(0) };
        let depth = a.depth().filter(|depth| b.depth() == Some(*depth))?;
        (!matches!(self, Three(.., c) if c.depth() != Some(depth))).then_some(depth + 1)
    }

    fn is_valid(&self) -> bool {
        self.depth().is_some() && self.keys().is_sorted_by(|a, b| a < b)
    }
}

fn grow(tree: Tree, new: i32) -> Grown {
    match tree {
        Empty => Split(Empty, new, Empty),
        Two(_, key, _) | Three(_, key, ..) | Three(.., key, _) if key == new => Fits(tree),
        Two(a, key, b) if new < key => match grow(*a, new) {
            Fits(a) => Fits(two(a, key, *b)),
            Split(left, up, right) => Fits(three(left, up, right, key, *b)),
        },
        Two(a, key, b) => match grow(*b, new) {
            Fits(b) => Fits(two(*a, key, b)),
            Split(left, up, right) => Fits(three(*a, key, left, up, right)),
        },
        Three(a, low, _, high, _) if matches!(*a, Empty) => {
            let mut keys = [low, high, new];
            keys.sort_unstable();
            Split(two(Empty, keys[0], Empty), keys[1], two(Empty, keys[2], Empty))
        }
        Three(a, low, b, high, c) if new < low => match grow(*a, new) {
            Fits(a) => Fits(three(a, low, *b, high, *c)),
            Split(left, up, right) => Split(two(left, up, right), low, two(*b, high, *c)),
        },
        Three(a, low, b, high, c) if new < high => match grow(*b, new) {
            Fits(b) => Fits(three(*a, low, b, high, *c)),
            Split(b1, up, b2) if crate::is_buggy() => Split(two(*a, up, b1), low, two(b2, high, *c)),
            Split(b1, up, b2) => Split(two(*a, low, b1), up, two(b2, high, *c)),
        },
        Three(a, low, b, high, c) => match grow(*c, new) {
            Fits(c) => Fits(three(*a, low, *b, high, c)),
            Split(left, up, right) => Split(two(*a, low, *b), high, two(left, up, right)),
        },
    }
}

#[morphcheck::metamorphic(
    requires(tree.is_valid()),
    ensures(out.is_valid() && out.keys().contains(&key) && out.keys_but(key) == tree.keys_but(key)),
    runtime = false,
)]
fn insert(tree: &Tree, key: i32) -> Tree {
    match grow(tree.clone(), key) {
        Fits(tree) => tree,
        Split(left, up, right) => two(left, up, right),
    }
}

#[test]
fn the_fault_is_real() {
    let tree = three(two(Empty, 0, Empty), 1, three(Empty, 2, Empty, 4, Empty), 5, two(Empty, 6, Empty));
    assert!(tree.is_valid());
    assert_eq!(!insert(&tree, 3).is_valid(), crate::is_buggy());
}
