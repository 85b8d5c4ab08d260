/// Jobs by priority, highest first, in a binary heap.
#[derive(Clone, Debug, Default)]
pub struct JobQueue {
    heap: Vec<(u8, u32)>,
}

#[morphcheck::sequences]
impl JobQueue {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn push(&mut self, priority: u8, job: u32) {
        let mut at = self.heap.len();
        self.heap.push((priority, job));
        while at > 0 && self.heap[(at - 1) / 2].0 < priority {
            self.heap.swap(at, (at - 1) / 2);
            at = (at - 1) / 2;
        }
    }

    pub fn pop(&mut self) -> Option<(u8, u32)> {
        if self.heap.is_empty() {
            return None;
        }
        let top = self.heap.swap_remove(0);
        let (mut at, len) = (0, self.heap.len());
        while 2 * at + 1 < len {
            let (left, right) = (2 * at + 1, 2 * at + 2);
            let child = if right < len && self.heap[right].0 > self.heap[left].0 { right } else { left };
            if self.heap[child].0 <= self.heap[at].0 {
                break;
            }
            // The faulty code never looks at a right child in the last slot.
            let child = if crate::fault("queue", child == right && right + 1 == len) { left } else { child };
            if self.heap[child].0 <= self.heap[at].0 {
                break;
            }
            self.heap.swap(at, child);
            at = child;
        }
        Some(top)
    }

    pub fn peek(&self) -> Option<(u8, u32)> {
        self.heap.first().copied()
    }

    pub fn waiting(&self) -> usize {
        self.heap.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn starts_empty() {
        let mut queue = JobQueue::new();
        assert_eq!(queue.peek(), None);
        assert_eq!(queue.pop(), None);
    }

    #[test]
    fn peek_shows_the_most_urgent() {
        let mut queue = JobQueue::new();
        for priority in 1..=10 {
            queue.push(priority, 100 + u32::from(priority));
            assert_eq!(queue.peek(), Some((priority, 100 + u32::from(priority))));
            assert_eq!(queue.waiting(), usize::from(priority));
        }
    }

    #[test]
    fn pops_by_priority() {
        for priorities in [[1, 2, 3], [3, 2, 1], [2, 3, 1], [2, 1, 3]] {
            let mut queue = JobQueue::new();
            for priority in priorities {
                queue.push(priority, u32::from(priority) * 10);
            }
            for expected in [(3, 30), (2, 20), (1, 10)] {
                assert_eq!(queue.pop(), Some(expected));
            }
        }
    }

    #[test]
    fn urgent_jobs_overtake_a_backlog() {
        let mut queue = JobQueue::new();
        (1..=4).for_each(|job| queue.push(1, job));
        for job in 10..15 {
            queue.push(9, job);
            assert_eq!(queue.pop(), Some((9, job)));
        }
        assert_eq!(queue.waiting(), 4);
    }
}
