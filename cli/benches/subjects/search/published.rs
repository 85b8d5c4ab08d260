//! Bugs of published crates, all mended in their next releases.

use std::collections::BTreeMap;

/// strsim 0.10.0: Jaro similarity is not symmetric.
#[cfg_attr(test, morphcheck::metamorphic)]
pub fn jaro(a: &str, b: &str) {
    assert!((strsim::jaro(a, b) - strsim::jaro(b, a)).abs() < 1e-9);
}

/// bigdecimal 0.3.0: negative numbers lose digits.
#[cfg_attr(test, morphcheck::metamorphic)]
pub fn digits(mantissa: i32, scale: i8) {
    let digits = |mantissa: i64| bigdecimal::BigDecimal::new(mantissa.into(), scale.into()).digits();
    assert_eq!(digits(mantissa.into()), digits(-i64::from(mantissa)));
}

/// slab 0.4.3: a slab that is rebuilt from an iterator has a broken free list.
#[derive(Default)]
pub struct Slab(slab::Slab<u8>, BTreeMap<usize, u8>);

#[cfg_attr(test, morphcheck::sequences)]
impl Slab {
    pub fn insert(&mut self, value: u8) {
        assert_eq!(self.1.insert(self.0.insert(value), value), None);
    }

    pub fn remove(&mut self, key: u8) {
        if let Some(value) = self.1.remove(&key.into()) {
            assert_eq!(self.0.remove(key.into()), value);
        }
    }

    pub fn shrink(&mut self) {
        self.0.shrink_to_fit();
    }

    pub fn rebuild(&mut self) {
        self.0 = std::mem::take(&mut self.0).into_iter().collect();
    }
}

/// priority-queue 1.3.0: a double-ended queue shows the wrong maximum.
#[derive(Default)]
pub struct Queue(priority_queue::DoublePriorityQueue<u8, i32>, BTreeMap<u8, i32>);

#[cfg_attr(test, morphcheck::sequences)]
impl Queue {
    pub fn push(&mut self, item: u8, priority: i32) {
        assert_eq!(self.0.push(item, priority), self.1.insert(item, priority));
    }

    pub fn remove(&mut self, item: u8) {
        assert_eq!(self.0.remove(&item), self.1.remove_entry(&item));
    }

    pub fn ends(&self) {
        let ends = [self.0.peek_min(), self.0.peek_max()].map(|end| end.map(|(_, priority)| priority));
        assert_eq!(ends, [self.1.values().min(), self.1.values().max()]);
    }
}
