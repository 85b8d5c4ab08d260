//! Making terms, in the simplest form that is cheap to find.
//!
//! Above all, a value that went through memory byte by byte must come back as the term that it was.

use super::Operator::{self, Add, And, Eq, LShr, Mul, Or, SLess, Shl, Sub, UDiv, ULess, URem, Xor};
use super::{Node, Term, Terms, Width, mask, signed};

/// How deep `extract` looks into sums and the like. Their parts are shared, so there must be a limit.
const DEPTH: u32 = 3;

impl Terms {
    pub fn binary(&mut self, operator: Operator, a: Term, b: Term) -> Term {
        let width = self.width(a);
        match (self.value(a), self.value(b)) {
            (Some(a), Some(b)) => self.constant(operator.apply(a, b, width), operator.result(width)),
            (Some(_), None) if operator.commutes() => self.binary(operator, b, a),
            (None, None) if operator.commutes() && b < a => self.binary(operator, b, a),
            (_, constant) => {
                let simpler = match constant {
                    Some(constant) => self.with_constant(operator, a, constant),
                    None => self.with_term(operator, a, b),
                };
                simpler.unwrap_or_else(|| self.intern(Node::Binary(operator, a, b), operator.result(width)))
            }
        }
    }

    fn binary_with(&mut self, operator: Operator, a: Term, constant: u128) -> Term {
        let b = self.constant(constant, self.width(a));
        self.binary(operator, a, b)
    }

    fn with_term(&mut self, operator: Operator, a: Term, b: Term) -> Option<Term> {
        Some(match (operator, self.node(a)) {
            (Sub | Xor | ULess | SLess, _) if a == b => self.constant(0, operator.result(self.width(a))),
            (Eq, _) if a == b => self.constant(1, 1),
            (Eq, Node::Binary(..)) => self.constant((self.constant_difference(a, b)? == 0).into(), 1),
            (And | Or, _) if a == b => a,
            (Sub, Node::Constant(0)) => {
                let Node::Concat(zeros, bit) = self.node(b) else { return None };
                (self.value(zeros) == Some(0) && self.width(bit) == 1)
                    .then(|| self.sign_extend(bit, self.width(a)))?
            }
            (Sub, _) if self.negated_by(a, b).is_some() => self.negated_by(a, b)?,
            // The length of a slice, from its ends.
            (Sub, Node::Binary(Add, start, length)) if start == b => length,
            (Sub, Node::Binary(Add, length, start)) if start == b => length,
            _ => return None,
        })
    }

    /// The `x` in `((x ^ mask) - mask) ^ mask`, where the mask is all zeros or all ones. Less the mask again, that is
    /// `x` negated twice, which is how every signed number gets through the library.
    fn negated_by(&self, term: Term, mask: Term) -> Option<Term> {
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
            // The `match` on an `Ordering`, or on the tag of an enum.
            (Eq | ULess | SLess, Node::Choose(condition, x, y)) if self.is_table(a, DEPTH) => {
                let (x, y) =
                    (self.binary_with(operator, x, constant), self.binary_with(operator, y, constant));
                self.choose(condition, x, y)
            }
            _ => return None,
        })
    }

    /// Whether it only chooses among a few constants.
    fn is_table(&self, term: Term, depth: u32) -> bool {
        match self.node(term) {
            Node::Constant(_) => true,
            Node::Choose(_, a, b) => depth > 0 && self.is_table(a, depth - 1) && self.is_table(b, depth - 1),
            _ => false,
        }
    }

    pub fn not(&mut self, term: Term) -> Term {
        self.binary_with(Xor, term, u128::MAX)
    }

    /// `width` bits, from bit number `from` up.
    pub fn extract(&mut self, term: Term, from: Width, width: Width) -> Term {
        self.extract_within(term, from, width, DEPTH)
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
            // Bytes are left alone, so that they can be put together again.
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
            Node::Choose(condition, a, b) if self.is_table(term, DEPTH) => {
                let (a, b) = (self.sign_extend(a, width), self.sign_extend(b, width));
                self.choose(condition, a, b)
            }
            _ => self.intern(Node::SignExtend(term), width),
        }
    }

    pub fn choose(&mut self, condition: Term, a: Term, b: Term) -> Term {
        let width = self.width(a);
        match (self.value(condition), self.value(a), self.value(b)) {
            (Some(0), ..) => b,
            (Some(_), ..) => a,
            _ if a == b => a,
            (_, Some(1), _) if width == 1 => self.binary(Or, condition, b),
            (_, _, Some(0)) if width == 1 => self.binary(And, condition, a),
            (_, Some(0), _) | (_, _, Some(1)) if width == 1 => {
                let opposite = self.not(condition);
                self.choose(opposite, b, a)
            }
            _ => self.intern(Node::Choose(condition, a, b), width),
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
            let values = terms.evaluate(&roots, |place| inputs[place as usize]);
            for (&(term, expected), value) in made.iter().zip(values) {
                assert_eq!(value, expected, "seed {seed}: {:?}", terms.node(term));
                let range = terms.range(term);
                assert!((range.low..=range.high).contains(&value), "seed {seed}: {:?}", terms.node(term));
            }
        }
    }

    #[test]
    fn a_sign_that_is_taken_off_and_put_back_leaves_the_number() {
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
    fn bytes_come_together_again() {
        let mut terms = Terms::default();
        let whole = terms.input(0, u32::MAX.into());
        let bytes = [0, 8, 16, 24].map(|from| terms.extract(whole, from, 8));
        assert_eq!(bytes.into_iter().reduce(|low, high| terms.concat(high, low)), Some(whole));
    }
}
