//! A binary search tree, tested against `BTreeMap` as its reference implementation.
//!
//! `cargo test --example search_tree`

use std::cmp::Ordering;

type Link = Option<Box<Node>>;

struct Node {
    entry: (u8, char),
    left: Link,
    right: Link,
}

#[derive(Default)]
struct Tree(Link);

/// The link that holds the key, or where it would go.
fn find(link: &mut Link, key: u8) -> &mut Link {
    match link.as_ref().map_or(Ordering::Equal, |node| key.cmp(&node.entry.0)) {
        Ordering::Equal => link,
        Ordering::Less => find(&mut link.as_mut().unwrap().left, key),
        Ordering::Greater => find(&mut link.as_mut().unwrap().right, key),
    }
}

fn in_order(link: &Link) -> Vec<(u8, char)> {
    link.as_ref()
        .map_or(Vec::new(), |node| [in_order(&node.left), vec![node.entry], in_order(&node.right)].concat())
}

#[morphcheck::sequences(reference = std::collections::BTreeMap<u8, char>)]
impl Tree {
    #[sequences(weight = 2)]
    fn insert(&mut self, key: u8, value: char) -> Option<char> {
        match find(&mut self.0, key) {
            Some(node) => Some(std::mem::replace(&mut node.entry.1, value)),
            empty => empty.replace(Box::new(Node { entry: (key, value), left: None, right: None })).and(None),
        }
    }

    #[sequences(reference = |map| map.remove(&key))]
    fn remove(&mut self, key: u8) -> Option<char> {
        let link = find(&mut self.0, key);
        let mut node = link.take()?;
        // All of the left subtree goes below the smallest key of the right one.
        *find(&mut node.right, key) = node.left;
        *link = node.right;
        Some(node.entry.1)
    }

    #[sequences(reference = |map| Vec::from_iter(map.clone()))]
    fn entries(&self) -> Vec<(u8, char)> {
        in_order(&self.0)
    }
}

fn main() {
    let mut tree = Tree::default();
    for (key, value) in [(2, 'b'), (1, 'a'), (3, 'c')] {
        tree.insert(key, value);
    }
    println!("{:?} leaves {:?}", tree.remove(2), tree.entries());
}
