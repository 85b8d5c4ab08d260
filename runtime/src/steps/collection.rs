//! The standard collections, as steps on elements see them.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasher, Hash};

use crate::draw::Shuffle;
use crate::input::{Input, sorted_by_value};

/// An array, a string or a collection. The elements of a map are pairs, and those of a matrix are its rows.
#[diagnostic::on_unimplemented(
    message = "this step works on elements, and `{Self}` has no elements",
    label = "not an array, a string or a standard collection",
    note = "name the field that holds the elements, as in `permutative(self.items)`, or use `transform`"
)]
pub trait Collection: Clone + 'static {
    /// The type of the elements.
    type Item: Clone + 'static;

    #[doc(hidden)]
    fn count(&self) -> usize;

    /// Calls `edit` with the elements, in an order that is the same in every run, and rebuilds the collection.
    #[doc(hidden)]
    fn edit(&mut self, edit: &mut dyn FnMut(&mut Vec<Self::Item>));

    /// Element `i` becomes the old `order[i]`. Positions beyond the end of the collection are ignored.
    #[doc(hidden)]
    fn reorder(&mut self, order: &[usize]) {
        self.edit(&mut |items| reorder(&items.clone(), items, order));
    }

    #[doc(hidden)]
    fn reverse_all(&mut self) {
        self.edit(&mut |items| items.reverse());
    }

    /// The collection must have the length that the shuffle was drawn for.
    #[doc(hidden)]
    fn rearrange(&mut self, shuffle: Shuffle) {
        self.edit(&mut |items| shuffle.apply(items));
    }
}

fn reorder<T: Clone>(old: &[T], mut items: &mut [T], mut order: &[usize]) {
    let count = old.len();
    // Unoptimised, slice patterns are the cheapest way to walk: no calls, and no checks of bounds or overflow.
    while let [index, later @ ..] = order {
        order = later;
        if *index < count {
            let [item, rest @ ..] = items else { break };
            *item = old[*index].clone();
            items = rest;
        }
    }
}

/// A [`Collection`] whose length can change, which is any except an array.
#[diagnostic::on_unimplemented(
    message = "this step adds or removes elements, which `{Self}` does not allow",
    label = "not a string or a standard collection",
    note = "name a field that can grow, as in `inclusive(self.items)`, or use `transform`"
)]
pub trait Resizable: Collection {}

/// What `[_]` can look into: the elements of a collection, the values of a map, the content of an `Option`.
#[diagnostic::on_unimplemented(
    message = "`[_]` needs a collection, and `{Self}` is not one",
    label = "this has no elements"
)]
pub trait Each {
    /// The type of what is inside.
    type Element;

    #[doc(hidden)]
    fn each(&mut self, found: &mut dyn FnMut(&mut Self::Element));
}

#[diagnostic::do_not_recommend]
impl<T: Clone + 'static> Collection for Vec<T> {
    type Item = T;

    fn count(&self) -> usize {
        self.len()
    }

    fn edit(&mut self, edit: &mut dyn FnMut(&mut Self)) {
        edit(self);
    }

    fn rearrange(&mut self, shuffle: Shuffle) {
        shuffle.apply(self.as_mut_slice());
    }
}

#[diagnostic::do_not_recommend]
impl<T: Clone + 'static> Resizable for Vec<T> {}

#[diagnostic::do_not_recommend]
impl<T: Clone + 'static, const N: usize> Collection for [T; N] {
    type Item = T;

    fn count(&self) -> usize {
        N
    }

    fn edit(&mut self, edit: &mut dyn FnMut(&mut Vec<T>)) {
        let mut items = self.to_vec();
        edit(&mut items);
        self.clone_from_slice(&items);
    }

    fn reverse_all(&mut self) {
        self.reverse();
    }

    fn rearrange(&mut self, shuffle: Shuffle) {
        shuffle.apply(self);
    }
}

#[diagnostic::do_not_recommend]
impl Collection for String {
    type Item = char;

    fn count(&self) -> usize {
        self.chars().count()
    }

    fn edit(&mut self, edit: &mut dyn FnMut(&mut Vec<char>)) {
        let mut chars = std::mem::take(self).chars().collect();
        edit(&mut chars);
        *self = chars.into_iter().collect();
    }

    // A real call's text may be long, and a list of its chars takes four times its memory.
    fn reverse_all(&mut self) {
        let mut reversed = Self::with_capacity(self.len());
        reversed.extend(self.chars().rev());
        *self = reversed;
    }

    fn rearrange(&mut self, shuffle: Shuffle) {
        let Shuffle::Rotation(by) = shuffle else { return self.edit(&mut |chars| shuffle.apply(chars)) };
        if let Some((at, _)) = self.char_indices().nth(by) {
            *self = [&self[at..], &self[..at]].concat();
        }
    }
}

#[diagnostic::do_not_recommend]
impl Resizable for String {}

macro_rules! collections {
    ($([$($generics:tt)*] $t:ty, $item:ty: |$this:ident| $count:expr, $to_vec:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Collection for $t {
            type Item = $item;

            fn count(&self) -> usize {
                let $this = self;
                $count
            }

            fn edit(&mut self, edit: &mut dyn FnMut(&mut Vec<$item>)) {
                let $this = std::mem::take(self);
                let mut items: Vec<$item> = $to_vec;
                edit(&mut items);
                *self = items.into_iter().collect();
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Resizable for $t {}
    )*};
}

#[allow(unused_imports, reason = "only some features have collections")]
pub(super) use collections;

collections! {
    [] Box<str>, char: |text| text.chars().count(), text.chars().collect();
    [] std::borrow::Cow<'static, str>, char: |text| text.chars().count(), text.chars().collect();
    [T: Clone + 'static] Box<[T]>, T: |items| items.len(), items.into_vec();
    [T: Clone + 'static] std::rc::Rc<[T]>, T: |items| items.len(), items.to_vec();
    [T: Clone + 'static] std::sync::Arc<[T]>, T: |items| items.len(), items.to_vec();
    [T: Clone + 'static] VecDeque<T>, T: |items| items.len(), items.into();
    [T: Clone + 'static] LinkedList<T>, T: |items| items.len(), items.into_iter().collect();
    [T: Clone + Ord + 'static] BTreeSet<T>, T: |items| items.len(), items.into_iter().collect();
    [T: Clone + Ord + 'static] BinaryHeap<T>, T: |items| items.len(), items.into_sorted_vec();
    [K: Clone + Ord + 'static, V: Clone + 'static] BTreeMap<K, V>, (K, V): |items| items.len(), items.into_iter().collect();
    [T: Input + Eq + Hash, S: BuildHasher + Default + Clone + 'static]
        HashSet<T, S>, T: |items| items.len(), sorted_by_value(items.into_iter().collect());
    [K: Input + Eq + Hash, V: Input, S: BuildHasher + Default + Clone + 'static]
        HashMap<K, V, S>, (K, V): |items| items.len(), sorted_by_value(items.into_iter().collect());
}

macro_rules! each {
    ($([$($generics:tt)*] $t:ty, $element:ty: |$this:ident, $found:ident| $each:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Each for $t {
            type Element = $element;

            fn each(&mut self, $found: &mut dyn FnMut(&mut $element)) {
                let $this = self;
                $each;
            }
        }
    )*};
}

#[allow(unused_imports, reason = "only some features have collections")]
pub(super) use each;

each! {
    [T] Vec<T>, T: |items, found| items.iter_mut().for_each(found);
    [T, const N: usize] [T; N], T: |items, found| items.iter_mut().for_each(found);
    [T] Box<[T]>, T: |items, found| items.iter_mut().for_each(found);
    [T] VecDeque<T>, T: |items, found| items.iter_mut().for_each(found);
    [T] LinkedList<T>, T: |items, found| items.iter_mut().for_each(found);
    [T] Option<T>, T: |items, found| items.iter_mut().for_each(found);
    [K, V] BTreeMap<K, V>, V: |items, found| items.values_mut().for_each(found);
    [T: Clone + Ord + 'static] BTreeSet<T>, T: |items, found| items.edit(&mut |items| items.each(found));
    [T: Clone + Ord + 'static] BinaryHeap<T>, T: |items, found| items.edit(&mut |items| items.each(found));
    [T: Input + Eq + Hash, S: BuildHasher + Default + Clone + 'static]
        HashSet<T, S>, T: |items, found| items.edit(&mut |items| items.each(found));
    [K: Input + Eq + Hash, V: Input, S: BuildHasher + Default + Clone + 'static]
        HashMap<K, V, S>, V: |items, found| items.edit(&mut |items| items.each(&mut |entry| found(&mut entry.1)));
}
