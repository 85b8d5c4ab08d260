//! The embedded solver, which bit-blasts terms into circuits for a SAT solver.

use std::time::Instant;

use batsat::{Lit, SolverInterface, lbool};
use rustc_hash::FxHashMap;

use super::Answer;
use super::circuit::{Circuit, Word};
use crate::terms::{Node, Operator, Term, Terms};

/// About how much memory a gate takes, with its clauses.
const GATE_BYTES: usize = 400;
/// Once a solution exists, inputs of these bit widths are tried in turn. Small inputs give short paths and readable
/// tests.
const SMALL_WIDTHS: [usize; 2] = [3, 8];
/// The budget for each attempt at a small solution, counted in calls of the SAT solver's stop callback.
const SMALL_SOLUTION_BUDGET: u32 = 3000;

pub(super) fn solve(terms: &Terms, conditions: &[Term], deadline: Instant, memory: usize) -> Answer {
    let (mut circuit, mut words) = (Circuit::new(), FxHashMap::<Term, Word>::default());
    let mut inputs = Vec::new();
    for term in terms.subterms(conditions) {
        if circuit.size() > memory / GATE_BYTES || Instant::now() > deadline {
            return Answer::Unknown;
        }
        let word = circuit.term(terms.node(term), terms.width(term).into(), &words);
        if let Node::Input { position, .. } = terms.node(term) {
            inputs.push((position, word.clone()));
        }
        words.insert(term, word);
    }
    let assumed: Vec<Lit> = conditions.iter().map(|condition| words[condition][0]).collect();
    circuit.solver.cb_mut().set_stop(move || Instant::now() > deadline);
    let result = circuit.solver.solve_limited(&assumed);
    if result == lbool::FALSE {
        let is_needed = |literal: Lit| circuit.solver.unsat_core_contains_var(literal.var());
        let core = conditions.iter().zip(assumed).filter(|(_, literal)| is_needed(*literal));
        return Answer::Impossible(core.map(|(condition, _)| *condition).collect());
    }
    if result != lbool::TRUE {
        return Answer::Unknown;
    }
    let any = circuit.solution(&inputs);
    Answer::Inputs(
        SMALL_WIDTHS.iter().find_map(|&bits| circuit.small_solution(&inputs, &assumed, bits)).unwrap_or(any),
    )
}

impl Circuit {
    fn solution(&self, inputs: &[(u32, Word)]) -> Vec<(u32, u128)> {
        let push = |value: u128, &bit| value << 1 | u128::from(self.solver.value_lit(bit) == lbool::TRUE);
        inputs.iter().map(|(position, word)| (*position, word.iter().rev().fold(0, push))).collect()
    }

    /// Looks for a solution in which as many inputs as possible are positive or negative numbers of at most `bits`
    /// bits.
    fn small_solution(
        &mut self,
        inputs: &[(u32, Word)],
        assumed: &[Lit],
        bits: usize,
    ) -> Option<Vec<(u32, u128)>> {
        let mut preferences = Vec::new();
        for (_, word) in inputs.iter().filter(|(_, word)| word.len() > bits + 1) {
            preferences.extend([!self.any(&word[bits..]), !self.differ(&word[bits..], &word[bits + 1..])]);
        }
        let asked = std::cell::Cell::new(0);
        self.solver.cb_mut().set_stop(move || asked.replace(asked.get() + 1) > SMALL_SOLUTION_BUDGET);
        while !preferences.is_empty() {
            let result = self.solver.solve_limited(&[assumed, &preferences].concat());
            if result != lbool::FALSE {
                return (result == lbool::TRUE).then(|| self.solution(inputs));
            }
            // Drop the first preference that conflicts. For each input, "non-negative" comes before "small".
            let at = preferences
                .iter()
                .position(|preference| self.solver.unsat_core_contains_var(preference.var()))?;
            preferences.remove(at);
        }
        None
    }

    fn term(&mut self, node: Node, width: usize, words: &FxHashMap<Term, Word>) -> Word {
        match node {
            Node::Constant(value) => self.constant(value, width),
            Node::Input { max, .. } => {
                let word: Word = (0..width).map(|_| self.fresh()).collect();
                let is_beyond = self.less(&self.constant(max, width), &word);
                self.require(&[!is_beyond]);
                word
            }
            Node::Binary(operator, a, b) => self.binary(operator, &words[&a], &words[&b]),
            Node::Extract(a, from) => words[&a][from.into()..][..width].to_vec(),
            Node::Concat(high, low) => [&words[&low][..], &words[&high]].concat(),
            Node::SignExtend(a) => extended(&words[&a], width, sign(&words[&a])),
            Node::Select(condition, a, b) => self.select(words[&condition][0], &words[&a], &words[&b]),
        }
    }

    fn binary(&mut self, operator: Operator, a: &[Lit], b: &[Lit]) -> Word {
        let (zero, width) = (!self.one, a.len());
        let reversed = |word: &[Lit]| word.iter().rev().copied().collect::<Word>();
        match operator {
            Operator::Add => self.add(a, b, zero),
            Operator::Sub => self.subtract(a, b),
            Operator::Mul => self.multiply(a, b),
            Operator::UDiv => self.divide(a, b).0,
            Operator::URem => self.divide(a, b).1,
            Operator::SDiv | Operator::SRem => {
                let [x, y] = [a, b].map(|word| self.negate_if(sign(word), word));
                let ((quotient, rest), signs_differ) = (self.divide(&x, &y), self.xor(sign(a), sign(b)));
                match operator {
                    Operator::SDiv => self.negate_if(signs_differ, &quotient),
                    _ => self.negate_if(sign(a), &rest),
                }
            }
            Operator::And => self.bitwise(a, b, Self::and),
            Operator::Or => self.bitwise(a, b, Self::or),
            Operator::Xor => self.bitwise(a, b, Self::xor),
            Operator::Shl => reversed(&self.shift_right(&reversed(a), b, zero)),
            Operator::LShr => self.shift_right(a, b, zero),
            Operator::AShr => self.shift_right(a, b, sign(a)),
            Operator::Eq => vec![!self.differ(a, b)],
            Operator::ULess => vec![self.less(a, b)],
            Operator::SLess => {
                let [a, b] = [a, b].map(|word| [&word[..width - 1], &[!sign(word)]].concat());
                vec![self.less(&a, &b)]
            }
            Operator::UMulOverflows => {
                let product = self.multiply(&extended(a, width + 1, zero), &extended(b, width + 1, zero));
                let is_long = self.have_high_bits(a, b);
                vec![self.or(is_long, product[width])]
            }
            Operator::SMulOverflows => {
                let product =
                    self.multiply(&extended(a, width + 1, sign(a)), &extended(b, width + 1, sign(b)));
                let [x, y] = [a, b].map(|word| self.bitwise(word, &vec![sign(word); width - 1], Self::xor));
                let (is_long, has_wrong_sign) =
                    (self.have_high_bits(&x, &y), self.xor(product[width], product[width - 1]));
                vec![self.or(is_long, has_wrong_sign)]
            }
        }
    }

    /// Whether a set bit of `a` times a set bit of `b` already overflows. If not, the whole product needs at most one
    /// extra bit.
    fn have_high_bits(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        let (mut is_above, mut found) = (!self.one, !self.one);
        for (&low, &high) in a.iter().skip(1).zip(b.iter().rev()) {
            is_above = self.or(is_above, high);
            let both = self.and(low, is_above);
            found = self.or(found, both);
        }
        found
    }
}

fn sign(word: &[Lit]) -> Lit {
    word[word.len() - 1]
}

fn extended(word: &[Lit], width: usize, fill: Lit) -> Word {
    word.iter().copied().chain(std::iter::repeat(fill)).take(width).collect()
}
