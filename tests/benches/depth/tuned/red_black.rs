//! Insertion into a red-black tree.
//!
//! Fault: the right-left rotation exchanges the two inner subtrees. They are empty at the bottom of the
//! tree, so it shows only when a second rotation follows a first.
//!
//! Least input: six nodes. The root's right child is red, and that child's left child has one red child,
//! under which the new key belongs.

use Colour::{Black, Red};
use Tree::{Leaf, Node};

#[derive(Clone, Copy, Debug, morphcheck::Input)]
enum Colour {
    Red,
    Black,
}

#[derive(Clone, Debug, morphcheck::Input)]
enum Tree {
    Leaf,
    Node(Colour, Box<Tree>, i32, Box<Tree>),
}

fn node(colour: Colour, left: Tree, key: i32, right: Tree) -> Tree {
    Node(colour, Box::new(left), key, Box::new(right))
}

impl Tree {
    fn is_red(&self) -> bool {
        matches!(self, Node(Red, ..))
    }

    fn keys(&self) -> Vec<i32> {
        let Node(_, left, key, right) = self else { return Vec::new() };
        [left.keys(), vec![*key], right.keys()].concat()
    }

    /// The black nodes on each path, if all paths agree and no red node has a red child.
    fn black_height(&self) -> Option<usize> {
        let Node(_, left, _, right) = self else { return Some(0) };
        let height = left.black_height()?;
        let clashes = self.is_red() && (left.is_red() || right.is_red());
        (!clashes && right.black_height()? == height).then_some(height + usize::from(!self.is_red()))
    }

    fn is_valid(&self) -> bool {
        !self.is_red() && self.black_height().is_some() && self.keys().is_sorted_by(|a, b| a < b)
    }
}

fn balance(colour: Colour, left: Tree, key: i32, right: Tree) -> Tree {
    let (keys, subtrees) = match (colour, left, right) {
        (Black, Node(Red, outer, mid, inner), last) if outer.is_red() || inner.is_red() => {
            match (*outer, *inner) {
                (Node(Red, a, low, b), c) => ([low, mid, key], [*a, *b, c, last]),
                (a, Node(Red, b, high, c)) => ([mid, high, key], [a, *b, *c, last]),
                _ => unreachable!(),
            }
        }
        (Black, first, Node(Red, inner, mid, outer)) if inner.is_red() || outer.is_red() => {
            match (*inner, *outer) {
                (Node(Red, a, low, b), c) if crate::is_buggy() => ([key, low, mid], [first, *b, *a, c]),
                (Node(Red, a, low, b), c) => ([key, low, mid], [first, *a, *b, c]),
                (a, Node(Red, b, high, c)) => ([key, mid, high], [first, a, *b, *c]),
                _ => unreachable!(),
            }
        }
        (_, left, right) => return node(colour, left, key, right),
    };
    let [a, b, c, d] = subtrees;
    node(Red, node(Black, a, keys[0], b), keys[1], node(Black, c, keys[2], d))
}

fn descend(tree: Tree, new: i32) -> Tree {
    match tree {
        Leaf => node(Red, Leaf, new, Leaf),
        Node(colour, left, key, right) if new < key => balance(colour, descend(*left, new), key, *right),
        Node(colour, left, key, right) if new > key => balance(colour, *left, key, descend(*right, new)),
        Node(..) => tree,
    }
}

fn with_key(mut keys: Vec<i32>, key: i32) -> Vec<i32> {
    if let Err(at) = keys.binary_search(&key) {
        keys.insert(at, key);
    }
    keys
}

#[morphcheck::metamorphic(
    requires(tree.is_valid()),
    ensures(out.is_valid() && out.keys() == with_key(tree.keys(), key)),
    runtime = false,
)]
fn insert(tree: &Tree, key: i32) -> Tree {
    let Node(_, left, root, right) = descend(tree.clone(), key) else { unreachable!() };
    Node(Black, left, root, right)
}

#[test]
fn the_fault_is_real() {
    let single = |colour, key| node(colour, Leaf, key, Leaf);
    let inner = node(Black, Leaf, 2, single(Red, 3));
    let tree = node(Black, single(Black, 0), 1, node(Red, inner, 5, single(Black, 6)));
    assert!(tree.is_valid());
    assert_eq!(!insert(&tree, 4).is_valid(), crate::is_buggy());
}
