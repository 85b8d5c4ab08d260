//! The random numbers of a case.
//!
//! A generator from another crate is several calls a number when it is not optimised, which would be a fifth of a cheap case.

/// A counter, scrambled by folding a 128-bit product as wyrand does. It is not secure.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stream {
    pub(super) state: u64,
    pub(super) step: u64,
}

/// The next number of a [`Stream`]. Unoptimised, even a method that is inlined copies its arguments.
macro_rules! next_of {
    ($stream:expr) => {{
        $stream.state = $stream.state.wrapping_add($stream.step);
        let product = ($stream.state as u128).wrapping_mul(($stream.state ^ 0x8BB8_4B93_962E_ACC9) as u128);
        (product >> 64) as u64 ^ product as u64
    }};
}

impl Stream {
    /// It gives only zeros.
    pub(super) const ZEROS: Self = Self { state: 0, step: 0 };

    /// Seeds that are close give streams that are far apart.
    #[inline(always)]
    pub(super) fn new(seed: u64) -> Self {
        let mut first = Self { state: seed, step: 0x2D35_8DCC_AA6C_78A5 };
        Self { state: next_of!(first) ^ seed, step: first.step }
    }
}

#[cfg(test)]
mod tests {
    use super::Stream;

    /// Draws take their choices from a few bits of one number, and each case has the next seed.
    #[test]
    fn bits_are_even_and_independent_across_numbers_and_seeds() {
        const SEEDS: u32 = 1 << 14;
        let mut agreeing = [[0_u32; 64]; 4];
        for seed in 0..u64::from(SEEDS) {
            let [mut stream, mut neighbour] = [seed, seed + 1].map(Stream::new);
            let (first, second, other) = (next_of!(stream), next_of!(stream), next_of!(neighbour));
            let words = [first, first ^ second, first ^ other, first ^ first.rotate_left(1)];
            for (counts, word) in agreeing.iter_mut().zip(words) {
                counts.iter_mut().enumerate().for_each(|(bit, count)| *count += (word >> bit & 1) as u32);
            }
        }
        // That is five standard deviations.
        assert!(agreeing.as_flattened().iter().all(|count| count.abs_diff(SEEDS / 2) < 320), "{agreeing:?}");
    }

    #[test]
    fn zeros_stay_zeros() {
        let mut stream = Stream::ZEROS;
        assert_eq!([next_of!(stream), next_of!(stream)], [0, 0]);
    }
}
