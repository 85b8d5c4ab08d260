//! The queue of forks that have not been explored yet.
//!
//! Each site (a branch with its call stack) gets an equal share of the runs, so a loop with many paths cannot crowd out
//! a guard with one. Within a site, the fork with the smallest input goes first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::machine::Fork;
use crate::terms::Term;

/// The data of a finished run that all its forks share.
pub(super) struct Run {
    pub(super) tape: Vec<u128>,
    pub(super) conditions: Vec<Term>,
}

pub(super) struct PendingFork {
    pub(super) run: Rc<Run>,
    pub(super) fork: Fork,
    /// The estimated memory use of this fork, including its share of `run`.
    bytes: usize,
}

/// A fork's input size, then its insertion number.
type Key = (u32, u64);

#[derive(Default)]
struct SiteQueue {
    turns: u64,
    forks: BTreeMap<Key, PendingFork>,
}

#[derive(Default)]
pub(super) struct Frontier {
    sites: FxHashMap<u64, SiteQueue>,
    /// One entry for each site with pending forks: the turns it has had, the key of its first fork, and its id.
    queue: BinaryHeap<Reverse<(u64, Key, u64)>>,
    added: u64,
    pub(super) count: usize,
    pub(super) bytes: usize,
}

impl Frontier {
    pub(super) fn add(&mut self, run: Run, forks: Vec<Fork>) {
        let shared = size_of_val(&run.tape[..]) + size_of_val(&run.conditions[..]);
        // Doubled, because a B-tree is about half full and a run outlives most of its forks.
        let (bytes, run) = (2 * (size_of::<PendingFork>() + shared / forks.len().max(1)), Rc::new(run));
        forks.into_iter().for_each(|fork| self.push(PendingFork { run: Rc::clone(&run), fork, bytes }));
    }

    pub(super) fn push(&mut self, pending: PendingFork) {
        (self.added, self.count, self.bytes) = (self.added + 1, self.count + 1, self.bytes + pending.bytes);
        let (site, key) = (self.sites.entry(pending.fork.site).or_default(), (pending.fork.size, self.added));
        if site.forks.is_empty() {
            self.queue.push(Reverse((site.turns, key, pending.fork.site)));
        }
        site.forks.insert(key, pending);
    }

    pub(super) fn pop(&mut self) -> Option<PendingFork> {
        loop {
            let Reverse((turns, _, id)) = self.queue.pop()?;
            let site = self.sites.get_mut(&id)?;
            // The queue entry is stale if the site was postponed after it was queued.
            let pending = (turns == site.turns).then(|| site.forks.pop_first()).flatten();
            site.turns += u64::from(pending.is_some());
            self.queue.extend(site.forks.keys().next().map(|&key| Reverse((site.turns, key, id))));
            if let Some((_, pending)) = pending {
                (self.count, self.bytes) = (self.count - 1, self.bytes - pending.bytes);
                return Some(pending);
            }
        }
    }

    /// Makes `site` wait until the other sites have had `turns` more turns.
    pub(super) fn postpone(&mut self, site: u64, turns: u64) {
        self.sites.entry(site).or_default().turns += turns;
    }
}
