//! Bugs of published crates, each fixed in the next release.

use std::collections::BTreeMap;

use morphcheck::metamorphic;
use subjects::peers;

use crate::calls::{Call, KEYS};

/// strsim 0.10.0: Jaro similarity is not symmetric.
mod strsim_jaro {
    use super::*;

    #[metamorphic(swap(a, b), runtime = false)]
    fn jaro(a: &str, b: &str) -> f64 {
        strsim::jaro(a, b)
    }

    peers!(|(a, b): (String, String)| Some((jaro(a, b) - jaro(b, a)).abs() < 1e-9));
}

/// strsim 0.4.0: edit distance counts bytes, not chars.
mod strsim_levenshtein {
    use super::*;

    #[metamorphic(inclusive(a) => |new| new.abs_diff(out) <= 1, runtime = false)]
    fn distance(a: &str, b: &str) -> usize {
        strsim_early::levenshtein(a, b)
    }

    peers!(|(a, b, letter, at): (String, String, char, usize)| {
        let mut longer: Vec<char> = a.chars().collect();
        longer.insert(at % (longer.len() + 1), *letter);
        Some(distance(a, b).abs_diff(distance(&String::from_iter(longer), b)) <= 1)
    });
}

/// bigdecimal 0.3.0: negative numbers lose digits.
mod bigdecimal_digits {
    use super::*;

    #[metamorphic(invertive(mantissa), runtime = false)]
    fn digits(mantissa: i64, scale: i8) -> u64 {
        bigdecimal::BigDecimal::new(mantissa.into(), scale.into()).digits()
    }

    peers!(|(n, scale): (i64, i8)| Some(digits(*n, *scale) == digits(n.checked_neg()?, *scale)));
}

/// geo 0.14.1: a polygon far from the origin loses its area.
mod geo_area {
    use geo::algorithm::area::Area;

    use super::*;

    #[metamorphic(additive(origin), runtime = false)]
    fn area(corners: [(i8, i8); 3], origin: (i32, i32)) -> f64 {
        let place = |(x, y)| (f64::from(x) + f64::from(origin.0), f64::from(y) + f64::from(origin.1));
        geo::Polygon::new(corners.map(place).to_vec().into(), vec![]).signed_area()
    }

    peers!(|(corners, (x, y), by): ([(i8, i8); 3], (i32, i32), i32)| {
        let moved = (x.checked_add(*by)?, y.checked_add(*by)?);
        Some((area(*corners, (*x, *y)) - area(*corners, moved)).abs() < 1e-6)
    });
}

/// petgraph 0.6.2: Floyd-Warshall follows undirected edges one way only.
mod petgraph_floyd {
    use super::*;

    #[metamorphic(equivalent(edges = turned(edges)), runtime = false)]
    fn hops(edges: &[(u8, u8)]) -> BTreeMap<(usize, usize), i32> {
        let edges = edges.iter().map(|&(a, b)| (u32::from(a % 6), u32::from(b % 6))).filter(|(a, b)| a != b);
        let graph = petgraph::graph::UnGraph::<(), ()>::from_edges(edges);
        let lengths = petgraph::algo::floyd_warshall(&graph, |_| 1).unwrap();
        lengths.into_iter().map(|((a, b), length)| ((a.index(), b.index()), length)).collect()
    }

    fn turned(edges: &[(u8, u8)]) -> Vec<(u8, u8)> {
        edges.iter().map(|&(a, b)| (b, a)).collect()
    }

    peers!(|edges: Vec<(u8, u8)>| Some(hops(edges) == hops(&turned(edges))));
}

/// lru 0.16.0: cloning an unbounded cache panics.
mod lru_clone {
    use super::*;

    #[metamorphic(ensures(out), runtime = false)]
    fn agrees(capacity: Option<u8>, calls: &[Call]) -> bool {
        let capacity = capacity.and_then(|capacity| usize::from(capacity).try_into().ok());
        let mut cache = capacity.map_or_else(lru::LruCache::unbounded, lru::LruCache::new);
        calls.iter().all(|call| {
            match *call {
                Call::Insert(key, value) | Call::Change(key, value) => _ = cache.put(key % KEYS, value),
                Call::Remove(key) => _ = cache.pop(&(key % KEYS)),
                Call::Pop => _ = cache.pop_lru(),
                Call::Rebuild => cache = cache.clone(),
            }
            cache.len() <= cache.cap().get()
        })
    }

    peers!(|(capacity, calls): (Option<u8>, Vec<Call>)| Some(agrees(*capacity, calls)));
}

/// slab 0.4.3: a slab that is rebuilt from an iterator has a broken free list.
mod slab_rebuild {
    use super::*;

    #[metamorphic(ensures(out), runtime = false)]
    fn agrees(calls: &[Call]) -> bool {
        let (mut slab, mut model) = (slab::Slab::new(), BTreeMap::new());
        calls.iter().all(|call| {
            match *call {
                Call::Insert(_, value) | Call::Change(_, value) => {
                    _ = model.insert(slab.insert(value), value)
                }
                Call::Remove(key) => {
                    if let Some((key, _)) = model.remove_entry(&usize::from(key % KEYS)) {
                        slab.remove(key);
                    }
                }
                Call::Pop => slab.shrink_to_fit(),
                Call::Rebuild => slab = std::mem::take(&mut slab).into_iter().collect(),
            }
            slab.iter().eq(model.iter().map(|(&key, value)| (key, value)))
        })
    }

    peers!(|calls: Vec<Call>| Some(agrees(calls)));
}

/// priority-queue 1.3.0: a double-ended queue shows the wrong maximum.
mod priority_queue_ends {
    use super::*;

    #[metamorphic(ensures(out), runtime = false)]
    fn agrees(calls: &[Call]) -> bool {
        let (mut queue, mut model) = (priority_queue::DoublePriorityQueue::<u8, i32>::new(), BTreeMap::new());
        calls.iter().all(|call| {
            match *call {
                Call::Insert(key, value) => {
                    _ = (queue.push(key % KEYS, value), model.insert(key % KEYS, value))
                }
                Call::Remove(key) => _ = (queue.remove(&(key % KEYS)), model.remove(&(key % KEYS))),
                Call::Change(key, value) => {
                    queue.change_priority(&(key % KEYS), value);
                    model.entry(key % KEYS).and_modify(|old| *old = value);
                }
                Call::Pop => _ = queue.pop_min().map(|(key, _)| model.remove(&key)),
                Call::Rebuild => queue = queue.clone(),
            }
            let ends = [queue.peek_min(), queue.peek_max()].map(|end| end.map(|(_, priority)| priority));
            ends == [model.values().min(), model.values().max()]
        })
    }

    peers!(|calls: Vec<Call>| Some(agrees(calls)));
}
