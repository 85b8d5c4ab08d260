//! Passes that change several numbers at once, where none can move alone.

use super::lists::{MAX_PAIRED, pairs};
use super::scalars::{is_bounded, is_simplest, nth_simplest, with_float, with_int};
use super::{Path, Shrinker};
use crate::support::{CollectVec, sort_by_key};
use crate::value::{Value, WideInt};

/// How many cases `try_all_small` may run.
const MAX_COMBINATIONS: u32 = 1500;
/// The chars that `try_all_small` tries: one of each kind that code tells apart.
const CHARS: [char; 7] = ['a', 'b', 'é', '😀', '€', ' ', 'A'];

fn is_number(node: &Value) -> bool {
    matches!(node, Value::Int(_) | Value::Float(_))
}

/// The whole part of a number.
fn whole(node: &Value) -> Option<WideInt> {
    match node {
        Value::Int(n) => Some(n.value),
        Value::Float(x) if x.value.abs() < 1e30 => Some(WideInt::from_f64(x.value)),
        _ => None,
    }
}

fn with_whole(node: &Value, value: WideInt) -> Option<Value> {
    match node {
        Value::Int(n) => with_int(n, value),
        Value::Float(x) => with_float(x, value.to_f64()),
        _ => None,
    }
}

fn plus(node: &Value, by: WideInt) -> Option<Value> {
    match node {
        Value::Int(n) => with_int(n, n.value.plus(by)?),
        Value::Float(x) => with_float(x, x.value + by.to_f64()),
        _ => None,
    }
}

/// Multiplies by a fraction. Integers round away from zero.
fn scaled(node: &Value, times: WideInt, over: u128) -> Option<Value> {
    match node {
        Value::Int(n) => {
            let product = n.value.times(times)?;
            with_int(n, WideInt::new(product.negative, product.magnitude.div_ceil(over)))
        }
        Value::Float(x) => with_float(x, x.value * times.to_f64() / over as f64),
        _ => None,
    }
}

/// The sum, wrapping around where the code under test may do so too.
fn sum(a: &Value, b: &Value) -> Option<Value> {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => {
            let total = a.value.plus(b.value)?;
            let span = b.max.minus(b.min)?.plus(WideInt::ONE);
            with_int(b, total)
                .or_else(|| with_int(b, if total.negative { total.plus(span?) } else { total.minus(span?) }?))
        }
        (Value::Float(a), Value::Float(b)) => with_float(b, a.value + b.value),
        _ => None,
    }
}

impl Shrinker<'_> {
    /// Moves the first number towards zero, and the others by as much, in the same or the opposite direction.
    fn slide<'p>(&mut self, paths: &[&'p Path], same_way: bool) {
        let old = self.best.clone();
        let Some(first) = old.at(paths[0]).and_then(whole) else { return };
        let mut by = |shrinker: &mut Self, distance| {
            let offset = |i| WideInt::new(first.negative != (same_way || i == 0), distance);
            let moved = |(i, &path): (usize, &&'p Path)| Some((&path[..], plus(old.at(path)?, offset(i))?));
            let changes: Option<Vec<_>> = paths.iter().enumerate().map(moved).collect();
            changes.is_some_and(|changes| shrinker.replace(&changes))
        };
        if self.bisect(first.magnitude, &mut by) == 0 {
            // In twos, as parity may matter.
            self.bisect(first.magnitude / 2, &mut |shrinker, twos| by(shrinker, twos * 2));
        }
    }

    /// Shifts, scales, negates and rounds all numbers alike.
    pub(super) fn shift_numbers(&mut self) {
        const FRACTIONS: [(i128, u128); 9] =
            [(-1, 1), (1, 1 << 16), (1, 10), (1, 2), (1, 3), (2, 1), (4, 1), (10, 1), (100, 1)];
        let all = self.best.paths(&is_number);
        let nonzero = |path: &&Path| !self.best.at(path).is_some_and(is_simplest);
        let free = |path: &&Path| !self.best.at(path).is_some_and(is_bounded);
        let mut groups: Vec<Vec<&Path>> = vec![
            all.iter().filter(|path| path[0] == 0).collect_vec(),
            all.iter().filter(nonzero).filter(|path| path[0] == 0).collect_vec(),
            all.iter().filter(nonzero).filter(free).collect_vec(),
            all.iter().filter(free).collect_vec(),
        ];
        groups.extend(all.chunk_by(|a, b| a[..2] == b[..2]).map(|argument| argument.iter().collect_vec()));
        groups.retain(|group| group.len() > 1);
        groups.dedup();
        for group in groups {
            self.slide(&group, true);
            for (times, over) in FRACTIONS {
                while self.change_all(&group, &|node| scaled(node, WideInt::signed(times), over)) {}
            }
            for scale in [1.0, 10.0, 100.0] {
                self.change_all(&group, &|node| match node {
                    Value::Float(x) => with_float(x, (x.value * scale).round() / scale),
                    _ => Some(node.clone()),
                });
            }
        }
    }

    /// Lowers a number at the cost of a later one, keeping their difference, sum or product.
    pub(super) fn trade_pairs(&mut self) {
        let numbers = self.best.paths(&is_number);
        for (a, b) in pairs(&numbers) {
            if self.best.at(a).is_none_or(is_simplest) || self.is_late() {
                continue;
            }
            self.slide(&[a, b], true);
            self.slide(&[a, b], false);
            let (Some(x), Some(y)) = (self.best.at(a).cloned(), self.best.at(b).cloned()) else { continue };
            let factor = whole(&x).unwrap_or(WideInt::ONE);
            let (one, two) = (WideInt::ONE, WideInt::unsigned(2));
            let mut trades = vec![
                (nth_simplest(&x, 0), sum(&x, &y)),
                (scaled(&x, one.negated(), 1), scaled(&y, one.negated(), 1)),
                (with_whole(&x, one), scaled(&y, factor, 1)),
                (with_whole(&x, two), scaled(&y, factor, 2)),
                (scaled(&x, one, 2), scaled(&y, two, 1)),
            ];
            let simplest = [0, 1, 2, 3].map(|rank| nth_simplest(&x, rank));
            let simplest_with = |partner: Option<Value>| simplest.clone().map(|x| (x, partner.clone()));
            for limit in self.limits(&y) {
                trades.extend(simplest_with(Some(limit.clone())));
                trades.push((scaled(&x, one, 2), Some(limit)));
            }
            if numbers.len() <= 6 {
                // A small step down may need any small partner, or a much larger one.
                let larger = [3, 10, 1000].map(|times| scaled(&y, WideInt::unsigned(times), 1));
                let partners = (0..8).map(|rank| nth_simplest(&y, rank)).chain(larger);
                trades.extend(partners.flat_map(simplest_with));
            }
            trades.into_iter().filter_map(|(x, y)| x.zip(y)).any(|(x, y)| self.replace(&[(a, x), (b, y)]));
        }
    }

    /// The ends of an integer's range, unless they are unsafe to try: code may loop or allocate that many times.
    fn limits(&self, node: &Value) -> Vec<Value> {
        match node {
            Value::Int(n) if self.failure.overflow().is_some() || n.max.magnitude <= 1 << 16 => {
                [n.max, n.min].into_iter().filter_map(|end| with_int(n, end)).collect_vec()
            }
            _ => Vec::new(),
        }
    }

    /// Cuts all lists short, and raises their integers to the largest whose products still fit.
    pub(super) fn concentrate(&mut self) {
        fn cut(node: &mut Value, length: usize, is_listed: bool) {
            let is_resizable = node.is_resizable();
            if let (true, Value::Int(n)) = (is_listed && !is_bounded(node), &mut *node) {
                n.value = WideInt::new(n.value.negative, n.value.magnitude.max(n.max.magnitude.isqrt()));
            }
            let Some(parts) = node.children_mut() else { return };
            parts.truncate(if is_resizable { length } else { usize::MAX });
            parts.iter_mut().for_each(|part| cut(part, length, is_listed || is_resizable));
        }
        [2, 3, 5, 9].into_iter().any(|length| {
            self.attempt(&mut |root| root.at_mut(&[0]).map(|arguments| cut(arguments, length, false)))
        });
    }

    /// Deletes an element, and makes up for it in another.
    pub(super) fn merge_numbers(&mut self) {
        for list in self.best.paths(&|node| node.is_resizable() && node.children().len() > 1) {
            let mut at = self.length(&list).min(16 * MAX_PAIRED);
            while at > 0 && !self.is_late() {
                at -= 1;
                let gone: Path = [&list[..], &[at]].concat();
                let Some(element) = self.best.at(&gone).cloned() else { continue };
                let mut others = self.best.paths(&is_number);
                others.retain(|path| !path.starts_with(&gone) && path[0] == 0);
                sort_by_key(&mut others, &|path| {
                    if path.starts_with(&list) { path[list.len()].abs_diff(at) } else { 2 }
                });
                others.iter().take(8).any(|other| {
                    let Some(old) = self.best.at(other).cloned() else { return false };
                    // The number at the same place within the deleted element.
                    let twin = element.at(other.get(list.len() + 1..).unwrap_or(&[])).unwrap_or(&element);
                    let product = whole(twin).and_then(|factor| scaled(&old, factor, 1));
                    let merged = [sum(twin, &old), product, plus(&old, WideInt::ONE)];
                    merged.into_iter().flatten().chain(self.limits(&old)).any(|value| {
                        self.attempt(&mut |root| {
                            *root.at_mut(other)? = value.clone();
                            root.at_mut(&list)?.children_mut().map(|items| drop(items.remove(at)))
                        })
                    })
                });
            }
        }
    }

    /// Once few scalars are left, tries every combination of their simplest values, also with one element less.
    pub(super) fn try_all_small(&mut self) {
        let lists = self.best.paths(&|node| node.is_resizable() && !node.children().is_empty());
        let mut shapes = Vec::new();
        for list in lists.iter().filter(|list| list[0] == 0).take(4) {
            let mut shorter = self.best.clone();
            shorter.at_mut(list).and_then(Value::children_mut).map(Vec::pop);
            shapes.push(shorter);
        }
        shapes.push(self.best.clone());
        shapes.iter().any(|shape| self.enumerate(shape));
    }

    fn enumerate(&mut self, shape: &Value) -> bool {
        let mut scalars = shape.paths(&Value::is_scalar);
        if scalars.len() > 6 {
            scalars.retain(|path| path[0] == 0);
        }
        let count = scalars.len() as u32;
        let fits = |base: &u32| base.checked_pow(count).is_some_and(|all| all <= MAX_COMBINATIONS);
        let Some(base) = (2..=7).rev().find(fits) else { return false };
        (0..base.pow(count)).any(|combination| {
            self.attempt(&mut |root| {
                root.clone_from(shape);
                for (i, path) in (1..).zip(&scalars) {
                    let node = root.at_mut(path)?;
                    let rank = combination / base.pow(count - i) % base;
                    *node = match node {
                        Value::Char(_) => Value::Char(CHARS[rank as usize]),
                        _ => nth_simplest(node, rank)?,
                    };
                }
                Some(())
            })
        })
    }
}
