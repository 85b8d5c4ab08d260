//! What the blocks of one program mean in the source: their lines, functions and branches.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use addr2line::Loader;
use anyhow::{Result, anyhow};
use rustc_hash::{FxHashMap, FxHashSet};

use super::sources::{File, Role, Sources};
use super::tables::{Function, Tables};
use super::trace::Trace;
use crate::spectra::{Entities, Spectrum};

/// A block of the code under test.
struct Block {
    code: Range<u64>,
    /// Each of its lines, with the first address that belongs to it.
    lines: Vec<(u64, u32)>,
    /// The function that it is the entry of.
    function: Option<u32>,
    /// The branch that leads to it. LLVM splits edges, so there is at most one.
    branch: Option<u32>,
}

pub struct Program {
    blocks: FxHashMap<u32, Block>,
    /// Their numbers, by address.
    in_order: Vec<u32>,
    base: u64,
    catchers: Vec<Range<u64>>,
}

/// A program's debug information.
pub(super) fn load_lines(program: &Path) -> Result<Loader> {
    Loader::new(program).map_err(|error| anyhow!("cannot read the lines of {}: {error}", program.display()))
}

/// Looks up the places of addresses, and keeps those that are wanted.
pub(super) struct Finder<'a> {
    loader: &'a Loader,
    sources: &'a Sources,
    widest: Role,
    files: FxHashMap<&'a str, Option<Arc<File>>>,
}

/// A file, a line and a column.
type Place = (Arc<File>, u32, u32);

impl<'a> Finder<'a> {
    pub(super) fn new(loader: &'a Loader, sources: &'a Sources, widest: Role) -> Self {
        Self { loader, sources, widest, files: FxHashMap::default() }
    }

    /// Where a function begins, if that is in the workspace. Most are instances of the generics of `std`.
    pub(super) fn home(&mut self, function: &Function) -> Option<Place> {
        self.places(function.code.start).pop()
    }

    /// The places in the workspace of an address: that of an inlined function, then those of its callers.
    fn places(&mut self, address: u64) -> Vec<Place> {
        let mut places = Vec::new();
        let Ok(mut frames) = self.loader.find_frames(address) else { return places };
        while let Ok(Some(frame)) = frames.next() {
            if let Some(addr2line::Location { file: Some(path), line: Some(line), column }) = frame.location
                && let Some(file) = self.files.entry(path).or_insert_with(|| self.sources.file(path.as_ref()))
            {
                places.push((Arc::clone(file), line, column.unwrap_or(0)));
            }
        }
        places
    }

    /// The wanted places in a range of code, each with its address.
    pub(super) fn rows(&mut self, code: &Range<u64>) -> Vec<(u64, Place)> {
        let mut rows = Vec::new();
        for (address, ..) in self.loader.find_location_range(code.start, code.end).into_iter().flatten() {
            let address = address.max(code.start);
            let places =
                self.places(address).into_iter().filter(|(file, line, _)| file.role(*line) <= self.widest);
            rows.extend(places.map(|place| (address, place)));
        }
        rows
    }
}

/// Whether a macro wrote the function, or it is one of the tests.
fn is_scaffolding(name: &str, tests: &FxHashSet<&str>) -> bool {
    let path = name.split("::{").next().unwrap_or(name);
    let is_hidden = |part: &str| part.starts_with("__") && part != "__private";
    path.split("::").any(is_hidden)
        || name.contains(" as morphcheck::")
        || name.contains("<impl morphcheck::")
        || path.split_once("::").is_some_and(|(_crate, path)| tests.contains(path))
}

impl Program {
    /// Lines up to the `widest` role count. What they name is added to `entities`.
    pub fn read(
        path: &Path,
        sources: &Sources,
        widest: Role,
        tests: &FxHashSet<&str>,
        entities: &mut Entities,
    ) -> Result<Self> {
        let tables = Tables::read(path)?;
        let loader = load_lines(path)?;
        let mut finder = Finder::new(&loader, sources, widest);
        let mut blocks = FxHashMap::default();
        for function in &tables.functions {
            let Some(home) = finder.home(function) else { continue };
            let name = format!("{:#}", rustc_demangle::demangle(&function.symbol));
            if !is_scaffolding(&name, tests) {
                blocks.extend(blocks_of(function, &home, &tables, &mut finder, entities));
            }
        }
        let mut in_order: Vec<u32> = blocks.keys().copied().collect();
        in_order.sort_unstable_by_key(|number| blocks[number].code.start);
        Ok(Self { blocks, in_order, base: tables.base, catchers: tables.catchers })
    }

    pub fn spectrum(&self, trace: &Trace) -> Spectrum {
        let cuts = self.cuts(trace);
        let mut spectrum = Spectrum::default();
        for (number, count) in &trace.counts {
            let Some(block) = self.blocks.get(number) else { continue };
            // A block that was left part-way each time only ran as far as the farthest of those calls.
            let end = cuts.get(number).filter(|(times, _)| times >= count).map_or(u64::MAX, |&(_, end)| end);
            spectrum.lines.extend(block.lines.iter().filter(|(start, _)| *start < end).map(|(_, line)| line));
            spectrum.functions.extend(block.function);
            spectrum.branches.extend(block.branch.map(|branch| (branch, *count)));
        }
        spectrum.tidy();
        spectrum
    }

    /// For each block that a panic, abort or hang left part-way: how often, and the farthest return address.
    fn cuts(&self, trace: &Trace) -> FxHashMap<u32, (u32, u64)> {
        let mut cuts = FxHashMap::<u32, (u32, u64)>::default();
        for (stack, times) in &trace.stacks {
            let addresses = stack.iter().map(|&offset| self.base + u64::from(offset));
            for address in
                addresses.take_while(|address| !self.catchers.iter().any(|code| code.contains(address)))
            {
                // A return address is that of the instruction after the call.
                let after = self.in_order.partition_point(|number| self.blocks[number].code.start < address);
                let number =
                    self.in_order[..after].last().filter(|number| address <= self.blocks[number].code.end);
                if let Some(cut) = number.map(|&number| cuts.entry(number).or_default()) {
                    *cut = (cut.0.saturating_add(*times), cut.1.max(address));
                }
            }
        }
        cuts
    }
}

fn blocks_of(
    function: &Function,
    home: &Place,
    tables: &Tables,
    finder: &mut Finder<'_>,
    entities: &mut Entities,
) -> Vec<(u32, Block)> {
    let (mut blocks, mut branches) = (Vec::new(), FxHashMap::default());
    let mut forks = FxHashMap::<String, u32>::default();
    for (number, Range { start, end }) in tables.blocks_of(function) {
        let rows = finder.rows(&(start..end));
        let successors = tables.successors.get(&start).filter(|successors| successors.len() > 1);
        if let (Some(successors), Some((_, (file, line, column)))) = (successors, rows.last()) {
            // A macro or a `match` may fork several times at one place.
            let place = format!("{}:{line}:{column}", file.name);
            let nth = forks.entry(place.clone()).and_modify(|nth| *nth += 1).or_default();
            for (way, &next) in successors.iter().enumerate() {
                branches.insert(next, format!("{place}#{nth}>{way}"));
            }
        }
        let mut lines: Vec<(u64, u32)> = Vec::new();
        for (address, (file, line, _)) in &rows {
            let line = entities.lines.id(&format!("{}:{line}", file.name));
            if lines.iter().all(|known| known.1 != line) {
                lines.push((*address, line));
            }
        }
        blocks.push((number, Block { code: start..end, lines, function: None, branch: None }));
    }
    if blocks.iter().all(|(_, block)| block.lines.is_empty()) {
        return Vec::new();
    }
    for (_, block) in &mut blocks {
        block.branch = branches.get(&block.code.start).map(|name| entities.branches.id(name));
    }
    // By place and not by name, which differs between instances of a generic function.
    blocks[0].1.function = Some(entities.functions.id(&format!("{}:{}", home.0.name, home.1)));
    blocks
}
