//! Bugs that look like something that sequences excuse.

use morphcheck::sequences;

#[derive(Default)]
struct Excused(Vec<u8>);

#[sequences(cases = 300)]
impl Excused {
    fn push(&mut self, x: u8) {
        self.0.push(x);
    }
    /// # Panics
    /// If it is empty, or if `at` is out of bounds.
    fn next_to(&self, at: usize) -> u8 {
        assert!(at < self.0.len());
        self.0[at + 1]
    }
    /// Panics if it is empty.
    fn halve(&mut self) {
        assert!(!self.0.is_empty());
        assert!(self.0.len() != 3);
    }
    /// Panics if `at` is out of bounds.
    #[sequences(at in 0..self.0.len())]
    fn after(&self, at: usize) -> u8 {
        self.0[at + 1]
    }
    #[sequences(ensures(self.0.len() == old(self.0.len() - 1)))]
    fn pop(&mut self) {
        self.0.pop();
    }
    #[sequences(at in 0..self.0.len() - 1)]
    fn swap(&mut self, at: usize) {
        self.0.swap(at, at + 1);
    }
}

#[derive(Default)]
struct Denied(Vec<u8>);

#[sequences]
impl Denied {
    /// # Panics
    /// Never.
    fn first(&self) -> u8 {
        self.0[0]
    }
}

/// It fails only on a float that it returned itself.
#[derive(Default)]
struct Marks(Vec<f64>);

#[sequences]
impl Marks {
    fn mark(&mut self) -> Option<f64> {
        self.0.push(7.0 / 13.0);
        self.0.last().copied()
    }
    fn visit(&self, mark: f64) {
        assert!(!self.0.contains(&mark));
    }
}
