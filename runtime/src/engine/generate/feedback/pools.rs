//! The inputs that are kept to be mutated.

use std::cell::Cell;
use std::rc::Rc;

use crate::draw::Chooser;
use crate::engine::{Cover, Miss};
use crate::value::{Outline, Value};

/// An input with more nodes than this is picked less often, in proportion to what it costs.
const CHEAP_NODES: usize = 120;

pub(super) const MAX_LITERALS: usize = 24;

pub(super) struct Kept {
    /// The arguments, as a tuple.
    pub(super) root: Value,
    pub(super) outline: Outline,
    /// The nodes of all the copies that have been made of it.
    spent: Cell<usize>,
}

impl Kept {
    pub(super) fn new(arguments: Vec<Value>, outline: Outline) -> Rc<Self> {
        Rc::new(Self { root: Value::Tuple(arguments), outline, spent: Cell::new(0) })
    }
}

/// At most `LIMIT` inputs. Once it is full, a new one takes the place of any other.
#[derive(Default)]
pub(super) struct Shelf<const LIMIT: usize>(pub(super) Vec<Rc<Kept>>);

impl<const LIMIT: usize> Shelf<LIMIT> {
    pub(super) fn add(&mut self, kept: &Rc<Kept>, chooser: &mut Chooser) {
        if self.0.len() < LIMIT {
            self.0.push(Rc::clone(kept));
        } else {
            self.0[chooser.below(LIMIT)] = Rc::clone(kept);
        }
    }
}

/// One of the inputs, unless there are none or it is a costly one whose turn it is not.
pub(super) fn any_of(inputs: &[Rc<Kept>], chooser: &mut Chooser) -> Option<Rc<Kept>> {
    let roll = chooser.next() as usize;
    let (a, b) = (inputs.get(roll.checked_rem(inputs.len())?)?, &inputs[(roll >> 24) % inputs.len()]);
    // Each input gets about the same time, so a new one is soon tried, and a small one more often than a large one.
    let effort = |kept: &Kept| kept.spent.get() + 4 * kept.outline.nodes;
    let kept = if effort(b) < effort(a) { b } else { a };
    kept.spent.set(kept.spent.get() + kept.outline.nodes + CHEAP_NODES / 2);
    (chooser.below(kept.outline.nodes.max(1)) < CHEAP_NODES).then(|| Rc::clone(kept))
}

#[derive(Default)]
pub(super) struct Pools {
    /// From examples, regressions and the corpus.
    pub(super) seeds: Shelf<384>,
    /// The literals that the function took.
    pub(super) literals: Shelf<MAX_LITERALS>,
    /// Legal inputs that had a new shape, a new chain, or a new kind of output.
    pub(super) shapes: Shelf<400>,
    pub(super) chains: Shelf<400>,
    pub(super) outputs: Shelf<200>,
    /// Inputs that gave a new kind of error. They may be most of the way to a legal one.
    pub(super) errors: Shelf<64>,
    /// Recent random inputs, legal or not. Mutations copy new material from them.
    pub(super) donors: Shelf<32>,
}

impl Pools {
    /// A legal input, or now and then one that gave an error. Each pool is as likely as the others, however small it is.
    pub(super) fn parent(&self, chooser: &mut Chooser) -> Option<Rc<Kept>> {
        let (seeds, literals, outputs) = (&self.seeds.0, &self.literals.0, &self.outputs.0);
        let (shapes, chains) = (&self.shapes.0, &self.chains.0);
        let pools = [
            seeds,
            seeds,
            seeds,
            seeds,
            literals,
            literals,
            literals,
            literals,
            shapes,
            shapes,
            chains,
            chains,
            outputs,
            outputs,
            &self.errors.0,
        ];
        let mut tries = 0;
        while tries < 8 {
            if let found @ Some(_) = any_of(pools[chooser.below(pools.len())], chooser) {
                return found;
            }
            tries += 1;
        }
        None
    }
}

/// The way to one `cover`.
pub(super) struct Approach {
    share: f64,
    count: u64,
    nearest: Miss,
    /// The inputs that met it or, while there are none, those that came nearest.
    pub(super) inputs: Shelf<48>,
}

impl Approach {
    pub(super) fn new(cover: &Cover) -> Self {
        Self { share: cover.share, count: 0, nearest: Miss::FAR, inputs: Shelf::default() }
    }

    /// Whether it needs more of these cases. It aims a little too high, so that the share holds wherever the test stops.
    pub(super) fn lags(&self, cases: u64) -> bool {
        self.count as f64 <= (self.share * 1.25).min(self.share.midpoint(1.0)) * cases as f64
    }

    /// Counts a case, and returns whether its input is worth keeping.
    pub(super) fn count(&mut self, miss: Miss, can_keep: bool) -> bool {
        self.count += u64::from(miss.is_met());
        if can_keep && miss < self.nearest {
            (self.nearest, self.inputs) = (miss, Shelf::default());
        }
        can_keep && miss <= self.nearest
    }
}
