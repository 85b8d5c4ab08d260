//! What the function under test executes and compares, in the build of `cargo morphcheck fuzz`.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_void;

/// Comparisons are told apart by their *site*: a hash of where they are in the code, below this number.
pub(crate) const SITES: usize = 1 << 13;
/// How much of each compared string is kept.
const MAX_BYTES: usize = 40;
const MAX_HINTS: usize = 96;

/// A summary of the comparisons at one site, in one case.
#[derive(Clone, Debug)]
pub(crate) struct SiteSummary {
    /// How often both sides were equal.
    pub(crate) equal: u32,
    /// Among the unequal comparisons: the least difference, and the fewest bits that differed.
    pub(crate) distance: u64,
    pub(crate) bits: u32,
    /// The sides of the last unequal comparison.
    pub(crate) sides: Option<Sides>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Sides {
    /// Two numbers, and their width in bits.
    Numbers([u64; 2], u32),
    Bytes([Vec<u8>; 2]),
}

const UNSEEN: SiteSummary = SiteSummary { equal: 0, distance: u64::MAX, bits: u32::MAX, sides: None };

#[derive(Default)]
pub(crate) struct Trace {
    /// How often each block ran, and the blocks that ran at all.
    pub(crate) counts: Vec<u8>,
    pub(crate) blocks: Vec<u32>,
    /// A summary for each site, and the sites that were reached.
    pub(crate) comparisons: Vec<SiteSummary>,
    pub(crate) sites: Vec<usize>,
    /// A hash of the last block, plus the comparisons since. Unlike a code address, this works on any processor.
    site: usize,
}

thread_local! {
    /// The trace is in `LISTENING` while the function under test runs, and otherwise in `PAUSED`.
    static LISTENING: Cell<Option<&'static mut Trace>> = const { Cell::new(None) };
    static PAUSED: Cell<Option<&'static mut Trace>> = const { Cell::new(None) };
}

/// Turns the trace on or off, so that it holds none of morphcheck's own work.
pub(crate) fn listen(is_on: bool) {
    let (from, to) = if is_on { (&PAUSED, &LISTENING) } else { (&LISTENING, &PAUSED) };
    if let Some(trace) = from.take() {
        to.set(Some(trace));
    }
}

#[inline(always)]
fn note(change: impl FnOnce(&mut Trace)) {
    if let Some(trace) = LISTENING.take() {
        change(trace);
        LISTENING.set(Some(trace));
    }
}

extern "C" fn on_block(block: u32) {
    note(|trace| {
        trace.site = (block as usize).wrapping_mul(0x9E37_79B9) >> 7;
        if let Some(count) = trace.counts.get_mut(block as usize) {
            if *count == 0 {
                trace.blocks.push(block);
            }
            *count = count.saturating_add(1);
        }
    });
}

/// The low `width` bits.
pub(crate) fn truncated(bits: u64, width: u32) -> u64 {
    bits & u64::MAX >> (64 - width)
}

extern "C" fn on_numbers(a: u64, b: u64, width: u32) {
    note(|trace| {
        // The difference wraps around, as the sides may be signed.
        let distance = truncated(a.wrapping_sub(b), width).min(truncated(b.wrapping_sub(a), width));
        trace.compared(distance, (a ^ b).count_ones(), || Sides::Numbers([a, b], width));
    });
}

unsafe extern "C" fn on_bytes(a: *const u8, b: *const u8, length: usize) {
    note(|trace| {
        // SAFETY: the probe passes the arguments of `memcmp`, and never a length of zero.
        let [a, b] = [a, b].map(|side| unsafe { std::slice::from_raw_parts(side, length.min(MAX_BYTES)) });
        let pairs = || a.iter().zip(b);
        let distance = pairs().map(|(a, b)| u64::from(a.abs_diff(*b))).sum();
        let bits = pairs().map(|(a, b)| (a ^ b).count_ones()).sum();
        trace.compared(distance, bits, || Sides::Bytes([a.to_vec(), b.to_vec()]));
    });
}

/// The probe's one function, which returns the number of blocks. The number in its name is the version of this type.
type Connect = extern "C" fn(
    extern "C" fn(u32),
    extern "C" fn(u64, u64, u32),
    unsafe extern "C" fn(*const u8, *const u8, usize),
) -> u32;

impl Trace {
    /// Returns the number of blocks.
    pub(crate) fn connect() -> usize {
        let address = crate::tools::probes::ProbeFunction::Tracer.address();
        // SAFETY: the function of that name has this type in every version of the subcommand.
        let connect = unsafe { std::mem::transmute::<*mut c_void, Connect>(address) };
        let blocks = connect(on_block, on_numbers, on_bytes) as usize;
        let trace = Self { counts: vec![0; blocks], comparisons: vec![UNSEEN; SITES], ..Self::default() };
        PAUSED.set(Some(Box::leak(Box::new(trace))));
        blocks
    }

    /// Calls `look` with what was traced since the last call, and clears the trace.
    pub(crate) fn take<T>(look: impl FnOnce(&Self) -> T) -> T {
        listen(false);
        let trace = PAUSED.take().expect("the trace is connected");
        let seen = look(trace);
        trace.blocks.drain(..).for_each(|block| trace.counts[block as usize] = 0);
        trace.sites.drain(..).for_each(|site| trace.comparisons[site] = UNSEEN);
        trace.site = 0;
        PAUSED.set(Some(trace));
        seen
    }

    /// The sides of the unequal comparisons. The last come first, as they are the ones that stopped the case.
    pub(crate) fn hints(&self) -> Vec<Sides> {
        let sides = self.sites.iter().rev().filter_map(|&site| self.comparisons[site].sides.clone());
        sides.take(MAX_HINTS).collect()
    }

    #[inline(always)]
    fn compared(&mut self, distance: u64, bits: u32, sides: impl FnOnce() -> Sides) {
        self.site += 1;
        let known = &mut self.comparisons[self.site % SITES];
        if known.equal == 0 && known.bits == u32::MAX {
            self.sites.push(self.site % SITES);
        }
        if distance == 0 {
            known.equal = known.equal.saturating_add(1);
        } else {
            (known.distance, known.bits) = (known.distance.min(distance), known.bits.min(bits));
            known.sides = Some(sides());
        }
    }
}
