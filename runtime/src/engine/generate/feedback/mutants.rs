//! Making a new source from kept ones and from literals.

use std::rc::Rc;

use super::Feedback;
use super::pools::{Kept, any_of};
use crate::engine::mutate::{Mutator, Repair, make_harmless};
use crate::engine::{Expectation, Limit, Literal};
use crate::support::catch;
use crate::value::{Outline, Value};

/// No mutant grows beyond this many nodes, or nests records deeper than this, unless its parent was as large.
pub(super) const MAX_NODES: usize = 600;
const MAX_DEPTH: usize = 18;
/// How many of the nearest numbers are each put into the arguments.
const SWEPT_NUMBERS: usize = 32;

/// The arguments of a new source, and the repair that they have had.
pub(super) struct Mutant {
    pub(super) arguments: Vec<Value>,
    pub(super) outline: Outline,
    pub(super) repair: Option<Repair>,
}

impl Feedback<'_> {
    /// A changed copy of `parent` that has not been tried.
    pub(super) fn mutant(&mut self, parent: &Kept) -> Option<Mutant> {
        let roll = self.chooser.next();
        let donor = match roll & 7 {
            0 => None,
            1 | 2 => any_of(&self.pools.donors.0, &mut self.chooser),
            _ => self.pools.parent(&mut self.chooser),
        };
        let (donor, outline) = (donor.as_ref().map_or(&parent.root, |donor| &donor.root), &parent.outline);
        let is_sequence = self.runner.is_sequence();
        self.changed(parent, true, &mut |mutator, root| {
            if is_sequence {
                return edit_calls(mutator, root);
            }
            // With no edit, only the other arguments vary.
            let least = usize::from(root.children().len() == 1 || outline.variants < 4);
            let mut edits =
                [least, least, 1, 1, 1, 1, 2, 2 + (roll >> 6 & 1) as usize][roll as usize >> 3 & 7];
            while edits > 0 {
                mutator.edit(root, outline, donor);
                edits -= 1;
            }
            Some(())
        })
    }

    /// Gives small arguments other values, often from inside the large ones: a key that is in the tree, or just beside one.
    fn vary_others(&mut self, root: &mut Value, outline: &Outline) {
        let mut mutator = Mutator { chooser: &mut self.chooser, literals: &self.literals };
        for (at, argument) in self.runner.spec.arguments.iter().enumerate() {
            let value = &root.children()[at];
            let is_small = value.is_scalar()
                || (outline.nodes > 8 && value.children().len() < 4 && value.count(&|_| true) < 4);
            match mutator.chooser.below(if is_small { 8 } else { 48 }) {
                0..5 if argument.limit != Limit::Redrawn && outline.numbers > 2 => {
                    mutator.copy_number(root, Some(at));
                }
                5 => root.parts_mut()[at] = Value::hole(),
                _ => {}
            }
        }
    }

    /// The next literal of the package in the next argument that can hold it. `None` may only mean that one could not.
    pub(super) fn swept(&mut self) -> Option<Mutant> {
        let count = self.runner.spec.arguments.len();
        let (nth, at) = (self.sweep.checked_div(count)?, self.sweep % count);
        self.sweep += 1;
        let (texts, numbers) = (&self.literals.texts, &self.literals.numbers);
        let literal = match nth.checked_sub(2 * SWEPT_NUMBERS) {
            None if nth % 2 == 1 => *numbers.get(nth / 2)?,
            None => *texts.get(nth / 2)?,
            Some(later) => *texts.get(SWEPT_NUMBERS + later)?,
        };
        let fits = |node: &Value| match literal {
            Literal::Text(_) => node.is_text_or_bytes(),
            Literal::Number(..) => matches!(node, Value::Int(_) | Value::Float(_)),
        };
        // The other arguments are best taken from a legal input.
        let legal = self.pools.parent(&mut self.chooser).filter(|_| self.chooser.one_in(2));
        let donors = &self.pools.donors.0;
        let (earlier, later) = donors.split_at(self.chooser.below(donors.len().max(1)));
        let mut bases = legal.iter().chain(later).chain(earlier).take(8);
        let base = Rc::clone(
            bases.find(|base| base.outline.nodes < 200 && base.root.children()[at].count(&fits) > 0)?,
        );
        (self.runner.spec.arguments[at].limit != Limit::Redrawn).then_some(())?;
        self.changed(&base, false, &mut |mutator, root| {
            mutator.put_literal(&mut root.parts_mut()[at], literal)
        })
    }

    /// Whether literals remain that have not been put into the arguments.
    pub(super) fn is_sweeping(&self) -> bool {
        let has_texts = self.pools.donors.0.iter().take(8).any(|donor| donor.outline.texts > 0);
        let texts = if has_texts { self.literals.texts.len().saturating_sub(SWEPT_NUMBERS) } else { 0 };
        self.sweep < (2 * SWEPT_NUMBERS + texts) * self.runner.spec.arguments.len()
    }

    /// With `is_free`, the result is repaired and its other arguments vary.
    fn changed(
        &mut self,
        parent: &Kept,
        is_free: bool,
        change: &mut dyn FnMut(&mut Mutator<'_>, &mut Value) -> Option<()>,
    ) -> Option<Mutant> {
        let mut root = parent.root.clone();
        self.chooser.restart(self.runner.stream, !self.attempts - (self.tries << 32), self.runner.hints);
        self.tries += 1;
        let mut mutator = Mutator { chooser: &mut self.chooser, literals: &self.literals };
        // To redraw a record runs the user's conversions and domains.
        catch(&mut || change(&mut mutator, &mut root)).ok()??;
        let repair = self.habits.at_once(parent.outline.variants > 0, &mut self.chooser).filter(|_| is_free);
        self.repair(root.parts_mut(), repair);
        if is_free && root.children().len() > 1 {
            self.vary_others(&mut root, &parent.outline);
        }
        let Value::Tuple(mut arguments) = root else { return None };
        let mut is_after_change = false;
        for (at, argument) in self.runner.spec.arguments.iter().enumerate() {
            // A domain may read the arguments before it.
            if argument.limit != Limit::None && self.chooser.one_in(if is_after_change { 2 } else { 4 }) {
                arguments[at] = Value::hole();
            } else if argument.limit == Limit::Redrawn {
                arguments[at].clone_from(&parent.root.children()[at]);
            }
            is_after_change = true;
        }
        self.admitted(arguments, &parent.outline, repair)
    }

    /// The source, unless it is too large, could do harm, or has been tried.
    pub(super) fn admitted(
        &mut self,
        mut arguments: Vec<Value>,
        parent: &Outline,
        repair: Option<Repair>,
    ) -> Option<Mutant> {
        if let (Expectation::Sequences { steps }, [Value::List(_, calls)]) =
            (self.runner.claim.expectation, &mut arguments[..])
        {
            calls.truncate(steps - 1);
            calls.push(Value::hole());
        }
        let outline = Outline::of(&arguments);
        let is_small =
            outline.nodes <= MAX_NODES.max(parent.nodes + 64) && outline.depth <= MAX_DEPTH.max(parent.depth);
        let is_open = self.runner.is_sequence() || arguments.iter().any(Value::is_hole);
        if !is_small || !(is_open || self.tried.add(outline.hash)) {
            return None;
        }
        let mut changeable = arguments
            .iter_mut()
            .zip(self.runner.spec.arguments)
            .filter(|pair| pair.1.limit != Limit::Redrawn);
        (outline.texts == 0 || changeable.all(|(value, _)| make_harmless(value))).then_some(Mutant {
            arguments,
            outline,
            repair,
        })
    }

    fn repair(&mut self, arguments: &mut [Value], repair: Option<Repair>) {
        let Some(repair) = repair else { return };
        let gap = [1, 2, 2][self.chooser.below(3)];
        for (value, argument) in arguments.iter_mut().zip(self.runner.spec.arguments) {
            if argument.limit != Limit::Redrawn {
                repair.apply(std::slice::from_mut(value), gap);
            }
        }
    }

    /// An input that was not legal, after a repair that may make it so.
    pub(super) fn repaired(
        &mut self,
        mut arguments: Vec<Value>,
        outline: &Outline,
        repair: Repair,
    ) -> Option<Mutant> {
        self.tried.add(outline.hash);
        self.repair(&mut arguments, Some(repair));
        self.admitted(arguments, outline, Some(repair))
    }
}

/// Keeps all of a sequence or its beginning, and may change what one call took. More calls are drawn after them.
fn edit_calls(mutator: &mut Mutator<'_>, root: &mut Value) -> Option<()> {
    let calls = root.at_mut(&[0])?.children_mut().filter(|calls| !calls.is_empty())?;
    if mutator.chooser.one_in(2) {
        calls.truncate(1 + mutator.chooser.below(calls.len()));
    }
    if mutator.chooser.one_in(2) {
        let at = mutator.chooser.position(calls.len());
        let (outline, donor) = (Outline::of(&calls[at..=at]), calls[at].clone());
        mutator.edit(&mut calls[at], &Outline { depth: outline.depth - 1, ..outline }, &donor);
    }
    Some(())
}
