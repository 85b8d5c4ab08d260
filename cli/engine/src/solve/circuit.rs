//! Gates and arithmetic on the literals of a SAT solver. A `Word` lists its bits from least to most significant.

use batsat::{BasicSolver, Lit, SolverInterface};
use rustc_hash::FxHashMap;

pub(super) type Word = Vec<Lit>;

#[derive(PartialEq, Eq, Hash)]
enum Gate {
    And(Lit, Lit),
    Xor(Lit, Lit),
    Select(Lit, Lit, Lit),
    Majority([Lit; 3]),
}

pub(super) struct Circuit {
    pub(super) solver: BasicSolver,
    /// A literal that is always true.
    pub(super) one: Lit,
    gates: FxHashMap<Gate, Lit>,
    clause: Vec<Lit>,
}

impl Circuit {
    pub(super) fn new() -> Self {
        let mut solver = BasicSolver::default();
        let one = Lit::new(solver.new_var_default(), true);
        let mut circuit = Self { solver, one, gates: FxHashMap::default(), clause: Vec::new() };
        circuit.require(&[one]);
        circuit
    }

    pub(super) fn size(&self) -> usize {
        self.gates.len()
    }

    pub(super) fn fresh(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    /// Adds a clause: at least one of `literals` must be true.
    pub(super) fn require(&mut self, literals: &[Lit]) {
        self.clause.clear();
        self.clause.extend(literals);
        self.solver.add_clause_reuse(&mut self.clause);
    }

    pub(super) fn constant(&self, value: u128, width: usize) -> Word {
        (0..width).map(|bit| self.one ^ (value >> bit & 1 == 0)).collect()
    }

    /// Returns the output of `gate`. If the gate is new, `define` adds its clauses.
    fn gate(&mut self, gate: Gate, define: impl FnOnce(&mut Self, Lit)) -> Lit {
        if let Some(&known) = self.gates.get(&gate) {
            return known;
        }
        let out = self.fresh();
        define(self, out);
        self.gates.insert(gate, out);
        out
    }

    pub(super) fn and(&mut self, a: Lit, b: Lit) -> Lit {
        // `self.one` is the first variable, so it sorts first.
        match (a.min(b), a.max(b)) {
            (a, b) if a == self.one || a == b => b,
            (a, b) if a == !self.one || a == !b => !self.one,
            (a, b) => self.gate(Gate::And(a, b), |circuit, out| {
                circuit.require(&[!out, a]);
                circuit.require(&[!out, b]);
                circuit.require(&[out, !a, !b]);
            }),
        }
    }

    pub(super) fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    pub(super) fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let is_flipped = a.sign() != b.sign();
        let [a, b] = [a.min(b), a.max(b)].map(|literal| Lit::new(literal.var(), true));
        let out = match a {
            _ if a == b => !self.one,
            _ if a == self.one => !b,
            _ => self.gate(Gate::Xor(a, b), |circuit, out| {
                for clause in [[!out, a, b], [!out, !a, !b], [out, !a, b], [out, a, !b]] {
                    circuit.require(&clause);
                }
            }),
        };
        out ^ is_flipped
    }

    fn select_bit(&mut self, condition: Lit, a: Lit, b: Lit) -> Lit {
        match condition {
            _ if a == b || condition == self.one => a,
            _ if !condition.sign() => self.select_bit(!condition, b, a),
            _ if a == self.one => self.or(condition, b),
            _ if a == !self.one => self.and(!condition, b),
            _ if b == self.one => self.or(!condition, a),
            _ if b == !self.one => self.and(condition, a),
            c => self.gate(Gate::Select(c, a, b), |circuit, out| {
                for flip in [false, true] {
                    let [a, b, out] = [a, b, out].map(|literal| literal ^ flip);
                    for clause in [[!c, !a, out], [c, !b, out], [!a, !b, out]] {
                        circuit.require(&clause);
                    }
                }
            }),
        }
    }

    fn majority(&mut self, mut inputs: [Lit; 3]) -> Lit {
        inputs.sort_unstable();
        match inputs {
            [a, b, c] if a == self.one => self.or(b, c),
            [a, b, c] if a == !self.one => self.and(b, c),
            [a, b, c] if a == b || b == !c => a,
            [a, b, c] if b == c || a == !b => c,
            _ => self.gate(Gate::Majority(inputs), |circuit, out| {
                for flip in [false, true] {
                    let [a, b, c] = inputs.map(|literal| literal ^ !flip);
                    for clause in [[a, b, out ^ flip], [a, c, out ^ flip], [b, c, out ^ flip]] {
                        circuit.require(&clause);
                    }
                }
            }),
        }
    }

    pub(super) fn bitwise(&mut self, a: &[Lit], b: &[Lit], gate: fn(&mut Self, Lit, Lit) -> Lit) -> Word {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    pub(super) fn any(&mut self, bits: &[Lit]) -> Lit {
        bits.iter().fold(!self.one, |any, &bit| self.or(any, bit))
    }

    pub(super) fn select(&mut self, condition: Lit, a: &[Lit], b: &[Lit]) -> Word {
        a.iter().zip(b).map(|(&a, &b)| self.select_bit(condition, a, b)).collect()
    }

    pub(super) fn differ(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        let differences = self.bitwise(a, b, Self::xor);
        self.any(&differences)
    }

    pub(super) fn less(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        a.iter().zip(b).fold(!self.one, |less, (&a, &b)| self.majority([!a, b, less]))
    }

    pub(super) fn add(&mut self, a: &[Lit], b: &[Lit], mut carry: Lit) -> Word {
        let bit = |(&a, &b)| {
            let half = self.xor(a, b);
            let sum = self.xor(half, carry);
            carry = self.majority([a, b, carry]);
            sum
        };
        a.iter().zip(b).map(bit).collect()
    }

    pub(super) fn subtract(&mut self, a: &[Lit], b: &[Lit]) -> Word {
        self.add(a, &b.iter().map(|&bit| !bit).collect::<Word>(), self.one)
    }

    pub(super) fn negate_if(&mut self, condition: Lit, a: &[Lit]) -> Word {
        let flipped: Word = a.iter().map(|&bit| self.xor(bit, condition)).collect();
        self.add(&flipped, &vec![!self.one; a.len()], condition)
    }

    pub(super) fn multiply(&mut self, a: &[Lit], b: &[Lit]) -> Word {
        let mut product = vec![!self.one; a.len()];
        for (shift, &bit) in b.iter().enumerate() {
            let row: Word = a[..a.len() - shift].iter().map(|&a| self.and(a, bit)).collect();
            let sum = self.add(&product[shift..], &row, !self.one);
            product[shift..].copy_from_slice(&sum);
        }
        product
    }

    /// The quotient and the remainder, by long division.
    pub(super) fn divide(&mut self, a: &[Lit], b: &[Lit]) -> (Word, Word) {
        // The remainder is less than the divisor, so it needs no more bits than the divisor has.
        let needed = b.iter().rposition(|&bit| bit != !self.one).map_or(0, |top| top + 1);
        let longest = if b.contains(&self.one) { needed } else { a.len() };
        let (mut quotient, mut rest) = (Word::new(), Word::new());
        for &bit in a.iter().rev() {
            rest.insert(0, bit);
            let (low, high) = b.split_at(rest.len());
            let (is_less, is_short) = (self.less(&rest, low), self.any(high));
            let fits = !self.or(is_less, is_short);
            let difference = self.subtract(&rest, low);
            rest = self.select(fits, &difference, &rest);
            rest.truncate(longest);
            quotient.insert(0, fits);
        }
        rest.resize(a.len(), !self.one);
        (quotient, rest)
    }

    /// Shifts right, filling the high bits with `fill`.
    pub(super) fn shift_right(&mut self, a: &[Lit], by: &[Lit], fill: Lit) -> Word {
        by.iter().enumerate().fold(a.to_vec(), |word, (stage, &bit)| {
            let step = 1 << stage.min(8);
            let shifted: Word = (0..a.len()).map(|at| word.get(at + step).copied().unwrap_or(fill)).collect();
            self.select(bit, &shifted, &word)
        })
    }
}
