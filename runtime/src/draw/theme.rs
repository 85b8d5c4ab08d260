//! What the values of one case have in common.
//!
//! Bugs hide where values collide, and independent draws hardly ever do. So each case picks a few ways to
//! draw numbers, one alphabet and one rule for lengths, and uses them throughout.

use super::Chooser;
use super::floats::FloatStyle;
use super::int_styles::IntStyle;
use super::text::Alphabet;

/// The literals in the source code of the function under test. Bytes count as integers, and chars as texts.
#[derive(Debug)]
pub struct Constants {
    pub integers: &'static [u128],
    pub floats: &'static [f64],
    pub texts: &'static [&'static str],
}

impl Constants {
    pub(crate) const NONE: Self = Self { integers: &[], floats: &[], texts: &[] };
}

/// What is known about a test that affects all its draws.
#[derive(Clone, Copy, Debug)]
#[allow(clippy::struct_excessive_bools, reason = "these are independent facts")]
pub(crate) struct Hints {
    pub(crate) constants: &'static Constants,
    /// A step needs several collections of equal length.
    pub(crate) paired: bool,
    /// Overflow would go unnoticed, so integers stay below the square root of their limit.
    pub(crate) narrow: bool,
    /// Ranges are mostly drawn from uniformly, so that the cases spread over them.
    pub(crate) even: bool,
    /// Floats and sizes come from the whole of their types too.
    pub(crate) extremes: bool,
}

impl Hints {
    pub(crate) const NONE: Self =
        Self { constants: &Constants::NONE, paired: false, narrow: false, even: false, extremes: false };
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Signs {
    Positive,
    Negative,
    Mixed,
}

/// How the lengths of a case's collections relate.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Lengths {
    /// Each is drawn up to the size for its depth.
    Free,
    /// Each has the size for its depth: parallel arrays and rectangular tables.
    ByDepth,
    /// Collections of one element type share one of two sizes: a matrix and a vector that fits it.
    ByType,
    /// As `ByDepth`, with a size beyond those of other cases.
    Large,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum SortOrder {
    Any,
    Ascending,
    Descending,
    /// Ascending, then rotated: two sorted runs.
    Runs,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Theme {
    pub(crate) ints: [IntStyle; 4],
    pub(crate) floats: [FloatStyle; 4],
    pub(crate) alphabet: Alphabet,
    pub(crate) signs: Signs,
    /// Out of 16 draws, how many repeat an earlier value or a neighbour of one.
    pub(crate) repeats: u64,
    /// Whether an argument may be a copy, or nearly one, of an earlier argument.
    pub(crate) copies_arguments: bool,
    pub(crate) lengths: Lengths,
    /// The sizes of outermost collections, and of those inside others.
    pub(crate) sizes: [usize; 2],
    pub(crate) order: SortOrder,
    /// How deep a recursive type may nest.
    pub(crate) depth: usize,
    /// Random bits that the whole case shares: the centre of a cluster, the letters of an alphabet.
    pub(crate) shared: u64,
    /// Out of 16 floats and sizes, how many come from the whole of their types.
    pub(crate) extremes: u64,
}

impl Theme {
    /// With no randomness, this theme draws the simplest value of each type.
    pub(crate) const SIMPLEST: Self = Self {
        ints: [IntStyle::Tiny; 4],
        floats: [FloatStyle::Tiny; 4],
        alphabet: Alphabet::Ab,
        signs: Signs::Positive,
        repeats: 0,
        copies_arguments: false,
        lengths: Lengths::Free,
        sizes: [0, 0],
        order: SortOrder::Any,
        depth: 0,
        shared: 0,
        extremes: 0,
    };

    /// A theme that can meet most conditions.
    pub(crate) const VARIED: Self = Self {
        ints: [IntStyle::Tiny, IntStyle::Small, IntStyle::Medium, IntStyle::Bits],
        floats: [FloatStyle::Tiny, FloatStyle::Unit, FloatStyle::Decimal, FloatStyle::Uniform],
        alphabet: Alphabet::Printable,
        signs: Signs::Mixed,
        repeats: 2,
        sizes: [8, 4],
        depth: 2,
        ..Self::SIMPLEST
    };

    /// The theme of case number `index`. Early cases are small.
    #[inline]
    pub(crate) fn draw(chooser: &mut Chooser, index: u64) -> Self {
        // Two cases in five use one style throughout, one in five two styles, the rest four.
        static SPREADS: [u64; 5] = [0, 0, 16, 48, 48];
        let (styles, r) = (chooser.next(), chooser.next());
        let spread = SPREADS[((r >> 48).wrapping_mul(5) >> 16) as usize];
        let (int_styles, float_styles) = if index < 8 {
            (4, 4)
        } else {
            const { (IntStyle::ALL.len() as u64, FloatStyle::ALL.len() as u64) }
        };
        macro_rules! four {
            ($all:expr, $count:ident, $bits:expr) => {{
                macro_rules! pick {
                    ($shift:literal) => {
                        $all[(($bits >> ($shift & spread) & 255).wrapping_mul($count) >> 8) as usize]
                    };
                }
                [pick!(0), pick!(16), pick!(32), pick!(48)]
            }};
        }
        let (ints, floats) =
            (four!(IntStyle::ALL, int_styles, styles), four!(FloatStyle::ALL, float_styles, styles >> 8));
        let equal_lengths = if chooser.hints.paired { 10 } else { 4 };
        let lengths = match r >> 8 & 15 {
            n if n >= equal_lengths => Lengths::Free,
            n if n & 1 == 0 => Lengths::ByDepth,
            _ => Lengths::ByType,
        };
        let (sizes, exact) = draw_sizes(chooser, index);
        Self {
            ints,
            floats,
            alphabet: Alphabet::ALL[(r >> 12 & 255) as usize % Alphabet::ALL.len()],
            signs: match r >> 20 & 7 {
                0..=2 => Signs::Positive,
                3 => Signs::Negative,
                _ => Signs::Mixed,
            },
            repeats: [0, 0, 0, 2, 2, 4, 8, 13][(r >> 23 & 7) as usize],
            copies_arguments: r >> 26 & 7 < 2,
            lengths: if exact { Lengths::ByDepth } else { lengths },
            sizes,
            order: match r >> 29 & 31 {
                0..=2 => SortOrder::Ascending,
                3 => SortOrder::Descending,
                4 => SortOrder::Runs,
                _ => SortOrder::Any,
            },
            depth: 1 + (((r >> 34 & 255) as usize * if index < 32 { 2 } else { 6 }) >> 8),
            shared: chooser.next(),
            extremes: if chooser.hints.extremes { [0, 2, 6, 16][(r >> 42 & 3) as usize] } else { 0 },
        }
    }
}

/// The outer and inner size of a case, and whether its collections must have exactly those lengths.
fn draw_sizes(chooser: &mut Chooser, index: u64) -> ([usize; 2], bool) {
    let r = chooser.next();
    let (a, b) = ((r >> 16 & 0xFFFF) as usize, (r >> 32 & 0xFFFF) as usize);
    let inner = 1 + b % if index < 32 { 2 } else { 6 };
    if index < 64 {
        return ([1 + a % (2 + index as usize / 6), inner], false);
    }
    let constants = chooser.hints.constants.integers;
    let (outer, exact) = match r & 255 {
        0..=99 => (1 + a % 5, false),
        100..=209 => (4 + a % 9, false),
        210..=235 => (12 + a % 20, false),
        236..=243 => (32 + a % 48, false),
        // Buffers, chunks and fast paths change behaviour at powers of two and at constants in the code.
        244..=249 => ((8 << (a % 4)) + b % 3 - 1, true),
        250..=254 if !constants.is_empty() && constants[a % constants.len()] <= 1100 => {
            ((constants[a % constants.len()] as usize + b % 4).saturating_sub(1), true)
        }
        250..=254 => (1 + a % 24, true),
        _ => ([101, 128, 129, 255, 256, 257, 300, 300][a % 8], true),
    };
    // Now and then it is the inner collections that are long.
    if r >> 8 & 7 == 0 { ([inner, outer], exact) } else { ([outer, inner], exact) }
}
