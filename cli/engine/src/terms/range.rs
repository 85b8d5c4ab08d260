//! Bounds on a term that hold for every input. They decide most checks of an unoptimised build without a solver.

use super::{Node, Operator, Terms, Width, mask, signed};

/// Inclusive bounds on a term as an unsigned number.
#[derive(Clone, Copy, Debug)]
pub(super) struct Range {
    pub(super) low: u128,
    pub(super) high: u128,
}

impl Range {
    pub(super) fn exactly(value: u128) -> Self {
        Self { low: value, high: value }
    }

    pub(super) fn of(node: Node, width: Width, terms: &Terms) -> Self {
        let bounds = match node {
            Node::Constant(value) => Some((value, value)),
            Node::Input { max, .. } => Some((0, max)),
            Node::Binary(operator, a, b) => binary(operator, terms.range(a), terms.range(b), terms.width(a)),
            Node::Extract(a, from) => {
                let (low, high) = (terms.range(a).low >> from, terms.range(a).high >> from);
                (low & !mask(width) == high & !mask(width)).then_some((low & mask(width), high & mask(width)))
            }
            Node::Concat(high, low) => {
                let (upper, lower, by) = (terms.range(high), terms.range(low), terms.width(low));
                Some((upper.low << by | lower.low, upper.high << by | lower.high))
            }
            Node::SignExtend(a) => (terms.range(a).signed(terms.width(a)))
                .map(|(low, high)| (low as u128 & mask(width), high as u128 & mask(width))),
            Node::Select(_, a, b) => {
                let (a, b) = (terms.range(a), terms.range(b));
                Some((a.low.min(b.low), a.high.max(b.high)))
            }
        };
        let (low, high) = bounds.unwrap_or((0, mask(width)));
        Self { low, high }
    }

    /// The bounds as signed numbers, or `None` if the range has values of both signs.
    fn signed(self, width: Width) -> Option<(i128, i128)> {
        let (low, high) = (signed(self.low, width), signed(self.high, width));
        (low <= high).then_some((low, high))
    }
}

/// Sets every bit below the highest set bit.
fn fill_low_bits(bits: u128) -> u128 {
    u128::MAX.checked_shr(bits.leading_zeros()).unwrap_or(0)
}

fn binary(operator: Operator, a: Range, b: Range, width: Width) -> Option<(u128, u128)> {
    let apply = |x, y| operator.apply(x, y, width);
    let known =
        |is_true: bool, is_false: bool| (is_true || is_false).then_some((is_true.into(), is_true.into()));
    let product = a.high.checked_mul(b.high);
    match operator {
        // The result is only a range if both bounds wrap or neither does.
        Operator::Add => {
            let (low, high) = (apply(a.low, b.low), apply(a.high, b.high));
            ((low < a.low) == (high < a.high)).then_some((low, high))
        }
        Operator::Sub => {
            ((a.low < b.high) == (a.high < b.low)).then(|| (apply(a.low, b.high), apply(a.high, b.low)))
        }
        Operator::Mul => product.filter(|&high| high <= mask(width)).map(|high| (a.low * b.low, high)),
        Operator::UDiv => (b.low > 0).then(|| (a.low / b.high, a.high / b.low)),
        Operator::URem => Some((0, if b.low > 0 { a.high.min(b.high - 1) } else { a.high })),
        Operator::And => Some((0, a.high.min(b.high))),
        Operator::Or => Some((a.low.max(b.low), fill_low_bits(a.high | b.high))),
        Operator::Xor => {
            let varying = fill_low_bits((a.low ^ a.high) | (b.low ^ b.high));
            Some(((a.low ^ b.low) & !varying, (a.low ^ b.low) | varying))
        }
        Operator::Shl => (b.high < width.into() && a.high <= mask(width) >> b.high)
            .then(|| (a.low << b.low, a.high << b.high)),
        Operator::LShr => Some((apply(a.low, b.high), apply(a.high, b.low))),
        Operator::Eq => known(false, a.high < b.low || b.high < a.low),
        Operator::ULess => known(a.high < b.low, a.low >= b.high),
        Operator::SLess => {
            let (a, b) = (a.signed(width)?, b.signed(width)?);
            known(a.1 < b.0, a.0 >= b.1)
        }
        Operator::UMulOverflows => known(false, product? <= mask(width)),
        Operator::SMulOverflows => known(false, product? <= mask(width) >> 1),
        Operator::SDiv | Operator::SRem | Operator::AShr => None,
    }
}
