//! Sets of small numbers.

/// A set with a bit for each possible number.
pub(super) struct BitSet(Vec<u8>);

/// A sparse form of [`BitSet`]. Each element holds a non-zero byte of the set in its low 8 bits, and the byte's index
/// above them.
pub(super) struct PackedBitSet(Vec<u32>);

impl PackedBitSet {
    /// The numbers must be below 2^27. A spectra file within the size limit cannot have that many entities.
    pub(super) fn of(numbers: &[u32]) -> Self {
        let byte =
            |near: &[u32]| near.iter().fold((near[0] / 8) << 8, |byte, number| byte | 1 << (number % 8));
        Self(numbers.chunk_by(|a, b| a / 8 == b / 8).map(byte).collect())
    }
}

impl BitSet {
    pub(super) fn with_limit(limit: usize) -> Self {
        Self(vec![0; limit.div_ceil(8)])
    }

    pub(super) fn contains(&self, number: u32) -> bool {
        self.0[number as usize / 8] >> (number % 8) & 1 == 1
    }

    /// Adds `number`, and returns whether it was new.
    pub(super) fn insert(&mut self, number: u32) -> bool {
        let is_new = !self.contains(number);
        self.0[number as usize / 8] |= 1 << (number % 8);
        is_new
    }

    /// Adds all numbers of `other`, and returns whether any was new.
    pub(super) fn union_with(&mut self, other: &PackedBitSet) -> bool {
        let (bytes, mut new) = (self.0.as_mut_slice(), 0);
        for &packed in &other.0 {
            let byte = &mut bytes[packed as usize >> 8];
            new |= packed as u8 & !*byte;
            *byte |= packed as u8;
        }
        new != 0
    }
}
