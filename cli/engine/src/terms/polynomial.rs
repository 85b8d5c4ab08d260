//! Normalises sums and products, because a SAT solver takes minutes to prove that a reordered sum is equal.

use std::collections::BTreeMap;

use super::{Node, Operator, Term, Terms, mask};

/// The budget for one expansion, counted in nodes visited and summands produced.
const BUDGET: usize = 256;

/// Maps each product of terms to its coefficient, modulo a power of two.
type Polynomial = BTreeMap<Vec<Term>, u128>;

fn add(sum: &mut Polynomial, factors: Vec<Term>, coefficient: u128) {
    let total = sum.entry(factors).or_default();
    *total = total.wrapping_add(coefficient);
}

impl Terms {
    /// `a - b`, if multiplying out shows it to be a constant.
    pub(super) fn constant_difference(&self, a: Term, b: Term) -> Option<u128> {
        let mut difference = self.expand(Node::Binary(Operator::Sub, a, b), a, &mut { BUDGET })?;
        let (constant, mask) = (difference.remove(&[][..]).unwrap_or(0), mask(self.width(a)));
        difference.values().all(|coefficient| coefficient & mask == 0).then_some(constant & mask)
    }

    fn expand(&self, node: Node, term: Term, budget: &mut usize) -> Option<Polynomial> {
        *budget = budget.checked_sub(1)?;
        let mut of = |part| self.expand(self.node(part), part, budget);
        let (a, b) = match node {
            Node::Constant(value) => return Some([(Vec::new(), value)].into()),
            Node::Binary(operator @ (Operator::Add | Operator::Sub), a, b) => {
                let (mut sum, sign) = (of(a)?, if operator == Operator::Add { 1 } else { u128::MAX });
                of(b)?.into_iter().for_each(|(factors, coefficient)| {
                    add(&mut sum, factors, coefficient.wrapping_mul(sign));
                });
                return Some(sum);
            }
            Node::Binary(Operator::Mul, a, b) => (of(a)?, of(b)?),
            Node::Binary(Operator::Shl, a, by) if self.value(by).is_some_and(|by| by < 128) => {
                (of(a)?, [(Vec::new(), 1 << self.value(by)?)].into())
            }
            _ => return Some([(vec![term], 1)].into()),
        };
        *budget = budget.checked_sub(a.len() * b.len())?;
        let mut product = Polynomial::new();
        for ((left, x), (right, y)) in a.iter().flat_map(|left| b.iter().map(move |right| (left, right))) {
            let mut factors = [&left[..], right].concat();
            factors.sort_unstable();
            add(&mut product, factors, x.wrapping_mul(*y));
        }
        Some(product)
    }
}

#[cfg(test)]
mod tests {
    use crate::terms::Operator::{Add, Eq, Mul, Shl, Sub};
    use crate::terms::Terms;

    #[test]
    fn only_identities_are_simplified() {
        let mut terms = Terms::default();
        let ([a, b], [one, two]) =
            ([0, 1].map(|position| terms.input(position, 255)), [1, 2].map(|n| terms.constant(n, 8)));
        let [sum, ab, aa, bb] =
            [(Add, a, b), (Mul, a, b), (Mul, a, a), (Mul, b, b)].map(|(how, x, y)| terms.binary(how, x, y));
        let [square, squares] = [(Mul, sum, sum), (Add, aa, bb)].map(|(how, x, y)| terms.binary(how, x, y));
        let [rest, twice, fourfold] = [(Sub, square, squares), (Shl, ab, one), (Shl, ab, two)]
            .map(|(how, x, y)| terms.binary(how, x, y));
        let odd = terms.binary(Add, twice, one);
        let verdicts = [twice, odd, fourfold, ab].map(|other| terms.binary(Eq, rest, other));
        assert_eq!(verdicts.map(|verdict| terms.value(verdict)), [Some(1), Some(0), None, None]);
    }
}
