//! Passes that delete, merge and reorder elements.

use std::mem::discriminant;
use std::ops::Range;

use super::{Path, Shrinker};
use crate::support::sort_by;
use crate::value::{Value, WideInt};

/// Passes that look at pairs leave larger cases to the others first.
pub(super) const FEW: usize = 24;

fn delete(root: &mut Value, path: &[usize], range: Range<usize>) -> Option<()> {
    let items = root.at_mut(path).filter(|list| list.is_resizable())?.children_mut()?;
    (range.end <= items.len()).then(|| drop(items.drain(range)))
}

impl Shrinker<'_> {
    pub(super) fn length(&self, path: &[usize]) -> usize {
        self.best.at(path).map_or(0, |node| node.children().len())
    }

    /// Deletes runs of elements, long ones first.
    pub(super) fn delete_elements(&mut self) {
        let mut next = 0;
        while let Some(path) = self.best.paths(&Value::is_resizable).into_iter().nth(next) {
            next += 1;
            let mut run = self.length(&path);
            while run > 0 && !self.is_late() {
                let mut end = self.length(&path);
                while end >= run {
                    let deleted = self.delete_run(&path, end - run..end);
                    // Short runs are tried at every offset, as pairs often must go together.
                    end = self.length(&path).min(end - if deleted || run > 3 { run } else { 1 });
                }
                run = if run > 4 { run / 2 } else { run - 1 };
            }
        }
    }

    /// Deletes from one list, or else from it and those that seem to go with it: parallel arrays, the rows of
    /// a table, a permutation.
    fn delete_run(&mut self, path: &Path, range: Range<usize>) -> bool {
        let length = self.length(path);
        let mut alike = self.best.paths(&|node| node.is_resizable() && node.children().len() == length);
        // Deepest and last first, so that no deletion moves another's path.
        alike.reverse();
        let apart = |other: &&Path| *other == path || !(other.starts_with(path) || path.starts_with(other));
        let unrelated: Vec<&Path> = alike.iter().filter(apart).collect();
        let same_depth: Vec<&Path> = alike.iter().filter(|other| other.len() == path.len()).collect();
        let mut groups = vec![vec![path], same_depth, unrelated.clone(), alike.iter().collect()];
        if unrelated.len() <= 4 {
            groups.extend(unrelated.iter().filter(|other| **other != path).map(|other| vec![path, other]));
        }
        // A group is tried once, from its first list.
        groups.retain(|group| group.iter().all(|other| *other >= path));
        (0..groups.len()).any(|i| {
            !groups[..i].contains(&groups[i])
                && self.attempt(&mut |root| {
                    groups[i].iter().try_for_each(|path| delete(root, path, range.clone()))
                })
        })
    }

    /// Deletes an element while lowering the integers that may count elements or point at them.
    pub(super) fn delete_and_adjust(&mut self) {
        for path in self.best.paths(&Value::is_resizable) {
            for at in (0..self.length(&path)).rev() {
                let length = self.length(&path) as u128;
                let is_index = |node: &Value| matches!(node, Value::Int(n) if !n.value.negative && (1..=length + 1).contains(&n.value.magnitude));
                let indices = self.best.paths(&is_index);
                let beyond = |index: &Path| matches!(self.best.at(index), Some(Value::Int(n)) if n.value.magnitude > at as u128);
                let mut groups =
                    vec![indices.iter().filter(|index| beyond(index)).cloned().collect(), indices.clone()];
                groups.extend(
                    indices
                        .iter()
                        .filter(|index| indices.len() <= FEW || !index.starts_with(&path))
                        .take(FEW)
                        .map(|index| vec![index.clone()]),
                );
                groups.retain(|group: &Vec<Path>| !group.is_empty());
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
        for path in
            self.best.paths(&|node| node.is_resizable() && node.children().iter().all(Value::is_resizable))
        {
            for at in (1..self.length(&path)).rev() {
                self.attempt(&mut |root| {
                    let lists = root.at_mut(&path)?.children_mut().filter(|lists| at < lists.len())?;
                    let mut later = lists.remove(at);
                    lists[at - 1].children_mut()?.append(later.children_mut()?);
                    Some(())
                });
            }
        }
        let lists = self.best.paths(&Value::is_resizable);
        for (from, to) in pairs(&lists).filter(|(from, to)| !to.starts_with(from)) {
            for count in [self.length(from), 1] {
                self.attempt(&mut |root| {
                    let items = root
                        .at_mut(from)?
                        .children_mut()
                        .filter(|items| count > 0 && count <= items.len())?;
                    let moved = items.split_off(items.len() - count);
                    root.at_mut(to)?.children_mut()?.splice(..0, moved);
                    Some(())
                });
            }
        }
    }

    /// Puts simpler elements first, and swaps any two parts of one kind.
    pub(super) fn reorder(&mut self) {
        for path in self.best.paths(&|node| node.items().is_some_and(|items| items.len() > 1)) {
            self.attempt(&mut |root| {
                root.at_mut(&path)?.children_mut().map(|items| sort_by(items, &Value::simplicity))
            });
            for at in 1..self.length(&path) {
                self.attempt(&mut |root| {
                    root.at_mut(&path)?.children_mut()?.get_mut(at - 1..=at).map(<[Value]>::reverse)
                });
                self.attempt(&mut |root| {
                    root.at_mut(&path)?.children_mut()?.get_mut(..=at).map(|items| items.rotate_right(1))
                });
            }
        }
        let mut parts = self.best.paths(&|node| !matches!(node, Value::Sample(_)));
        parts.retain(|path| path.len() > 1);
        for (a, b) in pairs(&parts).filter(|(a, b)| !b.starts_with(a)) {
            if let (Some(x), Some(y)) = (self.best.at(a), self.best.at(b))
                && discriminant(x) == discriminant(y)
                && y.simplicity(x).is_lt()
            {
                self.replace(&[(a, y.clone()), (b, x.clone())]);
            }
        }
    }
}

/// Each earlier item with each later one, if they are few; otherwise with its next two.
pub(super) fn pairs<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    let reach = if items.len() <= FEW { FEW } else { 2 };
    items.iter().enumerate().flat_map(move |(i, a)| items[i + 1..].iter().take(reach).map(move |b| (a, b)))
}
