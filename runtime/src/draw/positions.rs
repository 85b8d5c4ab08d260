//! Drawing positions and orders.

use super::Chooser;
use super::stream::Stream;

/// A sweep only ever rotates a longer list than this, as a real call's text would take memory for any other order.
const MAX_SHUFFLED: usize = 100;

/// Another order of a known number of elements. The first two kinds separate few neighbours.
#[derive(Clone, Copy, Debug)]
pub enum Shuffle {
    Swap(usize, usize),
    /// This many elements move from the start to the end.
    Rotation(usize),
    /// The order that this seed gives.
    Any(u64),
}

impl Chooser {
    /// A position below `count`. Both ends are favoured.
    pub(crate) fn position(&mut self, count: usize) -> usize {
        if_solved!(self, self.any_below(count));
        let r = self.next();
        let any = ((r as u128).wrapping_mul(count as u128) >> 64) as usize;
        [0, count - 1, any, any][(r & 3) as usize]
    }

    /// The position that a step chooses, below `count`. A sweep takes the last, the first, and then each in turn.
    pub(crate) fn step_position(&mut self, count: usize) -> usize {
        self.round.map_or_else(|| self.position(count), |round| (round + count - 1) % count)
    }

    /// Another order of `count` elements, which must be at least two: element `i` of the result is the old `order[i]`.
    pub(crate) fn permutation(&mut self, count: usize) -> Vec<usize> {
        let mut order = vec![0; count];
        self.permute(&mut order);
        order
    }

    /// Writes a [`Self::permutation`] into `order`.
    pub(crate) fn permute(&mut self, order: &mut [usize]) {
        if_solved!(self, order.copy_from_slice(&self.any_permutation(order.len())));
        order.iter_mut().enumerate().for_each(|(at, old)| *old = at);
        self.shuffle(order.len()).apply(order);
    }

    /// Whether its orders are those of [`Self::shuffle`].
    #[inline(always)]
    #[cfg_attr(not(feature = "_tools"), allow(clippy::unused_self))]
    pub(crate) fn shuffles(&self) -> bool {
        if_solved!(self, false);
        true
    }

    /// A way to put `count` elements, which must be at least two, in another order.
    pub(crate) fn shuffle(&mut self, count: usize) -> Shuffle {
        let r = self.next();
        match self.round {
            // A sweep begins with each rotation in turn.
            Some(round) if round + 1 < count || count > MAX_SHUFFLED => {
                Shuffle::Rotation(round % (count - 1) + 1)
            }
            _ if r & 2 != 0 => Shuffle::Any(r),
            _ if r & 1 != 0 => Shuffle::Rotation(1 + self.position(count - 1)),
            _ => {
                let first = self.position(count);
                let second = first + 1 + self.position(count - 1);
                Shuffle::Swap(first, if second < count { second } else { second - count })
            }
        }
    }
}

impl Shuffle {
    /// There must be as many items as it was drawn for.
    pub(crate) fn apply<T>(self, items: &mut [T]) {
        let mut stream = match self {
            Self::Swap(a, b) => return items.swap(a, b),
            Self::Rotation(by) => return items.rotate_left(by),
            Self::Any(seed) => Stream::new(seed),
        };
        let (mut undecided, mut bits, mut has_moved) = (&mut *items, 1, false);
        while let [rest @ .., last] = undecided {
            // One draw serves three elements. A marker bit above them shows when it is used up.
            if bits == 1 {
                bits = next_of!(stream) | 1 << 63;
            }
            let other = ((bits & 0x1F_FFFF).wrapping_mul(rest.len().wrapping_add(1) as u64) >> 21) as usize;
            if other < rest.len() {
                std::mem::swap(&mut rest[other], last);
                has_moved = true;
            }
            (undecided, bits) = (rest, bits >> 21);
        }
        if !has_moved {
            items.reverse();
        }
    }
}
