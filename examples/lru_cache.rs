//! A generic cache that forgets what was used least recently, over two blocks.
//!
//! `cargo test --example lru_cache`

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use morphcheck::sequences;

#[derive(Clone, Debug)]
pub struct Cache<K> {
    values: HashMap<K, u32>,
    /// The least recently used key first.
    order: VecDeque<K>,
    capacity: usize,
}

#[sequences(
    types(K = u8),
    types(K = String),
    invariant(self.order.len() <= self.capacity),
    invariant(self.order.len() == self.values.len() && self.order.iter().all(|key| self.values.contains_key(key))),
    same_effect(|cache, key: K| { cache.get(&key); cache.get(&key); }, |cache, key| cache.get(&key)),
)]
impl<K: Clone + Eq + Hash> Cache<K> {
    #[sequences(capacity in 0..5)]
    pub fn new(capacity: usize) -> Option<Self> {
        (capacity > 0).then(|| Self { values: HashMap::new(), order: VecDeque::new(), capacity })
    }

    #[sequences(ensures(self.order.back() == Some(&key) && self.values[&key] == value))]
    pub fn put(&mut self, key: K, value: u32) {
        self.touch(&key);
        self.values.insert(key, value);
        if self.order.len() > self.capacity {
            self.order.pop_front().and_then(|oldest| self.values.remove(&oldest));
        }
    }

    pub fn get(&mut self, key: &K) -> Option<u32> {
        let value = *self.values.get(key)?;
        self.touch(key);
        Some(value)
    }

    pub fn keys(&self) -> Vec<&K> {
        self.order.iter().collect()
    }

    /// Private, so sequences do not call it: alone, it would break the invariant.
    fn touch(&mut self, key: &K) {
        self.order.retain(|other| other != key);
        self.order.push_back(key.clone());
    }
}

#[sequences(part, types(K = u8), types(K = String))]
impl<K: Clone + Eq + Hash> std::ops::AddAssign<(K, u32)> for Cache<K> {
    fn add_assign(&mut self, (key, value): (K, u32)) {
        self.put(key, value);
    }
}

fn main() {
    let mut cache = Cache::new(2).unwrap();
    cache += ("a", 1);
    cache.put("b", 2);
    cache.get(&"a");
    cache.put("c", 3);
    println!("{:?}", cache.keys());
}
