//! A set of small numbers.

pub(super) struct Bits(Vec<u64>);

impl Bits {
    pub(super) fn below(limit: usize) -> Self {
        Self(vec![0; limit.div_ceil(64)])
    }

    pub(super) fn contains(&self, number: u32) -> bool {
        self.0[number as usize / 64] >> (number % 64) & 1 == 1
    }

    /// Returns whether any of them is new.
    pub(super) fn insert(&mut self, numbers: &[u32]) -> bool {
        let mut new = 0;
        for &number in numbers {
            let (word, bit) = (&mut self.0[number as usize / 64], 1 << (number % 64));
            new |= bit & !*word;
            *word |= bit;
        }
        new != 0
    }

    /// The same for the numbers of another set.
    pub(super) fn join(&mut self, other: &Self) -> bool {
        let mut new = 0;
        for (word, bits) in self.0.iter_mut().zip(&other.0) {
            new |= bits & !*word;
            *word |= bits;
        }
        new != 0
    }

    pub(super) fn count_shared(&self, other: &Self) -> u32 {
        self.0.iter().zip(&other.0).map(|(a, b)| (a & b).count_ones()).sum()
    }
}
