//! What the function under test executes and compares, in the build of `cargo morphcheck fuzz`.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_void;

/// Comparisons are told apart by a hash of their place, below this.
pub(super) const SITES: usize = 1 << 13;
/// How much of two compared strings is kept.
const TEXT: usize = 40;

/// What the comparisons at one place came to, in one case.
#[derive(Clone, Debug)]
pub(super) struct Comparison {
    /// How often both sides were equal.
    pub(super) equal: u32,
    /// Of the other times: the least difference, and the fewest bits that differed.
    pub(super) distance: u64,
    pub(super) bits: u32,
    /// The sides of the last of those times.
    pub(super) sides: Sides,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Sides {
    None,
    /// With their width in bits.
    Numbers([u64; 2], u32),
    Bytes([Vec<u8>; 2]),
}

const UNSEEN: Comparison = Comparison { equal: 0, distance: u64::MAX, bits: u32::MAX, sides: Sides::None };

pub(super) struct Trace {
    /// How often each block ran, and those that did.
    pub(super) counts: Vec<u8>,
    pub(super) blocks: Vec<u32>,
    /// Likewise for the places of comparisons.
    pub(super) comparisons: Vec<Comparison>,
    pub(super) sites: Vec<usize>,
    /// The last block, and how many comparisons have followed it. That stands for a place on any processor.
    place: usize,
}

thread_local! {
    /// The trace is in the first while the function runs, and otherwise in the second.
    static LISTENING: Cell<Option<&'static mut Trace>> = const { Cell::new(None) };
    static RESTING: Cell<Option<&'static mut Trace>> = const { Cell::new(None) };
}

/// Turns the trace on or off, so that it holds none of morphcheck's own work.
pub(crate) fn listen(is_on: bool) {
    let (from, to) = if is_on { (&RESTING, &LISTENING) } else { (&LISTENING, &RESTING) };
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
        trace.place = (block as usize).wrapping_mul(0x9E37_79B9) >> 7;
        if let Some(count) = trace.counts.get_mut(block as usize) {
            if *count == 0 {
                trace.blocks.push(block);
            }
            *count = count.saturating_add(1);
        }
    });
}

extern "C" fn on_numbers(a: u64, b: u64, width: u32) {
    note(|trace| {
        // Around the circle, as the sides may be signed.
        let distance =
            (a.wrapping_sub(b) << (64 - width)).min(b.wrapping_sub(a) << (64 - width)) >> (64 - width);
        trace.compared(distance, (a ^ b).count_ones(), || Sides::Numbers([a, b], width));
    });
}

unsafe extern "C" fn on_bytes(a: *const u8, b: *const u8, length: usize) {
    note(|trace| {
        // SAFETY: the probe passes the arguments of `memcmp`, and never a length of zero.
        let [a, b] = [a, b].map(|side| unsafe { std::slice::from_raw_parts(side, length.min(TEXT)) });
        let pairs = || a.iter().zip(b);
        let distance = pairs().map(|(a, b)| u64::from(a.abs_diff(*b))).sum();
        trace.compared(distance, pairs().map(|(a, b)| (a ^ b).count_ones()).sum(), || {
            Sides::Bytes([a.to_vec(), b.to_vec()])
        });
    });
}

/// The probe's one function, which returns the number of blocks. The number in its name is the version of this type.
type Connect = extern "C" fn(
    extern "C" fn(u32),
    extern "C" fn(u64, u64, u32),
    unsafe extern "C" fn(*const u8, *const u8, usize),
) -> u32;

impl Trace {
    /// Returns the number of blocks, or `None` in any other build.
    pub(super) fn connect() -> Option<usize> {
        let address = crate::tools::coverage::exported(c"morphcheck_trace_1")?;
        // SAFETY: the function of that name has this type in every version of the subcommand.
        let connect = unsafe { std::mem::transmute::<*mut c_void, Connect>(address) };
        let blocks = connect(on_block, on_numbers, on_bytes) as usize;
        let trace = Self {
            counts: vec![0; blocks],
            blocks: Vec::new(),
            comparisons: vec![UNSEEN; SITES],
            sites: Vec::new(),
            place: 0,
        };
        RESTING.set(Some(Box::leak(Box::new(trace))));
        Some(blocks)
    }

    /// Looks at what was traced since the last time, and forgets it.
    pub(super) fn take<T>(look: impl FnOnce(&Self) -> T) -> T {
        listen(false);
        let trace = RESTING.take().expect("the trace is connected");
        let seen = look(trace);
        trace.blocks.drain(..).for_each(|block| trace.counts[block as usize] = 0);
        trace.sites.drain(..).for_each(|site| trace.comparisons[site] = UNSEEN);
        trace.place = 0;
        RESTING.set(Some(trace));
        seen
    }

    #[inline(always)]
    fn compared(&mut self, distance: u64, bits: u32, sides: impl FnOnce() -> Sides) {
        self.place += 1;
        let known = &mut self.comparisons[self.place % SITES];
        if known.equal == 0 && known.bits == u32::MAX {
            self.sites.push(self.place % SITES);
        }
        if distance == 0 {
            known.equal = known.equal.saturating_add(1);
        } else {
            (known.distance, known.bits, known.sides) =
                (known.distance.min(distance), known.bits.min(bits), sides());
        }
    }
}
