//! Each function panics only if `guess` is the digest of its work. The solver takes that from the interpreter, and the
//! replay is native. So there is a counterexample only if the two agree.

use std::collections::{BTreeMap, BinaryHeap, HashMap, LinkedList, VecDeque};
use std::hash::{DefaultHasher, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock, RwLock};
use std::{cell::RefCell, rc::Rc};

fn digest(work: &dyn std::fmt::Debug) -> u64 {
    format!("{work:?}").bytes().fold(7, |digest: u64, byte| digest.wrapping_mul(1_000_003) ^ u64::from(byte))
}

fn numbers() -> impl Iterator<Item = i64> + Clone {
    std::iter::successors(Some(1_i64), |n| Some(n.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(11))).take(60)
}

macro_rules! works {
    ($($name:ident $work:block)*) => {$(
        #[morphcheck::metamorphic(ensures(out))]
        pub fn $name(guess: u64) -> bool {
            guess != digest(&$work)
        }
    )*};
}

const TEXT: &str = "Straße, İstanbul; ΣΑΣ\t12,-7e3 😀 the quick brown fox jumps over the lazy dog\r\nend ";

works! {
    sorts {
        let (mut a, mut b): (Vec<_>, Vec<_>) = numbers().map(|n| (n, (n % 5, n as u8))).unzip();
        a.sort_unstable();
        b.sort_by_key(|pair| pair.0);
        b.rotate_left(17);
        (a.binary_search(&1), a, b)
    }
    trees {
        let mut map: BTreeMap<_, _> = numbers().map(|n| (n as i16, n.to_string())).collect();
        map.retain(|key, _| key % 3 != 0);
        (map.split_off(&0), map)
    }
    queues {
        let mut queue: VecDeque<_> = numbers().collect();
        queue.rotate_right(9);
        queue.insert(4, 4);
        (numbers().collect::<BinaryHeap<_>>().into_sorted_vec(), queue.drain(3..40).collect::<LinkedList<_>>(), queue)
    }
    tables {
        let mut counts = HashMap::new();
        numbers().for_each(|n| *counts.entry(n % 23).or_insert(0) += 1);
        counts.remove(&1);
        BTreeMap::from_iter(counts)
    }
    hashes {
        let mut hasher = DefaultHasher::new();
        hasher.write(TEXT.as_bytes());
        hasher.finish()
    }
    texts {
        let words: Vec<_> = TEXT.split_whitespace().rev().collect();
        let found = (TEXT.find("lazy"), TEXT.rfind(','), TEXT.contains("fox j"), TEXT.chars().count(), TEXT.is_ascii());
        (TEXT.to_uppercase(), TEXT.to_lowercase(), TEXT.replace("the", "a"), words.join("-"), found, String::from_utf8_lossy(b"a\xFFb"))
    }
    formats { format!("{:>9}|{:+08.3}|{:#x}|{:#?}|{:e}|{:?}", "é", 1.0 / 3.0, -2, Some((1, 'x')), 1234.5, std::time::Duration::from_micros(1500)) }
    parses { ("-17".parse::<i8>(), "300".parse::<u8>(), "1.5e-7".parse::<f64>(), u128::from_str_radix("fffffffffffffffff", 16)) }
    bits {
        let of = |n: i64| (n.swap_bytes(), n.reverse_bits(), n.rotate_left(9), (n >> 20).leading_ones(), (n as u32).isqrt(), n.abs_diff(5), n.wrapping_pow(3));
        numbers().map(of).collect::<Vec<_>>()
    }
    wide {
        let of = |n: i64| (i128::from(n) << 60).checked_mul(9).map(|wide| (wide / 1001, wide % -77, wide as f64, wide.ilog10_or_zero()));
        trait Log { fn ilog10_or_zero(self) -> u32; }
        impl Log for i128 { fn ilog10_or_zero(self) -> u32 { self.checked_ilog10().unwrap_or(0) } }
        numbers().map(of).collect::<Vec<_>>()
    }
    floats {
        let of = |x: f64| ((x.sqrt(), x.sin(), x.tan(), x.powi(3), x.round(), -x % 7.0), (x as i8, x as u16, x as f32 / 3.0, x.max(f64::NAN), x < 1.0));
        numbers().take(12).map(|n| of(n as f64 / 1e16)).collect::<Vec<_>>()
    }
    objects {
        let log = Rc::new(RefCell::new(Vec::new()));
        let steps: Vec<Box<dyn Fn(i64)>> = vec![Box::new(|n| log.borrow_mut().push(n % 9)), Box::new(|_| _ = log.borrow_mut().remove(0))];
        numbers().take(20).for_each(|n| { steps[0](n); if n % 3 == 0 { steps[1](n) } });
        (log.take(), Rc::strong_count(&log), (&5_u8 as &dyn std::any::Any).downcast_ref::<u8>().copied())
    }
    locks {
        let (count, once, shared) = (AtomicI32::new(5), OnceLock::new(), Arc::new((Mutex::new(1), RwLock::new(2))));
        *shared.clone().0.lock().unwrap() += *shared.1.read().unwrap();
        let swaps = (count.fetch_max(-3, SeqCst), count.compare_exchange(5, 8, SeqCst, SeqCst), count.compare_exchange(5, 9, SeqCst, SeqCst));
        (swaps, count.fetch_xor(3, SeqCst), count, *once.get_or_init(|| 4), shared)
    }
    unwinds {
        struct Noted<'a>(&'a RefCell<Vec<(u8, bool)>>, u8);
        impl Drop for Noted<'_> { fn drop(&mut self) { self.0.borrow_mut().push((self.1, std::thread::panicking())); } }
        let log = RefCell::new(Vec::new());
        let caught = catch_unwind(AssertUnwindSafe(|| (0..5).map(|n| Noted(&log, 9 / (3 - n))).collect::<Vec<_>>().len()));
        (caught.map_err(|payload| payload.downcast_ref::<&str>().copied()), log)
    }
}
