//! Passes on enums and recursive types.

use std::mem::discriminant;

use super::Shrinker;
use crate::draw::{Chooser, Hints};
use crate::support::sort_by_key;
use crate::value::{RecordType, Value};

/// How many small random values of each variant are tried.
const REDRAWS: u64 = 12;

fn ty(node: &Value) -> Option<RecordType> {
    if let Value::Record(record) = node { record.ty } else { None }
}

fn same_type(a: &Value, b: &Value) -> bool {
    discriminant(a) == discriminant(b) && ty(a).map(|f| f.type_name) == ty(b).map(|f| f.type_name)
}

/// A value of one variant, unless the type's conditions could not be met.
fn draw(ty: RecordType, variant: usize, mut chooser: Chooser) -> Option<Value> {
    let drawn = crate::support::catch(&mut || chooser.redraw(ty, variant));
    drawn.ok().filter(|_| chooser.rejected.is_none())
}

impl Shrinker<'_> {
    /// Visits each record, parents first, also those that a change brings in.
    fn each_record(&mut self, mut visit: impl FnMut(&mut Self, &[usize], &Value, RecordType)) {
        let (mut paths, mut version, mut next) = (Vec::new(), usize::MAX, 0);
        while !self.is_late() {
            if version != self.kept {
                (paths, version) = (self.best.paths(&|node| ty(node).is_some()), self.kept);
            }
            let Some((path, node)) =
                paths.get(next).and_then(|path| Some((path, self.best.at(path)?.clone())))
            else {
                return;
            };
            if let Some(ty) = ty(&node) {
                visit(self, path, &node, ty);
            }
            next += 1;
        }
    }

    /// Replaces a record by one of its own type from inside it.
    pub(super) fn lift_subtrees(&mut self) {
        self.each_record(|shrinker, path, node, _| {
            let inner = node.paths(&|inner| same_type(inner, node));
            let mut inner: Vec<&Value> = inner.iter().skip(1).filter_map(|path| node.at(path)).collect();
            sort_by_key(&mut inner, &|inner| inner.size());
            inner.into_iter().any(|inner| shrinker.replace(&[(path, inner.clone())]));
        });
    }

    /// Tries each other variant: with its simplest fields, and with as many of the present ones as fit.
    pub(super) fn lower_variants(&mut self) {
        self.each_record(|shrinker, path, node, ty| {
            (0..ty.variants).any(|variant| {
                let Some(simplest) = draw(ty, variant, Chooser::simplest()) else { return false };
                shrinker.replace(&[(path, simplest.clone())])
                    || [false, true]
                        .into_iter()
                        .any(|backwards| shrinker.replace(&[(path, refilled(&simplest, node, backwards))]))
            });
        });
    }

    /// Tries small values of each variant, for failures that the simplest fields do not keep.
    pub(super) fn redraw_variants(&mut self) {
        self.each_record(|shrinker, path, _, ty| {
            if ty.variants > 1 {
                let mut tries =
                    (0..ty.variants).flat_map(|variant| (1..=REDRAWS).map(move |seed| (variant, seed)));
                tries.any(|(variant, seed)| {
                    draw(ty, variant, Chooser::new(seed, 1, Hints::NONE))
                        .is_some_and(|drawn| shrinker.replace(&[(path, drawn)]))
                });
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
    let mut spare: Vec<&Value> = paths.iter().filter_map(|path| old.at(path)).collect();
    let mut filled = empty.clone();
    for field in filled.children_mut().into_iter().flatten() {
        if let Some(at) = spare.iter().position(|part| same_type(part, field)) {
            *field = spare.remove(at).clone();
        }
    }
    filled
}
