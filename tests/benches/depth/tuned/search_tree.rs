//! Deletion from a binary search tree.
//!
//! Fault: a successor that lies below the deleted node's right child is cut off with its right subtree,
//! which should take its place.
//!
//! Least input: five nodes. The deleted root has two children, and its right child has a left child that
//! has a right child.

use std::cmp::Ordering;

#[derive(Clone, Debug, morphcheck::Input)]
struct Node {
    key: i32,
    left: Option<Box<Node>>,
    right: Option<Box<Node>>,
}

#[derive(Clone, Debug, morphcheck::Input)]
struct Tree {
    root: Option<Box<Node>>,
}

impl Tree {
    fn keys(&self) -> Vec<i32> {
        fn walk(node: Option<&Node>, keys: &mut Vec<i32>) {
            let Some(node) = node else { return };
            walk(node.left.as_deref(), keys);
            keys.push(node.key);
            walk(node.right.as_deref(), keys);
        }
        let mut keys = Vec::new();
        walk(self.root.as_deref(), &mut keys);
        keys
    }
}

/// Removes the least key below `parent`, if it has a left child.
fn take_least(parent: &mut Node) -> Option<i32> {
    if let Some(key) = take_least(parent.left.as_mut()?) {
        return Some(key);
    }
    let least = parent.left.take()?;
    if !crate::is_buggy() {
        parent.left = least.right;
    }
    Some(least.key)
}

fn remove(link: &mut Option<Box<Node>>, key: i32) {
    let Some(node) = link else { return };
    match key.cmp(&node.key) {
        Ordering::Less => remove(&mut node.left, key),
        Ordering::Greater => remove(&mut node.right, key),
        Ordering::Equal => match (node.left.take(), node.right.take()) {
            (None, child) | (child, None) => *link = child,
            (left, Some(mut right)) => {
                node.left = left;
                (node.key, node.right) = match take_least(&mut right) {
                    Some(successor) => (successor, Some(right)),
                    None => (right.key, right.right),
                };
            }
        },
    }
}

#[morphcheck::metamorphic(
    requires(tree.keys().is_sorted_by(|a, b| a < b)),
    ensures(out.keys().into_iter().eq(tree.keys().into_iter().filter(|other| *other != key))),
    runtime = false,
)]
fn delete(tree: &Tree, key: i32) -> Tree {
    let mut tree = tree.clone();
    remove(&mut tree.root, key);
    tree
}

#[test]
fn the_fault_is_real() {
    let node = |left, key, right| Some(Box::new(Node { key, left, right }));
    let successor = node(None, 2, node(None, 3, None));
    let tree = Tree { root: node(node(None, 0, None), 1, node(successor, 4, None)) };
    assert_eq!(tree.keys(), [0, 1, 2, 3, 4]);
    assert_eq!(delete(&tree, 1).keys() != [0, 2, 3, 4], crate::is_buggy());
}
