/// A token bucket that gains `rate` tokens a tick, up to its capacity.
#[derive(Clone, Debug)]
pub struct Limiter {
    capacity: u32,
    rate: u32,
    tokens: u32,
}

#[morphcheck::sequences]
impl Limiter {
    /// Starts full.
    #[sequences(requires(rate > 0))]
    pub fn new(capacity: u32, rate: u32) -> Self {
        assert!(rate > 0, "the bucket must refill");
        Self { capacity, rate, tokens: capacity }
    }

    pub fn acquire(&mut self, cost: u32) -> bool {
        let granted = cost <= self.tokens;
        if granted {
            self.tokens -= cost;
        }
        granted
    }

    pub fn advance(&mut self, ticks: u32) {
        self.tokens = self.tokens.saturating_add(ticks.saturating_mul(self.rate)).min(self.capacity);
    }

    pub fn set_capacity(&mut self, capacity: u32) {
        self.capacity = capacity;
        if !crate::fault("limiter", self.tokens > capacity) {
            self.tokens = self.tokens.min(capacity);
        }
    }

    pub fn tokens(&self) -> u32 {
        self.tokens
    }

    pub fn ticks_until_full(&self) -> u32 {
        self.capacity.saturating_sub(self.tokens).div_ceil(self.rate)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn allows_a_burst_then_refuses() {
        let mut limiter = Limiter::new(10, 1);
        for i in 0..15 {
            assert_eq!(limiter.acquire(1), i < 10);
        }
        assert_eq!(limiter.tokens(), 0);
    }

    #[test]
    fn refills_up_to_capacity() {
        let mut limiter = Limiter::new(20, 3);
        assert!(limiter.acquire(20));
        for tick in 1..=10 {
            limiter.advance(1);
            assert_eq!(limiter.tokens(), (tick * 3).min(20));
            assert_eq!(limiter.ticks_until_full(), 7u32.saturating_sub(tick));
        }
    }

    #[test]
    fn refills_to_a_new_capacity() {
        let mut limiter = Limiter::new(10, 5);
        for capacity in [20, 50, 5, 100, 30, 8, 60, 15, 40, 10] {
            assert!(limiter.acquire(limiter.tokens()));
            limiter.set_capacity(capacity);
            limiter.advance(60);
            assert_eq!(limiter.tokens(), capacity);
        }
    }
}
