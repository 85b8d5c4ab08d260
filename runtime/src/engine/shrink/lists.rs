//! Passes that delete, merge and reorder elements.

use std::mem::discriminant;
use std::ops::Range;

use super::scalars::is_in_bounds;
use super::{Path, Shrinker};
use crate::support::{CollectVec, sort_by};
use crate::value::{Value, WideInt};

/// The most items of which every pair is tried. Other passes must shrink a larger case first.
pub(super) const MAX_PAIRED: usize = 24;

/// A list that stays longer than this is likely to need its length. It gets few tries at each length of run, and no pass that
/// goes element by element, so that there is time to simplify its values.
const LONG: usize = 400;
const MAX_MISSES: usize = 8;

fn delete(root: &mut Value, path: &[usize], range: Range<usize>) -> Option<()> {
    let items = root.at_mut(path).filter(|list| list.is_resizable())?.children_mut()?;
    (range.end <= items.len()).then(|| drop(items.drain(range)))
}

/// Whether the node is an integer above `low` and at most `high`.
fn is_between(node: &Value, low: u128, high: u128) -> bool {
    matches!(node, Value::Int(n) if WideInt::unsigned(low) < n.value && n.value <= WideInt::unsigned(high))
}

impl Shrinker<'_> {
    pub(super) fn length(&self, path: &[usize]) -> usize {
        self.best.at(path).map_or(0, |node| node.children().len())
    }

    fn length_if_short(&self, path: &[usize]) -> usize {
        Some(self.length(path)).filter(|&length| length <= LONG).unwrap_or(0)
    }

    /// Tries the best case with an edit of the list at `path`.
    fn edit_list(&mut self, path: &[usize], edit: &dyn Fn(&mut Vec<Value>) -> Option<()>) {
        self.attempt(&mut |root| edit(root.at_mut(path)?.children_mut()?));
    }

    /// Deletes runs of elements, long ones first.
    pub(super) fn delete_elements(&mut self) {
        let mut next = 0;
        while let Some(path) = self.best.paths(&Value::is_resizable).into_iter().nth(next) {
            next += 1;
            let mut run = self.length(&path);
            while run > 0 && !self.is_late() {
                let (mut end, mut misses) = (self.length(&path), 0);
                while end >= run && (misses < MAX_MISSES || self.length(&path) <= LONG) && !self.is_late() {
                    let deleted = self.delete_run(&path, end - run..end);
                    misses = if deleted { 0 } else { misses + 1 };
                    // Short runs are tried at every offset, as pairs often must go together.
                    end = self.length(&path).min(end - if deleted || run > 3 { run } else { 1 });
                }
                run = if run > 4 { run / 2 } else { run - 1 };
            }
        }
    }

    /// Deletes from one list, or else also from lists of the same length: parallel arrays, rows, a permutation.
    fn delete_run(&mut self, path: &Path, range: Range<usize>) -> bool {
        let length = self.length(path);
        let mut alike = self.best.paths(&|node| node.is_resizable() && node.children().len() == length);
        // Deepest and last first, so that no deletion moves another's path.
        alike.reverse();
        let apart = |other: &&Path| *other == path || !(other.starts_with(path) || path.starts_with(other));
        let unrelated: Vec<&Path> = alike.iter().filter(apart).collect_vec();
        let same_depth: Vec<&Path> = alike.iter().filter(|other| other.len() == path.len()).collect_vec();
        let mut groups = vec![vec![path], same_depth, unrelated.clone(), alike.iter().collect_vec()];
        if unrelated.len() <= 4 {
            groups.extend(unrelated.iter().filter(|other| **other != path).map(|other| vec![path, other]));
        }
        // A group is tried once, from its first list.
        groups.retain(|group| group.iter().all(|other| *other >= path));
        (0..groups.len()).filter(|&i| !groups[..i].contains(&groups[i])).any(|i| {
            self.attempt(&mut |root| groups[i].iter().try_for_each(|path| delete(root, path, range.clone())))
        })
    }

    /// Deletes an element while lowering the integers that may count elements or point at them.
    pub(super) fn delete_and_adjust(&mut self) {
        for path in self.best.paths(&Value::is_resizable) {
            for at in (0..self.length_if_short(&path)).rev() {
                if self.is_late() {
                    return;
                }
                let limit = self.length(&path) as u128 + 1;
                let indices_above = |low| self.best.paths(&|node| is_between(node, low, limit));
                let all = indices_above(0);
                let singles = all.iter().filter(|index| all.len() <= MAX_PAIRED || !index.starts_with(&path));
                let mut groups = vec![indices_above(at as u128), all.clone()];
                groups.extend(singles.take(MAX_PAIRED).map(|index| vec![index.clone()]));
                groups.retain(|group| !group.is_empty());
                groups.dedup();
                groups.iter().any(|group| {
                    self.attempt(&mut |root| {
                        for index in group {
                            let Value::Int(n) = root.at_mut(index)? else { return None };
                            n.value = n.value.minus(WideInt::ONE)?;
                        }
                        delete(root, &path, at..at + 1)
                    })
                });
            }
        }
    }

    /// Joins neighbouring lists, and moves elements from one list on to a later one.
    pub(super) fn merge_lists(&mut self) {
        let is_nested = |node: &Value| node.is_resizable() && node.children().iter().all(Value::is_resizable);
        for path in self.best.paths(&is_nested) {
            for at in (1..self.length(&path)).rev() {
                self.edit_list(&path, &|lists| {
                    let mut later = (at < lists.len()).then(|| lists.remove(at))?;
                    lists[at - 1].children_mut()?.append(later.children_mut()?);
                    Some(())
                });
            }
        }
        let lists = self.best.paths(&Value::is_resizable);
        for (from, to) in pairs(&lists).filter(|(from, to)| !to.starts_with(from)) {
            for count in [self.length(from), 1] {
                self.attempt(&mut |root| {
                    let items = root.at_mut(from)?.children_mut().filter(|_| count > 0)?;
                    let moved = items.split_off(items.len().checked_sub(count)?);
                    root.at_mut(to)?.children_mut()?.splice(..0, moved);
                    Some(())
                });
            }
        }
    }

    /// Puts simpler elements first, and swaps any two parts of one kind.
    pub(super) fn reorder(&mut self) {
        let sort = |items: &mut Vec<Value>| sort_by(items, &Value::simplicity);
        for path in self.best.paths(&|node| node.items().is_some_and(|items| items.len() > 1)) {
            self.attempt(&mut |root| root.at_mut(&path)?.children_mut().map(sort));
            for at in 1..self.length_if_short(&path) {
                self.edit_list(&path, &|items| items.get_mut(at - 1..=at).map(<[Value]>::reverse));
                self.edit_list(&path, &|items| items.get_mut(..=at).map(|items| items.rotate_right(1)));
            }
        }
        let mut parts = self.best.paths(&|node| !matches!(node, Value::Sample(_)));
        parts.retain(|path| path.len() > 1);
        for (a, b) in pairs(&parts).filter(|(a, b)| !b.starts_with(a)) {
            if let (Some(x), Some(y)) = (self.best.at(a), self.best.at(b))
                && discriminant(x) == discriminant(y)
                && y.simplicity(x).is_lt()
                && is_in_bounds(x, y)
                && is_in_bounds(y, x)
            {
                self.replace(&[(a, y.clone()), (b, x.clone())]);
            }
        }
    }
}

/// Pairs each item with every later one, or only with the next two if there are many items.
pub(super) fn pairs<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    let reach = if items.len() <= MAX_PAIRED { MAX_PAIRED } else { 2 };
    items.iter().enumerate().flat_map(move |(i, a)| items[i + 1..].iter().take(reach).map(move |b| (a, b)))
}
