/// Counts in buckets of equal width from zero, and one count for everything above them.
#[derive(Clone, Debug)]
pub struct Histogram {
    width: u32,
    buckets: Vec<u32>,
    overflow: u32,
}

#[morphcheck::sequences]
impl Histogram {
    #[sequences(requires(width > 0))]
    pub fn new(width: u32, buckets: usize) -> Self {
        assert!(width > 0, "buckets need a width");
        Self { width, buckets: vec![0; buckets], overflow: 0 }
    }

    pub fn record(&mut self, value: u32) {
        match self.buckets.get_mut((value / self.width) as usize) {
            Some(count) => *count += 1,
            None => self.overflow += 1,
        }
    }

    pub fn reset(&mut self) {
        self.buckets.fill(0);
        if !crate::fault("histogram", self.overflow > 0) {
            self.overflow = 0;
        }
    }

    #[sequences(bucket in 0..self.buckets.len())]
    pub fn count(&self, bucket: usize) -> u32 {
        self.buckets[bucket]
    }

    pub fn total(&self) -> u32 {
        self.buckets.iter().sum::<u32>() + self.overflow
    }

    /// The first of the fullest buckets.
    pub fn peak(&self) -> Option<usize> {
        let most = self.buckets.iter().max().filter(|&&most| most > 0)?;
        self.buckets.iter().position(|count| count == most)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spreads_values_over_buckets() {
        let mut histogram = Histogram::new(10, 10);
        (0..100).step_by(5).for_each(|value| histogram.record(value));
        for bucket in 0..10 {
            assert_eq!(histogram.count(bucket), 2);
        }
        assert_eq!(histogram.total(), 20);
    }

    #[test]
    fn large_values_count_in_the_total_only() {
        let mut histogram = Histogram::new(10, 3);
        histogram.record(30);
        histogram.record(500);
        assert_eq!(histogram.total(), 2);
        assert_eq!(histogram.peak(), None);
    }

    #[test]
    fn reset_starts_a_new_period() {
        let mut histogram = Histogram::new(5, 10);
        for period in 0..10 {
            histogram.record(period * 5 + 2);
            assert_eq!(histogram.peak(), Some(period as usize));
            histogram.reset();
            assert_eq!(histogram.total(), 0);
        }
    }
}
