/// Hands out ids below a limit, reusing the one released last.
pub struct IdAllocator {
    limit: u32,
    next: u32,
    free: Vec<u32>,
}

#[morphcheck::sequences]
impl IdAllocator {
    pub fn new(limit: u32) -> Self {
        Self { limit, next: 0, free: Vec::new() }
    }

    pub fn allocate(&mut self) -> Option<u32> {
        if let Some(id) = self.free.pop() {
            return Some(id);
        }
        if self.next == self.limit {
            return None;
        }
        self.next += 1;
        Some(self.next - 1)
    }

    /// Returns whether `id` was in use.
    pub fn release(&mut self, id: u32) -> bool {
        let live =
            if crate::fault("ids", self.free.contains(&id)) { id < self.next } else { self.is_live(id) };
        if live {
            self.free.push(id);
        }
        live
    }

    pub fn is_live(&self, id: u32) -> bool {
        id < self.next && !self.free.contains(&id)
    }

    pub fn in_use(&self) -> usize {
        (self.next as usize).saturating_sub(self.free.len())
    }

    pub fn is_exhausted(&self) -> bool {
        self.next == self.limit && self.free.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_up_to_the_limit() {
        let mut ids = IdAllocator::new(10);
        for id in 0..10 {
            assert!(!ids.is_exhausted());
            assert_eq!(ids.allocate(), Some(id));
            assert!(ids.is_live(id));
        }
        assert!(ids.is_exhausted());
        assert_eq!(ids.allocate(), None);
    }

    #[test]
    fn reuses_released_ids() {
        let mut ids = IdAllocator::new(100);
        for _ in 0..10 {
            ids.allocate();
        }
        for id in 0..10 {
            assert!(ids.release(id));
            assert!(!ids.is_live(id));
            assert_eq!(ids.in_use(), 9 - id as usize);
        }
        assert_eq!(ids.allocate(), Some(9));
        assert_eq!(ids.allocate(), Some(8));
    }

    #[test]
    fn refuses_unknown_ids() {
        let mut ids = IdAllocator::new(8);
        ids.allocate();
        assert!(!ids.release(5));
        assert_eq!(ids.in_use(), 1);
    }
}
