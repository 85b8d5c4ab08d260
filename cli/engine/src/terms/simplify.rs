//! Constructors for terms, which apply cheap simplifications.
//!
//! The most important one is that a value stored to memory as bytes and loaded again becomes its original term.

use super::Operator::{self, Add, And, Eq, LShr, Mul, Or, SLess, Shl, Sub, UDiv, ULess, URem, Xor};
use super::{Node, Term, Terms, Width, mask, signed};

/// How deep simplification recurses into operands. Subterms are shared, so unlimited recursion could take exponential
/// time.
const MAX_DEPTH: u32 = 3;

impl Terms {
    pub fn binary(&mut self, operator: Operator, a: Term, b: Term) -> Term {
        let width = self.width(a);
        match (self.value(a), self.value(b)) {
            (Some(a), Some(b)) => self.constant(operator.apply(a, b, width), operator.result_width(width)),
            (Some(_), None) if operator.commutes() => self.binary(operator, b, a),
            (None, None) if operator.commutes() && b < a => self.binary(operator, b, a),
            (_, constant) => {
                let simpler = match constant {
                    Some(constant) => self.with_constant(operator, a, constant),
                    None => self.with_term(operator, a, b),
                };
                simpler.unwrap_or_else(|| {
                    self.intern(Node::Binary(operator, a, b), operator.result_width(width))
                })
            }
        }
    }

    fn binary_with(&mut self, operator: Operator, a: Term, constant: u128) -> Term {
        let b = self.constant(constant, self.width(a));
        self.binary(operator, a, b)
    }

    fn with_term(&mut self, operator: Operator, a: Term, b: Term) -> Option<Term> {
        Some(match (operator, self.node(a)) {
            (Sub | Xor | ULess | SLess, _) if a == b => {
                self.constant(0, operator.result_width(self.width(a)))
            }
            (Eq, _) if a == b => self.constant(1, 1),
            (Eq, Node::Binary(..)) => self.constant((self.constant_difference(a, b)? == 0).into(), 1),
            (And | Or, _) if a == b => a,
            (Sub, Node::Constant(0)) => {
                let Node::Concat(zeros, bit) = self.node(b) else { return None };
                (self.value(zeros) == Some(0) && self.width(bit) == 1)
                    .then(|| self.sign_extend(bit, self.width(a)))?
            }
            (Sub, _) if self.undo_double_negation(a, b).is_some() => self.undo_double_negation(a, b)?,
            // `(start + length) - start`, which is how a slice's length is computed from its ends.
            (Sub, Node::Binary(Add, start, length)) if start == b => length,
            (Sub, Node::Binary(Add, length, start)) if start == b => length,
            _ => return None,
        })
    }

    /// Returns `x` if `term` is `((x ^ mask) - mask) ^ mask` and `mask` is all zeros or all ones. Then `term - mask` is
    /// `x` conditionally negated twice, which the morphcheck library does to every signed input.
    fn undo_double_negation(&self, term: Term, mask: Term) -> Option<Term> {
        let without_mask = |term| match self.node(term) {
            Node::Binary(Xor, a, b) if a == mask || b == mask => Some(if a == mask { b } else { a }),
            _ => None,
        };
        match (self.node(mask), self.node(without_mask(term)?)) {
            (Node::SignExtend(bit), Node::Binary(Sub, flipped, same))
                if self.width(bit) == 1 && same == mask =>
            {
                without_mask(flipped)
            }
            _ => None,
        }
    }

    fn with_constant(&mut self, operator: Operator, a: Term, constant: u128) -> Option<Term> {
        let width = self.width(a);
        let log = constant.is_power_of_two().then(|| constant.ilog2().into());
        Some(match (operator, self.node(a)) {
            (Add | Or | Xor | Shl | LShr | Operator::AShr, _) if constant == 0 => a,
            (And, _) if constant == mask(width) => a,
            (Sub, _) => self.binary_with(Add, a, constant.wrapping_neg()),
            (Mul, _) if log.is_some() => self.binary_with(Shl, a, log?),
            (UDiv, _) if log.is_some() => self.binary_with(LShr, a, log?),
            (URem, _) if log.is_some() => self.binary_with(And, a, constant - 1),
            (LShr, _) if constant < width.into() => {
                let high = self.extract(a, constant as Width, width - constant as Width);
                self.zero_extend(high, width)
            }
            (Operator::AShr, Node::Binary(Shl, x, y))
                if self.value(y) == Some(constant) && constant < width.into() =>
            {
                let low = self.extract(x, 0, width - constant as Width);
                self.sign_extend(low, width)
            }
            (Add | Xor | And | Or, Node::Binary(inner, x, y)) if inner == operator => {
                self.binary_with(operator, x, operator.apply(self.value(y)?, constant, width))
            }
            (Eq, _) if width == 1 => self.binary_with(Xor, a, constant ^ 1),
            (Eq, Node::Binary(Add, x, y)) => self.binary_with(Eq, x, constant.wrapping_sub(self.value(y)?)),
            (Eq, Node::Concat(high, low)) => {
                let high = self.binary_with(Eq, high, constant >> self.width(low));
                let low = self.binary_with(Eq, low, constant);
                self.binary(And, high, low)
            }
            // This comes from a `match` on an `Ordering` or on an enum's tag.
            (Eq | ULess | SLess, Node::Select(condition, x, y)) if self.is_table(a, MAX_DEPTH) => {
                let (x, y) =
                    (self.binary_with(operator, x, constant), self.binary_with(operator, y, constant));
                self.select(condition, x, y)
            }
            _ => return None,
        })
    }

    /// Whether `term` only selects among a few constants.
    fn is_table(&self, term: Term, depth: u32) -> bool {
        match self.node(term) {
            Node::Constant(_) => true,
            Node::Select(_, a, b) => depth > 0 && self.is_table(a, depth - 1) && self.is_table(b, depth - 1),
            _ => false,
        }
    }

    pub fn not(&mut self, term: Term) -> Term {
        self.binary_with(Xor, term, u128::MAX)
    }

    /// Extracts `width` bits, starting at bit `from`.
    pub fn extract(&mut self, term: Term, from: Width, width: Width) -> Term {
        self.extract_within(term, from, width, MAX_DEPTH)
    }

    fn extract_within(&mut self, term: Term, from: Width, width: Width, depth: u32) -> Term {
        if width == self.width(term) {
            return term;
        }
        match self.node(term) {
            Node::Constant(value) => self.constant(value >> from, width),
            Node::Extract(whole, start) => self.extract_within(whole, start + from, width, depth),
            Node::Concat(high, low) => match self.width(low) {
                split if from >= split => self.extract_within(high, from - split, width, depth),
                split if from + width <= split => self.extract_within(low, from, width, depth),
                split => {
                    let high = self.extract_within(high, 0, from + width - split, depth);
                    let low = self.extract_within(low, from, split - from, depth);
                    self.concat(high, low)
                }
            },
            Node::SignExtend(a) if from + width <= self.width(a) => {
                self.extract_within(a, from, width, depth)
            }
            Node::SignExtend(a) if from == 0 => self.sign_extend(a, width),
            // Single bytes are not simplified, so that `concat` can reassemble them.
            Node::Binary(operator @ (Add | Sub | Mul | And | Or | Xor), a, b)
                if from == 0 && depth > 0 && width != 8 && self.width(term) == 128 =>
            {
                let [a, b] = [a, b].map(|part| self.extract_within(part, 0, width, depth - 1));
                self.binary(operator, a, b)
            }
            _ => self.intern(Node::Extract(term, from), width),
        }
    }

    pub fn concat(&mut self, high: Term, low: Term) -> Term {
        let (split, width) = (self.width(low), self.width(high) + self.width(low));
        match (self.node(high), self.node(low)) {
            (Node::Constant(high), Node::Constant(low)) => self.constant(high << split | low, width),
            (Node::Constant(_), Node::Concat(middle, low)) if self.value(middle).is_some() => {
                let high = self.concat(high, middle);
                self.concat(high, low)
            }
            (Node::Extract(a, upper), Node::Extract(b, lower)) if a == b && upper == lower + split => {
                self.extract(a, lower, width)
            }
            _ => self.intern(Node::Concat(high, low), width),
        }
    }

    pub fn zero_extend(&mut self, term: Term, width: Width) -> Term {
        match width - self.width(term) {
            0 => term,
            more => {
                let zeros = self.constant(0, more);
                self.concat(zeros, term)
            }
        }
    }

    pub fn sign_extend(&mut self, term: Term, width: Width) -> Term {
        let narrow = self.width(term);
        match self.node(term) {
            _ if narrow == width => term,
            Node::Constant(value) => self.constant(signed(value, narrow) as u128, width),
            Node::SignExtend(inner) => self.sign_extend(inner, width),
            Node::Select(condition, a, b) if self.is_table(term, MAX_DEPTH) => {
                let (a, b) = (self.sign_extend(a, width), self.sign_extend(b, width));
                self.select(condition, a, b)
            }
            _ => self.intern(Node::SignExtend(term), width),
        }
    }

    pub fn select(&mut self, condition: Term, a: Term, b: Term) -> Term {
        let width = self.width(a);
        match (self.value(condition), self.value(a), self.value(b)) {
            (Some(0), ..) => b,
            (Some(_), ..) => a,
            _ if a == b => a,
            (_, Some(1), _) if width == 1 => self.binary(Or, condition, b),
            (_, _, Some(0)) if width == 1 => self.binary(And, condition, a),
            (_, Some(0), _) | (_, _, Some(1)) if width == 1 => {
                let opposite = self.not(condition);
                self.select(opposite, b, a)
            }
            _ => self.intern(Node::Select(condition, a, b), width),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::terms::Operator::{AShr, SLess, Shl, Sub, Xor};
    use crate::terms::Terms;
    use crate::terms::arbitrary::Example;

    #[test]
    fn simplifying_keeps_the_value_and_the_range_holds_it() {
        for seed in 0..20_000 {
            let Example { terms, inputs, made } = Example::draw(seed, &[1, 3, 8, 16, 64, 128], 24);
            let roots: Vec<_> = made.iter().map(|(term, _)| *term).collect();
            let values = terms.evaluate(&roots, |position| inputs[position as usize]);
            for (&(term, expected), value) in made.iter().zip(values) {
                assert_eq!(value, expected, "seed {seed}: {:?}", terms.node(term));
                let range = terms.range(term);
                assert!((range.low..=range.high).contains(&value), "seed {seed}: {:?}", terms.node(term));
            }
        }
    }

    #[test]
    fn negating_twice_simplifies_to_the_input() {
        let mut terms = Terms::default();
        let (input, zero, by) = (terms.input(0, 255), terms.constant(0, 128), terms.constant(120, 128));
        let wide = terms.zero_extend(input, 128);
        let high = terms.binary(Shl, wide, by);
        let number = terms.binary(AShr, high, by);
        let is_negative = terms.binary(SLess, number, zero);
        let bit = terms.zero_extend(is_negative, 128);
        let mask = terms.binary(Sub, zero, bit);
        let mut negate = |term| {
            let flipped = terms.binary(Xor, term, mask);
            terms.binary(Sub, flipped, mask)
        };
        let magnitude = negate(number);
        let again = negate(magnitude);
        assert_eq!(terms.evaluate(&[magnitude], |_| 0xFD), [3]);
        assert_eq!(terms.extract(again, 0, 8), input);
    }

    #[test]
    fn extracted_bytes_concatenate_to_the_original_term() {
        let mut terms = Terms::default();
        let whole = terms.input(0, u32::MAX.into());
        let bytes = [0, 8, 16, 24].map(|from| terms.extract(whole, from, 8));
        assert_eq!(bytes.into_iter().reduce(|low, high| terms.concat(high, low)), Some(whole));
    }
}
