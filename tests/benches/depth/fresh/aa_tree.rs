//! Insertion into an AA tree, whose nodes hold their level.
//!
//! Fault: `skew` does not hand the left child's right subtree over to the old root, so that subtree is lost.
//! On the lowest level it is always empty.
//!
//! Least input: four nodes. A root has two children, and the left one has a right child. The new key is
//! less than the root's.

use std::cmp::Ordering;

type Tree = Option<Box<Node>>;

#[derive(Clone, Debug, morphcheck::Input)]
struct Node {
    level: u8,
    key: i32,
    left: Option<Box<Node>>,
    right: Option<Box<Node>>,
}

fn level(tree: Option<&Node>) -> u32 {
    tree.map_or(0, |node| node.level.into())
}

fn has_valid_levels(tree: Option<&Node>) -> bool {
    let Some(node) = tree else { return true };
    let (own, left, right) = (level(tree), node.left.as_deref(), node.right.as_deref());
    level(left) + 1 == own
        && (level(right) == own || level(right) + 1 == own)
        && right.is_none_or(|right| level(right.right.as_deref()) < own)
        && has_valid_levels(left)
        && has_valid_levels(right)
}

fn keys(tree: Option<&Node>) -> Vec<i32> {
    let Some(node) = tree else { return Vec::new() };
    [keys(node.left.as_deref()), vec![node.key], keys(node.right.as_deref())].concat()
}

fn is_valid(tree: Option<&Node>) -> bool {
    has_valid_levels(tree) && keys(tree).is_sorted_by(|a, b| a < b)
}

fn keys_with(tree: Option<&Node>, key: i32) -> Vec<i32> {
    let mut keys = keys(tree);
    if let Err(at) = keys.binary_search(&key) {
        keys.insert(at, key);
    }
    keys
}

/// Turns a horizontal left link into a right one.
fn skew(mut node: Node) -> Node {
    let Some(mut left) = node.left.take_if(|left| left.level == node.level) else { return node };
    if !crate::is_buggy() {
        node.left = left.right.take();
    }
    left.right = Some(Box::new(node));
    *left
}

/// Raises the middle one of three nodes on the same level.
fn split(mut node: Node) -> Node {
    let middle = node.right.take_if(|right| level(right.right.as_deref()) == u32::from(node.level));
    let Some(mut middle) = middle else { return node };
    node.right = middle.left.take();
    middle.left = Some(Box::new(node));
    middle.level += 1;
    *middle
}

fn add(tree: Tree, key: i32) -> Node {
    let Some(mut node) = tree else { return Node { level: 1, key, left: None, right: None } };
    match key.cmp(&node.key) {
        Ordering::Less => node.left = Some(Box::new(add(node.left.take(), key))),
        Ordering::Greater => node.right = Some(Box::new(add(node.right.take(), key))),
        Ordering::Equal => {}
    }
    split(skew(*node))
}

#[morphcheck::metamorphic(
    requires(is_valid(tree.as_deref())),
    ensures(is_valid(out.as_deref()) && keys(out.as_deref()) == keys_with(tree.as_deref(), key)),
    runtime = false,
)]
#[allow(clippy::unnecessary_wraps, reason = "it maps a tree to a tree")]
fn insert(tree: Tree, key: i32) -> Tree {
    Some(Box::new(add(tree, key)))
}

#[test]
fn the_fault_is_real() {
    let tree = [1, 4, 5, 2].into_iter().fold(None, insert);
    assert!(is_valid(tree.as_deref()) && keys(tree.as_deref()) == [1, 2, 4, 5]);
    assert_eq!(keys(insert(tree, 3).as_deref()) != [1, 2, 3, 4, 5], crate::is_buggy());
}
