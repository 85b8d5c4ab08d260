//! Passes on enums and recursive types.

use std::iter::once;
use std::mem::discriminant;

use super::Shrinker;
use super::scalars::is_in_bounds;
use crate::draw::{Chooser, Hints};
use crate::support::{CollectVec, catch, sort_by_key};
use crate::value::{RecordType, Value};

/// How many small random values of each variant are tried.
const REDRAWS: u64 = 12;

fn same_type(a: &Value, b: &Value) -> bool {
    let name = |node: &Value| node.record_type().map(|ty| ty.type_name);
    discriminant(a) == discriminant(b) && name(a) == name(b)
}

/// A value of one variant, unless the type's conditions could not be met.
fn draw(ty: RecordType, variant: usize, mut chooser: Chooser) -> Option<Value> {
    catch(&mut || chooser.redraw(ty, variant)).ok().filter(|_| chooser.rejected.is_none())
}

impl Shrinker<'_> {
    /// Visits each record, parents first, including records that a change brings in.
    fn each_record(&mut self, mut visit: impl FnMut(&mut Self, &[usize], &Value, RecordType)) {
        let (mut paths, mut kept, mut next) = (Vec::new(), usize::MAX, 0);
        while !self.is_late() {
            if kept != self.kept {
                (paths, kept) = (self.best.paths(&|node| node.record_type().is_some()), self.kept);
            }
            let Some(node) = paths.get(next).and_then(|path| self.best.at(path)).cloned() else { return };
            if let Some(&ty) = node.record_type() {
                visit(self, &paths[next], &node, ty);
            }
            next += 1;
        }
    }

    /// Replaces a record by one of its own type from inside it.
    pub(super) fn lift_subtrees(&mut self) {
        self.each_record(|shrinker, path, node, _| {
            let inner = node.paths(&|inner| same_type(inner, node));
            let mut inner: Vec<&Value> = inner.iter().skip(1).filter_map(|path| node.at(path)).collect_vec();
            sort_by_key(&mut inner, &|inner| inner.size());
            inner.into_iter().any(|inner| shrinker.replace(&[(path, inner.clone())]));
        });
    }

    /// Tries each other variant: with its simplest fields, and with as many of the present ones as fit.
    pub(super) fn lower_variants(&mut self) {
        self.each_record(|shrinker, path, node, ty| {
            (0..ty.variants).any(|variant| {
                let Some(simplest) = draw(ty, variant, Chooser::simplest()) else { return false };
                let filled = [false, true].into_iter().map(|backwards| refilled(&simplest, node, backwards));
                once(simplest.clone()).chain(filled).any(|value| shrinker.replace(&[(path, value)]))
            });
        });
    }

    /// Tries small values of each variant, for failures that vanish with the simplest fields.
    pub(super) fn redraw_variants(&mut self) {
        self.each_record(|shrinker, path, _, ty| {
            if ty.variants > 1 {
                let redraw = |variant, seed| draw(ty, variant, Chooser::new(seed, 1, Hints::NONE));
                let redraws = |variant| (1..=REDRAWS).filter_map(move |seed| redraw(variant, seed));
                (0..ty.variants).flat_map(redraws).any(|drawn| shrinker.replace(&[(path, drawn)]));
            }
        });
    }
}

/// `empty`, with its fields taken from within `old` where their types match.
fn refilled(empty: &Value, old: &Value, backwards: bool) -> Value {
    let mut paths = old.paths(&|_| true).split_off(1);
    if backwards {
        paths.reverse();
    }
    sort_by_key(&mut paths, &Vec::len);
    let mut spare: Vec<&Value> = paths.iter().filter_map(|path| old.at(path)).collect_vec();
    let mut filled = empty.clone();
    for field in filled.children_mut().into_iter().flatten() {
        if let Some(at) = spare.iter().position(|part| same_type(part, field) && is_in_bounds(part, field)) {
            *field = spare.remove(at).clone();
        }
    }
    filled
}
