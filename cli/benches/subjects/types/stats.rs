/// The count, mean and extremes of a stream of readings.
#[derive(Clone, Debug, Default)]
pub struct RunningStats {
    count: u64,
    sum: i64,
    min: i32,
    max: i32,
}

#[morphcheck::sequences]
impl RunningStats {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, reading: i32) {
        if self.count == 0 || reading < self.min {
            self.min = reading;
        }
        // The faulty code lets the maximum start from zero.
        let first = self.count == 0 && !crate::fault("stats", reading < 0);
        if first || reading > self.max {
            self.max = reading;
        }
        self.count += 1;
        self.sum += i64::from(reading);
    }

    pub fn reset(&mut self) {
        *self = Self::default();
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn mean(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum as f64 / self.count as f64)
    }

    /// The smallest and the largest reading.
    pub fn extremes(&self) -> Option<(i32, i32)> {
        (self.count > 0).then_some((self.min, self.max))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn starts_empty() {
        let stats = RunningStats::new();
        assert_eq!((stats.count(), stats.mean(), stats.extremes()), (0, None, None));
    }

    #[test]
    fn follows_the_mean() {
        let mut stats = RunningStats::new();
        for i in 1..=12 {
            stats.add(i);
            assert_eq!(stats.count(), i as u64);
            assert_eq!(stats.mean(), Some(f64::from(i + 1) / 2.0));
        }
    }

    #[test]
    fn finds_the_extremes() {
        let mut stats = RunningStats::new();
        for reading in [12, 18, -4, 7, 25, 0] {
            stats.add(reading);
        }
        assert_eq!(stats.extremes(), Some((-4, 25)));
    }

    #[test]
    fn reset_forgets_earlier_readings() {
        let mut stats = RunningStats::new();
        for day in 0..10 {
            stats.add(20 - day);
            stats.add(30 + day);
            assert_eq!(stats.extremes(), Some((20 - day, 30 + day)));
            stats.reset();
            assert_eq!(stats.count(), 0);
        }
    }
}
