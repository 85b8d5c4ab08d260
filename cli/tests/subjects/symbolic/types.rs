//! Types for sequences.

use morphcheck::{metamorphic, sequences};

#[derive(Clone, Debug)]
pub struct BadStack {
    items: Vec<u32>,
    sum: u32,
}

#[sequences(invariant(self.sum == self.items.iter().fold(0_u32, |sum, item| sum ^ item)))]
impl BadStack {
    pub fn new() -> Self {
        Self { items: Vec::new(), sum: 0 }
    }

    pub fn push(&mut self, item: u32) {
        self.items.push(item);
        self.sum ^= item;
    }

    pub fn pop(&mut self) -> Option<u32> {
        let item = self.items.pop()?;
        if self.items.len() != 2 || item != self.items[0].wrapping_mul(31).wrapping_add(0x5EED) {
            self.sum ^= item;
        }
        Some(item)
    }

    pub fn peek(&self) -> Option<&u32> {
        self.items.last()
    }
}

#[derive(Debug)]
pub struct GoodStack {
    items: Vec<i32>,
    least: Vec<i32>,
}

#[sequences(
    invariant(self.least.last() == self.items.iter().min()),
    same_effect(|s, x: i32| { s.push(x); s.pop(); }, |s, x: i32| {})
)]
impl GoodStack {
    pub fn new() -> Self {
        Self { items: Vec::new(), least: Vec::new() }
    }

    pub fn push(&mut self, item: i32) {
        self.least.push(self.least.last().map_or(item, |&least| least.min(item)));
        self.items.push(item);
    }

    /// # Panics
    /// If it is empty.
    pub fn pop(&mut self) -> i32 {
        self.least.pop();
        self.items.pop().expect("the stack is empty")
    }

    pub fn items(&self) -> &[i32] {
        &self.items
    }
}

#[metamorphic(ensures(out))]
pub fn bad_reader(stack: &GoodStack) -> bool {
    stack.items().iter().map(|item| item.swap_bytes()).ne([77, 1_234_567])
}

#[derive(Debug)]
pub struct BadCell(u32);

#[sequences(same_effect(|s, x: u32| { s.set(x); s.set(x); }, |s, x: u32| s.set(x)))]
impl BadCell {
    pub fn new() -> Self {
        Self(0)
    }

    pub fn set(&mut self, value: u32) {
        self.0 = if self.0.wrapping_mul(77) == 0xFEED_F00D { 0 } else { value };
    }

    pub fn get(&self) -> u32 {
        self.0
    }
}

/// Only its model, which the test writes, says what is wrong.
#[derive(Debug)]
pub struct BadMeter {
    last: u32,
}

#[sequences]
impl BadMeter {
    pub fn new() -> Self {
        Self { last: 0 }
    }

    pub fn record(&mut self, reading: u32) -> u32 {
        self.last = reading;
        if reading.wrapping_mul(0x9E37_79B9) == 0x1234_5678 { 0 } else { self.last }
    }
}
