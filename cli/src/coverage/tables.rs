//! Reads the tables that LLVM puts in an instrumented program: its basic blocks, and the edges between them.

use std::path::Path;

use addr2line::gimli::{self, Reader, UnwindSection};
use anyhow::{Context, Result};
use object::{Object, ObjectSection, ObjectSegment, ObjectSymbol, SymbolKind};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Tables {
    /// The address of each block, in the order of the counters. A block without code has an address below 2.
    pub blocks: Vec<u64>,
    pub functions: Vec<CompiledFunction>,
    /// The successors of each block, by address, excluding unwind edges.
    pub successors: FxHashMap<u64, Vec<u64>>,
    /// The functions that each block calls.
    pub calls: FxHashMap<u64, Vec<u64>>,
    /// The address of the first byte of the file.
    pub base: u64,
    /// The address ranges of the functions that catch panics.
    pub catchers: Vec<std::ops::Range<u64>>,
}

pub struct CompiledFunction {
    pub symbol: String,
    pub code: std::ops::Range<u64>,
    /// The function's range of `Tables::blocks`, which starts with its entry block.
    pub blocks: std::ops::Range<usize>,
}

impl Tables {
    pub fn read(program: &Path) -> Result<Self> {
        let read = || {
            let bytes = std::fs::read(program)?;
            anyhow::Ok(Self::of(&object::File::parse(&*bytes)?))
        };
        read().with_context(|| format!("cannot read the coverage tables of {}", program.display()))
    }

    fn of(file: &object::File<'_>) -> Self {
        let relocated: FxHashMap<u64, u64> = (file.dynamic_relocations().into_iter().flatten())
            // A relocation without an addend refers to a function in a shared library. Any non-zero value can stand for
            // it.
            .map(|(place, relocation)| (place, (relocation.addend() as u64).max(1)))
            .collect();
        let words = |name: &str| -> Vec<u64> {
            let Some(section) = file.section_by_name(name) else { return Vec::new() };
            let stored =
                section.data().unwrap_or_default().as_chunks().0.iter().map(|word| u64::from_le_bytes(*word));
            let addresses = (section.address()..).step_by(8);
            addresses
                .zip(stored)
                .map(|(place, stored)| relocated.get(&place).map_or(stored, |&word| word))
                .collect()
        };
        let base = file.segments().map(|segment| segment.address()).min().unwrap_or(0);
        let mut tables = Self { base, ..Self::default() };
        let mut symbols = FxHashMap::default();
        for symbol in file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.size() > 0) {
            let (name, code) =
                (symbol.name().unwrap_or(""), symbol.address()..symbol.address() + symbol.size());
            if name == "__rust_try" || (name.contains("9panicking") && name.contains("7do_call")) {
                tables.catchers.push(code.clone());
            }
            symbols.insert(code.start, (name, code));
        }
        let pairs = words("__sancov_pcs");
        for function in pairs.as_chunks::<2>().0.chunk_by(|_, [_, flags]| flags & 1 == 0) {
            let first = tables.blocks.len();
            tables.blocks.extend(function.iter().map(|[address, _]| address));
            if let Some((symbol, code)) = symbols.get(&function[0][0]).cloned() {
                tables.functions.push(CompiledFunction {
                    symbol: symbol.to_owned(),
                    code,
                    blocks: first..tables.blocks.len(),
                });
            }
        }
        // Each row is a block, its successors, a zero, the functions that it calls, and a zero.
        let (flow, pads) = (words("__sancov_cfs"), landing_pads(file).unwrap_or_default());
        let mut parts = flow.split(|&word| word == 0);
        while let (Some([block, successors @ ..]), Some(calls)) = (parts.next(), parts.next()) {
            tables
                .successors
                .insert(*block, successors.iter().copied().filter(|next| !pads.contains(next)).collect());
            tables.calls.insert(*block, calls.to_vec());
        }
        tables
    }

    /// The number and address range of each block of `function`, sorted by address. A block ends where the next one
    /// starts.
    pub fn blocks_of(&self, function: &CompiledFunction) -> Vec<(u32, std::ops::Range<u64>)> {
        let starts = function.blocks.clone().map(|number| (self.blocks[number], number as u32));
        let mut starts: Vec<_> = starts.filter(|(address, _)| function.code.contains(address)).collect();
        starts.sort_unstable();
        let ends = starts.iter().skip(1).map(|&(address, _)| address).chain([function.code.end]);
        starts.iter().zip(ends).map(|(&(start, number), end)| (number, start..end)).collect()
    }
}

/// The addresses of the blocks that only unwinding enters, read from the exception tables.
fn landing_pads(file: &object::File<'_>) -> Option<FxHashSet<u64>> {
    let (frames, calls) = (file.section_by_name(".eh_frame")?, file.section_by_name(".gcc_except_table")?);
    let bases = gimli::BaseAddresses::default().set_eh_frame(frames.address());
    let frames = gimli::EhFrame::new(frames.data().ok()?, gimli::LittleEndian);
    let (mut entries, mut pads) = (frames.entries(&bases), FxHashSet::default());
    while let Ok(Some(entry)) = entries.next() {
        if let gimli::CieOrFde::Fde(function) = entry
            && let Ok(function) = function.parse(gimli::EhFrame::cie_from_offset)
            && let Some(gimli::Pointer::Direct(table)) = function.lsda()
            && let Some(table) = calls.data().ok()?.get(table.wrapping_sub(calls.address()) as usize..)
        {
            // Ignore errors: a table that LLVM did not write cannot belong to an instrumented function.
            let _ =
                read_call_sites(table, &mut |offset| _ = pads.insert(function.initial_address() + offset));
        }
    }
    Some(pads)
}

fn read_call_sites(table: &[u8], found: &mut dyn FnMut(u64)) -> gimli::Result<()> {
    let mut table = gimli::EndianSlice::new(table, gimli::LittleEndian);
    let _start_encoding = table.read_u8()?;
    if table.read_u8()? != gimli::DW_EH_PE_omit.0 {
        let _types = table.read_uleb128()?;
    }
    let (encoding, length) = (table.read_u8()?, table.read_uleb128()?);
    table.truncate(length as usize)?;
    while !table.is_empty() && encoding == gimli::DW_EH_PE_uleb128.0 {
        let [_start, _length, pad, _action] = [(); 4].map(|()| table.read_uleb128());
        found(pad?);
    }
    Ok(())
}
