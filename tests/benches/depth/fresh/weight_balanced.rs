//! Insertion into a weight-balanced tree, whose nodes cache their size.
//!
//! Fault: a single rotation is also chosen when the inner grandchild is exactly twice as large as the outer
//! one. That case needs a double rotation.
//!
//! Least input: five nodes. A root has a leaf on one side, and a node with two leaves on the other. The new
//! key goes under the inner one of those two.

use std::cmp::Ordering;

use Tree::{Empty, Node};

#[derive(Clone, Debug, morphcheck::Input)]
enum Tree {
    Empty,
    Node { size: usize, key: i32, left: Box<Tree>, right: Box<Tree> },
}

impl Tree {
    fn size(&self) -> usize {
        if let Node { size, .. } = self { *size } else { 0 }
    }

    fn keys(&self) -> Vec<i32> {
        let Node { key, left, right, .. } = self else { return Vec::new() };
        [left.keys(), vec![*key], right.keys()].concat()
    }

    fn is_balanced(&self) -> bool {
        let Node { size, left, right, .. } = self else { return true };
        left.is_balanced()
            && right.is_balanced()
            && *size == left.size() + right.size() + 1
            && !outweighs(left, right)
            && !outweighs(right, left)
    }

    fn is_valid(&self) -> bool {
        self.is_balanced() && self.keys().is_sorted_by(|a, b| a < b)
    }

    fn open(self) -> (Self, i32, Self) {
        let Node { key, left, right, .. } = self else { unreachable!("a heavy side is not empty") };
        (*left, key, *right)
    }
}

fn node(left: Tree, key: i32, right: Tree) -> Tree {
    Node { size: left.size() + right.size() + 1, key, left: Box::new(left), right: Box::new(right) }
}

fn outweighs(tree: &Tree, sibling: &Tree) -> bool {
    tree.size() > (3 * sibling.size()).max(1)
}

fn one_rotation_suffices(inner: &Tree, outer: &Tree) -> bool {
    if crate::is_buggy() { inner.size() <= 2 * outer.size() } else { inner.size() < 2 * outer.size() }
}

fn balance(left: Tree, key: i32, right: Tree) -> Tree {
    if outweighs(&right, &left) {
        let (inner, heavy, outer) = right.open();
        if one_rotation_suffices(&inner, &outer) {
            return node(node(left, key, inner), heavy, outer);
        }
        let (low, middle, high) = inner.open();
        node(node(left, key, low), middle, node(high, heavy, outer))
    } else if outweighs(&left, &right) {
        let (outer, heavy, inner) = left.open();
        if one_rotation_suffices(&inner, &outer) {
            return node(outer, heavy, node(inner, key, right));
        }
        let (low, middle, high) = inner.open();
        node(node(outer, heavy, low), middle, node(high, key, right))
    } else {
        node(left, key, right)
    }
}

#[morphcheck::metamorphic(
    requires(tree.is_valid()),
    ensures(out.is_valid() && out.keys().contains(&new)),
    runtime = false,
)]
fn insert(tree: &Tree, new: i32) -> Tree {
    let Node { key, left, right, .. } = tree else { return node(Empty, new, Empty) };
    match new.cmp(key) {
        Ordering::Less => balance(insert(left, new), *key, Tree::clone(right)),
        Ordering::Greater => balance(Tree::clone(left), *key, insert(right, new)),
        Ordering::Equal => tree.clone(),
    }
}

#[test]
fn the_fault_is_real() {
    let leaf = |key| node(Empty, key, Empty);
    let tree = node(leaf(0), 1, node(leaf(2), 4, leaf(5)));
    assert!(tree.is_valid());
    assert_eq!(!insert(&tree, 3).is_valid(), crate::is_buggy());
}
