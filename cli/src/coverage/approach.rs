//! How far each block of a program is from one line.

use std::collections::VecDeque;
use std::path::Path;

use addr2line::Loader;
use anyhow::{Result, anyhow};
use rustc_hash::FxHashMap;

use super::program::Finder;
use super::sources::{Role, Sources};
use super::tables::Tables;

pub struct Approach {
    /// For each block: 0 if it has the line, or else one more than the forks on the shortest way there.
    pub distances: Vec<u32>,
    /// For each block of the workspace, the file and line at which it ends.
    pub ends: FxHashMap<usize, (String, u32)>,
}

impl Approach {
    /// `file` is a path from the workspace's root.
    pub fn to(program: &Path, sources: &Sources, file: &str, line: u32) -> Result<Self> {
        let tables = Tables::read(program)?;
        let loader = Loader::new(program)
            .map_err(|error| anyhow!("cannot read the lines of {}: {error}", program.display()))?;
        let mut finder = Finder::new(&loader, sources, Role::TestSupport);
        let (mut ends, mut open, mut distances) =
            (FxHashMap::default(), VecDeque::new(), FxHashMap::default());
        for function in &tables.functions {
            if finder.home(function).is_none() {
                continue;
            }
            for (number, code) in tables.blocks_of(function) {
                let rows = finder.rows(&code);
                if rows.iter().any(|(_, (known, at, _))| (known.name.as_str(), *at) == (file, line)) {
                    open.push_back((code.start, 0));
                }
                ends.extend(
                    rows.last().map(|(_, (file, line, _))| (number as usize, (file.name.clone(), *line))),
                );
            }
        }
        let mut sources = FxHashMap::<u64, Vec<(u64, u32)>>::default();
        for (&block, successors) in &tables.successors {
            let (calls, cost) =
                (tables.calls.get(&block).into_iter().flatten(), u32::from(successors.len() > 1));
            for (&next, cost) in
                successors.iter().map(|next| (next, cost)).chain(calls.map(|callee| (callee, 0)))
            {
                sources.entry(next).or_default().push((block, cost));
            }
        }
        while let Some((block, distance)) = open.pop_front() {
            if block < 2 || distances.get(&block).is_some_and(|&known| known <= distance) {
                continue;
            }
            distances.insert(block, distance);
            for &(earlier, cost) in sources.get(&block).into_iter().flatten() {
                open.push_back((earlier, distance.max(1) + cost));
            }
        }
        // A test is only near the line once it is in the workspace's own code.
        let of = |(number, block)| {
            distances.get(block).copied().filter(|_| ends.contains_key(&number)).unwrap_or(u32::MAX)
        };
        Ok(Self { distances: tables.blocks.iter().enumerate().map(of).collect(), ends })
    }
}
