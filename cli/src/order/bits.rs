//! Sets of small numbers.

/// A set with a bit for each possible number.
pub(super) struct Bits(Vec<u8>);

/// A set as the bytes of its [`Bits`] that are not zero, each below its position. Neighbours share one.
pub(super) struct Packed(Vec<u32>);

impl Packed {
    /// The numbers must be below 2^27, which no file within the limit on size can reach.
    pub(super) fn of(numbers: &[u32]) -> Self {
        let byte =
            |near: &[u32]| near.iter().fold((near[0] / 8) << 8, |byte, number| byte | 1 << (number % 8));
        Self(numbers.chunk_by(|a, b| a / 8 == b / 8).map(byte).collect())
    }
}

impl Bits {
    pub(super) fn below(limit: usize) -> Self {
        Self(vec![0; limit.div_ceil(8)])
    }

    pub(super) fn contains(&self, number: u32) -> bool {
        self.0[number as usize / 8] >> (number % 8) & 1 == 1
    }

    /// Returns whether it is new.
    pub(super) fn insert(&mut self, number: u32) -> bool {
        let is_new = !self.contains(number);
        self.0[number as usize / 8] |= 1 << (number % 8);
        is_new
    }

    /// Returns whether any of them is new.
    pub(super) fn join(&mut self, other: &Packed) -> bool {
        let (bytes, mut new) = (self.0.as_mut_slice(), 0);
        for &packed in &other.0 {
            let byte = &mut bytes[packed as usize >> 8];
            new |= packed as u8 & !*byte;
            *byte |= packed as u8;
        }
        new != 0
    }
}
