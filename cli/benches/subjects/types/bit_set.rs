/// A set of small numbers that grows a byte at a time.
#[derive(Clone, Debug, Default)]
pub struct BitSet {
    blocks: Vec<u8>,
}

#[morphcheck::sequences]
impl BitSet {
    pub fn new() -> Self {
        Self::default()
    }

    /// Returns whether `value` is new.
    pub fn insert(&mut self, value: u8) -> bool {
        let block = usize::from(value / 8);
        if block >= self.blocks.len() {
            self.blocks.resize(block + 1, 0);
        }
        let new = !self.contains(value);
        self.blocks[block] |= 1 << (value % 8);
        new
    }

    pub fn remove(&mut self, value: u8) -> bool {
        let present = self.contains(value);
        if present {
            self.blocks[usize::from(value / 8)] &= !(1 << (value % 8));
        }
        present
    }

    /// Keeps only what `other` holds too.
    pub fn intersect(&mut self, other: &Self) {
        for (mine, theirs) in self.blocks.iter_mut().zip(&other.blocks) {
            *mine &= theirs;
        }
        if !crate::fault("bit_set", self.blocks.iter().skip(other.blocks.len()).any(|&b| b != 0)) {
            self.blocks.truncate(other.blocks.len());
        }
    }

    pub fn contains(&self, value: u8) -> bool {
        self.blocks.get(usize::from(value / 8)).is_some_and(|b| b & (1 << (value % 8)) != 0)
    }

    pub fn count(&self) -> u32 {
        self.blocks.iter().map(|b| b.count_ones()).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(values: &[u8]) -> BitSet {
        let mut set = BitSet::new();
        for &value in values {
            set.insert(value);
        }
        set
    }

    #[test]
    fn inserts_once() {
        let mut set = BitSet::new();
        assert!(set.insert(42));
        assert!(!set.insert(42));
        assert_eq!(set.count(), 1);
        assert!(!set.contains(200));
    }

    #[test]
    fn removes_members_only() {
        let mut set = set(&[0, 3, 6, 9]);
        for value in 0..12 {
            assert_eq!(set.remove(value), value % 3 == 0);
            assert!(!set.contains(value));
        }
        assert_eq!(set.count(), 0);
    }

    #[test]
    fn intersection_keeps_what_is_shared() {
        let other = set(&[2, 3, 5, 7, 11, 13]);
        for value in 1..=12 {
            let mut mine = set(&[4, value]);
            mine.intersect(&other);
            assert!(!mine.contains(4));
            assert_eq!(mine.count(), u32::from(other.contains(value)));
        }
    }
}
