//! The calls that a case really made, and which of them an object or a call depends on.

use std::time::Duration;

use super::messages::MadeCall;
use super::program::{Statement, name_of, records};
use crate::value::Case;

pub(super) struct Footprint {
    /// Its values are filled in only when the case is recorded.
    pub(super) made: MadeCall,
    /// The position of its statement in the case.
    pub(super) position: usize,
    /// The objects that it may have changed, and those that are gone after it.
    pub(super) changed: Vec<usize>,
    pub(super) ended: Vec<usize>,
    pub(super) time: Duration,
    /// For a round trip: a hash of its text and its verdict.
    pub(super) checked: Option<u64>,
}

#[derive(Default)]
pub(super) struct Trail(pub(super) Vec<Footprint>);

impl Trail {
    /// The calls before `end` that made or changed these objects, or the objects that those calls took.
    fn history(&self, objects: &[usize], end: usize) -> Vec<usize> {
        let (mut needed, mut calls) = (objects.to_vec(), Vec::new());
        for (at, Footprint { made, changed, .. }) in self.0[..end].iter().enumerate().rev() {
            let made_one = made.products.iter().any(|(_, object)| needed.contains(object));
            if made_one || changed.iter().any(|object| needed.contains(object)) {
                needed.extend(&made.objects);
                calls.push(at);
            }
        }
        calls.reverse();
        calls
    }

    /// The call at this position, after those that it depends on.
    pub(super) fn leading_to(&self, call: usize) -> Vec<usize> {
        let mut calls = self.history(&self.0[call].made.objects, call);
        calls.push(call);
        calls
    }

    /// The calls that bring an object to the last state in which it was seen.
    pub(super) fn making(&self, object: usize) -> Vec<usize> {
        let end = self.0.iter().position(|footprint| footprint.ended.contains(&object));
        self.history(&[object], end.unwrap_or(self.0.len()))
    }

    /// The name that an object has in the program of these calls.
    pub(super) fn name(&self, calls: &[usize], object: usize) -> usize {
        let named = |(label, &at): (usize, &usize)| {
            let (product, _) = self.0[at].made.products.iter().find(|(_, made)| *made == object)?;
            Some(name_of(label, *product))
        };
        calls.iter().enumerate().find_map(named).expect("the calls include the one that made the object")
    }

    /// These calls of the case that left the trail, labelled by their positions.
    pub(super) fn program(&self, case: &Case, calls: &[usize]) -> Vec<Statement> {
        let statement = |(label, &at): (usize, &usize)| {
            let Footprint { made, position, .. } = &self.0[at];
            let objects = made.objects.iter().map(|&object| self.name(calls, object)).collect();
            Statement {
                call: made.call,
                label,
                objects,
                values: records(case)[*position].children().to_vec(),
            }
        };
        calls.iter().enumerate().map(statement).collect()
    }

    pub(super) fn whole_program(&self, case: &Case) -> Vec<Statement> {
        self.program(case, &(0..self.0.len()).collect::<Vec<_>>())
    }
}
