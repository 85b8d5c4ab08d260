//! Random terms for tests, each with its expected value.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::Operator::{self, *};
use super::{Term, Terms, Width, mask, signed};

const OPERATORS: [Operator; 18] = [
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    Eq,
    ULess,
    SLess,
    UMulOverflows,
    SMulOverflows,
];

pub struct Example {
    pub terms: Terms,
    pub inputs: Vec<u128>,
    pub made: Vec<(Term, u128)>,
}

fn number(rng: &mut Xoshiro256PlusPlus, width: Width) -> u128 {
    let (any, bit) = (rng.random::<u128>(), rng.random_range(0..width));
    [0, 1, u128::MAX, 1 << bit, (1 << bit) - 1, any, any & mask(bit + 1), any % 9][rng.random_range(0..8)]
        & mask(width)
}

impl Example {
    pub fn draw(seed: u64, widths: &[Width], size: usize) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut example = Self { terms: Terms::default(), inputs: Vec::new(), made: Vec::new() };
        for position in 0..3 {
            let width = widths[rng.random_range(0..widths.len())];
            let max = if rng.random() { mask(width) } else { number(&mut rng, width) };
            example.inputs.push(number(&mut rng, width).min(max));
            example.made.push((example.terms.input(position, max), example.inputs[position as usize]));
        }
        for _ in 0..size {
            let width = widths[rng.random_range(0..widths.len())];
            let [(a, x), (b, y)] = [(); 2].map(|()| example.operand(&mut rng, width));
            let made = match rng.random_range(0..8) {
                0 => {
                    let (condition, holds) = example.operand(&mut rng, 1);
                    (example.terms.select(condition, a, b), if holds == 1 { x } else { y })
                }
                1 if width <= 64 => (example.terms.concat(a, b), x << width | y),
                _ => {
                    let operator = OPERATORS[rng.random_range(0..OPERATORS.len())];
                    (example.terms.binary(operator, a, b), operator.apply(x, y, width))
                }
            };
            example.made.push(made);
        }
        example
    }

    /// A constant, or an earlier term that is truncated or extended to `width`.
    fn operand(&mut self, rng: &mut Xoshiro256PlusPlus, width: Width) -> (Term, u128) {
        let (term, value) = self.made[rng.random_range(0..self.made.len())];
        let own = self.terms.width(term);
        if rng.random_ratio(1, 3) {
            let value = number(rng, width);
            (self.terms.constant(value, width), value)
        } else if own > width {
            let from = if rng.random() { 0 } else { rng.random_range(0..=own - width) };
            (self.terms.extract(term, from, width), value >> from & mask(width))
        } else if rng.random() {
            (self.terms.zero_extend(term, width), value)
        } else {
            (self.terms.sign_extend(term, width), signed(value, own) as u128 & mask(width))
        }
    }
}
