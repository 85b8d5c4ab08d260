//! The ways that no run has gone yet, and which is next.
//!
//! Each site gets an equal share of the runs, so a loop with many paths cannot crowd out a guard with one. Within a
//! site the smallest input goes first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::machine::Fork;
use crate::terms::Term;

/// What a run that has ended leaves to its forks.
pub(super) struct Run {
    pub(super) tape: Vec<u128>,
    pub(super) conditions: Vec<Term>,
}

pub(super) struct Way {
    pub(super) run: Rc<Run>,
    pub(super) fork: Fork,
    /// Its share of the memory that the run takes, and its own.
    bytes: usize,
}

/// The size of a way, and its age.
type Key = (u32, u64);

#[derive(Default)]
struct Site {
    turns: u64,
    ways: BTreeMap<Key, Way>,
}

#[derive(Default)]
pub(super) struct Frontier {
    sites: FxHashMap<u64, Site>,
    /// Each site that has ways: its turns, the key of a way, and the site.
    queue: BinaryHeap<Reverse<(u64, Key, u64)>>,
    added: u64,
    pub(super) count: usize,
    pub(super) bytes: usize,
}

impl Frontier {
    pub(super) fn add(&mut self, run: Run, forks: Vec<Fork>) {
        let shared = size_of_val(&run.tape[..]) + size_of_val(&run.conditions[..]);
        // A map is about half full, and a run outlives most of its forks.
        let (bytes, run) = (2 * (size_of::<Way>() + shared / forks.len().max(1)), Rc::new(run));
        forks.into_iter().for_each(|fork| self.push(Way { run: Rc::clone(&run), fork, bytes }));
    }

    pub(super) fn push(&mut self, way: Way) {
        (self.added, self.count, self.bytes) = (self.added + 1, self.count + 1, self.bytes + way.bytes);
        let (site, key) = (self.sites.entry(way.fork.site).or_default(), (way.fork.size, self.added));
        if site.ways.is_empty() {
            self.queue.push(Reverse((site.turns, key, way.fork.site)));
        }
        site.ways.insert(key, way);
    }

    pub(super) fn pop(&mut self) -> Option<Way> {
        loop {
            let Reverse((turns, _, name)) = self.queue.pop()?;
            let site = self.sites.get_mut(&name)?;
            // It may have been set back since it joined the queue.
            let way = (turns == site.turns).then(|| site.ways.pop_first()).flatten();
            site.turns += u64::from(way.is_some());
            self.queue.extend(site.ways.keys().next().map(|&key| Reverse((site.turns, key, name))));
            if let Some((_, way)) = way {
                (self.count, self.bytes) = (self.count - 1, self.bytes - way.bytes);
                return Some(way);
            }
        }
    }

    /// Has a site wait for so many turns of the others.
    pub(super) fn set_back(&mut self, site: u64, turns: u64) {
        self.sites.entry(site).or_default().turns += turns;
    }
}
