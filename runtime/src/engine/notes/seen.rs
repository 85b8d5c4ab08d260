//! Remembering which hashes have come up, in a fixed amount of memory.

const BITS: usize = 1 << 20;

/// One bit for each hash. Now and then it takes a new hash for a known one, which only costs a case.
#[derive(Debug, Default)]
pub(crate) struct Seen {
    words: Vec<u64>,
    /// How many bits are set.
    pub(crate) count: usize,
}

impl Seen {
    /// Returns whether the hash is new. Once many bits are set, it forgets them all.
    #[inline(always)]
    pub(crate) fn add(&mut self, hash: u64) -> bool {
        if self.count % (BITS / 16) == 0 && (self.count > 0 || self.words.is_empty()) {
            (self.words, self.count) = (vec![0; BITS / 64], 0);
        }
        let at = (hash >> 20) as usize % BITS;
        let (word, bit) = (&mut self.words.as_mut_slice()[at / 64], 1 << (at % 64));
        let is_new = *word & bit == 0;
        *word |= bit;
        self.count += is_new as usize;
        is_new
    }
}
