//! Terms are symbolic expressions that say how a value depends on the inputs. They are interned and shared by all
//! paths.

#[cfg(test)]
pub(crate) mod arbitrary;
mod operator;
mod polynomial;
mod range;
mod simplify;

use rustc_hash::{FxHashMap, FxHashSet};

pub use operator::{Operator, Width, mask, signed};
use range::Range;

/// An index into [`Terms`]. A term's index is greater than its operands' indices, and 0 is reserved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(u128),
    /// The input at `position` on the tape, which is at most `max`.
    Input {
        position: u32,
        max: u128,
    },
    Binary(Operator, Term, Term),
    /// The bits of a term from this bit index up.
    Extract(Term, Width),
    /// The high bits, and the low ones.
    Concat(Term, Term),
    SignExtend(Term),
    Select(Term, Term, Term),
}

impl Node {
    fn parts(self) -> impl Iterator<Item = Term> {
        let parts = match self {
            Self::Constant(_) | Self::Input { .. } => [None; 3],
            Self::Extract(a, _) | Self::SignExtend(a) => [Some(a), None, None],
            Self::Binary(_, a, b) | Self::Concat(a, b) => [Some(a), Some(b), None],
            Self::Select(a, b, c) => [Some(a), Some(b), Some(c)],
        };
        parts.into_iter().flatten()
    }
}

struct Entry {
    node: Node,
    width: Width,
    range: Range,
    /// A bit set of the inputs that the term depends on, indexed by tape position modulo 128.
    inputs: u128,
}

pub struct Terms {
    entries: Vec<Entry>,
    known: FxHashMap<(Node, Width), Term>,
}

impl Default for Terms {
    fn default() -> Self {
        let none = Entry { node: Node::Constant(0), width: 1, range: Range::exactly(0), inputs: 0 };
        Self { entries: vec![none], known: FxHashMap::default() }
    }
}

impl Terms {
    /// The approximate memory use of all terms.
    pub fn bytes(&self) -> usize {
        self.entries.capacity() * size_of::<Entry>()
            + self.known.capacity() * size_of::<((Node, Width), Term)>()
    }

    pub fn node(&self, term: Term) -> Node {
        self.entries[term.0 as usize].node
    }

    pub fn width(&self, term: Term) -> Width {
        self.entries[term.0 as usize].width
    }

    fn range(&self, term: Term) -> Range {
        self.entries[term.0 as usize].range
    }

    /// A bit set of the inputs that `term` depends on. Terms with disjoint sets share no input.
    pub fn inputs(&self, term: Term) -> u128 {
        self.entries[term.0 as usize].inputs
    }

    pub fn value(&self, term: Term) -> Option<u128> {
        if let Node::Constant(value) = self.node(term) { Some(value) } else { None }
    }

    pub fn constant(&mut self, value: u128, width: Width) -> Term {
        self.intern(Node::Constant(value & mask(width)), width)
    }

    /// Makes an input term that is just wide enough for `max`.
    pub fn input(&mut self, position: u32, max: u128) -> Term {
        self.intern(Node::Input { position, max }, (128 - max.leading_zeros()).max(1) as Width)
    }

    /// Interns `node` without simplifying it, except that a node with only one possible value becomes a constant.
    fn intern(&mut self, node: Node, width: Width) -> Term {
        if let Some(&term) = self.known.get(&(node, width)) {
            return term;
        }
        let range = Range::of(node, width, self);
        let term = if range.low == range.high && !matches!(node, Node::Constant(_)) {
            self.constant(range.low, width)
        } else {
            let own = if let Node::Input { position, .. } = node { 1 << (position % 128) } else { 0 };
            let inputs = node.parts().fold(own, |inputs, part| inputs | self.inputs(part));
            self.entries.push(Entry { node, width, range, inputs });
            Term(self.entries.len() as u32 - 1)
        };
        self.known.insert((node, width), term);
        term
    }

    /// The `roots` and all their subterms, with each term after its operands.
    pub fn subterms(&self, roots: &[Term]) -> Vec<Term> {
        let (mut seen, mut open) = (FxHashSet::default(), roots.to_vec());
        while let Some(term) = open.pop() {
            if seen.insert(term) {
                open.extend(self.node(term).parts());
            }
        }
        let mut all: Vec<Term> = seen.into_iter().collect();
        all.sort_unstable();
        all
    }

    /// The values of `roots` for the given inputs.
    #[cfg(test)]
    pub fn evaluate(&self, roots: &[Term], input: impl Fn(u32) -> u128) -> Vec<u128> {
        let mut values = FxHashMap::<Term, u128>::default();
        for term in self.subterms(roots) {
            let value = match self.node(term) {
                Node::Constant(value) => value,
                Node::Input { position, .. } => input(position),
                Node::Binary(operator, a, b) => operator.apply(values[&a], values[&b], self.width(a)),
                Node::Extract(a, from) => values[&a] >> from,
                Node::Concat(high, low) => values[&high] << self.width(low) | values[&low],
                Node::SignExtend(a) => signed(values[&a], self.width(a)) as u128,
                Node::Select(condition, a, b) => values[if values[&condition] == 1 { &a } else { &b }],
            };
            values.insert(term, value & mask(self.width(term)));
        }
        roots.iter().map(|root| values[root]).collect()
    }
}
