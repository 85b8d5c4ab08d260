//! The memory of one run: bytes, each with a tag that says how it depends on the inputs.
//!
//! An address is an object number followed by a 32-bit offset, so an out-of-bounds access cannot hit another object.
//! Runs share objects by copy-on-write.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::ir::{FIRST_SYMBOL, Module};
use crate::terms::{Term, Terms, Width};
use crate::value::{Origin, Value};

const STACK: u64 = 1;
/// The object number of the first heap block, above the numbers of all symbols.
const FIRST_BLOCK: u64 = 1 << 23;
/// The memory that one byte and its tag take.
const BYTE_COST: usize = 5;

/// The reason why a run cannot continue.
pub type Stuck = String;

/// `CONCRETE`, `UNTRACKED`, or a term number in the high 28 bits and the index of a byte of that term in the low 4.
type Tag = u32;
const CONCRETE: Tag = 0;
const UNTRACKED: Tag = Tag::MAX;

#[derive(Clone, Default)]
struct Object {
    bytes: Vec<u8>,
    /// Empty while all bytes are concrete.
    tags: Vec<Tag>,
}

#[derive(Clone)]
pub struct Memory<'m> {
    module: &'m Module<'m>,
    stack: Object,
    /// The globals that have been written.
    globals: FxHashMap<u64, Rc<Object>>,
    /// Slots are never reused, so a use after free is always detected.
    heap: Vec<Option<Rc<Object>>>,
    /// How many more bytes the heap may use.
    heap_left: usize,
}

fn invalid() -> Stuck {
    "it has undefined behaviour: it uses memory that it does not own".to_owned()
}

#[inline(always)]
fn span(address: u64, length: usize, size: usize) -> Result<Range<usize>, Stuck> {
    let start = address as u32 as usize;
    if length <= size && start <= size - length { Ok(start..start + length) } else { Err(invalid()) }
}

impl<'m> Memory<'m> {
    pub fn new(module: &'m Module<'m>, heap_left: usize) -> Self {
        Self { module, stack: Object::default(), globals: FxHashMap::default(), heap: Vec::new(), heap_left }
    }

    /// Defines a global that the C library would provide.
    pub fn define(&mut self, symbol: usize, bytes: Vec<u8>) {
        self.globals.insert(FIRST_SYMBOL + symbol as u64, Rc::new(Object { bytes, tags: Vec::new() }));
    }

    /// The address of the end of the stack.
    pub fn top(&self) -> u64 {
        STACK << 32 | self.stack.bytes.len() as u64
    }

    pub fn set_top(&mut self, address: u64) {
        self.stack.bytes.resize(address as u32 as usize, 0);
        self.stack.tags.resize(address as u32 as usize, CONCRETE);
    }

    /// Allocates a zeroed block.
    pub fn allocate(&mut self, size: u64) -> Result<u64, Stuck> {
        let cost = (size as usize).saturating_mul(BYTE_COST).saturating_add(size_of::<usize>());
        self.heap_left = (self.heap_left.checked_sub(cost).filter(|_| u32::try_from(size).is_ok()))
            .ok_or("it allocates more than the limit on memory allows")?;
        self.heap.push(Some(Rc::new(Object { bytes: vec![0; size as usize], tags: Vec::new() })));
        Ok((FIRST_BLOCK + self.heap.len() as u64 - 1) << 32)
    }

    pub fn free(&mut self, address: u64) -> Result<(), Stuck> {
        let slot =
            (address >> 32).checked_sub(FIRST_BLOCK).and_then(|number| self.heap.get_mut(number as usize));
        let block = slot.filter(|_| address as u32 == 0).and_then(Option::take).ok_or_else(invalid)?;
        self.heap_left += block.bytes.len() * BYTE_COST;
        Ok(())
    }

    /// The bytes and tags of the object that contains `address`.
    #[inline(always)]
    fn object(&self, address: u64) -> Result<(&[u8], &[Tag]), Stuck> {
        let object = match address >> 32 {
            STACK => &self.stack,
            number @ FIRST_BLOCK.. => self
                .heap
                .get((number - FIRST_BLOCK) as usize)
                .and_then(Option::as_deref)
                .ok_or_else(invalid)?,
            number => match self.globals.get(&number) {
                Some(object) => object,
                None => return self.global(number).map(|(bytes, _)| (bytes, &[][..])),
            },
        };
        Ok((&object.bytes, &object.tags))
    }

    fn global(&self, number: u64) -> Result<(&'m [u8], bool), Stuck> {
        let symbol = number.checked_sub(FIRST_SYMBOL).ok_or_else(invalid)? as usize;
        match (self.module.global(symbol), self.module.symbols().get(symbol)) {
            (Some((Ok(bytes), is_constant)), _) => Ok((bytes, is_constant)),
            (Some((Err(what), _)), _) => Err(format!("it has data that is not understood: {what}")),
            (None, Some(symbol)) => {
                Err(format!("it reads `{}`, which is outside the Rust program", symbol.name))
            }
            (None, None) => Err(invalid()),
        }
    }

    #[inline(always)]
    fn object_mut(&mut self, address: u64) -> Result<&mut Object, Stuck> {
        let shared = match address >> 32 {
            STACK => return Ok(&mut self.stack),
            number @ FIRST_BLOCK.. => {
                self.heap.get_mut((number - FIRST_BLOCK) as usize).and_then(Option::as_mut)
            }
            number => {
                if !self.globals.contains_key(&number)
                    && let (bytes, false) = self.global(number)?
                {
                    self.globals.insert(number, Rc::new(Object { bytes: bytes.to_vec(), tags: Vec::new() }));
                }
                self.globals.get_mut(&number)
            }
        };
        shared.map(Rc::make_mut).ok_or_else(invalid)
    }

    /// The concrete bytes from `address` to the end of its object.
    pub fn bytes_from(&self, address: u64) -> Result<&[u8], Stuck> {
        self.object(address)?.0.get(address as u32 as usize..).ok_or_else(invalid)
    }

    /// The bytes of the constant global that contains `address`, if there is one.
    pub fn constant(&self, address: u64) -> Option<&'m [u8]> {
        self.global(address >> 32).ok().filter(|(_, is_constant)| *is_constant).map(|(bytes, _)| bytes)
    }

    #[inline(always)]
    pub fn load(&self, address: u64, width: Width, terms: &mut Terms) -> Result<Value, Stuck> {
        let (bytes, tags) = self.object(address)?;
        let span = span(address, width.div_ceil(8).into(), bytes.len())?;
        let bits = little_endian(&bytes[span.clone()]) & crate::terms::mask(width);
        match tags.get(span.clone()) {
            Some(tags) if tags.iter().any(|&tag| tag != CONCRETE) => {
                Ok(Value::new(bits, combine_tags(&bytes[span], tags, width, terms), terms))
            }
            _ => Ok(Value::concrete(bits)),
        }
    }

    #[inline(always)]
    pub fn store(
        &mut self,
        address: u64,
        width: Width,
        value: Value,
        terms: &mut Terms,
    ) -> Result<(), Stuck> {
        let (object, length) = (self.object_mut(address)?, width.div_ceil(8));
        let span = span(address, length.into(), object.bytes.len())?;
        match <&mut [u8; 8]>::try_from(&mut object.bytes[span.clone()]) {
            Ok(word) => *word = (value.bits as u64).to_le_bytes(),
            Err(_) => object.bytes[span.clone()].copy_from_slice(&value.bits.to_le_bytes()[..length.into()]),
        }
        match value.origin() {
            Origin::Concrete => object.tags.get_mut(span).into_iter().for_each(|tags| tags.fill(CONCRETE)),
            Origin::Untracked => object.tags_mut()[span].fill(UNTRACKED),
            Origin::Term(term) => {
                let first = terms.zero_extend(term, length * 8).0 << 4;
                object.tags_mut()[span].iter_mut().zip(first..).for_each(|(tag, new)| *tag = new);
            }
        }
        Ok(())
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Stuck> {
        self.write_tagged(address, bytes, &[])
    }

    fn write_tagged(&mut self, address: u64, bytes: &[u8], tags: &[Tag]) -> Result<(), Stuck> {
        if bytes.is_empty() {
            return Ok(());
        }
        let object = self.object_mut(address)?;
        let span = span(address, bytes.len(), object.bytes.len())?;
        object.bytes[span.clone()].copy_from_slice(bytes);
        match tags {
            [] => object.tags.get_mut(span).into_iter().for_each(|tags| tags.fill(CONCRETE)),
            _ => object.tags_mut()[span].copy_from_slice(tags),
        }
        Ok(())
    }

    /// Copies like `memmove`: the ranges may overlap.
    pub fn copy(&mut self, to: u64, from: u64, length: u64) -> Result<(), Stuck> {
        if length == 0 {
            return Ok(());
        }
        let (bytes, tags) = self.object(from)?;
        let source = span(from, length as usize, bytes.len())?;
        if to >> 32 == from >> 32 {
            let object = self.object_mut(to)?;
            let start = span(to, source.len(), object.bytes.len())?.start;
            object.bytes.copy_within(source.clone(), start);
            if !object.tags.is_empty() {
                object.tags.copy_within(source, start);
            }
            return Ok(());
        }
        let tags = tags.get(source.clone()).filter(|tags| tags.iter().any(|&tag| tag != CONCRETE));
        let (bytes, tags) = (bytes[source].to_vec(), tags.unwrap_or_default().to_vec());
        self.write_tagged(to, &bytes, &tags)
    }

    pub fn fill(&mut self, to: u64, byte: Value, length: u64, terms: &mut Terms) -> Result<(), Stuck> {
        if length == 0 {
            return Ok(());
        }
        self.store(to, 8, byte, terms)?;
        let object = self.object_mut(to)?;
        let span = span(to, length as usize, object.bytes.len())?;
        object.bytes[span.clone()].fill(byte.bits as u8);
        if let Some(tags) = object.tags.get_mut(span) {
            tags.fill(tags[0]);
        }
        Ok(())
    }
}

impl Object {
    fn tags_mut(&mut self) -> &mut [Tag] {
        self.tags.resize(self.bytes.len(), CONCRETE);
        &mut self.tags
    }
}

#[inline(always)]
pub fn little_endian(bytes: &[u8]) -> u128 {
    match <[u8; 8]>::try_from(bytes) {
        Ok(word) => u64::from_le_bytes(word).into(),
        Err(_) => bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte)),
    }
}

/// Combines the tags of adjacent bytes into the origin of the value that they hold.
fn combine_tags(bytes: &[u8], tags: &[Tag], width: Width, terms: &mut Terms) -> Origin {
    if tags.contains(&UNTRACKED) {
        return Origin::Untracked;
    }
    let (mut whole, mut start) = (None, 0);
    for run in tags.chunk_by(|&a, &b| (a == CONCRETE && b == CONCRETE) || (b == a + 1 && b & 15 != 0)) {
        let bits = 8 * run.len() as Width;
        let part = match run[0] {
            CONCRETE => terms.constant(little_endian(&bytes[start..][..run.len()]), bits),
            tag => terms.extract(Term(tag >> 4), 8 * (tag & 15) as Width, bits),
        };
        (whole, start) = (Some(whole.map_or(part, |low| terms.concat(part, low))), start + run.len());
    }
    whole.map_or(Origin::Concrete, |whole| Origin::Term(terms.extract(whole, 0, width)))
}
