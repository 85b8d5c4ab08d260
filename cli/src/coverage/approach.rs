//! The control flow distance from each block of a program to a target line.

use std::collections::VecDeque;
use std::path::Path;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::program::{Resolver, load_lines};
use super::sources::{Role, Sources};
use super::tables::Tables;

pub struct LineDistances {
    /// For each block: 0 if it contains the target line, or else 1 plus the number of branches on the shortest path
    /// there.
    pub distances: Vec<u32>,
    /// For each block of workspace code, the file and line where it ends.
    pub ends: FxHashMap<usize, (String, u32)>,
}

impl LineDistances {
    /// Computes the distances to `line` of `file`, which is relative to the workspace root.
    pub fn to(program: &Path, sources: &Sources, file: &str, line: u32) -> Result<Self> {
        let tables = Tables::read(program)?;
        let loader = load_lines(program)?;
        let mut resolver = Resolver::new(&loader, sources, Role::TestSupport);
        let (mut ends, mut goals) = (FxHashMap::default(), Vec::new());
        for function in &tables.functions {
            if resolver.definition(function).is_none() {
                continue;
            }
            for (number, code) in tables.blocks_of(function) {
                let rows = resolver.rows(&code);
                if rows.iter().any(|(_, (known, at, _))| (known.name.as_str(), *at) == (file, line)) {
                    goals.push(code.start);
                }
                ends.extend(
                    rows.last().map(|(_, (file, line, _))| (number as usize, (file.name.clone(), *line))),
                );
            }
        }
        let distances = distances_to(&goals, &tables);
        // Blocks outside the workspace's code get no distance, so running them does not count as getting close.
        let of = |(number, block)| {
            distances.get(block).copied().filter(|_| ends.contains_key(&number)).unwrap_or(u32::MAX)
        };
        Ok(Self { distances: tables.blocks.iter().enumerate().map(of).collect(), ends })
    }

    /// The distances in the format that the morphcheck library reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.distances.iter().flat_map(|distance| distance.to_ne_bytes()).collect()
    }
}

/// The distance of each block that can reach one of `goals`, keyed by block address.
fn distances_to(goals: &[u64], tables: &Tables) -> FxHashMap<u64, u32> {
    let mut predecessors = FxHashMap::<u64, Vec<(u64, u32)>>::default();
    for (&block, successors) in &tables.successors {
        let forks = successors.iter().map(|next| (next, u32::from(successors.len() > 1)));
        let calls = tables.calls.get(&block).into_iter().flatten().map(|callee| (callee, 0));
        for (&next, cost) in forks.chain(calls) {
            predecessors.entry(next).or_default().push((block, cost));
        }
    }
    let mut open: VecDeque<(u64, u32)> = goals.iter().map(|&goal| (goal, 0)).collect();
    let mut distances = FxHashMap::default();
    while let Some((block, distance)) = open.pop_front() {
        // Addresses below 2 are placeholders, shared by all blocks that have no code.
        if block < 2 || distances.get(&block).is_some_and(|&known| known <= distance) {
            continue;
        }
        distances.insert(block, distance);
        for &(earlier, cost) in predecessors.get(&block).into_iter().flatten() {
            open.push_back((earlier, distance.max(1) + cost));
        }
    }
    distances
}
