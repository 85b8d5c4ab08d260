//! Maps the basic blocks of one program to source lines, functions and branches.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use addr2line::Loader;
use anyhow::{Result, anyhow};
use rustc_hash::{FxHashMap, FxHashSet};

use super::sources::{Role, SourceFile, Sources};
use super::tables::{CompiledFunction, Tables};
use super::trace::Trace;
use crate::spectra::{Entities, Spectrum};

/// A basic block of the code under test.
struct Block {
    code: Range<u64>,
    /// The first address and the id of each source line in the block.
    lines: Vec<(u64, u32)>,
    /// The id of the function, if this is its entry block.
    function: Option<u32>,
    /// The id of the branch that leads to this block. LLVM splits critical edges, so there is at most one.
    branch: Option<u32>,
}

pub struct Program {
    blocks: FxHashMap<u32, Block>,
    /// The block numbers, sorted by address.
    by_address: Vec<u32>,
    base: u64,
    catchers: Vec<Range<u64>>,
}

/// Loads a program's debug information.
pub(super) fn load_lines(program: &Path) -> Result<Loader> {
    Loader::new(program).map_err(|error| anyhow!("cannot read the lines of {}: {error}", program.display()))
}

/// Maps addresses to positions in the workspace's sources.
pub(super) struct Resolver<'a> {
    loader: &'a Loader,
    sources: &'a Sources,
    max_role: Role,
    files: FxHashMap<&'a str, Option<Arc<SourceFile>>>,
}

/// A file, a line and a column.
type SourcePosition = (Arc<SourceFile>, u32, u32);

impl<'a> Resolver<'a> {
    pub(super) fn new(loader: &'a Loader, sources: &'a Sources, max_role: Role) -> Self {
        Self { loader, sources, max_role, files: FxHashMap::default() }
    }

    /// The position where `function` begins. `None` outside the workspace, as for the many instances of generics from
    /// `std`.
    pub(super) fn definition(&mut self, function: &CompiledFunction) -> Option<SourcePosition> {
        self.positions(function.code.start).pop()
    }

    /// The workspace positions of `address`. For inlined code, the innermost comes first, followed by its callers.
    fn positions(&mut self, address: u64) -> Vec<SourcePosition> {
        let mut positions = Vec::new();
        let Ok(mut frames) = self.loader.find_frames(address) else { return positions };
        while let Ok(Some(frame)) = frames.next() {
            if let Some(addr2line::Location { file: Some(path), line: Some(line), column }) = frame.location
                && let Some(file) = self.files.entry(path).or_insert_with(|| self.sources.file(path.as_ref()))
            {
                positions.push((Arc::clone(file), line, column.unwrap_or(0)));
            }
        }
        positions
    }

    /// The positions in `code` whose role is at most `max_role`, each with its address.
    pub(super) fn rows(&mut self, code: &Range<u64>) -> Vec<(u64, SourcePosition)> {
        let mut rows = Vec::new();
        for (address, ..) in self.loader.find_location_range(code.start, code.end).into_iter().flatten() {
            let address = address.max(code.start);
            let positions = self
                .positions(address)
                .into_iter()
                .filter(|(file, line, _)| file.role(*line) <= self.max_role);
            rows.extend(positions.map(|position| (address, position)));
        }
        rows
    }
}

/// Whether the function is macro-generated or is one of the tests.
fn is_generated_or_test(name: &str, tests: &FxHashSet<&str>) -> bool {
    let path = name.split("::{").next().unwrap_or(name);
    let is_hidden = |part: &str| part.starts_with("__") && part != "__private";
    path.split("::").any(is_hidden)
        || name.contains(" as morphcheck::")
        || name.contains("<impl morphcheck::")
        || path.split_once("::").is_some_and(|(_crate, path)| tests.contains(path))
}

impl Program {
    /// Reads the blocks of a program, and adds their names to `entities`. Lines with a role above `max_role` are
    /// ignored.
    pub fn read(
        path: &Path,
        sources: &Sources,
        max_role: Role,
        tests: &FxHashSet<&str>,
        entities: &mut Entities,
    ) -> Result<Self> {
        let tables = Tables::read(path)?;
        let loader = load_lines(path)?;
        let mut resolver = Resolver::new(&loader, sources, max_role);
        let mut blocks = FxHashMap::default();
        for function in &tables.functions {
            let Some(definition) = resolver.definition(function) else { continue };
            let name = format!("{:#}", rustc_demangle::demangle(&function.symbol));
            if !is_generated_or_test(&name, tests) {
                blocks.extend(blocks_of(function, &definition, &tables, &mut resolver, entities));
            }
        }
        let mut by_address: Vec<u32> = blocks.keys().copied().collect();
        by_address.sort_unstable_by_key(|number| blocks[number].code.start);
        Ok(Self { blocks, by_address, base: tables.base, catchers: tables.catchers })
    }

    pub fn spectrum(&self, trace: &Trace) -> Spectrum {
        let interruptions = self.interruptions(trace);
        let mut spectrum = Spectrum::default();
        for (number, count) in &trace.counts {
            let Some(block) = self.blocks.get(number) else { continue };
            // If every run of a block was interrupted, the block only counts up to the farthest address reached.
            let end = interruptions
                .get(number)
                .filter(|(times, _)| times >= count)
                .map_or(u64::MAX, |&(_, end)| end);
            spectrum.lines.extend(block.lines.iter().filter(|(start, _)| *start < end).map(|(_, line)| line));
            spectrum.functions.extend(block.function);
            spectrum.branches.extend(block.branch.map(|branch| (branch, *count)));
        }
        spectrum.normalize();
        spectrum
    }

    /// For each block that a panic, abort or hang interrupted: how often that happened, and the farthest return
    /// address.
    fn interruptions(&self, trace: &Trace) -> FxHashMap<u32, (u32, u64)> {
        let mut interruptions = FxHashMap::<u32, (u32, u64)>::default();
        for (stack, times) in &trace.stacks {
            let addresses = stack.iter().map(|&offset| self.base + u64::from(offset));
            for address in
                addresses.take_while(|address| !self.catchers.iter().any(|code| code.contains(address)))
            {
                // A return address points just past the call, so it may equal the end of its block.
                let after =
                    self.by_address.partition_point(|number| self.blocks[number].code.start < address);
                let number =
                    self.by_address[..after].last().filter(|number| address <= self.blocks[number].code.end);
                if let Some(interruption) = number.map(|&number| interruptions.entry(number).or_default()) {
                    *interruption = (interruption.0.saturating_add(*times), interruption.1.max(address));
                }
            }
        }
        interruptions
    }
}

fn blocks_of(
    function: &CompiledFunction,
    definition: &SourcePosition,
    tables: &Tables,
    resolver: &mut Resolver<'_>,
    entities: &mut Entities,
) -> Vec<(u32, Block)> {
    let (mut blocks, mut branches) = (Vec::new(), FxHashMap::default());
    let mut forks = FxHashMap::<String, u32>::default();
    for (number, Range { start, end }) in tables.blocks_of(function) {
        let rows = resolver.rows(&(start..end));
        let successors = tables.successors.get(&start).filter(|successors| successors.len() > 1);
        if let (Some(successors), Some((_, (file, line, column)))) = (successors, rows.last()) {
            // A macro or a `match` may branch several times at one position.
            let position = format!("{}:{line}:{column}", file.name);
            let nth = forks.entry(position.clone()).and_modify(|nth| *nth += 1).or_default();
            for (outcome, &next) in successors.iter().enumerate() {
                branches.insert(next, format!("{position}#{nth}>{outcome}"));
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
    // Identify a function by position, because the instances of a generic function have different names.
    blocks[0].1.function = Some(entities.functions.id(&format!("{}:{}", definition.0.name, definition.1)));
    blocks
}
