//! A stack in a fixed buffer: an invariant, contracts, and a relation between sequences.
//!
//! `cargo test --example bounded_stack` passes. Change `<` to `<=` in `push`, and it prints the calls that break it.

use morphcheck::sequences;

#[derive(Debug)]
pub struct Stack {
    slots: Box<[i32]>,
    len: usize,
}

#[sequences(
    invariant(self.len <= self.slots.len()),
    same_effect(|s, x: i32| { s.push(x); s.pop() }, |s, x| {}) if self.len < self.slots.len(),
)]
impl Stack {
    #[sequences(capacity in 0..8)]
    pub fn new(capacity: usize) -> Self {
        Self { slots: vec![0; capacity].into(), len: 0 }
    }

    /// Returns whether there was room.
    #[sequences(ensures(self.len == old(self.len) + usize::from(out)), ensures(!out || self.top() == x))]
    pub fn push(&mut self, x: i32) -> bool {
        let has_room = self.len < self.slots.len();
        if has_room {
            self.slots[self.len] = x;
            self.len += 1;
        }
        has_room
    }

    #[sequences(ensures(out == old(self.items().last().copied())))]
    pub fn pop(&mut self) -> Option<i32> {
        self.len = self.len.checked_sub(1)?;
        Some(self.slots[self.len])
    }

    /// # Panics
    /// If the stack is empty.
    pub fn top(&self) -> i32 {
        *self.items().last().unwrap()
    }

    pub fn items(&self) -> &[i32] {
        &self.slots[..self.len]
    }
}

fn main() {
    let mut stack = Stack::new(2);
    let accepted = [1, 2, 3].map(|x| stack.push(x));
    println!("{accepted:?}, then {} and {:?}", stack.top(), stack.pop());
}
