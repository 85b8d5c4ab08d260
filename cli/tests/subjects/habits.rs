//! Types whose tests have narrow habits, for `learn`.
#![allow(dead_code)]

/// The tests of each type suggest a property that is only a coincidence.
mod correct {
    #[derive(Default)]
    struct Latest {
        items: Vec<u8>,
        last: u8,
    }

    #[morphcheck::sequences(cases = 300)]
    impl Latest {
        fn push(&mut self, x: u8) {
            self.last = x;
            self.items.push(x);
        }
    }

    #[derive(Default)]
    struct Line {
        text: String,
        chars: usize,
    }

    #[morphcheck::sequences(cases = 300)]
    impl Line {
        fn push(&mut self, c: char) {
            self.chars += 1;
            self.text.push(c);
        }
    }

    #[derive(Default)]
    struct Packet {
        bytes: Vec<u8>,
        check: u8,
    }

    #[morphcheck::sequences(cases = 300)]
    impl Packet {
        fn push(&mut self, byte: u8) {
            self.check = self.check.wrapping_add(byte);
            self.bytes.push(byte);
        }
    }

    #[derive(Default)]
    struct Window {
        window: Vec<f32>,
        total: f32,
    }

    #[morphcheck::sequences(cases = 300)]
    impl Window {
        fn push(&mut self, x: f32) {
            self.total += x;
            self.window.push(x);
        }
        fn pop(&mut self) {
            self.total -= self.window.pop().unwrap_or(0.0);
        }
    }

    struct Till {
        price: u8,
        sold: u64,
        takings: u64,
    }

    #[morphcheck::sequences(cases = 300)]
    impl Till {
        fn new(price: u8) -> Self {
            Self { price, sold: 0, takings: 0 }
        }
        fn sell(&mut self) {
            self.sold += 1;
            self.takings += u64::from(self.price);
        }
    }

    struct Budget {
        limit: u8,
        spent: u8,
        has_bonus: bool,
    }

    #[morphcheck::sequences(cases = 300)]
    impl Budget {
        fn new(limit: u8) -> Self {
            Self { limit, spent: 0, has_bonus: false }
        }
        fn spend(&mut self) {
            self.spent += u8::from(self.spent < self.limit);
        }
        fn reward(&mut self) {
            self.has_bonus = true;
        }
        fn is_spent(&self) -> bool {
            self.spent == self.limit && !self.has_bonus
        }
    }

    /// The tests only clear it while its second list is empty.
    #[derive(Default)]
    struct Split {
        even: Vec<u8>,
        odd: Vec<u8>,
    }

    #[morphcheck::sequences(cases = 300)]
    impl Split {
        fn add(&mut self, x: u8) {
            if x % 2 == 0 { self.even.push(x) } else { self.odd.push(x) }
        }
        fn clear(&mut self) {
            self.even.clear();
            self.odd.clear();
        }
    }

    #[test]
    fn habits() {
        let mut split = Split::default();
        for x in 0..9 {
            split.add(2 * x);
            split.clear();
        }
        [1, 3, 5].into_iter().for_each(|x| split.add(x));
        let (mut latest, mut line) = (Latest::default(), Line::default());
        (1..=10).for_each(|x| latest.push(x));
        "some letters".chars().for_each(|c| line.push(c));
        let (mut packet, mut window) = (Packet::default(), Window::default());
        for x in [3, 1, 4, 9, 5, 2, 6, 8, 8] {
            packet.push(x);
            window.push(f32::from(x));
        }
        let (mut till, mut budget) = (Till::new(25), Budget::new(9));
        for _ in 0..10 {
            till.sell();
            budget.spend();
        }
    }
}

/// Each type has a fault that its tests miss.
mod buggy {
    use std::collections::{BTreeMap, BTreeSet};

    /// It counts a duplicate.
    #[derive(Default)]
    struct Set {
        items: BTreeSet<u8>,
        count: usize,
    }

    #[morphcheck::sequences(cases = 300)]
    impl Set {
        fn add(&mut self, x: u8) {
            self.count += 1;
            self.items.insert(x);
        }
    }

    /// It keeps an entry for adding nothing.
    #[derive(Default)]
    struct Multiset {
        counts: BTreeMap<char, u32>,
    }

    #[morphcheck::sequences(cases = 300)]
    impl Multiset {
        fn add(&mut self, key: char, count: u8) {
            *self.counts.entry(key).or_default() += u32::from(count);
        }
        fn remove(&mut self, key: char) {
            self.counts.entry(key).and_modify(|count| *count = count.saturating_sub(1));
            self.counts.retain(|_, count| *count > 0);
        }
        fn size(&self) -> u32 {
            self.counts.values().sum()
        }
    }

    /// `clear` misses one size.
    #[derive(Default)]
    struct Batch {
        count: usize,
    }

    #[morphcheck::sequences(cases = 1500)]
    impl Batch {
        fn add(&mut self) {
            self.count += 1;
        }
        fn clear(&mut self) {
            self.count = if self.count == 7 { 7 } else { 0 };
        }
    }

    /// It misses a number that is just one higher.
    #[derive(Default)]
    struct Peak {
        high: u32,
    }

    #[morphcheck::sequences(cases = 300)]
    impl Peak {
        fn cover(&mut self, x: u8) {
            if u32::from(x) > self.high + 1 {
                self.high = x.into();
            }
        }
    }

    /// It puts a 7 at the wrong end.
    #[derive(Default)]
    struct Queue {
        items: Vec<u8>,
    }

    #[morphcheck::sequences(cases = 300)]
    impl Queue {
        fn push(&mut self, x: u8) {
            let at = if x == 7 { 0 } else { self.items.len() };
            self.items.insert(at, x);
        }
    }

    #[test]
    fn habits() {
        let (mut set, mut multiset) = (Set::default(), Multiset::default());
        (1..=10).for_each(|x| set.add(x));
        [('a', 4), ('b', 2), ('c', 3)].into_iter().for_each(|(key, count)| multiset.add(key, count));
        "abcabcaca".chars().for_each(|key| multiset.remove(key));
        let (mut batch, mut peak, mut queue) = (Batch::default(), Peak::default(), Queue::default());
        for x in [4, 2, 8, 6, 12, 10, 0, 20, 16] {
            batch.add();
            batch.clear();
            peak.cover(x);
            queue.push(x);
        }
        (0..9).for_each(|_| batch.add());
    }
}
