//! Insertion into an AVL tree whose nodes cache their height.
//!
//! Fault: a left rotation takes the height of the lowered node from the subtree that it adopts, and ignores
//! the one that it keeps. The two are equally high, except in some double rotations.
//!
//! Least input: five nodes. One child of the root has two children, and the new key belongs to the right of
//! the inner one.

use std::cmp::Ordering;
use std::collections::BTreeSet;

type Link = Option<Box<Node>>;

#[derive(Clone, Debug, morphcheck::Input)]
struct Node {
    left: Link,
    key: i32,
    height: u8,
    right: Link,
}

fn height(tree: Option<&Node>) -> u8 {
    tree.map_or(0, |node| node.height)
}

fn join(left: Link, key: i32, right: Link) -> Node {
    let height = 1 + height(left.as_deref()).max(height(right.as_deref()));
    Node { left, key, height, right }
}

impl Node {
    /// How much higher the right subtree is than the left.
    fn tilt(&self) -> i32 {
        i32::from(height(self.right.as_deref())) - i32::from(height(self.left.as_deref()))
    }

    fn is_balanced(&self) -> bool {
        let below = height(self.left.as_deref()).max(height(self.right.as_deref()));
        below.checked_add(1) == Some(self.height)
            && self.tilt().abs() <= 1
            && self.left.iter().chain(&self.right).all(|child| child.is_balanced())
    }

    fn rotate_left(self) -> Node {
        let pivot = self.right.expect("the right side is higher");
        let mut lowered = join(self.left, self.key, pivot.left);
        if crate::is_buggy() {
            lowered.height = 1 + height(lowered.right.as_deref());
        }
        join(Some(lowered.into()), pivot.key, pivot.right)
    }

    fn rotate_right(self) -> Node {
        let pivot = self.left.expect("the left side is higher");
        join(pivot.left, pivot.key, Some(join(pivot.right, self.key, self.right).into()))
    }
}

fn keys(tree: Option<&Node>) -> Vec<i32> {
    let Some(node) = tree else { return Vec::new() };
    [keys(node.left.as_deref()), vec![node.key], keys(node.right.as_deref())].concat()
}

fn is_valid(tree: &Node) -> bool {
    tree.is_balanced() && keys(Some(tree)).is_sorted_by(|a, b| a < b)
}

fn grow(tree: Link, key: i32) -> Node {
    let Some(old) = tree else { return join(None, key, None) };
    let mut node = match key.cmp(&old.key) {
        Ordering::Less => join(Some(grow(old.left, key).into()), old.key, old.right),
        Ordering::Greater => join(old.left, old.key, Some(grow(old.right, key).into())),
        Ordering::Equal => return *old,
    };
    if node.tilt() > 1 {
        node.right =
            node.right.map(|child| if child.tilt() < 0 { child.rotate_right().into() } else { child });
        node.rotate_left()
    } else if node.tilt() < -1 {
        node.left = node.left.map(|child| if child.tilt() > 0 { child.rotate_left().into() } else { child });
        node.rotate_right()
    } else {
        node
    }
}

fn key_set(tree: &Node) -> BTreeSet<i32> {
    keys(Some(tree)).into_iter().collect()
}

#[morphcheck::metamorphic(
    requires(is_valid(tree)),
    ensures(is_valid(&out) && key_set(&out) == &key_set(tree) | &[key].into()),
    runtime = false,
)]
fn insert(tree: &Node, key: i32) -> Node {
    grow(Some(Box::new(tree.clone())), key)
}

#[test]
fn the_fault_is_real() {
    let single = |key| Some(join(None, key, None).into());
    let tree = join(single(0), 1, Some(join(single(2), 4, single(5)).into()));
    assert!(is_valid(&tree));
    assert_eq!(!is_valid(&insert(&tree, 3)), crate::is_buggy());
}
