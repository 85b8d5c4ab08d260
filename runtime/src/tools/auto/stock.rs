//! Programs that are known to make an object. A new case begins with those, as a random call seldom gives what it might.

use std::rc::Rc;

use super::messages::{Hold, Mission};
use super::program::Statement;
use super::trail::Trail;
use crate::draw::Chooser;
use crate::value::Case;

/// How many programs are kept for each kind of object, and how many are too few.
const MAX_PROGRAMS: usize = 128;
const FEW_PROGRAMS: usize = 12;
const MAX_LENGTH: usize = 12;

/// A program whose labels are its positions, and the object that it leaves.
pub(super) struct Making {
    pub(super) program: Vec<Statement>,
    pub(super) name: usize,
    hold: Hold,
    is_trusting: bool,
}

pub(super) struct Stock(Vec<Vec<Rc<Making>>>);

impl Stock {
    pub(super) fn new(kinds: usize) -> Self {
        Self(vec![Vec::new(); kinds])
    }

    /// Keeps how the case made its objects: all if it `is_new`, and otherwise those of rare kinds, and a few more.
    pub(super) fn learn(
        &mut self,
        mission: &Mission,
        case: &Case,
        trail: &Trail,
        is_new: bool,
        chooser: &mut Chooser,
    ) {
        for made in trail.0.iter().map(|footprint| &footprint.made) {
            for &(product, object) in &made.products {
                let product = mission.calls[made.call].products[product];
                let known = &mut self.0[product.kind];
                let is_rare = known.len() < FEW_PROGRAMS
                    || (product.hold != Hold::Shared && !known.iter().any(|old| old.hold == product.hold));
                if !(is_new || is_rare || chooser.one_in(256)) {
                    continue;
                }
                let calls = trail.making(object);
                let is_trusting = calls.iter().any(|&at| mission.calls[trail.0[at].made.call].is_trusting);
                if !is_rare && (calls.len() > MAX_LENGTH || (is_trusting && !chooser.one_in(8))) {
                    continue;
                }
                let (program, name) = (trail.program(case, &calls), trail.name(&calls, object));
                known.push(Rc::new(Making { program, name, hold: product.hold, is_trusting }));
                if known.len() > MAX_PROGRAMS {
                    known.swap_remove(chooser.below(MAX_PROGRAMS));
                }
            }
        }
    }

    /// The better of a few programs: short ones run faster, and a failure on a valid object counts for more.
    pub(super) fn choose(&self, kind: usize, hold: Hold, chooser: &mut Chooser) -> Option<Rc<Making>> {
        let (known, tries) = (&self.0[kind], 1 + chooser.below(3));
        let any = |_| {
            let (before, after) = known.split_at(chooser.below(known.len().max(1)));
            after.iter().chain(before).find(|making| making.hold.allows(hold))
        };
        (0..tries).filter_map(any).min_by_key(|making| (making.is_trusting, making.program.len())).cloned()
    }
}
