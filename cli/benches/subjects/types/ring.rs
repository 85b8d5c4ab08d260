/// A fixed-size queue that overwrites its oldest value when full.
#[derive(Clone, Debug)]
pub struct Ring {
    slots: Vec<i32>,
    head: usize,
    len: usize,
}

#[morphcheck::sequences]
impl Ring {
    #[sequences(requires(capacity > 0))]
    pub fn new(capacity: usize) -> Self {
        assert!(capacity > 0, "a ring needs a slot");
        Self { slots: vec![0; capacity], head: 0, len: 0 }
    }

    pub fn push(&mut self, value: i32) {
        let capacity = self.slots.len();
        self.slots[(self.head + self.len) % capacity] = value;
        if self.len < capacity {
            self.len += 1;
        } else if crate::fault("ring", capacity > 1 && self.head == capacity - 1) {
            self.head = (self.head + 1).min(capacity - 1);
        } else {
            self.head = (self.head + 1) % capacity;
        }
    }

    pub fn pop(&mut self) -> Option<i32> {
        let value = self.oldest()?;
        self.head = (self.head + 1) % self.slots.len();
        self.len -= 1;
        Some(value)
    }

    pub fn oldest(&self) -> Option<i32> {
        (self.len > 0).then(|| self.slots[self.head])
    }

    pub fn is_full(&self) -> bool {
        self.len == self.slots.len()
    }

    pub fn to_vec(&self) -> Vec<i32> {
        (0..self.len).map(|i| self.slots[(self.head + i) % self.slots.len()]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn starts_empty() {
        let mut ring = Ring::new(4);
        assert_eq!(ring.oldest(), None);
        assert_eq!(ring.pop(), None);
        assert!(!ring.is_full());
    }

    #[test]
    fn first_in_first_out() {
        for capacity in 1..=6 {
            let mut ring = Ring::new(capacity);
            let values: Vec<i32> = (1..=capacity as i32).collect();
            for &value in &values {
                assert!(!ring.is_full());
                ring.push(value);
            }
            assert!(ring.is_full());
            assert_eq!(ring.to_vec(), values);
            assert_eq!(ring.pop(), Some(1));
        }
    }

    #[test]
    fn overwrites_the_oldest() {
        for capacity in 3..=5 {
            let mut ring = Ring::new(capacity);
            let last = capacity as i32 + 2;
            (1..=last).for_each(|value| ring.push(value));
            assert_eq!(ring.to_vec(), (3..=last).collect::<Vec<_>>());
        }
    }

    #[test]
    fn reuses_slots() {
        let mut ring = Ring::new(3);
        ring.push(0);
        for i in 1..=10 {
            ring.push(i * 10);
            assert_eq!(ring.pop(), Some((i - 1) * 10));
            assert_eq!(ring.to_vec(), [i * 10]);
        }
    }
}
