/// Disjoint half-open intervals in order. Those that touch are merged.
#[derive(Clone, Debug, Default)]
pub struct Intervals {
    spans: Vec<(i32, i32)>,
}

#[morphcheck::sequences]
impl Intervals {
    pub fn new() -> Self {
        Self::default()
    }

    #[sequences(requires(start < end))]
    pub fn insert(&mut self, start: i32, end: i32) {
        assert!(start < end, "empty interval");
        let first = self.spans.partition_point(|span| span.1 < start);
        let past = self.spans.partition_point(|span| span.0 <= end);
        let mut merged = (start, end);
        if first < past {
            let last_end = self.spans[past - 1].1;
            merged.0 = start.min(self.spans[first].0);
            merged.1 = if crate::fault("intervals", last_end < end && past - first > 1) {
                last_end
            } else {
                end.max(last_end)
            };
        }
        self.spans.splice(first..past, [merged]);
    }

    /// Forgets everything below `point`.
    pub fn trim_below(&mut self, point: i32) {
        self.spans.retain(|span| span.1 > point);
        if let Some(first) = self.spans.first_mut() {
            first.0 = first.0.max(point);
        }
    }

    pub fn contains(&self, point: i32) -> bool {
        self.spans.iter().any(|&(start, end)| start <= point && point < end)
    }

    pub fn covered(&self) -> u32 {
        self.spans.iter().map(|&(start, end)| end.abs_diff(start)).sum()
    }

    pub fn spans(&self) -> &[(i32, i32)] {
        &self.spans
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_separate_spans_in_order() {
        let mut set = Intervals::new();
        for i in (0..10).rev() {
            set.insert(i * 10, i * 10 + 5);
            assert!(set.contains(i * 10));
            assert!(!set.contains(i * 10 + 5));
            assert_eq!(set.spans()[0], (i * 10, i * 10 + 5));
        }
        assert_eq!(set.covered(), 50);
    }

    #[test]
    fn merges_overlapping_and_touching_spans() {
        let mut set = Intervals::new();
        for (start, end) in [(10, 20), (15, 25), (25, 30), (5, 12), (14, 16)] {
            set.insert(start, end);
        }
        assert_eq!(set.spans(), [(5, 30)]);
    }

    #[test]
    fn bridges_a_gap() {
        let mut set = Intervals::new();
        set.insert(0, 5);
        set.insert(10, 15);
        set.insert(3, 12);
        assert_eq!(set.spans(), [(0, 15)]);
    }

    #[test]
    fn trims_from_below() {
        let mut set = Intervals::new();
        set.insert(0, 10);
        for point in 1..=10 {
            set.trim_below(point);
            assert_eq!(set.covered(), 10 - point as u32);
        }
        assert!(set.spans().is_empty());
    }
}
