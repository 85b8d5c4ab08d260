//! `Input` for arrays and the collections of `std`.

use std::any::TypeId;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;
use std::sync::Arc;

use super::{Drawable, Input, NumberMap, Size, Survey, listed};
use crate::draw::Chooser;
use crate::support::sorted_positions;
use crate::value::{ListKind, Value};

/// Sorts by [`Value::natural`], so that `T` need not implement `Ord`.
#[allow(clippy::needless_pass_by_value, reason = "every caller has just collected the items")]
pub(crate) fn sorted_by_value<T: Input>(items: Vec<T>) -> Vec<T> {
    let values: Vec<Value> = items.iter().map(T::encode).collect();
    natural_order(&values).into_iter().map(|i| items[i].clone()).collect()
}

fn natural_order(values: &[Value]) -> Vec<usize> {
    sorted_positions(values.len(), &|a, b| values[a].natural(&values[b]))
}

fn map_all<T: Input>(items: &mut [T], map: &mut NumberMap<'_>) -> bool {
    let mut i = 0;
    while i < items.len() && items[i].map_numbers(map) {
        i += 1;
    }
    i == items.len()
}

impl<T: Input> Drawable for Vec<T> {
    const CONSTRAINED: bool = T::CONSTRAINED;

    fn draw(chooser: &mut Chooser) -> Self {
        let count = chooser.length(TypeId::of::<T>());
        chooser.nesting += 1;
        let items = T::draw_many(chooser, count);
        chooser.nesting -= 1;
        items
    }

    fn encode(&self) -> Value {
        Value::List(ListKind::Items, self.iter().map(T::encode).collect())
    }

    fn code(&self) -> String {
        listed("vec![", self.iter().map(T::code), "]")
    }

    fn decode(value: &Value) -> Option<Self> {
        let mut items = Vec::new();
        for item in value.items()? {
            items.push(T::decode(item)?);
        }
        Some(items)
    }

    fn map_numbers(&mut self, map: &mut NumberMap<'_>) -> bool {
        map_all(self, map)
    }

    fn is_legal(&self) -> bool {
        !T::CONSTRAINED || self.iter().all(T::is_legal)
    }

    fn measure(&self, size: &mut Size) -> bool {
        size.elements(self.iter())
    }

    fn survey(survey: &mut Survey) {
        T::survey(survey);
    }
}

impl<T: Input, const N: usize> Drawable for [T; N] {
    const CONSTRAINED: bool = T::CONSTRAINED;

    fn draw(chooser: &mut Chooser) -> Self {
        chooser.nesting += 1;
        let items = T::draw_array(chooser);
        chooser.nesting -= 1;
        items
    }

    fn encode(&self) -> Value {
        Value::List(ListKind::Array, self.iter().map(T::encode).collect())
    }

    fn code(&self) -> String {
        listed("[", self.iter().map(T::code), "]")
    }

    fn decode(value: &Value) -> Option<Self> {
        Vec::decode(value)?.try_into().ok()
    }

    fn map_numbers(&mut self, map: &mut NumberMap<'_>) -> bool {
        map_all(self, map)
    }

    fn is_legal(&self) -> bool {
        !T::CONSTRAINED || self.iter().all(T::is_legal)
    }

    fn measure(&self, size: &mut Size) -> bool {
        size.nested::<Self>(&mut |size| size.elements(self.iter()))
    }

    fn fits_in(depth: usize) -> bool {
        N == 0 || T::fits_in(depth)
    }

    fn survey(survey: &mut Survey) {
        T::survey(survey);
    }
}

/// Collections that are drawn as a `Vec`. Each row lists the elements in an order that is the same in every run, and
/// then measures them.
macro_rules! through_vec {
    ($($generics:tt $t:ty, $item:ty: |$items:ident, $size:ident| $to_vec:expr, $measure:expr;)*) => {$(
        drawn_as! {
            $generics $t as Vec<$item>: |$items| $items.into_iter().collect(), &$to_vec,
                "FromIterator::from_iter({})", size = |$size| $measure,
                limit = "each collection is as `collect` builds it";
        }
    )*};
}

through_vec! {
    [T: Input] Box<[T]>, T: |items, size| items.to_vec(), size.elements(items.iter());
    [T: Input] Rc<[T]>, T: |items, size| items.to_vec(), size.shared() && size.elements(items.iter());
    [T: Input] Arc<[T]>, T: |items, size| items.to_vec(), size.shared() && size.elements(items.iter());
    [T: Input] Cow<'static, [T]>, T: |items, size| items.to_vec(), size.elements(items.iter());
    [T: Input] VecDeque<T>, T: |items, size| items.iter().cloned().collect(), size.elements(items.iter());
    [T: Input] LinkedList<T>, T: |items, size| items.iter().cloned().collect(), size.elements(items.iter());
    [T: Input + Ord] BTreeSet<T>, T: |items, size|
        items.iter().cloned().collect(), size.rebuilt(items.len()) && size.elements(items.iter());
    [T: Input + Ord] BinaryHeap<T>, T: |items, size|
        items.iter().cloned().collect(), size.rebuilt(items.len()) && size.elements(items.iter());
    [K: Input + Ord, V: Input] BTreeMap<K, V>, (K, V): |items, size|
        items.clone().into_iter().collect(), size.rebuilt(items.len()) && size.entries(items.iter());
    [T: Input + Eq + Hash, S: BuildHasher + Default + Clone + 'static] HashSet<T, S>, T: |items, size|
        sorted_by_value(items.iter().cloned().collect()), size.rebuilt(items.len()) && size.elements(items.iter());
    [K: Input + Eq + Hash, V: Input, S: BuildHasher + Default + Clone + 'static] HashMap<K, V, S>, (K, V): |items, size|
        sorted_by_value(items.clone().into_iter().collect()), size.rebuilt(items.len()) && size.entries(items.iter());
}
