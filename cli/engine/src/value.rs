//! The contents of a register: its concrete bits in this run, and how they depend on the inputs.

use crate::ir::Count;
use crate::terms::{Operator, Term, Terms, Width, mask, signed};

#[derive(Clone, Copy, Debug, Default)]
pub struct Value {
    pub bits: u128,
    /// An [`Origin`], packed so that one comparison tells whether two values are both concrete.
    origin: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The value is the same for all inputs that take this path.
    Concrete,
    Term(Term),
    /// The value depends on the inputs through float arithmetic. This only causes a gap if a decision depends on the
    /// value.
    Untracked,
}

impl Value {
    #[inline(always)]
    pub fn concrete(bits: u128) -> Self {
        Self { bits, origin: 0 }
    }

    pub fn new(bits: u128, origin: Origin, terms: &Terms) -> Self {
        let origin = match origin {
            Origin::Term(term) if terms.value(term).is_none() => term.0,
            Origin::Untracked => u32::MAX,
            _ => 0,
        };
        Self { bits, origin }
    }

    #[inline(always)]
    pub fn is_concrete(self) -> bool {
        self.origin == 0
    }

    #[inline(always)]
    pub fn origin(self) -> Origin {
        match self.origin {
            0 => Origin::Concrete,
            u32::MAX => Origin::Untracked,
            term => Origin::Term(Term(term)),
        }
    }

    /// Makes the result of an operation on `parts`, which are values with their widths. `make` builds its term from
    /// their terms.
    #[inline(always)]
    fn from_parts<const N: usize>(
        bits: u128,
        parts: [(Self, Width); N],
        terms: &mut Terms,
        make: impl FnOnce(&mut Terms, [Term; N]) -> Term,
    ) -> Self {
        if let origin @ (0 | u32::MAX) = parts.iter().fold(0, |all, (part, _)| all | part.origin) {
            return Self { bits, origin };
        }
        let parts =
            parts.map(
                |(part, width)| {
                    if part.is_concrete() { terms.constant(part.bits, width) } else { Term(part.origin) }
                },
            );
        Self::new(bits, Origin::Term(make(terms, parts)), terms)
    }

    #[inline(always)]
    pub fn binary(self, operator: Operator, other: Self, width: Width, terms: &mut Terms) -> Self {
        let bits = operator.apply(self.bits, other.bits, width);
        Self::from_parts(bits, [(self, width), (other, width)], terms, |terms, [a, b]| {
            terms.binary(operator, a, b)
        })
    }

    pub fn binary_with(self, operator: Operator, constant: u128, width: Width, terms: &mut Terms) -> Self {
        self.binary(operator, Self::concrete(constant), width, terms)
    }

    #[inline(always)]
    pub fn resize(self, [old, new]: [Width; 2], is_signed: bool, terms: &mut Terms) -> Self {
        let bits = if is_signed { signed(self.bits, old) as u128 } else { self.bits };
        Self::from_parts(bits & mask(new), [(self, old)], terms, |terms, [term]| match is_signed {
            _ if new < old => terms.extract(term, 0, new),
            true => terms.sign_extend(term, new),
            false => terms.zero_extend(term, new),
        })
    }

    /// Concatenates `self`, as the high bits, with `low`.
    pub fn concat(self, low: Self, widths: [Width; 2], terms: &mut Terms) -> Self {
        let parts = [(self, widths[0]), (low, widths[1])];
        Self::from_parts(self.bits << widths[1] | low.bits, parts, terms, |terms, [high, low]| {
            terms.concat(high, low)
        })
    }

    /// Returns `a` if the condition `self` is true, and otherwise `b`.
    #[inline(always)]
    pub fn select(self, a: Self, b: Self, width: Width, terms: &mut Terms) -> Self {
        let chosen = if self.bits == 1 { a } else { b };
        if self.is_concrete() {
            return chosen;
        }
        Self::from_parts(
            chosen.bits,
            [(self, 1), (a, width), (b, width)],
            terms,
            |terms, [condition, a, b]| terms.select(condition, a, b),
        )
    }

    pub fn count(self, what: Count, width: Width, terms: &mut Terms) -> Self {
        let bits = match what {
            Count::Ones => self.bits.count_ones(),
            Count::LeadingZeros => self.bits.leading_zeros() - (128 - u32::from(width)),
            Count::TrailingZeros => self.bits.trailing_zeros().min(width.into()),
        };
        Self::from_parts(bits.into(), [(self, width)], terms, |terms, [term]| {
            let narrow = width.min(8);
            let none = terms.constant(if let Count::Ones = what { 0 } else { width.into() }, narrow);
            // Fold from the far end, so that when counting zeros the nearest set bit decides the result.
            let count = (0..width).rev().fold(none, |count, distance| {
                let bit = terms.extract(
                    term,
                    if let Count::LeadingZeros = what { width - 1 - distance } else { distance },
                    1,
                );
                if let Count::Ones = what {
                    let bit = terms.zero_extend(bit, narrow);
                    return terms.binary(Operator::Add, count, bit);
                }
                let distance = terms.constant(distance.into(), narrow);
                terms.select(bit, distance, count)
            });
            terms.zero_extend(count, width)
        })
    }
}
