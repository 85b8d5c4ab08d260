//! Drawing positions and orders.

use super::Chooser;

/// A sweep only ever rotates a longer list than this, as any other order takes memory for each element.
const MAX_SHUFFLED: usize = 100;

/// A sweep begins with each rotation in turn.
fn sweep_rotation(round: usize, count: usize) -> Option<usize> {
    (round + 1 < count || count > MAX_SHUFFLED).then(|| round % (count - 1) + 1)
}

impl Chooser {
    /// A position below `count`. Both ends are favoured.
    pub(crate) fn position(&mut self, count: usize) -> usize {
        if_solved!(self, self.any_below(count));
        let r = self.next();
        match r & 3 {
            0 => 0,
            1 => count - 1,
            _ => ((r >> 2) % count as u64) as usize,
        }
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

    /// In place of [`Self::permute`], if the order is known to be a rotation: how far it moves elements to the left.
    pub(crate) fn rotation(&mut self, count: usize) -> Option<usize> {
        let by = sweep_rotation(self.round?, count)?;
        self.next();
        Some(by)
    }

    /// Writes a [`Self::permutation`] into `order`.
    pub(crate) fn permute(&mut self, order: &mut [usize]) {
        let count = order.len();
        if_solved!(self, order.copy_from_slice(&self.any_permutation(count)));
        let r = self.next();
        let mut i = 0;
        let rotation = match self.round {
            Some(round) if sweep_rotation(round, count).is_some() => round % (count - 1) + 1,
            _ if r & 3 == 1 => 1 + self.position(count - 1),
            _ => 0,
        };
        if rotation > 0 || r & 3 == 0 {
            // A swap or a rotation, which separates few neighbours.
            while i < count {
                order[i] = if i + rotation < count { i + rotation } else { i + rotation - count };
                i += 1;
            }
            if rotation == 0 {
                let first = self.position(count);
                order.swap(first, (first + 1 + self.position(count - 1)) % count);
            }
            return;
        }
        let (mut bits, mut moved) = (1, false);
        while i < count {
            // One draw serves three elements. A marker bit above them shows when it is used up.
            if bits == 1 {
                bits = self.next() | 1 << 63;
            }
            let next = i + 1;
            let j = (((bits & 0x1F_FFFF) * next as u64) >> 21) as usize;
            order[i] = order[j];
            order[j] = i;
            moved |= i != j;
            bits >>= 21;
            i = next;
        }
        if !moved {
            order.reverse();
        }
    }
}
